//! Studies targets in an order that lets each build on the last: constructors, mutators, then the rest.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::document::TargetEntry;
use covary_core::domain::{Domain, World};
use covary_core::infer::Profiles;
use covary_core::names::short_id;
use covary_core::profiling::{Knowledge, Obstacle, borrow, profile_target, type_of};
use covary_core::target::{Input, Kind, TargetId};
use covary_core::ty::Type;
use covary_python::Recording;

use crate::language::Code;
use crate::progress::{Progress, warn};
use crate::session::{Purpose, Session};

pub const UNREPEATABLE: &str = "equal calls gave different results";

pub type Recorded = BTreeMap<TargetId, Vec<Input>>;

pub struct Survey<'a> {
    session: &'a Session<'a>,
    saved: &'a BTreeMap<TargetId, Domain>,
    recorded: Recorded,
    pub world: World<'a>,
    pub profiles: Profiles,
    obstacles: BTreeMap<TargetId, Obstacle>,
    at_a_glance: BTreeSet<TargetId>,
}

impl<'a> Survey<'a> {
    pub fn new(session: &'a Session<'a>, saved: &'a BTreeMap<TargetId, Domain>, recorded: Recorded) -> Self {
        let mut world = World::new(session.project.catalog());
        world.domains.extend(
            saved.iter().filter(|(_, domain)| domain.is_concrete()).map(|(id, domain)| (*id, domain.clone())),
        );
        Self {
            session,
            saved,
            recorded,
            world,
            profiles: Profiles::new(),
            obstacles: BTreeMap::new(),
            at_a_glance: BTreeSet::new(),
        }
    }

    /// Studies these targets, and whatever builds their arguments. Those not needed `in_full` are only tried.
    pub fn cover(&mut self, ids: &[TargetId], in_full: impl Fn(TargetId) -> bool) {
        let builders = self.builders(ids, vec![]);
        self.build_up(builders);
        self.at_a_glance = ids.iter().copied().filter(|id| !in_full(*id)).collect();
        let catalog = self.world.catalog;
        // What the reverse of a function takes is best learned from what the function returns.
        let follows = |id: &TargetId| {
            let target = &catalog.targets[*id];
            let neighbours =
                catalog.modules[&target.module].targets.iter().map(|other| &catalog.targets[*other]);
            !self.recorded.contains_key(id)
                && neighbours
                    .filter(|other| other.line < target.line)
                    .any(|other| covary_core::infer::are_inverse(target, other))
        };
        let (later, first): (Vec<_>, Vec<_>) = ids.iter().partition(|id| follows(id));
        self.wave(first, None);
        self.wave(later, Some(true));
        let starved: Vec<_> = ids
            .iter()
            .copied()
            .filter(|id| {
                self.obstacles.get(id).is_some_and(|obstacle| obstacle.lacks_inputs)
                    && !catalog.targets[*id].params.is_empty()
            })
            .collect();
        self.obstacles.retain(|id, _| !starved.contains(id));
        self.wave(starved, Some(false));
    }

    /// The constructors and mutators behind `types` and the arguments of these targets.
    pub fn builders(&self, ids: &[TargetId], mut types: Vec<Type>) -> Vec<TargetId> {
        let catalog = self.world.catalog;
        let mut modules = BTreeSet::new();
        for &id in ids {
            let target = &catalog.targets[id];
            match self.saved.get(&id).filter(|domain| domain.is_concrete()) {
                Some(domain) => types.extend(domain.types.iter().flatten().cloned()),
                None => {
                    types.extend(
                        target
                            .params
                            .iter()
                            .flat_map(|param| [&param.ty].into_iter().chain(&param.guesses))
                            .cloned(),
                    );
                    types.push(type_of(self.recorded.get(&id).into_iter().flatten().flatten().flatten()));
                    modules.extend(
                        target.params.iter().any(|param| !param.ty.is_concrete()).then_some(&target.module),
                    );
                }
            }
        }
        let local = modules
            .into_iter()
            .flat_map(|module| &catalog.modules[module].targets)
            .map(|id| &catalog.targets[*id]);
        types.extend(
            local
                .filter(|target| target.kind == Kind::Constructor)
                .map(|target| Type::Object(target.path.clone())),
        );
        types.retain(|ty| ty.mentions(&|ty| matches!(ty, Type::Object(_))));
        self.world.builders(&types)
    }

