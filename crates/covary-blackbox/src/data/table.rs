//! Records from a table. A first pass settles the type of each column, and a second reads the values.

use std::collections::BTreeSet;
use std::path::Path;

use covary_core::value::{Text, Value};

use super::column::{ColumnSummary, decimal_mark};
use super::dialect::{self, Dialect};
use super::footer::{FooterFinder, may_be_total};
use super::number::is_number;
use super::quoting::{Quoting, QuotingSigns};
use super::rows::{Cell, Row, Rows};
use super::{Column, Fault, Layout, Record, Records, cell, header, shown};

struct Field {
    place: usize,
    name: Text,
    kind: Column,
    declared: bool,
    takes_empty_text: bool,
    /// Of the numbers read so far.
    sum: f64,
}

struct Table {
    rows: Rows,
    row: Row,
    header: Row,
    fields: Vec<Field>,
    decimal: char,
    quoting: Quoting,
    footers: BTreeSet<usize>,
    count: usize,
    done: bool,
}

/// What the first pass finds.
struct Overview {
    summaries: Vec<ColumnSummary>,
    quoting: Quoting,
    /// The lines of totals and notes.
    footers: BTreeSet<usize>,
}

pub fn read(path: &Path, layout: &Layout, usual_delimiter: u8) -> Result<Records, Fault> {
    if layout.decimal.is_some_and(|mark| !matches!(mark, '.' | ',')) {
        return Err(Fault::new("the decimal mark must be `.` or `,`"));
    }
    let Some(Dialect { delimiter, header }) = dialect::find(path, layout, usual_delimiter)? else {
        return Ok(Box::new(std::iter::empty()));
    };
    let body = || {
        let mut rows = Rows::open(path, delimiter, header.line)?;
        rows.read(&mut Row::default()).map(|_| rows)
    };
    let columns = header::columns(&header, layout);
    let mut found = overview(body()?, &header, &columns, Quoting::Neutral)?;
    if found.quoting != Quoting::Neutral {
        found = overview(body()?, &header, &columns, found.quoting)?;
    }
    let Overview { summaries, quoting, footers } = found;
    let field = |(place, ((name, _), summary)): (usize, (&(String, _), &ColumnSummary))| {
        (summary.used || !name.is_empty()).then(|| Field {
            place,
            name: if name.is_empty() { format!("column_{}", place + 1).into() } else { name.as_str().into() },
            kind: summary.kind(quoting),
            takes_empty_text: summary.takes_empty_text(),
            declared: summary.declared.is_some(),
            sum: 0.0,
        })
    };
    let fields: Vec<_> = columns.iter().zip(&summaries).enumerate().filter_map(field).collect();
    if layout.columns.is_empty() && lacks_header(&fields, &header, quoting) {
        return Err(Fault::at(header.line, "the first row has numbers where the names of columns should be")
            .help("add a header row above it"));
    }
    header::expect_distinct(fields.iter().map(|field| &*field.name), header.line)?;
    let decimal = layout.decimal.map_or_else(|| decimal_mark(&summaries, delimiter, quoting), Ok)?;
    Ok(Box::new(Table {
        rows: body()?,
        row: Row::default(),
        header,
        fields,
        decimal,
        quoting,
        footers,
        count: 0,
        done: false,
    }))
}

/// Summarises the columns as if the quoting were `assumed`, and finds what it really is.
fn overview(
    mut rows: Rows,
    header: &Row,
    columns: &[(String, Option<Column>)],
    assumed: Quoting,
) -> Result<Overview, Fault> {
    let mut summaries: Vec<_> = columns.iter().map(|(_, declared)| ColumnSummary::new(*declared)).collect();
    let mut signs = QuotingSigns::default();
    let mut note = |record: &Row| {
        signs.note(record);
        for (summary, cell) in summaries.iter_mut().zip(record.written()) {
            summary.note(cell, record.line, assumed);
        }
    };
    let mut finder = FooterFinder::new(header);
    let mut row = Row::default();
    while rows.read(&mut row)? {
        if !repeats(&row, header) && expect_shape(&row, header).is_ok() {
            finder.offer(&row, &mut note);
        }
    }
    Ok(Overview { summaries, quoting: signs.quoting(), footers: finder.finish() })
}

