//! A file as a stream of UTF-8 that knows which line it is on.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use covary_files::decode::{UTF_8, decode, decode_stream};

use super::Fault;

/// For one record or row.
pub const MAX_BYTES: usize = 16 << 20;

/// Zip (as workbooks are), old Excel, Parquet, gzip and PDF.
const BINARY_STARTS: [&[u8]; 5] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15", b"\x1f\x8b", b"%PDF-"];

pub struct Source {
    reader: BufReader<Box<dyn Read + Send>>,
    utf16: bool,
    after_cr: bool,
    pub line: usize,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let mut mark = Vec::new();
        File::open(path).and_then(|file| file.take(3).read_to_end(&mut mark)).map_err(unreadable)?;
        let file = File::open(path).map_err(unreadable)?;
        Ok(Self {
            reader: BufReader::with_capacity(1 << 16, Box::new(decode_stream(file))),
            utf16: decode(&mark, UTF_8).encoding != UTF_8,
            after_cr: false,
            line: 1,
        })
    }

    /// Passes bytes up to the first that `stop` accepts, which is returned and stays unread. What is passed
    /// goes to `out`, and the scan is given up once that holds more than `MAX_BYTES`.
    pub fn scan(
        &mut self,
        mut out: Option<&mut Vec<u8>>,
        mut stop: impl FnMut(u8) -> bool,
    ) -> Result<Option<u8>, Fault> {
        loop {
            let buffer = self.reader.fill_buf().map_err(unreadable)?;
            let mut passed = 0;
            let mut found = None;
            for &byte in buffer {
                if stop(byte) {
                    found = Some(byte);
                    break;
                }
                self.line += usize::from(byte == b'\r' || byte == b'\n' && !self.after_cr);
                self.after_cr = byte == b'\r';
                passed += 1;
            }
            let full = out.as_mut().is_some_and(|out| {
                out.extend_from_slice(&buffer[..passed]);
                out.len() > MAX_BYTES
            });
            self.reader.consume(passed);
            if found.is_some() || passed == 0 || full {
                return Ok(found);
            }
        }
    }

    /// Passes the next byte if it is this one.
    pub fn eat(&mut self, wanted: u8) -> Result<bool, Fault> {
        let mut eaten = false;
        self.scan(None, |byte| byte != wanted || std::mem::replace(&mut eaten, true))?;
        Ok(eaten)
    }

    pub fn skip_blanks(&mut self) -> Result<Option<u8>, Fault> {
        self.scan(None, |byte| !byte.is_ascii_whitespace())
    }

    /// Replaces `out` with the rest of the line, and returns its ending, which is empty at the end of the file.
    pub fn take_line(&mut self, out: &mut Vec<u8>) -> Result<&'static str, Fault> {
        out.clear();
        let end = self.scan(Some(out), is_line_end)?;
        if out.len() > MAX_BYTES {
            return Ok("");
        }
        Ok(match end {
            Some(b'\n') if self.eat(b'\n')? => "\n",
            Some(_) if self.eat(b'\r')? && self.eat(b'\n')? => "\r\n",
            Some(_) => "\r",
            None => "",
        })
    }

    /// Checks what was read from `line` on.
    pub fn text<'a>(&self, bytes: &'a [u8], line: usize) -> Result<&'a str, Fault> {
        if bytes.len() > MAX_BYTES {
            return Err(too_long(line));
        }
        let invalid = |at: usize, encoding: &str| {
            Fault::at(line + line_ends(&bytes[..at]), format!("the text is not valid {encoding}"))
                .help("save the file as UTF-8")
        };
        let text = std::str::from_utf8(bytes).map_err(|error| invalid(error.valid_up_to(), "UTF-8"))?;
        // The decoder leaves this character in place of broken UTF-16.
        match self.utf16.then(|| text.find('\u{fffd}')).flatten() {
            Some(at) => Err(invalid(at, "UTF-16")),
            // Joining files leaves their marks at the starts of lines.
            None => Ok(text.trim_start_matches('\u{feff}')),
        }
    }
}

pub fn expect_text(path: &Path) -> Result<(), Fault> {
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(Fault::new("expected a regular file, not a folder, pipe or device"));
    }
    let mut head = Vec::new();
    Source::open(path)?.reader.take(1024).read_to_end(&mut head).map_err(unreadable)?;
    let first_line = head.iter().position(|byte| *byte == b'\n').map_or(head.len(), |end| end + 2);
    let has_nul = head.iter().take(first_line).any(|byte| *byte == 0);
    let has_controls = head.iter().any(|byte| (1..9).contains(byte)) || head.iter().all(|byte| *byte == 0);
    if has_nul && has_controls || BINARY_STARTS.iter().any(|start| head.starts_with(start)) {
        Err(Fault::new("the file is not text").help("save the table as CSV, in UTF-8"))
    } else if has_nul {
        Err(Fault::at(1, "the text has NUL bytes, as UTF-16 without a byte-order mark does")
            .help("save the file as UTF-8"))
    } else {
        Ok(())
    }
}

pub fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

pub fn line_ends(bytes: &[u8]) -> usize {
    let pairs = bytes.windows(2).filter(|pair| pair == b"\r\n").count();
    bytes.iter().filter(|byte| is_line_end(**byte)).count() - pairs
}

pub fn too_long(line: usize) -> Fault {
    Fault::at(line, format!("the record is longer than the limit of {} MiB", MAX_BYTES >> 20))
}

fn unreadable(error: io::Error) -> Fault {
    Fault::new(format!("cannot read the file: {error}"))
}
