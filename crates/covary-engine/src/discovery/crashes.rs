//! Keeps discovery, which lists the errors of source calls under `refuses`, from hiding a crash in that way.

use std::collections::BTreeSet;

use covary_core::catalog::{Catalog, Inputs, TargetId};
use covary_core::document::RelationStatus;
use covary_core::domain::raises_on_purpose;
use covary_core::law::Verdict;
use covary_core::value::Outcome;

use super::inference::Inferred;
use crate::project::Project;
use crate::relations::Saved;
use crate::trials::Report;

/// The targets without a saved domain whose error has just violated a relation, and would not if it were listed.
pub fn crashing_targets(saved: &Saved, reports: &[Report], catalog: &Catalog) -> BTreeSet<TargetId> {
    let culprit = |report: &Report| {
        let checked = report.checked.as_ref()?;
        let law = &checked.law;
        let trial = checked.counterexample.as_ref()?;
        let crash = trial.crash.as_ref().filter(|crash| matches!(crash.outcome, Outcome::Raised(_)))?;
        if trial.source_crashed() || law.spec.discard_refused {
            Some(law.owner)
        } else if law.carries_input_on() {
            crash.target
        } else {
            None
        }
    };
    let may_get_domain = |id: &TargetId| {
        !saved.domains.contains_key(id) && catalog.targets[*id].policy.inputs != Inputs::Given
    };
    let violated = reports.iter().filter(|report| report.entry.status == RelationStatus::Violated);
    violated.filter_map(culprit).filter(may_get_domain).collect()
}

/// For a target that takes no argument, a source call that crashed on the way to every law.
pub fn own_crash(id: TargetId, inferred: &Inferred, catalog: &Catalog) -> Option<String> {
    if catalog.targets[id].takes_arguments() {
        return None;
    }
    let mut examples = inferred.candidates.iter().filter_map(|own| own.entry.claim.counterexample.as_ref());
    let example = examples.find(|example| {
        example.verdict == Verdict::Crashed && example.lines.last().is_some_and(|line| line.label == "source")
    })?;
    Some(format!("it crashes: {}", example.lines.last()?.text))
}

/// Names the errors that were just listed as refusals of targets which have no argument to refuse.
pub fn warn_of_listed_crashes(project: &Project, before: &Saved, now: &Saved) {
    let catalog = project.catalog();
    for (id, domain) in now.domains.iter().filter(|(id, _)| !before.domains.contains_key(id)) {
        let target = &catalog.targets[*id];
        if target.takes_arguments() || !domain.lists_refusals {
            continue;
        }
        let is_unexplained =
            |class: &&String| !raises_on_purpose(class, target, catalog) && !domain.crashes.contains(class);
        let errors = domain.refuses.iter().filter(is_unexplained);
        let errors: Vec<&str> = errors.map(String::as_str).collect();
        if !errors.is_empty() {
            project.events.warn(format!(
                "{} takes no argument, yet raised {}; if that is a fault, take it out of its `refuses`",
                target.id,
                errors.join(" and ")
            ));
        }
    }
}
