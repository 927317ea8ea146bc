//! The scores of a project, and the relations that they rest on.

use std::collections::BTreeSet;

use covary_core::adequacy::{AdequacyEntry, Criterion, CriterionCoverage, Evidence};
use covary_core::catalog::TargetId;
use covary_core::document::{Problem, RelationEntry};

use crate::project::Project;
use crate::session::ProbedCode;

pub struct Assessment<'a> {
    project: &'a Project<'a>,
    /// A program without source has none.
    probes: Option<&'a ProbedCode>,
    /// The targets whose requirements count.
    scope: BTreeSet<TargetId>,
    pub evidence: Vec<Evidence>,
    pub relations: Vec<RelationEntry>,
    pub warnings: Vec<Problem>,
    /// How many targets the budget did not reach. Scores would be too low without them.
    pub pending: usize,
}

impl<'a> Assessment<'a> {
    pub fn new(
        project: &'a Project<'a>,
        probes: Option<&'a ProbedCode>,
        results: Vec<(Vec<RelationEntry>, Evidence)>,
        pending: usize,
    ) -> Self {
        let catalog = project.catalog();
        let scope = BTreeSet::from_iter(project.selected());
        let (relations, evidence): (Vec<_>, Vec<Evidence>) = results.into_iter().unzip();
        let warnings = evidence.iter().filter(|own| scope.contains(&own.id)).flat_map(|own| {
            let target = &catalog.targets[own.id];
            let warning = |text| Problem {
                line: Some(target.line as usize),
                ..Problem::warning(&target.file, format!("{}: {text}", target.id))
            };
            own.warnings.iter().map(warning)
        });
        let warnings = probes.into_iter().flat_map(|own| own.problems.clone()).chain(warnings).collect();
        Self { project, probes, scope, relations: relations.concat(), warnings, evidence, pending }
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
