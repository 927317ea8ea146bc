//! The fields of records, and a record's identity.

use crate::value::Value;
use crate::value::print::{expr, quote};

const MAX_DEPTH: usize = 24;
/// The members of a list that are fields of their own.
const MAX_MEMBERS: usize = 6;
/// A list of numbers that always has one length, up to this, is so many fields.
const MAX_VECTOR: usize = 32;
/// A field with no more values than this is one of labels.
const MAX_LABELS: usize = 60;

/// Keys and indexes that lead to a part of a record. With none, it is the record itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place(pub Vec<Value>);

impl Place {
    /// From keys and indexes with dots between them.
    pub fn parse(path: &str) -> Self {
        let step = |key: &str| key.parse::<i64>().map_or_else(|_| Value::str(key), Value::int);
        Self(path.split('.').filter(|key| !key.is_empty()).map(step).collect())
    }

    pub fn get<'a>(&self, record: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(record, |owner, key| match owner {
            Value::Dict(entries) => entries.iter().find(|(other, _)| other == key).map(|(_, part)| part),
            _ => {
                let (members, index) = (owner.members()?, key.as_i64()?);
                members
                    .get(usize::try_from(if index < 0 { index + members.len() as i64 } else { index }).ok()?)
            }
        })
    }

    /// Its value in each record that has one other than `None`.
    pub fn column<'a>(&self, records: &'a [Value]) -> Vec<&'a Value> {
        records.iter().filter_map(|record| self.get(record)).filter(|part| **part != Value::None).collect()
    }

    /// Law text that reads it from `record`.
    pub fn read(&self, record: &str) -> String {
        self.0.iter().fold(record.to_owned(), |text, key| match key.as_str() {
            Some(name) if crate::names::is_name(name) => format!("{text}.{name}"),
            _ => format!("{text}[{}]", expr(key)),
        })
    }

    /// Law text for `record` with `new` here.
    pub fn put(&self, record: &str, new: &str) -> String {
        if self.0.is_empty() { new.into() } else { format!("put({record}, {}, {new})", quote(&self.path())) }
    }

    pub fn path(&self) -> String {
        let step = |key: &Value| key.as_str().map_or_else(|| expr(key), str::to_owned);
        self.0.iter().map(step).collect::<Vec<_>>().join(".")
    }

    pub fn then(&self, key: Value) -> Self {
        Self([&self.0[..], &[key]].concat())
    }

    /// The places at which two records differ, unless they differ in shape too.
    pub fn differences(&self, old: &Value, new: &Value) -> Vec<Self> {
        match (old, new) {
            _ if old == new => vec![],
            (Value::Dict(a), Value::Dict(b)) if a.iter().map(|x| &x.0).eq(b.iter().map(|y| &y.0)) => a
                .iter()
                .zip(b.iter())
                .flat_map(|(x, y)| self.then(x.0.clone()).differences(&x.1, &y.1))
                .collect(),
            // Where several members differ, they may just have moved.
            (Value::Seq(_, a), Value::Seq(_, b)) if a.len() == b.len() => {
                match Vec::from_iter((0..a.len()).filter(|at| a[*at] != b[*at]))[..] {
                    [at] => self.then(Value::int(at)).differences(&a[at], &b[at]),
                    _ => vec![self.clone()],
                }
            }
            _ => vec![self.clone()],
        }
    }
}

/// The innermost fields that at least a tenth of the records have, in their order.
pub fn places(records: &[Value]) -> Vec<Place> {
    let mut found = Vec::new();
    gather(Place::default(), records, &mut found);
    found
}

/// The same, with the fields of the first members of lists, and of their last, after each such list.
pub fn places_within_lists(records: &[Value]) -> Vec<Place> {
    let mut found = places(records);
    let mut at = 0;
    while let Some(place) = found.get(at).cloned() {
        at += 1;
        let lists = Vec::from_iter(place.column(records).into_iter().filter_map(Value::members));
        let is_prose = |item: &Value| item.as_str().is_some_and(|text| text.split(' ').count() > 3);
        let has_fields = lists
            .iter()
            .any(|items| items.iter().any(|item| matches!(item, Value::Dict(_)) || is_prose(item)));
        if !has_fields
            || place.0.len() >= MAX_DEPTH
            || place.0.iter().filter_map(Value::as_str).any(|key| key.contains('.'))
        {
            continue;
        }
        let longer = |length: usize| lists.iter().filter(|items| items.len() > length).count();
        let first = (0..MAX_MEMBERS).filter(|index| longer(*index) * 10 >= records.len()).count();
        let is_ragged = lists.iter().any(|items| items.len() != first);
        let mut inner = Vec::new();
        for index in is_ragged.then_some(-1).into_iter().chain(0..first as i64) {
            gather(place.then(Value::int(index)), records, &mut inner);
        }
        found.splice(at..at, inner);
    }
    found
}

