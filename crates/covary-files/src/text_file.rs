//! Reads the text files that users edit, and writes files so that they are never seen half written.

use std::io::{self, Write};
use std::path::Path;

use crate::decode::{Decoded, Encoding, UTF_8, UTF_16BE, UTF_16LE, decode};

const MAX_BYTES: u64 = 16 << 20;

/// A file's text with plain line ends, and what is needed to save it as it was saved.
#[derive(Clone)]
pub struct TextFile {
    pub text: String,
    /// The encoding that its byte-order mark names.
    marked: Option<&'static Encoding>,
    crlf: bool,
}

impl TextFile {
    pub fn new(text: String) -> Self {
        Self { text, marked: None, crlf: false }
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        Self::read_up_to(path, MAX_BYTES)
    }

    pub fn read_up_to(path: &Path, most_bytes: u64) -> Result<Self, String> {
        let about = path.metadata().map_err(|error| format!("cannot read the file: {error}"))?;
        if !about.is_file() || about.len() > most_bytes {
            return Err(format!("expected a file of at most {} MiB", most_bytes >> 20));
        }
        let bytes = std::fs::read(path).map_err(|error| format!("cannot read the file: {error}"))?;
        let Decoded { text, encoding, mark, is_valid } = decode(&bytes, UTF_8);
        if let Some(at) = text.find(|letter| letter == '\0' || (letter == '\u{fffd}' && !is_valid)) {
            let line = 1 + text[..at].matches('\n').count();
            return Err(format!("line {line} is not valid UTF-8; save the file as UTF-8"));
        }
        Ok(Self {
            crlf: text.contains("\r\n"),
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
            marked: (mark > 0).then_some(encoding),
        })
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        let mark = if self.marked.is_some() { "\u{feff}" } else { "" };
        let text =
            format!("{mark}{}", if self.crlf { self.text.replace('\n', "\r\n") } else { self.text.clone() });
        let bytes = match self.marked {
            Some(encoding) if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Some(encoding) if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            _ => text.into_bytes(),
        };
        write_atomically(path, |file| file.write_all(&bytes).and_then(|()| file.sync_all()))
    }
}

pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut std::fs::File) -> io::Result<()>,
) -> io::Result<()> {
    // A link is followed, so that the file it points to is the one replaced.
    let path = &path.canonicalize().unwrap_or(path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let usual = std::os::unix::fs::PermissionsExt::from_mode(0o666);
    let permissions = path.metadata().map_or(usual, |about| about.permissions());
    let mut draft =
        tempfile::Builder::new().prefix(".draft-").permissions(permissions).tempfile_in(folder)?;
    write(draft.as_file_mut())?;
    draft.persist(path).map(drop).map_err(|error| error.error)
}
