//! Decides which refuted laws point at the code rather than at themselves.

use super::candidate::Candidate;
use super::weaken::is_rounding;
use crate::catalog::name_hints::{multiplies, orders_by_key, rounds};
use crate::catalog::{Catalog, Inputs, Kind, Tolerance};
use crate::document::Grounds;
use crate::infer::Proposal;
use crate::law::Trial;
use crate::value::print::expr;
use crate::value::{Callee, Object, Op, Outcome, Value};

/// Below this score a refuted law is merely rejected.
pub const THRESHOLD: f64 = 0.28;
/// Up to the first share of failures a law is a near miss. From the second on, it is simply not true of the target.
const RARE: f64 = 0.1;
const COMMON: f64 = 0.5;
/// The plausibility of a promised law, however often it fails.
const PROMISED: f64 = 1.0;
/// So many consistent trials show that a promise was read aright.
const FEW: usize = 3;
/// A rough promise is broken if it fails on this share of its trials.
const OFTEN: f64 = 0.4;

/// How telling a wrong answer is, beside the refusal of an equivalent input.
const WRONG_ANSWER: f64 = 0.9;

pub fn grounds(proposal: &Proposal) -> Grounds {
    let is_inverse = proposal.backed
        && ["round trip", "undo", "read back"].contains(&&*proposal.topic)
        && proposal.effect != "stable";
    proposal.promise.unwrap_or(if is_inverse { Grounds::Inverse } else { Grounds::Pattern })
}

/// Whether a rare failure of the law could score high enough.
pub fn may_be_suspect(proposal: &Proposal) -> bool {
    let best_failure = if proposal.keeps_content { 1.0 } else { WRONG_ANSWER };
    proposal.promise.is_some() || proposal.suspect_weight * best_failure >= THRESHOLD
}

/// From 0 to 1: how strongly the evidence says that the law was meant to hold. `falsifiable_share` is the share of its
/// consistent trials that could have failed; the others are no evidence.
pub fn plausibility(candidate: &Candidate, falsifiable_share: f64) -> f64 {
    let proposal = &candidate.proposal;
    let tally = &candidate.subject.tally;
    if proposal.promise.is_some() {
        let is_rare = candidate.failures() < FEW || candidate.failure_rate() < OFTEN;
        let is_excused = (proposal.is_tentative && tally.distinct() < FEW) || (proposal.is_rough && is_rare);
        return if is_excused { 0.0 } else { PROMISED };
    }
    if tally.distinct() < crate::trial::MIN_EVIDENCE {
        return 0.0;
    }
    let failures = candidate.failure_rate();
    let rate = failures / (failures + (1.0 - failures) * falsifiable_share);
    let leeway = match () {
        () if proposal.backed => 1.15,
        () if candidate.is_directional() => 0.6,
        () => 1.0,
    };
    // Yes-or-no answers agree by chance far more often than other values do.
    let is_yes_or_no = tally.samples.iter().all(|trial| matches!(trial.source, Some(Value::Bool(_))));
    proposal.suspect_weight
        * ((COMMON - rate / leeway) / (COMMON - RARE)).clamp(0.0, 1.0)
        * if is_yes_or_no && !proposal.backed { 0.6 } else { 1.0 }
}

