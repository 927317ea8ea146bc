//! Built-ins on sequences, sets and records.

use super::table::{Builtin, MANY, builtin, small, text_of};
use crate::catalog::Kind;
use crate::law::Discard;
use crate::law::arithmetic::{bytes, lookup, place};
use crate::law::eval::{Eval, Evaluator, Stop, fail, gather};
use crate::random::Rng;
use crate::value::{Call, Callee, Grid, Op, SeqKind, Value};

pub static TABLE: &[Builtin] = &[
    builtin("list", 0..=1, |e, a| convert(e, a, SeqKind::List)),
    builtin("tuple", 0..=1, |e, a| convert(e, a, SeqKind::Tuple)),
    builtin("set", 0..=1, |e, a| convert(e, a, SeqKind::Set)),
    builtin("bytes", 1..=1, |e, a| bytes(&e.items(&a[0])?)),
    builtin("array", 1..=1, |e, a| Ok(crate::catalog::Container::ARRAY.holding(e.items(&a[0])?))),
    builtin("dict", 0..=1, dict),
    builtin("range", 1..=3, range),
    builtin("enumerate", 1..=1, |e, a| {
        Ok(Value::list(
            e.items(&a[0])?
                .into_iter()
                .enumerate()
                .map(|(place, item)| Value::tuple([Value::int(place), item])),
        ))
    }),
    builtin("zip", 1..=MANY, |e, a| {
        let columns = gather(a.iter().map(|column| e.items(column)))?;
        let rows = columns.iter().map(Vec::len).min().unwrap_or(0);
        Ok(Value::list((0..rows).map(|row| Value::tuple(columns.iter().map(|column| column[row].clone())))))
    }),
    builtin("sorted", 1..=2, |e, a| {
        let items = e.items(&a[0])?;
        let descending = a.get(1) == Some(&Value::Bool(true));
        sort(e, items, descending).map(Value::list)
    })
    .or_named("reverse"),
    builtin("reversed", 1..=1, |e, a| rearranged(e, &a[0], |items| items.reverse())),
    builtin("shuffled", 1..=2, |e, a| {
        let seed = a.get(1).map_or(Ok(0), small)?;
        rearranged(e, &a[0], |items| shuffle(items, seed))
    })
    .or_named("seed"),
    builtin("rotated", 1..=2, |e, a| {
        let steps = a.get(1).map_or(Ok(1), small)?;
        rearranged(e, &a[0], |items| {
            let len = items.len().max(1) as i64;
            items.rotate_left(steps.rem_euclid(len) as usize);
        })
    }),
    builtin("unique", 1..=1, |e, a| {
        let members = convert(e, a, SeqKind::Set)?;
        e.like(&a[0], members.members().unwrap_or_default().to_vec())
    }),
    builtin("flatten", 1..=1, |e, a| {
        Ok(Value::list(gather(e.items(&a[0])?.iter().map(|row| e.items(row)))?.concat()))
    }),
    builtin("any", 1..=1, |e, a| Ok(Value::Bool(truths(e, &a[0])?.contains(&true)))),
    builtin("all", 1..=1, |e, a| Ok(Value::Bool(!truths(e, &a[0])?.contains(&false)))),
    builtin("count", 2..=2, |e, a| match (&a[0], &a[1]) {
        (Value::Str(text), Value::Str(part)) => Ok(Value::int(text.matches(&**part).count())),
        _ => Ok(Value::int(matches(e, a)?.iter().filter(|found| **found).count())),
    }),
    builtin("index", 2..=2, |e, a| {
        matches(e, a)?
            .iter()
            .position(|found| *found)
            .map_or_else(|| fail("no member equals that value"), |place| Ok(Value::int(place)))
    }),
    builtin("startswith", 2..=2, |e, a| has_end(e, a, true)),
    builtin("endswith", 2..=2, |e, a| has_end(e, a, false)),
    builtin("subset", 2..=2, |e, a| {
        let part = convert(e, &a[..1], SeqKind::Set)?;
        let whole = e.items(&a[1])?;
        Ok(Value::Bool(e.missing(part.members().unwrap_or_default(), &whole)?.is_empty()))
    }),
    builtin("disjoint", 2..=2, |e, a| {
        let left = e.items(&a[0])?;
        let right = e.items(&a[1])?;
        Ok(Value::Bool(e.missing(&left, &right)?.len() == left.len()))
    }),
    builtin("same_items", 2..=2, |e, a| {
        let left = e.items(&a[0])?;
        let right = e.items(&a[1])?;
        Ok(Value::Bool(left.len() == right.len() && e.missing(&left, &right)?.is_empty()))
    }),
    builtin("partitions", 2..=MANY, |e, a| {
        let whole = e.items(&a[0])?;
        let parts = gather(a[1..].iter().map(|part| e.items(part)))?;
        let mut together: Vec<Value> = Vec::new();
        for part in parts {
            if e.missing(&part, &together)?.len() < part.len() {
                return Ok(Value::Bool(false));
            }
            together.extend(part);
        }
        Ok(Value::Bool(together.len() == whole.len() && e.missing(&together, &whole)?.is_empty()))
    }),
    builtin("adds", 3..=3, |e, a| {
        Ok(Value::Bool(witness(e, true, &a[0], &a[1], &a[2])? == Witnessed::Exactly))
    }),
    builtin("removes", 3..=3, |e, a| {
        Ok(Value::Bool(witness(e, false, &a[0], &a[1], &a[2])? == Witnessed::Exactly))
    }),
    builtin("keys", 1..=1, |_, a| Ok(Value::list(entries(&a[0])?.iter().map(|(key, _)| key.clone())))),
    builtin("values", 1..=1, |_, a| Ok(Value::list(entries(&a[0])?.iter().map(|(_, value)| value.clone())))),
    builtin("items", 1..=1, |_, a| {
        Ok(Value::list(entries(&a[0])?.iter().map(|(key, value)| Value::tuple([key.clone(), value.clone()]))))
    }),
    builtin("get", 2..=3, |_, a| {
        Ok(lookup(entries(&a[0])?, &a[1]).or(a.get(2)).cloned().unwrap_or(Value::None))
    }),
];

