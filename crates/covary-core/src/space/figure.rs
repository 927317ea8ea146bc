//! Objects that are nothing but their constructor's arguments, and how the geometric ones among them move.

use super::{Rotation, scene};
use crate::catalog::Type;
use crate::names::last_part;
use crate::value::{Call, Callee, Text, Value};

/// How a path ends that builds a rotation from three angles.
const EULER: &str = ".Euler";

/// A language offers these as data classes with these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    /// `Vector2` or `Vector3`, by the number of its coordinates.
    Vector(usize),
    /// `Quaternion`.
    Rotation,
    /// A position and a rotation.
    Pose,
    /// An origin and a direction.
    Ray,
    /// A position, a rotation and a size.
    Surface,
    /// A place on the screen, how far it has moved, a phase and a finger.
    Touch,
}

/// A change to the whole of space.
#[derive(Clone, Copy, Debug)]
pub enum Motion<'a> {
    Translate(&'a [f64]),
    Rotate(Rotation),
    Scale(f64),
}

pub fn data(class: &Text, args: Vec<Value>) -> Value {
    Value::object(class.clone(), Call::new(Callee::Data(class.clone()), args))
}

pub fn vector_of(class: &Text, coordinates: impl IntoIterator<Item = f64>) -> Value {
    data(class, coordinates.into_iter().map(|x| Value::Float(x + 0.0)).collect())
}

/// The class and the arguments of a data object.
pub fn data_args(value: &Value) -> Option<(&Text, &[Value])> {
    match value {
        Value::Object(object) if matches!(object.recipe.callee, Callee::Data(_)) => {
            Some((&object.class, &object.recipe.args))
        }
        _ => None,
    }
}

pub fn mentions_figure(ty: &Type) -> bool {
    ty.mentions(&|ty| matches!(ty, Type::Object(class) if Figure::named(class).is_some()))
}

/// `value` with the floats in its data objects cut to some decimals.
pub fn rounded(value: &Value, decimals: i32) -> Value {
    let unit = 10f64.powi(decimals);
    match value {
        Value::Float(x) => Value::Float((x * unit).round() / unit + 0.0),
        Value::Object(object) if data_args(value).is_some() => {
            let args = object.recipe.args.iter().map(|arg| rounded(arg, decimals)).collect();
            Value::object(object.class.clone(), Call::new(object.recipe.callee.clone(), args))
        }
        other => other.clone(),
    }
}

/// The largest difference between the coordinates of two figures, or of the parts of two scenes.
pub fn gap(left: &Value, right: &Value) -> Option<f64> {
    let widest = |gaps: &mut dyn Iterator<Item = Option<f64>>| {
        gaps.collect::<Option<Vec<f64>>>().map(|gaps| gaps.into_iter().fold(0.0, f64::max))
    };
    let inner = |a: &Value, b: &Value| match a.as_f64().zip(b.as_f64()) {
        Some((x, y)) => Some((x - y).abs()),
        None => {
            if a == b {
                Some(0.0)
            } else {
                gap(a, b)
            }
        }
    };
    if let Some((a, b)) = Figure::rotation(left).zip(Figure::rotation(right)) {
        return widest(&mut a.facing(b).0.iter().zip(b.0).map(|(x, y)| Some((x - y).abs())));
    }
    if crate::value::is_scene(left) && crate::value::is_scene(right) {
        let paths = scene::known_paths(left);
        let results = paths.iter().filter(|path| !scene::is_circumstance(path));
        return widest(&mut results.map(|path| inner(&scene::part(left, path)?, &scene::part(right, path)?)));
    }
    let lists = left.members().zip(right.members()).filter(|(a, _)| a.first().and_then(data_args).is_some());
    let (a, b) = lists.or(data_args(left).zip(data_args(right)).map(|(a, b)| (a.1, b.1)))?;
    widest(&mut a.iter().zip(b).map(|(x, y)| inner(x, y))).filter(|_| a.len() == b.len())
}

