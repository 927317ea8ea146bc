//! Which saved relations a command runs.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::{Catalog, TargetId};
use covary_core::document::Problem;
use covary_core::law::Law;
use covary_core::names::short_id;
use covary_language::{Event, Exit, Vetting};

use super::read::load;
use super::saved::{Relation, Saved};
use super::write::inputs_text;
use crate::project::Project;

impl Project<'_> {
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
                self.events.warn(format!(
                    "`{}` is not checked, since it belongs to the excluded {}",
                    law.spec.name, owner.id
                ));
            }
        }
    }
}

/// By target, the relations that are wanted.
pub type ByTarget<'a> = BTreeMap<TargetId, Vec<&'a Relation>>;

impl Saved {
    pub fn by_target(&self, is_wanted: impl Fn(&Relation) -> bool) -> ByTarget<'_> {
        let mut all = ByTarget::new();
        for relation in self.relations.iter().filter(|relation| is_wanted(relation)) {
            all.entry(relation.law.owner).or_default().push(relation);
        }
        all
    }

    /// Without the relations that the program will not run.
    pub fn vetted(mut self, project: &Project) -> Self {
        self.relations.retain(|relation| {
            let Vetting { may_run, problem } = project.program.vet(&relation.law);
            self.problems.extend(problem.map(|own| Problem {
                file: relation.file.clone(),
                line: Some(relation.line),
                ..own
            }));
            may_run
        });
        self
    }

    /// For each target, something that changes when the files change what its trials are.
    pub fn digests(&self, by_target: &ByTarget, catalog: &Catalog) -> BTreeMap<TargetId, String> {
        let domain = |id: TargetId| self.domains.get(&id).map(|domain| inputs_text(id, domain, catalog));
        let builders = self.domains.keys().filter(|id| catalog.targets[**id].is_builder());
        let builders = short_id(&[&builders.filter_map(|id| domain(*id)).collect::<String>()]);
        let digest = |(id, relations): (&TargetId, &Vec<&Relation>)| {
            let laws = || relations.iter().map(|relation| &relation.law);
            let lenders =
                laws().flat_map(|law| &law.variables).filter_map(|variable| Some(variable.param?.0));
            let used: BTreeSet<TargetId> =
                lenders.chain(laws().flat_map(|law| law.callees.clone())).chain([*id]).collect();
            let domains: Vec<_> = used.into_iter().map(domain).collect();
            let specs: Vec<_> = laws().map(|law| &law.spec).collect();
            (*id, short_id(&[&builders, &format!("{specs:?} {domains:?}")]))
        };
        by_target.iter().map(digest).collect()
    }
}

/// The relations for a command to run. Faults in their files become part of its result.
pub fn open(project: &Project) -> Saved {
    let saved = load(project).vetted(project);
    project.events.problems(saved.problems.iter().cloned());
    if saved.stranded > 0 {
        project.events.send(Event::Verdict(Exit::Inconclusive));
    }
    saved
}
