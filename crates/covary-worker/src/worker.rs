//! One worker: a process that has loaded a module, and the disposable copies of it that make the calls.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use covary_core::call::{Call, Outcome};
use covary_core::mutation::MutantRunner;
use covary_core::runner::{Runner, Trace};
use covary_guard::{Activity, Guarded, Permissions, Policy, Refusal, Role};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::suite::{describe_ending, ran_out_of_cpu};
use crate::wire;

const CALLS_PER_REQUEST: usize = 1000;
const MAX_LINE_BYTES: u64 = 64 << 20;
/// How long loading a module may take.
const LOAD_TIME: Duration = Duration::from_secs(45);
/// After this many calls that hang, or that end their process, the rest of a batch is skipped.
const MAX_HANGS: usize = 2;
const MAX_DEATHS: usize = 12;
/// A mutant can make every call slow. It gets the task's time divided by this.
const MUTANT_SHARE: u32 = 10;

/// The environment variables that reach a worker. Others may hold credentials.
const INHERITED: [&str; 8] =
    ["PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "USER"];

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
    pub module: String,
    pub file: PathBuf,
    /// False if the user has allowed this target its effects.
    pub confined: bool,
    pub permissions: Arc<Permissions>,
    /// What the workers of all tasks have done.
    pub activity: Arc<Mutex<Activity>>,
    pub limits: Limits,
}

pub struct Worker<'a> {
    launch: &'a Launch,
    task: Option<(Task, Instant)>,
    process: Option<Process>,
    /// Modules that would not load, and why.
    unloadable: HashMap<(String, bool), String>,
    /// The mutant that calls are made on: its number, its site, and the turns of loops that a call may take.
    mutant: Option<(usize, usize, u64)>,
}

struct Process {
    guarded: Guarded,
    activity: Arc<Mutex<Activity>>,
    channel: BufReader<UnixStream>,
    confined: bool,
    module: Option<String>,
    forked: bool,
    /// The sites that loading the module reached, and how loading the current mutant failed.
    loaded: Vec<usize>,
    load_failure: Option<Outcome>,
    scratch: TempDir,
}

/// Why a worker gave no answer.
enum Lost {
    Hung,
    Died(String),
}

impl<'a> Worker<'a> {
    pub fn new(launch: &'a Launch) -> Self {
        Self { launch, task: None, process: None, unloadable: HashMap::new(), mutant: None }
    }

    pub fn begin(&mut self, task: Task) {
        self.refresh();
        self.task = Some((task, Instant::now()));
        self.mutant = None;
    }

    /// Sends a request that only this language's worker knows, and gives the lines that it answers with.
    pub fn ask(&mut self, request: &Json, patience: Duration) -> Vec<Json> {
        let mut answers = Vec::new();
        if let Ok(process) = self.ready()
            && process.send(&request.to_string()).is_ok()
        {
            while let Some(answer) =
                process.receive(patience).ok().filter(|answer| answer.get("done").is_none())
            {
                answers.push(answer);
            }
        }
        answers
    }

    /// A copy of a process that has loaded the task's module, or why there is none.
    fn ready(&mut self) -> Result<&mut Process, String> {
        let Some((task, _)) = self.task.clone() else { return Err("no task was begun".into()) };
        let key = (task.module.clone(), task.confined);
        if let Some(why) = self.unloadable.get(&key) {
            return Err(why.clone());
        }
        let mutant = self.mutant;
        let reusable = |process: &mut Process| {
            process.confined == task.confined
                && process.module.is_some()
                && process.prepare(&task, mutant).is_ok()
        };
        let process =
            match self.process.take().and_then(|mut process| reusable(&mut process).then_some(process)) {
                Some(process) => process,
                None => {
                    let begun = Instant::now();
                    let started = Process::start(self.launch, &task)
                        .and_then(|mut process| process.prepare(&task, mutant).map(|()| process));
                    // Loading is not the target's time.
                    self.task.iter_mut().for_each(|(_, start)| *start += begun.elapsed());
                    started.inspect_err(|why| drop(self.unloadable.insert(key, why.clone())))?
                }
            };
        Ok(self.process.insert(process))
    }

