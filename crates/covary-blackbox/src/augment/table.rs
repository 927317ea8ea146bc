//! Instances as a table that holds their exact values and no formula, or the reason why there is none.

use std::fs::File;
use std::io;
use std::path::Path;

use covary_core::value::Value;
use covary_files::json;

use super::drafts::lines;
use crate::data;
use crate::data::Layout;

pub enum WriteError {
    Io(io::Error),
    /// Why a table cannot hold the instances.
    Unfit(String),
}

impl From<io::Error> for WriteError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Characters of a value that a message shows.
const MAX_SHOWN: usize = 60;

type Entries = Vec<(Value, Value)>;

/// One instance. The fields of its input are the first columns, so that the table can serve as inputs again.
struct Row {
    /// `None` if the input has none, and so stands among the notes.
    fields: Option<Entries>,
    /// What Covary says about it.
    notes: Entries,
}

#[derive(Default)]
struct Columns {
    fields: Option<Vec<Value>>,
    notes: Vec<Value>,
}

pub fn write(draft: &Path, delimiter: u8, path: &Path) -> Result<(), WriteError> {
    let mut columns = Columns::default();
    for row in rows(draft)? {
        columns.admit(&row?).map_err(WriteError::Unfit)?;
    }
    let mut file = File::create(path)?;
    if columns.notes.is_empty() {
        return Ok(());
    }
    let mut cells = rows(draft)?.map(|row| Ok(columns.cells(&row?)));
    data::write_table(&mut file, delimiter, &columns.header(), &mut cells)?;
    expect_read_back(draft, path)
}

fn rows(draft: &Path) -> io::Result<impl Iterator<Item = io::Result<Row>>> {
    Ok(lines(draft)?.map(|line| {
        let instance = json::parse(&line?).map_err(|invalid| io::Error::other(invalid.why))?;
        let mut notes = entries(&instance).to_vec();
        let is_record = |(key, value): &(Value, Value)| is_input(key) && matches!(value, Value::Dict(_));
        let input = notes.iter().position(is_record).map(|place| notes.remove(place).1);
        Ok(Row { fields: input.map(|input| entries(&input).to_vec()), notes })
    }))
}

impl Columns {
    fn admit(&mut self, row: &Row) -> Result<(), String> {
        for (name, value) in row.fields.iter().flatten().chain(&row.notes) {
            if data::is_formula(name) {
                return Err(format!("a spreadsheet would run the column name {} as a formula", shown(name)));
            } else if data::is_formula(value) {
                return Err(format!(
                    "a spreadsheet would run {} in {} as a formula",
                    shown(value),
                    shown(name)
                ));
            }
        }
        for (name, _) in &row.notes {
            if !self.notes.contains(name) {
                self.notes.push(name.clone());
            }
        }
        let Some(fields) = &row.fields else { return Ok(()) };
        let names = self.fields.get_or_insert_with(|| fields.iter().map(|(name, _)| name.clone()).collect());
        let lacking = names.iter().find(|name| get(fields, name).is_none());
        match lacking.or(fields.iter().map(|(name, _)| name).find(|name| !names.contains(name))) {
            Some(name) => Err(format!("only some have the field {}, and an empty cell is null", shown(name))),
            None => Ok(()),
        }
    }

    fn header(&self) -> Vec<String> {
        let fields = self.fields.as_deref().unwrap_or_default();
        let text = |name: &Value| name.as_str().unwrap_or_default().to_owned();
        let note =
            |name: &Value| if fields.contains(name) { format!("covary_{}", text(name)) } else { text(name) };
        fields.iter().map(text).chain(self.notes.iter().map(note)).collect()
    }

    fn cells(&self, row: &Row) -> Vec<Value> {
        let fields = self.fields.iter().flatten().map(|name| get(row.fields.as_deref()?, name));
        let notes = self.notes.iter().map(|name| get(&row.notes, name));
        fields.chain(notes).map(|cell| cell.cloned().unwrap_or(Value::None)).collect()
    }
}

/// Reads the table as a target's inputs would be read, and compares each input with the one that was judged.
fn expect_read_back(draft: &Path, path: &Path) -> Result<(), WriteError> {
    let unreadable = |why: &str| WriteError::Unfit(format!("it would not read back, since {why}"));
    let mut records = data::read(path, &Layout::default()).map_err(|fault| unreadable(&fault.message))?;
    for row in rows(draft)? {
        let row = row?;
        let record = records.next().ok_or_else(|| unreadable("a row would be lost"))?;
        let record = record.map_err(|fault| unreadable(&fault.message))?;
        let whole_input = row.notes.iter().filter(|(name, value)| is_input(name) && *value != Value::None);
        for (name, value) in row.fields.iter().flatten().chain(whole_input) {
            let Some(found) = get(entries(&record.value), name) else {
                return Err(unreadable(&format!("the column {} would be renamed", shown(name))));
            };
            if json::text(found) != json::text(value) {
                let change = format!("{} in {} would become {}", shown(value), shown(name), shown(found));
                return Err(unreadable(&change));
            }
        }
    }
    Ok(())
}

fn is_input(name: &Value) -> bool {
    name.as_str() == Some("input")
}

fn entries(value: &Value) -> &[(Value, Value)] {
    if let Value::Dict(entries) = value { entries } else { &[] }
}

fn get<'a>(entries: &'a [(Value, Value)], name: &Value) -> Option<&'a Value> {
    entries.iter().find(|(key, _)| key == name).map(|(_, value)| value)
}

fn shown(value: &Value) -> String {
    let text = json::text(value);
    match text.char_indices().nth(MAX_SHOWN) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
