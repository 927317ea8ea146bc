//! Measures what the tests and the relations would catch.

mod assertions;
mod by_relations;
mod by_tests;
mod set_aside;

use std::collections::BTreeSet;

use covary_core::document::shard::Internal;
use covary_core::document::{Pending, Problem};
use covary_core::mutation::{Depth, Diagnosis, Fate, MutantEntry, Mutation, Scores, Status};
use covary_core::names::{count, short_id};
use covary_files::RELATIONS_FOLDER;
use covary_language::{Error, Mutants, Section};

use self::by_relations::RelationResults;
use self::by_tests::{TestResults, by_tests};
use crate::deadlines::too_late;
use crate::gates::EarlierResult;
use crate::mutants::{MutantSet, Selection};
use crate::options::By;
use crate::profiles::Profiler;
use crate::project::Project;
use crate::relations::Saved;

pub use self::assertions::{Basis, distinguish};
pub use self::by_relations::by_relations;

/// `run` tries a sample of this many mutants, unless it has a threshold to apply.
const SAMPLE: usize = 1000;
const DISCOVER: &str = "`covary discover` finds relations";

/// What the options ask for. It is read before any work is done, so that a mistake shows at once.
pub struct Request {
    pub selection: Selection,
    baseline: Option<EarlierResult>,
    /// Whether the command fails if nothing can be concluded about mutants.
    pub insists: bool,
}

impl Request {
    pub fn read(project: &Project, is_main_job: bool) -> Result<Self, Error> {
        let baseline = project.options.mutation.baseline.as_deref().map(EarlierResult::read).transpose()?;
        let insists = is_main_job || baseline.is_some() || project.settings.fail_under.is_some();
        Ok(Self { selection: Selection::new(project, (!insists).then_some(SAMPLE))?, baseline, insists })
    }
}

/// What one judge found, if it was wanted and had anything to try.
pub type Judged<T> = Option<Result<T, Error>>;

pub struct Judging<'a> {
    pub mutants: &'a MutantSet<'a>,
    pub request: &'a Request,
}

