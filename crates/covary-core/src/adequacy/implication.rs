//! Which relations count. It goes by what they do and not by how they are written: one implies another if every wrong
//! result that fails the other fails it too, and of a set of relations only as many count as imply none of the rest.

use std::collections::{BTreeMap, BTreeSet};

use super::perturb_result::{Tamperer, wrong_results};
use crate::catalog::{Fit, Input, Kind, TargetId, Type};
use crate::law::{Law, Observed, Owner, Trial};
use crate::runner::Runner;
use crate::value::Value;

/// Trials of a law that are kept for this, how many of those that notice anything are used, and how many of them
/// another law must apply to.
pub const SAMPLES: usize = 12;
const TELLING_SAMPLES: usize = 6;
const MIN_MATCHES: usize = 2;
const MAX_BINDINGS: usize = 200;

/// A law that holds, with the types of its variables and some of its trials.
pub struct Held<'a> {
    pub law: &'a Law,
    pub types: Vec<Type>,
    pub samples: &'a [Trial],
}

/// A call, whether or not its defaults are written out or its integers are floats.
type Key = (TargetId, Input, crate::value::Want);

/// A trial, and the wrong results that fail it.
struct Telling<'a> {
    trial: &'a Trial,
    noticed: Vec<(Key, Value)>,
}

/// Where a variable of one law gets its value in a trial of another.
#[derive(Clone)]
enum Binding {
    Variable(usize),
    Constant(Value),
    /// How the follow-up's argument differs from the source's.
    Step(fn(f64, f64) -> f64),
}

#[derive(Default)]
pub struct Counting {
    /// The laws that can count, by their numbers, the strongest first.
    laws: Vec<usize>,
    /// Those that no wrong result fails.
    pub idle: Vec<usize>,
    /// Pairs of a law and one that it implies, or that relates its outputs alike where that matters.
    pub overlaps: BTreeSet<(usize, usize)>,
    chosen: BTreeMap<Vec<usize>, Vec<usize>>,
}

impl Counting {
    pub fn new(held: &BTreeMap<usize, Held>, by_output: bool, owner: Owner, runner: &mut dyn Runner) -> Self {
        let mut tamperer = Tamperer::new(owner, runner);
        let mut counting = Self::default();
        let telling: BTreeMap<usize, Vec<Telling>> =
            held.iter().map(|(number, law)| (*number, telling(law, &mut tamperer))).collect();
        // An object may hide what is wrong with it behind a method, which no tampering reaches.
        let is_opaque = |law: &Held| {
            law.samples
                .iter()
                .flat_map(Trial::calls)
                .filter_map(|seen| seen.outcome.value())
                .any(|result| matches!(result, Value::Object(_)))
        };
        (counting.idle, counting.laws) =
            held.keys().partition(|number| telling[number].is_empty() && !is_opaque(&held[number]));
        for (strong, weak) in counting.laws.iter().flat_map(|a| counting.laws.iter().map(move |b| (*a, *b))) {
            let one = held[&strong].law;
            let other = held[&weak].law;
            if strong != weak
                && !counting.overlaps.contains(&(weak, strong))
                && (one.spec.claim() == other.spec.claim()
                    || (by_output
                        && one.output_relation(owner.catalog) == other.output_relation(owner.catalog))
                    || implies(&held[&strong], other, &telling[&weak], &mut tamperer))
            {
                counting.overlaps.insert((strong, weak));
            }
        }
        counting.laws.sort_by_key(|law| counting.overlaps.iter().filter(|(_, weak)| weak == law).count());
        counting
    }

    pub fn laws(&self) -> &[usize] {
        &self.laws
    }

    /// The most of these laws that do not overlap. So no law that is added can lower the count.
    pub fn distinct(&mut self, is_present: impl Fn(usize) -> bool) -> &[usize] {
        let present = self.laws.iter().copied().filter(|law| is_present(*law)).collect();
        let overlaps = &self.overlaps;
        let clash = |a: usize, b: usize| overlaps.contains(&(a, b)) || overlaps.contains(&(b, a));
        self.chosen.entry(present).or_insert_with_key(|present| independent(present, &clash))
    }
}

/// Some largest set holds the law with fewest clashes, or one of those that it clashes with.
fn independent(laws: &[usize], clash: &impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let near = |law: usize| {
        laws.iter().copied().filter(|other| *other == law || clash(law, *other)).collect::<Vec<_>>()
    };
    let Some(mut options) = laws.iter().map(|law| near(*law)).min_by_key(Vec::len) else { return vec![] };
    if options.iter().all(|law| near(*law) == options) {
        options.truncate(1);
    }
    let with = |law: usize| {
        let rest: Vec<usize> =
            laws.iter().copied().filter(|other| *other != law && !clash(law, *other)).collect();
        [vec![law], independent(&rest, clash)].concat()
    };
    options.into_iter().rev().map(with).max_by_key(Vec::len).unwrap_or_default()
}

/// Other than the law's own, properties only look at results, and constructors only build inputs.
fn key(seen: &Observed, owner: Owner) -> Option<Key> {
    let (id, target) = seen.target.map(|id| (id, &owner.catalog.targets[id]))?;
    let input =
        target.with_defaults(&target.input_of(&seen.call)).into_iter().map(|value| Some(value?.as_key()));
    (id == owner.id || !matches!(target.kind, Kind::Property | Kind::Constructor))
        .then(|| (id, input.collect(), seen.call.want.clone()))
}