    /// Studies constructors after those of their arguments, and then mutators.
    pub fn build_up(&mut self, builders: Vec<TargetId>) {
        let catalog = self.world.catalog;
        let (mut pending, mutators): (Vec<_>, Vec<_>) =
            builders.into_iter().partition(|id| catalog.targets[*id].builds().is_some());
        while !pending.is_empty() {
            let unbuilt: BTreeSet<&str> =
                pending.iter().filter_map(|id| Some(&**catalog.targets[*id].builds()?)).collect();
            // One way to make a class is enough, where it has several.
            let is_awaited = |class: &str| {
                unbuilt.contains(class)
                    && (catalog.function(class).is_some() || self.world.makers(class).is_empty())
            };
            let waits = |id: &TargetId| {
                let target = &catalog.targets[*id];
                let seen = type_of(self.recorded.get(id).into_iter().flatten().flatten().flatten());
                let mut types = target
                    .params
                    .iter()
                    .flat_map(|param| [&param.ty].into_iter().chain(&param.guesses))
                    .chain([&seen]);
                types.any(|ty| {
                    ty.mentions(
                        &|ty| matches!(ty, Type::Object(class) if *class != target.path && is_awaited(class)),
                    )
                })
            };
            let (waiting, ready): (Vec<_>, Vec<_>) = pending.iter().partition(|id| waits(id));
            // Classes that need each other get one try together.
            let (now, later) = if ready.is_empty() { (waiting, vec![]) } else { (ready, waiting) };
            self.wave(now, None);
            pending = later;
        }
        self.wave(mutators, None);
    }

    /// Studies targets side by side. Each sees only what earlier waves found, so scheduling cannot matter.
    /// `results` lends them their neighbours' results: those of inverses only, or of any.
    fn wave(&mut self, mut ids: Vec<TargetId>, results: Option<bool>) {
        let project = self.session.project;
        let catalog = self.world.catalog;
        ids.retain(|id| {
            !self.profiles.contains_key(id)
                && !self.obstacles.contains_key(id)
                && !project.is_excluded(&catalog.targets[*id])
        });
        let makes_objects = |id: &TargetId| catalog.targets[*id].builds().is_some();
        let label = if ids.iter().all(makes_objects) { "probing constructors" } else { "probing" };
        let found = self.session.each_target(label, Purpose::Explore, &ids, |id, worker| {
            let target = &catalog.targets[id];
            let is_whole = |input: &&Input| {
                input.iter().zip(&target.params).all(|(value, param)| value.is_some() || param.optional)
            };
            let recorded: Vec<Input> =
                self.recorded.get(&id).into_iter().flatten().filter(is_whole).cloned().collect();
            let mut borrowed =
                if recorded.is_empty() { borrow::from_calls(catalog, id, &self.recorded) } else { vec![] };
            let lent = results
                .map(|inverses_only| borrow::from_results(catalog, id, &self.profiles, inverses_only))
                .filter(|lent| !lent.is_empty());
            if let Some((first, lent)) = borrowed.get_mut(usize::from(target.has_receiver())).zip(lent) {
                *first = lent;
            }
            profile_target(
                &self.world,
                id,
                &Knowledge {
                    recorded,
                    borrowed,
                    saved: self.saved.get(&id).cloned(),
                    at_a_glance: self.at_a_glance.contains(&id),
                },
                project.settings.seed,
                worker,
            )
        });
        for (id, result) in ids.into_iter().zip(found) {
            match result {
                Ok(profile) => {
                    self.world.domains.insert(id, profile.domain.clone());
                    self.profiles.insert(id, profile);
                }
                Err(obstacle) => _ = self.obstacles.insert(id, obstacle),
            }
        }
    }

