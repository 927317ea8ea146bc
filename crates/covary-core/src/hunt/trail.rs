//! The calls of a hunt: the known inputs, each option and each empty value in turn, and then edits of whatever reached
//! new code.

use std::collections::BTreeSet;
use std::mem::discriminant;

use super::edits::{Editor, emptied, somewhere};
use super::extremes::extremes;
use super::judge::Judge;
use super::vouching::Vouching;
use crate::accident::Accident;
use crate::adequacy::{Explorer, Found};
use crate::catalog::{Fit, Input, Literals, Target, Type};
use crate::domain::Domain;
use crate::gate::Gate;
use crate::generate::{Pool, Stream, with_odd_letters};
use crate::profiling::Profiles;
use crate::random::Rng;
use crate::runner::Runner;
use crate::value::Value;

/// Inputs that are drawn, that try the options, that make up a round of edits, and that are of the wrong type.
const DRAWS: usize = 80;
const CROSSINGS: usize = 400;
const ROUND: usize = 100;
const MISFITS: usize = 300;
const MISFIT_PARENTS: usize = 8;
const MAX_ROUNDS: usize = 60;
/// It ends after two rounds without progress, and one more for so many inputs that reached new code.
const FINDS_PER_ROUND: usize = 5;
const MAX_PATIENCE: usize = 16;
/// Large code is where accidents are, so a call may cost this many times more than a trial before fewer are made.
const LEEWAY: usize = 6;
const VALUES_PER_OPTION: usize = 4;
const MAX_SIZE: usize = 1500;
const MAX_KEPT: usize = 1500;
/// The ends of common ranges.
const LIMITS: [f64; 12] = [0.0, 1.0, 2.0, 12.0, 24.0, 60.0, 90.0, 100.0, 180.0, 256.0, 360.0, 1000.0];

#[derive(Default)]
pub struct Hunted {
    pub accidents: Vec<Accident>,
    /// Inputs that it may be given and takes, with those first that reached new code.
    pub accepted: Vec<Input>,
}

struct Trail<'a> {
    target: &'a Target,
    literals: &'a Literals,
    /// Probes that half of the edits start from, once any input has reached one.
    focus: BTreeSet<usize>,
    explorer: Explorer<'a>,
    vouching: Vouching<'a>,
    /// For each parameter.
    leaves: Vec<Vec<Value>>,
    rng: Rng,
}

/// `pioneers` are inputs that are known to reach different code. The runner's code may have probes.
pub fn hunt(gate: &Gate, profiles: &Profiles, pioneers: &[Input], runner: &mut dyn Runner) -> Hunted {
    let target = gate.world.target(gate.id);
    let domain = widened(target, &gate.profile.domain);
    let mut trail = Trail::new(gate, profiles, &domain, &target.literals, runner);
    let recorded = trail.follow(pioneers);
    let fitting = trail.explorer.found.len();
    let misfits = trail.misfits();
    trail.try_all(misfits, trail.afford(MISFITS));
    let extremes = trail.extremes();
    trail.try_all(extremes, trail.afford(CROSSINGS));

    let Trail { mut explorer, mut vouching, .. } = trail;
    let found = &explorer.found[..fitting];
    let is_accepted = |found: &&Found| found.outcome.value().is_some() && vouching.allows_all(&found.input);
    let pioneers = explorer.parents.iter().filter_map(|place| found.get(*place));
    let accepted =
        pioneers.chain(&found[..recorded]).chain(found[recorded..].iter().rev()).filter(is_accepted);
    let accepted: Vec<Input> = accepted.take(MAX_KEPT).map(|own| own.input.clone()).collect();
    found
        .iter()
        .filter(|own| own.outcome.value().is_some())
        .for_each(|own| vouching.note_accepted(&own.input));
    let found = std::mem::take(&mut explorer.found);
    let judge = Judge::new(gate, &vouching, &found, recorded);
    Hunted { accidents: judge.accidents(explorer.runner), accepted }
}

