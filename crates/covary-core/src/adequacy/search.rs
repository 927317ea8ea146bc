//! Looks for inputs that reach more of the code. It varies those that reached something new, and steps numbers toward
//! the comparisons that they came closest to turning.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::catalog::{Container, Fit, Input, Literals, Target, TargetId, Type};
use crate::domain::{World, is_deliberate};
use crate::generate::{Pool, Stream, around};
use crate::law::Owner;
use crate::profiling::Profile;
use crate::random::Rng;
use crate::runner::Runner;
use crate::trial::complexity;
use crate::value::{Outcome, Value};

/// Inputs drawn before any is varied, inputs in each round after that, and rounds.
pub(super) const FIRST_DRAWS: usize = 200;
pub(super) const ROUND: usize = 120;
const MAX_ROUNDS: usize = 40;
/// Rounds without progress after which it gives up.
const PATIENCE: usize = 5;
/// Examples that discovery adds for one target, and the size of each.
const MAX_EXAMPLES: usize = 8;
const MAX_EXAMPLE_SIZE: usize = 80;

/// A statement or a branch outcome. A worker says by number which of them a call reaches.
#[derive(Clone, Debug)]
pub struct Probe {
    /// The target that it lies in.
    pub target: Option<TargetId>,
    pub line: u32,
    pub text: String,
    /// For a branch, such as "is True". The outcomes of one test have consecutive numbers.
    pub outcome: Option<String>,
}

pub(crate) struct Found {
    pub input: Input,
    pub outcome: Outcome,
    pub probes: Vec<usize>,
}

impl Found {
    pub fn weight(&self) -> u64 {
        (100.0 * self.input.iter().flatten().map(complexity).sum::<f64>()) as u64
    }
}

pub(crate) struct Explorer<'a> {
    owner: Owner<'a>,
    target: &'a Target,
    literals: &'a Literals,
    pub pool: Pool<'a>,
    pub runner: &'a mut dyn Runner,
    pub rng: Rng,
    pub found: Vec<Found>,
    places: FxHashMap<Input, usize>,
    /// Probes that any input reached, and those that one did which the target took.
    touched: BTreeSet<usize>,
    pub reached: BTreeSet<usize>,
    /// Places of the inputs that reached something first.
    pub parents: Vec<usize>,
    /// For each comparison, with the first probe of its test: how close an input has come, and its place.
    closest: BTreeMap<(usize, usize), (f64, usize)>,
    pub progress: usize,
    /// Whether a call hung or died, or the time ran out. No more is tried then.
    pub is_stopped: bool,
}

impl<'a> Explorer<'a> {
    pub fn new(
        world: &'a World<'a>,
        owner: Owner<'a>,
        literals: &'a Literals,
        seed: u64,
        runner: &'a mut dyn Runner,
    ) -> Self {
        let target = world.target(owner.id);
        runner.refresh();
        let (found, places, touched, reached, parents, closest) = Default::default();
        Self {
            owner,
            target,
            literals,
            pool: Pool::new(world, owner.id, owner.domain, seed, Stream::Search).around(literals),
            runner,
            rng: Rng::new(seed).fork_named(&target.id).fork_named("search"),
            found,
            places,
            touched,
            reached,
            parents,
            closest,
            progress: 0,
            is_stopped: false,
        }
    }

    /// Calls the target on those that are new, and gives the place of each in `found`.
    pub fn run(&mut self, inputs: impl IntoIterator<Item = Input>) -> Vec<usize> {
        let first = self.found.len();
        let mut fresh = Vec::new();
        let place = |input: Input| {
            let input = self.target.with_defaults(&input);
            *self.places.entry(input.clone()).or_insert_with(|| {
                fresh.push(input);
                first + fresh.len() - 1
            })
        };
        let places = inputs.into_iter().map(place).collect();
        let calls: Vec<_> = fresh.iter().map(|input| Arc::new(self.target.call(input))).collect();
        for (input, (outcome, trace)) in fresh.into_iter().zip(self.runner.cover(&calls)) {
            let place = self.found.len();
            let before = (self.touched.len(), self.reached.len());
            self.touched.extend(&trace.sites);
            self.reached.extend(trace.sites.iter().filter(|_| outcome.value().is_some()));
            if before != (self.touched.len(), self.reached.len()) {
                self.parents.push(place);
                self.progress += 1;
            }
            for (probe, comparison, distance) in trace.distances {
                let known = self.closest.entry((probe, comparison)).or_insert((f64::INFINITY, place));
                if distance < known.0 {
                    self.progress +=
                        usize::from(distance < 0.75 * known.0 && !is_turned(&self.touched, probe));
                    *known = (distance, place);
                }
            }
            self.is_stopped |=
                outcome.is_costly() || matches!(outcome, Outcome::Skipped | Outcome::Effect(_));
            self.found.push(Found { input, outcome, probes: trace.sites });
        }
        self.is_stopped |= self.runner.out_of_time();
        places
    }

