//! Laws about text and bytes, and about flags.

use super::collections::combinations;
use super::law_builder::{Change, Effect, LawBuilder, effect, same};
use crate::catalog::{Length, Type};
use crate::random::Pattern;

pub fn propose(builder: &LawBuilder) {
    let mut texts = Vec::new();
    for (param, name, view) in builder.each_view() {
        match view.alternatives()[view.alternatives().len() - 1] {
            // Options such as a separator or a format are not the text being worked on.
            Type::Str(..) | Type::Bytes(_) if builder.target.params[param].optional && param > 0 => {
                option(builder, param, name, &view)
            }
            // Where text is one way to write a number or an object, its letters are not the point.
            Type::Str(..)
                if builder.views(param).iter().all(|view| !view.is_number() && view.class().is_none()) =>
            {
                single(builder, param, name, &view);
                edges(builder, param, name, &view);
                texts.push((param, view));
            }
            Type::Bytes(_) => edges(builder, param, name, &view),
            Type::Bool => flag(builder, param, name),
            _ => {}
        }
    }
    if let [first, second, ..] = &texts[..] {
        together(builder, first, second);
    }
}

fn is_text(ty: &Type) -> bool {
    ty.alternatives().iter().any(|ty| matches!(ty, Type::Str(..)))
        && ty.alternatives().iter().all(|ty| matches!(ty, Type::Str(..) | Type::Choice(_)))
}

fn word() -> Type {
    Pattern::new("[a-z]{1,6}").map_or(Type::STR, |pattern| Type::Str(Length::ANY, Some(pattern.into())))
}

fn for_text(ty: &Type, effects: Vec<Effect>) -> Vec<Effect> {
    [same()].into_iter().chain(effects.into_iter().filter(|_| is_text(ty))).collect()
}

fn single(builder: &LawBuilder, param: usize, name: &str, view: &Type) {
    let change = |kind: &str, phrase: String, worth: i32, text: String| {
        builder.change(kind, param, view, phrase, worth, text)
    };
    let only_case =
        || effect("cased", "$casefold({l}) == $casefold({r})", "changes only the case of {it}", -10);
    builder.cross(
        change("case", format!("upper-casing {name}"), 72, format!("{name}.upper()"))
            .when(format!("{name}.isascii()"))
            .suspect_weight(0.75),
        &|ty| for_text(ty, vec![effect("upper", "{l} == {r}.upper()", "upper-cases {it}", -2), only_case()]),
    );
    builder.cross(
        change("case", format!("lower-casing {name}"), 70, format!("{name}.lower()"))
            .when(format!("{name}.isascii()"))
            .suspect_weight(0.3),
        &|ty| for_text(ty, vec![effect("lower", "{l} == {r}.lower()", "lower-cases {it}", -2), only_case()]),
    );
    builder.cross(
        change("pad", format!("padding {name} with spaces"), 68, format!("' ' + {name} + ' '"))
            .suspect_weight(0.4),
        &|_| vec![same()],
    );
    builder.cross(
        change("reverse", format!("reversing {name}"), 58, format!("{name}[::-1]"))
            .implied_by(format!("join:{name}"), "")
            .suspect_weight(0.1),
        &|ty| for_text(ty, vec![effect("reversed", "{l} == {r}[::-1]", "reverses {it}", -8)]),
    );
    let doubled =
        change("spaces", format!("doubling the spaces in {name}"), 58, format!("{name}.replace(' ', '  ')"));
    builder.cross(doubled.suspect_weight(0.2), &|_| vec![same()]);
    builder.cross(
        change("unicode", format!("decomposing the accents in {name}"), 64, format!("$nfd({name})"))
            .suspect_weight(0.3),
        &|_| vec![same()],
    );
    builder.cross(
        change(
            "line ends",
            format!("using CRLF line ends in {name}"),
            46,
            format!("{name}.replace('\\n', '\\r\\n')"),
        ),
        &|_| vec![same()],
    );
    for (from, to, what) in [("_", "-", "hyphens for underscores"), (" ", "_", "underscores for spaces")] {
        builder.cross(
            change(
                "separator",
                format!("writing {what} in {name}"),
                56,
                format!("{name}.replace('{from}', '{to}')"),
            )
            .suspect_weight(0.15),
            &|_| vec![same()],
        );
    }
    if !is_text(&builder.returns()) {
        builder.cross(
            change("repeat", format!("repeating {name}"), 56, format!("{name} + {name}"))
                .implied_by(format!("join:{name}"), ""),
            &|_| vec![same()],
        );
        builder.cross(
            change(
                "reorder",
                format!("reordering the characters of {name}"),
                66,
                format!("$shuffled({name})"),
            )
            .suspect_weight(0.2),
            &|ty| {
                [same()]
                    .into_iter()
                    .chain(matches!(ty, Type::Seq(..)).then(|| {
                        effect("members", "$same_items({l}, {r})", "changes at most the order of {it}", -4)
                    }))
                    .collect()
            },
        );
        builder.cross(
            change("rename", format!("renaming the letters of {name}"), 50, format!("$rot13({name})")),
            &|_| vec![same()],
        );
    }
    let p = builder.fresh("prefix");
    let before = change("prefix", format!("putting a word before {name}"), 60, format!("{p} + ' ' + {name}"))
        .given(&p, &word());
    builder.cross(before.implied_by(format!("join:{name}"), "").suspect_weight(0.3), &|ty| match ty {
        Type::Str(..) => {
            vec![effect("prefixed", format!("{{l}} == {p} + ' ' + {{r}}"), "only puts it before {it}", 4)]
        }
        Type::Int(_) => vec![effect("counted", "{l} == {r} + 1", "adds one to {it}", 6)],
        _ => vec![],
    });
}