fn convert(evaluator: &mut Evaluator, args: &[Value], kind: SeqKind) -> Eval {
    Ok(Value::seq(kind, args.first().map_or(Ok(vec![]), |value| evaluator.items(value))?))
}

fn entries(value: &Value) -> Eval<&[(Value, Value)]> {
    match value {
        Value::Dict(entries) => Ok(entries),
        other => fail(format!("expected a dict, not {}", other.type_name())),
    }
}

fn dict(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let pairs = match args.first() {
        Some(Value::Dict(_)) => return Ok(args[0].clone()),
        Some(pairs) => evaluator.items(pairs)?,
        None => vec![],
    };
    let entries = pairs.iter().map(|pair| match pair.members() {
        Some([key, value]) => Ok((key.clone(), value.clone())),
        _ => fail("`dict` takes pairs"),
    });
    Ok(Value::dict(gather(entries)?))
}

fn range(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let (start, stop, step) = match gather(args.iter().map(small))?[..] {
        [stop] => (0, stop, 1),
        [start, stop] => (start, stop, 1),
        [start, stop, step] if step != 0 => (start, stop, step),
        _ => return fail("the step of a range cannot be zero"),
    };
    let len = num_integer::div_ceil(stop - start, step).max(0);
    evaluator.reserve(len as usize)?;
    Ok(Value::list((0..len).map(|place| Value::int(start + place * step))))
}

/// A merge sort, because a comparison may have to wait for a call.
fn sort(evaluator: &mut Evaluator, mut items: Vec<Value>, descending: bool) -> Eval<Vec<Value>> {
    if items.len() < 2 {
        return Ok(items);
    }
    let back = items.split_off(items.len() / 2);
    let mut halves = gather([items, back].into_iter().map(|half| sort(evaluator, half, descending)))?;
    let mut back = halves.remove(1).into_iter().peekable();
    let mut merged = Vec::new();
    for item in halves.remove(0) {
        while let Some(next) = back.peek() {
            let order = evaluator.order(next, &item)?;
            if !(if descending { order.is_gt() } else { order.is_lt() }) {
                break;
            }
            merged.extend(back.next());
        }
        merged.push(item);
    }
    merged.extend(back);
    Ok(merged)
}

fn rearranged(evaluator: &mut Evaluator, value: &Value, change: impl Fn(&mut Vec<usize>)) -> Eval {
    let items = evaluator.items(value)?;
    let mut places = (0..items.len()).collect();
    change(&mut places);
    match value {
        Value::Dict(entries) => Ok(Value::dict(places.into_iter().map(|place| entries[place].clone()))),
        _ => evaluator.picked(value, &items, places.into_iter()),
    }
}

/// The order depends on the seed and the length alone, so parallel lists move together. Every member moves.
fn shuffle(items: &mut [usize], seed: i64) {
    let mut rng = Rng::new(seed as u64).fork(items.len() as u64);
    for place in (1..items.len()).rev() {
        items.swap(place, rng.below(place));
    }
}

fn truths(evaluator: &mut Evaluator, values: &Value) -> Eval<Vec<bool>> {
    gather(evaluator.items(values)?.iter().map(|item| evaluator.truth(item)))
}

fn matches(evaluator: &mut Evaluator, args: &[Value]) -> Eval<Vec<bool>> {
    gather(evaluator.items(&args[0])?.iter().map(|item| evaluator.equal(item, &args[1])))
}

fn has_end(evaluator: &mut Evaluator, args: &[Value], front: bool) -> Eval {
    if let Value::Str(text) = &args[0] {
        let ends = gather(args[1].members().unwrap_or(&args[1..]).iter().map(text_of))?;
        return Ok(Value::Bool(
            ends.iter().any(|end| if front { text.starts_with(end) } else { text.ends_with(end) }),
        ));
    }
    let whole = evaluator.items(&args[0])?;
    let part = evaluator.items(&args[1])?;
    let Some(spare) = whole.len().checked_sub(part.len()) else { return Ok(Value::Bool(false)) };
    let end = if front { &whole[..part.len()] } else { &whole[spare..] };
    evaluator.equal(&Value::list(end.iter().cloned()), &Value::list(part)).map(Value::Bool)
}

