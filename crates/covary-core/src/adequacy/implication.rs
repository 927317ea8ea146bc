//! Finds the relations that count once because one implies another. It goes by what they do and not by how they are
//! written: one implies another if it can make the same calls, and fails wherever a tampered result fails the other.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::call::{Call, Outcome};
use crate::law::{Judged, Law, Observed, Owner, Trial};
use crate::runner::{Memo, Runner};
use crate::target::Kind;
use crate::trial::judge_all;
use crate::ty::{Fit, Type};
use crate::value::Value;

/// Trials of a law on which another is compared with it, and how many of them that must apply to.
pub const SAMPLES: usize = 12;
const MIN_MATCHES: usize = 2;
const MAX_BINDINGS: usize = 200;
/// Trials that are tampered with, and members of one result that are.
const TAMPERED_TRIALS: usize = 4;
const TAMPERED_MEMBERS: usize = 6;

/// A law that holds, with the types of its variables and some of its trials.
pub struct Held<'a> {
    pub law: &'a Law,
    pub types: Vec<Type>,
    pub samples: &'a [Trial],
}

#[derive(Clone)]
enum Binding {
    Variable(usize),
    Constant(Value),
}

/// Answers the calls that it is told of, and passes others on.
struct Scripted<'a> {
    script: FxHashMap<Arc<Call>, Outcome>,
    /// The original answers to those others, which are the same every time.
    passed: &'a mut FxHashMap<Arc<Call>, Outcome>,
    inner: &'a mut dyn Runner,
}

impl Runner for Scripted<'_> {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        let new: Vec<_> = calls
            .iter()
            .filter(|call| !self.script.contains_key(*call) && !self.passed.contains_key(*call))
            .cloned()
            .collect();
        let outcomes = if new.is_empty() { vec![] } else { self.inner.run(&new) };
        self.passed.extend(new.into_iter().zip(outcomes));
        calls
            .iter()
            .map(|call| self.script.get(call).or(self.passed.get(call)).cloned().unwrap_or(Outcome::Skipped))
            .collect()
    }
}

struct Comparer<'a> {
    owner: Owner<'a>,
    runner: &'a mut dyn Runner,
    passed: FxHashMap<Arc<Call>, Outcome>,
}

/// For each law, the place of the first that it counts together with. With `by_output`, so do laws that relate their
/// outputs alike.
pub fn classes(laws: &[Held], by_output: bool, owner: Owner, runner: &mut dyn Runner) -> Vec<usize> {
    let mut comparer = Comparer { owner, runner, passed: FxHashMap::default() };
    let mut classes: Vec<usize> = (0..laws.len()).collect();
    for (a, b) in (0..laws.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let (first, second) = (classes[a].min(classes[b]), classes[a].max(classes[b]));
        let [one, other] = [a, b].map(|place| laws[place].law);
        if first != second
            && (one.spec.claim() == other.spec.claim()
                || (by_output && one.output_relation(owner.catalog) == other.output_relation(owner.catalog))
                || comparer.implies(&laws[a], &laws[b])
                || comparer.implies(&laws[b], &laws[a]))
        {
            classes.iter_mut().filter(|class| **class == second).for_each(|class| *class = first);
        }
    }
    classes
}

impl Comparer<'_> {
    fn implies(&mut self, strong: &Held, weak: &Held) -> bool {
        let bind = |bindings: &[Binding], trial: &Trial| {
            let values = bindings.iter().zip(&strong.types).map(|(binding, ty)| {
                let value = match binding {
                    Binding::Variable(place) => trial.inputs[*place].clone(),
                    Binding::Constant(value) if matches!(ty, Type::Float(_)) => Value::Float(value.as_f64()?),
                    Binding::Constant(value) => value.clone(),
                };
                ty.admits(&value, Fit::Argument, self.owner.catalog).then_some(value)
            });
            values.collect::<Option<Vec<Value>>>()
        };
        let tries: Vec<Vec<(&Trial, Vec<Value>)>> =
            bindings(strong.law, weak.law, &self.owner.catalog.targets[self.owner.id])
                .iter()
                .map(|bindings| {
                    weak.samples.iter().filter_map(|trial| Some((trial, bind(bindings, trial)?))).collect()
                })
                .collect();
        tries.into_iter().any(|bound| {
            let mut matched = Vec::new();
            for (trial, values) in bound {
                match self.judge(strong.law, &values, trial, None) {
                    Judged::Trial(own) if self.calls(&own) == self.calls(trial) => {
                        matched.push((trial, values))
                    }
                    Judged::Trial(_) => return false,
                    _ => {}
                }
            }
            matched.len() >= MIN_MATCHES.min(weak.samples.len()).max(1)
                && matched
                    .iter()
                    .take(TAMPERED_TRIALS)
                    .all(|(trial, values)| self.notices_as_much(strong.law, values, weak.law, trial))
        })
    }

    fn notices_as_much(&mut self, strong: &Law, values: &[Value], weak: &Law, trial: &Trial) -> bool {
        let fails = |judged: Judged| matches!(judged, Judged::Trial(trial) if trial.verdict.violates());
        let seen: Vec<&Observed> = trial.calls().filter(|seen| self.is_studied(seen)).collect();
        seen.into_iter().all(|seen| {
            seen.outcome.value().into_iter().flat_map(tampered).all(|result| {
                let change = Some((&seen.call, &result));
                !fails(self.judge(weak, &trial.inputs, trial, change))
                    || fails(self.judge(strong, values, trial, change))
            })
        })
    }

    /// Judges a law with the results that `trial` had, but for one.
    fn judge(
        &mut self,
        law: &Law,
        values: &[Value],
        trial: &Trial,
        change: Option<(&Arc<Call>, &Value)>,
    ) -> Judged {
        let known = trial.calls().map(|seen| (seen.call.clone(), seen.outcome.clone()));
        let script = known
            .chain(change.map(|(call, result)| (call.clone(), Outcome::Returned(result.clone()))))
            .collect();
        let mut runner = Scripted { script, passed: &mut self.passed, inner: self.runner };
        judge_all(&[(law, values)], self.owner, &mut Memo::at_scale(trial.scale), &mut runner)
            .pop()
            .unwrap_or(Judged::Pending)
    }

    /// Operators and properties other than the law's own only look at results.
    fn is_studied(&self, seen: &Observed) -> bool {
        seen.target.is_some_and(|id| {
            id == self.owner.id
                || matches!(self.owner.catalog.targets[id].kind, Kind::Function | Kind::Method)
        })
    }

    /// A default that is written out, or an integer written as a float, makes no other call.
    fn calls(&self, trial: &Trial) -> FxHashSet<(usize, Vec<Option<Value>>)> {
        let plain = |seen: &Observed| {
            let target = &self.owner.catalog.targets[seen.target?];
            let input = target.with_defaults(&target.input_of(&seen.call));
            Some((seen.target?, input.into_iter().map(|value| Some(value?.as_key())).collect()))
        };
        trial.calls().filter(|seen| self.is_studied(seen)).filter_map(plain).collect()
    }
}

