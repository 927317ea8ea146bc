//! Finds secrets in a text, also where code has cut, recased, reversed or encoded them.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rustc_hash::FxHashSet;

use super::values::Secret;

/// A piece of this many bytes gives a secret away.
const PIECE: usize = 8;
/// Words and numbers match by chance, so a piece of those has to be longer.
const PLAIN_PIECE: usize = 16;
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// It holds and compares texts in lower case.
#[derive(Default)]
pub struct Finder {
    pieces: FxHashSet<[u8; PIECE]>,
    whole: FxHashSet<String>,
    keys: FxHashSet<String>,
    /// These count only as whole words.
    short: FxHashSet<String>,
}

pub struct Found {
    pub range: Range<usize>,
    /// Whether it holds all of something that is plainly a key.
    pub is_key: bool,
}

impl Finder {
    pub fn add(&mut self, secret: &Secret) {
        let plain = secret.text.to_ascii_lowercase();
        if secret.is_key {
            self.keys.insert(plain.clone());
        }
        if plain.len() < PIECE {
            self.short.insert(plain);
        }
        for form in forms(&secret.text).iter().filter(|form| form.len() >= PIECE) {
            let form = form.to_ascii_lowercase();
            self.pieces.extend(form.as_bytes().array_windows());
            if form.len() < PLAIN_PIECE {
                self.whole.insert(form);
            }
        }
    }

    /// In order, and apart.
    pub fn find(&self, text: &str) -> Vec<Found> {
        let text = text.to_ascii_lowercase();
        let pieces =
            text.as_bytes().array_windows().enumerate().filter(|(_, piece)| self.pieces.contains(*piece));
        let pieces =
            pieces.map(|(start, _)| text.floor_char_boundary(start)..text.ceil_char_boundary(start + PIECE));
        let mut ranges = merged(pieces);
        ranges.retain(|range| self.is_telling(&text[range.clone()]));
        for word in &self.short {
            let places = text.match_indices(word).map(|(start, _)| start..start + word.len());
            ranges.extend(places.filter(|range| stands_alone(&text, range)));
        }
        ranges.sort_by_key(|range| range.start);
        let found = |range: Range<usize>| Found {
            is_key: self.keys.iter().any(|key| text[range.clone()].contains(key)),
            range,
        };
        merged(ranges.into_iter()).into_iter().map(found).collect()
    }

    fn is_telling(&self, piece: &str) -> bool {
        let is_number = piece.chars().all(|letter| letter.is_ascii_hexdigit() || ".-".contains(letter));
        let is_words = !piece.contains(|letter: char| letter.is_ascii_digit());
        piece.len() >= PLAIN_PIECE
            || !(is_number || is_words)
            || self.whole.iter().any(|form| piece.contains(form))
    }
}

/// They come in the order of their starts.
fn merged(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start < last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    !text[..range.start].ends_with(char::is_alphanumeric)
        && !text[range.end..].starts_with(char::is_alphanumeric)
}

fn forms(secret: &str) -> Vec<String> {
    let quoted = serde_json::Value::from(secret).to_string();
    let mut forms = vec![
        secret.into(),
        secret.chars().rev().collect(),
        quoted[1..quoted.len() - 1].into(),
        utf8_percent_encode(secret, ESCAPED_IN_URLS).to_string(),
        percent_decode_str(secret).decode_utf8_lossy().into(),
        secret.bytes().map(|byte| format!("{byte:02x}")).collect(),
    ];
    // Base64 depends on how many bytes come before, and its first and last digits on what those are.
    for lead in 0..3 {
        let bytes = [&[0; 2][..lead], secret.as_bytes()].concat();
        let own_digits = (8 * lead).div_ceil(6)..8 * bytes.len() / 6;
        for alphabet in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
            forms.extend(alphabet.encode(&bytes).get(own_digits.clone()).map(String::from));
        }
    }
    forms
}
