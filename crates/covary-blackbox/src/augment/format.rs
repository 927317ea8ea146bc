//! Turns a draft, which is JSON Lines, into the format that a file's name asks for.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::drafts::lines;
use super::table::{self, WriteError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Lines,
    List,
    /// With this delimiter.
    Table(u8),
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "jsonl" | "ndjson" => Some(Self::Lines),
            "json" => Some(Self::List),
            "csv" => Some(Self::Table(b',')),
            "tsv" => Some(Self::Table(b'\t')),
            _ => None,
        }
    }

    /// Gives the file that has the draft's instances in this format: the draft itself, or one beside it.
    pub fn convert(self, draft: &Path) -> Result<PathBuf, WriteError> {
        match self {
            Self::Lines => Ok(draft.into()),
            Self::List => {
                let path = draft.with_extension("json");
                write_list(draft, &path)?;
                Ok(path)
            }
            Self::Table(delimiter) => {
                let path = draft.with_extension(if delimiter == b'\t' { "tsv" } else { "csv" });
                table::write(draft, delimiter, &path)?;
                Ok(path)
            }
        }
    }
}

fn write_list(draft: &Path, path: &Path) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    out.write_all(b"[")?;
    for (place, line) in lines(draft)?.enumerate() {
        out.write_all(if place == 0 { b"\n" } else { b",\n" })?;
        out.write_all(&line?)?;
    }
    out.write_all(b"\n]\n")?;
    out.flush()
}
