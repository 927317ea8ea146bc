//! The values that laws compute with and targets exchange.

mod call;
mod description;
pub mod grid;
mod op;
pub mod place;
pub mod print;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

pub use call::{CALL, Call, Callee, MAX_RECIPE_DEPTH, Outcome, Raised, Raiser, SPREAD, Site, Want};
pub use description::{description, earlier, is_scene};
pub use grid::Grid;
pub use op::Op;

pub type Text = Arc<str>;

use serde::{Deserialize, Serialize};

/// The class of a constant whose real class is not known.
pub const CONSTANT: &str = "constant";

/// An immutable value. `==` on this type is identity of representation (`1` is not `1.0`); the equality of
/// laws lives in `law::compare`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Value {
    None,
    Bool(bool),
    Int(BigInt),
    Float(#[serde(with = "as_bits")] f64),
    Str(Text),
    Bytes(#[serde(with = "as_letters")] Arc<[u8]>),
    Seq(SeqKind, Arc<[Value]>),
    Dict(Arc<[(Value, Value)]>),
    Object(Arc<Object>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SeqKind {
    List,
    Tuple,
    Set,
}

/// A value that lives in the target's language. It travels as the call that builds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Object {
    pub class: Text,
    pub recipe: Arc<Call>,
    /// Where the object sits inside the recipe's result.
    pub path: Vec<Step>,
    /// Absent until a worker has built the object.
    pub state: Option<Snapshot>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Index(usize),
    Key(Value),
    Field(Text),
}

/// What a worker saw of an object.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub fields: Vec<(Text, Value)>,
    /// The members, for an object that is a sequence.
    pub items: Option<Value>,
    /// The nearest float, for an object that is a number.
    pub number: Option<f64>,
    pub own_equality: bool,
    /// Lets a worker confirm that replaying the recipe gives this object again.
    pub digest: Option<i64>,
    /// Why the object cannot be looked into.
    pub opaque: Option<Text>,
    /// Whether that is because of its size.
    pub too_large: bool,
}

/// A letter for each byte, so that the search for secrets can read them.
mod as_letters {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&String::from_iter(bytes.iter().copied().map(char::from)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[u8]>, D::Error> {
        let byte = |letter| u8::try_from(letter).map_err(serde::de::Error::custom);
        String::deserialize(deserializer)?.chars().map(byte).collect()
    }

    #[test]
    fn bytes_are_stored_as_text_and_come_back() {
        let value = super::Value::Bytes(b"key\x00\xff".as_slice().into());
        let text = serde_json::to_string(&value).unwrap();
        assert!(text.contains("key") && serde_json::from_str::<super::Value>(&text).unwrap() == value);
    }
}

/// JSON has no infinity and no NaN.
mod as_bits {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(number.to_bits())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        u64::deserialize(deserializer).map(f64::from_bits)
    }
}

impl Object {
    /// The members of a sequence, known from its snapshot or, for a grid, from its recipe.
    pub fn items(&self) -> Option<&Value> {
        match &self.state {
            Some(state) => state.items.as_ref(),
            None if matches!(self.recipe.callee, Callee::Grid(_)) => self.recipe.args.first(),
            None => None,
        }
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        self.state.as_ref()?.fields.iter().find(|(field, _)| &**field == name).map(|(_, value)| value)
    }
}

impl Value {
    pub fn int(number: impl Into<BigInt>) -> Self {
        Self::Int(number.into())
    }

    pub fn str(text: impl AsRef<str>) -> Self {
        Self::Str(text.as_ref().into())
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Self::seq(SeqKind::List, items)
    }

    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Self {
        Self::seq(SeqKind::Tuple, items)
    }

    /// A set keeps the first of equal members.
    pub fn seq(kind: SeqKind, items: impl IntoIterator<Item = Value>) -> Self {
        if kind != SeqKind::Set {
            return Self::Seq(kind, items.into_iter().collect());
        }
        let mut seen = rustc_hash::FxHashSet::default();
        Self::Seq(kind, items.into_iter().filter(|item| seen.insert(item.as_key())).collect())
    }

    /// A later entry replaces the value of an earlier one with the same key.
    pub fn dict(entries: impl IntoIterator<Item = (Value, Value)>) -> Self {
        let mut places = rustc_hash::FxHashMap::default();
        let mut kept: Vec<(Value, Value)> = Vec::new();
        for (key, value) in entries {
            let place = *places.entry(key.as_key()).or_insert(kept.len());
            match kept.get_mut(place) {
                Some(entry) => entry.1 = value,
                None => kept.push((key, value)),
            }
        }
        Self::Dict(kept.into())
    }

    /// An object that no worker has built yet.
    pub fn object(class: impl Into<Text>, recipe: Call) -> Self {
        Self::Object(Arc::new(Object {
            class: class.into(),
            recipe: recipe.into(),
            path: vec![],
            state: None,
        }))
    }

    /// A member of an enum.
    pub fn variant(class: &str, name: &str) -> Self {
        Self::object(class, Call::new(Callee::Constant(format!("{class}.{name}").into()), vec![]))
    }

    pub fn array(items: Value) -> Self {
        Grid::Array.holding(items, vec![])
    }

    /// A function or a class that is passed as a value.
    pub fn constant(callee: Callee) -> Self {
        Self::object(CONSTANT, Call::new(callee, vec![]))
    }

    /// One representation for all values that are the same key: `1`, `1.0` and `True`.
    pub fn as_key(&self) -> Value {
        match self {
            Self::Bool(flag) => Self::int(u8::from(*flag)),
            Self::Float(x) if x.fract() == 0.0 => {
                num_traits::FromPrimitive::from_f64(*x).map_or_else(|| self.clone(), Self::Int)
            }
            Self::Seq(SeqKind::Tuple, items) => Self::tuple(items.iter().map(Self::as_key)),
            _ => self.clone(),
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Bool(flag) => Some(f64::from(u8::from(*flag))),
            Self::Int(n) => n.to_f64(),
            Self::Float(x) => Some(*x),
            _ => None,
        }
    }

    /// Likewise, and for a decimal, which is built from its text.
    pub fn as_amount(&self) -> Option<f64> {
        match self {
            Self::Object(object) if object.class.ends_with("Decimal") => {
                object.recipe.args.first()?.as_str()?.parse().ok()
            }
            _ => self.as_f64(),
        }
    }

    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Self::Bool(flag) => Some(i64::from(*flag)),
            Self::Int(n) => n.to_i64(),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(text) => Some(text),
            _ => None,
        }
    }

    /// The members of a list, tuple, set or array.
    pub fn members(&self) -> Option<&[Value]> {
        match self {
            Self::Seq(_, items) => Some(items),
            Self::Object(object) => object.items()?.members(),
            _ => None,
        }
    }

    pub fn type_name(&self) -> &str {
        match self {
            Self::None => "None",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) => "str",
            Self::Bytes(_) => "bytes",
            Self::Seq(SeqKind::List, _) => "list",
            Self::Seq(SeqKind::Tuple, _) => "tuple",
            Self::Seq(SeqKind::Set, _) => "set",
            Self::Dict(_) => "dict",
            Self::Object(object) => crate::names::last_part(&object.class),
        }
    }

    /// Visits this value and everything it is made from. An object is made from its recipe's arguments.
    pub fn walk(&self, visit: &mut impl FnMut(&Value)) {
        visit(self);
        match self {
            Self::Seq(_, items) => items.iter().for_each(|item| item.walk(visit)),
            Self::Dict(entries) => entries.iter().for_each(|(key, value)| {
                key.walk(visit);
                value.walk(visit);
            }),
            Self::Object(object) => object.recipe.values().for_each(|value| value.walk(visit)),
            _ => {}
        }
    }

    pub fn contains(&self, test: impl Fn(&Value) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= test(part));
        found
    }

    /// Plain data that stands for what this value holds, however it was built.
    pub fn content(&self) -> Value {
        match self {
            Self::Seq(kind, items) => Self::Seq(*kind, items.iter().map(Self::content).collect()),
            Self::Dict(entries) => {
                Self::Dict(entries.iter().map(|(k, v)| (k.content(), v.content())).collect())
            }
            Self::Object(object) => match &object.state {
                Some(state) => Self::tuple(
                    [Self::Str(object.class.clone())]
                        .into_iter()
                        .chain(state.items.iter().map(Self::content))
                        .chain(state.number.map(Self::Float))
                        .chain(state.fields.iter().map(|(_, value)| value.content())),
                ),
                None => self.clone(),
            },
            _ => self.clone(),
        }
    }

    /// Roughly the number of characters it takes to write the value.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |part| {
            size += 1 + match part {
                Self::Str(text) => text.len(),
                Self::Bytes(bytes) => bytes.len(),
                Self::Int(n) => n.bits() as usize / 3,
                _ => 0,
            }
        });
        size
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Seq(j, a), Self::Seq(k, b)) => j == k && a == b,
            (Self::Dict(a), Self::Dict(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => a.recipe == b.recipe && a.path == b.path,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::None => {}
            Self::Bool(flag) => flag.hash(state),
            Self::Int(n) => n.hash(state),
            Self::Float(x) => x.to_bits().hash(state),
            Self::Str(text) => text.hash(state),
            Self::Bytes(bytes) => bytes.hash(state),
            Self::Seq(kind, items) => (kind, items).hash(state),
            Self::Dict(entries) => entries.hash(state),
            Self::Object(object) => (&object.recipe, &object.path).hash(state),
        }
    }
}

/// A hash for counting distinct things within one run.
pub fn fingerprint(thing: &impl Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, thing)
}
