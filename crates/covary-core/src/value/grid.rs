//! Arrays, series and frames: a library's collections, which travel as their rows and so can be looked into and refilled.

use serde::{Deserialize, Serialize};

use super::{Call, Callee, Object, Text, Value, Want};

/// The keywords of a grid's recipe that give the kind of its numbers, and the labels of its rows.
pub const DTYPE: &str = "dtype";
pub const INDEX: &str = "index";
const COLUMNS: &str = "columns";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Grid {
    /// Its rows are numbers, or lists of them.
    Array,
    /// Its rows have labels.
    Series,
    /// Its rows have labels, and are records.
    Frame,
}

impl Grid {
    /// The class of its values, and the function that makes one in a law.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Array => "array",
            Self::Series => "Series",
            Self::Frame => "DataFrame",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Array, Self::Series, Self::Frame].into_iter().find(|grid| grid.name() == name)
    }

    pub fn of(value: &Value) -> Option<Self> {
        if let Value::Object(object) = value { Self::named(&object.class) } else { None }
    }

    pub fn holding(self, rows: Value, keywords: Vec<(Text, Value)>) -> Value {
        Value::object(self.name(), Call::with(Callee::Grid(self), vec![rows], keywords, Want::Result))
    }

    /// A grid like `model` with other rows. It keeps the labels if the rows are as many, and each dtype that still fits.
    pub fn refilled(self, model: &Object, rows: Vec<Value>) -> Value {
        let old = model.items().and_then(Value::members).unwrap_or_default();
        let rows = Value::list(rows.into_iter().map(|row| match &row {
            Value::Object(inner) if self == Self::Array => inner.items().cloned().unwrap_or(row),
            _ => row,
        }));
        let new = rows.members().unwrap_or_default();
        let still_fits = |column: Option<&Value>| has_floats(old, column) || !has_floats(new, column);
        let kept = |(key, value): &(Text, Value)| {
            let value = match (&**key, value) {
                (INDEX, _) if old.len() != new.len() => return None,
                (DTYPE, Value::Dict(columns)) => {
                    Value::dict(columns.iter().filter(|(column, _)| still_fits(Some(column))).cloned())
                }
                (DTYPE, _) if !still_fits(None) => return None,
                _ => value.clone(),
            };
            Some((key.clone(), value))
        };
        let is_literal = model.recipe.callee == Callee::Grid(self);
        let mut keywords: Vec<_> =
            model.recipe.keywords.iter().filter(|_| is_literal).filter_map(kept).collect();
        let lacks_columns = new.is_empty() && keywords.iter().all(|(key, _)| &**key != COLUMNS);
        if let Some(Value::Dict(first)) = old.first().filter(|_| lacks_columns) {
            keywords.push((COLUMNS.into(), Value::list(first.iter().map(|(name, _)| name.clone()))));
        }
        self.holding(rows, keywords)
    }
}

fn has_floats(rows: &[Value], column: Option<&Value>) -> bool {
    let is_float = |value: &Value| value.contains(|part| matches!(part, Value::Float(_)));
    rows.iter().any(|row| match (row, column) {
        (Value::Dict(cells), Some(column)) => {
            cells.iter().any(|(name, cell)| name == column && is_float(cell))
        }
        _ => is_float(row),
    })
}

/// Whether all rows have the same length, or the same keys.
pub fn is_regular(rows: &[Value]) -> bool {
    rows.windows(2).all(|pair| match pair {
        [Value::Dict(a), Value::Dict(b)] => a.iter().map(|(key, _)| key).eq(b.iter().map(|(key, _)| key)),
        _ => pair[0].members().map(<[Value]>::len) == pair[1].members().map(<[Value]>::len),
    })
}

/// Records as one list for each key, which is how people write a frame.
pub fn columns_of(rows: &Value) -> Option<Value> {
    let rows = rows.members().filter(|rows| is_regular(rows))?;
    let Value::Dict(first) = rows.first()? else { return None };
    let column = |place: usize| {
        rows.iter().filter_map(
            move |row| if let Value::Dict(cells) = row { Some(cells[place].1.clone()) } else { None },
        )
    };
    (!first.is_empty()).then(|| {
        Value::dict(
            first.iter().enumerate().map(|(place, (name, _))| (name.clone(), Value::list(column(place)))),
        )
    })
}

/// The reverse of [`columns_of`].
pub fn rows_of(columns: &Value) -> Option<Value> {
    let Value::Dict(columns) = columns else { return None };
    let lists: Vec<&[Value]> = columns.iter().map(|(_, cells)| cells.members()).collect::<Option<_>>()?;
    let count = lists.first()?.len();
    let row = |at: usize| {
        Value::dict(columns.iter().zip(&lists).map(|((name, _), cells)| (name.clone(), cells[at].clone())))
    };
    (count > 0 && lists.iter().all(|cells| cells.len() == count)).then(|| Value::list((0..count).map(row)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;
    use crate::value::print::expr;

    #[test]
    fn columns_and_rows_turn_into_each_other() {
        let mut rng = Rng::new(3);
        for _ in 0..200 {
            let width = 1 + rng.below(4);
            let row =
                |_| Value::dict((0..width).map(|column| (Value::int(column), Value::int(rng.between(0, 9)))));
            let rows = Value::list((0..width % 3 + 1).map(row).collect::<Vec<_>>());
            assert_eq!(rows_of(&columns_of(&rows).unwrap()), Some(rows));
        }
    }

    #[test]
    fn a_refilled_grid_keeps_what_still_fits() {
        let keywords =
            vec![(DTYPE.into(), Value::str("int32")), (INDEX.into(), Value::list([Value::str("a")]))];
        let Value::Object(model) = Grid::Series.holding(Value::list([Value::int(1)]), keywords) else {
            panic!()
        };
        let table = [
            (vec![Value::int(2)], "Series([2], dtype='int32', index=['a'])"),
            (vec![Value::Float(0.5)], "Series([0.5], index=['a'])"),
            (vec![Value::int(2), Value::int(3)], "Series([2, 3], dtype='int32')"),
        ];
        for (rows, expected) in table {
            assert_eq!(expr(&Grid::Series.refilled(&model, rows)), expected);
        }
    }
}
