//! Judges mutants by relations. The trials of `check` are run once on the original; for a mutant, only the calls
//! that reach it are made again, and only if one answers differently are the laws judged again.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::original_calls::{MutantRunner, OriginalCalls, alike};
use super::{Fate, Inventory, Status};
use crate::check::DRAWS_PER_TRIAL;
use crate::generate::Pool;
use crate::law::{Judged, Law, Owner, Trial, Verdict};
use crate::runner::{Memo, Runner};
use crate::trial::{BATCH, LawUnderTest, MIN_EVIDENCE, bind_inputs, judge_all};
use crate::value::{Call, Outcome, Value};

/// Most mutants fall to the first few inputs.
const FIRST_BATCH: usize = 12;
/// A mutant in widely used code is reached by the relations of many targets. Each that is not close to it makes
/// about this many calls on it, and so does one that has crashed it and might yet give a wrong answer.
const GLANCE: usize = 120;
/// A target is close to a mutant in its own code, or in code that it is one of so few to use.
const FEW_READERS: usize = 6;

pub(super) struct Recorder<'a>(pub &'a mut OriginalCalls, pub &'a mut dyn MutantRunner, pub Vec<usize>);

impl Runner for Recorder<'_> {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        let outcomes = self.0.add(calls, self.1);
        self.2.extend(calls.iter().map(|call| self.0.numbers[call]));
        outcomes
    }
}

/// Answers from the recording wherever the mutant cannot matter.
pub(super) struct Replayer<'a> {
    originals: &'a OriginalCalls,
    affected: Vec<bool>,
    changed: FxHashMap<Arc<Call>, Outcome>,
    mutant_runner: &'a mut dyn MutantRunner,
    /// The first call that hung or died, after which the mutant is not worth more time.
    stuck: Option<(Arc<Call>, Outcome)>,
    /// Whether calls went unmade.
    is_cut_short: bool,
}

impl<'a> Replayer<'a> {
    pub fn new(
        originals: &'a OriginalCalls,
        affected: &[usize],
        mutant_runner: &'a mut dyn MutantRunner,
    ) -> Self {
        let mut flags = vec![false; originals.calls.len()];
        affected.iter().for_each(|number| flags[*number] = true);
        Self {
            originals,
            affected: flags,
            changed: FxHashMap::default(),
            mutant_runner,
            stuck: None,
            is_cut_short: false,
        }
    }

    /// Whether every call so far was answered.
    pub fn is_whole(&self) -> bool {
        self.stuck.is_none() && !self.is_cut_short
    }
}

impl Runner for Replayer<'_> {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        let known = |this: &Self, call: &Arc<Call>| match this.originals.numbers.get(call) {
            Some(number) if !this.affected[*number] => Some(this.originals.calls[*number].1.clone()),
            _ => this.changed.get(call).cloned(),
        };
        let answers: Vec<Option<Outcome>> = calls.iter().map(|call| known(self, call)).collect();
        let open: Vec<_> = calls
            .iter()
            .zip(&answers)
            .filter(|(_, known)| known.is_none())
            .map(|(call, _)| call.clone())
            .collect();
        let outcomes =
            if open.is_empty() || self.stuck.is_some() { vec![] } else { self.mutant_runner.run(&open) };
        let stuck = open
            .iter()
            .zip(&outcomes)
            .find(|(_, outcome)| outcome.is_costly() || **outcome == Outcome::OverBudget);
        self.stuck = self.stuck.take().or(stuck.map(|(call, outcome)| (call.clone(), outcome.clone())));
        self.is_cut_short |= outcomes.contains(&Outcome::Skipped);
        // A recorded argument that the mutant builds differently says nothing about the call that it would make.
        let sound = open
            .into_iter()
            .zip(outcomes.iter().cloned())
            .filter(|(_, outcome)| !matches!(outcome, Outcome::Unavailable(_)));
        self.changed.extend(sound);
        let mut outcomes = outcomes.into_iter();
        answers
            .into_iter()
            .map(|known| known.or_else(|| outcomes.next()).unwrap_or(Outcome::Skipped))
            .collect()
    }
}

#[derive(Clone, Copy, Default)]
struct Evidence {
    consistent: usize,
    undetermined: usize,
}

struct Batch {
    /// A law's place, and values for its variables.
    trials: Vec<(usize, Vec<Value>)>,
    calls: Vec<usize>,
    evidence: Vec<Evidence>,
    scale: f64,
}

/// The laws of one target, with their trials on the original.
pub struct Replay<'a> {
    owner: Owner<'a>,
    laws: Vec<Law>,
    /// Whether each law held on the original. Only those can detect anything.
    pub held: Vec<bool>,
    batches: Vec<Batch>,
    originals: OriginalCalls,
    units: BTreeSet<usize>,
    /// For each call, the first law that made it.
    makers: FxHashMap<Arc<Call>, usize>,
}

