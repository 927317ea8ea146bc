//! Learns what targets take and give, in an order that lets each build on the last: constructors, mutators, and then
//! each module's targets. A step sees only the results of those that it needs, so scheduling cannot change its own.

mod builders;
mod memory;
mod modules;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use covary_core::accident::Accident;
use covary_core::catalog::{Catalog, Input, TargetId};
use covary_core::document::TargetEntry;
use covary_core::domain::{Domain, World};
use covary_core::names::short_id;
use covary_core::profiling::{Knowledge, Obstacle, Profile, Profiles, borrow, profile_target};
use covary_core::runner::Runner;
use covary_core::value::fingerprint;
use covary_language::Examples;
use covary_worker::Purpose;

use self::memory::{Memory, Question};
use crate::deadlines::Work;
use crate::mutants::MutantSet;
use crate::relations::inputs_text;
use crate::session::Session;

pub const UNREPEATABLE: &str = "equal calls gave different results";

/// Classes that need each other have no first cause.
const MAX_CAUSES: usize = 3;

type Probing = Result<Arc<Profile>, Obstacle>;

/// What is known of some targets.
#[derive(Clone)]
pub struct Profiled<'a> {
    pub world: World<'a>,
    pub profiles: Profiles,
    obstacles: BTreeMap<TargetId, Obstacle>,
}

pub struct Profiler<'a> {
    session: &'a Session<'a>,
    saved: &'a BTreeMap<TargetId, Domain>,
    examples: Examples,
    pub known: Profiled<'a>,
    /// The work that the profiles are for, if that has a deadline.
    work: Option<Work>,
    is_cut_short: AtomicBool,
    memory: Option<Memory<'a>>,
}

/// Whose results a target may borrow as inputs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lenders {
    Nobody,
    Inverses,
    Neighbours,
}

impl<'a> Profiler<'a> {
    pub fn new(session: &'a Session<'a>, saved: &'a BTreeMap<TargetId, Domain>, examples: Examples) -> Self {
        let mut world = World::new(session.project.catalog());
        let concrete = saved.iter().filter(|(_, domain)| domain.is_concrete());
        world.domains.extend(concrete.map(|(id, domain)| (*id, domain.clone())));
        Self {
            session,
            saved,
            examples,
            known: Profiled { world, profiles: Profiles::new(), obstacles: BTreeMap::new() },
            work: None,
            is_cut_short: false.into(),
            memory: None,
        }
    }

    /// It begins on no target once it is too late for this work, and keeps its profiles for later commands.
    pub fn serving(self, work: Work, mutants: &'a MutantSet<'a>) -> Self {
        let name = if matches!(work, Work::Discovery) { "profiles" } else { "mutants/profiles" };
        Self { work: Some(work), memory: Some(Memory::open(mutants, name)), ..self }
    }

    /// Asked before a step, which is left out if so.
    fn is_late(&self) -> bool {
        let is_late = self.work.is_some_and(|work| self.session.deadlines.is_late_for(work));
        self.is_cut_short.fetch_or(is_late, Ordering::Relaxed);
        is_late
    }

    pub fn was_cut_short(&self) -> bool {
        self.is_cut_short.load(Ordering::Relaxed)
    }

