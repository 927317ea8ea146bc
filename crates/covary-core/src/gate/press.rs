//! Tries the laws that code promises as hard as those that are to be saved, whether or not they will be.

use super::candidate::{Candidate, State};
use super::stages::GateRun;
use crate::domain::Domain;
use crate::generate::{Pool, Stream};
use crate::law::Verdict;

const ATTACKS: usize = 150;
/// Of the inputs that the hunt has found.
const HUNTED: usize = 1500;
const STEP: usize = 75;
/// Calls may cost this many times more than usual before fewer of those are tried.
const LEEWAY: usize = 3;

impl GateRun<'_> {
    pub fn press_promises(&mut self) {
        let gate = self.gate;
        let profile = gate.profile;
        self.press(&self.pool(Stream::Attack(u8::MAX)), profile.afford(ATTACKS), false);
        let hunted = Domain { examples: profile.hunted.clone(), ..self.domain.clone() };
        let pool = Pool::new(gate.world, gate.id, &hunted, gate.budget.seed, Stream::Search);
        self.press(&pool, profile.afford(HUNTED * LEEWAY).min(profile.hunted.len()), true);
        self.memo.clear();
    }

    fn press(&mut self, pool: &Pool, count: usize, with_round_trips: bool) {
        let is_round_trip = |own: &Candidate| own.proposal.backed || own.proposal.effect == "undone";
        for start in (0..count).step_by(STEP) {
            let is_due = |place: &usize| {
                let own = &self.candidates[*place];
                let tally = &own.subject.tally;
                ((own.proposal.promise.is_some() && !own.proposal.is_rough)
                    || (with_round_trips && is_round_trip(own) && own.state == State::Open))
                    && own.state != State::Refuted
                    && tally.effect.is_none()
                    && tally.count(Verdict::Undetermined) <= tally.count(Verdict::Consistent)
                    && own.subject.every_input.is_none()
            };
            let places: Vec<usize> = (0..self.candidates.len()).filter(is_due).collect();
            if places.is_empty() || self.must_stop() {
                return;
            }
            self.memo.clear();
            self.try_on(&places, pool, start..count.min(start + STEP));
        }
    }
}
