//! Runs a project's tests on mutants, in a process that has started the suite once.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use covary_core::mutation::{Failure, FailureKind, Job, Observation, Observer, Ran, Suite, Test, TestRunner};
use covary_guard::{Activity, Footprint, Refusal, explain, secrets};
use covary_worker::{SuiteProcess, describe_ending, ran_out_of_cpu};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::runtime::user_path;
use crate::suite::SuiteContext;
use crate::usage::Usage;

const NO_MUTANT: i64 = -1;
const CANARY: i64 = -2;
/// The test worker times each test itself. This is for a test worker that hangs while it loads them.
const PATIENCE: Duration = Duration::from_secs(3600);
const LOAD_PATIENCE: Duration = Duration::from_secs(600);
/// A test may take this many times its CPU seconds and its turns of loops on the original, and this much more.
const TIME_LIMIT: (f64, f64) = (10.0, 0.5);
const STEP_LIMIT: (u64, u64) = (100, 200_000);

/// What a suite does on first use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Habits {
    modules: BTreeSet<String>,
    patterns: BTreeSet<(String, i64)>,
}

/// How a suite is run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SuiteOptions {
    pub unittest: bool,
    /// Whether it runs in a scratch copy of the project, since it writes there.
    pub copy: bool,
    /// Whether two runs of it at once could disturb each other.
    pub is_exclusive: bool,
    /// What the guard stops even on the original.
    pub refusals: BTreeSet<Refusal>,
    pub habits: Habits,
    /// The files that cannot be collected even on the original, and why.
    pub broken: BTreeMap<String, String>,
    pub start_seconds: f64,
    pub start_steps: u64,
}

pub struct TestWorkers<'a> {
    context: SuiteContext<'a>,
    options: &'a SuiteOptions,
    config: Json,
    /// Set once the suite is known to start threads as it loads, which a fork would lose.
    from_start: AtomicBool,
}

impl<'a> TestWorkers<'a> {
    pub fn new(context: SuiteContext<'a>, options: &'a SuiteOptions, suite: &Suite) -> Self {
        // Whatever the tests share is set up by the first to run, which may be any of them.
        let slowest = suite.tests.iter().map(|test| test.seconds).fold(0.0, f64::max);
        let longest = suite.tests.iter().map(|test| test.steps).max().unwrap_or(0);
        let limits = |seconds: f64, steps: u64| {
            json!([
                TIME_LIMIT.0 * seconds + 2.0 * slowest + TIME_LIMIT.1,
                STEP_LIMIT.0 * steps + 2 * longest + STEP_LIMIT.1
            ])
        };
        // A shared fork gives up early, since a fresh one tries again.
        let limits_to_share =
            |test: &Test| json!([TIME_LIMIT.0 * test.seconds + 0.02, 10 * test.steps + 10_000]);
        let mut sizes = BTreeMap::<&str, usize>::new();
        let mut counted = BTreeMap::<&str, usize>::new();
        suite.tests.iter().for_each(|test| *sizes.entry(&test.group).or_default() += 1);
        let tests = suite.tests.iter().map(|test| {
            let count = counted.entry(&test.group).or_default();
            *count += 1;
            json!([
                test.group,
                *count - 1,
                *count == sizes[&*test.group],
                limits(test.seconds, test.steps),
                test.path,
                limits_to_share(test)
            ])
        });
        let mut config = json!({
            "tests": tests.collect::<Json>(),
            "test_files": context.files.tests.iter().chain(context.files.unittest_files()).collect::<BTreeSet<_>>(),
            "pytest": !options.unittest,
            "needs_pytest": needs_pytest(context),
            "prefers_pytest": context.files.is_set_up_for_pytest(),
            "arguments": context.arguments,
            "order": Vec::from_iter(suite.tests.iter().map(|test| &test.name)),
            "shared": Vec::from_iter(context.permissions.write.iter().map(|folder| folder.to_string_lossy())),
            "broken": options.broken,
            "modules": options.habits.modules,
            "patterns": options.habits.patterns,
            "start_limits": limits(options.start_seconds, options.start_steps),
            "start_patience": LOAD_PATIENCE.as_secs(),
        });
        context
            .schemata
            .config
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| config[key] = value.clone());
        Self { context, options, config, from_start: AtomicBool::new(false) }
    }

    pub fn worker(&self) -> TestWorker<'_> {
        TestWorker {
            workers: self,
            copy: self.options.copy,
            in_copy: None,
            process: None,
            is_shared: false,
            activity: Activity::default(),
            original_states: HashMap::new(),
            first_run: None,
            usage: Usage::default(),
            habits: Habits::default(),
            cpu_seconds: 0.0,
        }
    }

    fn start(&self, copy: bool) -> std::io::Result<SuiteProcess> {
        let runtime = self.context.runtime;
        let mut config = self.config.clone();
        config["copy"] = copy.into();
        config["from_start"] = self.from_start.load(Ordering::Relaxed).into();
        let mut command = Command::new(&runtime.interpreter.executable);
        command.args(runtime.arguments("tests", config)?);
        SuiteProcess::start(command, self.context.scratch, self.context.permissions, |command, policy| {
            let folder = &policy.own[0];
            let mut env: Vec<(&str, OsString)> = vec![
                ("PYTHONDONTWRITEBYTECODE", "1".into()),
                ("PYTHONPATH", std::env::join_paths(user_path()).unwrap_or_default()),
                ("TMPDIR", folder.join("tmp").into()),
                ("HYPOTHESIS_STORAGE_DIRECTORY", folder.join("tmp/hypothesis").into()),
            ];
            let unless_set = crate::runtime::SINGLE_THREADED
                .map(|name| (name, "1"))
                .into_iter()
                .chain([("PYTHONHASHSEED", "0")]);
            env.extend(
                unless_set
                    .filter(|(name, _)| std::env::var_os(name).is_none())
                    .map(|(name, value)| (name, value.into())),
            );
            command.envs(env);
            let scratch_copy = folder.join("copy").join(runtime.folder.file_name().unwrap_or_default());
            policy.copy = copy.then(|| (scratch_copy, runtime.folder.clone()));
            // A run without mutants has no verdict to keep.
            policy.notes_lookups = self.context.inventory.sites > 0;
        })
    }
}

