//! Python as a target language: finding its targets, starting its worker, and recording its tests.

mod files;
mod interpreter;
mod library;
mod paste;
mod recording;
mod runtime;
mod scan;
mod secrets;

pub use files::{Files, project_root};
pub use interpreter::Interpreter;
pub use paste::paste;
pub use recording::{Recording, calls_by_target};
pub use runtime::Runtime;
pub use scan::{Scan, scan};
pub use secrets::drop_secrets;
