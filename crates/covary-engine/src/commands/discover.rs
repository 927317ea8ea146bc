//! `discover`, and `run`, which goes on to adequacy and mutants.

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use covary_core::document::{Pending, RelationEntry, RelationStatus};
use covary_language::{Error, Event, Examples, Section};

use super::preconditions::targets_in_play;
use crate::adequacy::Measurements;
use crate::deadlines::{Deadlines, too_late};
use crate::discovery::{self, Discovered, Groundwork, Subjects};
use crate::examples::{examples, record};
use crate::model::with_consultation;
use crate::mutants::{MutantSet, Selection};
use crate::mutation::{Judging, Request};
use crate::project::Project;
use crate::relations::{self, Saved};
use crate::scheduler::Priority;
use crate::session::Session;
use crate::trials::{Checker, Report, note_violations};

pub fn discover(project: &Project) -> Result<(), Error> {
    let (saved, subjects) = open(project)?;
    let session = Session::within(project, Deadlines::of_one_job(project))?;
    let checker = Checker::new(&session).remembering();
    with_consultation(project, &subjects.selected, |consultation| {
        let (reports, examples, mutants) = prepare(&checker, &saved, &subjects, None);
        let groundwork =
            Groundwork { saved: &saved, reports, checker: &checker, examples, mutants: &mutants };
        let discovered = discovery::discover(groundwork, &subjects, consultation, None);
        project.events.result(Section::Relations(discovered.relations.clone()));
        if is_empty(&discovered) && project.options.shard.is_none() {
            explain_emptiness(&discovered)
        } else {
            Ok(())
        }
    })
}

pub fn run(project: &Project) -> Result<(), Error> {
    let request = Request::read(project, false)?;
    let (saved, subjects) = open(project)?;
    let session = Session::within(project, Deadlines::of_run(project, request.insists))?;
    let checker = Checker::new(&session).remembering();
    with_consultation(project, &subjects.selected, |consultation| {
        let (reports, examples, mutants) = prepare(&checker, &saved, &subjects, Some(&request.selection));
        let judging = Judging { mutants: &mutants, request: &request };
        let tests = OnceLock::new();
        let by_tests = || _ = tests.get_or_init(|| judging.by_tests(&saved));
        let with_relations = || {
            let groundwork =
                Groundwork { saved: &saved, reports, checker: &checker, examples, mutants: &mutants };
            let mut measurements = Measurements::new(&checker).for_scores();
            let mut discovered =
                discovery::discover(groundwork, &subjects, consultation, Some(&mut measurements));
            let mut now = relations::load(project).vetted(project);
            score(project, &now, measurements, &mut discovered.relations);
            project.events.result(Section::Relations(discovered.relations.clone()));
            drop_violated(&mut now, &discovered.relations);
            // If time may run out, the verdicts of the tests are worth more.
            if session.deadlines.are_set() {
                by_tests();
            }
            (judging.by_relations(&now), discovered, now)
        };
        let ((by_relations, discovered, now), ()) =
            session.beside_tests(with_relations, Priority::Filler, by_tests);
        let by_tests = tests.into_inner().flatten();
        let has_mutants = judging.conclude(&now, Some(&discovered.profiler), by_tests, by_relations)?;
        if has_mutants || !is_empty(&discovered) {
            return Ok(());
        }
        explain_emptiness(&discovered)?;
        Err(Error::inconclusive(
            "no relation was found, so nothing was checked",
            Some("you can write one in covary-relations/"),
        ))
    })
}

fn open(project: &Project) -> Result<(Saved, Subjects), Error> {
    let saved = relations::open(project);
    let subjects = Subjects::new(project, &saved, targets_in_play(project)?);
    project.warn_of_excluded_laws(&saved);
    Ok((saved, subjects))
}

/// Checks the saved relations and lists the mutants, while the tests give their examples.
fn prepare<'a>(
    checker: &Checker<'a>,
    saved: &Saved,
    subjects: &Subjects,
    selection: Option<&Selection>,
) -> (Vec<Report>, Examples, MutantSet<'a>) {
    let session = checker.session;
    let is_recording = AtomicBool::new(false);
    let check_and_list = || {
        let reports =
            checker.check(saved, |law| subjects.own.contains(&law.owner) && session.project.selects_law(law));
        let mutants = MutantSet::list(session, selection, true);
        // The first target would wait for these builds, and is the one to report a failure of theirs.
        if is_recording.load(Ordering::Relaxed) {
            session.scheduler.alone(|| (session.probed().is_ok(), mutants.built().is_ok()));
        }
        (reports, mutants)
    };
    let ((reports, mutants), recording) = session.beside_tests(check_and_list, Priority::Usual, || {
        is_recording.store(true, Ordering::Relaxed);
        let recording = record(session, session.project.is_narrowed().then_some(&subjects.selected));
        is_recording.store(false, Ordering::Relaxed);
        recording
    });
    (reports, examples(session, recording), mutants)
}

/// Adds the scores of adequacy. They fail a run only by the relations that they show to be violated.
fn score(project: &Project, saved: &Saved, measurements: Measurements, relations: &mut [RelationEntry]) {
    if relations.iter().all(|relation| relation.status != RelationStatus::Held) {
        return;
    }
    match measurements.conclude(saved) {
        Ok(assessment) => {
            project.events.result(match assessment.pending {
                0 => Section::Adequacy(assessment.entries(&assessment.coverages())),
                adequacy => Section::Pending(Pending { adequacy, ..Pending::default() }),
            });
            project.events.problems(assessment.warnings);
            note_violations(relations, assessment.relations);
        }
        Err(bug @ Error::Bug(_)) => project.events.send(Event::Failed(&bug)),
        Err(error) => project.events.warn(error.to_string()),
    }
}

/// A violated relation judges no mutant, though the trials that mutants meet may not show the violation.
fn drop_violated(saved: &mut Saved, entries: &[RelationEntry]) {
    let violated = entries.iter().filter(|entry| entry.status == RelationStatus::Violated);
    let violated: BTreeSet<&String> = violated.map(|entry| &entry.claim.id).collect();
    saved.relations.retain(|relation| !violated.contains(&relation.law.id()));
}

fn is_empty(discovered: &Discovered) -> bool {
    discovered.relations.is_empty() && discovered.candidates.iter().all(|entry| entry.rank.is_none())
}

/// The error says why nothing could be found.
fn explain_emptiness(discovered: &Discovered) -> Result<(), Error> {
    if !discovered.is_whole {
        Err(too_late("anything was found"))
    } else if discovered.targets.iter().any(|target| target.callable) {
        Ok(())
    } else {
        Err(Error::inconclusive("no target could be called", Some("`covary scan` says why")))
    }
}
