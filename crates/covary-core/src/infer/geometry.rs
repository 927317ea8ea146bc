//! Laws about points: given as tuples, as objects, in lists, or as separate `x` and `y` parameters.

use super::law_builder::{Change, Effect, LawBuilder, effect, same};
use super::motion::Motion;
use crate::catalog::{Bounds, Container, Type};

pub fn propose(builder: &LawBuilder) {
    let shapes: Vec<_> = builder
        .params()
        .filter_map(|param| {
            builder.views(param).into_iter().find_map(|view| Some((param, dimensions(builder, &view)?, view)))
        })
        .collect();
    if let Some((_, size, _)) = shapes.first() {
        let shapes: Vec<_> = shapes
            .iter()
            .filter(|(_, other, _)| other == size)
            .map(|(param, _, view)| (*param, view.clone()))
            .collect();
        points(builder, &shapes, *size);
    }
    coordinates(builder);
}

/// The number of coordinates, for a point or a collection of points.
fn dimensions(builder: &LawBuilder, ty: &Type) -> Option<usize> {
    match ty {
        Type::Tuple(parts) if (2..=3).contains(&parts.len()) && parts.iter().all(Type::is_number) => {
            Some(parts.len())
        }
        Type::Tuple(parts) => {
            parts.iter().map(|part| dimensions(builder, part)).reduce(|a, b| a.filter(|_| a == b))?
        }
        Type::Seq(_, item, len) if item.is_number() => len.fixed().filter(|len| (2..=3).contains(len)),
        Type::Seq(Container::List | Container::Tuple | Container::Array(_), item, _) => {
            dimensions(builder, item)
        }
        Type::Record(fields) if builder.is_named_point(ty) => {
            Some(2 + usize::from(fields.iter().any(|(name, _)| &**name == "z")))
        }
        Type::Object(class) if builder.is_named_point(ty) => Some(
            2 + usize::from(
                builder.world.target(builder.world.catalog.function(class)?).param("z").is_some(),
            ),
        ),
        _ => None,
    }
}

fn points(builder: &LawBuilder, shapes: &[(usize, Type)], size: usize) {
    let label = shapes.iter().map(|(param, _)| builder.name(*param)).collect::<Vec<_>>().join(" and ");
    let whole_numbers = |ty: &Type| {
        let maker = ty
            .class()
            .and_then(|class| builder.world.catalog.function(class))
            .and_then(|id| builder.world.domains.get(&id));
        let parts =
            maker.map_or(ty.clone(), |domain| Type::Tuple(domain.types.iter().flatten().cloned().collect()));
        parts.mentions(&|ty| matches!(ty, Type::Int(_)))
            && !parts.mentions(&|ty| matches!(ty, Type::Float(_)))
    };
    let whole = shapes.iter().any(|(_, view)| whole_numbers(view));
    let offset = builder.fresh("offset");
    let angle = builder.fresh("angle");
    let range = Bounds::new(-100.0, 100.0);
    let moves = [
        ("translate", "moving", "moves", format!("$translate({{}}, {offset})"), 84),
        ("rotate", "rotating", "rotates", format!("$rotate({{}}, {angle})"), 82),
        ("rotate", "a quarter turn of", "turns", "$quarter_turn({})".to_owned(), 74),
        ("axes", "swapping the axes of", "swaps the axes of", "$swap_axes({})".to_owned(), 62),
    ];
    for (kind, doing, does, template, worth) in moves {
        let edit = |change: Change, (param, view): &(usize, Type)| {
            builder.narrow(change.edit(*param, template.replace("{}", builder.name(*param))), *param, view)
        };
        let mut change = shapes.iter().fold(
            Change::new(format!("{kind}:{label}"), format!("{doing} {label}"), worth).suspect_weight(0.5),
            edit,
        );
        if kind == "translate" {
            change = change.given(
                &offset,
                &Type::Tuple(vec![if whole { Type::Int(range) } else { Type::Float(range) }; size]),
            );
        } else if template.starts_with("$rotate") {
            change = change.given(&angle, &Type::Float(Bounds::new(-6.3, 6.3)));
        }
        builder.cross(change, &|ty| {
            let follows = dimensions(builder, ty).map(|_| {
                effect(
                    "follows",
                    format!("{{l}} == {}", template.replace("{}", "{r}")),
                    format!("{does} {{it}} alike"),
                    0,
                )
            });
            let flipped =
                builder.follows("negated", Motion::Negate, ty, "negates {it}", 0).filter(|_| kind == "axes");
            [same()].into_iter().chain(follows).chain(flipped).collect()
        });
    }
}

/// Parameters such as `x1, y1, x2, y2` or `ax, ay`.
fn coordinates(builder: &LawBuilder) {
    let numeric: Vec<usize> = builder.params().filter(|param| builder.ty(*param).is_number()).collect();
    let partner = |x: &usize| {
        let name = builder.name(*x);
        let spelled = [
            name.strip_prefix('x').map(|rest| format!("y{rest}")),
            name.strip_suffix('x').map(|rest| format!("{rest}y")),
        ];
        numeric.iter().find(|y| spelled.contains(&Some(builder.name(**y).to_owned()))).map(|y| (*x, *y))
    };
    let pairs: Vec<(usize, usize)> = numeric.iter().filter_map(partner).collect();
    let Some(&(first, _)) = pairs.first() else { return };
    let dx = builder.fresh("dx");
    let dy = builder.fresh("dy");
    let apply = |change: Change, new_x: &str, new_y: &str| {
        pairs.iter().fold(change.suspect_weight(0.5), |change, (x, y)| {
            let text = |template: &str| {
                crate::value::print::fill(template, &[("{x}", builder.name(*x)), ("{y}", builder.name(*y))])
            };
            change.edit(*x, text(new_x)).edit(*y, text(new_y))
        })
    };
    let effects = |follows: Effect| {
        move |ty: &Type| {
            [same()]
                .into_iter()
                .chain((dimensions(builder, ty) == Some(2)).then(|| follows.clone()))
                .collect()
        }
    };
    let amount = builder.amount(builder.ty(first), false);
    let moved = apply(
        Change::new("translate", "moving every point", 84),
        &format!("{{x}} + {dx}"),
        &format!("{{y}} + {dy}"),
    )
    .given(&dx, &amount)
    .given(&dy, &amount);
    builder.cross(
        moved,
        &effects(effect(
            "follows",
            format!("{{l}} == $translate({{r}}, ({dx}, {dy}))"),
            "moves {it} alike",
            0,
        )),
    );
    let turned = apply(Change::new("rotate", "a quarter turn of every point", 76), "-{y}", "{x}");
    builder.cross(turned, &effects(effect("follows", "{l} == $quarter_turn({r})", "turns {it} alike", 0)));
    if let [(x1, y1), (x2, y2)] = pairs[..] {
        let swap = [(x1, x2), (x2, x1), (y1, y2), (y2, y1)]
            .into_iter()
            .fold(Change::new("swap points", "swapping the two points", 80), |change, (to, from)| {
                change.edit(to, builder.name(from))
            });
        builder.cross(swap.suspect_weight(0.8).keeps_content(), &|ty| {
            [same()]
                .into_iter()
                .chain(builder.follows("negated", Motion::Negate, ty, "negates {it}", 0))
                .collect()
        });
    }
}
