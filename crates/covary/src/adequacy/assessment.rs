//! The scores of a project, and the relations that they rest on.

use std::collections::BTreeSet;

use covary_core::adequacy::{AdequacyEntry, Criterion, CriterionCoverage, Evidence};
use covary_core::document::{Problem, RelationEntry};
use covary_core::target::TargetId;

use super::Measurements;
use crate::exit::Failure;
use crate::language::Probes;
use crate::project::Project;
use crate::relations::Saved;
use crate::session::Session;

pub struct Assessment<'a> {
    project: &'a Project,
    /// Black boxes have none.
    probes: Option<&'a Probes>,
    /// The targets whose requirements count.
    scope: BTreeSet<TargetId>,
    pub evidence: Vec<Evidence>,
    pub relations: Vec<RelationEntry>,
    pub warnings: Vec<Problem>,
}

pub fn assess<'a>(session: &'a Session<'a>, saved: &Saved) -> Result<Assessment<'a>, Failure> {
    Measurements::default().conclude(session, saved)
}

impl<'a> Assessment<'a> {
    pub fn new(
        project: &'a Project,
        probes: Option<&'a Probes>,
        scope: BTreeSet<TargetId>,
        results: Vec<(Vec<RelationEntry>, Evidence)>,
    ) -> Self {
        let catalog = project.catalog();
        let (relations, evidence): (Vec<_>, Vec<Evidence>) = results.into_iter().unzip();
        let warnings = evidence.iter().filter(|own| scope.contains(&own.id)).flat_map(|own| {
            let target = &catalog.targets[own.id];
            let warning = |text| Problem {
                line: Some(target.line as usize),
                fatal: false,
                ..Problem::new(&target.file, format!("{}: {text}", target.id))
            };
            own.warnings.iter().map(warning)
        });
        let warnings = probes.into_iter().flat_map(|own| own.problems.clone()).chain(warnings).collect();
        Self { project, probes, scope, relations: relations.concat(), warnings, evidence }
    }

    pub fn coverages(&self) -> Vec<CriterionCoverage<'_>> {
        let asked = &self.project.options.adequacy.criterion;
        let criteria =
            Criterion::ALL.into_iter().filter(|criterion| asked.is_empty() || asked.contains(criterion));
        criteria
            .filter(|criterion| self.probes.is_some() || !criterion.needs_source())
            .map(|criterion| {
                CriterionCoverage::new(
                    criterion,
                    &self.evidence,
                    self.probes.map_or(&[], |own| &own.probes),
                    &self.scope,
                    self.project.catalog(),
                )
            })
            .collect()
    }

    pub fn entries(&self, coverages: &[CriterionCoverage]) -> Vec<AdequacyEntry> {
        let options = &self.project.options.adequacy;
        coverages
            .iter()
            .map(|coverage| {
                options.stamp(coverage.entry(
                    options.k_for(coverage.criterion),
                    options.reach,
                    self.project.catalog(),
                ))
            })
            .collect()
    }
}
