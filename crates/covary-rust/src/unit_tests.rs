//! Tells the `#[test]` functions of a file from all that they share, so that an edit to one concerns only that one.

use std::ops::Range;

use covary_core::names::identifiers;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

#[derive(Default)]
pub struct UnitTests {
    /// The name and the text of each that nothing else in the file mentions.
    pub tests: Vec<(String, String)>,
    pub rest: String,
}

impl UnitTests {
    pub fn of(text: &str) -> Self {
        let mut found = Vec::new();
        if text.contains("test]") {
            gather(text.parse().unwrap_or_default(), &mut found);
        }
        let mut counts = std::collections::HashMap::<&str, usize>::new();
        identifiers(text)
            .filter(|_| !found.is_empty())
            .for_each(|word| *counts.entry(word).or_default() += 1);
        let defined = |name: &str| found.iter().filter(|(other, _)| other == name).count();
        let mut own = Self::default();
        let mut cursor = 0;
        for (name, bytes) in
            found.iter().filter(|(name, _)| counts.get(name.as_str()) == Some(&defined(name)))
        {
            let Some((before, test)) = text.get(cursor..bytes.start).zip(text.get(bytes.clone())) else {
                continue;
            };
            own.rest += before.trim_end();
            own.tests.push((name.clone(), test.into()));
            cursor = bytes.end;
        }
        own.rest += &text[cursor..];
        own
    }
}

/// It looks into modules, and not into macros or functions.
fn gather(tokens: TokenStream, found: &mut Vec<(String, Range<usize>)>) {
    let mut item: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let after = |word: &str| {
            item.windows(2).find(|pair| pair[0].to_string() == word).map(|pair| pair[1].to_string())
        };
        match &token {
            TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => {
                let is_test = item.iter().any(|own| matches!(own, TokenTree::Group(group) if group.stream().to_string().split(' ').next_back() == Some("test")));
                if after("mod").is_some() {
                    gather(body.stream(), found);
                } else if let Some(name) = after("fn").filter(|_| is_test) {
                    found.push((name, item[0].span().byte_range().start..body.span().byte_range().end));
                }
                item.clear();
            }
            TokenTree::Punct(mark) if mark.as_char() == ';' => item.clear(),
            _ => item.push(token),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_that_another_calls_is_shared() {
        let own =
            UnitTests::of("mod t { fn h() {} #[test] #[should_panic] fn a() { b() } #[test] fn b() {} }");
        assert_eq!(own.tests, [("a".into(), "#[test] #[should_panic] fn a() { b() }".into())]);
        assert_eq!(own.rest, "mod t { fn h() {} #[test] fn b() {} }");
    }
}
