//! A parameter's type, as the worker reports it: what values it has, and how Rust writes one.

mod hole;
#[cfg(test)]
mod tests;

use covary_core::catalog::{Bounds, Container, Length, Type};
use covary_core::value::Value;
use covary_core::value::print::fill;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub use self::hole::Hole;

/// A list of a kind and its details. `runtime/` writes them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Shape(Json);

impl Shape {
    pub fn text(&self, place: usize) -> &str {
        self.0[place].as_str().unwrap_or_default()
    }

    pub fn part(&self, place: usize) -> Self {
        Self(self.0[place].clone())
    }

    pub fn parts(&self) -> impl Iterator<Item = Self> {
        self.0.as_array().into_iter().flatten().skip(1).cloned().map(Self)
    }

    /// What it is once any reference or box is taken off, with the template that puts that back.
    pub fn unwrapped(&self) -> (&str, Self) {
        if self.text(0) == "wrapped" { (self.text(1), self.part(2)) } else { ("{}", self.clone()) }
    }

    pub fn is_single(&self) -> bool {
        self.0.to_string().contains("\"f32\"")
    }

    pub fn ty(&self) -> Type {
        let len = || self.0[2].as_u64().map_or(Length::ANY, |len| Length::new(len as usize, len as usize));
        match self.text(0) {
            "wrapped" => self.part(2).ty(),
            "int" => Type::Int(Bounds { min: self.0[2].as_f64(), max: self.0[3].as_f64() }),
            "float" => Type::FLOAT,
            "bool" => Type::Bool,
            "char" => Type::Str(Length::new(1, 1), None),
            "str" => Type::STR,
            "ordering" => Type::Choice([-1, 0, 1].map(Value::int).into()),
            "list" if self.0[1][1] == "u8" => Type::Bytes(len()),
            "list" => Type::Seq(Container::List, self.part(1).ty().into(), len()),
            "set" => Type::seq(Container::Set, self.part(1).ty()),
            "map" => Type::dict(self.part(1).ty(), self.part(2).ty()),
            "tuple" => Type::Tuple(self.parts().map(|part| part.ty()).collect()),
            "range" => Type::Tuple(vec![self.part(2).ty(); 2]),
            "option" => Type::union([self.part(1).ty(), Type::None]),
            "result" => {
                Type::union([self.part(1).ty(), Type::Record(vec![("Err".into(), self.part(2).ty())])])
            }
            "object" => Type::Object(self.text(1).into()),
            _ => Type::None,
        }
    }

    /// An expression for the value. With `is_generic`, numbers say their types.
    pub fn spell(
        &self,
        value: &Value,
        is_generic: bool,
        object: &dyn Fn(&Value) -> Option<String>,
    ) -> Option<String> {
        if let Some(hole) = Hole::of(value) {
            return hole.fit(self);
        }
        let inner = |place: usize, value: &Value| self.part(place).spell(value, is_generic, object);
        let joined = |parts: &mut dyn Iterator<Item = Option<String>>| {
            Some(parts.collect::<Option<Vec<_>>>()?.join(", "))
        };
        let suffix = if is_generic { self.text(1) } else { "" };
        Some(match (self.text(0), value) {
            ("wrapped", _) => fill(self.text(1), &[("{}", &inner(2, value)?)]),
            ("int", Value::Int(number)) => format!("{number}{suffix}"),
            ("float", _) => match value.as_f64()? {
                x if x.is_finite() => format!("{x:?}{suffix}"),
                x if x.is_nan() => format!("{}::NAN", self.text(1)),
                x => format!("{}{}::INFINITY", if x < 0.0 { "-" } else { "" }, self.text(1)),
            },
            ("bool", Value::Bool(flag)) => flag.to_string(),
            ("char", Value::Str(text)) => format!("{:?}", text.chars().next()?),
            ("str", Value::Str(text)) => format!("{text:?}"),
            ("ordering", _) => format!("std::cmp::Ordering::{:?}", value.as_i64()?.cmp(&0)),
            ("list", Value::Str(text)) => {
                self.spell(&Value::Bytes(text.as_bytes().into()), is_generic, object)?
            }
            ("list", Value::Bytes(bytes)) => {
                format!("[{}]", joined(&mut bytes.iter().map(|byte| inner(1, &Value::int(*byte))))?)
            }
            ("list" | "set", Value::Seq(_, items)) => {
                format!("[{}]", joined(&mut items.iter().map(|item| inner(1, item)))?)
            }
            ("map", Value::Dict(entries)) => {
                let pair =
                    |(key, item): &(Value, Value)| Some(format!("({}, {})", inner(1, key)?, inner(2, item)?));
                format!("[{}]", joined(&mut entries.iter().map(pair))?)
            }
            ("tuple", Value::Seq(_, items)) => {
                let comma = if items.len() == 1 { "," } else { "" };
                format!(
                    "({}{comma})",
                    joined(&mut items.iter().zip(1..).map(|(item, place)| inner(place, item)))?
                )
            }
            ("range", Value::Seq(_, ends)) => {
                format!("({}{}{})", inner(2, ends.first()?)?, self.text(1), inner(2, ends.get(1)?)?)
            }
            ("option", Value::None) => "None".into(),
            ("option", _) => format!("Some({})", inner(1, value)?),
            ("result", Value::Dict(entries))
                if entries.len() == 1 && entries[0].0.as_str() == Some("Err") =>
            {
                format!("Err({})", inner(2, &entries[0].1)?)
            }
            ("result", _) => format!("Ok({})", inner(1, value)?),
            ("object", _) => object(value)?,
            ("unit", _) => "()".into(),
            _ => return None,
        })
    }
}

/// Fit to stand before a dot.
pub(crate) fn bracketed(expression: &str) -> String {
    let is_loose =
        expression.starts_with(['&', '!', '{']) || covary_core::value::print::atom(expression) != expression;
    if is_loose { format!("({expression})") } else { expression.into() }
}
