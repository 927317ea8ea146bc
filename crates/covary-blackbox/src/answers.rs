//! The outcomes of a command's calls. Large answers wait in a file, so that memory does not grow with them.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use covary_core::value::{Call, Outcome};
use covary_files::json;
use rustc_hash::FxHashMap;

/// Roughly in bytes: an answer that stays in memory, and all of those.
const SMALL: usize = 16 << 10;
const IN_MEMORY: usize = 32 << 20;

enum Kept {
    Here(Outcome),
    InFile { start: u64, length: usize },
}

#[derive(Default)]
pub struct Answers {
    kept: FxHashMap<Arc<Call>, Kept>,
    in_memory: usize,
    /// It has no name, and goes with the process.
    file: Option<File>,
    end: u64,
}

impl Answers {
    pub fn count(&self) -> usize {
        self.kept.len()
    }

    pub fn get(&self, call: &Call) -> Option<Outcome> {
        match self.kept.get(call)? {
            Kept::Here(outcome) => Some(outcome.clone()),
            Kept::InFile { start, length } => {
                let mut text = vec![0; *length];
                self.file.as_ref()?.read_exact_at(&mut text, *start).ok()?;
                json::parse(&text).ok().map(Outcome::Returned)
            }
        }
    }

    pub fn insert(&mut self, call: Arc<Call>, outcome: &Outcome) {
        let size = outcome.value().map_or(0, |answer| answer.size());
        let is_small = size <= SMALL && self.in_memory <= IN_MEMORY;
        let written =
            outcome.value().filter(|_| !is_small).and_then(|answer| self.write(&json::text(answer)));
        self.in_memory += if written.is_none() { size } else { 0 };
        self.kept.insert(call, written.unwrap_or_else(|| Kept::Here(outcome.clone())));
    }

    fn write(&mut self, text: &str) -> Option<Kept> {
        self.file = self.file.take().or_else(|| tempfile::tempfile().ok());
        let start = self.end;
        self.file.as_ref()?.write_all_at(text.as_bytes(), start).ok()?;
        self.end += text.len() as u64;
        Some(Kept::InFile { start, length: text.len() })
    }
}
