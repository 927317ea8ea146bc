//! What names and docs state outright.

use super::row::{Case, Promise, proposed, written};
use crate::catalog::name_hints::orders_by_key;
use crate::catalog::{Container, Type};
use crate::document::Grounds::{Docs, Name};
use crate::infer::collections::is_sequence;
use crate::infer::law_builder::LawBuilder;

const ANY_ORDER: [&str; 9] = [
    "any order",
    "regardless of order",
    "regardless of the order",
    "regardless of their order",
    "order does not matter",
    "order doesn t matter",
    "order independent",
    "order insensitive",
    "order is irrelevant",
];
const ANY_CASE: [&str; 8] = [
    "case insensitive",
    "case insensitively",
    "ignores case",
    "ignoring case",
    "ignore case",
    "case is ignored",
    "regardless of case",
    "case does not matter",
];
const SORTED: [&str; 8] = [
    "return a sorted",
    "returns a sorted",
    "return the sorted",
    "returns the sorted",
    "in sorted order",
    "in ascending order",
    "result is sorted",
    "in increasing order",
];
const SUMS_TO: [&str; 6] = ["sum to", "sums to", "summing to", "add up to", "adds up to", "sum up to"];
const WEIGHTS: [&str; 8] =
    ["weights", "weight", "w", "ws", "counts", "frequencies", "probabilities", "masses"];
const SUMMARIES: [&str; 11] =
    ["mean", "average", "avg", "median", "variance", "var", "std", "stdev", "quantile", "percentile", "sum"];

fn is_text(ty: &Type) -> bool {
    matches!(ty, Type::Str(..))
}

/// Of numbers or text, which have just one natural order.
fn gives_plain_list(builder: &LawBuilder) -> bool {
    let is_ordered_otherwise = ["by", "key", "natural", "topological", "descending", "reverse", "length"];
    matches!(builder.returns(), Type::Seq(container, item, _) if container != Container::Set && (item.is_number() || is_text(&item)))
        && builder.stated(&is_ordered_otherwise).is_none()
        && !orders_by_key(builder.target)
}

fn has_weights(builder: &LawBuilder) -> bool {
    builder.is_named(&SUMMARIES)
        && !builder.is_named(&["moving", "rolling", "running", "cumulative", "exponential"])
        && builder.returns().is_number()
        && builder.params().skip(1).any(|param| WEIGHTS.contains(&builder.name(param)))
}

/// `{total}` is the number or the parameter that the docs name, and `{parts}` what is to add up to it.
fn totals(builder: &LawBuilder) -> Vec<Case> {
    let rest = builder.stated(&SUMS_TO).unwrap_or_default();
    let word = rest.split(' ').find(|word| !["the", "exactly", "given"].contains(word)).unwrap_or_default();
    let total = match word {
        "one" | "unity" => Some("1"),
        _ => Some(word).filter(|_| {
            ["1", "100"].contains(&word) || builder.params().any(|param| builder.name(param) == word)
        }),
    };
    let parts = match builder.returns() {
        Type::Seq(..) => Some("{call}"),
        Type::Dict(..) => Some("$values({call})"),
        _ => None,
    };
    Vec::from_iter(
        total
            .zip(parts)
            .map(|(total, parts)| Case::of([("{total}", total.into()), ("{parts}", parts.into())])),
    )
}

#[rustfmt::skip]
pub static TABLE: &[Promise] = &[
    proposed(Docs, "it is symmetric", ("swap:", "same"),
        |t| t.says(&["symmetric", "commutative"]) && !t.says(&["matrix", "matrices", "key", "cipher"]) && t.params().count() == 2),
    proposed(Docs, "the order of its input does not matter", ("reorder:", "same"),
        |t| t.says(&ANY_ORDER) && t.count(is_sequence) == 1 && t.count(is_text) == 0 && !is_sequence(&t.returns())),
    proposed(Docs, "letter case does not matter", ("case:", "same"), |t| t.says(&ANY_CASE) && !is_text(&t.returns())).tentative(),
    proposed(Docs, "it is idempotent", ("twice", "same"), |t| t.says(&["idempotent"])),
    proposed(Docs, "it can be undone", ("round trip", "undone"), |t| t.says(&["reversible", "lossless", "losslessly", "invertible"]))
        .tentative(),
    written(Docs, "its result is sorted", "[{m} for {m} in [list({call})] if {m} != $sorted({m})] == []",
        |t| t.says(&SORTED) && gives_plain_list(t)).unsaved(),
    written(Docs, "its result adds up", "$sum({parts}) == {total}", |_| true).for_each(totals),
    proposed(Name, "values and their weights can be reordered together", ("reorder:* together", "same"), has_weights),
];
