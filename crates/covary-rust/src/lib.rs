//! Rust: scanning a Cargo project, building it with probes or with mutants, and running its tests.

mod body;
pub mod cargo;
mod catalog;
mod cfg;
mod export;
mod harness;
mod hidden;
mod language;
mod paste;
mod program;
mod project;
mod scan;
mod seeds;
mod shape;
mod splice;
pub mod suite;
#[cfg(test)]
mod testing;
mod unit_tests;
mod weave;

pub use language::Rust;

const MANIFEST: &str = "Cargo.toml";
