//! What the cells of each column add up to: its type, and the file's decimal mark.

use super::number::{self, Number};
use super::quoting::Quoting;
use super::rows::Cell;
use super::{Column, Fault, cell, shown};

/// A cell and its line.
type Witness = Option<(usize, String)>;

#[derive(Default)]
pub struct ColumnSummary {
    pub declared: Option<Column>,
    pub used: bool,
    /// The cells that quotes mark as text, and those of them that are a JSON list or object.
    marked: usize,
    marked_structures: usize,
    /// The other cells that have a value.
    present: usize,
    flags: usize,
    numbers: usize,
    structures: usize,
    has_codes: bool,
    point: Witness,
    comma: Witness,
    /// Like `1.234`.
    unsure_point: Witness,
    /// Like `1,234`.
    unsure_comma: Witness,
}

impl ColumnSummary {
    pub fn new(declared: Option<Column>) -> Self {
        Self { declared, ..Self::default() }
    }

    pub fn note(&mut self, written: Cell, line: usize, quoting: Quoting) {
        let cell = written.text.trim();
        self.used |= !cell.is_empty();
        let is_settled = matches!(self.declared, Some(Column::Text | Column::Flag | Column::Json));
        if is_settled || cell.is_empty() || cell::is_error(cell) {
            return;
        }
        if quoting.marks_as_text(written) && self.declared != Some(Column::Number) {
            self.marked += 1;
            self.marked_structures += usize::from(cell::structure(cell).is_some());
            return;
        }
        if cell::is_missing(cell) {
            return;
        }
        self.present += 1;
        let digits = self.declared.and(cell::percentage(cell)).unwrap_or(cell);
        let by_point = Number::parse(digits, '.');
        let by_comma = Number::parse(digits, ',');
        let witness = match (&by_point, &by_comma) {
            (None, None) => {
                self.numbers += usize::from(number::named(cell).is_some());
                self.flags += usize::from(cell::flag(cell).is_some());
                self.structures += usize::from(self.declared.is_none() && cell::structure(cell).is_some());
                return;
            }
            (Some(code), _) | (_, Some(code)) if code.has_leading_zero() => {
                self.has_codes = true;
                return;
            }
            (Some(_), None) => Some(&mut self.point),
            (None, Some(_)) => Some(&mut self.comma),
            (Some(number), _) if number.has_fraction() => Some(&mut self.unsure_point),
            (_, Some(number)) => number.has_fraction().then_some(&mut self.unsure_comma),
        };
        self.numbers += 1;
        if let Some(witness @ None) = witness {
            *witness = Some((line, shown(cell)));
        }
    }

    /// The type of the cells that quotes do not mark as text. A column of JSON has no such marks.
    pub fn kind(&self, quoting: Quoting) -> Column {
        let is_most = |count: usize| 2 * count > self.present;
        let is_json =
            self.marked_structures == self.marked && (self.present == 0 || is_most(self.structures));
        match self.declared {
            Some(kind) => kind,
            None if self.present + self.marked == 0 => Column::Mixed,
            None if is_json => Column::Json,
            None if self.has_codes => Column::Text,
            None if quoting == Quoting::AllText => Column::Mixed,
            None if is_most(self.flags) => Column::Flag,
            None if is_most(self.numbers) => Column::Number,
            None => Column::Text,
        }
    }

    /// Whether `""` is empty text. Among numbers it is how some programs write a missing one.
    pub fn takes_empty_text(&self) -> bool {
        self.marked > 0 || self.present == 0
    }
}

pub fn decimal_mark(
    summaries: &[ColumnSummary],
    delimiter: Option<u8>,
    quoting: Quoting,
) -> Result<char, Fault> {
    let first = |witness: fn(&ColumnSummary) -> &Witness| {
        let numeric = summaries
            .iter()
            .filter(|summary| matches!(summary.kind(quoting), Column::Number | Column::Mixed));
        numeric.filter_map(|summary| witness(summary).as_ref()).min()
    };
    let choose = "give the decimal mark, `,` or `.`: `decimal = \",\"` for a target, `--decimal ,` for audit";
    match (first(|summary| &summary.point), first(|summary| &summary.comma)) {
        (Some(point), Some(comma)) => {
            let (earlier, other) = point.min(comma);
            let (line, cell) = point.max(comma);
            Err(Fault::at(*line, format!("{cell} has another decimal mark than {other} on line {earlier}"))
                .help(format!("write them alike, declare a column as text, or {choose}")))
        }
        (Some(_), None) => Ok('.'),
        (None, Some(_)) => Ok(','),
        (None, None) => {
            let point = first(|summary| &summary.unsure_point).filter(|_| delimiter == Some(b';'));
            match first(|summary| &summary.unsure_comma).or(point) {
                Some((line, cell)) => {
                    let message = format!("{cell} may have a decimal mark or a thousands separator");
                    Err(Fault::at(*line, message).help(choose))
                }
                None => Ok('.'),
            }
        }
    }
}
