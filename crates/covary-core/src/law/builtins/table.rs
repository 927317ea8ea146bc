//! What a built-in is, and how one is found.

use std::ops::RangeInclusive;

use super::{collections, noise, numbers, records, replies, subjects, text, types, vectors};
use crate::law::eval::{Eval, Evaluator, fail};
use crate::random::Rng;
use crate::value::Value;

type Function = fn(&mut Evaluator, &[Value]) -> Eval;

#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    pub arity: RangeInclusive<usize>,
    /// The name by which its last argument may be passed.
    pub keyword: Option<&'static str>,
    function: Function,
}

pub const MANY: usize = usize::MAX;

pub const fn builtin(name: &'static str, arity: RangeInclusive<usize>, function: Function) -> Builtin {
    Builtin { name, arity, keyword: None, function }
}

impl Builtin {
    pub const fn or_named(mut self, keyword: &'static str) -> Self {
        self.keyword = Some(keyword);
        self
    }

    pub fn apply(&self, evaluator: &mut Evaluator, args: &[Value]) -> Eval {
        if !self.arity.contains(&args.len()) {
            return fail(format!(
                "`{}` cannot take {}",
                self.name,
                crate::names::count(args.len(), "argument")
            ));
        }
        (self.function)(evaluator, args)
    }
}

fn all() -> impl Iterator<Item = &'static Builtin> {
    [
        numbers::TABLE,
        text::TABLE,
        collections::TABLE,
        records::TABLE,
        vectors::TABLE,
        types::TABLE,
        noise::TABLE,
        subjects::TABLE,
        replies::TABLE,
    ]
    .into_iter()
    .flatten()
}

pub fn find(name: &str) -> Option<&'static Builtin> {
    all().find(|builtin| builtin.name == name)
}

/// Every function name that a law can use without the project defining it.
pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    let forms = ["after", "accepts", "abs", "len", "hash", "str", "repr", "bool", "int", "float"];
    all().map(|builtin| builtin.name).chain(forms).map(|name| -> &'a str { name })
}

pub fn constant(name: &str) -> Option<Value> {
    let known = [
        ("pi", std::f64::consts::PI),
        ("tau", std::f64::consts::TAU),
        ("inf", f64::INFINITY),
        ("nan", f64::NAN),
    ];
    known.into_iter().find(|(known, _)| *known == name).map(|(_, x)| Value::Float(x))
}

pub fn number(evaluator: &mut Evaluator, value: &Value) -> Eval<f64> {
    let plain = if let Value::Object(_) = value {
        &evaluator.operate(crate::value::Op::Float, vec![value.clone()])?
    } else {
        value
    };
    plain.as_f64().map_or_else(|| fail(format!("expected a number, not {}", value.type_name())), Ok)
}

pub fn text_of(value: &Value) -> Eval<&str> {
    value.as_str().map_or_else(|| fail(format!("expected text, not {}", value.type_name())), Ok)
}

pub fn small(value: &Value) -> Eval<i64> {
    value.as_i64().filter(|n| n.unsigned_abs() < 1 << 60).map_or_else(
        || fail(format!("expected a small integer, not {}", crate::value::print::expr(value))),
        Ok,
    )
}

/// Random numbers that depend on the seed and on what is changed, so that each input gets a change of its own.
pub fn seeded(subject: &Value, seed: Option<&Value>) -> Eval<Rng> {
    Ok(Rng::new(seed.map_or(Ok(0), small)? as u64).fork(crate::value::place::digest(subject)))
}
