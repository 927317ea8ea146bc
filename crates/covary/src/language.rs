//! The one place that knows which languages there are. Each gives a catalog, workers, probes and mutants.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use covary_core::adequacy::Probe;
use covary_core::call::Call;
use covary_core::catalog::{About, Catalog};
use covary_core::document::Problem;
use covary_core::mutation::{Fate, Inventory, Operator, Place};
use covary_core::names::short_id;
use covary_core::print::Printer;
use covary_guard::Permissions;
use covary_python::Interpreter;
use covary_worker::Launch;
use tempfile::TempDir;

use crate::blackbox::Boxes;
use crate::exit::Failure;
use crate::progress::{Progress, timed};
use crate::settings::Settings;
use crate::store::Store;

const NO_SOURCE: &str = "a black box has no source";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Python,
    Csharp,
    Rust,
}

impl Language {
    pub fn of_file(file: &Path) -> Option<Self> {
        match file.extension()?.to_str()? {
            "py" => Some(Self::Python),
            "cs" => Some(Self::Csharp),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    /// The project that a single source file belongs to.
    pub fn project_root(self, file: &Path) -> PathBuf {
        match self {
            Self::Python => covary_python::project_root(file),
            Self::Csharp => covary_csharp::project_root(file),
            Self::Rust => covary_rust::project_root(file),
        }
    }
}

/// A project's source, scanned.
pub enum Code {
    Python(Box<(covary_python::Files, covary_python::Scan)>),
    /// With the folder that stands in for the cache, if the project cannot be written to.
    Csharp(Box<(covary_csharp::Project, Option<TempDir>)>),
    Rust(Box<(covary_rust::Project, Option<TempDir>)>),
    /// There is no source. Its commands are those of [`crate::blackbox`].
    Boxes(Box<Boxes>),
}

/// The same, ready to be run.
pub enum Toolchain<'a> {
    Python(Box<covary_python::Runtime>, &'a covary_python::Files),
    Csharp(&'a covary_csharp::Project, Launch),
    Rust(&'a covary_rust::Project, Launch),
}

pub struct Probes {
    /// By number.
    pub probes: Vec<Probe>,
    /// Starts a worker that says which of them each call reaches.
    pub launch: Launch,
    /// Files that have none.
    pub problems: Vec<Problem>,
}

pub enum Mutants {
    Python(Box<covary_python::Mutants>),
    /// If they could not be listed, there are none, and the text says why.
    Csharp(Box<covary_csharp::Mutants>, Option<String>),
    Rust(Box<covary_rust::weave::Mutants>),
}

/// Code that holds mutants.
pub struct Schemata {
    /// The mutants that are not in it, and why.
    pub absent: BTreeMap<usize, Fate>,
    /// Starts a worker whose calls can be made on any mutant.
    pub launch: Launch,
    pub python: Option<covary_python::Schemata>,
    pub rust: Option<Arc<covary_rust::Mutated>>,
}

impl Code {
    /// A Unity project is C#. Otherwise the language with more source files wins, unless one was asked for.
    pub fn scan(
        file: Option<&str>,
        settings: &Settings,
        permissions: &Permissions,
        store: &Store,
    ) -> Result<Self, Failure> {
        if !permissions.unconfined {
            covary_guard::availability().map_err(|why| Failure::inconclusive(why, None))?;
        }
        let folder = permissions.private.project();
        let is_unity = covary_csharp::is_unity_project(folder).then_some(Language::Csharp);
        let asked =
            file.and_then(|file| Language::of_file(Path::new(file))).or(settings.language).or(is_unity);
        let may_be = |language| asked.is_none_or(|asked| asked == language);
        let python = may_be(Language::Python).then(|| covary_python::Files::find(&permissions.private, file));
        let csharp = may_be(Language::Csharp).then(|| covary_csharp::Files::find(folder, file));
        let counts = [
            (Language::Rust, may_be(Language::Rust).then(|| covary_rust::count_sources(folder))),
            (Language::Csharp, csharp.as_ref().map(covary_csharp::Files::count_sources)),
            (Language::Python, python.as_ref().map(|files| files.sources.len())),
        ];
        let cache = |name| {
            store.cache(name).map_err(|error| {
                Failure::inconclusive(format!("cannot make a folder for the compiled code: {error}"), None)
            })
        };
        let failed = |why| Failure::inconclusive(why, None);
        match (counts.into_iter().max_by_key(|(_, count)| *count), csharp) {
            (Some((Language::Rust, _)), _) => {
                let (cache, temporary) = cache("rust")?;
                let _progress = Progress::new("compiling", 0);
                crate::session::clean_up_on_interrupt(None).map_err(crate::session::no_room)?;
                let project = timed("scan", || {
                    covary_rust::Project::open(
                        permissions,
                        &cache,
                        &settings.cargo,
                        &crate::session::version(),
                    )
                });
                let failed = |why: String| {
                    if settings.cargo.is_blamed(&why) { Failure::usage(why, None) } else { failed(why) }
                };
                Ok(Self::Rust((project.map_err(failed)?, temporary).into()))
            }
            (Some((Language::Csharp, _)), Some(files)) => {
                let sdk = covary_csharp::Sdk::find()
                    .map_err(|why| Failure::inconclusive(why, Some(covary_csharp::WHAT_TO_INSTALL)))?;
                let (cache, temporary) = cache("csharp")?;
                let _progress = Progress::new("compiling the C#", 0);
                let project = timed("scan", || covary_csharp::Project::scan(files, sdk, &cache));
                Ok(Self::Csharp((project.map_err(failed)?, temporary).into()))
            }
            _ => {
                let mut files = python.unwrap_or_default();
                crate::model::leave_out_batches(&mut files);
                let scan = covary_python::scan(&files);
                Ok(Self::Python((files, scan).into()))
            }
        }
    }

    pub fn catalog(&self) -> &Catalog {
        match self {
            Self::Python(code) => &code.1.catalog,
            Self::Csharp(code) => &code.0.catalog,
            Self::Rust(code) => &code.0.catalog,
            Self::Boxes(boxes) => &boxes.catalog,
        }
    }

    pub fn problems(&self) -> &[Problem] {
        match self {
            Self::Python(code) => &code.1.problems,
            Self::Csharp(code) => &code.0.problems,
            Self::Rust(code) => &code.0.problems,
            Self::Boxes(boxes) => &boxes.problems,
        }
    }

    /// The files that are compiled, but that Covary could not read.
    pub fn unread_files(&self) -> Vec<&str> {
        if let Self::Rust(code) = self { code.0.unread_files().into_iter().collect() } else { vec![] }
    }

    /// What its targets are called.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Python(code) if code.0.sources.is_empty() => "Python function, C# method or Cargo package",
            Self::Python(_) => "Python function",
            Self::Csharp(_) => "first-party C# method",
            Self::Rust(_) => "Rust function",
            Self::Boxes(_) => "black box",
        }
    }

    pub fn read(&self, file: &str) -> Option<String> {
        match self {
            Self::Python(code) => code.0.read(file).ok(),
            Self::Csharp(code) => code.0.files.read(file),
            Self::Rust(code) => code.0.read(file),
            Self::Boxes(_) => None,
        }
    }

    /// Of its source and its tests, and the same on every machine.
    pub fn digest(&self) -> String {
        let digest =
            |path: &PathBuf| short_id(&[&String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default())]);
        short_id(&[&self.files().iter().map(digest).collect::<String>()])
    }

    /// The full paths of its source and its tests, in order.
    pub fn files(&self) -> Vec<PathBuf> {
        let (folder, mut names): (&Path, Vec<PathBuf>) = match self {
            Self::Python(code) => {
                (&code.0.folder, code.0.sources.iter().chain(&code.0.tests).map(PathBuf::from).collect())
            }
            Self::Csharp(code) => {
                (&code.0.files.folder, code.0.files.all.iter().map(PathBuf::from).collect())
            }
            Self::Rust(code) => (Path::new(""), code.0.workspace.rust_files.clone()),
            Self::Boxes(_) => return vec![],
        };
        names.retain(|name| Language::of_file(name).is_some());
        names.sort();
        names.iter().map(|name| folder.join(name)).collect()
    }

    /// The names and the texts of its source, its tests and their helpers, where Covary runs the tests.
    pub fn texts(&self, folder: &Path) -> Vec<(String, String)> {
        let paths = match self {
            Self::Python(code) => {
                code.0.all().filter(|name| name.ends_with(".py")).map(|name| folder.join(name)).collect()
            }
            Self::Rust(_) => self.files(),
            Self::Csharp(_) | Self::Boxes(_) => vec![],
        };
        let named = |path: PathBuf| {
            let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned();
            Some((name, String::from_utf8_lossy(&std::fs::read(&path).ok()?).into_owned()))
        };
        paths.into_iter().filter_map(named).collect()
    }

    pub fn about(&self) -> About {
        match self {
            Self::Python(code) => covary_python::about(&code.0, &code.1.catalog),
            Self::Csharp(code) => code.0.about(),
            Self::Rust(code) => code.0.about(),
            Self::Boxes(_) => About::default(),
        }
    }

    /// The folders that its modules are imported from, where a language has such.
    pub fn import_roots(&self) -> &[PathBuf] {
        if let Self::Python(code) = self { &code.1.roots } else { &[] }
    }

    /// Whether it may have tests that Covary can run.
    pub fn may_have_tests(&self) -> bool {
        matches!(self, Self::Python(code) if code.0.may_have_tests())
            || matches!(self, Self::Rust(code) if code.0.has_tests())
    }

    /// Text for a user to make these calls with. A scene exists only in Covary, so C# has them as a law would.
    pub fn paste(&self, calls: &[Arc<Call>]) -> String {
        let catalog = self.catalog();
        match self {
            Self::Python(_) => covary_python::paste(calls, catalog),
            Self::Boxes(boxes) => boxes.paste(calls),
            Self::Csharp(_) | Self::Rust(_) => {
                let native = |call| if let Self::Rust(code) = self { code.0.spell(call) } else { None };
                let name = |path: &str| catalog.name_in("", path);
                calls
                    .iter()
                    .map(|call| native(call).unwrap_or_else(|| Printer(&name).call(call)))
                    .collect::<Vec<_>>()
                    .join("; ")
            }
        }
    }

    pub fn has(&self, operator: Operator) -> bool {
        operator != Operator::Regex || matches!(self, Self::Python(_))
    }

    pub fn mutants(&self, wanted: &dyn Fn(&Place) -> bool) -> Mutants {
        match self {
            Self::Python(code) => {
                Mutants::Python(covary_python::Mutants::find(&code.0, &code.1.catalog, wanted).into())
            }
            Self::Rust(code) => {
                Mutants::Rust(covary_rust::weave::Mutants::find(&code.0.source, wanted).into())
            }
            Self::Boxes(_) => Mutants::Csharp(Box::default(), Some(NO_SOURCE.into())),
            Self::Csharp(code) => {
                let _progress = Progress::new("compiling the mutants", 0);
                match timed("mutants", || covary_csharp::Mutants::find(&code.0, wanted)) {
                    Ok(mutants) => Mutants::Csharp(mutants.into(), None),
                    Err(why) => Mutants::Csharp(Box::default(), Some(why)),
                }
            }
        }
    }

    /// `scratch` is an empty folder that lasts as long as the toolchain.
    pub fn toolchain(
        &self,
        settings: &Settings,
        permissions: &Permissions,
        scratch: &Path,
    ) -> Result<Toolchain<'_>, Failure> {
        let folder = permissions.private.project();
        match self {
            Self::Python(code) => {
                let interpreter = Interpreter::find(settings.python.as_deref(), folder, permissions, scratch)
                    .map_err(|why| Failure::inconclusive(why, None))?;
                let runtime = covary_python::Runtime::new(interpreter, folder, &code.1.roots, scratch)
                    .map_err(crate::session::no_room)?;
                Ok(Toolchain::Python(runtime.into(), &code.0))
            }
            Self::Boxes(_) => Err(Failure::inconclusive(NO_SOURCE, None)),
            Self::Csharp(code) => Ok(Toolchain::Csharp(&code.0, code.0.launch(scratch))),
            Self::Rust(code) => {
                Ok(Toolchain::Rust(&code.0, code.0.launch(scratch).map_err(crate::session::no_room)?))
            }
        }
    }
}

