//! One change to a file's text.

use covary_core::mutation::{Diagnosis, Operator};
use ruff_text_size::TextRange;

/// The expression or statement that a mutant stands in for when the file is instrumented.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub range: TextRange,
    pub is_statement: bool,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub operator: Operator,
    /// It lies within the site.
    pub range: TextRange,
    pub replacement: String,
    pub site: Site,
    pub gap: Diagnosis,
    pub proof: Option<&'static str>,
}

impl Edit {
    pub fn new(
        operator: Operator,
        site: TextRange,
        range: TextRange,
        replacement: impl Into<String>,
    ) -> Self {
        let gap = match operator {
            Operator::ConditionalBoundary => Diagnosis::Boundary,
            Operator::ConstantReplacement | Operator::Regex => Diagnosis::Constant,
            _ => Diagnosis::AssertionGap,
        };
        let site = Site { range: site, is_statement: false };
        Self { operator, range, replacement: replacement.into(), site, gap, proof: None }
    }

    pub fn whole(operator: Operator, range: TextRange, replacement: impl Into<String>) -> Self {
        Self::new(operator, range, range, replacement)
    }

    pub fn removal(operator: Operator, statement: TextRange) -> Self {
        Self {
            site: Site { range: statement, is_statement: true },
            ..Self::whole(operator, statement, "pass")
        }
    }

    pub fn proven(self, proof: Option<&'static str>) -> Self {
        Self { proof: self.proof.or(proof), ..self }
    }

    /// Keeps the replacement from running into a word beside it, as in `return"a"`.
    pub fn spaced(mut self, text: &str) -> Self {
        let is_word =
            |letter: Option<char>| letter.is_some_and(|letter| letter.is_alphanumeric() || letter == '_');
        if self.operator != Operator::Regex {
            if is_word(text[..self.range.start().into()].chars().next_back())
                && is_word(self.replacement.chars().next())
            {
                self.replacement.insert(0, ' ');
            }
            if is_word(text[self.range.end().into()..].chars().next())
                && is_word(self.replacement.chars().next_back())
            {
                self.replacement.push(' ');
            }
        }
        self
    }

    /// The site's text with this edit made.
    pub fn arm(&self, text: &str) -> String {
        let before = TextRange::new(self.site.range.start(), self.range.start());
        let after = TextRange::new(self.range.end(), self.site.range.end());
        [&text[before], &self.replacement, &text[after]].concat()
    }
}
