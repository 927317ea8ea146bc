//! Which classes depend on which: through calls, constants, parameter types and inheritance.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::{Symbol, TargetId, Type};

use super::repository::{Repository, UnitId};

/// What is left of a link's weight one step further on.
const FADE: f64 = 0.4;

pub struct Graph {
    /// The classes that each method uses, and the methods that it names.
    uses: BTreeMap<TargetId, BTreeSet<UnitId>>,
    calls: BTreeMap<TargetId, BTreeSet<TargetId>>,
    callers: BTreeMap<TargetId, BTreeSet<TargetId>>,
    /// For each class, its neighbours: how strongly they are linked, and in what way.
    links: Vec<BTreeMap<UnitId, (f64, &'static str)>>,
}

pub struct Related {
    pub unit: UnitId,
    /// From 0 to 1.
    pub weight: f64,
    pub how: String,
}

impl Graph {
    pub fn new(repository: &Repository) -> Self {
        let catalog = repository.catalog;
        let (uses, calls, callers) = Default::default();
        let mut graph = Self { uses, calls, callers, links: vec![BTreeMap::new(); repository.units.len()] };
        for (home, unit) in repository.units.iter().enumerate() {
            for &id in &unit.targets {
                let (uses, calls) = dependencies(repository, id);
                uses.iter().for_each(|used| {
                    graph.link(home, *used, 0.6, ["its class uses it", "it uses the class"])
                });
                calls.iter().for_each(|callee| _ = graph.callers.entry(*callee).or_default().insert(id));
                graph.uses.insert(id, uses);
                graph.calls.insert(id, calls);
            }
            let bases = catalog
                .class(&unit.name)
                .filter(|_| unit.is_class)
                .into_iter()
                .flat_map(|class| &class.bases);
            for base in bases.filter_map(|base| repository.unit(base, true)) {
                graph.link(home, base, 0.8, ["a base class", "a subclass"]);
            }
        }
        graph
    }

    fn link(&mut self, from: UnitId, to: UnitId, weight: f64, [forward, backward]: [&'static str; 2]) {
        for (from, to, link) in [(from, to, (weight, forward)), (to, from, (0.8 * weight, backward))] {
            if from != to && self.links[from].get(&to).is_none_or(|known| known.0 < link.0) {
                self.links[from].insert(to, link);
            }
        }
    }

    pub fn are_linked(&self, a: TargetId, b: TargetId) -> bool {
        [(a, b), (b, a)].iter().any(|(from, to)| self.calls.get(from).is_some_and(|calls| calls.contains(to)))
    }

    pub fn caller_count(&self, id: TargetId) -> usize {
        self.callers.get(&id).map_or(0, BTreeSet::len)
    }

    pub fn degree(&self, unit: UnitId) -> usize {
        self.links[unit].len()
    }

    /// The classes within two steps of a method, the most closely related first.
    pub fn related(&self, repository: &Repository, id: TargetId) -> Vec<Related> {
        let Some(home) = repository.unit_of(id) else { return vec![] };
        let related = |unit: UnitId, weight: f64, how: &str| Related { unit, weight, how: how.into() };
        let used =
            self.uses.get(&id).into_iter().flatten().map(|unit| related(*unit, 1.0, "the method uses it"));
        let users =
            self.callers.get(&id).into_iter().flatten().filter_map(|caller| repository.unit_of(*caller));
        let of_class = self.links[home].iter().map(|(unit, (weight, how))| related(*unit, *weight, how));
        let mut found: Vec<Related> =
            used.chain(users.map(|unit| related(unit, 0.9, "it calls the method"))).chain(of_class).collect();
        let keep_best = |found: &mut Vec<Related>| {
            let mut seen = BTreeSet::from([home]);
            found.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            found.retain(|related| seen.insert(related.unit));
        };
        keep_best(&mut found);
        let further: Vec<Related> = found
            .iter()
            .flat_map(|near| {
                let how = format!("through {}", repository.units[near.unit].name);
                self.links[near.unit]
                    .iter()
                    .map(move |(unit, (weight, _))| related(*unit, FADE * near.weight * weight, &how))
            })
            .collect();
        found.extend(further);
        keep_best(&mut found);
        found
    }
}

fn dependencies(repository: &Repository, id: TargetId) -> (BTreeSet<UnitId>, BTreeSet<TargetId>) {
    let catalog = repository.catalog;
    let target = repository.target(id);
    let mut classes = BTreeSet::new();
    let mut calls = BTreeSet::new();
    let mut uses = BTreeSet::new();
    let mut types: Vec<&Type> = target.params.iter().map(|param| &param.ty).collect();
    while let Some(ty) = types.pop() {
        types.extend(ty.parts());
        if let Type::Object(class) = ty {
            classes.insert(class.clone());
        }
    }
    for symbol in target.mentions.iter().filter_map(|name| catalog.resolve(&target.module, name)) {
        match symbol {
            Symbol::Target(callee) => _ = calls.insert(callee),
            Symbol::Class(class) => {
                calls.extend(catalog.function(&class));
                classes.insert(class);
            }
            Symbol::Constant(path) => {
                let owner = path.rsplit_once('.').map_or("", |(owner, _)| owner);
                uses.extend(repository.unit(owner, true).or(repository.unit(owner, false)));
            }
        }
    }
    // A method that is called on some object is taken to be that of a class which the caller has at hand.
    calls.extend(
        classes.iter().flat_map(|class| target.callees.iter().filter_map(|name| catalog.member(class, name))),
    );
    calls.remove(&id);
    uses.extend(classes.iter().filter_map(|class| repository.unit(class, true)));
    uses.extend(calls.iter().filter_map(|callee| repository.unit_of(*callee)));
    (uses, calls)
}
