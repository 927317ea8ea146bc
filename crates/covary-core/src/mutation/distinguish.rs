//! Searches for the smallest input on which a mutant differs from the original.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Map;

use super::original_calls::{OriginalCalls, alike};
use super::sequels::sequels;
use super::{Diagnosis, DistinguishingInput, Inventory, Mutant, MutantRunner};
use crate::catalog::{Fit, Input, Passing, Target, TargetId, Type};
use crate::domain::World;
use crate::evidence::to_json;
use crate::generate::{Pool, Stream};
use crate::profiling::Profile;
use crate::random::Rng;
use crate::space::scene;
use crate::trial::{complexity, simpler_inputs};
use crate::value::print::Printer;
use crate::value::{Call, Callee, Outcome, Value, Want};

/// Inputs from each of two streams: the usual one, and the one that leans on boundaries.
const INPUTS: usize = 300;
/// A spatial target has no boundary cases to wait for.
const FEW_INPUTS: usize = 60;
/// A quick search also draws only those, and tries this many variations and calls that look alike.
const FEW_VARIATIONS: usize = 90;
const FEW_LOOKALIKES: usize = 30;
const PLAIN_SCENES: usize = 12;
/// Calls made at a time while looking for a first difference.
const CHUNKS: [usize; 3] = [30, 150, usize::MAX];
/// Inputs that reach a mutant and are varied when none shows a difference, and the variations drawn of them.
const BASES: usize = 24;
const VARIATIONS: usize = 360;
/// Longer inputs make poor assertions and slow calls.
const MAX_INPUT_SIZE: usize = 400;
const MAX_RESULT_SIZE: usize = 5000;
const LOOKALIKES: usize = 120;
/// Objects whose private state differs, and the sequences of calls that are tried on them in a quick search.
const HIDDEN_OBJECTS: usize = 8;
const SEQUELS: usize = 160;
const SHRINK_ROUNDS: usize = 24;
const SHRINK_CANDIDATES: usize = 60;
const MAX_SHOWN: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Little more than the inputs that all of a target's mutants share.
    Quick,
    Deep,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub input: Input,
    /// It wants the first argument if the difference is in what the call did to that.
    pub call: Arc<Call>,
    pub original: Outcome,
    pub mutant: Outcome,
}

impl Difference {
    /// A wrong value makes a better assertion than a crash, and that a better one than a message.
    fn weight(&self) -> f64 {
        let penalty = match (&self.original, &self.mutant) {
            (Outcome::Returned(Value::Float(a)), Outcome::Returned(Value::Float(b)))
                if is_rounding(*a, *b) =>
            {
                2e3
            }
            _ if self.hidden_in().is_some() => 500.0,
            (Outcome::Returned(_), _) => 0.0,
            (original, mutant) if alike(original, mutant) => 1e3,
            _ => 20.0,
        };
        penalty + self.input.iter().flatten().map(complexity).sum::<f64>()
    }
}

fn lightest(differences: Vec<Difference>) -> Option<Difference> {
    differences.into_iter().min_by(|a, b| a.weight().total_cmp(&b.weight()))
}

/// At most so many of them, from all over.
fn spread<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let step = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(step).collect()
}

fn is_rounding(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs())
}

fn size(call: &Call) -> usize {
    // The paths of a scene's parts are long, and no choice of the search's.
    if let (Callee::Scene(_), [Value::Dict(parts)]) = (&call.callee, &call.args[..]) {
        return parts.len();
    }
    let of =
        |value: &Value| if let Value::Object(object) = value { size(&object.recipe) } else { value.size() };
    call.values().map(of).sum()
}

/// The calls of one target on the original, ready to be compared with those on any mutant.
pub struct Seeker<'a> {
    world: &'a World<'a>,
    target: &'a Target,
    id: TargetId,
    profile: &'a Profile,
    seed: u64,
    depth: Depth,
    /// Whether most calls are too slow or their results too large for more than a few.
    is_costly: bool,
    originals: OriginalCalls,
}

