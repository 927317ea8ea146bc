//! Small edits of a value that keep its type: of one text, one number or one collection, anywhere inside it.

use crate::catalog::{Container, Literals};
use crate::generate::spliced;
use crate::random::Rng;
use crate::value::{Callee, Grid, Value};

/// What edits draw on.
pub struct Editor<'a> {
    pub rng: &'a mut Rng,
    pub literals: &'a Literals,
    /// The texts, numbers and other leaves that this parameter was seen to hold.
    pub leaves: &'a [Value],
}

/// The value of the same kind that has nothing in it.
pub fn emptied(value: &Value) -> Option<Value> {
    Some(match value {
        Value::Int(_) => Value::int(0),
        Value::Float(_) => Value::Float(0.0),
        Value::Str(_) => Value::str(""),
        Value::Bytes(_) => Value::Bytes([].into()),
        Value::Seq(kind, _) => Value::seq(*kind, []),
        Value::Dict(_) => Value::dict([]),
        _ => return None,
    })
}

/// `value` with one of its parts, or the whole, changed by `edit`. An object's parts are the arguments that built it.
pub fn somewhere(value: &Value, rng: &mut Rng, edit: &mut dyn FnMut(&Value, &mut Rng) -> Value) -> Value {
    match value {
        Value::Seq(kind, items) if !items.is_empty() && rng.percent(70) => {
            let mut items = items.to_vec();
            let at = rng.below(items.len());
            items[at] = somewhere(&items[at], rng, edit);
            Value::seq(*kind, items)
        }
        Value::Dict(entries) if !entries.is_empty() && rng.percent(75) => {
            let mut entries = entries.to_vec();
            let at = rng.below(entries.len());
            entries[at].1 = somewhere(&entries[at].1, rng, edit);
            Value::dict(entries)
        }
        Value::Object(object) => {
            let recipe = &object.recipe;
            let is_built =
                matches!(recipe.callee, Callee::Function(_) | Callee::Method(_) | Callee::Operator(_));
            let at = rng.below(recipe.values().count());
            match recipe
                .values()
                .nth(at)
                .filter(|_| is_built && object.path.is_empty() && Grid::of(value).is_none())
            {
                Some(old) => {
                    Value::object(object.class.clone(), recipe.replacing(at, somewhere(old, rng, edit)))
                }
                None => value.clone(),
            }
        }
        _ => edit(value, rng),
    }
}

impl Editor<'_> {
    pub fn edit(&mut self, value: &Value) -> Value {
        let (literals, leaves) = (self.literals, self.leaves);
        somewhere(value, self.rng, &mut |part, rng| Editor { rng, literals, leaves }.part(part))
    }

    fn part(&mut self, value: &Value) -> Value {
        let rng = &mut *self.rng;
        match value {
            _ if rng.percent(6) => emptied(value).unwrap_or(value.clone()),
            Value::Str(_) | Value::Int(_) | Value::Float(_) | Value::None if rng.percent(15) => {
                rng.pick(self.leaves).unwrap_or(value).clone()
            }
            Value::Bool(flag) => Value::Bool(!flag),
            Value::Int(n) => match rng.below(4) {
                0 => Value::Int(-n),
                1 => Value::Int(n + rng.one_of([-1, 1])),
                _ => Value::int(rng.between(-2, 3)),
            },
            Value::Float(x) => Value::Float(rng.one_of([-x, x.round(), 0.0, 1.0, -1.0, 0.5])),
            Value::Str(_) if rng.percent(8) => {
                rng.pick(&self.literals.texts).cloned().map_or(value.clone(), Value::Str)
            }
            Value::Str(text) => Value::str(self.text(text)),
            Value::Bytes(bytes) => match std::str::from_utf8(bytes).ok().filter(|_| rng.percent(70)) {
                Some(text) => Value::Bytes(self.text(text).as_bytes().into()),
                None => {
                    let (front, back) = bytes.split_at(rng.below(bytes.len() + 1));
                    Value::Bytes([front, &[rng.one_of([0, 0x80, 0xc3, 0xff])], back].concat().into())
                }
            },
            Value::Seq(_, items) if !items.is_empty() => Container::like(value, self.members(items)),
            Value::Dict(entries) if !entries.is_empty() => Value::dict(self.members(entries)),
            _ => value.clone(),
        }
    }

    fn text(&mut self, text: &str) -> String {
        let other = self.rng.pick(self.leaves).and_then(Value::as_str).unwrap_or(text);
        let word = self.rng.pick_early(&self.literals.texts).map_or("x", |word| word);
        spliced(text, other, word, self.rng)
    }

    fn members<T: Clone>(&mut self, items: &[T]) -> Vec<T> {
        let mut items = items.to_vec();
        let at = self.rng.below(items.len());
        match self.rng.below(4) {
            0 => drop(items.remove(at)),
            1 => items.push(items[at].clone()),
            2 => items.reverse(),
            _ => items = vec![items.swap_remove(at)],
        }
        items
    }
}
