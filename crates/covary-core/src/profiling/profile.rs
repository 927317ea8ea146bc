//! The steps of a study, and what it finds.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::influence::{Influence, influence};
use super::prober::{Prober, Sample, share};
use super::search::{choose_types, fitting};
use super::{cost, doomed, examples, refine, shapes};
use crate::accident::Accident;
use crate::catalog::name_hints::is_query;
use crate::catalog::{Bounds, Input, Inputs, Param, Target, TargetId, Type, type_of};
use crate::document::HAS_EFFECTS;
use crate::domain::{Domain, World};
use crate::generate::Stream;
use crate::law::DeadEnd;
use crate::runner::Runner;
use crate::value::{Call, Callee, Outcome, Text, Value, Want};

/// Integers that meet floats are kept within what a float holds exactly, with room for arithmetic.
const MODERATE: Bounds = Bounds::new(-1e6, 1e6);
const KEPT_OUTPUTS: usize = 12;
const MAX_SEED_SIZE: usize = 1000;
/// For one target: as many as inference adds up to, and as many as a model may.
const MAX_RELATIONS: usize = 5;
pub const MAX_RELATIONS_WITH_MODEL: usize = 10;

pub type Profiles = BTreeMap<TargetId, Arc<Profile>>;

/// What is known about a target before it is studied.
#[derive(Clone, Default)]
pub struct Knowledge {
    /// Calls seen while the project's tests and doctests ran.
    pub recorded: Vec<Input>,
    /// Values for each parameter that its neighbours took or returned.
    pub borrowed: Vec<Vec<Value>>,
    /// The domain in its relation file, which a study completes but never changes.
    pub saved: Option<Domain>,
    /// Whether all that matters is that it can be called, so that its domain need not be worked out in full.
    pub at_a_glance: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub domain: Domain,
    /// Whether the domain is the one in a relation file.
    pub saved: bool,
    /// The type of the result, or of the first argument afterwards if the target works `in_place`.
    pub returns: Type,
    /// Whether it changes its receiver or first argument.
    pub changes_first: bool,
    /// Whether that change is all it gives back.
    pub in_place: bool,
    /// Whether it gives back a copy of its receiver, and so does nothing that laws could tell apart.
    pub copies: bool,
    pub outputs: Vec<Value>,
    /// Empty unless it computes in single precision.
    pub influence: Influence,
    /// What it needs on the inputs that reach code which cannot run.
    pub lack: Option<Text>,
    /// Some accepted inputs, each with the type of its result.
    pub typed_calls: Vec<(Input, Type)>,
    /// Recorded calls that fit the domain.
    pub recorded: Vec<Input>,
    /// The other recorded calls, which may have raised.
    pub strays: Vec<Input>,
    /// For each parameter, whether a hint, a default or a recorded call tells its type, which is otherwise a guess.
    pub vouched: Vec<bool>,
    /// Whether its results are iterators.
    pub is_lazy: bool,
    /// Inputs that a search for new code has tried since.
    pub searched: Vec<Input>,
    /// Accepted inputs that the hunt for accidents has found since, the most unlike first.
    pub hunted: Vec<Input>,
    /// How many of its statements the inputs that were tried have reached.
    pub reached: usize,
    /// Of a typical call, in statements.
    pub cost: u64,
    /// Whether equal calls gave equal results.
    pub repeatable: bool,
    pub by_clock: bool,
}

impl Profile {
    /// As much of `amount` as suits the cost of its calls.
    pub fn afford(&self, amount: usize) -> usize {
        cost::afford(amount, self.cost)
    }

    /// How many relations inference may give it: more for each further part of a scene that it changes, none
    /// if all it does is to copy, and as many as the fields of given inputs call for.
    pub fn room(&self, target: &Target) -> usize {
        let usual = MAX_RELATIONS + self.influence.changes.len().saturating_sub(1);
        match target.policy.inputs {
            Inputs::Given => usize::MAX,
            Inputs::Spatial if !target.computes => 0,
            _ => usual.min(MAX_RELATIONS_WITH_MODEL),
        }
    }
}

/// Why a target cannot be called.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Obstacle {
    pub reason: String,
    /// Lines for a relation file that would remove it.
    pub fix: Option<String>,
    /// The class that it needs an object of, if none could be made.
    pub unbuilt: Option<Text>,
    /// Whether better inputs could help.
    pub lacks_inputs: bool,
    pub by_clock: bool,
    /// Where it is the code that is at fault.
    pub accident: Option<Box<Accident>>,
}

