//! A declared mapping, sequence or set does what the built-in one does. Each row is one step, from any state that
//! earlier steps have led to.

use super::row::{Case, Promise, written};
use crate::catalog::Collection::{Mapping, Sequence, Set};
use crate::document::Grounds::Builtin;
use crate::infer::law_builder::LawBuilder;

/// `{done}` is the collection after the call.
fn done(builder: &LawBuilder) -> Vec<Case> {
    vec![Case::of([("{done}", format!("after({})", builder.call(&[])))])]
}

/// `{op}` is the operator, and the other operand is a second such set.
fn operator(builder: &LawBuilder) -> Vec<Case> {
    let signs = [("__or__", "|"), ("__and__", "&"), ("__sub__", "-"), ("__xor__", "^")];
    let sign = signs.into_iter().filter(|(name, _)| *name == builder.target.name());
    sign.map(|(_, sign)| Case::of([("{op}", sign.into())])).collect()
}

#[rustfmt::skip]
pub static TABLE: &[Promise] = &[
    written(Builtin, "a key that is set gives its value", "{done}[{x}] == {y}", |t| t.is_step(Mapping, &["__setitem__"], 2))
        .for_each(done).tentative(),
    written(Builtin, "setting a key adds it once", "len({done}) == len({a}) + (0 if {x} in {a} else 1)",
        |t| t.is_step(Mapping, &["__setitem__", "setdefault"], 2)).for_each(done),
    written(Builtin, "a key that is taken out is gone, and no other", "$set({done}) == $set({a}) - {{x}}",
        |t| t.is_step(Mapping, &["__delitem__", "pop"], 1)).for_each(done).tentative(),
    written(Builtin, "fetching a key gives what indexing does", "{a}[{x}] == {call}", |t| t.is_member(Mapping, &["get", "pop"], 1))
        .when("{x} in {a}"),
    written(Builtin, "it contains just the keys that it lists", "({x} in list({a})) == {call}",
        |t| t.is_member(Mapping, &["__contains__"], 1)).tentative(),
    written(Builtin, "clearing leaves nothing", "len({done}) + len(list({done})) == 0",
        |t| [Mapping, Sequence, Set].into_iter().any(|kind| t.is_step(kind, &["clear"], 0))).for_each(done).unsaved(),

    written(Builtin, "appending adds to the end", "list({done}) == list({a}) + [{x}]", |t| t.is_step(Sequence, &["append"], 1))
        .for_each(done).tentative(),
    written(Builtin, "extending adds to the end", "list({done}) == list({a}) + list({x})",
        |t| t.is_step(Sequence, &["extend", "__iadd__"], 1)).for_each(done).tentative(),
    written(Builtin, "inserting is as in a list", "list({done}) == list({a})[:{x}] + [{y}] + list({a})[{x}:]",
        |t| t.is_step(Sequence, &["insert"], 2)).for_each(done).tentative(),
    written(Builtin, "deleting is as in a list", "list({done}) == list({a})[:{x}] + list({a})[{x}:][1:]",
        |t| t.is_step(Sequence, &["__delitem__"], 1)).for_each(done),
    written(Builtin, "popping takes the last member", "list({done}) + [{call}] == list({a})", |t| t.is_step(Sequence, &["pop"], 0))
        .for_each(done),
    written(Builtin, "searching is as in a list", "$index(list({a}), {x}) == {call}", |t| t.is_member(Sequence, &["index"], 1)),

    written(Builtin, "adding is as in a set", "$set({done}) == $set({a}) | {{x}} and len({done}) == len($set({a}) | {{x}})",
        |t| t.is_step(Set, &["add"], 1)).for_each(done).tentative(),
    written(Builtin, "removing is as in a set", "$set({done}) == $set({a}) - {{x}}", |t| t.is_step(Set, &["discard", "remove"], 1))
        .for_each(done),
    written(Builtin, "its operators are those of a set", "$set({a} {op} {b}) == $set({a}) {op} $set({b})",
        |t| t.is_member(Set, &["__or__", "__and__", "__sub__", "__xor__"], 1)).for_each(operator),
];
