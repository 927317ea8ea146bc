//! What the engine needs in order to call a program's targets, in a process of its own or otherwise.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use covary_core::catalog::TargetId;
use covary_core::mutation::MutantRunner;
use covary_guard::{Activity, Permissions};
use serde_json::Value as Json;

use crate::protocol::{Request, WorkerError};

/// A program in one form that can be called: as it is, with probes, or with mutants.
pub trait Build: Send + Sync {
    /// It starts nothing until it is used.
    fn caller(self: Arc<Self>) -> Box<dyn Caller>;
}

pub trait Caller: MutantRunner + Send {
    /// Forgets earlier calls, and starts the clock.
    fn begin(&mut self, task: Task);

    /// Sends a request that only one language's worker knows, and passes each line of the answer to `each`.
    fn exchange(
        &mut self,
        _request: Json,
        _patience: Duration,
        _each: &mut dyn FnMut(Json),
    ) -> Result<(), WorkerError> {
        Err(WorkerError::Garbled)
    }
}

impl dyn Caller + '_ {
    pub fn ask<R: Request>(&mut self, request: &R) -> Result<R::Answer, WorkerError> {
        let mut last = None;
        self.exchange(serde_json::json!(request), R::PATIENCE, &mut |line| last = Some(line))?;
        last.and_then(|line| serde_json::from_value(line).ok()).ok_or(WorkerError::Garbled)
    }
}

/// Exploring gives up on a call or a target much sooner than checking does, which must not cry wolf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Explore,
    Check,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// CPU seconds for one call.
    pub seconds: f64,
    /// Roughly the bytes in one result.
    pub size: usize,
    /// The wall time after which the task is told to wrap up.
    pub backstop: Duration,
}

/// What the coming calls are about.
#[derive(Clone)]
pub struct Task {
    pub target: TargetId,
    pub purpose: Purpose,
    pub module: String,
    pub file: PathBuf,
    /// False if the user has allowed this target its effects.
    pub confined: bool,
    pub permissions: Arc<Permissions>,
    /// What the workers of all tasks have done.
    pub activity: Arc<Mutex<Activity>>,
    pub limits: Limits,
}