    fn execute(
        &mut self,
        calls: &[Arc<Call>],
        budget: Option<u64>,
        surveying: bool,
    ) -> Vec<(Outcome, Trace)> {
        let mut answers: Vec<(Outcome, Trace)> = Vec::with_capacity(calls.len());
        let count = |answers: &[(Outcome, Trace)], test: fn(&Outcome) -> bool| {
            answers.iter().filter(|(outcome, _)| test(outcome)).count()
        };
        // Answers travel in bundles. After a death they travel singly, to show which call was the cause.
        let mut singly = false;
        // After the guard has stopped something, calls are made one at a time, to show whose doing that was.
        let mut most_calls = CALLS_PER_REQUEST;
        let mut rest = Outcome::Skipped;
        while answers.len() < calls.len()
            && count(&answers, |outcome| *outcome == Outcome::Hung) < MAX_HANGS
            && count(&answers, Outcome::is_costly) < MAX_DEATHS
        {
            let Some((Task { limits, file, .. }, start)) = self.task.clone() else { break };
            let time =
                if self.mutant.is_some() { limits.backstop / MUTANT_SHARE } else { limits.backstop * 2 };
            let Some(left) = time.checked_sub(start.elapsed()) else { break };
            let process = match self.ready() {
                Ok(process) => process,
                Err(why) => {
                    rest = Outcome::Unavailable(why.into());
                    break;
                }
            };
            if let Some(outcome) = process.load_failure.clone() {
                rest = outcome;
                break;
            }
            let first = answers.len();
            let batch = &calls[first..calls.len().min(first + most_calls)];
            let header = json!({"seconds": limits.seconds, "size": limits.size, "singly": singly, "wall": left.as_secs_f64(), "budget": budget, "surveying": surveying, "file": file.to_string_lossy()});
            process.take_refusals();
            let result = process.call(&header, batch, limits, &mut answers);
            let refusals = process.take_refusals();
            let effect = |(outcome, _): &(Outcome, Trace)| effect_behind(outcome, &refusals);
            match answers[first..].iter().find_map(effect).filter(|_| result.is_ok()) {
                Some(effect) if batch.len() == 1 => answers[first].0 = effect,
                Some(_) => {
                    most_calls = 1;
                    answers.truncate(first);
                    self.refresh();
                    continue;
                }
                None => {}
            }
            match result {
                Ok(()) => {}
                Err(_) if !singly && batch.len() > 1 => singly = true,
                Err(Lost::Hung) => answers.push((Outcome::Hung, Trace::default())),
                Err(Lost::Died(how)) => answers.push((Outcome::Died(how.into()), Trace::default())),
            }
            if answers.last().is_some_and(|(outcome, _)| outcome.is_costly()) {
                self.refresh();
            }
            // One call that a mutant never returns from says enough.
            let is_stuck =
                |(outcome, _): &(Outcome, Trace)| outcome.is_costly() || *outcome == Outcome::OverBudget;
            if self.mutant.is_some() && answers.last().is_some_and(is_stuck) {
                break;
            }
        }
        answers.resize(calls.len(), (rest, Trace::default()));
        answers
    }
}

impl Runner for Worker<'_> {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        self.execute(calls, None, false).into_iter().map(|(outcome, _)| outcome).collect()
    }

    fn trace(&mut self, calls: &[Arc<Call>], budget: u64) -> Vec<(Outcome, Trace)> {
        self.execute(calls, Some(budget), false)
    }

    fn cover(&mut self, calls: &[Arc<Call>]) -> Vec<(Outcome, Trace)> {
        self.execute(calls, None, true)
    }

    fn refresh(&mut self) {
        if let Some(process) = self.process.as_mut().filter(|process| process.forked)
            && process.send(r#"{"end":true}"#).is_ok()
        {
            while process.receive(Duration::from_secs(2)).is_ok() {}
        }
    }

    fn out_of_time(&self) -> bool {
        self.task.as_ref().is_some_and(|(task, start)| start.elapsed() > task.limits.backstop)
    }
}

