//! Built-ins on numbers.

use num_bigint::BigInt;
use num_integer::Integer;

use super::table::{Builtin, MANY, builtin, number, small};
use crate::law::arithmetic::{integer, whole};
use crate::law::eval::{Eval, Evaluator, fail};
use crate::value::{Op, Value};

pub static TABLE: &[Builtin] = &[
    builtin("sqrt", 1..=1, |e, a| real(e, a, f64::sqrt)),
    builtin("exp", 1..=1, |e, a| real(e, a, f64::exp)),
    builtin("log", 1..=2, |e, a| match a.get(1) {
        Some(base) => number(e, base).and_then(|base| real(e, a, |x| x.log(base))),
        None => real(e, a, f64::ln),
    }),
    builtin("sin", 1..=1, |e, a| real(e, a, f64::sin)),
    builtin("cos", 1..=1, |e, a| real(e, a, f64::cos)),
    builtin("tan", 1..=1, |e, a| real(e, a, f64::tan)),
    builtin("asin", 1..=1, |e, a| real(e, a, f64::asin)),
    builtin("acos", 1..=1, |e, a| real(e, a, f64::acos)),
    builtin("atan", 1..=1, |e, a| real(e, a, f64::atan)),
    builtin("atan2", 2..=2, |e, a| Ok(Value::Float(number(e, &a[0])?.atan2(number(e, &a[1])?)))),
    builtin("hypot", 1..=MANY, |e, a| {
        a.iter().try_fold(0.0, |sum: f64, x| Ok(sum.hypot(number(e, x)?))).map(Value::Float)
    }),
    builtin("radians", 1..=1, |e, a| real(e, a, f64::to_radians)),
    builtin("degrees", 1..=1, |e, a| real(e, a, f64::to_degrees)),
    builtin("floor", 1..=1, |e, a| to_whole(e, &a[0], f64::floor)),
    builtin("ceil", 1..=1, |e, a| to_whole(e, &a[0], f64::ceil)),
    builtin("round", 1..=2, round).or_named("ndigits"),
    builtin("sign", 1..=1, |e, a| Ok(Value::int(e.order(&a[0], &Value::int(0))? as i8))),
    builtin("pow", 2..=2, |e, a| e.operate(Op::Pow, a.to_vec())),
    builtin("gcd", 2..=2, |_, a| integers(a, |x, y| x.gcd(y))),
    builtin("lcm", 2..=2, |_, a| integers(a, |x, y| x.lcm(y))),
    builtin("isnan", 1..=1, |e, a| Ok(Value::Bool(number(e, &a[0])?.is_nan()))),
    builtin("isfinite", 1..=1, |e, a| {
        Ok(Value::Bool(matches!(a[0], Value::Int(_)) || number(e, &a[0])?.is_finite()))
    }),
    builtin("sum", 1..=2, |e, a| fold(e, Op::Add, &a[0], a.get(1).cloned().unwrap_or(Value::int(0))))
        .or_named("start"),
    builtin("prod", 1..=1, |e, a| fold(e, Op::Mul, &a[0], Value::int(1))),
    builtin("mean", 1..=1, |e, a| {
        let operands = vec![fold(e, Op::Add, &a[0], Value::int(0))?, Value::int(e.items(&a[0])?.len())];
        e.operate(Op::Div, operands)
    }),
    builtin("min", 1..=MANY, |e, a| extreme(e, a, std::cmp::Ordering::Less)),
    builtin("max", 1..=MANY, |e, a| extreme(e, a, std::cmp::Ordering::Greater)),
    builtin("clamp", 3..=3, |e, a| {
        let raised = extreme(e, &a[..2], std::cmp::Ordering::Greater)?;
        extreme(e, &[raised, a[2].clone()], std::cmp::Ordering::Less)
    }),
];

fn real(evaluator: &mut Evaluator, args: &[Value], function: impl Fn(f64) -> f64) -> Eval {
    let x = number(evaluator, &args[0])?;
    let result = function(x);
    if result.is_finite() || !x.is_finite() {
        Ok(Value::Float(result))
    } else {
        fail(format!("a built-in has no finite value at {x}"))
    }
}

fn to_whole(evaluator: &mut Evaluator, value: &Value, function: fn(f64) -> f64) -> Eval {
    integer(value).map_or_else(|| whole(function(number(evaluator, value)?)), |n| Ok(Value::Int(n)))
}

/// Halves go to the even neighbour.
fn round(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let Some(digits) = args.get(1) else { return to_whole(evaluator, &args[0], f64::round_ties_even) };
    let digits = small(digits)?.clamp(-300, 300);
    if let Some(n) = integer(&args[0]) {
        let unit = BigInt::from(10).pow((-digits).max(0) as u32);
        let (count, rest) = n.div_mod_floor(&unit);
        let up = &rest * 2 > unit || (&rest * 2 == unit && count.is_odd());
        return Ok(Value::Int((count + u8::from(up)) * unit));
    }
    let x = number(evaluator, &args[0])?;
    let unit = 10f64.powi(-digits as i32);
    Ok(Value::Float(match usize::try_from(digits) {
        Ok(digits) => format!("{x:.digits$}").parse().unwrap_or(x),
        Err(_) => (x / unit).round_ties_even() * unit,
    }))
}

fn integers(args: &[Value], function: fn(&BigInt, &BigInt) -> BigInt) -> Eval {
    integer(&args[0])
        .zip(integer(&args[1]))
        .map_or_else(|| fail("expected integers"), |(a, b)| Ok(Value::Int(function(&a, &b))))
}

fn fold(evaluator: &mut Evaluator, op: Op, values: &Value, start: Value) -> Eval {
    evaluator
        .items(values)?
        .into_iter()
        .try_fold(start, |total, item| evaluator.operate(op, vec![total, item]))
}

fn extreme(evaluator: &mut Evaluator, args: &[Value], wanted: std::cmp::Ordering) -> Eval {
    let mut items = if let [only] = args { evaluator.items(only)? } else { args.to_vec() }.into_iter();
    let Some(first) = items.next() else {
        return fail("an empty collection has no least or greatest member");
    };
    items.try_fold(first, |best, item| Ok(if evaluator.order(&item, &best)? == wanted { item } else { best }))
}
