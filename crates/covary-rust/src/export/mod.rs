//! Relations as `#[test]` functions.

mod file;
mod spelling;
mod trial;

pub use file::CargoTests;
