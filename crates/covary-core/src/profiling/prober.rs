//! Traced calls of one target, for finding out what it accepts.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cost;
use super::patience::Patience;
use crate::catalog::{Errors, Input, Target, TargetId};
use crate::domain::{Domain, World};
use crate::generate::{Pool, Stream};
use crate::runner::{Runner, Trace};
use crate::value::{Outcome, Value};

/// A traced call is stopped after this many statements.
pub const STEP_BUDGET: u64 = 60_000;
/// A call is heavy, and its kind of input better avoided, past this many statements or this size of result.
const HEAVY_STEPS: u64 = 12_000;
const HEAVY_SIZE: usize = 3_000;

/// Everything else rests on the profile, so calls may cost this many times more before it makes do with fewer.
const PROBING_LEEWAY: u64 = 4;
const FEWEST_SAMPLES: usize = 10;

pub struct Prober<'a> {
    pub world: &'a World<'a>,
    pub id: TargetId,
    pub target: &'a Target,
    pub seed: u64,
    pub runner: &'a mut dyn Runner,
    /// An outcome after which the target is not called again: an effect, a module that does not load, or one failure too many.
    pub fatal: Option<Outcome>,
    pub by_clock: bool,
    patience: Patience,
    /// Its steps draw many of the same inputs.
    known: FxHashMap<Input, Sample>,
    /// The calls that have returned, and their cost in all.
    spent: (u64, u64),
}

#[derive(Clone)]
pub struct Sample {
    pub input: Input,
    pub outcome: Outcome,
    pub trace: Trace,
    pub cost: u64,
    heavy: bool,
}

impl Sample {
    pub fn returned(&self) -> bool {
        self.outcome.value().is_some()
    }

    pub fn is_heavy(&self) -> bool {
        self.heavy
    }
}

fn is_heavy(outcome: &Outcome, trace: &Trace, errors: &Errors) -> bool {
    trace.steps > HEAVY_STEPS
        || match outcome {
            Outcome::Returned(Value::Object(object))
                if object.state.as_ref().is_some_and(|state| state.too_large) =>
            {
                true
            }
            Outcome::Returned(value) => value.content().size() > HEAVY_SIZE,
            Outcome::Raised(error) => error.is_one_of(&errors.exhaustion),
            Outcome::Hung | Outcome::OverBudget | Outcome::Died(_) => true,
            _ => false,
        }
}

pub fn share(samples: &[Sample], test: impl Fn(&Sample) -> bool) -> f64 {
    samples.iter().filter(|sample| test(sample)).count() as f64 / samples.len().max(1) as f64
}

impl<'a> Prober<'a> {
    pub fn new(world: &'a World<'a>, id: TargetId, seed: u64, runner: &'a mut dyn Runner) -> Self {
        let target = world.target(id);
        let patience = Patience::default();
        Self {
            world,
            id,
            target,
            seed,
            runner,
            fatal: None,
            by_clock: false,
            patience,
            known: FxHashMap::default(),
            spent: (0, 0),
        }
    }

    pub fn run(&mut self, inputs: Vec<Input>) -> Vec<Sample> {
        if self.fatal.is_some() {
            return vec![];
        }
        for sample in
            self.call(inputs.iter().filter(|input| !self.known.contains_key(*input)).cloned().collect())
        {
            if sample.returned() {
                self.spent = (self.spent.0 + 1, self.spent.1 + sample.cost);
            }
            self.known.insert(sample.input.clone(), sample);
        }
        inputs.iter().filter_map(|input| self.known.get(input).cloned()).collect()
    }

    fn call(&mut self, inputs: Vec<Input>) -> Vec<Sample> {
        self.by_clock |= self.runner.out_of_time();
        if inputs.is_empty() || self.runner.out_of_time() {
            return vec![];
        }
        let calls: Vec<_> = inputs.iter().map(|input| Arc::new(self.target.call(input))).collect();
        let results = self.runner.trace(&calls, STEP_BUDGET);
        let samples: Vec<_> = inputs
            .into_iter()
            .zip(results)
            .map(|(input, (outcome, trace))| Sample {
                heavy: is_heavy(&outcome, &trace, &self.world.catalog.errors),
                cost: cost::of_call(&outcome, &trace),
                input,
                outcome,
                trace,
            })
            .collect();
        let unavailable =
            samples.iter().all(|sample| matches!(sample.outcome, Outcome::Unavailable(_) | Outcome::Skipped));
        self.fatal = samples
            .iter()
            .map(|sample| &sample.outcome)
            .find(|outcome| matches!(outcome, Outcome::Effect(_)) || unavailable)
            .cloned();
        let made =
            samples.iter().map(|sample| &sample.outcome).filter(|outcome| **outcome != Outcome::Skipped);
        self.fatal = self.fatal.take().or(self.patience.note(made).cloned());
        self.by_clock |= samples.iter().any(|sample| sample.outcome == Outcome::Hung);
        if samples.iter().any(|sample| sample.outcome.is_costly()) {
            self.runner.refresh();
        }
        samples.into_iter().filter(|sample| sample.outcome != Outcome::Skipped).collect()
    }

    /// Every call so far, in no order.
    pub fn samples(&self) -> impl Iterator<Item = &Sample> {
        self.known.values()
    }

    pub fn pool(&self, domain: &Domain, stream: Stream) -> Pool<'a> {
        Pool::new(self.world, self.id, domain, self.seed, stream)
    }

    /// Calls the target on `count` generated inputs, leaving the examples themselves aside.
    pub fn sample(&mut self, domain: &Domain, stream: Stream, count: usize) -> Vec<Sample> {
        let pool = self.pool(domain, stream);
        let first = domain.examples.len();
        let count = cost::afford(count, self.spent.1 / self.spent.0.max(1) / PROBING_LEEWAY)
            .max(count.min(FEWEST_SAMPLES));
        let mut inputs: Vec<Input> = Vec::new();
        for input in (first..first + count).filter_map(|number| pool.input(number)) {
            if !inputs.contains(&input) {
                inputs.push(input);
            }
        }
        self.run(inputs)
    }

    /// Calls the target on `base` with each of `values` for one parameter.
    pub fn substitute(
        &mut self,
        base: &Input,
        param: usize,
        values: impl IntoIterator<Item = Value>,
    ) -> Vec<Sample> {
        let with = |value| {
            let mut input = base.clone();
            input[param] = Some(value);
            input
        };
        self.run(values.into_iter().map(with).collect())
    }
}