impl<'a> Replay<'a> {
    pub fn record(
        laws: Vec<Law>,
        pool: &Pool,
        trials: usize,
        owner: Owner<'a>,
        mutant_runner: &mut dyn MutantRunner,
    ) -> Self {
        let mut subjects: Vec<LawUnderTest> =
            laws.iter().map(|law| LawUnderTest::new(law.clone(), pool)).collect();
        let mut originals = OriginalCalls::default();
        let mut batches = vec![];
        let mut memo = Memo::default();
        let mut drawn = 0;
        let is_loaded = mutant_runner.choose(None, 0).is_ok();
        let loading = mutant_runner.entered();
        let mut makers = FxHashMap::default();
        while is_loaded && drawn < trials * DRAWS_PER_TRIAL && !mutant_runner.out_of_time() {
            let wants_more = |subject: &LawUnderTest| {
                subject.tally.trials() < trials
                    && subject.tally.violations() == 0
                    && !subject.exhausted(drawn)
            };
            let open: Vec<usize> =
                (0..subjects.len()).filter(|place| wants_more(&subjects[*place])).collect();
            let lacking = open.iter().map(|place| trials - subjects[*place].tally.trials()).max();
            let Some(size) = lacking.map(|lacking| (2 * drawn).min(BATCH).min(2 * lacking).max(FIRST_BATCH))
            else {
                break;
            };
            let bound = bind_inputs(
                &open.iter().map(|place| &subjects[*place]).collect::<Vec<_>>(),
                pool,
                drawn..drawn + size,
            );
            let rows = open
                .iter()
                .zip(bound)
                .flat_map(|(place, row)| row.into_iter().flatten().map(|values| (*place, values)));
            let rows: Vec<(usize, Vec<Value>)> = rows.collect();
            memo.clear();
            let mut recorder = Recorder(&mut originals, mutant_runner, vec![]);
            let jobs: Vec<_> = rows.iter().map(|(place, values)| (&laws[*place], &values[..])).collect();
            let judged = judge_all(&jobs, owner, &mut memo, &mut recorder);
            let mut batch = Batch {
                trials: vec![],
                calls: recorder.2,
                evidence: vec![Evidence::default(); laws.len()],
                scale: memo.scale(),
            };
            for ((place, values), judged) in rows.into_iter().zip(judged) {
                if subjects[place].tally.trials() < trials {
                    batch.evidence[place].note(&judged);
                    if let Judged::Trial(trial) = &judged {
                        trial.calls().for_each(|seen| _ = makers.entry(seen.call.clone()).or_insert(place));
                    }
                    subjects[place].tally.record(judged);
                    batch.trials.push((place, values));
                }
            }
            batches.push(batch);
            drawn += size;
        }
        originals.close(mutant_runner);
        let held: Vec<bool> = subjects
            .iter()
            .map(|subject| subject.tally.violations() == 0 && subject.has_evidence(drawn))
            .collect();
        batches.iter_mut().for_each(|batch| batch.trials.retain(|(place, _)| held[*place]));
        let units = originals.units.iter().copied().chain(loading).collect();
        Self { owner, laws, held, batches, originals, units, makers }
    }

    /// The inputs that a law which holds was tried on.
    pub fn inputs(&self, law: usize) -> impl Iterator<Item = &[Value]> {
        let trials = self.batches.iter().flat_map(|batch| &batch.trials);
        trials.filter(move |(place, _)| *place == law).map(|(_, values)| &values[..])
    }

    /// The units that ran on the original, in loading or in trials.
    pub fn units(&self) -> &BTreeSet<usize> {
        &self.units
    }

    pub fn reaches(&self, inventory: &Inventory, mutant: usize) -> bool {
        self.held.contains(&true) && !self.originals.affected(inventory, mutant).is_empty()
    }

    pub fn loads(&self, inventory: &Inventory, mutant: usize) -> bool {
        self.held.contains(&true) && self.originals.is_loaded(inventory.mutants[mutant].site)
    }

    /// What the laws together make of the mutant.
    pub fn judge(&self, inventory: &Inventory, mutant: usize, mutant_runner: &mut dyn MutantRunner) -> Fate {
        let fates = self.judge_each(inventory, mutant, mutant_runner).into_iter().map(|(fate, _)| fate);
        fates.min_by_key(|fate| (fate.status, fate.lost_evidence)).unwrap_or(Fate::new(Status::NoCoverage))
    }

