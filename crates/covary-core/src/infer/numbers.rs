//! Laws about numbers, and about anything made of them.

use super::law_builder::{Change, Effect, LawBuilder, effect, same};
use super::motion::Motion;
use crate::catalog::Type;
use crate::value::print;

pub fn propose(builder: &LawBuilder) {
    for (param, name, view) in builder.each_view() {
        motions(builder, &[(param, view.clone())], name);
        if view.is_number() {
            scalar(builder, param, name, &view);
        }
        conversions(builder, param, name, &view);
    }
    let movable = |param: &usize| {
        builder.views(*param).first().is_some_and(|view| {
            builder
                .moved(Motion::Negate, view, "x")
                .or(builder.moved(Motion::Shift("d"), view, "x"))
                .is_some()
        })
    };
    let all: Vec<_> =
        builder.params().filter(movable).map(|param| (param, builder.views(param).remove(0))).collect();
    let required: Vec<_> =
        all.iter().filter(|(param, _)| !builder.target.params[*param].optional).cloned().collect();
    let groups = [Some(&all), Some(&required).filter(|required| required.len() < all.len())];
    for group in groups.into_iter().flatten().filter(|group| group.len() > 1) {
        let names: Vec<_> = group.iter().map(|(param, _)| builder.name(*param)).collect();
        motions(
            builder,
            group,
            &format!("{} and {} together", names[..names.len() - 1].join(", "), names[names.len() - 1]),
        );
    }
}

/// Negates, scales and shifts the parameters of `group` as one.
fn motions(builder: &LawBuilder, group: &[(usize, Type)], label: &str) {
    let whole = Type::Tuple(group.iter().map(|(_, view)| view.clone()).collect());
    let change = |kind: &str, verb: &str, worth: i32, motion: Motion| {
        let start = match group {
            [(param, view)] => builder.change(
                kind,
                *param,
                view,
                format!("{verb} {label}"),
                worth,
                builder.moved(motion, view, builder.name(*param))?,
            ),
            _ => Change::new(format!("{kind}:{label}"), format!("{verb} {label}"), worth + 3),
        };
        group.iter().try_fold(start, |change, (param, view)| {
            Some(builder.narrow(
                change.edit(*param, builder.moved(motion, view, builder.name(*param))?),
                *param,
                view,
            ))
        })
    };
    let ignored = |change: Change| change.implied_by(format!("shift:{label}"), "same");
    let k = builder.fresh("k");
    let d = builder.fresh("d");

    if let Some(change) = change("negate", "negating", 64, Motion::Negate) {
        let change =
            if group.len() == 1 && builder.is_quantity(&group[0].1) { ignored(change) } else { change };
        builder.cross(change.suspect_weight(0.45), &|ty| {
            let mirrored =
                builder.moved(Motion::Negate, ty, "$reversed({r})").filter(|_| matches!(ty, Type::Seq(..)));
            let mut all = vec![same()];
            all.extend(builder.follows("negated", Motion::Negate, ty, "negates {it}", 2));
            all.extend(mirrored.map(|law| effect("mirrored", format!("{{l}} == {law}"), "mirrors {it}", 0)));
            all.extend(
                ty.is_number()
                    .then(|| effect("complement", "{l} == 1 - {r}", "gives the complement of {it}", 4)),
            );
            all.extend(ty.is_number().then(|| effect("inverse", "{l} * {r} == 1", "inverts {it}", 0)));
            all
        });
    }
    if let Some(change) = change("scale", "scaling", 74, Motion::Scale(&k)) {
        let change =
            if group.len() == 1 && builder.is_quantity(&group[0].1) { ignored(change) } else { change };
        builder.cross(change.given(&k, &builder.factor(&whole)).suspect_weight(0.4), &|ty| {
            let square = format!("{k} ** 2");
            let cube = format!("{k} ** 3");
            let mut all = vec![same()];
            all.extend(builder.follows("scaled", Motion::Scale(&k), ty, "scales {it} by the same factor", 2));
            all.extend(builder.follows(
                "squared",
                Motion::Scale(&square),
                ty,
                "scales {it} by the square of the factor",
                2,
            ));
            if ty.is_number() {
                all.extend(builder.follows(
                    "cubed",
                    Motion::Scale(&cube),
                    ty,
                    "scales {it} by the cube of the factor",
                    0,
                ));
                all.push(effect(
                    "divided",
                    format!("{{l}} == {{r}} / {k}"),
                    "divides {it} by the same factor",
                    0,
                ));
                all.push(effect(
                    "root",
                    format!("{{l}} == $sqrt({k}) * {{r}}"),
                    "scales {it} by the root of the factor",
                    0,
                ));
                all.push(effect(
                    "log",
                    format!("{{l}} == {{r}} + $log({k})"),
                    "adds the factor's logarithm to {it}",
                    0,
                ));
            }
            all
        });
    }
    let is_duration = |view: &Type| {
        view.class()
            .and_then(|class| builder.world.catalog.class(class))
            .is_some_and(|class| class.from_number.is_some())
    };
    if let Some(change) = change("shift", "shifting", 72, Motion::Shift(&d))
        .filter(|_| !group.iter().any(|(_, view)| is_duration(view)))
    {
        let lone_number = matches!(group, [(_, view)] if view.is_number());
        builder.cross(
            change.given(&d, &builder.amount(&whole, false)).suspect_weight(if lone_number {
                0.15
            } else {
                0.4
            }),
            &|ty| {
                let back = format!("-{d}");
                let mut all = vec![if lone_number { Effect { bonus: -30, ..same() } } else { same() }];
                all.extend(builder.follows(
                    "shifted",
                    Motion::Shift(&d),
                    ty,
                    "shifts {it} by the same amount",
                    2,
                ));
                all.extend(builder.follows(
                    "unshifted",
                    Motion::Shift(&back),
                    ty,
                    "shifts {it} the opposite way",
                    0,
                ));
                if let [(param, Type::Seq(..))] = group {
                    let total = format!("{d} * $len({})", builder.name(*param));
                    all.extend(builder.follows(
                        "summed",
                        Motion::Shift(&total),
                        ty,
                        "shifts {it} once for each member",
                        -2,
                    ));
                }
                all
            },
        );
    }
    if let [(param, view)] = group
        && !is_duration(view)
        && let Some(text) = builder.moved(Motion::Shift(&d), view, label)
    {
        let change = builder
            .change("raise", *param, view, format!("raising {label}"), 66, text)
            .given(&d, &builder.amount(view, true));
        let implied = ["same", "shifted", "unshifted", "summed"]
            .into_iter()
            .fold(change, |change, effect| change.implied_by(format!("shift:{label}"), effect));
        builder.cross(implied.suspect_weight(0.75), &|ty| builder.orders(ty));
    }
}

