//! Tries the standing candidates on mutants, so that those which would notice most are kept.

use super::select::{implied_by, is_grounded};
use super::stages::GateRun;
use crate::generate::Stream;
use crate::law::{Judged, Trial, Verdict};
use crate::mutation::{Contrast, Inventory, MutantRunner, Noticed, Status};
use crate::trial::{Sources, judge_all};
use crate::value::Value;

/// Mutants tried for one target. Each has two bits in [`super::candidate::Candidate::kills`].
const MAX_MUTANTS: usize = 20;
/// Inputs that lean on boundaries, for the mutants that the usual ones miss.
const HARD_INPUTS: usize = 100;
const MAX_MISSED: usize = 4;
const MAX_NEW_EXAMPLES: usize = 3;
const MAX_EXAMPLE_SIZE: usize = 80;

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

    /// The changes, as diffs, that were tried and that laws with these `kills` do not detect.
    pub(super) fn missed(&self, kills: u64) -> Vec<String> {
        let tried = self.mutants.iter().flatten().enumerate();
        let missed = tried.filter(|(place, _)| kills & bits(*place, Status::Killed) == 0);
        missed
            .map(|(_, mutant)| self.inventory.mutants[*mutant].entry.diff.clone())
            .take(MAX_MISSED)
            .collect()
    }
}

/// A wrong answer sets both of a mutant's bits, and any other detection one.
fn bits(place: usize, status: Status) -> u64 {
    (u64::from(status.is_detected()) | u64::from(status == Status::Killed) << 1) << (2 * place)
}

impl GateRun<'_> {
    /// Works out `kills` for the best candidates that lack it.
    pub fn steer(&mut self, steering: &mut Steering) {
        let is_eligible = |place: &usize| {
            self.candidates[*place].is_alive()
                && !self.candidates[*place].proposal.is_check
                && is_grounded(&self.candidates, *place)
                && implied_by(&self.candidates, *place).is_none()
        };
        let mut places: Vec<usize> = (0..self.candidates.len()).filter(is_eligible).collect();
        places.sort_by_key(|place| -self.candidates[*place].proposal.worth);
        let target = self.gate.world.target(self.gate.id);
        places.truncate(target.policy.effort.steered_laws);
        places.retain(|place| self.candidates[*place].kills.is_none());
        if places.is_empty() {
            return;
        }
        let is_first = steering.mutants.is_none();
        let noticed = self.try_mutants(&places, is_first && target.policy.effort.searches_further, steering);
        for (law, place) in places.into_iter().enumerate() {
            let own = noticed
                .iter()
                .enumerate()
                .filter_map(|(mutant, row)| Some(bits(mutant, row[law].as_ref()?.status)));
            self.candidates[place].kills = Some(own.sum());
        }
        // The examples of what builds objects would change the inputs of other targets.
        if is_first && !self.gate.profile.saved && !target.is_builder() {
            let best = noticed.iter().filter_map(|row| row.iter().flatten().min_by_key(|own| own.status));
            self.keep_as_examples(best.filter(|own| own.is_rare).map(|own| &own.trial));
        }
    }

    /// For each mutant, what each of the laws made of it.
    fn try_mutants(
        &mut self,
        places: &[usize],
        goes_far: bool,
        steering: &mut Steering,
    ) -> Vec<Vec<Option<Noticed>>> {
        let inventory = steering.inventory;
        let target = self.gate.world.target(self.gate.id);
        let most = self.gate.profile.afford(MAX_MUTANTS);
        let owner = self.gate.owner(&self.domain);
        let subjects: Vec<_> = places.iter().map(|place| &self.candidates[*place].subject).collect();
        let usual = target.policy.effort.steered_trials;
        let mut sources = Sources::default();
        sources.add(&subjects, &self.pool(Stream::Screen), 0..usual, owner, self.runner);
        if goes_far {
            sources.add(&subjects, &self.pool(Stream::Attack(u8::MAX)), 0..HARD_INPUTS, owner, self.runner);
        }
        let laws: Vec<_> = subjects.iter().map(|subject| &subject.law).collect();
        let contrast = Contrast::new(laws.clone(), sources, owner, steering.mutant_runner);
        let mutants = steering.mutants.get_or_insert_with(|| {
            let is_own = |mutant: usize| inventory.mutants[mutant].entry.target.as_ref() == Some(&target.id);
            let is_useful = |mutant: &usize| {
                inventory.mutants[*mutant].proof.is_none() && contrast.reaches(inventory, *mutant)
            };
            let mut mutants: Vec<usize> = steering.allowed.iter().copied().filter(is_useful).collect();
            mutants.sort_by_key(|mutant| (!is_own(*mutant), &inventory.mutants[*mutant].entry.id));
            mutants.truncate(most);
            mutants
        });
        let mut noticed: Vec<_> =
            mutants.iter().map(|mutant| contrast.judge(inventory, *mutant, steering.mutant_runner)).collect();

        // A law that fails there without the mutant too has noticed nothing.
        let cells = noticed.iter().flat_map(|row| row.iter().zip(&laws));
        let jobs: Vec<_> =
            cells.filter_map(|(cell, law)| Some((*law, &cell.as_ref()?.trial.inputs[..]))).collect();
        let on_original = judge_all(&jobs, owner, &mut self.memo, self.runner);
        for (cell, judged) in noticed.iter_mut().flatten().filter(|cell| cell.is_some()).zip(on_original) {
            if !matches!(judged, Judged::Trial(trial) if trial.verdict == Verdict::Consistent) {
                *cell = None;
            }
        }
        noticed
    }

    /// `check` tries the examples first, so an input that was hard to find is kept as one.
    fn keep_as_examples<'t>(&mut self, trials: impl Iterator<Item = &'t Trial>) {
        let target = self.gate.world.target(self.gate.id);
        let sources = trials.filter_map(|trial| trial.source_call.as_ref()).filter(|seen| {
            seen.target == Some(self.gate.id)
                && seen.call.values().map(Value::size).sum::<usize>() <= MAX_EXAMPLE_SIZE
        });
        for input in
            sources.map(|seen| target.without_defaults(&target.input_of(&seen.call))).take(MAX_NEW_EXAMPLES)
        {
            if !self.domain.examples.contains(&input) {
                self.domain.examples.push(input);
            }
        }
    }
}
