//! Splits a table into rows of cells. The csv crate would pass over unclosed quotes, and keep those that
//! follow a space.

use std::ops::Range;
use std::path::Path;

use super::Fault;
use super::source::{MAX_BYTES, Source};

const MAX_CELLS: usize = 100_000;
const DOUBLE_QUOTES: &str = "put the whole cell in quotes, and double each quote inside it";

#[derive(Clone, Copy, Default)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
}

#[derive(Clone, Default)]
pub struct Row {
    pub line: usize,
    pub last_line: usize,
    text: String,
    cells: Vec<Range<usize>>,
    /// For each cell.
    quoted: Vec<bool>,
    /// Whether a space follows a delimiter, as in prose.
    pub spaced: bool,
    pub flaw: Option<Fault>,
}

impl Row {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn size(&self) -> usize {
        self.text.len() + size_of_val(&self.cells[..])
    }

    pub fn cell(&self, place: usize) -> &str {
        self.cells.get(place).map_or("", |range| &self.text[range.clone()])
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|range| &self.text[range.clone()])
    }

    pub fn written(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.len()).map(|place| self.written_at(place))
    }

    pub fn written_at(&self, place: usize) -> Cell<'_> {
        Cell { text: self.cell(place), is_quoted: self.quoted.get(place) == Some(&true) }
    }

    pub fn starts_quoted(&self) -> bool {
        self.written_at(0).is_quoted
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// How many cells come before the first filled one.
    pub fn indent(&self) -> usize {
        self.cells.iter().take_while(|range| Range::is_empty(range)).count()
    }

    /// How many cells there are up to the last filled one.
    pub fn extent(&self) -> usize {
        self.cells.iter().rposition(|range| !Range::is_empty(range)).map_or(0, |last| last + 1)
    }

    fn end_cell(&mut self, is_quoted: bool) {
        if self.cells.len() < MAX_CELLS {
            self.quoted.push(is_quoted);
            self.cells.push(self.cells.last().map_or(0, |last| last.end)..self.text.len());
        } else if self.flaw.is_none() {
            self.flaw = Some(Fault::at(self.line, format!("the row is over the limit of {MAX_CELLS} cells")));
        }
    }
}

pub struct Rows {
    source: Source,
    /// None in a table of one column.
    delimiter: Option<char>,
    bytes: Vec<u8>,
    /// How the last row ended.
    ending: &'static str,
}

impl Rows {
    /// Leaves out what is above `line`.
    pub fn open(path: &Path, delimiter: Option<u8>, line: usize) -> Result<Self, Fault> {
        let mut source = Source::open(path)?;
        let mut bytes = Vec::new();
        while source.line < line && !source.take_line(&mut bytes)?.is_empty() {}
        Ok(Self { source, delimiter: delimiter.map(char::from), bytes, ending: "\n" })
    }

    /// Reads the next row that is not empty, if there is one. Nothing can be read after an error.
    pub fn read(&mut self, row: &mut Row) -> Result<bool, Fault> {
        while self.split(row)? {
            if !row.text.is_empty() || row.starts_quoted() && self.delimiter.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn split(&mut self, row: &mut Row) -> Result<bool, Fault> {
        row.text.clear();
        row.cells.clear();
        row.quoted.clear();
        row.line = self.source.line;
        row.spaced = false;
        row.flaw = None;
        let mut line = row.line;
        let mut ending = self.source.take_line(&mut self.bytes)?;
        if ending.is_empty() && self.bytes.is_empty() {
            return Ok(false);
        }
        let delimiter = self.delimiter;
        let is_padding = |c: char| matches!(c, ' ' | '\t') && Some(c) != delimiter;
        let cell_end = |text: &str| {
            text.bytes().position(|byte| Some(char::from(byte)) == delimiter).unwrap_or(text.len())
        };
        let mut rest = self.source.text(&self.bytes, line)?;
        loop {
            rest = rest.trim_start_matches(is_padding);
            let quoted = rest.starts_with('"') && !(delimiter == Some('\t') && is_quotation(rest));
            if quoted {
                let opened = line;
                rest = &rest[1..];
                loop {
                    if let Some((inside, after)) = rest.split_once('"') {
                        row.text.push_str(inside);
                        rest = after;
                        let Some(after) = after.strip_prefix('"') else { break };
                        row.text.push('"');
                        rest = after;
                        continue;
                    }
                    row.text.push_str(rest);
                    if ending.is_empty() {
                        return Err(unclosed(opened, ""));
                    }
                    // A break of the kind that ends the rows was converted along with them.
                    row.text.push_str(if ending == self.ending { "\n" } else { ending });
                    line = self.source.line;
                    ending = self.source.take_line(&mut self.bytes)?;
                    if row.text.len() + self.bytes.len() > MAX_BYTES {
                        return Err(unclosed(
                            opened,
                            &format!(" within the limit of {} MiB", MAX_BYTES >> 20),
                        ));
                    }
                    rest = self.source.text(&self.bytes, line)?;
                }
                rest = rest.trim_start_matches(is_padding);
                if cell_end(rest) > 0 {
                    if line > opened {
                        return Err(unclosed(opened, &format!(" before another one on line {line}")));
                    }
                    row.flaw.get_or_insert_with(|| {
                        Fault::at(line, "text follows a closing quote").help(DOUBLE_QUOTES)
                    });
                }
            }
            let (bare, after) = rest.split_at(cell_end(rest));
            if bare.contains('\0') {
                row.flaw.get_or_insert_with(|| Fault::at(line, "the row has a NUL byte outside quotes"));
            }
            row.text.push_str(bare.trim_end_matches(is_padding));
            row.end_cell(quoted);
            let Some(after) = after.get(1..) else { break };
            row.spaced |= after.starts_with(' ');
            rest = after;
        }
        row.last_line = line;
        self.ending = ending;
        Ok(true)
    }
}

/// Whether a cell reads like `"Hi" she said`, as in the many TSV files that do not quote cells.
fn is_quotation(text: &str) -> bool {
    let cell = text.split('\t').next().unwrap_or(text).trim_end();
    let mut quotes = cell.bytes().skip(1).peekable();
    while let Some(byte) = quotes.next() {
        if byte == b'"' && quotes.next_if_eq(&b'"').is_none() {
            return quotes.peek().is_some();
        }
    }
    false
}

fn unclosed(line: usize, how: &str) -> Fault {
    Fault::at(line, format!("a quote opens here and is not closed{how}")).help(DOUBLE_QUOTES)
}
