//! What a spatial target changes, and which of its inputs have a say in each change.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::prober::{Prober, Sample};
use crate::catalog::{Input, Type, type_of};
use crate::space::scene;
use crate::value::{Call, Text, Value, Want};

/// A part that changes in fewer calls than one in this many makes too few trials.
const RAREST: usize = 15;
/// Inputs on which each parameter and part is exchanged for another's.
const BASES: usize = 16;

/// A part of a scene that calls change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Changed {
    pub path: Text,
    pub ty: Type,
    pub always: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Influence {
    pub changes: Vec<Changed>,
    /// An input, by its parameter's name or its path, and a part that it was seen to bear on, or "" for the result.
    pub links: BTreeSet<(Text, Text)>,
}

fn fields(scene: &Value) -> &[(Text, Value)] {
    match scene {
        Value::Object(object) => object.state.as_ref().map_or(&[], |state| &state.fields),
        _ => &[],
    }
}

/// For each input, what the call returns under "", and the parts that it changes.
fn observe(prober: &mut Prober, inputs: &[Input], returns: bool) -> Vec<Option<Vec<(Text, Value)>>> {
    let wants =
        [returns.then_some(Want::Result), prober.target.scene.as_ref().map(|_| Want::Argument(0, None))];
    let mut seen = vec![Some(vec![]); inputs.len()];
    for want in wants.into_iter().flatten() {
        let calls: Vec<Arc<Call>> =
            inputs.iter().map(|input| prober.target.call(input).wanting(want.clone()).into()).collect();
        for (parts, outcome) in seen.iter_mut().zip(prober.runner.run(&calls)) {
            *parts = parts.take().zip(outcome.value()).map(|(parts, value)| match want {
                Want::Result => vec![("".into(), value.content())],
                _ => [&parts[..], fields(value)].concat(),
            });
        }
    }
    seen
}

pub fn influence(prober: &mut Prober, accepted: &[Sample]) -> Influence {
    let returns = accepted.iter().any(|sample| sample.outcome.value() != Some(&Value::None));
    let inputs: Vec<Input> = accepted.iter().map(|sample| sample.input.clone()).collect();
    let mut bases: Vec<_> = inputs
        .iter()
        .zip(observe(prober, &inputs, returns))
        .filter_map(|(input, seen)| Some((input, seen?)))
        .collect();
    let changes = changes(&bases.iter().map(|(_, seen)| &seen[..]).collect::<Vec<_>>());
    if changes.is_empty() && !returns {
        return Influence::default();
    }
    // First one that changes each part, then those that change the most.
    bases.sort_by_key(|(_, seen)| std::cmp::Reverse(seen.len()));
    let of_each = changes.iter().flat_map(|changed| {
        bases.iter().filter(|(_, seen)| seen.iter().any(|(path, _)| *path == changed.path)).take(4)
    });
    let mut chosen = Vec::new();
    for base in of_each.chain(&bases) {
        chosen.extend((chosen.len() < BASES && !chosen.contains(&base)).then_some(base));
    }

    let mut varied = Vec::new();
    let mut about = Vec::new();
    for (turn, (base, before)) in chosen.into_iter().enumerate() {
        for (name, input) in exchanges(prober, base, &inputs[(7 * turn + 3) % inputs.len()]) {
            varied.push(input);
            about.push((name, before));
        }
    }
    let mut links = BTreeSet::new();
    for ((name, before), after) in about.into_iter().zip(observe(prober, &varied, returns)) {
        let Some(after) = after else { continue };
        let differing = before
            .iter()
            .filter(|part| !after.contains(part))
            .chain(after.iter().filter(|part| !before.contains(part)));
        links.extend(differing.map(|(path, _)| (name.clone(), path.clone())));
    }
    Influence { changes, links }
}

/// `base` with one parameter or part at a time as `donor` has it.
fn exchanges(prober: &Prober, base: &Input, donor: &Input) -> Vec<(Text, Input)> {
    let with = |place: usize, value| [&base[..place], &[value], &base[place + 1..]].concat();
    let mut all = Vec::new();
    for (place, param) in prober.target.params.iter().enumerate() {
        match base[place].as_ref().zip(donor[place].as_ref().and_then(crate::value::description)) {
            Some((own, parts)) if place == 0 => all.extend(parts.iter().filter_map(|(path, part)| {
                Some((
                    path.as_str()?.into(),
                    with(place, scene::with_part(own, path.as_str()?, part.clone())),
                ))
            })),
            _ => all.push((param.name.as_str().into(), with(place, donor[place].clone()))),
        }
    }
    all.retain(|(_, input)| input != base);
    all
}

fn changes(calls: &[&[(Text, Value)]]) -> Vec<Changed> {
    let mut seen: Vec<(&Text, Vec<&Value>)> = Vec::new();
    for (path, value) in
        calls.iter().copied().flatten().filter(|(path, _)| !path.is_empty() && !scene::is_circumstance(path))
    {
        match seen.iter_mut().find(|(other, _)| *other == path) {
            Some((_, values)) => values.push(value),
            None => seen.push((path, vec![value])),
        }
    }
    let often = seen.into_iter().filter(|(_, values)| values.len() * RAREST >= calls.len());
    often
        .map(|(path, values)| Changed {
            path: path.clone(),
            always: values.len() == calls.len(),
            ty: type_of(values),
        })
        .collect()
}
