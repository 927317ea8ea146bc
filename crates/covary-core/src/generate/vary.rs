//! Makes a value that is close to a known one.

use super::draw::Drawer;
use super::numbers::tidy;
use crate::catalog::{Container, Length, Type};
use crate::value::Value;
use crate::value::grid::{INDEX, is_regular};
use crate::value::is_scene;

impl Drawer<'_> {
    /// Another value of `ty` near `value`, or `value` itself if none turns up.
    pub fn vary(&mut self, value: &Value, ty: &Type) -> Value {
        if self.is_spent() {
            return value.clone();
        }
        let member = ty.alternatives().iter().find(|member| self.fits(member, value)).unwrap_or(ty);
        for _ in 0..3 {
            let varied =
                self.vary_once(value, member, ty).filter(|varied| varied != value && self.fits(ty, varied));
            match varied {
                Some(varied) if self.rng.percent(25) => return self.vary(&varied, ty),
                Some(varied) => return varied,
                None => {}
            }
        }
        value.clone()
    }

    /// `member` is the alternative of `ty` that `value` belongs to.
    fn vary_once(&mut self, value: &Value, member: &Type, ty: &Type) -> Option<Value> {
        Some(match (value, member) {
            (Value::Int(n), Type::Int(bounds)) => match self.rng.below(9) {
                0..4 => Value::Int(n + self.rng.one_of([-1, 1, -1, 1, 2, -2, 10])),
                4 => Value::Int(n * self.rng.one_of([-1, 2, 10])),
                5 => Value::Int(n / self.rng.one_of([2, 3, 10])),
                _ => self.integer(*bounds),
            },
            (Value::Float(_), _) if self.is_spatial => self.draw(ty)?,
            (Value::Float(x), Type::Float(bounds)) => Value::Float(match self.rng.below(9) {
                0..3 => tidy(x + self.rng.one_of([-1.0, 1.0, 0.5, -0.1, 0.1, 0.01, -0.001])),
                3..6 => tidy(x * self.rng.one_of([-1.0, 2.0, 0.5, 10.0, 0.1, 1.01, 0.99])),
                _ => self.float(*bounds),
            }),
            (Value::Str(text), Type::Str(_, None)) => Value::str(self.vary_text(text)),
            (Value::Bytes(bytes), Type::Bytes(_)) => match std::str::from_utf8(bytes) {
                Ok(text) => Value::Bytes(self.vary_text(text).as_bytes().into()),
                Err(_) => {
                    let at = self.rng.below(bytes.len());
                    Value::Bytes(
                        bytes
                            .iter()
                            .enumerate()
                            .map(|(place, byte)| if place == at { self.rng.bits() as u8 } else { *byte })
                            .collect(),
                    )
                }
            },
            (_, Type::Like(_)) => self.vary_loosely(value),
            (_, Type::Json) if self.rng.percent(80) => self.vary_loosely(value),
            (_, Type::Seq(container, item, len)) => self.vary_sequence(value, *container, item, *len)?,
            (Value::Seq(_, items), Type::Tuple(parts)) => {
                let at = self.rng.below(parts.len());
                Value::tuple(items.iter().zip(parts).enumerate().map(|(place, (item, ty))| {
                    if place == at || self.rng.percent(30) { self.vary(item, ty) } else { item.clone() }
                }))
            }
            (Value::Dict(entries), Type::Record(_) | Type::Dict(..)) => self.vary_entries(entries, member)?,
            (_, Type::Object(class)) if is_scene(value) => self.vary_scene(value, class)?,
            (Value::Object(object), Type::Object(_)) if self.rng.percent(80) => {
                self.vary_object(value, object).or_else(|| self.draw(ty))?
            }
            _ => self.draw(ty)?,
        })
    }

    fn vary_sequence(
        &mut self,
        value: &Value,
        container: Container,
        item: &Type,
        len: Length,
    ) -> Option<Value> {
        let mut items = value.members()?.to_vec();
        // An array holds its rows as lists.
        let item = &match item {
            Type::Seq(Container::Array(_), inner, len) => {
                Type::Seq(Container::List, inner.clone(), Length { name: Some('_'), ..*len })
            }
            _ => item.clone(),
        };
        let has_labels = matches!(value, Value::Object(grid) if grid.recipe.keywords.iter().any(|(key, _)| &**key == INDEX));
        let first_change = if len.name.is_some() || has_labels { 3 } else { 0 };
        let at = self.rng.below(items.len());
        let other = self.rng.below(items.len());
        match first_change + self.rng.below(10 - first_change) {
            _ if items.is_empty() => items.push(self.draw(item)?),
            0 => drop(items.remove(at)),
            1 => items.insert(at, items[other].clone()),
            2 => items.insert(at, self.vary(&items[other], item)),
            3 => items.swap(at, other),
            4 => items[at] = items[other].clone(),
            5 | 6 => items = items.iter().map(|old| self.vary(old, item)).collect(),
            _ => items[at] = self.vary(&items[at], item),
        }
        match container.grid() {
            Some(_) => is_regular(&items).then(|| Container::like(value, items)),
            None => Some(container.holding(items)),
        }
    }

    fn vary_entries(&mut self, entries: &[(Value, Value)], ty: &Type) -> Option<Value> {
        let mut entries = entries.to_vec();
        let at = self.rng.below(entries.len());
        match ty {
            Type::Record(fields) => {
                for (place, (key, value)) in entries.iter_mut().enumerate() {
                    let (_, field) = fields.iter().find(|(name, _)| key.as_str() == Some(name))?;
                    if place == at || self.rng.percent(30) {
                        *value = self.vary(value, field);
                    }
                }
            }
            Type::Dict(key, item, _) => match self.rng.below(5) {
                0 if !entries.is_empty() => drop(entries.remove(at)),
                1..4 if !entries.is_empty() => entries[at].1 = self.vary(&entries[at].1, item),
                _ => entries.push((self.draw(key)?, self.draw(item)?)),
            },
            _ => return None,
        }
        Some(Value::dict(entries))
    }
}