/// From 0 to 1: how likely this failure is to be a fault, rather than rounding or the edge of the domain.
pub fn telling(candidate: &Candidate, trial: &Trial, catalog: &Catalog) -> f64 {
    let target = &catalog.targets[candidate.subject.law.owner];
    let errors = &catalog.errors;
    let has = |test: fn(f64) -> bool| {
        trial.inputs.iter().any(|value| {
            value.contains(|part| !matches!(part, Value::Bool(_)) && part.as_amount().is_some_and(test))
        })
    };
    let keeps_content = candidate.proposal.keeps_content;
    let kind = match trial.crash.as_ref().map(|crash| &crash.outcome) {
        _ if is_rounding(trial, Tolerance { relative: 1e-4, absolute: Some(1e-5) })
            || trial.source_crashed() =>
        {
            0.0
        }
        Some(Outcome::Raised(error)) if error.is_one_of(&errors.division_by_zero) => 0.25,
        Some(Outcome::Raised(_)) if keeps_content => 1.0,
        Some(_) => 0.0,
        None => WRONG_ANSWER,
    };
    // Such inputs are large and have negative coordinates in them, whatever the fault.
    if target.policy.inputs == Inputs::Spatial {
        return kind;
    }
    let subject = trial.source_call.as_ref().and_then(|seen| seen.call.args.first());
    let is_blank = |first: &Value| {
        first.as_str().is_some_and(|text| !text.chars().any(char::is_alphanumeric))
            || first.members().is_some_and(<[Value]>::is_empty)
    };
    let has_floats = [&trial.source, &trial.follow_up]
        .into_iter()
        .flatten()
        .any(|value| value.content().contains(|part| matches!(part, Value::Float(_))));
    // Changing case loses the difference between two such letters, and the target may rightly mind. So it may in a terminal's escape.
    let has_both_cases = |text: &str| {
        text.chars().any(|letter| letter.is_ascii_lowercase() && text.contains(letter.to_ascii_uppercase()))
    };
    let is_extreme = |value: &Value| value.contains(|part| matches!(part, Value::Float(x) if x.abs() > 1e10));
    let passed = trial
        .source_call
        .as_ref()
        .map(|seen| target.without_defaults(&target.input_of(&seen.call)))
        .unwrap_or_default();
    let has_odd_option = passed.iter().zip(&target.params).any(|(value, param)| {
        let is_plain =
            |value: &Value| matches!(value, Value::Bool(_)) || value.as_i64().is_some_and(|n| n >= 0);
        param.optional && value.as_ref().is_some_and(|value| !is_plain(value))
    });
    let has_object = |test: &dyn Fn(&Object) -> bool| {
        trial
            .inputs
            .iter()
            .any(|input| input.contains(|part| matches!(part, Value::Object(own) if test(own))))
    };
    // No constructor has seen such an object. And two copies of one with no equality are never equal.
    let lacks_equality = |own: &Object| {
        catalog.owns(&own.class)
            && !matches!(own.recipe.callee, Callee::Constant(_))
            && catalog.operator(Op::Eq, Some(&own.class), None).is_none()
    };
    if has_object(&|own| matches!(own.recipe.callee, Callee::Restore(_)))
        || (target.kind == Kind::Operator(Op::Eq) && has_object(&lacks_equality))
    {
        return 0.0;
    }
    // These hold for every object that can be made.
    if matches!(candidate.proposal.promise, Some(Grounds::Protocol | Grounds::Builtin | Grounds::Purity)) {
        return kind;
    }
    let lowered = |side: &Option<Value>| match side {
        Some(Value::Bytes(bytes)) => Some(String::from_utf8_lossy(bytes).to_lowercase()),
        other => other.as_ref().and_then(Value::as_str).map(str::to_lowercase),
    };
    // A collection rightly takes a member that it has already in another way than a new one.
    let is_step = ["step", "undo", "field"].iter().any(|kind| candidate.proposal.topic.starts_with(kind));
    let repeats_a_member = trial.inputs.iter().enumerate().any(|(place, own)| {
        let mut others = trial.inputs.iter().enumerate().filter(|(other, _)| *other != place);
        others.any(|(_, other)| other.contains(|part| part == own))
    });
    let is_zero = |text: String| text.contains('0') && !text.contains(|letter| ('1'..='9').contains(&letter));
    let raised_wrong_type = matches!(trial.crash.as_ref().map(|crash| &crash.outcome), Some(Outcome::Raised(error)) if error.is_one_of(&errors.wrong_type));
    let tallied = |side: &Option<Value>| {
        let mut texts = Vec::from_iter(side.as_ref()?.members()?.iter().map(expr));
        texts.sort();
        Some(texts)
    };
    let is_reordering = || tallied(&trial.source).is_some_and(|own| Some(own) == tallied(&trial.follow_up));
    let discounts = [
        // A stable sort leaves ties as they came.
        (orders_by_key(target) && is_reordering(), 0.2),
        (has_odd_option && !candidate.proposal.is_check, if trial.crash.is_none() { 0.3 } else { 0.95 }),
        (has_floats && (has(|x| x.abs() > 1e8) || trial.source.iter().any(is_extreme)), 0.2),
        // Many functions are only meant for positive numbers, and say so nowhere.
        (!keeps_content && has(|x| x < 0.0), 0.4),
        (candidate.is_directional() && has_floats && has(|x| x == 0.0), 0.6),
        (subject.is_some_and(is_blank), 0.5),
        // A constructor takes parts that do not go together, and leaves it to the methods to fail.
        (raised_wrong_type && has_object(&|own| catalog.owns(&own.class)), 0.2),
        (trial.crash.is_some() && matches!(target.kind, Kind::Operator(Op::Mul | Op::Div)), 0.2),
        // Nothing undoes a multiplication by zero, and a quotient is rounded.
        (candidate.proposal.effect == "undone" && target.kind == Kind::Operator(Op::Div), 0.2),
        (candidate.proposal.effect == "undone" && multiplies(target) && has(|x| x == 0.0), 0.2),
        (candidate.proposal.promise.is_none() && rounds(target), 0.3),
        // What is rounded to zero has no sign.
        (
            candidate.proposal.topic.starts_with("negate") && lowered(&trial.follow_up).is_some_and(is_zero),
            0.2,
        ),
        (candidate.proposal.promise.is_none() && is_step && repeats_a_member, 0.2),
        // A format may not tell the cases apart.
        (
            ["undone", "stable"].contains(&candidate.proposal.effect)
                && lowered(&trial.source).is_some()
                && lowered(&trial.source) == lowered(&trial.follow_up),
            0.2,
        ),
        (
            candidate.proposal.topic.starts_with("case")
                && trial
                    .inputs
                    .iter()
                    .filter_map(Value::as_str)
                    .any(|text| has_both_cases(text) || text.contains('\x1b')),
            0.3,
        ),
        (trial.inputs.iter().map(Value::size).sum::<usize>() > 60, 0.8),
    ];
    discounts.iter().filter(|(applies, _)| *applies).fold(kind, |score, (_, factor)| score * factor)
}
