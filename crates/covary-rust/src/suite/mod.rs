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

pub use baseline::Baseline;
pub use programs::Programs;
pub use test_worker::TestWorker;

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
