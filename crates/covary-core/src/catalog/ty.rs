//! Types: the sets of values that a parameter or a variable ranges over.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::catalog::Catalog;
use crate::random::Pattern;
use crate::value::{ARRAY, SeqKind, Text, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Type {
    /// Nothing is known. Every value fits, and none can be generated.
    #[default]
    Unknown,
    None,
    Bool,
    Int(Bounds),
    Float(Bounds),
    Str(Length, Option<Arc<Pattern>>),
    Bytes(Length),
    Seq(Container, Box<Type>, Length),
    Tuple(Vec<Type>),
    Dict(Box<Type>, Box<Type>, Length),
    /// A dictionary with fixed keys.
    Record(Vec<(Text, Type)>),
    Choice(Vec<Value>),
    /// An instance of a class, by dotted path.
    Object(Text),
    Union(Vec<Type>),
    /// Declared, but beyond generation: a function or a file, say. The text names it.
    Foreign(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Container {
    List,
    Tuple,
    Set,
    Array,
}

impl Container {
    pub fn name(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Tuple => "tuple",
            Self::Set => "set",
            Self::Array => ARRAY,
        }
    }

    /// The container that `value` is, if any.
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Seq(SeqKind::List, _) => Some(Self::List),
            Value::Seq(SeqKind::Tuple, _) => Some(Self::Tuple),
            Value::Seq(SeqKind::Set, _) => Some(Self::Set),
            Value::Object(object) if &*object.class == ARRAY => Some(Self::Array),
            _ => None,
        }
    }

    pub fn holding(self, items: impl IntoIterator<Item = Value>) -> Value {
        match self {
            Self::List => Value::list(items),
            Self::Tuple => Value::tuple(items),
            Self::Set => Value::seq(SeqKind::Set, items),
            Self::Array => Value::array(Value::list(items.into_iter().map(|item| match &item {
                Value::Object(row) => row.items().cloned().unwrap_or(item),
                _ => item,
            }))),
        }
    }
}

