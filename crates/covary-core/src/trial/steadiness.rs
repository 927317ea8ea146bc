//! Keeps a target's noise from being taken for a violation, or for evidence.

use super::noise::{has_control, judge_afresh};
use crate::law::{Judged, Law, Owner, Trial, Verdict, agree};
use crate::runner::Runner;
use crate::value::Value;
use crate::value::place::Place;
use crate::value::print::expr;

/// Once so many violations of a law have repeated, and none has failed to, the rest are believed.
const ENOUGH: usize = 6;
/// Repeats that a violation must survive: where several are tested, where it is alone, and after any disagreement.
const REPEATS: usize = 2;
const REPEATS_ALONE: usize = 4;
const REPEATS_IF_NOISY: usize = 12;

/// Where noise is not expected: the repeats that look for it once a failure has not repeated, and how many go together.
const PROBES: usize = 480;
const PROBE_BATCH: usize = 16;

/// What repeats have shown about one law.
#[derive(Clone, Debug, Default)]
pub struct Steadiness {
    confirmed: usize,
    /// The first way in which the target disagreed with itself.
    pub noise: Option<String>,
}

impl Steadiness {
    /// Repeats the first violations among these trials, and makes undetermined those that come out otherwise.
    pub fn test(&mut self, law: &Law, row: &mut [Judged], owner: Owner, runner: &mut dyn Runner) {
        if self.noise.is_none() {
            let mut tested = of(row, is_wrong);
            tested.truncate(ENOUGH.saturating_sub(self.confirmed));
            self.confirmed += tested.len();
            let rounds = if tested.len() < 3 { REPEATS_ALONE } else { REPEATS };
            self.repeat(law, row, tested, rounds, owner, runner);
        }
    }

    /// For a target that is not expected to be noisy. Repeats have to differ among themselves, since a first call that
    /// differs from all later ones shows state, and no chance.
    pub fn probe(&mut self, law: &Law, failures: &[Trial], owner: Owner, runner: &mut dyn Runner) {
        let failures =
            Vec::from_iter(failures.iter().filter(|own| is_wrong(own.verdict) && has_control(law, own)));
        let mut again = |times: usize, trials: &[&Trial]| {
            let jobs = Vec::from_iter(trials.iter().cycle().take(times).map(|trial| &trial.inputs[..]));
            let judged = if runner.out_of_time() { vec![] } else { judge_afresh(law, &jobs, owner, runner) };
            Vec::from_iter(
                judged
                    .into_iter()
                    .map(|own| if let Judged::Trial(trial) = own { Some(*trial) } else { None }),
            )
        };
        let differing = |firsts: &[&Trial], repeats: &[Option<Trial>]| {
            let mut pairs = firsts.iter().cycle().zip(repeats);
            pairs.find_map(|(first, again)| disagreement(law, first, again.as_ref()?, owner))
        };
        let repeats = again(REPEATS * failures.len(), &failures);
        if differing(&failures, &repeats).is_some() {
            let settled = Vec::from_iter(repeats.iter().take(failures.len()).flatten());
            self.noise =
                (0..PROBES / PROBE_BATCH).find_map(|_| differing(&settled, &again(PROBE_BATCH, &settled)));
        }
    }

    /// As [`Steadiness::test`], for when each trial has to stand by itself: once there is noise, all are repeated.
    pub fn confirm(&mut self, law: &Law, row: &mut [Judged], owner: Owner, runner: &mut dyn Runner) {
        self.test(law, row, owner, runner);
        if self.noise.is_some() {
            self.repeat(law, row, of(row, is_wrong), REPEATS_IF_NOISY, owner, runner);
            self.repeat(law, row, of(row, |verdict| verdict == Verdict::Consistent), 1, owner, runner);
        }
    }

