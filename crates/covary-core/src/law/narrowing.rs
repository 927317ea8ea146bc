//! The keys by which a relation file narrows a type.

use super::compile::LawError;
use crate::catalog::{Bounds, Catalog, Container, Length, Type};
use crate::names::did_you_mean;
use crate::random::Pattern;
use crate::value::Value;

impl Type {
    pub const NARROWINGS: [&str; 7] = ["min", "max", "places", "min_len", "max_len", "len", "pattern"];

    /// This type under one of [`Type::NARROWINGS`]. Bounds reach the numbers inside a collection.
    pub fn narrowed(&self, key: &str, value: &Value, catalog: &Catalog) -> Result<Type, LawError> {
        let fail = |message: String| Err(LawError::new(message, 0..0));
        let is_decimal = |ty: &Type| matches!(ty, Type::Decimal(..));
        let with_decimals = || {
            self.map_leaves(&|leaf| match leaf {
                Type::Object(class) if catalog.class(class).is_some_and(|own| own.is_exact_number) => {
                    Type::Decimal(class.clone(), Bounds::ANY, None)
                }
                _ => leaf.clone(),
            })
        };
        match key {
            "min" | "max" => {
                let Some(bound) = value.as_f64().filter(|x| x.is_finite()) else {
                    return fail(format!("`{key}` must be a finite number"));
                };
                let bounds =
                    if key == "min" { Bounds::from(bound) } else { Bounds { min: None, max: Some(bound) } };
                let empty = |ty: &Type| match ty {
                    Type::Int(own) | Type::Float(own) | Type::Decimal(_, own, _) => {
                        let Bounds { min, max } = own.within(bounds);
                        min.zip(max).is_some_and(|(min, max)| {
                            min > max || (matches!(ty, Type::Int(_)) && min.ceil() > max)
                        })
                    }
                    _ => false,
                };
                let ty = with_decimals();
                if ty.mentions(&empty) {
                    return fail("no number lies between `min` and `max`".into());
                }
                if !ty.mentions(&|own| own.is_number() || is_decimal(own)) {
                    return fail(format!("`{key}` applies to numbers; for a length write `{key}_len`"));
                }
                Ok(ty.bounded(bounds))
            }
            "places" => {
                match value.as_i64().and_then(|places| u8::try_from(places).ok()).filter(|own| *own <= 30) {
                    _ if !with_decimals().mentions(&is_decimal) => {
                        fail("`places` applies to decimals".into())
                    }
                    None => fail("`places` must be a whole number from 0 to 30".into()),
                    places => Ok(with_decimals().map_leaves(&|leaf| match leaf {
                        Type::Decimal(class, bounds, _) => Type::Decimal(class.clone(), *bounds, places),
                        _ => leaf.clone(),
                    })),
                }
            }
            "len" => match value.as_str().map(str::parse::<char>) {
                None => self.narrowed("min_len", value, catalog)?.narrowed("max_len", value, catalog),
                Some(Ok(name)) if self.named_length(name) != *self => Ok(self.named_length(name)),
                Some(Ok(_)) => fail("`len` applies to text and collections".into()),
                Some(Err(_)) => {
                    fail("`len` must be a whole number, or one letter that names a length".into())
                }
            },
            "min_len" | "max_len" => {
                let Some(len) = value
                    .as_i64()
                    .and_then(|len| usize::try_from(len).ok())
                    .filter(|len| key == "max_len" || *len <= 100_000)
                else {
                    return fail(format!("`{key}` must be a whole number from 0 to 100000"));
                };
                let mut members = self.alternatives().to_vec();
                let mut lengths = members.iter_mut().filter_map(Type::length_mut).peekable();
                if lengths.peek().is_none() {
                    return fail(format!("`{key}` applies to text and collections"));
                }
                for length in lengths {
                    *length = if key == "min_len" {
                        Length { min: len, ..*length }
                    } else {
                        Length { max: Some(len), ..*length }
                    };
                    if length.max.is_some_and(|max| max < length.min) {
                        return fail("`min_len` is above `max_len`".into());
                    }
                }
                Ok(Type::union(members))
            }
            "pattern" => match value.as_str().map(Pattern::new) {
                _ if !self.mentions(&|ty| matches!(ty, Type::Str(..))) => {
                    fail("`pattern` applies to text".into())
                }
                Some(Ok(pattern)) => {
                    let pattern = std::sync::Arc::new(pattern);
                    Ok(self.map_leaves(&|leaf| {
                        if let Type::Str(len, _) = leaf {
                            Type::Str(*len, Some(pattern.clone()))
                        } else {
                            leaf.clone()
                        }
                    }))
                }
                Some(Err(why)) => fail(format!("the pattern is not a regular expression: {why}")),
                None => fail("`pattern` must be text".into()),
            },
            _ => {
                Err(LawError::new(format!("unknown key `{key}`"), 0..0)
                    .help(did_you_mean(key, Self::NARROWINGS)))
            }
        }
    }

