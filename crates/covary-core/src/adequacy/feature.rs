//! Categories that need no declaring: properties of a value, whose choices are named by conditions on it.

use std::cmp::Ordering;

use crate::catalog::{Catalog, Container, Param, Type};
use crate::generate::{Pool, around};
use crate::names::last_part;
use crate::space::{Figure, data_args, scene};
use crate::value::place::{Place, classes, places};
use crate::value::print::{expr, float};
use crate::value::{Callee, SeqKind, Text, Value, Want};

/// Constants of each kind that divide one value's range, and parts of one value that are looked at.
const MAX_CUTS: usize = 6;
const MAX_PARTS: usize = 4;
/// A type that lists no more values than this has a choice for each.
const MAX_LISTED: usize = 12;
/// A field with texts of this length is taken to be prose.
const LONG_TEXT: f64 = 40.0;
const LETTER_CLASSES: [&str; 5] =
    ["is lower-case letters", "is letters with a capital", "is digits", "is other ASCII", "is not ASCII"];

#[derive(Clone, Debug, PartialEq)]
enum Selector {
    Whole,
    Index(usize),
    Key(Value),
    /// An argument of the constructor that made it.
    Argument(String),
    /// A part of a scene.
    Path(Text),
    Field(Place),
}

#[derive(Clone, Debug)]
enum Aspect {
    /// Its type, and where it lies among these numbers, lengths and exact values.
    Range {
        numbers: Vec<f64>,
        lengths: Vec<f64>,
        exact: Vec<Value>,
    },
    /// Which of a few values it has.
    Label,
    /// Whether it, or its length, is above this.
    Half(f64),
    Letters,
    Order,
    Signs,
    /// Whether an object has been changed since it was made.
    State,
}

#[derive(Clone, Debug)]
pub struct Feature {
    /// What its choices call the value.
    name: String,
    part: Selector,
    aspect: Aspect,
}

impl Feature {
    /// The range of a value of this type. `param` has the constants that the code compares it with.
    pub fn range(name: &str, ty: &Type, param: Option<&Param>) -> Self {
        let compared = param.map_or(&[][..], |param| &param.compared);
        let cuts = |usual: &[f64], more: Vec<f64>| {
            let mut cuts: Vec<f64> = more
                .into_iter()
                .filter(|cut| cut.is_finite() && !usual.contains(cut))
                .take(MAX_CUTS)
                .collect();
            cuts.extend(usual);
            cuts.sort_by(f64::total_cmp);
            cuts
        };
        let listed = ty.alternatives().iter().flat_map(|ty| match ty {
            Type::Choice(values) if values.len() <= MAX_LISTED => &values[..],
            _ => &[],
        });
        let texts = compared
            .iter()
            .filter(|value| value.as_str().is_some_and(|text| !text.is_empty()))
            .take(MAX_CUTS);
        let aspect = Aspect::Range {
            numbers: cuts(&[0.0], compared.iter().filter_map(Value::as_f64).collect()),
            lengths: cuts(
                &[0.0, 1.0],
                param.iter().flat_map(|param| &param.compared_lengths).map(|len| *len as f64).collect(),
            ),
            exact: listed.chain(texts).cloned().collect(),
        };
        Self { name: name.into(), part: Selector::Whole, aspect }
    }

    /// The ranges of the parts that a method reads from its scene, other than figures.
    pub fn of_scene(name: &str, parts: &[crate::catalog::Part]) -> Vec<Self> {
        let feature = |part: &crate::catalog::Part| {
            let is_figure = |ty: &Type| matches!(ty, Type::Object(class) if Figure::named(class).is_some());
            let ty = part.ty.as_ref().filter(|ty| part.read && !is_figure(ty) && &*part.path != "seed")?;
            Some(Self {
                part: Selector::Path(part.path.clone()),
                ..Self::range(&format!("{name}.{}", part.path), ty, None)
            })
        };
        parts.iter().filter_map(feature).take(MAX_PARTS).collect()
    }

    /// For each field that varies among these records, its value if it has few, and else which half it lies in.
    pub fn of_records(name: &str, records: &[Value]) -> Vec<Self> {
        let feature = |place: Place| {
            let column = place.column(records);
            let mut sizes: Vec<f64> = column.iter().filter_map(|part| size(part)).collect();
            sizes.sort_by(f64::total_cmp);
            let is_repeated = |labels: &Vec<&Value>| 2 * labels.len() <= column.len();
            let is_scalar = column.iter().all(|part| part.members().is_none());
            let is_text = column.iter().all(|part| part.as_str().is_some());
            let aspect = match classes(&column, if is_text { MAX_CUTS } else { 3 }).filter(is_repeated) {
                Some(_) if is_scalar => Aspect::Label,
                // Names and ids fall into no categories.
                _ if is_text && !place.0.is_empty() && sizes.last() < Some(&LONG_TEXT) => return None,
                _ => {
                    Aspect::Half(*sizes[..sizes.len().div_ceil(2)].iter().rfind(|x| Some(*x) < sizes.last())?)
                }
            };
            Some(Self { name: place.read(name), part: Selector::Field(place), aspect })
        };
        let mut all: Vec<Self> = places(records).into_iter().filter_map(feature).collect();
        all.sort_by_key(|feature| !matches!(feature.aspect, Aspect::Label));
        all
    }