    pub fn has_studied(&self, id: TargetId) -> bool {
        self.profiles.contains_key(&id) || self.obstacles.contains_key(&id)
    }

    pub fn entry(&self, id: TargetId) -> TargetEntry {
        let catalog = self.world.catalog;
        let obstacle = self.obstacles.get(&id);
        let target = &catalog.targets[id];
        // A method is out of reach for the reason that its class is.
        let maker = target
            .class
            .as_ref()
            .filter(|class| target.has_receiver() && self.world.makers(class).is_empty())
            .and_then(|class| catalog.function(class));
        let reason =
            match maker.and_then(|maker| self.obstacles.get(&maker)).filter(|_| target.obstacle.is_none()) {
                Some(cause) if obstacle.is_some() => {
                    Some(format!("its class cannot be constructed: {}", cause.reason))
                }
                _ => obstacle.map(|obstacle| obstacle.reason.clone()),
            };
        TargetEntry {
            id: target.id.clone(),
            file: target.file.clone(),
            line: target.line,
            language: catalog.language.clone(),
            public: target.public,
            callable: self.profiles.contains_key(&id),
            reason,
            needs: self.profiles.get(&id).and_then(|profile| profile.lack.as_deref()).map(str::to_owned),
            statements: None,
            fields: vec![],
            by_clock: obstacle.is_some_and(|obstacle| obstacle.by_clock)
                || self.profiles.get(&id).is_some_and(|profile| profile.by_clock),
        }
    }
}

/// The calls that the project's tests and doctests make, from the cache if nothing has changed.
pub fn record(session: &Session) -> Recorded {
    const CACHE: &str = "cache/recorded.json";
    let project = session.project;
    let catalog = session.project.catalog();
    if let (Code::Rust(code), false) = (&project.code, project.settings.no_tests) {
        return code.0.seeds();
    }
    let (Code::Python(code), Some((runtime, files)), false) =
        (&project.code, session.runtime.python(), project.settings.no_tests)
    else {
        return Recorded::new();
    };
    let arguments = &project.settings.test_args;
    let key = short_id(&[session.fingerprint(), &format!("{:?} {arguments:?}", project.folder)]);
    let cached = project.store.load::<(String, Recording)>(CACHE).filter(|(other, _)| *other == key);
    let recording = cached.map(|(_, recording)| recording).unwrap_or_else(|| {
        let documented: Vec<TargetId> = code
            .1
            .with_doctests
            .iter()
            .filter_map(|module| catalog.modules[module].targets.first().copied())
            .collect();
        let examples =
            session.each_target("running doctests", Purpose::Explore, &documented, |id, worker| {
                Recording::doctests(worker, &catalog.targets[id].module)
            });
        let mut recording = Recording::default();
        if !files.tests.is_empty() {
            let _progress = Progress::new("running the tests", 0);
            recording = match session.test_scratch() {
                Ok(scratch) => Recording::of_suite(runtime, files, scratch, &project.permissions, arguments),
                Err(why) => Recording { calls: vec![], trouble: Some(why) },
            };
        }
        recording.calls.splice(0..0, examples.concat());
        // Without the cache, the next run merely records again.
        let _ = project.store.save(CACHE, &(&key, &recording));
        recording
    });
    recording
        .trouble
        .iter()
        .for_each(|trouble| warn(format!("the tests gave fewer example inputs than they could: {trouble}")));
    let mut recorded = covary_python::calls_by_target(&recording, catalog);
    if project.settings.keep_recorded_text {
        covary_python::allow_texts(&recorded);
    } else {
        covary_python::drop_secrets(&mut recorded, files);
    }
    recorded
}
