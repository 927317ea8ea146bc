//! The study on a project: one table of which group kills which mutant, and the suites that are judged by it.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::adequacy::{CriterionCoverage, Evidence, Kills, Matrix, Study, conduct, study_pool, tried};
use covary_core::catalog::TargetId;
use covary_core::law::Owner;
use covary_core::mutation::Groups;
use covary_language::Error;
use covary_worker::Purpose;

use crate::mutants::{MutantSet, Selection};
use crate::relations::Saved;
use crate::session::Session;

const MAX_MUTANTS: usize = 300;
/// With fewer held-out mutants than this, all take part.
const MIN_HELD_OUT: usize = 50;
const KS: [Option<usize>; 5] = [Some(1), Some(2), Some(3), Some(4), None];

pub fn study(
    session: &Session,
    saved: &Saved,
    evidence: &[Evidence],
    coverages: &[CriterionCoverage],
) -> Result<Study, Error> {
    let project = session.project;
    let seed = session.project.settings.seed;
    let set = MutantSet::list(session, Some(&Selection::new(project, None)?), false);
    let entry = |mutant: &usize| &set.inventory().mutants[*mutant].entry;
    let mut mutants = set.to_run()?;
    mutants.retain(|mutant| saved.equivalents.iter().all(|record| record.id != entry(mutant).id));
    let held_out = mutants.iter().filter(|mutant| entry(mutant).held_out).count() >= MIN_HELD_OUT;
    mutants.retain(|mutant| !held_out || entry(mutant).held_out);
    // Ids are hashes, so the lowest are a fair sample.
    mutants.sort_by_key(|mutant| &entry(mutant).id);
    mutants.truncate(MAX_MUTANTS);

    let (pool, sampled) = study_pool(coverages, seed);
    let (by_group, judged) = kill_matrix(&set, evidence, &pool, &mutants)?;
    if judged.is_empty() {
        return Err(Error::inconclusive("there is no mutant to study the suites by", None));
    }
    let kills = Kills { by_group, mutants: judged.len(), sampled };
    let pooled = |coverage: &CriterionCoverage| Matrix {
        requirements: coverage.matrix.requirements,
        rows: pool.iter().map(|row| coverage.matrix.rows[*row].clone()).collect(),
    };
    let matrices: Vec<_> = coverages.iter().map(|coverage| (coverage.criterion, pooled(coverage))).collect();
    let plans: Vec<_> =
        matrices.iter().flat_map(|(criterion, matrix)| KS.map(|k| (*criterion, matrix, k))).collect();
    let progress = project.events.progress("building suites", plans.len());
    let series = session.scheduler.map(&plans, |(criterion, matrix, k)| {
        progress.during(criterion.name(), || conduct(*criterion, matrix, *k, &kills, seed))
    });
    Ok(Study {
        mutants: judged.iter().map(|mutant| entry(mutant).id.clone()).collect(),
        held_out,
        left_out: mutants.len() - judged.len(),
        groups: kills.by_group.iter().map(Vec::len).sum(),
        ceiling: kills.by_group.iter().flatten().flatten().collect::<BTreeSet<_>>().len() as f64
            / judged.len() as f64,
        series: series.into_iter().flatten().collect(),
        plots: vec![],
    })
}

type ByGroup = Vec<Vec<Vec<u32>>>;

/// It also gives the mutants that every group could be judged on. The table numbers them by their places in that.
fn kill_matrix(
    set: &MutantSet,
    evidence: &[Evidence],
    pool: &[usize],
    mutants: &[usize],
) -> Result<(ByGroup, Vec<usize>), Error> {
    let _span = tracing::info_span!("kill matrix").entered();
    let session = set.session;
    let rows = tried(evidence);
    let built = set.built()?;
    // For each target, its groups: a place in the pool, and one among that input's groups.
    let mut by_target: BTreeMap<TargetId, Vec<(usize, usize)>> = BTreeMap::new();
    for (place, (own, source)) in pool.iter().map(|row| rows[*row]).enumerate() {
        by_target.entry(own.id).or_default().extend((0..source.groups.len()).map(|group| (place, group)));
    }
    let ids: Vec<TargetId> = by_target.keys().copied().collect();
    let results = session.each_target("trying groups on mutants", &ids, |id| {
        let mut caller = session.lease(&built.pool, id, Purpose::Check);
        let groups = &by_target[&id];
        let own = rows[pool[by_target[&id][0].0]].0;
        let trials = groups
            .iter()
            .map(|(place, group)| &rows[pool[*place]].1.groups[*group])
            .map(|group| (&own.laws[group.law], &group.values[..]));
        let owner = Owner { catalog: session.project.catalog(), id, domain: &own.domain, gating: false };
        let groups = Groups::record(trials.collect(), owner, &mut *caller)?;
        Some(
            mutants
                .iter()
                .map(|mutant| groups.killing(set.inventory(), *mutant, &mut *caller))
                .collect::<Vec<_>>(),
        )
    });
    let results: Vec<Vec<Option<Vec<usize>>>> = results
        .into_iter()
        .collect::<Option<_>>()
        .ok_or_else(|| Error::inconclusive("the code could not be loaded with its mutants", None))?;
    let judged: Vec<usize> =
        (0..mutants.len()).filter(|at| results.iter().all(|of_target| of_target[*at].is_some())).collect();
    let mut kills: ByGroup = pool.iter().map(|row| vec![vec![]; rows[*row].1.groups.len()]).collect();
    for (groups, of_target) in by_target.values().zip(&results) {
        for (at, number) in judged.iter().zip(0..) {
            of_target[*at]
                .iter()
                .flatten()
                .map(|trial| groups[*trial])
                .for_each(|(place, group)| kills[place][group].push(number));
        }
    }
    Ok((kills, judged.into_iter().map(|at| mutants[at]).collect()))
}
