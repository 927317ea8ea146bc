//! Files of records: JSON Lines, JSON, CSV and TSV.

mod cell;
mod column;
mod dialect;
mod footer;
mod header;
mod json_records;
mod number;
mod quoting;
mod rows;
mod source;
mod table;
mod write;

use std::path::Path;

use covary_core::value::Value;

use source::Source;
pub use write::{is_formula, write_table};

/// What the user has said about a table, or what a command needs of one. The rest is worked out.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub delimiter: Option<u8>,
    /// `.` or `,`.
    pub decimal: Option<char>,
    /// Columns that the table must have. A header matches whatever its case and spacing, and takes this name.
    pub columns: Vec<(String, Column)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Text,
    Number,
    Flag,
    /// Each cell is a JSON value.
    Json,
    /// Each cell is whichever of those it looks like.
    Mixed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Where it starts, from 1.
    pub line: usize,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub line: Option<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Fault {
    fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), help: None }
    }

    fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(message) }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// A bad row is an error, after which the others follow.
pub type Records = Box<dyn Iterator<Item = Result<Record, Fault>> + Send>;

/// The error is one that keeps the whole file from being read.
pub fn read(path: &Path, layout: &Layout) -> Result<Records, Fault> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if matches!(&*extension, "xlsx" | "xlsm" | "xls" | "ods" | "parquet") {
        return Err(Fault::new(format!("cannot read .{extension} files")).help("save the table as CSV"));
    }
    source::expect_text(path)?;
    match &*extension {
        "jsonl" | "ndjson" => json_records::read(path, layout, true),
        "json" => json_records::read(path, layout, false),
        "tsv" | "tab" => table::read(path, layout, b'\t'),
        "csv" => table::read(path, layout, b','),
        _ if starts_as_json(path)? => json_records::read(path, layout, false),
        _ => table::read(path, layout, b','),
    }
}

fn starts_as_json(path: &Path) -> Result<bool, Fault> {
    let mut source = Source::open(path)?;
    Ok(match source.skip_blanks()? {
        Some(b'{' | b'[') => true,
        // A quoted header starts like this too.
        Some(b'"') => {
            let mut line = Vec::new();
            source.take_line(&mut line)?;
            covary_files::json::parse(&line).is_ok()
        }
        _ => false,
    })
}

/// Whether two names differ only in case, spaces, `-` and `_`.
fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| !c.is_whitespace() && !matches!(c, '-' | '_')).flat_map(char::to_lowercase)
    }
    a == b || letters(a).eq(letters(b))
}

/// The user's text, short enough for a message.
fn shown(text: &str) -> String {
    let mut letters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = letters.by_ref().take(40).collect();
    format!("`{start}{}`", if letters.next().is_some() { "..." } else { "" })
}
