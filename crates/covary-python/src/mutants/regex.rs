//! Small changes to a regular expression, made on its text as it is written in the source.

use std::ops::Range;

/// Python's own escapes, which stand for one character before the pattern is read.
const STRING_ESCAPES: &str = "\n\r'\"abfnrtvxNuU01234567";

/// Whether a raw string that no call shows to be a pattern looks like one.
pub fn is_likely(text: &str) -> bool {
    ["\\d", "\\w", "\\s", "\\b", "(?", ".*", ".+", "]+", "]*", "[^"].iter().any(|sign| text.contains(sign))
        || text.starts_with('^')
        || text.ends_with('$')
}

/// The characters that the regex engine would see, each with its bytes in `written`.
fn letters(written: &str, is_raw: bool) -> Vec<(char, Range<usize>)> {
    let mut all = Vec::new();
    let mut rest = written.char_indices().peekable();
    while let Some((at, letter)) = rest.next() {
        let escaped = rest.next_if(|(_, next)| {
            !is_raw && letter == '\\' && (*next == '\\' || STRING_ESCAPES.contains(*next))
        });
        all.push(match escaped {
            Some((_, '\\')) => ('\\', at..at + 2),
            Some((_, 'N')) => {
                ('a', at..rest.find(|(_, next)| *next == '}').map_or(written.len(), |(end, _)| end + 1))
            }
            Some(_) => ('a', at..at + 2),
            None => (letter, at..at + letter.len_utf8()),
        });
    }
    all
}

/// Each edit is some bytes of `written`, and what to put in their place.
pub fn edits(written: &str, is_raw: bool, is_verbose: bool) -> Vec<(Range<usize>, String)> {
    let letters = letters(written, is_raw);
    let at = |place: usize| letters.get(place).map_or('\0', |(letter, _)| *letter);
    let span = |from: usize, to: usize| letters[from].1.start..letters[to].1.end;
    let is_verbose = is_verbose || written.starts_with("(?x");
    let mut found = Vec::new();
    let mut place = 0;
    let mut in_class = false;
    while place < letters.len() {
        let mut edit = |from: usize, to: usize, text: &str| found.push((span(from, to), text.to_owned()));
        let mut last = place;
        match at(place) {
            '\\' if place + 1 < letters.len() => {
                last += 1;
                match at(last) {
                    class @ ('d' | 'w' | 's') => edit(last, last, &class.to_ascii_uppercase().to_string()),
                    class @ ('D' | 'W' | 'S') => edit(last, last, &class.to_ascii_lowercase().to_string()),
                    'b' | 'B' | 'A' | 'Z' if !in_class => edit(place, last, ""),
                    _ => {}
                }
            }
            letter if in_class => in_class = letter != ']',
            '[' => {
                let is_negated = at(place + 1) == '^';
                last += usize::from(is_negated);
                edit(place, last, if is_negated { "[" } else { "[^" });
                last += usize::from(at(last + 1) == ']');
                in_class = true;
            }
            '#' if is_verbose => {
                last = (place..letters.len()).find(|end| at(*end) == '\n').unwrap_or(letters.len())
            }
            '(' if at(place + 1) == '?' => {
                last += if at(place + 2) == '<' { 3 } else { 2 };
                match at(last) {
                    '=' => edit(last, last, "!"),
                    '!' => edit(last, last, "="),
                    '#' => last = (last..letters.len()).find(|end| at(*end) == ')').unwrap_or(letters.len()),
                    _ => {}
                }
            }
            '^' | '$' => edit(place, place, ""),
            letter @ ('+' | '*' | '?' | '{') => {
                if letter == '{' {
                    let end =
                        (place + 1..letters.len()).find(|end| !at(*end).is_ascii_digit() && at(*end) != ',');
                    match end.filter(|end| at(*end) == '}' && at(place + 1).is_ascii_digit()) {
                        Some(end) => last = end,
                        None => {
                            place += 1;
                            continue;
                        }
                    }
                }
                let modified = last + usize::from(matches!(at(last + 1), '?' | '+'));
                if letter == '*' {
                    edit(place, place, "+")
                } else {
                    edit(place, modified, "")
                }
                last = modified;
            }
            _ => {}
        }
        place = last + 1;
    }
    found
}
