//! Whether an input is one that the target was written for, and how usual.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::catalog::{Catalog, Fit, Input, Param, Target, Type};
use crate::domain::Domain;
use crate::profiling::{Profile, Profiles};
use crate::value::{CONSTANT, Callee, Value, fingerprint};

/// The kinds of value inside another, each by the way to it.
type Shape = BTreeSet<u64>;

fn shape(value: &Value) -> Shape {
    fn note(value: &Value, way: u64, all: &mut Shape) {
        let own = fingerprint(&(way, value.type_name()));
        all.insert(own);
        match value {
            Value::Seq(_, items) => items.iter().for_each(|item| note(item, own, all)),
            Value::Dict(entries) => entries.iter().for_each(|(_, item)| note(item, own, all)),
            Value::Object(object) => {
                let recipe = &object.recipe;
                for (place, part) in recipe.values().enumerate() {
                    note(part, fingerprint(&(&recipe.callee, place)), all);
                }
            }
            _ => {}
        }
    }
    let mut all = Shape::new();
    note(value, 0, &mut all);
    all
}

pub struct Vouching<'a> {
    pub target: &'a Target,
    pub catalog: &'a Catalog,
    pub profile: &'a Profile,
    pub profiles: &'a Profiles,
    pub domain: &'a Domain,
    /// For each parameter, the values that recorded calls passed.
    pub passed: Vec<Vec<Value>>,
    shapes: Vec<Shape>,
    /// Of the required arguments of the calls that were recorded or returned.
    met: FxHashSet<Vec<Shape>>,
}

impl<'a> Vouching<'a> {
    pub fn new(
        target: &'a Target,
        catalog: &'a Catalog,
        profile: &'a Profile,
        profiles: &'a Profiles,
        domain: &'a Domain,
    ) -> Self {
        let empty = || target.params.iter().map(|_| Default::default());
        let (passed, shapes) = empty().unzip();
        Self { target, catalog, profile, profiles, domain, passed, shapes, met: FxHashSet::default() }
    }

    /// For a recorded call that returned.
    pub fn note_recorded(&mut self, input: &Input) {
        for (param, value) in input.iter().enumerate().filter_map(|(param, own)| Some((param, own.as_ref()?)))
        {
            if !self.passed[param].contains(value) {
                self.passed[param].push(value.clone());
                self.shapes[param].extend(shape(value));
            }
        }
    }

    pub fn note_accepted(&mut self, input: &Input) {
        self.met.insert(self.required(input));
    }

    fn required(&self, input: &Input) -> Vec<Shape> {
        let arguments = self.target.params.iter().zip(input).filter(|(param, _)| !param.optional);
        arguments.map(|(_, value)| value.as_ref().map(shape).unwrap_or_default()).collect()
    }

    /// Whether `value` may be passed. Bounds and choices hold, since they may be the user's or keep the work small.
    pub fn allows(&self, param: usize, value: &Value) -> bool {
        let spec = &self.target.params[param];
        let ty = self.domain.types[param]
            .as_ref()
            .map_or(&Type::Unknown, |ty| whole_range(ty, spec, self.catalog));
        let is_limit = |ty: &Type| match value {
            Value::Int(_) | Value::Float(_) => ty.is_number(),
            Value::Str(_) => matches!(ty, Type::Str(..) | Type::Choice(_)),
            _ => false,
        };
        let is_drawn = *ty != Type::Unknown && ty.admits(value, Fit::Drawn, self.catalog);
        let is_like_recorded =
            || !ty.alternatives().iter().any(is_limit) && shape(value).is_subset(&self.shapes[param]);
        spec.default.as_ref() == Some(value)
            || self.passed[param].contains(value)
            || (spec.ty.admits(value, Fit::Argument, self.catalog)
                && (is_drawn || is_like_recorded())
                && !value.contains(|part| self.is_ill_made(part)))
    }

    pub fn allows_all(&self, input: &Input) -> bool {
        input
            .iter()
            .enumerate()
            .all(|(param, value)| value.as_ref().is_none_or(|own| self.allows(param, own)))
    }