/// The calls of a hunt that leans on these constants, and on inputs that reach the probes in `focus`. They are all such as
/// the target may be given.
pub(crate) fn roam(
    gate: &Gate,
    profiles: &Profiles,
    literals: &Literals,
    focus: &BTreeSet<usize>,
    runner: &mut dyn Runner,
) -> Vec<Found> {
    let domain = widened(gate.world.target(gate.id), &gate.profile.domain);
    let mut trail = Trail { focus: focus.clone(), ..Trail::new(gate, profiles, &domain, literals, runner) };
    let attack =
        Pool::new(gate.world, gate.id, &domain, gate.budget.seed, Stream::Attack(0)).around(literals);
    let count = trail.afford(attack.sweep_length().clamp(ROUND, CROSSINGS));
    let recorded = trail.follow(&Vec::from_iter((0..count).filter_map(|number| attack.input(number))));
    let extremes = trail.extremes();
    trail.try_all(extremes, trail.afford(CROSSINGS));
    let fitting = trail.explorer.found.len();
    let empties = trail.empty_options();
    trail.try_all(empties, CROSSINGS);
    let Trail { explorer, vouching, .. } = trail;
    let is_fair = |(place, own): &(usize, Found)| {
        *place < recorded
            || vouching.allows_all(&own.input)
            || (*place >= fitting && own.outcome.value().is_some())
    };
    explorer.found.into_iter().enumerate().filter(is_fair).map(|(_, own)| own).collect()
}

/// With the kinds of plain value that a hint allows or the body tests for, though profiling saw none of them accepted.
fn widened(target: &Target, domain: &Domain) -> Domain {
    let mut wide = domain.clone();
    for (param, ty) in target.params.iter().zip(&mut wide.types) {
        let Some(ty) = ty else { continue };
        let is_lacking = |hinted: &&Type| {
            matches!(hinted, Type::None | Type::Bytes(_))
                && !ty.alternatives().iter().any(|own| discriminant(own) == discriminant(hinted))
        };
        let lacking: Vec<Type> =
            param.ty.alternatives().iter().chain(&param.described).filter(is_lacking).cloned().collect();
        *ty = Type::union([ty.clone()].into_iter().chain(lacking));
    }
    wide
}

impl<'a> Trail<'a> {
    fn new(
        gate: &'a Gate,
        profiles: &'a Profiles,
        domain: &'a Domain,
        literals: &'a Literals,
        runner: &'a mut dyn Runner,
    ) -> Self {
        let target = gate.world.target(gate.id);
        Self {
            target,
            literals,
            focus: BTreeSet::new(),
            explorer: Explorer::new(gate.world, gate.owner(domain), literals, gate.budget.seed, runner),
            vouching: Vouching::new(target, gate.world.catalog, gate.profile, profiles, domain),
            leaves: vec![],
            rng: Rng::new(gate.budget.seed).fork_named(&target.id).fork_named("hunt"),
        }
    }

    fn afford(&self, amount: usize) -> usize {
        self.vouching.profile.afford(amount * LEEWAY).min(amount)
    }

    /// It gives the number of recorded calls, which are the first that it has found.
    fn follow(&mut self, pioneers: &[Input]) -> usize {
        let Vouching { profile, domain, .. } = self.vouching;
        self.explorer.run(profile.recorded.iter().chain(&profile.strays).cloned());
        let recorded = self.explorer.found.len();
        for found in self.explorer.found.iter().filter(|own| own.outcome.value().is_some()) {
            self.vouching.note_recorded(&found.input);
        }
        self.explorer.run(pioneers.iter().cloned());
        self.explorer.draw(domain.examples.len() + self.afford(DRAWS));
        self.leaves = (0..self.target.params.len()).map(|param| self.leaves_of(param)).collect();
        let crossings = self.crossings();
        self.try_all(crossings, self.afford(CROSSINGS));
        self.evolve(self.afford(ROUND));
        let oddities = self.oddities();
        self.try_all(oddities, self.afford(ROUND) * self.patience().saturating_sub(3) * 2);
        recorded
    }

    fn leaves_of(&self, param: usize) -> Vec<Value> {
        let pioneers = self
            .explorer
            .parents
            .iter()
            .filter_map(|place| self.explorer.found[*place].input[param].as_ref());
        let mut leaves = Vec::new();
        for value in self.vouching.passed[param].iter().chain(pioneers) {
            value.walk(&mut |part| {
                if !matches!(part, Value::Seq(..) | Value::Dict(_) | Value::Object(_)) {
                    leaves.push(part.clone());
                }
            });
        }
        let mut seen = rustc_hash::FxHashSet::default();
        leaves.retain(|leaf| seen.insert(leaf.clone()));
        leaves
    }

    fn try_all(&mut self, mut inputs: Vec<Input>, most: usize) {
        inputs.retain(|input| input.iter().flatten().map(Value::size).sum::<usize>() <= MAX_SIZE);
        inputs.truncate(most);
        if !self.explorer.is_stopped {
            self.explorer.run(inputs);
        }
    }