impl Obstacle {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), ..Self::default() }
    }
}

pub fn profile_target(
    world: &World,
    id: TargetId,
    known: &Knowledge,
    seed: u64,
    runner: &mut dyn Runner,
) -> Result<Profile, Obstacle> {
    let target = world.target(id);
    if let Some(reason) = &target.obstacle {
        return Err(Obstacle::new(reason));
    }
    if target.policy.inputs == Inputs::Given {
        return super::given::profile(world, id, known, seed, runner);
    }
    runner.refresh();
    let mut prober = Prober::new(world, id, seed, runner);
    let result = investigate(&mut prober, known);
    let obstacle = match (prober.fatal.take(), result) {
        (Some(Outcome::Effect(what)), _) => Obstacle::new(format!("{HAS_EFFECTS}: it tried to {what}")),
        (Some(Outcome::Unavailable(why)), _) => Obstacle::new(&*why),
        (Some(outcome), _) if outcome != Outcome::Skipped => {
            let like = |sample: &&Sample| sample.outcome == outcome;
            Obstacle {
                lacks_inputs: !outcome.is_costly(),
                ..never_returned(&prober, prober.samples().filter(like), &outcome)
            }
        }
        (_, Ok(profile)) => return Ok(profile),
        (_, Err(obstacle)) => Obstacle { lacks_inputs: !prober.by_clock, ..obstacle },
    };
    let accident = doomed::accident(&prober).filter(|_| obstacle.lacks_inputs).map(Box::new);
    Err(Obstacle { by_clock: prober.by_clock, accident, ..obstacle })
}

/// The domain for checking a law that came without one: unknown types are probed for, and numbers that plainly
/// set the size of the work are bounded. Nothing else is narrowed, since that could hide a violation.
pub fn complete(
    world: &World,
    id: TargetId,
    mut domain: Domain,
    seed: u64,
    runner: &mut dyn Runner,
) -> Domain {
    if world.target(id).policy.inputs == Inputs::Given {
        return domain;
    }
    let mut prober = Prober::new(world, id, seed, runner);
    // The hint of an array does not give its shape, nor that of a moment its zone.
    let is_loose = |ty: &Type| {
        ty.is_array()
            || ty
                .class()
                .and_then(|class| world.catalog.class(class))
                .is_some_and(|own| own.special.is_some())
    };
    let is_open = |(ty, stated): (&Option<Type>, &bool)| {
        ty.as_ref().is_some_and(|ty| !ty.is_concrete() || (!stated && ty.mentions(&is_loose)))
    };
    let open: Vec<bool> = domain.types.iter().zip(&domain.stated).map(is_open).collect();
    if open.contains(&true) {
        let stated = open.iter().zip(&domain.types).map(|(is_open, ty)| !is_open && ty.is_some()).collect();
        let mut guessed = Domain { stated, ..domain.clone() };
        if choose_types(&mut prober, &mut guessed, &[], &[]).is_ok() {
            shapes::tie_lengths(&mut prober, &mut guessed);
            domain.types = guessed.types;
        }
    }
    refine::bound_sizes(&mut prober, &mut domain);
    domain
}

