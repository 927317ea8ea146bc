//! Learns what targets take and give, in an order that lets each build on the last: constructors, mutators, and then
//! each module's targets. A step sees only the results of those that it needs, so scheduling cannot change its own.

mod builders;
mod modules;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use covary_core::catalog::{Catalog, Input, TargetId};
use covary_core::document::TargetEntry;
use covary_core::domain::{Domain, World};
use covary_core::profiling::{Knowledge, Obstacle, Profile, Profiles, borrow, profile_target};
use covary_language::Examples;
use covary_worker::Purpose;

use crate::deadlines::Work;
use crate::session::Session;

pub const UNREPEATABLE: &str = "equal calls gave different results";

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
        }
    }

    /// It begins on no target once it is too late for this work.
    pub fn serving(self, work: Work) -> Self {
        Self { work: Some(work), ..self }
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
        if self.is_late() {
            return None;
        }
        let catalog = self.catalog();
        let target = &catalog.targets[id];
        let is_whole = |input: &&Input| {
            input.iter().zip(&target.params).all(|(value, param)| value.is_some() || param.optional)
        };
        let recorded: Vec<Input> =
            self.examples.get(&id).into_iter().flatten().filter(is_whole).cloned().collect();
        let mut borrowed =
            if recorded.is_empty() { borrow::from_calls(catalog, id, &self.examples) } else { vec![] };
        if lenders != Lenders::Nobody
            && let Some(first) = borrowed.get_mut(usize::from(target.has_receiver()))
        {
            let lent = borrow::from_results(catalog, id, &known.profiles, lenders == Lenders::Inverses);
            if !lent.is_empty() {
                *first = lent;
            }
        }
        let knowledge = Knowledge { recorded, borrowed, saved: self.saved.get(&id).cloned(), at_a_glance };
        let mut caller = self.session.lease(&self.session.plain, id, Purpose::Explore);
        Some(
            profile_target(&known.world, id, &knowledge, self.session.project.settings.seed, &mut *caller)
                .map(Arc::new),
        )
    }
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

    pub fn is_repeatable(&self, id: TargetId) -> bool {
        self.profiles.get(&id).is_some_and(|profile| profile.repeatable)
    }

    pub fn entry(&self, id: TargetId) -> TargetEntry {
        let target = self.world.target(id);
        let profile = self.profiles.get(&id);
        TargetEntry {
            id: target.id.clone(),
            file: target.file.clone(),
            line: target.line,
            language: self.world.catalog.language.clone(),
            public: target.public,
            callable: profile.is_some(),
            reason: self.obstacle(id),
            needs: profile.and_then(|profile| profile.lack.as_deref()).map(str::to_owned),
            by_clock: self.obstacles.get(&id).is_some_and(|own| own.by_clock)
                || profile.is_some_and(|own| own.by_clock),
            ..TargetEntry::default()
        }
    }

    fn obstacle(&self, id: TargetId) -> Option<String> {
        let own = self.obstacles.get(&id)?;
        let target = self.world.target(id);
        // A method is out of reach for the reason that its class is.
        if let Some(class) = &target.class
            && target.has_receiver()
            && target.obstacle.is_none()
            && self.world.makers(class).is_empty()
            && let Some(cause) =
                self.world.catalog.function(class).and_then(|maker| self.obstacles.get(&maker))
        {
            return Some(format!("its class cannot be constructed: {}", cause.reason));
        }
        Some(own.reason.clone())
    }
}
