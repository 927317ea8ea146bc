//! The core, tested with closures as targets.

mod discovery;
mod errors;
mod expressions;
mod properties;
mod support;
mod verdicts;