fn investigate(prober: &mut Prober, known: &Knowledge) -> Result<Profile, Obstacle> {
    let target = prober.target;
    let catalog = prober.world.catalog;
    let is_finite = |input: &&Input| {
        !input
            .iter()
            .flatten()
            .any(|value| value.contains(|part| matches!(part, Value::Float(x) if !x.is_finite())))
    };
    let mut recorded = prober
        .run(known.recorded.iter().filter(is_finite).map(|input| target.with_defaults(input)).collect());
    let is_seed = |sample: &&Sample| {
        !sample.is_heavy() && sample.input.iter().flatten().map(Value::size).sum::<usize>() <= MAX_SEED_SIZE
    };
    let mut strays = Vec::from_iter(recorded.iter().filter(is_seed).map(|sample| sample.input.clone()));
    recorded.retain(Sample::returned);
    let is_passed = |param: usize| {
        recorded.iter().any(|own| own.input[param].as_ref().is_some_and(|own| *own != Value::None))
    };
    let passed = Vec::from_iter((0..target.params.len()).map(is_passed));

    let mut domain = known.saved.clone().unwrap_or_else(|| Domain::declared(target, catalog));
    if known.saved.is_none() {
        domain.examples = recorded
            .iter()
            .map(|sample| sample.input.clone())
            .chain(borrowed_inputs(prober, known))
            .collect();
    }
    if known.saved.is_none() || !domain.is_concrete() {
        choose_types(prober, &mut domain, &recorded, &known.borrowed)?;
        shapes::tie_lengths(prober, &mut domain);
    }
    if known.saved.is_none() {
        domain.examples = fitting(prober, &domain, &domain.types);
    }
    let mut samples = if known.at_a_glance { glance(prober, &domain) } else { vec![] };
    // A scene has so many parts that a glance would say little of what its inputs reach.
    let is_thorough = !samples.iter().any(Sample::returned) || target.scene.is_some();
    if is_thorough {
        if known.saved.is_none() && target.policy.may_narrow {
            refine::refine(prober, &mut domain);
        } else if known.saved.is_none() {
            refine::keep_plausible(target, &mut domain);
        }
        samples = prober.sample(&domain, Stream::Probe, 120);
    }
    if is_thorough && known.saved.is_none() {
        let has_floats = |sample: &Sample| {
            sample
                .outcome
                .value()
                .is_some_and(|value| value.content().contains(|part| matches!(part, Value::Float(_))))
        };
        if samples.iter().any(has_floats) {
            let only_ints = |ty: &&mut Type| !ty.mentions(&|ty| matches!(ty, Type::Float(_)));
            domain.types.iter_mut().flatten().filter(only_ints).for_each(|ty| *ty = ty.bounded(MODERATE));
        }
        samples.extend(prober.sample(&domain, Stream::Attack(u8::MAX), target.policy.effort.odd_inputs));
        // What was borrowed may be all that it takes.
        if !samples.iter().any(Sample::returned) {
            samples.extend(prober.run(domain.examples.clone()));
        }
        settle(prober, &mut domain, &mut recorded, &samples);
    }
    let examples =
        domain.examples.iter().filter(|_| is_thorough).map(|example| target.with_defaults(example));
    let mut accepted = prober.run(examples.collect());
    accepted.extend(samples.iter().cloned());
    accepted.retain(Sample::returned);
    if accepted.is_empty() {
        return Err(why_nothing_returned(prober, &samples));
    }
    let tried = || accepted.iter().chain(&samples).chain(&recorded);
    let is_reached = |line: u32| tried().any(|sample| sample.trace.lines.contains(&line));
    let reached = target.reached(is_reached);
    let beyond = |guard: u32| target.statements.iter().copied().filter(move |line| *line > guard);
    if let Some(guard) = target.guard.filter(|own| beyond(*own).count() > 0 && !beyond(*own).any(is_reached))
    {
        let reason = format!("no input gets past its first guard, which ends on line {guard}");
        return Err(Obstacle { reason, ..Obstacle::default() });
    }

    accepted.truncate(60);
    let influence = if target.single && is_thorough && !known.at_a_glance {
        influence(prober, &accepted)
    } else {
        Influence::default()
    };
    let (changed, copies) = match target.scene {
        Some(_) => ((!influence.changes.is_empty()).then(Vec::new), false),
        None => first_arguments(prober, &accepted),
    };
    let results: Vec<Value> = accepted.iter().filter_map(|sample| sample.outcome.value().cloned()).collect();
    let in_place = changed.is_some() && results.iter().all(|value| *value == Value::None);
    let outputs = changed.clone().filter(|_| in_place).unwrap_or(results);
    let examples = recorded.into_iter().map(|sample| sample.input).collect();
    let recorded = fitting(prober, &Domain { examples, ..domain.clone() }, &domain.types);
    strays.retain(|input| !recorded.contains(input));
    Ok(Profile {
        returns: type_of(&outputs),
        // A query may keep what it has worked out, which is no change that laws should be about.
        changes_first: changed.is_some() && (in_place || !is_query(target)),
        in_place,
        copies,
        influence,
        lack: samples.iter().find_map(|sample| match &sample.outcome {
            Outcome::Unsupported(lack) => Some(lack.clone()),
            _ => None,
        }),
        typed_calls: accepted
            .iter()
            .filter(|_| !in_place && domain.types.iter().flatten().any(|ty| ty.alternatives().len() > 1))
            .filter_map(|sample| Some((sample.input.clone(), type_of([sample.outcome.value()?]))))
            .collect(),
        outputs: outputs.into_iter().filter(|value| value.size() < 200).take(KEPT_OUTPUTS).collect(),
        recorded,
        strays,
        vouched: (0..passed.len())
            .map(|own| passed[own] || is_told(&target.params[own], &domain.types[own]))
            .collect(),
        is_lazy: accepted.iter().all(|sample| sample.trace.is_lazy),
        searched: vec![],
        hunted: vec![],
        reached,
        repeatable: is_repeatable(prober, &accepted),
        cost: accepted.iter().map(|sample| sample.cost).sum::<u64>() / accepted.len() as u64
            + target.scene.as_ref().map_or(0, Vec::len) as u64 * cost::PART_OF_SCENE,
        saved: known.saved.is_some(),
        by_clock: prober.by_clock,
        domain,
    })
}

