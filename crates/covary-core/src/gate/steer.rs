//! Tries the standing candidates on mutants, so that those which would notice most are kept.

use super::select::{implied_by, is_grounded};
use super::stages::GateRun;
use crate::generate::Stream;
use crate::law::Trial;
use crate::mutation::{Inventory, MutantRunner, Replay, Status};

/// Mutants tried for one target. Each has two bits in [`super::candidate::Candidate::kills`].
const MAX_MUTANTS: usize = 20;
/// Laws, and trials for each, in the search for what kills the survivors of the first look.
const SEARCH: (usize, usize) = (20, 100);
const MAX_NEW_EXAMPLES: usize = 3;

pub struct Steering<'a> {
    pub inventory: &'a Inventory,
    /// Those of its mutants that may be tried. None is held out.
    pub allowed: &'a [usize],
    pub mutant_runner: &'a mut dyn MutantRunner,
    mutants: Option<Vec<usize>>,
}

impl<'a> Steering<'a> {
    pub fn new(
        inventory: &'a Inventory,
        allowed: &'a [usize],
        mutant_runner: &'a mut dyn MutantRunner,
    ) -> Self {
        Self { inventory, allowed, mutant_runner, mutants: None }
    }
}

/// A wrong answer sets both of a mutant's bits, and any other detection one.
fn bits(place: usize, status: Status) -> u64 {
    (u64::from(status.is_detected()) | u64::from(status == Status::Killed) << 1) << (2 * place)
}

impl GateRun<'_> {
    /// Works out `kills` for the best candidates that lack it. The first time, it also looks further afield for
    /// the mutants that survive those.
    pub fn steer(&mut self, steering: &mut Steering) {
        let is_eligible = |place: &usize| {
            let candidate = &self.candidates[*place];
            candidate.is_alive()
                && is_grounded(&self.candidates, *place)
                && implied_by(&self.candidates, *place).is_none()
        };
        let mut places: Vec<usize> = (0..self.candidates.len()).filter(is_eligible).collect();
        places.sort_by_key(|place| -self.candidates[*place].proposal.worth);
        let is_first = steering.mutants.is_none();
        let effort = self.gate.world.target(self.gate.id).policy.effort;
        let best = places
            .iter()
            .copied()
            .take(effort.steered_laws)
            .filter(|place| self.candidates[*place].kills.is_none());
        self.try_mutants(&best.collect::<Vec<_>>(), Stream::Screen, effort.steered_trials, 0, steering);
        if !is_first || !effort.searches_further {
            return;
        }
        places.truncate(SEARCH.0);
        let known =
            places.iter().filter_map(|place| self.candidates[*place].kills).fold(0, |all, kills| all | kills);
        let found = self.try_mutants(&places, Stream::Attack(u8::MAX), SEARCH.1, known, steering);
        // `check` tries the examples first, so an input that was hard to find is kept as one. The examples of what
        // builds objects would change the inputs of other targets.
        let target = self.gate.world.target(self.gate.id);
        if !self.gate.profile.saved && !target.is_builder() {
            let sources = found
                .iter()
                .filter_map(|trial| trial.source_call.as_ref())
                .filter(|seen| seen.target == Some(self.gate.id));
            let inputs =
                sources.filter(|seen| seen.call.values().map(|value| value.size()).sum::<usize>() <= 80);
            // A mutant may accept what the original refuses, and an example must never be refused.
            let calls: Vec<_> = inputs.map(|seen| seen.call.clone()).collect();
            let accepted =
                calls.iter().zip(self.runner.run(&calls)).filter(|(_, outcome)| outcome.value().is_some());
            for input in accepted
                .map(|(call, _)| target.without_defaults(&target.input_of(call)))
                .take(MAX_NEW_EXAMPLES)
            {
                if !self.domain.examples.contains(&input) {
                    self.domain.examples.push(input);
                }
            }
        }
    }

    /// Mutants that `known` has as detected are passed over. It gives a failing trial for each of the rest that fell.
    fn try_mutants(
        &mut self,
        places: &[usize],
        stream: Stream,
        trials: usize,
        known: u64,
        steering: &mut Steering,
    ) -> Vec<Trial> {
        let is_open = |place: usize| known & bits(place, Status::Crashed) == 0;
        if places.is_empty()
            || steering.mutants.as_ref().is_some_and(|mutants| !(0..mutants.len()).any(is_open))
        {
            return vec![];
        }
        let inventory = steering.inventory;
        let target = self.gate.world.target(self.gate.id);
        let owner = self.gate.owner(&self.domain);
        let laws = places.iter().map(|place| self.candidates[*place].subject.law.clone()).collect();
        let replay = Replay::record(laws, &self.pool(stream), trials, owner, steering.mutant_runner);
        let mutants = steering.mutants.get_or_insert_with(|| {
            let is_own = |mutant: usize| inventory.mutants[mutant].entry.target.as_ref() == Some(&target.id);
            let is_useful = |mutant: &usize| {
                inventory.mutants[*mutant].proof.is_none()
                    && !replay.loads(inventory, *mutant)
                    && (is_own(*mutant) || replay.reaches(inventory, *mutant))
            };
            let mut mutants: Vec<usize> = steering.allowed.iter().copied().filter(is_useful).collect();
            mutants.sort_by_key(|mutant| (!is_own(*mutant), &inventory.mutants[*mutant].entry.id));
            mutants.truncate(MAX_MUTANTS);
            mutants
        });
        let mut kills = vec![0; places.len()];
        let mut found = Vec::new();
        for (number, &mutant) in mutants
            .iter()
            .enumerate()
            .filter(|(number, mutant)| is_open(*number) && replay.reaches(inventory, **mutant))
        {
            let fates = replay.judge_each(inventory, mutant, true, steering.mutant_runner);
            // What the clock decides must not decide which laws are kept.
            if !fates.iter().any(|(fate, _)| fate.by_clock) {
                kills
                    .iter_mut()
                    .zip(&fates)
                    .for_each(|(kills, (fate, _))| *kills |= bits(number, fate.status));
                found.extend(
                    fates
                        .into_iter()
                        .filter(|(_, trial)| trial.is_some())
                        .min_by_key(|(fate, _)| fate.status)
                        .and_then(|(_, trial)| trial),
                );
            }
        }
        for (place, kills) in places.iter().zip(kills) {
            *self.candidates[*place].kills.get_or_insert(0) |= kills;
        }
        found
    }
}
