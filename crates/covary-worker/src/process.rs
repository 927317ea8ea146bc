//! A worker's process, and the channel to it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use covary_core::runner::Trace;
use covary_core::value::{Call, Outcome};
use covary_guard::{Activity, Guarded, Permissions, Policy, Refusal, Role};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::caller::Task;
use crate::protocol::{CallOptions, Fork, LOAD_TIME, Load, Request, WorkerError};
use crate::suite::{describe_ending, ran_out_of_cpu};
use crate::wire;

const MAX_LINE_BYTES: u64 = 64 << 20;

/// The environment variables that reach a worker. Others may hold credentials.
const INHERITED: [&str; 8] =
    ["PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "USER"];

/// Those of them that are set, with their values.
pub fn inherited_variables() -> Vec<(&'static str, OsString)> {
    INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))).collect()
}

/// How to start a language's worker.
#[derive(Clone)]
pub struct Launch {
    /// A full path.
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    /// Each worker gets a folder of its own in here.
    pub scratch: PathBuf,
}

pub(crate) struct Process {
    guarded: Guarded,
    activity: Arc<Mutex<Activity>>,
    channel: BufReader<UnixStream>,
    pub confined: bool,
    pub module: Option<String>,
    pub forked: bool,
    /// The sites that loading the module reached, and how loading the current mutant failed.
    pub loaded: Vec<usize>,
    pub load_failure: Option<Outcome>,
    scratch: TempDir,
}

impl Process {
    pub fn start(launch: &Launch, task: &Task) -> Result<Self, String> {
        let confined = task.confined;
        let spawn = || {
            let scratch = tempfile::Builder::new().prefix("worker-").tempdir_in(&launch.scratch)?;
            let (ours, theirs) = UnixStream::pair()?;
            let log = std::fs::File::create(scratch.path().join(".log"))?;
            let mut command = Command::new(&launch.program);
            command
                .args(&launch.args)
                .current_dir(scratch.path())
                .stdin(OwnedFd::from(theirs.try_clone()?))
                .stdout(OwnedFd::from(theirs))
                .stderr(log);
            if confined {
                command.env_clear().envs(inherited_variables());
            }
            command
                .envs(["TMPDIR", "XDG_CACHE_HOME"].map(|name| (name, scratch.path())))
                .envs(launch.env.iter().cloned());
            let permissions = Permissions { unconfined: !confined, ..Permissions::clone(&task.permissions) };
            let guarded = Policy::new(Role::Call, &permissions, scratch.path()).spawn(command)?;
            ours.set_write_timeout(Some(LOAD_TIME))?;
            std::io::Result::Ok(Self {
                guarded,
                activity: task.activity.clone(),
                channel: BufReader::with_capacity(1 << 16, ours),
                confined,
                module: None,
                forked: false,
                loaded: vec![],
                load_failure: None,
                scratch,
            })
        };
        let mut process = spawn().map_err(|error| format!("the worker did not start: {error}"))?;
        // Whatever the runtime prints before the worker takes over the channel is passed over.
        while process.line(LOAD_TIME).map_err(|_| process.last_words())? != b"{\"hello\":1}\n" {}
        Ok(process)
    }

    /// Those since this was last asked.
    pub fn take_refusals(&self) -> BTreeSet<Refusal> {
        let mut activity = self.guarded.take_activity();
        let refusals = std::mem::take(&mut activity.refusals);
        self.activity.lock().unwrap_or_else(PoisonError::into_inner).add(activity);
        refusals
    }

    fn last_words(&self) -> String {
        let log = std::fs::read_to_string(self.scratch.path().join(".log")).unwrap_or_default();
        format!("the worker did not start: {}", log.lines().last().unwrap_or("it gave no reason"))
    }

    pub fn prepare(&mut self, task: &Task, mutant: Option<(usize, usize, u64)>) -> Result<(), String> {
        let explain = |error| match error {
            WorkerError::Hung => {
                format!("loading {} did not finish in {} s", task.module, LOAD_TIME.as_secs())
            }
            WorkerError::Died(how) => format!("loading {} {how}", task.module),
            other => format!("in loading {}, {other}", task.module),
        };
        if self.module.as_ref() != Some(&task.module) {
            let request =
                Load { load: &task.module, file: &task.file.to_string_lossy(), guard: task.confined };
            let loaded = self.ask(&request).map_err(explain)?;
            if let Some(why) = loaded.error {
                let unread = self.take_refusals().into_iter().filter(Refusal::is_minor).collect();
                let cause = covary_guard::explain(&unread).map(|cause| format!("; {cause}"));
                return Err(why + &cause.unwrap_or_default());
            }
            self.module = Some(task.module.clone());
            self.loaded = loaded.sites;
        }
        if !self.forked {
            (self.forked, self.load_failure) = match self.ask(&Fork { fork: true, mutant }) {
                Ok(forked) => (true, forked.fault.as_ref().and_then(wire::decode_fault)),
                Err(error) if mutant.is_none() => return Err(explain(error)),
                Err(error) => (false, Some(error.into())),
            };
        }
        Ok(())
    }

