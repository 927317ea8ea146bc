//! A scene is an object whose recipe starts from a description: values for some parts, by path. A worker's snapshot
//! of one holds only the parts that have changed since, so it never rests on an earlier snapshot, which may be another
//! version of the code's.

use super::{Figure, data_args};
use crate::catalog::{Catalog, Input};
use crate::value::{Call, Callee, Text, Value, description, earlier};

/// What a path starts with, if not with a member of `this`.
const ROOTS: [&str; 12] = [
    "this", "camera", "time", "input", "planes", "seed", "spawned", "device", "found", "tagged", "any",
    "statics",
];

pub fn describe(class: &Text, parts: Vec<(Value, Value)>) -> Value {
    Value::object(class.clone(), Call::new(Callee::Scene(class.clone()), vec![Value::Dict(parts.into())]))
}

pub fn rooted(path: &str) -> String {
    let is_rooted = ROOTS.contains(&path.split('.').next().unwrap_or_default());
    if is_rooted { path.to_owned() } else { format!("this.{path}") }
}

/// Whether it is given to a call, and no result of one.
pub fn is_circumstance(path: &str) -> bool {
    path.starts_with("time.")
        || path.starts_with("input.")
        || ["seed", "device.isARKit", "device.isTracking", "device.tag", "device.hasSolidPrefabs"]
            .contains(&path)
}

/// Whether a part with this value is somewhere in the world, and so moves when the world does.
pub fn has_place(path: &str, value: &Value) -> bool {
    match Figure::of(value.members().and_then(<[Value]>::first).unwrap_or(value)) {
        _ if is_circumstance(path) => false,
        Some(Figure::Pose | Figure::Surface | Figure::Ray) => true,
        Some(Figure::Vector(3)) => path.ends_with(".position") || path.ends_with(".positions"),
        Some(Figure::Rotation) => path.ends_with(".rotation"),
        _ => false,
    }
}

/// The paths of its description, and of the parts that calls have changed.
pub fn known_paths(value: &Value) -> Vec<Text> {
    let Value::Object(object) = value else { return vec![] };
    let described = description(value).into_iter().flatten().filter_map(|(path, _)| match path {
        Value::Str(path) => Some(path),
        _ => None,
    });
    let states = std::iter::successors(Some(&**object), |scene| earlier(scene))
        .filter_map(|scene| scene.state.as_ref());
    let mut paths: Vec<Text> = described.cloned().collect();
    for (path, _) in states.take(1).flat_map(|state| &state.fields) {
        paths.extend((!paths.contains(path)).then(|| path.clone()));
    }
    paths
}

/// What is left of `path` inside the part at `outer`, if it lies there.
pub fn within<'a>(outer: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(outer)
        .and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') })
}

/// A field of a data object.
pub fn field(value: &Value, name: &str, catalog: &Catalog) -> Option<Value> {
    let (class, args) = data_args(value)?;
    let place = catalog.targets[catalog.function(class)?].param(name)?;
    match Figure::rotation(value) {
        Some(rotation) => Some(Value::Float(rotation.0[place])),
        None => args.get(place).cloned(),
    }
}

/// The value at `path`, where that can be told without a worker.
pub fn read(value: &Value, path: &str, catalog: &Catalog) -> Option<Value> {
    find(value, path, &|part, name| field(part, name, catalog))
}

/// The same for a path that leads to a whole part.
pub fn part(value: &Value, path: &str) -> Option<Value> {
    find(value, path, &|_, _| None)
}

fn find(value: &Value, path: &str, field: &dyn Fn(&Value, &str) -> Option<Value>) -> Option<Value> {
    let Value::Object(object) = value else { return None };
    let inside = |outer: &str, part: &Value| {
        let mut names = within(outer, path)?.split('.').filter(|name| !name.is_empty());
        Some(names.try_fold(part.clone(), |part, name| field(&part, name)))
    };
    let described = description(value)?.iter().find_map(|(outer, part)| inside(outer.as_str()?, part));
    for scene in std::iter::successors(Some(&**object), |scene| earlier(scene)) {
        let found = match &scene.recipe.callee {
            Callee::Scene(_) => break,
            Callee::Put(outer) => match inside(outer, &scene.recipe.args[1]) {
                // Setting anything but a part, or a parent, may change other parts as well.
                None if outer.contains(".parent") || !known_paths(value).contains(outer) => return None,
                found => found,
            },
            _ => Some(
                scene
                    .state
                    .as_ref()?
                    .fields
                    .iter()
                    .find_map(|(outer, part)| inside(outer, part))
                    .or(described.clone())?,
            ),
        };
        if let Some(found) = found {
            return found;
        }
    }
    described?
}

/// The scene with the part at `path` replaced.
pub fn with_part(value: &Value, path: &str, new: Value) -> Option<Value> {
    let (Value::Object(scene), parts) = (value, description(value)?) else { return None };
    let place = parts.iter().position(|(other, _)| other.as_str() == Some(path));
    Some(match place.filter(|_| matches!(scene.recipe.callee, Callee::Scene(_))) {
        Some(place) => {
            let mut parts = parts.to_vec();
            parts[place].1 = new;
            describe(&scene.class, parts)
        }
        None => {
            Value::object(scene.class.clone(), Call::new(Callee::Put(path.into()), vec![value.clone(), new]))
        }
    })
}

/// The input with the component's own fields left out of its scene, so that their initialisers show.
pub fn with_own_settings(mut input: Input) -> Option<Input> {
    let Some(Some(receiver @ Value::Object(object))) = input.first() else { return None };
    let is_field = |path: &Value| {
        path.as_str().and_then(|path| path.strip_prefix("this.")).is_some_and(|rest| !rest.contains('.'))
    };
    let parts = description(receiver)?.iter().filter(|(path, _)| !is_field(path));
    input[0] = Some(describe(&object.class, parts.cloned().collect()));
    Some(input)
}
