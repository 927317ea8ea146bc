//! A scanned project, with its worker; and the same built with mutants.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock, PoisonError};

use covary_core::adequacy::Probe;
use covary_core::catalog::{About, Catalog, Input, TargetId};
use covary_core::document::Problem;
use covary_core::mutation::Fate;
use covary_core::names::{count, short_id};
use covary_guard::Permissions;
use covary_worker::Launch;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cargo::{Choice, Mirror, Workspace, tool};
use crate::catalog::{Callable, catalog};
use crate::harness::Harness;
use crate::hidden::{HiddenFiles, hidden_names};
use crate::scan::{Source, unread};
use crate::suite::Programs;
use crate::unit_tests::UnitTests;
use crate::weave;
use crate::weave::{Mutants, Refusals};

const PLAIN: &str = "plain";
const MUTATED: &str = "mutated";
const HIDDEN: &str = "hidden.json";

pub struct Project {
    pub catalog: Catalog,
    pub problems: Vec<Problem>,
    pub probes: Vec<Probe>,
    pub source: Source,
    pub workspace: Workspace,
    /// Changes when any file does.
    pub fingerprint: String,
    pub(crate) callable: Callable,
    folder: PathBuf,
    cache: PathBuf,
    withdrawn: BTreeMap<String, String>,
}

/// What the build with probes showed.
#[derive(Default, Serialize, Deserialize)]
struct Plain {
    /// Stands for the source outside the functions' bodies, on which `withdrawn` depends.
    outline: String,
    withdrawn: BTreeMap<String, String>,
    refusals: Refusals,
    /// Stands for the source that the worker was built from.
    built: String,
    callable: Callable,
    without_probes: Vec<usize>,
    /// The compiled files that no plain `mod` line leads to.
    hidden: BTreeSet<String>,
}

/// The project with the mutants of some files.
pub struct Mutated {
    /// By number, the mutants that are not in it.
    absent: BTreeMap<u32, Fate>,
    mirror: Mutex<Mirror>,
    main: String,
    tests: OnceLock<Result<Programs, String>>,
}

