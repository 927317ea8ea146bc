//! Keeps back the assertions that would make a suspect's behaviour the expected one.

use std::path::Path;

use covary_core::document::{CandidateEntry, Document};
use covary_core::law::Verdict;
use covary_core::mutation::{DistinguishingInput, MutantEntry};

use crate::results::latest;
use crate::staleness::changed_files;

/// The suspects are the result's own, or else those of the last discovery whose files have not changed since.
pub fn withhold_doubted(document: &mut Document, folder: &Path) {
    if document.mutants.iter().flatten().all(|entry| entry.distinguishing_input.is_none()) {
        return;
    }
    let earlier = || {
        let mut found = latest(folder).documents.into_iter().find(|own| own.candidates.is_some())?;
        let changed = changed_files(&found, folder);
        let targets = found.targets.take().unwrap_or_default();
        let is_stale = |id: &str| targets.iter().any(|own| own.id == id && changed.contains(&own.file));
        found.candidates.iter_mut().for_each(|all| all.retain(|own| !is_stale(&own.claim.target)));
        found.candidates
    };
    let mut suspects = document.candidates.clone().or_else(earlier).unwrap_or_default();
    suspects.retain(|own| own.rank.is_some());
    for entry in document.mutants.iter_mut().flatten() {
        let doubts = |own: &&CandidateEntry| {
            entry.distinguishing_input.as_ref().is_some_and(|input| might_pin(entry, input, own))
        };
        if let Some(suspect) = suspects.iter().find(doubts) {
            (entry.suspect, entry.distinguishing_input) = (Some(suspect.claim.id.clone()), None);
        }
    }
}

/// Nothing tells which of a suspect's values is the wrong one, nor how many inputs share its fault. So a wrong answer puts
/// every result of the function in doubt, and a crash every error of that class.
fn might_pin(entry: &MutantEntry, input: &DistinguishingInput, suspect: &CandidateEntry) -> bool {
    let claim = &suspect.claim;
    let is_about_it = input.target == claim.target || entry.target.as_ref() == Some(&claim.target);
    let crash = claim.counterexample.as_ref().filter(|own| own.verdict == Verdict::Crashed);
    let raised =
        input.original.starts_with("raised ").then(|| input.original.split(':').next().unwrap_or_default());
    is_about_it
        && match (crash, raised) {
            (Some(crash), Some(raised)) => crash.lines.iter().any(|line| line.text.contains(raised)),
            (crash, raised) => crash.is_none() && raised.is_none(),
        }
}