    fn repeat(
        &mut self,
        law: &Law,
        row: &mut [Judged],
        mut open: Vec<usize>,
        rounds: usize,
        owner: Owner,
        runner: &mut dyn Runner,
    ) {
        for _ in 0..rounds {
            let inputs =
                |at: &usize| if let Judged::Trial(trial) = &row[*at] { &trial.inputs[..] } else { &[] };
            let mut again =
                judge_afresh(law, &Vec::from_iter(open.iter().map(inputs)), owner, runner).into_iter();
            open.retain(|at| {
                let Judged::Trial(trial) = &mut row[*at] else { return false };
                let doubt = match again.next() {
                    Some(Judged::Trial(again))
                        if again.calls().all(|seen| seen.outcome.value().is_some()) =>
                    {
                        disagreement(law, trial, &again, owner)
                    }
                    // Without an answer, a trial stands unless the target is known to be noisy.
                    _ => self.noise.clone(),
                };
                let Some(doubt) = doubt else { return true };
                self.noise.get_or_insert_with(|| doubt.clone());
                trial.verdict = Verdict::Undetermined;
                trial.reason = Some(doubt);
                false
            });
        }
    }
}

fn of(row: &[Judged], test: fn(Verdict) -> bool) -> Vec<usize> {
    (0..row.len()).filter(|at| matches!(&row[*at], Judged::Trial(trial) if test(trial.verdict))).collect()
}

fn is_wrong(verdict: Verdict) -> bool {
    verdict.violates() && verdict != Verdict::Crashed
}

fn disagreement(law: &Law, first: &Trial, again: &Trial, owner: Owner) -> Option<String> {
    let observed = |trial: &Trial| -> Vec<Value> {
        match (&trial.source, &trial.follow_up) {
            (Some(source), Some(follow_up)) => vec![source.clone(), follow_up.clone()],
            _ => trial.calls().filter_map(|seen| seen.outcome.value().cloned()).collect(),
        }
    };
    let pairs: Vec<_> = observed(first).into_iter().zip(observed(again)).collect();
    let differs = |(a, b): &&(Value, Value)| !agree(a, b, law.spec.tolerance, !law.compares_sides(), owner);
    let flipped = || pairs.iter().find(|(a, b)| a != b && first.verdict != again.verdict);
    let (a, b) = pairs.iter().find(differs).or_else(flipped)?;
    let short = |value: &Value| expr(value).chars().take(60).collect::<String>();
    Some(format!(
        "the target disagreed with itself, giving {} and then {}; give it a `tolerance` or `repeats`",
        short(a),
        short(b)
    ))
}

/// One answer for several to the same call: part by part, the median of numbers and otherwise the commonest.
pub fn merged(answers: &[&Value]) -> Value {
    let Some(first) = answers.first() else { return Value::None };
    let mut numbers: Vec<&Value> =
        answers.iter().copied().filter(|answer| matches!(answer, Value::Int(_) | Value::Float(_))).collect();
    let column =
        |place: Place| merged(&answers.iter().filter_map(|answer| place.get(answer)).collect::<Vec<_>>());
    let is_vector = |answer: &&Value| {
        answer.members().zip(first.members()).is_some_and(|(own, model)| {
            own.len() == model.len() && own.iter().all(|item| matches!(item, Value::Float(_)))
        })
    };
    match first {
        _ if numbers.len() == answers.len() => {
            numbers.sort_by(|a, b| a.as_f64().unwrap_or(0.0).total_cmp(&b.as_f64().unwrap_or(0.0)));
            numbers[(numbers.len() - 1) / 2].clone()
        }
        Value::Dict(entries) => {
            Value::dict(entries.iter().map(|(key, _)| (key.clone(), column(Place(vec![key.clone()])))))
        }
        Value::Seq(_, items) if answers.iter().all(is_vector) => {
            Value::list((0..items.len()).map(|at| column(Place(vec![Value::int(at)]))))
        }
        _ => {
            let votes = |answer: &&&Value| answers.iter().filter(|other| other == answer).count();
            (*answers.iter().rev().max_by_key(votes).unwrap_or(first)).clone()
        }
    }
}
