//! Built-ins that change a record at a path, or add to it what should not matter.

use super::collections::put;
use super::table::{Builtin, builtin, seeded, text_of};
use crate::law::arithmetic::{lookup, place};
use crate::law::eval::{Eval, Evaluator, fail, gather};
use crate::value::Value;

const MAX_DEPTH: usize = 64;
/// In a path, every member of a list.
const EVERY: &str = "*";

const ASIDES: [&str; 8] = [
    "The kettle is in the kitchen.",
    "There are seven days in a week.",
    "The train leaves from the second platform.",
    "A triangle has three sides.",
    "The window faces east.",
    "This page was printed on a Tuesday.",
    "The shelf is made of pine.",
    "The river runs past the bridge.",
];

pub static TABLE: &[Builtin] = &[
    builtin("put", 3..=3, |e, a| match &a[1] {
        Value::Str(path) if crate::value::is_scene(&a[0]) => e.put_part(&a[0], path, &a[2]),
        key => {
            let path = steps(&a[0], key)?;
            each(e, &a[0], &path, &|e, whole, path| put(e, whole, path, &a[2]))
        }
    }),
    builtin("drop", 2..=2, |e, a| at_last(e, a, &without)),
    builtin("rename", 3..=3, |e, a| at_last(e, a, &|_, owner, key| renamed(owner, key, &a[2]))),
    builtin("distract", 1..=3, distract).or_named("seed"),
];

type Edit<'a, Path> = &'a dyn Fn(&mut Evaluator, &Value, &Path) -> Eval;

/// A text is a path with dots, unless the record has that very key.
fn steps(whole: &Value, key: &Value) -> Eval<Vec<Value>> {
    match (whole, key) {
        (Value::Dict(entries), _) if lookup(entries, key).is_some() => Ok(vec![key.clone()]),
        (_, Value::Str(path)) if path.matches('.').count() > MAX_DEPTH => {
            fail(format!("the path is deeper than the limit of {MAX_DEPTH}"))
        }
        (_, Value::Str(path)) => Ok(path.split('.').map(Value::str).collect()),
        _ => Ok(vec![key.clone()]),
    }
}

fn position(key: &Value) -> Value {
    key.as_str().and_then(|text| text.parse::<i64>().ok()).map_or(key.clone(), Value::int)
}

fn part<'a>(whole: &'a Value, path: &[Value]) -> Option<&'a Value> {
    path.iter().try_fold(whole, |owner, key| match owner {
        Value::Dict(entries) => lookup(entries, key),
        _ => owner.members().and_then(|items| items.get(place(&position(key), items.len()).ok()?)),
    })
}

/// Applies `edit` along the path, once for each member where that has a star for a list.
fn each(evaluator: &mut Evaluator, whole: &Value, path: &[Value], edit: Edit<[Value]>) -> Eval {
    let star = path.iter().position(|key| key.as_str() == Some(EVERY));
    let list = star.and_then(|at| Some((at, part(whole, &path[..at])?)));
    let Some((at, list, items)) = list.and_then(|(at, list)| Some((at, list, list.members()?))) else {
        return edit(evaluator, whole, path);
    };
    evaluator.spend(items.len())?;
    let items = gather(items.iter().map(|item| each(evaluator, item, &path[at + 1..], edit)))?;
    let list = evaluator.like(list, items)?;
    put(evaluator, whole, &path[..at], &list)
}

/// Applies `edit` to what holds the last step of the path. A path that leads nowhere changes nothing.
fn at_last(evaluator: &mut Evaluator, args: &[Value], edit: Edit<Value>) -> Eval {
    each(evaluator, &args[0], &steps(&args[0], &args[1])?, &|evaluator, whole, path| {
        let Some((key, outer)) = path.split_last() else { return fail("the path cannot end in `*`") };
        let Some(owner) = part(whole, outer).filter(|owner| outer.is_empty() || **owner != Value::None)
        else {
            return Ok(whole.clone());
        };
        let changed = edit(evaluator, owner, key)?;
        put(evaluator, whole, outer, &changed)
    })
}

fn without(evaluator: &mut Evaluator, owner: &Value, key: &Value) -> Eval {
    if let Value::Dict(entries) = owner {
        return Ok(Value::dict(entries.iter().filter(|(other, _)| other.as_key() != key.as_key()).cloned()));
    }
    let mut items = evaluator.items(owner)?;
    items.remove(place(&position(key), items.len())?);
    evaluator.like(owner, items)
}

fn renamed(owner: &Value, old: &Value, new: &Value) -> Eval {
    match owner {
        Value::Dict(entries) if old != new && lookup(entries, old).and(lookup(entries, new)).is_some() => {
            fail(format!("the record already has the key {}", crate::value::print::expr(new)))
        }
        Value::Dict(entries) => Ok(Value::dict(
            entries.iter().map(|(key, value)| (if key == old { new } else { key }.clone(), value.clone())),
        )),
        other => fail(format!("expected a dict, not {}", other.type_name())),
    }
}

/// `distract(v, seed)`, or `distract(v, distractors, seed)`.
fn distract(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let own = args.get(1).filter(|second| !matches!(second, Value::Int(_)));
    let mut rng = seeded(&args[0], args.get(1 + usize::from(own.is_some())))?;
    let choices = match own {
        Some(Value::Seq(_, items)) => items.to_vec(),
        Some(one) => vec![one.clone()],
        None if args[0].members().is_some() => {
            return fail("`distract` needs the distractors to add to a list");
        }
        None => ASIDES.map(Value::str).into(),
    };
    let Some(extra) = rng.pick(&choices) else { return fail("there is no distractor to add") };
    match (&args[0], extra) {
        (Value::Str(text), _) => {
            let ends = text.match_indices(['.', '!', '?']).map(|(at, _)| at + 1);
            let gaps: Vec<usize> = ends
                .filter(|end| text[*end..].starts_with(char::is_whitespace))
                .chain([0, text.len()])
                .collect();
            let (before, after) = text.split_at(gaps[rng.below(gaps.len())]);
            let extra = text_of(extra)?;
            Ok(Value::str(match before {
                "" => format!("{extra} {after}"),
                _ => format!("{before} {extra}{after}"),
            }))
        }
        (Value::Dict(entries), Value::Dict(more)) => {
            let new = more.iter().filter(|(key, _)| lookup(entries, key).is_none());
            Ok(Value::dict(entries.iter().chain(new).cloned()))
        }
        (Value::Dict(entries), _) => {
            let keys = (1..).map(|number| Value::str(format!("unrelated_{number}")));
            let new = keys.filter(|key| lookup(entries, key).is_none()).take(1);
            Ok(Value::dict(entries.iter().cloned().chain(new.map(|key| (key, extra.clone())))))
        }
        (list, _) => {
            let mut items = evaluator.items(list)?;
            items.insert(rng.below(items.len() + 1), extra.clone());
            evaluator.like(list, items)
        }
    }
}
