//! The core, tested with closures as targets.

mod adequacy;
mod bounds;
mod discovery;
mod errors;
mod expressions;
mod fuzz;
mod mutation;
mod names;
mod properties;
mod rates;
mod records;
mod space;
mod support;
mod verdicts;
