//! The gate's one stage for a target whose inputs are given. There are no fresh inputs to attack or confirm a law with,
//! and calls cost, so every law meets the inputs once, for as long as it can still be admitted or be a near miss.

use super::candidate::{Candidate, State};
use super::stages::{Gate, GateRun};
use crate::check::{DRAWS_PER_TRIAL, batch_within};
use crate::generate::Stream;
use crate::infer::Proposal;
use crate::law::{Discard, Judged, Verdict};
use crate::runner::{Memo, Runner};
use crate::trial::{BATCH, MIN_EVIDENCE, judge_inputs};

/// So many failures end a law that is no near miss, and so many crashes end any.
const HOPELESS: usize = 25;
/// The share of failures up to which a law is a near miss: usually, and where something else speaks for it.
pub(crate) const RARE: f64 = 0.1;
const RARE_IF_BACKED: f64 = 0.5;
/// A law that needs movement needs this many trials in which the result moved.
const MIN_MOVES: usize = 5;

impl Gate<'_> {
    /// The candidates, each settled, and whether the clock ended their trials. Proposals with one `change` stand together.
    pub(crate) fn try_given(
        &self,
        proposals: Vec<Proposal>,
        runner: &mut dyn Runner,
    ) -> (Vec<Candidate>, bool) {
        let mut run = GateRun::new(self, runner);
        run.enter_all(proposals, None);
        for own in run.candidates.iter_mut().filter(|own| own.proposal.backed) {
            own.subject.tally.rows = Some(vec![]);
        }
        run.exhaust();
        for candidate in &mut run.candidates {
            let subject = &mut candidate.subject;
            subject.law.spec.discard_refused = subject.tally.discards.contains_key(&Discard::Refused);
            candidate.state = candidate.settled_state();
        }
        (run.candidates, run.by_clock)
    }
}

impl GateRun<'_> {
    /// Tries the inputs that `check` will draw, and more.
    fn exhaust(&mut self) {
        let pool = self.pool(Stream::Check);
        let owner = self.gate.owner(&self.domain);
        let trials = self.gate.budget.trials;
        let mut drawn = 0;
        while drawn < trials.saturating_mul(DRAWS_PER_TRIAL) && self.runner.allowance() != Some(0) {
            let mut open: Vec<&mut Candidate> =
                self.candidates.iter_mut().filter(|own| own.wants_more(drawn, trials)).collect();
            if open.is_empty() || self.runner.out_of_time() {
                self.by_clock = !open.is_empty();
                return;
            }
            let changes = open.chunk_by(|a, b| a.proposal.change == b.proposal.change).count();
            let size = batch_within((drawn + 10).min(BATCH).min(trials), changes, self.runner);
            let subjects: Vec<_> = open.iter().map(|own| &own.subject).collect();
            let mut memo = Memo::at_scale(1.0);
            let rows = judge_inputs(&subjects, &pool, drawn..drawn + size, owner, &mut memo, self.runner);
            drawn += size;
            for (own, row) in open.iter_mut().zip(rows) {
                row.into_iter().for_each(|judged| own.record(judged));
                own.drawn = drawn;
            }
        }
    }
}

impl Candidate {
    pub fn has_moved(&self) -> bool {
        self.failures() + self.gaps > 0
    }

    pub fn is_near_miss(&self, most: f64) -> bool {
        let passed =
            if self.proposal.needs_movement { 2 * self.moves } else { self.subject.tally.distinct() };
        self.failures() > 0 && self.failure_rate() <= most && passed >= MIN_EVIDENCE
    }

    pub fn leeway(&self) -> f64 {
        if self.proposal.backed { RARE_IF_BACKED } else { RARE }
    }

    fn wants_more(&self, drawn: usize, trials: usize) -> bool {
        let tally = &self.subject.tally;
        let is_lost = self.failures() >= HOPELESS && self.failure_rate() > 1.5 * self.leeway();
        let is_idle = drawn >= BATCH && tally.count(Verdict::Consistent) == 0;
        tally.trials() < trials
            && !self.subject.exhausted(drawn)
            && !is_lost
            && !is_idle
            && self.crashes < HOPELESS
    }

    fn settled_state(&self) -> State {
        let fewest_moves = MIN_MOVES.min(self.subject.tally.trials().div_ceil(20));
        if self.has_moved() {
            State::Refuted
        } else if !self.subject.has_evidence(self.drawn) {
            State::Undetermined(self.subject.lack_of_evidence())
        } else if self.proposal.needs_movement && self.moves < fewest_moves {
            State::Vacuous("the result hardly ever moves")
        } else {
            State::Confirmed
        }
    }

    fn record(&mut self, judged: Judged) {
        match &judged {
            _ if self.subject.tally.is_repeat(&judged, false) => return,
            // An input that the target cannot take says nothing about a change to it.
            Judged::Trial(trial) if trial.source_crashed() => return,
            Judged::Trial(trial) if trial.verdict == Verdict::Crashed => return self.crashes += 1,
            Judged::Trial(trial) if trial.source.is_some() != trial.follow_up.is_some() => {
                self.gaps += usize::from(trial.calls().all(|seen| seen.outcome.value().is_some()))
            }
            Judged::Trial(trial) if trial.verdict == Verdict::Consistent => {
                self.moves += usize::from(trial.source != trial.follow_up)
            }
            _ => {}
        }
        self.subject.tally.record(judged);
    }
}
