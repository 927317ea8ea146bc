//! What stands between the engine and a language: the traits that a language implements, what it is given, and the
//! events and errors by which both report.

mod context;
mod error;
mod events;
mod language;
mod mutants;
mod program;
mod settings;
mod tests;

pub use context::Context;
pub use error::{Error, Exit};
pub use events::{Event, Events, Listener, Progress, Section, Work, retries_warning};
pub use language::{Language, Presence};
pub use mutants::{Assertion, Mutants, Schemata, Search};
pub use program::{
    AugmentOptions, Callers, Demands, Examples, Exporter, Fingerprints, InPlay, Probes, Program, Recording,
    Vetting,
};
pub use settings::{Settings, Strictness, TIMEOUTS, TimeBudget};
pub use tests::{Baseline, NewWorker, TestLayout, TestSuite, TestWorker, Tests};
