//! The mutants of literals.

use std::ops::Range;

use covary_core::mutation::Operator;
use covary_core::value::Value;
use syn::Lit;

use super::syntax::POSTFIX;
use super::walk::{At, Care, Walker};

impl Walker<'_> {
    /// `range` includes the minus sign of a negative number.
    pub fn constant(&mut self, lit: &Lit, range: Range<usize>, at: At) {
        let is_negative = self.text[range.clone()].starts_with('-');
        self.body.constants.extend(literal(lit).map(|value| (range.start, value)));
        let one = |text: &str| vec![text.to_owned()];
        let others = match lit {
            Lit::Bool(flag) => vec![(!flag.value).to_string()],
            Lit::Str(text) => one(if text.value().is_empty() { "\"x\"" } else { "\"\"" }),
            Lit::Char(_) | Lit::Byte(_) if at.care == Care::Fixed => vec![],
            Lit::Char(letter) => one(if letter.value() == 'x' { "'y'" } else { "'x'" }),
            Lit::Byte(byte) => one(if byte.value() == b'x' { "b'y'" } else { "b'x'" }),
            Lit::Int(number) => numbers(number.base10_digits(), number.suffix(), "", is_negative, at),
            Lit::Float(number) => numbers(number.base10_digits(), number.suffix(), ".0", is_negative, at),
            _ => vec![],
        };
        for other in others {
            self.offer(Operator::ConstantReplacement, range.clone(), &other, None);
        }
    }
}

fn numbers(digits: &str, suffix: &str, point: &str, is_negative: bool, at: At) -> Vec<String> {
    let Ok(size) = digits.parse::<f64>() else { return vec![] };
    let value = if is_negative { -size } else { size };
    let is_float = !point.is_empty() || suffix.starts_with('f');
    let is_signed = is_float || is_negative || suffix.starts_with('i') || at.is_signed && suffix.is_empty();
    let choices: &[i8] = match at.care {
        _ if is_float => &[0, 1, -1],
        Care::Fixed => &[],
        Care::NotZero if value == 2.0 => &[1, 3],
        Care::NotZero => &[1, 2],
        Care::NotMore => &[0, 1],
        Care::None if is_signed => &[0, 1, -1],
        Care::None if value == 1.0 => &[0, 2],
        Care::None => &[0, 1],
    };
    let spell = |other: &i8| match format!("{other}{point}{suffix}") {
        text if *other < 0 && at.binds == POSTFIX => format!("({text})"),
        text => text,
    };
    choices.iter().filter(|other| f64::from(**other) != value).take(2).map(spell).collect()
}

pub fn literal(literal: &Lit) -> Option<Value> {
    Some(match literal {
        Lit::Str(text) => Value::str(text.value()),
        Lit::Char(letter) => Value::str(letter.value().to_string()),
        Lit::ByteStr(bytes) => Value::Bytes(bytes.value().into()),
        Lit::Byte(byte) => Value::int(byte.value()),
        Lit::Int(number) if number.suffix().starts_with('f') => Value::Float(number.base10_parse().ok()?),
        Lit::Int(number) => Value::int(number.base10_parse::<u128>().ok()?),
        Lit::Float(number) => Value::Float(number.base10_parse().ok()?),
        Lit::Bool(flag) => Value::Bool(flag.value),
        _ => return None,
    })
}
