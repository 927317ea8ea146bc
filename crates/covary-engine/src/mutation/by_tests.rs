//! Judges mutants by the project's own tests.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use covary_core::document::Found;
use covary_core::mutation::{Fate, Judgement, MutantEntry, Status, Suite, Test, TestJudge, UnusableTest};
use covary_core::names::short_id;
use covary_guard::is_explained;
use covary_language::{Baseline, Error, Event, TestSuite};

use super::set_aside::SetAside;
use crate::cache::Cache;
use crate::deadlines::Work;
use crate::footprint::SavedFootprint;
use crate::mutants::MutantSet;
use crate::relations::Saved;

pub struct TestResults {
    /// For each mutant that was asked about: its fate, and whether its code runs at import.
    pub fates: BTreeMap<usize, (Fate, bool)>,
    pub unusable: Vec<UnusableTest>,
    /// How many of the verdicts came from the cache.
    pub reused: usize,
}

/// The error says why the tests could judge nothing.
pub fn by_tests(mutants: &MutantSet, saved: &Saved, open: &[usize]) -> Result<TestResults, Error> {
    let session = mutants.session;
    let project = session.project;
    let inventory = mutants.inventory();
    let tests = mutants.listed()?.suite()?;
    let footprint = SavedFootprint::open(project.folder, "tests");
    let options = format!("{} {:?} {:?}", footprint.epoch, project.folder, project.settings.test_args);
    let baselines = mutants.cache("mutants/baseline");
    let key =
        |baseline: &Baseline| short_id(&[&mutants.build_key(), &options, &tests.surroundings(baseline)]);
    let cached = baselines.get_with("all", key);
    let is_new = cached.is_none();
    if is_new && session.deadlines.is_late_for(Work::Mutants) {
        let fates = open.iter().map(|mutant| (*mutant, (Fate::new(Status::Pending), false)));
        return Ok(TestResults { fates: fates.collect(), unusable: vec![], reused: 0 });
    }
    let mut baseline =
        cached.map_or_else(|| establish(mutants, tests, &footprint), |(baseline, _)| Ok(baseline))?;
    let key = key(&baseline);
    let start = inventory.digest(baseline.suite.start_units.iter().copied());
    let context = short_id(&[
        &session.toolchain(),
        &options,
        &tests.surroundings(&baseline),
        &inventory.skeleton,
        &start,
    ]);
    let cache = mutants.cache("mutants/tests");
    let mut known = Known::default();
    let mut is_changed = is_new;
    loop {
        if baseline.suite.whole().is_empty() {
            return Err(no_usable_test(&baseline));
        }
        if is_changed {
            baselines.put("all", &[&key], [], &baseline);
        }
        let round = Round {
            mutants,
            saved,
            tests,
            baseline: &baseline,
            judge: TestJudge::new(inventory, &baseline.suite),
            context: &context,
            cache: &cache,
            footprint: &footprint,
            digests: baseline.suite.tests.iter().map(|test| digest(test, mutants)).collect(),
        };
        round.judge(open, &mut known, is_new)?;
        let at_start: Vec<bool> =
            known.judgements.keys().map(|mutant| round.judge.runs_at_start(*mutant)).collect();
        is_changed = known.set_exposed_tests_aside(&mut baseline.suite);
        if !is_changed {
            let set_aside = SetAside::find(project, &baseline);
            let fates = known.judgements.into_iter().zip(at_start).map(|((mutant, judgement), at_start)| {
                (mutant, (set_aside.revise(&inventory.mutants[mutant], judgement.fate), at_start))
            });
            return Ok(TestResults {
                fates: fates.collect(),
                unusable: unusable(&baseline),
                reused: known.reused.len(),
            });
        }
    }
}

fn establish(
    mutants: &MutantSet,
    tests: &dyn TestSuite,
    footprint: &SavedFootprint,
) -> Result<Baseline, Error> {
    mutants.session.scheduler.alone(|| {
        mutants.built()?;
        let _progress = mutants.session.project.events.progress("running the tests", 0);
        let _span = tracing::info_span!("baseline").entered();
        footprint.extend(|footprint| tests.baseline(footprint))
    })
}

