//! Finds, for each mutant that was missed, an assertion that would catch it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use covary_core::mutation::{DistinguishingInput, Seeker};
use covary_core::names::short_id;
use covary_core::target::TargetId;

use super::Subject;
use super::asserting::Search;
use super::ledger::Ledger;
use crate::progress::warn;
use crate::relations::Saved;
use crate::session::Purpose;
use crate::survey::{Survey, record};

/// Targets tried for one mutant: its own function, and those that use it.
const MAX_TARGETS: usize = 4;
const TARGET_TIME: Duration = Duration::from_secs(40);

/// `survey` is one that covers the project's targets already, if there is one.
pub fn distinguish(
    subject: &Subject,
    saved: &Saved,
    survey: Option<&Survey>,
    missed: &[usize],
) -> BTreeMap<usize, DistinguishingInput> {
    let session = subject.session;
    let project = subject.session.project;
    let inventory = subject.inventory();
    let catalog = project.catalog();
    let ledger = Ledger::<Option<DistinguishingInput>>::open(&project.store, "inputs", inventory);
    let settings = &project.settings;
    let options = (
        settings.seed,
        settings.no_tests,
        &settings.test_args,
        settings.keep_recorded_text,
        settings.unconfined,
        &settings.allow,
        &settings.exclude,
    );
    let key = short_id(&[&subject.calling_context(), &format!("{options:?}")]);
    let by_path: BTreeMap<&str, TargetId> =
        catalog.targets.iter().map(|target| target.id.as_str()).zip(0..).collect();
    let mut found = BTreeMap::new();
    let mut open = BTreeMap::new();
    for &number in missed {
        let mutant = &inventory.mutants[number];
        if let Some((stored, _)) = ledger.get(&mutant.entry.id, |_| key.clone()) {
            found.extend(stored.clone().map(|input| (number, input)));
            continue;
        }
        let units = mutant.unit.iter().chain(&*mutant.readers);
        let mut ids: Vec<TargetId> =
            units.filter_map(|unit| by_path.get(&*inventory.units[*unit].path).copied()).collect();
        let mut seen = BTreeSet::new();
        ids.retain(|id| seen.insert(*id) && !project.is_excluded(&catalog.targets[*id]));
        // A test is better written against what users call, but the mutant's own function is the surest way in.
        let own = ids.first().copied().filter(|_| mutant.unit.is_some());
        ids.sort_by_key(|id| (!catalog.targets[*id].public, catalog.targets[*id].file != mutant.entry.file));
        ids.truncate(MAX_TARGETS - 1);
        ids.extend(own.filter(|own| !ids.contains(own)));
        open.insert(number, ids);
    }
    let ids: BTreeSet<TargetId> = open.values().flatten().copied().collect();
    let Some(Ok(schemata)) = (!ids.is_empty()).then(|| subject.schemata()) else { return found };
    let mut own = None;
    let survey = survey.unwrap_or_else(|| {
        let survey = own.insert(Survey::new(session, &saved.domains, record(session)));
        survey.cover(&Vec::from_iter(ids), |_| true);
        survey
    });
    for turn in 0..MAX_TARGETS {
        let mut by_target: BTreeMap<TargetId, Vec<usize>> = BTreeMap::new();
        let is_steady = |id: &&TargetId| survey.profiles.get(id).is_some_and(|profile| profile.repeatable);
        for (mutant, ids) in &open {
            ids.iter()
                .filter(is_steady)
                .nth(turn)
                .into_iter()
                .for_each(|id| by_target.entry(*id).or_default().push(*mutant));
        }
        let ids: Vec<TargetId> = by_target.keys().copied().collect();
        let reseeded = schemata.python.as_ref().map(covary_python::Schemata::reseeded);
        let launches = [&schemata.launch, reseeded.as_ref().unwrap_or(&schemata.launch)];
        let results = session.each_pair(
            "seeking inputs",
            Purpose::Explore,
            launches,
            &ids,
            |id, mutant_runner, original| {
                let start = Instant::now();
                let seeker =
                    Seeker::new(&survey.world, id, &survey.profiles[&id], settings.seed, mutant_runner);
                let mut search =
                    Search { subject, target: &catalog.targets[id], seeker, mutant_runner, original };
                let mut seek = |&mutant: &usize| {
                    let (difference, assertion, units) = search.assertion(mutant)?;
                    let input = search.seeker.entry(&difference, assertion);
                    if covary_guard::secrets::hide_in_json(&mut serde_json::json!(input)) {
                        return None;
                    }
                    ledger.put(&inventory.mutants[mutant].entry.id, key.clone(), units, &Some(input.clone()));
                    Some((mutant, input))
                };
                let mut found = Vec::new();
                let mut rest = &by_target[&id][..];
                while let Some(mutant) = rest.split_off_first().filter(|_| start.elapsed() < TARGET_TIME) {
                    found.extend(seek(mutant));
                }
                (found, start.elapsed() >= TARGET_TIME)
            },
        );
        for (id, (inputs, is_cut_short)) in ids.iter().zip(results) {
            found.extend(inputs);
            if is_cut_short {
                warn(format!(
                    "{} is slow, so the clock ended the search for inputs that expose its mutants",
                    catalog.targets[*id].id
                ));
            }
        }
        open.retain(|mutant, _| !found.contains_key(mutant));
    }
    for mutant in open.keys().map(|mutant| &inventory.mutants[*mutant]) {
        ledger.put(
            &mutant.entry.id,
            key.clone(),
            mutant.unit.into_iter().chain(mutant.readers.iter().copied()),
            &None,
        );
    }
    found
}
