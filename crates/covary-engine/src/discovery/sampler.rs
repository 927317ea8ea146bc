//! Keeps an even sample of the calls that are made through it.

use std::sync::Arc;

use covary_core::runner::{Runner, Trace};
use covary_core::value::{Call, Outcome};

/// It keeps from half this many to this many.
const MAX_KEPT: usize = 128;

pub struct Sampler<'a> {
    runner: &'a mut dyn Runner,
    /// Every so many of the calls that came to an end.
    pub kept: Vec<Arc<Call>>,
    stride: usize,
    seen: usize,
}

impl<'a> Sampler<'a> {
    pub fn new(runner: &'a mut dyn Runner) -> Self {
        Self { runner, kept: vec![], stride: 1, seen: 0 }
    }

    fn note(&mut self, call: &Arc<Call>, outcome: &Outcome) {
        if !matches!(outcome, Outcome::Returned(_) | Outcome::Raised(_)) {
            return;
        }
        if self.seen.is_multiple_of(self.stride) {
            self.kept.push(call.clone());
        }
        self.seen += 1;
        if self.kept.len() > MAX_KEPT {
            self.kept = self.kept.iter().step_by(2).cloned().collect();
            self.stride *= 2;
        }
    }
}

impl Runner for Sampler<'_> {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        let outcomes = self.runner.run(calls);
        calls.iter().zip(&outcomes).for_each(|(call, outcome)| self.note(call, outcome));
        outcomes
    }

    fn trace(&mut self, calls: &[Arc<Call>], budget: u64) -> Vec<(Outcome, Trace)> {
        self.runner.trace(calls, budget)
    }

    fn cover(&mut self, calls: &[Arc<Call>]) -> Vec<(Outcome, Trace)> {
        self.runner.cover(calls)
    }

    fn repeat(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        self.runner.repeat(calls)
    }

    fn allowance(&self) -> Option<u64> {
        self.runner.allowance()
    }

    fn most_calls(&self) -> Option<usize> {
        self.runner.most_calls()
    }

    fn refresh(&mut self) {
        self.runner.refresh();
    }

    fn out_of_time(&self) -> bool {
        self.runner.out_of_time()
    }
}
