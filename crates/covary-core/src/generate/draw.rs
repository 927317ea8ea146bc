//! Draws a value of a type.

use super::numbers::NumberMood;
use super::scenery::Role;
use super::text::{ALPHABETS, TextMood, halves};
use crate::catalog::name_hints::removes;
use crate::catalog::{Container, Fit, Input, Inputs, Length, Literals, Target, Type};
use crate::domain::{Domain, World};
use crate::random::Rng;
use crate::value::Value;

/// After so many objects have been drawn or varied for one input, the rest of it is as small as it can be. Depth alone
/// is no bound: classes that hold lists of each other grow wide, and each variation draws objects to vary in turn.
const MAX_OBJECTS: usize = 150;
/// Of more optional parameters than this, about two are given in one call.
const MANY_OPTIONS: usize = 4;

/// Draws the values of one input. They share a mood, because code often accepts an input only if all its parts
/// agree: every number positive, or every list of one length.
pub struct Drawer<'a> {
    pub world: &'a World<'a>,
    pub literals: &'a Literals,
    pub rng: Rng,
    pub numbers: NumberMood,
    pub text: TextMood,
    pub alphabet: [&'static str; 3],
    /// The chance, in percent, of a boundary value or a constant from the source.
    pub edginess: usize,
    /// Whether integers will meet floats, which cannot hold a big one exactly.
    pub among_floats: bool,
    /// A constant from the source, cut in two, for texts that only make it up when they are joined.
    pub halves: Option<(String, String)>,
    /// The target whose input this is.
    pub target: Option<&'a Target>,
    /// Whether floats are for a spatial target, what the one in hand is for, and what its scene is like.
    pub is_spatial: bool,
    pub(super) role: Role,
    pub has_planes: bool,
    pub is_crowded: bool,
    /// Which member of each union to prefer.
    lane: usize,
    shared_len: Option<usize>,
    nesting: usize,
    /// Settles each length that has a name.
    lengths: Rng,
    pub(super) object_depth: usize,
    /// What has gone into the receiver of the call in hand.
    pub(super) held: Vec<Value>,
    pub(super) objects: usize,
    /// Values drawn so far, which later ones may tie with.
    pub seen: Vec<Value>,
}

impl<'a> Drawer<'a> {
    pub fn new(world: &'a World<'a>, literals: &'a Literals, mut rng: Rng, hostile: bool) -> Self {
        let lengths = rng.clone();
        let numbers = NumberMood::pick(&mut rng, literals);
        let text = TextMood::pick(&mut rng, hostile);
        let edginess = if hostile { rng.one_of([10, 40, 70, 95]) } else { rng.one_of([0, 0, 5, 15, 60]) };
        let shared_len = rng.percent(70).then(|| usual_length(&mut rng));
        let halves =
            if rng.percent(if hostile { 12 } else { 3 }) { halves(literals, &mut rng) } else { None };
        let alphabet = rng.one_of(ALPHABETS);
        let lane = rng.one_of([0, 0, 0, 0, 1, 1, 1, 2, 3, 4, 5]);
        Self {
            world,
            literals,
            rng,
            numbers,
            text,
            alphabet,
            edginess,
            among_floats: false,
            halves,
            target: None,
            is_spatial: false,
            role: Role::Any,
            has_planes: false,
            is_crowded: lane == 5,
            lane,
            shared_len,
            nesting: 0,
            lengths,
            object_depth: 0,
            held: vec![],
            objects: 0,
            seen: vec![],
        }
    }

    pub fn fits(&self, ty: &Type, value: &Value) -> bool {
        ty.admits(value, Fit::Drawn, self.world.catalog)
    }

    pub(super) fn is_spent(&self) -> bool {
        self.objects >= MAX_OBJECTS
    }

