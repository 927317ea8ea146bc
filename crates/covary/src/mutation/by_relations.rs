//! Judges mutants by the saved relations, on the inputs that `check` would try.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use covary_core::generate::{Pool, Stream};
use covary_core::law::Owner;
use covary_core::mutation::{Fate, MutantRunner, Replay, Status};
use covary_core::names::short_id;
use covary_core::target::TargetId;
use serde::{Deserialize, Serialize};

use super::Subject;
use super::footprint::SavedFootprint;
use super::ledger::Ledger;
use crate::checking::Checking;
use crate::relations::{Relation, Saved, inputs_text};
use crate::session::Purpose;

/// What one target's relations made of the mutants that they reach.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Verdicts {
    /// By mutant id. `None` stands for one that an earlier target had killed already.
    fates: BTreeMap<String, Option<Fate>>,
    held: usize,
}

pub struct RelationResults {
    pub fates: BTreeMap<usize, Fate>,
    /// How many relations do not hold on the original, and so detect nothing.
    pub unusable: usize,
}

/// The error says why the relations could judge nothing.
pub fn by_relations(subject: &Subject, saved: &Saved, mutants: &[usize]) -> Result<RelationResults, String> {
    let session = subject.session;
    let project = subject.session.project;
    let inventory = subject.inventory();
    let catalog = project.catalog();
    let mut by_target: BTreeMap<TargetId, Vec<&Relation>> = BTreeMap::new();
    for relation in saved.relations.iter().filter(|relation| {
        relation.known.is_none() && !project.is_excluded(&catalog.targets[relation.law.owner])
    }) {
        by_target.entry(relation.law.owner).or_default().push(relation);
    }
    let footprint = SavedFootprint::open(project, "relations");
    let mut key = keys(subject, saved, &by_target);
    key.values_mut().for_each(|key| key.push_str(&footprint.epoch));
    let ledger = Ledger::<Verdicts>::open(&project.store, "relations", inventory);
    let numbers: BTreeMap<&str, usize> =
        mutants.iter().map(|mutant| (&*inventory.mutants[*mutant].entry.id, *mutant)).collect();
    // For each mutant, the first target known to give a wrong answer on it. Later targets need not try it.
    let killers: Vec<AtomicUsize> = inventory.mutants.iter().map(|_| AtomicUsize::new(usize::MAX)).collect();
    let note = |id: TargetId, mutant: usize, fate: &Fate| {
        if fate.status == Status::Killed && !fate.lost_evidence {
            killers[mutant].fetch_min(id, Ordering::Relaxed);
        }
    };
    let is_settled = |id: TargetId, mutant: usize| killers[mutant].load(Ordering::Relaxed) < id;

    let (mut all, mut earlier): (BTreeMap<TargetId, Verdicts>, BTreeMap<_, _>) = Default::default();
    for &id in by_target.keys() {
        let Some((stored, units)) = ledger.get(&catalog.targets[id].id, |_| key[&id].clone()) else {
            continue;
        };
        let current =
            || stored.fates.iter().filter_map(|(mutant, fate)| Some((*numbers.get(mutant.as_str())?, fate)));
        current().for_each(|(mutant, fate)| fate.iter().for_each(|fate| note(id, mutant, fate)));
        if current().all(|(mutant, fate)| fate.is_some() || is_settled(id, mutant)) {
            all.insert(id, stored.clone());
        } else {
            earlier.insert(id, (stored, units));
        }
    }
    let open: Vec<TargetId> = by_target.keys().copied().filter(|id| !all.contains_key(id)).collect();
    if !open.is_empty() {
        let schemata = subject.schemata()?;
        let checking =
            Checking::new(session, saved, open.iter().flat_map(|id| by_target[id].iter().copied()));
        let launches = [&schemata.launch, session.runtime.launch()];
        let judged = session.each_pair(
            "trying relations on mutants",
            Purpose::Check,
            launches,
            &open,
            |id, mutant_runner, plain| {
                let target = &catalog.targets[id];
                let relations = &by_target[&id];
                let domain = checking.domain(id, relations, plain);
                let pool = Pool::new(checking.world(), id, &domain, checking.budget.seed, Stream::Check);
                let laws = relations.iter().map(|relation| relation.law.clone()).collect();
                let replay = Replay::record(
                    laws,
                    &pool,
                    checking.budget.trials,
                    Owner { catalog, id, domain: &domain, gating: false },
                    mutant_runner,
                );
                let mut verdicts = Verdicts {
                    held: replay.held.iter().filter(|held| **held).count(),
                    ..Verdicts::default()
                };
                let mut units: BTreeSet<usize> = replay.units().clone();
                units.extend(earlier.get(&id).into_iter().flat_map(|(_, units)| units));
                // Whether its module can still be imported is something that every relation tests, so one is asked.
                let is_first =
                    by_target.keys().find(|other| catalog.targets[**other].file == target.file) == Some(&id);
                let stands_in = |mutant: usize| {
                    is_first
                        && inventory.mutants[mutant].entry.file == target.file
                        && replay.loads(inventory, mutant)
                };
                for &mutant in
                    mutants.iter().filter(|mutant| replay.reaches(inventory, **mutant) || stands_in(**mutant))
                {
                    let name = &inventory.mutants[mutant].entry.id;
                    let stored = earlier.get(&id).and_then(|(stored, _)| stored.fates.get(name)?.clone());
                    let fate = stored.or_else(|| {
                        (!is_settled(id, mutant)).then(|| {
                            let fate = replay.judge(inventory, mutant, mutant_runner);
                            units.extend(mutant_runner.entered());
                            fate
                        })
                    });
                    fate.iter().for_each(|fate| note(id, mutant, fate));
                    verdicts.fates.insert(name.clone(), fate);
                }
                if verdicts.held > 0
                    && !verdicts.fates.values().flatten().any(|fate| fate.status == Status::Error)
                {
                    footprint.extend(|footprint| session.add_reads_to(footprint));
                    ledger.put(&target.id, key[&id].clone(), units, &verdicts);
                }
                verdicts
            },
        );
        all.extend(open.into_iter().zip(judged));
    }
    let held: usize = all.values().map(|verdicts| verdicts.held).sum();
    if held == 0 {
        return Err("no saved relation holds on the code as it is".into());
    }
    let mut fates: BTreeMap<usize, Fate> =
        mutants.iter().map(|mutant| (*mutant, Fate::new(Status::NoCoverage))).collect();
    // An error outranks a miss, since the mutant might have been detected.
    let rank = |fate: &Fate| (fate.status.is_missed(), fate.status, fate.lost_evidence);
    for (name, fate) in all.into_values().flat_map(|verdicts| verdicts.fates) {
        if let (Some(best), Some(fate)) =
            (numbers.get(name.as_str()).and_then(|mutant| fates.get_mut(mutant)), fate)
            && rank(&fate) < rank(best)
        {
            *best = fate;
        }
    }
    Ok(RelationResults {
        fates,
        unusable: by_target.values().map(Vec::len).sum::<usize>().saturating_sub(held),
    })
}

