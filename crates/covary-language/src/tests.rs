//! A project's own tests.

use covary_core::mutation::{Suite, TestRunner};
use covary_guard::Footprint;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// What can be told about them without running any.
#[derive(Default)]
pub struct Tests {
    /// Whether there may be some that Covary can run.
    pub may_exist: bool,
    /// For a user who has none.
    pub advice: Option<&'static str>,
    pub layout: Option<&'static TestLayout>,
    /// The names of the files of code: source, tests and their helpers.
    pub files: Vec<String>,
}

/// A language's conventions, by which a change that weakens its tests is told. A name is a file's, without its folder.
pub struct TestLayout {
    /// With the dot.
    pub extension: &'static str,
    /// The files that say how tests are run, and whether a section's header or a single line of one bears on that.
    pub settings: &'static [&'static str],
    pub is_test_section: fn(&str) -> bool,
    pub is_test_setting: fn(&str) -> bool,
    /// Whether a file of this name holds only test code.
    pub is_test_file: fn(&str) -> bool,
    /// Whether the runner finds the tests in a file of this name.
    pub is_collected: fn(&str) -> bool,
    /// The files that bear on tests which do not mention them.
    pub always_loaded: &'static [&'static str],
    /// Whether this line can switch off tests that do not mention it.
    pub is_switch: fn(&str) -> bool,
    /// What stands in a test's name between its file and the rest.
    pub separator: &'static str,
}

/// What the tests do on the original code.
#[derive(Serialize, Deserialize)]
pub struct Baseline {
    pub suite: Suite,
    /// The files whose tests could not even be listed, and why.
    pub broken: Vec<(String, String)>,
    /// How many runs of the tests there may be at once, if there is a limit.
    pub most_jobs: Option<usize>,
    /// What else the language needs in order to run them again.
    pub details: serde_json::Value,
}

/// The tests, on code that holds mutants.
pub trait TestSuite: Sync {
    /// What the tests use is added to `footprint`.
    fn baseline(&self, footprint: &mut Footprint) -> Result<Baseline, Error>;

    /// Changes when anything does that the tests rest on, other than the source and their own functions.
    fn surroundings(&self, baseline: &Baseline) -> String;

    fn with_workers(&self, baseline: &Baseline, work: &mut dyn FnMut(NewWorker)) -> Result<(), Error>;
}

pub type NewWorker<'a> = &'a (dyn Fn() -> Box<dyn TestWorker + 'a> + Sync);

/// A way to run tests, for one thread.
pub trait TestWorker: TestRunner {
    /// Of the runs so far, where the language counts them.
    fn cpu_seconds(&self) -> f64 {
        0.0
    }

    /// Adds what its runs have read since this was last asked.
    fn report_usage(&mut self, footprint: &mut Footprint);
}