/// Whether the source says that the parameter takes the type which was chosen for it.
fn is_told(param: &Param, chosen: &Option<Type>) -> bool {
    let is_alike = |a: &Type, b: &Type| {
        (a.is_number() && b.is_number()) || (discriminant(a) == discriminant(b) && a.class() == b.class())
    };
    // What the body does with text or a number shows its type. It seldom shows all of a collection's.
    let is_plain = |ty: &&Type| ty.is_number() || **ty == Type::STR;
    let told = || param.described.iter().chain(param.guesses.first().filter(is_plain));
    let is_as_told = |ty: &Type| *ty == Type::None || told().any(|own| is_alike(own, ty));
    !param.ty.mentions(&|ty| *ty == Type::Unknown)
        || param.default.as_ref().is_some_and(|own| *own != Value::None)
        || chosen.as_ref().is_some_and(|ty| ty.alternatives().iter().all(is_as_told))
}

fn glance(prober: &mut Prober, domain: &Domain) -> Vec<Sample> {
    let small =
        domain.types.iter().map(|ty| ty.as_ref().map(|ty| ty.bounded(Bounds::new(-20.0, 20.0)))).collect();
    let mut samples = prober.run(domain.examples.iter().take(8).cloned().collect());
    samples.extend(prober.sample(&Domain { types: small, ..domain.clone() }, Stream::Probe, 24));
    samples
}

/// Inputs put together from borrowed values. They steer generation, and are kept only if the target accepts them.
fn borrowed_inputs(prober: &Prober, known: &Knowledge) -> Vec<Input> {
    let count = known.borrowed.iter().map(Vec::len).max().unwrap_or(0);
    let value = |param: usize, turn: usize| {
        known.borrowed.get(param).and_then(|values| values.get((turn + param) % values.len().max(1)).cloned())
    };
    (0..count).map(|turn| (0..prober.target.params.len()).map(|param| value(param, turn)).collect()).collect()
}

/// Fixes the examples and the refusals, and marks the types as the ones that will be saved.
fn settle(prober: &mut Prober, domain: &mut Domain, recorded: &mut Vec<Sample>, samples: &[Sample]) {
    let catalog = prober.world.catalog;
    let fits = |sample: &Sample| {
        let mut arguments = sample.input.iter().zip(&domain.types).zip(&prober.target.params);
        arguments.all(|((value, ty), param)| {
            value.as_ref().is_none_or(|value| {
                ty.as_ref().map_or(param.default.as_ref() == Some(value), |ty| {
                    ty.admits(value, crate::catalog::Fit::Drawn, catalog)
                })
            })
        })
    };
    recorded.retain(fits);
    let generated: Vec<Sample> = samples.iter().filter(|sample| fits(sample)).cloned().collect();
    let unaided = prober.sample(&Domain { examples: vec![], ..domain.clone() }, Stream::Probe, 30);
    let is_scarce = share(&unaided, Sample::returned) < 0.4 && prober.target.policy.may_narrow;
    domain.examples = examples::choose(prober, recorded, &generated, is_scarce);
    // The first error to be listed may put an end to the defaults, which earlier samples relied on.
    for sample in samples.iter().chain(samples) {
        if let Outcome::Raised(error) = &sample.outcome {
            domain.learn_refusal(error, prober.target, catalog);
        }
    }
    domain.stated.fill(true);
}

