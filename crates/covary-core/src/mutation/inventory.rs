//! The mutants of a project, as a language hands them to the core.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Diagnosis, MutantEntry};
use crate::catalog::Literals;

#[derive(Clone, Debug)]
pub struct Mutant {
    pub entry: MutantEntry,
    /// The expression or statement that it replaces. Coverage is recorded by site.
    pub site: usize,
    /// The unit that it lies in.
    pub unit: Option<usize>,
    /// The units that may read what its code leaves behind, if that code runs at start-up.
    pub readers: Arc<[usize]>,
    /// The constants on its line.
    pub near: Arc<Literals>,
    /// The diagnosis, should it be reached and survive.
    pub gap: Diagnosis,
    /// Why it is equivalent to the original.
    pub proof: Option<&'static str>,
}

/// An outermost function. A result depends only on the units that ran.
#[derive(Clone, Debug)]
pub struct Unit {
    /// Unique in the project, and unchanged by edits elsewhere.
    pub key: String,
    /// The id of its target.
    pub path: String,
    /// What callers call it.
    pub name: String,
    /// Changes when its code does.
    pub digest: String,
}

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub mutants: Vec<Mutant>,
    pub sites: usize,
    pub units: Vec<Unit>,
    /// Changes when any source outside the units does.
    pub skeleton: String,
    pub left_out: BTreeMap<String, usize>,
}

impl Inventory {
    /// Changes when one of these units does.
    pub fn digest(&self, units: impl IntoIterator<Item = usize>) -> String {
        let units = units.into_iter().filter_map(|unit| self.units.get(unit));
        crate::names::short_id(&units.flat_map(|unit| [unit.key.as_str(), &unit.digest]).collect::<Vec<_>>())
    }
}