/// Why the tests must not be run without pytest, if they must not.
fn needs_pytest(context: SuiteContext) -> Option<String> {
    let selecting =
        if context.arguments.is_empty() { context.files.selecting_file()? } else { "the command" };
    let python = context.runtime.interpreter.executable.display();
    Some(format!("{selecting} tells pytest which tests to run, and {python} has no pytest"))
}

/// What a test worker needs while it runs the tests on the original code.
#[derive(Default)]
pub(crate) struct FirstRun {
    /// The tests' names, once they are known.
    pub order: Vec<String>,
    /// The source files whose calls are wanted, and those calls.
    pub record: Vec<String>,
    pub calls: Vec<Json>,
    /// The names of the methods that may change their objects.
    pub mutators: BTreeSet<String>,
    pub deadline: Option<Instant>,
}

pub struct TestWorker<'a> {
    workers: &'a TestWorkers<'a>,
    copy: bool,
    /// For a mutant that writes where the original does not, or that has to be written into its file.
    in_copy: Option<Box<TestWorker<'a>>>,
    process: Option<SuiteProcess>,
    /// Whether the last job's fork is waiting for the next. It either confirms a kill and goes on waiting, or ends.
    is_shared: bool,
    /// Since it was last added to `usage`.
    activity: Activity,
    /// What each list of tests leaves behind on the original, in forks of this process.
    original_states: HashMap<Vec<usize>, Option<u32>>,
    pub(crate) first_run: Option<FirstRun>,
    pub(crate) usage: Usage,
    pub(crate) habits: Habits,
    /// Used by its processes, as far as they have said.
    pub cpu_seconds: f64,
}

