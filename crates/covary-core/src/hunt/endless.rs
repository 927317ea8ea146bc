//! Finds a small input on which the target never ends.

use std::sync::Arc;

use super::doubts::Case;
use super::vouching::Vouching;
use crate::accident::{Accident, Mishap};
use crate::adequacy::Found;
use crate::catalog::{Input, Type};
use crate::document::{Counts, Grounds};
use crate::runner::Runner;
use crate::trial::simpler_inputs;
use crate::value::{Outcome, Value};

/// A count of statements tells a loop from a wait, and finds the smallest input. The clock then has to stop that one too.
const SUSPICIOUS: u64 = 20_000;
/// Honest work on larger numbers or collections may take that long.
const LARGEST_NUMBER: f64 = 6.0;
const MOST_MEMBERS: usize = 5;
const MAX_CALLS: usize = 120;

fn is_large(part: &Value) -> bool {
    let is_tiny = |x: f64| x != 0.0 && x.abs() < 0.01;
    part.as_f64().is_some_and(|x| x.abs() > LARGEST_NUMBER || is_tiny(x))
        || part.members().is_some_and(|own| own.len() > MOST_MEMBERS)
        || part.as_str().is_some_and(|text| text.len() > 2 * MOST_MEMBERS)
}

pub fn endless(vouching: &Vouching, found: &[Found], runner: &mut dyn Runner) -> Option<Accident> {
    let Vouching { target, catalog, profile, .. } = vouching;
    let is_stuck = |own: &&Found| own.outcome.is_costly() && vouching.vouches_for(&own.input);
    let mut input = target.without_defaults(&found.iter().find(is_stuck).filter(|_| !profile.is_lazy)?.input);
    let mut runs_past = |input: &Input, budget| {
        runner
            .trace(&[Arc::new(target.call(input))], budget)
            .iter()
            .all(|(own, _)| *own == Outcome::OverBudget)
    };
    if !runs_past(&input, SUSPICIOUS) {
        return None;
    }
    let mut calls = 0;
    loop {
        let values: Vec<Value> = input.iter().flatten().cloned().collect();
        let simpler =
            simpler_inputs(&values, &vec![Type::Unknown; values.len()], catalog).into_iter().map(|values| {
                let mut values = values.into_iter();
                Input::from_iter(input.iter().map(|old| old.as_ref().and_then(|_| values.next())))
            });
        let affordable = simpler.filter(|own| vouching.vouches_for(own)).take(MAX_CALLS - calls);
        let Some(next) = affordable.inspect(|_| calls += 1).find(|own| runs_past(own, SUSPICIOUS)) else {
            break;
        };
        input = next;
    }
    runner.refresh();
    let is_small = !input.iter().flatten().any(|value| value.contains(is_large));
    if !is_small || !runner.run(&[Arc::new(target.call(&input))]).iter().all(Outcome::is_costly) {
        return None;
    }
    let consistent = found.iter().filter(|own| own.outcome.value().is_some()).count();
    Some(Accident {
        plainness: Case { vouching, input: &input, error: None, is_crash: true }.plainness(),
        input,
        outcome: Mishap::Endless,
        grounds: Grounds::Endless,
        neighbour: None,
        trials: Counts { crashed: 1, consistent, ..Counts::default() },
        is_lazy: false,
    })
}
