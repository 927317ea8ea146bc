//! Says in the language of laws how a mutant differs, for code that has no assertions of its own to offer.

use super::Difference;
use crate::space::{gap, scene};
use crate::value::print::{Printer, atom};
use crate::value::{Outcome, Value};

/// Figures that are closer than this may be equal to a law.
const VISIBLE: f64 = 5e-3;

impl Difference {
    /// An expression that is true of the original and not of the mutant, if the two differ by more than rounding.
    pub fn as_law(&self, printer: &Printer) -> Option<String> {
        let call = printer.call(&self.call);
        match (&self.original, &self.mutant) {
            (Outcome::Returned(original), Outcome::Returned(mutant)) => {
                contrast(atom(&call), original, mutant)
                    .map(|(text, value)| format!("{text} == {}", printer.expr(&value)))
            }
            (Outcome::Returned(_), _) => {
                Some(format!("accepts({})", printer.call(&self.call.wanting(crate::value::Want::Result))))
            }
            (_, Outcome::Returned(_)) => {
                Some(format!("not accepts({})", printer.call(&self.call.wanting(crate::value::Want::Result))))
            }
            _ => None,
        }
    }
}

/// The innermost part that differs and can be written out, and its value in the original.
fn contrast(text: String, original: &Value, mutant: &Value) -> Option<(String, Value)> {
    if crate::value::is_scene(original) {
        let mut paths = [original, mutant].into_iter().flat_map(scene::known_paths);
        return paths.find_map(|path| {
            let before = scene::part(original, &path)?;
            let after = scene::part(mutant, &path);
            contrast(format!("{text}.{path}"), &before, after.as_ref().unwrap_or(&Value::None))
        });
    }
    let is_close = match (original, mutant) {
        (Value::Object(a), Value::Object(b)) if a.state.is_some() => {
            let mut fields = a.state.iter().flat_map(|state| &state.fields);
            return fields.find_map(|(name, part)| contrast(format!("{text}.{name}"), part, b.field(name)?));
        }
        (Value::Float(a), Value::Float(b)) => (a - b).abs() <= VISIBLE * a.abs().min(1.0) || a.is_nan(),
        _ => {
            original.content() == mutant.content() || gap(original, mutant).is_some_and(|gap| gap <= VISIBLE)
        }
    };
    let has_recipes =
        original.contains(|part| matches!(part, Value::Object(object) if object.state.is_some()));
    match original.members().zip(mutant.members()).filter(|_| has_recipes) {
        _ if is_close => None,
        Some((a, b)) if a.len() != b.len() => Some((format!("len({text})"), Value::int(a.len()))),
        Some((a, b)) => {
            a.iter().zip(b).enumerate().find_map(|(place, (x, y))| contrast(format!("{text}[{place}]"), x, y))
        }
        None => (!has_recipes).then(|| (text, original.clone())),
    }
}
