//! Built-ins on vectors. A point is a sequence of numbers, or an object or record with `x`, `y` and perhaps
//! `z`; whatever moves a point also moves a collection of points.

use super::collections::put;
use super::table::{Builtin, builtin, number};
use crate::law::arithmetic::lookup;
use crate::law::eval::{Eval, Evaluator, fail, gather};
use crate::law::spatial::is_spatial;
use crate::space;
use crate::space::Figure;
use crate::value::{Grid, Op, Value};

const AXES: [&str; 3] = ["x", "y", "z"];

pub static TABLE: &[Builtin] = &[
    builtin("scale", 2..=3, |e, a| match a[1].as_f64().filter(|_| is_spatial(&a[0])) {
        Some(factor) => e.moved(&a[0], space::Motion::Scale(factor)),
        None => in_column(e, Op::Mul, a),
    })
    .or_named("column"),
    builtin("shift", 2..=3, |e, a| in_column(e, Op::Add, a)).or_named("column"),
    builtin("translate", 2..=2, |e, a| {
        let offset = coordinates(e, &a[1])?;
        if is_spatial(&a[0]) {
            let offset = gather(offset.iter().map(|x| number(e, x)))?;
            return e.moved(&a[0], space::Motion::Translate(&offset));
        }
        each_point(e, &a[0], &|e, point| pairwise(e, Op::Add, point, &offset))
    }),
    builtin("rotate", 2..=2, |e, a| {
        if let Some(turn) = Figure::rotation(&a[1]) {
            return e.moved(&a[0], space::Motion::Rotate(turn));
        } else if crate::value::is_scene(&a[0]) {
            return fail("a scene is rotated by a Quaternion");
        }
        let (sin, cos) = number(e, &a[1])?.sin_cos();
        each_point(e, &a[0], &|e, point| {
            let x = number(e, &point[0])?;
            let y = number(e, &point[1])?;
            Ok([Value::Float(x * cos - y * sin), Value::Float(x * sin + y * cos)]
                .into_iter()
                .chain(point[2..].iter().cloned())
                .collect())
        })
    }),
    builtin("quarter_turn", 1..=1, |e, a| {
        each_point(e, &a[0], &|e, point| {
            Ok([e.operate(Op::Neg, vec![point[1].clone()])?, point[0].clone()]
                .into_iter()
                .chain(point[2..].iter().cloned())
                .collect())
        })
    }),
    builtin("swap_axes", 1..=1, |e, a| {
        each_point(e, &a[0], &|_, point| Ok([&point[1..2], &point[..1], &point[2..]].concat()))
    }),
    builtin("vadd", 2..=2, |e, a| combine(e, Op::Add, a)),
    builtin("vsub", 2..=2, |e, a| combine(e, Op::Sub, a)),
    builtin("dot", 2..=2, dot),
    builtin("cross", 2..=2, cross),
    builtin("norm", 1..=1, |e, a| norm(e, &a[0])),
    builtin("dist", 2..=2, |e, a| combine(e, Op::Sub, a).and_then(|gap| norm(e, &gap))),
    builtin("transpose", 1..=1, |e, a| {
        let rows = gather(e.items(&a[0])?.iter().map(|row| e.items(row)))?;
        let width = rows.first().map_or(0, Vec::len);
        if rows.iter().any(|row| row.len() != width) {
            return fail("the rows differ in length");
        }
        e.like(
            &a[0],
            (0..width).map(|column| Value::list(rows.iter().map(|row| row[column].clone()))).collect(),
        )
    }),
];

/// The names of the coordinates of a point that has named ones.
fn axes(evaluator: &Evaluator, value: &Value) -> Option<&'static [&'static str]> {
    let catalog = evaluator.owner.catalog;
    let has = |name: &str| match value {
        Value::Dict(entries) => lookup(entries, &Value::str(name)).is_some(),
        Value::Object(object) => {
            object.field(name).is_some()
                || catalog.function(&object.class).is_some_and(|id| catalog.targets[id].param(name).is_some())
        }
        _ => false,
    };
    let count = AXES.iter().take_while(|name| has(name)).count();
    (count >= 2).then(|| &AXES[..count])
}

fn coordinates(evaluator: &mut Evaluator, point: &Value) -> Eval<Vec<Value>> {
    match axes(evaluator, point) {
        Some(names) => gather(names.iter().map(|name| evaluator.attribute(point.clone(), &(*name).into()))),
        None => evaluator.items(point),
    }
}

fn with_coordinates(evaluator: &mut Evaluator, point: &Value, new: Vec<Value>) -> Eval {
    match axes(evaluator, point) {
        Some(names) => names.iter().zip(&new).try_fold(point.clone(), |point, (name, value)| {
            put(evaluator, &point, &[Value::str(name)], value)
        }),
        None => evaluator.like(point, new),
    }
}

type Motion<'a> = &'a dyn Fn(&mut Evaluator, &[Value]) -> Eval<Vec<Value>>;