    /// What each law makes of the mutant, with the trial that it failed. The first wrong answer ends the search.
    pub fn judge_each(
        &self,
        inventory: &Inventory,
        mutant: usize,
        mutant_runner: &mut dyn MutantRunner,
    ) -> Vec<(Fate, Option<Trial>)> {
        let affected = self.originals.affected(inventory, mutant);
        let quiet = if affected.is_empty() { Status::NoCoverage } else { Status::Survived };
        let quiet = |held: &bool| (Fate::new(if *held { quiet } else { Status::NoCoverage }), None);
        let mut fates: Vec<(Fate, Option<Trial>)> = self.held.iter().map(quiet).collect();
        let by = |place: usize, fate: Fate| Fate { by: Some(self.laws[place].id()), ..fate };
        if let Err(outcome) = self.originals.choose(inventory, mutant, mutant_runner) {
            for place in (0..fates.len()).filter(|place| self.held[*place]) {
                fates[place].0 = by(place, stopped(&outcome, "loading the code"));
            }
            return fates;
        }
        let mut replayer = Replayer::new(&self.originals, &affected, mutant_runner);
        let mut before = vec![Evidence::default(); fates.len()];
        let mut after = vec![Evidence::default(); fates.len()];
        let about = &inventory.mutants[mutant];
        let own = &self.owner.catalog.targets[self.owner.id].id;
        let readers = about.readers.iter().filter(|_| about.readers.len() <= FEW_READERS);
        let is_close = about.unit.iter().chain(readers).any(|unit| inventory.units[*unit].path == *own);
        let mut calls = 0;
        for batch in &self.batches {
            let again: Vec<_> = batch
                .calls
                .iter()
                .filter(|number| replayer.affected[**number])
                .map(|number| &self.originals.calls[*number])
                .collect();
            let outcomes = replayer.run(&again.iter().map(|(call, _)| call.clone()).collect::<Vec<_>>());
            let mut evidence = batch.evidence.clone();
            if !again.iter().zip(&outcomes).all(|((_, old), new)| alike(old, new)) {
                let open: Vec<_> = batch
                    .trials
                    .iter()
                    .filter(|(place, _)| fates[*place].0.status != Status::Killed)
                    .collect();
                let jobs: Vec<_> =
                    open.iter().map(|(place, values)| (&self.laws[*place], &values[..])).collect();
                evidence.fill(Evidence::default());
                for ((place, _), judged) in open.iter().zip(judge_all(
                    &jobs,
                    self.owner,
                    &mut Memo::at_scale(batch.scale),
                    &mut replayer,
                )) {
                    evidence[*place].note(&judged);
                    if let Judged::Trial(trial) = judged
                        && let Some(fate) =
                            violation(&trial).filter(|fate| fate.status < fates[*place].0.status)
                    {
                        fates[*place] = (by(*place, fate), Some(*trial));
                    }
                }
            }
            for (total, part) in [(&mut before, &batch.evidence), (&mut after, &evidence)] {
                total.iter_mut().zip(part).for_each(|(total, part)| total.add(*part));
            }
            // The calls after it went unmade, so its trial may have come to no verdict.
            if let Some((call, outcome)) = &replayer.stuck {
                let maker = self.makers.get(call).copied().filter(|place| self.held[*place]);
                if let Some(place) = maker
                    .or(self.held.iter().position(|held| *held))
                    .filter(|place| !fates[*place].0.status.is_detected())
                {
                    fates[place].0 = by(place, stopped(outcome, "a call"));
                }
            }
            if replayer.stuck.is_some() || fates.iter().any(|(fate, _)| fate.status == Status::Killed) {
                return fates;
            }
            if replayer.is_cut_short {
                fates.iter_mut().for_each(|(fate, _)| fate.by_clock = true);
                return fates;
            }
            calls += again.len();
            let is_starving = (0..fates.len()).any(|place| {
                fates[place].0.status == Status::Survived && after[place].is_lost(before[place])
            });
            if calls >= GLANCE
                && !is_starving
                && (!is_close || fates.iter().any(|(fate, _)| fate.status.is_detected()))
            {
                return fates;
            }
        }
        for (place, (fate, _)) in
            fates.iter_mut().enumerate().filter(|(_, (fate, _))| fate.status == Status::Survived)
        {
            if after[place].is_lost(before[place]) {
                *fate = Fate {
                    lost_evidence: true,
                    ..by(place, Fate::because(Status::Killed, "the relation lost its evidence"))
                };
            }
        }
        fates
    }
}

impl Evidence {
    /// `check` would draw several times more inputs before it gave up.
    fn is_lost(self, before: Self) -> bool {
        self.consistent * DRAWS_PER_TRIAL < MIN_EVIDENCE.min(before.consistent)
            || self.undetermined > self.consistent
    }

    fn note(&mut self, judged: &Judged) {
        if let Judged::Trial(trial) = judged {
            self.consistent += usize::from(trial.verdict == Verdict::Consistent);
            self.undetermined += usize::from(trial.verdict == Verdict::Undetermined);
        }
    }

    fn add(&mut self, other: Self) {
        self.consistent += other.consistent;
        self.undetermined += other.undetermined;
    }
}

pub(super) fn violation(trial: &Trial) -> Option<Fate> {
    match &trial.crash {
        _ if !trial.verdict.violates() => None,
        Some(crash) if trial.verdict == Verdict::Crashed => Some(stopped(&crash.outcome, "a call")),
        _ => Some(Fate::because(Status::Killed, "a wrong answer")),
    }
}

fn stopped(outcome: &Outcome, what: &str) -> Fate {
    let status = match outcome {
        Outcome::Hung | Outcome::OverBudget => Status::Timeout,
        Outcome::Unavailable(_) => Status::Error,
        _ => Status::Crashed,
    };
    Fate {
        by_clock: *outcome == Outcome::Hung,
        ..Fate::because(status, format!("{what} {}", outcome.describe()))
    }
}
