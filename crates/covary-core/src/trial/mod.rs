//! Runs laws on numbered inputs, in batches, and keeps count of what happens.

mod noise;
mod shrink;
mod sources;
mod steadiness;

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::catalog::{TargetId, Type};
use crate::generate::Pool;
use crate::law::{Discard, Judged, Law, Owner, Trial, Verdict, judge};
use crate::names::count;
use crate::runner::{Memo, Runner};
use crate::value::{Outcome, Value, fingerprint};

pub(crate) use noise::Comparison;
pub(crate) use shrink::simpler_inputs;
pub use shrink::{complexity, shrink};
pub(crate) use sources::Sources;
pub use steadiness::{Steadiness, merged};

/// Inputs judged together. Their outcomes are all in memory at once.
pub const BATCH: usize = 250;
/// Inputs that share a worker, so that what calls leave behind cannot depend on scheduling.
pub const BLOCK: usize = 1000;
/// Distinct consistent trials that a law needs before it can be said to hold.
pub const MIN_EVIDENCE: usize = 20;
/// Trials kept as evidence, of those that fail and of those that do not.
const KEPT_FAILURES: usize = 4;
const KEPT_SAMPLES: usize = 96;
const KEPT_POINTS: usize = 24;
/// Once its samples' results are this large together, a tally keeps no more.
const KEPT_SIZE: usize = 1 << 20;
/// After so many repeats in a row, a law is taken to have no other trial.
const SATURATED: usize = 300;
/// A law whose first trials of a batch all take too many steps is spared the rest.
const MAX_OVERRUNS: usize = 3;

/// Judges every job, making the calls they need in as few batches as their nesting allows.
pub fn judge_all(
    jobs: &[(&Law, &[Value])],
    owner: Owner,
    memo: &mut Memo,
    runner: &mut dyn Runner,
) -> Vec<Judged> {
    let mut results = vec![Judged::Pending; jobs.len()];
    let mut open: Vec<usize> = (0..jobs.len()).collect();
    while !open.is_empty() {
        // The law of the last job, and how many of its jobs have passed the limit of steps, while all have.
        let mut streak: Option<(&Law, Option<usize>)> = None;
        let mut last = 0;
        open.retain(|&job| {
            let (law, inputs) = jobs[job];
            let overruns =
                streak.filter(|(own, _)| std::ptr::eq(*own, law)).map_or(Some(0), |(_, count)| count);
            results[job] = if overruns >= Some(MAX_OVERRUNS) {
                results[last].clone()
            } else {
                judge(law, inputs, owner, memo)
            };
            let is_past_limit = matches!(&results[job], Judged::Trial(trial) if trial.is_past_limit());
            streak = Some((law, overruns.filter(|_| is_past_limit).map(|count| count + 1)));
            last = job;
            matches!(results[job], Judged::Pending)
        });
        memo.fetch(runner);
    }
    results
}

/// As much of a trial as tells who it is about.
#[derive(Clone, Debug)]
pub struct Row {
    pub inputs: Vec<Value>,
    pub follow_up: Option<Value>,
    pub is_violation: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub verdicts: BTreeMap<Verdict, usize>,
    pub discards: BTreeMap<Discard, usize>,
    distinct: FxHashSet<u64>,
    /// The simplest trials that violated the law, simplest first.
    pub failures: Vec<Trial>,
    /// The first consistent trials.
    pub samples: Vec<Trial>,
    size_of_samples: usize,
    /// The first pairs of source and follow-up that were consistent and are numbers.
    pub points: Vec<[f64; 2]>,
    /// Why the first undetermined trial was so.
    pub first_undetermined: Option<String>,
    /// A target that tried something that confinement forbids, and what it tried.
    pub effect: Option<(Option<TargetId>, String)>,
    /// Whether a call hung or died.
    pub costly: bool,
    /// Whether a trial took too many steps.
    pub is_past_limit: bool,
    /// One for each trial that came out true or false, if they are asked for.
    pub rows: Option<Vec<Row>>,
    /// For [`Tally::is_repeat`]: the trials so far, those that repeated one, and how many of those came last.
    made: FxHashSet<u64>,
    pub repeats: usize,
    streak: usize,
}

fn point(trial: &Trial) -> Option<[f64; 2]> {
    let number = |side: &Option<Value>| {
        side.as_ref().filter(|side| !matches!(side, Value::Bool(_)))?.as_f64().filter(|x| x.is_finite())
    };
    Some([number(&trial.source)?, number(&trial.follow_up)?])
}