/// Laws about making the text longer.
fn edges(builder: &LawBuilder, param: usize, name: &str, view: &Type) {
    let more = builder.fresh("more");
    let other = builder.result(&[(param, more.clone())]);
    let whole = |effects: Vec<Effect>, ty: &Type| if *ty == builder.returns() { effects } else { vec![] };
    let join = builder
        .change("join", param, view, format!("joining two texts as {name}"), 70, format!("{more} + {name}"))
        .given(&more, view);
    builder.cross(join.suspect_weight(0.25), &|ty| whole(combinations(builder, ty, &other), ty));
    if is_text(view) {
        let spaced = builder
            .change(
                "join",
                param,
                view,
                format!("joining two texts with a space as {name}"),
                66,
                format!("{more} + ' ' + {name}"),
            )
            .given(&more, view);
        builder.cross(spaced.suspect_weight(0.25), &|ty| match ty {
            Type::Str(..) => whole(
                vec![effect(
                    "joined",
                    format!("{{l}} == {other} + ' ' + {{r}}"),
                    "joins their results with a space",
                    0,
                )],
                ty,
            ),
            _ => whole(combinations(builder, ty, &other), ty),
        });
    }
    let extend = builder
        .change("extend", param, view, format!("extending {name}"), 54, format!("{name} + {more}"))
        .given(&more, view);
    builder.cross(extend.implied_by(format!("join:{name}"), "").suspect_weight(0.1), &|ty| match ty {
        Type::Str(..) | Type::Bytes(_) => {
            [effect("prefix", "$startswith({l}, {r})", "only extends {it}", -4)]
                .into_iter()
                .chain(builder.orders(ty))
                .collect()
        }
        _ => builder.orders(ty),
    });
}

fn option(builder: &LawBuilder, param: usize, name: &str, view: &Type) {
    let more = builder.fresh("more");
    let extend = builder
        .change("extend", param, view, format!("extending {name}"), 56, format!("{name} + {more}"))
        .given(&more, &word())
        .when(format!("$len({name}) > 0"));
    builder.cross(extend, &|ty| {
        Vec::from_iter(
            is_text(ty)
                .then(|| effect("appended", format!("{{l}} == {{r}} + {more}"), "extends {it} alike", 0)),
        )
    });
}

fn flag(builder: &LawBuilder, param: usize, name: &str) {
    // Any other flag is there to change the result, if only on a few inputs.
    let is_about_form = [
        "case", "upper", "lower", "capital", "revers", "sort", "order", "descend", "ascend", "neg", "invert",
    ]
    .iter()
    .any(|word| name.to_lowercase().contains(word));
    let flip = builder
        .change("flag", param, &Type::Bool, format!("switching {name}"), 74, format!("not {name}"))
        .suspect_weight(if is_about_form { 0.85 } else { 0.0 });
    builder.cross(flip, &|ty| match ty {
        Type::Str(..) => {
            vec![effect("cased", "$casefold({l}) == $casefold({r})", "changes only the case of {it}", 0)]
        }
        Type::Bool => vec![effect("opposite", "{l} == (not {r})", "gives the opposite of {it}", 0)],
        Type::Seq(..) => vec![
            effect("reversed", "{l} == $reversed({r})", "reverses {it}", 0),
            effect("rearranged", "$same_items({l}, {r})", "changes only the order of {it}", -8),
        ],
        _ => Vec::from_iter(ty.is_number().then(|| effect("negated", "{l} == -{r}", "negates {it}", 0))),
    });
    let on = builder
        .change("flag", param, &Type::Bool, format!("turning on {name}"), 68, "True")
        .suspect_weight(0.5);
    builder.cross(on, &|ty| {
        if is_text(ty) {
            vec![]
        } else {
            builder.orders(ty).into_iter().filter(|order| order.bonus <= 0).collect()
        }
    });
}

fn together(builder: &LawBuilder, first: &(usize, Type), second: &(usize, Type)) {
    let label = format!("{} and {}", builder.name(first.0), builder.name(second.0));
    let both = |kind: &str, phrase: String, worth: i32, template: &str| {
        let edit = |change: Change, (param, view): &(usize, Type)| {
            builder.narrow(change.edit(*param, template.replace("{}", builder.name(*param))), *param, view)
        };
        [first, second].into_iter().fold(Change::new(format!("{kind}:{label}"), phrase, worth), edit)
    };
    let p = builder.fresh("p");
    let same_or_ordered =
        |ty: &Type| [Effect { bonus: 6, ..same() }].into_iter().chain(builder.orders(ty)).collect();
    builder.cross(
        both("prefix", format!("a common prefix on {label}"), 66, &format!("{p} + {{}}"))
            .given(&p, &word())
            .suspect_weight(0.4),
        &same_or_ordered,
    );
    builder.cross(
        both("suffix", format!("a common suffix on {label}"), 62, &format!("{{}} + {p}"))
            .given(&p, &word())
            .suspect_weight(0.3),
        &same_or_ordered,
    );
    builder.cross(
        both("reverse", format!("reversing both {label}"), 66, "{}[::-1]").suspect_weight(0.3),
        &|_| vec![same()],
    );
    builder.cross(
        both("rename", format!("renaming the letters of both {label}"), 62, "$rot13({})").suspect_weight(0.1),
        &|ty| for_text(ty, vec![effect("renamed", "{l} == $rot13({r})", "renames those of {it}", -4)]),
    );
}
