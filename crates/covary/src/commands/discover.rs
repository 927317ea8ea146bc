//! Checks the saved relations, proposes new ones for each target, gates them, and saves those admitted.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::document::{CandidateStatus, Claim, Document, HAS_EFFECTS, RelationEntry, RelationStatus};
use covary_core::gate::{Finding, Steering, rank_suspects};
use covary_core::law::{Law, parse_call};
use covary_core::target::TargetId;

use super::check::{check_after, check_some};
use super::crashes::{crashing_targets, own_crash, warn_of_listed_crashes};
use super::dispatch::Outcome;
use super::refutation::{Drafts, is_same_relation};
use crate::adequacy::Measurements;
use crate::exit::{Exit, Failure};
use crate::inference::{Discovered, infer};
use crate::model::{Consultation, Laboratory};
use crate::mutation::Subject;
use crate::project::Project;
use crate::relations::{self, Addition, Saved};
use crate::session::{Purpose, Session};
use crate::sharding::{RELATION_FILES, SOURCE};
use crate::survey::{Survey, UNREPEATABLE, record};

/// `own` are those of `ids` that fall to this shard. With `measurements`, laws meet the search for adequacy before they
/// are saved.
pub fn discover<'a>(
    session: &'a Session,
    saved: &'a Saved,
    ids: &[TargetId],
    own: &BTreeSet<TargetId>,
    mut consultation: Option<&mut Consultation>,
    mut measurements: Option<&mut Measurements>,
    outcome: &mut Outcome,
) -> Survey<'a> {
    let project = session.project;
    let catalog = session.project.catalog();
    let is_wanted = |law: &Law| own.contains(&law.owner) && project.selects_law(law);
    let reports = check_after(session, saved, is_wanted, |_| vec![]);
    let crashing = crashing_targets(saved, &reports);
    outcome.document.relations = Some(reports.into_iter().map(|report| report.entry).collect());
    let held = held_relations(&outcome.document);

    let mut survey = Survey::new(session, &saved.domains, record(session));
    // A law may pair a target with another of its module, so those are studied too.
    let modules: BTreeSet<&String> = ids.iter().map(|id| &catalog.targets[*id].module).collect();
    let neighbours = modules
        .into_iter()
        .flat_map(|module| &catalog.modules[module].targets)
        .filter(|id| catalog.targets[**id].public);
    let studied: BTreeSet<TargetId> = ids.iter().chain(neighbours).copied().collect();
    survey.cover(&Vec::from_iter(studied), |id| project.wants_relations(&catalog.targets[id]));

    let ids: Vec<TargetId> = ids.iter().copied().filter(|id| own.contains(id)).collect();
    let is_subject = |id: &TargetId| {
        project.wants_relations(&catalog.targets[*id])
            && !crashing.contains(id)
            && survey.profiles.get(id).is_some_and(|profile| profile.repeatable)
    };
    let subjects: Vec<TargetId> =
        ids.iter().copied().filter(|id| is_subject(id) && !catalog.targets[*id].params.is_empty()).collect();
    let mutants = Subject::for_steering(session);
    // Where the mutants cannot be compiled, laws are chosen without them.
    let launch = mutants.schemata().map(|schemata| &schemata.launch).ok();
    let launches = [session.runtime.launch(), launch.unwrap_or(session.runtime.launch())];
    let found = session.each_pair(
        "discovering",
        Purpose::Explore,
        launches,
        &subjects,
        |id, worker, mutant_runner| {
            infer(
                session,
                &survey,
                saved,
                id,
                worker,
                launch.map(|_| Steering::new(mutants.inventory(), mutant_runner)),
            )
        },
    );
    let mut found: BTreeMap<TargetId, Discovered> = subjects.into_iter().zip(found).collect();

    let mut domains = survey.world.domains.clone();
    for (_, domain) in domains.iter_mut().filter(|(id, _)| crashing.contains(id)) {
        domain.refuses.clone_from(&catalog.errors.refusals);
        domain.lists_refusals = false;
    }
    let mut additions = Vec::new();
    for (id, discovered) in &found {
        let target = &catalog.targets[*id];
        let examples: Vec<_> = discovered
            .examples
            .iter()
            .filter_map(|text| parse_call(text, &target.module, target, catalog).ok())
            .collect();
        if let Some(domain) = domains.get_mut(id) {
            if !survey.profiles[id].saved {
                domain.refuses.clone_from(&discovered.refuses);
                domain.lists_refusals = discovered.lists_refusals;
            }
            let new: Vec<_> =
                examples.iter().filter(|example| !domain.examples.contains(example)).cloned().collect();
            domain.examples.extend(new);
        }
        additions.push(Addition {
            target: *id,
            module: target.module.clone(),
            most: survey.profiles[id].room(target),
            relations: discovered.relations.clone(),
            examples,
            needs: discovered.needs.clone(),
        });
    }
    let mut findings: Vec<Finding> = found.values().flat_map(|found| found.candidates.clone()).collect();
    let mut drafts =
        Drafts { session, saved, additions: &mut additions, domains: &mut domains, findings: &mut findings };
    drafts.try_saved(&held, &mut outcome.document);
    if let Some(measurements) = &mut measurements {
        drafts.try_search(&held, measurements);
    }
    let (mut now, mut added, mut problems) = if project.options.shard.is_some() {
        let text = |id: &TargetId| {
            Some((catalog.targets[*id].id.clone(), relations::inputs_text(*id, domains.get(id)?, catalog)))
        };
        let (appended, pieces) = relations::rehearse(project, &additions, &domains);
        outcome.shard.inputs = found.keys().filter_map(text).collect();
        outcome.shard.pieces = pieces;
        appended
    } else {
        relations::append(project, &additions, &domains)
    };
    for (addition, discovered) in additions.iter().zip(found.values_mut()) {
        if discovered.amend(addition, &findings, catalog) {
            discovered.renew(session, &survey, addition.target, &domains[&addition.target], &now);
        }
    }
    let effects: BTreeMap<TargetId, String> = found
        .iter()
        .filter_map(|(id, found)| Some((*id, format!("{HAS_EFFECTS}: {}", found.effect.as_ref()?))))
        .collect();

    if let Some(consultation) = &mut consultation {
        let settled = now.domains.keys().copied().collect();
        let effects = effects.clone();
        let mut laboratory = Laboratory {
            session,
            survey: &mut survey,
            domains: &mut domains,
            settled,
            effects,
            learned: vec![],
        };
        let (mut proposed, mut additions) = consultation.run(&mut laboratory, &now, &findings, outcome);
        let mut drafts = Drafts {
            session,
            saved,
            additions: &mut additions,
            domains: &mut domains,
            findings: &mut proposed,
        };
        drafts.try_saved(&held_relations(&outcome.document), &mut outcome.document);
        if let Some(measurements) = measurements {
            drafts.try_search(&BTreeSet::new(), measurements);
        }
        let (later, more, faults) = relations::append(project, &additions, &domains);
        for (id, discovered) in
            found.iter_mut().filter(|(id, _)| additions.iter().any(|added| added.needs.contains(id)))
        {
            discovered.renew(session, &survey, *id, &domains[id], &later);
        }
        now = later;
        added.extend(more);
        problems.extend(faults);
        problems.dedup();
        findings.extend(proposed);
    }

    warn_of_listed_crashes(catalog, saved, &now);

    let related: BTreeSet<TargetId> = now.relations.iter().map(|relation| relation.law.owner).collect();
    let entry = |id: &TargetId| {
        let mut entry = survey.entry(*id);
        let discovered = found.get(id);
        let effect = effects.get(id).cloned();
        let why_none = match (survey.profiles.get(id), discovered) {
            _ if related.contains(id) || !project.wants_relations(&catalog.targets[*id]) => None,
            (Some(profile), _) if !profile.repeatable => Some(UNREPEATABLE),
            (_, None) => Some("it has no input to vary"),
            (_, Some(found)) => Some(if found.by_clock {
                "it was too slow to confirm a relation"
            } else {
                "no candidate passed the gate"
            }),
        };
        entry.callable &= effect.is_none();
        let crash =
            discovered.filter(|_| why_none.is_some()).and_then(|found| own_crash(*id, found, catalog));
        entry.reason = entry.reason.or(effect).or(crash).or(why_none.map(str::to_owned));
        entry.statements = discovered.and_then(|found| found.reach);
        entry.by_clock = entry.by_clock || discovered.is_some_and(|found| found.by_clock);
        entry
    };
    let suspects =
        findings.iter().filter(|finding| finding.suspicion.is_some() && project.options.shard.is_some());
    outcome.shard.suspects = suspects.cloned().collect();
    let document = &mut outcome.document;
    document.targets = Some(ids.iter().map(entry).collect());
    let mut candidates = rank_suspects(findings);
    let admitted: BTreeMap<&String, _> = candidates
        .iter()
        .filter(|entry| entry.status == CandidateStatus::Admitted)
        .map(|entry| (entry.relation().unwrap_or(&entry.claim.id), &entry.claim))
        .rev()
        .collect();
    let checked: BTreeSet<String> = saved.relations.iter().map(|relation| relation.law.id()).collect();
    let new_entries = now.relations.iter().filter_map(|relation| {
        // One that a run beside this one has saved in the meantime is as new, and was confirmed here too.
        let id = Some(relation.law.id()).filter(|id| !checked.contains(id))?;
        let claim = Claim { id: id.clone(), ..(*admitted.get(&id)?).clone() };
        Some(RelationEntry {
            claim,
            status: RelationStatus::Held,
            file: relation.file.clone(),
            line: relation.line,
            replay: None,
            replayed: None,
        })
    });
    let relations = document.relations.get_or_insert_default();
    // New examples change the inputs of the relations that were saved before, which may not hold on them.
    let examples = |files: &Saved, id| files.domains.get(&id).map_or(0, |domain| domain.examples.len());
    let has_changed =
        |law: &Law| examples(&now, law.owner) > examples(saved, law.owner) && checked.contains(&law.id());
    for again in check_some(session, &now, has_changed) {
        for entry in relations.iter_mut().filter(|entry| is_same_relation(entry, &again)) {
            if entry.claim.counterexample.is_none() || again.claim.counterexample.is_some() {
                entry.clone_from(&again);
            }
        }
    }
    relations.extend(new_entries);
    candidates.iter_mut().filter(|entry| entry.rank.is_none()).for_each(|entry| entry.claim.points.clear());
    document.candidates = Some(candidates);
    document.problems.extend(problems);
    consultation.inspect(|consultation| consultation.keep_lineage(document));
    outcome.added = added;
    survey
}

