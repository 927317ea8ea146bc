//! Which files of a project are its source, which its tests, and how they are read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use covary_files::RELATIONS_FOLDER;
use covary_files::decode::{Decoded, Encoding, UTF_8, UTF_16BE, UTF_16LE, decode};
use covary_guard::PrivateFiles;

pub const MAX_SOURCE_BYTES: u64 = 4 << 20;

/// Folders that hold other people's code or build output.
const FOREIGN: [&str; 10] = [
    "site-packages",
    "node_modules",
    "__pycache__",
    "vendor",
    "_vendor",
    "vendored",
    "third_party",
    "third-party",
    "thirdparty",
    "covary-relations",
];
/// The same, unless the folder is a package.
const OUTPUT: [&str; 3] = ["build", "dist", "target"];
/// Top-level folders that hold code about the project rather than of it.
const ANCILLARY: [&str; 9] =
    ["doc", "docs", "example", "examples", "bench", "benchmark", "benchmarks", "scripts", "tools"];
const TOOLING: [&str; 6] =
    ["setup.py", "conftest.py", "noxfile.py", "manage.py", "versioneer.py", "fabfile.py"];
pub(crate) const TEST_SETTINGS: [&str; 7] =
    ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];
const PROJECT_MARKERS: [&str; 6] =
    ["covary.toml", "covary-relations", "pyproject.toml", "setup.py", "setup.cfg", ".git"];

/// Paths are relative to the project, with forward slashes, and sorted.
#[derive(Debug, Default)]
pub struct Files {
    pub folder: PathBuf,
    pub sources: Vec<String>,
    pub tests: Vec<String>,
    /// Everything else that is neither hidden nor ignored.
    pub others: Vec<String>,
}

/// The project that a single source file belongs to.
pub fn project_root(file: &Path) -> PathBuf {
    let folders = || file.ancestors().skip(1);
    let marked = folders().find(|folder| PROJECT_MARKERS.iter().any(|marker| folder.join(marker).exists()));
    marked
        .or_else(|| folders().find(|folder| !folder.join("__init__.py").exists()))
        .unwrap_or(file)
        .to_owned()
}

impl Files {
    /// `named` is a file that counts as source wherever it lies.
    pub fn find(private: &PrivateFiles, named: Option<&str>) -> Self {
        let folder = private.project();
        let mut files = Self { folder: folder.to_owned(), ..Self::default() };
        let mut ancillary = Vec::new();
        for full in private.public_files(&is_foreign) {
            let path = full.strip_prefix(folder).ok().and_then(Path::to_str);
            let Some(path) = path.filter(|path| Some(*path) != named) else { continue };
            let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
            let top = folders.split('/').next().unwrap_or_default();
            let is_test = name.starts_with("test_")
                || name.ends_with("_test.py")
                || ["test.py", "tests.py"].contains(&name);
            let list = if !name.ends_with(".py")
                || (TOOLING.contains(&name)
                    && (name == "conftest.py" || !full.with_file_name("__init__.py").exists()))
            {
                &mut files.others
            } else if is_test {
                &mut files.tests
            } else if folders.split('/').any(|part| ["test", "tests"].contains(&part)) {
                &mut files.others
            } else if ANCILLARY.contains(&top)
                && !(top == "tools" && folder.join(top).join("__init__.py").exists())
            {
                &mut ancillary
            } else {
                &mut files.sources
            };
            list.push(path.to_owned());
        }
        files.sources.extend(named.map(str::to_owned));
        if files.sources.is_empty() { &mut files.sources } else { &mut files.others }.append(&mut ancillary);
        files.sources.sort();
        files
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.sources.iter().chain(&self.tests).chain(&self.others)
    }

