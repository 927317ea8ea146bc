//! Proposes relations for each target, gates them, and saves those admitted.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::check::Budget;
use covary_core::document::{CandidateStatus, HAS_EFFECTS, Reach, RelationEntry, RelationStatus};
use covary_core::domain::Domain;
use covary_core::gate::{DEFAULT_TRIALS, Finding, Gate, MAX_RELATIONS, Steering, rank_suspects};
use covary_core::infer::propose;
use covary_core::law::parse_call;
use covary_core::names::short_id;
use covary_core::print::Printer;
use covary_core::runner::Runner;
use covary_core::target::TargetId;
use serde::{Deserialize, Serialize};

use super::dispatch::Outcome;
use crate::mutation::Subject;
use crate::relations::{self, Addition, Saved, inputs_text, relation_text};
use crate::session::{Purpose, Session};
use crate::survey::{Survey, record};

/// However few trials a check is asked for, no law is admitted on fewer than this.
const MIN_TRIALS: usize = 1000;

/// What discovery found for one target. It is saved at once, so that an interrupted run resumes.
#[derive(Serialize, Deserialize)]
struct Discovered {
    /// The states of the project that this answers for: before its relations were saved, and after.
    keys: [String; 2],
    relations: Vec<(String, String)>,
    needs: Vec<TargetId>,
    refuses: Vec<String>,
    /// Calls that were found to expose a mutant.
    examples: Vec<String>,
    candidates: Vec<Finding>,
    reach: Option<Reach>,
    effect: Option<String>,
    by_clock: bool,
}

pub fn discover<'a>(
    session: &'a Session,
    saved: &'a Saved,
    ids: &[TargetId],
    outcome: &mut Outcome,
) -> Survey<'a> {
    let (project, catalog) = (session.project, session.project.catalog());
    let mut survey = Survey::new(session, &saved.domains, record(session, true));
    // A law may pair a target with another of its module, so those are studied too.
    let modules: BTreeSet<&String> = ids.iter().map(|id| &catalog.targets[*id].module).collect();
    let neighbours = modules
        .into_iter()
        .flat_map(|module| &catalog.modules[module].targets)
        .filter(|id| catalog.targets[**id].public);
    let studied: BTreeSet<TargetId> = ids.iter().chain(neighbours).copied().collect();
    survey.cover(&Vec::from_iter(studied), |id| project.wants_relations(&catalog.targets[id]));

    let is_subject = |id: &TargetId| {
        project.wants_relations(&catalog.targets[*id])
            && survey.profiles.get(id).is_some_and(|profile| profile.repeatable)
    };
    let subjects: Vec<TargetId> =
        ids.iter().copied().filter(|id| is_subject(id) && !catalog.targets[*id].params.is_empty()).collect();
    let mutants = Subject::for_steering(session);
    // Where the mutants cannot be compiled, laws are chosen without them.
    let launch = mutants.schemata().map(|schemata| &schemata.launch).ok();
    let launches = [&session.runtime.launch, launch.unwrap_or(&session.runtime.launch)];
    let found =
        session.each_pair("discovering", Purpose::Explore, launches, &subjects, |id, worker, board| {
            discover_one(
                session,
                &survey,
                saved,
                id,
                worker,
                launch.map(|_| Steering::new(mutants.inventory(), board)),
            )
        });
    let found: BTreeMap<TargetId, Discovered> = subjects.into_iter().zip(found).collect();

    let mut domains = survey.world.domains.clone();
    for (id, discovered) in &found {
        if let Some(domain) = domains.get_mut(id) {
            let target = &catalog.targets[*id];
            domain.refuses.clone_from(&discovered.refuses);
            let examples = discovered
                .examples
                .iter()
                .filter_map(|text| parse_call(text, &target.module, target, catalog).ok());
            domain.examples.extend(examples.filter(|_| !survey.profiles[id].saved));
        }
    }
    let additions: Vec<_> = found
        .iter()
        .map(|(id, found)| Addition {
            target: *id,
            relations: found.relations.clone(),
            needs: found.needs.clone(),
        })
        .collect();
    let (now, added, problems) = relations::append(project, &additions, &domains);

    let related: BTreeSet<TargetId> = now.relations.iter().map(|relation| relation.law.owner).collect();
    let entry = |id: &TargetId| {
        let (mut entry, discovered) = (survey.entry(*id), found.get(id));
        let effect = discovered
            .and_then(|found| found.effect.as_ref())
            .map(|effect| format!("{HAS_EFFECTS}: {effect}"));
        let why_none = match (survey.profiles.get(id), discovered) {
            _ if related.contains(id) || !project.wants_relations(&catalog.targets[*id]) => None,
            (Some(profile), _) if !profile.repeatable => Some("equal calls gave different results"),
            (_, None) => Some("it has no input to vary"),
            (_, Some(found)) => Some(if found.by_clock {
                "it was too slow to confirm a relation"
            } else {
                "no candidate passed the gate"
            }),
        };
        entry.callable &= effect.is_none();
        entry.reason = entry.reason.or(effect).or(why_none.map(str::to_owned));
        (entry.statements, entry.by_clock) = (
            discovered.and_then(|found| found.reach),
            entry.by_clock || discovered.is_some_and(|found| found.by_clock),
        );
        entry
    };
    let document = &mut outcome.document;
    document.targets = Some(ids.iter().map(entry).collect());
    let candidates = rank_suspects(found.into_values().flat_map(|found| found.candidates).collect());
    let admitted: BTreeMap<&String, _> = candidates
        .iter()
        .filter(|entry| entry.status == CandidateStatus::Admitted)
        .map(|entry| (&entry.claim.id, &entry.claim))
        .collect();
    let checked: BTreeSet<String> = saved.relations.iter().map(|relation| relation.law.id()).collect();
    let new_entries = now.relations.iter().filter_map(|relation| {
        // One that a run beside this one has saved in the meantime is as new, and was confirmed here too.
        let id = Some(relation.law.id()).filter(|id| !checked.contains(id))?;
        let claim = (*admitted.get(&id)?).clone();
        Some(RelationEntry {
            claim,
            status: RelationStatus::Held,
            file: relation.file.clone(),
            line: relation.line,
            replay: None,
        })
    });
    document.relations.get_or_insert_default().extend(new_entries);
    document.candidates = Some(candidates);
    document.problems.extend(problems);
    outcome.added = added;
    survey
}

