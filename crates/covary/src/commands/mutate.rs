//! Measures what the tests and the relations would catch.

use covary_core::document::Problem;
use covary_core::mutation::{Diagnosis, Fate, MutantEntry, Mutation, Scores, Status};
use covary_core::names::count;

use super::dispatch::Outcome;
use super::gates::Baseline;
use crate::cli::By;
use crate::exit::{Exit, Failure};
use crate::language::Code;
use crate::mutation::{Selection, Subject, by_relations, by_tests, distinguish};
use crate::progress::{timed, warn};
use crate::project::Project;
use crate::relations::{FOLDER, Saved};
use crate::session::Session;
use crate::survey::Survey;

/// `run` tries a sample of this many mutants, unless it has a threshold to apply.
const SAMPLE: usize = 1000;

/// What the options ask for. It is read before any work is done, so that a mistake shows at once.
pub struct Request {
    selection: Selection,
    baseline: Option<Baseline>,
    /// Whether the command fails if nothing can be concluded about mutants.
    insists: bool,
}

impl Request {
    pub fn read(project: &Project, is_main_job: bool) -> Result<Self, Failure> {
        let options = &project.options.mutation;
        let baseline = options.baseline.as_deref().map(Baseline::read).transpose()?;
        let insists = is_main_job || baseline.is_some() || project.settings.fail_under.is_some();
        Ok(Self { selection: Selection::new(project, (!insists).then_some(SAMPLE))?, baseline, insists })
    }
}

pub fn mutate(
    session: &Session,
    saved: &Saved,
    survey: Option<&Survey>,
    request: &Request,
    outcome: &mut Outcome,
) -> Result<(), Failure> {
    let project = session.project;
    outcome.document.problems.extend(saved.equivalent_problems.iter().cloned());
    let subject = Subject::selected(session, &request.selection);
    let inventory = subject.inventory();
    let mut entries: Vec<MutantEntry> = inventory.mutants.iter().map(|mutant| mutant.entry.clone()).collect();
    if project.options.shard.is_some() {
        let own: std::collections::BTreeSet<_> = entries.iter().map(|entry| &entry.id).collect();
        let all = &subject.all_ids;
        outcome.shard.places = all.iter().cloned().zip(0..).filter(|(id, _)| own.contains(id)).collect();
        outcome.shard.common.insert("mutants".into(), covary_core::names::short_id(&[&all.concat()]));
        if subject.is_narrowed {
            outcome.shard.untried = subject.mutants.others() - &all.iter().cloned().collect();
        }
    }
    let mut mutation = Mutation {
        operators: project
            .settings
            .operators
            .iter()
            .copied()
            .filter(|operator| project.code.has(*operator))
            .collect(),
        left_out: inventory.left_out.clone(),
        unread_files: request.selection.unread_files(project),
        sampled_from: subject.sampled_from,
        narrowed: subject.is_narrowed,
        fail_under: project.settings.fail_under,
        ..Mutation::default()
    };
    let mut troubles = Vec::new();
    if let Some(why) = subject.mutants.failure() {
        troubles.push(Problem::new("", format!("the mutants could not be compiled: {why}")));
    } else if entries.is_empty() && !subject.all_ids.is_empty() {
        // There are more shards than mutants.
    } else if entries.is_empty() && project.options.mutation.in_diff.is_none() {
        troubles.push(Problem::new(
            "",
            format!("found nothing to mutate in `{}`", project.options.path.display()),
        ));
    } else if entries.is_empty() {
        warn("no line with a mutant has changed, so nothing was tried");
    } else {
        troubles = judge(&subject, saved, &mut entries, &mut mutation);
    }
    let is_judged = entries.iter().any(|entry| entry.tests.is_some() || entry.relations.is_some());
    if is_judged || troubles.is_empty() {
        apply_equivalents(&subject, saved, &mut entries, outcome);
        diagnose(&subject, saved, survey, &mut entries);
        mutation.scores = Scores::of(&entries);
        let gated = apply_thresholds(&subject, request, &entries, &mut mutation);
        outcome.document.mutants = Some(entries);
        outcome.document.mutation = Some(mutation);
        gated?;
    }
    if request.insists && !troubles.is_empty() {
        return Err(Failure { exit: Exit::Inconclusive, problems: troubles });
    }
    // With nothing to judge them by, a run has nothing to say about mutants.
    let is_worth_saying =
        |_: &Problem| is_judged || has_tests(project) || subject.mutants.failure().is_some();
    troubles.into_iter().filter(is_worth_saying).for_each(|problem| warn(problem.message));
    Ok(())
}

fn has_tests(project: &Project) -> bool {
    !project.settings.no_tests && project.code.may_have_tests()
}

