//! The ends of the ranges of fixed-width integers, wherever a value holds one: as a number, or as digits in a text.

use num_bigint::BigInt;
use num_traits::FromPrimitive;

use crate::catalog::{Catalog, Param, Type};
use crate::value::{Callee, Value};

const DIGITS: [&str; 7] = [
    "256",
    "65536",
    "4294967295",
    "9007199254740993",
    "9223372036854775807",
    "18446744073709551615",
    "340282366920938463463374607431768211456",
];
/// Of one collection or text.
const MAX_PLACES: usize = 3;

/// The value with one of its numbers at an end of its range, in each way.
pub fn extremes(value: &Value, ty: &Type, catalog: &Catalog) -> Vec<Value> {
    match (value, ty) {
        (_, Type::Union(members)) => members.iter().flat_map(|ty| extremes(value, ty, catalog)).collect(),
        (Value::Int(_), Type::Int(bounds)) => {
            // As a float, the greatest of a wide type has been rounded up to a power of two.
            let exact = |end: f64| Some(BigInt::from_f64(end)? - i32::from(end > 2f64.powi(53)));
            [bounds.max, bounds.min].into_iter().flatten().filter_map(exact).map(Value::Int).collect()
        }
        (Value::Str(text), Type::Str(..)) => {
            let runs = text.split(|letter: char| !letter.is_ascii_digit()).filter(|run| !run.is_empty());
            let starts = runs.map(|run| (run.as_ptr() as usize - text.as_ptr() as usize, run.len()));
            let with = |(at, len): (usize, usize)| {
                DIGITS.map(|digits| Value::str([&text[..at], digits, &text[at + len..]].concat()))
            };
            starts.take(MAX_PLACES).flat_map(with).collect()
        }
        (Value::Seq(kind, items), Type::Seq(..) | Type::Tuple(_)) => {
            let types = ty.parts().into_iter().cycle();
            let at = |(place, (item, ty)): (usize, (&Value, &Type))| {
                let with =
                    move |new| Value::seq(*kind, [&items[..place], &[new], &items[place + 1..]].concat());
                extremes(item, ty, catalog).into_iter().map(with)
            };
            items.iter().zip(types).enumerate().take(MAX_PLACES).flat_map(at).collect()
        }
        (Value::Object(object), Type::Object(_)) if object.path.is_empty() => {
            let recipe = &object.recipe;
            let built =
                if let Callee::Function(path) = &recipe.callee { catalog.function(path) } else { None };
            let params =
                built.or(catalog.target_of(recipe)).map_or(&[][..], |id| &catalog.targets[id].params);
            let at = |(place, (argument, param)): (usize, (&Value, &Param))| {
                let with = move |new| Value::object(object.class.clone(), recipe.replacing(place, new));
                extremes(argument, &param.ty, catalog).into_iter().map(with)
            };
            recipe.args.iter().zip(params).enumerate().flat_map(at).collect()
        }
        _ => vec![],
    }
}