fn scalar(builder: &LawBuilder, param: usize, name: &str, view: &Type) {
    let has_floats = view.mentions(&|ty| matches!(ty, Type::Float(_)));
    let change = |kind: &str, phrase: String, worth: i32, text: String| {
        builder.change(kind, param, view, phrase, worth, text).implied_by(format!("shift:{name}"), "same")
    };
    let numeric = |ty: &Type, effects: Vec<Effect>| if ty.is_number() { effects } else { vec![] };

    let signed = change("negate", format!("negating {name}"), 62, format!("-{name}"))
        .when(format!("{name} > 0"))
        .suspect_weight(0.55);
    builder.cross(signed, &|ty| {
        Vec::from_iter(
            (*ty == Type::STR)
                .then(|| effect("signed", "{l} == '-' + {r}", "only puts a minus sign before {it}", 4)),
        )
    });

    let is_sole = builder.target.params.iter().filter(|param| !param.optional).count() == 1;
    let constants = builder
        .target
        .literals
        .numbers
        .iter()
        .take(8)
        .filter(|value| value.as_f64().is_some_and(|x| (2.0..=1e6).contains(&x)));
    let mut periods: Vec<(f64, String)> =
        constants.filter_map(|value| Some((value.as_f64()?, print::expr(value)))).collect();
    periods.extend([(2.0, "2".into()), (100.0, "100".into()), (360.0, "360".into())]);
    periods.extend(
        [(1.0, "1".to_owned()), (std::f64::consts::TAU, "tau".to_owned())].into_iter().filter(|_| has_floats),
    );
    periods.sort_by(|a, b| a.0.total_cmp(&b.0));
    periods.dedup_by(|a, b| a.0 == b.0);
    for (rank, (_, period)) in periods.iter().enumerate().filter(|_| !builder.target.params[param].optional) {
        let step = change(
            "period",
            format!("adding {period} to {name}"),
            72 - rank.min(6) as i32,
            format!("{name} + {period}"),
        )
        .suspect_weight(0.2);
        builder.cross(step, &|ty| {
            [same()]
                .into_iter()
                .chain(
                    (*ty == Type::STR && period == "100" && is_sole)
                        .then(|| effect("ending", "{l}[-2:] == {r}[-2:]", "keeps the ending of {it}", -2)),
                )
                .collect()
        });
    }
    if has_floats {
        builder.cross(
            change("reflect", format!("replacing {name} by 1 - {name}"), 62, format!("1 - {name}"))
                .suspect_weight(0.3),
            &|ty| {
                numeric(
                    ty,
                    vec![
                        same(),
                        effect("complement", "{l} == 1 - {r}", "gives the complement of {it}", 2),
                        effect("negated", "{l} == -{r}", "negates {it}", 2),
                    ],
                )
            },
        );
        builder.cross(
            change("reciprocal", format!("inverting {name}"), 58, format!("1 / {name}"))
                .when(format!("{name} != 0")),
            &|ty| {
                numeric(
                    ty,
                    vec![
                        same(),
                        effect("negated", "{l} == -{r}", "negates {it}", 2),
                        effect("inverse", "{l} == 1 / {r}", "inverts {it}", 0),
                    ],
                )
            },
        );
    }
    if !builder.returns().is_number() || builder.target.params[param].optional {
        return;
    }
    let other = builder.fresh("other");
    let at = |text: &str| print::atom(&builder.result(&[(param, text.to_owned())]));
    let sum = format!("{other} + {name}");
    let product = format!("{other} * {name}");
    let own = at(name);
    let theirs = at(&other);
    let next = at(&format!("{name} + 1"));
    let after_next = at(&format!("{name} + 2"));
    let laws = [
        (
            "additive",
            format!("the result for a sum in {name} is the sum of the results"),
            format!("{} == {theirs} + {own}", at(&sum)),
        ),
        (
            "exponential",
            format!("the result for a sum in {name} is the product of the results"),
            format!("{} == {theirs} * {own}", at(&sum)),
        ),
        (
            "logarithmic",
            format!("the result for a product in {name} is the sum of the results"),
            format!("{} == {theirs} + {own}", at(&product)),
        ),
        (
            "recurrence",
            format!("the next result is {name} + 1 times this one"),
            format!("{next} == ({name} + 1) * {own}"),
        ),
        (
            "recurrence",
            format!("the next result is {name} + 1 more than this one"),
            format!("{next} == {own} + {name} + 1"),
        ),
        (
            "recurrence",
            "each result is the sum of the two before".into(),
            format!("{after_next} == {next} + {own}"),
        ),
        (
            "affine",
            format!("equal steps in {name} make equal steps in the result"),
            format!("{after_next} - {next} == {next} - {own}"),
        ),
    ];
    for (key, phrase, law) in laws {
        let change = builder.change(
            if key == "affine" { "steps" } else { "combine" },
            param,
            view,
            phrase,
            if key == "affine" { 62 } else { 70 },
            name,
        );
        let change = if law.contains(&theirs) { change.given(&other, view) } else { change };
        let implied =
            change.implied_by(format!("shift:{name}"), "").implied_by(format!("scale:{name}"), "scaled");
        builder.state(implied.suspect_weight(0.2), key, law);
    }
}

