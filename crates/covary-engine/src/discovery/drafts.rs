//! Sees to it that a law which one step of a command refutes is not saved, or held, by another.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::{Catalog, Fit, Input, Inputs, TargetId};
use covary_core::document::{CandidateStatus, Claim, Counterexample, Finding, RelationEntry};
use covary_core::domain::Domain;
use covary_core::evidence::from_json;
use covary_core::law::{Law, Spec, Trial, parse_call};
use covary_core::value::Value;

use crate::adequacy::Measurements;
use crate::examples::example_text;
use crate::project::Project;
use crate::relations::{self, Addition, Saved};
use crate::trials::{Checker, entries};

/// What discovery is about to add to the relation files.
pub struct Drafts<'a> {
    pub project: &'a Project<'a>,
    pub additions: Vec<Addition>,
    pub domains: &'a mut BTreeMap<TargetId, Domain>,
    pub findings: Vec<Finding>,
}

impl Drafts<'_> {
    /// The gate tries more inputs than `check`. Where it has refuted the claim of a saved relation that `held`, that
    /// relation meets the counterexample, which becomes an example if it fails.
    pub fn try_saved(
        &mut self,
        checker: &Checker,
        saved: &Saved,
        held: &BTreeSet<String>,
    ) -> Vec<RelationEntry> {
        let catalog = self.project.catalog();
        let mut refuted: BTreeMap<&str, Vec<&Claim>> = BTreeMap::new();
        for claim in self.findings.iter().map(|finding| &finding.entry.claim) {
            if claim.counterexample.is_some() {
                refuted.entry(&claim.target).or_default().push(claim);
            }
        }
        let inputs = |law: &Law| -> Vec<Vec<Value>> {
            let claims = refuted.get(&*catalog.targets[law.owner].id).into_iter().flatten();
            let alike = claims.filter(|claim| spec_of(claim).claim() == law.spec.claim());
            alike.filter_map(|claim| values_for(law, claim.counterexample.as_ref()?, catalog)).collect()
        };
        let reports =
            checker.check_on(saved, |law| if held.contains(&law.id()) { inputs(law) } else { vec![] });
        for checked in reports.iter().flat_map(|report| &report.checked) {
            if let Some(failure) = &checked.counterexample {
                self.add_example(checked.law.owner, failure);
            }
        }
        entries(reports)
    }

    /// Measures the adequacy of the files as they would be, until its search refutes nothing more. A new law that it
    /// refutes is withdrawn. The source input that refutes a saved relation which `held` becomes an example.
    pub fn try_search(&mut self, held: &BTreeSet<String>, measurements: &mut Measurements) {
        let project = self.project;
        let paste = |calls: &[_]| project.program.paste(calls);
        let mut standing = held.clone();
        let adding = self.additions.iter().filter(|addition| !addition.relations.is_empty());
        measurements.drafted.extend(adding.map(|addition| addition.target));
        loop {
            let ((files, ..), _) = relations::rehearse(project, &self.additions, self.domains);
            if files.relations.is_empty() || measurements.update(&files.vetted(project)).is_err() {
                return;
            }
            let mut has_changed = false;
            for checked in measurements.violations() {
                let id = checked.law.id();
                if self.withdraw(&id) {
                    has_changed = true;
                    for finding in self.findings.iter_mut().filter(|finding| admits(finding, &id)) {
                        finding.withdraw(checked, project.catalog(), &paste);
                    }
                } else if let Some(failure) = &checked.counterexample
                    && standing.remove(&id)
                {
                    has_changed |= self.add_example(checked.law.owner, failure);
                }
            }
            if !has_changed {
                return;
            }
        }
    }

    /// It says whether the law was about to be added.
    fn withdraw(&mut self, id: &str) -> bool {
        let mut was_there = false;
        for addition in &mut self.additions {
            was_there |= addition.relations.iter().any(|(own, _)| own == id);
            addition.relations.retain(|(own, _)| own != id);
        }
        was_there
    }

    /// It says whether the source input was added, which takes a target that is being discovered.
    fn add_example(&mut self, id: TargetId, failure: &Trial) -> bool {
        let addition = self.additions.iter().position(|addition| addition.target == id);
        let Some((place, example)) = addition.zip(self.example(id, failure)) else { return false };
        self.domains.entry(id).and_modify(|domain| domain.examples.push(example.clone()));
        self.additions[place].examples.push(example);
        true
    }

    /// The source input as a relation file will give it back, if it is new and fits the domain.
    fn example(&self, id: TargetId, failure: &Trial) -> Option<Input> {
        let catalog = self.project.catalog();
        let target = &catalog.targets[id];
        if target.policy.inputs == Inputs::Given {
            return None;
        }
        let domain = self.domains.get(&id)?;
        let input = target.without_defaults(&target.input_of(&failure.source_call.as_ref()?.call));
        let text = example_text(target, &input, catalog);
        let example = parse_call(&text, &target.module, target, catalog).ok()?;
        let fits = example.iter().enumerate().all(|(param, value)| {
            value
                .as_ref()
                .is_none_or(|value| domain.limit(target, param).admits(value, Fit::Argument, catalog))
        });
        (fits && !domain.examples.contains(&example)).then_some(example)
    }
}

fn admits(finding: &Finding, relation: &str) -> bool {
    let entry = &finding.entry;
    entry.status == CandidateStatus::Admitted && entry.relation().unwrap_or(&entry.claim.id) == relation
}

fn spec_of(claim: &Claim) -> Spec {
    let lets = claim.lets.iter().map(|(name, text)| (name.clone(), text.as_str().unwrap_or_default().into()));
    Spec { law: claim.law.clone(), lets: lets.collect(), ..Spec::default() }
}

/// The inputs that refuted the same claim, which may have given its variables other names.
fn values_for(law: &Law, counterexample: &Counterexample, catalog: &Catalog) -> Option<Vec<Value>> {
    let inputs = &counterexample.inputs;
    let by_name: Option<Vec<_>> = law.variables.iter().map(|variable| inputs.get(&variable.name)).collect();
    let values = by_name.unwrap_or_else(|| inputs.values().collect());
    if values.len() != law.variables.len() {
        return None;
    }
    values.into_iter().map(|json| from_json(json, &law.module, catalog)).collect()
}