    /// Whatever else may tell values of this type apart, the most telling first.
    pub fn others(name: &str, ty: &Type, catalog: &Catalog) -> Vec<Self> {
        let part =
            |label: String, part: Selector, ty: &Type, param| Self { part, ..Self::range(&label, ty, param) };
        let parts = ty.alternatives().iter().flat_map(|ty| match ty {
            Type::Tuple(parts) => parts
                .iter()
                .enumerate()
                .map(|(at, ty)| part(format!("{name}[{at}]"), Selector::Index(at), ty, None))
                .collect(),
            Type::Record(fields) => fields
                .iter()
                .map(|(key, ty)| {
                    part(format!("{name}.{key}"), Selector::Key(Value::Str(key.clone())), ty, None)
                })
                .collect(),
            Type::Object(class) => {
                let params =
                    catalog.function(class).into_iter().flat_map(|maker| &catalog.targets[maker].params);
                params
                    .map(|param| {
                        part(
                            format!("{name}.{}", param.name),
                            Selector::Argument(param.name.clone()),
                            &param.ty,
                            Some(param),
                        )
                    })
                    .collect()
            }
            _ => vec![],
        });
        let mut all: Vec<Self> = Vec::new();
        for feature in parts {
            if all.len() < MAX_PARTS && all.iter().all(|other| other.part != feature.part) {
                all.push(feature);
            }
        }
        let is_record = ty.alternatives().iter().all(|ty| matches!(ty, Type::Tuple(_) | Type::Choice(_)));
        let aspects =
            [Aspect::State, Aspect::Letters, Aspect::Order, Aspect::Signs].into_iter().filter(|_| !is_record);
        all.extend(aspects.map(|aspect| Self { name: name.into(), part: Selector::Whole, aspect }));
        all
    }

    /// The choice that `value` falls in, unless this does not apply to it.
    pub fn choice(&self, value: &Value, catalog: &Catalog) -> Option<Text> {
        let name = &self.name;
        let value = &self.select(value, catalog)?;
        let sequence = || value.members().filter(|_| !matches!(value, Value::Seq(SeqKind::Set, _)));
        let choice = match &self.aspect {
            Aspect::Range { numbers, lengths, exact } => match (value, length(value)) {
                _ if exact.contains(value) => format!("{name} == {}", expr(value)),
                (Value::None | Value::Bool(_), _) => format!("{name} is {}", expr(value)),
                (Value::Float(x), _) if x.is_nan() => format!("{name} is NaN"),
                (Value::Int(_) | Value::Float(_), _) => interval(name, value.as_f64()?, numbers),
                (_, Some(len)) => interval(&format!("len({name})"), len as f64, lengths),
                (Value::Object(object), _) => match &object.recipe.callee {
                    Callee::Constant(path) => format!("{name} is {}", last_part(path)),
                    _ => format!("{name} is a {}", value.type_name()),
                },
                _ => return None,
            },
            Aspect::Label | Aspect::Half(_) if *value == Value::None => format!("{name} is None"),
            Aspect::Label => format!("{name} == {}", expr(value)),
            Aspect::Half(middle) => {
                let name = if length(value).is_some() { format!("len({name})") } else { name.clone() };
                let sign = if size(value)? > *middle { ">" } else { "<=" };
                format!("{name} {sign} {}", float(*middle).trim_end_matches(".0"))
            }
            Aspect::Letters => {
                let text = value.as_str().filter(|text| !text.is_empty())?;
                let tests =
                    [u8::is_ascii_lowercase, u8::is_ascii_alphabetic, u8::is_ascii_digit, u8::is_ascii];
                let class =
                    tests.iter().position(|test| text.as_bytes().iter().all(test)).unwrap_or(tests.len());
                format!("{name} {}", LETTER_CLASSES[class])
            }
            Aspect::Order => {
                let order = |pair: &[Value]| match (pair[0].as_str(), pair[1].as_str()) {
                    (Some(a), Some(b)) => Some(a.cmp(b)),
                    _ => pair[0].as_f64()?.partial_cmp(&pair[1].as_f64()?),
                };
                let steps = sequence()
                    .filter(|items| items.len() >= 2)?
                    .windows(2)
                    .map(order)
                    .collect::<Option<Vec<_>>>()?;
                let ways = (steps.contains(&Ordering::Less), steps.contains(&Ordering::Greater));
                format!(
                    "{name} is {}",
                    [["constant", "descending"], ["ascending", "unsorted"]][usize::from(ways.0)]
                        [usize::from(ways.1)]
                )
            }
            Aspect::Signs => {
                let least = value
                    .members()?
                    .iter()
                    .map(Value::as_f64)
                    .collect::<Option<Vec<_>>>()?
                    .into_iter()
                    .reduce(f64::min)?;
                interval(&format!("min({name})"), least, &[0.0])
            }
            Aspect::State => match value {
                Value::Object(object) if object.recipe.want == Want::Result => format!("{name} is new"),
                Value::Object(_) => format!("{name} has been changed"),
                _ => return None,
            },
        };
        Some(choice.into())
    }

