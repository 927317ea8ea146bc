//! Runs a Cargo project's tests, doctests included, on the original and on mutants.

mod arguments;
mod baseline;
mod bench;
mod board;
mod doctests;
mod environment;
mod lane;
mod outline;
mod programs;
mod sources;
mod verdict;

use std::path::Path;

use covary_core::mutation::Inventory;
use covary_guard::Permissions;

pub use baseline::Baseline;
pub use lane::Lane;
pub use programs::Programs;

/// What it takes to run tests.
#[derive(Clone, Copy)]
pub struct Track<'a> {
    pub programs: &'a Programs,
    pub inventory: &'a Inventory,
    /// For each of the inventory's mutants, the number that switches it on.
    pub numbers: &'a [u32],
    pub scratch: &'a Path,
    pub permissions: &'a Permissions,
}