fn telling<'a>(held: &Held<'a>, tamperer: &mut Tamperer) -> Vec<Telling<'a>> {
    let owner = tamperer.owner;
    let tell = |trial: &'a Trial| {
        let mut noticed = Vec::new();
        let mut done = Vec::new();
        for (seen, key) in trial.calls().filter_map(|seen| Some((seen, key(seen, owner)?))) {
            if done.contains(&key) {
                continue;
            }
            let alike = held
                .samples
                .iter()
                .flat_map(Trial::calls)
                .filter(|other| (other.target, &other.call.want) == (seen.target, &seen.call.want));
            let borrowed = alike.step_by(2).filter_map(|other| other.outcome.value().cloned()).take(SAMPLES);
            let wrong = seen.outcome.value().into_iter().flat_map(wrong_results).chain(borrowed);
            noticed.extend(
                wrong
                    .filter(|wrong| tamperer.fails(held.law, trial, (&seen.call, wrong)))
                    .map(|wrong| (key.clone(), wrong)),
            );
            done.push(key);
        }
        (!noticed.is_empty()).then_some(Telling { trial, noticed })
    };
    held.samples.iter().filter_map(tell).take(TELLING_SAMPLES).collect()
}

fn implies(strong: &Held, weak: &Law, telling: &[Telling], tamperer: &mut Tamperer) -> bool {
    let owner = tamperer.owner;
    bindings(strong.law, weak, owner).iter().any(|bindings| {
        let mut matched = 0;
        for Telling { trial, noticed } in telling {
            let values =
                bindings.iter().zip(&strong.types).map(|(binding, ty)| binding.value(trial, ty, owner));
            let Some(own) = values
                .collect::<Option<Vec<_>>>()
                .and_then(|values| tamperer.judge(strong.law, &values, trial, None))
            else {
                continue;
            };
            let calls: Vec<_> =
                own.calls().filter_map(|seen| Some((key(seen, owner)?, &seen.call))).collect();
            let twin = |key: &Key| calls.iter().find(|(other, _)| other == key).map(|(_, call)| *call);
            if noticed.iter().any(|(key, _)| twin(key).is_none())
                || !noticed.iter().all(|(key, wrong)| {
                    twin(key).is_some_and(|call| tamperer.fails(strong.law, &own, (call, wrong)))
                })
            {
                return false;
            }
            // If it rests on a further call, a fault could move that call too, and so get past it.
            let shared: Vec<Key> = trial.calls().filter_map(|seen| key(seen, owner)).collect();
            let mut further =
                own.calls().filter(|seen| key(seen, owner).is_some_and(|key| !shared.contains(&key)));
            let matters = |seen: &Observed| match seen.outcome.value() {
                None | Some(Value::Object(_)) => true,
                Some(result) => wrong_results(result)
                    .iter()
                    .any(|wrong| tamperer.fails(strong.law, &own, (&seen.call, wrong))),
            };
            if !strong.law.is_conjunction() && further.any(matters) {
                return false;
            }
            matched += 1;
        }
        matched >= MIN_MATCHES.min(telling.len()).max(1)
    })
}

impl Binding {
    fn value(&self, trial: &Trial, ty: &Type, owner: Owner) -> Option<Value> {
        let value = match self {
            Self::Variable(place) => trial.inputs[*place].clone(),
            Self::Constant(value) => value.clone(),
            Self::Step(step) => {
                let source = &trial.source_call.as_ref()?.call;
                let others = trial.calls().filter(|seen| seen.target == Some(owner.id));
                let (before, after) =
                    others.flat_map(|seen| source.values().zip(seen.call.values())).find(|(a, b)| a != b)?;
                Value::Float(step(before.as_f64()?, after.as_f64()?)).as_key()
            }
        };
        let value = value.as_f64().filter(|_| matches!(ty, Type::Float(_))).map_or(value, Value::Float);
        // Past this, a float no longer holds the step exactly.
        let is_exact = !matches!(self, Self::Step(_))
            || trial.inputs.iter().chain([&value]).filter_map(Value::as_f64).all(|x| x.abs() < 1e15);
        (is_exact && ty.admits(&value, Fit::Argument, owner.catalog)).then_some(value)
    }
}

/// Ways to give the variables of `strong` their values from a trial of `weak`.
fn bindings(strong: &Law, weak: &Law, owner: Owner) -> Vec<Vec<Binding>> {
    let variables =
        (0..weak.variables.len()).filter(|place| !weak.variables[*place].pooled).map(Binding::Variable);
    let steps: [fn(f64, f64) -> f64; 3] = [|a, b| b - a, |a, b| a - b, |a, b| b / a];
    let constants = weak.literals().into_iter().chain([-1, 2].map(Value::int)).map(Binding::Constant);
    let free: Vec<Binding> = variables.chain(constants).chain(steps.map(Binding::Step)).collect();
    let params = &owner.catalog.targets[owner.id].params;
    strong.variables.iter().fold(vec![vec![]], |ways, variable| {
        let twin = weak
            .variables
            .iter()
            .position(|other| other.pooled && variable.pooled && other.param == variable.param);
        let default = variable
            .param
            .filter(|_| variable.pooled)
            .and_then(|(_, param)| params.get(param)?.default.clone());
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
