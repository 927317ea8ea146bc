//! The `.covary/` folder: results, caches and scratch space. Anything in it may be missing or damaged.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::text_file::write_atomically;

pub const FOLDER: &str = ".covary";

pub struct Store {
    folder: PathBuf,
}

/// A folder for one run. It is locked while the run lasts, so that a later run can tell if it was abandoned.
pub struct Scratch {
    folder: TempDir,
    outside: OnceLock<PathBuf>,
    _lock: File,
}

impl Scratch {
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A second folder, in the system's temporary one. Whatever removes the first removes it too.
    pub fn outside(&self) -> io::Result<&Path> {
        if let Some(folder) = self.outside.get() {
            return Ok(folder);
        }
        let folder = twin(self.path())?;
        std::fs::DirBuilder::new().mode(0o700).create(&folder)?;
        Ok(self.outside.get_or_init(|| folder))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove_scratch(self.path());
    }
}

fn twin(scratch: &Path) -> io::Result<PathBuf> {
    let name = scratch.file_name().and_then(|name| name.to_str()).filter(|name| name.starts_with("covary-"));
    Ok(std::env::temp_dir()
        .canonicalize()?
        .join(format!("{}-tests", name.ok_or(io::ErrorKind::InvalidInput)?)))
}

/// What cannot go now can go next time.
pub fn remove_scratch(scratch: &Path) {
    let _ = twin(scratch).and_then(std::fs::remove_dir_all);
    let _ = std::fs::remove_dir_all(scratch);
}

impl Store {
    pub fn new(project: &Path) -> Self {
        Self { folder: project.join(FOLDER) }
    }

    fn create(&self) -> io::Result<()> {
        let ignore = self.folder.join(".gitignore");
        if ignore.exists() { Ok(()) } else { write_atomically(&ignore, |file| file.write_all(b"*\n")) }
    }

    /// `None` if the entry is absent or cannot be understood, so that it is made again.
    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&std::fs::read(self.folder.join(name)).ok()?).ok()
    }

    /// What holds a secret is not kept.
    pub fn save(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        if covary_guard::secrets::hide_in_json(&mut serde_json::to_value(value)?) {
            return Err(io::Error::other("it holds a secret"));
        }
        self.create()?;
        write_atomically(&self.folder.join(name), |file| {
            let mut writer = BufWriter::new(file);
            serde_json::to_writer(&mut writer, value)?;
            writer.flush()
        })
    }

    /// It gives the path within the project.
    pub fn save_text(&self, name: &str, text: &str) -> io::Result<String> {
        self.create()?;
        write_atomically(&self.folder.join(name), |file| file.write_all(text.as_bytes()))
            .map(|()| format!("{FOLDER}/{name}"))
    }

    /// The lines of a file of JSON Lines that can be understood.
    pub fn load_lines<T: DeserializeOwned>(&self, name: &str) -> Vec<T> {
        let bytes = std::fs::read(self.folder.join(name)).unwrap_or_default();
        bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    pub fn save_lines<T: Serialize>(&self, name: &str, values: impl Iterator<Item = T>) -> io::Result<()> {
        let lines = values.map(|value| serde_json::to_string(&value)).collect::<Result<Vec<_>, _>>()?;
        write_atomically(&self.folder.join(name), |file| file.write_all(lines.join("\n").as_bytes()))
    }

    pub fn append_to(&self, name: &str) -> io::Result<File> {
        self.create()?;
        let path = self.folder.join(name);
        path.parent().map(std::fs::create_dir_all).transpose()?;
        File::options().create(true).append(true).open(path)
    }

    /// A folder in the cache. In a checkout that cannot be written to, it is a temporary one, which comes with it.
    pub fn cache(&self, name: &str) -> io::Result<(PathBuf, Option<TempDir>)> {
        let folder = self.folder.join("cache").join(name);
        match self
            .create()
            .and_then(|()| std::fs::create_dir_all(&folder))
            .and_then(|()| tempfile::tempfile_in(&folder))
        {
            Ok(_) => Ok((folder, None)),
            Err(_) => TempDir::with_prefix("covary-").map(|spare| (spare.path().to_owned(), Some(spare))),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn modified(&self, name: &str) -> Option<std::time::SystemTime> {
        self.folder.join(name).metadata().and_then(|about| about.modified()).ok()
    }

    /// Keeps other runs in this project waiting until the result is dropped.
    pub fn lock(&self) -> io::Result<File> {
        self.create()?;
        let file = File::create(self.folder.join("lock"))?;
        file.lock().map(|()| file)
    }

    /// In a checkout that cannot be written to, it lies in the system's temporary folder.
    pub fn scratch(&self) -> io::Result<Scratch> {
        let within = |parent: &Path| {
            let folder = tempfile::Builder::new().prefix("covary-").tempdir_in(parent)?;
            let lock = File::create(folder.path().join("lock"))?;
            lock.lock().map(|()| Scratch { folder, outside: OnceLock::new(), _lock: lock })
        };
        let here = || {
            let parent = self.folder.join("tmp");
            let _turn = self.lock()?;
            std::fs::create_dir_all(&parent)?;
            for old in parent.read_dir()?.flatten().map(|entry| entry.path()) {
                if File::open(old.join("lock")).map_or(true, |lock| lock.try_lock().is_ok()) {
                    // It was left by a run that was killed.
                    remove_scratch(&old);
                }
            }
            within(&parent)
        };
        here().or_else(|_: io::Error| within(&std::env::temp_dir().canonicalize()?))
    }
}