/// Changes when the test does, or any code that it runs.
fn digest(test: &Test, mutants: &MutantSet) -> String {
    short_id(&[&test.name, &test.digest, &mutants.inventory().digest(test.units.iter().copied())])
}

fn unusable(baseline: &Baseline) -> Vec<UnusableTest> {
    let reason = |test: &Test| {
        // One that passes and runs nothing has most likely been skipped.
        let skipped = if test.units.is_empty() { test.hindrance.as_ref() } else { None };
        let note = if test.ordered { "it runs only with the whole suite, since " } else { "" };
        Some((test.name.clone(), note.to_owned() + test.unusable.as_ref().or(skipped)?))
    };
    let entry =
        |(test, reason): (String, String)| UnusableTest { test, by_guard: is_explained(&reason), reason };
    baseline.broken.iter().cloned().chain(baseline.suite.tests.iter().filter_map(reason)).map(entry).collect()
}

fn no_usable_test(baseline: &Baseline) -> Error {
    match unusable(baseline).into_iter().min_by_key(|test| !test.by_guard) {
        Some(first) => Error::because(format!("no test passes reliably; {}: {}", first.test, first.reason)),
        None => Error::because("no test was found"),
    }
}

/// The verdicts so far, by mutant.
#[derive(Default)]
struct Known {
    judgements: BTreeMap<usize, Judgement>,
    /// Those that came from the cache.
    reused: BTreeSet<usize>,
}

impl Known {
    /// Acts on the tests that have failed without a mutant, and forgets the verdicts which that may change. It says
    /// whether there were any such tests.
    fn set_exposed_tests_aside(&mut self, suite: &mut Suite) -> bool {
        let places: HashMap<String, usize> =
            suite.tests.iter().map(|test| test.name.clone()).zip(0..).collect();
        let mut changed = BTreeSet::new();
        for (name, exposure) in self.judgements.values().flat_map(|judgement| &judgement.exposed) {
            let Some(test) = places.get(name).map(|place| &mut suite.tests[*place]) else { continue };
            if test.unusable.is_none() || (test.ordered && !exposure.needs_order) {
                test.unusable = Some(exposure.why.clone());
                test.ordered = exposure.needs_order;
                changed.insert(name.clone());
            }
        }
        let has_new_ordered = changed.iter().any(|name| suite.tests[places[name]].ordered);
        self.judgements.retain(|_, judgement| match &judgement.fate.by {
            Some(killer) => !changed.contains(killer),
            None => !has_new_ordered,
        });
        !changed.is_empty()
    }
}

/// One pass over the mutants, with a fixed set of usable tests.
struct Round<'a> {
    mutants: &'a MutantSet<'a>,
    saved: &'a Saved,
    tests: &'a dyn TestSuite,
    baseline: &'a Baseline,
    judge: TestJudge<'a>,
    context: &'a str,
    cache: &'a Cache<'a>,
    footprint: &'a SavedFootprint,
    /// Of each test.
    digests: Vec<String>,
}

