//! The smallest suite that serves every criterion, kept where `check` finds it.

use covary_core::adequacy::{
    CriterionCoverage, Evidence, GroupEntry, Source, SuiteEntry, lightest_suite, spread, tried,
};
use covary_core::evidence::to_json;
use covary_core::value::print::{Printer, expr};

use crate::counterexamples::{SUITE, SavedSuite};
use crate::project::Project;

/// Each group is a row of [`tried`], and a place among that row's groups.
pub fn smallest(
    project: &Project,
    evidence: &[Evidence],
    coverages: &[CriterionCoverage],
    weight: &dyn Fn(&Source) -> f64,
) -> Vec<(usize, usize)> {
    let options = &project.options.adequacy;
    let rows = tried(evidence);
    // The criteria with most requirements go first, since their groups serve the others too.
    let mut coverages: Vec<&CriterionCoverage> = coverages.iter().collect();
    coverages.sort_by_key(|coverage| std::cmp::Reverse(coverage.matrix.requirements));
    let suite = coverages.iter().fold(vec![], |suite, coverage| {
        lightest_suite(&coverage.matrix, options.k_for(coverage.criterion), options.reach, &suite, |row| {
            weight(rows[row].1)
        })
    });
    spread(&suite, |row| rows[row].1.groups.iter().map(|group| (rows[row].0.id, group.law)).collect())
}

pub fn build_suite(project: &Project, evidence: &[Evidence], coverages: &[CriterionCoverage]) -> SuiteEntry {
    let options = &project.options.adequacy;
    let rows = tried(evidence);
    let chosen = smallest(project, evidence, coverages, &|_| 1.0);
    let _turn = project.store.lock();
    let is_whole = !project.is_narrowed() && project.standing.is_alone;
    let mut saved: SavedSuite =
        if is_whole { SavedSuite::new() } else { project.store.load(SUITE).unwrap_or_default() };
    let is_renewed = |own: &&Evidence| project.is_selected(&project.catalog().targets[own.id]);
    evidence.iter().filter(is_renewed).flat_map(|own| &own.laws).for_each(|law| _ = saved.remove(&law.id()));
    let entry = |(row, place): (usize, usize)| {
        let (own, source) = rows[row];
        let group = &source.groups[place];
        let law = &own.laws[source.groups[place].law];
        let values = || law.variables.iter().map(|variable| variable.name.clone()).zip(&group.values);
        let texts = values().map(|(name, value)| (name, expr(value))).collect();
        let groups = saved.entry(law.id()).or_default();
        if !groups.contains(&texts) {
            groups.push(texts);
        }
        let name = |path: &str| project.catalog().name_in(&law.module, path);
        GroupEntry {
            input: source.call.clone(),
            relation: law.id(),
            inputs: values().map(|(variable, value)| (variable, to_json(value, &Printer(&name)))).collect(),
        }
    };
    let groups = chosen.into_iter().map(entry).collect();
    if let Err(error) = project.store.save(SUITE, &saved) {
        project.events.warn(format!(
            "the suite was not saved in .covary/, so `covary check` will not replay it: {error}"
        ));
    }
    SuiteEntry {
        reach: options.reach,
        out_of: rows.iter().map(|(_, source)| source.groups.len()).sum(),
        groups,
    }
}
