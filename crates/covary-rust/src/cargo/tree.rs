//! Keeps a copy of the workspace up to date. It writes only what has changed, since cargo goes by files' times.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::Texts;
use super::tool::{self, tidy};

pub const LARGE_BYTES: u64 = 256 << 10;
/// A folder with more entries than this, none of them Rust, is data.
const CROWD: usize = 2000;
/// Of folders above the workspace that relative paths can reach.
const LEVELS: usize = 5;
const BULKY: [&str; 7] = [".git", ".hg", ".jj", ".svn", ".venv", "node_modules", "__pycache__"];

#[derive(Clone)]
pub struct Layout {
    pub root: PathBuf,
    /// Folders of output, whatever their names.
    pub skipped: Vec<PathBuf>,
}

pub fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

pub fn names(folder: &Path) -> BTreeSet<OsString> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
}

pub fn is_bulky(path: &Path) -> bool {
    BULKY.iter().any(|name| path.ends_with(name))
}

impl Layout {
    pub fn skips(&self, path: &Path) -> bool {
        path.ends_with(".covary")
            || path.ends_with("covary-relations")
            || (path.ends_with("target") && path.with_file_name("Cargo.toml").exists())
            || self.skipped.iter().any(|skipped| skipped == path)
    }
}

#[derive(Clone)]
pub struct Tree {
    layout: Layout,
    /// The highest of the user's folders that is mirrored, and its copy.
    top: PathBuf,
    pub base: PathBuf,
    /// By tidy path. It is `None` until the whole copy has been brought up to date.
    texts: Option<Texts>,
}

impl Tree {
    pub fn new(layout: Layout, home: &Path) -> Self {
        let top = layout.root.ancestors().take(LEVELS + 1).last().unwrap_or(&layout.root).to_owned();
        // Cargo's search for a workspace above a package stops at a folder of this name.
        Self { layout, top, base: home.join("tree/target/package/top"), texts: None }
    }

    pub fn root(&self) -> PathBuf {
        self.copy_of(&self.layout.root)
    }

    /// The highest folder of the copy, and the user's own.
    pub fn copy_and_original(&self) -> (PathBuf, PathBuf) {
        (self.base.clone(), self.top.clone())
    }

    pub fn copy_of(&self, original: &Path) -> PathBuf {
        original
            .strip_prefix(&self.top)
            .map_or(original.into(), |rest| self.base.join(rest).components().collect())
    }

    /// `copy` may be relative to the workspace's root, as the compiler's paths are.
    pub fn original_of(&self, copy: &Path) -> Option<PathBuf> {
        Some(self.top.join(tidy(&self.root().join(copy)).strip_prefix(&self.base).ok()?))
    }

    pub fn update(&mut self, texts: &Texts) -> Result<(), String> {
        let texts: BTreeMap<_, _> = texts.iter().map(|(path, text)| (tidy(path), text.clone())).collect();
        if let Some(path) = texts.keys().find(|path| !path.starts_with(&self.top)) {
            return Err(format!("{} lies too far outside the workspace", path.display()));
        }
        let has_same_files = self.texts.as_ref().is_some_and(|old| old.keys().eq(texts.keys()));
        let texts = self.texts.insert(texts).clone();
        let write =
            |(path, text): (&PathBuf, &String)| tool::write(&self.copy_of(path), text.as_bytes(), 0o644);
        let result = if has_same_files {
            texts.iter().try_for_each(write).map_err(tool::at(&self.base))
        } else {
            self.restore()
        };
        result.inspect_err(|_| self.texts = None)
    }

    /// Undoes whatever else has been done to the copy.
    pub fn restore(&self) -> Result<(), String> {
        self.folder(&self.top, &self.base)
            .map_err(|error| format!("cannot copy the project to {}: {error}", self.base.display()))
    }

    /// The files that have a text, at or beneath this path.
    fn written(&self, path: &Path) -> impl Iterator<Item = &PathBuf> {
        let later = self.texts.iter().flat_map(move |texts| texts.range(path.to_owned()..));
        later.map(|(file, _)| file).take_while(move |file| file.starts_with(path))
    }

    fn folder(&self, from: &Path, to: &Path) -> io::Result<()> {
        match to.symlink_metadata() {
            Ok(about) if about.is_dir() && about.permissions().mode() & 0o700 == 0o700 => {}
            Ok(about) if about.is_dir() => fs::set_permissions(to, fs::Permissions::from_mode(0o755))?,
            _ => remove(to).and_then(|()| fs::create_dir_all(to))?,
        }
        let mut wanted = names(from);
        wanted.retain(|name| !self.layout.skips(&from.join(name)));
        let needed = self.written(from).chain([&self.layout.root]);
        wanted
            .extend(needed.filter_map(|path| Some(path.strip_prefix(from).ok()?.iter().next()?.to_owned())));
        for name in names(to).difference(&wanted) {
            // A lock file that cargo has made saves it from resolving again.
            if name != "Cargo.lock" || from != self.layout.root {
                remove(&to.join(name))?;
            }
        }
        wanted.iter().try_for_each(|name| self.entry(&from.join(name), &to.join(name)))
    }

    fn entry(&self, from: &Path, to: &Path) -> io::Result<()> {
        let root = &self.layout.root;
        if let Some(text) = self.texts.as_ref().and_then(|texts| texts.get(from)) {
            return file(to, text.as_bytes(), 0o644);
        } else if root.starts_with(from) || self.written(from).next().is_some() {
            return self.folder(from, to);
        }
        // What once held a text stays a copy. A link would show cargo an older time, and hide the change.
        let copy = to.symlink_metadata().ok().filter(|copy| !copy.is_symlink());
        if copy.is_none() && !from.starts_with(root) {
            return link(from, to);
        }
        let Ok(about) = (if copy.is_some() { from.metadata() } else { from.symlink_metadata() }) else {
            return remove(to);
        };
        if about.is_symlink() {
            let real = from.canonicalize().unwrap_or(from.into());
            let is_copied = real != from
                && real.starts_with(root)
                && !real.ancestors().any(|path| self.layout.skips(path));
            link(&if is_copied { self.copy_of(&real) } else { real }, to)
        } else if about.is_dir() && !is_bulky(from) && !is_crowded(from) {
            self.folder(from, to)
        } else if about.is_file()
            && (about.len() <= LARGE_BYTES || is_rust(from) || from.ends_with("Cargo.lock"))
        {
            match fs::read(from) {
                Ok(bytes) => file(to, &bytes, about.permissions().mode() & 0o111 | 0o644),
                Err(_) => remove(to),
            }
        } else {
            link(from, to)
        }
    }
}

fn is_crowded(folder: &Path) -> bool {
    let names = names(folder);
    names.len() > CROWD
        && !names.iter().any(|name| is_rust(Path::new(name)) || folder.join(name).join("Cargo.toml").exists())
}

fn file(to: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    if to.is_dir() {
        remove(to)?;
    }
    tool::write(to, bytes, mode)
}

fn link(target: &Path, to: &Path) -> io::Result<()> {
    if to.read_link().is_ok_and(|old| old == target) {
        Ok(())
    } else {
        remove(to).and_then(|()| symlink(target, to))
    }
}

pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(about) if about.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
