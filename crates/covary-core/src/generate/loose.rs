//! Values that no narrow type describes: JSON documents, decimals, and whatever is known only by some specimens.

use super::draw::Drawer;
use crate::catalog::{Bounds, Container, Length, Type};
use crate::value::grid::is_regular;
use crate::value::{Call, Callee, Grid, Text, Value};

const MAX_JSON_DEPTH: usize = 3;

impl Drawer<'_> {
    pub(super) fn json(&mut self, depth: usize) -> Value {
        let nests = depth < MAX_JSON_DEPTH && self.rng.percent(75 - 25 * depth);
        let count = self.rng.below(4);
        match self.rng.below(if nests { 2 } else { 8 }) {
            0 if nests => Value::list((0..count).map(|_| self.json(depth + 1)).collect::<Vec<_>>()),
            _ if nests => {
                Value::dict((0..count).map(|_| (self.key(), self.json(depth + 1))).collect::<Vec<_>>())
            }
            0 => Value::None,
            1 => Value::Bool(self.rng.percent(50)),
            2 => Value::Float(self.float(Bounds::ANY)),
            3..6 => self.integer(Bounds::new(-1e9, 1e9)),
            _ => Value::str(self.string(Length::ANY)),
        }
    }

    /// Keys come from a few, so that two documents have some in common.
    fn key(&mut self) -> Value {
        match self.rng.below(10) {
            0 => Value::str(self.string(Length::new(0, 6))),
            1..4 if let Some(own) = self.rng.pick_early(&self.literals.texts) => Value::Str(own.clone()),
            _ => Value::str(self.rng.one_of(["a", "b", "c", "id"])),
        }
    }

    pub(super) fn decimal(&mut self, class: &Text, bounds: Bounds, places: Option<u8>) -> Option<Value> {
        let ty = Type::Decimal(class.clone(), bounds, places);
        (0..20).find_map(|_| {
            let digits =
                self.rng.one_of([0, 1, 2, 2, 2, 3, 3, 4, 6]).min(places.map_or(usize::MAX, usize::from));
            let last = self.rng.one_of([0, 0, 5, 5, 1, 3, 7, 9]) as f64 / 10f64.powi(digits as i32);
            let x = self.float(bounds) + if digits > 0 { last } else { 0.0 };
            let text = Value::str(format!("{x:.digits$}"));
            Some(Value::object(class.clone(), Call::new(Callee::Function(class.clone()), vec![text])))
                .filter(|value| self.fits(&ty, value))
        })
    }

    /// `value` with one small part changed, going by nothing but what that part is.
    pub(super) fn vary_loosely(&mut self, value: &Value) -> Value {
        let near = |x: f64| Bounds::new(if x < 0.0 { 3.0 * x - 9.0 } else { 0.0 }, 3.0 * x.abs() + 9.0);
        match value {
            Value::None => Value::None,
            Value::Bool(flag) => Value::Bool(!flag),
            Value::Int(_) => self.vary(value, &Type::Int(near(value.as_f64().unwrap_or_default()))),
            Value::Float(x) if x.is_finite() => self.vary(value, &Type::Float(near(*x))),
            Value::Float(_) => Value::Float(1.0),
            Value::Str(text) => self.vary_digit(text).unwrap_or_else(|| self.vary(value, &Type::STR)),
            Value::Bytes(_) => self.vary(value, &Type::BYTES),
            Value::Seq(..) => self.vary_members(value),
            Value::Object(_) if Grid::of(value).is_some() => self.vary_members(value),
            Value::Dict(entries) => {
                let mut entries = entries.to_vec();
                let at = self.rng.below(entries.len());
                match entries.get(at) {
                    Some(_) if self.rng.percent(10) => drop(entries.remove(at)),
                    Some((_, old)) => entries[at].1 = self.vary_loosely(&old.clone()),
                    None => {}
                }
                Value::dict(entries)
            }
            Value::Object(object)
                if self.world.can_generate(&Type::Object(object.class.clone())) && self.rng.percent(70) =>
            {
                self.vary(value, &Type::Object(object.class.clone()))
            }
            Value::Object(object) => {
                let at = self.rng.below(object.recipe.values().count());
                let Some(old) = object.recipe.values().nth(at) else { return value.clone() };
                Value::object(object.class.clone(), object.recipe.replacing(at, self.vary_loosely(old)))
            }
        }
    }

    /// Text that stands for a date, an address or a version most often stays one if only a digit changes.
    fn vary_digit(&mut self, text: &str) -> Option<Value> {
        let digits: Vec<usize> =
            text.match_indices(|letter: char| letter.is_ascii_digit()).map(|(at, _)| at).collect();
        let at = *self.rng.pick(&digits).filter(|_| self.rng.percent(80))?;
        Some(Value::str(format!("{}{}{}", &text[..at], self.rng.below(10), &text[at + 1..])))
    }

    fn vary_members(&mut self, value: &Value) -> Value {
        let mut items = value.members().unwrap_or_default().to_vec();
        let at = self.rng.below(items.len());
        let is_list = Container::of(value) == Some(Container::List);
        match self.rng.below(8) {
            _ if items.is_empty() => {}
            0 if is_list => drop(items.remove(at)),
            1 if is_list => items.push(self.vary_loosely(&items[at])),
            _ => items[at] = self.vary_loosely(&items[at]),
        }
        if Grid::of(value).is_some() && !is_regular(&items) {
            value.clone()
        } else {
            Container::like(value, items)
        }
    }
}
