//! Types: the sets of values that a parameter or a variable ranges over.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::catalog::{Catalog, Dtype};
use crate::random::Pattern;
use crate::value::grid::DTYPE;
use crate::value::{Grid, Object, SeqKind, Text, Value};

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
    /// In a union, as the type of a record's field: the key may be left out.
    Missing,
    /// Whatever JSON can hold.
    Json,
    Choice(Vec<Value>),
    /// These values, and others that are made in the same way from varied parts.
    Like(Vec<Value>),
    /// An instance of a class of exact numbers, within bounds, and with at most so many places after the point.
    Decimal(Text, Bounds, Option<u8>),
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
    Array(Dtype),
    Series,
    /// Its members are records.
    Frame,
}

impl Container {
    pub const ARRAY: Self = Self::Array(Dtype::USUAL);

    pub fn grid(self) -> Option<Grid> {
        match self {
            Self::Array(_) => Some(Grid::Array),
            Self::Series => Some(Grid::Series),
            Self::Frame => Some(Grid::Frame),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Tuple => "tuple",
            Self::Set => "set",
            _ => self.grid().map_or("", Grid::name),
        }
    }

    /// The container that `value` is, if any.
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Seq(SeqKind::List, _) => Some(Self::List),
            Value::Seq(SeqKind::Tuple, _) => Some(Self::Tuple),
            Value::Seq(SeqKind::Set, _) => Some(Self::Set),
            Value::Object(object) => Some(match Grid::named(&object.class)? {
                Grid::Array => {
                    let dtype = object.recipe.keywords.iter().find(|(key, _)| &**key == DTYPE);
                    Self::Array(dtype.and_then(|(_, name)| Dtype::named(name.as_str()?)).unwrap_or_default())
                }
                Grid::Series => Self::Series,
                Grid::Frame => Self::Frame,
            }),
            _ => None,
        }
    }

    pub fn holding(self, items: impl IntoIterator<Item = Value>) -> Value {
        match self {
            Self::List => Value::list(items),
            Self::Tuple => Value::tuple(items),
            Self::Set => Value::seq(SeqKind::Set, items),
            Self::Array(dtype) => {
                let rows = items.into_iter().map(|item| match &item {
                    Value::Object(row) => row.items().cloned().unwrap_or(item),
                    _ => item,
                });
                let keywords = Vec::from_iter(dtype.name().map(|name| (DTYPE.into(), Value::str(name))));
                Grid::Array.holding(Value::list(rows), keywords)
            }
            Self::Series => Grid::Series.holding(Value::list(items), vec![]),
            Self::Frame => Grid::Frame.holding(Value::list(items), vec![]),
        }
    }

    /// `items` in the container that `model` is, with a grid's labels and dtypes. Any other model stands for a list.
    pub fn like(model: &Value, items: Vec<Value>) -> Value {
        match (model, Grid::of(model)) {
            (Value::Object(object), Some(grid)) => grid.refilled(object, items),
            _ => Self::of(model).unwrap_or(Self::List).holding(items),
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
    /// In one input, all lengths with the same name are drawn equal.
    pub name: Option<char>,
}

impl Length {
    pub const ANY: Self = Self::from(0);

    pub const fn new(min: usize, max: usize) -> Self {
        Self { min, max: Some(max), name: None }
    }

    pub const fn from(min: usize) -> Self {
        Self { min, max: None, name: None }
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

    pub fn frame(columns: Vec<(Text, Type)>) -> Self {
        Self::Seq(Container::Frame, Self::Record(columns).into(), Length::from(1))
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

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Seq(Container::Array(_), ..))
    }

    pub fn is_grid(&self) -> bool {
        matches!(self, Self::Seq(container, ..) if container.grid().is_some())
    }

    pub fn may_be_missing(&self) -> bool {
        self.alternatives().contains(&Self::Missing)
    }

    pub fn class(&self) -> Option<&str> {
        self.alternatives().iter().find_map(|ty| match ty {
            Self::Object(class) | Self::Decimal(class, ..) => Some(&**class),
            Self::Choice(values) | Self::Like(values) => values.iter().find_map(|value| {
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
            Self::Decimal(class, own, places) => Self::Decimal(class.clone(), narrow(own), *places),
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
            (Self::Bytes(len), Value::Str(text)) => {
                loose && catalog.text_is_bytes && len.holds(text.len(), fit)
            }
            (Self::Seq(container, item, len), _) => {
                // An array holds its rows as lists.
                let row = match &**item {
                    Self::Seq(Container::Array(_), inner, len) if self.is_array() => {
                        Some(Self::Seq(Container::List, inner.clone(), *len))
                    }
                    _ => None,
                };
                let item = row.as_ref().unwrap_or(item);
                // A grid's numbers turn from whole to fractional as it is computed with, and its cells may be empty.
                let is_cell = |cell: &Value| loose && self.is_grid() && is_cell_of(item, cell);
                (Container::of(value) == Some(*container) || loose)
                    && value.members().is_some_and(|items| {
                        len.holds(items.len(), fit) && items.iter().all(|v| admits(item, v) || is_cell(v))
                    })
            }
            (Self::Json, _) => !value.contains(|part| match part {
                Value::Dict(entries) => entries.iter().any(|(key, _)| key.as_str().is_none()),
                Value::Seq(kind, _) => *kind != SeqKind::List && !loose,
                _ => matches!(part, Value::Object(_) | Value::Bytes(_)),
            }),
            (Self::Like(values), _) => loose || values.iter().any(|own| own.type_name() == value.type_name()),
            (Self::Decimal(class, bounds, places), Value::Object(object)) => {
                object.class == *class && is_within(object, *bounds, *places)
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
                let is_field = |key: &Value| fields.iter().any(|(name, _)| key.as_str() == Some(name));
                (loose || entries.iter().all(|(key, _)| is_field(key)))
                    && fields.iter().all(|(name, ty)| {
                        match entries.iter().find(|(key, _)| key.as_str() == Some(name)) {
                            Some((_, value)) => admits(ty, value),
                            None => loose || ty.may_be_missing(),
                        }
                    })
            }
            (Self::Object(class), _) if loose && catalog.class(class).is_some_and(|own| own.is_helper) => {
                true
            }
            (Self::Object(class), Value::Object(object)) => {
                catalog.is_a(&object.class, class) || (loose && catalog.class(&object.class).is_none())
            }
            _ => false,
        }
    }
}

fn is_cell_of(ty: &Type, value: &Value) -> bool {
    match (ty, value) {
        (Type::Int(bounds), Value::Float(x)) => bounds.holds(*x),
        (Type::Record(fields), Value::Dict(cells)) => cells.iter().all(|(key, cell)| {
            let column = fields.iter().find(|(name, _)| key.as_str() == Some(name));
            column.is_none_or(|(_, ty)| match ty {
                Type::Int(bounds) | Type::Float(bounds) => cell.as_f64().is_none_or(|x| bounds.holds(x)),
                _ => true,
            })
        }),
        _ => false,
    }
}

/// An exact number travels as its digits, or as a numerator and a denominator.
fn is_within(number: &Object, bounds: Bounds, places: Option<u8>) -> bool {
    let (size, decimals) = match &number.recipe.args[..] {
        [Value::Str(digits)] => (
            digits.parse().ok(),
            digits.split_once('.').map_or(0, |(_, tail)| tail.trim_end_matches('0').len()),
        ),
        [above, below] => (above.as_f64().zip(below.as_f64()).map(|(a, b)| a / b), 0),
        other => (other.first().and_then(Value::as_f64), 0),
    };
    size.is_some_and(|x| bounds.holds(x)) && places.is_none_or(|places| decimals <= usize::from(places))
}
