//! Laws about points: given as tuples, as objects, in lists, or as separate `x` and `y` parameters.

use super::form::{Change, Effect, Form, effect, same};
use super::motion::Motion;
use crate::ty::{Bounds, Container, Type};

pub fn propose(form: &Form) {
    let shapes: Vec<_> = form
        .params()
        .filter_map(|param| {
            form.views(param).into_iter().find_map(|view| Some((param, dimensions(form, &view)?, view)))
        })
        .collect();
    if let Some((_, size, _)) = shapes.first() {
        let shapes: Vec<_> = shapes
            .iter()
            .filter(|(_, other, _)| other == size)
            .map(|(param, _, view)| (*param, view.clone()))
            .collect();
        points(form, &shapes, *size);
    }
    coordinates(form);
}

/// The number of coordinates, for a point or a collection of points.
fn dimensions(form: &Form, ty: &Type) -> Option<usize> {
    match ty {
        Type::Tuple(parts) if (2..=3).contains(&parts.len()) && parts.iter().all(Type::is_number) => {
            Some(parts.len())
        }
        Type::Tuple(parts) => {
            parts.iter().map(|part| dimensions(form, part)).reduce(|a, b| a.filter(|_| a == b))?
        }
        Type::Seq(_, item, len) if item.is_number() => len.fixed().filter(|len| (2..=3).contains(len)),
        Type::Seq(Container::List | Container::Tuple | Container::Array, item, _) => dimensions(form, item),
        Type::Record(fields) if form.is_named_point(ty) => {
            Some(2 + usize::from(fields.iter().any(|(name, _)| &**name == "z")))
        }
        Type::Object(class) if form.is_named_point(ty) => {
            Some(2 + usize::from(form.world.target(form.world.catalog.function(class)?).param("z").is_some()))
        }
        _ => None,
    }
}

fn points(form: &Form, shapes: &[(usize, Type)], size: usize) {
    let label = shapes.iter().map(|(param, _)| form.name(*param)).collect::<Vec<_>>().join(" and ");
    let whole_numbers = |ty: &Type| {
        let maker = ty
            .class()
            .and_then(|class| form.world.catalog.function(class))
            .and_then(|id| form.world.domains.get(&id));
        let parts =
            maker.map_or(ty.clone(), |domain| Type::Tuple(domain.types.iter().flatten().cloned().collect()));
        parts.mentions(&|ty| matches!(ty, Type::Int(_)))
            && !parts.mentions(&|ty| matches!(ty, Type::Float(_)))
    };
    let whole = shapes.iter().any(|(_, view)| whole_numbers(view));
    let (offset, angle) = (form.fresh("offset"), form.fresh("angle"));
    let range = Bounds::new(-100.0, 100.0);
    let moves = [
        ("translate", "moving", "moves", format!("$translate({{}}, {offset})"), 84),
        ("rotate", "rotating", "rotates", format!("$rotate({{}}, {angle})"), 82),
        ("rotate", "a quarter turn of", "turns", "$quarter_turn({})".to_owned(), 74),
        ("axes", "swapping the axes of", "swaps the axes of", "$swap_axes({})".to_owned(), 62),
    ];
    for (kind, doing, does, template, worth) in moves {
        let edit = |change: Change, (param, view): &(usize, Type)| {
            form.narrow(change.edit(*param, template.replace("{}", form.name(*param))), *param, view)
        };
        let mut change = shapes
            .iter()
            .fold(Change::new(format!("{kind}:{label}"), format!("{doing} {label}"), worth).doubt(0.5), edit);
        if kind == "translate" {
            change = change.given(
                &offset,
                &Type::Tuple(vec![if whole { Type::Int(range) } else { Type::Float(range) }; size]),
            );
        } else if template.starts_with("$rotate") {
            change = change.given(&angle, &Type::Float(Bounds::new(-6.3, 6.3)));
        }
        form.cross(change, &|ty| {
            let follows = dimensions(form, ty).map(|_| {
                effect(
                    "follows",
                    format!("{{l}} == {}", template.replace("{}", "{r}")),
                    format!("{does} {{it}} alike"),
                    0,
                )
            });
            let flipped =
                form.follows("negated", Motion::Negate, ty, "negates {it}", 0).filter(|_| kind == "axes");
            [same()].into_iter().chain(follows).chain(flipped).collect()
        });
    }
}

/// Parameters such as `x1, y1, x2, y2` or `ax, ay`.
fn coordinates(form: &Form) {
    let numeric: Vec<usize> = form.params().filter(|param| form.ty(*param).is_number()).collect();
    let partner = |x: &usize| {
        let name = form.name(*x);
        let spelled = [
            name.strip_prefix('x').map(|rest| format!("y{rest}")),
            name.strip_suffix('x').map(|rest| format!("{rest}y")),
        ];
        numeric.iter().find(|y| spelled.contains(&Some(form.name(**y).to_owned()))).map(|y| (*x, *y))
    };
    let pairs: Vec<(usize, usize)> = numeric.iter().filter_map(partner).collect();
    let Some(&(first, _)) = pairs.first() else { return };
    let (dx, dy) = (form.fresh("dx"), form.fresh("dy"));
    let apply = |change: Change, new_x: &str, new_y: &str| {
        pairs.iter().fold(change.doubt(0.5), |change, (x, y)| {
            let text = |template: &str| {
                crate::print::fill(template, &[("{x}", form.name(*x)), ("{y}", form.name(*y))])
            };
            change.edit(*x, text(new_x)).edit(*y, text(new_y))
        })
    };
    let effects = |follows: Effect| {
        move |ty: &Type| {
            [same()].into_iter().chain((dimensions(form, ty) == Some(2)).then(|| follows.clone())).collect()
        }
    };
    let amount = form.amount(form.ty(first), false);
    let moved = apply(
        Change::new("translate", "moving every point", 84),
        &format!("{{x}} + {dx}"),
        &format!("{{y}} + {dy}"),
    )
    .given(&dx, &amount)
    .given(&dy, &amount);
    form.cross(
        moved,
        &effects(effect(
            "follows",
            format!("{{l}} == $translate({{r}}, ({dx}, {dy}))"),
            "moves {it} alike",
            0,
        )),
    );
    let turned = apply(Change::new("rotate", "a quarter turn of every point", 76), "-{y}", "{x}");
    form.cross(turned, &effects(effect("follows", "{l} == $quarter_turn({r})", "turns {it} alike", 0)));
    if let [(x1, y1), (x2, y2)] = pairs[..] {
        let swap = [(x1, x2), (x2, x1), (y1, y2), (y2, y1)]
            .into_iter()
            .fold(Change::new("swap points", "swapping the two points", 80), |change, (to, from)| {
                change.edit(to, form.name(from))
            });
        form.cross(swap.doubt(0.8).keeps_content(), &|ty| {
            [same()]
                .into_iter()
                .chain(form.follows("negated", Motion::Negate, ty, "negates {it}", 0))
                .collect()
        });
    }
}
