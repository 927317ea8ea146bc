//! Constants in source: their values, and the regular expressions among them.

use std::collections::HashMap;
use std::sync::Arc;

use covary_core::random::Pattern;
use covary_core::value::{SeqKind, Value};
use ruff_python_ast::{Expr, Number, Operator, UnaryOp};

/// Longer chains of attributes or operators are not followed.
const MAX_DEPTH: usize = 40;

pub fn dotted(node: &Expr) -> Option<String> {
    let mut parts = Vec::new();
    let mut node = node;
    while let Expr::Attribute(access) = node {
        parts.push(access.attr.as_str());
        node = &access.value;
    }
    parts.push(node.as_name_expr()?.id.as_str());
    parts.reverse();
    Some(parts.join("."))
}

/// The value of a literal, or of simple arithmetic on literals such as `24 * 3600` or `10**6`.
pub fn constant(node: &Expr) -> Option<Value> {
    fold(node, 0)
}

fn fold(node: &Expr, depth: usize) -> Option<Value> {
    let one = |node: &Expr| if depth < MAX_DEPTH { fold(node, depth + 1) } else { None };
    let all =
        |kind, nodes: &[Expr]| Some(Value::seq(kind, nodes.iter().map(one).collect::<Option<Vec<_>>>()?));
    match node {
        Expr::NoneLiteral(_) => Some(Value::None),
        Expr::BooleanLiteral(flag) => Some(Value::Bool(flag.value)),
        Expr::StringLiteral(text) => Some(Value::str(text.value.to_str())),
        Expr::BytesLiteral(bytes) => Some(Value::Bytes(bytes.value.bytes().collect())),
        Expr::NumberLiteral(number) => match &number.value {
            Number::Int(n) => covary_core::law::parse_integer(&n.to_string()).map(Value::Int),
            Number::Float(x) => Some(Value::Float(*x)).filter(|_| x.is_finite()),
            Number::Complex { .. } => None,
        },
        Expr::List(list) => all(SeqKind::List, &list.elts),
        Expr::Tuple(tuple) => all(SeqKind::Tuple, &tuple.elts),
        Expr::UnaryOp(unary) if unary.op == UnaryOp::USub => match one(&unary.operand)? {
            Value::Int(n) => Some(Value::Int(-n)),
            Value::Float(x) => Some(Value::Float(-x)),
            _ => None,
        },
        Expr::BinOp(binary) => match (one(&binary.left)?, binary.op, one(&binary.right)?) {
            (Value::Int(a), Operator::Mult, Value::Int(b)) => Some(Value::Int(a * b)),
            (Value::Int(a), Operator::Sub, Value::Int(b)) => Some(Value::Int(a - b)),
            (Value::Int(a), Operator::Pow, Value::Int(b)) if a.bits() < 64 => {
                Some(Value::Int(a.pow(u8::try_from(b).ok()?.into())))
            }
            (Value::Int(a), Operator::LShift, Value::Int(b)) => Some(Value::Int(a << u8::try_from(b).ok()?)),
            (a, Operator::Mult, b) => {
                Some(a.as_f64()? * b.as_f64()?).filter(|x| x.is_finite()).map(Value::Float)
            }
            (a, Operator::Div, b) => {
                Some(a.as_f64()? / b.as_f64()?).filter(|x| x.is_finite()).map(Value::Float)
            }
            _ => None,
        },
        _ => None,
    }
}

/// Strings that look like regular expressions, each compiled once.
#[derive(Default)]
pub struct Patterns(HashMap<String, Option<Arc<Pattern>>>);

impl Patterns {
    pub fn get(&mut self, text: &str) -> Option<Arc<Pattern>> {
        let looks_like_one = ["(?", "\\d", "\\w", "\\s", "\\b", "]+", "]*", ")+", ")*", "]{", ".*", ".+"]
            .iter()
            .any(|mark| text.contains(mark))
            || (text.len() > 2
                && (text.ends_with('$')
                    || text.starts_with('^')
                    || (text.contains("-") && text.contains('[') && text.contains(']'))));
        if !looks_like_one {
            return None;
        }
        self.0
            .entry(text.to_owned())
            .or_insert_with(|| Pattern::for_generation(&translated(text)).ok().map(Arc::new))
            .clone()
    }
}

/// A pattern in the syntax that the generator reads. What it lacks is left out, so samples only mostly match.
fn translated(pattern: &str) -> String {
    let mut text = pattern.replace("\\Z", "$").replace("%s", "").replace("{}", "");
    // Case is varied afterwards, which gives words rather than a jumble of capitals.
    text = text.replace("(?i)", "").replace("(?i:", "(?:");
    for opening in ["(?=", "(?!", "(?<=", "(?<!"] {
        while let Some(start) = text.find(opening) {
            let mut depth = 0;
            let closes = |(_, letter): &(usize, char)| {
                depth += i32::from(*letter == '(') - i32::from(*letter == ')');
                depth == 0
            };
            let end = text[start..].char_indices().find(closes).map_or(text.len(), |(at, _)| start + at + 1);
            text.replace_range(start..end, "");
        }
    }
    // Holes for `str.format`, such as `{name}`.
    let mut pieces = text.split('{');
    let first = pieces.next().unwrap_or_default().to_owned();
    let text = pieces.fold(first, |text, piece| match piece.split_once('}') {
        Some((name, rest)) if name.starts_with(|letter: char| letter.is_alphabetic()) => text + rest,
        _ => text + "{" + piece,
    });
    if text.contains('\n') { format!("(?x){text}") } else { text }
}
