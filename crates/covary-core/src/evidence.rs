//! Turns laws and trials into entries of the result document.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::affected::affected;
use crate::catalog::{Catalog, Inputs};
use crate::document::{Claim, Counterexample, Counts, Line};
use crate::law::{Law, LawKind, Observed, Trial, Verdict, parse_value, write_type};
use crate::trial::Tally;
use crate::value::place::Place;
use crate::value::print::{Printer, expr};
use crate::value::{Call, Callee, Op, Outcome, SeqKind, Value, Want};

/// Integers beyond this lose digits in many JSON readers.
const MAX_EXACT: u64 = 1 << 53;
/// The label of a counterexample's lines that each give a part of a scene.
pub const SCENE: &str = "scene";
/// The label of the line that gives a black box's record.
pub const RECORD: &str = "record";
const MAX_SHOWN_CALLS: usize = 4;
/// Characters of a changed part of a record: from this many on it gets lines of its own, and it is cut to so many.
const LONG_PART: usize = 40;
const MAX_PART: usize = 80;

/// Writes calls as code in the target's language.
pub type Paste<'a> = &'a (dyn Fn(&[Arc<Call>]) -> String + Sync);

/// For a call that gives an iterator: one that also lists it, so that pasting it shows something.
pub fn listed(call: &Arc<Call>) -> Arc<Call> {
    let list = || Call::new(Callee::Operator(Op::Iter), vec![Value::object("iterator", Call::clone(call))]);
    if call.want == Want::Result { Arc::new(list()) } else { call.clone() }
}

pub fn claim(law: &Law, tally: &Tally, catalog: &Catalog) -> Claim {
    let name = |path: &str| catalog.name_in(&law.module, path);
    let count = |verdict| tally.count(verdict);
    Claim {
        id: law.id(),
        name: law.spec.name.clone(),
        target: catalog.targets[law.owner].id.clone(),
        law: law.spec.law.clone(),
        lets: law.spec.lets.iter().map(|(name, text)| (name.clone(), json!(text))).collect(),
        given: law
            .spec
            .given
            .iter()
            .map(|(variable, ty)| (variable.clone(), json!(write_type(ty, &name))))
            .collect(),
        when: law.spec.when.clone(),
        kind: Some(law.kind),
        trials: Counts {
            consistent: count(Verdict::Consistent),
            false_invariance: count(Verdict::FalseInvariance),
            false_sensitivity: count(Verdict::FalseSensitivity),
            wrong_direction: count(Verdict::WrongDirection),
            wrong_value: count(Verdict::WrongValue),
            crashed: count(Verdict::Crashed),
            undetermined: count(Verdict::Undetermined),
        },
        discarded: tally.discarded(),
        points: tally.points.clone(),
        max_rate: law.spec.max_rate,
        affected: affected(law, tally.rows.as_deref().unwrap_or_default()),
        ..Claim::default()
    }
}

