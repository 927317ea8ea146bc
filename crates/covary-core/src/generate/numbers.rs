//! Draws numbers. Floats are finite and mostly short decimals: extreme ones refute every law of arithmetic
//! and say nothing about the code.

use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::draw::Drawer;
use crate::catalog::{Bounds, Literals};
use crate::random::Rng;
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NumberMood {
    /// Around zero, where ties and signs matter.
    Tiny,
    Unit,
    Positive,
    Signed,
    Wide,
    /// Of the size of the constants in the source, which is where its cases lie.
    Local,
}

impl NumberMood {
    pub fn pick(rng: &mut Rng, literals: &Literals) -> Self {
        use NumberMood::*;
        // The other moods seldom get past a large threshold.
        if sizes(literals).any(|size| size.abs() >= 200.0) && rng.percent(30) {
            return Local;
        }
        rng.one_of([Tiny, Tiny, Unit, Unit, Positive, Positive, Positive, Signed, Signed, Wide, Local])
    }
}

/// The constants nearest to the target that show what size of number it deals in.
fn sizes(literals: &Literals) -> impl Iterator<Item = f64> {
    literals.numbers.iter().take(12).filter_map(Value::as_f64).filter(|x| (10.0..1e12).contains(&x.abs()))
}

/// The values on and to either side of a constant, for an integer and for a float.
pub fn around(constant: &Value) -> Vec<Value> {
    let Some(x) = constant.as_f64().filter(|x| x.is_finite()) else { return vec![] };
    let whole = if let Value::Int(n) = constant {
        n.clone()
    } else {
        BigInt::from_f64(x.floor()).unwrap_or_default()
    };
    let gap = if x == 0.0 { 0.001 } else { 10f64.powf(x.abs().log10().floor() - 3.0) };
    let floats = [x, tidy(x - gap), tidy(x + gap)].map(Value::Float);
    [&whole - 1, whole.clone(), whole + 1].map(Value::Int).into_iter().chain(floats).collect()
}

/// Drops the noise that binary arithmetic leaves in the last digits.
pub fn tidy(x: f64) -> f64 {
    format!("{x:.11e}").parse::<f64>().unwrap_or(x) + 0.0
}