fn why_nothing_returned(prober: &Prober, samples: &[Sample]) -> Obstacle {
    let count = |outcome: &Outcome| {
        samples
            .iter()
            .filter(|other| {
                other.outcome.describe().split(':').next() == outcome.describe().split(':').next()
            })
            .count()
    };
    match samples.iter().rev().map(|sample| &sample.outcome).max_by_key(|outcome| count(outcome)) {
        Some(outcome @ Outcome::Unsupported(_)) => Obstacle::new(format!("it {}", outcome.describe())),
        Some(outcome) => {
            never_returned(prober, samples.iter().filter(|own| own.outcome == *outcome), outcome)
        }
        None if prober.by_clock => Obstacle::new("its calls did not return within the time limit"),
        None => Obstacle::new("no input could be built for it"),
    }
}

/// It names the simplest of the calls that had this outcome.
fn never_returned<'a>(
    prober: &Prober,
    samples: impl Iterator<Item = &'a Sample>,
    outcome: &Outcome,
) -> Obstacle {
    let target = prober.target;
    let dead_end = |sample: &Sample| {
        DeadEnd::of_call(
            &target.call(&target.without_defaults(&sample.input)),
            outcome,
            prober.id,
            prober.world.catalog,
        )
    };
    match samples.map(dead_end).min_by(|a, b| (a.what.len(), a).cmp(&(b.what.len(), b))) {
        Some(DeadEnd { what, fix }) => Obstacle { fix, ..Obstacle::new(format!("no call returned; {what}")) },
        None => Obstacle::new(format!("no call returned; typically it {}", outcome.describe())),
    }
}

/// The first argument after each call, if some call changed it; and whether each result was a copy of it.
fn first_arguments(prober: &mut Prober, accepted: &[Sample]) -> (Option<Vec<Value>>, bool) {
    let mutable = |value: &Value| matches!(value, Value::Seq(..) | Value::Dict(_) | Value::Object(_));
    let calls = accepted.iter().take(30).map(|sample| (sample, prober.target.call(&sample.input)));
    let calls: Vec<_> = calls.filter(|(_, call)| call.args.first().is_some_and(mutable)).collect();
    let afterwards: Vec<_> =
        calls.iter().map(|(_, call)| Arc::new(call.wanting(Want::Argument(0, None)))).collect();
    let beforehand: Vec<_> =
        calls.iter().map(|(_, call)| Arc::new(Call::new(Callee::Echo, vec![call.args[0].clone()]))).collect();
    let mut states = Vec::new();
    let mut changed = false;
    let mut copies = !calls.is_empty();
    for (((sample, _), before), after) in
        calls.iter().zip(prober.runner.run(&beforehand)).zip(prober.runner.run(&afterwards))
    {
        let (Some(before), Some(after)) = (before.value().map(Value::content), after.value()) else {
            continue;
        };
        changed |= before != after.content();
        copies &= sample.outcome.value().is_some_and(|result| result.content() == before);
        states.push(after.clone());
    }
    (
        changed.then_some(states),
        (copies || ["copy", "clone"].contains(&prober.target.name())) && prober.target.has_receiver(),
    )
}

/// Whether the same calls give the same results in another order, and in another worker.
fn is_repeatable(prober: &mut Prober, accepted: &[Sample]) -> bool {
    let twice = accepted.iter().take(24).rev().flat_map(|sample| [sample, sample]);
    let calls: Vec<_> = twice.clone().map(|sample| Arc::new(prober.target.call(&sample.input))).collect();
    if prober.target.scene.is_some() {
        let afterwards: Vec<_> =
            calls.iter().map(|call| Arc::new(call.wanting(Want::Argument(0, None)))).collect();
        let scenes = prober.runner.run(&afterwards);
        if scenes
            .chunks(2)
            .any(|pair| pair[0].value().map(Value::content) != pair[1].value().map(Value::content))
        {
            return false;
        }
    }
    prober.runner.refresh();
    let again = prober.runner.run(&calls);
    twice.zip(again).all(|(sample, outcome)| {
        sample.outcome.value().map(Value::content) == outcome.value().map(Value::content)
    })
}
