//! The settings that hold for any language.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use covary_core::mutation::Operator;
use covary_guard::Server;

/// The seconds that one call may be given.
pub const TIMEOUTS: RangeInclusive<f64> = 0.05..=3600.0;

#[derive(Clone, Default)]
pub struct Settings {
    pub seed: u64,
    pub jobs: usize,
    pub trials: Option<usize>,
    /// The name of the language that was asked for.
    pub language: Option<String>,
    pub timeout: Option<f64>,
    pub only: Vec<String>,
    pub exclude: Vec<String>,
    pub allow: Vec<String>,
    /// Full paths, free of links.
    pub allow_write: Vec<PathBuf>,
    pub allow_read: Vec<PathBuf>,
    pub allow_network: Vec<Server>,
    pub unconfined: bool,
    pub test_args: Vec<String>,
    pub no_tests: bool,
    pub keep_recorded_text: bool,
    /// In their usual order.
    pub operators: Vec<Operator>,
    pub fail_under: Option<f64>,
    pub strictness: Strictness,
}

/// What fails a run for what it did not show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strictness {
    pub fail_on_undetermined: bool,
    pub require_both_kinds: bool,
}
