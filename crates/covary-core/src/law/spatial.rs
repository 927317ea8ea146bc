//! What laws can do with scenes and figures. Most of it needs no worker.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::builtins::put;
use super::eval::{Eval, Evaluator, fail, gather};
use crate::space::{Figure, Motion, data_args, scene, vector_of};
use crate::value::{Call, Callee, Op, Value};

/// Whether `value` is a scene, or a figure or a list of them, or stands where one is missing.
pub fn is_spatial(value: &Value) -> bool {
    let first = value.members().map_or(Some(value), <[Value]>::first);
    first.is_some_and(|first| *first == Value::None || Figure::of(first).is_some())
        || crate::value::is_scene(value)
}

/// Sums and multiples of vectors, and products with a rotation.
pub fn operate(op: Op, operands: &[Value]) -> Option<Value> {
    let left = operands.first()?;
    let right = operands.last()?;
    if let Some(turn) = Figure::rotation(left).filter(|_| op == Op::Mul) {
        return Motion::Rotate(turn).apply(right).filter(|_| data_args(right).is_some());
    }
    match (op, Figure::coordinates(left), Figure::coordinates(right)) {
        (Op::Add | Op::Sub, Some(a), Some(b)) if a.len() == b.len() => {
            let sign = if op == Op::Add { 1.0 } else { -1.0 };
            Some(vector_of(data_args(left)?.0, a.iter().zip(b).map(|(x, y)| x + sign * y)))
        }
        (Op::Neg, Some(_), _) => Motion::Scale(-1.0).apply(left),
        (Op::Mul, Some(_), None) => Motion::Scale(right.as_f64()?).apply(left),
        (Op::Mul, None, Some(_)) => Motion::Scale(left.as_f64()?).apply(right),
        (Op::Div, Some(_), None) => Motion::Scale(1.0 / right.as_f64()?).apply(left),
        _ => None,
    }
}

/// Whether two texts are the same but for decimals that are one apart in their last digit, as a measurement is that
/// has been rounded either way.
pub fn differ_in_last_digit(left: &str, right: &str) -> bool {
    static DECIMAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"-?\d+\.(\d+)").expect("the pattern is fixed and valid"));
    let are_close = |(a, b): (Captures, Captures)| {
        let gap = a[0].parse::<f64>().ok().zip(b[0].parse::<f64>().ok()).map(|(x, y)| (x - y).abs());
        gap.is_some_and(|gap| gap <= 1.5 * 0.1f64.powi(a[1].len().max(b[1].len()).min(4) as i32))
    };
    DECIMAL.split(left).eq(DECIMAL.split(right))
        && DECIMAL.captures_iter(left).zip(DECIMAL.captures_iter(right)).all(are_close)
}

