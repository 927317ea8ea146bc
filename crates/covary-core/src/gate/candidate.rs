//! A proposal on its way through the gate.

use crate::infer::Proposal;
use crate::law::{LawKind, Verdict};
use crate::trial::LawUnderTest;
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// Nothing speaks against it yet.
    Open,
    Confirmed,
    Refuted,
    Vacuous(&'static str),
    Undetermined(String),
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub proposal: Proposal,
    pub subject: LawUnderTest,
    pub state: State,
    /// How many conditions were added to the law as it was proposed.
    pub conditions: usize,
    /// Whether weaker forms of it have been tried.
    pub weakened: bool,
    /// Whether it is a weaker form of another candidate.
    pub derived: bool,
    pub drawn: usize,
    /// Of those inputs, the ones on which it had held already.
    pub repeats: usize,
    /// On given inputs: the consistent trials in which the result moved, those in which only one of the two answers had
    /// the part, and those in which a follow-up crashed.
    pub moves: usize,
    pub gaps: usize,
    pub crashes: usize,
    /// What [`super::vacuity::falsifiable_share`] made of its screening.
    pub falsifiable_share: Result<f64, &'static str>,
    /// The mutants that it detects, as bits, once it has been tried on any.
    pub kills: Option<u64>,
}

impl Candidate {
    /// `conditions` is set for a weaker form of an earlier candidate.
    pub fn new(proposal: Proposal, subject: LawUnderTest, conditions: Option<usize>) -> Self {
        Self {
            proposal,
            subject,
            state: State::Open,
            conditions: conditions.unwrap_or(0),
            weakened: false,
            derived: conditions.is_some(),
            drawn: 0,
            repeats: 0,
            moves: 0,
            gaps: 0,
            crashes: 0,
            falsifiable_share: Ok(1.0),
            kills: None,
        }
    }

    pub fn is_alive(&self) -> bool {
        matches!(self.state, State::Open | State::Confirmed)
    }

    pub fn is_directional(&self) -> bool {
        self.subject.law.kind == LawKind::Directional
    }

    /// Whether it orders yes-or-no answers. One that depends on several things moves seldom for any one of them.
    pub fn is_decision(&self) -> bool {
        self.is_directional()
            && self.subject.tally.samples.iter().all(|trial| matches!(trial.source, Some(Value::Bool(_))))
    }

    pub fn failures(&self) -> usize {
        self.subject.tally.violations()
    }

    /// Of the trials that could have failed.
    pub fn failure_rate(&self) -> f64 {
        let passed = if self.proposal.needs_movement {
            self.moves
        } else {
            self.subject.tally.count(Verdict::Consistent)
        };
        self.failures() as f64 / (self.failures() + passed).max(1) as f64
    }

    /// Whether this law, if it holds, leaves `other` with nothing to add.
    pub fn implies(&self, other: &Candidate) -> bool {
        let own = &self.proposal;
        let theirs = &other.proposal;
        let covers_part = own.part == theirs.part || (own.part.is_empty() && !self.is_directional());
        let named = |(topic, effect): &(String, &str)| {
            *topic == own.topic
                && if effect.is_empty() { !self.is_directional() } else { *effect == own.effect }
        };
        covers_part && (own.topic == theirs.topic || theirs.implied_by.iter().any(named))
    }
}
