//! Takes up inputs that someone expects a target to cope with.

use std::sync::Arc;

use super::trail::hunt;
use crate::accident::{Accident, Mishap};
use crate::catalog::Input;
use crate::document::{Counts, Grounds};
use crate::domain::is_meant;
use crate::gate::Gate;
use crate::profiling::{Profile, Profiles};
use crate::runner::Runner;
use crate::value::Outcome;

/// Gives those that it accepts, and the accidents of the others and of a hunt that starts from the accepted.
pub fn take_up(
    gate: &Gate,
    profiles: &Profiles,
    inputs: &[Input],
    runner: &mut dyn Runner,
) -> (Vec<Input>, Vec<Accident>) {
    let target = gate.world.target(gate.id);
    let calls = Vec::from_iter(inputs.iter().map(|input| Arc::new(target.call(input))));
    let outcomes = runner.run(&calls);
    runner.refresh();
    let mut accepted = Vec::new();
    let mut accidents = Vec::new();
    for ((input, outcome), again) in inputs.iter().zip(outcomes).zip(runner.repeat(&calls)) {
        match outcome {
            Outcome::Returned(_) => accepted.push(target.with_defaults(input)),
            Outcome::Raised(ref error)
                if outcome == again && !is_meant(error, target, gate.world.catalog) =>
            {
                accidents.push(Accident {
                    input: input.clone(),
                    outcome: Mishap::Raised(error.clone()),
                    grounds: Grounds::Model,
                    plainness: 1.0,
                    neighbour: None,
                    trials: Counts { crashed: 1, ..Counts::default() },
                    is_lazy: gate.profile.is_lazy,
                })
            }
            _ => {}
        }
    }
    if !accepted.is_empty() {
        let profile =
            Profile { recorded: [&accepted[..], &gate.profile.recorded].concat(), ..gate.profile.clone() };
        accidents.extend(hunt(&Gate { profile: &profile, ..*gate }, profiles, &[], runner).accidents);
    }
    (accepted, accidents)
}
