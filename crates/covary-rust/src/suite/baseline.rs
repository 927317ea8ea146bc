//! Runs the tests on the original code, to learn which can be trusted and what each one reaches.

use covary_core::mutation::{FailureKind, Suite, Test};
use covary_guard::{Footprint, explain};
use covary_language::Baseline;
use covary_worker::{Allowance, parallel};

use super::SuiteContext;
use super::flags::Switches;
use super::programs::Case;
use super::sandbox::{CaseResult, TestSandbox, add_to_footprint, fault};

const ALLOWANCE: Allowance = Allowance { cpu_seconds: 3600.0, seconds: 300.0 };
/// A test that is slower than this is repeated only once it kills.
pub(super) const QUICK_SECONDS: f64 = 0.2;

/// What the tests use is added to `footprint`.
pub fn establish(context: &SuiteContext, jobs: usize, footprint: &mut Footprint) -> Result<Baseline, String> {
    let most_jobs = context.permissions.shares_anything().then_some(1).or(context.programs.threads);
    let observed = parallel(
        &context.programs.cases,
        most_jobs.unwrap_or(jobs).clamp(1, jobs),
        || TestSandbox::new(*context),
        |sandbox, case| {
            let sandbox = sandbox.as_ref()?;
            observe(context, sandbox, case).map(|test| (test, sandbox.take_activity()))
        },
    );
    let (tests, activities): (Vec<_>, Vec<_>) = observed.into_iter().collect::<Result<_, _>>()?;
    activities.iter().for_each(|activity| add_to_footprint(activity, context, footprint));
    let suite = Suite { tests, cheapest_first: true, ..Suite::default() };
    let broken = context.programs.broken.clone().into_iter().collect();
    Ok(Baseline { suite, broken, most_jobs, details: Default::default() })
}

fn observe(context: &SuiteContext, sandbox: &TestSandbox, case: &Case) -> Result<Test, String> {
    let group = case.name.split_once(": ").map_or(&*case.name, |(_, title)| title).into();
    let mut test = Test { name: case.name.clone(), group, digest: case.digest.clone(), ..Test::default() };
    let run = |test: &mut Test, may_write| -> Result<CaseResult, String> {
        let outcome = sandbox.run(case, Switches::default(), ALLOWANCE, may_write)?;
        test.seconds = test.seconds.max(outcome.seconds);
        test.least_seconds =
            Some(test.least_seconds.map_or(outcome.seconds, |least| least.min(outcome.seconds)));
        test.steps = test.steps.max(sandbox.flags.steps().map_err(fault)?);
        merge(&mut test.sites, sandbox.flags.sites(context.inventory.sites).map_err(fault)?);
        merge(&mut test.units, sandbox.flags.units(context.inventory.units.len()).map_err(fault)?);
        Ok(outcome)
    };
    let first = run(&mut test, false)?;
    let has_timed_out = first.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Timeout);
    let needs_to_write = first.was_hindered() || (first.failure.is_some() && !has_timed_out);
    let second = needs_to_write.then(|| run(&mut test, true)).transpose()?;
    let last = second.as_ref().unwrap_or(&first);
    test.hindrance = explain(&last.refusals);
    match (&first.failure, &last.failure) {
        (_, Some(failure)) => test.set_aside("it fails", &failure.message),
        (Some(failure), None) if !first.was_hindered() && run(&mut test, false)?.failure.is_none() => {
            test.set_aside("it is flaky", &failure.message)
        }
        _ => {
            test.exclusive =
                first.used_fixed_port || first.failure.is_some() || first.refusals != last.refusals
        }
    }
    if test.unusable.is_none() && test.seconds < QUICK_SECONDS {
        let may_write = test.exclusive;
        run(&mut test, may_write)?.failure.inspect(|failure| test.set_aside("it is flaky", &failure.message));
    }
    Ok(test)
}

pub(super) fn merge(known: &mut Vec<usize>, more: Vec<usize>) {
    known.extend(more);
    known.sort_unstable();
    known.dedup();
}
