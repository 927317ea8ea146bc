//! Finds a frame that throws because the world has no hit, no plane or too few touches.

use std::sync::Arc;

use crate::accident::{Accident, Mishap, mark_of};
use crate::catalog::{Input, Type};
use crate::document::{Counts, Grounds};
use crate::domain::{is_deliberate, is_slip};
use crate::gate::Gate;
use crate::generate::{Pool, Role, Stream};
use crate::runner::Runner;
use crate::space::scene;
use crate::trial::simpler_inputs;
use crate::value::{Outcome, Value};

const WORLDS: usize = 200;
const SHRINK_ROUNDS: usize = 30;

/// The component's fields are as its set-up leaves them, so only the world differs from one call to the next. The error
/// counts if the statement that raises it does its work in another world.
pub fn empty_frame(gate: &Gate, runner: &mut dyn Runner) -> Option<Accident> {
    let (target, catalog) = (gate.world.target(gate.id), gate.world.catalog);
    let parts = target.scene.as_ref()?;
    let is_pixel = |own: &crate::catalog::Param| Role::within(&own.name, &own.ty, target) == Role::OnScreen;
    let is_frame = match &target.params[1..] {
        [] => target.name().ends_with("Update"),
        params => target.public && params.iter().all(is_pixel),
    };
    if !is_frame || !parts.iter().any(|part| ["planes", "input.touches"].contains(&&*part.path)) {
        return None;
    }
    let pool = Pool::new(gate.world, gate.id, &gate.profile.domain, gate.budget.seed, Stream::Search);
    let inputs =
        Vec::from_iter((0..WORLDS).filter_map(|number| scene::with_own_settings(pool.input(number)?)));
    let calls = |inputs: &[Input]| Vec::from_iter(inputs.iter().map(|input| Arc::new(target.call(input))));
    let outcomes = runner.cover(&calls(&inputs));
    let returned = || outcomes.iter().filter(|(own, _)| own.value().is_some());
    let (mut input, error) =
        inputs.iter().cloned().zip(&outcomes).find_map(|(input, (outcome, trace))| {
            let Outcome::Raised(error) = outcome else { return None };
            let is_accident = is_slip(error, target, catalog)
                || (error.is_one_of(&catalog.errors.refusals) && !is_deliberate(error, target, catalog));
            let works_elsewhere = returned()
                .any(|(_, other)| trace.sites.last().is_some_and(|last| other.sites.contains(last)));
            (is_accident && works_elsewhere).then_some((input, error))
        })?;
    let is_same = |outcome: &Outcome| matches!(outcome, Outcome::Raised(own) if mark_of(own, gate.id) == mark_of(error, gate.id));
    for _ in 0..SHRINK_ROUNDS {
        let values: Vec<Value> = input.iter().flatten().cloned().collect();
        let simpler = simpler_inputs(&values, &vec![Type::Unknown; values.len()], catalog).into_iter();
        let simpler: Vec<Input> =
            simpler.take(WORLDS / 5).map(|own| own.into_iter().map(Some).collect()).collect();
        let Some(place) = runner.run(&calls(&simpler)).iter().position(is_same) else { break };
        input.clone_from(&simpler[place]);
    }
    let crashed = outcomes.iter().filter(|(own, _)| is_same(own)).count();
    Some(Accident {
        input,
        outcome: Mishap::Raised(error.clone()),
        grounds: Grounds::Crash,
        plainness: 1.0,
        neighbour: None,
        trials: Counts { crashed, consistent: returned().count(), ..Counts::default() },
        is_lazy: false,
    })
}
