//! Takes laws that someone else wrote through the gate, and gives a result for every one of them.

use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, State};
use super::plausibility::{THRESHOLD, plausibility, telling};
use super::stages::{Gate, GateRun, MAX_ROUNDS, WORTH_CONDITIONING};
use super::suspects::group;
use super::vacuity::ignores_results;
use crate::catalog::Tolerance;
use crate::check::{dead_end, smallest};
use crate::document::{CandidateStatus, Claim};
use crate::evidence::{claim, counterexample};
use crate::generate::Stream;
use crate::infer::Proposal;
use crate::law::Law;
use crate::runner::Runner;
use crate::trial::LawUnderTest;

/// How telling a rare exception is to a law that a model expected to hold.
const DOUBT: f64 = 0.7;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Examination {
    /// One for each law, in order.
    pub laws: Vec<Examined>,
    /// The domain's refusals, with those that the gate came across.
    pub refuses: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Examined {
    pub claim: Claim,
    /// `Admitted`, `Rejected`, `Vacuous` or `Undetermined`.
    pub status: CandidateStatus,
    /// What an admitted law needs, so that rounding does not fail it.
    pub tolerance: Option<Tolerance>,
    pub refutation: Option<Refutation>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refutation {
    /// The share of decided trials that failed.
    pub rate: f64,
    /// Whether the counterexample also fails in a fresh worker.
    pub repeats: bool,
    /// Its score as a suspect, if it holds so nearly always that the code is in doubt.
    pub near_miss: Option<f64>,
    /// What it shares with the suspects that fail on the same input.
    pub group: String,
}

impl Gate<'_> {
    /// The laws must belong to this gate's target. None is narrowed by a guessed condition, since its author gets
    /// the counterexample instead, and none is dropped for another's sake.
    pub fn examine(&self, laws: &[Law], runner: &mut dyn Runner) -> Examination {
        // A law that someone made up is likeliest to break on a constant of its own.
        let literals = self.world.target(self.id).literals.after(laws.iter().flat_map(Law::literals));
        let mut run = GateRun::new(self, runner);
        run.literals = &literals;
        let pool = run.pool(Stream::Screen);
        for (place, law) in laws.iter().enumerate() {
            let spec = law.spec.clone();
            let topic = place.to_string();
            let proposal = Proposal {
                spec,
                topic,
                worth: WORTH_CONDITIONING - 1,
                suspect_weight: DOUBT,
                is_stated: true,
                ..Proposal::default()
            };
            run.candidates.push(Candidate::new(proposal, LawUnderTest::new(law.clone(), &pool), None));
        }
        run.screen((0..laws.len()).collect(), false);
        for round in 0..=MAX_ROUNDS {
            run.salvage();
            run.try_hard_cases();
            let open = run.open_with_meaning();
            if open.is_empty() || round == MAX_ROUNDS || run.must_stop() {
                break;
            }
            run.confirm(open, round);
        }
        let laws = (0..laws.len()).map(|place| run.result(place)).collect();
        Examination { laws, refuses: run.domain.refuses }
    }
}

impl GateRun<'_> {
    fn open_with_meaning(&mut self) -> Vec<usize> {
        let pool = self.pool(Stream::Screen);
        let owner = self.gate.owner(&self.domain);
        for candidate in self.candidates.iter_mut().filter(|candidate| candidate.state == State::Open) {
            if candidate.subject.types.is_empty() {
                candidate.state = State::Vacuous("it has no variable, so it is an example and no law");
            } else if ignores_results(&candidate.subject, &pool, owner, self.runner) {
                candidate.state = State::Vacuous("it holds just as well when the calls give wrong results");
            }
        }
        (0..self.candidates.len()).filter(|place| self.candidates[*place].state == State::Open).collect()
    }

    fn result(&mut self, place: usize) -> Examined {
        let gate = self.gate;
        let catalog = self.gate.world.catalog;
        let first = &self.candidates[place];
        let is_decided_form = |other: &&Candidate| {
            other.proposal.topic == first.proposal.topic
                && matches!(other.state, State::Confirmed | State::Refuted)
        };
        let candidate = self.candidates.iter().rfind(is_decided_form).unwrap_or(first);
        let LawUnderTest { law, tally, .. } = &candidate.subject;
        let (status, reason) = match (&candidate.state, &self.effect) {
            (State::Refuted, _) => (CandidateStatus::Rejected, None),
            (_, Some(effect)) => {
                (CandidateStatus::Undetermined, Some(format!("the target has effects: {effect}")))
            }
            (State::Confirmed, _) => (CandidateStatus::Admitted, None),
            (State::Vacuous(why), _) => (CandidateStatus::Vacuous, Some(why.to_string())),
            (State::Undetermined(why), _) => {
                let pool = self.pool(Stream::Screen);
                let cause = dead_end(&candidate.subject, &pool, gate.owner(&self.domain), self.runner);
                (
                    CandidateStatus::Undetermined,
                    Some(cause.map_or(why.clone(), |own| format!("{why}: {}", own.what))),
                )
            }
            (State::Open, _) => {
                (CandidateStatus::Undetermined, Some("the target was too slow to confirm it".into()))
            }
        };
        let mut claim = Claim { reason, by_clock: self.by_clock, ..claim(law, tally, catalog) };
        let refutation = tally.failures.first().map(|failure| {
            let owner = self.gate.owner(&self.domain);
            let (trial, repeats) = smallest(&candidate.subject, owner, failure, self.runner);
            claim.counterexample = Some(counterexample(law, &trial, catalog, Some(gate.paste)));
            let plausible = candidate
                .falsifiable_share
                .map_or(0.0, |falsifiable_share| plausibility(candidate, falsifiable_share));
            let score = plausible * telling(candidate, &trial, catalog);
            Refutation {
                rate: candidate.failure_rate(),
                repeats,
                near_miss: Some(score).filter(|score| *score >= THRESHOLD),
                group: group(gate.world.target(gate.id), &trial),
            }
        });
        Examined { claim, status, tolerance: law.spec.tolerance, refutation }
    }
}
