//! The `.covary/` folder: results, caches and scratch space. Anything in it may be missing or damaged.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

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
    _lock: File,
}

impl Scratch {
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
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

    pub fn save(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        self.create()?;
        write_atomically(&self.folder.join(name), |file| {
            let mut writer = BufWriter::new(file);
            serde_json::to_writer(&mut writer, value)?;
            writer.flush()
        })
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
            lock.lock().map(|()| Scratch { folder, _lock: lock })
        };
        let here = || {
            let (parent, _turn) = (self.folder.join("tmp"), self.lock()?);
            std::fs::create_dir_all(&parent)?;
            for old in parent.read_dir()?.flatten().map(|entry| entry.path()) {
                if File::open(old.join("lock")).map_or(true, |lock| lock.try_lock().is_ok()) {
                    // Left by a run that was killed. If it cannot go now, it can go next time.
                    let _ = std::fs::remove_dir_all(old);
                }
            }
            within(&parent)
        };
        here().or_else(|_: io::Error| within(&std::env::temp_dir().canonicalize()?))
    }
}