impl Toolchain<'_> {
    pub fn launch(&self) -> &Launch {
        match self {
            Self::Python(runtime, _) => &runtime.launch,
            Self::Csharp(_, launch) | Self::Rust(_, launch) => launch,
        }
    }

    /// Changes when the compiler or the interpreter does, or what is installed for it.
    pub fn fingerprint(&self) -> String {
        match self {
            Self::Python(runtime, _) => runtime.interpreter.fingerprint(),
            Self::Csharp(project, _) => project.fingerprint.clone(),
            Self::Rust(project, _) => project.workspace.toolchain.clone(),
        }
    }

    pub fn python(&self) -> Option<(&covary_python::Runtime, &covary_python::Files)> {
        if let Self::Python(runtime, files) = self { Some((runtime, files)) } else { None }
    }

    /// Changes when the project's files do, where [`Toolchain::fingerprint`] does not.
    pub fn files_fingerprint(&self) -> String {
        match self {
            Self::Python(_, files) => files.fingerprint(),
            Self::Csharp(..) => String::new(),
            Self::Rust(project, _) => project.fingerprint.clone(),
        }
    }

    /// Changes when a file does that the code may read.
    pub fn data_fingerprint(&self) -> String {
        match self {
            Self::Python(_, files) => files.named_data(),
            Self::Csharp(..) => String::new(),
            Self::Rust(project, _) => project.surroundings(),
        }
    }

    pub fn probes(&self, catalog: &Catalog) -> std::io::Result<Probes> {
        Ok(match self {
            Self::Python(runtime, _) => {
                let covary_python::Probes { probes, launch, problems } =
                    covary_python::Probes::build(runtime, catalog)?;
                Probes { probes, launch, problems }
            }
            Self::Csharp(covary_csharp::Project { probes, .. }, launch)
            | Self::Rust(covary_rust::Project { probes, .. }, launch) => {
                Probes { probes: probes.clone(), launch: launch.clone(), problems: vec![] }
            }
        })
    }

    pub fn schemata(&self, mutants: &Mutants) -> Result<Schemata, String> {
        match (self, mutants) {
            (Self::Python(runtime, files), Mutants::Python(mutants)) => {
                let built = covary_python::Schemata::build(runtime, files, mutants)
                    .map_err(|error| error.to_string())?;
                Ok(Schemata {
                    absent: built.absent.clone(),
                    launch: built.launch.clone(),
                    python: Some(built),
                    rust: None,
                })
            }
            (Self::Csharp(project, plain), Mutants::Csharp(mutants, None)) => Ok(Schemata {
                absent: mutants.absent.clone(),
                launch: mutants.launch(project, &plain.scratch)?,
                python: None,
                rust: None,
            }),
            (Self::Rust(project, plain), Mutants::Rust(mutants)) => {
                let built = timed("mutants", || project.mutated(mutants))?;
                let launch = built.launch(mutants, &plain.scratch)?;
                Ok(Schemata { absent: built.absent(mutants), launch, python: None, rust: Some(built) })
            }
            _ => Err(mutants.failure().unwrap_or("they are of another language").into()),
        }
    }
}

impl Mutants {
    pub fn inventory(&self) -> &Inventory {
        match self {
            Self::Python(mutants) => &mutants.inventory,
            Self::Csharp(mutants, _) => &mutants.inventory,
            Self::Rust(mutants) => &mutants.inventory,
        }
    }

    /// The ids of the mutants that were not wanted.
    pub fn others(&self) -> &BTreeSet<String> {
        match self {
            Self::Python(mutants) => &mutants.others,
            Self::Csharp(mutants, _) => &mutants.others,
            Self::Rust(mutants) => &mutants.others,
        }
    }

    /// Why none could be listed.
    pub fn failure(&self) -> Option<&str> {
        if let Self::Csharp(_, why) = self { why.as_deref() } else { None }
    }
}
