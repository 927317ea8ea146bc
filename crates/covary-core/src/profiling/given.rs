//! The profile of a target whose inputs are given. All there is to learn is whether it answers.

use std::sync::Arc;

use super::{Knowledge, Obstacle, Profile};
use crate::catalog::TargetId;
use crate::domain::{Domain, World};
use crate::generate::{Pool, Stream};
use crate::runner::Runner;

/// Inputs that are tried before the target is taken to be out of reach.
const TRIES: usize = 3;

pub(super) fn profile(
    world: &World,
    id: TargetId,
    known: &Knowledge,
    seed: u64,
    runner: &mut dyn Runner,
) -> Result<Profile, Obstacle> {
    let target = world.target(id);
    let domain = known.saved.clone().unwrap_or_else(|| Domain::declared(target, world.catalog));
    let pool = Pool::new(world, id, &domain, seed, Stream::Check);
    let mut reason = "it has no `inputs`".to_owned();
    for input in (0..TRIES).filter_map(|number| pool.input(number)) {
        match runner.run(&[Arc::new(target.call(&input))]).first() {
            Some(outcome) if outcome.value().is_none() => reason = outcome.summary().0,
            _ => {
                return Ok(Profile {
                    domain: domain.clone(),
                    saved: true,
                    repeatable: true,
                    ..Profile::default()
                });
            }
        }
    }
    Err(Obstacle::new(reason))
}