/// Fills in the fates. It gives the reasons why a judge that was wanted could say nothing.
fn judge(
    subject: &Subject,
    saved: &Saved,
    entries: &mut [MutantEntry],
    mutation: &mut Mutation,
) -> Vec<Problem> {
    let project = subject.session.project;
    let has_relations = !saved.relations.is_empty();
    let (tests, relations) = match project.options.mutation.by {
        Some(by) => (by != By::Relations, by != By::Tests),
        None => (has_tests(project), has_relations),
    };
    let discover = || Some("`covary discover` finds relations".to_owned());
    if !tests && !relations {
        let lack = if project.settings.no_tests {
            "tests are switched off, and there are no relations"
        } else {
            "there are no tests and no relations"
        };
        let help = match project.code {
            Code::Python(_) => {
                "`covary discover` finds relations; doctests count as tests if pytest is set to --doctest-modules"
            }
            Code::Csharp(_) => "`covary discover` finds relations; Covary does not run C# tests",
            _ => "`covary discover` finds relations",
        };
        return vec![Problem::new("", format!("{lack} to judge mutants by")).help(Some(help.into()))];
    }
    let settled = match subject.settled() {
        Ok(settled) => settled,
        Err(why) => return vec![Problem::new("", why)],
    };
    let open: Vec<usize> = (0..entries.len()).filter(|mutant| !settled.contains_key(mutant)).collect();
    let proven = |mutant: usize| settled.get(&mutant).cloned();
    let mut troubles = Vec::new();
    match tests.then(|| by_tests(subject, &open)) {
        Some(Ok(mut results)) => {
            for (mutant, entry) in entries.iter_mut().enumerate() {
                let (fate, at_import) = results.fates.remove(&mutant).unzip();
                entry.tests = fate.or(proven(mutant));
                entry.at_import = at_import.unwrap_or(false);
            }
            let is_reached = |entry: &MutantEntry| {
                entry.tests.as_ref().is_some_and(|fate| {
                    fate.status.is_detected() || [Status::Survived, Status::SetAside].contains(&fate.status)
                })
            };
            if !subject.is_narrowed && project.options.shard.is_none() && !entries.iter().any(is_reached) {
                warn("no test runs any of this code: they may all be skipped, or test another copy of it");
            }
            mutation.unusable_tests = results.unusable;
            mutation.reused = results.reused;
        }
        Some(Err(why)) => troubles.push(Problem::new("", format!("the tests can judge no mutant: {why}"))),
        None => {}
    }
    match (relations && has_relations).then(|| timed("relations", || by_relations(subject, saved, &open))) {
        Some(Ok(mut results)) => {
            entries.iter_mut().enumerate().for_each(|(mutant, entry)| {
                entry.relations = results.fates.remove(&mutant).or(proven(mutant))
            });
            if results.unusable > 0 {
                warn(format!(
                    "{} did not hold on the code as it is, and so judged no mutant",
                    count(results.unusable, "relation")
                ));
            }
        }
        Some(Err(why)) => troubles.push(Problem::new("", why).help(Some("`covary check` says why".into()))),
        None if relations => {
            troubles.push(Problem::new("", format!("there are no relations in {FOLDER}/")).help(discover()))
        }
        None => {}
    }
    troubles
}

fn apply_equivalents(subject: &Subject, saved: &Saved, entries: &mut [MutantEntry], outcome: &mut Outcome) {
    for record in &saved.equivalents {
        let doubt = |message: String| Problem { fatal: false, message, ..record.place.clone() };
        let Some(entry) = entries.iter_mut().find(|entry| entry.id == record.id) else {
            if !subject.mutants.others().contains(&record.id) {
                let problem = doubt(format!("no mutant has the id `{}`", record.id));
                outcome.document.problems.push(
                    problem.help(Some(
                        "if its statement has changed, remove the entry or judge it again".into(),
                    )),
                );
            }
            continue;
        };
        match entry.tests.iter().chain(&entry.relations).find(|fate| fate.status.is_detected()) {
            Some(fate) => {
                let by = fate.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
                outcome
                    .document
                    .problems
                    .push(doubt(format!("this mutant is not equivalent: it is detected{by}")));
            }
            None => entry
                .tests
                .iter_mut()
                .chain(&mut entry.relations)
                .for_each(|fate| *fate = Fate::because(Status::Equivalent, &record.reason)),
        }
    }
}

fn diagnose(subject: &Subject, saved: &Saved, survey: Option<&Survey>, entries: &mut [MutantEntry]) {
    for (entry, mutant) in entries.iter_mut().zip(&subject.inventory().mutants) {
        entry.diagnosis =
            entry.tests.as_ref().or(entry.relations.as_ref()).and_then(|fate| match fate.status {
                Status::Survived => Some(mutant.gap),
                Status::NoCoverage => Some(Diagnosis::NeverReached),
                _ => None,
            });
    }
    let missed: Vec<usize> =
        (0..entries.len()).filter(|mutant| entries[*mutant].diagnosis.is_some()).collect();
    for (mutant, input) in timed("distinguishing inputs", || distinguish(subject, saved, survey, &missed)) {
        entries[mutant].distinguishing_input = Some(input);
    }
}

fn apply_thresholds(
    subject: &Subject,
    request: &Request,
    entries: &[MutantEntry],
    mutation: &mut Mutation,
) -> Result<(), Failure> {
    let project = subject.session.project;
    if let Some(baseline) = &request.baseline {
        baseline.compare(entries, mutation, subject.mutants.others())?;
        if project.options.mutation.by.is_none() && !project.settings.no_tests && !entries.is_empty() {
            baseline.note_lost_judges(mutation);
        }
    }
    let mut fates = entries.iter().flat_map(|entry| entry.tests.iter().chain(&entry.relations));
    if request.insists && mutation.scores.overall().is_none() && fates.any(|fate| fate.status.is_unjudged()) {
        return Err(Failure::inconclusive("no mutant could be judged", Some("`covary explain ID` says why")));
    }
    Ok(())
}
