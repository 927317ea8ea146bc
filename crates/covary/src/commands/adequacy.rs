//! Scores how thoroughly the relations exercise the code.

use covary_core::document::RelationStatus;

use super::dispatch::Outcome;
use super::refutation::note_violations;
use crate::adequacy::{Assessment, Measurements, assess, build_suite, study};
use crate::exit::Failure;
use crate::progress::{timed, warn};
use crate::relations::Saved;
use crate::session::Session;

pub fn adequacy(session: &Session, saved: &Saved, outcome: &mut Outcome) -> Result<(), Failure> {
    let assessment = timed("adequacy", || assess(session, saved))?;
    let coverages = assessment.coverages();
    let Assessment { evidence, relations, warnings, .. } = &assessment;
    let document = &mut outcome.document;
    document.problems.extend(warnings.iter().cloned());
    document.relations = Some(relations.clone());
    document.adequacy = Some(assessment.entries(&coverages));
    document.suite = Some(build_suite(session.project, evidence, &coverages));
    if evidence.iter().all(|own| own.laws.is_empty()) {
        return Err(Failure::inconclusive(
            "no saved relation bears on the targets asked for",
            Some("`covary discover` finds some"),
        ));
    }
    if session.project.options.adequacy.study && evidence.iter().any(|own| !own.sources.is_empty()) {
        document.study = Some(study(session, saved, evidence, &coverages)?);
    }
    Ok(())
}

/// The scores alone, for `run`. It fails that only by the relations that it shows to be violated.
pub fn add_scores(session: &Session, saved: &Saved, measurements: Measurements, outcome: &mut Outcome) {
    let document = &mut outcome.document;
    if document.relations.iter().flatten().all(|relation| relation.status != RelationStatus::Held) {
        return;
    }
    match timed("adequacy", || measurements.conclude(session, saved)) {
        Ok(assessment) => {
            document.adequacy = Some(assessment.entries(&assessment.coverages()));
            document.problems.extend(assessment.warnings);
            note_violations(document, assessment.relations);
        }
        Err(failure) => failure.problems.into_iter().for_each(|problem| warn(problem.message)),
    }
}
