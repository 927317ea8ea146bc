//! Runs a project's tests on mutants, in a process that has started the suite once.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use covary_core::mutation::{
    Failure, FailureKind, Inventory, Job, Observation, Observer, Ran, Suite, Test, TestRunner,
};
use covary_worker::{SuiteProcess, describe_ending, kernel_guards_files, ran_out_of_cpu};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::files::Files;
use crate::runtime::{Runtime, user_path};
use crate::schemata::Schemata;

const NO_MUTANT: i64 = -1;
const CANARY: i64 = -2;
/// The lane times each test itself. This is for a lane that hangs while it loads them.
const PATIENCE: Duration = Duration::from_secs(3600);
const LOAD_PATIENCE: Duration = Duration::from_secs(600);
/// A test may take this many times its CPU seconds and its turns of loops on the original, and this much more.
const TIME_LIMIT: (f64, f64) = (10.0, 0.5);
const STEP_LIMIT: (u64, u64) = (100, 200_000);

/// Where a suite may write, beyond its temporary folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Room {
    /// Whether it runs in a scratch copy of the project, and with a stand-in for the home folder.
    pub copy: bool,
    pub home: bool,
    /// Folders outside both that the suite was seen to write in.
    pub shared: BTreeSet<PathBuf>,
}

/// What a suite does on first use, and which files it reads. Those outside the project have full paths.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Habits {
    pub read: BTreeSet<String>,
    modules: BTreeSet<String>,
    patterns: BTreeSet<(String, i64)>,
}

/// How a suite is run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manner {
    pub unittest: bool,
    pub room: Room,
    pub habits: Habits,
    /// The files that cannot be collected even on the original, and why.
    pub broken: BTreeMap<String, String>,
    pub start_seconds: f64,
    pub start_steps: u64,
}

/// What every lane of a run shares.
#[derive(Clone, Copy)]
pub struct Track<'a> {
    pub runtime: &'a Runtime,
    pub files: &'a Files,
    pub inventory: &'a Inventory,
    pub schemata: &'a Schemata,
    /// Each lane gets a folder in here. It lies outside the project, as a test's temporary files would.
    pub scratch: &'a Path,
    pub confined: bool,
}

pub struct Lanes<'a> {
    track: Track<'a>,
    manner: &'a Manner,
    config: Json,
    /// Set once the suite is known to start threads as it loads, which a fork would lose.
    from_start: AtomicBool,
}

impl<'a> Lanes<'a> {
    pub fn new(track: Track<'a>, manner: &'a Manner, suite: &Suite) -> Self {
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
        let (mut sizes, mut counted) = (BTreeMap::<&str, usize>::new(), BTreeMap::<&str, usize>::new());
        suite.tests.iter().for_each(|test| *sizes.entry(&test.group).or_default() += 1);
        let tests = suite.tests.iter().map(|test| {
            let count = counted.entry(&test.group).or_default();
            *count += 1;
            json!([
                test.group,
                *count - 1,
                *count == sizes[&*test.group],
                limits(test.seconds, test.steps),
                test.exclusive,
                test.path,
                limits_to_share(test)
            ])
        });
        let mut config = json!({
            "tests": tests.collect::<Json>(),
            "test_files": track.files.tests.iter().chain(track.files.unittest_files()).collect::<BTreeSet<_>>(),
            "pytest": !manner.unittest,
            "shared": manner.room.shared,
            "confined": track.confined,
            "kernel_guards": kernel_guards_files(),
            "broken": manner.broken,
            "modules": manner.habits.modules,
            "patterns": manner.habits.patterns,
            "start_limits": limits(manner.start_seconds, manner.start_steps),
            "start_patience": LOAD_PATIENCE.as_secs(),
            "lock": track.scratch,
            "scratch": track.runtime.scratch,
        });
        track
            .schemata
            .config
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| config[key] = value.clone());
        Self { track, manner, config, from_start: AtomicBool::new(false) }
    }

    pub fn lane(&self) -> Lane<'_> {
        Lane {
            lanes: self,
            room: self.manner.room.clone(),
            roomier: None,
            cpu_seconds: 0.0,
            process: None,
            is_shared: false,
            refused: BTreeSet::new(),
            habits: Habits::default(),
        }
    }

    fn start(&self, room: &Room) -> std::io::Result<SuiteProcess> {
        let (runtime, mut config) = (self.track.runtime, self.config.clone());
        config["copy"] = room.copy.into();
        config["from_start"] = self.from_start.load(Ordering::Relaxed).into();
        let mut command = Command::new(&runtime.interpreter.executable);
        command.args(runtime.arguments("lane", config)?);
        let writable = self.track.confined.then(|| Vec::from_iter(room.shared.iter().cloned()));
        SuiteProcess::start(command, self.track.scratch, writable, |command, folder| {
            let mut env: Vec<(&str, OsString)> = vec![
                ("PYTHONDONTWRITEBYTECODE", "1".into()),
                ("PYTHONPATH", std::env::join_paths(user_path()).unwrap_or_default()),
                ("TMPDIR", folder.join("tmp").into()),
                ("XDG_CACHE_HOME", folder.join("tmp/cache").into()),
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
            if room.home {
                let packages = std::env::var_os("PYTHONUSERBASE")
                    .or(std::env::home_dir().map(|home| home.join(".local").into()));
                env.extend(packages.map(|packages| ("PYTHONUSERBASE", packages)));
                env.push(("HOME", folder.join("home").into()));
                for name in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
                    command.env_remove(name);
                }
            }
            command.envs(env);
        })
    }
}