fn load<T: DeserializeOwned + Default>(path: &Path) -> T {
    std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// Without the cache, the next run merely builds again.
fn save(path: &Path, value: &impl Serialize) {
    let _ = serde_json::to_vec(value).map(|bytes| std::fs::write(path, bytes));
}

impl Project {
    /// `version` changes when Covary does.
    pub fn open(
        permissions: &Permissions,
        cache: &Path,
        choice: &Choice,
        version: &str,
    ) -> Result<Self, String> {
        let folder = permissions.private.project();
        let mut workspace = Workspace::open(permissions, cache, choice)?;
        let mut left_out = Vec::new();
        let (mut source, plain) = loop {
            let why = match scan_and_build(folder, &workspace, cache, version) {
                Ok(built) => break built,
                Err(why) => why,
            };
            // A package that cannot be built costs only itself.
            let failing = workspace.failing();
            let (lost, kept): (Vec<_>, Vec<_>) =
                workspace.crates.iter().partition(|own| failing.contains(&own.package));
            if lost.is_empty() || kept.is_empty() {
                return Err(why);
            }
            left_out.extend(lost.iter().map(|own| {
                let file = own.root.strip_prefix(folder).unwrap_or(&own.root).to_string_lossy();
                unread(&file, &format!("the package `{}` is left out, since {why}", own.package))
            }));
            let packages =
                BTreeSet::from_iter(kept.iter().map(|own| own.package.clone())).into_iter().collect();
            workspace = Workspace::open(permissions, cache, &Choice { packages, ..choice.clone() })
                .map_err(|_| why)?;
        };
        let is_partial = !left_out.is_empty() || !choice.packages.is_empty();
        source.problems.extend(left_out);
        let probes = weave::probes(&source);
        let mut problems = source.problems.clone();
        problems.extend(plain.without_probes.iter().filter_map(|place| source.functions.get(*place)).map(
            |own| Problem {
                line: Some(own.line as usize),
                fatal: false,
                ..Problem::new(
                    &source.files[own.file].name,
                    format!("{} does not compile with probes, so its coverage is unknown", own.id),
                )
            },
        ));
        let mut catalog = catalog(&source, &plain.callable, &probes);
        catalog.is_partial = is_partial;
        Ok(Self {
            catalog,
            problems,
            probes,
            source,
            workspace,
            fingerprint: plain.built,
            callable: plain.callable,
            folder: folder.into(),
            cache: cache.into(),
            withdrawn: plain.withdrawn,
        })
    }

    /// The files that are part of a crate, but whose functions are unknown.
    pub fn unread_files(&self) -> BTreeSet<&str> {
        let names = self.source.problems.iter().map(|problem| problem.file.as_str());
        names.filter(|name| self.folder.join(name).exists()).collect()
    }

    pub fn read(&self, file: &str) -> Option<String> {
        let text = &self.source.files.iter().find(|own| own.name == file)?.text;
        Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
    }

    pub fn about(&self) -> About {
        let crates = &self.workspace.crates;
        let first = self.workspace.crates.first().cloned().unwrap_or_default();
        let packages: BTreeSet<&String> = crates.iter().map(|own| &own.package).collect();
        let mut features: Vec<String> = crates
            .iter()
            .flat_map(|own| own.dependencies.clone())
            .filter(|name| !packages.contains(name))
            .collect();
        features.sort();
        features.dedup();
        let kind = match packages.len() {
            1 if first.is_program => "Rust program".into(),
            1 => "Rust library".into(),
            several => format!("Rust workspace of {}", count(several, "package")),
        };
        About { name: first.package, kind, features, description: first.description }
    }

    pub fn seeds(&self) -> BTreeMap<TargetId, Vec<Input>> {
        let read = |path: &PathBuf| {
            Some((
                path.strip_prefix(&self.folder).ok()?.to_str()?.to_owned(),
                std::fs::read_to_string(path).ok()?,
            ))
        };
        crate::seeds::seeds(
            &self.source,
            &self.catalog,
            &self.workspace.rust_files.iter().filter_map(read).collect::<Vec<_>>(),
        )
    }

    /// Changes when a file does that is no part of the crates, such as data or a helper of the tests.
    pub fn surroundings(&self) -> String {
        let others = self
            .workspace
            .rust_files
            .iter()
            .filter(|path| self.source.files.iter().all(|file| file.path != **path));
        short_id(&[
            &self.workspace.surroundings,
            &others
                .filter_map(|path| std::fs::read_to_string(path).ok())
                .map(|text| UnitTests::of(&text).rest)
                .collect::<String>(),
        ])
    }

    pub fn has_tests(&self) -> bool {
        let has_one = |text: String| {
            text.contains("test]")
                || text.contains("test(")
                || text.contains("```")
                || text.contains("include_str!")
        };
        self.workspace.has_test_target()
            || self
                .workspace
                .rust_files
                .iter()
                .filter_map(|path| std::fs::read_to_string(path).ok())
                .any(has_one)
    }

    /// Starts the worker that has probes.
    pub fn launch(&self, scratch: &Path) -> std::io::Result<Launch> {
        let file = |probe: &Probe| probe.target.map(|id| self.source.functions[id].file);
        let files: Vec<_> = self
            .source
            .files
            .iter()
            .map(|own| self.folder.join(&own.name).to_string_lossy().into_owned())
            .collect();
        let probes: Vec<_> = self.probes.iter().map(|probe| (file(probe), probe.line)).collect();
        let program = scratch.join("worker");
        // Another run may replace the one in the cache.
        let built = worker_path(&self.cache, &self.fingerprint);
        std::fs::hard_link(&built, &program).or_else(|_| std::fs::copy(&built, &program).map(drop))?;
        launch(program, &json!({"sites": probes.len(), "files": files, "probes": probes}), scratch)
    }

    /// A build that has these mutants, and perhaps more.
    pub fn mutated(&self, mutants: &Mutants) -> Result<Mutated, String> {
        let mut mirror = self.workspace.mirror(MUTATED)?;
        let path = self.cache.join(format!("{MUTATED}.json"));
        let mut harness = Harness::new(&self.source, &self.workspace.crates, self.withdrawn.clone());
        let mut refusals = load(&path);
        let absent =
            weave::with_mutants(&self.source, &mutants.files, &mut harness, &mut refusals, &mut |texts| {
                mirror.build(texts)
            })?;
        save(&path, &refusals);
        let main = harness.main();
        Ok(Mutated { absent, mirror: mirror.into(), main, tests: OnceLock::new() })
    }
}

impl Mutated {
    /// By their places in the inventory.
    pub fn absent(&self, mutants: &Mutants) -> BTreeMap<usize, Fate> {
        mutants
            .numbers
            .iter()
            .enumerate()
            .filter_map(|(place, number)| Some((place, self.absent.get(number)?.clone())))
            .collect()
    }

    /// Starts a worker whose calls can be made on any of these mutants.
    pub fn launch(&self, mutants: &Mutants, scratch: &Path) -> Result<Launch, String> {
        let program = scratch.join("worker-with-mutants");
        self.mirror.lock().unwrap_or_else(PoisonError::into_inner).link(&self.main, &program)?;
        let table = json!({"sites": mutants.inventory.sites, "units": mutants.inventory.units.len(), "numbers": mutants.numbers});
        launch(program, &table, scratch).map_err(|error| error.to_string())
    }

    /// `arguments` are the user's, for libtest.
    pub fn tests(&self, arguments: &[String]) -> Result<&Programs, String> {
        let build =
            || Programs::build(&mut self.mirror.lock().unwrap_or_else(PoisonError::into_inner), arguments);
        self.tests.get_or_init(build).as_ref().map_err(Clone::clone)
    }
}

fn launch(program: PathBuf, table: &serde_json::Value, scratch: &Path) -> std::io::Result<Launch> {
    let (_, path) = tempfile::Builder::new().prefix("table-").tempfile_in(scratch)?.keep()?;
    std::fs::write(&path, table.to_string())?;
    Ok(Launch { program, args: vec![path.into()], env: vec![], scratch: scratch.into() })
}

fn worker_path(cache: &Path, fingerprint: &str) -> PathBuf {
    cache.join(format!("worker-{fingerprint}"))
}

/// Scans every compiled file, and builds with probes. Only a project with hidden files takes further builds, and only
/// after an edit outside its functions.
fn scan_and_build(
    folder: &Path,
    workspace: &Workspace,
    cache: &Path,
    version: &str,
) -> Result<(Source, Plain), String> {
    let locate = |names| {
        let located = HiddenFiles::locate(folder, workspace, workspace.mirror(PLAIN)?, names);
        save(&cache.join(HIDDEN), &located.0);
        Ok::<_, String>(located)
    };
    let mut hidden: HiddenFiles = load(&cache.join(HIDDEN));
    let mut source = Source::scan(folder, &workspace.crates, &hidden.placements);
    if !hidden.is_current(folder, workspace, &source) {
        (hidden, source) = locate(hidden.names)?;
    }
    let mut plain = build_plain(folder, workspace, &source, cache, version)?;
    if plain.hidden != hidden.names {
        (hidden, source) = locate(plain.hidden)?;
        plain = build_plain(folder, workspace, &source, cache, version)?;
    }
    source.problems.extend(hidden.problems);
    Ok((source, plain))
}

fn fingerprint(workspace: &Workspace, source: &Source, version: &str) -> String {
    let texts: Vec<String> =
        workspace.rust_files.iter().filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    let texts = texts.iter().chain(source.files.iter().map(|file| &file.text)).map(String::as_str);
    short_id(&texts.chain([version, &workspace.toolchain, &workspace.surroundings]).collect::<Vec<_>>())
}

fn build_plain(
    folder: &Path,
    workspace: &Workspace,
    source: &Source,
    cache: &Path,
    version: &str,
) -> Result<Plain, String> {
    let fingerprint = &fingerprint(workspace, source, version);
    let path = cache.join(format!("{PLAIN}.json"));
    let worker = worker_path(cache, fingerprint);
    let is_current = |plain: &Plain| plain.built == *fingerprint && worker.exists();
    if let Some(plain) = Some(load(&path)).filter(is_current) {
        return Ok(plain);
    }
    // Another run may have built it while this one waited for the mirror.
    let mut mirror = workspace.mirror(PLAIN)?;
    let mut plain: Plain = load(&path);
    if is_current(&plain) {
        return Ok(plain);
    }
    let outline = short_id(&[version, &workspace.toolchain, &source.outline()]);
    if plain.outline != outline {
        plain = Plain { outline, ..Plain::default() };
    }
    let mut harness = Harness::new(source, &workspace.crates, plain.withdrawn);
    plain.without_probes =
        weave::with_probes(source, &mut harness, &mut plain.refusals, &mut |texts| mirror.build(texts))?;
    plain.hidden = hidden_names(folder, workspace, &mirror, source)?;
    mirror.link(&harness.main(), &worker)?;
    let mut command = Command::new(&worker);
    command.current_dir(cache);
    let described = tool::run(command, mirror.policy())?;
    let shapes: Vec<(String, _)> =
        serde_json::from_str(described.out.trim_end().lines().last().unwrap_or_default())
            .map_err(|_| format!("the worker did not start: {}", described.reason()))?;
    let refused = harness.withdrawn.iter().map(|(key, why)| (key.clone(), Err(explained(why))));
    plain.callable = shapes.into_iter().map(|(key, shapes)| (key, Ok(shapes))).chain(refused).collect();
    plain.withdrawn = harness.withdrawn;
    plain.built = fingerprint.into();
    save(&path, &plain);
    let earlier = cache.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_stale = |other: &PathBuf| {
        *other != worker
            && other.file_name().is_some_and(|name| name.to_string_lossy().starts_with("worker-"))
    };
    earlier.filter(is_stale).for_each(|other| drop(std::fs::remove_file(other)));
    Ok(plain)
}

fn explained(error: &str) -> String {
    if error.starts_with("Covary cannot") {
        error.into()
    } else if error.contains("fn()>`") || error.starts_with("function is expected to take") {
        "Covary cannot make a closure".into()
    } else if let Some((ty, _)) = error.split_once("Slot<").and_then(|(_, rest)| rest.split_once(">`")) {
        format!("Covary cannot make a `{ty}`")
    } else {
        format!("a call of it does not compile: {error}")
    }
}
