//! Judges mutants by the saved relations, on the inputs that `check` would try.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use covary_core::catalog::TargetId;
use covary_core::generate::{Pool, Stream};
use covary_core::law::Owner;
use covary_core::mutation::{Fate, Replay, Status};
use covary_core::names::short_id;
use covary_language::Error;
use covary_worker::Purpose;
use serde::{Deserialize, Serialize};

use crate::deadlines::Work;
use crate::mutants::{Built, MutantSet};
use crate::relations::{ByTarget, Saved};
use crate::trials::TrialInputs;

/// What one target's relations made of the mutants that they reach.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Verdicts {
    /// By mutant id. `None` stands for one that an earlier target had killed already, or that came too late.
    fates: BTreeMap<String, Option<Fate>>,
    held: usize,
}

pub struct RelationResults {
    pub fates: BTreeMap<usize, Fate>,
    /// How many relations do not hold on the original, and so detect nothing.
    pub unusable: usize,
}

struct RelationJudge<'a> {
    mutants: &'a MutantSet<'a>,
    /// The numbers of the mutants to judge, and the same by their ids.
    open: &'a [usize],
    numbers: BTreeMap<&'a str, usize>,
    by_target: ByTarget<'a>,
    /// For each mutant, the first target known to give a wrong answer on it. Later targets need not try it.
    killers: Vec<AtomicUsize>,
}

/// The error says why the relations could judge nothing.
pub fn by_relations(mutants: &MutantSet, saved: &Saved, open: &[usize]) -> Result<RelationResults, Error> {
    let _span = tracing::info_span!("relations").entered();
    let session = mutants.session;
    let project = session.project;
    let inventory = mutants.inventory();
    let judge = RelationJudge {
        mutants,
        open,
        numbers: open.iter().map(|mutant| (&*inventory.mutants[*mutant].entry.id, *mutant)).collect(),
        by_target: saved.by_target(|own| {
            own.known.is_none()
                && own.law.spec.max_rate.is_none()
                && !project.is_excluded(project.target(own.law.owner))
        }),
        killers: inventory.mutants.iter().map(|_| AtomicUsize::new(usize::MAX)).collect(),
    };
    let keys = judge.keys(saved);
    let cache = mutants.cache("mutants/relations");
    let mut all = BTreeMap::new();
    let mut partial = BTreeMap::new();
    for (&id, key) in &keys {
        match cache.get_with(&project.target(id).id, |_| key.clone()) {
            Some((stored, _)) if judge.recall(id, &stored) => _ = all.insert(id, stored),
            other => _ = partial.insert(id, other.unwrap_or_default()),
        }
    }
    if !partial.is_empty() && judge.is_late() {
        return Ok(judge.all_pending());
    }
    if !partial.is_empty() {
        let built = session.scheduler.alone(|| mutants.built())?;
        let mut lacking = judge.by_target.clone();
        lacking.retain(|id, _| partial.contains_key(id));
        let inputs = TrialInputs::new(session, saved, &lacking);
        let ids = Vec::from_iter(partial.keys().copied());
        let judged = session.each_target("trying relations on mutants", &ids, |id| {
            if judge.is_late() {
                return None;
            }
            let (stored, stored_units) = &partial[&id];
            let (verdicts, mut units) = judge.judge(id, &inputs, built, stored);
            if verdicts.held > 0 && verdicts.fates.values().flatten().all(|fate| fate.status != Status::Error)
            {
                units.extend(stored_units);
                session.save_footprint();
                cache.put(&project.target(id).id, &[&keys[&id]], units, &verdicts);
            }
            judge.recall(id, &verdicts).then_some(verdicts)
        });
        let Some(judged) = judged.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(judge.all_pending());
        };
        all.extend(ids.into_iter().zip(judged));
    }
    judge.conclude(all.into_values().collect())
}

