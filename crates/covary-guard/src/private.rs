//! Which files are hidden or git-ignored, and so may hold secrets.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, OnceLock};

use ignore::{IncrementalIgnore, WalkBuilder};

use crate::lock;

/// Folders of installed software or of its caches, by name and by a file in them.
const SOFTWARE: [&str; 9] = [
    "site-packages",
    "dist-packages",
    "node_modules",
    "__pycache__",
    ".covary",
    ".hypothesis",
    ".nuget",
    ".pyenv",
    ".rustup",
];
const SOFTWARE_MARKS: [&str; 4] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "dotnet"];
/// Files that only set up tools.
const SETTINGS: [&str; 10] = [
    "Cargo.lock",
    ".global-cache",
    ".pytest.ini",
    ".pytest.toml",
    ".coveragerc",
    ".editorconfig",
    ".gitattributes",
    ".gitignore",
    ".python-version",
    ".cargo_vcs_info.json",
];

pub struct PrivateFiles {
    project: PathBuf,
    /// The folder whose rules are the first to count.
    top: PathBuf,
    rules: Mutex<IncrementalIgnore>,
    /// The files that git tracks although a rule matches them, and the folders above those.
    tracked: OnceLock<HashSet<PathBuf>>,
}

impl PrivateFiles {
    /// `project` is a full path that is free of links.
    pub fn new(project: &Path) -> Self {
        let repository = project.ancestors().find(|folder| folder.join(".git").exists());
        let private = Self::under(project, repository.unwrap_or(project));
        // A project that its repository ignores whole is no part of that repository.
        if private.is_ignored(project) { Self::under(project, project) } else { private }
    }

    fn under(project: &Path, top: &Path) -> Self {
        let mut rules = WalkBuilder::new(top);
        rules.hidden(false).ignore(false).parents(false).require_git(false).current_dir(top);
        Self {
            project: project.into(),
            top: top.into(),
            rules: Mutex::new(rules.build_matchers().swap_remove(0)),
            tracked: OnceLock::new(),
        }
    }

    pub fn project(&self) -> &Path {
        &self.project
    }

    /// Whether this full path is hidden or ignored. The folders that the project lies in count as neither.
    pub fn has(&self, path: &Path) -> bool {
        let is_hidden = |part: &Path| part.file_name().is_some_and(|name| name.as_bytes().starts_with(b"."));
        self.own_parts(path).any(is_hidden) || self.is_ignored(path)
    }

    /// Whether it is private, and neither installed software nor a tool's settings.
    pub fn may_hold_secrets(&self, path: &Path) -> bool {
        let is_history = path.iter().any(|part| part == ".git") && !path.ends_with("config");
        self.has(path)
            && !is_history
            && !SETTINGS.iter().any(|name| path.ends_with(name))
            && !self.own_parts(path).skip(1).any(is_software)
    }

    /// The project's files that are not private, outside the folders that `skips` picks, sorted.
    pub fn public_files(&self, skips: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut folders = vec![self.project.clone()];
        while let Some(folder) = folders.pop() {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let path = entry.path();
                match entry.file_type() {
                    _ if self.has(&path) => {}
                    Ok(kind) if kind.is_dir() && !skips(&path) => folders.push(path),
                    Ok(kind) if kind.is_file() => files.push(path),
                    _ => {}
                }
            }
        }
        files.sort();
        files
    }

    /// The path and the folders above it, up to one that holds the project.
    fn own_parts<'a>(&self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        path.ancestors().take_while(|part| !self.project.starts_with(part))
    }

    fn is_ignored(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.top) else { return false };
        !inside.as_os_str().is_empty()
            && lock(&self.rules).matched(inside, path.is_dir()).is_ignore()
            && !self.tracked.get_or_init(|| tracked_despite_rules(&self.top)).contains(inside)
    }
}

pub(crate) fn is_software(folder: &Path) -> bool {
    let name = folder.file_name().and_then(OsStr::to_str).unwrap_or_default();
    // `~/.local` is a prefix for programs, but it has the user's own data too.
    let is_prefix = || name != ".local" && folder.join("bin").is_dir() && folder.join("lib").is_dir();
    SOFTWARE.contains(&name)
        || name.ends_with(".egg-info")
        || SOFTWARE_MARKS.iter().any(|mark| folder.join(mark).exists())
        || is_prefix()
}

fn tracked_despite_rules(top: &Path) -> HashSet<PathBuf> {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false", "ls-files", "--cached", "--ignored", "--exclude-standard", "-z"]);
    let listing = git.current_dir(top).stdin(Stdio::null()).output().map(|output| output.stdout);
    let listing = listing.unwrap_or_default();
    let files = listing.split(|byte| *byte == 0).map(|name| Path::new(OsStr::from_bytes(name)));
    files.flat_map(Path::ancestors).map(Path::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repository(files: &[(&str, &str)], forced: &str) -> tempfile::TempDir {
        let top = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = top.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        for line in [vec!["init", "-q"], vec!["add", "-f", forced]] {
            assert!(Command::new("git").args(line).current_dir(top.path()).status().unwrap().success());
        }
        top
    }

    #[test]
    fn the_rules_are_those_of_git() {
        let files = [
            (".gitignore", "local*\n!local_public.py\nout/\n"),
            ("app/.ignore", "main.py\n"),
            ("app/.env", ""),
            ("app/main.py", ""),
            ("app/mine.py", ""),
            ("app/local.py", ""),
            ("app/local_public.py", ""),
            ("app/out/forced.py", ""),
            ("app/out/made.py", ""),
        ];
        let top = repository(&files, "app/out/forced.py");
        std::fs::create_dir_all(top.path().join(".git/info")).unwrap();
        std::fs::write(top.path().join(".git/info/exclude"), "mine.py\n").unwrap();
        let app = top.path().join("app");
        let private = PrivateFiles::new(&app);
        let public = ["local_public.py", "main.py", "out/forced.py"].map(|name| app.join(name));
        assert_eq!(private.public_files(&|_| false), public);
        assert!(private.may_hold_secrets(&top.path().join("local.json")));
        assert!(!private.may_hold_secrets(&app.join(".venv/lib/site-packages/a/data.txt")));
    }

    #[test]
    fn a_project_in_an_ignored_folder_has_only_its_own_rules() {
        let files = [(".gitignore", "*\n"), ("p/.gitignore", "b.py\n"), ("p/a.py", ""), ("p/b.py", "")];
        let top = repository(&files, ".gitignore");
        let project = top.path().join("p");
        assert_eq!(PrivateFiles::new(&project).public_files(&|_| false), [project.join("a.py")]);
    }
}
