//! Built-ins that spoil text as typists do, without changing what it says.

use super::table::{Builtin, builtin, seeded, text_of};
use crate::law::eval::Eval;
use crate::random::Rng;
use crate::value::Value;

const KEYBOARD: [&str; 3] = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];
/// A slip in a shorter word makes another word too often.
const SHORTEST_WORD: usize = 4;

pub static TABLE: &[Builtin] = &[
    builtin("recase", 1..=2, |_, a| spoil(a, recase)).or_named("seed"),
    builtin("respace", 1..=2, |_, a| spoil(a, respace)).or_named("seed"),
    builtin("typo", 1..=2, |_, a| spoil(a, typo)).or_named("seed"),
];

fn spoil(args: &[Value], change: fn(&str, &mut Rng) -> String) -> Eval {
    Ok(Value::str(change(text_of(&args[0])?, &mut seeded(&args[0], args.get(1))?)))
}

/// The letter in the other case, unless that cannot be undone, as with `ß`.
fn flipped(letter: char) -> char {
    let flip = |letter: char| -> Vec<char> {
        if letter.is_lowercase() { letter.to_uppercase().collect() } else { letter.to_lowercase().collect() }
    };
    match flip(letter)[..] {
        [other] if flip(other) == [letter] => other,
        _ => letter,
    }
}

fn recase(text: &str, rng: &mut Rng) -> String {
    let in_style = |style: &u8| -> String {
        let before = [' '].into_iter().chain(text.chars());
        let letter = |(before, letter): (char, char)| {
            let wants_upper = [true, false, !before.is_alphanumeric(), before.is_alphanumeric()];
            if letter.is_uppercase() == wants_upper[usize::from(*style)] { letter } else { flipped(letter) }
        };
        before.zip(text.chars()).map(letter).collect()
    };
    rng.shuffled(vec![0, 1, 2, 3]).iter().map(in_style).find(|new| new != text).unwrap_or(text.into())
}

fn respace(text: &str, rng: &mut Rng) -> String {
    let gaps: Vec<usize> = text.match_indices(' ').map(|(at, _)| at).chain([0, text.len()]).collect();
    let mut widened: Vec<usize> = (0..1 + gaps.len() / 4).map(|_| gaps[rng.below(gaps.len())]).collect();
    widened.sort_unstable();
    let starts = [0].into_iter().chain(widened.iter().copied());
    let pieces = starts.zip(widened.iter().copied().chain([text.len()])).map(|(from, to)| &text[from..to]);
    pieces.collect::<Vec<_>>().join(" ")
}

/// One slip inside one word. First letters, digits and punctuation stay.
fn typo(text: &str, rng: &mut Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    let mut inside = Vec::new();
    let mut start = 0;
    for word in letters.split(|letter| !letter.is_alphanumeric()) {
        if word.len() >= SHORTEST_WORD && word.iter().all(|letter| letter.is_alphabetic()) {
            inside.extend(start + 1..start + word.len() - 1);
        }
        start += word.len() + 1;
    }
    let Some(&at) = rng.pick(&inside) else { return text.into() };
    let beside = KEYBOARD.iter().find_map(|row| {
        let key = row.find(letters[at])?;
        row.chars().nth(key + 1).or(row.chars().nth(key.saturating_sub(1)))
    });
    match (rng.below(4), beside) {
        (0, _) if letters[at] != letters[at + 1] => letters.swap(at, at + 1),
        (1, Some(other)) => letters[at] = other,
        (2, _) => letters.insert(at, letters[at]),
        _ => _ = letters.remove(at),
    }
    letters.into_iter().collect()
}
