//! Runs a model's laws through the gate. Its verdicts are cached, since later prompts quote them and must not change.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::{Input, TargetId};
use covary_core::document::Finding;
use covary_core::domain::{Domain, World};
use covary_core::gate::{Examination, Examined, Gate};
use covary_core::law::Law;
use covary_core::names::short_id;
use covary_core::profiling::Profile;
use covary_core::runner::Runner;
use covary_core::value::fingerprint;
use covary_model::{Examiner, Facts};
use covary_worker::{Purpose, Task};

use crate::mutants::MutantSet;
use crate::pool::WorkerPool;
use crate::profiles::{Profiler, UNREPEATABLE};
use crate::relations::{Saved, inputs_text};

pub struct GateExaminer<'a, 'b> {
    pub mutants: &'b MutantSet<'b>,
    pub profiler: &'b mut Profiler<'a>,
    /// The domains as they are saved or will be. Refusals that the laws come across are added to those that are not
    /// `settled` in a relation file.
    pub domains: &'b mut BTreeMap<TargetId, Domain>,
    pub settled: BTreeSet<TargetId>,
    /// What targets tried, that inference found to have effects.
    pub effects: BTreeMap<TargetId, String>,
    pub saved: &'b Saved,
    /// Mutants that the inferred laws do not detect, as diffs.
    pub missed: BTreeMap<TargetId, Vec<String>>,
    /// The model's inputs that were accepted.
    pub offered: BTreeMap<TargetId, Vec<Input>>,
    pub learned: Vec<(TargetId, String)>,
}

impl GateExaminer<'_, '_> {
    /// The targets whose domains the law draws from.
    pub fn needs(&self, law: &Law) -> Vec<TargetId> {
        let lenders = law
            .variables
            .iter()
            .filter(|variable| variable.given.is_none())
            .filter_map(|variable| Some(variable.param?.0));
        let direct: BTreeSet<TargetId> = lenders.chain([law.owner]).collect();
        let types = direct
            .iter()
            .filter_map(|id| self.domains.get(id))
            .flat_map(|domain| domain.types.iter().flatten());
        let builders =
            self.profiler.known.world.builders(types.chain(law.spec.given.iter().map(|(_, ty)| ty)));
        let catalog = self.profiler.known.world.catalog;
        direct.iter().copied().chain(builders).filter(|id| !catalog.targets[*id].file.is_empty()).collect()
    }

    /// Adds what was learned to the domains. That waits until the end, so that no verdict depends on an earlier one.
    pub fn finish(&mut self) {
        for (id, refusal) in std::mem::take(&mut self.learned) {
            if let Some(domain) =
                self.domains.get_mut(&id).filter(|domain| !domain.refuses.contains(&refusal))
            {
                domain.refuses.push(refusal);
            }
        }
    }

    pub(super) fn profile(&mut self, ids: &[TargetId]) {
        self.profiler.cover(ids, |_| true);
        for (id, domain) in &self.profiler.known.world.domains {
            self.domains.entry(*id).or_insert_with(|| domain.clone());
        }
    }

    pub(super) fn with_gate<T>(
        &self,
        id: TargetId,
        world: &World,
        pool: &WorkerPool,
        work: impl FnOnce(&Gate, &mut dyn Runner) -> T,
    ) -> T {
        let project = self.mutants.session.project;
        let mut profile = Profile {
            domain: world.domains[&id].clone(),
            saved: self.settled.contains(&id),
            ..Profile::clone(&self.profiler.known.profiles[&id])
        };
        let offered = self.offered.get(&id).into_iter().flatten();
        profile.recorded.extend(offered.clone().cloned());
        profile.searched.extend(offered.cloned());
        let paste = |calls: &[_]| project.program.paste(calls);
        let saved = self.saved.claims(id, world.catalog);
        let gate = Gate {
            world,
            id,
            profile: &profile,
            budget: project.gate_budget(id),
            room: 0,
            saved: &saved,
            paste: &paste,
        };
        work(&gate, &mut *pool.lease(self.task(id)))
    }

