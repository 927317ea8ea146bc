//! Keeps a target's noise from being taken for a violation, or for evidence.

use std::sync::Arc;

use crate::law::{Judged, Law, Owner, Trial, Verdict, agree};
use crate::runner::{Memo, Runner};
use crate::trial::judge_all;
use crate::value::place::Place;
use crate::value::print::expr;
use crate::value::{Call, Outcome, Value};

/// Once so many violations of a law have repeated, and none has failed to, the rest are believed.
const ENOUGH: usize = 6;
/// Repeats that a violation must survive: where several are tested, where it is alone, and after any disagreement.
const REPEATS: usize = 2;
const REPEATS_ALONE: usize = 4;
const REPEATS_IF_NOISY: usize = 12;

/// What repeats have shown about one law.
#[derive(Clone, Debug, Default)]
pub struct Steadiness {
    confirmed: usize,
    /// The first way in which the target disagreed with itself.
    pub noise: Option<String>,
}

struct Afresh<'a>(&'a mut dyn Runner);

impl Runner for Afresh<'_> {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        self.0.repeat(calls)
    }
}

impl Steadiness {
    /// Repeats some of these trials, and makes undetermined those that come out otherwise.
    pub fn confirm(&mut self, law: &Law, row: &mut [Judged], owner: Owner, runner: &mut dyn Runner) {
        let of = |row: &[Judged], test: fn(Verdict) -> bool| -> Vec<usize> {
            (0..row.len())
                .filter(|at| matches!(&row[*at], Judged::Trial(trial) if test(trial.verdict)))
                .collect()
        };
        let is_wrong = |verdict: Verdict| verdict.violates() && verdict != Verdict::Crashed;
        if self.noise.is_none() {
            let mut tested = of(row, is_wrong);
            tested.truncate(ENOUGH.saturating_sub(self.confirmed));
            self.confirmed += tested.len();
            let rounds = if tested.len() < 3 { REPEATS_ALONE } else { REPEATS };
            self.repeat(law, row, tested, rounds, owner, runner);
        }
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
            let jobs: Vec<_> = open.iter().map(|at| (law, inputs(at))).collect();
            let mut again = judge_all(&jobs, owner, &mut Memo::default(), &mut Afresh(runner)).into_iter();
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
