//! Profiles targets module by module, and starts the work that rests on a module's profiles as soon as they are there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use covary_core::catalog::{Catalog, TargetId, Type};

use super::{Lenders, Probing, Profiled, Profiler};
use crate::scheduler::lock;

/// A module's targets are tried in three rounds, named for whose results they may borrow. The second is for the reverses
/// of other functions, and the last for those that lacked inputs.
const ROUNDS: [Lenders; 3] = [Lenders::Nobody, Lenders::Inverses, Lenders::Neighbours];

const MANY_BUILDERS: usize = 150;
const FEW_BUILDERS: usize = 12;
const MAX_LENDERS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step<'a> {
    Probe(Lenders, TargetId),
    /// The end of that round in a module.
    Round(Lenders, &'a str),
    Use(TargetId),
}

/// For each module whose rounds are over: itself, those that it imports from, and those of the classes that its
/// targets take or give.
type Related<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// Those of one wave of modules.
struct Rounds<'r, 'a> {
    profiler: &'r Profiler<'a>,
    by_module: BTreeMap<&'a str, Vec<TargetId>>,
    /// The modules of the waves to come.
    later: BTreeSet<&'a str>,
    /// For each target that is not yet profiled, the round of its first try.
    first_rounds: BTreeMap<TargetId, Lenders>,
    results: Mutex<BTreeMap<(TargetId, Lenders), Probing>>,
    related: Mutex<Related<'a>>,
}

impl Profiler<'_> {
    /// Profiles these targets, and whatever builds or lends their arguments. Those not needed `in_full` are only tried.
    pub fn cover(&mut self, ids: &[TargetId], in_full: impl Fn(TargetId) -> bool + Sync) {
        self.cover_for(ids, &in_full, &[], |_, _, _| Some(()));
        let again: BTreeSet<TargetId> = ids.iter().flat_map(|id| self.with_lenders(*id)).collect();
        if !again.is_empty() {
            self.cover_for(
                &Vec::from_iter(again),
                |id| ids.contains(&id) && in_full(id),
                &[],
                |_, _, _| Some(()),
            );
        }
    }

    /// A target that lacks inputs, with the nearest of its module that have not been tried and could lend it results.
    fn with_lenders(&self, id: TargetId) -> Vec<TargetId> {
        let catalog = self.catalog();
        let target = &catalog.targets[id];
        if !self.known.lacks_inputs(id) || target.params.len() <= usize::from(target.has_receiver()) {
            return vec![];
        }
        let neighbours = catalog.modules.get(&target.module).into_iter().flat_map(|own| &own.targets);
        let mut all: Vec<TargetId> = neighbours
            .copied()
            .filter(|other| catalog.targets[*other].public && self.is_open(*other))
            .collect();
        all.sort_by_key(|other| catalog.targets[*other].line.abs_diff(target.line));
        all.truncate(MAX_LENDERS);
        all.extend((!all.is_empty()).then_some(id));
        all
    }

    /// Profiles just these targets and their builders, and does `work` for each of the `users`, with the profiles that a law about it can rest on.
    /// They go in their order. `work` is told if it is too late for anything but a look in the cache.
    pub fn cover_for<R: Send>(
        &mut self,
        ids: &[TargetId],
        in_full: impl Fn(TargetId) -> bool + Sync,
        users: &[TargetId],
        work: impl Fn(TargetId, &Profiled, bool) -> Option<R> + Sync,
    ) -> BTreeMap<TargetId, R> {
        let mut done = BTreeMap::new();
        let mut related = Related::new();
        let waves = self.waves(ids);
        for (place, wave) in waves.iter().enumerate() {
            self.build_up(self.builders(wave, vec![]));
            let later = waves[place + 1..].iter().flatten().map(|id| &*self.catalog().targets[*id].module);
            let waiting: Vec<TargetId> = users.iter().copied().filter(|id| !done.contains_key(id)).collect();
            let plan = Rounds::new(self, wave, later.collect(), related);
            done.extend(plan.carry_out(&in_full, &waiting, &work));
            related = std::mem::take(&mut lock(&plan.related));
            let results = std::mem::take(&mut *lock(&plan.results));
            results.into_iter().for_each(|((id, _), probing)| self.known.add(id, probing));
        }
        done
    }

    /// Builders come before all else, so where they are many, the modules that need few go ahead by themselves.
    fn waves(&self, ids: &[TargetId]) -> Vec<Vec<TargetId>> {
        if self.builders(ids, vec![]).len() <= MANY_BUILDERS {
            return vec![ids.to_vec()];
        }
        let modules = by_module(ids, self.catalog()).into_values();
        let (light, heavy): (Vec<_>, Vec<_>) =
            modules.partition(|own| self.builders(own, vec![]).len() <= FEW_BUILDERS);
        vec![light.concat(), heavy.concat()]
    }

    /// What the reverse of a function takes is best learned from what the function returns.
    fn first_round(&self, id: TargetId) -> Lenders {
        let catalog = self.catalog();
        let target = &catalog.targets[id];
        let is_reverse = catalog.reverses(id).any(|other| catalog.targets[other].line < target.line);
        if is_reverse && !self.examples.contains_key(&id) { Lenders::Inverses } else { Lenders::Nobody }
    }
}