impl<'a> Seeker<'a> {
    /// The error, here and below, says why a worker could not take part. It says nothing about any mutant.
    pub fn new(
        world: &'a World<'a>,
        id: TargetId,
        profile: &'a Profile,
        seed: u64,
        depth: Depth,
        mutant_runner: &mut dyn MutantRunner,
    ) -> Result<Self, Outcome> {
        let mut seeker = Self {
            world,
            target: world.target(id),
            id,
            profile,
            seed,
            depth,
            is_costly: false,
            originals: OriginalCalls::default(),
        };
        let pools = [Stream::Check, Stream::Attack(0)]
            .map(|stream| Pool::new(world, id, &profile.domain, seed, stream));
        let count = if seeker.target.policy.effort.searches_further && depth == Depth::Deep {
            INPUTS
        } else {
            FEW_INPUTS
        };
        let drawn = (0..count).flat_map(|number| pools.iter().filter_map(move |pool| pool.input(number)));
        let plain: Vec<Input> =
            drawn.clone().take(PLAIN_SCENES).filter_map(scene::with_own_settings).collect();
        let calls: Vec<_> = drawn
            .chain(plain)
            .chain(profile.recorded.iter().cloned())
            .flat_map(|input| seeker.calls(&input))
            .collect();
        mutant_runner.choose(None, 0)?;
        let (first, rest) = calls.split_at(calls.len().min(CHUNKS[0]));
        let is_bulky = |result: &Value| {
            result.content().size() > MAX_RESULT_SIZE
                    || result.contains(|part| matches!(part, Value::Object(object) if object.state.as_ref().is_some_and(|state| state.too_large)))
        };
        let results = seeker.originals.add(first, mutant_runner);
        seeker.is_costly = results
            .iter()
            .filter(|outcome| outcome.is_costly() || outcome.value().is_some_and(is_bulky))
            .count()
            * 2
            > first.len();
        seeker.originals.add(if seeker.is_costly { &[] } else { rest }, mutant_runner);
        seeker.originals.close(mutant_runner);
        Ok(seeker)
    }

    fn calls(&self, input: &[Option<Value>]) -> Vec<Arc<Call>> {
        let call = self.target.call(&self.target.without_defaults(input));
        if size(&call) > MAX_INPUT_SIZE {
            return vec![];
        }
        let effect = ((self.profile.changes_first || self.target.scene.is_some()) && !call.args.is_empty())
            .then(|| call.wanting(Want::Argument(0, None)));
        let is_void =
            self.target.scene.is_some() && matches!(self.profile.returns, Type::None | Type::Unknown);
        (!is_void).then_some(call).into_iter().chain(effect).map(Arc::new).collect()
    }

    /// The recorded calls that the mutant may change, with what they came to.
    fn affected(&self, inventory: &Inventory, mutant: usize) -> Vec<&(Arc<Call>, Outcome)> {
        let calls = self
            .originals
            .affected(inventory, mutant)
            .into_iter()
            .map(|number| &self.originals.calls[number]);
        calls.filter(|(_, outcome)| matches!(outcome, Outcome::Returned(_) | Outcome::Raised(_))).collect()
    }

    /// Calls that reach the mutant and return, the simplest first, as if they made a difference. They may yet
    /// differ in what they warn of or print.
    pub fn lookalikes(&self, inventory: &Inventory, mutant: usize) -> Vec<Difference> {
        let calls = self
            .affected(inventory, mutant)
            .into_iter()
            .filter(|(call, outcome)| call.want == Want::Result && outcome.value().is_some());
        let as_difference = |(call, outcome): &(Arc<Call>, Outcome)| Difference {
            input: self.target.input_of(call),
            call: call.clone(),
            original: outcome.clone(),
            mutant: outcome.clone(),
        };
        let mut all: Vec<Difference> = calls.take(LOOKALIKES).map(as_difference).collect();
        all.sort_by(|a, b| a.weight().total_cmp(&b.weight()));
        all.truncate(if self.depth == Depth::Quick { FEW_LOOKALIKES } else { LOOKALIKES });
        all
    }