impl TestWorker<'_> {
    /// Adds what its runs have used since this was last asked.
    pub fn add_usage_to(&mut self, footprint: &mut Footprint) {
        std::mem::take(&mut self.usage).add_to(footprint, &self.workers.context);
    }

    fn run_in_copy(&mut self, job: &Job) -> Result<Ran, String> {
        let workers = self.workers;
        let worker =
            self.in_copy.get_or_insert_with(|| Box::new(TestWorker { copy: true, ..workers.worker() }));
        let ran = worker.run(job);
        self.usage.add(std::mem::take(&mut worker.usage));
        ran
    }

    /// Those since this was last asked.
    pub(crate) fn take_refusals(&mut self) -> BTreeSet<Refusal> {
        let activity = std::mem::take(&mut self.activity);
        let refusals = activity.refusals.clone();
        self.usage.activity.add(activity);
        refusals
    }

    /// Whether the tests have tried to write in the project, which they could in a copy of it.
    pub(crate) fn wants_copy(&self) -> bool {
        let mut refusals = self.activity.refusals.iter().chain(&self.usage.activity.refusals);
        !self.copy && refusals.any(|refusal| refusal.writes_in(&self.workers.context.files.folder))
    }

    /// The answers to a request, up to the one that has the key `last`. That one is missing if the test worker died.
    pub(crate) fn ask(&mut self, request: &Json, last: &str) -> Result<Vec<Json>, String> {
        for _ in 0..3 {
            let is_new = self.process.is_none();
            if is_new {
                self.original_states.clear();
            }
            let started = self.process.take().map_or_else(|| self.workers.start(self.copy), Ok);
            let mut process = started.map_err(|error| format!("the tests did not start: {error}"))?;
            self.is_shared = false;
            let answers = if process.send(request) { self.listen(&mut process, last)? } else { vec![] };
            if answers.last().is_some_and(|answer| answer.get(last).is_some()) {
                self.process = Some(process);
                return Ok(answers);
            }
            match answers.last().map(|answer| (answer["restart"].as_str(), answer["trouble"].as_str())) {
                Some((Some(why), _)) => {
                    _ = self.workers.from_start.fetch_or(why == "threads", Ordering::Relaxed)
                }
                Some((_, Some(trouble))) => return Err(self.with_cause(trouble)),
                None if !is_new => {}
                _ if last == "tests" => {
                    return Err(self.with_cause(&format!("loading the tests {}", process.ending())));
                }
                _ => return Ok(answers),
            }
        }
        Err("the tests would not start in the same way twice".into())
    }

    /// A message of the tests', with what the guard may have had to do with it.
    pub(crate) fn with_cause(&self, message: &str) -> String {
        let message = secrets::hide(message);
        let refusals = self.activity.refusals.iter().filter(|refusal| refusal.may_explain(&message));
        explain(&refusals.cloned().collect())
            .map_or(message.to_string(), |cause| format!("{cause}: {message}"))
    }

    fn listen(&mut self, process: &mut SuiteProcess, last: &str) -> Result<Vec<Json>, String> {
        let deadline = self.first_run.as_ref().and_then(|run| run.deadline);
        let usual = if last == "tests" { LOAD_PATIENCE } else { PATIENCE };
        let patience = || deadline.map_or(Some(usual), |end| end.checked_duration_since(Instant::now()));
        let mut answers = Vec::new();
        while let Some(mut answer) = patience().and_then(|patience| process.receive(patience)) {
            if let Some(run) = self.first_run.as_mut().filter(|_| answer.get("call").is_some()) {
                run.calls.push(answer["call"].take());
                continue;
            }
            if let Some(used) = answer.get("uses") {
                self.usage.note(used, &self.workers.context);
                continue;
            }
            if let Some(seen) = answer.get_mut("seen") {
                self.activity.add(process.take_activity());
                self.complete(seen);
                if self.wants_copy() {
                    return Err("the tests write in the project".into());
                }
                process.send(&json!({}));
            }
            let is_last = answer.get(last).is_some();
            self.cpu_seconds += answer["cpu"].as_f64().unwrap_or(0.0);
            self.is_shared = answer.get("stays").is_some();
            answers.push(answer);
            if is_last {
                break;
            }
        }
        self.activity.add(process.take_activity());
        if patience().is_none() { Err("the time for the tests ran out".into()) } else { Ok(answers) }
    }

    /// Adds what the guard saw to what the worker says of a test.
    fn complete(&mut self, seen: &mut Json) {
        let files = self.workers.context.files;
        if let Some(reads) = seen["reads"].as_array_mut().filter(|_| self.activity.started_program) {
            let inside =
                self.activity.read.iter().filter_map(|path| path.strip_prefix(&files.folder).ok()?.to_str());
            reads.extend(inside.filter(|path| files.sources.iter().any(|own| own == path)).map(Json::from));
        }
        let mut refusals = self.take_refusals();
        refusals.retain(|refusal| !refusal.is_minor() || !seen["failure"].is_null());
        seen["hindrance"] = explain(&refusals).into();
        secrets::hide_in_json(&mut seen["failure"]);
    }

    /// Whether the tests leave things otherwise on the original than they did on the mutant, or that is not known.
    fn leaves_other_state(&mut self, request: &Json, job: &Job, state: Option<u32>) -> Result<bool, String> {
        if state.is_some() && !self.original_states.contains_key(&job.tests) {
            let mut request = request.clone();
            request["mutant"] = NO_MUTANT.into();
            request["may_share"] = false.into();
            let original = field(&self.ask(&request, "ended")?, "state");
            self.original_states.insert(job.tests.clone(), original);
        }
        Ok(state.is_none() || self.original_states.get(&job.tests) != Some(&state))
    }
}

