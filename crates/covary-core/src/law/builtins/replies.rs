//! Built-ins that read the text which a language model answers with.

use serde_json::Value as Json;

use super::table::{Builtin, builtin, number, text_of};
use crate::law::eval::{Eval, Evaluator, fail, gather};
use crate::value::Value;

pub static TABLE: &[Builtin] = &[
    builtin("from_json", 1..=1, from_json),
    builtin("extract", 2..=2, extract),
    builtin("cosine", 2..=2, cosine),
];

fn value(json: Json) -> Value {
    match json {
        Json::Null => Value::None,
        Json::Bool(flag) => Value::Bool(flag),
        Json::Number(number) => {
            number.as_i128().map_or_else(|| Value::Float(number.as_f64().unwrap_or(f64::NAN)), Value::int)
        }
        Json::String(text) => Value::str(text),
        Json::Array(items) => Value::list(items.into_iter().map(value)),
        Json::Object(entries) => {
            Value::dict(entries.into_iter().map(|(key, part)| (Value::str(key), value(part))))
        }
    }
}

/// The whole text, or else the first object in it, or else the first list. Prose has more stray brackets than braces.
fn from_json(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let text = text_of(&args[0])?;
    if let Ok(whole) = serde_json::from_str(text) {
        return Ok(value(whole));
    }
    let mut found: Option<Json> = None;
    let mut end = 0;
    for (at, _) in text.match_indices(['{', '[']) {
        evaluator.spend(1 + (text.len() - at) / 64)?;
        let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter::<Json>();
        let Some(json) = values.next().and_then(Result::ok).filter(|_| at >= end) else { continue };
        if json.is_object() || json[0].is_object() {
            return Ok(value(json));
        }
        end = at + values.byte_offset();
        found.get_or_insert(json);
    }
    found.map_or_else(|| fail("the text holds no JSON"), |json| Ok(value(json)))
}

fn extract(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let (text, pattern) = (text_of(&args[0])?, text_of(&args[1])?);
    evaluator.spend(text.len().saturating_mul(pattern.len()) / 64)?;
    let pattern = regex_lite::Regex::new(pattern)
        .or_else(|error| fail(format!("the pattern is not valid: {error}")))?;
    let found =
        pattern.captures(text).and_then(|groups| groups.iter().skip(1).flatten().next().or(groups.get(0)));
    Ok(found.map_or(Value::None, |found| Value::str(found.as_str())))
}

fn cosine(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let mut vector = |value: &Value| {
        let items = evaluator.items(value)?;
        gather(items.iter().map(|item| number(evaluator, item)))
    };
    let (a, b) = (vector(&args[0])?, vector(&args[1])?);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>();
    let size = (dot(&a, &a) * dot(&b, &b)).sqrt();
    if a.len() != b.len() || size == 0.0 {
        return fail("`cosine` takes two vectors of one length, neither of them zero");
    }
    Ok(Value::Float(dot(&a, &b) / size))
}