impl Tally {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.verdicts.get(&verdict).copied().unwrap_or(0)
    }

    pub fn trials(&self) -> usize {
        self.verdicts.values().sum()
    }

    pub fn violations(&self) -> usize {
        self.trials() - self.count(Verdict::Consistent) - self.count(Verdict::Undetermined)
    }

    pub fn discarded(&self) -> usize {
        self.discards.values().sum()
    }

    /// Consistent trials on different inputs.
    pub fn distinct(&self) -> usize {
        self.distinct.len()
    }

    /// Its numbers and points alone.
    pub fn counts(&self) -> Self {
        Self {
            verdicts: self.verdicts.clone(),
            discards: self.discards.clone(),
            points: self.points.clone(),
            ..Self::default()
        }
    }

    pub fn has_held_on(&self, inputs: &[Value]) -> bool {
        self.distinct.contains(&fingerprint(&inputs))
    }

    /// Whether an earlier trial made the same calls, and so this one is no evidence. Unless the target is noisy, a
    /// violation is news even then.
    pub fn is_repeat(&mut self, judged: &Judged, is_noisy: bool) -> bool {
        let Judged::Trial(trial) = judged else { return false };
        let calls = Vec::from_iter(trial.calls().map(|seen| &seen.call));
        let inputs = calls.is_empty().then_some(&trial.inputs);
        let is_repeat =
            !self.made.insert(fingerprint(&(calls, inputs, !is_noisy && trial.verdict.violates())));
        self.repeats += usize::from(is_repeat);
        self.streak = if is_repeat { self.streak + 1 } else { 0 };
        is_repeat
    }

    /// Whether it has long been given nothing but repeats.
    pub fn is_saturated(&self) -> bool {
        self.streak >= SATURATED
    }

    pub fn record(&mut self, judged: Judged) {
        let trial = match judged {
            Judged::Trial(trial) => *trial,
            Judged::Discarded(why) => return *self.discards.entry(why).or_default() += 1,
            Judged::Pending => return,
        };
        *self.verdicts.entry(trial.verdict).or_default() += 1;
        if let Some(rows) = self.rows.as_mut().filter(|_| trial.verdict != Verdict::Undetermined) {
            let owner = trial.source_call.as_ref().and_then(|seen| seen.target);
            let follow_up = owner.and_then(|id| trial.follow_up_input(id)).cloned();
            rows.push(Row {
                inputs: trial.inputs.clone(),
                follow_up,
                is_violation: trial.verdict.violates(),
            });
        }
        match trial.verdict {
            Verdict::Consistent => {
                if self.points.len() < KEPT_POINTS {
                    let point = point(&trial).filter(|point| !self.points.contains(point));
                    self.points.extend(point);
                }
                if self.distinct.insert(fingerprint(&trial.inputs))
                    && self.samples.len() < KEPT_SAMPLES
                    && self.size_of_samples < KEPT_SIZE
                {
                    self.size_of_samples +=
                        trial.calls().filter_map(|seen| seen.outcome.value()).map(Value::size).sum::<usize>();
                    self.samples.push(trial);
                }
            }
            Verdict::Undetermined => {
                if let Some(seen) = trial.calls().find(|seen| matches!(seen.outcome, Outcome::Effect(_))) {
                    self.effect = self.effect.take().or(trial.reason.clone().map(|what| (seen.target, what)));
                }
                self.is_past_limit |= trial.is_past_limit();
                self.first_undetermined = self.first_undetermined.take().or(trial.reason);
            }
            _ => {
                self.costly |= trial.is_costly();
                let weight = |trial: &Trial| {
                    trial.inputs.iter().map(complexity).sum::<f64>()
                        + if trial.is_costly() { 1e6 } else { 0.0 }
                };
                let own = weight(&trial);
                let place = self.failures.partition_point(|other| weight(other) <= own);
                self.failures.insert(place, trial);
                self.failures.truncate(KEPT_FAILURES);
            }
        }
    }
}

/// A law under test.
#[derive(Clone, Debug)]
pub struct LawUnderTest {
    pub law: Law,
    /// The types of its variables.
    pub types: Vec<Type>,
    /// Every input, where the domain is small.
    pub every_input: Option<Vec<Vec<Value>>>,
    pub tally: Tally,
    pub steadiness: Steadiness,
}

