//! Runs a model's laws through the gate. Its verdicts are cached, since later prompts quote them and must not change.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::TargetId;
use covary_core::domain::{Domain, World};
use covary_core::gate::{Examination, Examined, Gate};
use covary_core::law::Law;
use covary_core::names::short_id;
use covary_core::profiling::Profile;
use covary_model::Examiner;
use covary_worker::{Purpose, Task};

use crate::mutants::MutantSet;
use crate::profiles::{Profiler, UNREPEATABLE};
use crate::relations::inputs_text;

pub struct GateExaminer<'a, 'b> {
    pub mutants: &'b MutantSet<'b>,
    pub profiler: &'b mut Profiler<'a>,
    /// The domains as they are saved or will be. Refusals that the laws come across are added to those that are not
    /// `settled` in a relation file.
    pub domains: &'b mut BTreeMap<TargetId, Domain>,
    pub settled: BTreeSet<TargetId>,
    /// What targets tried, that inference found to have effects.
    pub effects: BTreeMap<TargetId, String>,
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

    fn profile(&mut self, ids: &[TargetId]) {
        self.profiler.cover(ids, |_| true);
        for (id, domain) in &self.profiler.known.world.domains {
            self.domains.entry(*id).or_insert_with(|| domain.clone());
        }
    }

    /// The laws all have one owner.
    fn gate(&self, laws: &[Law], world: &World) -> Examination {
        let session = self.mutants.session;
        let project = session.project;
        let id = laws[0].owner;
        // `--allow` vouches for a target on generated inputs, and not for calls that a model makes up.
        let task = Task { confined: !project.settings.unconfined, ..session.task(id, Purpose::Explore) };
        let profile = Profile {
            domain: world.domains[&id].clone(),
            saved: self.settled.contains(&id),
            ..Profile::clone(&self.profiler.known.profiles[&id])
        };
        let paste = |calls: &[_]| project.program.paste(calls);
        let gate = Gate {
            world,
            id,
            profile: &profile,
            budget: project.gate_budget(id),
            room: laws.len(),
            saved: &[],
            paste: &paste,
        };
        gate.examine(laws, &mut *session.plain.lease(task))
    }

    /// What the verdicts depend on. Saving an admitted law does not change it.
    fn key(&self, laws: &[Law]) -> String {
        let project = self.mutants.session.project;
        let needs = laws.iter().flat_map(|law| self.needs(law)).collect::<BTreeSet<_>>();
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
            let key = self.key(laws);
            cache.get(&id, &key).unwrap_or_else(|| {
                let examination = self.gate(laws, &world);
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