/// The failure that a run's end stands for, when the run itself reported none.
fn sudden_end(answers: &[Json]) -> Failure {
    let ended = answers.last().filter(|answer| answer.get("ended").is_some());
    let (kind, message) = match ended.map(|ended| (ended["ended"].as_i64(), ended["endless"] == 1)) {
        Some((_, true)) => (FailureKind::Endless, "a loop did not end".into()),
        Some((Some(status), _)) if !ran_out_of_cpu(status as i32) => {
            (FailureKind::Exception, format!("the test {}", describe_ending(status as i32)))
        }
        Some(_) => (FailureKind::Timeout, "the test did not end within the time limit".into()),
        None => (FailureKind::Exception, "the test ended the process that was running it".into()),
    };
    let position = ended.and_then(|ended| usize::try_from(ended["at"].as_i64()?).ok());
    Failure { kind, message, position, place: None, brittle: None, repeats: false, passes: 0 }
}

fn field<T: serde::de::DeserializeOwned>(answers: &[Json], key: &str) -> Option<T> {
    answers.iter().find_map(|answer| T::deserialize(answer.get(key)?).ok())
}

impl TestRunner for TestWorker<'_> {
    fn run(&mut self, job: &Job) -> Result<Ran, String> {
        if job.patched && !self.copy {
            return self.run_in_copy(job);
        }
        let entry = job
            .mutant
            .filter(|_| job.patched)
            .map(|mutant| &self.workers.context.inventory.mutants[mutant].entry);
        let patch = entry.map(|entry| (&entry.file, entry.start, entry.end, &entry.replacement));
        let (mutant, site) = match (job.mutant, job.canary) {
            (Some(mutant), _) => (mutant as i64, self.workers.context.inventory.mutants[mutant].site),
            (None, Some(site)) => (CANARY, site),
            (None, None) => (NO_MUTANT, 0),
        };
        let request = json!({
            "mutant": mutant, "site": site, "fork_at": job.before_site, "tests": job.tests, "partial": job.partial,
            "careful": job.careful, "may_share": job.may_share && !job.careful && !self.copy, "turn": job.turn,
            "rebinds": job.rebinds && job.mutant.is_some(), "patch": patch, "compares_state": job.compares_state,
        });
        let was_shared = self.is_shared;
        let mut answers = self.ask(&request, "ended")?;
        if was_shared && !self.is_shared {
            answers = self.ask(&request, "ended")?;
        }
        let failure =
            field::<Option<Failure>>(&answers, "failure").unwrap_or_else(|| Some(sudden_end(&answers)));
        let repeats = field(&answers, "repeats").unwrap_or(false);
        let passes = field(&answers, "passes").unwrap_or(0);
        let mut refusals = &self.take_refusals() - &self.workers.options.refusals;
        refusals.retain(|refusal| job.mutant.is_some() && !refusal.is_minor());
        if !self.copy && refusals.iter().any(|refusal| refusal.writes_in(&self.workers.context.files.folder))
        {
            return self.run_in_copy(job);
        }
        if let Some(cause) = explain(&refusals).filter(|_| failure.is_some()) {
            return Err(format!("a test failed on it after {cause}"));
        }
        let left_other_state = failure.is_none()
            && job.compares_state
            && self.leaves_other_state(&request, job, field(&answers, "state"))?;
        let complete = |failure: Failure| Failure {
            repeats,
            passes,
            message: secrets::hide(&failure.message).into(),
            ..failure
        };
        Ok(Ran {
            failure: failure.map(complete),
            units: field(&answers, "units").unwrap_or_default(),
            left_other_state,
        })
    }
}

impl Observer for TestWorker<'_> {
    fn observe(&mut self, tests: &[usize], turn: u32, careful: bool) -> Result<Vec<Observation>, String> {
        let mut all = Vec::new();
        while all.len() < tests.len() {
            let run = self.first_run.get_or_insert_default();
            let request = json!({
                "observe": tests[all.len()..], "turn": turn, "careful": careful, "partial": false,
                "order": run.order, "record": run.record, "mutators": run.mutators,
            });
            let answers = self.ask(&request, "ended")?;
            if let Some(failure) = field::<Failure>(&answers, "failure") {
                return Err(format!("running the tests failed: {}", failure.message));
            }
            all.extend(
                answers.iter().filter_map(|answer| Observation::deserialize(answer.get("seen")?).ok()),
            );
            match field::<Habits>(&answers, "habits") {
                Some(habits) => {
                    self.habits.modules.extend(habits.modules);
                    self.habits.patterns.extend(habits.patterns);
                }
                None => all.push(Observation {
                    failure: Some(sudden_end(&answers).message),
                    hindrance: explain(&self.take_refusals()),
                    ..Observation::default()
                }),
            }
        }
        all.truncate(tests.len());
        Ok(all)
    }
}

impl covary_language::TestWorker for TestWorker<'_> {
    fn cpu_seconds(&self) -> f64 {
        self.cpu_seconds
    }

    fn report_usage(&mut self, footprint: &mut Footprint) {
        self.add_usage_to(footprint);
    }
}
