//! Decides which refuted laws point at the code rather than at themselves.

use super::candidate::Candidate;
use super::vacuity::idle_share;
use super::weaken::is_rounding;
use crate::call::Outcome;
use crate::law::{Tolerance, Trial};
use crate::value::Value;

/// Below this score a refuted law is merely rejected.
pub const THRESHOLD: f64 = 0.2;
/// A law that fails more often than this, where the target does anything, is simply not true of it.
const NEAR_MISS: f64 = 0.45;

/// From 0 to 1: how strongly the evidence says that the law was meant to hold.
pub fn plausibility(candidate: &Candidate) -> f64 {
    let proposal = &candidate.proposal;
    let limit = if proposal.backed { 1.5 * NEAR_MISS } else { NEAR_MISS };
    let rate = candidate.failure_rate() / (1.0 - idle_share(candidate)).max(0.2).sqrt();
    if candidate.subject.tally.distinct() < crate::trial::MIN_EVIDENCE || rate >= limit {
        return 0.0;
    }
    proposal.doubt * (1.0 - rate / limit).powi(2)
}

/// From 0 to 1: how likely this failure is to be a fault, rather than rounding or the edge of the domain.
pub fn telling(candidate: &Candidate, trial: &Trial) -> f64 {
    let has = |test: fn(&Value) -> bool| trial.inputs.iter().any(|value| value.contains(test));
    let kind = match trial.crash.as_ref().map(|crash| &crash.outcome) {
        _ if is_rounding(trial, Tolerance { relative: 1e-4, absolute: 1e-5 }) || trial.source_crashed() => {
            0.0
        }
        Some(Outcome::Raised(_)) if candidate.proposal.keeps_content => 1.0,
        Some(_) => 0.0,
        None => 0.9,
    };
    let huge = has(|part| part.as_f64().is_some_and(|x| x.abs() > 1e9));
    let blank = trial.source_call.as_ref().and_then(|seen| seen.call.args.first()).is_some_and(|first| {
        first.as_str().is_some_and(|text| !text.chars().any(char::is_alphanumeric))
            || first.members().is_some_and(<[Value]>::is_empty)
    });
    let size: usize = trial.inputs.iter().map(Value::size).sum();
    kind * if huge { 0.4 } else { 1.0 } * if blank { 0.55 } else { 1.0 } * if size > 60 { 0.8 } else { 1.0 }
}
