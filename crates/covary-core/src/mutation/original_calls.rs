//! Calls on code that holds mutants: made once on the original, with what each reached.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Inventory;
use crate::runner::{Runner, Trace};
use crate::value::{Call, Outcome};

/// A call may take this many times the turns of loops that any took on the original, and this many more.
const STEP_LIMIT: (u64, u64) = (100, 100_000);

/// A runner whose code holds every mutant. On the original, [`Runner::cover`] says which sites and units a call reached.
/// What is provided here suits code that holds none.
pub trait MutantRunner: Runner {
    /// Starts afresh on a mutant and its site, or on the original. A call that takes more than `steps` turns of
    /// loops is stopped. The error is how loading the mutant failed.
    fn choose(&mut self, mutant: Option<(usize, usize)>, _steps: u64) -> Result<(), Outcome> {
        mutant.map_or(Ok(()), |_| Err(Outcome::Unavailable("the code holds no mutants".into())))
    }

    /// The sites that loading the code has reached, in order of number.
    fn loaded(&mut self) -> Vec<usize> {
        vec![]
    }

    /// The units that have run since the last fresh start, in loading or in calls.
    fn entered(&mut self) -> Vec<usize> {
        vec![]
    }
}

/// Calls on the original code, and which mutants each could meet.
#[derive(Default)]
pub(super) struct OriginalCalls {
    pub calls: Vec<(Arc<Call>, Outcome)>,
    pub numbers: FxHashMap<Arc<Call>, usize>,
    by_site: BTreeMap<usize, Vec<usize>>,
    /// Sites whose results outlast a call.
    lasting: BTreeSet<usize>,
    loaded: Vec<usize>,
    pub units: BTreeSet<usize>,
    steps: u64,
}

impl OriginalCalls {
    pub fn add(&mut self, calls: &[Arc<Call>], mutant_runner: &mut dyn MutantRunner) -> Vec<Outcome> {
        let mut fresh = Vec::new();
        for call in calls {
            let next = self.numbers.len();
            if *self.numbers.entry(call.clone()).or_insert(next) == next {
                fresh.push(call.clone());
            }
        }
        for (call, (outcome, reach)) in fresh.iter().zip(mutant_runner.cover(&fresh)) {
            reach.sites.iter().for_each(|site| self.by_site.entry(*site).or_default().push(self.calls.len()));
            self.units.extend(reach.units);
            self.steps = self.steps.max(reach.steps);
            self.calls.push((call.clone(), outcome));
        }
        calls.iter().map(|call| self.calls[self.numbers[call]].1.clone()).collect()
    }

    /// A site that a call reaches once and not again has had its result kept for later calls.
    pub fn close(&mut self, mutant_runner: &mut dyn MutantRunner) {
        let firsts: BTreeSet<usize> = self.by_site.values().map(|calls| calls[0]).collect();
        let again = mutant_runner
            .cover(&firsts.iter().map(|number| self.calls[*number].0.clone()).collect::<Vec<_>>());
        let again: BTreeMap<usize, Trace> =
            firsts.into_iter().zip(again.into_iter().map(|(_, reach)| reach)).collect();
        let kept = self.by_site.iter().filter(|(site, calls)| !again[&calls[0]].sites.contains(site));
        self.lasting = kept.map(|(site, _)| *site).collect();
        self.loaded = mutant_runner.loaded();
    }

    pub fn is_loaded(&self, site: usize) -> bool {
        self.loaded.binary_search(&site).is_ok()
    }

    /// The numbers of the calls that the mutant may change, in order.
    pub fn affected(&self, inventory: &Inventory, mutant: usize) -> Vec<usize> {
        let mutant = &inventory.mutants[mutant];
        let is_read = || mutant.unit.iter().chain(&*mutant.readers).any(|unit| self.units.contains(unit));
        if self.lasting.contains(&mutant.site) || (self.is_loaded(mutant.site) && is_read()) {
            (0..self.calls.len()).collect()
        } else {
            self.by_site.get(&mutant.site).cloned().unwrap_or_default()
        }
    }

    pub fn choose(
        &self,
        inventory: &Inventory,
        mutant: usize,
        mutant_runner: &mut dyn MutantRunner,
    ) -> Result<(), Outcome> {
        mutant_runner
            .choose(Some((mutant, inventory.mutants[mutant].site)), self.steps * STEP_LIMIT.0 + STEP_LIMIT.1)
    }
}

/// Whether two outcomes are the same to a caller, whatever an error's message says.
pub(super) fn alike(a: &Outcome, b: &Outcome) -> bool {
    match (a, b) {
        (Outcome::Returned(a), Outcome::Returned(b)) => a == b && a.content() == b.content(),
        (Outcome::Raised(a), Outcome::Raised(b)) => a.classes == b.classes,
        _ => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}
