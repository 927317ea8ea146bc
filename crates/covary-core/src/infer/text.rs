//! Laws about text and bytes, and about flags.

use super::collections::combinations;
use super::form::{Change, Effect, Form, effect, same};
use crate::generate::Pattern;
use crate::ty::{Length, Type};

pub fn propose(form: &Form) {
    let mut texts = Vec::new();
    for (param, name, view) in form.each_view() {
        match view.alternatives()[view.alternatives().len() - 1] {
            // Options such as a separator or a format are not the text being worked on.
            Type::Str(..) | Type::Bytes(_) if form.target.params[param].optional && param > 0 => {
                option(form, param, name, &view)
            }
            // Where text is one way to write a number or an object, its letters are not the point.
            Type::Str(..)
                if form.views(param).iter().all(|view| !view.is_number() && view.class().is_none()) =>
            {
                single(form, param, name, &view);
                edges(form, param, name, &view);
                texts.push((param, view));
            }
            Type::Bytes(_) => edges(form, param, name, &view),
            Type::Bool => flag(form, param, name),
            _ => {}
        }
    }
    if let [first, second, ..] = &texts[..] {
        together(form, first, second);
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

fn single(form: &Form, param: usize, name: &str, view: &Type) {
    let change = |kind: &str, phrase: String, worth: i32, text: String| {
        form.change(kind, param, view, phrase, worth, text)
    };
    let only_case =
        || effect("cased", "$casefold({l}) == $casefold({r})", "changes only the case of {it}", -10);
    form.cross(
        change("case", format!("upper-casing {name}"), 72, format!("{name}.upper()"))
            .when(format!("{name}.isascii()"))
            .doubt(0.75),
        &|ty| for_text(ty, vec![effect("upper", "{l} == {r}.upper()", "upper-cases {it}", -2), only_case()]),
    );
    form.cross(
        change("case", format!("lower-casing {name}"), 70, format!("{name}.lower()"))
            .when(format!("{name}.isascii()"))
            .doubt(0.3),
        &|ty| for_text(ty, vec![effect("lower", "{l} == {r}.lower()", "lower-cases {it}", -2), only_case()]),
    );
    form.cross(
        change("pad", format!("padding {name} with spaces"), 68, format!("' ' + {name} + ' '")).doubt(0.4),
        &|_| vec![same()],
    );
    form.cross(
        change("reverse", format!("reversing {name}"), 58, format!("{name}[::-1]"))
            .implied_by(format!("join:{name}"), "")
            .doubt(0.1),
        &|ty| for_text(ty, vec![effect("reversed", "{l} == {r}[::-1]", "reverses {it}", -8)]),
    );
    let doubled =
        change("spaces", format!("doubling the spaces in {name}"), 58, format!("{name}.replace(' ', '  ')"));
    form.cross(doubled.doubt(0.2), &|_| vec![same()]);
    form.cross(
        change("unicode", format!("decomposing the accents in {name}"), 64, format!("$nfd({name})"))
            .doubt(0.3),
        &|_| vec![same()],
    );
    form.cross(
        change(
            "line ends",
            format!("using CRLF line ends in {name}"),
            46,
            format!("{name}.replace('\\n', '\\r\\n')"),
        ),
        &|_| vec![same()],
    );
    for (from, to, what) in [("_", "-", "hyphens for underscores"), (" ", "_", "underscores for spaces")] {
        form.cross(
            change(
                "separator",
                format!("writing {what} in {name}"),
                56,
                format!("{name}.replace('{from}', '{to}')"),
            )
            .doubt(0.15),
            &|_| vec![same()],
        );
    }
    if !is_text(&form.returns()) {
        form.cross(
            change("repeat", format!("repeating {name}"), 56, format!("{name} + {name}"))
                .implied_by(format!("join:{name}"), ""),
            &|_| vec![same()],
        );
        form.cross(
            change(
                "reorder",
                format!("reordering the characters of {name}"),
                66,
                format!("$shuffled({name})"),
            )
            .doubt(0.2),
            &|ty| {
                [same()]
                    .into_iter()
                    .chain(matches!(ty, Type::Seq(..)).then(|| {
                        effect("members", "$same_items({l}, {r})", "changes at most the order of {it}", -4)
                    }))
                    .collect()
            },
        );
        form.cross(
            change("rename", format!("renaming the letters of {name}"), 50, format!("$rot13({name})")),
            &|_| vec![same()],
        );
    }
    let p = form.fresh("prefix");
    let before = change("prefix", format!("putting a word before {name}"), 60, format!("{p} + ' ' + {name}"))
        .given(&p, &word());
    form.cross(before.implied_by(format!("join:{name}"), "").doubt(0.3), &|ty| match ty {
        Type::Str(..) => {
            vec![effect("prefixed", format!("{{l}} == {p} + ' ' + {{r}}"), "only puts it before {it}", 4)]
        }
        Type::Int(_) => vec![effect("counted", "{l} == {r} + 1", "adds one to {it}", 6)],
        _ => vec![],
    });
}

/// Laws about making the text longer.
fn edges(form: &Form, param: usize, name: &str, view: &Type) {
    let more = form.fresh("more");
    let other = form.result(&[(param, more.clone())]);
    let whole = |effects: Vec<Effect>, ty: &Type| if *ty == form.returns() { effects } else { vec![] };
    let join = form
        .change("join", param, view, format!("joining two texts as {name}"), 70, format!("{more} + {name}"))
        .given(&more, view);
    form.cross(join.doubt(0.25), &|ty| whole(combinations(form, ty, &other), ty));
    if is_text(view) {
        let spaced = form
            .change(
                "join",
                param,
                view,
                format!("joining two texts with a space as {name}"),
                66,
                format!("{more} + ' ' + {name}"),
            )
            .given(&more, view);
        form.cross(spaced.doubt(0.25), &|ty| match ty {
            Type::Str(..) => whole(
                vec![effect(
                    "joined",
                    format!("{{l}} == {other} + ' ' + {{r}}"),
                    "joins their results with a space",
                    0,
                )],
                ty,
            ),
            _ => whole(combinations(form, ty, &other), ty),
        });
    }
    let extend = form
        .change("extend", param, view, format!("extending {name}"), 54, format!("{name} + {more}"))
        .given(&more, view);
    form.cross(extend.implied_by(format!("join:{name}"), "").doubt(0.1), &|ty| match ty {
        Type::Str(..) | Type::Bytes(_) => {
            [effect("prefix", "$startswith({l}, {r})", "only extends {it}", -4)]
                .into_iter()
                .chain(form.orders(ty))
                .collect()
        }
        _ => form.orders(ty),
    });
}

fn option(form: &Form, param: usize, name: &str, view: &Type) {
    let more = form.fresh("more");
    let extend = form
        .change("extend", param, view, format!("extending {name}"), 56, format!("{name} + {more}"))
        .given(&more, &word())
        .when(format!("$len({name}) > 0"));
    form.cross(extend, &|ty| {
        Vec::from_iter(
            is_text(ty)
                .then(|| effect("appended", format!("{{l}} == {{r}} + {more}"), "extends {it} alike", 0)),
        )
    });
}

fn flag(form: &Form, param: usize, name: &str) {
    let flip = form
        .change("flag", param, &Type::Bool, format!("switching {name}"), 74, format!("not {name}"))
        .doubt(0.85);
    form.cross(flip, &|ty| match ty {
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
    let on = form.change("flag", param, &Type::Bool, format!("turning on {name}"), 68, "True").doubt(0.5);
    form.cross(on, &|ty| {
        if is_text(ty) {
            vec![]
        } else {
            form.orders(ty).into_iter().filter(|order| order.bonus <= 0).collect()
        }
    });
}

fn together(form: &Form, first: &(usize, Type), second: &(usize, Type)) {
    let label = format!("{} and {}", form.name(first.0), form.name(second.0));
    let both = |kind: &str, phrase: String, worth: i32, template: &str| {
        let edit = |change: Change, (param, view): &(usize, Type)| {
            form.narrow(change.edit(*param, template.replace("{}", form.name(*param))), *param, view)
        };
        [first, second].into_iter().fold(Change::new(format!("{kind}:{label}"), phrase, worth), edit)
    };
    let p = form.fresh("p");
    let same_or_ordered =
        |ty: &Type| [Effect { bonus: 6, ..same() }].into_iter().chain(form.orders(ty)).collect();
    form.cross(
        both("prefix", format!("a common prefix on {label}"), 66, &format!("{p} + {{}}"))
            .given(&p, &word())
            .doubt(0.4),
        &same_or_ordered,
    );
    form.cross(
        both("suffix", format!("a common suffix on {label}"), 62, &format!("{{}} + {p}"))
            .given(&p, &word())
            .doubt(0.3),
        &same_or_ordered,
    );
    form.cross(both("reverse", format!("reversing both {label}"), 66, "{}[::-1]").doubt(0.3), &|_| {
        vec![same()]
    });
    form.cross(
        both("rename", format!("renaming the letters of both {label}"), 62, "$rot13({})").doubt(0.1),
        &|ty| for_text(ty, vec![effect("renamed", "{l} == $rot13({r})", "renames those of {it}", -4)]),
    );
}
