//! The calls that a trial's sets and dictionaries came from, for [`crate::catalog::Catalog::replays_collections`].

use std::sync::Arc;

use crate::value::{Call, Outcome, SeqKind, Value};

#[derive(Default)]
pub(super) struct Origins(Vec<(Value, Arc<Call>)>);

impl Origins {
    pub fn note(&mut self, call: Arc<Call>, outcome: &Outcome) {
        if let Outcome::Returned(result @ (Value::Dict(_) | Value::Seq(SeqKind::Set, _))) = outcome {
            self.0.push((result.clone(), call));
        }
    }

    /// The call, with each argument that is an earlier result given as the call that made it.
    pub fn replaying(&self, call: &Arc<Call>) -> Arc<Call> {
        let mut sent = call.clone();
        for (place, argument) in call.values().enumerate() {
            if let Some((_, origin)) = self.0.iter().find(|(result, _)| is_the_same(result, argument)) {
                let recipe = Value::object(argument.type_name(), Call::clone(origin));
                sent = Arc::new(sent.replacing(place, recipe));
            }
        }
        sent
    }
}

/// An equal collection from elsewhere may compare its members in another way.
fn is_the_same(result: &Value, argument: &Value) -> bool {
    match (result, argument) {
        (Value::Dict(one), Value::Dict(other)) => Arc::ptr_eq(one, other),
        (Value::Seq(_, one), Value::Seq(_, other)) => Arc::ptr_eq(one, other),
        _ => false,
    }
}
