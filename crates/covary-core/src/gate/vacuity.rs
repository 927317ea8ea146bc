//! Spots laws that hold without saying anything.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidate::Candidate;
use crate::catalog::Kind;
use crate::generate::Pool;
use crate::law::{Judged, Observed, Owner, Trial, Verdict, unrelated_pair_holds};
use crate::runner::{Memo, Runner};
use crate::trial::{BATCH, LawUnderTest, MIN_EVIDENCE, judge_inputs};
use crate::value::{Call, Callee, Outcome, Value, Want, fingerprint};

/// A law is vacuous if one of its symptoms shows on more than this share of its trials.
const NEARLY_ALL: f64 = 0.92;
/// A law must notice swapped results in one trial of this many.
const NOTICES_ONE_IN: usize = 50;
const CONSTANT: &str = "the target gave the same result on every input";

fn share(samples: &[Trial], test: impl Fn(&Trial) -> bool) -> f64 {
    samples.iter().filter(|trial| test(trial)).count() as f64 / samples.len().max(1) as f64
}

/// The share of consistent trials in which the target only handed one and the same argument back.
fn idle_share(candidate: &Candidate) -> f64 {
    let samples = &candidate.subject.tally.samples;
    let hands_back = |seen: &Observed, place: usize| {
        let printed = |given: &Value, result: &Value| {
            given.as_f64().is_some() && result.as_str() == Some(&crate::value::print::expr(given))
        };
        seen.call
            .args
            .get(place)
            .zip(seen.outcome.value())
            .is_some_and(|(given, result)| given == result || printed(given, result))
    };
    let is_idle = |trial: &Trial, place| {
        trial
            .calls()
            .filter(|seen| seen.target == Some(candidate.subject.law.owner))
            .all(|seen| hands_back(seen, place))
    };
    (0..3).map(|place| share(samples, |trial| is_idle(trial, place))).fold(0.0, f64::max)
}

/// Of the steps that a law takes, such as `add()` with all its options left out, the share of calls in which the idlest changed nothing.
fn idle_step_share(samples: &[Trial]) -> f64 {
    let mut steps = FxHashMap::<_, (usize, usize)>::default();
    for seen in samples.iter().flat_map(Trial::calls).filter(|seen| seen.call.want == Want::Argument(0, None))
    {
        let Some((after, before)) = seen.outcome.value().zip(seen.call.args.first()) else { continue };
        if matches!(before, Value::Object(object) if object.state.is_none()) {
            continue;
        }
        let (idle, all) = steps.entry((&seen.call.callee, seen.call.values().count())).or_default();
        *idle += usize::from(after.content() == before.content());
        *all += 1;
    }
    steps.values().map(|(idle, all)| *idle as f64 / *all as f64).fold(0.0, f64::max)
}

/// Whether the source call did nothing but put its arguments into a record.
fn only_packs(trial: &Trial) -> bool {
    let Some(seen) =
        trial.source_call.as_ref().filter(|seen| matches!(seen.call.callee, Callee::Function(_)))
    else {
        return false;
    };
    let Some(result @ (Value::Dict(_) | Value::Object(_))) = seen.outcome.value() else { return false };
    let content = result.content();
    seen.call.values().map(Value::content).all(|argument| content.contains(|part| *part == argument))
}

/// The share of `pairs`, each a follow-up and a source, that satisfy the postcondition.
fn holding(
    candidate: &Candidate,
    pairs: &[(&Value, &Value)],
    owner: Owner,
    memo: &mut Memo,
    runner: &mut dyn Runner,
) -> f64 {
    loop {
        let holds = |(follow_up, source): &(&Value, &Value)| {
            unrelated_pair_holds(&candidate.subject.law, follow_up, source, owner, memo)
        };
        let answers: Vec<_> = pairs.iter().map(holds).collect();
        if !answers.contains(&None) {
            return answers.iter().filter(|answer| **answer == Some(true)).count() as f64
                / pairs.len().max(1) as f64;
        }
        memo.fetch(runner);
    }
}