    /// A few values for an option, unlike its default.
    fn settings(&mut self, param: usize) -> Vec<Value> {
        let mut values = self.rng.shuffled(self.vouching.passed[param].clone());
        let drawn =
            self.vouching.domain.types[param].iter().flat_map(|ty| (0..6).map(move |turn| (ty, turn)));
        values.extend(drawn.filter_map(|(ty, turn)| self.explorer.pool.value(ty, None, turn)));
        let mut seen = rustc_hash::FxHashSet::from_iter(self.target.params[param].default.clone());
        values.retain(|value| seen.insert(value.clone()));
        values.truncate(VALUES_PER_OPTION);
        values
    }

    /// A plain input, and the same with each argument empty, under each option. Then the options in pairs.
    fn crossings(&mut self) -> Vec<Input> {
        let params = &self.target.params;
        let Some(plain) = self.explorer.found.iter().find(|own| own.outcome.value().is_some()) else {
            return vec![];
        };
        let required =
            plain.input.iter().zip(params).map(|(value, param)| value.clone().filter(|_| !param.optional));
        let base: Input = required.collect();
        let mut edges = Vec::new();
        for (param, value) in base.iter().enumerate().filter_map(|(param, own)| Some((param, own.as_ref()?)))
        {
            let limits =
                LIMITS.iter().flat_map(|limit| [*limit, -limit]).filter(|_| value.as_f64().is_some());
            let limits = limits.map(|limit| Value::Float(limit + 0.0)).flat_map(|own| [own.as_key(), own]);
            let fitting =
                emptied(value).into_iter().chain(limits).filter(|own| self.vouching.allows(param, own));
            edges.extend(fitting.map(|own| (param, own)));
        }
        let mut settings = Vec::new();
        for param in (0..params.len()).filter(|param| params[*param].optional) {
            settings.extend(self.settings(param).into_iter().map(|value| (param, value)));
        }
        let empty = edges.iter().filter(|(_, value)| emptied(value).as_ref() == Some(value));
        let bases: Vec<Input> =
            [base.clone()].into_iter().chain(empty.map(|edge| with(&base, edge))).collect();
        let alone = bases.iter().flat_map(|base| settings.iter().map(move |setting| with(base, setting)));
        let pairs =
            settings.iter().flat_map(|a| settings.iter().filter(move |b| a.0 < b.0).map(move |b| (a, b)));
        let pairs = self.rng.shuffled(pairs.collect()).into_iter().take(CROSSINGS);
        let pairs = pairs.map(|(a, b)| with(&with(&base, a), b));
        edges.iter().map(|edge| with(&base, edge)).chain(alone).chain(pairs).collect()
    }

    /// Code often takes these for an option that was not given.
    fn empty_options(&self) -> Vec<Input> {
        let Some(plain) = self.explorer.found.iter().find(|own| own.outcome.value().is_some()) else {
            return vec![];
        };
        let mut all = Vec::new();
        for (param, spec) in
            self.target.params.iter().enumerate().filter(|(_, own)| own.default == Some(Value::None))
        {
            let empties = [Value::int(0), Value::str(""), Value::list([])].into_iter();
            let fitting = empties.filter(|own| spec.ty.admits(own, Fit::Argument, self.vouching.catalog));
            all.extend(fitting.map(|own| with(&plain.input, &(param, own))));
        }
        all
    }

    fn patience(&self) -> usize {
        (2 + self.explorer.parents.len() / FINDS_PER_ROUND).min(MAX_PATIENCE)
    }

    fn evolve(&mut self, round: usize) {
        let mut idle = 0;
        for _ in 0..MAX_ROUNDS {
            if self.explorer.is_stopped || idle >= self.patience() {
                return;
            }
            let before = self.explorer.parents.len();
            let is_in_focus = |own: &Found| own.probes.iter().any(|probe| self.focus.contains(probe));
            let near = Vec::from_iter(
                (0..self.explorer.found.len())
                    .filter(|own| !self.focus.is_empty() && is_in_focus(&self.explorer.found[*own])),
            );
            let inputs = (0..round).filter_map(|_| self.varied(&near)).collect();
            self.try_all(inputs, round);
            idle = if self.explorer.parents.len() == before { idle + 1 } else { 0 };
        }
    }

    fn parent(&mut self, near: &[usize]) -> Option<Input> {
        let found = &self.explorer.found;
        let any = self.rng.below(found.len());
        let favoured = if !near.is_empty() && self.rng.percent(50) { near } else { &self.explorer.parents };
        let place = self.rng.pick(favoured).copied().filter(|_| self.rng.percent(75));
        Some(found.get(place.unwrap_or(any))?.input.clone()).filter(|input| self.vouching.allows_all(input))
    }

