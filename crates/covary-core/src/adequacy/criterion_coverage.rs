//! One criterion over a whole project: its requirements, its matrix, and what is missing.

use std::collections::{BTreeMap, BTreeSet};

use super::evidence::{Evidence, Source};
use super::feasibility::method;
use super::greedy::smallest_suite;
use super::matrix::{Matrix, Row, score};
use super::search::Probe;
use crate::catalog::{Catalog, Inputs, TargetId};
use crate::document::adequacy::{AdequacyEntry, Cause, Criterion, Gap, TargetAdequacy};
use crate::names::count;

struct Requirement {
    target: TargetId,
    line: u32,
    text: String,
}

pub struct CriterionCoverage<'a> {
    pub criterion: Criterion,
    /// Its rows are those of [`tried`].
    pub matrix: Matrix,
    requirements: Vec<Requirement>,
    evidence: &'a [Evidence],
    /// A row for each input that the search found.
    found: Matrix,
    refused: Vec<String>,
}

/// Every source input, with the evidence that it is part of.
pub fn tried(evidence: &[Evidence]) -> Vec<(&Evidence, &Source)> {
    evidence
        .iter()
        .flat_map(|of_target| of_target.sources.iter().map(move |source| (of_target, source)))
        .collect()
}

impl AdequacyEntry {
    /// All that a matrix alone can tell. `gap` describes an unmet requirement, given its best row.
    pub fn of(
        criterion: Criterion,
        matrix: &Matrix,
        k: usize,
        reach: Option<f64>,
        gap: impl Fn(usize, Option<usize>) -> Gap,
    ) -> Self {
        let best = matrix.best_rows();
        let levels = matrix.levels();
        let unmet = (0..matrix.requirements).filter(|requirement| levels[*requirement] < k);
        Self {
            criterion,
            k,
            score: score(levels.iter().copied(), k),
            requirements: matrix.requirements,
            unmet: unmet
                .map(|requirement| Gap {
                    relations: levels[requirement],
                    ..gap(requirement, best[requirement])
                })
                .collect(),
            coverage: score(levels.iter().copied(), 1),
            score_with_found_inputs: score(levels.iter().copied(), k),
            feasibility: method(Criterion::Matrix, 0),
            refused: vec![],
            groups: smallest_suite(matrix, k, reach, &[]).iter().sum(),
            targets: vec![],
            overlaps: vec![],
            distinct_outputs: false,
            fail_under: None,
            by_clock: false,
        }
    }
}

impl<'a> CriterionCoverage<'a> {
    /// The requirements are those of the `scope`. The inputs of any target can meet one that lies in its code.
    pub fn new(
        criterion: Criterion,
        evidence: &'a [Evidence],
        probes: &[Probe],
        scope: &BTreeSet<TargetId>,
        catalog: &Catalog,
    ) -> Self {
        let mut requirements = Vec::new();
        let mut refused = Vec::new();
        let mut number = |requirement| {
            requirements.push(requirement);
            requirements.len() as u32 - 1
        };
        let kind = Criterion::OF_CATEGORIES.iter().position(|other| *other == criterion);
        let of_probe = |probe: &Probe| {
            let target = probe.target.filter(|id| {
                kind.is_none()
                    && scope.contains(id)
                    && probe.outcome.is_some() == (criterion == Criterion::Branch)
            })?;
            let outcome = probe.outcome.as_ref().map(|outcome| format!(" {outcome}")).unwrap_or_default();
            Some(number(Requirement { target, line: probe.line, text: format!("`{}`{outcome}", probe.text) }))
        };
        let by_probe: Vec<Option<u32>> = probes.iter().map(of_probe).collect();
        let mut by_target: BTreeMap<TargetId, Vec<u32>> = BTreeMap::new();
        for (own, kind) in
            evidence.iter().filter(|own| scope.contains(&own.id)).filter_map(|own| Some((own, kind?)))
        {
            let target = &catalog.targets[own.id];
            by_target.insert(
                own.id,
                own.required[kind]
                    .iter()
                    .map(|text| number(Requirement { target: own.id, line: target.line, text: text.clone() }))
                    .collect(),
            );
            refused.extend(own.refused[kind].iter().map(|text| format!("{}: {text}", target.id)));
        }
        let matrix = |sources: fn(&Evidence) -> &Vec<Source>| {
            let row = |own: &Evidence, source: &Source| Row {
                satisfies: match kind.zip(by_target.get(&own.id)) {
                    Some((kind, numbers)) => {
                        source.satisfies[kind].iter().map(|place| numbers[*place as usize]).collect()
                    }
                    None => source.probes.iter().filter_map(|probe| *by_probe.get(*probe)?).collect(),
                },
                relations: source.groups.len(),
            };
            let rows =
                evidence.iter().flat_map(|own| sources(own).iter().map(move |source| row(own, source)));
            Matrix { requirements: requirements.len(), rows: rows.collect() }
        };
        Self {
            criterion,
            matrix: matrix(|own| &own.sources),
            found: matrix(|own| &own.found),
            requirements,
            evidence,
            refused,
        }
    }