    /// Inputs that differ in one argument from some that reach the mutant, and lean on the constants beside it.
    fn variations(&self, mutant: &Mutant, reaching: &[&(Arc<Call>, Outcome)]) -> Vec<Input> {
        let domain = &self.profile.domain;
        let near = &*mutant.near;

        let bases: Vec<Input> = spread(reaching.to_vec(), BASES)
            .into_iter()
            .map(|(call, _)| self.target.with_defaults(&self.target.input_of(call)))
            .collect();
        let params: Vec<usize> =
            (0..domain.types.len()).filter(|param| domain.types[*param].is_some()).collect();
        let with = |base: usize, param: usize, value: Option<Value>| {
            let mut input = bases[base % bases.len()].clone();
            input[param] = Some(value?);
            Some(input)
        };
        if self.is_costly
            || !self.target.policy.effort.searches_further
            || bases.is_empty()
            || params.is_empty()
        {
            return vec![];
        }
        let pool = Pool::new(self.world, self.id, domain, self.seed, Stream::Attack(1)).around(near);
        let drawn = (0..VARIATIONS).filter_map(|number| {
            let base = number % bases.len();
            let param = params[number / bases.len() % params.len()];
            let old = bases[base][param].as_ref().filter(|_| number % 3 == 0);
            with(base, param, pool.value(domain.types[param].as_ref()?, old, number))
        });
        let mut rng = Rng::new(self.seed);
        let samples: Vec<String> =
            near.patterns.iter().flat_map(|pattern| [(); 6].map(|()| pattern.sample(&mut rng))).collect();
        let forms = |text: &str| {
            [
                text.into(),
                format!("a{text}"),
                format!("{text}a"),
                format!("{text}s"),
                format!("a {text} a"),
                text.to_uppercase(),
            ]
        };
        let texts = near
            .texts
            .iter()
            .map(|text| &**text)
            .chain(samples.iter().map(String::as_str))
            .flat_map(forms)
            .map(Value::str);
        let values: Vec<Value> =
            texts.chain(near.numbers.iter().flat_map(crate::generate::around)).take(VARIATIONS).collect();
        // Code that runs at start-up works on constants from elsewhere, which the target's own include.
        let known = self.target.literals.texts.iter().filter(|_| self.originals.is_loaded(mutant.site));
        let capital = |text: &str| {
            text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect::<String>()
        };
        let known =
            known.flat_map(|text| [format!("{text}a"), capital(text) + "a"]).map(Value::str).take(VARIATIONS);
        let known: Vec<(usize, Value)> =
            params.first().into_iter().flat_map(|param| known.clone().map(|text| (*param, text))).collect();
        let fits = |param: usize, value: &Value| {
            domain.types[param].as_ref().is_some_and(|ty| ty.admits(value, Fit::Drawn, self.world.catalog))
        };
        let placed = params
            .iter()
            .flat_map(|param| values.iter().filter(|value| fits(*param, value)).map(|value| (*param, value)));
        let placed = placed.flat_map(|(param, value)| {
            (0..bases.len().min(4)).map(move |turn| (turn * 7, param, value.clone()))
        });
        let all = placed
            .take(2 * VARIATIONS)
            .filter_map(|(base, param, value)| with(base, param, Some(value)))
            .chain(
                known
                    .iter()
                    .filter(|(param, text)| fits(*param, text))
                    .filter_map(|(param, text)| with(0, *param, Some(text.clone()))),
            );
        match self.depth {
            Depth::Quick => {
                spread(all.collect(), FEW_VARIATIONS).into_iter().chain(drawn.take(BASES)).collect()
            }
            Depth::Deep => all.chain(drawn).collect(),
        }
    }

    /// Code that refuses an argument is reached only from outside the domain.
    fn misfits(&self) -> Vec<Input> {
        let base = self.originals.calls.iter().find(|(_, outcome)| outcome.value().is_some());
        let Some(base) = base.map(|(call, _)| self.target.input_of(call)) else { return vec![] };
        let odd = [Value::None, Value::int(-1), Value::str(""), Value::str("a"), Value::list([])];
        let params = (usize::from(self.target.has_receiver())..base.len())
            .filter(|param| self.target.params[*param].passing != Passing::Variadic);
        let with = |param: usize, value: &Value| {
            [&base[..param], &[Some(value.clone())], &base[param + 1..]].concat()
        };
        params.flat_map(|param| odd.iter().map(move |value| with(param, value))).collect()
    }

