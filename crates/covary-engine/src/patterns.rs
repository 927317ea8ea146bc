//! The patterns of `--only`, `exclude` and `--allow`.

use globset::{GlobBuilder, GlobMatcher};

/// It matches whole parts of a target's dotted id, or its file, or a folder above that. `*` stands for any text, and
/// `?` for one character.
pub struct Pattern {
    text: String,
    glob: Option<GlobMatcher>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let mut pattern = Self { text: text.into(), glob: None };
        if text.contains(['*', '?']) {
            let glob = globset::escape(pattern.path()).replace("[*]", "*").replace("[?]", "?");
            let glob = GlobBuilder::new(&glob).backslash_escape(false).build();
            pattern.glob = glob.ok().map(|glob| glob.compile_matcher());
        }
        pattern
    }

    fn path(&self) -> &str {
        self.text.trim_start_matches("./").trim_end_matches('/')
    }

    pub fn matches(&self, id: &str, file: &str) -> bool {
        if let Some(glob) = &self.glob {
            let tails = id.match_indices('.').map(|(dot, _)| &id[dot + 1..]);
            return tails.chain([id, file]).any(|text| glob.is_match(text));
        }
        let path = self.path();
        let names_id = format!(".{id}.").contains(&format!(".{}.", self.text));
        let names_file =
            file == path || file.ends_with(&format!("/{path}")) || file.starts_with(&format!("{path}/"));
        !file.is_empty() && (names_id || names_file)
    }
}

pub struct Patterns(Vec<Pattern>);

impl Patterns {
    pub fn new(texts: &[String]) -> Self {
        Self(texts.iter().map(|text| Pattern::new(text)).collect())
    }

    pub fn any_matches(&self, id: &str, file: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(id, file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_pattern_matches() {
        let table = [
            ("total", true),
            ("Cart.total", true),
            ("shop.cart", true),
            ("tot", false),
            ("shop.total", false),
            ("cart.py", true),
            ("./src/", true),
            ("shop", true),
            ("art.py", false),
            ("tot*", true),
            ("*.t?tal", true),
            ("src/*.py", true),
            ("src/**/cart.py", true),
            ("total?", false),
            ("[t]*", false),
            ("{total,sum}*", false),
        ];
        for (text, expected) in table {
            assert_eq!(
                Pattern::new(text).matches("shop.cart.Cart.total", "src/shop/cart.py"),
                expected,
                "{text}"
            );
        }
    }
}
