//! Collects the calls that the project's tests and doctests make.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use covary_core::catalog::{Catalog, Input, Passing, TargetId};
use covary_core::mutation::{Mentions, Observer};
use covary_core::names::{count, identifiers, last_part};
use covary_core::value::{ARRAY, Callee, Value};
use covary_language::Recording;
use covary_worker::{Caller, decode_literal};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::baseline::{Collected, with_write_access};
use crate::files::Files;
use crate::suite::SuiteContext;
use crate::test_worker::{FirstRun, TestWorker};

/// A slow suite is stopped here, and what it has called so far is used.
const SUITE_TIME: Duration = Duration::from_secs(120);
const DOCTEST_TIME: Duration = Duration::from_secs(30);
const MAX_CALLS: usize = 240;

/// Each by its file and its name.
type Definitions = HashSet<(String, String)>;

/// Those that may call these targets, tests among them.
pub fn leading_to(ids: &[TargetId], catalog: &Catalog, files: &Files) -> Definitions {
    let mut mentions = Mentions::default();
    for file in files.all().filter(|file| file.ends_with(".py")) {
        mentions.add(file, &files.read(file).unwrap_or_default());
    }
    let name = |id: &TargetId| {
        let target = &catalog.targets[*id];
        // An operator is run for its class, without being named.
        target.class.as_deref().filter(|_| target.name().starts_with("__")).map_or(target.name(), last_part)
    };
    mentions
        .leading_to(ids.iter().map(name))
        .into_iter()
        .map(|(file, name)| (file.into(), name.into()))
        .collect()
}

/// Runs the test suite under its guard, or those of its tests that are among the `functions`.
pub fn of_suite(context: SuiteContext, functions: Option<&Definitions>) -> Recording {
    with_write_access(context, false, |worker, _| {
        let deadline = Instant::now() + SUITE_TIME;
        let first_run = FirstRun {
            record: context.files.sources.clone(),
            deadline: Some(deadline),
            ..FirstRun::default()
        };
        let trouble = match run_tests(worker, first_run, functions) {
            Err(_) if Instant::now() >= deadline => {
                Some(format!("the tests were stopped after {} s", SUITE_TIME.as_secs()))
            }
            result => result.unwrap_or_else(Some),
        };
        let calls = worker.first_run.iter().flat_map(|run| &run.calls).map(Json::to_string).collect();
        Recording { calls, trouble }
    })
}

/// Runs the examples in the docstrings of the module that `caller` has begun on.
pub fn of_doctests(caller: &mut dyn Caller, module: &str) -> Vec<String> {
    let mut calls = Vec::new();
    // An example that ends its process costs only the calls after it.
    let _ =
        caller.exchange(json!({"doctests": module}), DOCTEST_TIME, &mut |call| calls.push(call.to_string()));
    calls
}

/// It gives the reason why some tests did not run to their end, if there is one.
fn run_tests(
    worker: &mut TestWorker,
    first_run: FirstRun,
    functions: Option<&Definitions>,
) -> Result<Option<String>, String> {
    let collected = Collected::by(worker, first_run)?;
    let is_wanted = |test: &usize| {
        let (_, group, file, function) = &collected.tests[*test];
        let (home, names) = group.split_once("::").unwrap_or_default();
        functions.is_none_or(|wanted| {
            let is_wanted = |name: &str| {
                [home, file].iter().any(|file| wanted.contains(&(file.to_string(), name.into())))
            };
            function.is_empty() || identifiers(names).any(is_wanted)
        })
    };
    let tests: Vec<usize> = (0..collected.tests.len()).filter(is_wanted).collect();
    let seen = worker.observe(&tests, 0, false)?;
    let stopped = tests
        .iter()
        .map(|test| &collected.tests[*test])
        .zip(&seen)
        .filter(|(_, seen)| seen.failure.is_some());
    let stopped: Vec<_> =
        stopped.filter_map(|(test, seen)| Some((&test.0, seen.hindrance.as_ref()?))).collect();
    let hindered = stopped
        .first()
        .map(|(name, why)| format!("{} stopped early; {name}: {why}", count(stopped.len(), "test")));
    let broken =
        collected.broken.first_key_value().map(|(file, why)| format!("could not collect {file}: {why}"));
    Ok(hindered.or(broken))
}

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
        let argument = |param: &covary_core::catalog::Param| {
            let value = rebuilt(
                &decode_literal(&call.args.iter().find(|(name, _)| *name == param.name)?.1)?,
                catalog,
            )?;
            Some(if param.passing == Passing::Variadic {
                Value::list(value.members()?.iter().cloned())
            } else {
                value
            })
        };
        let input: Input = catalog.targets[id].params.iter().map(argument).collect();
        // A generated constructor is never seen running, but the objects that it made are.
        input.iter().flatten().for_each(|value| {
            value.walk(&mut |part| {
                let Value::Object(object) = part else { return };
                if let Some(maker) = catalog.function(&object.class).filter(|maker| {
                    catalog.targets[*maker].implicit && !catalog.targets[*maker].file.is_empty()
                }) {
                    add(maker, catalog.targets[maker].input_of(&object.recipe));
                }
            })
        });
        add(id, input);
    }
    all
}

/// The value with each object's recipe in its usual spelling, unless it holds an object that laws cannot make.
fn rebuilt(value: &Value, catalog: &Catalog) -> Option<Value> {
    let each = |value: &Value| rebuilt(value, catalog);
    Some(match value {
        Value::Seq(kind, items) => Value::Seq(*kind, items.iter().map(each).collect::<Option<_>>()?),
        Value::Dict(entries) => {
            Value::Dict(entries.iter().map(|(key, value)| each(key).zip(each(value))).collect::<Option<_>>()?)
        }
        Value::Object(object) if &*object.class == ARRAY => value.clone(),
        Value::Object(object) if matches!(object.recipe.callee, Callee::Constant(_)) => {
            catalog.class(&object.class).map(|_| value.clone())?
        }
        Value::Object(object) => {
            let maker = &catalog.targets[catalog.function(&object.class)?];
            if maker.file.is_empty() {
                return Some(value.clone());
            }
            let input: Input =
                maker.input_of(&object.recipe).iter().map(|value| value.as_ref().and_then(each)).collect();
            if input.iter().zip(&maker.params).any(|(value, param)| value.is_none() && !param.optional) {
                return None;
            }
            Value::object(object.class.clone(), maker.call(&maker.without_defaults(&input)))
        }
        _ => value.clone(),
    })
}
