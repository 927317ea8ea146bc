//! Takes fields from a model's JSON, however it spelled their names.

use serde_json::Value as Json;

const MAX_PROSE: usize = 800;

/// The first field with one of these names, which are in lower case and without separators.
pub fn field<'a>(object: &'a Json, names: &[&str]) -> &'a Json {
    let plain =
        |key: &str| key.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    let find =
        |name: &&str| object.as_object()?.iter().find(|(key, _)| plain(key) == *name).map(|(_, value)| value);
    names.iter().find_map(find).unwrap_or(&Json::Null)
}

/// A list's members, or anything else as a list of one.
pub fn members(value: &Json) -> &[Json] {
    match value {
        Json::Array(items) => items,
        Json::Null => &[],
        one => std::slice::from_ref(one),
    }
}

pub fn text(value: &Json) -> String {
    match value {
        Json::Null | Json::Bool(_) => String::new(),
        Json::String(text) => text.trim().to_owned(),
        Json::Number(number) => number.to_string(),
        Json::Array(items) => items.iter().map(text).collect::<Vec<_>>().join("; "),
        Json::Object(fields) => fields.values().map(text).collect::<Vec<_>>().join("; "),
    }
}

/// Text for people: one line, of bounded length, with nothing that acts on a terminal or an editor.
pub fn prose(value: &Json) -> String {
    let is_blank = |letter: char| {
        letter.is_whitespace()
            || letter.is_control()
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let text = text(value);
    text.split(is_blank)
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(MAX_PROSE)
        .collect()
}

/// Whether `text` is a model's way of leaving a field empty.
pub fn is_nothing(text: &str) -> bool {
    ["", "none", "null", "n/a", "-", "no contradictions", "no redundancies"]
        .contains(&text.trim_end_matches('.').to_lowercase().as_str())
}
