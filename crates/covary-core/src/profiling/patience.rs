//! When to give up on a target that has never returned.

use crate::value::Outcome;

/// Calls that hung or died, with none that did anything else.
const MAX_CASUALTIES: usize = 3;
/// Calls that were stopped for their statements, and calls whose arguments could not be built.
const MAX_OVER_BUDGET: usize = 150;
const MAX_UNBUILT: usize = 1500;

#[derive(Default)]
pub struct Patience {
    has_returned: bool,
    calls: usize,
    casualties: usize,
    over_budget: usize,
    unbuilt: usize,
}

impl Patience {
    /// Counts a batch of calls. If the target is now hopeless, it gives an outcome that shows why.
    pub fn note<'a>(&mut self, outcomes: impl Iterator<Item = &'a Outcome>) -> Option<&'a Outcome> {
        let mut casualty = None;
        let mut excess = None;
        for outcome in outcomes {
            self.calls += 1;
            let is_excess = match outcome {
                Outcome::OverBudget => count(&mut self.over_budget) >= MAX_OVER_BUDGET,
                Outcome::Unbuildable(_) => count(&mut self.unbuilt) >= MAX_UNBUILT,
                _ => false,
            };
            excess = excess.or(is_excess.then_some(outcome));
            self.has_returned |= outcome.value().is_some();
            if outcome.is_costly() {
                self.casualties += 1;
                casualty = casualty.or(Some(outcome));
            }
        }
        let always_dies = self.casualties == self.calls && self.casualties >= MAX_CASUALTIES;
        casualty.filter(|_| always_dies).or(excess).filter(|_| !self.has_returned)
    }
}

fn count(counter: &mut usize) -> usize {
    *counter += 1;
    *counter
}
