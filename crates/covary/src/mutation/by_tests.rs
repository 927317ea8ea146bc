//! Judges mutants by the project's own tests.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use covary_core::mutation::{Fate, Judgement, Status, Suite, TestJudge, UnusableTest};
use covary_core::names::short_id;
use covary_worker::parallel;

use super::Subject;
use super::footprint::SavedFootprint;
use super::ledger::Ledger;
use super::set_aside::SetAside;
use super::testing::{Baseline, NO_CSHARP_TESTS};
use crate::language::Toolchain;
use crate::progress::{Progress, timed, timing, warn};

const BASELINE: &str = "cache/mutants/baseline.json";

pub struct TestResults {
    /// For each mutant that was asked about: its fate, and whether its code runs at import.
    pub fates: BTreeMap<usize, (Fate, bool)>,
    pub unusable: Vec<UnusableTest>,
    /// How many of the verdicts came from the cache.
    pub reused: usize,
}

/// The error says why the tests could judge nothing.
pub fn by_tests(subject: &Subject, mutants: &[usize]) -> Result<TestResults, String> {
    let session = subject.session;
    let project = subject.session.project;
    if let Toolchain::Csharp(..) = session.runtime {
        return Err(NO_CSHARP_TESTS.into());
    }
    let footprint = SavedFootprint::open(project, "tests");
    let options = format!("{} {:?} {:?}", footprint.epoch, project.folder, project.settings.test_args);
    let key = short_id(&[session.fingerprint(), &subject.ids(), &options]);
    let cached = project.store.load::<(String, String, Baseline)>(BASELINE);
    let cached = cached.filter(|(other, surroundings, baseline)| {
        *other == key && *surroundings == baseline.surroundings(&session.runtime)
    });
    let is_new = cached.is_none();
    let (surroundings, mut baseline) = match cached {
        Some((_, surroundings, baseline)) => (surroundings, baseline),
        None => {
            subject.schemata()?;
            let _progress = Progress::new("running the tests", 0);
            let baseline =
                timed("baseline", || footprint.extend(|footprint| Baseline::establish(subject, footprint)))?;
            (baseline.surroundings(&session.runtime), baseline)
        }
    };
    let inventory = subject.inventory();
    let start = inventory.digest(baseline.suite().start_units.iter().copied());
    let context = short_id(&[&session.toolchain(), &options, &surroundings, &inventory.skeleton, &start]);
    let ledger = Ledger::open(&project.store, "tests", inventory);
    let mut known = Known::default();
    let mut is_changed = is_new;
    loop {
        if baseline.suite().whole().is_empty() {
            let first = baseline.unusable().into_iter().min_by_key(|test| !test.by_guard);
            return Err(first.map_or("no test was found".into(), |first| {
                format!("no test passes reliably; {}: {}", first.test, first.reason)
            }));
        }
        if is_changed {
            // Without the cache, the next run merely does this again.
            let _ = project.store.save(BASELINE, &(&key, &surroundings, &baseline));
        }
        let round = Round::new(subject, &baseline, &context, &ledger, &footprint);
        round.judge(mutants, &mut known, is_new)?;
        let at_start: Vec<bool> =
            known.judgements.keys().map(|mutant| round.judge.runs_at_start(*mutant)).collect();
        is_changed = known.set_exposed_tests_aside(baseline.suite_mut());
        if !is_changed {
            let set_aside = SetAside::find(subject, &baseline);
            let fates = known.judgements.into_iter().zip(at_start).map(|((mutant, judgement), at_start)| {
                (mutant, (set_aside.revise(&inventory.mutants[mutant], judgement.fate), at_start))
            });
            return Ok(TestResults {
                fates: fates.collect(),
                unusable: baseline.unusable(),
                reused: known.reused.len(),
            });
        }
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
    subject: &'a Subject<'a>,
    baseline: &'a Baseline,
    judge: TestJudge<'a>,
    context: &'a str,
    ledger: &'a Ledger<Judgement>,
    footprint: &'a SavedFootprint<'a>,
    /// For each test, something that changes when it does, or any code that it runs.
    digests: Vec<String>,
}

impl<'a> Round<'a> {
    fn new(
        subject: &'a Subject,
        baseline: &'a Baseline,
        context: &'a str,
        ledger: &'a Ledger<Judgement>,
        footprint: &'a SavedFootprint<'a>,
    ) -> Self {
        let inventory = subject.inventory();
        let suite = baseline.suite();
        let digests = suite
            .tests
            .iter()
            .map(|test| short_id(&[&test.name, &test.digest, &inventory.digest(test.units.iter().copied())]));
        Self {
            subject,
            baseline,
            judge: TestJudge::new(inventory, suite),
            context,
            ledger,
            footprint,
            digests: digests.collect(),
        }
    }

    fn key(&self, mutant: usize, judgement: &Judgement) -> String {
        let tests = self.judge.grounds(mutant, judgement).into_iter().map(|test| self.digests[test].as_str());
        short_id(&tests.chain([self.context]).collect::<Vec<_>>())
    }

    fn keep(&self, mutant: usize, judgement: &Judgement) {
        let about = &self.subject.inventory().mutants[mutant];
        if judgement.fate.status != Status::Error {
            let units = judgement.units.iter().copied().chain(about.unit);
            self.ledger.put(&about.entry.id, self.key(mutant, judgement), units, judgement);
        }
    }

    /// Adds the verdicts that `known` lacks.
    fn judge(
        &self,
        mutants: &[usize],
        Known { judgements: known, reused }: &mut Known,
        try_canary: bool,
    ) -> Result<(), String> {
        let inventory = self.subject.inventory();
        let suite: &Suite = self.baseline.suite();
        let is_first = known.is_empty();
        let mut open = Vec::new();
        for &mutant in mutants {
            let stored = || {
                self.ledger.get(&inventory.mutants[mutant].entry.id, |judgement| self.key(mutant, judgement))
            };
            if !self.judge.is_reached(mutant) {
                known.insert(mutant, Judgement::from(Fate::new(Status::NoCoverage)));
            } else if let Some(judgement) = known.get(&mutant) {
                self.keep(mutant, judgement);
            } else if let Some((judgement, units)) = stored() {
                known.insert(mutant, Judgement { units: units.into_iter().collect(), ..judgement.clone() });
                reused.insert(mutant);
            } else {
                reused.remove(&mutant);
                open.push(mutant);
            }
        }
        if open.is_empty() {
            return Ok(());
        }
        // A lane meets the code that runs at import in this order, and only once.
        let order: HashMap<usize, usize> = suite.start_sites.iter().copied().zip(0..).collect();
        let (mut cold, hot): (Vec<usize>, Vec<usize>) =
            open.iter().partition(|mutant| self.judge.runs_at_start(**mutant));
        cold.sort_by_key(|mutant| order[&inventory.mutants[*mutant].site]);
        let covering = hot.iter().flat_map(|mutant| self.judge.plan(*mutant).0);
        timing("floor", || covering.filter_map(|test| suite.tests[test].least_seconds).sum());
        let progress = Progress::new("testing mutants", open.len());
        let canary = hot.first().filter(|_| try_canary && is_first);
        let queue = [&cold[..], &hot[..]].concat();
        let judged = self.baseline.with_lanes(self.subject, |new_lane| {
            parallel(&queue, self.baseline.jobs(self.subject.session.project), new_lane, |worker, mutant| {
                if Some(mutant) == canary && self.judge.is_deaf(&mut **worker) {
                    warn("the tests pass even when the code that they reach is made to raise an error");
                }
                let before = worker.cpu_seconds();
                let judgement = progress.during(&inventory.mutants[*mutant].entry.file, || {
                    self.judge.judge(*mutant, &mut **worker)
                });
                self.footprint.extend(|footprint| worker.report_usage(footprint));
                self.keep(*mutant, &judgement);
                (judgement, worker.cpu_seconds() - before)
            })
        })?;
        timing("import-time mutants", || judged[..cold.len()].iter().map(|(_, seconds)| seconds).sum());
        known.extend(queue.into_iter().zip(judged.into_iter().map(|(judgement, _)| judgement)));
        Ok(())
    }
}
