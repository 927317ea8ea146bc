//! The value of one cell.

use covary_core::value::Value;
use covary_files::json;

use super::number::Number;
use super::{Column, number};

pub fn is_missing(cell: &str) -> bool {
    cell.len() <= 4 && ["", "NA", "N/A", "#N/A", "null"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// What a spreadsheet leaves of a formula that failed: `#DIV/0!` or `#NAME?` in any language, or `Err:502`.
pub fn is_error(cell: &str) -> bool {
    let is_word = |word: &str| {
        word.chars().filter(|letter| letter.is_uppercase()).count() >= 3
            && word.chars().all(|letter| letter.is_uppercase() || "/0_¡¿".contains(letter))
    };
    let word = cell.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?']));
    word.is_some_and(is_word) || cell.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok())
}

/// Whether it reads as nothing else.
pub fn is_plain_text(cell: &str) -> bool {
    let is_other = number::is_number(cell) || number::named(cell).is_some() || flag(cell).is_some();
    !is_other && !is_error(cell) && structure(cell).is_none()
}

pub fn flag(cell: &str) -> Option<bool> {
    let set = cell.eq_ignore_ascii_case("true");
    (set || cell.eq_ignore_ascii_case("false")).then_some(set)
}

/// A JSON list or object.
pub fn structure(cell: &str) -> Option<Value> {
    cell.starts_with(['[', '{']).then(|| json::parse(cell.as_bytes()).ok()).flatten()
}

pub fn percentage(cell: &str) -> Option<&str> {
    cell.strip_suffix('%').map(str::trim_end)
}

/// The error completes a sentence about the cell. Only a `declared` column takes percentages.
pub fn value(written: &str, kind: Column, declared: bool, decimal: char) -> Result<Value, String> {
    let text = || Value::str(written);
    let cell = written.trim();
    match kind {
        Column::Text => Ok(text()),
        _ if is_missing(cell) => Ok(Value::None),
        Column::Flag => flag(cell).map(Value::Bool).ok_or_else(|| "is neither true nor false".into()),
        Column::Json => {
            json::parse(cell.as_bytes()).map_err(|invalid| format!("is not JSON: {}", invalid.why))
        }
        Column::Number | Column::Mixed => {
            let percent = percentage(cell).filter(|_| declared);
            let digits = percent.unwrap_or(cell);
            match Number::parse(digits, decimal) {
                Some(code) if kind == Column::Mixed && code.has_leading_zero() => Ok(text()),
                Some(number) => Ok(number.value(percent.is_some())?),
                None if let Some(x) = number::named(cell) => Ok(Value::Float(x)),
                None if number::is_number(digits) => {
                    Err(format!("is not a number where the decimal mark is `{decimal}`"))
                }
                None if number::is_money(cell) => Err("has a currency sign".into()),
                None if kind == Column::Number => Err("is not a number".into()),
                None => Ok(flag(cell).map(Value::Bool).or_else(|| structure(cell)).unwrap_or_else(text)),
            }
        }
    }
}
