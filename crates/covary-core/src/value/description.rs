//! An object may be made from a description: values for some of its parts, by path. Such an object is a scene.

use super::{Callee, Object, Value, Want};

/// The scene that this one was made from.
pub fn earlier(scene: &Object) -> Option<&Object> {
    let recipe = &scene.recipe;
    let keeps_scene =
        matches!((&recipe.callee, &recipe.want), (Callee::Put(_), _) | (_, Want::Argument(0, _)));
    match recipe.args.first() {
        Some(Value::Object(first)) if keeps_scene && scene.path.is_empty() => Some(first),
        _ => None,
    }
}

/// `None` unless `value` is a scene.
pub fn description(value: &Value) -> Option<&[(Value, Value)]> {
    let Value::Object(object) = value else { return None };
    let first = std::iter::successors(Some(&**object), |scene| earlier(scene)).last()?;
    match (&first.recipe.callee, first.recipe.args.first()) {
        (Callee::Scene(_), Some(Value::Dict(parts))) if first.path.is_empty() => Some(parts),
        (Callee::Scene(_), None) => Some(&[]),
        _ => None,
    }
}

pub fn is_scene(value: &Value) -> bool {
    description(value).is_some()
}
