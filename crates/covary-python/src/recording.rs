//! Collects the calls that the project's tests and doctests make.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use covary_core::catalog::{Catalog, TargetId};
use covary_core::mutation::{Mentions, Observer};
use covary_core::names::{count, identifiers, last_part};
use covary_language::Recording;
use covary_worker::Caller;
use serde_json::{Value as Json, json};

use crate::baseline::{Collected, with_write_access};
use crate::files::Files;
use crate::suite::SuiteContext;
use crate::test_worker::{FirstRun, TestWorker};

/// A slow suite is stopped here, and what it has called so far is used.
const SUITE_TIME: Duration = Duration::from_secs(120);
const DOCTEST_TIME: Duration = Duration::from_secs(30);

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
pub fn of_suite(context: SuiteContext, functions: Option<&Definitions>, catalog: &Catalog) -> Recording {
    with_write_access(context, false, |worker, _| {
        let deadline = Instant::now() + SUITE_TIME;
        let first_run = FirstRun {
            record: context.files.sources.clone(),
            deadline: Some(deadline),
            mutators: mutators(catalog),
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

fn mutators(catalog: &Catalog) -> BTreeSet<String> {
    catalog.targets.iter().filter(|own| own.mutates && !own.implicit).map(|own| own.name().into()).collect()
}

/// Runs the examples in the docstrings of the module that `caller` has begun on.
pub fn of_doctests(caller: &mut dyn Caller, module: &str, catalog: &Catalog) -> Vec<String> {
    let mut calls = Vec::new();
    // An example that ends its process costs only the calls after it.
    let _ = caller.exchange(
        json!({"doctests": module, "mutators": mutators(catalog)}),
        DOCTEST_TIME,
        &mut |call| calls.push(call.to_string()),
    );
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
