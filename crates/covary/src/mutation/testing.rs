//! What differs between languages in running a project's own tests.

use covary_core::mutation::{Suite, Test, TestRunner, UnusableTest};
use covary_guard::{Footprint, is_explained};
use serde::{Deserialize, Serialize};

use super::Subject;
use crate::language::{Mutants, Toolchain};
use crate::project::Project;

pub const NO_CSHARP_TESTS: &str =
    "Covary runs neither Unity's test runner nor any other C# tests; use --by relations";

/// What the tests do on the original code.
#[derive(Serialize, Deserialize)]
pub enum Baseline {
    Python(covary_python::Baseline),
    Rust(covary_rust::suite::Baseline),
}

enum SuiteContext<'a> {
    Python(covary_python::SuiteContext<'a>),
    Rust(covary_rust::suite::SuiteContext<'a>),
}

/// A way to run tests, for one thread.
pub trait TestWorker: TestRunner {
    /// Of the runs so far, where the language counts them.
    fn cpu_seconds(&self) -> f64 {
        0.0
    }

    /// Adds what its runs have read since this was last asked.
    fn report_usage(&mut self, footprint: &mut Footprint);
}

impl TestWorker for covary_python::TestWorker<'_> {
    fn cpu_seconds(&self) -> f64 {
        self.cpu_seconds
    }

    fn report_usage(&mut self, footprint: &mut Footprint) {
        self.add_usage_to(footprint);
    }
}

impl TestWorker for covary_rust::suite::TestWorker<'_> {
    fn report_usage(&mut self, footprint: &mut Footprint) {
        self.add_usage_to(footprint);
    }
}

pub type NewLane<'a> = &'a (dyn Fn() -> Box<dyn TestWorker + 'a> + Sync);

fn context<'a>(subject: &'a Subject) -> Result<SuiteContext<'a>, String> {
    let session = subject.session;
    let schemata = subject.schemata()?;
    let inventory = subject.inventory();
    let scratch = session.test_scratch()?;
    let permissions = &*session.project.permissions;
    let arguments = &session.project.settings.test_args[..];
    match (session.runtime.python().zip(schemata.python.as_ref()), &schemata.rust, &subject.mutants) {
        (Some(((runtime, files), schemata)), ..) => Ok(SuiteContext::Python(covary_python::SuiteContext {
            runtime,
            files,
            inventory,
            schemata,
            scratch,
            permissions,
            arguments,
        })),
        (_, Some(built), Mutants::Rust(mutants)) => {
            let programs = built.tests(arguments)?;
            let numbers = &mutants.numbers[..];
            Ok(SuiteContext::Rust(covary_rust::suite::SuiteContext {
                programs,
                inventory,
                numbers,
                scratch,
                permissions,
            }))
        }
        _ => Err(NO_CSHARP_TESTS.into()),
    }
}

impl Baseline {
    pub fn establish(subject: &Subject, footprint: &mut Footprint) -> Result<Self, String> {
        match context(subject)? {
            SuiteContext::Python(context) => {
                covary_python::Baseline::establish(context, footprint).map(Self::Python)
            }
            SuiteContext::Rust(context) => {
                let jobs = subject.session.project.settings.jobs;
                covary_rust::suite::Baseline::establish(&context, jobs, footprint).map(Self::Rust)
            }
        }
    }

    pub fn suite(&self) -> &Suite {
        match self {
            Self::Python(own) => &own.suite,
            Self::Rust(own) => &own.suite,
        }
    }

    pub fn suite_mut(&mut self) -> &mut Suite {
        match self {
            Self::Python(own) => &mut own.suite,
            Self::Rust(own) => &mut own.suite,
        }
    }

    /// Changes when anything does that the tests rest on, other than the source and their own functions.
    pub fn surroundings(&self, toolchain: &Toolchain) -> String {
        match (self, toolchain) {
            (Self::Python(own), Toolchain::Python(_, files)) => {
                format!("{} {}", covary_python::Baseline::surroundings(files), own.options.copy)
            }
            (_, Toolchain::Rust(project, ..)) => project.surroundings(),
            _ => String::new(),
        }
    }

    /// How many runs of the tests there may be at once.
    pub fn jobs(&self, project: &Project) -> usize {
        match self {
            Self::Python(own) if own.options.is_exclusive || project.permissions.shares_anything() => 1,
            Self::Python(_) => project.settings.jobs,
            Self::Rust(own) => own.most_jobs.unwrap_or(usize::MAX).min(project.settings.jobs),
        }
    }

    /// The files whose tests could not even be listed, and why.
    pub fn broken(&self) -> Vec<(String, String)> {
        match self {
            Self::Python(own) => {
                let files = own.options.broken.iter();
                files.map(|(file, why)| (file.clone(), format!("it cannot be collected: {why}"))).collect()
            }
            Self::Rust(own) => own.broken.clone().into_iter().collect(),
        }
    }

    pub fn unusable(&self) -> Vec<UnusableTest> {
        let reason = |test: &Test| {
            // One that passes and runs nothing has most likely been skipped.
            let skipped = test.hindrance.clone().filter(|_| test.units.is_empty());
            let note = if test.ordered { "it runs only with the whole suite, since " } else { "" };
            Some((test.name.clone(), note.to_owned() + &test.unusable.clone().or(skipped)?))
        };
        let entry =
            |(test, reason): (String, String)| UnusableTest { test, by_guard: is_explained(&reason), reason };
        self.broken().into_iter().chain(self.suite().tests.iter().filter_map(reason)).map(entry).collect()
    }

    pub fn with_lanes<T>(&self, subject: &Subject, work: impl FnOnce(NewLane) -> T) -> Result<T, String> {
        match (self, context(subject)?) {
            (Self::Python(own), SuiteContext::Python(context)) => {
                let workers = covary_python::TestWorkers::new(context, &own.options, &own.suite);
                Ok(work(&|| Box::new(workers.worker())))
            }
            (_, SuiteContext::Rust(context)) => {
                Ok(work(&|| Box::new(covary_rust::suite::TestWorker::new(&context, self.suite()))))
            }
            _ => Err(NO_CSHARP_TESTS.into()),
        }
    }
}
