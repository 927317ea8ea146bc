//! Finds the mutants of Python source, without running any of it.

mod assemble;
mod edit;
mod expressions;
mod noise;
mod readers;
mod regex;
mod scalars;
#[cfg(test)]
mod tests;
mod units;
mod walk;

pub use assemble::Mutants;
pub(crate) use units::TestDigests;
