//! What a language needs in order to write tests.

use std::collections::BTreeSet;

use super::Case;
use crate::names::words;

/// After a comment mark, the first line of every file. It tells these from files that must not be overwritten.
pub const HEADER: &str = "Written by `covary export` from covary-relations/. Another export replaces it.";
const MAX_NAME: usize = 72;
const COMMENT_WIDTH: usize = 88;

/// The error says why it cannot be written, as the end of a sentence.
pub type Written<T = String> = Result<T, String>;

pub fn lacks<T>(what: impl std::fmt::Display) -> Written<T> {
    Err(format!("it needs {what}, which the exported code lacks"))
}

/// One way to write a case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statement {
    pub text: String,
    /// Lines that must come first, such as imports.
    pub needs: BTreeSet<String>,
    /// Code that is tried with it and not written, and fails if the text does not mean what the law does.
    pub proviso: String,
}

pub struct Test {
    /// Lower-case words of ASCII, joined by underscores.
    pub name: String,
    /// The dotted path of the relation's target.
    pub target: String,
    remarks: Vec<String>,
    pub statements: Vec<Statement>,
}

pub trait Dialect: Sync {
    /// The ways to write it, plainest first. The first that passes on the code as it is gets used.
    fn spell(&self, case: &Case) -> Written<Vec<Statement>>;

    /// Each file's name and text.
    fn files(&self, tests: &[Test]) -> Vec<(String, String)>;
}

impl Test {
    pub fn new(name: String, target: &str, remarks: &[String], statements: Vec<Statement>) -> Self {
        // Whatever could end a comment's line, or hide part of it, becomes a space.
        let is_plain = |letter: char| letter.is_ascii_graphic() || letter.escape_debug().len() == 1;
        let line =
            |text: &String| text.chars().map(|letter| if is_plain(letter) { letter } else { ' ' }).collect();
        Self { name, target: target.into(), remarks: remarks.iter().map(line).collect(), statements }
    }

    /// Its law as comments, each line after `mark`.
    pub fn comments(&self, mark: &str) -> String {
        let mut lines: Vec<String> = Vec::new();
        for remark in &self.remarks {
            lines.push(mark.into());
            for word in remark.trim_end().split(' ') {
                let width = lines.last().map_or(0, |line| line.chars().count());
                if width > mark.len() && width + word.chars().count() >= COMMENT_WIDTH {
                    lines.push(format!("{mark}  "));
                }
                lines.last_mut().into_iter().for_each(|line| *line += &format!(" {word}"));
            }
        }
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }

    pub fn needs(&self) -> BTreeSet<&str> {
        self.statements.iter().flat_map(|statement| &statement.needs).map(String::as_str).collect()
    }
}

/// A name that is not among those `taken`, and is added to them.
pub fn test_name(target: &str, relation: &str, taken: &mut BTreeSet<String>) -> String {
    let spaced = format!("{target} {relation}").replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let mut name = String::new();
    for word in words(&spaced) {
        if name.len() + word.len() > MAX_NAME {
            break;
        }
        name = if name.is_empty() { word } else { format!("{name}_{word}") };
    }
    // One word could be a keyword.
    if !name.contains('_') || !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        name = format!("relation_{name}");
    }
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or(name)
}
