//! An argument that a test computes as it runs, and how that is made to fit a parameter.

use covary_core::value::print::fill;
use covary_core::value::{Call, Callee, Value};

use super::{Shape, bracketed};

/// No type has this path.
const CLASS: &str = "<hole>";

#[derive(Clone)]
pub enum Hole {
    /// An expression of the project's own types.
    Native(String),
    /// The same in an `Option`, which a law does not see.
    Optional(String),
    /// An expression that gives a `law::Value`.
    Dynamic(String),
}

impl Hole {
    /// A value that stands for it among a call's arguments.
    pub fn value(self) -> Value {
        let (kind, text) = match self {
            Self::Native(text) => (0, text),
            Self::Optional(text) => (1, text),
            Self::Dynamic(text) => (2, text),
        };
        Value::object(CLASS, Call::new(Callee::Constant(text.into()), vec![Value::int(kind)]))
    }

    pub fn of(value: &Value) -> Option<Self> {
        let Value::Object(object) = value else { return None };
        let (CLASS, Callee::Constant(text)) = (&*object.class, &object.recipe.callee) else { return None };
        let kind = [Self::Native, Self::Optional, Self::Dynamic][object.recipe.args[0].as_i64()? as usize];
        Some(kind(text.to_string()))
    }

    pub fn text(&self) -> &str {
        let (Self::Native(text) | Self::Optional(text) | Self::Dynamic(text)) = self;
        text
    }

    /// With any `Option` taken off.
    pub fn bare(&self) -> String {
        if let Self::Optional(text) = self { format!("{text}.unwrap()") } else { self.text().into() }
    }

    pub fn fit(&self, shape: &Shape) -> Option<String> {
        let (template, inner) = shape.unwrapped();
        let is_collected = template.starts_with("vec!") || template.starts_with("std::collections");
        let text = self.bare();
        let own = Self::Dynamic("v".into());
        Some(match (self, shape.text(0)) {
            (Self::Dynamic(_), "wrapped") if template.starts_with("std::collections") => {
                format!("{}.into_iter().collect()", self.fit(&inner)?)
            }
            (_, "wrapped") if is_collected => self.fit(&inner)?,
            (Self::Native(_) | Self::Optional(_), "wrapped") if template == "{}.to_string()" => {
                format!("{}.to_string()", bracketed(&text))
            }
            (_, "wrapped") => fill(template, &[("{}", &self.fit(&inner)?)]),
            (Self::Optional(text), "option") => text.clone(),
            (Self::Native(_), "option") => format!("Some({})", self.fit(&shape.part(1))?),
            (Self::Native(_) | Self::Optional(_), "str") => format!("&{text}"),
            (Self::Native(_) | Self::Optional(_), _) => text,
            (_, "int") => format!("{text}.to::<{}>()", shape.text(1)),
            (_, "char") => format!("{text}.to::<char>()"),
            (_, "float") if shape.is_single() => format!("({text}.float() as f32)"),
            (_, "float") => format!("{text}.float()"),
            (_, "bool") => format!("{text}.truth()"),
            (_, "str") => format!("{text}.text().as_str()"),
            (_, "list" | "set") => {
                format!("{text}.items().iter().map(|v| {}).collect::<Vec<_>>()", own.fit(&shape.part(1))?)
            }
            (_, "option") => format!("{text}.option().map(|v| {})", own.fit(&shape.part(1))?),
            (_, "tuple") => {
                let part = |(place, part): (usize, Shape)| {
                    Some(Self::Dynamic(format!("v.at({place})")).fit(&part)? + ", ")
                };
                format!(
                    "{{ let v = {text}; ({}) }}",
                    shape.parts().enumerate().map(part).collect::<Option<String>>()?
                )
            }
            _ => return None,
        })
    }
}