    /// A Python file's text, by its byte-order mark or its declared encoding, and otherwise as UTF-8.
    pub fn read(&self, path: &str) -> Result<String, String> {
        let full = self.folder.join(path);
        if full.metadata().is_ok_and(|about| about.len() > MAX_SOURCE_BYTES) {
            return Err(format!("it is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20));
        }
        let bytes = std::fs::read(full).map_err(|error| error.to_string())?;
        let Decoded { text, encoding, is_valid, .. } = decode(&bytes, declared_encoding(&bytes));
        if encoding == UTF_16LE || encoding == UTF_16BE {
            return Err("it is saved as UTF-16, which Python cannot import; save it as UTF-8".into());
        }
        if is_valid { Ok(text) } else { Err(format!("it is not valid {}", encoding.name())) }
    }

    /// Tests may also lie in files with other names, or be doctests that pytest is set to collect.
    pub fn may_have_tests(&self) -> bool {
        let has = |path: &str, sign: &str| self.read(path).is_ok_and(|text| text.contains(sign));
        !self.tests.is_empty()
            || self.unittest_files().next().is_some()
            || TEST_SETTINGS.iter().any(|path| has(path, "--doctest") || has(path, "python_files"))
    }

    /// Whether code in this file may print or warn.
    pub fn may_talk(&self, path: &str) -> bool {
        self.read(path).is_ok_and(|text| ["print(", "warn", "stdout"].iter().any(|sign| text.contains(sign)))
    }

    /// Files that `python -m unittest` would run, beyond those that pytest's rule finds.
    pub(crate) fn unittest_files(&self) -> impl Iterator<Item = &String> {
        self.sources.iter().chain(&self.others).filter(|path| {
            let name = path.rsplit('/').next().unwrap_or_default();
            name.starts_with("test")
                && name.ends_with(".py")
                && self.read(path).is_ok_and(|text| {
                    text.contains("import unittest") || text.contains("from unittest import TestCase")
                })
        })
    }

    /// Where helpers may be imported from, besides the roots of the source.
    pub fn spare_roots(&self) -> Vec<PathBuf> {
        let root = |path: &String| {
            let full = self.folder.join(path);
            full.ancestors().skip(1).find(|above| !above.join("__init__.py").exists()).map(Path::to_owned)
        };
        let code = self
            .tests
            .iter()
            .chain(self.others.iter().filter(|path| path.contains("test") && path.ends_with(".py")));
        let near_tests: BTreeSet<PathBuf> = code.filter_map(root).filter(|own| *own != self.folder).collect();
        let own = [self.folder.clone(), self.folder.join(RELATIONS_FOLDER)];
        own.into_iter().chain(near_tests).collect()
    }

    /// Changes when a file does that may hold helpers.
    pub fn helpers_digest(&self) -> String {
        let beside = self.folder.join(RELATIONS_FOLDER).read_dir().into_iter().flatten().flatten();
        let beside =
            beside.map(|entry| format!("{RELATIONS_FOLDER}/{}", entry.file_name().to_string_lossy()));
        let all: BTreeSet<String> = self.tests.iter().chain(&self.others).cloned().chain(beside).collect();
        all.iter().filter(|path| path.ends_with(".py")).map(|path| self.digest(path)).collect()
    }

    /// Changes when a file does that is no Python, if the code names it.
    pub fn named_data(&self) -> String {
        self.named(self.others.iter().filter(|path| !path.ends_with(".py")), &self.sources)
            .iter()
            .map(|path| self.digest(path))
            .collect()
    }

    /// Those of `candidates` whose names stand in one of the files of `code`. A module is named by an import.
    pub(crate) fn named<'a>(
        &self,
        candidates: impl Iterator<Item = &'a String>,
        code: &[String],
    ) -> BTreeSet<&'a str> {
        let signs = |path: &'a String| {
            let name = path.rsplit('/').next().unwrap_or_default();
            match name.strip_suffix(".py") {
                Some(module) => vec![(path, format!("{module} import")), (path, format!("import {module}"))],
                None => vec![(path, name.to_owned())],
            }
        };
        let (paths, signs): (Vec<&String>, Vec<String>) = candidates.flat_map(signs).unzip();
        let Ok(finder) = AhoCorasick::new(signs) else {
            return paths.into_iter().map(String::as_str).collect();
        };
        let texts = code.iter().filter_map(|path| self.read(path).ok());
        texts
            .flat_map(|text| {
                finder
                    .find_overlapping_iter(&text)
                    .map(|found| paths[found.pattern()].as_str())
                    .collect::<Vec<_>>()
            })
            .collect()
    }

    pub(crate) fn stored(&self, path: &str) -> Stored {
        Stored::of(&std::fs::read(self.folder.join(path)).unwrap_or_default())
    }

    /// Changes when the file does. A large one, or one outside the project, is known by its size and its time.
    pub(crate) fn digest(&self, path: &str) -> String {
        let full = self.folder.join(path);
        match full.metadata() {
            Ok(about) if about.is_file() && (about.len() > MAX_SOURCE_BYTES || path.starts_with('/')) => {
                format!("{} {:?}", about.len(), about.modified().ok())
            }
            Ok(about) if about.is_file() => {
                blake3::hash(&std::fs::read(full).unwrap_or_default()).to_hex().to_string()
            }
            _ => String::new(),
        }
    }

    /// Changes whenever a Python file or a file of settings does, or any other file's size.
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for path in
            self.all().map(String::as_str).chain([".pytest.ini"]).filter(|path| *path != "covary.toml")
        {
            let full = self.folder.join(path);
            let size = full.metadata().map_or(0, |about| about.len());
            hasher.update(path.as_bytes()).update(&size.to_le_bytes());
            if size <= MAX_SOURCE_BYTES
                && [".py", ".toml", ".ini", ".cfg", ".rst", ".json", ".yaml", ".yml", ".csv", ".txt"]
                    .iter()
                    .any(|ending| path.ends_with(ending))
            {
                hasher.update(&std::fs::read(full).unwrap_or_default());
            }
        }
        hasher.finalize().to_hex().to_string()
    }
}

