//! The numbered source inputs of one target. An input depends only on the seed, the target and its number.

use super::draw::Drawer;
use super::numbers::around;
use crate::catalog::{Container, Fit, Input, Inputs, Literals, Target, TargetId, Type};
use crate::domain::{Domain, World};
use crate::law::{Law, SEEDS, Variable};
use crate::random::Rng;
use crate::value::{Call, Value};

/// One input in this many tries a constant from the source, until all have had their turn.
const SWEEP_PERIOD: usize = 3;
const MAX_SWEEP: usize = 600;
/// A domain with no more inputs than this is tried in full.
const MAX_ENUMERATED: usize = 500;
/// The same for a black box, where it is mostly about pairs of records. Then no trial is drawn twice.
const MAX_PAIRS: usize = 2500;

/// Each stage draws its own inputs, so that none confirms a law on the inputs that suggested it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Probe,
    Screen,
    /// Leans on boundaries and on the source's own constants.
    Attack(u8),
    Confirm(u8),
    Check,
    Search,
}

pub struct Pool<'a> {
    world: &'a World<'a>,
    target: &'a Target,
    literals: &'a Literals,
    domain: Domain,
    rng: Rng,
    stream: Stream,
    /// A parameter, and a value on or beside a threshold.
    sweep: Vec<(usize, Value)>,
    /// A black box's records that have something that few others do.
    rarities: std::sync::OnceLock<Vec<Value>>,
}

impl<'a> Pool<'a> {
    pub fn new(world: &'a World<'a>, id: TargetId, domain: &Domain, seed: u64, stream: Stream) -> Self {
        let target = world.target(id);
        let rng = Rng::new(seed).fork_named(&target.id).fork_named(&format!("{stream:?}"));
        let mut pool = Self {
            world,
            target,
            literals: &target.literals,
            domain: domain.clone(),
            rng,
            stream,
            sweep: vec![],
            rarities: Default::default(),
        };
        pool.sweep = pool.thresholds();
        pool
    }

    /// Draws on these constants instead of the target's own.
    pub fn around(mut self, literals: &'a Literals) -> Self {
        self.literals = literals;
        self.sweep = self.thresholds();
        self
    }

    fn thresholds(&self) -> Vec<(usize, Value)> {
        let literals = self.literals;
        let numbers = literals.numbers.iter().flat_map(around);
        let texts = literals.texts.iter().take(40).map(|text| Value::Str(text.clone()));
        let lengths = literals
            .lengths
            .iter()
            .flat_map(|len| [len.saturating_sub(1), *len, len + 1])
            .map(|len| Value::str("x".repeat(len)));
        let mut sweep = Vec::new();
        for value in numbers.chain(lengths).chain(texts) {
            for (param, ty) in self.domain.types.iter().enumerate() {
                let fits = |value: &Value| {
                    ty.as_ref().is_some_and(|ty| {
                        ty.is_concrete() && ty.admits(value, Fit::Drawn, self.world.catalog)
                    })
                };
                let forms = [value.clone(), Container::List.holding([value.clone()])];
                sweep.extend(forms.into_iter().find(fits).map(|value| (param, value)));
            }
        }
        sweep.truncate(if self.target.policy.inputs == Inputs::Spatial { 0 } else { MAX_SWEEP });
        sweep
    }

    /// How many inputs it takes for each constant to have had a turn.
    pub fn sweep_length(&self) -> usize {
        self.domain.examples.len() + SWEEP_PERIOD * self.sweep.len()
    }

    pub fn is_of_check(&self) -> bool {
        matches!(self.stream, Stream::Check | Stream::Search)
    }

    fn is_hostile(&self) -> bool {
        matches!(self.stream, Stream::Attack(_))
    }

