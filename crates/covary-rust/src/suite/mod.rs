//! Runs a Cargo project's tests, doctests included, on the original and on mutants.

mod arguments;
mod baseline;
mod doctests;
mod environment;
mod flags;
mod outline;
mod programs;
mod sandbox;
mod sources;
mod test_worker;
mod verdict;

use std::path::Path;

use covary_core::mutation::Inventory;
use covary_guard::Permissions;
use covary_language::TestLayout;

pub use baseline::establish;
pub use programs::Programs;
pub use test_worker::TestWorker;

pub const LAYOUT: TestLayout = TestLayout {
    extension: ".rs",
    settings: &[crate::MANIFEST],
    is_test_section: |header| header.starts_with("[[test]]"),
    is_test_setting: |line| {
        ["test ", "test=", "doctest", "autotests"].iter().any(|key| line.starts_with(key))
    },
    is_test_file: |name| {
        ["test.rs", "tests.rs"].contains(&name) || (name.starts_with("test_") && name.ends_with(".rs"))
    },
    is_collected: |name| name.ends_with(".rs"),
    always_loaded: &[],
    is_switch: |line| line.contains("#![cfg"),
    separator: ".rs: ",
};

/// What it takes to run tests.
#[derive(Clone, Copy)]
pub struct SuiteContext<'a> {
    pub programs: &'a Programs,
    pub inventory: &'a Inventory,
    /// For each of the inventory's mutants, the number that switches it on.
    pub numbers: &'a [u32],
    pub scratch: &'a Path,
    pub permissions: &'a Permissions,
}
