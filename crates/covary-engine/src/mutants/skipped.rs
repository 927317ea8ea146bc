//! The mutants that lie in a call which `skip_calls` names. Calls look alike in every language.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use covary_core::mutation::Inventory;
use regex::bytes::Regex;

use crate::patterns::Patterns;
use crate::project::Project;

/// Texts and comments, which are passed over; the start of a call; and any other bracket.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?sx-u) """.*?""" | '{3}.*?'{3} | "(?:[^"\\]|\\.)*" | '(?:[^'\\\n]|\\.)*' | (?:\#|\n\s*//)\ [^\n]*
        | (?P<keyword>\b(?:def|fn)\s+)? (?P<name>\w[\w.:]*)!?\( | [()]"#,
    )
    .expect("the pattern is fixed and valid")
});

/// Their ids.
pub fn in_calls(inventory: &Inventory, project: &Project) -> BTreeSet<String> {
    let patterns = Patterns::new(&project.settings.skip_calls);
    let mut by_file = BTreeMap::new();
    let entries =
        inventory.mutants.iter().map(|own| &own.entry).filter(|_| !project.settings.skip_calls.is_empty());
    let is_skipped = |entry: &&covary_core::mutation::MutantEntry| {
        let read = || calls(&std::fs::read(project.folder.join(&entry.file)).unwrap_or_default(), &patterns);
        // A statement that is only the call ends one byte later if it has a semicolon.
        by_file
            .entry(entry.file.clone())
            .or_insert_with(read)
            .iter()
            .any(|call| call.start <= entry.start && entry.end <= call.end + 1)
    };
    entries.filter(is_skipped).map(|entry| entry.id.clone()).collect()
}

fn calls(text: &[u8], patterns: &Patterns) -> Vec<Range<usize>> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for token in TOKEN.captures_iter(text) {
        let whole = token.get_match();
        match (token.name("name"), whole.as_bytes()) {
            (Some(name), _) => {
                let path = String::from_utf8_lossy(name.as_bytes()).replace("::", ".");
                let is_named = token.name("keyword").is_none() && patterns.any_matches(&path, "-");
                open.push(is_named.then_some(name.start()));
            }
            (_, b"(") => open.push(None),
            (_, b")") => found.extend(open.pop().flatten().map(|start| start..whole.end())),
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_found_by_any_part_of_their_name() {
        let table = [
            ("track", "a = self.stats.track(f(1), ')')  # track(", "self.stats.track(f(1), ')')"),
            ("stats.*", "g(stats::count!(\"(\", 2));", "stats::count!(\"(\", 2)"),
            ("track", "def track(a=1): tracker(2)", ""),
        ];
        for (pattern, text, expected) in table {
            let found = calls(text.as_bytes(), &Patterns::new(&[pattern.into()]));
            assert_eq!(String::from_iter(found.into_iter().map(|own| &text[own])), expected);
        }
    }
}
