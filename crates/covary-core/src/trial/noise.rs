//! Compares a law's failures with how far its target disagrees with itself.
//!
//! Each trial is made twice, which gives two answers to the source and two to the follow-up. If the change makes no
//! difference, the four are interchangeable. So each signal below has a mean of zero at most, and betting on it cannot pay.

use std::sync::Arc;

use crate::law::{Judged, Law, LawKind, Observed, Owner, Trial, Verdict, agree, judge};
use crate::rates::winnings;
use crate::runner::{Memo, Runner};
use crate::value::print::expr;
use crate::value::{Call, Op, Outcome, Value};

/// The bets together have to multiply their stake by this, which a fair target allows in fewer than one run of so many.
const CLEAR: f64 = 110.0;
/// The same for ruling out a gap.
const RULED_OUT: f64 = 20.0;
/// The shares of the stake. The first two ways in which an answer can shift get most, since many answers have only two.
const FAILING_SHARE: f64 = 0.25;
const DISTANCE_SHARE: f64 = 0.1;
const SHIFT_SHARES: [f64; 7] = [0.275, 0.275, 0.02, 0.02, 0.02, 0.02, 0.02];
/// An input that fails twice while equal calls agree is tried this many times more. Only the first few are.
const PURSUIT: usize = 6;
const MAX_PURSUITS: usize = 8;

/// Judges each input on calls of its own, which no other trial shares and no cache answers.
pub(super) fn judge_afresh(
    law: &Law,
    jobs: &[&[Value]],
    owner: Owner,
    runner: &mut dyn Runner,
) -> Vec<Judged> {
    judge_answering(law, jobs, owner, runner, &|_, _| None)
}

/// The same, but for the calls that `known` answers for the job at a place.
fn judge_answering(
    law: &Law,
    jobs: &[&[Value]],
    owner: Owner,
    runner: &mut dyn Runner,
    known: &dyn Fn(usize, &Call) -> Option<Outcome>,
) -> Vec<Judged> {
    let mut memos = Vec::from_iter(jobs.iter().map(|_| Memo::at_scale(1.0)));
    let mut results = vec![Judged::Pending; jobs.len()];
    loop {
        let mut calls: Vec<Arc<Call>> = Vec::new();
        for (at, result) in results.iter_mut().enumerate().filter(|(_, own)| matches!(own, Judged::Pending)) {
            *result = judge(law, jobs[at], owner, &mut memos[at]);
        }
        if !results.iter().any(|own| matches!(own, Judged::Pending)) {
            return results;
        }
        for (at, memo) in memos.iter().enumerate() {
            calls.extend(memo.wanted().iter().filter(|call| known(at, call).is_none()).cloned());
        }
        let mut answers = if calls.is_empty() { vec![] } else { runner.repeat(&calls) }.into_iter();
        for (at, memo) in memos.iter_mut().enumerate() {
            memo.fetch(&mut |call: &Call| {
                known(at, call).or_else(|| answers.next()).unwrap_or(Outcome::Skipped)
            });
        }
    }
}

/// Whether noise could excuse a failure. It cannot where the law is about one call, or compares with a plain value.
pub(super) fn has_control(law: &Law, trial: &Trial) -> bool {
    !law.is_property
        && (trial.calls_of(law.owner).len() > 1 || (law.compares_sides() && !trial.source_calls.is_empty()))
}

#[derive(Clone, Debug, PartialEq)]
enum Sign {
    /// The law fails, less how often equal calls would make it.
    Failing,
    /// The follow-up lies further from the source than either lies from its own repeat.
    Distance,
    Higher,
    Lower,
    /// The follow-up has this value more often than the source.
    Gives(Value),
}

struct Signal {
    sign: Sign,
    share: f64,
    /// One for each pair of trials, from -1 to 1.
    values: Vec<f64>,
    /// The failure that shows it best, and how well.
    witness: Option<(f64, Trial)>,
}

/// One input, tried twice.
struct Pair {
    trials: [Trial; 2],
    /// How often equal calls would have failed the law, from 0 to 1, and whether the source's two did.
    noise: f64,
    source_differs: bool,
}

/// The evidence on one law so far.
#[derive(Default)]
pub struct Comparison {
    signals: Vec<Signal>,
    pub pairs: usize,
    /// The pairs whose two source calls would have failed the law.
    pub disagreements: usize,
    /// Whether any trial was of a kind that noise could excuse.
    pub has_control: bool,
    pursuits: usize,
    /// A failure that came every time.
    steady: Option<Trial>,
}

impl Pair {
    fn excess(&self) -> f64 {
        self.trials.iter().map(|trial| f64::from(trial.verdict.violates())).sum::<f64>() / 2.0 - self.noise
    }
}

fn is_decided(trial: &Trial) -> bool {
    !matches!(trial.verdict, Verdict::Undetermined | Verdict::Crashed)
}

