//! Generalises from values to a type.

use crate::catalog::{Container, Dtype, Type};
use crate::value::{SeqKind, Text, Value};

/// Longer tuples are taken to be sequences of any length.
const MAX_FIXED_TUPLE: usize = 8;

/// A type that all of `values` have, with the commonest alternative first. Parts that no value shows, such as
/// the members of empty lists, stay unknown.
pub fn type_of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Type {
    let mut groups: Vec<(&str, Vec<&Value>)> = Vec::new();
    for value in values {
        let key = if let Value::Object(object) = value { &object.class } else { value.type_name() };
        match groups.iter_mut().find(|(other, _)| *other == key) {
            Some((_, group)) => group.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.len()));
    // Where lists are also passed, a tuple is just another sequence and not a point or a pair.
    let has_lists = groups.iter().any(|(key, _)| *key == "list");
    Type::union(groups.iter().map(|(_, group)| type_of_alike(group, has_lists)))
}

fn type_of_alike(values: &[&Value], any_length: bool) -> Type {
    let rows: Vec<&[Value]> = values.iter().filter_map(|value| value.members()).collect();
    match (values[0], Container::of(values[0])) {
        (Value::None, _) => Type::None,
        (Value::Bool(_), _) => Type::Bool,
        (Value::Int(_), _) => Type::INT,
        (Value::Float(_), _) => Type::FLOAT,
        (Value::Str(_), _) => Type::STR,
        (Value::Bytes(_), _) => Type::BYTES,
        (Value::Dict(_), _) => dictionary(values),
        (Value::Seq(SeqKind::Tuple, first), _)
            if !any_length
                && (1..=MAX_FIXED_TUPLE).contains(&first.len())
                && rows.iter().all(|row| row.len() == first.len()) =>
        {
            Type::Tuple((0..first.len()).map(|place| type_of(rows.iter().map(|row| &row[place]))).collect())
        }
        (_, Some(Container::Array(dtype))) => array(&rows, dtype),
        (_, Some(Container::Series)) => Type::seq(Container::Series, cells(rows.iter().copied().flatten())),
        (_, Some(Container::Frame)) => frame(&rows),
        (_, Some(container)) => sequence(container, &rows),
        (Value::Object(object), _) => Type::Object(object.class.clone()),
        _ => Type::Unknown,
    }
}

fn array(rows: &[&[Value]], dtype: Dtype) -> Type {
    let inner: Vec<&[Value]> = rows.iter().copied().flatten().filter_map(Value::members).collect();
    let members = || dtype.members().unwrap_or_else(|| cells(rows.iter().copied().flatten()));
    Type::seq(Container::Array(dtype), if inner.is_empty() { members() } else { array(&inner, dtype) })
}

/// Whole numbers beside fractional ones are fractional too, and so are no cells at all.
fn cells<'a>(all: impl Iterator<Item = &'a Value>) -> Type {
    match type_of(all) {
        Type::Unknown => Type::FLOAT,
        ty if ty.alternatives().contains(&Type::FLOAT) => ty.floats(),
        ty => ty,
    }
}

/// The columns of the widest of these frames.
fn frame(frames: &[&[Value]]) -> Type {
    let rows = || frames.iter().copied().flatten().filter_map(entries);
    let column = |(key, _): &(Value, Value)| {
        let own = rows().flatten().filter(|(other, _)| other == key).map(|(_, cell)| cell);
        Some((key.as_str()?.into(), cells(own)))
    };
    let widest = rows().rev().max_by_key(|row| row.len());
    widest
        .and_then(|row| row.iter().map(column).collect())
        .map_or(Type::seq(Container::Frame, Type::Unknown), Type::frame)
}

fn entries(value: &Value) -> Option<&[(Value, Value)]> {
    if let Value::Dict(entries) = value { Some(entries) } else { None }
}

/// Lists of numbers and lists of text are kept apart, unless one list mixes them.
fn sequence(container: Container, rows: &[&[Value]]) -> Type {
    let family = |item: &Value| {
        if matches!(item, Value::Int(_) | Value::Float(_)) {
            "number".to_owned()
        } else {
            item.type_name().to_owned()
        }
    };
    let mut groups: Vec<(Vec<String>, Vec<&Value>)> = Vec::new();
    for row in rows.iter().filter(|row| !row.is_empty()) {
        let mut key: Vec<String> = row.iter().map(family).collect();
        key.sort();
        key.dedup();
        match groups.iter_mut().find(|(other, _)| *other == key) {
            Some((_, items)) => items.extend(*row),
            None => groups.push((key, row.iter().collect())),
        }
    }
    groups.sort_by_key(|(_, items)| std::cmp::Reverse(items.len()));
    if groups.is_empty() {
        return Type::seq(container, Type::Unknown);
    }
    Type::union(groups.into_iter().map(|(_, items)| Type::seq(container, type_of(items))))
}

/// Dictionaries that all have the same text keys are records.
fn dictionary(values: &[&Value]) -> Type {
    let all: Vec<&[(Value, Value)]> = values.iter().copied().filter_map(entries).collect();
    let keys: Option<Vec<Text>> = all[0].iter().map(|(key, _)| key.as_str().map(Text::from)).collect();
    let field = |name: &Text| {
        all.iter()
            .filter_map(|entries| {
                entries.iter().find(|(key, _)| key.as_str() == Some(name)).map(|(_, value)| value)
            })
            .collect::<Vec<_>>()
    };
    let is_record = |keys: &Vec<Text>| {
        let named = keys.iter().any(|key| key.len() > 1 || &**key == "x");
        named
            && keys.len() <= 40
            && all.iter().all(|entries| entries.len() == keys.len())
            && keys.iter().all(|key| field(key).len() == all.len())
    };
    match keys.filter(is_record) {
        Some(keys) => Type::Record(keys.iter().map(|key| (key.clone(), type_of(field(key)))).collect()),
        None => {
            let entries = || all.iter().copied().flatten();
            Type::dict(type_of(entries().map(|(key, _)| key)), type_of(entries().map(|(_, value)| value)))
        }
    }
}
