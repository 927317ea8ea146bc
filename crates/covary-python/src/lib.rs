//! Python as a target language: finding its targets, starting its worker, and recording its tests.

mod about;
mod baseline;
mod export;
mod files;
mod interpreter;
mod library;
mod mutants;
mod paste;
mod probes;
mod recording;
mod runtime;
mod scan;
mod schemata;
mod secrets;
mod selection;
mod test_worker;
mod usage;

pub use about::about;
pub use baseline::Baseline;
pub use export::Pytest;
pub use files::{Files, project_root};
pub use interpreter::Interpreter;
pub use mutants::Mutants;
pub use paste::{assertion_request, paste};
pub use probes::Probes;
pub use recording::{Recording, calls_by_target};
pub use runtime::Runtime;
pub use scan::{Scan, scan};
pub use schemata::Schemata;
pub use secrets::{allow_texts, drop_secrets};
pub use test_worker::{SuiteContext, TestWorker, TestWorkers};
