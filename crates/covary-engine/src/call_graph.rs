//! Which targets may call which, going by the names in their bodies.

use std::collections::{BTreeSet, HashMap};

use covary_core::catalog::{Catalog, Target, TargetId};
use covary_core::names::last_part;

pub struct CallGraph<'a> {
    targets: &'a [Target],
    by_name: HashMap<&'a str, Vec<TargetId>>,
    /// By name, the targets that mention it.
    users: HashMap<&'a str, Vec<TargetId>>,
}

fn names_in(target: &Target) -> impl Iterator<Item = &str> {
    target.mentions.iter().map(|name| last_part(name)).chain(target.callees.iter().map(String::as_str))
}

impl<'a> CallGraph<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let mut graph = Self { targets: &catalog.targets, by_name: HashMap::new(), users: HashMap::new() };
        for (id, target) in catalog.targets.iter().enumerate() {
            graph.by_name.entry(target.name()).or_default().push(id);
            names_in(target).for_each(|name| graph.users.entry(name).or_default().push(id));
        }
        graph
    }

    pub fn named(&self, name: &str) -> &[TargetId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// These, and all that they may reach.
    pub fn with_callees(&self, ids: impl IntoIterator<Item = TargetId>) -> BTreeSet<TargetId> {
        closure(ids, |id| names_in(&self.targets[id]).flat_map(|name| self.named(name)).copied().collect())
    }

    /// These, and all that may reach them by way of targets that `may_run`.
    pub fn with_callers(
        &self,
        ids: impl IntoIterator<Item = TargetId>,
        may_run: impl Fn(&Target) -> bool,
    ) -> BTreeSet<TargetId> {
        closure(ids, |id| {
            let users = self.users.get(self.targets[id].name()).into_iter().flatten();
            users.copied().filter(|user| may_run(&self.targets[*user])).collect()
        })
    }
}

fn closure(
    ids: impl IntoIterator<Item = TargetId>,
    next: impl Fn(TargetId) -> Vec<TargetId>,
) -> BTreeSet<TargetId> {
    let mut found = BTreeSet::new();
    let mut pending = Vec::from_iter(ids);
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(next(id));
        }
    }
    found
}