pub struct Lane<'a> {
    lanes: &'a Lanes<'a>,
    room: Room,
    /// For a mutant that writes where the original does not, or that has to be written into its file.
    roomier: Option<Box<Lane<'a>>>,
    process: Option<SuiteProcess>,
    /// Whether the last job's fork is waiting for the next. It either confirms a kill and goes on waiting, or ends.
    is_shared: bool,
    /// The paths that tests were kept from writing to.
    pub refused: BTreeSet<PathBuf>,
    pub habits: Habits,
    /// Used by its processes, as far as they have said.
    pub cpu_seconds: f64,
}

impl Lane<'_> {
    fn roomier(&mut self) -> &mut Self {
        let (lanes, room) = (self.lanes, Room { copy: true, home: true, ..self.room.clone() });
        self.roomier.get_or_insert_with(|| Box::new(Lane { room, ..lanes.lane() }))
    }

    /// The answers to a request, up to the one that has the key `last`. That one is missing if the lane died.
    pub(crate) fn ask(&mut self, request: &Json, last: &str) -> Result<Vec<Json>, String> {
        for _ in 0..3 {
            let is_new = self.process.is_none();
            let started = self.process.take().map_or_else(|| self.lanes.start(&self.room), Ok);
            let mut process = started.map_err(|error| format!("the tests did not start: {error}"))?;
            let mut answers = Vec::new();
            self.is_shared = false;
            if process.send(request) {
                while let Some(answer) =
                    process.receive(if last == "tests" { LOAD_PATIENCE } else { PATIENCE })
                {
                    let refused =
                        answer.get("seen").unwrap_or(&answer).get("refused").and_then(Json::as_array);
                    self.refused
                        .extend(refused.into_iter().flatten().filter_map(Json::as_str).map(PathBuf::from));
                    let is_last = answer.get(last).is_some();
                    self.cpu_seconds += answer["cpu"].as_f64().unwrap_or(0.0);
                    self.is_shared = answer.get("stays").is_some();
                    answers.push(answer);
                    if is_last {
                        self.process = Some(process);
                        return Ok(answers);
                    }
                }
            }
            match answers.last().map(|answer| (answer["restart"].as_str(), answer["trouble"].as_str())) {
                Some((Some(why), _)) => {
                    _ = self.lanes.from_start.fetch_or(why == "threads", Ordering::Relaxed)
                }
                Some((_, Some(trouble))) => return Err(trouble.into()),
                None if !is_new => {}
                _ if last == "tests" => return Err(format!("loading the tests {}", process.ending())),
                _ => return Ok(answers),
            }
        }
        Err("the tests would not start in the same way twice".into())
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

impl TestRunner for Lane<'_> {
    fn run(&mut self, job: &Job) -> Result<Ran, String> {
        if job.patched && !self.room.copy {
            return self.roomier().run(job);
        }
        let entry = job
            .mutant
            .filter(|_| job.patched)
            .map(|mutant| &self.lanes.track.inventory.mutants[mutant].entry);
        let patch = entry.map(|entry| (&entry.file, entry.start, entry.end, &entry.replacement));
        let (mutant, site) = match (job.mutant, job.canary) {
            (Some(mutant), _) => (mutant as i64, self.lanes.track.inventory.mutants[mutant].site),
            (None, Some(site)) => (CANARY, site),
            (None, None) => (NO_MUTANT, 0),
        };
        let request = json!({
            "mutant": mutant, "site": site, "fork_at": job.before_site, "tests": job.tests, "partial": job.partial,
            "careful": job.careful, "may_share": job.may_share && !job.careful && !self.room.copy, "turn": job.turn,
            "patch": patch,
        });
        let was_shared = self.is_shared;
        let mut answers = self.ask(&request, "ended")?;
        if was_shared && !self.is_shared {
            answers = self.ask(&request, "ended")?;
        }
        let failure =
            field::<Option<Failure>>(&answers, "failure").unwrap_or_else(|| Some(sudden_end(&answers)));
        let (repeats, passes) =
            (field(&answers, "repeats").unwrap_or(false), field(&answers, "passes").unwrap_or(0));
        if let Some(path) = field::<String>(&answers, "hindered").filter(|_| job.mutant.is_some()) {
            if !(self.room.copy && self.room.home) {
                return self.roomier().run(job);
            } else if failure.as_ref().is_some_and(|failure| failure.message.starts_with("PermissionError")) {
                return Err(format!("it makes a test write to {path}, which Covary does not allow"));
            }
        }
        Ok(Ran {
            failure: failure.map(|failure| Failure { repeats, passes, ..failure }),
            units: field(&answers, "units").unwrap_or_default(),
        })
    }
}

impl Observer for Lane<'_> {
    fn observe(&mut self, tests: &[usize], turn: u32, careful: bool) -> Result<Vec<Observation>, String> {
        let mut all = Vec::new();
        while all.len() < tests.len() {
            let answers = self.ask(
                &json!({"observe": tests[all.len()..], "turn": turn, "careful": careful, "partial": false}),
                "ended",
            )?;
            if let Some(failure) = field::<Failure>(&answers, "failure") {
                return Err(format!("running the tests failed: {}", failure.message));
            }
            all.extend(
                answers.iter().filter_map(|answer| Observation::deserialize(answer.get("seen")?).ok()),
            );
            match field::<Habits>(&answers, "habits") {
                Some(habits) => {
                    self.habits.read.extend(habits.read);
                    self.habits.modules.extend(habits.modules);
                    self.habits.patterns.extend(habits.patterns);
                }
                None => all.push(Observation {
                    failure: Some(sudden_end(&answers).message),
                    ..Observation::default()
                }),
            }
        }
        all.truncate(tests.len());
        Ok(all)
    }
}
