//! Works out a table's delimiter and header from its first rows.

use std::path::Path;

use super::header::{self, has_number, is_comment};
use super::number::is_number;
use super::rows::{Row, Rows};
use super::source::{MAX_BYTES, Source};
use super::{Fault, Layout};

const DELIMITERS: [u8; 4] = *b"|,;\t";
const SAMPLE_ROWS: usize = 200;

pub struct Dialect {
    /// None in a table of one column.
    pub delimiter: Option<u8>,
    pub header: Row,
}

/// The first rows, as one delimiter splits them.
struct Sample {
    delimiter: Option<u8>,
    rows: Vec<Row>,
    /// What ended it early.
    fault: Option<Fault>,
}

/// There is none if the file is empty. The `usual` delimiter breaks ties.
pub fn find(path: &Path, layout: &Layout, usual: u8) -> Result<Option<Dialect>, Fault> {
    let announced = announced(path)?;
    let given = layout.delimiter.or(announced);
    if given.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n".contains(&byte)) {
        return Err(Fault::new("the delimiter must be an ASCII character other than a quote or a line end"));
    }
    let take = |delimiter| Sample::take(path, delimiter, 1 + usize::from(announced.is_some()));
    let candidates = if given.is_some() { given.as_slice() } else { &DELIMITERS };
    let samples = candidates.iter().map(|byte| take(Some(*byte))).collect::<Result<Vec<_>, _>>()?;
    let best = samples
        .iter()
        .filter_map(|sample| Some((sample, sample.header(layout)?)))
        .max_by_key(|(sample, place)| sample.rank(*place, layout, usual));
    let alone = take(given)?;
    let is_complete = |row: &Row| header::matches(row, layout) == layout.columns.len();
    let named = alone.rows.iter().position(|row| !layout.columns.is_empty() && is_complete(row));
    let (sample, place) = match (best, named) {
        (Some((sample, place)), _) if is_complete(&sample.rows[place]) || named.is_none() => {
            if given.is_none() && layout.columns.is_empty() {
                sample.expect_no_prose(place)?;
            }
            (sample, place)
        }
        (_, Some(place)) => (&alone, place),
        _ => {
            // A fault this early may have hidden the header.
            let early = samples.iter().chain([&alone]).filter(|sample| sample.rows.len() <= 1);
            if let Some(fault) = early.filter_map(|sample| sample.fault.clone()).next() {
                return Err(fault);
            }
            if alone.rows.is_empty() || samples.iter().any(|sample| sample.rows.is_empty()) {
                return Ok(None);
            }
            let sample = samples.iter().find(|sample| sample.is_padded_column()).unwrap_or(&alone);
            (sample, header::alone(&sample.rows)?)
        }
    };
    let header = sample.rows[place].clone();
    match header.flaw {
        Some(flaw) => Err(flaw),
        None if !is_complete(&header) => {
            Err(sample.fault.clone().unwrap_or(header::lacking(&header, layout)))
        }
        None => Ok(Some(Dialect { delimiter: sample.delimiter, header })),
    }
}

/// Excel's `sep=;` line.
fn announced(path: &Path) -> Result<Option<u8>, Fault> {
    let mut line = Vec::new();
    Source::open(path)?.take_line(&mut line)?;
    let is_padding = |byte: &u8| DELIMITERS.contains(byte) || b"\" ".contains(byte);
    Ok(match line.strip_prefix(b"\"").unwrap_or(&line).split_at_checked(4) {
        Some((key, [byte, rest @ ..])) if key.eq_ignore_ascii_case(b"sep=") => {
            rest.iter().all(is_padding).then_some(*byte)
        }
        _ => None,
    })
}

impl Sample {
    fn take(path: &Path, delimiter: Option<u8>, line: usize) -> Result<Self, Fault> {
        let mut reader = Rows::open(path, delimiter, line)?;
        let mut sample = Self { delimiter, rows: Vec::new(), fault: None };
        let mut size = 0;
        while sample.rows.len() < SAMPLE_ROWS && size <= MAX_BYTES {
            let mut row = Row::default();
            match reader.read(&mut row) {
                Ok(true) => size += row.size(),
                ended => return Ok(Self { fault: ended.err(), ..sample }),
            }
            sample.rows.push(row);
        }
        Ok(sample)
    }

    /// The place of the header, if the delimiter makes a table of several columns.
    fn header(&self, layout: &Layout) -> Option<usize> {
        let likely = header::among_many(&self.rows).filter(|place| self.is_table(*place));
        let named = (0..self.rows.len()).filter(|place| self.rows[*place].len() > 1).rev();
        let matches = |place: &usize| header::matches(&self.rows[*place], layout);
        named.filter(|place| matches(place) > 0).chain(likely).max_by_key(matches)
    }

    /// The rows above `place` that have no delimiter, and so could be the start of a single column.
    fn bare_titles(&self, place: usize) -> impl Iterator<Item = &Row> {
        self.rows[..place].iter().filter(|row| row.len() == 1 && !is_comment(row))
    }

    /// How many rows below a header have its width, and how many do not.
    fn agreement(&self, place: usize) -> (usize, usize) {
        let header = &self.rows[place];
        let body = &self.rows[place + 1..];
        let fits =
            |row: &&Row| row.flaw.is_none() && row.len() >= header.extent() && row.extent() <= header.len();
        let fitting = body.iter().filter(fits).count();
        (fitting, body.len() - fitting)
    }

    fn is_table(&self, place: usize) -> bool {
        let header = &self.rows[place];
        let titles = self.bare_titles(place).count();
        let (fitting, others) = self.agreement(place);
        let split_number = header.cells().all(is_number) || header.len() == 2 && has_number(header);
        titles == 0 || fitting >= others && fitting + 1 >= titles && !split_number
    }

    fn is_padded_column(&self) -> bool {
        self.rows.iter().all(|row| row.filled().count() == 1 && (row.len() > 1 || is_comment(row)))
    }

    fn rank(&self, place: usize, layout: &Layout, usual: u8) -> impl Ord {
        let header = &self.rows[place];
        let (fitting, others) = self.agreement(place);
        // Names often have commas, but hardly ever semicolons or tabs.
        let clean = header.flaw.is_none()
            && (self.delimiter == Some(b'\t')
                || header.starts_quoted()
                || !header.cells().any(|cell| cell.contains([';', '\t'])));
        let agreement = fitting.cast_signed() - others.cast_signed();
        (header::matches(header, layout), clean, agreement, self.delimiter == Some(usual), header.len())
    }

    /// A title right above a table of text is also a header above sentences with commas.
    fn expect_no_prose(&self, place: usize) -> Result<(), Fault> {
        let (header, Some(title)) = (&self.rows[place], self.bare_titles(place).next()) else {
            return Ok(());
        };
        let doubtful = title.line + place >= header.line
            && (header.spaced || !title.cell(0).contains(' '))
            && self.delimiter != Some(b'\t')
            && !self.rows[place..].iter().any(has_number);
        if doubtful { Err(header::title_or_header(title, "put the cells in quotes")) } else { Ok(()) }
    }
}
