//! Which groups kill which mutants: each trial is judged for itself, and none ends the search.

use super::Inventory;
use super::original_calls::{MutantRunner, OriginalCalls, alike};
use super::replay::{Recorder, Replayer};
use crate::law::{Judged, Law, Owner};
use crate::runner::{Memo, Runner};
use crate::trial::judge_all;
use crate::value::{Outcome, Value};

/// Trials of one target, with their calls on the original.
pub struct Groups<'a> {
    owner: Owner<'a>,
    trials: Vec<(&'a Law, &'a [Value])>,
    /// A trial that fails on the original kills nothing.
    is_sound: Vec<bool>,
    originals: OriginalCalls,
    scale: f64,
}

fn fails(judged: &Judged) -> bool {
    matches!(judged, Judged::Trial(trial) if trial.verdict.violates())
}

impl<'a> Groups<'a> {
    pub fn record(
        trials: Vec<(&'a Law, &'a [Value])>,
        owner: Owner<'a>,
        mutant_runner: &mut dyn MutantRunner,
    ) -> Option<Self> {
        mutant_runner.choose(None, 0).ok()?;
        let mut originals = OriginalCalls::default();
        let mut memo = Memo::default();
        let judged =
            judge_all(&trials, owner, &mut memo, &mut Recorder(&mut originals, mutant_runner, vec![]));
        originals.close(mutant_runner);
        Some(Self {
            owner,
            trials,
            is_sound: judged.iter().map(|judged| !fails(judged)).collect(),
            originals,
            scale: memo.scale(),
        })
    }

    /// The places of the trials that the mutant fails. It is `None` if that cannot be told, as when it hangs.
    pub fn killing(
        &self,
        inventory: &Inventory,
        mutant: usize,
        mutant_runner: &mut dyn MutantRunner,
    ) -> Option<Vec<usize>> {
        let affected = self.originals.affected(inventory, mutant);
        if affected.is_empty() {
            return Some(vec![]);
        }
        let sound = || (0..self.trials.len()).filter(|place| self.is_sound[*place]);
        if let Err(outcome) = self.originals.choose(inventory, mutant, mutant_runner) {
            return matches!(outcome, Outcome::Raised(_)).then(|| sound().collect());
        }
        let mut replayer = Replayer::new(&self.originals, &affected, mutant_runner);
        let again: Vec<_> = affected.iter().map(|number| &self.originals.calls[*number]).collect();
        let outcomes = replayer.run(&again.iter().map(|(call, _)| call.clone()).collect::<Vec<_>>());
        let is_alike = again.iter().zip(&outcomes).all(|((_, old), new)| alike(old, new));
        let judged = if is_alike {
            vec![]
        } else {
            judge_all(&self.trials, self.owner, &mut Memo::at_scale(self.scale), &mut replayer)
        };
        replayer.is_whole().then(|| sound().filter(|place| judged.get(*place).is_some_and(fails)).collect())
    }
}
