//! One law about a black box, with its evidence so far.

use super::changes::{AnswerPart, Change, Way};
use crate::law::{Judged, Observed, Trial, Verdict};
use crate::trial::{LawUnderTest, MIN_EVIDENCE};

/// The share of failures up to which a law is a near miss: usually, and where something else speaks for it.
pub(super) const RARE: f64 = 0.1;
const RARE_IF_BACKED: f64 = 0.5;
/// A direction needs this many trials in which the part moved.
const MIN_MOVES: usize = 5;
/// Trials of each kind that are repeated before they are believed.
const REPEATED: usize = 2;

pub(super) struct Candidate<'a> {
    pub change: &'a Change,
    pub part: &'a AnswerPart,
    pub way: Way,
    pub subject: LawUnderTest,
    /// Consistent trials in which the part moved.
    pub moves: usize,
    /// Trials in which only one of the two answers had the part, and those in which a follow-up crashed.
    pub gaps: usize,
    pub crashes: usize,
    pub drawn: usize,
}

impl<'a> Candidate<'a> {
    pub fn new(change: &'a Change, part: &'a AnswerPart, way: Way, subject: LawUnderTest) -> Self {
        Self { change, part, way, subject, moves: 0, gaps: 0, crashes: 0, drawn: 0 }
    }

    pub fn has_moved(&self) -> bool {
        self.failures() + self.gaps > 0
    }

    /// The calls of a few trials in which the part moved.
    pub fn evidence(&self) -> impl Iterator<Item = &Observed> {
        let tally = &self.subject.tally;
        let moves = tally.samples.iter().filter(|trial| trial.source != trial.follow_up);
        tally.failures.iter().take(REPEATED).chain(moves.take(REPEATED)).flat_map(Trial::calls)
    }

    pub fn failures(&self) -> usize {
        self.subject.tally.violations()
    }

    /// Of the trials that could have failed.
    pub fn failure_rate(&self) -> f64 {
        let passed =
            if !self.way.is_direction() { self.subject.tally.count(Verdict::Consistent) } else { self.moves };
        self.failures() as f64 / (self.failures() + passed).max(1) as f64
    }

    pub fn holds(&self) -> bool {
        !self.has_moved() && self.subject.has_evidence(self.drawn)
    }

    /// Whether it holds, and for a direction, is more than the part standing still.
    pub fn is_sound(&self) -> bool {
        self.holds()
            && (!self.way.is_direction()
                || self.moves >= MIN_MOVES.min(self.subject.tally.trials().div_ceil(20)))
    }

    pub fn is_near_miss(&self, most: f64) -> bool {
        let passed = if !self.way.is_direction() { self.subject.tally.distinct() } else { 2 * self.moves };
        self.failures() > 0 && self.failure_rate() <= most && passed >= MIN_EVIDENCE
    }

    pub fn leeway(&self) -> f64 {
        if self.change.is_backed { RARE_IF_BACKED } else { RARE }
    }

    pub fn record(&mut self, judged: Judged) {
        match &judged {
            // A record that the target cannot take says nothing about a change to it.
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
