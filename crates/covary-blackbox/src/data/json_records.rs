//! Records from JSON: one a line, the members of one list, or values one after another.

use std::path::Path;
use std::sync::Arc;

use covary_core::value::{Text, Value};
use covary_files::json;

use super::source::{MAX_BYTES, Source, is_line_end, line_ends, too_long};
use super::{Fault, Layout, Record, Records, same_name, shown};

const SAMPLE_LINES: usize = 50;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Lines,
    List,
    Values,
}

struct Reader {
    source: Source,
    shape: Shape,
    bytes: Vec<u8>,
    done: bool,
}

pub fn read(path: &Path, layout: &Layout, named_lines: bool) -> Result<Records, Fault> {
    let shape = shape(path, named_lines)?;
    let mut reader = Reader::open(path, shape)?.peekable();
    let first = reader.next();
    if let Some(Ok(only)) = &first
        && (shape == Shape::Values || shape == Shape::Lines && !named_lines)
        && reader.peek().is_none()
        && let Some(key) = wrapped_list(&only.value)
    {
        let message = format!("the file is one object, with a list under {}", shown(key));
        return Err(Fault::at(only.line, message)
            .help("save just the list; or, if the object is the one record, put it between [ and ]"));
    }
    let names: Vec<Text> = layout.columns.iter().map(|(name, _)| name.as_str().into()).collect();
    Ok(Box::new(first.into_iter().chain(reader).map(move |record| rename(record?, &names))))
}

/// Goes by the content, since files are often named for one shape and hold another.
fn shape(path: &Path, named_lines: bool) -> Result<Shape, Fault> {
    let mut source = Source::open(path)?;
    let mut lines = Vec::new();
    let mut size = 0;
    while lines.len() < SAMPLE_LINES && size <= MAX_BYTES && source.skip_blanks()?.is_some() {
        let mut line = Vec::new();
        source.take_line(&mut line)?;
        line.truncate(line.trim_ascii_end().len());
        size += line.len();
        lines.push(line);
    }
    let Some((first, rest)) = lines.split_first() else { return Ok(Shape::Lines) };
    let whole = |line: &Vec<u8>| json::parse(line).is_ok();
    let lines_follow = rest.first().is_some_and(whole) && !rest.iter().any(|line| line.starts_with(b"]"));
    let is_object = |value: &Value| matches!(value, Value::Dict(_));
    Ok(match (first.first(), json::parse(first)) {
        (Some(b'['), Ok(list)) => {
            let of_objects = list.members().is_some_and(|items| items.iter().all(is_object));
            if rest.is_empty() && (of_objects || !named_lines) { Shape::List } else { Shape::Lines }
        }
        (Some(b'['), Err(_)) if first.len() == 1 || !lines_follow => Shape::List,
        (Some(b'{'), _) if lines.iter().any(|line| line == b"{") => Shape::Values,
        (Some(b'{'), Err(_)) => {
            let starts_well = matches!(Reader::open(path, Shape::Values)?.next(), Some(Ok(_)));
            if starts_well || !named_lines && !lines_follow { Shape::Values } else { Shape::Lines }
        }
        _ => Shape::Lines,
    })
}

impl Reader {
    fn open(path: &Path, shape: Shape) -> Result<Self, Fault> {
        let mut source = Source::open(path)?;
        if shape == Shape::List {
            source.skip_blanks()?;
            source.eat(b'[')?;
        }
        Ok(Self { source, shape, bytes: Vec::new(), done: false })
    }

