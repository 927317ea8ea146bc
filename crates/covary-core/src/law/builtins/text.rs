//! Built-ins on text.

use unicode_normalization::UnicodeNormalization;

use super::table::{Builtin, builtin, small, text_of};
use crate::law::eval::{Eval, Evaluator, fail};
use crate::law::parse_value;
use crate::value::Value;

pub static TABLE: &[Builtin] = &[
    builtin("upper", 1..=1, |_, a| map(a, str::to_uppercase)),
    builtin("lower", 1..=1, |_, a| map(a, str::to_lowercase)),
    builtin("casefold", 1..=1, |_, a| {
        map(a, |text| text.to_lowercase().to_uppercase().chars().flat_map(char::to_lowercase).collect())
    }),
    builtin("swapcase", 1..=1, |_, a| map(a, |text| recase(text, |_, letter| letter.is_lowercase()))),
    builtin("capitalize", 1..=1, |_, a| map(a, |text| recase(text, |before, _| before.is_none()))),
    builtin("title", 1..=1, |_, a| {
        map(a, |text| recase(text, |before, _| !before.is_some_and(char::is_alphabetic)))
    }),
    builtin("strip", 1..=2, |_, a| strip(a, true, true)),
    builtin("lstrip", 1..=2, |_, a| strip(a, true, false)),
    builtin("rstrip", 1..=2, |_, a| strip(a, false, true)),
    builtin("removeprefix", 2..=2, |_, a| {
        text_of(&a[1]).and_then(|part| map(a, |text| text.strip_prefix(part).unwrap_or(text).into()))
    }),
    builtin("removesuffix", 2..=2, |_, a| {
        text_of(&a[1]).and_then(|part| map(a, |text| text.strip_suffix(part).unwrap_or(text).into()))
    }),
    builtin("replace", 3..=3, |e, a| {
        let text = text_of(&a[0])?;
        let old = text_of(&a[1])?;
        let new = text_of(&a[2])?;
        e.reserve(text.len() + text.matches(old).count() * new.len())?;
        Ok(Value::str(text.replace(old, new)))
    }),
    builtin("split", 1..=2, |_, a| match a.get(1).map(text_of).transpose()? {
        None => Ok(Value::list(text_of(&a[0])?.split_whitespace().map(Value::str))),
        Some("") => fail("the separator is empty"),
        Some(separator) => Ok(Value::list(text_of(&a[0])?.split(separator).map(Value::str))),
    }),
    builtin("parsed", 1..=1, |e, a| {
        let module = &e.owner.catalog.targets[e.owner.id].module;
        parse_value(text_of(&a[0])?, module, e.owner.catalog).or_else(|error| fail(error.message))
    }),
    builtin("splitlines", 1..=1, |_, a| Ok(Value::list(text_of(&a[0])?.lines().map(Value::str)))),
    builtin("join", 2..=2, join),
    builtin("find", 2..=2, |_, a| {
        let text = text_of(&a[0])?;
        Ok(text.find(text_of(&a[1])?).map_or(Value::int(-1), |at| Value::int(text[..at].chars().count())))
    }),
    builtin("isalpha", 1..=1, |_, a| every(a, char::is_alphabetic)),
    builtin("isdigit", 1..=1, |_, a| every(a, |letter| letter.is_ascii_digit())),
    builtin("isalnum", 1..=1, |_, a| every(a, char::is_alphanumeric)),
    builtin("isspace", 1..=1, |_, a| every(a, char::is_whitespace)),
    builtin("isascii", 1..=1, |_, a| Ok(Value::Bool(text_of(&a[0])?.is_ascii()))),
    builtin("islower", 1..=1, |_, a| cased(a, char::is_lowercase, char::is_uppercase)),
    builtin("isupper", 1..=1, |_, a| cased(a, char::is_uppercase, char::is_lowercase)),
    builtin("ord", 1..=1, |_, a| match text_of(&a[0])?.chars().collect::<Vec<_>>()[..] {
        [letter] => Ok(Value::int(letter as u32)),
        _ => fail("`ord` takes one character"),
    }),
    builtin("chr", 1..=1, |_, a| {
        let letter = u32::try_from(small(&a[0])?).ok().and_then(char::from_u32);
        letter
            .map_or_else(|| fail("no character has this number"), |letter| Ok(Value::str(letter.to_string())))
    }),
    builtin("encode", 1..=2, |_, a| {
        in_utf_8(a).and_then(|()| Ok(Value::Bytes(text_of(&a[0])?.as_bytes().into())))
    }),
    builtin("decode", 1..=2, |_, a| match in_utf_8(a).map(|()| &a[0])? {
        Value::Bytes(bytes) => std::str::from_utf8(bytes)
            .map_or_else(|_| fail("the bytes are not UTF-8"), |text| Ok(Value::str(text))),
        other => fail(format!("expected bytes, not {}", other.type_name())),
    }),
    builtin("nfc", 1..=1, |_, a| map(a, |text| text.nfc().collect())),
    builtin("nfd", 1..=1, |_, a| map(a, |text| text.nfd().collect())),
    builtin("rot13", 1..=1, |_, a| map(a, |text| text.chars().map(rot13).collect())),
];