impl Judging<'_> {
    fn project(&self) -> &Project<'_> {
        self.mutants.session.project
    }

    fn wants_tests(&self) -> bool {
        self.project()
            .options
            .mutation
            .by
            .map_or_else(|| self.project().has_tests(), |by| by != By::Relations)
    }

    fn wants_relations(&self, saved: &Saved) -> bool {
        self.project().options.mutation.by.map_or(!saved.relations.is_empty(), |by| by != By::Tests)
    }

    fn to_run(&self) -> Option<Vec<usize>> {
        if self.mutants.chosen.is_empty() {
            None
        } else {
            self.mutants.session.scheduler.alone(|| self.mutants.to_run().ok())
        }
    }

    pub fn by_tests(&self, saved: &Saved) -> Judged<TestResults> {
        if !self.wants_tests() {
            return None;
        }
        Some(
            by_tests(self.mutants, saved, &self.to_run()?)
                .map_err(|error| error.behind("the tests can judge no mutant")),
        )
    }

    pub fn by_relations(&self, saved: &Saved) -> Judged<RelationResults> {
        if !self.wants_relations(saved) {
            return None;
        }
        let open = self.to_run()?;
        if saved.relations.is_empty() {
            return Some(Err(Error::inconclusive(
                format!("there are no relations in {RELATIONS_FOLDER}/"),
                Some(DISCOVER),
            )));
        }
        Some(by_relations(self.mutants, saved, &open))
    }

    /// Adds the mutants to the result, and says whether they show anything. `profiler` is one that covers the
    /// project's targets already, if there is one.
    pub fn conclude(
        &self,
        saved: &Saved,
        profiler: Option<&Profiler>,
        tests: Judged<TestResults>,
        relations: Judged<RelationResults>,
    ) -> Result<bool, Error> {
        let project = self.project();
        let mutants = self.mutants;
        // A gate on mutants is for the source, if there is any beside this program.
        let is_gated = self.request.insists && project.standing.is_alone;
        if !mutants.may_exist() && !is_gated {
            return Ok(false);
        }
        project.events.problems(saved.equivalent_problems.iter().cloned());
        project.leave_for_report(|| self.for_report());
        let mut entries: Vec<MutantEntry> =
            mutants.chosen.iter().map(|own| mutants.inventory().mutants[*own].entry.clone()).collect();
        let mut mutation = Mutation {
            operators: project
                .settings
                .operators
                .iter()
                .copied()
                .filter(|own| project.program.has_operator(*own))
                .collect(),
            left_out: (mutants.inventory().left_out.clone().into_iter())
                .chain((mutants.skipped > 0).then(|| ("skipped_calls".into(), mutants.skipped)))
                .collect(),
            unread_files: self.request.selection.unread_files(project),
            sampled_from: mutants.sampled_from,
            narrowed: mutants.is_narrowed,
            fail_under: project.settings.fail_under,
            ..Mutation::default()
        };
        let errors = [
            self.check_judges(saved).err(),
            tests.and_then(|results| self.enter_tests(results, &mut entries, &mut mutation).err()),
            relations.and_then(|results| self.enter_relations(results, &mut entries).err()),
        ];
        if let Some(bug) = errors.iter().flatten().find(|error| matches!(error, Error::Bug(_))) {
            return Err(bug.clone());
        }
        let troubles: Vec<Problem> = errors.iter().flatten().flat_map(Error::problems).collect();
        let is_judged = entries.iter().any(|entry| entry.tests.is_some() || entry.relations.is_some());
        let has_result = is_judged || troubles.is_empty();
        let is_pending = |entry: &MutantEntry| {
            entry.tests.iter().chain(&entry.relations).any(|fate| fate.status == Status::Pending)
        };
        let pending = entries.iter().filter(|entry| is_pending(entry)).count();
        let has_news = has_result && (pending == 0 || entries.iter().any(was_run));
        if has_result {
            self.apply_equivalents(saved, &mut entries);
            self.diagnose(saved, profiler, &mut entries);
            mutation.scores = Scores::of(&entries);
            project.events.result(Section::Pending(Pending { mutants: pending, ..Pending::default() }));
            let gated = self.apply_thresholds(&entries, &mut mutation);
            project.events.result(Section::Mutants(entries, mutation.into()));
            gated?;
        }
        if self.request.insists && !troubles.is_empty() {
            return Err(Error::Inconclusive(troubles));
        }
        // With nothing to judge them by, a run has nothing to say about mutants.
        if is_judged || project.has_tests() || mutants.listed().is_err() {
            troubles.into_iter().for_each(|problem| project.events.warn(problem.message));
        }
        Ok(has_news)
    }

    fn for_report(&self) -> Internal {
        let all = &self.mutants.all_ids;
        let untried = &self.mutants.others - &all.iter().cloned().collect();
        Internal {
            places: all.iter().cloned().zip(0..).collect(),
            common: [("mutants".into(), short_id(&[&all.concat()]))].into(),
            untried: if self.mutants.is_narrowed { untried } else { BTreeSet::new() },
            ..Internal::default()
        }
    }

    /// The error says why no judge was asked.
    fn check_judges(&self, saved: &Saved) -> Result<(), Error> {
        let project = self.project();
        self.mutants.listed()?;
        let ids = || self.mutants.chosen.iter().map(|own| &self.mutants.inventory().mutants[*own].entry.id);
        if let Some(id) =
            project.options.mutation.mutant.iter().find(|id| !ids().any(|own| own.starts_with(*id)))
        {
            let help = "an id changes when its statement does; `covary mutate` lists today's";
            return Err(Error::inconclusive(format!("no mutant has the id `{id}`"), Some(help)));
        }
        if self.mutants.chosen.is_empty() {
            if !self.mutants.all_ids.is_empty() {
                // There are more shards than mutants.
            } else if project.options.mutation.in_diff.is_some() {
                project.events.warn("no line with a mutant has changed, so nothing was tried");
            } else {
                return Err(Error::because(format!(
                    "found nothing to mutate in `{}`",
                    project.options.path.display()
                )));
            }
            return Ok(());
        }
        if self.wants_tests() || self.wants_relations(saved) {
            return self.mutants.settled().map(drop);
        }
        let lack = if project.settings.no_tests {
            "tests are switched off, and there are no relations"
        } else {
            "there are no tests and no relations"
        };
        let help =
            project.program.tests().advice.map_or(DISCOVER.into(), |advice| format!("{DISCOVER}; {advice}"));
        Err(Error::inconclusive(format!("{lack} to judge mutants by"), Some(&help)))
    }

    fn enter_tests(
        &self,
        results: Result<TestResults, Error>,
        entries: &mut [MutantEntry],
        mutation: &mut Mutation,
    ) -> Result<(), Error> {
        let mut results = results?;
        let settled = self.mutants.settled()?;
        for (entry, mutant) in entries.iter_mut().zip(&self.mutants.chosen) {
            let (fate, at_import) = results.fates.remove(mutant).unzip();
            entry.tests = fate.or(settled.get(mutant).cloned());
            entry.at_import = at_import.unwrap_or(false);
        }
        let is_reached = |fate: &Fate| {
            fate.status.is_detected()
                || [Status::Survived, Status::SetAside, Status::Pending].contains(&fate.status)
        };
        let is_whole = !self.mutants.is_narrowed && self.project().options.shard.is_none();
        if is_whole && !entries.iter().flat_map(|entry| &entry.tests).any(is_reached) {
            self.project()
                .events
                .warn("no test runs any of this code: they may all be skipped, or test another copy of it");
        }
        mutation.unusable_tests = results.unusable;
        mutation.reused = results.reused;
        Ok(())
    }

    fn enter_relations(
        &self,
        results: Result<RelationResults, Error>,
        entries: &mut [MutantEntry],
    ) -> Result<(), Error> {
        let mut results = results?;
        let settled = self.mutants.settled()?;
        for (entry, mutant) in entries.iter_mut().zip(&self.mutants.chosen) {
            entry.relations = results.fates.remove(mutant).or(settled.get(mutant).cloned());
        }
        if results.unusable > 0 {
            let relations = count(results.unusable, "relation");
            self.project()
                .events
                .warn(format!("{relations} did not hold on the code as it is, and so judged no mutant"));
        }
        Ok(())
    }

    fn apply_equivalents(&self, saved: &Saved, entries: &mut [MutantEntry]) {
        let events = self.project().events;
        for record in &saved.equivalents {
            let doubt = |message: String| Problem { fatal: false, message, ..record.place.clone() };
            let Some(entry) = entries.iter_mut().find(|entry| entry.id == record.id) else {
                if !self.mutants.others.contains(&record.id) {
                    let help = "if its statement has changed, remove the entry or judge it again";
                    events.problems([
                        doubt(format!("no mutant has the id `{}`", record.id)).help(Some(help.into()))
                    ]);
                }
                continue;
            };
            if let Some(fate) =
                entry.tests.iter().chain(&entry.relations).find(|fate| fate.status.is_detected())
            {
                let by = fate.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
                events.problems([doubt(format!("this mutant is not equivalent: it is detected{by}"))]);
                continue;
            }
            for fate in entry.tests.iter_mut().chain(&mut entry.relations) {
                *fate = Fate::because(Status::Equivalent, &record.reason);
            }
        }
    }

    fn diagnose(&self, saved: &Saved, profiler: Option<&Profiler>, entries: &mut [MutantEntry]) {
        let mut missed = Vec::new();
        for (entry, &mutant) in entries.iter_mut().zip(&self.mutants.chosen) {
            entry.diagnosis = match entry.tests.as_ref().or(entry.relations.as_ref()).map(|fate| fate.status)
            {
                Some(Status::Survived) => Some(self.mutants.inventory().mutants[mutant].gap),
                Some(Status::NoCoverage) => Some(Diagnosis::NeverReached),
                _ => continue,
            };
            missed.push(mutant);
        }
        let depth = self.mutants.listed().map_or(Depth::Deep, Mutants::first_depth);
        let mut inputs =
            distinguish(self.mutants, saved, profiler.map_or(Basis::Tests, Basis::Profiler), depth, &missed);
        for (entry, mutant) in entries.iter_mut().zip(&self.mutants.chosen) {
            entry.distinguishing_input = inputs.remove(mutant);
            entry.searched_briefly =
                depth == Depth::Quick && entry.diagnosis.is_some() && entry.distinguishing_input.is_none();
        }
    }

    fn apply_thresholds(&self, entries: &[MutantEntry], mutation: &mut Mutation) -> Result<(), Error> {
        let project = self.project();
        if let Some(baseline) = &self.request.baseline {
            baseline.compare(entries, mutation, &self.mutants.others, project.events)?;
            if project.options.mutation.by.is_none() && !project.settings.no_tests && !entries.is_empty() {
                baseline.note_lost_judges(mutation);
            }
        }
        let statuses = || {
            entries
                .iter()
                .flat_map(|entry| entry.tests.iter().chain(&entry.relations))
                .map(|fate| fate.status)
        };
        if !self.request.insists {
            return Ok(());
        }
        if statuses().any(|status| status == Status::Pending) {
            if !entries.iter().any(was_run) {
                return Err(too_late("any mutant was judged"));
            }
        } else if mutation.scores.overall().is_none() && statuses().any(Status::is_unjudged) {
            return Err(Error::inconclusive(
                "no mutant could be judged",
                Some("`covary explain ID` says why"),
            ));
        }
        Ok(())
    }
}

fn was_run(entry: &MutantEntry) -> bool {
    entry
        .tests
        .iter()
        .chain(&entry.relations)
        .any(|fate| fate.status.is_detected() || fate.status == Status::Survived)
}