/// Inclusive bounds on a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Bounds {
    pub const ANY: Self = Self { min: None, max: None };

    pub const fn new(min: f64, max: f64) -> Self {
        Self { min: Some(min), max: Some(max) }
    }

    pub const fn from(min: f64) -> Self {
        Self { min: Some(min), max: None }
    }

    pub fn holds(self, x: f64) -> bool {
        self.min.is_none_or(|min| x >= min) && self.max.is_none_or(|max| x <= max)
    }

    pub fn within(self, other: Self) -> Self {
        let pick = |a: Option<f64>, b: Option<f64>, tighter: fn(f64, f64) -> f64| {
            a.into_iter().chain(b).reduce(tighter)
        };
        Self { min: pick(self.min, other.min, f64::max), max: pick(self.max, other.max, f64::min) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Length {
    pub min: usize,
    pub max: Option<usize>,
}

impl Length {
    pub const ANY: Self = Self { min: 0, max: None };

    pub const fn new(min: usize, max: usize) -> Self {
        Self { min, max: Some(max) }
    }

    pub fn fixed(self) -> Option<usize> {
        self.max.filter(|max| *max == self.min)
    }

    fn holds(self, len: usize, fit: Fit) -> bool {
        len >= self.min
            && (self.max.is_none_or(|max| len <= max) || (fit == Fit::Argument && self.fixed().is_none()))
    }
}

/// How closely a value must match a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// It could have been generated from the type.
    Drawn,
    /// It may be passed for the type: an integer serves as a float, one sequence as another, and a maximum
    /// length, which only keeps generated inputs small, does not apply.
    Argument,
}

impl Type {
    pub const INT: Self = Self::Int(Bounds::ANY);
    pub const FLOAT: Self = Self::Float(Bounds::ANY);
    pub const STR: Self = Self::Str(Length::ANY, None);
    pub const BYTES: Self = Self::Bytes(Length::ANY);

    pub fn list(item: Type) -> Self {
        Self::seq(Container::List, item)
    }

    pub fn seq(container: Container, item: Type) -> Self {
        Self::Seq(container, item.into(), Length::ANY)
    }

    pub fn dict(key: Type, value: Type) -> Self {
        Self::Dict(key.into(), value.into(), Length::ANY)
    }

    /// Flattens and drops repeats. The union of nothing is `Unknown`.
    pub fn union(types: impl IntoIterator<Item = Type>) -> Self {
        let mut all: Vec<Type> = Vec::new();
        for ty in types {
            for member in ty.alternatives() {
                if !all.contains(member) {
                    all.push(member.clone());
                }
            }
        }
        if all.len() > 1 { Self::Union(all) } else { all.pop().unwrap_or_default() }
    }

    pub fn alternatives(&self) -> &[Type] {
        match self {
            Self::Union(members) => members,
            other => std::slice::from_ref(other),
        }
    }

    pub fn is_number(&self) -> bool {
        self.alternatives().iter().all(|ty| matches!(ty, Self::Int(_) | Self::Float(_)))
    }

    pub fn class(&self) -> Option<&str> {
        self.alternatives().iter().find_map(|ty| match ty {
            Self::Object(class) => Some(&**class),
            Self::Choice(values) => values.iter().find_map(|value| {
                if let Value::Object(object) = value { Some(&*object.class) } else { None }
            }),
            _ => None,
        })
    }

    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Self::Seq(_, item, _) => vec![item],
            Self::Dict(key, value, _) => vec![key, value],
            Self::Tuple(parts) | Self::Union(parts) => parts.iter().collect(),
            Self::Record(fields) => fields.iter().map(|(_, ty)| ty).collect(),
            _ => vec![],
        }
    }

    /// Whether this type, or any type inside it, passes `test`.
    pub fn mentions(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.mentions(test))
    }

    /// Whether the type says enough to generate values.
    pub fn is_concrete(&self) -> bool {
        !self.mentions(&|ty| matches!(ty, Self::Unknown | Self::Foreign(_)))
    }

    /// Rewrites every type that has no parts.
    pub fn map_leaves(&self, change: &impl Fn(&Type) -> Type) -> Type {
        match self {
            Self::Seq(container, item, len) => Self::Seq(*container, item.map_leaves(change).into(), *len),
            Self::Dict(key, value, len) => {
                Self::Dict(key.map_leaves(change).into(), value.map_leaves(change).into(), *len)
            }
            Self::Tuple(parts) => Self::Tuple(parts.iter().map(|part| part.map_leaves(change)).collect()),
            Self::Union(parts) => Self::union(parts.iter().map(|part| part.map_leaves(change))),
            Self::Record(fields) => {
                Self::Record(fields.iter().map(|(name, ty)| (name.clone(), ty.map_leaves(change))).collect())
            }
            leaf => change(leaf),
        }
    }

    /// The lower bound of a type of numbers.
    pub fn least(&self) -> Option<Value> {
        match self {
            Self::Int(bounds) => Some(Value::Float(bounds.min?).as_key()),
            Self::Float(bounds) => bounds.min.map(Value::Float),
            _ => None,
        }
    }

    /// This type with floats in place of integers.
    pub fn floats(&self) -> Type {
        self.map_leaves(&|leaf| {
            if let Self::Int(bounds) = leaf { Self::Float(*bounds) } else { leaf.clone() }
        })
    }

    /// This type with all its numbers kept within `bounds`.
    pub fn bounded(&self, bounds: Bounds) -> Type {
        let narrow = |own: &Bounds| {
            Some(own.within(bounds))
                .filter(|new| new.min.zip(new.max).is_none_or(|(min, max)| min <= max))
                .unwrap_or(*own)
        };
        self.map_leaves(&|leaf| match leaf {
            Self::Int(own) => {
                let new = narrow(own);
                Self::Int(Bounds { min: new.min.map(f64::ceil), max: new.max.map(f64::floor) })
            }
            Self::Float(own) => Self::Float(narrow(own)),
            other => other.clone(),
        })
    }

    pub fn admits(&self, value: &Value, fit: Fit, catalog: &Catalog) -> bool {
        let admits = |ty: &Type, value: &Value| ty.admits(value, fit, catalog);
        let loose = fit == Fit::Argument;
        match (self, value) {
            (Self::Unknown | Self::Foreign(_), _)
            | (Self::None, Value::None)
            | (Self::Bool, Value::Bool(_)) => true,
            (Self::Union(members), _) => members.iter().any(|ty| admits(ty, value)),
            (Self::Choice(values), _) => {
                values.contains(value) || (loose && values.iter().any(|v| v.as_key() == value.as_key()))
            }
            (Self::Int(bounds), Value::Int(_)) | (Self::Float(bounds), Value::Float(_)) => {
                value.as_f64().is_some_and(|x| bounds.holds(x))
            }
            (Self::Float(bounds), Value::Int(_) | Value::Bool(_)) | (Self::Int(bounds), Value::Bool(_)) => {
                loose && value.as_f64().is_some_and(|x| bounds.holds(x))
            }
            (Self::Str(len, pattern), Value::Str(text)) => {
                (*len == Length::ANY || len.holds(text.chars().count(), fit))
                    && pattern.as_ref().is_none_or(|pattern| pattern.matches(text))
            }
            (Self::Bytes(len), Value::Bytes(bytes)) => len.holds(bytes.len(), fit),
            (Self::Seq(container, item, len), _) => {
                let kind = Container::of(value);
                // An array holds its rows as lists.
                let row = match &**item {
                    Self::Seq(Container::Array, inner, len) => {
                        Some(Self::Seq(Container::List, inner.clone(), *len))
                    }
                    _ => None,
                };
                let item = row.as_ref().filter(|_| *container == Container::Array).unwrap_or(item);
                (kind == Some(*container) || loose)
                    && value.members().is_some_and(|items| {
                        len.holds(items.len(), fit) && items.iter().all(|v| admits(item, v))
                    })
            }
            (Self::Tuple(parts), _) => {
                (loose || Container::of(value) == Some(Container::Tuple))
                    && value.members().is_some_and(|items| {
                        items.len() == parts.len() && parts.iter().zip(items).all(|(ty, v)| admits(ty, v))
                    })
            }
            (Self::Dict(key, item, len), Value::Dict(entries)) => {
                len.holds(entries.len(), fit)
                    && entries.iter().all(|(k, v)| admits(key, k) && admits(item, v))
            }
            (Self::Record(fields), Value::Dict(entries)) => {
                (loose || entries.len() == fields.len())
                    && fields.iter().all(|(name, ty)| {
                        match entries.iter().find(|(key, _)| key.as_str() == Some(name)) {
                            Some((_, value)) => admits(ty, value),
                            None => loose,
                        }
                    })
            }
            (Self::Object(class), Value::Object(object)) => {
                catalog.is_a(&object.class, class) || (loose && catalog.class(&object.class).is_none())
            }
            _ => false,
        }
    }
}
