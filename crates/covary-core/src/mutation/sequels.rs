//! A mutant that changes only an object's private state is shown by what the object does next.

use std::sync::Arc;

use super::Difference;
use crate::catalog::{Kind, TargetId};
use crate::domain::World;
use crate::generate::Pool;
use crate::value::{Call, Op, Outcome, Value};

/// What a caller can see of a value without calling anything on it.
fn outside(value: &Value) -> Value {
    match value {
        Value::Object(object)
            if let Some(state) = object.state.as_ref().filter(|own| own.digest.is_some()) =>
        {
            let public =
                state.fields.iter().filter(|(name, _)| !name.starts_with('_')).map(|(_, field)| field);
            Value::list(state.items.iter().chain(public).map(Value::content))
        }
        _ => value.content(),
    }
}

impl Difference {
    /// The original's object, if the mutant's differs from that only in its private state.
    pub(super) fn hidden_in(&self) -> Option<&Value> {
        match (&self.original, &self.mutant) {
            (Outcome::Returned(original @ Value::Object(_)), Outcome::Returned(mutant)) => {
                (outside(original) == outside(mutant)).then_some(original)
            }
            _ => None,
        }
    }
}

/// So many calls that each end a short sequence on one of these objects.
pub fn sequels(objects: &[&Value], count: usize, world: &World, pool: &Pool) -> Vec<Arc<Call>> {
    let shows = |id: &TargetId| {
        let target = world.target(*id);
        let is_plain = !matches!(target.kind, Kind::Reflected(_) | Kind::Operator(Op::Hash));
        target.public && target.has_receiver() && is_plain && target.obstacle.is_none()
    };
    let sequel = |number: usize| {
        let Value::Object(object) = objects[number % objects.len()] else { return None };
        let members: Vec<TargetId> = world.catalog.members(&object.class).into_iter().filter(shows).collect();
        let member =
            *members.get((number / objects.len() + number % objects.len()).checked_rem(members.len())?)?;
        // It is built afresh on each side, where it is expected to differ.
        let unbuilt = Value::object(object.class.clone(), Call::clone(&object.recipe));
        pool.sequel(&unbuilt, member, number).filter(|_| object.path.is_empty()).map(Arc::new)
    };
    (0..if objects.is_empty() { 0 } else { count }).filter_map(sequel).collect()
}