    pub fn named_length(&self, name: char) -> Type {
        Type::union(self.alternatives().iter().cloned().map(|mut member| {
            member.length_mut().into_iter().for_each(|length| length.name = Some(name));
            member
        }))
    }

    pub fn length_mut(&mut self) -> Option<&mut Length> {
        match self {
            Type::Str(len, _) | Type::Bytes(len) | Type::Seq(_, _, len) | Type::Dict(_, _, len) => Some(len),
            _ => None,
        }
    }

    /// The type without its own narrowings, and those narrowings.
    pub fn split_narrowings(&self) -> (Type, Vec<(&'static str, Value)>) {
        let mut base = self.clone();
        let mut found = Vec::new();
        let unbounded = self.map_leaves(&|leaf| match leaf {
            Type::Int(_) => Type::INT,
            Type::Float(_) => Type::FLOAT,
            other => other.clone(),
        });
        // Bounds are written once if they describe every number in the type.
        let shared = std::cell::Cell::new(Bounds::ANY);
        let describes_all = |ty: &Type| matches!(ty, Type::Int(own) | Type::Float(own) if { shared.set(*own); unbounded.bounded(*own) == *self });
        if !self.mentions(&|ty| matches!(ty, Type::Decimal(..))) && self.mentions(&describes_all) {
            let whole = !self.mentions(&|ty| matches!(ty, Type::Float(_)));
            let number =
                |x: f64| if whole && x.abs() < 9e18 { Value::int(x as i64) } else { Value::Float(x) };
            let Bounds { min, max } = shared.get();
            found.extend(
                min.map(|min| ("min", number(min))).into_iter().chain(max.map(|max| ("max", number(max)))),
            );
            base = unbounded.clone();
        }
        if let Type::Decimal(_, Bounds { min, max }, places) = base {
            found.extend(
                [("min", min), ("max", max)]
                    .into_iter()
                    .filter_map(|(key, own)| Some((key, Value::Float(own?)))),
            );
            found.extend(places.map(|places| ("places", Value::int(places))));
        }
        // A frame has a row unless its type says otherwise.
        let least = usize::from(matches!(base, Type::Seq(Container::Frame, ..)));
        if let Some(Length { min, max, name }) =
            base.length_mut().map(|own| std::mem::replace(own, Length::from(least)))
        {
            found.extend(name.map(|name| ("len", Value::str(name.to_string()))));
            found.extend(
                (min != least)
                    .then(|| ("min_len", Value::int(min)))
                    .into_iter()
                    .chain(max.map(|max| ("max_len", Value::int(max)))),
            );
        }
        if let Type::Str(_, pattern) = &mut base {
            found.extend(pattern.take().map(|pattern| ("pattern", Value::str(pattern.text()))));
        }
        (base, found)
    }
}