    pub fn draw(&mut self, ty: &Type) -> Option<Value> {
        let catalog = self.world.catalog;
        match (ty, ty.class().and_then(|class| catalog.function(class)).map(|maker| &catalog.targets[maker]))
        {
            (Type::Object(class), Some(maker)) if maker.plain => return self.figure(class),
            (Type::Object(class), Some(maker)) if maker.scene.is_some() => return Some(self.scene(class)),
            (Type::Float(bounds), _) if self.is_spatial => return Some(Value::Float(self.scalar(*bounds))),
            _ => {}
        }
        if !matches!(ty, Type::None | Type::Bool | Type::Choice(_) | Type::Union(_))
            && self.rng.percent(if self.nesting + self.object_depth == 0 && matches!(ty, Type::Object(_)) {
                35
            } else {
                8 + self.edginess / 6
            })
        {
            let alike: Vec<&Value> = self.seen.iter().filter(|value| self.fits(ty, value)).collect();
            if let Some(earlier) = self.rng.pick(&alike).copied().cloned() {
                return Some(if self.rng.percent(55) { earlier } else { self.vary(&earlier, ty) });
            }
        }
        let value = self.fresh(ty)?;
        if self.seen.len() < 24 {
            self.seen.push(value.clone());
        }
        Some(value)
    }

    fn fresh(&mut self, ty: &Type) -> Option<Value> {
        Some(match ty {
            Type::Unknown | Type::Foreign(_) | Type::Missing => return None,
            Type::Json => self.json(0),
            Type::Decimal(class, bounds, places) => self.decimal(class, *bounds, *places)?,
            Type::Like(specimens) => {
                let specimen = self.rng.pick(specimens)?.clone();
                (0..self.rng.below(3)).fold(specimen, |value, _| self.vary_loosely(&value))
            }
            Type::None => Value::None,
            Type::Bool => Value::Bool(self.rng.percent(50)),
            Type::Int(bounds) => self.integer(*bounds),
            Type::Float(bounds) => Value::Float(self.float(*bounds)),
            Type::Str(len, None) => Value::str(self.string(*len)),
            Type::Str(_, Some(pattern)) => (0..30).find_map(|_| {
                Some(Value::str(pattern.sample(&mut self.rng))).filter(|text| self.fits(ty, text))
            })?,
            Type::Bytes(len) => self.bytes(*len),
            Type::Choice(values) => self.rng.pick(values)?.clone(),
            Type::Tuple(parts) => {
                Value::tuple(parts.iter().map(|part| self.draw(part)).collect::<Option<Vec<_>>>()?)
            }
            Type::Record(fields) => {
                let mut entries = Vec::new();
                for (name, ty) in fields {
                    if !(ty.may_be_missing() && self.rng.percent(40)) {
                        entries.push((Value::Str(name.clone()), self.draw(ty)?));
                    }
                }
                Value::dict(entries)
            }
            Type::Seq(container, item, len) => {
                self.collection(ty, *len, |drawer, count| drawer.sequence(*container, item, count))?
            }
            Type::Dict(key, item, len) => self.collection(ty, *len, |drawer, count| {
                Value::dict((0..count).filter_map(|_| drawer.fresh(key).zip(drawer.draw(item))))
            })?,
            Type::Object(class) => self.object(class)?,
            Type::Union(members) => {
                self.among_floats |=
                    members.iter().any(|member| member.mentions(&|ty| matches!(ty, Type::Float(_))));
                let follows_lane = self.rng.percent(if self.nesting > 0 { 93 } else { 75 });
                let first = if follows_lane { self.lane } else { self.rng.below(members.len()) };
                let ends_recursion = members.contains(&Type::None)
                    && (self.is_spent() || (self.object_depth > 1 && self.rng.percent(50)));
                if ends_recursion {
                    Value::None
                } else {
                    (0..members.len()).find_map(|skip| self.draw(&members[(first + skip) % members.len()]))?
                }
            }
        })
    }

