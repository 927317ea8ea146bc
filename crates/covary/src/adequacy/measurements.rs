//! Runs the saved relations as `check` does, and works out what their source inputs reach.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::adequacy::{Assessor, Declared, Evidence};
use covary_core::check::Checked;
use covary_core::domain::Domain;
use covary_core::law::{Law, Spec};
use covary_core::target::TargetId;

use super::Assessment;
use crate::checking::Checking;
use crate::commands::{Memory, relation_entry};
use crate::exit::Failure;
use crate::language::Probes;
use crate::project::Project;
use crate::relations::{Relation, Saved};
use crate::session::{Purpose, Session};

/// By target. As relation files change within a command, only the targets that this bears on are measured again.
#[derive(Default)]
pub struct Measurements {
    targets: BTreeMap<TargetId, Measurement>,
    /// The saved domains of whatever makes objects, as they were for the last update.
    builders: BTreeMap<TargetId, Domain>,
}

struct Measurement {
    basis: Basis,
    checked: Vec<Checked>,
    evidence: Evidence,
}

/// What the files say about one target: its relations and its domain.
type Basis = (Vec<Spec>, Option<Domain>);

type Plan<'a> = BTreeMap<TargetId, Vec<&'a Relation>>;

impl Measurements {
    /// Makes them answer for these files.
    pub fn update(&mut self, session: &Session, saved: &Saved) -> Result<(), Failure> {
        let project = session.project;
        let targets = &project.catalog().targets;
        let probes = probes(session)?;
        let mut builders = saved.domains.clone();
        builders.retain(|id, _| targets[*id].builds().is_some() || targets[*id].mutates);
        if builders != self.builders {
            *self = Self { targets: BTreeMap::new(), builders };
        }
        let plan = plan(project, saved);
        let basis = |id: TargetId| -> Basis {
            let specs = plan[&id].iter().map(|relation| relation.law.spec.clone());
            (specs.collect(), saved.domains.get(&id).cloned())
        };
        self.targets.retain(|id, own| plan.contains_key(id) && own.basis == basis(*id));
        let open: Vec<TargetId> = plan.keys().copied().filter(|id| !self.targets.contains_key(id)).collect();
        if open.is_empty() {
            return Ok(());
        }
        for (checked, evidence) in measure(session, saved, probes, &plan, &open) {
            self.targets.insert(evidence.id, Measurement { basis: basis(evidence.id), checked, evidence });
        }
        Ok(())
    }

    pub fn violations(&self) -> impl Iterator<Item = &Checked> {
        self.targets.values().flat_map(|own| &own.checked).filter(|checked| checked.counterexample.is_some())
    }

    /// The assessment of these files. It leaves the counterexamples for `check`.
    pub fn conclude<'a>(
        mut self,
        session: &'a Session<'a>,
        saved: &Saved,
    ) -> Result<Assessment<'a>, Failure> {
        self.update(session, saved)?;
        let project = session.project;
        let plan = plan(project, saved);
        let mut results = Vec::new();
        let mut violations = Vec::new();
        for (id, Measurement { checked, evidence, .. }) in self.targets {
            let mut entries = Vec::new();
            for (checked, relation) in checked.iter().zip(&plan[&id]) {
                let mut entry = relation_entry(project, relation, checked, None);
                // A rerun gives the same result, whether it finds a counterexample or remembers it.
                entry.replayed = None;
                if checked.counterexample.is_some() {
                    violations.push((entry.clone(), Memory::inputs(checked)));
                }
                if project.selects_law(&relation.law) {
                    entries.push(entry);
                }
            }
            results.push((entries, evidence));
        }
        Memory::load(project).keep(violations);
        Ok(Assessment::new(
            project,
            Some(probes(session)?),
            project.selected().into_iter().collect(),
            results,
        ))
    }
}

fn probes<'a>(session: &'a Session) -> Result<&'a Probes, Failure> {
    session.probes().map_err(|why| Failure::inconclusive(why, None))
}

/// The targets to measure, each with the relations that bear on the selected code.
fn plan<'a>(project: &Project, saved: &'a Saved) -> Plan<'a> {
    let scope: BTreeSet<TargetId> = project.selected().into_iter().collect();
    let callers = with_callers(project, &scope);
    let mut plan = Plan::new();
    for relation in &saved.relations {
        if callers.contains(&relation.law.owner) || project.selects_law(&relation.law) {
            plan.entry(relation.law.owner).or_default().push(relation);
        }
    }
    for id in scope {
        let target = &project.catalog().targets[id];
        if saved.declared.contains_key(&id) || (project.wants_relations(target) && !target.params.is_empty())
        {
            plan.entry(id).or_default();
        }
    }
    plan
}

fn measure(
    session: &Session,
    saved: &Saved,
    probes: &Probes,
    plan: &Plan,
    ids: &[TargetId],
) -> Vec<(Vec<Checked>, Evidence)> {
    let project = session.project;
    let checking = Checking::of(session, saved, ids, ids.iter().flat_map(|id| &plan[id]).copied());
    let memory = Memory::load(project);
    let launches = [session.runtime.launch(), &probes.launch];
    let nothing = Declared::default();
    session.each_pair("measuring adequacy", Purpose::Check, launches, ids, |id, plain, probed| {
        let target = &project.catalog().targets[id];
        let relations = &plan[&id];
        let domain = checking.domain(id, relations, plain);
        let assessor = Assessor {
            world: checking.world(),
            id,
            domain: &domain,
            declared: saved.declared.get(&id).unwrap_or(&nothing),
            probes: &probes.probes,
            budget: checking.budget,
            distinct_outputs: project.options.adequacy.distinct_outputs,
        };
        plain.begin(session.task(target, Purpose::Check));
        probed.begin(
            session.task(target, if relations.is_empty() { Purpose::Explore } else { Purpose::Check }),
        );
        let with_inputs = |law: &Law| (law.clone(), Vec::from_iter(memory.counterexample(law)));
        assessor.assess_after(
            relations.iter().map(|relation| with_inputs(&relation.law)).collect(),
            plain,
            probed,
        )
    })
}

/// The targets whose inputs may reach code in `scope`, going by the names that they call.
fn with_callers(project: &Project, scope: &BTreeSet<TargetId>) -> BTreeSet<TargetId> {
    let targets = &project.catalog().targets;
    let mut found = scope.clone();
    // An implicit constructor is in no scope, but a relation may belong to it.
    found.extend((0..targets.len()).filter(|id| targets[*id].implicit && project.is_selected(&targets[*id])));
    loop {
        let names: BTreeSet<&str> = found.iter().map(|id| targets[*id].name()).collect();
        let is_caller = |id: &TargetId| {
            let mentioned = targets[*id].mentions.iter().map(|name| covary_core::names::last_part(name));
            !found.contains(id)
                && !project.is_excluded(&targets[*id])
                && mentioned
                    .chain(targets[*id].callees.iter().map(String::as_str))
                    .any(|name| names.contains(name))
        };
        let callers: Vec<TargetId> = (0..targets.len()).filter(is_caller).collect();
        if callers.is_empty() {
            return found;
        }
        found.extend(callers);
    }
}
