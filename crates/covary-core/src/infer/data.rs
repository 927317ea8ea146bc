//! Laws about the values of data and scientific code: matrices, frames, labels, estimators, and a library's own objects.

use super::collections::{is_sequence, repeated, twice};
use super::law_builder::{Change, Effect, LawBuilder, effect, same};
use super::motion::Motion;
use crate::catalog::{Container, Kind, Target, Type, UsualChange};
use crate::names::words;
use crate::value::print::{fill, quote};

/// The numeric columns of one frame that get laws of their own.
const MAX_COLUMNS: usize = 4;
const LABEL_WORDS: [&str; 7] = ["y", "labels", "classes", "clusters", "true", "pred", "targets"];
const PREDICTING: [&str; 5] = ["predict", "transform", "predict_proba", "decision_function", "score_samples"];

pub fn propose(builder: &LawBuilder) {
    let mut labels = Vec::new();
    for (param, name, view) in builder.each_view() {
        let class = view.class().and_then(|class| builder.world.catalog.class(class));
        class
            .into_iter()
            .flat_map(|own| &own.changes)
            .for_each(|own| usual(builder, param, name, &view, own));
        if view.is_grid() {
            features(builder, param, name, &view);
            let change = builder.change(
                "repeat",
                param,
                &view,
                format!("repeating the rows of {name}"),
                60,
                twice(name, &view),
            );
            builder.cross(change.suspect_weight(0.2), &|ty| repeated(builder, ty));
        }
        if is_matrix(&view) {
            flip(builder, param, name, &view);
        }
        let is_whole = matches!(&view, Type::Seq(_, item, _) if matches!(**item, Type::Int(_)));
        if is_whole && words(name).iter().any(|word| LABEL_WORDS.contains(&word.as_str())) {
            labels.push((param, view));
        }
    }
    relabel(builder, &labels);
    step_back(builder);
    if builder.target.kind == Kind::Method && builder.target.name() == "fit" {
        estimator(builder);
    }
}

fn is_matrix(ty: &Type) -> bool {
    ty.is_array() && ty.parts().iter().all(|row| row.is_array())
}

fn usual(builder: &LawBuilder, param: usize, name: &str, view: &Type, usual: &UsualChange) {
    let variables: Vec<_> =
        usual.given.iter().map(|(own, ty)| (format!("{{{own}}}"), builder.fresh(own), ty)).collect();
    let holes: Vec<_> =
        variables.iter().map(|(hole, own, _)| (&**hole, &**own)).chain([("{}", name)]).collect();
    let worth = if usual.keeps_content { 84 } else { 62 };
    let change =
        builder.change(usual.topic, param, view, fill(usual.phrase, &holes), worth, fill(usual.law, &holes));
    let change = variables.iter().fold(change, |change, (_, own, ty)| change.given(own, ty));
    if !usual.keeps_content {
        return builder.cross(change.suspect_weight(0.3), &|ty| builder.orders(ty));
    }
    builder.cross(change.keeps_content().suspect_weight(0.7), &|ty| match ty {
        Type::Dict(..) => vec![
            same(),
            effect("members", "$same_items($values({l}), $values({r}))", "only moves the values of {it}", -4),
        ],
        _ => vec![same()],
    });
}

/// How a law names each feature that it changes alone, and the type of that feature's numbers.
fn columns(view: &Type) -> Vec<(String, Type)> {
    match view {
        Type::Seq(Container::Frame, row, _) if let Type::Record(fields) = &**row => {
            let numeric = fields.iter().filter(|(_, ty)| ty.is_number()).take(MAX_COLUMNS);
            numeric.map(|(name, ty)| (quote(name), ty.clone())).collect()
        }
        _ if is_matrix(view) => view.parts()[0]
            .parts()
            .into_iter()
            .filter(|ty| ty.is_number())
            .map(|ty| ("0".into(), ty.clone()))
            .collect(),
        _ => vec![],
    }
}

fn features(builder: &LawBuilder, param: usize, name: &str, view: &Type) {
    let k = builder.fresh("k");
    let d = builder.fresh("d");
    for (column, numbers) in columns(view) {
        let change = |verb: &str, function: &str, amount: &str| {
            let phrase = format!("{verb} column {column} of {name}");
            builder.change(
                &format!("{function} {column}"),
                param,
                view,
                phrase,
                70,
                format!("${function}({name}, {amount}, {column})"),
            )
        };
        // The same change to the same column of the result.
        let follows = |ty: &Type, function: &str, amount: &str| {
            let law = format!("{{l}} == ${function}({{r}}, {amount}, {column})");
            columns(ty)
                .iter()
                .any(|(own, _)| *own == column)
                .then(|| effect("followed", law, "does the same to {it}", -6))
        };
        builder.cross(
            change("scaling", "scale", &k).given(&k, &builder.factor(&numbers)).suspect_weight(0.4),
            &|ty| {
                let scaled =
                    builder.follows("scaled", Motion::Scale(&k), ty, "scales {it} by the same factor", 2);
                [same()].into_iter().chain(scaled).chain(follows(ty, "scale", &k)).collect()
            },
        );
        builder.cross(
            change("shifting", "shift", &d).given(&d, &builder.amount(&numbers, false)).suspect_weight(0.4),
            &|ty| {
                let shifted =
                    builder.follows("shifted", Motion::Shift(&d), ty, "shifts {it} by the same amount", 2);
                [same()].into_iter().chain(shifted).chain(follows(ty, "shift", &d)).collect()
            },
        );
    }
}

