//! Renames people and things throughout a document.

use super::table::{Builtin, builtin, seeded, text_of};
use crate::law::eval::{Eval, Evaluator, fail, gather};
use crate::random::Rng;
use crate::value::Value;

const GIVEN: [&str; 24] = [
    "Amara", "Boris", "Chloe", "Dmitri", "Elena", "Farid", "Greta", "Hiroshi", "Imani", "Jamal", "Keiko",
    "Liam", "Mei", "Nadia", "Omar", "Priya", "Quentin", "Rosa", "Sven", "Tariq", "Ursula", "Viktor",
    "Ximena", "Yusuf",
];
const FAMILY: [&str; 24] = [
    "Adeyemi",
    "Bianchi",
    "Chen",
    "Dubois",
    "Eriksen",
    "Fernandez",
    "Gupta",
    "Haddad",
    "Ivanov",
    "Jansen",
    "Kowalski",
    "Levy",
    "Murphy",
    "Nguyen",
    "Okafor",
    "Petrov",
    "Rahman",
    "Silva",
    "Tanaka",
    "Usman",
    "Varga",
    "Weber",
    "Yilmaz",
    "Zhang",
];
/// Tries for a word that the document does not have yet, before the word is made longer.
const TRIES: usize = 30;

pub static TABLE: &[Builtin] = &[builtin("rename_subjects", 2..=3, rename).or_named("seed")];

/// Old and new spellings.
type Names = Vec<(String, String)>;

fn rename(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let document = &args[0];
    let size = args[0].size();
    let mut names: Names = match &args[1] {
        Value::Dict(entries) => {
            gather(entries.iter().map(|(old, new)| Ok((text_of(old)?.into(), text_of(new)?.into()))))?
        }
        one_or_more => {
            let old = gather(one_or_more.members().unwrap_or(&args[1..2]).iter().map(text_of))?;
            evaluator.spend(one_or_more.size().saturating_mul(size / 16 + old.len()))?;
            invent(&old, document, &mut seeded(document, args.get(2))?)
        }
    };
    if names.iter().any(|(old, _)| old.trim().is_empty()) {
        return fail("a subject's name is empty");
    }
    // "Ms Lovelace" and "LOVELACE" are the same subject as "Ada Lovelace".
    let parts = names.iter().filter(|(old, new)| words(old).count() == words(new).count());
    let parts: Names = parts
        .flat_map(|(old, new)| words(old).zip(words(new)))
        .filter(|(old, _)| is_name(old))
        .map(|(old, new)| (old.into(), new.into()))
        .collect();
    names.extend(parts);
    let capitals: Names = names.iter().map(|(old, new)| (old.to_uppercase(), new.to_uppercase())).collect();
    names.extend(capitals);
    names.sort_by_key(|(old, _)| std::cmp::Reverse(old.len()));
    evaluator.spend(size.saturating_mul(names.len()) / 16)?;
    evaluator.spend(size.saturating_mul(names.iter().map(|(_, new)| new.len()).max().unwrap_or(0)) / 16)?;
    Ok(replaced(document, &names))
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split([' ', ',']).filter(|word| !word.is_empty())
}

/// Whether one word of a longer name stands for the subject. Titles, initials and particles do not.
fn is_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
        && word.chars().count() > 1
        && !word.ends_with('.')
        && !["Mr", "Mrs", "Ms", "Mx", "Dr", "Prof", "The"].contains(&word)
}

/// A word that two subjects share gets one new word, and different words get different ones.
fn invent(subjects: &[&str], document: &Value, rng: &mut Rng) -> Names {
    let mut taken = subjects.join(" ").to_lowercase();
    document.walk(&mut |part| taken.extend(part.as_str().map(|text| format!(" {}", text.to_lowercase()))));
    let mut known: Names = Vec::new();
    let mut rename = |subject: &&str| {
        let is_kept = |word: &str| words(subject).any(is_name) && !is_name(word);
        for (place, word) in words(subject).filter(|word| !is_kept(word)).enumerate() {
            if known.iter().all(|(old, _)| old != word) {
                let new = (0..)
                    .map(|tries| like(word, if place == 0 { &GIVEN } else { &FAMILY }, tries / TRIES, rng))
                    .find(|new| !taken.contains(&new.to_lowercase()))
                    .unwrap_or_default();
                taken.push_str(&format!(" {}", new.to_lowercase()));
                known.push((word.into(), new));
            }
        }
        (subject.to_string(), substitute(subject, &known))
    };
    subjects.iter().map(&mut rename).collect()
}

/// A name in the same case, or for a code such as `S-12` another of its shape.
fn like(word: &str, names: &[&str; 24], extra: usize, rng: &mut Rng) -> String {
    let mut vary = |letter: char| match letter {
        '0'..='9' => char::from(b'0' + rng.below(10) as u8),
        _ => letter,
    };
    if word.contains(|letter: char| letter.is_ascii_digit()) {
        return word.chars().chain(std::iter::repeat_n('0', extra)).map(&mut vary).collect();
    }
    let mut name = rng.one_of(*names).to_owned();
    name.extend((0..extra).map(|_| char::from(b'a' + rng.below(26) as u8)));
    match (word.contains(char::is_uppercase), word.contains(char::is_lowercase)) {
        (false, true) => name.to_lowercase(),
        (true, false) if word.chars().count() > 1 => name.to_uppercase(),
        _ => name,
    }
}

fn replaced(value: &Value, names: &Names) -> Value {
    match value {
        Value::Str(text) => Value::str(substitute(text, names)),
        Value::Seq(kind, items) => Value::seq(*kind, items.iter().map(|item| replaced(item, names))),
        Value::Dict(entries) => Value::dict(entries.iter().map(|(key, item)| {
            let new = names.iter().find(|(old, _)| key.as_str() == Some(old));
            (new.map_or(key.clone(), |(_, new)| Value::str(new)), replaced(item, names))
        })),
        other => other.clone(),
    }
}

/// Whole words only, and all at once, so that two subjects can swap.
fn substitute(text: &str, names: &Names) -> String {
    // In scripts without case, words are often written without spaces.
    let joins = |letter: char| letter.is_ascii_digit() || letter.is_lowercase() || letter.is_uppercase();
    let mut out = String::new();
    let mut at = 0;
    while let Some(letter) = text[at..].chars().next() {
        let is_here = |(old, _): &&(String, String)| {
            text[at..].strip_prefix(old).is_some_and(|rest| !rest.starts_with(joins))
        };
        let (old, new) = match names.iter().filter(|_| !text[..at].ends_with(joins)).find(is_here) {
            Some((old, new)) => (old.len(), new.as_str()),
            None => (letter.len_utf8(), &text[at..at + letter.len_utf8()]),
        };
        out.push_str(new);
        at += old;
    }
    out
}
