//! Writes tables.

use std::io;
use std::io::Write;

use covary_core::value::Value;
use covary_core::value::print::expr;
use covary_files::json;

use super::number::Number;

/// Whether a spreadsheet would evaluate its cell. Quotes do not prevent that, and an apostrophe would alter the value.
pub fn is_formula(value: &Value) -> bool {
    let starts = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    match value {
        Value::Str(text) => text.starts_with(['\t', '\r']) || text.trim_start().starts_with(starts),
        Value::Float(x) => *x == f64::NEG_INFINITY,
        _ => false,
    }
}

/// Writes the values as they are, and quotes all text and no number. The caller keeps out [formulas](is_formula).
pub fn write_table(
    out: &mut dyn Write,
    delimiter: u8,
    header: &[String],
    rows: &mut dyn Iterator<Item = io::Result<Vec<Value>>>,
) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    out.write_all("\u{feff}".as_bytes())?;
    for row in std::iter::once(Ok(header.iter().map(Value::str).collect())).chain(rows) {
        for (place, value) in row?.iter().enumerate() {
            out.write_all((place > 0).then_some(delimiter).as_slice())?;
            out.write_all(cell(value, delimiter).as_bytes())?;
        }
        out.write_all(b"\n")?;
    }
    out.flush()
}

fn cell(value: &Value, delimiter: u8) -> String {
    match value {
        Value::None => String::new(),
        Value::Float(_) if delimiter == b';' => {
            // Among semicolons `1.234` could be over a thousand, which `1.2340` cannot.
            let text = json::text(value);
            let unsure = Number::parse(&text, ',').is_some() && !text.contains('e');
            if unsure { text + "0" } else { text }
        }
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => json::text(value),
        Value::Str(text) => quoted(text),
        Value::Seq(..) | Value::Dict(_) => quoted(&json::text(value)),
        Value::Bytes(_) | Value::Object(_) => quoted(&expr(value)),
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}
