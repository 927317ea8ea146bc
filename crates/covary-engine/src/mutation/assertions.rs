//! Finds, for each mutant that was missed, an assertion that would catch it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use covary_core::catalog::TargetId;
use covary_core::document::Pending;
use covary_core::mutation::{Depth, DistinguishingInput, Mutant, Seeker};
use covary_core::names::{count, short_id};
use covary_core::value::Outcome;
use covary_guard::secrets;
use covary_language::{Assertion, Mutants, Search, Section};
use covary_worker::{Purpose, WorkerError};

use crate::cache::Cache;
use crate::deadlines::Work;
use crate::examples::{examples, record, recorded_earlier};
use crate::mutants::{Built, MutantSet};
use crate::profiles::Profiler;
use crate::relations::Saved;

/// Targets tried for one mutant: its own function, and those that use it.
const MAX_TARGETS: usize = 4;
const TARGET_TIME: Duration = Duration::from_secs(40);

/// Why a search came to no answer. That is not to say that there is no assertion.
enum Unanswered {
    Late,
    Slow,
    Worker(WorkerError),
}

type Answer = Result<Option<DistinguishingInput>, Unanswered>;

struct Searcher<'a> {
    mutants: &'a MutantSet<'a>,
    listed: &'a dyn Mutants,
    built: &'a Built,
    profiler: &'a Profiler<'a>,
    cache: &'a Cache<'a>,
    key: &'a str,
    depth: Depth,
}

/// Where the inputs come from.
pub enum Basis<'a> {
    /// It covers the project's targets already.
    Profiler(&'a Profiler<'a>),
    /// The calls that the tests make.
    Tests,
    /// Those that they made for an earlier command. No test is run.
    EarlierTests,
}

pub fn distinguish(
    mutants: &MutantSet,
    saved: &Saved,
    basis: Basis,
    depth: Depth,
    missed: &[usize],
) -> BTreeMap<usize, DistinguishingInput> {
    let _span = tracing::info_span!("distinguishing inputs").entered();
    let session = mutants.session;
    let cache = mutants.cache(&format!("mutants/inputs-{depth:?}").to_lowercase());
    let key = key(mutants);
    let by_id = session.project.catalog().targets.iter().map(|target| target.id.as_str()).zip(0..).collect();
    let mut found = BTreeMap::new();
    let mut open = BTreeMap::new();
    for &number in missed {
        let mutant = &mutants.inventory().mutants[number];
        match cache.get::<Option<_>>(&mutant.entry.id, &key) {
            Some(stored) => found.extend(stored.map(|input| (number, input))),
            None => _ = open.insert(number, ways_in(mutant, mutants, &by_id, depth)),
        }
    }
    let ids = Vec::from_iter(open.values().flatten().copied().collect::<BTreeSet<_>>());
    if ids.is_empty() {
        return found;
    }
    let leave = |count| {
        session.project.events.result(Section::Pending(Pending { assertions: count, ..Pending::default() }))
    };
    if session.deadlines.is_late_for(Work::Assertions) {
        leave(open.values().filter(|ids| !ids.is_empty()).count());
        return found;
    }
    let (Ok(listed), Ok(built)) = (mutants.listed(), mutants.built()) else { return found };
    let profile = |recording| {
        let mut profiler = Profiler::new(session, &saved.domains, examples(session, recording))
            .serving(Work::Assertions, mutants);
        profiler.cover(&ids, |_| true);
        profiler
    };
    let profiler = match basis {
        Basis::Profiler(profiler) => profiler,
        Basis::Tests => &profile(record(session, Some(&ids))),
        Basis::EarlierTests => &profile(Some(recorded_earlier(session))),
    };
    let searcher = Searcher { mutants, listed, built, profiler, cache: &cache, key: &key, depth };
    let (inputs, late) = searcher.search(open);
    found.extend(inputs);
    leave(late);
    found
}

fn key(mutants: &MutantSet) -> String {
    let own = mutants.session.project.settings;
    let options = (own.seed, own.no_tests, &own.test_args, own.keep_recorded_text, &own.allow, &own.exclude);
    short_id(&[&mutants.calling_context(), &format!("{options:?}")])
}

/// The targets whose calls may show the mutant, in the order to try them.
fn ways_in(
    mutant: &Mutant,
    mutants: &MutantSet,
    by_id: &BTreeMap<&str, TargetId>,
    depth: Depth,
) -> Vec<TargetId> {
    let project = mutants.session.project;
    let target_of = |unit: &usize| {
        let id = *by_id.get(&*mutants.inventory().units[*unit].path)?;
        (!project.is_excluded(project.target(id))).then_some(id)
    };
    let mut seen = BTreeSet::new();
    let mut ids: Vec<TargetId> = mutant
        .unit
        .iter()
        .chain(&*mutant.readers)
        .filter_map(target_of)
        .filter(|id| seen.insert(*id))
        .collect();
    // A test is better written against what users call, but the mutant's own function is the surest way in.
    ids.sort_by_key(|id| (!project.target(*id).public, project.target(*id).file != mutant.entry.file));
    ids.truncate(if depth == Depth::Quick { 2 } else { MAX_TARGETS - 1 });
    ids.extend(mutant.unit.as_ref().and_then(target_of).filter(|own| !ids.contains(own)));
    ids
}