    /// Whether nothing about its types is a guess, and such types have been accepted together.
    pub fn vouches_for(&self, input: &Input) -> bool {
        let input = self.target.without_defaults(input);
        let own = self.required(&input);
        let covers = |other: &Vec<Shape>| own.iter().zip(other).all(|(own, other)| own.is_subset(other));
        // Tests pass what a hint rules out, where it makes no difference.
        let fits = |(value, param): (&Option<Value>, &Param)| {
            value.as_ref().is_none_or(|own| param.ty.admits(own, Fit::Argument, self.catalog))
        };
        is_told(&input, self.profile)
            && input.iter().zip(&self.target.params).all(fits)
            && !input.iter().flatten().any(|value| value.contains(|part| self.is_guessed_object(part)))
            && self.allows_all(&input)
            && (self.met.contains(&own) || self.met.iter().any(covers))
    }

    /// A function may not suit the other arguments, and a constructor seldom checks what it is given.
    fn is_guessed_object(&self, value: &Value) -> bool {
        let Value::Object(object) = value else { return false };
        &*object.class == CONSTANT
            || matches!(object.recipe.callee, Callee::Restore(_))
            || self.making(value).is_some_and(|(_, profile, input)| !is_told(&input, profile))
    }

    /// Whether it was made from an argument of a type that its maker does not take.
    fn is_ill_made(&self, value: &Value) -> bool {
        let Some((maker, profile, input)) = self.making(value) else { return false };
        let mut arguments = input.iter().zip(&maker.params).zip(&profile.domain.types);
        arguments.any(|((value, param), ty)| {
            let is_misfit =
                |ty: &Type| value.as_ref().is_some_and(|own| !ty.admits(own, Fit::Argument, self.catalog));
            is_misfit(&param.ty)
                || ty.as_ref().is_some_and(|ty| is_misfit(whole_range(ty, param, self.catalog)))
        })
    }

    /// Whether it was made with text for an option, such as an encoding or a template, that no test has passed.
    pub fn has_odd_setting(&self, value: &Value) -> bool {
        let Some((maker, profile, input)) = self.making(value) else { return false };
        (1..input.len()).any(|param| {
            maker.params[param].optional
                && matches!(input[param], Some(Value::Str(_)))
                && !profile.recorded.iter().chain(&profile.strays).any(|own| own[param] == input[param])
        })
    }

    /// Whether its class states no constructor and no field, and it was given nothing. An exception takes arguments all the same.
    pub fn is_made_of_nothing(&self, value: &Value) -> bool {
        matches!(value, Value::Object(object) if object.recipe.values().next().is_none())
            && self.making(value).is_some_and(|(maker, ..)| maker.implicit && maker.params.is_empty())
    }

    /// Whether hints give the type of each argument, and of whatever an object among them was made from.
    pub fn is_hinted(&self, input: &Input) -> bool {
        let is_open = |target: &Target, input: &Input| {
            let mut passed = input.iter().zip(&target.params).filter(|(value, _)| value.is_some());
            passed.any(|(_, param)| param.ty.mentions(&|ty| matches!(ty, Type::Unknown | Type::Json)))
        };
        let is_openly_made =
            |part: &Value| self.making(part).is_some_and(|(maker, _, own)| is_open(maker, &own));
        !is_open(self.target, input) && !input.iter().flatten().any(|value| value.contains(is_openly_made))
    }

    /// The call that made an object.
    fn making(&self, value: &Value) -> Option<(&Target, &Profile, Input)> {
        let Value::Object(object) = value else { return None };
        let recipe = &object.recipe;
        let constructor =
            if let Callee::Function(path) = &recipe.callee { self.catalog.function(path) } else { None };
        let id = constructor.or(self.catalog.target_of(recipe))?;
        let maker = &self.catalog.targets[id];
        Some((maker, self.profiles.get(&id)?, maker.without_defaults(&maker.input_of(recipe))))
    }

    /// Whether a recorded call or the option's own type has this very value.
    pub fn is_usual_option(&self, param: usize, value: &Value) -> bool {
        let is_listed =
            |ty: &Type| matches!(ty, Type::Choice(_)) && ty.admits(value, Fit::Drawn, self.catalog);
        matches!(value, Value::Bool(_))
            || self.passed[param].contains(value)
            || self.target.params[param].ty.alternatives().iter().any(is_listed)
    }
}

/// Where integers overflow, they are usually drawn from a small part of their type. The rest is as valid.
fn whole_range<'a>(ty: &'a Type, param: &'a Param, catalog: &Catalog) -> &'a Type {
    if param.usual.as_ref() == Some(ty) && !catalog.errors.aborts.is_empty() { &param.ty } else { ty }
}

fn is_told(input: &Input, profile: &Profile) -> bool {
    input.iter().zip(&profile.vouched).all(|(value, is_vouched)| value.is_none() || *is_vouched)
}