/// Each input's first trial, and the pairs of those that came out true or false twice.
fn try_twice(
    law: &Law,
    jobs: &[&[Value]],
    owner: Owner,
    runner: &mut dyn Runner,
) -> (Vec<Judged>, Vec<Pair>) {
    let firsts = judge_afresh(law, jobs, owner, runner);
    let usable = |judged: &Judged| match judged {
        Judged::Trial(trial) if is_decided(trial) && has_control(law, trial) => Some(Trial::clone(trial)),
        _ => None,
    };
    let once = Vec::from_iter(firsts.iter().filter_map(usable));
    let again = judge_afresh(law, &Vec::from_iter(once.iter().map(|own| &own.inputs[..])), owner, runner);
    let both = once.into_iter().zip(&again).filter_map(|(first, again)| Some([first, usable(again)?]));
    let pairs = both.map(|trials| control(law, trials, owner, runner)).collect();
    (firsts, pairs)
}

/// Judges the law with a repeat of a call in the place of the other call. If it would fail even on equal answers, as a
/// strict order does, any disagreement counts.
fn control(law: &Law, trials: [Trial; 2], owner: Owner, runner: &mut dyn Runner) -> Pair {
    let [first, second] = trials.each_ref().map(|trial| trial.calls_of(law.owner));
    let is_plain = !matches!(law.kind, LawKind::Equivariant | LawKind::Witness);
    if let ([s1, f1], [s2, f2], true) = (&first[..], &second[..], is_plain) {
        let answers: [[&Observed; 2]; 3] = [[s1, s1], [s1, s2], [f1, f2]];
        let known = |job: usize, call: &Call| {
            let side = usize::from(*call != *s1.call);
            (owner.catalog.target_of(call) == Some(law.owner)).then(|| answers[job][side].outcome.clone())
        };
        let judged = judge_answering(law, &[&trials[0].inputs[..]; 3], owner, runner, &known);
        let fails = |job: usize| !matches!(&judged[job], Judged::Trial(trial) if trial.verdict == Verdict::Consistent);
        if !fails(0) {
            let noise = (f64::from(fails(1)) + f64::from(fails(2))) / 2.0;
            return Pair { noise, source_differs: fails(1), trials };
        }
    }
    let [first, second] = trials.each_ref().map(|trial| match (&trial.source, &trial.follow_up) {
        (Some(source), Some(follow_up)) if !trial.source_calls.is_empty() => vec![source, follow_up],
        _ => trial.calls().filter_map(|seen| seen.outcome.value()).collect(),
    });
    let differs = |(a, b): (&&Value, &&Value)| !agree(a, b, law.spec.tolerance, !law.compares_sides(), owner);
    let source_differs = first.iter().zip(&second).take(1).any(differs);
    Pair { noise: f64::from(first.iter().zip(&second).any(differs)), source_differs, trials }
}

/// What a pair says of each way in which the follow-up may have moved.
fn shifts(law: &Law, pair: &Pair, owner: Owner) -> Vec<(Sign, f64)> {
    let sides = |trial: &'_ Trial| {
        trial.source.clone().zip(trial.follow_up.clone()).filter(|_| !trial.source_calls.is_empty())
    };
    let (Some((s1, f1)), Some((s2, f2))) = (sides(&pair.trials[0]), sides(&pair.trials[1])) else {
        return vec![];
    };
    let gap = |a: &Value, b: &Value| match a.as_f64().zip(b.as_f64()) {
        Some((x, y)) if !agree(a, b, law.spec.tolerance, false, owner) && (x - y).is_finite() => x - y,
        _ => 0.0,
    };
    let mut all = vec![&s1, &s2, &f1, &f2];
    if !all.iter().all(|side| side.as_f64().is_some()) {
        // The order must not depend on which side gave which.
        all.sort_by_key(|side| expr(side));
        all.dedup();
        let gain = |label: &Value| {
            let count = |sides: [&Value; 2]| sides.iter().filter(|side| **side == label).count() as f64;
            (Sign::Gives(label.clone()), (count([&f1, &f2]) - count([&s1, &s2])) / 2.0)
        };
        let is_label = |side: &&Value| {
            law.comparison() == Some(Op::Eq) && !side.contains(|part| matches!(part, Value::Float(_)))
        };
        return all.into_iter().filter(is_label).map(gain).collect();
    }
    let gaps = [gap(&f1, &s1), gap(&f2, &s2), gap(&f1, &s2), gap(&f2, &s1)];
    let up = gaps.iter().map(|gap| f64::from(*gap > 0.0) - f64::from(*gap < 0.0)).sum::<f64>() / 4.0;
    match law.comparison() {
        Some(Op::Ge | Op::Gt) => vec![(Sign::Lower, -up)],
        Some(Op::Le | Op::Lt) => vec![(Sign::Higher, up)],
        Some(Op::Eq) => {
            let within = gap(&s1, &s2).abs() + gap(&f1, &f2).abs();
            let across = [gaps[0].abs() + gaps[1].abs(), gaps[2].abs() + gaps[3].abs()];
            let further = ((across[0] + across[1]) / 2.0 - within)
                / within.max(across[0]).max(across[1]).max(f64::MIN_POSITIVE);
            // A factor on one side scales its noise too.
            let distance = (law.kind == LawKind::Invariant).then_some((Sign::Distance, further));
            [(Sign::Higher, up), (Sign::Lower, -up)].into_iter().chain(distance).collect()
        }
        _ => vec![],
    }
}