/// For each target, what its verdicts rest on apart from the code that ran.
fn keys(
    subject: &Subject,
    saved: &Saved,
    by_target: &BTreeMap<TargetId, Vec<&Relation>>,
) -> BTreeMap<TargetId, String> {
    let project = subject.session.project;
    let catalog = subject.session.project.catalog();
    let settings = &project.settings;
    let domain = |id: &TargetId| saved.domains.get(id).map(|domain| inputs_text(*id, domain, catalog));
    let builds = |id: &&TargetId| catalog.targets[**id].builds().is_some() || catalog.targets[**id].mutates;
    let builders: Vec<_> = saved.domains.keys().filter(builds).map(domain).collect();
    let chosen = if subject.is_narrowed || project.is_narrowed() {
        subject.ids()
    } else {
        format!("{:?}", (&settings.operators, &settings.exclude))
    };
    let options = format!("{:?}", (settings.seed, settings.trials, settings.timeout, builders));
    let shared = short_id(&[&subject.calling_context(), &chosen, &options]);
    let key = |(id, relations): (&TargetId, &Vec<&Relation>)| {
        let target = &catalog.targets[*id];
        let laws = relations.iter().map(|relation| &relation.law);
        let others: Vec<_> = laws
            .clone()
            .flat_map(|law| &law.variables)
            .filter_map(|variable| domain(&variable.param?.0))
            .collect();
        let specs: Vec<_> = laws.map(|law| &law.spec).collect();
        (
            *id,
            short_id(&[
                &shared,
                &format!("{:?}", (specs, domain(id), others, &target.literals, project.is_confined(target))),
            ]),
        )
    };
    by_target.iter().map(key).collect()
}
