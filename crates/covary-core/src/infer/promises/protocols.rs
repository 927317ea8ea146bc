//! What the language expects of a class that defines equality, order, length and the like.

use super::row::{Case, Promise, proposed, written};
use crate::catalog::Collection::Sequence;
use crate::catalog::Type;
use crate::document::Grounds::Protocol;
use crate::infer::law_builder::LawBuilder;
use crate::names::words;
use crate::value::Op::{Bool, Contains, Eq, Ge, Gt, Hash, Index, Iter, Le, Len, Lt, Ne, Repr};

/// `{empty}` asks the object whether it is empty.
fn emptiness(builder: &LawBuilder) -> Vec<Case> {
    let catalog = builder.world.catalog;
    let members = catalog.members(builder.target.class.as_deref().unwrap_or_default());
    let asks = |id: &usize| {
        let member = &catalog.targets[*id];
        matches!(&*words(member.name()).concat(), "empty" | "isempty")
            && member.has_receiver()
            && !member.takes_arguments()
            && builder.profiles.get(id).is_some_and(|own| own.returns == Type::Bool)
    };
    let call = |id: usize| catalog.targets[id].spell(vec![Some(builder.name(0).into())], &str::to_owned);
    members.into_iter().filter(asks).map(|id| Case::of([("{empty}", call(id))])).collect()
}

fn comparisons(builder: &LawBuilder) -> Vec<Case> {
    let call = |first: &str, second: &str| format!("{first}.{}({second})", builder.target.name());
    let holes = [
        ("{swapped}", call("{x}", "{a}")),
        ("{with b}", call("{a}", "{b}")),
        ("{with c}", call("{a}", "{c}")),
    ];
    vec![Case {
        holes: holes.into_iter().chain([("{b with c}", call("{b}", "{c}"))]).collect(),
        given: vec![],
    }]
}

#[rustfmt::skip]
pub static TABLE: &[Promise] = &[
    written(Protocol, "an object equals itself", "({a} == {a}) == True", |t| t.decides(Eq)).unsaved().marked("equality"),
    written(Protocol, "equality goes both ways", "({b} == {a}) == ({a} == {b})", |t| t.decides(Eq)).unsaved().marked("equality"),
    written(Protocol, "`!=` is the opposite of `==`", "(not {a} == {b}) == ({a} != {b})", |t| t.decides(Ne) && t.has(Eq))
        .unsaved().marked("equality"),
    written(Protocol, "equal objects have equal hashes", "hash({b}) == hash({a})", |t| t.is(Hash) && t.has(Eq)).when("{b} == {a}"),
    written(Protocol, "what it calls equal has equal hashes", "({a} == {b}) <= (hash({b}) == hash({a}))", |t| t.decides(Eq) && t.derives(Hash))
        .unsaved().marked("equality"),
    written(Protocol, "equal collections have the same members", "({a} == {b}) <= $same_items({b}.iter(), {a}.iter())",
        |t| t.decides(Eq) && t.has_member("iter")).unsaved().marked("equality"),

    written(Protocol, "of two objects, at most one is less", "not ({b} < {a} and {a} < {b})", |t| t.decides(Lt)).marked("order"),
    written(Protocol, "nothing is less than itself", "not ({a} < {a})", |t| t.decides(Lt)).unsaved().marked("order"),
    written(Protocol, "nothing is greater than itself", "not ({a} > {a})", |t| t.decides(Gt)).unsaved().marked("order"),
    written(Protocol, "the order is transitive", "({a} < {c}) == True", |t| t.decides(Lt)).when("{a} < {b} and {b} < {c}")
        .unsaved().marked("order"),
    written(Protocol, "what is less is not equal", "({a} < {b}) == False", |t| t.decides(Lt) && t.has(Eq)).when("{a} == {b}")
        .unsaved().marked("order"),
    written(Protocol, "`>` is `<` with the operands swapped", "({b} < {a}) == ({a} > {b})", |t| t.decides(Gt) && t.has(Lt))
        .marked("order"),
    written(Protocol, "`<=` holds where `<` or `==` does", "({a} <= {b}) == True", |t| t.decides(Le) && t.has(Lt) && t.has(Eq))
        .when("{a} < {b} or {a} == {b}").unsaved().marked("order"),
    written(Protocol, "`>=` holds where `>` or `==` does", "({a} >= {b}) == True", |t| t.decides(Ge) && t.has(Gt) && t.has(Eq))
        .when("{a} > {b} or {a} == {b}").unsaved().marked("order"),
    written(Protocol, "swapping the operands reverses the order", "({swapped} or 0) == -({call} or 0)", |t| t.ranks())
        .for_each(comparisons).marked("order"),
    written(Protocol, "it ranks alike just what is equal", "({a} == {b}) == ({with b} == 0)", |t| t.ranks() && t.has(Eq))
        .for_each(comparisons).unsaved().marked("order"),
    written(Protocol, "its ranking is transitive", "{with c} == -1", |t| t.ranks()).when("{with b} == -1 and {b with c} == -1")
        .for_each(comparisons).unsaved().marked("order"),
    written(Protocol, "the total order is the partial one", "({a} < {x}) == ({call} == -1)",
        |t| t.ranks() && t.target.name() == "cmp" && (t.has(Lt) || t.has_member("partial_cmp"))).unsaved().marked("order"),

    written(Protocol, "its hint bounds what is left", "{call}[0] <= len(list({a})) and ({call}[1] == None or len(list({a})) <= {call}[1])",
        |t| t.is_method(&["size_hint"], 0)),
    written(Protocol, "it counts what is left", "len(list({a})) == {call}", |t| t.is_method(&["len", "count"], 0) && t.has_member("next")),
    written(Protocol, "both ends give the same items", "list(after({call})) + [{call}] == list({a})", |t| t.is_method(&["next_back"], 0))
        .when("len(list({a})) > 0"),
    written(Protocol, "skipping ahead gives the same item", "(list({a})[{x}:] + [None])[0] == {call}", |t| t.is_method(&["nth"], 1) && t.has_member("next")),

    written(Protocol, "its length is the number of its members", "len(list({a})) == len({a})", |t| t.is(Len) && t.can_list()),
    written(Protocol, "it is empty just when its length is zero", "({call} == 0) == {empty}",
        |t| t.is(Len) || (t.target.name() == "len" && !t.target.takes_arguments())).for_each(emptiness).unsaved(),
    written(Protocol, "it is true just when it has members", "(len({a}) > 0) == bool({a})", |t| t.is(Bool) && t.collection().is_some())
        .unsaved(),
    written(Protocol, "it contains each of its members", "[{m} for {m} in {a} if {m} not in {a}] == []", |t| t.is(Contains) && t.can_list())
        .unsaved().tentative(),
    written(Protocol, "an index finds what iterating does", "[{a}[{i}] for {i} in $range(-len({a}), len({a}))] == 2 * list({a})",
        |t| t.is(Index) && t.has(Iter) && t.collection() == Some(Sequence)).unsaved(),
    written(Protocol, "reversing it reverses its members", "list({call}) == $reversed(list({a}))",
        |t| t.target.name() == "__reversed__" && t.can_list()),
    proposed(Protocol, "a copy equals its original", ("against input", "same"),
        |t| ["copy", "clone", "__copy__"].contains(&t.target.name()) && t.has(Eq) && t.passes_no_option()),
    written(Protocol, "its repr reads back", "$parsed(repr({a})) == {a}", |t| t.is(Repr) && t.has(Eq)).unsaved().tentative(),
];
