//! What in a result fails its command.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use covary_core::document::{Document, Problem, RelationStatus};
use covary_core::law::LawKind;
use covary_core::mutation::{MutantEntry, Mutation, Threshold, compare};
use covary_core::names::count;
use covary_language::{Error, Events, Exit, Strictness};

/// The verdict on a result. A shard meets only the gates that need no more than a part.
pub fn apply_gates(document: &mut Document, strictness: Strictness) -> Exit {
    let missed = if document.shard.is_none() { shortfalls(document, strictness) } else { vec![] };
    let exit = if missed.is_empty() { verdict(document) } else { Exit::Violated };
    document.problems.extend(missed);
    exit
}

fn verdict(document: &Document) -> Exit {
    let relations = document.relations.iter().flatten().map(|relation| match relation.status {
        RelationStatus::Violated => Exit::Violated,
        RelationStatus::Undetermined => Exit::Inconclusive,
        RelationStatus::Held | RelationStatus::Known => Exit::Done,
    });
    let low =
        document.adequacy.iter().flatten().filter(|entry| entry.is_under_threshold()).map(|_| Exit::Violated);
    let mutants = match (&document.mutants, &document.mutation, &document.shard) {
        (Some(entries), Some(mutation), None) => Some(on_mutants(entries, mutation)),
        _ => None,
    };
    let differences = document.differences.as_ref().filter(|all| !all.is_empty()).map(|_| Exit::Violated);
    let doubts = document.comparison.as_ref().filter(|own| own.is_inconclusive()).map(|_| Exit::Inconclusive);
    relations.chain(low).chain(mutants).chain(differences).chain(doubts).max().unwrap_or(Exit::Done)
}

pub fn on_mutants(entries: &[MutantEntry], mutation: &Mutation) -> Exit {
    let threshold = mutation.threshold(entries);
    let is_gated = mutation.fail_under.is_some() || mutation.drops.is_some();
    if threshold == Threshold::Missed || mutation.drops.iter().flatten().next().is_some() {
        Exit::Violated
    } else if threshold != Threshold::Met
        || !mutation.not_compared.is_empty()
        || (is_gated && !mutation.unread_files.is_empty())
    {
        Exit::Inconclusive
    } else {
        Exit::Done
    }
}

/// Whether it says that an answer stays, and whether it says that one moves.
fn sides(kind: Option<LawKind>) -> [bool; 2] {
    let moves = matches!(kind, Some(LawKind::Equivariant | LawKind::Directional | LawKind::Witness));
    [kind == Some(LawKind::Invariant), moves]
}

/// What the options that fail a run for what it did not show have against it.
fn shortfalls(document: &Document, strictness: Strictness) -> Vec<Problem> {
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
    if !strictness.require_both_kinds {
        declared.clear();
    }
    for (owner, [stays, moves]) in declared {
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

/// The result that `--baseline` names.
pub struct EarlierResult(Vec<MutantEntry>, Mutation);

impl EarlierResult {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let help = "a baseline is what `covary mutate --json` prints";
        let document = crate::results::read(path, help)?;
        if document.pending.is_some_and(|pending| pending.mutants > 0) {
            let problem = Problem::new(
                &path.to_string_lossy(),
                "the budget ended before all of these mutants were judged",
            );
            return Err(vec![problem.help(Some("make the baseline with --budget none".into()))].into());
        }
        let refusal = || {
            vec![
                Problem::new(&path.to_string_lossy(), "this result holds no mutants").help(Some(help.into())),
            ]
        };
        Ok(document
            .mutants
            .zip(document.mutation)
            .map(|(entries, mutation)| Self(entries, mutation))
            .ok_or_else(refusal)?)
    }

    /// Fills in the drops. `untried` are the ids of the mutants that exist but were not run.
    pub fn compare(
        &self,
        entries: &[MutantEntry],
        mutation: &mut Mutation,
        untried: &BTreeSet<String>,
        events: &Events,
    ) -> Result<(), Error> {
        let Self(before, earlier) = self;
        if before.is_empty() || entries.is_empty() {
            return Ok(());
        }
        let now = &mutation.scores;
        let operators =
            mutation.operators.iter().copied().filter(|operator| earlier.operators.contains(operator));
        let operators: Vec<_> = operators.collect();
        if operators.is_empty()
            || (now.tests.and(earlier.scores.tests)).or(now.relations.and(earlier.scores.relations)).is_none()
        {
            return Err(Error::usage(
                "the baseline cannot be compared with this run",
                Some("make both with the same --by and --operators".into()),
            ));
        }
        // A narrowed baseline says nothing of the mutants that it did not try.
        let known: BTreeSet<&String> = before.iter().map(|entry| &entry.id).collect();
        let modules: BTreeSet<&String> = before.iter().map(|entry| &entry.module).collect();
        let is_comparable = |entry: &&MutantEntry| {
            !earlier.narrowed || known.contains(&entry.id) || !modules.contains(&entry.module)
        };
        let comparable: Vec<MutantEntry> = entries.iter().filter(is_comparable).cloned().collect();
        let comparison = compare(before, &comparable, &operators, untried);
        if !comparison.new_modules.is_empty() {
            let new = comparison.new_modules.join(", ");
            events.warn(format!("the baseline has no score for {new}, so there was nothing to compare with"));
        }
        mutation.drops = Some(comparison.drops);
        mutation.not_compared = comparison.undecided;
        Ok(())
    }

    /// For a run that was to use every judge that it found. It notes those that the baseline had, and it has not.
    pub fn note_lost_judges(&self, mutation: &mut Mutation) {
        let earlier = &self.1.scores;
        let now = &mutation.scores;
        let judges = [("tests", earlier.tests, now.tests), ("relations", earlier.relations, now.relations)];
        for (name, ..) in judges.into_iter().filter(|(_, earlier, now)| earlier.is_some() && now.is_none()) {
            mutation.not_compared.push(format!("it was scored by {name}, and there are none now"));
        }
    }
}