    /// Puts the next record's text in `bytes`, and returns its line. Nothing can be read after an error.
    fn advance(&mut self) -> Result<Option<usize>, Fault> {
        if self.bytes.len() > MAX_BYTES {
            self.source.scan(None, is_line_end)?;
        }
        self.bytes.clear();
        let last = self.source.line;
        let next = self.source.skip_blanks()?;
        let line = self.source.line;
        match (self.shape, next) {
            (Shape::List, None) => return Err(cut_short(last, "list")),
            (_, None) => return Ok(None),
            (Shape::List, Some(b']')) => {
                self.source.eat(b']')?;
                return match self.source.skip_blanks()? {
                    Some(_) => Err(Fault::at(self.source.line, "more text follows the end of the list")
                        .help("save one list of records, or one record a line")),
                    None => Ok(None),
                };
            }
            (Shape::List, _) | (Shape::Values, Some(b'{' | b'[')) => self.take_value(line)?,
            _ => drop(self.source.take_line(&mut self.bytes)?),
        }
        Ok(Some(line))
    }

    fn take_value(&mut self, line: usize) -> Result<(), Fault> {
        let in_list = self.shape == Shape::List;
        let mut depth = 0usize;
        let mut in_string = false;
        let mut escaped = false;
        let mut closed = false;
        self.source.scan(Some(&mut self.bytes), |byte| {
            if closed && (!in_list || matches!(byte, b'{' | b'[' | b',' | b']')) {
                return true;
            }
            if in_string {
                // No string spans lines, so a lost quote spoils only its own.
                in_string = !is_line_end(byte) && (escaped || byte != b'"');
                escaped = in_string && !escaped && byte == b'\\';
                return false;
            }
            match byte {
                b'"' => in_string = true,
                b'{' | b'[' => depth += 1,
                b',' | b']' if depth == 0 => {
                    closed = true;
                    return true;
                }
                b'}' | b']' => {
                    depth = depth.saturating_sub(1);
                    closed = depth == 0;
                }
                _ => {}
            }
            false
        })?;
        if self.bytes.len() > MAX_BYTES {
            return Err(
                too_long(line).help("nothing after it was read; if it holds the records, save just those")
            );
        }
        if !closed {
            return Err(cut_short(line, if depth == 0 { "list" } else { "record" }));
        }
        self.source.eat(b',').map(drop)
    }

    fn parse(&self, line: usize) -> Result<Record, Fault> {
        let text = self.source.text(&self.bytes, line)?.as_bytes();
        let value = json::parse(text).map_err(|invalid| {
            let line = line + line_ends(text.get(..invalid.at).unwrap_or(text));
            Fault::at(line, format!("invalid JSON: {}", invalid.why))
        })?;
        Ok(Record { line, value })
    }
}

impl Iterator for Reader {
    type Item = Result<Record, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.done {
            return None;
        }
        let line = self.advance().transpose();
        self.done = !matches!(line, Some(Ok(_)));
        Some(line?.and_then(|line| self.parse(line)))
    }
}

fn cut_short(line: usize, what: &str) -> Fault {
    Fault::at(line, format!("the file ends before this {what} is closed"))
        .help("look for a missing bracket or quote, or a file that was cut short")
}

/// The key of an object's only list, if that looks like the records.
fn wrapped_list(value: &Value) -> Option<&str> {
    let Value::Dict(entries) = value else { return None };
    let mut lists = entries.iter().filter_map(|(key, value)| Some((key.as_str()?, value.members()?)));
    let (key, items) = lists.next()?;
    let of_objects = matches!(items.first(), Some(Value::Dict(_)));
    (lists.next().is_none() && (entries.len() == 1 || of_objects)).then_some(key)
}

fn rename(mut record: Record, names: &[Text]) -> Result<Record, Fault> {
    let Value::Dict(entries) = &mut record.value else { return Ok(record) };
    for name in names {
        let matches = |key: &Value| key.as_str().is_some_and(|key| same_name(key, name));
        let mut keys = Arc::make_mut(entries).iter_mut().map(|(key, _)| key).filter(|key| matches(key));
        if let Some(key) = keys.next() {
            *key = Value::Str(name.clone());
        }
        if keys.next().is_some() {
            return Err(Fault::at(record.line, format!("two keys both stand for `{name}`")));
        }
    }
    Ok(record)
}