fn map(args: &[Value], change: impl Fn(&str) -> String) -> Eval {
    Ok(Value::str(change(text_of(&args[0])?)))
}

/// `upper` is given the letter before, and the letter.
fn recase(text: &str, upper: fn(Option<char>, char) -> bool) -> String {
    let before = [None].into_iter().chain(text.chars().map(Some));
    before
        .zip(text.chars())
        .map(|(before, letter)| {
            if upper(before, letter) {
                letter.to_uppercase().to_string()
            } else {
                letter.to_lowercase().to_string()
            }
        })
        .collect()
}

fn strip(args: &[Value], start: bool, end: bool) -> Eval {
    let letters = args.get(1).map(text_of).transpose()?;
    let unwanted = |letter: char| letters.map_or(letter.is_whitespace(), |letters| letters.contains(letter));
    map(args, |text| {
        let text = if start { text.trim_start_matches(unwanted) } else { text };
        if end { text.trim_end_matches(unwanted) } else { text }.into()
    })
}

fn join(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let items = evaluator.items(&args[0])?;
    let separator = text_of(&args[1])?;
    let parts = items.iter().map(text_of).collect::<Eval<Vec<_>>>()?;
    evaluator.reserve(parts.iter().map(|part| part.len() + separator.len()).sum())?;
    Ok(Value::str(parts.join(separator)))
}

fn every(args: &[Value], test: fn(char) -> bool) -> Eval {
    text_of(&args[0]).map(|text| Value::Bool(!text.is_empty() && text.chars().all(test)))
}

fn cased(args: &[Value], wanted: fn(char) -> bool, other: fn(char) -> bool) -> Eval {
    text_of(&args[0]).map(|text| Value::Bool(text.chars().any(wanted) && !text.chars().any(other)))
}

/// The only encoding that may be named, along with its subset.
fn in_utf_8(args: &[Value]) -> Eval<()> {
    let Some(name) = args.get(1) else { return Ok(()) };
    let is_ascii = matches!(&args[0], Value::Str(text) if text.is_ascii())
        || matches!(&args[0], Value::Bytes(own) if own.is_ascii());
    match &*text_of(name)?.to_lowercase().replace(['-', '_'], "") {
        "utf8" => Ok(()),
        "ascii" if is_ascii => Ok(()),
        _ => fail("a law can only encode and decode UTF-8"),
    }
}

fn rot13(letter: char) -> char {
    match letter {
        'a'..='m' | 'A'..='M' => (letter as u8 + 13) as char,
        'n'..='z' | 'N'..='Z' => (letter as u8 - 13) as char,
        _ => letter,
    }
}
