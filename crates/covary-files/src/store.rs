//! The `.covary/` folder: results, caches and scratch space. Anything in it may be missing or damaged.

use std::fs::File;
use std::io;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::STORE_FOLDER;
use crate::scratch::Scratch;
use crate::text_file::write_atomically;

pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn new(project: &Path) -> Self {
        Self { folder: project.join(STORE_FOLDER) }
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
            .map(|()| format!("{STORE_FOLDER}/{name}"))
    }

    pub fn append_to(&self, name: &str) -> io::Result<File> {
        self.create()?;
        let path = self.folder.join(name);
        path.parent().map(std::fs::create_dir_all).transpose()?;
        File::options().create(true).append(true).open(path)
    }

    /// A folder in the cache, unless the checkout cannot be written to.
    pub fn cache(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.folder.join("cache").join(name);
        self.create()?;
        std::fs::create_dir_all(&folder)?;
        tempfile::tempfile_in(&folder).map(|_| folder)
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
        let here = || {
            let _turn = self.lock()?;
            Scratch::among_others(&self.folder.join("tmp"))
        };
        here().or_else(|_| Scratch::new(&std::env::temp_dir().canonicalize()?))
    }
}
