//! Reads the calls that were recorded, as inputs that a relation file could hold.

use std::collections::BTreeMap;

use covary_core::catalog::{Catalog, Input, Param, Passing, Target, TargetId};
use covary_core::law::{parse_value, value_made_by};
use covary_core::names::last_part;
use covary_core::value::{Call, Callee, Object, SPREAD, Text, Value};
use covary_language::Recording;
use covary_worker::decode_literal;
use serde::Deserialize;
use serde_json::Value as Json;

const MAX_CALLS: usize = 240;
const ENOUGH_CALLS: usize = 3;

#[derive(Deserialize)]
struct Line {
    file: String,
    line: u32,
    name: String,
    args: Vec<(String, Json)>,
}

/// The recorded arguments of each target. One that could not be written down is `None`.
pub fn calls_by_target(recording: &Recording, catalog: &Catalog) -> BTreeMap<TargetId, Vec<Input>> {
    let mut by_place: BTreeMap<(&str, &str), Vec<TargetId>> = BTreeMap::new();
    for (id, target) in catalog.targets.iter().enumerate().filter(|(_, target)| !target.implicit) {
        by_place.entry((&target.file, last_part(&target.id))).or_default().push(id);
    }
    let mut all: BTreeMap<TargetId, Vec<Input>> = BTreeMap::new();
    let mut add = |id: TargetId, input: Input| {
        let known = all.entry(id).or_default();
        if known.len() < MAX_CALLS && !known.contains(&input) {
            known.push(input);
        }
    };
    for call in recording.calls.iter().filter_map(|line| serde_json::from_str::<Line>(line).ok()) {
        // Python gives the line of the first decorator.
        let is_it = |id: &&TargetId| catalog.targets[**id].end_line >= call.line;
        let Some(&id) = by_place.get(&(&call.file, &call.name)).and_then(|ids| ids.iter().find(is_it)) else {
            continue;
        };
        let input: Input =
            catalog.targets[id].params.iter().map(|param| argument(&call, param, catalog)).collect();
        // A generated constructor is never seen running, but the objects that it made are.
        input.iter().flatten().for_each(|value| {
            value.walk(&mut |part| {
                let Value::Object(object) = part else { return };
                let Callee::Function(path) = &object.recipe.callee else { return };
                let is_unseen = |maker: &TargetId| catalog.targets[*maker].implicit && catalog.owns(path);
                if let Some(maker) = catalog.function(path).filter(is_unseen) {
                    add(maker, catalog.targets[maker].input_of(&object.recipe));
                }
            })
        });
        add(id, input);
    }
    // A relation file leans on the tests' own classes and functions only where nothing else will do.
    let needs_tests =
        |input: &Input| input.iter().flatten().any(|value| value.contains(|part| is_of_tests(part, catalog)));
    for inputs in all
        .values_mut()
        .filter(|inputs| inputs.iter().filter(|own| !needs_tests(own)).count() >= ENOUGH_CALLS)
    {
        inputs.retain(|input| !needs_tests(input));
    }
    all
}

fn is_of_tests(value: &Value, catalog: &Catalog) -> bool {
    let Value::Object(object) = value else { return false };
    let (Callee::Function(path) | Callee::Constant(path) | Callee::Restore(path)) = &object.recipe.callee
    else {
        return false;
    };
    let is_test = |part: &str| {
        ["test", "tests", "conftest"].contains(&part) || part.starts_with("test_") || part.ends_with("_test")
    };
    path.split('.').any(is_test) && !path.starts_with("django.") && catalog.resolve("", path).is_none()
}

fn argument(call: &Line, param: &Param, catalog: &Catalog) -> Option<Value> {
    let name = if param.passing == Passing::Keywords { SPREAD } else { &param.name };
    let (_, found) = call.args.iter().find(|(own, _)| own == name)?;
    let value = rebuilt(&decode_literal(found)?, catalog)?;
    match param.passing {
        Passing::Variadic => Some(Value::list(value.members()?.iter().cloned())),
        Passing::Keywords => Some(value).filter(|own| own.size() > 1),
        _ => Some(value),
    }
}

/// The value with each object's recipe in its usual spelling, unless it holds an object that laws cannot make.
fn rebuilt(value: &Value, catalog: &Catalog) -> Option<Value> {
    let each = |value: &Value| rebuilt(value, catalog);
    Some(match value {
        Value::Seq(kind, items) => Value::Seq(*kind, items.iter().map(each).collect::<Option<_>>()?),
        Value::Dict(entries) => {
            Value::Dict(entries.iter().map(|(key, value)| each(key).zip(each(value))).collect::<Option<_>>()?)
        }
        Value::Object(object) => rebuilt_object(object, catalog)?,
        _ => value.clone(),
    })
}

fn rebuilt_object(object: &Object, catalog: &Catalog) -> Option<Value> {
    let recipe = &object.recipe;
    if let Callee::Lambda(text) = &recipe.callee {
        return parse_value(text, "", catalog).ok();
    }
    let args = recipe.args.iter().map(|own| rebuilt(own, catalog)).collect::<Option<_>>()?;
    let mut keywords = Vec::new();
    let mut is_whole = true;
    for (name, value) in &recipe.keywords {
        match rebuilt(value, catalog) {
            Some(Value::Dict(entries)) if &**name == SPREAD => keywords.extend(
                entries.iter().filter_map(|(key, value)| Some((key.as_str()?.into(), value.clone()))),
            ),
            Some(value) => keywords.push((name.clone(), value)),
            None => is_whole = false,
        }
    }
    let call = Call::with(recipe.callee.clone(), args, keywords, recipe.want.clone());
    let own = match &call.callee {
        Callee::Function(path) => catalog.function(path),
        _ => catalog.target_of(&call),
    };
    let own =
        own.map(|id| &catalog.targets[id]).filter(|own| !own.file.is_empty() && own.callee() == call.callee);
    let call = match own {
        Some(target) => as_usual(&call, target)?,
        None => is_whole.then_some(call)?,
    };
    if catalog.owns(&object.class) {
        Some(Value::object(object.class.clone(), call))
    } else {
        value_made_by(call, catalog)
    }
}

/// Arguments are recorded by name, with their defaults.
fn as_usual(call: &Call, target: &Target) -> Option<Call> {
    let is_known =
        |(name, _): &(Text, Value)| target.keyword(name).is_some() || target.keyword(SPREAD).is_some();
    if target.implicit
        && ((0..call.args.len()).any(|at| target.param_at(at).is_none())
            || !call.keywords.iter().all(is_known))
    {
        return Some(call.clone());
    }
    let mut input = target.input_of(call);
    // With further positional arguments, every earlier one has to be written.
    let has_rest = input.iter().zip(&target.params).any(|(value, param)| {
        param.passing == Passing::Variadic && value.as_ref().is_some_and(|own| own.size() > 1)
    });
    if !has_rest {
        input
            .iter_mut()
            .zip(&target.params)
            .filter(|(value, param)| **value == param.default)
            .for_each(|(value, _)| *value = None);
    }
    let lacks = input.iter().zip(&target.params).any(|(value, param)| value.is_none() && !param.optional);
    (!lacks).then(|| target.call(&input).wanting(call.want.clone()))
}
