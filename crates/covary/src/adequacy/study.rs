//! The study on a project: one table of which group kills which mutant, and the suites that are judged by it.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::adequacy::{CriterionCoverage, Evidence, Kills, Matrix, Study, conduct, study_pool, tried};
use covary_core::law::Owner;
use covary_core::mutation::Groups;
use covary_core::target::TargetId;
use covary_worker::parallel;

use crate::exit::Failure;
use crate::mutation::{Selection, Subject};
use crate::progress::{Progress, timed, warn};
use crate::relations::Saved;
use crate::session::{Purpose, Session};

const MAX_MUTANTS: usize = 300;
/// With fewer held-out mutants than this, all take part.
const MIN_HELD_OUT: usize = 50;
const KS: [Option<usize>; 5] = [Some(1), Some(2), Some(3), Some(4), None];

pub fn study(
    session: &Session,
    saved: &Saved,
    evidence: &[Evidence],
    coverages: &[CriterionCoverage],
) -> Result<Study, Failure> {
    let project = session.project;
    let seed = session.project.settings.seed;
    let subject = Subject::selected(session, &Selection::new(project, None)?);
    let settled = subject.settled().map_err(|why| Failure::inconclusive(why, None))?;
    let entry = |mutant: &usize| &subject.inventory().mutants[*mutant].entry;
    let is_real = |mutant: &usize| {
        !settled.contains_key(mutant) && saved.equivalents.iter().all(|record| record.id != entry(mutant).id)
    };
    let mut mutants: Vec<usize> = (0..subject.inventory().mutants.len()).filter(is_real).collect();
    let held_out = mutants.iter().filter(|mutant| entry(mutant).held_out).count() >= MIN_HELD_OUT;
    mutants.retain(|mutant| !held_out || entry(mutant).held_out);
    // Ids are hashes, so the lowest are a fair sample.
    mutants.sort_by_key(|mutant| &entry(mutant).id);
    mutants.truncate(MAX_MUTANTS);

    let (pool, sampled) = study_pool(coverages, seed);
    let (by_group, judged) = timed("kill matrix", || kill_matrix(&subject, evidence, &pool, &mutants))?;
    if judged.is_empty() {
        return Err(Failure::inconclusive("there is no mutant to study the suites by", None));
    }
    let kills = Kills { by_group, mutants: judged.len(), sampled };
    let pooled = |coverage: &CriterionCoverage| Matrix {
        requirements: coverage.matrix.requirements,
        rows: pool.iter().map(|row| coverage.matrix.rows[*row].clone()).collect(),
    };
    let matrices: Vec<_> = coverages.iter().map(|coverage| (coverage.criterion, pooled(coverage))).collect();
    let plans: Vec<_> =
        matrices.iter().flat_map(|(criterion, matrix)| KS.map(|k| (*criterion, matrix, k))).collect();
    let progress = Progress::new("building suites", plans.len());
    let series = parallel(
        &plans,
        project.settings.jobs,
        || (),
        |(), (criterion, matrix, k)| {
            progress.during(criterion.name(), || conduct(*criterion, matrix, *k, &kills, seed))
        },
    );
    let mut study = Study {
        mutants: judged.iter().map(|mutant| entry(mutant).id.clone()).collect(),
        held_out,
        left_out: mutants.len() - judged.len(),
        groups: kills.by_group.iter().map(Vec::len).sum(),
        ceiling: kills.by_group.iter().flatten().flatten().collect::<BTreeSet<_>>().len() as f64
            / judged.len() as f64,
        series: series.into_iter().flatten().collect(),
        plots: vec![],
    };
    for (name, svg) in covary_report::plots(&study) {
        match project.store.save_text(&format!("study/{name}"), &svg) {
            Ok(path) => study.plots.push(path),
            Err(error) => warn(format!("the plot {name} was not saved: {error}")),
        }
    }
    Ok(study)
}

type ByGroup = Vec<Vec<Vec<u32>>>;

/// It also gives the mutants that every group could be judged on. The table numbers them by their places in that.
fn kill_matrix(
    subject: &Subject,
    evidence: &[Evidence],
    pool: &[usize],
    mutants: &[usize],
) -> Result<(ByGroup, Vec<usize>), Failure> {
    let session = subject.session;
    let rows = tried(evidence);
    let launch = &subject.schemata().map_err(|why| Failure::inconclusive(why, None))?.launch;
    // For each target, its groups: a place in the pool, and one among that input's groups.
    let mut by_target: BTreeMap<TargetId, Vec<(usize, usize)>> = BTreeMap::new();
    for (place, (own, source)) in pool.iter().map(|row| rows[*row]).enumerate() {
        by_target.entry(own.id).or_default().extend((0..source.groups.len()).map(|group| (place, group)));
    }
    let ids: Vec<TargetId> = by_target.keys().copied().collect();
    let results = session.each_pair(
        "trying groups on mutants",
        Purpose::Check,
        [launch; 2],
        &ids,
        |id, mutant_runner, _| {
            let groups = &by_target[&id];
            let own = rows[pool[by_target[&id][0].0]].0;
            let trials = groups
                .iter()
                .map(|(place, group)| &rows[pool[*place]].1.groups[*group])
                .map(|group| (&own.laws[group.law], &group.values[..]));
            let owner = Owner { catalog: session.project.catalog(), id, domain: &own.domain, gating: false };
            let groups = Groups::record(trials.collect(), owner, mutant_runner)?;
            Some(
                mutants
                    .iter()
                    .map(|mutant| groups.killing(subject.inventory(), *mutant, mutant_runner))
                    .collect::<Vec<_>>(),
            )
        },
    );
    let results: Vec<Vec<Option<Vec<usize>>>> = results
        .into_iter()
        .collect::<Option<_>>()
        .ok_or_else(|| Failure::inconclusive("the code could not be loaded with its mutants", None))?;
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
