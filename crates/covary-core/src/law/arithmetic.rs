//! Operators on plain data.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};

use super::eval::{Eval, Evaluator, fail};
use crate::value::{Op, SeqKind, Value, print};

/// Integers in laws have at most this many bits.
const MAX_BITS: u64 = 65_536;

pub fn integer(value: &Value) -> Option<BigInt> {
    match value {
        Value::Int(n) => Some(n.clone()),
        Value::Bool(flag) => Some(u8::from(*flag).into()),
        _ => None,
    }
}

pub fn whole(x: f64) -> Eval {
    BigInt::from_f64(x).map_or_else(|| fail(format!("{x} has no integer value")), |n| Ok(Value::Int(n)))
}

pub fn bytes(items: &[Value]) -> Eval {
    let bytes: Option<Vec<u8>> = items.iter().map(|item| u8::try_from(item.as_i64()?).ok()).collect();
    bytes.map_or_else(|| fail("a byte must be between 0 and 255"), |bytes| Ok(Value::Bytes(bytes.into())))
}

pub fn unary(evaluator: &mut Evaluator, op: Op, value: &Value) -> Eval {
    Ok(match (op, value, integer(value)) {
        (Op::Str, Value::Str(_), _) | (Op::Pos | Op::Float, Value::Float(_), _) => value.clone(),
        (Op::Str | Op::Repr, Value::Float(x), _) => Value::str(print::float(*x)),
        (Op::Str | Op::Repr, ..) => Value::str(print::expr(value)),
        (Op::Bool, ..) => Value::Bool(evaluator.truth(value)?),
        (Op::Neg, _, Some(n)) => Value::Int(-n),
        (Op::Pos | Op::Int, _, Some(n)) => Value::Int(n),
        (Op::Invert, _, Some(n)) => Value::Int(!n),
        (Op::Abs, _, Some(n)) => Value::Int(n.abs()),
        (Op::Float, _, Some(n)) => Value::Float(n.to_f64().unwrap_or(f64::NAN)),
        (Op::Neg, Value::Float(x), _) => Value::Float(-x),
        (Op::Abs, Value::Float(x), _) => Value::Float(x.abs()),
        (Op::Int, Value::Float(x), _) => whole(x.trunc())?,
        (Op::Int, Value::Str(text), _) => text.trim().parse().map_or_else(
            |_| fail(format!("{} is not an integer", print::quote(text))),
            |n| Ok(Value::Int(n)),
        )?,
        (Op::Float, Value::Str(text), _) => text.trim().parse().map_or_else(
            |_| fail(format!("{} is not a number", print::quote(text))),
            |x| Ok(Value::Float(x)),
        )?,
        (Op::Len, Value::Str(text), _) => Value::int(text.chars().count()),
        (Op::Len, Value::Seq(_, items), _) => Value::int(items.len()),
        (Op::Len, ..) => Value::int(evaluator.items(value)?.len()),
        (Op::Iter, ..) => Value::list(evaluator.items(value)?),
        _ => return fail(format!("`{}` does not apply to {}", op.spell(&["x".into()]), value.type_name())),
    })
}

pub fn binary(evaluator: &mut Evaluator, op: Op, left: &Value, right: &Value) -> Eval {
    let result = match (op, integer(left).zip(integer(right)), left.as_f64().zip(right.as_f64())) {
        (Op::Contains, ..) => Some(Value::Bool(contains(evaluator, left, right)?)),
        (Op::Index, ..) => Some(index(evaluator, left, right)?),
        (_, Some((a, b)), _) => integers(op, &a, &b)?,
        (_, _, Some((a, b))) => floats(op, a, b)?.map(Value::Float),
        _ => collections(evaluator, op, left, right)?,
    };
    let spelled = || op.spell(&[left.type_name().into(), right.type_name().into()]);
    result.map_or_else(|| fail(format!("`{}` has no meaning", spelled())), Ok)
}

fn integers(op: Op, a: &BigInt, b: &BigInt) -> Eval<Option<Value>> {
    let count = b.to_u32().map(u64::from);
    let bits = match op {
        Op::Mul => a.bits() + b.bits(),
        Op::Pow if a.bits() > 1 && !b.is_negative() => a.bits().saturating_mul(count.unwrap_or(u64::MAX)),
        Op::Shl => a.bits().saturating_add(count.unwrap_or(u64::MAX)),
        _ => 0,
    };
    if bits > MAX_BITS {
        return fail(format!("an integer grew past the limit of {MAX_BITS} bits"));
    }
    Ok(Some(Value::Int(match (op, count) {
        (Op::Add, _) => a + b,
        (Op::Sub, _) => a - b,
        (Op::Mul, _) => a * b,
        (Op::FloorDiv | Op::Mod, _) if b.is_zero() => return fail("division by zero"),
        (Op::FloorDiv, _) => a.div_floor(b),
        (Op::Mod, _) => a.mod_floor(b),
        (Op::Pow, Some(count)) => a.pow(count as u32),
        (Op::BitAnd, _) => a & b,
        (Op::BitOr, _) => a | b,
        (Op::BitXor, _) => a ^ b,
        (Op::Shl, Some(count)) => a << count,
        (Op::Shr, Some(count)) => a >> count,
        _ => {
            return Ok(
                floats(op, a.to_f64().unwrap_or(f64::NAN), b.to_f64().unwrap_or(f64::NAN))?.map(Value::Float)
            );
        }
    })))
}