impl Searcher<'_> {
    /// `open` has the targets to try for each mutant. It also says for how many the budget ended first.
    fn search(
        &self,
        mut open: BTreeMap<usize, Vec<TargetId>>,
    ) -> (BTreeMap<usize, DistinguishingInput>, usize) {
        let session = self.mutants.session;
        let mut found = BTreeMap::new();
        let mut unanswered = BTreeMap::new();
        if self.profiler.was_cut_short() {
            for (mutant, ids) in &open {
                unanswered.extend(
                    ids.iter()
                        .find(|id| !self.profiler.known.has(**id))
                        .map(|id| (*mutant, (*id, Unanswered::Late))),
                );
            }
        }
        for turn in 0..MAX_TARGETS {
            let mut by_target = BTreeMap::<TargetId, Vec<usize>>::new();
            for (mutant, ids) in &open {
                if let Some(id) = ids.iter().filter(|id| self.profiler.known.is_repeatable(**id)).nth(turn) {
                    by_target.entry(*id).or_default().push(*mutant);
                }
            }
            let ids = Vec::from_iter(by_target.keys().copied());
            let answers =
                session.each_target("seeking inputs", &ids, |id| self.search_target(id, &by_target[&id]));
            for ((id, own), answers) in by_target.into_iter().zip(answers) {
                for (mutant, answer) in own.into_iter().zip(answers) {
                    match answer {
                        Ok(input) => found.extend(input.map(|input| (mutant, input))),
                        Err(why) => _ = unanswered.insert(mutant, (id, why)),
                    }
                }
            }
            open.retain(|mutant, _| !found.contains_key(mutant));
        }
        unanswered.retain(|mutant, _| open.remove(mutant).is_some());
        let late = unanswered.values().filter(|(_, why)| matches!(why, Unanswered::Late)).count();
        self.warn(unanswered.into_values());
        session.save_footprint();
        for mutant in open.keys().map(|mutant| &self.mutants.inventory().mutants[*mutant]) {
            let units = mutant.unit.into_iter().chain(mutant.readers.iter().copied());
            self.cache.put(&mutant.entry.id, &[self.key], units, &None::<DistinguishingInput>);
        }
        (found, late)
    }

    /// The step for one target.
    fn search_target(&self, id: TargetId, mutants: &[usize]) -> Vec<Answer> {
        let session = self.mutants.session;
        let inventory = self.mutants.inventory();
        if session.deadlines.is_late_for(Work::Assertions) {
            return mutants.iter().map(|_| Err(Unanswered::Late)).collect();
        }
        let start = Instant::now();
        let mut on_mutant = session.lease(&self.built.pool, id, Purpose::Explore);
        let mut on_original = session.lease(&self.built.twin, id, Purpose::Explore);
        let seed = session.project.settings.seed;
        let seeker = Seeker::new(
            &self.profiler.known.world,
            id,
            &self.profiler.known.profiles[&id],
            seed,
            self.depth,
            &mut *on_mutant,
        );
        let unready = |outcome: &Outcome| Unanswered::Worker(WorkerError::unready(outcome.clone()));
        let answer = |&mutant: &usize| {
            if session.deadlines.is_late_for(Work::Assertions) {
                return Err(Unanswered::Late);
            }
            if start.elapsed() >= TARGET_TIME {
                return Err(Unanswered::Slow);
            }
            let seeker = seeker.as_ref().map_err(unready)?;
            let difference = seeker
                .seek(inventory, mutant, &mut *on_mutant, &mut *on_original)
                .map_err(|own| unready(&own))?;
            let search = Search {
                target: session.project.target(id),
                mutant,
                seeker,
                on_mutant: &mut *on_mutant,
                on_original: &mut *on_original,
            };
            let assertion = self.listed.assertion(search, difference).map_err(Unanswered::Worker)?;
            let Some(Assertion { difference, text, units }) = assertion else { return Ok(None) };
            let input = seeker.entry(&difference, text);
            if secrets::hide_in_json(&mut serde_json::json!(input)) {
                return Ok(None);
            }
            session.save_footprint();
            self.cache.put(&inventory.mutants[mutant].entry.id, &[self.key], units, &input);
            Ok(Some(input))
        };
        mutants.iter().map(answer).collect()
    }

    fn warn(&self, unanswered: impl Iterator<Item = (TargetId, Unanswered)>) {
        let project = self.mutants.session.project;
        let mut slow = BTreeSet::new();
        let mut failures = Vec::new();
        for (id, why) in unanswered {
            match why {
                Unanswered::Late => {}
                Unanswered::Slow => _ = slow.insert(id),
                Unanswered::Worker(error) => failures.push((id, error)),
            }
        }
        for target in slow.into_iter().map(|id| &project.target(id).id) {
            project.events.warn(format!(
                "{target} is slow, so the clock ended the search for inputs that expose its mutants"
            ));
        }
        if let Some((id, error)) = failures.first() {
            let target = &project.target(*id).id;
            let mutants = count(failures.len(), "mutant");
            project
                .events
                .warn(format!("the search for an assertion failed on {mutants}; in {target}, {error}"));
        }
    }
}
