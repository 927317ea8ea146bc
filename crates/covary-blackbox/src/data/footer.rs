//! Tells totals and notes from records, by how they differ from the records above them.

use std::collections::{BTreeSet, VecDeque};

use super::number::is_number;
use super::rows::Row;

/// A longer run of odd rows is data.
const MAX_FOOTER_ROWS: usize = 20;
/// The first words of a row that sums up others, and of one that says something about the table.
const SUMMARIES: [&str; 15] = [
    "total", "totals", "subtotal", "grand", "overall", "sum", "average", "avg", "mean", "median", "count",
    "summe", "gesamt", "totale", "totaal",
];
const NOTES: [&str; 8] = ["source", "note", "notes", "generated", "exported", "printed", "page", "end"];

/// Holds back each odd row until a record follows it. Those that are left at the end are the footer.
pub struct FooterFinder {
    records: usize,
    last_line: usize,
    /// By column, whether every record has filled it.
    always_filled: Vec<bool>,
    /// Oddities that the records have too, and which therefore mean nothing.
    has_gaps: bool,
    has_lone_cells: bool,
    has_remarks: bool,
    held: VecDeque<Row>,
    subtotals: BTreeSet<usize>,
}

impl FooterFinder {
    pub fn new(header: &Row) -> Self {
        Self {
            records: 0,
            last_line: header.last_line,
            always_filled: vec![true; header.len()],
            has_gaps: false,
            has_lone_cells: false,
            has_remarks: false,
            held: VecDeque::new(),
            subtotals: BTreeSet::new(),
        }
    }

    /// Gives `take` the rows that are now known to be records.
    pub fn offer(&mut self, row: &Row, take: &mut impl FnMut(&Row)) {
        if self.is_subtotal(row) {
            self.subtotals.insert(row.line);
            return;
        }
        let is_odd = self.is_odd(row);
        if !is_odd || self.held.len() == MAX_FOOTER_ROWS {
            while let Some(record) = self.held.pop_front() {
                self.learn(&record);
                take(&record);
            }
        }
        if is_odd {
            self.held.push_back(row.clone());
        } else {
            self.learn(row);
            take(row);
        }
    }

    /// The lines of the rows that are no records.
    pub fn finish(mut self) -> BTreeSet<usize> {
        self.subtotals.extend(self.held.iter().map(|row| row.line));
        self.subtotals
    }

    fn learn(&mut self, record: &Row) {
        self.has_gaps |= self.records > 0 && self.is_set_apart(record);
        self.has_lone_cells |= record.filled().count() == 1;
        self.has_remarks = self.has_remarks || is_remark(label(record));
        for (place, is_filled) in self.always_filled.iter_mut().enumerate() {
            *is_filled &= !record.cell(place).is_empty();
        }
        self.records += 1;
        self.last_line = record.last_line;
    }

    fn is_set_apart(&self, row: &Row) -> bool {
        row.line > self.last_line + 1
    }

    /// How many cells it leaves empty that every record fills.
    fn lacking(&self, row: &Row) -> usize {
        let is_lacking = |(place, is_usual): &(usize, &bool)| **is_usual && row.cell(*place).is_empty();
        self.always_filled.iter().enumerate().filter(is_lacking).count()
    }

    fn is_subtotal(&self, row: &Row) -> bool {
        self.records > 0 && self.lacking(row) > 0 && is_summary(row)
    }

    fn is_odd(&self, row: &Row) -> bool {
        if self.records == 0 || is_number(label(row)) {
            return self.records > 0 && self.is_unlabelled_total(row);
        }
        let follows_gap = self.is_set_apart(row) && !self.has_gaps;
        let is_new_remark = !self.has_remarks && is_remark(label(row));
        if self.always_filled.len() == 1 {
            return self.records > 1 && (is_new_remark || follows_gap && label(row).contains(' '));
        }
        let filled = row.filled().count();
        let lacking = self.lacking(row);
        let is_sparse = filled == 1 && !self.has_lone_cells || lacking > filled;
        is_sparse
            || (lacking > 0 || filled == 1) && (follows_gap || is_new_remark)
            || self.records > 1 && filled > 1 && is_summary(row)
    }

    /// Sums below their columns, with nothing where the records have their names.
    fn is_unlabelled_total(&self, row: &Row) -> bool {
        self.records > 1 && self.always_filled[0] && row.indent() > 0 && row.filled().all(is_number)
    }
}

/// Whether it starts as a total's row does, as `Total revenue` and also `Total Recall` do.
pub fn may_be_total(row: &Row) -> bool {
    starts_with_one_of(label(row), &["total", "totals", "subtotal"]) || is_summary_label(label(row))
}

fn label(row: &Row) -> &str {
    row.cell(row.indent())
}

fn starts_with_one_of(text: &str, words: &[&str]) -> bool {
    let first = text.split([' ', ':']).next().unwrap_or_default();
    words.iter().any(|word| first.eq_ignore_ascii_case(word))
}

/// Such as `Grand total`, `Average:` or `Total (3 rows)`.
fn is_summary_label(text: &str) -> bool {
    let name = text.split(['(', ':']).next().unwrap_or_default();
    !name.is_empty() && name.split_whitespace().all(|word| starts_with_one_of(word, &SUMMARIES))
}

/// Such a label, with nothing but figures beside it.
fn is_summary(row: &Row) -> bool {
    let is_figure = |cell: &str| is_number(cell.trim_end_matches('%')) || cell == "-";
    is_summary_label(label(row)) && row.filled().skip(1).all(is_figure)
}

/// Such as `Source: the registry`, `* estimated` or `(3 rows)`. A word alone may be an item of a list.
fn is_remark(text: &str) -> bool {
    let is_phrase = text.contains([' ', ':']);
    is_phrase
        && (text.starts_with(['#', '*', '(', '©'])
            || text.ends_with(':')
            || starts_with_one_of(text, &NOTES)
            || starts_with_one_of(text, &SUMMARIES))
}
