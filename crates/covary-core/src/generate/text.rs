//! Draws text.

use super::draw::Drawer;
use crate::catalog::{Length, Literals};
use crate::random::Rng;

const WORDS: [&str; 24] = [
    "apple", "box", "city", "data", "echo", "fish", "green", "house", "item", "jump", "key", "leaf", "map",
    "name", "order", "path", "quiz", "river", "status", "tree", "user", "value", "word", "zero",
];

/// Letters that change length or identity under case mapping or normalisation, and some wide ones.
const EXOTIC: [&str; 14] = ["é", "ü", "ñ", "ß", "ß", "Å", "ø", "İ", "ﬁ", "e\u{301}", "ж", "Ω", "中", "😀"];

const SEPARATORS: [&str; 16] =
    [" ", " ", " ", " ", "_", "_", "-", "", "", ".", ",", ", ", "/", "  ", "\n", "\t"];

/// Small alphabets, in which characters that a law may treat as one meet each other.
pub const ALPHABETS: [[&str; 3]; 6] =
    [["a", "b", "c"], ["a", "b", "c"], ["a", "b", "c"], ["a", "A", "b"], [" ", "_", "a"], ["-", "_", "a"]];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextMood {
    Word,
    Phrase,
    /// Short runs over three letters, in which repeats and overlaps are common.
    Letters,
    Digits,
    Symbols,
    Exotic,
    /// Pieces of the source's own strings and patterns.
    Source,
}

impl TextMood {
    pub fn pick(rng: &mut Rng, hostile: bool) -> Self {
        use TextMood::*;
        if hostile {
            rng.one_of([Phrase, Letters, Digits, Symbols, Symbols, Exotic, Exotic, Source, Source, Source])
        } else {
            rng.one_of([
                Word, Word, Word, Phrase, Phrase, Phrase, Letters, Letters, Digits, Symbols, Exotic, Source,
                Source,
            ])
        }
    }
}