    pub fn draw(&mut self, count: usize) {
        let inputs: Vec<Input> = (0..count).filter_map(|number| self.pool.input(number)).collect();
        self.run(inputs);
    }

    /// Goes on while it makes progress and some probe is unreached, in the target or in what that has run.
    pub fn evolve(&mut self, probes: &[Probe], round: usize) {
        let mut idle = 0;
        for _ in 0..MAX_ROUNDS {
            let mut entered: BTreeSet<_> =
                self.touched.iter().filter_map(|probe| probes.get(*probe)?.target).collect();
            entered.insert(self.owner.id);
            let is_missing = |(number, probe): (usize, &Probe)| {
                probe.target.is_some_and(|target| entered.contains(&target))
                    && !self.touched.contains(&number)
            };
            if self.is_stopped || idle == PATIENCE || !probes.iter().enumerate().any(is_missing) {
                return;
            }
            let before = self.progress;
            self.vary(round);
            idle = if self.progress == before { idle + 1 } else { 0 };
        }
    }

    pub fn vary(&mut self, count: usize) {
        let open: Vec<(f64, usize)> = self
            .closest
            .iter()
            .filter(|((probe, _), _)| !is_turned(&self.touched, *probe))
            .map(|(_, near)| *near)
            .collect();
        let recent: Vec<usize> = self.parents.iter().rev().copied().collect();
        let mut inputs = Vec::new();
        for _ in 0..count {
            let near = self.rng.pick(&open).copied().filter(|_| self.rng.percent(50));
            let any = self.rng.below(self.found.len());
            let parent = near.map(|(_, place)| place).or(self
                .rng
                .pick_early(&recent)
                .copied()
                .filter(|_| self.rng.percent(85)));
            let Some(mut input) = self.found.get(parent.unwrap_or(any)).map(|found| found.input.clone())
            else {
                return;
            };
            for _ in 0..self.rng.one_of([1, 1, 1, 2]) {
                self.change(&mut input, near.map(|(distance, _)| distance));
            }
            inputs.push(input);
        }
        self.run(inputs);
    }

    /// Changes one argument, within its type.
    fn change(&mut self, input: &mut Input, distance: Option<f64>) {
        let types = &self.owner.domain.types;
        let params: Vec<usize> =
            (0..types.len()).filter(|param| types[*param].as_ref().is_some_and(Type::is_concrete)).collect();
        let Some((param, ty)) =
            self.rng.pick(&params).and_then(|param| Some((*param, types[*param].as_ref()?)))
        else {
            return;
        };
        let old = input[param].clone();
        let number = self.rng.bits() as usize;
        let edited =
            old.as_ref().filter(|_| self.rng.percent(65)).and_then(|old| self.edit(old, input, distance));
        let fitting = edited
            .into_iter()
            .flat_map(|value| [value.as_key(), value])
            .find(|value| ty.admits(value, Fit::Drawn, self.owner.catalog));
        let near =
            old.as_ref().filter(|old| ty.admits(old, Fit::Drawn, self.owner.catalog) && self.rng.percent(80));
        input[param] = fitting.or_else(|| self.pool.value(ty, near, number)).or(old);
    }