impl Drawer<'_> {
    /// A number of up to `digits` digits, with every length equally likely.
    fn magnitude(&mut self, digits: f64) -> f64 {
        10f64.powf(self.rng.unit() * digits)
    }

    fn local(&mut self) -> f64 {
        let sizes: Vec<f64> = sizes(self.literals).collect();
        match self.rng.pick(&sizes) {
            Some(size) => size * self.rng.unit() * 2.5 * self.sign(10),
            None => self.magnitude(3.0) * self.sign(40),
        }
    }

    fn sign(&mut self, negative: usize) -> f64 {
        if self.rng.percent(negative) { -1.0 } else { 1.0 }
    }

    /// A bound, a constant from the source, or a product of two, or a neighbour of one of those.
    fn edge(&mut self, bounds: Bounds, want_int: bool) -> Option<Value> {
        let numbers = &self.literals.numbers;
        let centre = match self.rng.below(10) {
            0..5 if !numbers.is_empty() => self.rng.pick_early(numbers)?.clone(),
            5 if !numbers.is_empty() => {
                Value::Float(tidy(self.rng.pick(numbers)?.as_f64()? * self.rng.pick(numbers)?.as_f64()?))
            }
            6 => Value::Float(self.rng.one_of([bounds.min, bounds.max])?),
            7 if want_int && !self.among_floats => Value::Int(
                BigInt::from(self.rng.one_of([2, 10]))
                    .pow(self.rng.one_of([1, 2, 3, 4, 6, 7, 8, 9, 16, 31, 32, 53, 63, 64])),
            ),
            _ => {
                return Some(if want_int {
                    Value::int(self.rng.between(-1, 2))
                } else {
                    Value::Float(self.rng.one_of([0.0, 0.0, 1.0, -1.0, 0.5, 2.0]))
                });
            }
        };
        let centre = match (centre, self.rng.percent(15)) {
            (Value::Int(n), true) => Value::Int(-n),
            (Value::Float(x), true) => Value::Float(0.0 - x),
            (centre, _) => centre,
        };
        around(&centre).into_iter().nth(self.rng.below(3) + if want_int { 0 } else { 3 })
    }

    /// Somewhere between the bounds, often close to one of them.
    fn between(&mut self, bounds: Bounds) -> f64 {
        let offset = self.magnitude(3.0) - 1.0;
        match (bounds.min, bounds.max) {
            (Some(min), Some(max)) if min > 0.0 && max >= 100.0 * min && self.rng.percent(70) => {
                min * (max / min).powf(self.rng.unit())
            }
            (Some(min), Some(max)) if self.rng.percent(30) && offset < max - min => {
                min.max(0.0f64.min(max - offset)) + offset
            }
            (Some(min), Some(max)) => min + (max / 2.0 - min / 2.0) * self.rng.unit() * 2.0,
            (Some(min), None) => min + offset,
            (None, Some(max)) => max - offset,
            (None, None) => offset,
        }
    }

    pub fn integer(&mut self, bounds: Bounds) -> Value {
        let inside = |value: &Value| value.as_f64().is_some_and(|x| bounds.holds(x));
        if self.rng.percent(self.edginess)
            && let Some(edge) = self.edge(bounds, true).filter(inside)
        {
            return edge;
        }
        let narrow = bounds.min.zip(bounds.max).is_some_and(|(min, max)| max - min <= 10_000.0);
        let usual = match self.numbers {
            _ if narrow && self.rng.percent(60) => None,
            NumberMood::Tiny => Some(Value::int(self.rng.between(-3, 5))),
            NumberMood::Unit => Some(Value::int(self.rng.between(0, 12))),
            NumberMood::Positive => Some(Value::int(self.magnitude(4.0) as i64)),
            NumberMood::Signed => Some(Value::int((self.sign(45) * self.magnitude(3.5)) as i64)),
            NumberMood::Local => Some(Value::int(self.local() as i64)),
            NumberMood::Wide if self.among_floats => {
                Some(Value::int((self.sign(25) * self.magnitude(6.0)) as i64))
            }
            NumberMood::Wide if self.rng.percent(12) => Some(Value::Int(
                (BigInt::from(self.rng.bits() as i64) << self.rng.below(50)) + self.rng.below(1000),
            )),
            NumberMood::Wide => Some(Value::int((self.sign(25) * self.magnitude(13.0)) as i64)),
        };
        usual.filter(inside).unwrap_or_else(|| {
            let x = self.between(Bounds { max: bounds.max.map(|max| max + 1.0), ..bounds }).floor();
            Value::Int(BigInt::from_f64(x.min(bounds.max.unwrap_or(f64::MAX))).unwrap_or_default())
        })
    }

    pub fn float(&mut self, bounds: Bounds) -> f64 {
        let edge = if self.rng.percent(self.edginess) {
            self.edge(bounds, false).and_then(|edge| edge.as_f64())
        } else {
            None
        };
        if let Some(edge) = edge.filter(|x| bounds.holds(*x)) {
            return edge;
        }
        let usual = match self.numbers {
            NumberMood::Tiny => self.rng.between(-6, 10) as f64 / 2.0,
            NumberMood::Unit => self.rng.unit(),
            NumberMood::Positive => self.magnitude(4.0) / 10.0,
            NumberMood::Signed => self.sign(45) * self.magnitude(4.0) / 10.0,
            NumberMood::Wide => self.sign(25) * self.magnitude(9.0) / 1000.0,
            NumberMood::Local => self.local(),
        };
        let narrow = bounds.min.zip(bounds.max).is_some_and(|(min, max)| max - min <= 10_000.0);
        let x = if bounds.holds(usual) && !(narrow && self.rng.percent(50)) {
            usual
        } else {
            self.between(bounds)
        };
        let digits = self.rng.one_of([0, 1, 1, 2, 2, 3, 5]);
        let short = format!("{x:.digits$e}").parse().ok().filter(|short| bounds.holds(*short));
        short.unwrap_or(x.max(bounds.min.unwrap_or(x)).min(bounds.max.unwrap_or(f64::MAX))) + 0.0
    }
}
