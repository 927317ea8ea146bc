//! Where a project's tests are, and what it takes to run them.

use std::path::Path;

use covary_core::mutation::Inventory;
use covary_guard::Permissions;
use covary_language::TestLayout;

use crate::files::{Files, TEST_SETTINGS};
use crate::runtime::Runtime;
use crate::schemata::Schemata;

const SWITCHES: [&str; 7] =
    ["pytestmark", "collect_ignore", "def pytest_", "autouse", "__test__", "load_tests", "SkipTest"];

pub const LAYOUT: TestLayout = TestLayout {
    extension: ".py",
    settings: &TEST_SETTINGS,
    is_test_section: |header| header.contains("pytest"),
    is_test_setting: |line| line.starts_with("doctest"),
    is_test_file: |name| {
        let is_named = (name.starts_with("test_") && name.ends_with(".py")) || name.ends_with("_test.py");
        is_named || ["conftest.py", "test.py", "tests.py"].contains(&name)
    },
    is_collected: |name| name.starts_with("test") || name.ends_with("_test.py") || name == "conftest.py",
    always_loaded: &["conftest.py"],
    is_switch: |line| {
        (line.starts_with("pytest.") && line.contains("skip"))
            || SWITCHES.iter().any(|sign| line.contains(sign))
    },
    separator: ".py::",
};

/// What every test worker of a run shares.
#[derive(Clone, Copy)]
pub struct SuiteContext<'a> {
    pub runtime: &'a Runtime,
    pub files: &'a Files,
    pub inventory: &'a Inventory,
    pub schemata: &'a Schemata,
    /// Each test worker gets a folder in here. It lies outside the project, as a test's temporary files would.
    pub scratch: &'a Path,
    pub permissions: &'a Permissions,
    /// The user's own, for pytest.
    pub arguments: &'a [String],
}