fn lacks_header(fields: &[Field], header: &Row, quoting: Quoting) -> bool {
    if quoting == Quoting::AllText {
        return header.written().any(|cell| !cell.is_quoted && is_number(cell.text) && !is_year(cell.text));
    }
    let numeric = || fields.iter().filter(|field| field.kind == Column::Number).map(|field| &*field.name);
    fields.iter().all(|field| is_number(&field.name)) || numeric().all(is_number) && !numeric().all(is_year)
}

fn is_year(name: &str) -> bool {
    name.parse().is_ok_and(|year: u16| (1900..=2100).contains(&year))
}

fn repeats(row: &Row, header: &Row) -> bool {
    (0..row.len().max(header.len())).all(|place| row.cell(place).eq_ignore_ascii_case(header.cell(place)))
}

fn expect_shape(row: &Row, header: &Row) -> Result<(), Fault> {
    let differs = |found: usize, wanted: usize| {
        let cells = if found == 1 { "cell" } else { "cells" };
        Fault::at(row.line, format!("the row has {found} {cells}, but the header has {wanted}"))
    };
    match &row.flaw {
        Some(flaw) => Err(flaw.clone()),
        None if row.len() == header.len() => Ok(()),
        None if row.extent() > header.len() => {
            Err(differs(row.extent(), header.len()).help("put quotes around a cell that holds the delimiter"))
        }
        None if row.len() < header.extent() => Err(differs(row.len(), header.extent())),
        None => Ok(()),
    }
}

impl Table {
    fn record(&mut self) -> Result<Record, Fault> {
        expect_shape(&self.row, &self.header)?;
        if self.footers.contains(&self.row.line) {
            let label = shown(self.row.cell(self.row.indent()));
            let message =
                format!("the row with {label} looks like a note or a total of those above, not a record");
            return Err(Fault::at(self.row.line, message)
                .help("remove the row; if it is a record, make it the first below the header"));
        }
        let mut entries = Vec::with_capacity(self.fields.len());
        let mut adds_up = false;
        for field in &mut self.fields {
            let cell = self.row.written_at(field.place);
            let value = field.value(cell, self.quoting, self.decimal).map_err(|why| {
                let message = format!("{} in column {} {why}", shown(cell.text), shown(&field.name));
                Fault { line: Some(self.row.line), message, help: field.help() }
            })?;
            if let Some(x) = value.as_f64().filter(|x| x.is_finite() && *x != 0.0) {
                adds_up |= (x - field.sum).abs() <= 1e-3 * x.abs() && !matches!(value, Value::Bool(_));
                field.sum += x;
            }
            entries.push((Value::Str(field.name.clone()), value));
        }
        if adds_up && self.count >= 2 && may_be_total(&self.row) {
            return Err(Fault::at(self.row.line, "the row is the total of those above, not a record")
                .help("remove the row, or give it another label if it is a record"));
        }
        self.count += 1;
        Ok(Record { line: self.row.line, value: Value::Dict(entries.into()) })
    }
}

impl Field {
    /// The error completes a sentence about the cell.
    fn value(&self, cell: Cell, quoting: Quoting, decimal: char) -> Result<Value, String> {
        let is_declared_text = self.declared && self.kind == Column::Text;
        if !is_declared_text && cell::is_error(cell.text.trim()) {
            return Err("is a spreadsheet's error".into());
        }
        let may_be_text = match self.kind {
            Column::Json => false,
            Column::Mixed if self.declared => cell::structure(cell.text).is_none(),
            _ => !self.declared,
        };
        if may_be_text && quoting.marks_as_text(cell) && (self.takes_empty_text || !cell.text.is_empty()) {
            return Ok(Value::str(cell.text));
        }
        cell::value(cell.text, self.kind, self.declared, decimal)
    }

    fn help(&self) -> Option<String> {
        let bare = self.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        let key = if bare {
            self.name.to_string()
        } else {
            covary_files::json::text(&Value::Str(self.name.clone()))
        };
        let help =
            format!("fix the cell, or declare the column as text with `columns = {{ {key} = \"text\" }}`");
        (!self.declared).then_some(help)
    }
}

impl Iterator for Table {
    type Item = Result<Record, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        // In a list of words, the header's word may well be one of them.
        let is_word_list = matches!(self.fields[..], [Field { kind: Column::Text, .. }]);
        while !self.done {
            match self.rows.read(&mut self.row) {
                Ok(true) if !is_word_list && repeats(&self.row, &self.header) => {}
                Ok(true) => return Some(self.record()),
                ended => {
                    self.done = true;
                    return ended.err().map(Err);
                }
            }
        }
        None
    }
}