    fn select(&self, value: &Value, catalog: &Catalog) -> Option<Value> {
        match (&self.part, value) {
            (Selector::Whole, _) => Some(value.clone()),
            (Selector::Index(at), Value::Seq(SeqKind::Tuple, items)) => items.get(*at).cloned(),
            (Selector::Key(key), Value::Dict(entries)) => {
                entries.iter().find(|(other, _)| other == key).map(|(_, part)| part.clone())
            }
            (Selector::Field(place), _) => place.get(value).cloned(),
            (Selector::Path(path), _) => scene::part(value, path),
            (Selector::Argument(name), _) if data_args(value).is_some() => scene::field(value, name, catalog),
            (Selector::Argument(_), Value::Object(object)) if object.recipe.want != Want::Result => {
                self.select(object.recipe.args.first()?, catalog)
            }
            (Selector::Argument(name), Value::Object(object))
                if object.recipe.callee == Callee::Function(object.class.clone()) =>
            {
                let maker = &catalog.targets[catalog.function(&object.class)?];
                maker.with_defaults(&maker.input_of(&object.recipe)).swap_remove(maker.param(name)?)
            }
            _ => None,
        }
    }

    /// Values on, beside and between its constants, made from `samples`. Some may not fit the type.
    pub fn edges(&self, samples: &[Value], pool: &Pool, ty: &Type) -> Vec<Value> {
        let Aspect::Range { numbers, lengths, exact } = &self.aspect else { return vec![] };
        let between = numbers.windows(2).map(|pair| pair[0].midpoint(pair[1]));
        let points = numbers.iter().copied().chain(between).flat_map(|x| around(&Value::Float(x)));
        let mut values: Vec<Value> = points
            .flat_map(|x| [x.as_key(), x.as_f64().map_or(x, Value::Float)])
            .chain(exact.iter().cloned())
            .collect();
        values
            .extend(ty.alternatives().iter().filter_map(|ty| ty.least().or_else(|| pool.value(ty, None, 0))));
        for len in lengths.iter().flat_map(|len| [*len as usize, *len as usize + 1]) {
            let texts = ["a", "A", "1", "-", "é"].map(|letter| Value::str(letter.repeat(len)));
            values.extend(samples.iter().take(40).filter_map(|sample| resized(sample, len)).chain(texts));
        }
        values
    }
}

fn length(value: &Value) -> Option<usize> {
    match value {
        Value::Str(text) => Some(text.chars().count()),
        Value::Bytes(bytes) => Some(bytes.len()),
        Value::Dict(entries) => Some(entries.len()),
        _ => Container::of(value).and(value.members()).map(<[Value]>::len),
    }
}

fn size(value: &Value) -> Option<f64> {
    value.as_f64().or(length(value).map(|len| len as f64))
}

fn resized(value: &Value, len: usize) -> Option<Value> {
    match value {
        Value::Str(text) => Some(Value::str(text.chars().cycle().take(len).collect::<String>())),
        Value::Bytes(bytes) => Some(Value::Bytes(bytes.iter().cycle().take(len).copied().collect())),
        _ => Some(Container::of(value)?.holding(value.members()?.iter().cycle().take(len).cloned())),
    }
}

/// `cuts` are in order, and there is at least one.
fn interval(name: &str, x: f64, cuts: &[f64]) -> String {
    let shown = |cut: &f64| float(*cut).trim_end_matches(".0").to_owned();
    let place = cuts.partition_point(|cut| *cut < x);
    match (place.checked_sub(1).map(|below| shown(&cuts[below])), cuts.get(place)) {
        (_, Some(cut)) if *cut == x => format!("{name} == {}", shown(cut)),
        (Some(below), Some(above)) => format!("{below} < {name} < {}", shown(above)),
        (None, Some(above)) => format!("{name} < {}", shown(above)),
        (below, None) => format!("{name} > {}", below.unwrap_or_default()),
    }
}
