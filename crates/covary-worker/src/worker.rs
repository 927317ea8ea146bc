//! One worker: a process that has loaded a module, and the disposable copies of it that make the calls.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use covary_core::mutation::MutantRunner;
use covary_core::runner::{Runner, Trace};
use covary_core::value::{Call, Outcome};
use covary_guard::Refusal;
use serde_json::Value as Json;

use crate::caller::{Build, Caller, Purpose, Task};
use crate::process::{Launch, Process};
use crate::protocol::{CallOptions, END, Entered, WorkerError};

const CALLS_PER_REQUEST: usize = 1000;
/// After this many calls that hang, or that end their process, the rest of a batch is skipped.
const MAX_HANGS: usize = 2;
const MAX_DEATHS: usize = 12;
/// A mutant can make every call slow. It gets the task's time divided by this.
const MUTANT_SHARE: u32 = 10;

struct Worker {
    launch: Arc<Launch>,
    task: Option<(Task, Instant)>,
    process: Option<Process>,
    /// Modules that would not load, and why.
    unloadable: HashMap<(String, bool), String>,
    /// The mutant that calls are made on: its number, its site, and the turns of loops that a call may take.
    mutant: Option<(usize, usize, u64)>,
}

impl Build for Launch {
    fn caller(self: Arc<Self>) -> Box<dyn Caller> {
        Box::new(Worker { launch: self, task: None, process: None, unloadable: HashMap::new(), mutant: None })
    }
}

impl Caller for Worker {
    fn begin(&mut self, task: Task) {
        self.refresh();
        self.task = Some((task, Instant::now()));
        self.mutant = None;
    }

    fn exchange(
        &mut self,
        request: Json,
        patience: Duration,
        each: &mut dyn FnMut(Json),
    ) -> Result<(), WorkerError> {
        let process = self.ready().map_err(WorkerError::Unavailable)?;
        process.send(&request.to_string())?;
        loop {
            match process.receive(patience)? {
                line if line.get("done").is_some() => return Ok(()),
                line => each(line),
            }
        }
    }
}

impl Worker {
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
                    let start = || {
                        Process::start(&self.launch, &task)
                            .and_then(|mut process| process.prepare(&task, mutant).map(|()| process))
                    };
                    // A failure stands for the rest of the command, so it has to happen twice.
                    let started = start().or_else(|_| start());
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
            let Some((Task { limits, file, purpose, .. }, start)) = self.task.clone() else { break };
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
            let options = CallOptions {
                seconds: limits.seconds,
                size: limits.size,
                singly,
                wall: left.as_secs_f64(),
                budget,
                file: &file.to_string_lossy(),
                surveying,
                exploring: purpose == Purpose::Explore,
            };
            process.take_refusals();
            let result = process.call(&options, batch, &mut answers);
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
                Err(error) => answers.push((error.into(), Trace::default())),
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

impl Runner for Worker {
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
            && process.send(END).is_ok()
        {
            while process.receive(Duration::from_secs(2)).is_ok() {}
        }
    }

    fn out_of_time(&self) -> bool {
        self.task.as_ref().is_some_and(|(task, start)| start.elapsed() > task.limits.backstop)
    }
}

impl MutantRunner for Worker {
    fn choose(&mut self, mutant: Option<(usize, usize)>, steps: u64) -> Result<(), Outcome> {
        self.refresh();
        self.mutant = mutant.map(|(mutant, site)| (mutant, site, steps));
        self.task.iter_mut().for_each(|(_, start)| *start = Instant::now());
        self.ready().map_err(|why| Outcome::Unavailable(why.into()))?.load_failure.clone().map_or(Ok(()), Err)
    }

    fn entered(&mut self) -> Vec<usize> {
        let answer = self
            .process
            .as_mut()
            .filter(|process| process.forked)
            .and_then(|process| process.ask(&Entered { entered: true }).ok());
        answer.map(|answer| answer.units).unwrap_or_default()
    }

    fn loaded(&mut self) -> Vec<usize> {
        self.ready().map(|process| process.loaded.clone()).unwrap_or_default()
    }
}

impl Drop for Worker {
    /// Lets the worker reap its copy, so that the system accounts for the time it used.
    fn drop(&mut self) {
        self.refresh();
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
