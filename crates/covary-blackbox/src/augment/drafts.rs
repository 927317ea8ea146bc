//! The output of `augment` while it grows, kept so that a run that was cut short can go on.

use std::fs::File;

use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use covary_core::records::FamilyEntry;
use covary_files::write_atomically;
use serde::{Deserialize, Serialize};

use super::resume::AnswerSample;

const CHECKPOINT: &str = "checkpoint.json";
const FILES: [&str; 3] = ["admitted.jsonl", "rejected.jsonl", "digests"];

/// How far a run has come.
#[derive(Default, Serialize, Deserialize)]
pub struct Progressed {
    /// Stands for everything that the output depends on.
    key: String,
    /// Of the files. What lies beyond was written after this, and does not count.
    lengths: [u64; 3],
    pub records: usize,
    pub families: Vec<FamilyEntry>,
    pub answers: AnswerSample,
    /// How the target disagreed with itself, if it did.
    pub noise: Option<String>,
}

pub struct Drafts {
    folder: PathBuf,
    files: [BufWriter<File>; 3],
    pub progress: Progressed,
    _lock: File,
}

impl Drafts {
    /// It goes on from an earlier run with the same `key`, and otherwise starts with these `families`.
    pub fn open(folder: &Path, key: String, families: Vec<FamilyEntry>) -> io::Result<Self> {
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock().map_err(|_| io::Error::other("another run is writing the same file"))?;
        let is_whole = |earlier: &Progressed| {
            let has = |(name, len): (&&str, u64)| {
                folder.join(name).metadata().is_ok_and(|about| about.len() >= len)
            };
            earlier.key == key
                && earlier.families.len() == families.len()
                && FILES.iter().zip(earlier.lengths).all(has)
        };
        let earlier =
            std::fs::read(folder.join(CHECKPOINT)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let progress =
            earlier.filter(is_whole).unwrap_or(Progressed { key, families, ..Progressed::default() });
        let reopen = |place: usize| -> io::Result<_> {
            let mut file =
                File::options().create(true).truncate(false).write(true).open(folder.join(FILES[place]))?;
            file.set_len(progress.lengths[place])?;
            file.seek(SeekFrom::End(0))?;
            Ok(BufWriter::with_capacity(1 << 16, file))
        };
        let mut drafts = Self {
            files: [reopen(0)?, reopen(1)?, reopen(2)?],
            folder: folder.into(),
            progress,
            _lock: lock,
        };
        drafts.checkpoint().map(|()| drafts)
    }

    /// Those that [`Drafts::remember`] was given before the last checkpoint.
    pub fn digests(&self) -> io::Result<Vec<u64>> {
        let bytes = std::fs::read(self.folder.join(FILES[2]))?;
        Ok(bytes.as_chunks().0.iter().map(|digest| u64::from_le_bytes(*digest)).collect())
    }

    pub fn remember(&mut self, digests: &[u64]) -> io::Result<()> {
        digests.iter().try_for_each(|digest| self.files[2].write_all(&digest.to_le_bytes()))
    }

    pub fn add(&mut self, is_admitted: bool, line: &[u8]) -> io::Result<()> {
        self.files[usize::from(!is_admitted)].write_all(line)
    }

    pub fn checkpoint(&mut self) -> io::Result<()> {
        for (file, length) in self.files.iter_mut().zip(&mut self.progress.lengths) {
            file.flush()?;
            *length = file.stream_position()?;
        }
        let text = serde_json::to_vec(&self.progress)?;
        write_atomically(&self.folder.join(CHECKPOINT), |file| file.write_all(&text))
    }

    pub fn admitted(&self) -> PathBuf {
        self.folder.join(FILES[0])
    }

    pub fn rejected(&self) -> PathBuf {
        self.folder.join(FILES[1])
    }

    /// Forgets the earlier run, and starts with these `families`.
    pub fn restart(&mut self, families: Vec<FamilyEntry>) -> io::Result<()> {
        let key = std::mem::take(&mut self.progress.key);
        self.progress = Progressed { key, families, ..Progressed::default() };
        for file in &mut self.files {
            file.rewind()?;
            file.get_ref().set_len(0)?;
        }
        self.checkpoint()
    }

    pub fn remove(self) {
        // What stays behind is only a cache.
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}

pub fn lines(draft: &Path) -> io::Result<io::Split<BufReader<File>>> {
    Ok(BufReader::new(File::open(draft)?).split(b'\n'))
}
