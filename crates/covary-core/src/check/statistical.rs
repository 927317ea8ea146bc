//! Judges a relation by how often it fails: against its `max_rate`, and against the noise of its target.

use super::{Budget, Checked, DRAWS_PER_TRIAL, batch_within, smallest};
use crate::catalog::Inputs;
use crate::document::RelationStatus;
use crate::generate::Pool;
use crate::law::{Discard, Judged, LawKind, Owner, Trial, Verdict};
use crate::rates::{Look, Rate, winnings};
use crate::runner::{Memo, Runner};
use crate::trial::{Comparison, LawUnderTest, MIN_EVIDENCE, Tally, bind_inputs, judge_bound};
use crate::value::Op;

/// Trials between two looks at the evidence, at first.
const STEP: usize = 10;
/// A noisy target passes early once a gap of the first size is ruled out, and at the end if any is.
const NEGLIGIBLE: f64 = 0.05;
const GAPS: [f64; 3] = [NEGLIGIBLE, 0.1, 0.2];
/// What bets on a strict law's passes have to win, to show that the target moves at all.
const MOVES: f64 = 20.0;

const TOO_NOISY: &str = "give it a `tolerance` or `repeats`, or compare a steadier part of the answer";

struct Run<'a> {
    subject: LawUnderTest,
    pool: &'a Pool<'a>,
    owner: Owner<'a>,
    budget: Budget,
    drawn: usize,
    /// Once the target has disagreed with itself.
    comparison: Option<Comparison>,
}

/// A status, the reason for it, and the failure that shows it best.
type Conclusion = (RelationStatus, Option<String>, Option<Trial>);

/// What the subject has been through so far does not count, since it may be why it has come here.
pub(super) fn judge(
    subject: LawUnderTest,
    pool: &Pool,
    owner: Owner,
    budget: Budget,
    runner: &mut dyn Runner,
    note: &mut dyn FnMut(&Trial),
) -> Checked {
    let mut run = Run { subject, pool, owner, budget, drawn: 0, comparison: None };
    run.start();
    let (look, (status, reason, witness)) = loop {
        run.step(runner, note);
        let look = if run.wants_more() && !runner.out_of_time() { Look::Early } else { run.last_look() };
        let conclusion = run.conclusion(look);
        if look != Look::Early || conclusion.0 != RelationStatus::Undetermined || run.is_hopeless() {
            break (look, conclusion);
        }
    };
    let rate = Some(run.rate(look));
    let noise = run
        .comparison
        .as_ref()
        .filter(|own| own.has_control)
        .map(|own| Rate::of(own.disagreements, own.pairs, Look::Early));
    let simplest = run.subject.tally.failures.first().filter(|_| status == RelationStatus::Violated);
    let counterexample = witness.or_else(|| match simplest? {
        trial if run.comparison.is_some() => Some(trial.clone()),
        trial => Some(smallest(&run.subject, owner, trial, runner).0),
    });
    let by_clock = run.wants_more() && look != Look::Early;
    let LawUnderTest { law, tally, .. } = run.subject;
    Checked { law, status, tally, counterexample, reason, fix: None, by_clock, replayed: 0, rate, noise }
}

fn percent(share: f64) -> String {
    format!("{}%", (share * 1e6).round() / 1e4)
}