fn numbers<const N: usize>(args: &[Value]) -> Option<[f64; N]> {
    let mut all = [0.0; N];
    for (number, arg) in all.iter_mut().zip(args.first_chunk::<N>().filter(|_| args.len() == N)?) {
        *number = arg.as_f64()?;
    }
    Some(all)
}

impl Figure {
    pub fn named(class: &str) -> Option<Self> {
        Some(match last_part(class) {
            "Vector2" => Self::Vector(2),
            "Vector3" => Self::Vector(3),
            "Quaternion" => Self::Rotation,
            "Pose" => Self::Pose,
            "Ray" => Self::Ray,
            "Surface" => Self::Surface,
            "Touch" => Self::Touch,
            _ => return None,
        })
    }

    pub fn of(value: &Value) -> Option<Self> {
        Self::named(data_args(value)?.0)
    }

    pub fn coordinates(value: &Value) -> Option<Vec<f64>> {
        let (class, args) = data_args(value)?;
        (Self::named(class)? == Self::Vector(args.len())).then(|| args.iter().map(Value::as_f64).collect())?
    }

    pub fn rotation(value: &Value) -> Option<Rotation> {
        let (class, args) = data_args(value)?;
        (Self::named(class)? == Self::Rotation)
            .then(|| numbers(args).map(Rotation).or_else(|| numbers(args).map(Rotation::euler)))?
    }

    pub fn euler(class: &Text, angles: [f64; 3]) -> Value {
        let callee = Callee::Data(format!("{class}{EULER}").into());
        Value::object(class.clone(), Call::new(callee, angles.map(|x| Value::Float(x + 0.0)).to_vec()))
    }
}

impl Motion<'_> {
    /// A figure, or a list of them, after this motion. What is not there stays so.
    pub fn apply(self, value: &Value) -> Option<Value> {
        let (class, args) = match value {
            Value::None => return Some(Value::None),
            Value::Seq(kind, items) => {
                return Some(Value::Seq(
                    *kind,
                    items.iter().map(|item| self.apply(item)).collect::<Option<_>>()?,
                ));
            }
            _ => data_args(value)?,
        };
        let unless = |skip: bool, arg: &Value| if skip { Some(arg.clone()) } else { self.apply(arg) };
        let turns = matches!(self, Self::Rotate(_));
        let scales = matches!(self, Self::Scale(_));
        let moved = match (Figure::named(class)?, args, self) {
            (Figure::Vector(_), ..) => {
                return Some(vector_of(class, self.point(Figure::coordinates(value)?)?));
            }
            (Figure::Rotation, _, Self::Rotate(turn)) => {
                return Some(vector_of(class, turn.after(Figure::rotation(value)?).0));
            }
            (Figure::Rotation, ..) => return Some(value.clone()),
            (Figure::Pose, [position, rotation], _) => vec![self.apply(position)?, self.apply(rotation)?],
            (Figure::Ray, [origin, direction], _) => vec![self.apply(origin)?, unless(!turns, direction)?],
            (Figure::Surface, [position, rotation, size], _) => {
                vec![self.apply(position)?, self.apply(rotation)?, unless(!scales, size)?]
            }
            (Figure::Touch, [position, rest @ ..], Self::Translate(_)) => {
                [&[self.apply(position)?], rest].concat()
            }
            _ => return None,
        };
        Some(data(class, moved))
    }

    fn point(self, point: Vec<f64>) -> Option<Vec<f64>> {
        match self {
            Self::Translate(offset) => {
                (offset.len() == point.len()).then(|| point.iter().zip(offset).map(|(x, d)| x + d).collect())
            }
            Self::Rotate(turn) => Some(turn.apply(point.try_into().ok()?).to_vec()),
            Self::Scale(factor) => Some(point.iter().map(|x| x * factor).collect()),
        }
    }
}
