//! Finds a way to run a project's tests under confinement, and what they do on the original code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use covary_core::mutation::{Observation, Observer, Suite, Test};
use covary_core::names::short_id;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::files::{Files, TEST_SETTINGS};
use crate::lane::{Lanes, Manner, Room, Track};
use crate::mutants::TestDigests;

/// Environment variables that bear on any test. Others count if the code names them.
const VARIABLES: [&str; 5] = ["PYTHON", "PYTEST", "LANG", "LC_", "TZ"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub suite: Suite,
    pub manner: Manner,
}

#[derive(Deserialize)]
struct Collected {
    /// A name, a group, and the file and name of the function.
    tests: Vec<(String, String, String, String)>,
    broken: BTreeMap<String, String>,
    sites: Vec<usize>,
    units: Vec<usize>,
    steps: u64,
}

/// One way of running the suite, and how it went.
struct Attempt {
    outcome: Result<Baseline, String>,
    refused: BTreeSet<PathBuf>,
    /// The tests that failed, by name.
    red: BTreeSet<String>,
}

impl Attempt {
    /// Its failures, and then whether a write was refused, which a test may have let pass.
    fn faults(&self) -> (usize, bool) {
        let failures = self
            .outcome
            .as_ref()
            .map_or(usize::MAX, |baseline| self.red.len() + baseline.manner.broken.len());
        (failures, !self.refused.is_empty())
    }

    fn has_green(&self) -> bool {
        self.outcome.as_ref().is_ok_and(|baseline| baseline.suite.usable().next().is_some())
    }
}

impl Baseline {
    /// The error says why no test could be run.
    pub fn establish(track: Track) -> Result<Self, String> {
        let mut best = roomy_enough(track, false);
        if !best.has_green() {
            best = Some(roomy_enough(track, true)).filter(Attempt::has_green).unwrap_or(best);
        }
        best.outcome
    }

    /// Changes when anything does that the tests depend on, other than the project's source and their own files.
    pub fn surroundings(&self, files: &Files) -> String {
        let (helpers, data): (Vec<&String>, Vec<&String>) =
            files.others.iter().partition(|path| path.ends_with(".py"));
        let is_read = |path: &&String| self.manner.habits.read.contains(*path);
        let helpers = helpers.into_iter().filter(|path| is_read(path) || path.contains("test"));
        let code: Vec<String> =
            files.sources.iter().chain(&files.tests).chain(helpers.clone()).cloned().collect();
        // What another program reads goes unseen, but the code has to name it.
        let mut used = files.named(data.into_iter().chain(&files.tests), &code);
        used.extend(helpers.map(String::as_str).chain(TEST_SETTINGS));
        let is_tracked = |path: &&String| files.sources.contains(path) || files.tests.contains(path);
        used.extend(self.manner.habits.read.iter().filter(|path| !is_tracked(path)).map(String::as_str));
        let texts: String = code.iter().filter_map(|path| files.read(path).ok()).collect();
        let is_relevant = |name: &str| {
            VARIABLES.iter().any(|start| name.starts_with(start))
                || ['"', '\''].iter().any(|quote| texts.contains(&format!("{quote}{name}{quote}")))
        };
        let variables: BTreeMap<_, _> = std::env::vars_os()
            .filter(|(name, _)| is_relevant(&name.to_string_lossy()) && name != "_")
            .collect();
        let digests: Vec<String> = used
            .into_iter()
            .flat_map(|path| [path.to_owned(), files.digest(path)])
            .chain([format!("{variables:?}")])
            .collect();
        short_id(&digests.iter().map(String::as_str).collect::<Vec<_>>())
    }
}