impl RelationJudge<'_> {
    fn is_late(&self) -> bool {
        self.mutants.session.deadlines.is_late_for(Work::Mutants)
    }

    /// Any target that was not finished might detect any mutant. The cache has the rest for the next command.
    fn all_pending(&self) -> RelationResults {
        RelationResults {
            fates: self.open.iter().map(|mutant| (*mutant, Fate::new(Status::Pending))).collect(),
            unusable: 0,
        }
    }

    fn note(&self, id: TargetId, mutant: usize, fate: Option<&Fate>) {
        if fate.is_some_and(|fate| fate.status == Status::Killed && !fate.lost_evidence) {
            self.killers[mutant].fetch_min(id, Ordering::Relaxed);
        }
    }

    fn is_settled_before(&self, id: TargetId, mutant: usize) -> bool {
        self.killers[mutant].load(Ordering::Relaxed) < id
    }

    /// Takes in a target's verdicts, and says whether they leave nothing to try.
    fn recall(&self, id: TargetId, stored: &Verdicts) -> bool {
        let current =
            || stored.fates.iter().filter_map(|(name, fate)| Some((*self.numbers.get(name.as_str())?, fate)));
        current().for_each(|(mutant, fate)| self.note(id, mutant, fate.as_ref()));
        current().all(|(mutant, fate)| fate.is_some() || self.is_settled_before(id, mutant))
    }

    /// The step for one target. It also gives the units that ran.
    fn judge(
        &self,
        id: TargetId,
        inputs: &TrialInputs,
        built: &Built,
        stored: &Verdicts,
    ) -> (Verdicts, BTreeSet<usize>) {
        let session = self.mutants.session;
        let catalog = session.project.catalog();
        let inventory = self.mutants.inventory();
        let relations = &self.by_target[&id];
        let domain = inputs.domain(id, relations, &mut *session.lease(&session.plain, id, Purpose::Check));
        let pool = Pool::new(&inputs.world, id, &domain, inputs.budget.seed, Stream::Check);
        let laws = relations.iter().map(|relation| relation.law.clone()).collect();
        let owner = Owner { catalog, id, domain: &domain, gating: false };
        let mut caller = session.lease(&built.pool, id, Purpose::Check);
        let replay = Replay::record(laws, &pool, inputs.budget.trials, owner, &mut *caller);
        let mut verdicts =
            Verdicts { held: replay.held.iter().filter(|held| **held).count(), ..Verdicts::default() };
        let mut units = replay.units().clone();
        // Whether its module can still be imported is something that every relation tests, so one is asked.
        let file = &catalog.targets[id].file;
        let is_first =
            self.by_target.keys().find(|other| catalog.targets[**other].file == *file) == Some(&id);
        for &mutant in self.open {
            let entry = &inventory.mutants[mutant].entry;
            let stands_in = is_first && entry.file == *file && replay.loads(inventory, mutant);
            if !stands_in && !replay.reaches(inventory, mutant) {
                continue;
            }
            let mut fate = stored.fates.get(&entry.id).cloned().flatten();
            if fate.is_none() && !self.is_settled_before(id, mutant) && !self.is_late() {
                fate = Some(replay.judge(inventory, mutant, &mut *caller));
                units.extend(caller.entered());
            }
            self.note(id, mutant, fate.as_ref());
            verdicts.fates.insert(entry.id.clone(), fate);
        }
        (verdicts, units)
    }

    fn conclude(&self, all: Vec<Verdicts>) -> Result<RelationResults, Error> {
        let held: usize = all.iter().map(|verdicts| verdicts.held).sum();
        if held == 0 {
            return Err(Error::inconclusive(
                "no saved relation holds on the code as it is",
                Some("`covary check` says why"),
            ));
        }
        let mut fates: BTreeMap<usize, Fate> =
            self.open.iter().map(|mutant| (*mutant, Fate::new(Status::NoCoverage))).collect();
        // An error outranks a miss, since the mutant might have been detected.
        let rank = |fate: &Fate| (fate.status.is_missed(), fate.status, fate.lost_evidence);
        for (name, fate) in all.into_iter().flat_map(|verdicts| verdicts.fates) {
            if let Some(fate) = fate
                && let Some(best) = self.numbers.get(name.as_str()).and_then(|mutant| fates.get_mut(mutant))
                && rank(&fate) < rank(best)
            {
                *best = fate;
            }
        }
        Ok(RelationResults {
            fates,
            unusable: self.by_target.values().map(Vec::len).sum::<usize>().saturating_sub(held),
        })
    }

    /// For each target, what its verdicts rest on apart from the code that ran.
    fn keys(&self, saved: &Saved) -> BTreeMap<TargetId, String> {
        let mutants = self.mutants;
        let project = mutants.session.project;
        let settings = project.settings;
        let chosen = if mutants.is_narrowed || project.is_narrowed() || project.options.shard.is_some() {
            mutants.digest(mutants.chosen.iter().copied())
        } else {
            format!("{:?}", (&settings.operators, &settings.exclude))
        };
        let options = format!("{:?}", (settings.seed, settings.trials, settings.timeout));
        let shared = short_id(&[&mutants.calling_context(), &chosen, &options]);
        let mut keys = saved.digests(&self.by_target, project.catalog());
        for (id, key) in &mut keys {
            let target = project.target(*id);
            *key =
                short_id(&[&shared, key, &format!("{:?}", (&target.literals, project.is_confined(target)))]);
        }
        keys
    }
}
