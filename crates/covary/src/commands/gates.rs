//! What in a result fails its command.

use std::collections::BTreeSet;
use std::path::Path;

use covary_core::document::{Document, Problem, RelationStatus};
use covary_core::mutation::{MutantEntry, Mutation, drops};

use crate::exit::{Exit, Failure};
use crate::progress::warn;

pub fn verdict(document: &Document) -> Exit {
    let relations = document.relations.iter().flatten().map(|relation| match relation.status {
        RelationStatus::Violated => Exit::Violated,
        RelationStatus::Undetermined => Exit::Inconclusive,
        RelationStatus::Held | RelationStatus::Known => Exit::Done,
    });
    let low =
        document.adequacy.iter().flatten().filter(|entry| entry.is_under_threshold()).map(|_| Exit::Violated);
    let mutants = document.mutation.iter().filter(|_| document.shard.is_none()).map(on_mutants);
    relations.chain(low).chain(mutants).max().unwrap_or(Exit::Done)
}

pub fn on_mutants(mutation: &Mutation) -> Exit {
    let is_under =
        mutation.fail_under.zip(mutation.scores.overall()).is_some_and(|(least, score)| score < least);
    let is_gated = mutation.fail_under.is_some() || mutation.drops.is_some();
    if is_under || mutation.drops.iter().flatten().next().is_some() {
        Exit::Violated
    } else if is_gated && !mutation.unread_files.is_empty() {
        Exit::Inconclusive
    } else {
        Exit::Done
    }
}

pub struct Baseline(Vec<MutantEntry>, Mutation);

impl Baseline {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let help = "a baseline is what `covary mutate --json` prints";
        let document = crate::results::read(path, help)?;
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
    ) -> Result<(), Failure> {
        let Self(before, earlier) = self;
        if before.is_empty() || entries.is_empty() {
            return Ok(());
        }
        let (now, operators) = (
            &mutation.scores,
            mutation.operators.iter().copied().filter(|operator| earlier.operators.contains(operator)),
        );
        let operators: Vec<_> = operators.collect();
        if operators.is_empty()
            || (now.tests.and(earlier.scores.tests)).or(now.relations.and(earlier.scores.relations)).is_none()
        {
            return Err(Failure::usage(
                "the baseline cannot be compared with this run",
                Some("make both with the same --by and --operators".into()),
            ));
        }
        let modules = |entries: &[MutantEntry]| {
            entries.iter().map(|entry| entry.module.clone()).collect::<BTreeSet<_>>()
        };
        let new = Vec::from_iter(&modules(entries) - &modules(before));
        if !new.is_empty() {
            warn(format!(
                "the baseline has no score for {}, so there was nothing to compare with",
                new.join(", ")
            ));
        }
        let known: BTreeSet<&String> = before.iter().map(|entry| &entry.id).collect();
        let comparable: Vec<MutantEntry> =
            entries.iter().filter(|entry| !earlier.narrowed || known.contains(&entry.id)).cloned().collect();
        mutation.drops = Some(drops(before, &comparable, &operators, untried));

        Ok(())
    }
}
