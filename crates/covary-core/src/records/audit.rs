//! Classifies a pair of responses that were recorded elsewhere.

use std::cmp::Ordering;

use super::TOLERANCE;
use crate::catalog::Tolerance;
use crate::law::Verdict;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expectation {
    Invariant,
    Increase,
    Decrease,
}

impl Expectation {
    pub const ALL: [Self; 3] = [Self::Invariant, Self::Increase, Self::Decrease];

    pub fn name(self) -> &'static str {
        match self {
            Self::Invariant => "invariant",
            Self::Increase => "increase",
            Self::Decrease => "decrease",
        }
    }
}

/// Numbers that differ by no more than `tolerance` are equal.
pub fn classify(expected: Expectation, source: &Value, follow_up: &Value, tolerance: Option<f64>) -> Verdict {
    let is_empty =
        |value: &Value| *value == Value::None || value.as_str().is_some_and(|text| text.trim().is_empty());
    let is_nan = |value: &Value| value.as_f64().is_some_and(f64::is_nan);
    if is_empty(source) || is_empty(follow_up) || (is_nan(source) && is_nan(follow_up)) {
        return Verdict::Undetermined;
    }
    let is_same = same(source, follow_up, tolerance);
    match (expected, order(follow_up, source)) {
        (Expectation::Invariant, _) if is_same => Verdict::Consistent,
        (Expectation::Invariant, _) => Verdict::FalseInvariance,
        (_, Some(Ordering::Equal)) => Verdict::FalseSensitivity,
        _ if is_same => Verdict::FalseSensitivity,
        (_, None) => Verdict::Undetermined,
        (Expectation::Increase, Some(Ordering::Greater)) | (Expectation::Decrease, Some(Ordering::Less)) => {
            Verdict::Consistent
        }
        _ => Verdict::WrongDirection,
    }
}

fn same(a: &Value, b: &Value, tolerance: Option<f64>) -> bool {
    match (a, b, a.as_f64().zip(b.as_f64())) {
        (Value::Bool(_), ..) | (_, Value::Bool(_), _) => a == b,
        (Value::Int(m), Value::Int(n), _) if tolerance.is_none() => m == n,
        (.., Some((x, y))) => {
            Tolerance { absolute: tolerance.map(|most| most * (1.0 + 1e-9)), ..TOLERANCE }.accepts(x, y)
        }
        (Value::Seq(_, xs), Value::Seq(_, ys), _) => {
            xs.len() == ys.len() && xs.iter().zip(ys.iter()).all(|(x, y)| same(x, y, tolerance))
        }
        (Value::Dict(xs), Value::Dict(ys), _) => {
            xs.len() == ys.len()
                && xs.iter().all(|(key, x)| ys.iter().any(|(other, y)| other == key && same(x, y, tolerance)))
        }
        _ => a == b,
    }
}

/// Of numbers by size, and of lists by which holds the other. Labels have no order.
fn order(a: &Value, b: &Value) -> Option<Ordering> {
    let within = |xs: &[Value], ys: &[Value]| {
        let have: rustc_hash::FxHashSet<Value> = ys.iter().map(Value::as_key).collect();
        xs.iter().all(|x| have.contains(&x.as_key()))
    };
    match (a, b) {
        (Value::Int(m), Value::Int(n)) => Some(m.cmp(n)),
        (Value::Seq(_, xs), Value::Seq(_, ys)) => match (within(xs, ys), within(ys, xs)) {
            (false, false) => None,
            (inside, around) => Some(around.cmp(&inside)),
        },
        _ => a.as_f64()?.partial_cmp(&b.as_f64()?),
    }
}
