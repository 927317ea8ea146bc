//! Whether two versions did the same, as far as a caller can tell.

use std::sync::LazyLock;

use crate::catalog::{Catalog, Target, Tolerance};
use crate::names::last_part;
use crate::value::{Call, Object, Outcome, Raised, Raiser, SeqKind, Snapshot, Value};

/// An address, and the module of a class that is shown by one.
static ADDRESS: LazyLock<regex_lite::Regex> = LazyLock::new(|| {
    regex_lite::Regex::new(r"<[\w.<>]+ object at 0x[0-9a-f]+>|0x[0-9a-fA-F]{9,}")
        .expect("the pattern is fixed and valid")
});

/// From the most alike to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    /// Some object differs in its private state alone.
    SameOutside,
    Different,
}

pub struct Eye<'a> {
    catalogs: [&'a Catalog; 2],
    tolerance: Tolerance,
}

impl<'a> Eye<'a> {
    /// Rounding errors grow with the numbers that went into the call.
    pub fn on(call: &Call, target: &Target, catalogs: [&'a Catalog; 2]) -> Self {
        let mut magnitude: f64 = 1.0;
        call.values().for_each(|own| {
            own.walk(&mut |part| magnitude = magnitude.max(part.as_f64().map_or(0.0, f64::abs)))
        });
        let (relative, absolute) = if target.single { (1e-4, 1e-5) } else { (1e-9, 1e-12) };
        let tolerance =
            target.tolerance.unwrap_or(Tolerance { relative, absolute: Some(absolute * magnitude) });
        Self { catalogs, tolerance }
    }

    /// Nothing, if either call was not made.
    pub fn outcomes(&self, old: &Outcome, new: &Outcome) -> Option<Likeness> {
        use Outcome::{Died, Effect, Hung, Raised, Returned};
        Some(match (old, new) {
            (Returned(old), Returned(new)) if !is_opaque(old) || !is_opaque(new) => self.values(old, new),
            (Raised(old), Raised(new)) => verdict(self.errors(old, new)),
            (Returned(_) | Raised(_), Raised(_) | Hung | Died(_) | Effect(_))
            | (Raised(_) | Hung | Died(_) | Effect(_), Returned(_)) => Likeness::Different,
            _ => return None,
        })
    }

    /// The words of an error are the project's only where it raises that on purpose. Nobody relies on which accident it is.
    fn errors(&self, old: &Raised, new: &Raised) -> bool {
        let errors = &self.catalogs[1].errors;
        let is_stated = |own: &Raised| {
            own.site.as_ref().map_or(!own.is_one_of(&errors.slips), |site| site.raiser == Raiser::Project)
        };
        match (is_stated(old), is_stated(new)) {
            (true, true) => old.class() == new.class() && same_text(&old.message, &new.message),
            (false, false)
                if old.is_one_of(&errors.slips) && new.is_one_of(&errors.slips) && old.site.is_some() =>
            {
                true
            }
            _ => old.class() == new.class(),
        }
    }

    fn values(&self, old: &Value, new: &Value) -> Likeness {
        match (old, new) {
            (Value::Float(_), Value::Float(_) | Value::Int(_)) | (Value::Int(_), Value::Float(_)) => {
                verdict(old.as_f64().zip(new.as_f64()).is_some_and(|(a, b)| self.numbers(a, b)))
            }
            (Value::Str(old), Value::Str(new)) => verdict(same_text(old, new)),
            (Value::Seq(SeqKind::Set, old), Value::Seq(SeqKind::Set, new)) => self.in_any_order(old, new),
            (Value::Seq(kind, old), Value::Seq(other, new)) if kind == other && old.len() == new.len() => {
                worst(old.iter().zip(&**new).map(|(old, new)| self.values(old, new)))
            }
            (Value::Dict(old), Value::Dict(new)) => {
                let [old, new] = [old, new].map(|own| {
                    Vec::from_iter(own.iter().map(|(key, item)| Value::tuple([key.clone(), item.clone()])))
                });
                self.in_any_order(&old, &new)
            }
            (Value::Object(old), Value::Object(new)) if last_part(&old.class) == last_part(&new.class) => {
                self.objects(old, new)
            }
            _ => verdict(old == new),
        }
    }

    fn numbers(&self, old: f64, new: f64) -> bool {
        old == new
            || (old.is_nan() && new.is_nan())
            || (old.is_finite() && new.is_finite() && self.tolerance.accepts(old, new))
    }

    fn in_any_order(&self, old: &[Value], new: &[Value]) -> Likeness {
        let mut left = Vec::from_iter(new.iter().rev());
        let matched = old.iter().map(|own| {
            let mut likenesses = left.iter().map(|other| self.values(own, other)).enumerate().rev();
            let found = likenesses.find(|(_, likeness)| *likeness != Likeness::Different);
            found
                .inspect(|(place, _)| _ = left.remove(*place))
                .map_or(Likeness::Different, |(_, likeness)| likeness)
        });
        worst([verdict(old.len() == new.len())].into_iter().chain(matched))
    }

    fn objects(&self, old: &Object, new: &Object) -> Likeness {
        let (Some(before), Some(after)) = (&old.state, &new.state) else {
            // Such a value is nothing but its name or its arguments.
            let name = |own: &Object| last_part(&format!("{:?}", own.recipe.callee)).to_owned();
            let parts = |own: &Object| Value::list(own.recipe.values().cloned());
            return verdict(name(old) == name(new)).max(self.values(&parts(old), &parts(new)));
        };
        if before.opaque.is_some() || after.opaque.is_some() {
            return Likeness::Same;
        }
        let items = before.items.iter().zip(&after.items).map(|(old, new)| self.values(old, new));
        let is_shown =
            |name: &str| is_public(name, old, self.catalogs[0]) && is_public(name, new, self.catalogs[1]);
        let shown = before.fields.iter().filter(|(name, _)| is_shown(name));
        let shared = shown.filter_map(|(name, own)| Some(self.values(own, new.field(name)?)));
        let inside = |own: &Snapshot| Value::list(own.fields.iter().map(|(_, field)| field.clone()));
        let lacks = |a: &Snapshot, b: &Object| {
            a.fields.iter().any(|(name, _)| is_shown(name) && b.field(name).is_none())
        };
        // A scene lists only the parts that the call has changed.
        let if_lacking = if crate::value::is_scene(&Value::Object(new.clone().into())) {
            Likeness::Different
        } else {
            Likeness::SameOutside
        };
        let lacking = (lacks(before, new) || lacks(after, old)).then_some(if_lacking);
        match worst(items.chain(shared).chain(lacking)) {
            Likeness::Same => self.values(&inside(before), &inside(after)).min(Likeness::SameOutside),
            other => other,
        }
    }
}

pub fn is_public(field: &str, object: &Object, catalog: &Catalog) -> bool {
    let lineage = catalog.lineage(&object.class);
    let is_listed = || lineage.iter().any(|own| own.shows_all || own.fields.iter().any(|name| name == field));
    let is_part_of_scene = || {
        lineage.iter().any(|own| own.component)
            && field.strip_prefix("this.").is_none_or(|rest| {
                rest.contains('.') || lineage.iter().any(|own| own.fields.iter().any(|name| name == rest))
            })
    };
    !catalog.owns(&object.class)
        || (!field.starts_with('_') && (catalog.has_libraries || is_listed() || is_part_of_scene()))
}

fn is_opaque(value: &Value) -> bool {
    matches!(value, Value::Object(own) if own.state.as_ref().is_some_and(|state| state.opaque.is_some()))
}

fn same_text(old: &str, new: &str) -> bool {
    old == new || ADDRESS.replace_all(old, "") == ADDRESS.replace_all(new, "")
}

fn verdict(is_same: bool) -> Likeness {
    if is_same { Likeness::Same } else { Likeness::Different }
}

/// It looks no further than the first difference.
fn worst(all: impl Iterator<Item = Likeness>) -> Likeness {
    let mut worst = Likeness::Same;
    for own in all {
        worst = worst.max(own);
        if worst == Likeness::Different {
            break;
        }
    }
    worst
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::law::parse_value;
    use crate::value::Callee;

    fn check(old: &str, new: &str, expected: Likeness) {
        let catalog = Catalog::default();
        let eye = Eye::on(&Call::new(Callee::Echo, vec![]), &Target::default(), [&catalog; 2]);
        let [old, new] = [old, new].map(|text| parse_value(text, "", &catalog).unwrap());
        assert_eq!((eye.values(&old, &new), eye.values(&new, &old)), (expected, expected), "{old:?}");
    }

    #[test]
    fn rounding_order_and_addresses_are_no_difference() {
        check("[0.30000000000000004, 0]", "[0.3, 0.0]", Likeness::Same);
        check("{'a': {1, 2}, 'b': 2}", "{'b': 2, 'a': {2, 1}}", Likeness::Same);
        check("'<a.B object at 0x7f00aa>'", "'<c.B object at 0x7f11bb>'", Likeness::Same);
        check("0.3", "0.3001", Likeness::Different);
        check("[1]", "(1,)", Likeness::Different);
        check("'0xff00aa'", "'0xff00ab'", Likeness::Different);
        check("{'a': 1}", "{'a': 1, 'b': 2}", Likeness::Different);
    }
}
