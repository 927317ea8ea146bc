//! Tells cheaply which of many laws notice a mutant. Their shared source calls show on which inputs the mutant
//! differs, and the laws are judged on a few of those alone.

use super::original_calls::{MutantRunner, OriginalCalls, alike};
use super::replay::violation;
use super::{Inventory, Status};
use crate::law::{Judged, Law, Owner, Trial};
use crate::runner::Memo;
use crate::trial::{Sources, judge_all};
use crate::value::Outcome;

/// Each look makes so many more source calls, and tries each law on so many of the inputs that differ. A look that
/// finds a wrong answer is the last.
const LOOKS: [(usize, usize); 3] = [(12, 5), (28, 6), (usize::MAX, 6)];

pub struct Contrast<'a> {
    owner: Owner<'a>,
    laws: Vec<&'a Law>,
    sources: Sources,
    originals: OriginalCalls,
}

/// How a law noticed a mutant.
#[derive(Clone)]
pub struct Noticed {
    pub status: Status,
    pub trial: Trial,
    /// Whether the first inputs missed it.
    pub is_rare: bool,
}

impl<'a> Contrast<'a> {
    pub fn new(
        laws: Vec<&'a Law>,
        sources: Sources,
        owner: Owner<'a>,
        mutant_runner: &mut dyn MutantRunner,
    ) -> Self {
        let mut originals = OriginalCalls::default();
        if mutant_runner.choose(None, 0).is_ok() {
            originals.add(&sources.calls, mutant_runner);
            originals.close(mutant_runner);
        }
        Self { owner, laws, sources, originals }
    }

    /// Whether it can be tried without loading the code again.
    pub fn reaches(&self, inventory: &Inventory, mutant: usize) -> bool {
        !self.originals.is_loaded(inventory.mutants[mutant].site)
            && !self.originals.affected(inventory, mutant).is_empty()
    }

    /// One for each law. A mutant that hangs or dies tells no law from another, so none notices that.
    pub fn judge(
        &self,
        inventory: &Inventory,
        mutant: usize,
        mutant_runner: &mut dyn MutantRunner,
    ) -> Vec<Option<Noticed>> {
        let mut noticed: Vec<Option<Noticed>> = vec![None; self.laws.len()];
        if self.originals.choose(inventory, mutant, mutant_runner).is_err() {
            return noticed;
        }
        let mut affected = self.originals.affected(inventory, mutant);
        affected.retain(|place| self.originals.calls[*place].1.value().is_some());
        let mut rest = &affected[..];
        let mut is_due = vec![false; self.sources.calls.len()];
        for (look, (calls, trials)) in LOOKS.into_iter().enumerate() {
            let places = rest.split_off(..calls.min(rest.len())).unwrap_or_default();
            let outcomes = mutant_runner
                .run(&Vec::from_iter(places.iter().map(|place| self.sources.calls[*place].clone())));
            if outcomes.iter().any(is_stuck) {
                return vec![None; self.laws.len()];
            }
            is_due.fill(false);
            for (place, outcome) in places.iter().zip(&outcomes) {
                is_due[*place] = !alike(&self.originals.calls[*place].1, outcome);
            }
            let due = |law: usize| {
                let all = self.sources.trials[law].iter();
                let due = all.filter(|(_, source)| source.map_or(look == 0, |place| is_due[place]));
                due.take(trials).map(move |(inputs, _)| (law, &inputs[..]))
            };
            let chosen: Vec<_> = (0..self.laws.len()).flat_map(due).collect();
            let jobs: Vec<_> = chosen.iter().map(|(law, inputs)| (self.laws[*law], *inputs)).collect();
            for ((law, _), judged) in
                chosen.iter().zip(judge_all(&jobs, self.owner, &mut Memo::default(), mutant_runner))
            {
                let Judged::Trial(trial) = judged else { continue };
                if trial.calls().any(|seen| is_stuck(&seen.outcome)) {
                    return vec![None; self.laws.len()];
                }
                if let Some(fate) = violation(&trial)
                    && noticed[*law].as_ref().is_none_or(|known| fate.status < known.status)
                {
                    noticed[*law] = Some(Noticed {
                        status: fate.status,
                        trial: *trial,
                        is_rare: look + 1 == LOOKS.len(),
                    });
                }
            }
            // A mutant that has crashed on every input so far is unlikely to give a wrong answer later.
            let only_crashes =
                !outcomes.is_empty() && outcomes.iter().all(|outcome| outcome.value().is_none());
            if noticed.iter().flatten().any(|own| own.status == Status::Killed || only_crashes) {
                break;
            }
        }
        noticed
    }
}

fn is_stuck(outcome: &Outcome) -> bool {
    outcome.is_costly() || matches!(outcome, Outcome::OverBudget | Outcome::Skipped)
}
