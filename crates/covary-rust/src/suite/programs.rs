//! Compiles the tests, and lists them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, RwLock};

use cargo_metadata::Artifact;
use covary_core::mutation::Failure;
use covary_core::names::short_id;
use toml_edit::DocumentMut;

use super::arguments::Arguments;
use super::doctests::doctests;
use super::environment::{Environment, environments};
use super::sources::Sources;
use crate::cargo::Mirror;
use crate::cargo::metadata::is_library;
use crate::cargo::tool::{self, at};
use crate::cargo::tree::{Tree, remove};

const THREADS: &str = "RUST_TEST_THREADS";
/// These make a snapshot library accept whatever it is given.
const SNAPSHOT_UPDATES: [&str; 6] =
    ["INSTA_FORCE_PASS", "UPDATE_EXPECT", "SNAPSHOTS", "TRYBUILD", "TRYCMD", "UPDATE_GOLDENFILES"];

pub(super) enum Kind {
    /// One of libtest's, by its name.
    Harnessed(String),
    /// A target with `harness = false`.
    Whole,
    Doctest {
        number: Option<String>,
        should_panic: bool,
    },
}

pub(super) struct Case {
    pub name: String,
    pub digest: String,
    pub kind: Kind,
    program: PathBuf,
    package: usize,
    /// How often it has passed on the original since the baseline, or how it failed there.
    pub record: Mutex<Result<usize, Failure>>,
}

/// A project's tests, compiled. They keep their mirror from other processes, and hold until it is built again.
pub struct Programs {
    pub(super) cases: Vec<Case>,
    pub(super) broken: BTreeMap<String, String>,
    /// A test that may write in the copy holds this alone.
    pub(super) tree: RwLock<Tree>,
    /// What tests know as `CARGO_TARGET_TMPDIR`.
    pub(super) target_tmp: PathBuf,
    pub(super) sources: Sources,
    /// How many tests the user lets run at once, if they have said.
    pub(super) threads: Option<usize>,
    arguments: Arguments,
    environments: Vec<Environment>,
    _lock: Arc<File>,
}

impl Programs {
    /// `mirror` has just been built.
    pub fn build(mirror: &mut Mirror, arguments: &[String]) -> Result<Self, String> {
        mirror.fetch_for_tests();
        let arguments = Arguments::parse(arguments);
        let configured = mirror.setup.config.environment().into_iter().rfind(|(name, _)| name == THREADS);
        let threads = configured.map(|(_, count)| count).or(std::env::var(THREADS).ok());
        let target_tmp = mirror.tools().join("tmp");
        remove(&target_tmp).and_then(|()| fs::create_dir_all(&target_tmp)).map_err(at(&target_tmp))?;
        let (output, mut built) = mirror.compile(|command| command.arg("--tests"))?;
        built.artifacts.sort_by_key(|artifact| artifact.target.src_path.clone());
        let mut programs = Self {
            cases: vec![],
            broken: BTreeMap::new(),
            tree: RwLock::new(mirror.tree.clone()),
            target_tmp,
            sources: Sources::of(mirror),
            threads: arguments.threads.or(threads.and_then(|count| count.trim().parse().ok())),
            arguments,
            environments: environments(mirror, &built)?,
            _lock: mirror.lock.clone(),
        };
        for error in &built.errors {
            programs
                .broken
                .entry(label(mirror, error.target.src_path.as_ref()))
                .or_insert(error.message.message.clone());
        }
        if !output.is_success && built.errors.is_empty() {
            programs.broken.insert("the tests".into(), output.reason());
        }
        for artifact in built.artifacts.iter().filter(|artifact| artifact.profile.test) {
            if let Err(why) = programs.add_target(mirror, artifact) {
                programs.broken.insert(label(mirror, artifact.target.src_path.as_ref()), why);
            }
        }
        if let Err(why) = programs.add_doctests(mirror) {
            programs.broken.insert("the doctests".into(), why);
        }
        Ok(programs)
    }

    fn package_in(&self, folder: &Path) -> Option<usize> {
        self.environments.iter().position(|environment| environment.folder == folder)
    }

