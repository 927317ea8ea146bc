//! The step that infers and gates the laws of one target, unless the cache has that already.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Once};

use covary_core::catalog::{Audience, Catalog, Input, Inputs, TargetId, Type};
use covary_core::discovery::{Discovery, Probed, discover};
use covary_core::document::records::FieldEntry;
use covary_core::document::{Finding, Reach};
use covary_core::domain::Domain;
use covary_core::gate::{Gate, Steering};
use covary_core::law::parse_call;
use covary_core::names::identifiers;
use covary_core::names::short_id;
use covary_core::value::{Call, Outcome};
use covary_language::{Error, Examples};
use covary_worker::Purpose;
use serde::{Deserialize, Serialize};

use super::sampler::Sampler;
use crate::cache::Cache;
use crate::call_graph::CallGraph;
use crate::examples::example_text;
use crate::mutants::MutantSet;
use crate::profiles::{Profiled, builders_text};
use crate::relations::{Addition, Saved, inputs_text, relation_text};

/// What inference found for one target. It is kept at once, so that an interrupted run resumes.
#[derive(Serialize, Deserialize)]
pub struct Inferred {
    /// The id and the text of each law to save.
    pub relations: Vec<(String, String)>,
    /// The ids of the targets whose domains those draw from.
    needs: Vec<String>,
    pub refuses: Vec<String>,
    pub crashes: Vec<String>,
    pub lists_refusals: bool,
    /// Calls that were found to reach new code or to expose a mutant.
    examples: Vec<String>,
    /// If its code was searched, every call that reached a new part of it.
    pioneers: Option<Vec<String>>,
    pub candidates: Vec<Finding>,
    pub missed: Vec<String>,
    pub reach: Option<Reach>,
    pub effect: Option<String>,
    pub by_clock: bool,
    pub fields: Vec<FieldEntry>,
    pub unsteady: Vec<String>,
    pub obstacle: Option<String>,
    /// The key that it answers to while its laws are not saved. That stands for all the code, so that no law is saved
    /// on the strength of other code than there is. Once they are, `check` watches over them.
    unsaved_key: String,
    #[serde(skip)]
    units: Vec<usize>,
}

type Claims = Vec<(String, bool)>;

pub struct Inference<'a> {
    mutants: &'a MutantSet<'a>,
    saved: &'a Saved,
    graph: CallGraph<'a>,
    /// By the id of a target.
    units: HashMap<&'a str, Vec<usize>>,
    /// A digest of each target's example inputs.
    examples: BTreeMap<TargetId, String>,
    context: String,
    all_units: String,
    /// Done once probes or mutants have failed to compile. Results are not kept then, since the next build may not fail.
    lack: Once,
}

impl<'a> Inference<'a> {
    pub fn new(mutants: &'a MutantSet<'a>, saved: &'a Saved, examples: &Examples) -> Self {
        let catalog = mutants.session.project.catalog();
        let digest = |(id, inputs): (&TargetId, &Vec<Input>)| {
            let texts = inputs.iter().map(|input| example_text(&catalog.targets[*id], input, catalog));
            (*id, short_id(&[&texts.collect::<String>()]))
        };
        Self {
            mutants,
            saved,
            graph: CallGraph::new(catalog),
            units: mutants.units_by_target(),
            examples: examples.iter().map(digest).collect(),
            context: mutants.calling_context(),
            all_units: mutants.all_units(),
            lack: Once::new(),
        }
    }

    /// The lower, the sooner: changed code, then what is new, and last what the cache will answer for. Within those,
    /// what a package offers comes first, then targets that need no objects, and then those of small modules, which cost least to profile.
    pub fn urgency(&self, id: TargetId) -> (u8, Audience, bool, usize) {
        let project = self.mutants.session.project;
        let target = project.target(id);
        let stage = match self.cache(id).has_current_units(&target.id) {
            Some(false) => 0,
            None => 1,
            Some(true) => 2,
        };
        let takes_objects =
            target.params.iter().any(|param| param.ty.mentions(&|ty| matches!(ty, Type::Object(_))));
        (stage, target.audience, takes_objects, project.catalog().modules[&target.module].targets.len())
    }

    pub fn recall(&self, id: TargetId, known: &Profiled) -> Option<Inferred> {
        let key =
            self.key(known, id, &known.profiles[&id].domain, &self.saved.claims(id, known.world.catalog));
        let cache = self.cache(id);
        let lookup = |key: &String| cache.get_with(&known.world.target(id).id, |_| key.clone());
        let (cached, units) = [short_id(&[&key, &self.all_units]), key].iter().find_map(lookup)?;
        Some(Inferred { units, ..cached })
    }

