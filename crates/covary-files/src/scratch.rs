//! A folder for one run. It is locked while the run lasts, so that a later run can tell if it was abandoned.

use std::fs::File;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

/// Those that this process has made.
static MADE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct Scratch {
    folder: PathBuf,
    outside: OnceLock<PathBuf>,
    _lock: File,
}

impl Scratch {
    pub(crate) fn new(parent: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("covary-").tempdir_in(parent)?.keep();
        MADE.lock().unwrap_or_else(PoisonError::into_inner).push(folder.clone());
        let lock = File::create(folder.join("lock"))?;
        lock.lock().map(|()| Self { folder, outside: OnceLock::new(), _lock: lock })
    }

    /// In a folder that holds nothing but such. Those that a killed run has left are removed.
    pub(crate) fn among_others(parent: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(parent)?;
        for old in parent.read_dir()?.flatten().map(|entry| entry.path()) {
            if File::open(old.join("lock")).map_or(true, |lock| lock.try_lock().is_ok()) {
                remove(&old);
            }
        }
        Self::new(parent)
    }

    pub fn path(&self) -> &Path {
        &self.folder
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
        remove(self.path());
    }
}

/// For the last moments of an interrupted run.
pub fn remove_all_scratch() {
    MADE.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|folder| remove(folder));
}

fn twin(scratch: &Path) -> io::Result<PathBuf> {
    let name = scratch.file_name().and_then(|name| name.to_str()).filter(|name| name.starts_with("covary-"));
    let name = name.ok_or(io::ErrorKind::InvalidInput)?;
    Ok(std::env::temp_dir().canonicalize()?.join(format!("{name}-tests")))
}

/// What cannot go now can go next time.
fn remove(scratch: &Path) {
    let _ = twin(scratch).and_then(std::fs::remove_dir_all);
    let _ = std::fs::remove_dir_all(scratch);
}