    /// For a request that one line answers.
    pub fn ask<R: Request>(&mut self, request: &R) -> Result<R::Answer, WorkerError> {
        self.send(&json!(request).to_string())?;
        serde_json::from_value(self.receive(R::PATIENCE)?).map_err(|_| self.abandon(WorkerError::Garbled))
    }

    /// Adds answers until the worker says that it is done, which it may be before the last call.
    pub fn call(
        &mut self,
        options: &CallOptions,
        calls: &[Arc<Call>],
        answers: &mut Vec<(Outcome, Trace)>,
    ) -> Result<(), WorkerError> {
        let mut request = format!("{{\"with\":{},\"calls\":", json!(options));
        wire::write_list(&mut request, calls, |out, call| wire::write_call(out, call));
        request.push('}');
        self.send(&request)?;
        let mut unanswered = calls.iter();
        loop {
            // The worker times calls itself. This is for when it no longer can.
            let message = self.receive(Duration::from_secs_f64(options.seconds * 8.0 + 8.0))?;
            for answer in message.get("answers").and_then(Json::as_array).into_iter().flatten() {
                let decoded = unanswered.next().and_then(|call| wire::decode_answer(answer, call));
                answers.push(decoded.ok_or_else(|| self.abandon(WorkerError::Garbled))?);
            }
            match message.get("done") {
                Some(_) if unanswered.len() == calls.len() => {
                    return Err(self.abandon(WorkerError::Garbled));
                }
                Some(_) => return Ok(()),
                None => {}
            }
        }
    }

    pub fn send(&mut self, line: &str) -> Result<(), WorkerError> {
        let channel = self.channel.get_mut();
        channel.write_all([line, "\n"].concat().as_bytes()).map_err(|_| self.bury())
    }

    fn line(&mut self, patience: Duration) -> Result<Vec<u8>, WorkerError> {
        let mut line = Vec::new();
        let read = self
            .channel
            .get_ref()
            .set_read_timeout(Some(patience))
            .and_then(|()| (&mut self.channel).take(MAX_LINE_BYTES).read_until(b'\n', &mut line));
        match read {
            Ok(_) if line.ends_with(b"\n") => Ok(line),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Err(self.abandon(WorkerError::Hung))
            }
            _ => Err(self.bury()),
        }
    }

    pub fn receive(&mut self, patience: Duration) -> Result<Json, WorkerError> {
        loop {
            // A copy that dies in mid-sentence leaves a broken line before the news of its death.
            let Ok(message) = serde_json::from_slice::<Json>(&self.line(patience)?) else { continue };
            let Some(status) = message.get("ended").and_then(Json::as_i64) else { return Ok(message) };
            self.forked = false;
            return Err(cause(Some(ExitStatus::from_raw(status as i32))));
        }
    }

    /// Ends the process, for this reason.
    fn abandon(&mut self, error: WorkerError) -> WorkerError {
        self.end();
        error
    }

    /// For a process that has closed its channel: how it ended.
    fn bury(&mut self) -> WorkerError {
        self.guarded.group.exits_within(Duration::from_secs(1));
        cause(self.end())
    }

    fn end(&mut self) -> Option<ExitStatus> {
        self.module = None;
        self.forked = false;
        self.guarded.group.end()
    }
}

fn cause(status: Option<ExitStatus>) -> WorkerError {
    match status.map(ExitStatus::into_raw) {
        Some(status) if ran_out_of_cpu(status) => WorkerError::Hung,
        status => WorkerError::Died(status.map_or("ended its process".into(), describe_ending)),
    }
}

/// What a call is taken to have done when its worker gives no answer.
impl From<WorkerError> for Outcome {
    fn from(error: WorkerError) -> Self {
        match error {
            WorkerError::Hung => Self::Hung,
            WorkerError::Died(how) => Self::Died(how.into()),
            WorkerError::Garbled => Self::Died("garbled the worker's channel".into()),
            WorkerError::Unavailable(why) => Self::Unavailable(why.into()),
        }
    }
}
