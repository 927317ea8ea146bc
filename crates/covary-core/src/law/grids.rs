//! What laws do differently with a library's arrays, series and frames.

use super::compare::all;
use super::eval::{Eval, Evaluator, fail};
use crate::value::{Call, Callee, Grid, Op, Snapshot, Value};

/// What makes a slice that is passed to an object.
pub const SLICE: &str = "builtins.slice";
/// The method that picks rows by their places, labels and all.
const TAKE: &str = "take";
/// The field of a snapshot that is there if the numbers have single precision or less.
const COARSE: &str = "<coarse>";

fn state(value: &Value) -> Option<&Snapshot> {
    if let Value::Object(object) = value { object.state.as_ref() } else { None }
}

impl Evaluator<'_> {
    /// The members of `value` at these places, in the same kind of container.
    pub fn picked(&mut self, value: &Value, items: &[Value], places: impl Iterator<Item = usize>) -> Eval {
        if matches!(Grid::of(value), Some(Grid::Series | Grid::Frame)) {
            let places = Value::list(places.map(Value::int));
            return self.call(Call::new(Callee::Method(TAKE.into()), vec![value.clone(), places]));
        }
        self.like(value, places.map(|place| items[place].clone()).collect())
    }

    /// A slice of a library's object that does not show its members, if `value` is one.
    pub fn foreign_slice(&mut self, value: &Value, bounds: &[Value]) -> Option<Eval> {
        let catalog = self.owner.catalog;
        let Value::Object(object) = value else { return None };
        (catalog.has_libraries && object.items().is_none() && !catalog.owns(&object.class)).then(|| {
            let slice = Value::object(SLICE, Call::new(Callee::Function(SLICE.into()), bounds.to_vec()));
            self.operate(Op::Index, vec![value.clone(), slice])
        })
    }

    /// As the libraries' own helpers for tests compare: cell by cell, with an empty cell equal to another, and for two
    /// series or two frames also by their labels and dtypes. One side is a grid, and both are built.
    pub(super) fn grids_equal(&mut self, left: &Value, right: &Value) -> Eval<bool> {
        let Some((a, b)) = left.members().zip(right.members()) else { return Ok(false) };
        let fields = |value| state(value).into_iter().flat_map(|own| &own.fields);
        let is_coarse = fields(left).chain(fields(right)).any(|(name, _)| &**name == COARSE);
        let outer = self.in_grid.replace(is_coarse);
        let mut pairs: Vec<(&Value, &Value)> = a.iter().zip(b).collect();
        if Grid::of(left) == Grid::of(right) {
            let labels = |value| fields(value).filter(|(name, _)| &**name != COARSE).map(|(_, own)| own);
            pairs.extend(labels(left).zip(labels(right)));
        }
        let answer = if a.len() == b.len() {
            all(pairs.into_iter().map(|(x, y)| if x == y { Ok(true) } else { self.equal(x, y) }))
        } else {
            Ok(false)
        };
        self.in_grid = outer;
        answer
    }

    /// An order on grids holds if it holds cell by cell. A number is compared with every cell.
    pub(super) fn each_compares(&mut self, op: Op, left: &Value, right: &Value) -> Eval<bool> {
        let cells = |value: &Value| match value {
            Value::Dict(row) => Some(row.iter().map(|(_, cell)| cell.clone()).collect()),
            _ => value.members().map(<[Value]>::to_vec),
        };
        match (cells(left), cells(right)) {
            (None, None) if Grid::of(left).or(Grid::of(right)).is_some() => {
                fail("the array is too large to compare")
            }
            (None, None) => self.compare(op, left, right),
            (Some(a), Some(b)) if a.len() != b.len() => fail("the arrays differ in shape"),
            (a, b) => {
                let pair =
                    |at: usize| (a.as_ref().map_or(left, |a| &a[at]), b.as_ref().map_or(right, |b| &b[at]));
                let count = a.as_ref().or(b.as_ref()).map_or(0, Vec::len);
                all((0..count).map(pair).map(|(x, y)| self.each_compares(op, x, y)))
            }
        }
    }
}
