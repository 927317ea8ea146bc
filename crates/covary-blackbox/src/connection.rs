//! The black boxes, ready to be called, and an account of the calls afterwards.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use covary_core::catalog::TargetId;
use covary_core::document::Problem;
use covary_core::mutation::MutantRunner;
use covary_core::names::count;
use covary_core::runner::Runner;
use covary_core::value::place::digest;
use covary_core::value::{Call, Outcome, Text};
use covary_files::{SETTINGS_FILE, json};
use covary_language::{Context, Error, Event, Events, Exit, Section, retries_warning};
use covary_worker::{Build, Caller, Purpose, Task};

use crate::boxes::Boxes;
use crate::declaration::Declaration;
use crate::endpoint::{Config, Endpoint, Route};
use crate::journal::Journal;
use crate::oracle::{BlackBox, Oracle};

/// Discovery stops after this long for one target, unless the user has said how much to spend.
const BACKSTOP: Duration = Duration::from_secs(300);
/// Seconds for one answer, unless the user says otherwise.
const TIMEOUT: f64 = 10.0;
/// Characters of an input that a warning shows.
const MAX_SHOWN: usize = 300;

/// Gives the interpreter for a black box that is a function.
pub type FindInterpreter = Arc<dyn Fn(&Context) -> Result<PathBuf, Error> + Send + Sync>;

/// What the settings and flags say of all the black boxes.
#[derive(Clone)]
pub struct Terms {
    pub max_calls: Option<u64>,
    /// Seconds that take the place of each one's own.
    pub timeout: Option<f64>,
    pub interpreter: FindInterpreter,
}

pub struct Connection {
    oracle: Mutex<Oracle>,
    /// By target.
    caps: Vec<Vec<Arc<AtomicU64>>>,
    names: Vec<Text>,
    has_trials: bool,
}

impl Connection {
    /// Only these targets and transformations can be called.
    pub fn open(
        context: &Context,
        boxes: &Boxes,
        terms: &Terms,
        ids: &BTreeSet<TargetId>,
    ) -> Result<Self, Error> {
        let cap = |most: u64| Arc::new(AtomicU64::new(most));
        let shared = terms.max_calls.map(cap);
        let caps_of = |own: &Declaration| shared.iter().cloned().chain(own.max_calls.map(cap)).collect();
        let caps: Vec<Vec<_>> = boxes.declared.iter().map(caps_of).collect();
        let mut open = BTreeMap::new();
        for (id, own) in boxes.declared.iter().enumerate().filter(|(id, _)| ids.contains(id)) {
            let black_box = BlackBox {
                endpoint: endpoint(context, terms, own, caps[id].clone())?,
                wrapping: own.wrapping.clone(),
                repeats: own.repeats,
                is_transformation: own.is_transformation,
                refuses: if own.is_transformation { vec![] } else { boxes.catalog.errors.refusals.clone() },
                failures: vec![],
                failed: 0,
                refusals: None,
                journal: Journal::new(context, own),
                has_explored: false,
            };
            open.insert(own.name.as_str().into(), black_box);
        }
        Ok(Self {
            oracle: Oracle::new(open).into(),
            caps,
            names: boxes.declared.iter().map(|own| own.name.as_str().into()).collect(),
            has_trials: context.settings.trials.is_some(),
        })
    }