/// How a file's text is stored.
#[derive(Clone, Copy)]
pub(crate) struct Stored {
    encoding: &'static Encoding,
    /// The length of the byte-order mark.
    mark: usize,
}

impl Stored {
    fn of(bytes: &[u8]) -> Self {
        let Decoded { encoding, mark, .. } = decode(bytes, declared_encoding(bytes));
        Self { encoding, mark }
    }

    pub fn is_utf8(self) -> bool {
        self.encoding == UTF_8
    }

    /// Where a place in the file's text lies in its bytes.
    pub fn offset(self, text: &str, place: usize) -> usize {
        self.mark + if self.is_utf8() { place } else { self.encoding.encode(&text[..place]).0.len() }
    }
}

fn is_foreign(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_environment = || path.join("pyvenv.cfg").exists() || path.join("conda-meta").exists();
    let is_output = || OUTPUT.contains(&name) && !path.join("__init__.py").exists();
    path.is_dir()
        && (FOREIGN.contains(&name) || name.ends_with(".egg-info") || is_output() || is_environment())
}

/// The encoding that a comment in the first two lines names, or else UTF-8.
pub(crate) fn declared_encoding(bytes: &[u8]) -> &'static Encoding {
    let named = bytes.split(|byte| *byte == b'\n').take(2).map(String::from_utf8_lossy).find_map(|line| {
        let rest = line
            .trim_start()
            .strip_prefix('#')?
            .split_once("coding")?
            .1
            .strip_prefix([':', '='])?
            .trim_start();
        let name: String = rest
            .chars()
            .take_while(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(*letter))
            .collect();
        [name.clone(), name.replace('_', "-"), name.replace(['-', '_'], "")]
            .iter()
            .find_map(|label| Encoding::for_label(label.as_bytes()))
    });
    named.unwrap_or(UTF_8)
}

/// Whether Django's or Alembic's tools wrote this file.
fn is_migration(path: &str, text: &str) -> bool {
    (path.contains("migrations/") && text.contains("class Migration("))
        || (text.contains("\ndown_revision") && text.contains("\ndef upgrade("))
}

pub fn is_generated(path: &str, text: &str) -> bool {
    let marked = |line: &str| {
        line.starts_with('#')
            && ["do not edit", "@generated"].iter().any(|mark| line.to_lowercase().contains(mark))
    };
    is_migration(path, text)
        || path.ends_with("_pb2.py")
        || path.ends_with("_pb2_grpc.py")
        || text.lines().take(5).any(marked)
}