/// Their ids.
fn held_relations(document: &Document) -> BTreeSet<String> {
    let held = document.relations.iter().flatten().filter(|entry| entry.status == RelationStatus::Held);
    held.map(|entry| entry.claim.id.clone()).collect()
}

/// Saves the relations that the shards of a discovery found, and gives their result as one.
pub fn from_shards(project: &Project, outcome: &mut Outcome) -> Result<(), Failure> {
    let mut merged = crate::results::read_all(&project.options.from_shards)?;
    let (document, internal) = match merged.pop() {
        Some((document, Some(internal))) if merged.is_empty() && document.command == "discover" => {
            (document, internal)
        }
        _ => {
            return Err(Failure::usage(
                "--from-shards takes the results of `covary discover --shard`, and no others",
                None,
            ));
        }
    };
    let _turn = project.store.lock();
    let has_changed = |(name, digest): &(&str, String)| {
        [SOURCE, RELATION_FILES].contains(name) && internal.common.get(*name) != Some(digest)
    };
    if let Some((name, _)) = project.common().into_iter().find(has_changed) {
        return Err(Failure::usage(
            format!("the shards were made from other {name} than this project has now"),
            None,
        ));
    }
    let (_, added, problems) = relations::save(project, &relations::load(project), internal.pieces);
    outcome.document = document;
    outcome.added = added;
    outcome.exit = Exit::of(internal.exit);
    outcome.document.problems.extend(problems);
    Ok(())
}