impl Comparison {
    /// Tries these inputs, and gives the first trial of each.
    pub fn add(
        &mut self,
        law: &Law,
        jobs: &[&[Value]],
        owner: Owner,
        runner: &mut dyn Runner,
    ) -> Vec<Judged> {
        let (firsts, pairs) = try_twice(law, jobs, owner, runner);
        for pair in pairs {
            self.note(law, &pair, owner);
            if pair.excess() == 1.0
                && self.pursuits < MAX_PURSUITS
                && self.steady.is_none()
                && law.spec.max_rate.is_none()
            {
                self.pursuits += 1;
                let mut recurs = || {
                    try_twice(law, &[&pair.trials[0].inputs], owner, runner)
                        .1
                        .iter()
                        .any(|own| own.excess() == 1.0)
                };
                self.steady = (0..PURSUIT).all(|_| recurs()).then(|| pair.trials[0].clone());
            }
        }
        firsts
    }

    fn note(&mut self, law: &Law, pair: &Pair, owner: Owner) {
        let mut seen = shifts(law, pair, owner);
        seen.push((Sign::Failing, pair.excess()));
        for (sign, _) in &seen {
            let is_shift = |sign: &Sign| !matches!(sign, Sign::Failing | Sign::Distance);
            let share = match sign {
                _ if self.signals.iter().any(|own| own.sign == *sign) => None,
                Sign::Failing => Some(FAILING_SHARE),
                Sign::Distance => Some(DISTANCE_SHARE),
                _ => SHIFT_SHARES.get(self.signals.iter().filter(|own| is_shift(&own.sign)).count()).copied(),
            };
            let values = vec![0.0; self.pairs];
            self.signals.extend(share.map(|share| Signal {
                sign: sign.clone(),
                share,
                values,
                witness: None,
            }));
        }
        let failure = pair.trials.iter().find(|trial| trial.verdict.violates());
        for signal in &mut self.signals {
            let value = seen.iter().find(|(sign, _)| *sign == signal.sign).map_or(0.0, |(_, value)| *value);
            signal.values.push(value);
            let strength = value + pair.excess();
            if let Some(trial) =
                failure.filter(|_| signal.witness.as_ref().is_none_or(|(best, _)| strength > *best))
            {
                signal.witness = Some((strength, trial.clone()));
            }
        }
        self.pairs += 1;
        self.disagreements += usize::from(pair.source_differs);
        self.has_control = true;
    }

    /// A failure, and what tells it from noise, once that is clear.
    pub fn beyond_noise(&self) -> Option<(Trial, String)> {
        if let Some(trial) = &self.steady {
            let times = 2 * (PURSUIT + 1);
            return Some((
                trial.clone(),
                format!("it failed {times} times in a row on this input, where equal calls agreed"),
            ));
        }
        let won = |signal: &Signal| signal.share * winnings(signal.values.iter().copied());
        let best = self.signals.iter().max_by(|a, b| won(a).total_cmp(&won(b)))?;
        let why = match &best.sign {
            _ if self.signals.iter().map(won).sum::<f64>() < CLEAR => return None,
            Sign::Failing => "it fails more often than the target disagrees with itself".into(),
            Sign::Distance => "the follow-up moves further than equal calls do".into(),
            Sign::Higher => "the follow-up is higher than the source more often than noise explains".into(),
            Sign::Lower => "the follow-up is lower than the source more often than noise explains".into(),
            Sign::Gives(label) => {
                format!("the follow-up gives {} more often than the source does", expr(label))
            }
        };
        Some((best.witness.as_ref()?.1.clone(), why))
    }

    /// Whether no signal can be as large as this share of the trials.
    pub fn rules_out(&self, gap: f64) -> bool {
        self.has_control
            && self.signals.iter().all(|own| winnings(own.values.iter().map(|x| gap - x)) >= RULED_OUT)
    }

    /// Whether only failures are watched, and equal calls leave next to no room for more of those.
    pub fn is_drowned(&self) -> bool {
        let is_number = |own: &Signal| matches!(own.sign, Sign::Higher | Sign::Lower);
        10 * self.disagreements > 8 * self.pairs && !self.signals.iter().any(is_number)
    }
}