fn gather(place: Place, records: &[Value], found: &mut Vec<Place>) {
    let column = place.column(records);
    let mut keys: Vec<Value> = Vec::new();
    let mut counts = rustc_hash::FxHashMap::<&Value, usize>::default();
    for entries in
        column.iter().filter_map(|part| if let Value::Dict(entries) = part { Some(entries) } else { None })
    {
        for (key, _) in entries.iter() {
            let count = counts.entry(key).or_default();
            keys.extend((*count == 0).then(|| key.clone()));
            *count += 1;
        }
    }
    // A dot in a key can be written in a path only at the top.
    let is_plain = |key: &Value| key.as_str().is_some_and(|text| !text.contains('.'));
    keys.retain(|key| counts[key] * 10 >= records.len() && (place.0.is_empty() || is_plain(key)));
    let width = |part: &Value| {
        part.members().filter(|items| items.iter().all(|item| item.as_f64().is_some())).map(<[Value]>::len)
    };
    let has_floats = || column.iter().any(|part| part.contains(|item| matches!(item, Value::Float(_))));
    if let Some(len @ 1..=MAX_VECTOR) = column.first().and_then(|first| width(first))
        && column.iter().all(|part| width(part) == Some(len))
        && (place.0.is_empty() || has_floats())
    {
        keys = (0..len).map(Value::int).collect();
    } else if !column.is_empty() && column.iter().all(|part| matches!(part.members(), Some([Value::Dict(_)])))
    {
        keys = vec![Value::int(0)];
    }
    if keys.is_empty()
        || place.0.len() == MAX_DEPTH
        || place.0.first().is_some_and(|key| key.as_str().is_some() && !is_plain(key))
    {
        return found.push(place);
    }
    keys.into_iter().for_each(|key| gather(place.then(key), records, found));
}

/// The different values of a column, in the order that they come, if there are no more than `most`.
pub(crate) fn classes<'a>(column: &[&'a Value], most: usize) -> Option<Vec<&'a Value>> {
    column.iter().try_fold(Vec::new(), |mut found, part| {
        found.extend((!found.contains(part)).then_some(*part));
        (found.len() <= most).then_some(found)
    })
}

/// Records that between them have every label of every field, and its least and greatest number.
pub(crate) fn rarities(records: &[Value]) -> Vec<Value> {
    let mut found: Vec<Value> = Vec::new();
    for place in places(records).iter().take(MAX_LABELS) {
        let mut column = place.column(records);
        let wanted = classes(&column, MAX_LABELS).unwrap_or_else(|| {
            column.retain(|part| part.as_f64().is_some());
            column.sort_by(|a, b| a.as_f64().unwrap_or(0.0).total_cmp(&b.as_f64().unwrap_or(0.0)));
            column.first().into_iter().chain(column.last()).copied().collect()
        });
        for part in wanted {
            let has = |record: &&Value| place.get(record) == Some(part);
            if !found.iter().any(|record| has(&record)) {
                found.extend(records.iter().find(has).cloned());
            }
        }
    }
    found
}

/// The same for records with the same content, whatever the order of their keys, on every machine.
pub fn digest(record: &Value) -> u64 {
    let mut bytes = Vec::with_capacity(256);
    canonical(record, &mut bytes);
    let hash = blake3::hash(&bytes);
    u64::from_le_bytes(std::array::from_fn(|place| hash.as_bytes()[place]))
}

fn canonical(value: &Value, out: &mut Vec<u8>) {
    let head = |tag: u8, size: u64, out: &mut Vec<u8>| {
        out.push(tag);
        out.extend(size.to_le_bytes());
    };
    match (value, value.as_i64()) {
        (Value::Int(_), Some(small)) => head(b'i', small as u64, out),
        (Value::Float(x), _) if x.fract() == 0.0 => canonical(&value.as_key(), out),
        (Value::Float(x), _) => head(b'f', x.to_bits(), out),
        (Value::Str(text), _) => {
            head(b's', text.len() as u64, out);
            out.extend(text.as_bytes());
        }
        (Value::Seq(_, items), _) => {
            head(b'l', items.len() as u64, out);
            items.iter().for_each(|item| canonical(item, out));
        }
        (Value::Dict(entries), _) => {
            head(b'd', entries.len() as u64, out);
            let mut sorted: Vec<_> = entries.iter().collect();
            sorted.sort_by_key(|(key, _)| key.as_str());
            sorted.into_iter().flat_map(|(key, part)| [key, part]).for_each(|part| canonical(part, out));
        }
        _ => {
            out.push(b'o');
            canonical(&Value::str(expr(value)), out);
        }
    }
}
