//! The messages that Covary and a worker exchange, each as a line of JSON. `wire` has the form of calls and values.

use std::time::Duration;

use covary_core::value::Outcome;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// Loading a module may take this long.
pub(crate) const LOAD_TIME: Duration = Duration::from_secs(45);

pub trait Request: Serialize {
    type Answer: DeserializeOwned;
    /// How long to wait for a line of the answer.
    const PATIENCE: Duration = LOAD_TIME;
}

/// Why a worker gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WorkerError {
    #[error("the worker did not answer in time")]
    Hung,
    /// How, as in "ended its process".
    #[error("the code {0}")]
    Died(String),
    #[error("the code garbled the worker's channel")]
    Garbled,
    /// It did not start, or could not load the module.
    #[error("{0}")]
    Unavailable(String),
}

impl WorkerError {
    /// For a worker that could not get ready.
    pub fn unready(outcome: Outcome) -> Self {
        Self::Unavailable(outcome.summary().0)
    }
}

/// Imports a module. Under `guard`, the worker's own hook stops effects too.
#[derive(Serialize)]
pub(crate) struct Load<'a> {
    pub load: &'a str,
    pub file: &'a str,
    pub guard: bool,
}

#[derive(Deserialize)]
pub(crate) struct Loaded {
    pub error: Option<String>,
    /// The mutants' sites that loading reached.
    #[serde(default)]
    pub sites: Vec<usize>,
}

impl Request for Load<'_> {
    type Answer = Loaded;
}

/// Starts a disposable copy, which answers from then on.
#[derive(Serialize)]
pub(crate) struct Fork {
    pub fork: bool,
    /// Its number, its site, and the turns of loops that a call may take.
    pub mutant: Option<(usize, usize, u64)>,
}

#[derive(Deserialize)]
pub(crate) struct Forked {
    /// How loading the mutant failed.
    pub fault: Option<Json>,
}

impl Request for Fork {
    type Answer = Forked;
}

/// Asks which units have run in this copy.
#[derive(Serialize)]
pub(crate) struct Entered {
    pub entered: bool,
}

#[derive(Deserialize)]
pub(crate) struct Units {
    pub units: Vec<usize>,
}

impl Request for Entered {
    type Answer = Units;
}

/// Ends the copy. The only answer is the news of its end.
pub(crate) const END: &str = r#"{"end":true}"#;

/// How to make the calls that come with it.
#[derive(Serialize)]
pub(crate) struct CallOptions<'a> {
    /// CPU seconds for one call, and roughly the bytes in one result.
    pub seconds: f64,
    pub size: usize,
    /// Whether each answer is sent at once, so that a death shows its cause.
    pub singly: bool,
    /// Seconds by the clock for them all.
    pub wall: f64,
    /// Statements for one call. With it, an answer also says which lines of `file` ran.
    pub budget: Option<u64>,
    pub file: &'a str,
    /// Whether an answer also says which probes or sites the call reached.
    pub surveying: bool,
    /// Whether it may check only a sample of the objects that it builds again.
    pub exploring: bool,
}
