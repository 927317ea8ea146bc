//! Equality and order as laws mean them: with a tolerance on floats, and a class's own say on objects.

use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::FromPrimitive;
use rustc_hash::FxHashMap;

use super::eval::{Eval, Evaluator, Stop, fail};
use crate::catalog::{Inputs, Tolerance};
use crate::value::{Call, Callee, Grid, Object, Op, Outcome, SeqKind, Snapshot, Value};

/// The error in a result that should be zero, for inputs and results of about 1.
const NOISE: f64 = 1e-12;
/// The same for a sum of products, as in an area or a variance, which grows with the square of the inputs.
const PRODUCT_NOISE: f64 = 1e-15;
/// In the gate, floats must agree this much more closely than they will have to later, so that a relation has
/// room on other inputs: under the default tolerance, and under a stated one.
const DEFAULT_MARGIN: f64 = 0.002;
const STATED_MARGIN: f64 = 0.05;

/// Single precision has seven digits, and a direction between nearby points or an arc cosine loses three of them.
const SINGLE_NOISE: f64 = 5e-4;
const SINGLE_ROUNDING: f64 = 4e-6;
const SINGLE_MARGIN: f64 = 0.1;

/// Whether two answers to one call are equal, under `tolerance` or else the target's own.
pub fn agree(
    a: &Value,
    b: &Value,
    tolerance: Option<Tolerance>,
    in_any_order: bool,
    owner: super::Owner,
) -> bool {
    let mut memo = crate::runner::Memo::at_scale(1.0);
    let mut evaluator = Evaluator::new(owner, &mut memo, &[], 0);
    evaluator.tolerance = tolerance.or(owner.catalog.targets[owner.id].tolerance);
    let answer = match a.members().zip(b.members()).filter(|_| in_any_order) {
        Some((a, b)) => evaluator.missing(a, b).map(|lacking| lacking.is_empty() && a.len() == b.len()),
        None => evaluator.equal(a, b),
    };
    a == b || answer.unwrap_or(false)
}

/// Whether all hold. One that is plainly false settles it, even if another cannot be decided.
pub(super) fn all(results: impl Iterator<Item = Eval<bool>>) -> Eval<bool> {
    let mut stopped: Option<Stop> = None;
    for result in results {
        match result {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(stop) => stopped = Some(stopped.map_or(stop.clone(), |earlier| earlier.or(stop))),
        }
    }
    stopped.map_or(Ok(true), Err)
}

