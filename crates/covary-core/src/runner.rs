//! The core's one way to reach user code.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::value::{Call, Outcome, Value};

/// Runs calls somewhere else. Every method answers each call, in order.
pub trait Runner {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome>;

    /// Like `run`, but counts statements and stops a call that executes more than `budget`.
    fn trace(&mut self, calls: &[Arc<Call>], _budget: u64) -> Vec<(Outcome, Trace)> {
        self.run(calls).into_iter().map(|outcome| (outcome, Trace::default())).collect()
    }

    /// Like `run`, on code with probes, and says which each call reached.
    fn cover(&mut self, calls: &[Arc<Call>]) -> Vec<(Outcome, Trace)> {
        self.run(calls).into_iter().map(|outcome| (outcome, Trace::default())).collect()
    }

    /// Like `run`, but makes the calls even if it has their answers.
    fn repeat(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        self.run(calls)
    }

    /// How many more calls it may make, if there is a cap.
    fn allowance(&self) -> Option<u64> {
        None
    }

    /// How many calls' answers should be held at once, where they may be large.
    fn most_calls(&self) -> Option<usize> {
        None
    }

    /// Forgets whatever earlier calls left behind.
    fn refresh(&mut self) {}

    /// The backstop: whether this piece of work has had its share of the clock.
    fn out_of_time(&self) -> bool {
        false
    }
}

/// What one call executed.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Lines of the file under study.
    pub lines: Vec<u32>,
    /// In code that holds mutants, the sites and the units that it reached. In code with probes, those are the sites.
    pub sites: Vec<usize>,
    pub units: Vec<usize>,
    /// Statements, or in code that holds mutants, turns of loops.
    pub steps: u64,
    /// Calls of functions that are not the project's, where the worker counts those.
    pub library_calls: u64,
    /// Whether it gave an iterator, whose work was done only when the worker listed it.
    pub is_lazy: bool,
    /// For comparisons of numbers in a test: its first probe, the comparison's own number, and how far apart they were.
    pub distances: Vec<(usize, usize, f64)>,
}

/// A closure is a runner, which is how the core is tested.
impl<F: FnMut(&Call) -> Outcome> Runner for F {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        calls.iter().map(|call| self(call)).collect()
    }
}

/// Outcomes already known, and the calls that evaluation is waiting for. Laws that make the same call share
/// one execution.
#[derive(Default)]
pub struct Memo {
    known: FxHashMap<Arc<Call>, Option<Outcome>>,
    wanted: Vec<Arc<Call>>,
    /// The largest float in any result so far, up to 1.
    largest: f64,
}

impl Memo {
    /// For going on from a few trials of a run whose [`Memo::scale`] is known.
    pub fn at_scale(scale: f64) -> Self {
        Self { largest: scale, ..Self::default() }
    }

    /// How far below 1 all results have been.
    pub fn scale(&self) -> f64 {
        if self.largest > 0.0 { self.largest } else { 1.0 }
    }

    /// The call's outcome, or `None` until the next [`Memo::fetch`].
    pub fn ask(&mut self, call: &Arc<Call>) -> Option<&Outcome> {
        let entry = self.known.entry(call.clone()).or_insert_with(|| {
            self.wanted.push(call.clone());
            None
        });
        entry.as_ref()
    }

    /// The calls that the next [`Memo::fetch`] will make, in their order.
    pub fn wanted(&self) -> &[Arc<Call>] {
        &self.wanted
    }

    pub fn fetch(&mut self, runner: &mut dyn Runner) {
        let wanted = std::mem::take(&mut self.wanted);
        if wanted.is_empty() {
            return;
        }
        let outcomes = runner.run(&wanted);
        for result in outcomes.iter().filter_map(Outcome::value) {
            if self.largest < 1.0 && !matches!(result, Value::Str(_) | Value::Bool(_)) {
                result.content().walk(&mut |part| {
                    self.largest =
                        self.largest.max(if let Value::Float(x) = part { x.abs().min(1.0) } else { 0.0 })
                });
            }
        }
        let outcomes = outcomes.into_iter().chain(std::iter::repeat(Outcome::Skipped));
        self.known.extend(wanted.into_iter().zip(outcomes.map(Some)));
    }

    pub fn size(&self) -> usize {
        self.known.len()
    }

    pub fn clear(&mut self) {
        self.known.clear();
    }
}