    pub fn infer(&self, id: TargetId, known: &Profiled) -> Inferred {
        if let Some(cached) = self.recall(id, known) {
            return cached;
        }
        let project = self.mutants.session.project;
        let catalog = project.catalog();
        let target = project.target(id);
        let world = &known.world;
        let domain = &known.profiles[&id].domain;
        let mut claims = self.saved.claims(id, catalog);
        let key = self.key(known, id, domain, &claims);
        let unsaved_key = short_id(&[&key, &self.all_units]);
        let cache = self.cache(id);
        let (Discovery { findings, proposed, pioneers }, calls) = self.discover(id, known, &claims);
        let given = findings.admitted.iter().flat_map(|law| &law.spec.given).map(|(_, ty)| ty);
        let mut needs =
            [vec![id], world.builders(domain.types.iter().flatten()), world.builders(given)].concat();
        // Given inputs stay in their own files.
        if target.policy.inputs == Inputs::Given {
            needs.clear();
        }
        let units = if !cache.is_on() {
            vec![]
        } else if findings.candidates.iter().any(|own| own.suspicion.is_some()) {
            // A suspect shows on rare inputs, so the code that it lies in may be none that the sample ran.
            self.every_unit()
        } else {
            self.units_behind(
                id,
                self.partners(id, &proposed, known).into_iter().chain(needs.iter().copied()),
                &calls,
            )
        };
        let texts =
            |inputs: &[Input]| inputs.iter().map(|input| example_text(target, input, catalog)).collect();
        claims.extend(findings.admitted.iter().map(|law| (law.spec.claim(), false)));
        let saved_key = self.key(known, id, &findings.domain, &claims);
        let inferred = Inferred {
            relations: findings.admitted.iter().map(|law| (law.id(), relation_text(law, catalog))).collect(),
            needs: needs.into_iter().map(|id| project.target(id).id.clone()).collect(),
            examples: texts(&findings.domain.examples[domain.examples.len()..]),
            pioneers: pioneers.as_deref().map(texts),
            refuses: findings.domain.refuses,
            crashes: findings.domain.crashes,
            lists_refusals: findings.domain.lists_refusals,
            candidates: findings.candidates,
            missed: findings.missed,
            reach: findings.reach,
            effect: findings.effect,
            by_clock: findings.by_clock,
            fields: findings.fields,
            unsteady: findings.unsteady,
            obstacle: findings.obstacle.map(str::to_owned),
            unsaved_key,
            units,
        };
        self.keep(&cache, id, &saved_key, &inferred);
        inferred
    }

    /// It also gives a sample of the calls that were made.
    fn discover(&self, id: TargetId, known: &Profiled, claims: &Claims) -> (Discovery, Vec<Arc<Call>>) {
        let session = self.mutants.session;
        let project = session.project;
        let profile = &known.profiles[&id];
        let paste = |calls: &[_]| project.program.paste(calls);
        let gate = Gate {
            world: &known.world,
            id,
            profile,
            budget: project.gate_budget(id),
            room: profile
                .room(project.target(id))
                .saturating_sub(claims.iter().filter(|(_, retired)| !retired).count()),
            saved: claims,
            paste: &paste,
        };
        // A lease starts the target's clock, so the compiling comes first.
        let probed = session.probed().inspect_err(|error| self.do_without(error)).ok().flatten();
        let built = self
            .mutants
            .may_exist()
            .then(|| self.mutants.built().inspect_err(|error| self.do_without(error)).ok())
            .flatten();
        let lease = |pool| session.lease(pool, id, Purpose::Explore);
        let mut with_probes = probed.map(|own| (&own.probes, lease(&own.pool)));
        let mut with_mutants = built.map(|own| lease(&own.pool));
        let mut plain = lease(&session.plain);
        let mut sampler = Sampler::new(&mut *plain);
        let probed = with_probes.as_mut().map(|(probes, runner)| Probed { probes, runner: &mut **runner });
        let steering = with_mutants
            .as_mut()
            .map(|runner| Steering::new(self.mutants.inventory(), &self.mutants.steering, &mut **runner));
        let discovery = discover(&gate, &known.profiles, &mut sampler, probed, steering);
        let target = project.target(id);
        let rare = discovery.pioneers.iter().flatten().map(|input| Arc::new(target.call(input)));
        let calls = sampler.kept.into_iter().chain(rare).collect();
        (discovery, calls)
    }

    fn do_without(&self, error: &Error) {
        self.lack.call_once(|| {
            self.mutants.session.project.events.warn(format!("laws were tried less hard, since {error}"))
        });
    }

    fn every_unit(&self) -> Vec<usize> {
        (0..self.mutants.inventory().units.len()).collect()
    }

    /// The targets that the `proposed` laws call, and the target's reverses, which an edit may make fit for a law.
    fn partners(&self, id: TargetId, proposed: &[String], known: &Profiled) -> Vec<TargetId> {
        let catalog = known.world.catalog;
        let names: BTreeSet<&str> = proposed.iter().flat_map(|law| identifiers(law)).collect();
        let called =
            names.into_iter().flat_map(|name| self.graph.named(name)).filter(|other| known.has(**other));
        called.copied().chain(catalog.reverses(id)).collect()
    }