impl Evaluator<'_> {
    /// The object that a call builds, if that is all that the call does.
    pub fn constructed(&self, call: &Call) -> Option<Value> {
        let catalog = self.owner.catalog;
        let class = match &call.callee {
            Callee::Scene(class) => class,
            Callee::Data(path) => {
                let maker = &catalog.targets[catalog.function(path)?];
                let mut args = maker.params.iter().zip(&call.args);
                let fits =
                    args.all(|(param, arg)| param.ty.admits(arg, crate::catalog::Fit::Argument, catalog));
                maker.class.as_ref().filter(|_| fits && call.args.len() == maker.params.len())?
            }
            _ => return None,
        };
        call.keywords.is_empty().then(|| Value::object(class.clone(), call.clone()))
    }

    pub fn read_part(&mut self, whole: &Value, path: &str) -> Eval {
        match scene::read(whole, path, self.owner.catalog) {
            Some(part) => Ok(part),
            None => self.call(Call::new(Callee::Attribute(path.into()), vec![whole.clone()])),
        }
    }

    pub fn put_part(&mut self, whole: &Value, path: &str, new: &Value) -> Eval {
        let mut path = scene::rooted(path);
        let mut new = new.clone();
        let is_inside =
            |outer: &&crate::value::Text| scene::within(outer, &path).is_some_and(|rest| !rest.is_empty());
        if let Some(outer) = scene::known_paths(whole).iter().find(is_inside) {
            let old = self.read_part(whole, outer)?;
            let names = path[outer.len() + 1..].split('.');
            let names: Vec<Value> = names.map(Value::str).collect();
            let is_field = |name: &Value| {
                scene::field(&old, name.as_str().unwrap_or_default(), self.owner.catalog).is_some()
            };
            if old.members().is_some() || is_field(&names[0]) {
                path = outer.to_string();
                new = put(self, &old, &names, &new)?;
            }
        }
        scene::with_part(whole, &path, new).map_or_else(|| fail("this is no scene"), Ok)
    }

    /// In a scene, everything moves that has a place. Vectors in fields stay, since they may be offsets or speeds.
    pub fn moved(&mut self, value: &Value, motion: Motion) -> Eval {
        let apply = |part: &Value| {
            motion
                .apply(part)
                .map_or_else(|| fail(format!("{} cannot be moved in this way", part.type_name())), Ok)
        };
        let (Value::Object(object), Some(described)) = (value, crate::value::description(value)) else {
            return apply(value);
        };
        if matches!(object.recipe.callee, Callee::Scene(_)) {
            let parts = described.iter().map(|(path, part)| {
                let has_place = scene::has_place(path.as_str().unwrap_or_default(), part);
                Ok((path.clone(), if has_place { apply(part)? } else { part.clone() }))
            });
            return Ok(scene::describe(&object.class, gather(parts)?));
        }
        let paths = scene::known_paths(value);
        let parts = gather(paths.iter().map(|path| self.read_part(value, path)))?;
        let mut placed = paths.iter().zip(&parts).filter(|(path, part)| scene::has_place(path, part));
        placed.try_fold(value.clone(), |whole, (path, part)| {
            scene::with_part(&whole, path, apply(part)?).map_or_else(|| fail("this is no scene"), Ok)
        })
    }

    /// `None` unless both are scenes, or either is data or a plain enum's member.
    pub fn spatially_equal(&mut self, left: &Value, right: &Value) -> Option<Eval<bool>> {
        if crate::value::is_scene(left) && crate::value::is_scene(right) {
            return Some(self.scenes_equal(left, right));
        }
        let is_member = |value: &Value| {
            matches!(value, Value::Object(object) if matches!(object.recipe.callee, Callee::Constant(_))
                && self.owner.catalog.class(&object.class).is_some_and(|class| class.plain && !class.variants.is_empty()))
        };
        Some(match (data_args(left), data_args(right)) {
            (Some((class, a)), Some((other, b))) if class == other => {
                match (Figure::rotation(left).zip(Figure::rotation(right)), Figure::of(left)) {
                    (Some((a, b)), _) => self.all_close(&a.facing(b).0, &b.0),
                    (_, Some(Figure::Vector(_))) => {
                        self.all_close(&Figure::coordinates(left)?, &Figure::coordinates(right)?)
                    }
                    _ => self.equal(&Value::list(a.iter().cloned()), &Value::list(b.iter().cloned())),
                }
            }
            (Some(_), Some(_)) => Ok(false),
            _ if is_member(left) && is_member(right) => Ok(left == right),
            _ => return None,
        })
    }

    fn scenes_equal(&mut self, left: &Value, right: &Value) -> Eval<bool> {
        let mut paths = scene::known_paths(left);
        paths.extend(
            scene::known_paths(right).into_iter().filter(|path| !paths.contains(path)).collect::<Vec<_>>(),
        );
        paths.retain(|path| !scene::is_circumstance(path));
        super::compare::all(paths.iter().map(|path| {
            let parts = gather([left, right].into_iter().map(|whole| self.read_part(whole, path)))?;
            self.equal(&parts[0], &parts[1])
        }))
    }
}