fn discover_one(
    session: &Session,
    survey: &Survey,
    saved: &Saved,
    id: TargetId,
    runner: &mut dyn Runner,
    steering: Option<Steering>,
) -> Discovered {
    let (project, catalog, world) = (session.project, session.project.catalog(), &survey.world);
    let (target, profile, settings) = (&catalog.targets[id], &survey.profiles[&id], &project.settings);
    let own: Vec<_> = saved
        .relations
        .iter()
        .filter(|relation| relation.law.owner == id)
        .map(|relation| (relation.law.spec.claim(), false))
        .collect();
    let retired = saved
        .retired
        .iter()
        .filter(|(module, _)| *module == target.module)
        .map(|(_, claim)| (claim.clone(), true));
    let claims: Vec<(String, bool)> = own.iter().cloned().chain(retired).collect();
    let budget = Budget {
        seed: settings.seed,
        trials: settings.trials.map_or(DEFAULT_TRIALS, |trials| trials.max(MIN_TRIALS)),
    };

    let builders = world.builders(profile.domain.types.iter().flatten());
    let key = |domain: &Domain, mut claims: Vec<(String, bool)>| {
        claims.sort();
        // What a constructor refuses has no bearing on the objects that it makes.
        let of_builders = builders.iter().filter(|other| **other != id).filter_map(|other| {
            Some(inputs_text(
                *other,
                &Domain { refuses: vec![], ..world.domains.get(other)?.clone() },
                catalog,
            ))
        });
        let texts: String = of_builders.chain([inputs_text(id, domain, catalog)]).collect();
        let context = (
            budget,
            settings.timeout,
            project.is_confined(target),
            settings.no_tests,
            settings.keep_recorded_text,
            &settings.exclude,
        );
        short_id(&[session.fingerprint(), &texts, &format!("{claims:?} {context:?}")])
    };
    let (cache, before) =
        (format!("cache/discovered/{}.json", short_id(&[&target.id])), key(&profile.domain, claims.clone()));
    if let Some(cached) = project.store.load::<Discovered>(&cache).filter(|cached| {
        cached.keys.contains(&before) && cached.needs.iter().all(|id| *id < catalog.targets.len())
    }) {
        return cached;
    }

    let paste = |calls: &[_]| covary_python::paste(calls, catalog);
    let gate = Gate {
        world,
        id,
        profile,
        budget,
        room: MAX_RELATIONS.saturating_sub(own.len()),
        saved: &claims,
        paste: &paste,
    };
    let findings = gate.run(propose(world, &survey.profiles, id), runner, steering);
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
            .map(|example| Printer(&|path| catalog.name_in(&target.module, path)).call(&target.call(example)))
            .collect(),
        refuses: findings.domain.refuses,
        candidates: findings.candidates,
        reach: findings.reach,
        effect: findings.effect,
        by_clock: findings.by_clock,
    };
    // Without the cache, the next run merely does this again.
    let _ = project.store.save(&cache, &discovered);
    discovered
}
