//! What calls cost, counted so that neither the machine nor its load has a say in how many are made.

use crate::runner::Trace;
use crate::value::{Outcome, Value};

/// In statements, as all costs are: a call that is cheap, a call of library code, and a result too large to send.
const LIGHT: u64 = 400;
const LIBRARY_CALL: u64 = 3;
const TOO_LARGE: u64 = 20_000;
/// What it takes to build one part of a scene.
pub const PART_OF_SCENE: u64 = 120;
/// Work is cut to no less than one part in this many.
const MOST_THRIFT: usize = 8;

pub fn of_call(outcome: &Outcome, trace: &Trace) -> u64 {
    let is_too_large = |part: &Value| matches!(part, Value::Object(object) if object.state.as_ref().is_some_and(|state| state.too_large));
    let result = outcome.value().map_or(0, |value| {
        if value.contains(is_too_large) { TOO_LARGE } else { value.content().size() as u64 / 4 }
    });
    trace.steps + LIBRARY_CALL * trace.library_calls + result
}

/// As much of `amount` as suits calls of this cost.
pub fn afford(amount: usize, cost: u64) -> usize {
    (amount * LIGHT as usize / cost.max(LIGHT) as usize).max(amount.div_ceil(MOST_THRIFT))
}
