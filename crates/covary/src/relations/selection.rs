//! Which saved relations a command runs.

use std::collections::BTreeSet;

use covary_core::law::Law;
use covary_core::target::TargetId;

use super::{Saved, load};
use crate::blackbox::Boxes;
use crate::language::Code;
use crate::progress::warn;
use crate::project::Project;

impl Project {
    /// Whether it belongs to a selected target or calls one. A law whose owner is excluded is never run.
    pub fn selects_law(&self, law: &Law) -> bool {
        let owner = &self.catalog().targets[law.owner];
        self.is_selected(owner) || (!self.is_excluded(owner) && self.calls_selected(law))
    }

    fn calls_selected(&self, law: &Law) -> bool {
        let targets = &self.catalog().targets;
        let mut called = law.reach(self.catalog()).into_iter().map(|id| &targets[id]);
        called.any(|target| !target.file.is_empty() && self.is_selected(target))
    }

    /// The owners of the selected laws. They need not be selected themselves.
    pub fn owners(&self, saved: &Saved) -> BTreeSet<TargetId> {
        let laws = saved.relations.iter().map(|relation| &relation.law);
        laws.filter(|law| self.selects_law(law)).map(|law| law.owner).collect()
    }

    /// Says which laws about a selected target are not run, since their owner is excluded.
    pub fn warn_of_excluded_laws(&self, saved: &Saved) {
        for law in saved.relations.iter().map(|relation| &relation.law) {
            let owner = &self.catalog().targets[law.owner];
            if self.is_narrowed() && self.is_excluded(owner) && self.calls_selected(law) {
                warn(format!(
                    "`{}` is not checked, since it belongs to the excluded {}",
                    law.spec.name, owner.id
                ));
            }
        }
    }

    /// Only the selected black boxes have had their inputs read. A law that calls one may need those of another.
    pub fn read_inputs_of_owners(&mut self) {
        if !matches!(self.code, Code::Boxes(_)) || !self.is_narrowed() {
            return;
        }
        let selected = self.selected();
        let owners = self.owners(&load(self));
        if owners.iter().all(|id| selected.contains(id)) {
            return;
        }
        let targets = &self.catalog().targets;
        let is_needed = |name: &str| selected.iter().chain(&owners).any(|id| targets[*id].id == name);
        self.code = Code::Boxes(Boxes::load(&self.folder, &self.settings, false, is_needed).into());
    }
}