    fn catalog(&self) -> &'a Catalog {
        self.known.world.catalog
    }

    fn is_open(&self, id: TargetId) -> bool {
        !self.known.has(id) && !self.session.project.is_excluded(&self.catalog().targets[id])
    }

    fn probe(&self, id: TargetId, known: &Profiled, lenders: Lenders, at_a_glance: bool) -> Option<Probing> {
        let knowledge = Knowledge {
            saved: self.saved.get(&id).cloned(),
            at_a_glance,
            ..self.hearsay(id, known, lenders)
        };
        let memory = self.memory.as_ref().filter(|_| self.catalog().targets[id].obstacle.is_none());
        let memory = memory.map(|memory| (memory, self.question(id, lenders, &known.world, &knowledge)));
        if let Some(probing) = memory.as_ref().and_then(|(memory, question)| memory.recall(question)) {
            return Some(probing);
        }
        if self.is_late() {
            return None;
        }
        let mut caller = self.session.lease(&self.session.plain, id, Purpose::Explore);
        let seed = self.session.project.settings.seed;
        let probing = profile_target(&known.world, id, &knowledge, seed, &mut *caller).map(Arc::new);
        memory.iter().for_each(|(memory, question)| memory.keep(question, &probing));
        Some(probing)
    }

    /// Profiles a target again, as if the tests had made these calls.
    pub fn try_with(&mut self, id: TargetId, inputs: &[Input], runner: &mut dyn Runner) {
        let knowledge = Knowledge { recorded: inputs.to_vec(), ..Knowledge::default() };
        let seed = self.session.project.settings.seed;
        if let Ok(profile) = profile_target(&self.known.world, id, &knowledge, seed, runner) {
            self.known.add(id, Ok(profile.into()));
        }
    }

    /// Makes the cache answer for the targets whose domains have just been saved.
    pub fn renew(&self, now: &BTreeMap<TargetId, Domain>) {
        let Some(memory) = &self.memory else { return };
        let mut world = self.known.world.clone();
        world.domains.extend(now.clone());
        for (&id, domain) in now.iter().filter(|(id, domain)| self.saved.get(id) != Some(domain)) {
            let Some(profile) = self.known.profiles.get(&id) else { continue };
            let knowledge =
                Knowledge { saved: Some(domain.clone()), ..self.hearsay(id, &self.known, Lenders::Nobody) };
            let profile = Profile { domain: domain.clone(), saved: true, ..Profile::clone(profile) };
            memory.keep(&self.question(id, Lenders::Nobody, &world, &knowledge), &Ok(profile.into()));
        }
    }

    fn question(&self, id: TargetId, lenders: Lenders, world: &World, knowledge: &Knowledge) -> Question {
        let project = self.session.project;
        let Knowledge { recorded, borrowed, saved, at_a_glance } = knowledge;
        let settled = saved.as_ref().filter(|domain| domain.is_concrete());
        let mut builders =
            world.builders(&settled.map_or_else(
                || self.possible_types(&[id]),
                |own| own.types.iter().flatten().cloned().collect(),
            ));
        builders.retain(|other| *other != id);
        let own = saved.iter().map(|domain| inputs_text(id, domain, world.catalog));
        let domains: String = own.chain([builders_text(&builders, world)]).collect();
        let examples = fingerprint(&(recorded, settled.is_none().then_some(borrowed)));
        let options =
            (project.settings.seed, project.settings.timeout, project.is_confined(project.target(id)));
        let digest = short_id(&[&domains, &format!("{examples} {at_a_glance} {options:?}")]);
        Question { id, lenders, builders, digest }
    }

    /// What the tests passed it, or else what its neighbours took or gave.
    fn hearsay(&self, id: TargetId, known: &Profiled, lenders: Lenders) -> Knowledge {
        let catalog = self.catalog();
        let target = &catalog.targets[id];
        let is_whole = |input: &&Input| {
            input.iter().zip(&target.params).all(|(value, param)| value.is_some() || param.optional)
        };
        let recorded: Vec<Input> =
            self.examples.get(&id).into_iter().flatten().filter(is_whole).cloned().collect();
        let mut borrowed = if recorded.is_empty() {
            borrow::from_calls(catalog, id, &self.examples)
        } else {
            vec![vec![]; target.params.len()]
        };
        if lenders != Lenders::Nobody
            && let Some(first) = borrowed.get_mut(usize::from(target.has_receiver()))
        {
            let lent = borrow::from_results(catalog, id, &known.profiles, lenders == Lenders::Inverses);
            if !lent.is_empty() {
                *first = lent;
            }
        }
        Knowledge { recorded, borrowed, ..Knowledge::default() }
    }
}

/// Changes when the objects do that these targets make. What a constructor refuses has no bearing on that.
pub fn builders_text(builders: &[TargetId], world: &World) -> String {
    let text = |id: &TargetId| {
        let domain = Domain { refuses: vec![], crashes: vec![], ..world.domains.get(id)?.clone() };
        Some(inputs_text(*id, &domain, world.catalog))
    };
    builders.iter().filter_map(text).collect()
}

impl Profiled<'_> {
    fn add(&mut self, id: TargetId, probing: Probing) {
        match probing {
            Ok(profile) => {
                self.obstacles.remove(&id);
                self.world.domains.insert(id, profile.domain.clone());
                self.profiles.insert(id, profile);
            }
            Err(obstacle) => _ = self.obstacles.insert(id, obstacle),
        }
    }

    pub fn has(&self, id: TargetId) -> bool {
        self.profiles.contains_key(&id) || self.obstacles.contains_key(&id)
    }

    pub fn lacks_inputs(&self, id: TargetId) -> bool {
        self.obstacles.get(&id).is_some_and(|own| own.lacks_inputs)
    }

    /// What befalls every call of a target that never returns.
    pub fn accident(&self, id: TargetId) -> Option<&Accident> {
        self.obstacles.get(&id)?.accident.as_deref()
    }

    pub fn is_repeatable(&self, id: TargetId) -> bool {
        self.profiles.get(&id).is_some_and(|profile| profile.repeatable)
    }

    pub fn entry(&self, id: TargetId) -> TargetEntry {
        let target = self.world.target(id);
        let profile = self.profiles.get(&id);
        let obstacle = self.obstacle(id, MAX_CAUSES);
        TargetEntry {
            id: target.id.clone(),
            file: target.file.clone(),
            line: target.line,
            language: self.world.catalog.language.clone(),
            public: target.public,
            callable: profile.is_some(),
            reason: obstacle.as_ref().map(|own| own.reason.clone()),
            fix: obstacle.and_then(|own| own.fix),
            needs: profile.and_then(|profile| profile.lack.as_deref()).map(str::to_owned),
            by_clock: self.obstacles.get(&id).is_some_and(|own| own.by_clock)
                || profile.is_some_and(|own| own.by_clock),
            ..TargetEntry::default()
        }
    }

    /// With the reason why it lacks an object, and so on to the first cause, which is the one to mend.
    fn obstacle(&self, id: TargetId, depth: usize) -> Option<Obstacle> {
        let own = self.obstacles.get(&id)?;
        let target = self.world.target(id);
        let receiver = target.class.as_ref().filter(|_| target.has_receiver() && target.obstacle.is_none());
        let receiver = receiver.filter(|class| self.world.makers(class).is_empty());
        let maker = receiver.or(own.unbuilt.as_ref()).and_then(|class| self.world.catalog.function(class));
        let Some(cause) = maker.filter(|_| depth > 0).and_then(|maker| self.obstacle(maker, depth - 1))
        else {
            return Some(own.clone());
        };
        let start = if receiver.is_some() { "its class cannot be constructed" } else { &own.reason };
        Some(Obstacle { reason: format!("{start}: {}", cause.reason), ..cause })
    }
}