/// Gives the suite more room only as long as that makes more of it pass.
fn roomy_enough(track: Track, unittest: bool) -> Attempt {
    let mut room = Room::default();
    let mut best = attempt(track, Manner { unittest, ..Manner::default() }, None);
    let mut refused = best.refused.clone();
    while track.confined && best.faults() > (0, false) {
        let wider = widened(&room, &refused, &track.files.folder);
        if wider == room {
            break;
        }
        room = wider;
        let next = attempt(track, Manner { unittest, room: room.clone(), ..Manner::default() }, Some(&best));
        refused.extend(next.refused.iter().cloned());
        if next.faults() < best.faults() {
            best = next;
        }
    }
    best
}

/// A program that a test starts is refused unseen, so each kind of room is tried even if nothing asked for it.
fn widened(room: &Room, refused: &BTreeSet<PathBuf>, project: &Path) -> Room {
    let home =
        std::env::home_dir().and_then(|home| home.canonicalize().ok()).filter(|home| home.parent().is_some());
    let is_apart = |folder: &&Path| {
        [Some(project), home.as_deref()]
            .into_iter()
            .flatten()
            .all(|kept| !kept.starts_with(folder) && !folder.starts_with(kept))
    };
    let folders = refused
        .iter()
        .filter_map(|path| path.ancestors().skip(1).find(|folder| folder.is_dir()))
        .filter(is_apart);
    let shared: BTreeSet<PathBuf> = room.shared.iter().cloned().chain(folders.map(Path::to_owned)).collect();
    let in_home = refused
        .iter()
        .any(|path| !path.starts_with(project) && home.as_ref().is_some_and(|home| path.starts_with(home)));
    Room { copy: true, home: room.home || in_home || (room.copy && shared == room.shared), shared }
}

/// It stops early if it would do no better than `rival`.
fn attempt(track: Track, manner: Manner, rival: Option<&Attempt>) -> Attempt {
    let lanes = Lanes::new(track, &manner, &Suite::default());
    let (mut lane, mut red) = (lanes.lane(), BTreeSet::new());
    let mut observe = || {
        let start = Instant::now();
        let answer = lane.ask(&json!({"collect": true}), "tests")?.pop().unwrap_or_default();
        let collected: Collected = serde_json::from_value(answer)
            .map_err(|error| format!("the tests' names were garbled: {error}"))?;
        let manner = Manner {
            broken: collected.broken,
            start_seconds: start.elapsed().as_secs_f64(),
            start_steps: collected.steps,
            ..manner.clone()
        };
        let mut digests = TestDigests::new(track.files);
        let tests = collected.tests.into_iter().map(|(name, group, file, function)| {
            let home = group.split("::").next().unwrap_or_default();
            let digest =
                [digests.of(home, &function).to_owned(), digests.of(&file, &function).to_owned()].concat();
            Test { name, group, digest, ..Test::default() }
        });
        let mut suite = Suite {
            tests: tests.collect(),
            start_sites: collected.sites,
            start_units: collected.units,
            ..Suite::default()
        };
        let failures = |seen: &[Observation]| seen.iter().filter(|seen| seen.failure.is_some()).count();
        if let Some(rival) = rival.filter(|rival| rival.outcome.is_ok()) {
            let doubtful: Vec<usize> =
                (0..suite.tests.len()).filter(|test| rival.red.contains(&suite.tests[*test].name)).collect();
            if (failures(&lane.observe(&doubtful, 0, true)?) + manner.broken.len(), false) >= rival.faults() {
                return Err("more room made no difference".into());
            }
        }
        let forward = lane.observe(&Vec::from_iter(0..suite.tests.len()), 0, true)?;
        red.extend(
            suite
                .tests
                .iter()
                .zip(&forward)
                .filter(|(_, seen)| seen.failure.is_some())
                .map(|(test, _)| test.name.clone()),
        );
        suite.establish(&forward, &mut lane)?;
        for test in &mut suite.tests {
            test.digest.extend(test.reads.iter().map(|file| track.files.digest(file)));
        }
        Ok(Baseline { suite, manner: Manner { habits: std::mem::take(&mut lane.habits), ..manner } })
    };
    let outcome = observe();
    Attempt { outcome, refused: std::mem::take(&mut lane.refused), red }
}