impl Evaluator<'_> {
    fn close(&self, a: f64, b: f64) -> Eval<bool> {
        self.all_close(&[a], &[b])
    }

    /// The coordinates of a vector share one tolerance, which goes by the largest of them.
    pub(super) fn all_close(&self, left: &[f64], right: &[f64]) -> Eval<bool> {
        let size = left.iter().chain(right).fold(0.0, |size: f64, x| size.max(x.abs()));
        all(left.iter().zip(right).map(|(a, b)| {
            if a.is_nan() && b.is_nan() {
                return if self.in_grid.is_some() { Ok(true) } else { fail("both sides are NaN") };
            }
            let Tolerance { relative, absolute } = self.tolerance_for(*a, *b);
            Ok(Tolerance { relative, absolute: absolute.map(|absolute| absolute.max(relative * size)) }
                .accepts(*a, *b))
        }))
    }

    pub(super) fn tolerance_for(&self, a: f64, b: f64) -> Tolerance {
        let single = self.owner.catalog.targets[self.owner.id].single || self.in_grid == Some(true);
        let usual = if single { Tolerance::SINGLE } else { self.policy().tolerance };
        let Tolerance { relative, absolute } = self.tolerance.unwrap_or(usual);
        // Where all of a target's results are tiny, tiny differences are real ones.
        let noise = match single {
            true => SINGLE_NOISE.max(SINGLE_ROUNDING * self.magnitude),
            false => (NOISE * self.magnitude).max(PRODUCT_NOISE * self.magnitude.min(1e5).powi(2)),
        } * if a == 0.0 || b == 0.0 { 1.0 } else { self.result_scale() };
        let margin = match (self.owner.gating, self.tolerance) {
            (false, _) => 1.0,
            _ if single => SINGLE_MARGIN,
            (true, None) => DEFAULT_MARGIN,
            (true, Some(_)) => STATED_MARGIN,
        };
        Tolerance { relative: relative * margin, absolute: Some(absolute.unwrap_or(noise) * margin) }
    }

    pub fn compare(&mut self, op: Op, left: &Value, right: &Value) -> Eval<bool> {
        let is_object = |value: &Value| matches!(value, Value::Object(_));
        let overloaded = || matches!(left, Value::Object(object) if self.owner.catalog.operator(op, Some(&object.class), None).is_some());
        match (op, left, right) {
            (Op::Eq, ..) => self.equal(left, right),
            (Op::Ne, ..) if !overloaded() => Ok(!self.equal(left, right)?),
            (Op::Le | Op::Lt, Value::Seq(SeqKind::Set, a), Value::Seq(SeqKind::Set, b))
            | (Op::Ge | Op::Gt, Value::Seq(SeqKind::Set, b), Value::Seq(SeqKind::Set, a)) => {
                Ok(self.missing(a, b)?.is_empty() && (matches!(op, Op::Le | Op::Ge) || a.len() < b.len()))
            }
            _ if op != Op::Ne && Grid::of(left).or(Grid::of(right)).is_some() => {
                self.each_compares(op, left, right)
            }
            _ if is_object(left) || is_object(right) => {
                let answer = self.ask(op, left, right)?;
                Ok(answer || (matches!(op, Op::Le | Op::Ge) && self.differ_by_rounding(left, right)?))
            }
            _ => Ok(match (op, self.order(left, right)?) {
                (Op::Lt, order) => order.is_lt(),
                (Op::Gt, order) => order.is_gt(),
                (Op::Le, Ordering::Less) | (Op::Ge, Ordering::Greater) | (_, Ordering::Equal) => true,
                _ => self.equal(left, right)?,
            }),
        }
    }

    /// Lets the objects' own classes compare them.
    fn ask(&mut self, op: Op, left: &Value, right: &Value) -> Eval<bool> {
        let seen = self.observe(Call::new(Callee::Operator(op), vec![left.clone(), right.clone()]));
        match seen {
            Err(Stop::Discard(super::Discard::Misfit)) if op == Op::Eq => Ok(false),
            Ok(ref seen)
                if left.type_name() != right.type_name() && matches!(seen.outcome, Outcome::Raised(_)) =>
            {
                if op == Op::Eq {
                    Ok(false)
                } else {
                    fail(format!("{} and {} have no order", left.type_name(), right.type_name()))
                }
            }
            _ => {
                let answer = self.value_of(seen?)?;
                self.truth(&answer)
            }
        }
    }

    /// The exact order, with no tolerance.
    pub fn order(&mut self, left: &Value, right: &Value) -> Eval<Ordering> {
        self.spend(1)?;
        match (left, right) {
            (Value::Int(a), Value::Int(b)) => Ok(a.cmp(b)),
            (Value::Str(a), Value::Str(b)) => Ok(a.cmp(b)),
            (Value::Bytes(a), Value::Bytes(b)) => Ok(a.cmp(b)),
            (Value::Seq(j, a), Value::Seq(k, b)) if j == k && *j != SeqKind::Set => {
                for (x, y) in a.iter().zip(b.iter()).filter(|(x, y)| x != y) {
                    let order = self.order(x, y)?;
                    if order.is_ne() {
                        return Ok(order);
                    }
                }
                Ok(a.len().cmp(&b.len()))
            }
            (Value::Object(_), _) | (_, Value::Object(_)) => Ok(
                match super::eval::gather(
                    [(left, right), (right, left)].into_iter().map(|(a, b)| self.ask(Op::Lt, a, b)),
                )?[..]
                {
                    [true, _] => Ordering::Less,
                    [_, true] => Ordering::Greater,
                    _ => Ordering::Equal,
                },
            ),
            (Value::Int(n), Value::Float(x)) if x.abs() > 1e15 && x.is_finite() => {
                Ok(n.cmp(&BigInt::from_f64(*x).unwrap_or_default()))
            }
            (Value::Float(x), Value::Int(_)) if x.abs() > 1e15 && x.is_finite() => {
                self.order(right, left).map(Ordering::reverse)
            }
            _ => match left.as_f64().zip(right.as_f64()) {
                Some((a, b)) => a.partial_cmp(&b).map_or_else(|| fail("NaN has no order"), Ok),
                None => fail(format!("{} and {} have no order", left.type_name(), right.type_name())),
            },
        }
    }

    pub fn equal(&mut self, left: &Value, right: &Value) -> Eval<bool> {
        self.spend(1)?;
        match (left, right) {
            (Value::Int(a), Value::Int(b))
                if a == b || self.tolerance.is_none() || !self.policy().has_one_kind_of_number =>
            {
                Ok(a == b)
            }
            (Value::Seq(SeqKind::Set, a), Value::Seq(SeqKind::Set, b)) => {
                Ok(a.len() == b.len() && self.missing(a, b)?.is_empty())
            }
            (Value::Seq(j, a), Value::Seq(k, b)) => Ok(j == k
                && a.len() == b.len()
                && all(a.iter().zip(b.iter()).map(|(x, y)| self.equal(x, y)))?),
            (Value::Dict(a), Value::Dict(b)) => {
                let pairs = |entries: &[(Value, Value)]| {
                    entries.iter().map(|(k, v)| Value::tuple([k.clone(), v.clone()])).collect::<Vec<_>>()
                };
                let in_step = a.iter().zip(b.iter()).all(|(x, y)| x.0 == y.0);
                Ok(a.len() == b.len()
                    && if in_step {
                        all(a.iter().zip(b.iter()).map(|(x, y)| self.equal(&x.1, &y.1)))?
                    } else {
                        self.missing(&pairs(a), &pairs(b))?.is_empty()
                    })
            }
            (Value::Str(a), Value::Str(b)) if a != b && self.policy().inputs == Inputs::Spatial => {
                Ok(super::spatial::differ_in_last_digit(a, b))
            }
            (Value::Object(_), _) | (_, Value::Object(_)) => self.objects_equal(left, right),
            _ => match left.as_f64().zip(right.as_f64()) {
                Some((a, b)) => self.close(a, b),
                None => Ok(left == right),
            },
        }
    }

    fn both_built(&mut self, left: &Value, right: &Value) -> Eval<Vec<Value>> {
        super::eval::gather([left, right].into_iter().map(|value| match value {
            Value::Object(object) => self.built(object),
            plain => Ok(plain.clone()),
        }))
    }

    fn objects_equal(&mut self, left: &Value, right: &Value) -> Eval<bool> {
        if let Some(answer) = self.spatially_equal(left, right) {
            return answer;
        }
        let pair = self.both_built(left, right)?;
        if pair.iter().any(|value| matches!(value, Value::Object(object) if object.state.is_none())) {
            return self.spatially_equal(&pair[0], &pair[1]).unwrap_or(Ok(pair[0] == pair[1]));
        }
        let states = [state(&pair[0]), state(&pair[1])];
        if let Some(why) = states.iter().flatten().find_map(|state| state.opaque.as_ref()) {
            return fail(format!("{why} cannot be compared"));
        }
        match states {
            [None, None] => self.equal(&pair[0], &pair[1]),
            _ if matches!(pair[..], [Value::None, _] | [_, Value::None]) => Ok(false),
            _ if pair.iter().all(|side| side.members().is_some())
                && pair.iter().any(|side| Grid::of(side).is_some()) =>
            {
                self.grids_equal(&pair[0], &pair[1])
            }
            [Some(one), Some(_)]
                if one.own_equality
                    && self.may_trust_snapshots()
                    && pair[0].content() == pair[1].content() =>
            {
                Ok(true)
            }
            _ if states.iter().flatten().any(|state| state.own_equality) => {
                Ok(self.ask(Op::Eq, &pair[0], &pair[1])? || self.differ_by_rounding(&pair[0], &pair[1])?)
            }
            _ => self.snapshots_equal(&pair[0], &pair[1]),
        }
    }

    /// Whether objects that are the same in every part may be taken for equal, which saves a call. The gate also tries
    /// a law as `check` does, so a class that thinks otherwise still refutes it.
    fn may_trust_snapshots(&self) -> bool {
        self.owner.gating
            && !matches!(
                self.owner.catalog.targets[self.owner.id].callee(),
                Callee::Operator(Op::Eq | Op::Ne)
            )
    }

    /// Whether only the floats in two objects differ, and those within the tolerance.
    fn differ_by_rounding(&mut self, left: &Value, right: &Value) -> Eval<bool> {
        let pair = self.both_built(left, right)?;
        let number = |value: &Value| value.as_f64().or_else(|| state(value)?.number);
        if let Some((a, b)) = number(&pair[0]).zip(number(&pair[1])) {
            let inexact =
                self.tolerance.is_some() || pair.iter().any(|value| matches!(value, Value::Float(_)));
            return Ok((inexact || a.is_nan()) && self.close(a, b)?);
        }
        let contents = [pair[0].content(), pair[1].content()];
        let has_floats =
            contents.iter().any(|content| content.contains(|part| matches!(part, Value::Float(_))));
        Ok(has_floats && contents[0] != contents[1] && self.equal(&contents[0], &contents[1])?)
    }

    fn snapshots_equal(&mut self, left: &Value, right: &Value) -> Eval<bool> {
        match (left, right) {
            (Value::Object(a), Value::Object(b)) if a.class == b.class => self.states_equal(a, b),
            _ => match left.members().zip(right.members()) {
                Some((a, b)) => self.equal(&Value::list(a.iter().cloned()), &Value::list(b.iter().cloned())),
                None => Ok(false),
            },
        }
    }

    fn states_equal(&mut self, left: &Arc<Object>, right: &Arc<Object>) -> Eval<bool> {
        let (Some(a), Some(b)) = (&left.state, &right.state) else { return Ok(false) };
        if a.fields.len() != b.fields.len() || a.items.is_some() != b.items.is_some() {
            return Ok(false);
        }
        let fields = a.fields.iter().map(|(name, value)| (value, right.field(name)));
        let parts = a.items.iter().map(|items| (items, b.items.as_ref())).chain(fields);
        all(parts.map(|(x, y)| match (state(x).and_then(|state| state.opaque.as_ref()), y) {
            // A lock or a callback that both hold says nothing about whether they differ.
            (Some(_), Some(y)) if x.type_name() == y.type_name() => Ok(true),
            (_, Some(y)) => self.equal(x, y),
            (_, None) => Ok(false),
        }))
    }

    /// The members of `wanted` that `have` lacks, counting repeats.
    pub fn missing(&mut self, wanted: &[Value], have: &[Value]) -> Eval<Vec<Value>> {
        self.spend(wanted.len() + have.len())?;
        let mut places: FxHashMap<&Value, Vec<usize>> = FxHashMap::default();
        have.iter().enumerate().for_each(|(place, item)| places.entry(item).or_default().push(place));
        let mut used = vec![false; have.len()];
        let unmatched: Vec<&Value> = wanted
            .iter()
            .filter(|item| places.get_mut(item).and_then(Vec::pop).map(|place| used[place] = true).is_none())
            .collect();
        let mut lacking = Vec::new();
        for item in unmatched {
            let free: Vec<usize> = (0..have.len()).filter(|place| !used[*place]).collect();
            let matches = super::eval::gather(free.iter().map(|place| self.equal(item, &have[*place])))?;
            match matches.iter().position(|matched| *matched) {
                Some(found) => used[free[found]] = true,
                None => lacking.push(item.clone()),
            }
        }
        Ok(lacking)
    }

    pub fn has_member(&mut self, members: &[Value], member: &Value) -> Eval<bool> {
        Ok(self.missing(std::slice::from_ref(member), members)?.is_empty())
    }
}

fn state(value: &Value) -> Option<&Snapshot> {
    match value {
        Value::Object(object) => object.state.as_ref(),
        _ => None,
    }
}
