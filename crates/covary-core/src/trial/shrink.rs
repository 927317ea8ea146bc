//! Makes a failing input as small as it can be while it still fails.

use num_traits::Signed;

use crate::catalog::{Catalog, Fit, Type};
use crate::law::{Judged, Law, Owner, Trial, Verdict};
use crate::runner::{Memo, Runner};
use crate::space::{rounded, scene};
use crate::trial::judge_all;
use crate::value::grid::is_regular;
use crate::value::{Callee, Object, Text, Value, Want};

const MAX_ROUNDS: usize = 300;
/// Candidates tried in one batch. The first that still fails wins, so the boldest come first.
const BATCH: usize = 24;
const MAX_CANDIDATES: usize = 400;
/// A call that hangs or dies costs real time, so such a failure gets only this many more attempts.
const COSTLY_ATTEMPTS: usize = 8;

/// The smallest trial found that fails as `trial` does. `types` are those of the law's variables.
pub fn shrink(law: &Law, types: &[Type], owner: Owner, runner: &mut dyn Runner, trial: Trial) -> Trial {
    let crash_class = |trial: &Trial| {
        trial.crash.as_ref().map(|crash| (std::mem::discriminant(&crash.outcome), trial.source_crashed()))
    };
    let mut memo = Memo::at_scale(trial.scale);
    let mut best = trial;
    let mut costly_left = COSTLY_ATTEMPTS;
    for _ in 0..MAX_ROUNDS {
        let candidates = simpler_inputs(&best.inputs, types, owner.catalog);
        let mut found = None;
        for batch in candidates.chunks(if best.is_costly() { 1 } else { BATCH }) {
            if costly_left == 0 || runner.out_of_time() {
                return best;
            }
            let jobs: Vec<_> = batch.iter().map(|inputs| (law, &inputs[..])).collect();
            let mut trials =
                judge_all(&jobs, owner, &mut memo, runner).into_iter().filter_map(|judged| match judged {
                    Judged::Trial(trial) => Some(*trial),
                    _ => None,
                });
            found = trials.find(|trial| {
                costly_left = costly_left.saturating_sub(usize::from(trial.is_costly()));
                trial.verdict.violates()
                    && (trial.verdict == Verdict::Crashed) == (best.verdict == Verdict::Crashed)
                    && crash_class(trial) == crash_class(&best)
            });
            if found.is_some() {
                break;
            }
        }
        match found {
            Some(smaller) => best = smaller,
            None => break,
        }
    }
    best
}

pub(crate) fn simpler_inputs(inputs: &[Value], types: &[Type], catalog: &Catalog) -> Vec<Vec<Value>> {
    let options: Vec<Vec<Value>> = inputs
        .iter()
        .zip(types)
        .map(|(value, ty)| {
            let earlier_choices = ty
                .alternatives()
                .iter()
                .flat_map(|ty| if let Type::Choice(values) = ty { &values[..] } else { &[] });
            let bounds = ty.alternatives().iter().filter_map(Type::least);
            earlier_choices
                .cloned()
                .chain(bounds)
                .chain([Value::None])
                .chain(simpler(value))
                .take(MAX_CANDIDATES)
                .collect()
        })
        .collect();
    let with = |edits: &[(usize, &Value)]| {
        let mut changed = inputs.to_vec();
        edits.iter().for_each(|(place, value)| changed[*place] = (*value).clone());
        changed
    };
    let mut all = Vec::new();
    for rank in 0..options.iter().map(Vec::len).max().unwrap_or(0) {
        let ranked: Vec<_> = options
            .iter()
            .enumerate()
            .filter_map(|(place, options)| Some((place, options.get(rank)?)))
            .collect();
        // Equal values, and lists of equal length, often fail only if they shrink together.
        for &(place, value) in &ranked {
            let len = |value: &Value| value.members().map(<[Value]>::len);
            let twins: Vec<_> = (0..inputs.len())
                .filter(|other| inputs[*other] == inputs[place])
                .map(|other| (other, value))
                .collect();
            let parallel: Vec<_> = ranked
                .iter()
                .copied()
                .filter(|(other, _)| {
                    len(&inputs[place]).is_some() && len(&inputs[*other]) == len(&inputs[place])
                })
                .collect();
            all.extend(
                [twins, parallel]
                    .iter()
                    .filter(|edits| edits.len() > 1 && edits[0].0 == place)
                    .map(|edits| with(edits)),
            );
            all.push(with(&[(place, value)]));
        }
    }
    // A sum that must stay above a threshold can still move from one number into another.
    for (from, to) in (0..inputs.len())
        .flat_map(|from| (0..inputs.len()).map(move |to| (from, to)))
        .filter(|(from, to)| from != to)
    {
        if let (Value::Int(a), Value::Int(b)) = (&inputs[from], &inputs[to]) {
            all.push(with(&[(from, &Value::int(1)), (to, &Value::Int(a + b - 1))]));
        }
    }
    let weight = |inputs: &[Value]| inputs.iter().map(complexity).sum::<f64>();
    let limit = weight(inputs);
    all.retain(|changed| {
        weight(changed) < limit
            && changed
                .iter()
                .zip(inputs)
                .zip(types)
                .all(|((new, old), ty)| new == old || ty.admits(new, Fit::Drawn, catalog))
    });
    all
}