/// The same quantity in another of the forms that the parameter takes.
fn conversions(builder: &LawBuilder, param: usize, name: &str, view: &Type) {
    let Some(whole) = view
        .alternatives()
        .iter()
        .find(|ty| matches!(ty, Type::Int(_)))
        .map(|ty| ty.bounded(crate::catalog::Bounds::new(-1e9, 1e9)))
        .or(Some(view.clone()).filter(Type::is_number))
    else {
        return;
    };
    for other in builder.ty(param).alternatives() {
        let class = other.class().and_then(|class| builder.world.catalog.class(class));
        let (label, text, worth) =
            match (other, class.and_then(|class| Some((&class.path, class.from_number.as_ref()?)))) {
                (Type::Str(..), _) => ("text".to_owned(), format!("$str({name})"), 66),
                (Type::Float(_), _) if matches!(whole, Type::Int(_)) && builder.returns() == Type::STR => {
                    ("a float".to_owned(), format!("$float({name})"), 48)
                }
                (_, Some((path, field))) => (
                    format!("a {}", builder.path(path)),
                    format!("{}({field}={name})", builder.path(path)),
                    68,
                ),
                _ => continue,
            };
        let change = builder
            .change(&format!("as {label}"), param, view, format!("passing {name} as {label}"), worth, text)
            .given(name, &whole);
        builder.cross(change.suspect_weight(0.6).keeps_content(), &|_| vec![same()]);
    }
}