fn flip(builder: &LawBuilder, param: usize, name: &str, view: &Type) {
    let change = builder.change(
        "flip",
        param,
        view,
        format!("reversing the columns of {name}"),
        72,
        format!("{name}[:, ::-1]"),
    );
    builder.cross(change.keeps_content().suspect_weight(0.4), &|ty| {
        let mirrored = match ty {
            _ if is_matrix(ty) => Some("{l} == {r}[:, ::-1]"),
            _ => is_sequence(ty).then_some("{l} == $reversed({r})"),
        };
        [same()]
            .into_iter()
            .chain(mirrored.map(|law| effect("flipped", law, "reverses those of {it}", 2)))
            .collect()
    });
}

/// Gives the classes other numbers, in the reverse order, in all the lists of labels at once.
fn relabel(builder: &LawBuilder, labels: &[(usize, Type)]) {
    let names: Vec<&str> = labels.iter().map(|(param, _)| builder.name(*param)).collect();
    let Some(first) = names.first() else { return };
    let every = names.iter().map(|name| format!("$list({name})")).collect::<Vec<_>>().join(" + ");
    let start = Change::new(
        format!("relabel:{first}"),
        format!("renumbering the classes in {}", names.join(" and ")),
        78,
    );
    let change = labels.iter().zip(&names).fold(start, |change, ((param, view), name)| {
        builder.narrow(
            change.edit(*param, format!("$shift($scale({name}, -1), $max({every}))")),
            *param,
            view,
        )
    });
    builder.cross(change.when(format!("$len({first}) > 0")).keeps_content().suspect_weight(0.3), &|_| {
        vec![same()]
    });
}

/// For a function from a moment and an amount to another moment.
fn step_back(builder: &LawBuilder) {
    let [moment, amount] =
        builder.params().filter(|own| !builder.target.params[*own].optional).collect::<Vec<_>>()[..]
    else {
        return;
    };
    let class = builder.ty(moment).class().and_then(|class| builder.world.catalog.class(class));
    if class.is_some_and(|own| own.step.is_some())
        && builder.returns().class() == builder.ty(moment).class()
        && builder.is_quantity(builder.ty(amount))
    {
        let back =
            builder.call(&[(moment, builder.call(&[])), (amount, format!("-{}", builder.name(amount)))]);
        let change =
            Change::new("step back", format!("a step by -{0} undoes one by {0}", builder.name(amount)), 84);
        builder.state(change.suspect_weight(0.4), "undone", format!("{back} == {}", builder.name(moment)));
    }
}

/// What an estimator has learned shows in what it then predicts.
fn estimator(builder: &LawBuilder) {
    let catalog = builder.world.catalog;
    let data: Vec<usize> = builder.params().skip(1).filter(|param| is_sequence(builder.ty(*param))).collect();
    let is_usable = |target: &&Target| {
        target.params.iter().skip(2).all(|param| param.optional) && target.params.len() > 1
    };
    let class = builder.ty(0).class().unwrap_or_default();
    let found = PREDICTING
        .iter()
        .filter_map(|name| catalog.member(class, name))
        .map(|id| &catalog.targets[id])
        .find(is_usable);
    let (Some(predict), Some(&features)) = (found.map(Target::name), data.first()) else { return };
    let x = builder.name(features);
    let after =
        |edits: &[(usize, String)], rows: &str| format!("after({}).{predict}({rows})", builder.call(edits));
    let usual = after(&[], x);
    let state = |change: Change, effect: Effect, left: String| {
        builder.emit(&change, &effect, &left, &usual, &format!("what {predict}() gives"), "")
    };

    let shuffled: Vec<_> =
        data.iter().map(|param| (*param, format!("$shuffled({})", builder.name(*param)))).collect();
    state(
        Change::new("fit reorder", "reordering the rows", 92).keeps_content().suspect_weight(0.6),
        same(),
        after(&shuffled, x),
    );
    let k = builder.fresh("k");
    let d = builder.fresh("d");
    for (column, numbers) in columns(builder.ty(features)).into_iter().take(1) {
        let ways = [
            ("scaling", "scale", &k, builder.factor(&numbers)),
            ("shifting", "shift", &d, builder.amount(&numbers, false)),
        ];
        for (verb, function, amount, ty) in ways {
            let moved = format!("${function}({x}, {amount}, {column})");
            let change =
                Change::new(format!("fit {function}"), format!("{verb} one feature"), 88).given(amount, &ty);
            state(change.suspect_weight(0.4), same(), after(&[(features, moved.clone())], &moved));
        }
    }
    if let Some(&targets) = data
        .get(1)
        .filter(|own| builder.ty(**own).is_grid() && builder.is_numeric_structure(builder.ty(**own)))
    {
        let y = builder.name(targets);
        let change = Change::new("fit offset", format!("adding a constant to {y}"), 86)
            .given(&d, &builder.amount(builder.ty(targets), false));
        let shifted = effect("shifted", format!("{{l}} == {{r}} + {d}"), "adds it to {it}", 0);
        state(change.suspect_weight(0.4), shifted, after(&[(targets, format!("{y} + {d}"))], x));
    }
}
