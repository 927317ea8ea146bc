//! Lists a project's files for the host, which decides what they are.

use std::path::{Path, PathBuf};

use covary_files::decode::{UTF_8, decode};

/// Files whose content decides what is compiled, and how.
const CODE: [&str; 10] = [
    ".cs",
    ".asmdef",
    ".asmref",
    ".csproj",
    ".props",
    ".rsp",
    "manifest.json",
    "lock.json",
    "package.json",
    "ProjectVersion.txt",
];
/// Files that hold serialised values. They can be very large, so they are known by their size and their time.
const ASSETS: [&str; 4] = [".unity", ".prefab", ".asset", ".meta"];
const LEGAL: [&str; 3] = ["licen", "notice", "copying"];
/// What the Unity editor generates beside `Assets`.
const GENERATED: [&str; 4] = ["Library", "Temp", "Logs", "obj"];
const MAX_SOURCE_BYTES: u64 = 4 << 20;

/// Paths are relative to the project, with forward slashes, and sorted.
pub struct Files {
    pub folder: PathBuf,
    pub all: Vec<String>,
    pub(crate) named: Option<String>,
}

pub fn is_unity_project(folder: &Path) -> bool {
    folder.join("ProjectSettings/ProjectVersion.txt").is_file()
}

/// The project that a single source file belongs to.
pub fn project_root(file: &Path) -> PathBuf {
    let has_project_file = |folder: &Path| {
        let mut names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        names.any(|path| {
            path.extension()
                .is_some_and(|ending| ["sln", "slnx", "csproj"].iter().any(|known| ending == *known))
        })
    };
    let is_marked = |folder: &&Path| {
        is_unity_project(folder)
            || ["covary.toml", "covary-relations", ".git"].iter().any(|marker| folder.join(marker).exists())
    };
    let folders = || file.ancestors().skip(1);
    folders()
        .find(is_marked)
        .or_else(|| folders().find(|folder| has_project_file(folder)))
        .or(file.parent())
        .unwrap_or(file)
        .to_owned()
}

impl Files {
    /// `named` is a file that counts as first-party code wherever it lies.
    pub fn find(folder: &Path, named: Option<&str>) -> Self {
        let is_foreign = |path: &Path| {
            let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
            ["node_modules", "site-packages", "covary-relations"].contains(&name)
                || (GENERATED.contains(&name) && path.parent().is_some_and(is_unity_project))
        };
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.parents(false)
            .git_global(false)
            .require_git(false)
            .filter_entry(move |entry| !is_foreign(entry.path()));
        let files =
            walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let paths =
            files.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_str()?.to_owned()));
        let mut all: Vec<String> = paths.chain(named.map(str::to_owned)).collect();
        all.sort();
        all.dedup();
        Self { folder: folder.to_owned(), all, named: named.map(str::to_owned) }
    }

    pub fn count_sources(&self) -> usize {
        self.all.iter().filter(|path| path.ends_with(".cs")).count()
    }

    /// A file's text, by its byte-order mark, and otherwise as UTF-8.
    pub fn read(&self, path: &str) -> Option<String> {
        let bytes = self.bytes(path)?;
        Some(decode(&bytes, UTF_8).text)
    }

    fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        let full = self.folder.join(path);
        std::fs::read(
            Some(&full).filter(|full| full.metadata().is_ok_and(|about| about.len() <= MAX_SOURCE_BYTES))?,
        )
        .ok()
    }

    /// Changes when anything does that a scan depends on.
    pub(crate) fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{:?}", self.named).as_bytes());
        for path in &self.all {
            let has = |endings: &[&str]| endings.iter().any(|ending| path.ends_with(ending));
            if has(&CODE) {
                hasher
                    .update(path.as_bytes())
                    .update(blake3::hash(&self.bytes(path).unwrap_or_default()).as_bytes());
            } else if has(&ASSETS) || LEGAL.iter().any(|sign| path.to_lowercase().contains(sign)) {
                let about =
                    self.folder.join(path).metadata().ok().map(|about| (about.len(), about.modified().ok()));
                hasher.update(format!("{path} {about:?}").as_bytes());
            }
        }
        hasher.finalize().to_hex().to_string()
    }
}