impl MutantRunner for Worker<'_> {
    fn choose(&mut self, mutant: Option<(usize, usize)>, steps: u64) -> Result<(), Outcome> {
        self.refresh();
        self.mutant = mutant.map(|(mutant, site)| (mutant, site, steps));
        self.task.iter_mut().for_each(|(_, start)| *start = Instant::now());
        self.ready().map_err(|why| Outcome::Unavailable(why.into()))?.load_failure.clone().map_or(Ok(()), Err)
    }

    fn run_noting_reach(&mut self, calls: &[Arc<Call>]) -> Vec<(Outcome, Trace)> {
        self.execute(calls, None, true)
    }

    fn entered(&mut self) -> Vec<usize> {
        let answer = self
            .process
            .as_mut()
            .filter(|process| process.forked)
            .and_then(|process| process.exchange(&json!({"entered": true})).ok());
        answer.map(|answer| wire::numbers(&answer["units"])).unwrap_or_default()
    }

    fn loaded(&mut self) -> Vec<usize> {
        self.ready().map(|process| process.loaded.clone()).unwrap_or_default()
    }
}

impl Drop for Worker<'_> {
    /// Lets the worker reap its copy, so that the system accounts for the time it used.
    fn drop(&mut self) {
        self.refresh();
    }
}

impl Process {
    fn start(launch: &Launch, task: &Task) -> Result<Self, String> {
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
                command
                    .env_clear()
                    .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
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
    fn take_refusals(&self) -> BTreeSet<Refusal> {
        let mut activity = self.guarded.take_activity();
        let refusals = std::mem::take(&mut activity.refusals);
        self.activity.lock().unwrap_or_else(PoisonError::into_inner).add(activity);
        refusals
    }

    fn last_words(&self) -> String {
        let log = std::fs::read_to_string(self.scratch.path().join(".log")).unwrap_or_default();
        format!("the worker did not start: {}", log.lines().last().unwrap_or("it gave no reason"))
    }

    fn prepare(&mut self, task: &Task, mutant: Option<(usize, usize, u64)>) -> Result<(), String> {
        let explain = |lost: Lost| match lost {
            Lost::Hung => format!("loading {} did not finish in {} s", task.module, LOAD_TIME.as_secs()),
            Lost::Died(how) => format!("loading {} {how}", task.module),
        };
        if self.module.as_ref() != Some(&task.module) {
            let request =
                json!({"load": task.module, "file": task.file.to_string_lossy(), "guard": task.confined});
            let answer = self.exchange(&request).map_err(explain)?;
            if let Some(why) = answer.get("error").and_then(Json::as_str) {
                let refusals = self.take_refusals();
                let unread = refusals.into_iter().filter(Refusal::is_minor).collect();
                return Err(
                    covary_guard::explain(&unread).map_or(why.into(), |cause| format!("{why}; {cause}"))
                );
            }
            self.module = Some(task.module.clone());
            self.loaded = wire::numbers(&answer["sites"]);
        }
        if !self.forked {
            (self.forked, self.load_failure) = match self.exchange(&json!({"fork": true, "mutant": mutant})) {
                Ok(answer) => (true, answer.get("fault").and_then(wire::decode_fault)),
                Err(lost) if mutant.is_none() => return Err(explain(lost)),
                Err(Lost::Hung) => (false, Some(Outcome::Hung)),
                Err(Lost::Died(how)) => (false, Some(Outcome::Died(how.into()))),
            };
        }
        Ok(())
    }

    fn exchange(&mut self, request: &Json) -> Result<Json, Lost> {
        self.send(&request.to_string()).and_then(|()| self.receive(LOAD_TIME))
    }

    /// Adds answers until the worker says that it is done, which it may be before the last call.
    fn call(
        &mut self,
        header: &Json,
        calls: &[Arc<Call>],
        limits: Limits,
        answers: &mut Vec<(Outcome, Trace)>,
    ) -> Result<(), Lost> {
        let mut request = format!("{{\"with\":{header},\"calls\":");
        wire::write_list(&mut request, calls, |out, call| wire::write_call(out, call));
        request.push('}');
        self.send(&request)?;
        let mut unanswered = calls.iter();
        loop {
            // The worker times calls itself. This is for when it no longer can.
            let message = self.receive(Duration::from_secs_f64(limits.seconds * 8.0 + 8.0))?;
            for answer in message.get("answers").and_then(Json::as_array).into_iter().flatten() {
                let decoded = unanswered.next().and_then(|call| wire::decode_answer(answer, call));
                answers.push(decoded.ok_or_else(|| self.abandon(Some("garbled the worker's channel")))?);
            }
            match message.get("done") {
                Some(_) if unanswered.len() == calls.len() => {
                    return Err(self.abandon(Some("garbled the worker's channel")));
                }
                Some(_) => return Ok(()),
                None => {}
            }
        }
    }

    fn send(&mut self, line: &str) -> Result<(), Lost> {
        let channel = self.channel.get_mut();
        channel.write_all([line, "\n"].concat().as_bytes()).map_err(|_| self.abandon(None))
    }

    fn line(&mut self, patience: Duration) -> Result<Vec<u8>, Lost> {
        let mut line = Vec::new();
        let read = self
            .channel
            .get_ref()
            .set_read_timeout(Some(patience))
            .and_then(|()| (&mut self.channel).take(MAX_LINE_BYTES).read_until(b'\n', &mut line));
        match read {
            Ok(_) if line.ends_with(b"\n") => Ok(line),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                self.abandon(Some(""));
                Err(Lost::Hung)
            }
            _ => Err(self.abandon(None)),
        }
    }

