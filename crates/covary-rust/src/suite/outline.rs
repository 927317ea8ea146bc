//! Tells the tests in a woven file from the code that they test.

use std::ops::{Range, RangeInclusive};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

#[derive(Default)]
pub struct Outline {
    /// The lines of items under `#[test]` or `#[cfg(test)]`.
    pub tests: Vec<RangeInclusive<usize>>,
    /// The bodies of the functions that report being entered.
    units: Vec<Range<usize>>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let mut outline = Self::default();
        outline.scan(text.parse().unwrap_or_default(), text);
        outline
    }

    /// The text whose changes no record of the units that ran would show.
    pub fn remainder(&self, text: &str) -> String {
        let starts = [0].into_iter().chain(self.units.iter().map(|unit| unit.end));
        let ends = self.units.iter().map(|unit| unit.start).chain([text.len()]);
        starts.zip(ends).filter_map(|(start, end)| text.get(start..end)).collect::<Vec<_>>().join("{}")
    }

    fn scan(&mut self, tokens: TokenStream, text: &str) {
        let mut is_test = false;
        let mut is_function = false;
        for token in tokens {
            match token {
                TokenTree::Ident(word) => is_function |= word == "fn",
                TokenTree::Punct(mark) if mark.as_char() == ';' => (is_test, is_function) = (false, false),
                TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => {
                    is_test |= has_word(group.stream(), "test")
                        && !["not", "cfg_attr", "any", "doc"]
                            .iter()
                            .any(|word| has_word(group.stream(), word));
                }
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    let span = group.span();
                    if is_test {
                        self.tests.push(span.start().line..=span.end().line);
                    } else if !is_function {
                        self.scan(group.stream(), text);
                    } else if text.get(span.byte_range()).is_some_and(|body| body.contains("__covary::enter"))
                    {
                        self.units.push(span.byte_range());
                    }
                    is_test = false;
                    is_function = false;
                }
                _ => {}
            }
        }
    }
}

fn has_word(tokens: TokenStream, wanted: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == wanted,
        TokenTree::Group(group) => has_word(group.stream(), wanted),
        _ => false,
    })
}
