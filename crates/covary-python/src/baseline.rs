//! Finds a way to run a project's tests under the guard, and what they do on the original code.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use covary_core::mutation::{Observer, Suite, Test};
use covary_core::names::short_id;
use covary_guard::{Footprint, Refusal, explain};
use covary_language::Baseline;
use serde::Deserialize;
use serde_json::json;

use crate::files::Files;
use crate::mutants::TestDigests;
use crate::suite::SuiteContext;
use crate::test_worker::{FirstRun, SuiteOptions, TestWorker, TestWorkers};

#[derive(Deserialize)]
pub(crate) struct Collected {
    /// A name, a group, and the file and name of the function.
    pub tests: Vec<(String, String, String, String)>,
    pub broken: BTreeMap<String, String>,
    sites: Vec<usize>,
    rebound: BTreeSet<usize>,
    units: Vec<usize>,
    steps: u64,
    /// What the guard stopped meanwhile.
    #[serde(skip)]
    refusals: BTreeSet<Refusal>,
}

impl Collected {
    pub fn by(worker: &mut TestWorker, first_run: FirstRun) -> Result<Self, String> {
        worker.first_run = Some(first_run);
        let answer = worker.ask(&json!({"collect": true}), "tests")?.pop().unwrap_or_default();
        let mut collected: Self = serde_json::from_value(answer)
            .map_err(|error| format!("the tests' names were garbled: {error}"))?;
        collected.broken.values_mut().for_each(|why| *why = worker.with_cause(why));
        collected.refusals = worker.take_refusals();
        if worker.wants_copy() {
            return Err("the tests write in the project as they load".into());
        }
        worker.first_run.get_or_insert_default().order =
            collected.tests.iter().map(|test| test.0.clone()).collect();
        Ok(collected)
    }
}

/// Does the work in the project's folder, and again in a copy of it if the tests try to write there.
pub(crate) fn with_write_access<T>(
    context: SuiteContext,
    unittest: bool,
    mut work: impl FnMut(&mut TestWorker, &SuiteOptions) -> T,
) -> T {
    let mut options = SuiteOptions { unittest, ..SuiteOptions::default() };
    loop {
        let workers = TestWorkers::new(context, &options, &Suite::default());
        let mut worker = workers.worker();
        let result = work(&mut worker, &options);
        if !worker.wants_copy() {
            return result;
        }
        drop(worker);
        options.copy = true;
    }
}

/// The error says why no test could be run. What the tests use is added to `footprint`.
pub fn establish(context: SuiteContext, footprint: &mut Footprint) -> Result<Baseline, String> {
    let mut attempt = |unittest| {
        with_write_access(context, unittest, |worker, options| {
            let baseline = observe(context, worker, options);
            if !worker.wants_copy() {
                worker.add_usage_to(footprint);
            }
            baseline
        })
    };
    let has_green = |result: &Result<Baseline, String>| {
        result.as_ref().is_ok_and(|baseline| !baseline.suite.whole().is_empty())
    };
    let usual = attempt(false);
    // unittest finds some files that pytest does not, but it would heed nothing that was said to pytest.
    if has_green(&usual) || context.files.is_set_up_for_pytest() || !context.arguments.is_empty() {
        return usual;
    }
    Some(attempt(true)).filter(has_green).unwrap_or(usual)
}

/// Changes when a test file does that other code imports.
pub fn surroundings(files: &Files) -> String {
    let code: Vec<String> = files.all().filter(|path| path.ends_with(".py")).cloned().collect();
    let imported = files.named(files.tests.iter(), &code);
    short_id(&[&imported.into_iter().map(|path| files.digest(path)).collect::<String>()])
}

fn observe(
    context: SuiteContext,
    worker: &mut TestWorker,
    options: &SuiteOptions,
) -> Result<Baseline, String> {
    let start = Instant::now();
    let mut collected = Collected::by(worker, FirstRun::default())?;
    let start_seconds = start.elapsed().as_secs_f64();
    let mut digests = TestDigests::new(context.files);
    let tests = collected.tests.into_iter().map(|(name, group, file, function)| {
        let home = group.split("::").next().unwrap_or_default();
        let digest =
            [digests.of(home, &function).to_owned(), digests.of(&file, &function).to_owned()].concat();
        Test { name, group, digest, ..Test::default() }
    });
    let mut suite = Suite {
        tests: tests.collect(),
        start_sites: collected.sites,
        rebound_sites: collected.rebound,
        start_units: collected.units,
        shares_state: true,
        ..Suite::default()
    };
    let forward = worker.observe(&Vec::from_iter(0..suite.tests.len()), 0, true)?;
    suite.establish(&forward, worker)?;
    collected.refusals.retain(|refusal| !refusal.is_minor());
    for test in &mut suite.tests {
        test.digest.extend(test.reads.iter().map(|file| context.files.digest(file)));
        // A test that runs nothing may have been skipped for what the guard stopped while it was loaded.
        if test.units.is_empty() && test.hindrance.is_none() {
            test.hindrance = explain(&collected.refusals);
        }
    }
    worker.take_refusals();
    let activity = &worker.usage.activity;
    let options = SuiteOptions {
        is_exclusive: activity.is_exclusive(),
        refusals: activity.refusals.clone(),
        habits: std::mem::take(&mut worker.habits),
        broken: collected.broken,
        start_seconds,
        start_steps: collected.steps,
        ..options.clone()
    };
    let broken =
        options.broken.iter().map(|(file, why)| (file.clone(), format!("it cannot be collected: {why}")));
    let most_jobs = (options.is_exclusive || context.permissions.shares_anything()).then_some(1);
    Ok(Baseline { suite, broken: broken.collect(), most_jobs, details: json!(options) })
}
