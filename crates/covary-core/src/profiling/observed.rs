//! The type of the values that a parameter was seen to take, in a form that can be generated.

use std::cell::RefCell;

use crate::catalog::{Fit, Type, type_of};
use crate::domain::World;
use crate::law::write_type;
use crate::value::print::expr;
use crate::value::{CONSTANT, Value};

/// A type that takes more characters to write than this describes nothing but the examples.
const MAX_TYPE_TEXT: usize = 400;
/// Specimens stand in a relation file, so they are few and short.
const MAX_SPECIMENS: usize = 4;
const MAX_SPECIMEN_TEXT: usize = 1500;

/// `ty` without the alternatives, at any depth, that cannot be generated.
pub fn usable(ty: &Type, world: &World) -> Type {
    let pruned = |ty: &Type| match ty {
        Type::Seq(container, item, len) => Type::Seq(*container, usable(item, world).into(), *len),
        Type::Dict(key, item, len) => Type::Dict(usable(key, world).into(), usable(item, world).into(), *len),
        Type::Tuple(parts) => Type::Tuple(parts.iter().map(|part| usable(part, world)).collect()),
        _ => ty.clone(),
    };
    Type::union(ty.alternatives().iter().map(pruned).filter(|ty| ty.is_concrete() && world.can_generate(ty)))
}

/// Objects that cannot be made afresh are made from those that were seen.
pub fn observed(seen: &[&Value], world: &World) -> Type {
    let specimens_of = |class: &str| {
        let found = RefCell::new(Vec::new());
        for value in seen {
            value.walk(&mut |part| {
                if matches!(part, Value::Object(object) if &*object.class == class) {
                    found.borrow_mut().push(part.clone());
                }
            });
        }
        specimens(found.into_inner())
    };
    let whole = type_of(seen.iter().copied()).map_leaves(&|leaf| match leaf {
        Type::Object(class) if !world.can_generate(leaf) => match specimens_of(class) {
            none if none.is_empty() => Type::Unknown,
            constants if &**class == CONSTANT => Type::Choice(constants),
            objects => Type::Like(objects),
        },
        _ => leaf.clone(),
    });
    let mut ty = usable(&whole, world);
    if write_type(&ty, &str::to_owned).len() > MAX_TYPE_TEXT
        && !ty.mentions(&|own| own.is_grid() || matches!(own, Type::Like(_)))
    {
        ty = Type::union(ty.alternatives().iter().filter(|own| own.parts().is_empty()).cloned());
    }
    // An empty collection shows too little to go by.
    let is_empty = |value: &Value| value.size() == 1 && !matches!(value, Value::Object(_));
    let is_described = |value: &Value| ty != Type::Unknown && ty.admits(value, Fit::Drawn, world.catalog);
    let rest: Vec<Value> =
        seen.iter().copied().filter(|own| !is_described(own) && !is_empty(own)).cloned().collect();
    let further = match specimens(rest.clone()) {
        none if none.is_empty() => return ty,
        _ if rest.iter().all(|own| Type::Json.admits(own, Fit::Drawn, world.catalog))
            && rest.len() > MAX_SPECIMENS =>
        {
            Type::Json
        }
        some => Type::Like(some),
    };
    if ty == Type::Unknown { further } else { Type::union([ty, further]) }
}

/// A few of the values, from all over the shorter ones.
pub fn specimens(values: Vec<Value>) -> Vec<Value> {
    let mut all: Vec<(String, Value)> = values.into_iter().map(|value| (expr(&value), value)).collect();
    all.sort_by(|a, b| (a.0.len(), &a.0).cmp(&(b.0.len(), &b.0)));
    all.dedup_by(|a, b| a.0 == b.0);
    let longest = all.first().map_or(0, |(text, _)| (3 * text.len()).clamp(200, MAX_SPECIMEN_TEXT));
    all.retain(|(text, _)| text.len() <= longest);
    let step = all.len().div_ceil(MAX_SPECIMENS).max(1);
    all.into_iter().step_by(step).map(|(_, value)| value).collect()
}
