//! Infers and gates the laws of one target, unless the cache has that already.

use covary_core::adequacy::gap_closers;
use covary_core::catalog::Catalog;
use covary_core::document::Reach;
use covary_core::domain::Domain;
use covary_core::gate::{Finding, Gate, Steering};
use covary_core::infer::propose;
use covary_core::names::short_id;
use covary_core::print::Printer;
use covary_core::runner::Runner;
use covary_core::target::{Input, Target, TargetId};
use covary_worker::Worker;
use serde::{Deserialize, Serialize};

use crate::relations::{Addition, Saved, inputs_text, relation_text};
use crate::session::{Purpose, Session};
use crate::survey::Survey;

/// What discovery found for one target. It is saved at once, so that an interrupted run resumes.
#[derive(Serialize, Deserialize)]
pub struct Discovered {
    /// The states of the project that this answers for: before its relations were saved, and after.
    keys: [String; 2],
    pub relations: Vec<(String, String)>,
    pub needs: Vec<TargetId>,
    pub refuses: Vec<String>,
    pub lists_refusals: bool,
    /// Calls that were found to reach new code or to expose a mutant.
    pub examples: Vec<String>,
    pub candidates: Vec<Finding>,
    pub reach: Option<Reach>,
    pub effect: Option<String>,
    pub by_clock: bool,
}

impl Discovered {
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

    /// Makes it answer for the target as it is now saved, with laws that came from elsewhere.
    pub fn renew(&mut self, session: &Session, survey: &Survey, id: TargetId, domain: &Domain, now: &Saved) {
        let target = survey.world.target(id);
        self.keys[1] = key(session, survey, id, domain, claims(now, target, id));
        // Without the cache, the next run merely infers again.
        let _ = session.project.store.save(&cache_name(target), self);
    }
}

pub fn example_text(target: &Target, example: &Input, catalog: &Catalog) -> String {
    Printer(&|path| catalog.name_in(&target.module, path)).call(&target.call(example))
}

fn cache_name(target: &Target) -> String {
    format!("cache/discovered/{}.json", short_id(&[&target.id]))
}

/// What is saved about the target, and whether each is retired.
fn claims(saved: &Saved, target: &Target, id: TargetId) -> Vec<(String, bool)> {
    let own = saved.relations.iter().filter(|relation| relation.law.owner == id);
    let retired = saved.retired.iter().filter(|(module, _)| *module == target.module);
    own.map(|relation| (relation.law.spec.claim(), false))
        .chain(retired.map(|(_, claim)| (claim.clone(), true)))
        .collect()
}

fn key(
    session: &Session,
    survey: &Survey,
    id: TargetId,
    domain: &Domain,
    mut claims: Vec<(String, bool)>,
) -> String {
    let project = session.project;
    let world = &survey.world;
    let settings = &project.settings;
    let builders = world.builders(domain.types.iter().flatten());
    claims.sort();
    // What a constructor refuses has no bearing on the objects that it makes.
    let of_builders = builders.iter().filter(|other| **other != id).filter_map(|other| {
        Some(inputs_text(
            *other,
            &Domain { refuses: vec![], ..world.domains.get(other)?.clone() },
            world.catalog,
        ))
    });
    let texts: String = of_builders.chain([inputs_text(id, domain, world.catalog)]).collect();
    let context = (
        settings.gate_budget(),
        settings.timeout,
        project.is_confined(world.target(id)),
        settings.no_tests,
        settings.keep_recorded_text,
        &settings.exclude,
    );
    short_id(&[session.fingerprint(), &texts, &format!("{claims:?} {context:?}")])
}

/// Inputs for code that the usual ones miss, so that laws are gated there too.
fn search(session: &Session, survey: &Survey, id: TargetId) -> (Vec<Input>, Vec<Input>) {
    let target = survey.world.target(id);
    // The examples of what builds objects would change the inputs of other targets.
    let Some(probes) = session.probes().ok().filter(|_| target.builds().is_none() && !target.mutates) else {
        return Default::default();
    };
    let mut worker = Worker::new(&probes.launch);
    worker.begin(session.task(target, Purpose::Explore));
    gap_closers(
        &survey.world,
        id,
        &survey.profiles[&id].domain,
        &probes.probes,
        session.project.settings.seed,
        &mut worker,
    )
}

pub fn infer(
    session: &Session,
    survey: &Survey,
    saved: &Saved,
    id: TargetId,
    runner: &mut dyn Runner,
    steering: Option<Steering>,
) -> Discovered {
    let project = session.project;
    let catalog = session.project.catalog();
    let world = &survey.world;
    let target = &catalog.targets[id];
    let profile = &survey.profiles[&id];
    let settings = &project.settings;
    let claims = claims(saved, target, id);
    let builders = world.builders(profile.domain.types.iter().flatten());
    let key = |domain: &Domain, claims| key(session, survey, id, domain, claims);
    let cache = cache_name(target);
    let before = key(&profile.domain, claims.clone());
    if let Some(cached) = project.store.load::<Discovered>(&cache).filter(|cached| {
        cached.keys.contains(&before) && cached.needs.iter().all(|id| *id < catalog.targets.len())
    }) {
        return cached;
    }

    let mut widened = profile.clone();
    let proposals = propose(world, &survey.profiles, id);
    let closers;
    (closers, widened.searched) =
        if proposals.is_empty() { Default::default() } else { search(session, survey, id) };
    widened.domain.examples.extend(closers);
    let paste = |calls: &[_]| project.code.paste(calls);
    let gate = Gate {
        world,
        id,
        profile: &widened,
        budget: settings.gate_budget(),
        room: profile.room(target).saturating_sub(claims.iter().filter(|(_, retired)| !retired).count()),
        saved: &claims,
        paste: &paste,
    };
    let findings = gate.run(proposals, runner, steering);
    let given = findings.admitted.iter().flat_map(|law| &law.spec.given).map(|(_, ty)| ty);
    let discovered = Discovered {
        keys: [
            before,
            key(
                &findings.domain,
                claims
                    .iter()
                    .cloned()
                    .chain(findings.admitted.iter().map(|law| (law.spec.claim(), false)))
                    .collect(),
            ),
        ],
        relations: findings.admitted.iter().map(|law| (law.id(), relation_text(law, catalog))).collect(),
        needs: [id].into_iter().chain(builders.iter().copied()).chain(world.builders(given)).collect(),
        examples: findings.domain.examples[profile.domain.examples.len()..]
            .iter()
            .map(|example| example_text(target, example, catalog))
            .collect(),
        refuses: findings.domain.refuses,
        lists_refusals: findings.domain.lists_refusals,
        candidates: findings.candidates,
        reach: findings.reach,
        effect: findings.effect,
        by_clock: findings.by_clock,
    };
    // Without the cache, the next run merely does this again.
    let _ = project.store.save(&cache, &discovered);
    discovered
}