/// From 0 to 1, the share of consistent trials that could have come out otherwise. Or why that is next to none.
pub fn falsifiable_share(
    candidate: &Candidate,
    owner: Owner,
    memo: &mut Memo,
    runner: &mut dyn Runner,
) -> Result<f64, &'static str> {
    // It says what one call gives, and is proposed only where the inputs have a say in that.
    if candidate.proposal.spatial && candidate.proposal.effect == "stated" {
        return Ok(1.0);
    }
    let law = &candidate.subject.law;
    let samples = &candidate.subject.tally.samples;
    let result_of = |calls: &[Observed]| {
        calls
            .iter()
            .rfind(|seen| seen.target == Some(law.owner))
            .and_then(|seen| seen.outcome.value())
            .map(Value::content)
    };
    let results: FxHashSet<_> = samples
        .iter()
        .map(|trial| result_of(&trial.source_calls).or_else(|| result_of(&trial.follow_up_calls)))
        .collect();
    // Where every source is accepted and every follow-up declined, each side is constant and the law still bites.
    let flips = |trial: &Trial| {
        let answers = (result_of(&trial.source_calls), result_of(&trial.follow_up_calls));
        matches!(answers, (Some(Value::Bool(before)), Some(Value::Bool(after))) if before != after)
    };
    if results.len() == 1 && samples.len() >= MIN_EVIDENCE && samples.iter().all(flips) {
        return Ok(1.0);
    }
    // [`ignores_results`] is the test of a stated law. Those below would dismiss a bound on an error or a range.
    if candidate.proposal.is_stated {
        let is_compared = |trial: &Trial| !trial.source_calls.is_empty() && !trial.follow_up_calls.is_empty();
        let sources =
            FxHashSet::from_iter(samples.iter().map(|trial| trial.source.as_ref().map(Value::content)));
        let is_constant =
            sources.len() < 2 && samples.len() > 1 && !law.is_property && samples.iter().all(is_compared);
        return if is_constant { Err(CONSTANT) } else { Ok(1.0) };
    }
    // A law against a constant, such as `x in after(s.add(x))`, has no second side to mix up.
    let sources: FxHashSet<_> =
        samples.iter().map(|trial| trial.source.as_ref().map(Value::content)).collect();
    let against_constant = sources.len() == 1 && samples.iter().all(|trial| trial.source_calls.is_empty());

    let pairs = |gaps: &[usize]| -> Vec<(&Value, &Value)> {
        let trials = gaps.iter().flat_map(|gap| samples.iter().zip(samples.iter().cycle().skip(*gap)));
        trials.filter_map(|(a, b)| a.follow_up.as_ref().zip(b.source.as_ref())).collect()
    };
    // Unrelated results differ too, so only [`ignores_results`] can tell whether such a law says anything.
    let is_unordered = law.is_inequality() && !against_constant;
    let unmoved = match () {
        () if is_unordered => 0.0,
        () if candidate.is_directional() => holding(
            candidate,
            &pairs(&[0]).into_iter().map(|(a, b)| (b, a)).collect::<Vec<_>>(),
            owner,
            memo,
            runner,
        ),
        () if candidate.proposal.moves => {
            share(samples, |trial| result_of(&trial.source_calls) == result_of(&trial.follow_up_calls))
        }
        () => 0.0,
    };
    let first_steps = samples
        .iter()
        .filter_map(|trial| trial.follow_up_calls.first())
        .filter(|seen| seen.call.want != Want::Result);
    let steps: Vec<_> = first_steps
        .filter(|_| candidate.proposal.effect == "same")
        .filter_map(|seen| seen.outcome.value().zip(seen.call.args.first()))
        .collect();
    // That a step changes nothing may be the very promise.
    if candidate.proposal.promise.is_none() && !candidate.proposal.spatial && idle_step_share(samples) > 0.98
    {
        return Err("one of its steps changed nothing");
    }
    let is_controlled_part = !candidate.proposal.part.is_empty() && !candidate.proposal.controls.is_empty();
    let symptoms = [
        (f64::from(results.len() < 2), CONSTANT),
        (
            if law.callees.len() == 1
                && !candidate.proposal.spatial
                && !is_controlled_part
                && samples.iter().all(only_packs)
            {
                1.0
            } else {
                0.0
            },
            "the target only stores its arguments",
        ),
        (idle_share(candidate), "the target handed nearly every input back unchanged, or merely printed"),
        (
            if candidate.proposal.topic.starts_with("step") {
                holding(candidate, &steps, owner, memo, runner)
            } else {
                0.0
            },
            "the step changed nothing",
        ),
        (
            unmoved,
            if candidate.is_directional() {
                "its two sides were nearly always equal"
            } else {
                "the result almost never moved"
            },
        ),
        (
            if against_constant || is_unordered {
                0.0
            } else {
                holding(candidate, &pairs(&[1, 5]), owner, memo, runner)
            },
            "it holds just as well between unrelated inputs",
        ),
    ];
    let worst = symptoms.iter().map(|(share, _)| *share).fold(0.0, f64::max);
    symptoms
        .iter()
        .find(|(share, _)| *share > if candidate.is_decision() { 0.98 } else { NEARLY_ALL })
        .map_or(Ok(1.0 - worst), |(_, why)| Err(why))
}