    pub fn entry(&self, k: usize, reach: Option<f64>, catalog: &Catalog) -> AdequacyEntry {
        let tried = tried(self.evidence);
        let levels = self.matrix.levels();
        let better = self.found.best_rows();
        let found: Vec<(&Evidence, &Source)> =
            self.evidence.iter().flat_map(|own| own.found.iter().map(move |source| (own, source))).collect();
        // Where no relation can use it, the input of the requirement's own target is the most telling.
        let mut reaching: BTreeMap<usize, usize> = BTreeMap::new();
        for (place, row) in self.found.rows.iter().enumerate() {
            for requirement in row.satisfies.iter().map(|requirement| *requirement as usize) {
                let is_own = |place: usize| found[place].0.id == self.requirements[requirement].target;
                reaching
                    .entry(requirement)
                    .and_modify(|known| {
                        *known = if is_own(place) && !is_own(*known) { place } else { *known }
                    })
                    .or_insert(place);
            }
        }
        let relations: BTreeMap<TargetId, usize> =
            self.evidence.iter().map(|own| (own.id, own.relations)).collect();
        let gap = |number: usize, best: Option<usize>| {
            let Requirement { target, line, text } = &self.requirements[number];
            let best = best.map(|row| tried[row]);
            let closer = better[number]
                .map(|row| found[row])
                .filter(|(_, source)| source.groups.len() > levels[number]);
            let name = |own: &Evidence| &catalog.targets[own.id].id;
            let (cause, advice) = match (closer, best, reaching.get(&number).map(|row| found[*row])) {
                (Some((own, source)), ..) => {
                    let relations = count(source.groups.len(), "relation");
                    (
                        Cause::MissingInput,
                        format!("add {} to the examples of {}, for {relations}", source.call, name(own)),
                    )
                }
                (None, Some((own, source)), _) if source.groups.len() == own.relations => (
                    Cause::TooFewRelations,
                    format!("give {} {}", name(own), count(k - own.relations, "more relation")),
                ),
                (None, Some((own, _)), _) => (
                    Cause::RelationsDoNotApply,
                    format!(
                        "some relations of {} do not apply there; widen one, or write another",
                        name(own)
                    ),
                ),
                (None, None, Some((own, Source { call, obstacle: Some((cause, why)), .. }))) => match cause {
                    Cause::NoRelation => (*cause, format!("give {} a relation that holds", name(own))),
                    _ => (*cause, format!("{call} gets there, but {why}")),
                },
                _ if relations.get(target) == Some(&0) => {
                    (Cause::NoRelation, format!("give {} a relation that holds", catalog.targets[*target].id))
                }
                _ if catalog.targets[*target].policy.inputs == Inputs::Given => (
                    Cause::NotFound,
                    "no relation was tried on such a record; add one to the inputs, or declare categories with a constraint".into(),
                ),
                _ if self.criterion > Criterion::Branch => (
                    Cause::NotFound,
                    "the search found no such input; if there is none, declare categories with a constraint"
                        .into(),
                ),
                _ => (Cause::NotFound, "the search found no input that gets there".into()),
            };
            Gap {
                requirement: text.clone(),
                target: Some(catalog.targets[*target].id.clone()),
                file: Some(catalog.targets[*target].file.clone()),
                line: Some(*line),
                relations: 0,
                source_input: best.map(|(_, source)| source.call.clone()),
                cause: Some(cause),
                advice: Some(advice),
                found_input: closer.map(|(_, source)| source.call.clone()),
            }
        };
        let mut by_target: BTreeMap<TargetId, Vec<usize>> = BTreeMap::new();
        self.requirements
            .iter()
            .zip(&levels)
            .for_each(|(requirement, level)| by_target.entry(requirement.target).or_default().push(*level));
        let target = |(id, levels): (TargetId, Vec<usize>)| TargetAdequacy {
            target: catalog.targets[id].id.clone(),
            requirements: levels.len(),
            unmet: levels.iter().filter(|level| **level < k).count(),
            score: score(levels, k),
            relations: relations.get(&id).copied().unwrap_or(0),
        };
        AdequacyEntry {
            score_with_found_inputs: score(
                levels.iter().zip(self.found.levels()).map(|(now, found)| found.max(*now)),
                k,
            ),
            feasibility: method(
                self.criterion,
                self.evidence.iter().filter(|own| own.is_partly_framed).count(),
            ),
            refused: self.refused.clone(),
            overlaps: self.evidence.iter().flat_map(|own| own.overlaps.clone()).collect(),
            targets: by_target.into_iter().map(target).collect(),
            by_clock: self.evidence.iter().any(|own| own.by_clock),
            ..AdequacyEntry::of(self.criterion, &self.matrix, k, reach, gap)
        }
    }
}