    /// The units that these calls run, and those that the target and its `partners` may reach by the names that they use.
    fn units_behind(
        &self,
        id: TargetId,
        partners: impl Iterator<Item = TargetId>,
        calls: &[Arc<Call>],
    ) -> Vec<usize> {
        let session = self.mutants.session;
        let Ok(built) = self.mutants.built() else { return self.every_unit() };
        let mut caller = session.lease(&built.pool, id, Purpose::Explore);
        let traces = caller.cover(calls);
        if traces.iter().any(|(outcome, _)| !matches!(outcome, Outcome::Returned(_) | Outcome::Raised(_))) {
            return self.every_unit();
        }
        let mut units: BTreeSet<usize> = traces.into_iter().flat_map(|(_, trace)| trace.units).collect();
        units.extend(caller.entered());
        for reached in self.graph.with_callees(partners.chain([id])) {
            units.extend(self.units.get(&*session.project.target(reached).id).into_iter().flatten());
        }
        units.into_iter().collect()
    }

    /// Makes the cache answer for the target as it is `now` saved.
    pub fn renew(&self, id: TargetId, inferred: &Inferred, known: &Profiled, domain: &Domain, now: &Saved) {
        let key = self.key(known, id, domain, &now.claims(id, known.world.catalog));
        self.keep(&self.cache(id), id, &key, inferred);
    }

    fn keep(&self, cache: &Cache, id: TargetId, saved_key: &str, inferred: &Inferred) {
        let session = self.mutants.session;
        if self.lack.is_completed() {
            return;
        }
        session.save_footprint();
        cache.put(
            &session.project.target(id).id,
            &[&inferred.unsaved_key, saved_key],
            inferred.units.iter().copied(),
            inferred,
        );
    }

    fn cache(&self, id: TargetId) -> Cache<'a> {
        self.mutants
            .cache(&format!("discovered/{}", short_id(&[&self.mutants.session.project.target(id).id])))
    }

    /// What the result rests on, apart from the code of units.
    fn key(&self, known: &Profiled, id: TargetId, domain: &Domain, claims: &Claims) -> String {
        let project = self.mutants.session.project;
        let settings = project.settings;
        let world = &known.world;
        let mut builders = world.builders(domain.types.iter().flatten());
        builders.retain(|other| *other != id);
        let domains = builders_text(&builders, world) + &inputs_text(id, domain, world.catalog);
        let claims = BTreeSet::from_iter(claims);
        // A neighbour that is new, or newly profiled, may be a partner in a law.
        let neighbours = &world.catalog.modules[&world.target(id).module].targets;
        let is_met = |other: TargetId| world.target(other).public && known.has(other);
        let neighbours: BTreeSet<_> =
            neighbours.iter().map(|other| (&world.target(*other).id, is_met(*other))).collect();
        let options = (
            world.target(id).audience,
            project.gate_budget(id),
            settings.timeout,
            project.is_confined(world.target(id)),
            &settings.exclude,
        );
        short_id(&[
            &self.context,
            &domains,
            &format!("{claims:?} {neighbours:?} {options:?} {:?}", self.examples.get(&id)),
        ])
    }
}

impl Inferred {
    /// `most` is how many relations the target may have in all.
    pub fn addition(&self, id: TargetId, most: usize, catalog: &Catalog) -> Addition {
        Addition {
            target: id,
            module: catalog.targets[id].module.clone(),
            most,
            relations: self.relations.clone(),
            examples: inputs(&self.examples, id, catalog),
            needs: self
                .needs
                .iter()
                .filter_map(|own| catalog.targets.iter().position(|target| target.id == *own))
                .collect(),
        }
    }

    pub fn pioneers(&self, id: TargetId, catalog: &Catalog) -> Option<Vec<Input>> {
        Some(inputs(self.pioneers.as_ref()?, id, catalog))
    }

    /// Takes over what later steps have made of its laws and examples. It says whether they changed any.
    pub fn amend(&mut self, addition: &Addition, findings: &[Finding], catalog: &Catalog) -> bool {
        if addition.relations == self.relations && addition.examples.len() <= self.examples.len() {
            return false;
        }
        let target = &catalog.targets[addition.target];
        self.relations.clone_from(&addition.relations);
        self.examples =
            addition.examples.iter().map(|example| example_text(target, example, catalog)).collect();
        self.candidates =
            findings.iter().filter(|own| own.entry.claim.target == target.id).cloned().collect();
        true
    }
}

fn inputs(calls: &[String], id: TargetId, catalog: &Catalog) -> Vec<Input> {
    let target = &catalog.targets[id];
    calls.iter().filter_map(|text| parse_call(text, &target.module, target, catalog).ok()).collect()
}