    /// Switches to the mutant, as it was for the search, and says whether the code loads with it.
    pub fn choose(
        &self,
        inventory: &Inventory,
        mutant: usize,
        mutant_runner: &mut dyn MutantRunner,
    ) -> Result<bool, Outcome> {
        match self.originals.choose(inventory, mutant, mutant_runner) {
            Err(outcome @ Outcome::Unavailable(_)) => Err(outcome),
            loaded => Ok(loaded.is_ok()),
        }
    }

    /// `original` runs the original code while `mutant_runner` runs the mutant.
    pub fn seek(
        &self,
        inventory: &Inventory,
        mutant: usize,
        mutant_runner: &mut dyn MutantRunner,
        original: &mut dyn MutantRunner,
    ) -> Result<Option<Difference>, Outcome> {
        let about = &inventory.mutants[mutant];
        let affected = self.affected(inventory, mutant);
        let refuses =
            about.gap == Diagnosis::ErrorPath && about.entry.target.as_ref() == Some(&self.target.id);
        if (affected.is_empty() && !refuses) || !self.choose(inventory, mutant, mutant_runner)? {
            return Ok(None);
        }
        let mut rest = &affected[..];
        let mut found = Vec::new();
        for size in CHUNKS {
            let chunk = rest.split_off(..size.min(rest.len())).unwrap_or_default();
            let (calls, before): (Vec<_>, Vec<_>) = chunk.iter().copied().cloned().unzip();
            found.extend(self.differences(&calls, before, mutant_runner.run(&calls)));
            if found.iter().any(|own| own.hidden_in().is_none()) {
                break;
            }
        }
        original.choose(None, 0)?;
        if let Some(shown) = self.show_hidden(&found, mutant_runner, original) {
            return Ok(Some(shown));
        }
        let recorded = lightest(found);
        let mut compare = |inputs: Vec<Input>| {
            let mut seen = FxHashSet::default();
            let calls: Vec<_> = inputs
                .iter()
                .flat_map(|input| self.calls(input))
                .filter(|call| seen.insert(call.clone()))
                .collect();
            lightest(self.differences(&calls, original.run(&calls), mutant_runner.run(&calls)))
        };
        let first = recorded
            .or_else(|| compare(self.variations(about, &affected)))
            .or_else(|| refuses.then(|| compare(self.misfits())).flatten());
        let Some(mut best) = first else { return Ok(None) };
        for _ in 0..SHRINK_ROUNDS {
            match compare(self.simpler(&best.input)) {
                Some(smaller) if smaller.weight() < best.weight() => best = smaller,
                _ => break,
            }
        }
        Ok(Some(best))
    }

    /// The shortest sequence of calls that brings a difference out, where all those `found` lie in private state.
    fn show_hidden(
        &self,
        found: &[Difference],
        mutant_runner: &mut dyn MutantRunner,
        original: &mut dyn MutantRunner,
    ) -> Option<Difference> {
        let objects: Vec<&Value> = found.iter().map(Difference::hidden_in).collect::<Option<_>>()?;
        let pool = Pool::new(self.world, self.id, &self.profile.domain, self.seed, Stream::Search);
        let count = if self.depth == Depth::Deep { 4 * SEQUELS } else { SEQUELS };
        let count = if self.is_costly || self.target.single { 0 } else { count };
        let calls = sequels(&spread(objects, HIDDEN_OBJECTS), count, self.world, &pool);
        let as_value = |call: &Call| Value::object("", call.clone());
        let mut simplest = |calls: &[Arc<Call>]| {
            let mut shown = self.differences(calls, original.run(calls), mutant_runner.run(calls));
            shown.retain(|own| own.hidden_in().is_none() && !alike(&own.original, &own.mutant));
            let weight = |own: &Difference| {
                complexity(&as_value(&own.call)) + if own.original.value().is_some() { 0.0 } else { 20.0 }
            };
            shown.into_iter().min_by(|a, b| weight(a).total_cmp(&weight(b)))
        };
        let mut best = simplest(&calls)?;
        for _ in 0..SHRINK_ROUNDS {
            let simpler = simpler_inputs(&[as_value(&best.call)], &[Type::Unknown], self.world.catalog);
            let recipe = |values: Vec<Value>| match &values[..] {
                [Value::Object(own)] if own.recipe.callee == best.call.callee => Some(own.recipe.clone()),
                _ => None,
            };
            let Some(next) =
                simplest(&Vec::from_iter(simpler.into_iter().filter_map(recipe).take(SHRINK_CANDIDATES)))
            else {
                break;
            };
            best = next;
        }
        Some(best)
    }