/// Ways to give the variables of `strong` their values from a trial of `weak`.
fn bindings(strong: &Law, weak: &Law, target: &crate::target::Target) -> Vec<Vec<Binding>> {
    let constants = weak.literals().into_iter().flat_map(|value| {
        let negated = match &value {
            Value::Int(n) => Some(Value::Int(-n)),
            Value::Float(x) => Some(Value::Float(-x)),
            _ => None,
        };
        [Some(value), negated].into_iter().flatten()
    });
    let free =
        (0..weak.variables.len()).filter(|place| !weak.variables[*place].pooled).map(Binding::Variable);
    let free: Vec<Binding> =
        free.chain(constants.chain([-1, 2].map(Value::int)).map(Binding::Constant)).collect();
    strong.variables.iter().fold(vec![vec![]], |ways, variable| {
        let twin = weak
            .variables
            .iter()
            .position(|other| other.pooled && variable.pooled && other.param == variable.param);
        let default = variable
            .param
            .filter(|_| variable.pooled)
            .and_then(|(_, param)| target.params.get(param)?.default.clone());
        let options = match twin {
            Some(place) => vec![Binding::Variable(place)],
            None => default.map(Binding::Constant).into_iter().chain(free.iter().cloned()).collect(),
        };
        let longer = ways.iter().flat_map(|way| {
            options.iter().map(move |option| [&way[..], std::slice::from_ref(option)].concat())
        });
        longer.take(MAX_BINDINGS).collect()
    })
}

/// Results that differ from `value` in one place.
fn tampered(value: &Value) -> Vec<Value> {
    match value {
        Value::None => vec![Value::int(0)],
        Value::Bool(flag) => vec![Value::Bool(!flag)],
        Value::Int(n) => [1, -1, 1 << 40, -1 << 40].map(|step: i64| Value::Int(n + step)).into(),
        Value::Float(x) => {
            [0.01, -0.01, 1e9, -1e9].map(|step| Value::Float(x + step * (1.0 + x.abs()))).into()
        }
        Value::Str(text) => {
            [format!("{text}~"), format!("~{text}"), text.to_uppercase(), text.chars().rev().collect()]
                .map(Value::str)
                .into()
        }
        Value::Bytes(bytes) => vec![Value::Bytes([&bytes[..], b"~"].concat().into())],
        Value::Seq(kind, items) => {
            let with = |at: usize, new: Value| {
                items
                    .iter()
                    .enumerate()
                    .map(|(place, old)| if place == at { &new } else { old }.clone())
                    .collect::<Vec<_>>()
            };
            let changed = items
                .iter()
                .take(TAMPERED_MEMBERS)
                .enumerate()
                .flat_map(|(at, item)| tampered(item).into_iter().map(move |new| with(at, new)));
            let longer = items
                .last()
                .filter(|_| *kind == crate::value::SeqKind::List)
                .map(|last| [&items[..], std::slice::from_ref(last)].concat());
            changed.chain(longer).take(8 * TAMPERED_MEMBERS).map(|items| Value::seq(*kind, items)).collect()
        }
        Value::Dict(entries) => {
            let with =
                |key: &Value, new: Value| Value::dict(entries.iter().cloned().chain([(key.clone(), new)]));
            let changed = entries
                .iter()
                .take(TAMPERED_MEMBERS)
                .flat_map(|(key, item)| tampered(item).into_iter().map(move |new| with(key, new)));
            changed.take(8 * TAMPERED_MEMBERS).collect()
        }
        // It cannot be forged, so laws that make the same calls and look only at objects count once.
        Value::Object(_) => vec![],
    }
}