impl Run<'_> {
    fn start(&mut self) {
        self.subject.tally = Tally::default();
        self.subject.tally.rows = Some(vec![]);
        self.comparison = self.subject.steadiness.noise.is_some().then(Comparison::default);
        self.drawn = 0;
    }

    fn step(&mut self, runner: &mut dyn Runner, note: &mut dyn FnMut(&Trial)) {
        let Self { subject, owner, .. } = self;
        let most = self.budget.trials;
        let done = self.comparison.as_ref().map_or(0, |own| own.pairs).max(subject.tally.trials());
        let size = batch_within((STEP + done / 16).min(most.saturating_sub(done)).max(1), 2, runner);
        // Repeats say nothing new of the inputs, but they do of the noise.
        let start = subject.every_input.as_ref().map_or(self.drawn, |all| self.drawn % all.len().max(1));
        let bound = bind_inputs(&[subject], self.pool, start..start + size);
        self.drawn += bound[0].len().max(1);
        let mut row = match &mut self.comparison {
            Some(comparison) => {
                let jobs = Vec::from_iter(bound[0].iter().flatten().map(Vec::as_slice));
                comparison.add(&subject.law, &jobs, *owner, runner)
            }
            None => judge_bound(&[subject], &bound, *owner, &mut Memo::default(), runner).remove(0),
        };
        let is_noisy = self.comparison.is_some();
        let may_be_noisy = owner.catalog.targets[owner.id].policy.may_be_noisy;
        let LawUnderTest { law, tally, steadiness, .. } = subject;
        if may_be_noisy {
            steadiness.test(law, &mut row, *owner, runner);
        }
        let had_failed = !tally.failures.is_empty();
        for judged in row {
            if !tally.is_repeat(&judged, is_noisy) {
                if let Judged::Trial(trial) = &judged {
                    note(trial);
                }
                tally.record(judged);
            }
        }
        if !may_be_noisy && !is_noisy && !had_failed {
            steadiness.probe(law, &tally.failures, *owner, runner);
        }
        if !is_noisy && steadiness.noise.is_some() {
            self.start();
        }
    }

    fn has_all_trials(&self) -> bool {
        self.subject.tally.trials() >= self.budget.trials || self.subject.exhausted(self.drawn)
    }

    fn wants_more(&self) -> bool {
        let tally = &self.subject.tally;
        let lacks_pairs =
            self.comparison.as_ref().is_some_and(|own| own.has_control && own.pairs < self.budget.trials);
        (!self.has_all_trials()
            || (lacks_pairs
                && self.subject.law.spec.max_rate.is_none_or(|most| self.rate(Look::AtEnd).low > most)))
            && self.drawn < self.budget.trials.saturating_mul(DRAWS_PER_TRIAL)
            && !tally.discards.contains_key(&Discard::Capped)
            && tally.effect.is_none()
            && (!tally.costly || self.owner.catalog.targets[self.owner.id].policy.is_remote)
    }

    /// Whether the noise is such that no further trial would help.
    fn is_hopeless(&self) -> bool {
        let is_over = self.subject.law.spec.max_rate.is_some_and(|most| self.rate(Look::Early).low > most);
        self.comparison.as_ref().is_some_and(|own| {
            (own.pairs >= 2 * MIN_EVIDENCE && own.is_drowned()) || (is_over && own.rules_out(NEGLIGIBLE))
        })
    }

    /// Records are a sample of what the target will meet, even when all of them have been tried.
    fn last_look(&self) -> Look {
        let is_whole = self.subject.every_input.as_ref().is_some_and(|all| self.drawn >= all.len());
        let is_given = self.owner.catalog.targets[self.owner.id].policy.inputs == Inputs::Given;
        if is_whole && !is_given && self.comparison.is_none() { Look::Census } else { Look::AtEnd }
    }

    fn decided(&self) -> usize {
        self.subject.tally.trials() - self.subject.tally.count(Verdict::Undetermined)
    }

    fn rate(&self, look: Look) -> Rate {
        Rate::of(self.subject.tally.violations(), self.decided(), look)
    }

    fn conclusion(&self, look: Look) -> Conclusion {
        let tally = &self.subject.tally;
        let control = self.comparison.as_ref().filter(|own| own.has_control);
        let most = self.subject.law.spec.max_rate;
        let is_plain_failure =
            |trial: &&Trial| most.is_none() && (control.is_none() || trial.verdict == Verdict::Crashed);
        let rate = self.rate(look);
        let is_over = most.is_none_or(|most| rate.low > most);
        let undetermined = |why: String| (RelationStatus::Undetermined, Some(why), None);
        if let Some(trial) = tally.failures.iter().find(is_plain_failure) {
            return (RelationStatus::Violated, None, Some(trial.clone()));
        } else if most.is_none() && tally.count(Verdict::Crashed) > 0 {
            return (RelationStatus::Violated, Some("some calls crashed".into()), None);
        } else if let Some((trial, why)) = control.and_then(Comparison::beyond_noise).filter(|_| is_over) {
            return (RelationStatus::Violated, Some(why), Some(trial));
        } else if let Some((_, effect)) = &tally.effect {
            return undetermined(format!("the target has effects: {effect}"));
        } else if most.is_some() && is_over && control.is_none() {
            return (RelationStatus::Violated, None, None);
        } else if self.decided() <= tally.count(Verdict::Undetermined) {
            return undetermined(self.subject.lack_of_evidence());
        }
        match (most, control) {
            (Some(most), _) if rate.high <= most => (RelationStatus::Held, None, None),
            (Some(most), _) if is_over => undetermined(format!(
                "noise alone may explain that more than {} fail; {TOO_NOISY}",
                percent(most)
            )),
            (Some(most), _) if look != Look::Early => undetermined(self.lack_of_trials(rate, most)),
            (Some(_), _) => undetermined(String::new()),
            (None, Some(comparison)) => self.against_noise(comparison, look),
            (None, None) if look != Look::Early && self.subject.has_evidence(self.drawn) => {
                (RelationStatus::Held, None, None)
            }
            (None, None) => undetermined(self.subject.lack_of_evidence()),
        }
    }

    fn against_noise(&self, comparison: &Comparison, look: Look) -> Conclusion {
        let LawUnderTest { law, tally, .. } = &self.subject;
        let gaps = if look == Look::Early { &[NEGLIGIBLE][..] } else { &GAPS };
        let is_strict =
            matches!(law.comparison(), Some(Op::Lt | Op::Gt | Op::Ne)) || law.kind == LawKind::Witness;
        let passes = std::iter::repeat_n(1.0, tally.count(Verdict::Consistent));
        let moves = winnings(passes.chain(std::iter::repeat_n(-1.0, tally.violations()))) >= MOVES;
        let why = match gaps.iter().find(|gap| comparison.rules_out(**gap)) {
            _ if comparison.is_drowned() => {
                format!("the target disagreed with itself on nearly every input; {TOO_NOISY}")
            }
            _ if self.decided() < MIN_EVIDENCE && !self.subject.exhausted(self.drawn) => {
                self.subject.lack_of_evidence()
            }
            _ if is_strict && !moves => {
                "the target disagreed with itself, and the follow-up does no better than chance".into()
            }
            Some(gap) => {
                let why =
                    format!("the target is noisy, and the change adds under {} points to that", 100.0 * gap);
                return (RelationStatus::Held, Some(why), None);
            }
            None => format!(
                "the target disagreed with itself, and {} tries cannot tell a change from that; raise `--trials`, or give it `repeats`",
                comparison.pairs
            ),
        };
        (RelationStatus::Undetermined, Some(why), None)
    }

    fn lack_of_trials(&self, rate: Rate, most: f64) -> String {
        let limit = percent(most);
        let Some(needed) = rate.trials_to_settle(most, self.decided()) else {
            return format!("the rate is too close to {limit} for any number of trials to settle it");
        };
        let remedy = if self.subject.exhausted(self.drawn) {
            "which takes more inputs".into()
        } else {
            format!("as with `--trials {needed}`")
        };
        format!(
            "the rate may lie on either side of {limit}; about {needed} distinct trials would settle it, {remedy}"
        )
    }
}