/// Lower is simpler: shorter, nearer zero, plainer letters.
pub fn complexity(value: &Value) -> f64 {
    let mut total = 0.0;
    let number = |x: f64| x.abs().min(1e300).ln_1p() + if x < 0.0 { 0.1 } else { 0.0 };
    value.walk(&mut |part| {
        total += 1.0
            + match part {
                Value::None => -0.5,
                Value::Bool(flag) => f64::from(u8::from(*flag)) / 10.0,
                Value::Int(_) => number(part.as_f64().unwrap_or(f64::MAX)),
                Value::Float(x) => {
                    number(*x) + crate::value::print::float(x.abs()).trim_end_matches(".0").len() as f64 / 2.0
                }
                Value::Str(text) => text.chars().map(|letter| 1.0 + letter_weight(letter)).sum(),
                Value::Bytes(bytes) => bytes.iter().map(|byte| 1.0 + f64::from(*byte) / 1000.0).sum(),
                _ => 0.0,
            }
    });
    total
}

fn letter_weight(letter: char) -> f64 {
    match letter {
        'a' => 0.0,
        '0' => 0.05,
        'A' | '1' => 0.15,
        'b'..='z' => 0.1,
        'B'..='Z' | '2'..='9' => 0.2,
        ' '..='~' => 0.3,
        _ => 0.6,
    }
}

/// Values that are simpler than `value`, boldest first.
fn simpler(value: &Value) -> Vec<Value> {
    let as_integer = match value {
        Value::Float(_) => Some(value.as_key()),
        Value::Str(text) => text.parse::<i64>().ok().map(Value::int),
        _ => None,
    };
    simpler_alike(value).into_iter().chain(as_integer).collect()
}

fn simpler_alike(value: &Value) -> Vec<Value> {
    match value {
        Value::None => vec![],
        Value::Bool(_) => vec![Value::Bool(false)],
        Value::Int(n) => {
            let closer = (1..=n.bits().min(64)).map(|halvings| n - (n.abs() >> halvings) * n.signum());
            [0.into(), 1.into(), 2.into(), n.abs(), n.signum(), n / 1000, n / 10]
                .into_iter()
                .chain(closer)
                .chain([n - n.signum()])
                .map(Value::Int)
                .collect()
        }
        Value::Float(x) => {
            let rounded = (0..6).filter_map(|digits| format!("{x:.digits$e}").parse().ok());
            let closer = (1..12).map(|halvings| (x - x / f64::from(1 << halvings)).trunc());
            [0.0, 1.0, 0.5, 2.0, x.signum(), x.abs(), x.trunc(), x.ceil()]
                .into_iter()
                .chain(rounded)
                .chain(closer)
                .chain([x - x.signum()])
                .map(|x| Value::Float(x + 0.0))
                .collect()
        }
        Value::Str(text) => {
            let plainer = |letter: &char| {
                let like = if letter.is_uppercase() {
                    'A'
                } else if letter.is_ascii_digit() {
                    '1'
                } else {
                    'a'
                };
                ['a', '0', like, letter.to_ascii_lowercase(), 'b', '!']
                    .into_iter()
                    .filter(|new| letter_weight(*new) < letter_weight(*letter))
                    .collect()
            };
            edits(&text.chars().collect::<Vec<_>>(), plainer)
                .into_iter()
                .map(|letters| Value::str(letters.into_iter().collect::<String>()))
                .collect()
        }
        Value::Bytes(bytes) => edits(bytes, |byte| vec![0, byte / 2])
            .into_iter()
            .map(|bytes| Value::Bytes(bytes.into()))
            .collect(),
        Value::Seq(kind, items) => {
            edits(items, simpler).into_iter().map(|items| Value::seq(*kind, items)).collect()
        }
        Value::Dict(entries) => {
            let entry = |(key, value): &(Value, Value)| {
                let values = simpler(value).into_iter().map(|value| (key.clone(), value));
                values.chain(simpler(key).into_iter().map(|key| (key, value.clone()))).collect()
            };
            edits(entries, entry).into_iter().map(Value::dict).collect()
        }
        Value::Object(object) => simpler_object(object),
    }
}

