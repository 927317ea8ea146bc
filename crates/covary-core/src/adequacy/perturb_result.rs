//! Judges a law again with one result of a trial made wrong, to see what the law would notice.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::law::{Judged, Law, Owner, Trial};
use crate::runner::{Memo, Runner};
use crate::trial::judge_all;
use crate::value::{Call, Callee, Object, Op, Outcome, SeqKind, Snapshot, Value};

/// Members of one result that are tampered with, and wrong results made from it.
const MAX_MEMBERS: usize = 32;
const MAX_WRONG: usize = 160;

/// A call, and the result that it is made to give.
pub type Change<'a> = (&'a Arc<Call>, &'a Value);

pub struct Tamperer<'a> {
    pub owner: Owner<'a>,
    runner: &'a mut dyn Runner,
    /// The true answers to calls that no trial held.
    known: FxHashMap<Arc<Call>, Outcome>,
}

struct Scripted<'a, 'b> {
    tamperer: &'a mut Tamperer<'b>,
    trial: &'a Trial,
    change: Option<Change<'a>>,
}

impl Scripted<'_, '_> {
    fn answer(&self, call: &Arc<Call>) -> Option<Outcome> {
        let is_forged = |wrong: &Value, arg: &Value| {
            matches!(arg, Value::Object(_)) && arg == wrong && arg.content() == wrong.content()
        };
        match (self.change, &call.callee, &call.args[..]) {
            (Some((changed, wrong)), ..) if changed == call => Some(Outcome::Returned(wrong.clone())),
            // A worker would build the object afresh, and so compare the true one.
            (Some((_, wrong)), Callee::Operator(op @ (Op::Eq | Op::Ne)), [a, b])
                if is_forged(wrong, a) || is_forged(wrong, b) =>
            {
                Some(Outcome::Returned(Value::Bool((a.content() == b.content()) == (*op == Op::Eq))))
            }
            _ => self
                .trial
                .calls()
                .find(|seen| seen.call == *call)
                .map(|seen| &seen.outcome)
                .or(self.tamperer.known.get(call))
                .cloned(),
        }
    }
}

impl Runner for Scripted<'_, '_> {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        let new: Vec<_> = calls.iter().filter(|call| self.answer(call).is_none()).cloned().collect();
        let outcomes = if new.is_empty() { vec![] } else { self.tamperer.runner.run(&new) };
        self.tamperer.known.extend(new.into_iter().zip(outcomes));
        calls.iter().map(|call| self.answer(call).unwrap_or(Outcome::Skipped)).collect()
    }
}

impl<'a> Tamperer<'a> {
    pub fn new(owner: Owner<'a>, runner: &'a mut dyn Runner) -> Self {
        Self { owner, runner, known: FxHashMap::default() }
    }

    /// The trial that `law` makes on `values`, with the results that `trial` had but for the `change`.
    pub fn judge(
        &mut self,
        law: &Law,
        values: &[Value],
        trial: &Trial,
        change: Option<Change>,
    ) -> Option<Trial> {
        let owner = self.owner;
        let mut memo = Memo::at_scale(trial.scale);
        match judge_all(&[(law, values)], owner, &mut memo, &mut Scripted { tamperer: self, trial, change })
            .pop()?
        {
            Judged::Trial(trial) => Some(*trial),
            _ => None,
        }
    }

    pub fn fails(&mut self, law: &Law, trial: &Trial, change: Change) -> bool {
        self.judge(law, &trial.inputs, trial, Some(change)).is_some_and(|trial| trial.verdict.violates())
    }
}

/// Results that differ from `value` in one place.
pub fn wrong_results(value: &Value) -> Vec<Value> {
    fn each<T: Clone>(parts: &[T], part: fn(&mut T) -> &mut Value) -> impl Iterator<Item = Vec<T>> {
        let with = move |at: usize| {
            wrong_results(part(&mut parts[at].clone())).into_iter().map(move |wrong| {
                let mut parts = parts.to_vec();
                *part(&mut parts[at]) = wrong;
                parts
            })
        };
        (0..parts.len().min(MAX_MEMBERS)).flat_map(with).take(MAX_WRONG)
    }
    match value {
        Value::None => vec![Value::int(0)],
        Value::Bool(flag) => vec![Value::Bool(!flag)],
        Value::Int(n) => [1, -1, 1 << 40, -1 << 40].map(|step: i64| Value::Int(n + step)).into(),
        Value::Float(x) => {
            [0.01, -0.01, 1e9, -1e9].map(|step| Value::Float(x + step * (1.0 + x.abs()))).into()
        }
        Value::Str(text) => [
            format!("{text}~"),
            format!("~{text}"),
            text.to_uppercase(),
            text.chars().rev().collect(),
            String::new(),
        ]
        .map(Value::str)
        .into(),
        Value::Bytes(bytes) => vec![Value::Bytes([&bytes[..], b"~"].concat().into())],
        Value::Seq(kind, items) => {
            let resized = items
                .split_last()
                .filter(|_| *kind != SeqKind::Tuple)
                .map(|(last, rest)| [rest.to_vec(), [items, std::slice::from_ref(last)].concat()]);
            each(items, |item| item)
                .chain(resized.into_iter().flatten())
                .map(|items| Value::seq(*kind, items))
                .collect()
        }
        Value::Dict(entries) => each(entries, |(_, value)| value).map(Value::dict).collect(),
        Value::Object(object) => {
            let Some(state) = &object.state else { return vec![] };
            let forge = |fields| {
                Value::Object(Arc::new(Object {
                    state: Some(Snapshot { fields, ..state.clone() }),
                    ..(**object).clone()
                }))
            };
            each(&state.fields, |(_, value)| value).map(forge).collect()
        }
    }
}
