//! Finds the JSON in a reply, whatever stands around it and wherever it was cut off.

use serde_json::Value as Json;

const MAX_DEPTH: usize = 32;
/// Brackets that are tried as the start of a value. Each try may read to the end of the reply.
const MAX_STARTS: usize = 64;

/// The field that marks an object whose end is missing.
pub const CUT: &str = "endIsMissing";

/// The objects and lists in `text`, in order.
pub fn values(text: &str) -> Vec<Json> {
    // What a model thinks aloud is full of drafts.
    let is_bare = text.trim_start().starts_with(['{', '[']);
    let mut rest = match text.split_once("</think>").filter(|_| !is_bare) {
        Some((_, answer)) => answer,
        None if text.trim_start().starts_with("<think>") => "",
        None => text,
    };
    let mut found = Vec::new();
    for _ in 0..MAX_STARTS {
        let Some(start) = rest.find(['{', '[']) else { break };
        let value = mended(&rest[start..])
            .and_then(|(json, used)| Some((serde_json::from_str::<Json>(&json).ok()?, used)));
        match value {
            Some((value, used)) => {
                found.push(value);
                rest = &rest[start + used..];
            }
            None => rest = &rest[start + 1..],
        }
    }
    found
}

/// The value that `text` starts with, as strict JSON, and how many bytes it took. If it was cut off, it ends with
/// its last whole member, so that half a law is never taken for a law.
fn mended(text: &str) -> Option<(String, usize)> {
    let mut out = String::new();
    let mut closers = String::new();
    let mut letters = text.char_indices().peekable();
    let mut whole = (0, String::new());
    let mut end = text.len();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '{' | '[' if closers.len() == MAX_DEPTH => return None,
            '{' | '[' => {
                out.push(letter);
                closers.push(if letter == '{' { '}' } else { ']' });
                continue;
            }
            '}' | ']' => {
                out.truncate(out.trim_end_matches(',').len());
                out.push(closers.pop().filter(|closer| *closer == letter)?);
                if closers.is_empty() {
                    return Some((out, at + 1));
                }
            }
            '"' | '\'' => {
                let is_key = closers.ends_with('}') && !out.ends_with(':');
                let Some((string, length)) = string(letter, &text[at + 1..]) else { break };
                letters.nth(length - 1);
                out.push_str(&string);
                if is_key {
                    continue;
                }
            }
            ',' => {
                whole = (out.len(), closers.clone());
                out.push(letter);
                continue;
            }
            '/' | '#' => {
                letters.find(|(_, letter)| *letter == '\n');
                continue;
            }
            // A fence that closes before the value does.
            '`' => {
                end = at;
                break;
            }
            _ => {
                // Outside text, only Python's `True` and `False` have capitals, and an exponent may.
                out.extend((!letter.is_whitespace()).then(|| letter.to_ascii_lowercase()));
                if out.ends_with("none") {
                    out.replace_range(out.len() - 4.., "null");
                }
                continue;
            }
        }
        whole = (out.len(), closers.clone());
    }
    out.truncate(whole.0);
    // Prose has brackets too, as in [0, 1).
    let is_data = out.contains('{');
    let close = |closer: char| if closer == '}' { format!(",\"{CUT}\":true}}") } else { closer.into() };
    is_data.then(|| (out + &whole.1.chars().rev().map(close).collect::<String>(), end))
}

/// The string whose opening `quote` stands before `text` as strict JSON, and its length in characters up to and with
/// the closing one. It is `None` if there is none.
fn string(quote: char, text: &str) -> Option<(String, usize)> {
    let mut out = String::from('"');
    let mut letters = text.chars();
    loop {
        let letter = letters.next()?;
        let rest = letters.as_str();
        let may_end = || rest.trim_start().chars().next().is_none_or(|next| ",:}]/#`".contains(next));
        match letter {
            _ if letter == quote && may_end() => {
                return Some((out + "\"", text[..text.len() - rest.len()].chars().count()));
            }
            '\\' => match letters.next()? {
                'u' if rest
                    .get(1..5)
                    .is_some_and(|code| code.bytes().all(|digit| digit.is_ascii_hexdigit())) =>
                {
                    out.push_str("\\u")
                }
                letter @ ('"' | '\\' | '/' | 'b' | 'f' | 'n' | 'r' | 't') => out.extend(['\\', letter]),
                '\'' => out.push('\''),
                // As in a regular expression that was not escaped twice.
                letter => out.extend(['\\', '\\', if letter < ' ' { ' ' } else { letter }]),
            },
            '"' => out.push_str("\\\""),
            letter if letter < ' ' => out.push_str(&format!("\\u{:04x}", letter as u32)),
            letter => out.push(letter),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    #[test]
    fn json_is_found_however_it_is_wrapped_or_bent() {
        for text in [
            r#"{"law": "f(x) == 1"}"#,
            "Sure [1 of 1, see below:\n```json\n{\"law\": \"f(x) == 1\",}\n```\nHope that helps!",
            "<think>{\"law\": \"a draft\"}</think>{'law': 'f(x) == 1'}",
            "{\"law\": \"f(x) == 1\" // it's so\n}",
            "For x in [0, 1), and I don't mean 1: ```json\n{\"law\": \"f(x) == 1\"}```",
        ] {
            assert_eq!(values(text), [json!({ "law": "f(x) == 1" })], "{text}");
        }
        assert_eq!(
            values("{\"a\": \"\\d+\n\", \"b\": None, \"c\": True}"),
            [json!({ "a": "\\d+\n", "b": null, "c": true })]
        );
        for text in [r#"{"law": "f", "when": "x > 1"#, r#"{"law": "f", "when""#, "```\n{\"law\": \"f\"\n```"]
        {
            assert_eq!(values(text), [json!({ "law": "f", CUT: true })], "{text}");
        }
        assert_eq!(values(r#"{"a": "the "best" \upper"}"#), [json!({ "a": "the \"best\" \\upper" })]);
        assert!(values("<think>{\"law\": \"never finished\"}").is_empty());
        assert!(values(&"[".repeat(100_000)).is_empty());
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_cut_reply_gives_whole_texts_and_loses_only_the_last(texts in prop::collection::vec(".{0,12}", 1..6), share in 0.0..=1.0) {
            let items: Vec<Json> = texts.iter().map(|text| json!({ "law": text })).collect();
            let full = json!({ "relations": items }).to_string();
            let cut = &full[..full.floor_char_boundary((full.len() as f64 * share) as usize)];
            let found = values(cut);
            let laws: Vec<&str> = found.iter().filter_map(|value| value["relations"].as_array()).flatten().filter_map(|item| item["law"].as_str()).collect();
            let ends = |count: usize| json!({ "relations": items[..count] }).to_string().len() - "}]}".len();
            let whole = (1..=texts.len()).filter(|count| ends(*count) <= cut.len()).count();
            prop_assert_eq!(laws, &texts[..whole]);
        }

        #[test]
        fn any_text_gives_only_objects_and_lists(text in r#"[\[\]{}"',:\\`#/a-cé1 \n]{0,40}"#) {
            prop_assert!(values(&text).iter().all(|value| value.is_object() || value.is_array()));
        }
    }
}