    fn collection(
        &mut self,
        ty: &Type,
        len: Length,
        build: impl Fn(&mut Self, usize) -> Value,
    ) -> Option<Value> {
        let count = self.length(len);
        self.nesting += 1;
        // Sets and dictionaries lose their repeats, and may need another go to be long enough.
        let value = (0..4).find_map(|extra| {
            Some(build(self, count + extra * len.min / 2))
                .filter(|value| len.min == 0 || self.fits(ty, value))
        });
        self.nesting -= 1;
        value
    }

    fn sequence(&mut self, container: Container, item: &Type, count: usize) -> Value {
        let mut item = item.clone();
        let mut count = count;
        // The rows of a matrix have one length.
        let is_row =
            item.is_array() || (matches!(item, Type::Seq(Container::List, ..)) && self.shared_len.is_some());
        if let Some(row) = item.length_mut().filter(|_| is_row) {
            count = count.min(row.min.max(12));
            let usual = if self.rng.percent(70) { count } else { 1 + self.rng.below(4) };
            let width = row
                .name
                .map_or(usual, |name| self.named_length(name))
                .max(row.min)
                .min(row.max.unwrap_or(usize::MAX));
            *row = Length::new(width, width);
        }
        let mut items: Vec<Value> = (0..count).filter_map(|_| self.draw(&item)).collect();
        if items.iter().all(|item| item.as_f64().is_some()) && self.rng.percent(12) {
            items.sort_by(|a, b| a.as_f64().unwrap_or(0.0).total_cmp(&b.as_f64().unwrap_or(0.0)));
        }
        if container == Container::Frame {
            self.form_groups(&mut items);
        }
        container.holding(items)
    }

    /// Lets some columns repeat their cells, as the keys of groups and joins do.
    fn form_groups(&mut self, rows: &mut [Value]) {
        let cells = |row: &Value| if let Value::Dict(cells) = row { cells.to_vec() } else { vec![] };
        let mut table: Vec<_> = rows.iter().map(cells).collect();
        for column in 0..table.iter().map(Vec::len).min().unwrap_or(0) {
            let chance =
                if matches!(table[0][column].1, Value::Float(_)) { 10 } else { self.rng.one_of([0, 50, 70]) };
            for row in 1..table.len() {
                if self.rng.percent(chance) {
                    table[row][column].1 = table[self.rng.below(row)][column].1.clone();
                }
            }
        }
        rows.iter_mut().zip(table).for_each(|(row, cells)| *row = Value::dict(cells));
    }

    /// Rows, which are named `n`, tend to outnumber whatever else is counted.
    fn named_length(&self, name: char) -> usize {
        let mut rng = self.lengths.fork(name.into());
        if name == 'n' {
            rng.one_of([1, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 12])
        } else {
            rng.one_of([1, 2, 2, 2, 3, 3, 4])
        }
    }

    pub fn length(&mut self, len: Length) -> usize {
        if let Some(name) = len.name {
            return self.named_length(name).max(len.min).min(len.max.unwrap_or(usize::MAX));
        } else if self.is_spent() {
            return len.min;
        }
        let threshold = self
            .rng
            .pick(&self.literals.lengths)
            .copied()
            .filter(|_| self.nesting == 0 && self.rng.percent(10 + self.edginess / 3));
        let wanted = match (threshold, self.shared_len) {
            (Some(threshold), _) => (threshold + self.rng.below(3)).saturating_sub(1),
            (_, Some(shared)) if self.nesting == 0 => shared,
            _ if self.nesting + self.object_depth > 0 => self.rng.below(5),
            _ => usual_length(&mut self.rng),
        };
        let wanted = if wanted < len.min { len.min + wanted } else { wanted };
        wanted.min(len.max.unwrap_or(usize::MAX))
    }

