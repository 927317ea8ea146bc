//! Makes an object by a constructor, a factory or an operator, and takes it through a few changes of state.

use super::draw::Drawer;
use crate::catalog::name_hints::removes;
use crate::catalog::{Target, TargetId};
use crate::domain::Domain;
use crate::value::{Call, Callee, Object, Text, Value, Want};

/// Objects inside objects stop here, so that a recursive class ends.
const MAX_OBJECT_DEPTH: usize = 4;
/// An object that has taken this many calls to build is taken no further, which leaves a law room for its own.
const MAX_HISTORY: usize = 12;

impl Drawer<'_> {
    pub(super) fn object(&mut self, class: &Text) -> Option<Value> {
        let world = self.world;
        if let Some(variant) = world.catalog.class(class).and_then(|class| self.rng.pick(&class.variants)) {
            return Some(Value::variant(class, variant));
        }
        if self.object_depth >= MAX_OBJECT_DEPTH {
            return None;
        }
        let mut makers = world.makers(class);
        // One that needs an object of the same class must come to an end.
        makers.retain(|id| self.object_depth < 2 || !world.target(*id).derives());
        let has_factories = makers.len() > 1 && world.catalog.function(class) == Some(makers[0]);
        let maker =
            if has_factories && self.rng.percent(45) { makers[0] } else { *self.rng.pick(&makers)? };
        let target = world.target(maker);
        let domain = world.domains.get(&maker)?;
        let class = target.builds().unwrap_or(&target.path);
        self.objects += 1;
        self.object_depth += 1;
        let built = self
            .input(target, domain, false)
            .map(|input| Value::object(class.clone(), target.call(&target.without_defaults(&input))));
        let value = built.map(|value| self.mutate(value, class));
        self.object_depth -= 1;
        value
    }

    pub(super) fn mutate(&mut self, mut value: Value, class: &Text) -> Value {
        let world = self.world;
        let mutators: Vec<(&Target, &Domain)> = world
            .mutators(class)
            .into_iter()
            .filter_map(|id| Some((world.target(id), world.domains.get(&id)?)))
            .collect();
        let steps = if mutators.is_empty() || self.object_depth > 2 || self.is_spent() {
            0
        } else {
            self.rng.one_of([0, 1, 1, 2, 2, 3, 4, 6])
        };
        // A change that takes something out fails if it comes too early, and one without arguments tends to be such.
        let adding: Vec<_> =
            mutators.iter().filter(|(own, _)| own.params.len() > 1 && !removes(own)).collect();
        for step in 0..steps {
            let is_adding = !adding.is_empty() && (step < 2 || self.rng.percent(50));
            let chosen = if is_adding { self.rng.pick(&adding).copied() } else { self.rng.pick(&mutators) };
            let Some(&(target, domain)) = chosen.filter(|_| history(&value) < MAX_HISTORY) else { break };
            self.hold(&value);
            let Some(mut input) = self.input(target, domain, true) else { continue };
            input[0] = Some(value);
            let call = target.call(&target.without_defaults(&input));
            value = Value::object(class.clone(), call.wanting(Want::Argument(0, None)));
        }
        value
    }

    /// A call of a member on `object`, perhaps after further changes to it.
    pub(super) fn sequel(&mut self, object: &Value, member: TargetId) -> Option<Call> {
        let Value::Object(own) = object else { return None };
        let target = self.world.target(member);
        let receiver =
            if self.rng.percent(50) { self.mutate(object.clone(), &own.class) } else { object.clone() };
        self.hold(&receiver);
        let mut input = match self.world.domains.get(&member) {
            Some(domain) => self.input(target, domain, true)?,
            None => target
                .params
                .iter()
                .map(|param| self.rng.pick(&self.held).filter(|_| !param.optional).cloned())
                .collect(),
        };
        input[0] = Some(receiver);
        Some(target.call(&target.without_defaults(&input)))
    }

    /// Notes what has gone into a receiver, since a method's argument is often one of those things.
    pub(super) fn hold(&mut self, receiver: &Value) {
        self.held.clear();
        receiver.walk(&mut |part| {
            if self.held.len() < 40 && !std::ptr::eq(part, receiver) && !self.held.contains(part) {
                self.held.push(part.clone());
            }
        });
    }

    /// The object a few steps on, or else made in the same way with one argument varied.
    pub(super) fn vary_object(&mut self, value: &Value, object: &Object) -> Option<Value> {
        let world = self.world;
        let catalog = world.catalog;
        let recipe = &object.recipe;
        self.objects += 1;
        if !world.mutators(&object.class).is_empty() && self.rng.percent(30) {
            return Some(self.mutate(value.clone(), &object.class));
        }
        let constructor =
            catalog.function(&object.class).filter(|id| world.target(*id).callee() == recipe.callee);
        let maker = constructor.or_else(|| catalog.target_of(recipe));
        let Some((target, domain)) = maker.and_then(|id| Some((world.target(id), world.domains.get(&id)?)))
        else {
            let is_recorded = catalog.has_libraries && !matches!(recipe.callee, Callee::Constant(_));
            return is_recorded.then(|| self.vary_loosely(value));
        };
        let mut input = target.with_defaults(&target.input_of(recipe));
        let at = self.rng.below(input.len());
        let ty = domain.types.get(at)?.as_ref()?;
        input[at] = Some(match &input[at] {
            Some(old) if self.fits(ty, old) => self.vary(old, ty),
            _ => self.draw(ty)?,
        });
        let call = target.call(&target.without_defaults(&input)).wanting(recipe.want.clone());
        (object.path.is_empty() && call.depth() <= MAX_HISTORY.max(recipe.depth()))
            .then(|| Value::object(object.class.clone(), call))
    }
}

fn history(value: &Value) -> usize {
    if let Value::Object(object) = value { object.recipe.depth() } else { 0 }
}