fn floats(op: Op, a: f64, b: f64) -> Eval<Option<f64>> {
    // The remainder takes the divisor's sign, as it does for integers.
    let remainder = || if a % b != 0.0 && (a % b < 0.0) != (b < 0.0) { a % b + b } else { a % b };
    Ok(Some(match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div | Op::FloorDiv | Op::Mod if b == 0.0 => return fail("division by zero"),
        Op::Div => a / b,
        Op::FloorDiv => ((a - remainder()) / b).round(),
        Op::Mod => remainder(),
        Op::Pow if (a < 0.0 && b.fract() != 0.0) || (a == 0.0 && b < 0.0) => {
            return fail(format!("{a} ** {b} has no real value"));
        }
        Op::Pow => a.powf(b),
        _ => return Ok(None),
    }))
}

fn collections(evaluator: &mut Evaluator, op: Op, left: &Value, right: &Value) -> Eval<Option<Value>> {
    let is_ordered = |value: &Value| {
        matches!(value, Value::Str(_) | Value::Bytes(_) | Value::Seq(SeqKind::List | SeqKind::Tuple, _))
    };
    Ok(Some(match (op, left, right) {
        (Op::Add, Value::Str(a), Value::Str(b)) => {
            evaluator.reserve(a.len() + b.len())?;
            Value::str([&**a, &**b].concat())
        }
        (Op::Add, ..) if is_ordered(left) && left.type_name() == right.type_name() => {
            let items = [evaluator.items(left)?, evaluator.items(right)?].concat();
            evaluator.like(left, items)?
        }
        (Op::Mul, sequence, Value::Int(times)) | (Op::Mul, Value::Int(times), sequence)
            if is_ordered(sequence) =>
        {
            let items = evaluator.items(sequence)?;
            let times = if times.is_negative() { 0 } else { times.to_usize().unwrap_or(usize::MAX) };
            evaluator.reserve(sequence.size().saturating_mul(times))?;
            evaluator.like(sequence, items.iter().cycle().take(items.len() * times).cloned().collect())?
        }
        (Op::BitOr, Value::Dict(a), Value::Dict(b)) => Value::dict(a.iter().chain(b.iter()).cloned()),
        (_, Value::Seq(SeqKind::Set, a), Value::Seq(SeqKind::Set, b)) => {
            let only_left = evaluator.missing(a, b)?;
            let only_right = evaluator.missing(b, a)?;
            let members = match op {
                Op::BitOr => [a.to_vec(), only_right].concat(),
                Op::BitAnd => evaluator.missing(a, &only_left)?,
                Op::Sub => only_left,
                Op::BitXor => [only_left, only_right].concat(),
                _ => return Ok(None),
            };
            Value::seq(SeqKind::Set, members)
        }
        _ => return Ok(None),
    }))
}

fn contains(evaluator: &mut Evaluator, container: &Value, member: &Value) -> Eval<bool> {
    match (container, member) {
        (Value::Str(text), Value::Str(part)) => Ok(text.contains(&**part)),
        (Value::Str(_), _) => fail(format!("text cannot contain {}", member.type_name())),
        (Value::Bytes(bytes), Value::Bytes(part)) => {
            Ok(part.is_empty() || bytes.windows(part.len()).any(|window| window == &**part))
        }
        _ => {
            let members = evaluator.items(container)?;
            evaluator.has_member(&members, member)
        }
    }
}

/// The place that `index` means in a sequence of `len` members.
pub fn place(index: &Value, len: usize) -> Eval<usize> {
    let place = index.as_i64().map(|index| if index < 0 { index + len as i64 } else { index });
    let inside = place.and_then(|place| usize::try_from(place).ok()).filter(|place| *place < len);
    inside.map_or_else(|| fail(format!("there is no member {} among {len}", print::expr(index))), Ok)
}

pub fn lookup<'a>(entries: &'a [(Value, Value)], key: &Value) -> Option<&'a Value> {
    let wanted = key.as_key().content();
    entries
        .iter()
        .find(|(other, _)| other == key || other.as_key().content() == wanted)
        .map(|(_, value)| value)
}

fn index(evaluator: &mut Evaluator, container: &Value, key: &Value) -> Eval {
    match container {
        Value::Dict(entries) => {
            evaluator.spend(entries.len())?;
            lookup(entries, key)
                .cloned()
                .map_or_else(|| fail(format!("there is no key {}", print::expr(key))), Ok)
        }
        Value::Seq(SeqKind::Set, _) => fail("a set has no order to index"),
        Value::Seq(_, items) => Ok(items[place(key, items.len())?].clone()),
        _ => {
            let mut items = evaluator.items(container)?;
            Ok(items.swap_remove(place(key, items.len())?))
        }
    }
}

/// `bounds` holds the start, the stop and the step.
pub fn slice(evaluator: &mut Evaluator, value: &Value, bounds: &[Value]) -> Eval {
    if let Some(result) = evaluator.foreign_slice(value, bounds) {
        return result;
    }
    let items = evaluator.items(value)?;
    let bound = |place: usize| match &bounds[place] {
        Value::None => Ok(None),
        Value::Int(n) if n.bits() > 40 => Ok(Some(if n.is_negative() { -(1 << 40) } else { 1 << 40 })),
        other => {
            other.as_i64().map_or_else(|| fail("the bounds of a slice must be integers"), |n| Ok(Some(n)))
        }
    };
    let len = items.len() as i64;
    let step = bound(2)?.unwrap_or(1);
    if step == 0 {
        return fail("the step of a slice cannot be zero");
    }
    let (low, high) = if step > 0 { (0, len) } else { (-1, len - 1) };
    let clamp = |n: i64| (if n < 0 { n + len } else { n }).clamp(low, high);
    let start = bound(0)?.map_or(if step > 0 { low } else { high }, clamp);
    let stop = bound(1)?.map_or(if step > 0 { high } else { low }, clamp);
    let places = std::iter::successors(Some(start), |place| Some(place + step))
        .take_while(|place| (stop - place) * step.signum() > 0);
    evaluator.picked(value, &items, places.map(|place| place as usize))
}