    fn drawer(&self, number: usize) -> Drawer<'a> {
        let mut drawer =
            Drawer::new(self.world, self.literals, self.rng.fork(number as u64), self.is_hostile());
        drawer.target = Some(self.target);
        drawer.is_spatial = self.target.policy.inputs == Inputs::Spatial;
        drawer
    }

    /// The given inputs, in the order that they are tried.
    pub fn records(&self) -> Option<&[Value]> {
        match &self.domain.types[..] {
            [Some(Type::Choice(records))] if self.target.policy.inputs == Inputs::Given => Some(records),
            _ => None,
        }
    }

    /// The examples come first, as they are.
    pub fn input(&self, number: usize) -> Option<Input> {
        if let Some(example) = self.domain.examples.get(number) {
            return Some(self.target.with_defaults(example));
        }
        let turn = number - self.domain.examples.len();
        if let Some(records) = self.records() {
            return Some(vec![Some(records[turn.checked_rem(records.len())?].clone())]);
        }
        let mut input = self.drawer(number).input(self.target, &self.domain, false)?;
        // The attack goes round the thresholds several times, with other values beside them.
        let rounds = if self.is_hostile() { 4 } else { 1 };
        if turn.is_multiple_of(SWEEP_PERIOD) && turn / SWEEP_PERIOD < self.sweep.len() * rounds {
            let (param, value) = &self.sweep[turn / SWEEP_PERIOD % self.sweep.len()];
            input[*param] = Some(match (&input[*param], value) {
                (Some(Value::Seq(kind, old)), Value::Seq(new_kind, new))
                    if kind == new_kind
                        && !old.is_empty()
                        && self.domain.types[*param]
                            .as_ref()
                            .is_some_and(|ty| ty.alternatives().len() == 1) =>
                {
                    Value::seq(*kind, new.iter().chain(&old[1..]).cloned())
                }
                _ => value.clone(),
            });
        }
        Some(input)
    }

    /// A value of `ty`, and a variation of `near` if that is given.
    pub fn value(&self, ty: &Type, near: Option<&Value>, number: usize) -> Option<Value> {
        let mut drawer = self.drawer(number);
        near.map(|near| drawer.vary(near, ty)).or_else(|| drawer.draw(ty))
    }

    /// A call of a member of its class on `object`, perhaps after further changes to it.
    pub fn sequel(&self, object: &Value, member: TargetId, number: usize) -> Option<Call> {
        self.drawer(number).sequel(object, member)
    }

    /// Every combination of values of `types`, if there are few. They are shuffled, so that the first are a
    /// fair sample.
    pub fn every_input(&self, types: &[Type]) -> Option<Vec<Vec<Value>>> {
        if let (Some(records), [Type::Choice(values)]) = (self.records(), types)
            && records == values
        {
            let count = self.domain.examples.len() + records.len();
            return (0..count).map(|number| self.input(number)?.into_iter().collect()).collect();
        }
        Some(self.rng.clone().shuffled(self.enumerate(types)?))
    }

    fn enumerate(&self, types: &[Type]) -> Option<Vec<Vec<Value>>> {
        let most = if self.target.policy.inputs == Inputs::Given { MAX_PAIRS } else { MAX_ENUMERATED };
        types.iter().try_fold(vec![vec![]], |rows: Vec<Vec<Value>>, ty| {
            let values = self.inhabitants(ty).filter(|values| values.len() * rows.len() <= most)?;
            Some(
                rows.iter()
                    .flat_map(|row| {
                        values.iter().map(move |value| [&row[..], std::slice::from_ref(value)].concat())
                    })
                    .collect(),
            )
        })
    }

    fn inhabitants(&self, ty: &Type) -> Option<Vec<Value>> {
        Some(match ty {
            Type::None => vec![Value::None],
            Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Type::Choice(values) => (values.len() <= MAX_ENUMERATED).then(|| values.clone())?,
            Type::Int(bounds) => {
                let (min, max) = bounds
                    .min
                    .zip(bounds.max)
                    .filter(|(min, max)| max - min < MAX_ENUMERATED as f64 && min.abs() < 9e15)?;
                (min as i64..=max as i64).map(Value::int).collect()
            }
            Type::Float(bounds) if bounds.min == bounds.max => vec![Value::Float(bounds.min?)],
            Type::Tuple(parts) => self.enumerate(parts)?.into_iter().map(Value::tuple).collect(),
            Type::Union(members) => {
                members.iter().map(|member| self.inhabitants(member)).collect::<Option<Vec<_>>>()?.concat()
            }
            Type::Object(class) => {
                let class = self.world.catalog.class(class).filter(|class| !class.variants.is_empty())?;
                class.variants.iter().map(|name| Value::variant(&class.path, name)).collect()
            }
            _ => return None,
        })
    }

    /// The type that `variable` is drawn from.
    pub fn type_of(&self, law: &Law, variable: &Variable) -> Type {
        if let Some(given) = &variable.given {
            return given.clone();
        }
        let Some((id, param)) = variable.param else { return Type::Unknown };
        let domain = if id == law.owner { Some(&self.domain) } else { self.world.domains.get(&id) };
        let declared =
            || Domain::declared(self.world.target(id), self.world.catalog).types.swap_remove(param);
        let ty = domain.and_then(|domain| domain.types[param].clone()).or_else(declared).unwrap_or_default();
        if variable.one_of_many {
            Type::union(ty.alternatives().iter().flat_map(Type::parts).cloned())
        } else {
            ty
        }
    }

    /// Values for the variables of `law` on input `number`. `types` comes from [`Pool::type_of`].
    pub fn bind(
        &self,
        law: &Law,
        types: &[Type],
        number: usize,
        input: Option<&Input>,
    ) -> Option<Vec<Value>> {
        let bind = |(variable, ty): (&Variable, &Type)| {
            let own = variable
                .param
                .filter(|(id, _)| *id == law.owner && !variable.one_of_many)
                .map(|(_, param)| param);
            let fits =
                |value: &Value| variable.given.is_none() || ty.admits(value, Fit::Drawn, self.world.catalog);
            let pooled = own.and_then(|param| input?[param].clone()).filter(fits);
            if variable.pooled && pooled.is_some() {
                // Where the law's own type is wider than the domain, every other input tries what lies beyond.
                let usual = own.and_then(|param| self.domain.types[param].as_ref());
                let usual = usual.filter(|own| variable.given.is_some() && *own != ty && number % 2 == 1);
                let beyond = usual.filter(|_| self.records().is_none()).and_then(|usual| {
                    self.value(ty, None, number)
                        .filter(|own| !usual.admits(own, Fit::Argument, self.world.catalog))
                });
                return beyond.or(pooled);
            }
            // Laws that name a variable alike get the same value, and so share their follow-up calls.
            let mut drawer = self.drawer(number);
            drawer.rng = drawer.rng.fork_named(&variable.name);
            match self.records() {
                Some(records) if own.is_some() && variable.given.is_none() => {
                    let rare = self.rarities.get_or_init(|| crate::value::place::rarities(records));
                    let from = if !rare.is_empty() && drawer.rng.percent(30) { rare } else { records };
                    return drawer.rng.pick(from).cloned();
                }
                Some(_) if *ty == SEEDS => return Some(Value::int(drawer.rng.below(1_000_000))),
                _ => {}
            }
            if drawer.is_spatial {
                drawer.role = own.map_or(super::Role::of(&variable.name), |param| {
                    super::Role::within(&self.target.params[param].name, ty, self.target)
                });
            }
            drawer.seen.extend(input.into_iter().flatten().flatten().cloned());
            // The smallest step is where a strict order gives way.
            if let Some(least) = ty.least().filter(|_| {
                variable.param.is_none()
                    && !drawer.is_spatial
                    && drawer.rng.percent(if self.is_hostile() { 30 } else { 10 })
            }) {
                return Some(least);
            }
            // A second call is most telling on an object that takes it too.
            let is_kin = |other: &&Input| input.is_some_and(|input| other[0] == input[0]);
            if let Some(param) =
                own.filter(|param| *param > 0 && self.stream == Stream::Search && self.target.has_receiver())
            {
                let kin = Vec::from_iter(
                    self.domain.examples.iter().filter(is_kin).filter_map(|other| other[param].as_ref()),
                );
                if let Some(value) =
                    drawer.rng.pick_early(&kin).filter(|value| kin.len() > 1 && drawer.fits(ty, value))
                {
                    return Some(Value::clone(value));
                }
            }
            let example = own.and_then(|param| drawer.rng.pick(&self.domain.examples)?[param].clone());
            match example.filter(|value| drawer.fits(ty, value) && drawer.rng.percent(45)) {
                Some(example) => Some(drawer.vary(&example, ty)),
                None => drawer.draw(ty),
            }
        };
        let filled = |value: Value| match self.target.scene {
            Some(_) => self.drawer(number).with_parts_at(&law.paths, value),
            None => value,
        };
        law.variables.iter().zip(types).map(bind).map(|value| value.map(filled)).collect()
    }
}
