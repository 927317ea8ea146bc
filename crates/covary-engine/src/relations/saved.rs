//! What the relation files say about one program.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::adequacy::Declared;
use covary_core::catalog::{Catalog, Input, TargetId};
use covary_core::document::Problem;
use covary_core::domain::Domain;
use covary_core::law::Law;

use super::equivalent::Equivalent;

pub struct Relation {
    pub law: Law,
    pub file: String,
    pub line: usize,
    /// Why a violation is accepted.
    pub known: Option<String>,
}

#[derive(Default)]
pub struct Saved {
    pub relations: Vec<Relation>,
    /// The module and the claim of each relation that has been retired.
    pub retired: Vec<(String, String)>,
    pub domains: BTreeMap<TargetId, Domain>,
    pub declared: BTreeMap<TargetId, Declared>,
    /// Those of `[[example]]` entries, until they are added to their domains.
    pub(super) examples: Vec<(TargetId, Input)>,
    /// For each module, the file that takes its new relations.
    pub files: BTreeMap<String, String>,
    /// Every file that is about some module.
    pub names: BTreeSet<String>,
    /// Files with a fault, which are never written to.
    pub faulty: BTreeSet<String>,
    /// Files whose module could not be read, so that their relations cannot run.
    pub stranded: usize,
    pub problems: Vec<Problem>,
    pub equivalents: Vec<Equivalent>,
    /// Faults in those, which matter only where mutants do.
    pub equivalent_problems: Vec<Problem>,
    pub(super) has_declared: bool,
}

impl Saved {
    /// As the files give it, or else the signature.
    pub fn domain(&self, id: TargetId, catalog: &Catalog) -> Domain {
        self.domains.get(&id).cloned().unwrap_or_else(|| Domain::declared(&catalog.targets[id], catalog))
    }
}
