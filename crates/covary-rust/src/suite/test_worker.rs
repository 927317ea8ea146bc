//! Runs the jobs of a judge. Since every test has a process of its own, their order cannot matter.

use std::collections::HashMap;
use std::sync::PoisonError;

use covary_core::mutation::{Failure, FailureKind, Job, Ran, Suite, Test, TestRunner};
use covary_guard::{Footprint, explain};
use covary_worker::Allowance;

use super::SuiteContext;
use super::baseline::{QUICK_SECONDS, merge};
use super::flags::Switches;
use super::programs::Case;
use super::sandbox::{CaseResult, TestSandbox, add_to_footprint, fault};

pub struct TestWorker<'a> {
    context: SuiteContext<'a>,
    suite: &'a Suite,
    cases: HashMap<&'a str, &'a Case>,
    slowest: f64,
    sandbox: Result<TestSandbox<'a>, String>,
}

impl<'a> TestWorker<'a> {
    pub fn new(context: &SuiteContext<'a>, suite: &'a Suite) -> Self {
        Self {
            context: *context,
            suite,
            cases: context.programs.cases.iter().map(|case| (case.name.as_str(), case)).collect(),
            slowest: suite.usable().map(|test| suite.tests[test].seconds).fold(0.0, f64::max),
            sandbox: TestSandbox::new(*context),
        }
    }

    /// Adds what its runs have used since this was last asked.
    pub fn add_usage_to(&self, footprint: &mut Footprint) {
        self.sandbox
            .iter()
            .for_each(|sandbox| add_to_footprint(&sandbox.take_activity(), &self.context, footprint));
    }

    fn once(&self, test: &Test, case: &Case, switches: Switches) -> Result<CaseResult, String> {
        let switches =
            Switches { limit: Some(test.steps.saturating_mul(100).saturating_add(200_000)), ..switches };
        let cpu_seconds = 0.5 + 10.0 * test.seconds + 2.0 * self.slowest;
        let sandbox = self.sandbox.as_ref()?;
        let allowance = Allowance { cpu_seconds, seconds: cpu_seconds + 4.0 };
        let outcome = sandbox.run(case, switches, allowance, test.exclusive)?;
        if outcome.was_hindered() && outcome.failure.is_some() && !test.exclusive {
            sandbox.run(case, switches, allowance, true)
        } else {
            Ok(outcome)
        }
    }

    /// How the test fails on the original, if it ever does. All workers share the answer.
    fn unsteadiness(&self, test: &Test, case: &Case) -> Result<Option<Failure>, String> {
        let mut record = case.record.lock().unwrap_or_else(PoisonError::into_inner);
        // The baseline saw it pass once.
        while let Some(passes) =
            record.as_ref().ok().map(|passes| passes + 1).filter(|passes| *passes < test.steady_runs())
        {
            *record = self.once(test, case, Switches::default())?.failure.map_or(Ok(passes), Err);
        }
        Ok(record.clone().err())
    }

    fn try_test(&self, test: &Test, job: &Job, units: &mut Vec<usize>) -> Result<Option<Failure>, String> {
        let case = self
            .cases
            .get(&*test.name)
            .ok_or_else(|| format!("{} is no longer among the tests", test.name))?;
        if job.mutant.is_none() && job.canary.is_none() {
            return self.unsteadiness(test, case);
        }
        let mutant = job.mutant.map(|mutant| self.context.numbers[mutant]);
        let switches = Switches { mutant, canary: job.canary.map(|site| site as u32), limit: None };
        let outcome = self.once(test, case, switches)?;
        merge(units, self.sandbox.as_ref()?.flags.units(self.context.inventory.units.len()).map_err(fault)?);
        let Some(mut failure) = outcome.failure else { return Ok(None) };
        let refusals = outcome.refusals.iter().filter(|refusal| !refusal.is_minor()).cloned().collect();
        if let Some(cause) = explain(&refusals).filter(|cause| test.hindrance.as_ref() != Some(cause)) {
            return Err(format!("a test failed on it after {cause}"));
        }
        if mutant.is_some() {
            let is_stopped = matches!(failure.kind, FailureKind::Endless | FailureKind::Timeout);
            failure.repeats = is_stopped
                || outcome.seconds > QUICK_SECONDS
                || self.once(test, case, switches)?.failure.is_some();
            failure.passes = if self.unsteadiness(test, case)?.is_none() { test.steady_runs() } else { 0 };
        }
        Ok(Some(failure))
    }
}

impl TestRunner for TestWorker<'_> {
    fn run(&mut self, job: &Job) -> Result<Ran, String> {
        let mut ran = Ran::default();
        for (position, test) in job.tests.iter().enumerate() {
            if let Some(failure) = self.try_test(&self.suite.tests[*test], job, &mut ran.units)? {
                ran.failure = Some(Failure { position: Some(position), ..failure });
                break;
            }
        }
        Ok(ran)
    }
}

impl covary_language::TestWorker for TestWorker<'_> {
    fn report_usage(&mut self, footprint: &mut Footprint) {
        self.add_usage_to(footprint);
    }
}