impl Round<'_> {
    fn key(&self, mutant: usize, judgement: &Judgement) -> String {
        let tests = self.judge.grounds(mutant, judgement).into_iter().map(|test| self.digests[test].as_str());
        short_id(&tests.chain([self.context]).collect::<Vec<_>>())
    }

    fn keep(&self, mutant: usize, judgement: &Judgement) {
        let about = &self.mutants.inventory().mutants[mutant];
        if ![Status::Error, Status::Pending].contains(&judgement.fate.status) {
            let units = judgement.units.iter().copied().chain(about.unit);
            self.cache.put(&about.entry.id, &[&self.key(mutant, judgement)], units, judgement);
        }
    }

    /// Adds the verdicts that `known` lacks.
    fn judge(
        &self,
        mutants: &[usize],
        Known { judgements: known, reused }: &mut Known,
        try_canary: bool,
    ) -> Result<(), Error> {
        let inventory = self.mutants.inventory();
        let suite = &self.baseline.suite;
        let is_first = known.is_empty();
        let mut open = Vec::new();
        for &mutant in mutants {
            let stored = || {
                self.cache
                    .get_with(&inventory.mutants[mutant].entry.id, |judgement| self.key(mutant, judgement))
            };
            if !self.judge.is_reached(mutant) {
                known.insert(mutant, Judgement::from(Fate::new(Status::NoCoverage)));
            } else if let Some(judgement) = known.get(&mutant) {
                self.keep(mutant, judgement);
            } else if let Some((judgement, units)) = stored() {
                known.insert(mutant, Judgement { units: units.into_iter().collect(), ..judgement });
                reused.insert(mutant);
            } else {
                reused.remove(&mutant);
                open.push(mutant);
            }
        }
        if open.is_empty() {
            return Ok(());
        }
        // A worker meets the code that runs at import in this order, and only once.
        let order: HashMap<usize, usize> = suite.start_sites.iter().copied().zip(0..).collect();
        let (mut cold, hot): (Vec<usize>, Vec<usize>) =
            open.iter().partition(|mutant| self.judge.needs_start(**mutant));
        cold.sort_by_key(|mutant| order[&inventory.mutants[*mutant].site]);
        let covering = hot
            .iter()
            .filter(|mutant| !self.judge.runs_at_start(**mutant))
            .flat_map(|mutant| self.judge.plan(*mutant).0);
        tracing::info!(floor = covering.filter_map(|test| suite.tests[test].least_seconds).sum::<f64>());
        let canary = if try_canary && is_first { hot.first() } else { None };
        // Taking those first spares each worker a second start, but where time may run out the cheap ones go first.
        let queue = if self.mutants.session.deadlines.are_set() {
            [&hot[..], &cold[..]]
        } else {
            [&cold[..], &hot[..]]
        }
        .concat();
        let judged = self.run(&queue, canary)?;
        let early = queue.iter().zip(&judged).filter(|(mutant, _)| self.judge.needs_start(**mutant));
        tracing::info!("import-time mutants" = early.map(|(_, (_, seconds))| seconds).sum::<f64>());
        known.extend(queue.into_iter().zip(judged.into_iter().map(|(judgement, _)| judgement)));
        Ok(())
    }

    /// Each verdict comes with its CPU seconds. Before the `canary`, the tests have to show that they can fail.
    fn run(&self, queue: &[usize], canary: Option<&usize>) -> Result<Vec<(Judgement, f64)>, Error> {
        let session = self.mutants.session;
        let events = session.project.events;
        let progress = events.progress("testing mutants", queue.len());
        let most_jobs = self.baseline.most_jobs.unwrap_or(usize::MAX);
        let mut judged = Vec::new();
        session.scheduler.alone(|| self.mutants.built())?;
        self.tests.with_workers(self.baseline, &mut |new_worker| {
            judged = session.scheduler.map_with(queue, most_jobs, new_worker, |worker, mutant| {
                if session.deadlines.is_late_for(Work::Mutants) {
                    return (Judgement::from(Fate::new(Status::Pending)), 0.0);
                }
                if Some(mutant) == canary && self.judge.is_deaf(&mut **worker) {
                    events
                        .warn("the tests pass even when the code that they reach is made to raise an error");
                }
                let entry = &self.mutants.inventory().mutants[*mutant].entry;
                let before = worker.cpu_seconds();
                let judgement = progress.during(&entry.file, || self.judge.judge(*mutant, &mut **worker));
                self.footprint.extend(|footprint| worker.report_usage(footprint));
                self.keep(*mutant, &judgement);
                if judgement.fate.status == Status::Survived
                    && self.saved.equivalents.iter().all(|own| own.id != entry.id)
                {
                    let entry = MutantEntry { tests: Some(judgement.fate.clone()), ..entry.clone() };
                    events.send(Event::Found(&Found::Survivor(&entry)));
                }
                (judgement, worker.cpu_seconds() - before)
            });
        })?;
        Ok(judged)
    }
}