impl<'r, 'a> Rounds<'r, 'a> {
    fn new(
        profiler: &'r Profiler<'a>,
        ids: &[TargetId],
        later: BTreeSet<&'a str>,
        related: Related<'a>,
    ) -> Self {
        let open = ids.iter().filter(|id| profiler.is_open(**id));
        Self {
            profiler,
            by_module: by_module(ids, profiler.catalog()),
            later,
            first_rounds: open.map(|id| (*id, profiler.first_round(*id))).collect(),
            results: Mutex::default(),
            related: related.into(),
        }
    }

    fn carry_out<R: Send>(
        &self,
        in_full: &(impl Fn(TargetId) -> bool + Sync),
        users: &[TargetId],
        work: &(impl Fn(TargetId, &Profiled, bool) -> Option<R> + Sync),
    ) -> BTreeMap<TargetId, R> {
        let profiler = self.profiler;
        let progress = profiler.session.project.events.progress("probing", self.first_rounds.len());
        let ends = self.by_module.keys().map(|module| Step::Round(Lenders::Neighbours, module));
        let goals: Vec<Step> = users.iter().map(|id| Step::Use(*id)).chain(ends).collect();
        let done = Mutex::new(BTreeMap::new());
        let perform = |step| match step {
            Step::Probe(Lenders::Neighbours, id) => self.try_again(id, !in_full(id)),
            Step::Probe(round, id) => {
                progress.during(&profiler.catalog().targets[id].id, || self.probe(id, round, !in_full(id)))
            }
            Step::Round(Lenders::Neighbours, module) => self.relate(module),
            Step::Round(..) => {}
            Step::Use(id) if !self.related_to(id).is_disjoint(&self.later) || !self.was_tried(id) => {}
            Step::Use(id) => {
                let result = work(id, &self.known(self.related_to(id), &ROUNDS), profiler.is_late());
                lock(&done).extend(result.map(|result| (id, result)));
            }
        };
        profiler.session.scheduler.run(&goals, |step| self.needs(step), perform);
        std::mem::take(&mut lock(&done))
    }

    fn was_tried(&self, id: TargetId) -> bool {
        self.first_rounds.get(&id).is_none_or(|round| lock(&self.results).contains_key(&(id, *round)))
    }