    fn receive(&mut self, patience: Duration) -> Result<Json, Lost> {
        loop {
            // A copy that dies in mid-sentence leaves a broken line before the news of its death.
            let Ok(message) = serde_json::from_slice::<Json>(&self.line(patience)?) else { continue };
            let Some(status) = message.get("ended").and_then(Json::as_i64) else { return Ok(message) };
            self.forked = false;
            return Err(cause(Some(ExitStatus::from_raw(status as i32))));
        }
    }

    /// Ends the process. Without a `reason`, it is taken to have ended by itself.
    fn abandon(&mut self, reason: Option<&str>) -> Lost {
        if reason.is_none() {
            self.guarded.group.exits_within(Duration::from_secs(1));
        }
        self.module = None;
        self.forked = false;
        let status = self.guarded.group.end();
        reason.map_or_else(|| cause(status), |reason| Lost::Died(reason.into()))
    }
}

/// What a call is taken to have done, if the guard's refusals may have shaped its outcome.
fn effect_behind(outcome: &Outcome, refusals: &BTreeSet<Refusal>) -> Option<Outcome> {
    let what = match outcome {
        Outcome::Returned(_) | Outcome::Raised(_) | Outcome::Effect(_)
            if refusals.iter().any(Refusal::is_minor) =>
        {
            let read = refusals.last()?;
            format!("{read}, which may hold secrets (`{}` would let it)", read.remedy())
        }
        Outcome::Raised(_) => refusals.first()?.to_string(),
        _ => return None,
    };
    Some(Outcome::Effect(what.into()))
}

fn cause(status: Option<ExitStatus>) -> Lost {
    match status.map(ExitStatus::into_raw) {
        Some(status) if ran_out_of_cpu(status) => Lost::Hung,
        status => Lost::Died(status.map_or("ended its process".into(), describe_ending)),
    }
}
