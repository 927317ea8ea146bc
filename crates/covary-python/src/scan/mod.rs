//! Reads a project's source into a catalog, without running any of it.

mod assemble;
mod body;
mod described;
mod factories;
mod guesses;
mod header;
mod hints;
mod layout;
mod literals;
mod outline;
mod public;
mod targets;
#[cfg(test)]
mod tests;

pub use assemble::{Scan, scan};
pub(crate) use body::Lines;
pub(crate) use guesses::by_name as guess_by_name;
pub(crate) use hints::set_type;
pub(crate) use literals::{Patterns, constant, dotted};