fn each_point(evaluator: &mut Evaluator, value: &Value, motion: Motion) -> Eval {
    if value.as_str().is_some() {
        return fail("text is not a point");
    }
    let parts = coordinates(evaluator, value)?;
    let is_point =
        axes(evaluator, value).is_some() || parts.first().is_some_and(|part| part.as_f64().is_some());
    let moved = match parts.len() {
        _ if !is_point => gather(parts.iter().map(|part| each_point(evaluator, part, motion)))?,
        0 | 1 => return fail("a point needs at least two coordinates"),
        _ => motion(evaluator, &parts)?,
    };
    with_coordinates(evaluator, value, moved)
}

/// Changes every number of the first argument, or those in the column that a third one names.
fn in_column(evaluator: &mut Evaluator, op: Op, args: &[Value]) -> Eval {
    let Some(column) = args.get(2) else { return each_number(evaluator, &args[0], op, &args[1]) };
    let rows = evaluator.items(&args[0])?;
    let rows = gather(rows.iter().map(|row| {
        let old = match (row, column) {
            (Value::Object(_), Value::Str(name)) => evaluator.attribute(row.clone(), name)?,
            _ => evaluator.operate(Op::Index, vec![row.clone(), column.clone()])?,
        };
        let new = each_number(evaluator, &old, op, &args[1])?;
        put(evaluator, row, std::slice::from_ref(column), &new)
    }))?;
    evaluator.like(&args[0], rows)
}

/// In a frame, text, dates and empty cells stay as they are.
fn in_row(evaluator: &mut Evaluator, row: &Value, op: Op, amount: &Value) -> Eval {
    match row {
        Value::Dict(cells) => Ok(Value::dict(gather(
            cells.iter().map(|(column, cell)| Ok((column.clone(), in_row(evaluator, cell, op, amount)?))),
        )?)),
        Value::Int(_) | Value::Float(_) => each_number(evaluator, row, op, amount),
        _ => Ok(row.clone()),
    }
}

fn each_number(evaluator: &mut Evaluator, value: &Value, op: Op, amount: &Value) -> Eval {
    match value {
        _ if Grid::of(value) == Some(Grid::Frame) => {
            let rows = gather(evaluator.items(value)?.iter().map(|row| in_row(evaluator, row, op, amount)))?;
            evaluator.like(value, rows)
        }
        _ if value.members().is_some() || axes(evaluator, value).is_some() => {
            let changed = gather(
                coordinates(evaluator, value)?.iter().map(|part| each_number(evaluator, part, op, amount)),
            )?;
            with_coordinates(evaluator, value, changed)
        }
        Value::Dict(entries) => Ok(Value::dict(gather(
            entries.iter().map(|(key, part)| Ok((key.clone(), each_number(evaluator, part, op, amount)?))),
        )?)),
        Value::Int(_) | Value::Float(_) | Value::Object(_) => {
            evaluator.operate(op, vec![value.clone(), amount.clone()])
        }
        _ => fail(format!("expected numbers, not {}", value.type_name())),
    }
}

fn pairwise(evaluator: &mut Evaluator, op: Op, left: &[Value], right: &[Value]) -> Eval<Vec<Value>> {
    if left.len() != right.len() {
        return fail(format!("the vectors have {} and {} coordinates", left.len(), right.len()));
    }
    gather(left.iter().zip(right).map(|(a, b)| match a.members() {
        Some(_) => combine(evaluator, op, &[a.clone(), b.clone()]),
        None => evaluator.operate(op, vec![a.clone(), b.clone()]),
    }))
}

fn combine(evaluator: &mut Evaluator, op: Op, args: &[Value]) -> Eval {
    let both = gather(args.iter().map(|point| coordinates(evaluator, point)))?;
    let combined = pairwise(evaluator, op, &both[0], &both[1])?;
    with_coordinates(evaluator, &args[0], combined)
}

fn dot(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let both = gather(args.iter().map(|point| coordinates(evaluator, point)))?;
    pairwise(evaluator, Op::Mul, &both[0], &both[1])?
        .into_iter()
        .try_fold(Value::int(0), |sum, term| evaluator.operate(Op::Add, vec![sum, term]))
}

fn norm(evaluator: &mut Evaluator, vector: &Value) -> Eval {
    coordinates(evaluator, vector)?
        .iter()
        .try_fold(0.0, |sum: f64, x| Ok(sum.hypot(number(evaluator, x)?)))
        .map(Value::Float)
}

/// A vector in three dimensions, and a number in two.
fn cross(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let both = gather(args.iter().map(|point| coordinates(evaluator, point)))?;
    let a = &both[0];
    let b = &both[1];
    let mut minor = |i: usize, j: usize| {
        let terms =
            pairwise(evaluator, Op::Mul, &[a[i].clone(), a[j].clone()], &[b[j].clone(), b[i].clone()])?;
        evaluator.operate(Op::Sub, terms)
    };
    match (a.len(), b.len()) {
        (2, 2) => minor(0, 1),
        (3, 3) => {
            let product = gather([(1, 2), (2, 0), (0, 1)].into_iter().map(|(i, j)| minor(i, j)))?;
            with_coordinates(evaluator, &args[0], product)
        }
        _ => fail("`cross` takes two vectors of two or of three coordinates"),
    }
}