    fn add_target(&mut self, mirror: &Mirror, artifact: &Artifact) -> Result<(), String> {
        let package = artifact.manifest_path.parent().and_then(|folder| self.package_in(folder.as_ref()));
        let (Some(package), Some(built)) = (package, &artifact.executable) else { return Ok(()) };
        let program = beside_programs(mirror, built.as_ref())?;
        let file = label(mirror, artifact.target.src_path.as_ref());
        let own = artifact
            .target
            .is_test()
            .then(|| fs::read_to_string(&artifact.target.src_path).unwrap_or_default());
        let digest = short_id(&[&self.sources.digest, &own.unwrap_or_default()]);
        let list = |more: &[&str]| -> Result<BTreeSet<String>, String> {
            let mut command = self.start(&program, package);
            command.args(["--list", "--format=terse"]).args(&self.arguments.filters).args(more);
            Ok(tool::run(command, mirror.policy())?
                .checked()?
                .lines()
                .filter_map(|line| line.strip_suffix(": test"))
                .map(String::from)
                .collect())
        };
        let kinds: Vec<(String, Kind)> = if has_harness(artifact) {
            let all = list(&[])?;
            let ignored =
                if self.arguments.asks_for_ignored() { BTreeSet::new() } else { list(&["--ignored"])? };
            all.difference(&ignored)
                .map(|name| (format!("{file}: {name}"), Kind::Harnessed(name.clone())))
                .collect()
        } else {
            vec![(file, Kind::Whole)]
        };
        for (name, kind) in kinds {
            let own = self.sources.unit_tests.get(name.rsplit([':', ' ']).next().unwrap_or_default());
            self.cases.push(Case {
                digest: short_id(&[&digest, own.map_or("", String::as_str)]),
                name,
                kind,
                program: program.clone(),
                package,
                record: Mutex::new(Ok(0)),
            });
        }
        Ok(())
    }

    fn add_doctests(&mut self, mirror: &Mirror) -> Result<(), String> {
        for test in doctests(mirror, &self.arguments.filters)? {
            let name = format!("{}: {}", label(mirror, &test.file), test.title);
            match test.kept {
                Ok(kept) => self.cases.push(Case {
                    name,
                    digest: self.sources.digest.clone(),
                    package: self.package_in(&kept.folder).ok_or("rustdoc named an unknown package")?,
                    kind: Kind::Doctest { number: kept.number, should_panic: kept.should_panic },
                    program: kept.program,
                    record: Mutex::new(Ok(0)),
                }),
                Err(why) => _ = self.broken.insert(name, why),
            }
        }
        Ok(())
    }

    fn start(&self, program: &Path, package: usize) -> Command {
        let mut command = Command::new(program);
        let environment = &self.environments[package];
        command.current_dir(&environment.folder).env_remove("COVARY_FLAGS").env_remove("RUST_TEST_NOCAPTURE");
        for name in SNAPSHOT_UPDATES {
            command.env_remove(name);
        }
        command.envs(environment.variables.iter().map(|(name, value)| (name, value)));
        command
    }

    pub(super) fn command(&self, case: &Case) -> Command {
        let mut command = self.start(&case.program, case.package);
        match &case.kind {
            Kind::Harnessed(name) => command.args([
                "--exact",
                name,
                "--include-ignored",
                "--test-threads=1",
                "--color=never",
                "--quiet",
            ]),
            Kind::Doctest { number: Some(number), .. } => command.env("RUSTDOC_DOCTEST_RUN_NB_TEST", number),
            Kind::Doctest { .. } => &mut command,
            Kind::Whole => command.args(&self.arguments.filters),
        };
        command
    }
}

/// A file of the mirror, as the user knows it.
fn label(mirror: &Mirror, copy: &Path) -> String {
    let setup = &mirror.setup;
    let path = mirror.tree.original_of(copy).unwrap_or(copy.into());
    let short = path.strip_prefix(&setup.folder).or(path.strip_prefix(&setup.layout.root));
    short.unwrap_or(&path).display().to_string()
}

/// Tests look for their package's programs in the folder above their own.
fn beside_programs(mirror: &Mirror, built: &Path) -> Result<PathBuf, String> {
    let Ok(rest) = built.strip_prefix(mirror.setup.cache.join("build")) else { return Ok(built.into()) };
    let link = mirror.home.join("target").join(rest);
    let made = remove(&link).and_then(|()| fs::create_dir_all(link.parent().unwrap_or(&link)));
    made.and_then(|()| fs::hard_link(built, &link).or_else(|_| fs::copy(built, &link).map(drop)))
        .map_err(at(&link))?;
    Ok(link)
}

fn has_harness(artifact: &Artifact) -> bool {
    let target = &artifact.target;
    let written = || {
        let manifest: DocumentMut = fs::read_to_string(&artifact.manifest_path).ok()?.parse().ok()?;
        let entry = if is_library(target) {
            manifest.get("lib")?
        } else {
            let entries = manifest.get(&target.kind.first()?.to_string())?;
            let is_named = |entry: &&toml_edit::Item| {
                entry.get("name").and_then(|name| name.as_str()) == Some(&target.name)
            };
            (0..).map_while(|place| entries.get(place)).find(is_named)?
        };
        entry.get("harness")?.as_bool()
    };
    written().unwrap_or(true)
}