impl LawUnderTest {
    pub fn new(law: Law, pool: &Pool) -> Self {
        let types: Vec<_> = law.variables.iter().map(|variable| pool.type_of(&law, variable)).collect();
        Self {
            every_input: pool.every_input(&types),
            law,
            types,
            tally: Tally::default(),
            steadiness: Steadiness::default(),
        }
    }

    /// Whether inputs `0..drawn` were all there are.
    pub fn exhausted(&self, drawn: usize) -> bool {
        self.tally.is_saturated() || self.every_input.as_ref().is_some_and(|all| drawn >= all.len())
    }

    /// Whether there are enough distinct consistent trials, after `drawn` inputs, to say that the law held.
    pub fn has_evidence(&self, drawn: usize) -> bool {
        let consistent = self.tally.count(Verdict::Consistent);
        let undetermined = self.tally.count(Verdict::Undetermined);
        let is_cut_short =
            [Discard::Skipped, Discard::Capped].iter().any(|why| self.tally.discards.contains_key(why));
        let whole_domain = self.exhausted(drawn) && consistent > 0 && !is_cut_short;
        (self.tally.distinct() >= MIN_EVIDENCE || (whole_domain && undetermined == 0))
            && consistent >= undetermined
    }

    /// Why [`LawUnderTest::has_evidence`] is false.
    pub fn lack_of_evidence(&self) -> String {
        let tally = &self.tally;
        let undetermined = tally.count(Verdict::Undetermined);
        let discarded = tally.discarded();
        let commonest = tally.discards.iter().max_by_key(|(_, count)| **count).map(|(why, _)| why.describe());
        let lack = format!(
            "{}, and {MIN_EVIDENCE} are needed",
            count(tally.distinct(), "distinct consistent trial")
        );
        match (&tally.first_undetermined, commonest) {
            (Some(why), _) if undetermined > tally.count(Verdict::Consistent) => {
                format!("{undetermined} of {} were undetermined: {why}", count(tally.trials(), "trial"))
            }
            _ if tally.discards.contains_key(&Discard::Capped) => {
                format!("{lack}; {}", Discard::Capped.describe())
            }
            (_, Some(why)) if tally.trials() == 0 => {
                format!("every input was discarded, most often because {why}")
            }
            (_, Some(why)) if discarded > tally.trials() => {
                format!("{lack}; {discarded} inputs were discarded, most often because {why}")
            }
            (Some(why), _) => format!("{lack}; {undetermined} were undetermined: {why}"),
            _ => lack,
        }
    }
}

/// For each subject, values for its variables on the inputs with these numbers, where any could be drawn.
pub fn bind_inputs(
    subjects: &[&LawUnderTest],
    pool: &Pool,
    numbers: Range<usize>,
) -> Vec<Vec<Option<Vec<Value>>>> {
    let inputs: Vec<_> = numbers.map(|number| (number, pool.input(number))).collect();
    let bind = |subject: &&LawUnderTest| match &subject.every_input {
        Some(all) => inputs.iter().map_while(|(number, _)| all.get(*number).cloned().map(Some)).collect(),
        None => inputs
            .iter()
            .map(|(number, input)| pool.bind(&subject.law, &subject.types, *number, input.as_ref()))
            .collect(),
    };
    subjects.iter().map(bind).collect()
}

/// Judges each subject on the inputs with these numbers. The result has one row for each subject.
pub fn judge_inputs(
    subjects: &[&LawUnderTest],
    pool: &Pool,
    numbers: Range<usize>,
    owner: Owner,
    memo: &mut Memo,
    runner: &mut dyn Runner,
) -> Vec<Vec<Judged>> {
    judge_bound(subjects, &bind_inputs(subjects, pool, numbers), owner, memo, runner)
}

/// The same, on what [`bind_inputs`] gave.
pub fn judge_bound(
    subjects: &[&LawUnderTest],
    bound: &[Vec<Option<Vec<Value>>>],
    owner: Owner,
    memo: &mut Memo,
    runner: &mut dyn Runner,
) -> Vec<Vec<Judged>> {
    let jobs: Vec<_> = subjects
        .iter()
        .zip(bound)
        .flat_map(|(subject, rows)| rows.iter().flatten().map(|values| (&subject.law, &values[..])))
        .collect();
    let mut results = judge_all(&jobs, owner, memo, runner).into_iter();
    let mut next = |values: &Option<Vec<Value>>| {
        values.as_ref().and_then(|_| results.next()).unwrap_or(Judged::Discarded(Discard::Misfit))
    };
    bound.iter().map(|rows| rows.iter().map(&mut next).collect()).collect()
}
