//! Finds the header among a table's first rows, and names the columns.

use rustc_hash::FxHashSet;

use super::number::is_number;
use super::rows::Row;
use super::{Column, Fault, Layout, same_name, shown};

pub fn name(cell: &str) -> &str {
    cell.trim()
}

pub fn has_number(row: &Row) -> bool {
    row.cells().any(is_number)
}

pub fn is_comment(row: &Row) -> bool {
    !row.starts_quoted() && row.cell(0).starts_with('#')
}

/// How many of the layout's columns the row names.
pub fn matches(row: &Row, layout: &Layout) -> usize {
    layout.columns.iter().filter(|(wanted, _)| row.cells().any(|cell| same_name(name(cell), wanted))).count()
}

/// The place of the header, if there are several columns.
pub fn among_many(rows: &[Row]) -> Option<usize> {
    (0..rows.len()).find(|place| !is_title(&rows[*place], &rows[place + 1..]))
}

fn is_title(row: &Row, below: &[Row]) -> bool {
    let next = below.first();
    if is_comment(row) {
        // `#` and `#id` are names, and so is `# of items` right above numbers.
        let heads = |next: &Row| {
            !is_comment(next)
                && next.len() == row.len()
                && (!row.cell(0).starts_with("# ") || has_number(next))
        };
        return row.filled().count() < 2 || !next.is_some_and(heads);
    }
    if row.filled().count() < 2 {
        // One name beside an unnamed index is a header.
        return next.is_none_or(|next| next.indent() >= row.indent() || next.extent() > row.extent());
    }
    // A note such as `Exported,May 2024` is narrower than the table, whose own header is still to come.
    let mut extents: Vec<usize> = below.iter().map(Row::extent).collect();
    extents.sort_unstable();
    let Some(&usual) = extents.get(extents.len().saturating_sub(1) / 2) else { return false };
    let Some(wide) = below.iter().position(|row| row.extent() >= usual) else { return false };
    let set_apart = below[wide].line > row.line + wide + 1;
    row.extent() < usual
        && !has_number(&below[wide])
        && (set_apart || below.get(wide + 1).is_some_and(has_number))
}

/// The place of the header, if there is one column.
pub fn alone(rows: &[Row]) -> Result<usize, Fault> {
    let start = rows.iter().position(|row| !is_comment(row)).unwrap_or(0);
    match &rows[start..] {
        [first, second, third, ..]
            if second.line > first.line + 1 && third.line == second.line + 1 && !has_number(second) =>
        {
            if has_number(third) {
                Ok(start + 1)
            } else {
                Err(title_or_header(first, "remove the empty row below it"))
            }
        }
        _ => Ok(start),
    }
}

pub fn title_or_header(row: &Row, otherwise: &str) -> Fault {
    let cell = shown(row.cell(row.indent()));
    Fault::at(row.line, format!("{cell} may be a title, or the header of a single column"))
        .help(format!("if it is a title, remove it; if not, {otherwise}"))
}

pub fn lacking(header: &Row, layout: &Layout) -> Fault {
    let is_absent = |wanted: &&String| !header.cells().any(|cell| same_name(name(cell), wanted));
    let absent: Vec<_> =
        layout.columns.iter().map(|(name, _)| name).filter(is_absent).map(|name| shown(name)).collect();
    let mut found: Vec<_> = header.filled().take(31).map(shown).collect();
    if let Some(last) = found.get_mut(30) {
        *last = "...".into();
    }
    Fault::at(header.line, format!("no column is named {}; found {}", absent.join(" or "), found.join(", ")))
}

/// Each column's name, which may be empty, and its declared type.
pub fn columns(header: &Row, layout: &Layout) -> Vec<(String, Option<Column>)> {
    let column = |cell| match layout.columns.iter().find(|(wanted, _)| same_name(cell, wanted)) {
        Some((wanted, kind)) => (wanted.clone(), Some(*kind)),
        None => (cell.to_owned(), None),
    };
    header.cells().map(name).map(column).collect()
}

pub fn expect_distinct<'a>(mut names: impl Iterator<Item = &'a str>, line: usize) -> Result<(), Fault> {
    let mut seen = FxHashSet::default();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => {
            Err(Fault::at(line, format!("two columns are named {}", shown(name))).help("rename one"))
        }
        None => Ok(()),
    }
}
