//! Varies structured text by whole tokens, and splices it with other text of its kind.

use crate::random::Rng;

/// One for each way in which a character surprises code: it is a space or a digit only to Unicode, changes length with
/// its case, joins others, lies beyond 16 bits, or has no name.
const ODD_LETTERS: [&str; 14] =
    ["\0", "\n", "\r\n", "\t", "\u{a0}", "²", "٣", "é", "ß", "İ", "\u{301}", "\u{200d}", "😀", "\u{17000}"];
const ODD_NUMBERS: [&str; 12] = ["0", "00", "1", "-1", "9", "13", "32", "60", "200", "99999", "1.5", "1e3"];
const SHORT: usize = 6;
const MARKS: &str = "\\\"'{}[]()<>%:;,.-+*/=#@$&|?!_ ";

/// Runs of letters and of digits, and each other character by itself.
pub fn tokens(text: &str) -> Vec<&str> {
    let mut all = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let goes_on = |letter: char| {
            (first.is_alphabetic() && letter.is_alphabetic()) || (first.is_numeric() && letter.is_numeric())
        };
        let end = rest.find(|letter| !goes_on(letter)).unwrap_or(rest.len()).max(first.len_utf8());
        all.push(&rest[..end]);
        rest = &rest[end..];
    }
    all
}

/// A short text with each of its tokens in turn replaced by each odd letter.
pub fn with_odd_letters(text: &str) -> Vec<String> {
    let own = tokens(text);
    let places = (0..own.len()).filter(|_| own.len() <= SHORT);
    places
        .flat_map(|at| ODD_LETTERS.map(|letter| [&own[..at], &[letter], &own[at + 1..]].concat().concat()))
        .collect()
}

/// `text` with one edit. `other` is more text of its kind, and `word` a constant from the source.
pub fn spliced(text: &str, other: &str, word: &str, rng: &mut Rng) -> String {
    let mut own = tokens(text);
    let theirs = tokens(other);
    let span = |count: usize, rng: &mut Rng| {
        let start = rng.below(count);
        start..(start + rng.one_of([1, 1, 1, 2, 3, 6])).min(count)
    };
    let here = span(own.len(), rng);
    let lent = &theirs[span(theirs.len(), rng)];
    let gap = rng.one_of([0, here.start, here.start, here.start, own.len()]);
    let mark = rng.below(MARKS.len());
    let new = match rng.below(4) {
        0 => rng.one_of(ODD_LETTERS),
        1 => &MARKS[mark..=mark],
        _ => word,
    };
    let numbers: Vec<usize> = (0..own.len()).filter(|at| own[*at].starts_with(char::is_numeric)).collect();
    match rng.below(15) {
        0..2 => drop(own.drain(here)),
        2 => own.truncate(here.start),
        3 => drop(own.splice(here.start..here.start, own[here].to_vec())),
        4 => drop(own.splice(here, lent.iter().copied())),
        5 => drop(own.splice(gap..gap, lent.iter().copied())),
        6 => drop(own.splice(here.start.., theirs[rng.below(theirs.len())..].iter().copied())),
        7..9 => drop(own.splice(here, [new])),
        9..11 if let Some(at) = rng.pick(&numbers) => own[*at] = rng.one_of(ODD_NUMBERS),
        11 if let Some(token) = own.get_mut(here.start) => {
            *token = &token[..token.floor_char_boundary(rng.below(token.len()))];
        }
        12 => drop(own.splice(here, [rng.one_of(ODD_LETTERS)])),
        _ => own.insert(gap, new),
    }
    own.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_make_up_their_text_and_edits_stay_near_it() {
        assert_eq!(tokens("ab12::é x"), ["ab", "12", ":", ":", "é", " ", "x"]);
        let mut rng = Rng::new(1);
        let mut text = String::new();
        for turn in 0..5000 {
            let start = if turn % 20 == 0 { String::new() } else { text };
            text = spliced(&start, "key = [1, 'é']", "true", &mut rng);
            assert_eq!(tokens(&text).concat(), text);
            assert!(text.len() <= 2 * start.len() + 16);
        }
    }
}
