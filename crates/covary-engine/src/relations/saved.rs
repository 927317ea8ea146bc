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
    /// Whether the user holds it to be true, whatever the target says.
    pub is_assumed: bool,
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
    /// For a file that is only being tried: whether its laws need the rest of it.
    pub rests_on_its_file: bool,
    pub(super) has_declared: bool,
}

impl Saved {
    /// The claim of each law that is saved about a target, and whether it is retired.
    pub fn claims(&self, id: TargetId, catalog: &Catalog) -> Vec<(String, bool)> {
        let own = self.relations.iter().filter(|relation| relation.law.owner == id);
        let retired = self.retired.iter().filter(|(module, _)| *module == catalog.targets[id].module);
        own.map(|relation| (relation.law.spec.claim(), false))
            .chain(retired.map(|(_, claim)| (claim.clone(), true)))
            .collect()
    }

    /// As the files give it, or else the signature.
    pub fn domain(&self, id: TargetId, catalog: &Catalog) -> Domain {
        self.domains.get(&id).cloned().unwrap_or_else(|| Domain::declared(&catalog.targets[id], catalog))
    }
}