    /// `value` with a constant of the source, another argument, or a step of about `distance` worked into it.
    fn edit(&mut self, value: &Value, input: &Input, distance: Option<f64>) -> Option<Value> {
        let rng = &mut self.rng;
        let literals = self.literals;
        let other = rng.pick(input)?.clone().filter(|other| other != value && rng.percent(30));
        match value {
            Value::Int(_) | Value::Float(_) => {
                let constant =
                    rng.pick_early(&literals.numbers).map(around).and_then(|near| rng.pick(&near)?.as_f64());
                let new = match distance.filter(|_| rng.percent(75)) {
                    Some(distance) => {
                        let slope = rng.one_of([
                            1.0,
                            1.0,
                            2.0,
                            4.0,
                            10.0,
                            100.0,
                            0.1,
                            constant.unwrap_or(1.0).abs().max(1.0),
                        ]);
                        value.as_f64()?
                            + rng.one_of([-1.0, 1.0]) * (distance / slope + rng.one_of([0.0, 0.0, 1.0]))
                    }
                    None => other.and_then(|other| other.as_f64()).or(constant)?,
                };
                Some(Value::Float(if matches!(value, Value::Int(_)) { new.round() } else { new }))
                    .filter(|_| new.abs() < 1e15)
            }
            Value::Str(text) => {
                let mut letters: Vec<char> = text.chars().collect();
                let piece = other
                    .as_ref()
                    .and_then(Value::as_str)
                    .or(rng.pick_early(&literals.texts).map(|text| &**text))?;
                let anywhere = rng.below(letters.len() + 1);
                let early = rng.below(letters.len().min(6) + 1);
                let start = rng.one_of([0, letters.len(), anywhere, early, early]);
                let end = rng.one_of([
                    start,
                    start + piece.chars().count(),
                    start + piece.chars().count(),
                    letters.len(),
                ]);
                letters.splice(start..end.min(letters.len()), piece.chars());
                Some(Value::str(String::from_iter(letters)))
            }
            _ => {
                let container = Container::of(value)?;
                let mut items = value.members()?.to_vec();
                let at = rng.below(items.len());
                items[at] = self
                    .edit(&items.get(at)?.clone(), input, distance)
                    .map(|new| if matches!(items[at], Value::Int(_)) { new.as_key() } else { new })?;
                Some(container.holding(items))
            }
        }
    }
}

/// Whether the test whose first probe this is has gone both ways.
fn is_turned(touched: &BTreeSet<usize>, probe: usize) -> bool {
    touched.contains(&probe) && touched.contains(&(probe + 1))
}

/// What a search for code that the first inputs of `check` miss has come to.
pub struct Searched {
    /// A few small inputs that reach such code, to be kept as examples.
    pub examples: Vec<Input>,
    /// Every input that was the first to reach something.
    pub pioneers: Vec<Input>,
    /// All that it tried, and that the target took or declined on purpose.
    pub tried: Vec<Input>,
}

pub fn search(
    world: &World,
    id: TargetId,
    profile: &Profile,
    probes: &[Probe],
    seed: u64,
    runner: &mut dyn Runner,
) -> Searched {
    let domain = &profile.domain;
    let owner = Owner { catalog: world.catalog, id, domain, gating: false };
    let target = world.target(id);
    let usual = Pool::new(world, id, domain, seed, Stream::Check);
    let mut explorer = Explorer::new(world, owner, &target.literals, seed, runner);
    explorer.run((0..profile.afford(FIRST_DRAWS)).filter_map(|number| usual.input(number)));
    let mut reached = explorer.reached.clone();
    let drawn = explorer.found.len();
    explorer.evolve(probes, profile.afford(ROUND));
    let is_foreseen = |found: &&Found| match &found.outcome {
        Outcome::Returned(_) => true,
        Outcome::Raised(error) => is_deliberate(error, target, world.catalog),
        _ => false,
    };
    let tried = explorer.found[drawn..].iter().filter(is_foreseen).map(|found| found.input.clone()).collect();
    let is_fit = |found: &&Found| {
        found.outcome.value().is_some()
            && found.input.iter().flatten().map(Value::size).sum::<usize>() <= MAX_EXAMPLE_SIZE
    };
    let mut fit: Vec<&Found> = explorer.found.iter().filter(is_fit).collect();
    fit.sort_by_cached_key(|found| found.weight());
    // What lies in other targets is for their own inputs, unless they are private and have none.
    let matters = |probe: &&usize| {
        probes
            .get(**probe)
            .and_then(|probe| probe.target)
            .is_some_and(|home| home == id || !world.target(home).public)
    };
    fit.retain(|found| {
        found.probes.iter().filter(matters).filter(|probe| reached.insert(**probe)).count() > 0
    });
    let bare = |found: &Found| target.without_defaults(&found.input);
    Searched {
        examples: fit.into_iter().take(MAX_EXAMPLES).map(bare).collect(),
        pioneers: explorer.parents.iter().map(|place| bare(&explorer.found[*place])).collect(),
        tried,
    }
}
