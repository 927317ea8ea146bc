//! The options that fail a run for what it did not show.

use std::collections::BTreeMap;

use covary_core::document::{Document, Problem};
use covary_core::law::LawKind;
use covary_core::names::count;

use crate::cli::Strictness;

/// Whether it says that an answer stays, and whether it says that one moves.
fn sides(kind: Option<LawKind>) -> [bool; 2] {
    let moves = matches!(kind, Some(LawKind::Equivariant | LawKind::Directional | LawKind::Witness));
    [kind == Some(LawKind::Invariant), moves]
}

pub fn shortfalls(document: &Document, strictness: Strictness) -> Vec<Problem> {
    let relations = document.relations.iter().flatten().map(|entry| &entry.claim);
    let relations =
        relations.map(|claim| (format!("`{}`", claim.target), &claim.name, claim.trials, sides(claim.kind)));
    let families = document.families.iter().flatten().map(|family| {
        let kinds = match family.expect.as_deref() {
            Some(expect) => [matches!(expect, "invariant" | "mixed"), expect != "invariant"],
            None => sides(family.harvest.as_ref().map(|harvest| harvest.kind)),
        };
        ("this run".to_owned(), &family.name, family.trials, kinds)
    });
    let mut messages = Vec::new();
    let mut declared = BTreeMap::<String, [bool; 2]>::new();
    for (owner, name, trials, [stays, moves]) in relations.chain(families) {
        if strictness.fail_on_undetermined && trials.undetermined > 0 {
            messages.push(format!("`{name}` has {}", count(trials.undetermined, "undetermined trial")));
        }
        let known = declared.entry(owner).or_default();
        *known = [known[0] || stays, known[1] || moves];
    }
    for (owner, [stays, moves]) in declared.into_iter().filter(|_| strictness.require_both_kinds) {
        if !moves {
            messages.push(format!(
                "{owner} has no relation that says what must move the answer, so a constant answer would pass"
            ));
        } else if !stays {
            messages.push(format!("{owner} has no invariant, so nothing says what must not move the answer"));
        }
    }
    messages.into_iter().map(|message| Problem::new("", message)).collect()
}