pub fn counterexample(law: &Law, trial: &Trial, catalog: &Catalog, paste: Option<Paste>) -> Counterexample {
    let name = |path: &str| catalog.name_in(&law.module, path);
    let printer = Printer(&name);
    let side = |value: &Option<Value>| value.as_ref().map_or(Json::Null, |value| to_json(value, &printer));
    let (sources, follow_ups) = sides(trial);
    let mut lines = Vec::new();
    let mut add = |label: &str, text: String| lines.push(Line { label: label.into(), text });

    // A scene is too long for a line, so it is shown once, part by part, and after that by its name.
    let scenes = law
        .variables
        .iter()
        .zip(&trial.inputs)
        .filter_map(|(variable, value)| Some((&variable.name, crate::value::description(value)?)));
    let scenes: Vec<_> = scenes.collect();
    for (name, parts) in &scenes {
        parts.iter().for_each(|(path, part)| {
            add(SCENE, format!("{name}.{} = {}", path.as_str().unwrap_or_default(), printer.expr(part)))
        });
    }
    // So is a record, and a follow-up is shown by how it differs.
    let record = law.variables.iter().zip(&trial.inputs).find(|(variable, _)| variable.pooled);
    let record = record.filter(|(_, value)| {
        catalog.targets[law.owner].policy.inputs == Inputs::Given && matches!(value, Value::Dict(_))
    });
    record
        .iter()
        .for_each(|(variable, value)| add(RECORD, format!("{} = {}", variable.name, printer.expr(value))));
    let given = trial.inputs.iter().zip(&law.variables).find(|(_, variable)| variable.pooled);
    let given = given.filter(|_| catalog.targets[law.owner].policy.inputs == Inputs::Given);
    if let Some(((old, _), new)) = given.zip(trial.follow_up_input(law.owner)) {
        long_changes(old, new).into_iter().for_each(|(label, text)| add(label, text));
    }
    let shown = |seen: &Observed| {
        let call = match (record, &seen.call.callee, &seen.call.args[..]) {
            (Some((variable, old)), Callee::Function(path), [new]) => {
                format!("{path}({})", as_change(&variable.name, old, new))
            }
            _ => printer.call(&abridged(&short_call(seen, catalog), &scenes)),
        };
        match &seen.outcome {
            Outcome::Returned(value) => format!("{call} = {}", printer.shown(value)),
            other => format!("{call} {}", other.describe()),
        }
    };
    let is_last_result = |calls: &[&Observed], value: &Value| {
        calls.last().and_then(|seen| seen.outcome.value()) == Some(value)
    };
    sources.iter().for_each(|seen| add("source", shown(seen)));
    follow_ups.iter().for_each(|seen| {
        add(
            if law.kind == LawKind::Predicate && trial.follow_up.is_none() { "and" } else { "follow-up" },
            shown(seen),
        )
    });
    if let (Some(source), Some(follow_up)) = (&trial.source, &trial.follow_up) {
        if !is_last_result(&follow_ups, follow_up) {
            add("observed", printer.shown(follow_up));
        }
        if !is_last_result(&sources, source) || !is_last_result(&follow_ups, follow_up) {
            add(
                if matches!(law.kind, LawKind::Invariant | LawKind::Equivariant) {
                    "expected"
                } else {
                    "against"
                },
                printer.shown(source),
            );
        }
    }
    let calls: Vec<_> =
        sources.iter().chain(&follow_ups).map(|seen| Arc::new(short_call(seen, catalog))).collect();
    Counterexample {
        verdict: trial.verdict,
        inputs: law
            .variables
            .iter()
            .zip(&trial.inputs)
            .map(|(variable, value)| (variable.name.clone(), to_json(value, &printer)))
            .collect(),
        source: side(&trial.source),
        follow_up: side(&trial.follow_up),
        lines,
        paste: paste.map(|paste| paste(&calls)),
    }
}

/// Lines for each changed part that is too long to be sure of a place in the follow-up's own line.
fn long_changes(old: &Value, new: &Value) -> Vec<(&'static str, String)> {
    let mut lines = Vec::new();
    for place in Place::default().differences(old, new).into_iter().take(MAX_SHOWN_CALLS) {
        let texts = [old, new].map(|record| place.get(record).map(expr).unwrap_or_default());
        if texts.iter().any(|text| text.chars().count() > LONG_PART) {
            let [was, now] = crate::names::around_difference(texts, MAX_PART);
            lines.extend((!place.0.is_empty()).then(|| ("changed", place.path())));
            lines.extend([("from", was), ("to", now)]);
        }
    }
    lines
}

/// `new`, as changes to the record `old` that is called `name`.
fn as_change(name: &str, old: &Value, new: &Value) -> String {
    let put = |text: String, place: Place| place.put(&text, &place.get(new).map(expr).unwrap_or_default());
    Place::default().differences(old, new).into_iter().fold(name.to_owned(), put)
}

/// The call with its scene written as one of `scenes`, or as what was changed in it.
fn abridged(call: &Call, scenes: &[(&String, &[(Value, Value)])]) -> Call {
    let (Some(receiver @ Value::Object(object)), Some(first)) = (call.args.first(), scenes.first()) else {
        return call.clone();
    };
    let Some(parts) = crate::value::description(receiver) else { return call.clone() };
    let object_of = |callee, args| Value::object(object.class.clone(), Call::new(callee, args));
    if !matches!(object.recipe.callee, Callee::Scene(_)) {
        return call.replacing(0, Value::object(object.class.clone(), abridged(&object.recipe, scenes)));
    }
    let (name, known) = scenes.iter().find(|(_, known)| *known == parts).unwrap_or(first);
    let changes: Vec<_> = parts.iter().filter(|part| !known.contains(part)).collect();
    let named = |text: String| object_of(Callee::Constant(text.into()), vec![]);
    let short = match changes[..] {
        [] => named(name.to_string()),
        [(Value::Str(path), part)] => {
            object_of(Callee::Put(path.clone()), vec![named(name.to_string()), part.clone()])
        }
        _ => named(format!("<{name} with {} changed>", crate::names::count(changes.len(), "part"))),
    };
    call.replacing(0, short)
}