    fn bytes(&mut self, len: Length) -> Value {
        if self.rng.percent(40) {
            let text = Value::Bytes(self.string(len).as_bytes().into());
            if self.fits(&Type::Bytes(len), &text) {
                return text;
            }
        }
        let count = self.length(len);
        Value::Bytes(
            (0..count)
                .map(|_| {
                    if self.rng.percent(20) {
                        self.rng.one_of([0, 255, 128, 10])
                    } else {
                        self.rng.bits() as u8
                    }
                })
                .collect(),
        )
    }

    /// Arguments for a call: an example varied, or else drawn afresh. `skip_receiver` leaves the first one out.
    pub fn input(&mut self, target: &Target, domain: &Domain, skip_receiver: bool) -> Option<Input> {
        let example = self
            .rng
            .pick(&domain.examples)
            .filter(|_| self.rng.percent(45))
            .map(|example| target.with_defaults(example));
        let changed = self.rng.below(target.params.len());
        // An object that cannot be built wastes the whole input, so its parts stay closer to what is known to work.
        let is_exact =
            example.is_some() && self.object_depth > 0 && !target.file.is_empty() && self.rng.percent(50);
        // Options seldom all go together.
        let options =
            target.params.iter().zip(&domain.types).filter(|(own, ty)| own.optional && ty.is_some()).count();
        let mut input = Vec::with_capacity(target.params.len());
        self.is_spatial |= target.policy.inputs == Inputs::Spatial;
        for (place, (param, ty)) in target.params.iter().zip(&domain.types).enumerate() {
            let Some(ty) = ty.as_ref().filter(|_| place > 0 || !skip_receiver) else {
                input.push(None);
                continue;
            };
            if self.is_spatial {
                self.role = Role::within(&param.name, ty, target);
            }
            let borrowed =
                || domain.examples.iter().filter_map(|example| example[place].clone()).collect::<Vec<_>>();
            if let Some(Some(receiver)) = input.first().filter(|_| place == 1 && target.has_receiver()) {
                self.hold(receiver);
            }
            let value = match example
                .as_ref()
                .and_then(|example| example[place].clone())
                .filter(|value| self.fits(ty, value))
            {
                _ if place == 1
                    && let Some(part) = self.recalled(target, ty) =>
                {
                    Some(part)
                }
                Some(value) if is_exact => Some(value),
                Some(value) if place == changed || self.rng.percent(35) => Some(self.vary(&value, ty)),
                Some(value) => Some(value),
                None if param.optional
                    && (is_exact || (options > MANY_OPTIONS && self.rng.below(options) > 1)) =>
                {
                    param.default.clone().filter(|value| self.fits(ty, value))
                }
                None if param.default.as_ref().is_some_and(|value| self.fits(ty, value))
                    && self.rng.percent(35) =>
                {
                    param.default.clone()
                }
                None if self.rng.percent(12) => self
                    .rng
                    .pick(&borrowed())
                    .cloned()
                    .filter(|value| self.fits(ty, value))
                    .or_else(|| self.draw(ty)),
                None => self.draw(ty),
            };
            if value.is_none() && !param.optional {
                return None;
            }
            self.seen.extend(value.clone());
            input.push(value);
        }
        Some(input)
    }

    /// Now and then, something that the receiver of this method has been given before.
    fn recalled(&mut self, target: &Target, ty: &Type) -> Option<Value> {
        if !target.has_receiver() || self.is_spatial {
            return None;
        }
        let chance = if removes(target) {
            85
        } else if target.mutates {
            15
        } else {
            35
        };
        let fitting: Vec<&Value> = self.held.iter().filter(|value| self.fits(ty, value)).collect();
        self.rng.pick(&fitting).copied().filter(|_| self.rng.percent(chance)).cloned()
    }
}

fn usual_length(rng: &mut Rng) -> usize {
    match rng.below(100) {
        0..4 => 0,
        4..12 => 1,
        12..90 => 2 + rng.below(5),
        90..98 => 7 + rng.below(6),
        _ => 13 + rng.below(20),
    }
}