/// `items` with a run removed, then with one member made simpler.
fn edits<T: Clone>(items: &[T], simpler: impl Fn(&T) -> Vec<T>) -> Vec<Vec<T>> {
    let runs = std::iter::successors(Some(items.len()), |run| {
        Some(if *run > 8 { run / 2 } else { run.saturating_sub(1) })
    })
    .take_while(|run| *run > 0);
    let starts = |run: usize| {
        (0..=items.len() - run)
            .step_by(if items.len() > 12 && run > 3 { run } else { 1 })
            .map(move |start| (start, start + run))
    };
    let mut all: Vec<Vec<T>> = runs
        .flat_map(starts)
        .take(MAX_CANDIDATES / 2)
        .map(|(from, to)| [&items[..from], &items[to..]].concat())
        .collect();
    let options: Vec<Vec<T>> = items.iter().take(MAX_CANDIDATES / 2).map(simpler).collect();
    let simplest = |(place, item): (usize, &T)| {
        options.get(place).and_then(|options| options.first()).unwrap_or(item).clone()
    };
    all.insert(all.len().min(1), items.iter().enumerate().map(simplest).collect());
    for rank in 0..options.iter().map(Vec::len).max().unwrap_or(0) {
        for (place, option) in
            options.iter().enumerate().filter_map(|(place, options)| Some((place, options.get(rank)?)))
        {
            if all.len() < MAX_CANDIDATES {
                all.push([&items[..place], std::slice::from_ref(option), &items[place + 1..]].concat());
            }
        }
    }
    all
}

fn simpler_scenes(class: &Text, parts: &[(Value, Value)]) -> Vec<Value> {
    let is_position =
        |place: &usize| parts[*place].0.as_str().is_some_and(|path| path.ends_with(".position"));
    let without = (0..parts.len())
        .filter(|place| !is_position(place))
        .map(|place| [&parts[..place], &parts[place + 1..]].concat());
    let options =
        |part: &Value| if let Value::Float(_) = part { vec![rounded(part, 2)] } else { simpler(part) };
    let changed = (0..parts.len()).flat_map(|place| {
        let with =
            move |part| [&parts[..place], &[(parts[place].0.clone(), part)], &parts[place + 1..]].concat();
        options(&parts[place].1).into_iter().take(8).map(with)
    });
    let all_rounded = parts.iter().map(|(path, part)| (path.clone(), rounded(part, 2))).collect();
    [all_rounded]
        .into_iter()
        .chain(without)
        .chain(changed)
        .map(|parts| scene::describe(class, parts))
        .collect()
}

fn simpler_object(object: &Object) -> Vec<Value> {
    let recipe = &object.recipe;
    if !object.path.is_empty() {
        return vec![];
    }
    // Points that coincide make a case of their own, so figures only lose digits, and a scene keeps its positions.
    match (&recipe.callee, recipe.args.first()) {
        (Callee::Data(_), _) => return vec![rounded(&Value::Object(object.clone().into()), 2)],
        (Callee::Scene(class), Some(Value::Dict(parts))) => return simpler_scenes(class, parts),
        _ => {}
    }
    if let Callee::Grid(grid) = recipe.callee {
        let regular = |rows: Value| rows.members().filter(|rows| is_regular(rows)).map(<[Value]>::to_vec);
        return recipe
            .args
            .iter()
            .flat_map(simpler)
            .filter_map(regular)
            .map(|rows| grid.refilled(object, rows))
            .collect();
    }
    let without_last_step = recipe.args.first().filter(|_| recipe.want != Want::Result).cloned();
    let rebuilt = |call| Value::object(object.class.clone(), call);
    let without_keyword = (0..recipe.keywords.len()).map(|dropped| {
        let keywords = [&recipe.keywords[..dropped], &recipe.keywords[dropped + 1..]].concat();
        rebuilt(crate::value::Call::with(
            recipe.callee.clone(),
            recipe.args.clone(),
            keywords,
            recipe.want.clone(),
        ))
    });
    let without_argument = recipe
        .args
        .split_last()
        .filter(|_| matches!(recipe.callee, Callee::Function(_)) && recipe.args.len() > 1)
        .map(|(_, rest)| {
            rebuilt(crate::value::Call::with(
                recipe.callee.clone(),
                rest.to_vec(),
                recipe.keywords.clone(),
                recipe.want.clone(),
            ))
        });
    let mut all: Vec<Value> =
        without_last_step.into_iter().chain(without_keyword).chain(without_argument).collect();
    let options: Vec<Vec<Value>> = recipe.values().map(simpler_alike).collect();
    for rank in 0..options.iter().map(Vec::len).max().unwrap_or(0).min(MAX_CANDIDATES / 4) {
        all.extend(options.iter().enumerate().filter_map(|(place, options)| {
            Some(rebuilt(recipe.replacing(place, options.get(rank)?.clone())))
        }));
    }
    all
}
