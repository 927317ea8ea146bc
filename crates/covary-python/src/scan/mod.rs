//! Reads a project's source into a catalog, without running any of it.

mod assemble;
mod body;
mod guesses;
mod header;
mod hints;
mod layout;
mod literals;
mod outline;
mod targets;
#[cfg(test)]
mod tests;

pub use assemble::{Scan, scan};
pub(crate) use body::Lines;
pub(crate) use literals::{Patterns, constant, dotted};
