//! Values as JSON, with integers of any size, and with `NaN` and `Infinity` as Python writes them.

use std::io::Write;

use covary_core::value::Value;
use covary_core::value::print::expr;
use jiter::JsonValue;

/// Where in the text it stops being JSON, in bytes, and why.
pub struct Invalid {
    pub at: usize,
    pub why: String,
}

pub fn parse(text: &[u8]) -> Result<Value, Invalid> {
    JsonValue::parse(text, true)
        .map(|json| convert(&json))
        .map_err(|error| Invalid { at: error.index, why: error.error_type.to_string() })
}

fn convert(json: &JsonValue) -> Value {
    match json {
        JsonValue::Null => Value::None,
        JsonValue::Bool(flag) => Value::Bool(*flag),
        JsonValue::Int(number) => Value::int(*number),
        JsonValue::BigInt(number) => Value::Int(number.clone()),
        JsonValue::Float(x) => Value::Float(*x),
        JsonValue::Str(text) => Value::str(text),
        JsonValue::Array(items) => Value::list(items.iter().map(convert)),
        JsonValue::Object(entries) => {
            Value::dict(entries.iter().map(|(key, value)| (Value::str(key), convert(value))))
        }
    }
}

/// Appends one line's worth. Tuples and sets become lists, and what else JSON lacks becomes text.
pub fn write(value: &Value, out: &mut Vec<u8>) {
    // Writing to memory cannot fail.
    match value {
        Value::None => out.extend(b"null"),
        Value::Bool(flag) => drop(write!(out, "{flag}")),
        Value::Int(number) => drop(match value.as_i64() {
            Some(small) => write!(out, "{small}"),
            None => write!(out, "{number}"),
        }),
        Value::Float(x) if x.is_finite() => drop(serde_json::to_writer(out, x)),
        Value::Float(x) if x.is_nan() => out.extend(b"NaN"),
        Value::Float(x) => out.extend(&b"-Infinity"[usize::from(*x > 0.0)..]),
        Value::Str(text) => drop(serde_json::to_writer(out, &**text)),
        Value::Seq(_, items) => enclose(items, *b"[]", out, write),
        Value::Dict(entries) => enclose(entries, *b"{}", out, |(key, value), out| {
            write(&if key.as_str().is_some() { key.clone() } else { Value::str(expr(key)) }, out);
            out.push(b':');
            write(value, out);
        }),
        Value::Bytes(_) | Value::Object(_) => write(&Value::str(expr(value)), out),
    }
}

fn enclose<T>(items: &[T], [open, close]: [u8; 2], out: &mut Vec<u8>, write: impl Fn(&T, &mut Vec<u8>)) {
    out.push(open);
    for (place, item) in items.iter().enumerate() {
        out.extend((place > 0).then_some(b','));
        write(item, out);
    }
    out.push(close);
}

pub fn text(value: &Value) -> String {
    let mut out = Vec::new();
    write(value, &mut out);
    String::from_utf8_lossy(&out).into_owned()
}