/// How a collection changed, against the claim that one member came or went.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Witnessed {
    AlreadySo,
    Exactly,
    Unchanged,
    Otherwise,
}

pub fn witness(
    evaluator: &mut Evaluator,
    adds: bool,
    follow_up: &Value,
    source: &Value,
    member: &Value,
) -> Eval<Witnessed> {
    let after = evaluator.items(follow_up)?;
    let before = evaluator.items(source)?;
    if evaluator.has_member(&before, member)? == adds {
        return Ok(Witnessed::AlreadySo);
    }
    let came = evaluator.missing(&after, &before)?;
    let went = evaluator.missing(&before, &after)?;
    let (moved, frame) = if adds { (&came, &went) } else { (&went, &came) };
    if came.is_empty() && went.is_empty() {
        return Ok(Witnessed::Unchanged);
    }
    let only_it = !gather(moved.iter().map(|item| evaluator.equal(item, member)))?.contains(&false);
    let as_declared = evaluator.has_member(&after, member)? == adds;
    let values_kept = match (follow_up, source) {
        (Value::Dict(a), Value::Dict(b)) => {
            !gather(a.iter().filter_map(|(key, x)| Some(evaluator.equal(x, lookup(b, key)?))))?
                .contains(&false)
        }
        _ => true,
    };
    Ok(if frame.is_empty() && only_it && as_declared && values_kept {
        Witnessed::Exactly
    } else {
        Witnessed::Otherwise
    })
}

/// `whole` with the part at `path` replaced.
pub fn put(evaluator: &mut Evaluator, whole: &Value, path: &[Value], new: &Value) -> Eval {
    let Some((key, deeper)) = path.split_first() else { return Ok(new.clone()) };
    let position = key.as_str().map_or(Some(key.clone()), |text| text.parse::<i64>().ok().map(Value::int));
    match (whole, position) {
        (Value::Dict(entries), _) => {
            let old = lookup(entries, key).cloned().unwrap_or(Value::dict([]));
            Ok(Value::dict(
                entries.iter().cloned().chain([(key.clone(), put(evaluator, &old, deeper, new)?)]),
            ))
        }
        // A column, which may be new.
        (_, None) if Grid::of(whole) == Some(Grid::Frame) => {
            let old = || Call::new(Callee::Operator(Op::Index), vec![whole.clone(), key.clone()]);
            let old = if deeper.is_empty() { Value::None } else { evaluator.call(old())? };
            let column = put(evaluator, &old, deeper, new)?;
            evaluator.call(Call::new(Callee::Put(text_of(key)?.into()), vec![whole.clone(), column]))
        }
        (Value::Object(object), None) => {
            let name = text_of(key)?.into();
            let old =
                if deeper.is_empty() { Value::None } else { evaluator.attribute(whole.clone(), &name)? };
            let part = put(evaluator, &old, deeper, new)?;
            // Rebuilding through the constructor keeps derived fields and validation in step.
            let catalog = evaluator.owner.catalog;
            let maker = catalog
                .function(&object.class)
                .map(|id| &catalog.targets[id])
                .filter(|maker| maker.kind == Kind::Constructor);
            let direct =
                maker.filter(|maker| object.path.is_empty() && object.recipe.callee == maker.callee());
            match direct.and_then(|maker| Some((maker, maker.param(&name).or(maker.keyword(&name))?))) {
                Some((maker, param)) => {
                    let mut input = maker.input_of(&object.recipe);
                    input[param] = Some(part);
                    Ok(Value::object(object.class.clone(), maker.call(&input)))
                }
                None => match evaluator
                    .call(Call::new(Callee::Put(name.clone()), vec![whole.clone(), part.clone()]))
                {
                    // Where no field can be set, an object that is all fields is built anew.
                    Err(misfit @ Stop::Discard(Discard::Misfit)) => {
                        let maker = maker
                            .filter(|maker| maker.implicit && maker.param(&name).is_some())
                            .ok_or(misfit)?;
                        let field = |own: &str| {
                            if own == &*name {
                                Ok(part.clone())
                            } else {
                                evaluator.attribute(whole.clone(), &own.into())
                            }
                        };
                        let fields = gather(maker.params.iter().map(|param| &*param.name).map(field))?;
                        Ok(Value::object(
                            object.class.clone(),
                            maker.call(&Vec::from_iter(fields.into_iter().map(Some))),
                        ))
                    }
                    changed => changed,
                },
            }
        }
        (_, position) => {
            let mut items = evaluator.items(whole)?;
            let at = place(position.as_ref().unwrap_or(key), items.len())?;
            items[at] = put(evaluator, &items[at], deeper, new)?;
            evaluator.like(whole, items)
        }
    }
}