    fn differences(&self, calls: &[Arc<Call>], before: Vec<Outcome>, after: Vec<Outcome>) -> Vec<Difference> {
        let differ = |(call, (original, mutant)): (&Arc<Call>, (Outcome, Outcome))| {
            let is_visible = match (&original, &mutant) {
                (Outcome::Returned(Value::Float(a)), Outcome::Returned(Value::Float(b))) if a == b => false,
                (Outcome::Raised(a), Outcome::Raised(b)) => a != b,
                (Outcome::Returned(_) | Outcome::Raised(_), Outcome::Returned(_) | Outcome::Raised(_)) => {
                    !alike(&original, &mutant)
                }
                // The mutant cannot even build an argument that the original can.
                (Outcome::Returned(_), Outcome::Unbuildable(_)) => true,
                _ => false,
            };
            let difference = is_visible.then(|| Difference {
                input: self.target.input_of(call),
                call: call.clone(),
                original,
                mutant,
            })?;
            (!self.target.single || self.as_law(&difference).is_some()).then_some(difference)
        };
        calls.iter().zip(before.into_iter().zip(after)).filter_map(differ).collect()
    }

    fn simpler(&self, input: &Input) -> Vec<Input> {
        let given: Vec<usize> = (0..input.len()).filter(|param| input[*param].is_some()).collect();
        let without = given.iter().filter(|param| self.target.params[**param].optional).map(|param| {
            let mut shorter = input.clone();
            shorter[*param] = None;
            shorter
        });
        let values: Vec<Value> = input.iter().flatten().cloned().collect();
        let types: Vec<Type> =
            given.iter().map(|param| self.profile.domain.types[*param].clone().unwrap_or_default()).collect();
        let smaller = simpler_inputs(&values, &types, self.world.catalog).into_iter().map(|values| {
            let mut changed = input.clone();
            given.iter().zip(values).for_each(|(param, value)| changed[*param] = Some(value));
            changed
        });
        without.chain(smaller).take(SHRINK_CANDIDATES).collect()
    }

    pub fn as_law(&self, difference: &Difference) -> Option<String> {
        difference.as_law(&Printer(&|path| self.world.catalog.name_in(&self.target.module, path)))
    }

    pub fn entry(&self, difference: &Difference, assertion: String) -> DistinguishingInput {
        let name = |path: &str| self.world.catalog.name_in(&self.target.module, path);
        let printer = Printer(&name);
        // A sequence may end in a call of another member.
        let catalog = self.world.catalog;
        let other =
            catalog.target_of(&difference.call).filter(|_| difference.call.callee != self.target.callee());
        let target = other.map_or(self.target, |id| &catalog.targets[id]);
        let input = target.input_of(&difference.call);
        let inputs = target.params.iter().zip(&input);
        let inputs: Map<_, _> = inputs
            .filter_map(|(param, value)| Some((param.name.clone(), to_json(value.as_ref()?, &printer))))
            .collect();
        let verb = if difference.call.want == Want::Result { "returned" } else { "left" };
        let describe = |outcome: &Outcome| {
            let text = outcome
                .value()
                .map_or_else(|| outcome.describe(), |value| format!("{verb} {}", printer.shown(value)));
            text.chars().take(MAX_SHOWN).collect()
        };
        DistinguishingInput {
            target: target.id.clone(),
            inputs,
            original: describe(&difference.original),
            mutant: if difference.original == difference.mutant
                && alike(&difference.original, &difference.mutant)
            {
                "warned of or printed something else".into()
            } else {
                describe(&difference.mutant)
            },
            assertion,
        }
    }
}
