//! What the quotes in a table mean. Most programs quote every cell, or only those that need it. Others quote text,
//! and then `"1.10"` is no number.

use super::cell;
use super::rows::{Cell, Row};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    /// They say nothing about a cell's type.
    Neutral,
    /// Some text is quoted without need, and other text is bare.
    SomeText,
    /// All text is quoted, and nothing else is.
    AllText,
}

impl Quoting {
    pub fn marks_as_text(self, cell: Cell) -> bool {
        match self {
            Self::Neutral => false,
            Self::SomeText => is_quoted_by_choice(cell),
            Self::AllText => cell.is_quoted,
        }
    }
}

/// What the records so far show of the quoting.
#[derive(Default)]
pub struct QuotingSigns {
    /// Quotes are a choice only if a row has both kinds of cell. Otherwise two programs may have written the file.
    is_selective: bool,
    has_bare_text: bool,
    /// In a table of one column, whether there is a cell that is quoted by choice, and one that is bare.
    lone_cells: (bool, bool),
}

impl QuotingSigns {
    pub fn note(&mut self, row: &Row) {
        let bare = || row.written().filter(|cell| !cell.is_quoted && !cell::is_missing(cell.text));
        let mut found = (row.written().any(is_quoted_by_choice), bare().next().is_some());
        if row.len() == 1 {
            self.lone_cells = (self.lone_cells.0 || found.0, self.lone_cells.1 || found.1);
            found = self.lone_cells;
        }
        self.is_selective |= found == (true, true);
        self.has_bare_text = self.has_bare_text || bare().any(|cell| cell::is_plain_text(cell.text));
    }

    pub fn quoting(&self) -> Quoting {
        match (self.is_selective, self.has_bare_text) {
            (false, _) => Quoting::Neutral,
            (true, true) => Quoting::SomeText,
            (true, false) => Quoting::AllText,
        }
    }
}

/// Whether it has nothing for which some program that quotes sparingly would quote it.
fn is_quoted_by_choice(cell: Cell) -> bool {
    let needs_quotes = |letter: char| letter.is_whitespace() || ",;|\"".contains(letter);
    cell.is_quoted && !cell.text.is_empty() && !cell.text.contains(needs_quotes)
}