/// The calls worth showing for the source and for the follow-up, each once.
fn sides(trial: &Trial) -> (Vec<&Observed>, Vec<&Observed>) {
    let mut shown: Vec<&Observed> = Vec::new();
    // Where a law looks at the state afterwards, what the call returned is beside the point.
    let looks_after = |seen: &&Observed| {
        trial
            .calls()
            .any(|other| other.call != seen.call && other.call.wanting(seen.call.want.clone()) == *seen.call)
    };
    let source = trial.source_call.iter().filter(|seen| !looks_after(seen) || seen.outcome.value().is_none());
    let [sources, follow_ups] = [
        source.chain(&trial.source_calls).collect::<Vec<_>>(),
        trial.follow_up_calls.iter().chain(&trial.crash).collect(),
    ]
    .map(|calls| {
        let mut own: Vec<&Observed> = Vec::new();
        for seen in calls {
            if !shown.iter().any(|other| other.call == seen.call) {
                shown.push(seen);
                own.push(seen);
            }
        }
        own.split_off(own.len().saturating_sub(MAX_SHOWN_CALLS))
    });
    (sources, follow_ups)
}

/// The call without trailing arguments that repeat a default.
fn short_call(seen: &Observed, catalog: &Catalog) -> Call {
    let Some(target) = seen
        .target
        .map(|id| &catalog.targets[id])
        .filter(|_| matches!(seen.call.want, Want::Result | Want::Argument(0, _)))
    else {
        return (*seen.call).clone();
    };
    let is_default = |param: Option<usize>, value: &Value| {
        param.and_then(|param| target.params.get(param)?.default.as_ref()) == Some(value)
    };
    let mut args = seen.call.args.clone();
    let mut keywords = seen.call.keywords.clone();
    keywords.retain(|(name, value)| !is_default(target.param(name), value));
    while args.len() > 1 && is_default(target.param_at(args.len() - 1), &args[args.len() - 1]) {
        args.pop();
    }
    Call::with(seen.call.callee.clone(), args, keywords, seen.call.want.clone())
}

pub fn to_json(value: &Value, printer: &Printer) -> Json {
    exact_json(value).unwrap_or_else(|| json!({ "expr": printer.expr(value) }))
}

/// The reverse of [`to_json`], for a law about `module`.
pub fn from_json(json: &Json, module: &str, catalog: &Catalog) -> Option<Value> {
    let inner = |json| from_json(json, module, catalog);
    Some(match json {
        Json::Null => Value::None,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => number.as_i64().map(Value::int).or(number.as_f64().map(Value::Float))?,
        Json::String(text) => Value::str(text),
        Json::Array(items) => Value::list(items.iter().map(inner).collect::<Option<Vec<_>>>()?),
        Json::Object(entries) => match entries.get("expr") {
            Some(text) if entries.len() == 1 => parse_value(text.as_str()?, module, catalog).ok()?,
            _ => {
                let pairs = entries.iter().map(|(key, value)| Some((Value::str(key), inner(value)?)));
                Value::dict(pairs.collect::<Option<Vec<_>>>()?)
            }
        },
    })
}

fn exact_json(value: &Value) -> Option<Json> {
    Some(match value {
        Value::None => Json::Null,
        Value::Bool(flag) => json!(flag),
        Value::Int(_) => json!(value.as_i64().filter(|n| n.unsigned_abs() <= MAX_EXACT)?),
        Value::Float(x) if x.is_finite() => json!(x),
        Value::Str(text) => json!(text),
        Value::Seq(SeqKind::List, items) => Json::Array(items.iter().map(exact_json).collect::<Option<_>>()?),
        // A dictionary with the single key `expr` would be mistaken for the inexact form.
        Value::Dict(entries) if !matches!(&entries[..], [(key, _)] if key.as_str() == Some("expr")) => {
            Json::Object(
                entries
                    .iter()
                    .map(|(key, value)| Some((key.as_str()?.to_owned(), exact_json(value)?)))
                    .collect::<Option<_>>()?,
            )
        }
        _ => return None,
    })
}