    fn module(&self, id: TargetId) -> &'a str {
        &self.profiler.catalog().targets[id].module
    }

    fn targets(&self, module: &str) -> impl Iterator<Item = TargetId> + use<'_> {
        self.by_module.get(module).into_iter().flatten().copied()
    }

    fn needs(&self, step: Step<'a>) -> Vec<Step<'a>> {
        let round_before = |round, module| earlier(round).last().map(|before| Step::Round(*before, module));
        match step {
            Step::Probe(round, id) => Vec::from_iter(round_before(round, self.module(id))),
            Step::Round(round, module) => {
                let takes_part =
                    |id: &TargetId| round == Lenders::Neighbours || self.first_rounds.get(id) == Some(&round);
                let own = self.targets(module).filter(takes_part).map(|id| Step::Probe(round, id));
                own.chain(round_before(round, module)).collect()
            }
            Step::Use(id) => self
                .related_to(id)
                .into_iter()
                .filter(|module| self.by_module.contains_key(module))
                .map(|module| Step::Round(Lenders::Neighbours, module))
                .collect(),
        }
    }

    /// As far as that is known yet.
    fn related_to(&self, id: TargetId) -> BTreeSet<&'a str> {
        let module = self.module(id);
        lock(&self.related).get(module).cloned().unwrap_or_else(|| [module].into())
    }

    /// What was known at the start, and what these rounds have added in these modules.
    fn known(&self, modules: impl IntoIterator<Item = &'a str>, rounds: &[Lenders]) -> Profiled<'a> {
        let mut known = self.profiler.known.clone();
        let results = lock(&self.results);
        for id in modules.into_iter().flat_map(|module| self.targets(module)) {
            rounds
                .iter()
                .filter_map(|round| results.get(&(id, *round)))
                .for_each(|own| known.add(id, own.clone()));
        }
        known
    }

    fn probe(&self, id: TargetId, round: Lenders, at_a_glance: bool) {
        let known = (round != Lenders::Nobody).then(|| self.known([self.module(id)], earlier(round)));
        let probing =
            self.profiler.probe(id, known.as_ref().unwrap_or(&self.profiler.known), round, at_a_glance);
        lock(&self.results).extend(probing.map(|probing| ((id, round), probing)));
    }

    fn try_again(&self, id: TargetId, at_a_glance: bool) {
        let obstacle = match self.first_rounds.get(&id) {
            Some(round) => lock(&self.results).get(&(id, *round)).and_then(|own| own.clone().err()),
            None => self.profiler.known.obstacles.get(&id).cloned(),
        };
        if obstacle.is_some_and(|own| own.lacks_inputs)
            && !self.profiler.catalog().targets[id].params.is_empty()
        {
            self.probe(id, Lenders::Neighbours, at_a_glance);
        }
    }

    fn relate(&self, module: &'a str) {
        let catalog = self.profiler.catalog();
        let known = self.known([module], &ROUNDS);
        let profiles = self.targets(module).filter_map(|id| known.profiles.get(&id));
        let mut types: Vec<&Type> =
            profiles.flat_map(|own| own.domain.types.iter().flatten().chain([&own.returns])).collect();
        let mut ids = known.world.builders(types.iter().copied());
        ids.extend(catalog.imported(module));
        let mut classes = BTreeSet::new();
        while let Some(ty) = types.pop() {
            types.extend(ty.parts());
            if let Type::Object(class) = ty
                && classes.insert(class)
            {
                ids.extend(
                    catalog.lineage(class).into_iter().flat_map(|own| own.targets.iter().chain(&own.makers)),
                );
            }
        }
        let related = ids.into_iter().map(|id| self.module(id)).chain([module]).collect();
        lock(&self.related).insert(module, related);
    }
}

fn earlier(round: Lenders) -> &'static [Lenders] {
    &ROUNDS[..round as usize]
}

fn by_module<'a>(ids: &[TargetId], catalog: &'a Catalog) -> BTreeMap<&'a str, Vec<TargetId>> {
    let mut modules = BTreeMap::<&str, Vec<TargetId>>::new();
    ids.iter().for_each(|id| modules.entry(&catalog.targets[*id].module).or_default().push(*id));
    modules
}
