//! A query, or an operator that assigns nothing, leaves its arguments and later answers alone.

use super::row::{Case, Promise, written};
use crate::catalog::name_hints::is_query;
use crate::catalog::{Kind, Passing, Type};
use crate::document::Grounds::Purity;
use crate::infer::law_builder::LawBuilder;
use crate::value::Op;
use crate::value::print::quote;

const COPYING: [&str; 7] = [
    "return a new",
    "returns a new",
    "return a copy",
    "returns a copy",
    "not modify",
    "not modified",
    "not mutate",
];

fn keeps_to_itself(builder: &LawBuilder) -> bool {
    let doc = builder.target.doc.to_lowercase();
    let warns = ["in place", "in-place", "inplace", "modifies", "mutates", "consume"]
        .iter()
        .any(|own| doc.contains(own));
    let copies = COPYING.iter().any(|phrase| doc.contains(phrase));
    (copies || (is_query(builder.target) && !warns)) && !builder.profile.in_place
}

/// Those that could be changed, and can be compared.
fn arguments(builder: &LawBuilder) -> Vec<Case> {
    let catalog = builder.world.catalog;
    // Looking a key up may store a default, and that is its class's to say.
    let is_judged = |param: &usize, ty: &Type| match ty {
        Type::Object(class) => {
            catalog.operator(Op::Eq, Some(class), None).is_some() && !(*param == 0 && builder.is(Op::Index))
        }
        _ => matches!(ty, Type::Seq(..) | Type::Dict(..) | Type::Record(_) | Type::Json),
    };
    let is_passed = |param: &usize| {
        matches!(builder.target.params[*param].passing, Passing::Positional | Passing::Keyword)
    };
    let params = builder
        .params()
        .filter(is_passed)
        .filter(|param| builder.views(*param).iter().any(|ty| is_judged(param, ty)));
    let case = |param: usize| {
        let which = match param {
            0 if !matches!(builder.target.kind, Kind::Reflected(_)) => String::new(),
            _ => format!(", {}", quote(&builder.target.params[param].name)),
        };
        Case::of([
            ("{after}", format!("after({}{which})", builder.call(&[]))),
            ("{it}", builder.name(param).into()),
        ])
    };
    params.map(case).collect()
}

/// The call, on an object that has had another one before.
fn later(builder: &LawBuilder) -> Vec<Case> {
    let others = builder.params().skip(1).zip(["{x2}", "{y2}"]).map(|(param, hole)| (param, hole.to_owned()));
    let earlier = format!("after({})", builder.call(&Vec::from_iter(others)));
    vec![Case::of([("{later}", builder.call(&[(0, earlier)]))])]
}

#[rustfmt::skip]
pub static TABLE: &[Promise] = &[
    written(Purity, "it leaves its arguments as they were", "{after} == {it}", keeps_to_itself).for_each(arguments).unsaved(),
    written(Purity, "an earlier call does not change its answer", "({later}) == {call}",
        |t| keeps_to_itself(t) && t.target.has_receiver() && !matches!(t.target.kind, Kind::Reflected(_))).for_each(later).unsaved(),
];
