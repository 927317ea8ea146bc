//! Whether a black box still gives the answers that it gave in an earlier run.

use std::sync::Arc;

use super::watch::is_clock;
use crate::catalog::Tolerance;
use crate::law::{Owner, agree};
use crate::runner::Runner;
use crate::value::place::Place;
use crate::value::{Call, Outcome, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drift {
    Same,
    Changed,
    /// It does not answer now.
    Unknown,
}

/// Makes the calls again. Parts that tell the time or differ between equal calls, such as a request's id, do not count.
pub fn drift(
    earlier: &[(Arc<Call>, Value)],
    tolerance: Option<Tolerance>,
    owner: Owner,
    runner: &mut dyn Runner,
) -> Drift {
    let differences = |old: &Value, new: &Value| {
        let mut found = Vec::new();
        gather(Place::default(), old, new, &|a, b| agree(a, b, tolerance, false, owner), &mut found);
        found
    };
    let calls: Vec<_> = earlier.iter().map(|(call, _)| call.clone()).collect();
    let outcomes = runner.repeat(&calls);
    let answers: Vec<Value> = outcomes.iter().filter_map(Outcome::value).cloned().collect();
    if answers.is_empty() {
        return Drift::Unknown;
    } else if outcomes.iter().any(|outcome| matches!(outcome, Outcome::Raised(_))) {
        return Drift::Changed;
    }
    let mut moved: Vec<Place> = Vec::new();
    let mut doubted = Vec::new();
    for ((call, old), outcome) in earlier.iter().zip(&outcomes) {
        let Some(new) = outcome.value() else { continue };
        let mut places = differences(old, new);
        places.retain(|place| !is_clock(&place.column(&answers)));
        if !places.is_empty() {
            doubted.push((call.clone(), new));
            moved.extend(places);
        }
    }
    let (calls, firsts): (Vec<_>, Vec<_>) = doubted.into_iter().unzip();
    let mut is_answered = true;
    for (first, again) in firsts.into_iter().zip(runner.repeat(&calls)) {
        let unsteady = again.value().map(|again| differences(first, again));
        is_answered &= unsteady.is_some();
        moved.retain(|place| !unsteady.iter().flatten().any(|own| own == place));
    }
    match (moved.is_empty(), is_answered) {
        (true, _) => Drift::Same,
        (false, true) => Drift::Changed,
        (false, false) => Drift::Unknown,
    }
}

/// The innermost places at which two answers differ.
fn gather(
    place: Place,
    old: &Value,
    new: &Value,
    same: &dyn Fn(&Value, &Value) -> bool,
    found: &mut Vec<Place>,
) {
    match (old, new) {
        (Value::Dict(before), Value::Dict(after)) => {
            let added = after.iter().filter(|(key, _)| before.iter().all(|(other, _)| other != key));
            found.extend(added.map(|(key, _)| place.then(key.clone())));
            for (key, part) in before.iter() {
                match after.iter().find(|(other, _)| other == key) {
                    Some((_, now)) => gather(place.then(key.clone()), part, now, same, found),
                    None => found.push(place.then(key.clone())),
                }
            }
        }
        (Value::Seq(_, before), Value::Seq(_, after)) if before.len() == after.len() => {
            for (index, (part, now)) in before.iter().zip(after.iter()).enumerate() {
                gather(place.then(Value::int(index)), part, now, same, found);
            }
        }
        _ if same(old, new) => {}
        _ => found.push(place),
    }
}