/// Answers each call of the project's code with what some other call of the same code returned.
struct Swapper<'a> {
    inner: &'a mut dyn Runner,
    owner: Owner<'a>,
    seen: FxHashMap<(Callee, Want), Vec<Outcome>>,
    /// How many results there are to choose from. With none, each call's own is spoilt.
    variety: usize,
}

/// A value that no right answer is likely to be, and now and then one of another type.
fn spoilt(value: &Value, chance: u64) -> Value {
    let far = if chance.is_multiple_of(2) { 1e7 } else { -1e7 };
    match value {
        _ if chance.is_multiple_of(7) => {
            if *value == Value::None {
                Value::int(1)
            } else {
                Value::None
            }
        }
        Value::Bool(flag) => Value::Bool(!flag),
        Value::Int(n) => Value::Int(n + far as i64),
        Value::Float(x) => Value::Float(x + far),
        Value::Str(_) if far < 0.0 => Value::str(""),
        Value::Str(text) => Value::str(format!(" é?{text}\n{text}A ")),
        Value::Seq(kind, _) if chance.is_multiple_of(3) => Value::seq(*kind, []),
        Value::Seq(kind, items) => {
            Value::seq(*kind, items.iter().map(|own| spoilt(own, chance)).chain(items.iter().cloned()))
        }
        Value::Dict(entries) => {
            Value::dict(entries.iter().map(|(key, own)| (key.clone(), spoilt(own, chance))))
        }
        Value::Object(_) => Value::Bool(far > 0.0),
        _ => value.clone(),
    }
}

impl Runner for Swapper<'_> {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        let mut outcomes = self.inner.run(calls);
        let catalog = self.owner.catalog;
        // Other constructors only build the inputs, and other operators may be what compares the sides.
        let is_studied = |id: usize| {
            id == self.owner.id
                || matches!(catalog.targets[id].kind, Kind::Function | Kind::Method | Kind::Property)
        };
        let places: Vec<usize> = (0..outcomes.len())
            .filter(|at| {
                (outcomes[*at].value().is_some() || self.variety == 0)
                    && catalog.target_of(&calls[*at]).is_some_and(is_studied)
            })
            .collect();
        let key = |at: usize| (calls[at].callee.clone(), calls[at].want.clone());
        places.iter().for_each(|at| self.seen.entry(key(*at)).or_default().push(outcomes[*at].clone()));
        for at in places {
            let others = &self.seen[&key(at)];
            let chance = fingerprint(&calls[at]) >> 32;
            outcomes[at] = match outcomes[at].value() {
                Some(own) if self.variety == 0 => Outcome::Returned(spoilt(own, chance)),
                None => Outcome::Returned(Value::None),
                _ => others[chance as usize % others.len().min(self.variety)].clone(),
            };
        }
        outcomes
    }
}

/// Whether the law would hold whichever of its results each call gave, if all gave the same, and if each was far off.
/// Inference writes no such law, but a model may: `f(x + 1) > f(x) or True`.
pub fn ignores_results(subject: &LawUnderTest, pool: &Pool, owner: Owner, runner: &mut dyn Runner) -> bool {
    [usize::MAX, 1, 0].into_iter().all(|variety| {
        let mut swapper = Swapper { inner: runner, owner, seen: FxHashMap::default(), variety };
        let rows = judge_inputs(&[subject], pool, 0..BATCH, owner, &mut Memo::default(), &mut swapper);
        let verdicts = rows.iter().flatten().filter_map(|judged| match judged {
            Judged::Trial(trial) => Some(trial.verdict).filter(|own| *own != Verdict::Undetermined),
            _ => None,
        });
        let (noticed, missed): (Vec<_>, Vec<_>) = verdicts.partition(|verdict| verdict.violates());
        !missed.is_empty() && noticed.len() * NOTICES_ONE_IN < missed.len()
    })
}
