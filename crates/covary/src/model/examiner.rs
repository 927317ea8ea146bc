//! Runs a model's laws through the gate. Its verdicts are cached, since later prompts quote them and must not change.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::domain::{Domain, World};
use covary_core::gate::{Examination, Examined, Gate};
use covary_core::law::Law;
use covary_core::names::short_id;
use covary_core::profiling::Profile;
use covary_core::target::TargetId;
use covary_model::Examiner;
use covary_worker::{Task, Worker, parallel};

use crate::progress::Progress;
use crate::relations::inputs_text;
use crate::session::{Purpose, Session};
use crate::survey::{Survey, UNREPEATABLE};

pub struct Laboratory<'a, 'b> {
    pub session: &'a Session<'a>,
    pub survey: &'b mut Survey<'a>,
    /// The domains as they are saved or will be. Refusals that the laws come across are added to those that are not
    /// `settled` in a relation file.
    pub domains: &'b mut BTreeMap<TargetId, Domain>,
    pub settled: BTreeSet<TargetId>,
    /// What targets tried, that inference found to have effects.
    pub effects: BTreeMap<TargetId, String>,
    pub learned: Vec<(TargetId, String)>,
}

impl Laboratory<'_, '_> {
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
        let builders = self.survey.world.builders(types.chain(law.spec.given.iter().map(|(_, ty)| ty)));
        let catalog = self.survey.world.catalog;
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

    fn study(&mut self, ids: &[TargetId]) {
        self.survey.cover(ids, |_| true);
        for (id, domain) in &self.survey.world.domains {
            self.domains.entry(*id).or_insert_with(|| domain.clone());
        }
    }

    /// What the verdicts depend on. Saving an admitted law does not change it.
    fn key(&self, laws: &[Law]) -> String {
        let project = self.session.project;
        let needs = laws.iter().flat_map(|law| self.needs(law)).collect::<BTreeSet<_>>();
        let text = |id: &TargetId| {
            Some(inputs_text(
                *id,
                &Domain { refuses: vec![], ..self.domains.get(id)?.clone() },
                project.catalog(),
            ))
        };
        let settings = &project.settings;
        let context = (
            settings.gate_budget(),
            settings.timeout,
            settings.unconfined,
            settings.no_tests,
            settings.keep_recorded_text,
        );
        short_id(&[
            self.session.fingerprint(),
            &needs.iter().filter_map(text).collect::<String>(),
            &format!("{context:?}"),
        ])
    }
}

impl Examiner for Laboratory<'_, '_> {
    fn obstacle(&mut self, id: TargetId) -> Option<String> {
        if !self.survey.has_studied(id) {
            self.study(&[id]);
        }
        let why = match (self.survey.profiles.get(&id), self.effects.get(&id)) {
            (_, Some(effect)) => effect.clone(),
            (Some(profile), _) if profile.repeatable => return None,
            (Some(_), _) => UNREPEATABLE.into(),
            (None, _) => self.survey.entry(id).reason.unwrap_or("it is excluded".into()),
        };
        Some(format!("`{}` cannot be run: {why}", self.survey.world.target(id).id))
    }

    fn examine(&mut self, groups: &[Vec<Law>]) -> Vec<Vec<Examined>> {
        let needed: BTreeSet<TargetId> = groups
            .iter()
            .flatten()
            .flat_map(|law| self.needs(law))
            .filter(|id| !self.survey.has_studied(*id))
            .collect();
        if !needed.is_empty() {
            self.study(&Vec::from_iter(needed));
        }
        let session = self.session;
        let project = self.session.project;
        let catalog = self.session.project.catalog();
        let world = World { catalog, domains: self.domains.clone() };
        let progress = Progress::new("running the model's laws", groups.len());
        let examine = |worker: &mut Worker, laws: &Vec<Law>| {
            let (id, ids) = (laws[0].owner, laws.iter().map(Law::id).collect::<String>());
            let cache = format!("cache/examined/{}.json", short_id(&[&ids]));
            let key = self.key(laws);
            let cached = project.store.load::<(String, Examination)>(&cache);
            if let Some((_, examination)) =
                cached.filter(|(other, found)| *other == key && found.laws.len() == laws.len())
            {
                return examination;
            }
            // `--allow` vouches for a target on generated inputs, and not for calls that a model makes up.
            worker.begin(Task {
                confined: !project.settings.unconfined,
                ..session.task(&catalog.targets[id], Purpose::Explore)
            });
            let profile = Profile {
                domain: world.domains[&id].clone(),
                saved: self.settled.contains(&id),
                ..self.survey.profiles[&id].clone()
            };
            let paste = |calls: &[_]| session.project.code.paste(calls);
            let gate = Gate {
                world: &world,
                id,
                profile: &profile,
                budget: project.settings.gate_budget(),
                room: laws.len(),
                saved: &[],
                paste: &paste,
            };
            let examination = gate.examine(laws, worker);
            // Without the cache, the next run merely does this again.
            let _ = project.store.save(&cache, &(key, &examination));
            examination
        };
        let examinations = parallel(
            groups,
            project.settings.jobs,
            || Worker::new(session.runtime.launch()),
            |worker, laws| progress.during(&catalog.targets[laws[0].owner].id, || examine(worker, laws)),
        );
        for (laws, examination) in
            groups.iter().zip(&examinations).filter(|(laws, _)| !self.settled.contains(&laws[0].owner))
        {
            self.learned.extend(examination.refuses.iter().map(|refusal| (laws[0].owner, refusal.clone())));
        }
        examinations.into_iter().map(|examination| examination.laws).collect()
    }
}
