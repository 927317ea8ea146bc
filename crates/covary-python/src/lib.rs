//! Python as a target language: finding its targets, starting its worker, and recording its tests.

mod about;
mod asserting;
mod baseline;
mod django;
mod environments;
mod export;
mod files;
mod interpreter;
mod language;
mod library;
mod mutants;
mod paste;
mod probes;
mod program;
mod recorded;
mod recording;
mod runtime;
mod scan;
mod schemata;
mod secrets;
mod selection;
mod signatures;
mod suite;
mod test_worker;
#[cfg(test)]
mod testing;
mod usage;

pub use language::Python;
