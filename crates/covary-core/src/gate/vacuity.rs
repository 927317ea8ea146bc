//! Spots laws that hold without saying anything.

use rustc_hash::FxHashSet;

use super::candidate::Candidate;
use crate::law::{Owner, Trial, unrelated_pair_holds};
use crate::runner::{Memo, Runner};
use crate::value::Value;

/// A law is vacuous if one of its symptoms shows on more than this share of its trials.
const NEARLY_ALL: f64 = 0.92;

fn share(samples: &[Trial], test: impl Fn(&Trial) -> bool) -> f64 {
    samples.iter().filter(|trial| test(trial)).count() as f64 / samples.len().max(1) as f64
}

/// The share of consistent trials in which the target only handed one and the same argument back.
pub fn idle_share(candidate: &Candidate) -> f64 {
    let samples = &candidate.subject.tally.samples;
    let hands_back = |trial: &Trial, place: usize| {
        let seen = trial.source_call.as_ref()?;
        let (given, result) = (seen.call.args.get(place)?, seen.outcome.value()?);
        Some(
            given == result
                || (given.as_f64().is_some() && result.as_str() == Some(&crate::print::expr(given))),
        )
    };
    (0..3).map(|place| share(samples, |trial| hands_back(trial, place) == Some(true))).fold(0.0, f64::max)
}

/// Why the candidate is vacuous, if it is.
pub fn vacuity(
    candidate: &Candidate,
    owner: Owner,
    memo: &mut Memo,
    runner: &mut dyn Runner,
) -> Option<&'static str> {
    let (law, samples) = (&candidate.subject.law, &candidate.subject.tally.samples);
    let content = |value: &Option<Value>| value.as_ref().map(Value::content);
    let observed: FxHashSet<_> = samples
        .iter()
        .map(|trial| {
            trial
                .calls()
                .filter(|seen| seen.target == Some(law.owner))
                .filter_map(|seen| seen.outcome.value().map(Value::content))
                .last()
        })
        .collect();
    if observed.len() < 2 {
        return Some("the target gave the same result on every input");
    }
    if idle_share(candidate) > NEARLY_ALL {
        return Some("the target handed nearly every input back unchanged");
    }
    if candidate.is_directional()
        && share(samples, |trial| content(&trial.follow_up) == content(&trial.source)) > NEARLY_ALL
    {
        return Some("the result almost never moved");
    }
    // A law against a constant, such as `x in after(s.add(x))`, has no second side to mix up.
    let sources: FxHashSet<_> = samples.iter().map(|trial| content(&trial.source)).collect();
    if sources.len() == 1 && samples.iter().all(|trial| trial.source_calls.is_empty()) {
        return None;
    }
    let strangers = [1, 5].into_iter().flat_map(|gap| samples.iter().zip(samples.iter().cycle().skip(gap)));
    let pairs: Vec<_> = strangers.filter_map(|(a, b)| a.follow_up.as_ref().zip(b.source.as_ref())).collect();
    loop {
        let answers: Vec<_> = pairs
            .iter()
            .map(|(follow_up, source)| unrelated_pair_holds(law, follow_up, source, owner, memo))
            .collect();
        if !answers.contains(&None) {
            let held = answers.iter().filter(|answer| **answer == Some(true)).count();
            return (held as f64 > NEARLY_ALL * pairs.len() as f64)
                .then_some("it holds just as well between unrelated inputs");
        }
        memo.fetch(runner);
    }
}
