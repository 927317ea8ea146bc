//! The kinds of number that an array can hold.

use serde::{Deserialize, Serialize};

use super::{Bounds, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dtype(u8);

/// The first stands for whatever the members are, at full width.
const NAMES: [&str; 10] =
    ["", "int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64", "float16", "float32"];

impl Dtype {
    pub const USUAL: Self = Self(0);

    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().position(|own| *own == name).map(|place| Self(place as u8))
    }

    pub fn name(self) -> Option<&'static str> {
        NAMES.get(usize::from(self.0)).copied().filter(|name| !name.is_empty())
    }

    /// The numbers that it holds.
    pub fn members(self) -> Option<Type> {
        let name = self.name()?;
        let bits: i32 = name.trim_start_matches(char::is_alphabetic).parse().ok()?;
        let count = 2f64.powi(bits.min(32));
        Some(match &name[..1] {
            "u" => Type::Int(Bounds::new(0.0, count - 1.0)),
            "i" => Type::Int(Bounds::new(-count / 2.0, count / 2.0 - 1.0)),
            _ => Type::FLOAT,
        })
    }
}