    /// `--allow` vouches for a target on generated inputs, and not for calls that a model makes up.
    pub(super) fn task(&self, id: TargetId) -> Task {
        let session = self.mutants.session;
        Task { confined: !session.project.settings.unconfined, ..session.task(id, Purpose::Explore) }
    }

    /// What the verdicts depend on. Saving an admitted law does not change it.
    pub(super) fn key(&self, needs: BTreeSet<TargetId>) -> String {
        let project = self.mutants.session.project;
        let offered = fingerprint(&Vec::from_iter(needs.iter().map(|id| self.offered.get(id))));
        let text = |id: &TargetId| {
            Some(inputs_text(
                *id,
                &Domain { refuses: vec![], crashes: vec![], ..self.domains.get(id)?.clone() },
                project.catalog(),
            ))
        };
        let settings = project.settings;
        let context = (
            settings.seed,
            settings.trials,
            settings.timeout,
            settings.unconfined,
            settings.no_tests,
            settings.keep_recorded_text,
            offered,
        );
        short_id(&[
            &self.mutants.calling_context(),
            &self.mutants.all_units(),
            &needs.iter().filter_map(text).collect::<String>(),
            &format!("{context:?}"),
        ])
    }
}

impl Examiner for GateExaminer<'_, '_> {
    fn obstacle(&mut self, id: TargetId) -> Option<String> {
        if !self.profiler.known.has(id) {
            self.profile(&[id]);
        }
        let why = match (self.profiler.known.profiles.get(&id), self.effects.get(&id)) {
            (_, Some(effect)) => effect.clone(),
            (Some(profile), _) if profile.repeatable => return None,
            (Some(_), _) => UNREPEATABLE.into(),
            (None, _) => self.profiler.known.entry(id).reason.unwrap_or("it is excluded".into()),
        };
        Some(format!("`{}` cannot be run: {why}", self.profiler.known.world.target(id).id))
    }

    fn facts(&mut self, id: TargetId) -> Option<Facts> {
        (self.obstacle(id).is_none() || self.awaits_inputs(id)).then(|| self.pinned_facts(id))
    }

    fn offer(&mut self, inputs: &[(TargetId, Vec<Input>)]) -> Vec<Finding> {
        self.take_up(inputs)
    }

    fn examine(&mut self, groups: &[Vec<Law>]) -> Vec<Vec<Examined>> {
        let needed: BTreeSet<TargetId> = groups
            .iter()
            .flatten()
            .flat_map(|law| self.needs(law))
            .filter(|id| !self.profiler.known.has(*id))
            .collect();
        if !needed.is_empty() {
            self.profile(&Vec::from_iter(needed));
        }
        let session = self.mutants.session;
        let catalog = session.project.catalog();
        let world = World { catalog, domains: self.domains.clone() };
        let cache = self.mutants.cache("examined");
        let progress = session.project.events.progress("running the model's laws", groups.len());
        let examine = |laws: &[Law]| {
            let id = short_id(&[&laws.iter().map(Law::id).collect::<String>()]);
            let key = self.key(laws.iter().flat_map(|law| self.needs(law)).collect());
            cache.get(&id, &key).unwrap_or_else(|| {
                let examination: Examination =
                    self.with_gate(laws[0].owner, &world, &session.plain, |gate, runner| {
                        gate.examine(laws, runner)
                    });
                session.save_footprint();
                cache.put(&id, &[&key], [], &examination);
                examination
            })
        };
        let examinations = session
            .scheduler
            .map(groups, |laws| progress.during(&catalog.targets[laws[0].owner].id, || examine(laws)));
        for (laws, examination) in
            groups.iter().zip(&examinations).filter(|(laws, _)| !self.settled.contains(&laws[0].owner))
        {
            self.learned.extend(examination.refuses.iter().map(|refusal| (laws[0].owner, refusal.clone())));
        }
        examinations.into_iter().map(|examination| examination.laws).collect()
    }
}
