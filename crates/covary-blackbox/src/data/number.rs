//! Numbers as people write them, under either decimal mark.

use covary_core::value::Value;
use num_bigint::BigInt;

/// As for JSON. Longer ones take quadratic time.
const MAX_DIGITS: usize = 4300;

/// The parts of a number's text.
pub struct Number<'a> {
    negative: bool,
    /// With its thousands separators.
    whole: &'a str,
    fraction: &'a str,
    exponent: &'a str,
}

impl<'a> Number<'a> {
    pub fn parse(text: &'a str, decimal: char) -> Option<Self> {
        let (negative, text) = sign(text);
        let (digits, exponent) = match text.bytes().position(|byte| byte | 0x20 == b'e') {
            Some(at) => (&text[..at], Some(&text[at + 1..])),
            None => (text, None),
        };
        let (whole, fraction) = match digits.bytes().position(|byte| char::from(byte) == decimal) {
            Some(at) => (&digits[..at], Some(&digits[at + 1..])),
            None => (digits, None),
        };
        let valid = (all_digits(whole) || whole.is_empty() && fraction.is_some() || is_grouped(whole))
            && fraction.is_none_or(all_digits)
            && exponent.is_none_or(|exponent| all_digits(sign(exponent).1));
        let fraction = fraction.unwrap_or("");
        let exponent = exponent.unwrap_or("");
        valid.then_some(Self { negative, whole, fraction, exponent })
    }

    /// As codes such as `007` have.
    pub fn has_leading_zero(&self) -> bool {
        self.whole.len() > 1 && self.whole.starts_with('0')
    }

    pub fn has_fraction(&self) -> bool {
        !self.fraction.is_empty()
    }

    pub fn value(&self, percent: bool) -> Result<Value, &'static str> {
        let integer = self.fraction.is_empty() && self.exponent.is_empty() && !percent;
        if integer && let Ok(small) = self.whole.parse::<i64>() {
            return Ok(Value::int(if self.negative { -small } else { small }));
        }
        let mut plain = String::with_capacity(32);
        plain.push_str(if self.negative { "-0" } else { "0" });
        plain.extend(self.whole.chars().filter(char::is_ascii_digit));
        if integer {
            let digits = plain.len() - 1 - usize::from(self.negative);
            let number = (digits <= MAX_DIGITS).then(|| plain.parse::<BigInt>().ok()).flatten();
            return number.map(Value::Int).ok_or("is over the limit of 4300 digits");
        }
        plain.push('.');
        plain.push_str(self.fraction);
        if percent || !self.exponent.is_empty() {
            let (negative, size) = sign(self.exponent);
            let size = if size.is_empty() { 0 } else { i64::from(size.parse().unwrap_or(u32::MAX)) };
            plain += &format!("e{}", if negative { -size } else { size } - if percent { 2 } else { 0 });
        }
        plain.parse().ok().filter(|x: &f64| x.is_finite()).map(Value::Float).ok_or("is too large for a float")
    }
}

/// `NaN` and the infinities.
pub fn named(text: &str) -> Option<f64> {
    let (negative, word) = sign(text);
    if word.eq_ignore_ascii_case("inf") || word.eq_ignore_ascii_case("infinity") {
        return Some(if negative { f64::NEG_INFINITY } else { f64::INFINITY });
    }
    word.eq_ignore_ascii_case("nan").then_some(f64::NAN)
}

pub fn is_number(text: &str) -> bool {
    Number::parse(text, '.').or_else(|| Number::parse(text, ',')).is_some()
}

pub fn is_money(text: &str) -> bool {
    let is_currency = |c| matches!(c, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20c0}');
    let is_trim = |c: char| is_currency(c) || c.is_whitespace() || matches!(c, '(' | ')');
    text.contains(is_currency) && is_number(sign(text).1.trim_matches(is_trim))
}

/// Whether it starts with a minus, and what follows the sign.
fn sign(text: &str) -> (bool, &str) {
    match text.as_bytes() {
        [b'-', ..] => (true, &text[1..]),
        [b'+', ..] => (false, &text[1..]),
        [0xe2, 0x88, 0x92, ..] => (true, &text['−'.len_utf8()..]),
        _ => (false, text),
    }
}

fn all_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_grouped(whole: &str) -> bool {
    let (first, rest) = whole.split_at(whole.bytes().take_while(u8::is_ascii_digit).count());
    let Some(mark @ ('.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’')) = rest.chars().next() else {
        return false;
    };
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && rest.split(mark).skip(1).all(|group| group.len() == 3 && all_digits(group))
        && whole.parse::<std::net::Ipv4Addr>().is_err()
}