impl Drawer<'_> {
    pub fn string(&mut self, len: Length) -> String {
        let mood = if self.rng.percent(self.edginess / 2) { TextMood::Source } else { self.text };
        let mut text = match mood {
            _ if let Some((front, back)) = self.halves.clone() => {
                let padding = if self.rng.percent(50) { self.piece(TextMood::Word) } else { String::new() };
                if self.rng.percent(50) { padding + &front } else { back + &padding }
            }
            _ if self.rng.percent(2 + self.edginess / 12) => {
                self.rng.one_of(["", "", " ", "a", "0", "A"]).to_owned()
            }
            TextMood::Word => self.piece(mood),
            TextMood::Letters | TextMood::Symbols => {
                (0..self.length(len)).map(|_| self.letter(mood)).collect()
            }
            TextMood::Digits => self.piece(mood),
            TextMood::Source if self.rng.percent(55) => self.piece(mood),
            _ => {
                let separator = self.rng.one_of(SEPARATORS);
                let moods = [mood, mood, TextMood::Word, TextMood::Word, TextMood::Digits, TextMood::Symbols];
                let count = self.rng.one_of([1, 2, 2, 2, 3, 3, 5]);
                let piece = |place: usize| {
                    let mood = if place == 0 && count == 1 { mood } else { self.rng.one_of(moods) };
                    self.piece(mood)
                };
                (0..count).map(piece).collect::<Vec<_>>().join(separator)
            }
        };
        while text.chars().count() < len.min {
            let missing = len.min - text.chars().count();
            (0..missing).for_each(|_| text.push_str(&self.letter(mood)));
        }
        text.chars().take(len.max.unwrap_or(usize::MAX)).collect()
    }

    pub fn letter(&mut self, mood: TextMood) -> String {
        match mood {
            TextMood::Letters => self.alphabet[self.rng.one_of([0, 0, 1, 1, 2])].into(),
            TextMood::Digits => self.rng.below(10).to_string(),
            TextMood::Exotic => self.rng.one_of(EXOTIC).into(),
            TextMood::Symbols if self.rng.percent(25) => {
                self.rng.one_of([" ", "_", "-", ".", ",", "\n", "\t"]).into()
            }
            TextMood::Symbols if self.rng.percent(70) => char::from(self.rng.between(32, 126) as u8).into(),
            _ => char::from(self.rng.between(97, 122) as u8).into(),
        }
    }

    pub fn piece(&mut self, mood: TextMood) -> String {
        let literals = self.literals;
        let piece = match mood {
            TextMood::Digits => {
                let number = if self.rng.percent(75) {
                    self.integer(Default::default())
                } else {
                    crate::value::Value::Float(self.float(Default::default()))
                };
                return crate::value::print::expr(&number);
            }
            TextMood::Source
                if !literals.patterns.is_empty() && (literals.texts.is_empty() || self.rng.percent(55)) =>
            {
                let lead = if self.rng.percent(35) { self.letter(TextMood::Word) } else { String::new() };
                self.rng
                    .pick_early(&literals.patterns)
                    .map(|pattern| lead + &pattern.sample(&mut self.rng))
                    .unwrap_or_default()
            }
            TextMood::Source if !literals.texts.is_empty() => {
                self.rng.pick_early(&literals.texts).map(|text| text.to_string()).unwrap_or_default()
            }
            TextMood::Exotic => {
                let word = self.rng.one_of(WORDS);
                let (front, back) = word.split_at(self.rng.one_of([0, 1, 2, word.len()]));
                format!("{front}{}{back}", self.letter(mood))
            }
            TextMood::Symbols | TextMood::Letters => {
                (0..1 + self.rng.below(3)).map(|_| self.letter(mood)).collect()
            }
            _ if self.rng.percent(60) => self.rng.one_of(WORDS).into(),
            _ => (0..1 + self.rng.below(7)).map(|_| self.letter(TextMood::Word)).collect(),
        };
        match self.rng.below(12) {
            0 => piece.to_uppercase(),
            1 | 2 => capitalized(&piece),
            _ => piece,
        }
    }

    /// `text` with one small edit. Replacing digits or letters with their own kind tends to keep a format valid.
    pub fn vary_text(&mut self, text: &str) -> String {
        let letters: Vec<char> = text.chars().collect();
        let at = self.rng.below(letters.len());
        let splice = |from: usize, to: usize, middle: &str| -> String {
            let front = &letters[..from.min(letters.len())];
            let back = &letters[to.min(letters.len())..];
            front.iter().copied().chain(middle.chars()).chain(back.iter().copied()).collect()
        };
        let run = |test: fn(&char) -> bool| {
            let inside = (at..letters.len()).chain(0..at).find(|place| test(&letters[*place]))?;
            let before = letters[..inside].iter().rev().take_while(|letter| test(letter)).count();
            Some((
                inside - before,
                inside + letters[inside..].iter().take_while(|letter| test(letter)).count(),
            ))
        };
        match (self.rng.below(20), run(char::is_ascii_digit), run(char::is_ascii_alphabetic)) {
            (0..6, Some((from, to)), _) => {
                let limit = self.rng.one_of([3, 10, 10, 30, 120, 3000]);
                splice(from, to, &self.rng.below(limit).to_string())
            }
            (0..3 | 6, _, Some((from, to))) => {
                let mood = self.rng.one_of([TextMood::Word, TextMood::Source]);
                splice(from, to, &self.piece(mood))
            }
            (7, ..) => splice(at, at + 1, ""),
            (8, ..) => splice(at, at + 1, &self.letter(self.text)),
            (9, ..) => splice(at, at, &letters.get(at).map(char::to_string).unwrap_or_default()),
            (10, ..) => {
                [text.to_uppercase(), text.to_lowercase(), capitalized(text)][self.rng.below(3)].clone()
            }
            (11, ..) => format!("{text}{}{}", self.rng.one_of(SEPARATORS), self.piece(self.text)),
            (14 | 15, ..) => {
                // Whole parts go, so that a format's optional parts are tried in every combination.
                let marks: Vec<usize> = (0..letters.len())
                    .filter(|place| !letters[*place].is_alphanumeric())
                    .chain([letters.len()])
                    .collect();
                let a = marks[self.rng.below(marks.len())];
                let b = marks[self.rng.below(marks.len())];
                splice(a.min(b), a.max(b), "")
            }
            (16.., ..) => {
                let alike = |letter: &char| match letter {
                    _ if !self.rng.percent(if letters.len() > 8 { 25 } else { 45 }) => *letter,
                    '0'..='9' => char::from(self.rng.between(48, 57) as u8),
                    'a'..='f' => char::from(self.rng.between(97, 102) as u8),
                    _ => *letter,
                };
                letters.iter().map(alike).collect()
            }
            (12, ..) => splice(at, letters.len(), ""),
            _ => {
                let at = self.rng.one_of([0, at, at, letters.len()]);
                splice(at, at, &self.letter(self.text))
            }
        }
    }
}

pub fn halves(literals: &Literals, rng: &mut Rng) -> Option<(String, String)> {
    let from_pattern = rng
        .pick_early(&literals.patterns)
        .filter(|_| literals.texts.is_empty() || rng.percent(50))
        .map(|pattern| pattern.sample(rng));
    let whole = from_pattern.or_else(|| rng.pick_early(&literals.texts).map(|text| text.to_string()))?;
    let (front, back) =
        whole.split_at(whole.floor_char_boundary(1 + rng.below(whole.len().saturating_sub(1))));
    Some((front.into(), back.into()))
}

fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
