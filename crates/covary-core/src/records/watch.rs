//! Which parts of a black box's answer are steady enough for laws to be about.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::changes::{AnswerPart, parts};
use crate::catalog::Tolerance;
use crate::gate::Findings;
use crate::law::{Observed, Owner, agree};
use crate::runner::Runner;
use crate::value::place::{Place, places};
use crate::value::{Outcome, Value};

/// Records whose answers show what parts an answer has, and those of them that are asked twice.
const PROBED: usize = 100;
const REPEATED: usize = 10;
/// Sums in another order differ by less than this, and two readings of a clock by more.
const ROUNDING: Tolerance = Tolerance { relative: 1e-15, absolute: Some(0.0) };
/// Seconds since 1970 that may be now, and how far apart the readings of one run may be.
const NOW: std::ops::Range<f64> = 1.6e9..4e9;
const MOMENT: f64 = 3600.0;

pub(super) const NOISY: &str = "equal calls gave different answers; give it a `tolerance` or `repeats`";

fn repeats(place: &Place, first: &Value, again: &Outcome, owner: Owner) -> bool {
    let tolerance = owner.catalog.targets[owner.id].tolerance.or(Some(ROUNDING));
    match (place.get(first), again.value().map(|own| place.get(own))) {
        (Some(a), Some(Some(b))) => agree(a, b, tolerance, false, owner),
        (a, b) => b.is_none_or(|b| a == b),
    }
}

/// A coarse clock passes for steady. It shows by giving nearly one time, as a number or an ISO text, for all records.
pub(super) fn is_clock(column: &[&Value]) -> bool {
    let Some(first) = column.first() else { return false };
    let in_unit = |unit: f64| {
        let seconds = |part: &Value| part.as_f64().map(|x| x / unit).filter(|x| NOW.contains(x));
        column
            .iter()
            .all(|part| seconds(part).zip(seconds(first)).is_some_and(|(a, b)| (a - b).abs() < MOMENT))
    };
    let day = first.as_str().and_then(|text| text.get(..10));
    let day = day.filter(|day| day.starts_with("20") && day.split('-').map(str::len).eq([4, 2, 2]));
    [1.0, 1e3, 1e6, 1e9].into_iter().any(in_unit)
        || day.is_some_and(|day| {
            column.iter().all(|part| part.as_str().is_some_and(|text| text.starts_with(day)))
        })
}

/// The parts that come out otherwise when these calls are made again. Rare noise shows where it looked like an effect.
pub(super) fn waver(
    evidence: &[&Observed],
    parts: &[AnswerPart],
    owner: Owner,
    runner: &mut dyn Runner,
) -> Vec<Place> {
    let mut asked = FxHashSet::default();
    let firsts = evidence.iter().filter(|seen| asked.insert(&seen.call));
    let (calls, answers): (Vec<_>, Vec<_>) =
        firsts.filter_map(|seen| Some((seen.call.clone(), seen.outcome.value()?))).unzip();
    let again = runner.repeat(&calls);
    let mut found: Vec<Place> = parts.iter().map(|part| part.place.clone()).collect();
    found.dedup();
    found.retain(|place| {
        !answers.iter().zip(&again).all(|(first, again)| repeats(place, first, again, owner))
    });
    found
}

/// The parts of the answer that laws can be about.
pub(super) fn watch(
    records: &[Value],
    fields: &[Place],
    owner: Owner,
    runner: &mut dyn Runner,
    found: &mut Findings,
) -> Vec<AnswerPart> {
    let target = &owner.catalog.targets[owner.id];
    let share = runner.allowance().map_or(PROBED, |left| (left as usize / 5).clamp(1, PROBED));
    let calls: Vec<_> =
        records.iter().take(share).map(|record| Arc::new(target.call(&[Some(record.clone())]))).collect();
    let outcomes = runner.run(&calls);
    let answered =
        calls.into_iter().zip(outcomes).filter_map(|(call, outcome)| Some((call, outcome.value()?.clone())));
    let (calls, answers): (Vec<_>, Vec<Value>) = answered.unzip();
    let again = runner.repeat(&calls[..calls.len().min(REPEATED).min(share.div_ceil(4))]);
    let clocks: Vec<Place> =
        places(&answers).into_iter().filter(|place| is_clock(&place.column(&answers))).collect();
    let is_steady = |place: &Place| {
        !clocks.iter().any(|clock| clock.0.starts_with(&place.0))
            && answers.iter().zip(&again).all(|(first, again)| repeats(place, first, again, owner))
    };
    let is_copy = |part: &Place| {
        let is_same = |field: &Place| {
            calls.iter().zip(&answers).all(|(call, answer)| field.get(&call.args[0]) == part.get(answer))
        };
        !part.0.is_empty() && fields.iter().any(|field| field.0.last() == part.0.last() && is_same(field))
    };
    found.unsteady = places(&answers).iter().filter(|place| !is_steady(place)).map(Place::path).collect();
    let parts = if answers.is_empty() { vec![] } else { parts(&answers, is_copy, is_steady) };
    let varies = |part: &AnswerPart| {
        answers.iter().any(|answer| part.place.get(answer) != part.place.get(&answers[0]))
    };
    found.obstacle = match () {
        () if answers.is_empty() => Some("it answered no record"),
        () if parts.is_empty() => Some(NOISY),
        () if !parts.iter().any(varies) && found.unsteady.len() > clocks.len() => Some(NOISY),
        () if !parts.iter().any(varies) => Some("its answer is always the same"),
        () => None,
    };
    parts
}