    /// The oracle, for work on this target.
    pub fn to(&self, id: TargetId) -> MutexGuard<'_, Oracle> {
        let mut oracle = self.oracle.lock().unwrap_or_else(PoisonError::into_inner);
        oracle.caps.clone_from(&self.caps[id]);
        oracle
    }

    /// Adds to the result how the calls went.
    pub fn account(&self, boxes: &Boxes, events: &Events) {
        let oracle = self.oracle.lock().unwrap_or_else(PoisonError::into_inner);
        for (id, declared) in boxes.declared.iter().enumerate() {
            let Some(own) = oracle.boxes.get(declared.name.as_str()) else { continue };
            let name = &declared.name;
            let calls = own.endpoint.calls();
            let warning = |message| Problem {
                line: Some(declared.line),
                fatal: false,
                ..Problem::new(SETTINGS_FILE, message)
            };
            let mut problems = Vec::new();
            for (call, failure) in &own.failures {
                let (what, stderr) = failure.summary();
                let (input, line) = describe(boxes, id, call);
                let mut problem = Problem { stderr, ..warning(format!("`{name}` {what}")) };
                if let Some((file, line)) = declared.inputs.clone().zip(line) {
                    problem.file = file;
                    problem.line = Some(line);
                }
                problems.push(problem.help(Some(format!("it was sent {input}"))));
                if own.endpoint.given_up().is_some() {
                    break;
                }
            }
            if let Some(why) = own.endpoint.given_up() {
                let calls = count(calls as usize, "call");
                let mut message = format!("`{name}` kept failing, so Covary gave up after {calls}");
                // The failure that is shown above is the first, which need not be the one that ended the calls.
                if own.failures.len() > 1 {
                    message += &format!(": {}", Outcome::Unavailable(why.into()).summary().0);
                }
                problems.push(warning(message));
                events.send(Event::Verdict(Exit::Inconclusive));
            } else if own.failed > own.failures.len() {
                problems.push(warning(format!("{} of `{name}` failed in all", count(own.failed, "call"))));
            }
            let retried = retries_warning(&format!("`{name}`"), &own.endpoint.retried());
            problems.extend(retried.map(|problem| warning(problem.message)));
            if own.endpoint.has_withheld_retry() {
                let message = format!(
                    "failed requests to `{name}` were not sent again, since they may have taken effect"
                );
                let help = "if sending one twice does no harm, set `idempotent = true`";
                problems.push(warning(message).help(Some(help.into())));
            }
            if let Some((first, refused)) = &own.refusals {
                problems.push(warning(format!(
                    "`{name}` refused {refused} of {}; at first it {}",
                    count(calls as usize, "call"),
                    first.summary().0
                )));
            }
            if own.endpoint.is_capped() || self.caps[id].iter().any(|cap| cap.load(Ordering::Relaxed) == 0) {
                problems.push(warning(format!(
                    "the cap on calls was reached, after {} of `{name}`",
                    count(calls as usize, "call")
                )));
            }
            if own.journal.reused > 0 {
                events.note(&format!(
                    "`{name}` still answers as it did, so discovery reused its earlier answers"
                ));
            }
            events.problems(problems);
            events.result(Section::Calls(name.clone(), calls));
        }
    }
}

impl Build for Connection {
    fn caller(self: Arc<Self>) -> Box<dyn Caller> {
        Box::new(Line { connection: self, target: 0, purpose: Purpose::Check, deadline: None })
    }
}

/// All lines lead to the one oracle, so no question is asked twice.
struct Line {
    connection: Arc<Connection>,
    target: TargetId,
    purpose: Purpose,
    deadline: Option<Instant>,
}

impl Runner for Line {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        let mut oracle = self.connection.to(self.target);
        if self.purpose == Purpose::Explore {
            oracle.explore(&self.connection.names[self.target]);
        }
        oracle.is_exploring = self.purpose == Purpose::Explore;
        oracle.run(calls)
    }

    fn repeat(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        self.connection.to(self.target).repeat(calls)
    }

    fn allowance(&self) -> Option<u64> {
        self.connection.to(self.target).allowance()
    }

    fn most_calls(&self) -> Option<usize> {
        self.connection.to(self.target).most_calls()
    }

    fn out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }
}

impl MutantRunner for Line {}

impl Caller for Line {
    fn begin(&mut self, task: Task) {
        (self.target, self.purpose) = (task.target, task.purpose);
        let is_bounded =
            task.purpose == Purpose::Check || self.connection.has_trials || self.allowance().is_some();
        self.deadline = (!is_bounded).then(|| Instant::now() + BACKSTOP);
    }
}

/// What was sent, and its line if it is a record.
fn describe(boxes: &Boxes, id: TargetId, call: &Call) -> (String, Option<usize>) {
    let sent = call.args.iter().map(json::text).collect::<Vec<_>>().join(", ");
    let cut = sent.char_indices().nth(MAX_SHOWN).map(|(at, _)| format!("{}…", &sent[..at]));
    let line = call.args.first().and_then(|input| boxes.samples[id].lines.get(&digest(input)));
    (cut.unwrap_or(sent), line.copied())
}

fn endpoint(
    context: &Context,
    terms: &Terms,
    own: &Declaration,
    caps: Vec<Arc<AtomicU64>>,
) -> Result<Endpoint, Error> {
    let settings = &context.settings;
    let mut route = own.route.clone();
    if let Route::Function { python, .. } = &mut route {
        *python = (terms.interpreter)(context)?;
    }
    // A process that stays may hold a large model, or state.
    let jobs = if own.per_call || matches!(route, Route::Url { .. }) { settings.jobs } else { 1 };
    let timeout = terms.timeout.or(own.timeout).or(settings.timeout).unwrap_or(TIMEOUT);
    let config = Config {
        route,
        folder: context.folder.clone(),
        per_call: own.per_call,
        timeout: Duration::from_secs_f64(timeout),
        retries: own.retries,
        idempotent: own.idempotent,
        rate: own.rate,
        jobs: own.jobs.unwrap_or(jobs),
        caps,
    };
    Endpoint::new(config).map_err(|why| {
        vec![Problem {
            line: Some(own.line),
            ..Problem::new(SETTINGS_FILE, format!("`{}`: {why}", own.name))
        }]
        .into()
    })
}