    fn varied(&mut self, near: &[usize]) -> Option<Input> {
        let mut input = self.parent(near)?;
        let params = Some(&self.target.params).filter(|own| !own.is_empty())?;
        let required: Vec<usize> = (0..params.len()).filter(|param| !params[*param].optional).collect();
        for _ in 0..self.rng.one_of([1, 1, 1, 2, 2, 3]) {
            let any = self.rng.below(params.len());
            let param = self.rng.pick(&required).copied().filter(|_| self.rng.percent(60)).unwrap_or(any);
            let new = self.argument(&input, param).filter(|value| self.vouching.allows(param, value));
            input[param] = new.or(input[param].take());
        }
        Some(input)
    }

    fn argument(&mut self, input: &Input, param: usize) -> Option<Value> {
        let is_default = input[param] == self.target.params[param].default;
        let passed = &self.vouching.passed[param];
        let ty = self.vouching.domain.types[param].as_ref();
        let old = input[param].as_ref().filter(|_| !is_default);
        match (self.rng.below(20), old) {
            (0..2, _) | (2..16, None) if !passed.is_empty() => self.rng.pick(passed).cloned(),
            // Another argument, which may be of the same kind.
            (2, _) => self.rng.pick(input)?.clone(),
            (6.., Some(old)) if !matches!(old, Value::Object(_)) || self.rng.percent(50) => {
                let (literals, leaves) = (self.literals, &self.leaves[param]);
                Some(Editor { rng: &mut self.rng, literals, leaves }.edit(old))
            }
            _ => {
                self.explorer.pool.value(ty?, old.filter(|_| self.rng.percent(70)), self.rng.bits() as usize)
            }
        }
    }

    /// Each odd letter in each place of the short texts that reached new code.
    fn oddities(&mut self) -> Vec<Input> {
        let mut all = Vec::new();
        for input in self.explorer.parents.iter().map(|place| &self.explorer.found[*place].input) {
            for param in (0..input.len()).filter(|param| !self.target.params[*param].optional) {
                let texts =
                    input[param].as_ref().and_then(Value::as_str).map(with_odd_letters).unwrap_or_default();
                let values = texts.into_iter().map(Value::str).filter(|own| self.vouching.allows(param, own));
                all.extend(values.map(|value| with(input, &(param, value))));
            }
        }
        self.rng.shuffled(all)
    }

    /// Where integers overflow: the inputs that reached new code, each with one number at an end of its range.
    fn extremes(&mut self) -> Vec<Input> {
        let catalog = self.vouching.catalog;
        let mut all = Vec::new();
        for found in self.explorer.parents.iter().map(|place| &self.explorer.found[*place]) {
            let is_wanted = !catalog.errors.aborts.is_empty() && found.outcome.value().is_some();
            for (param, spec) in self.target.params.iter().enumerate().filter(|_| is_wanted) {
                let values = found.input[param].iter().flat_map(|value| extremes(value, &spec.ty, catalog));
                all.extend(
                    values
                        .filter(|own| self.vouching.allows(param, own))
                        .map(|own| with(&found.input, &(param, own))),
                );
            }
        }
        self.rng.shuffled(all)
    }

    /// Inputs with one part of another type, which may be refused but not by an internal error.
    fn misfits(&mut self) -> Vec<Input> {
        let others = [Value::None, Value::Float(1.5), Value::int(1), Value::str("a"), Value::list([])];
        let mut all = Vec::new();
        // Elsewhere the compiler sees to the types.
        let first = if self.vouching.catalog.has_libraries {
            usize::from(self.target.has_receiver())
        } else {
            usize::MAX
        };
        for param in first..self.target.params.len() {
            let pioneers = self.explorer.parents.iter().map(|place| &self.explorer.found[*place]);
            let accepted = pioneers.filter(|own| own.outcome.value().is_some());
            let inputs = accepted.map(|own| self.target.without_defaults(&own.input));
            for (input, old) in
                inputs.filter_map(|own| Some((own.clone(), own[param].clone()?))).take(MISFIT_PARENTS)
            {
                let misfit =
                    |other: &Value| (param, somewhere(&old, &mut self.rng, &mut |_, _| other.clone()));
                all.extend(others.iter().map(misfit).map(|own| with(&input, &own)));
            }
        }
        self.rng.shuffled(all)
    }
}

fn with(input: &Input, (param, value): &(usize, Value)) -> Input {
    [&input[..*param], &[Some(value.clone())], &input[param + 1..]].concat()
}
