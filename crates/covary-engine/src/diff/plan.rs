//! Which targets to call in both versions, and which changed ones cannot be.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use covary_core::catalog::{Audience, Literals, Target, TargetId};
use covary_core::diff::{Changes, Pairing, Version};
use covary_core::document::diff::NotCompared;

use crate::project::Project;

/// For each change: public targets that reach it by way of others, and how many steps further than the nearest they may be.
const CALLERS_PER_CHANGE: usize = 8;
const FURTHER_STEPS: usize = 3;
const MAX_DATA_BYTES: u64 = 16 << 20;

pub struct Plan {
    pub pairing: Pairing,
    pub changes: Changes,
    /// Each target of the new version that is to be compared, with the places of the changes that it may reach, and the
    /// steps to the nearest.
    pub subjects: BTreeMap<TargetId, (BTreeSet<usize>, usize)>,
    /// Those of them that are called only for a change that no nearer target for users has judged.
    pub spare: BTreeSet<TargetId>,
    pub not_compared: Vec<NotCompared>,
    pub distant: usize,
}

pub fn not_compared(target: &Target, reason: impl Into<String>) -> NotCompared {
    NotCompared {
        target: target.id.clone(),
        file: target.file.clone(),
        line: target.line,
        reason: reason.into(),
    }
}

fn texts(project: &Project) -> BTreeMap<String, String> {
    let catalog = project.catalog();
    let files =
        catalog.modules.values().map(|own| &own.file).chain(catalog.targets.iter().map(|own| &own.file));
    BTreeSet::from_iter(files)
        .into_iter()
        .filter_map(|file| Some((file.clone(), project.program.read(file)?)))
        .collect()
}

/// The last parts of the names of the other files that differ.
fn changed_data(old: &Project, new: &Project) -> Vec<String> {
    let is_built =
        |folder: &Path| ["pyvenv.cfg", "CACHEDIR.TAG"].iter().any(|sign| folder.join(sign).exists());
    let read = |path: &Path| {
        path.metadata().ok().filter(|own| own.len() <= MAX_DATA_BYTES).and_then(|_| std::fs::read(path).ok())
    };
    let differs = |path: &Path| {
        path.strip_prefix(new.folder).is_ok_and(|name| read(path) != read(&old.folder.join(name)))
    };
    let is_data = |path: &Path| {
        path.extension()
            .is_some_and(|own| own.to_str() != new.standing.extension && own != "md" && own != "rst")
    };
    let files = new.context.permissions.private.public_files(&is_built);
    let changed = files.iter().filter(|path| is_data(path) && differs(path));
    changed.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect()
}

impl Plan {
    pub fn new(old: &Project, new: &Project) -> Self {
        let catalog = new.catalog();
        let pairing = Pairing::new(old.catalog(), catalog);
        let comment = if new.standing.extension == Some("py") { "#" } else { "//" };
        let texts = [old, new].map(texts);
        let versions =
            [Version::new(old.catalog(), &texts[0], comment), Version::new(catalog, &texts[1], comment)];
        let changes = Changes::between(&versions[0], &versions[1], &pairing, &changed_data(old, new));
        let mut plan = Self {
            pairing,
            changes,
            subjects: BTreeMap::new(),
            spare: BTreeSet::new(),
            not_compared: vec![],
            distant: 0,
        };
        let is_offered = |target: &Target| {
            !target.implicit
                && !target.file.is_empty()
                && new.is_selected(target)
                && new.wants_relations(target)
        };
        let old_of = |id: TargetId| plan.pairing.old_of.get(&id).map(|own| old.target(*own));
        let is_comparable = |id: TargetId| {
            is_offered(new.target(id))
                && old_of(id).is_some_and(|own| Pairing::share_calls(own, new.target(id)))
        };

        let mut reaching = BTreeMap::<TargetId, (BTreeSet<usize>, usize)>::new();
        let (mut chosen, mut first) = (BTreeSet::new(), BTreeSet::new());
        for (place, change) in plan.changes.all.iter().enumerate() {
            let mut all = Vec::from_iter(
                plan.changes.reaching(change, catalog).into_iter().filter(|(id, _)| is_comparable(*id)),
            );
            all.sort_by_key(|(id, steps)| {
                (*steps, new.target(*id).audience != Audience::Users, new.target(*id).file != change.file)
            });
            let nearest = all.first().map_or(0, |(_, steps)| *steps);
            let near =
                all.iter().filter(|(_, steps)| *steps <= nearest + FURTHER_STEPS).take(CALLERS_PER_CHANGE);
            // The project's own helpers are hard to call aright, so some that its users call are taken however far they are.
            let outer = all
                .iter()
                .filter(|(id, _)| new.target(*id).audience == Audience::Users)
                .take(CALLERS_PER_CHANGE / 2);
            for (id, steps) in near.chain(outer) {
                chosen.insert(*id);
                first.extend((*steps <= nearest + 1 || change.target.is_none()).then_some(*id));
            }
            for (id, steps) in all {
                let (places, least) = reaching.entry(id).or_insert((BTreeSet::new(), steps));
                places.insert(place);
                *least = steps.min(*least);
            }
        }
        plan.distant = reaching.len() - chosen.len();
        reaching.retain(|id, _| chosen.contains(id));
        plan.subjects = reaching;
        plan.spare = &chosen - &first;

        for id in BTreeSet::from_iter(plan.changes.all.iter().filter_map(|own| own.target)) {
            let target = new.target(id);
            let reason = match old_of(id) {
                _ if !is_offered(target) => continue,
                None => "it is new".into(),
                Some(own) if !is_comparable(id) => {
                    format!("its signature has changed from `{}`", own.signature)
                }
                Some(own) if Pairing::has_same_parameters(own, target) => continue,
                Some(_) => {
                    "its signature has changed, so it met only the calls that suit both versions".into()
                }
            };
            plan.not_compared.push(not_compared(target, reason));
        }
        let kept = BTreeSet::from_iter(plan.pairing.old_of.values().copied());
        let gone = old
            .catalog()
            .targets
            .iter()
            .enumerate()
            .filter(|(id, own)| !kept.contains(id) && own.public && is_offered(own));
        plan.not_compared.extend(gone.map(|(_, own)| not_compared(own, "it was removed")));
        for (project, when) in [(old, "in the base, "), (new, "")] {
            for problem in project.program.problems().iter().filter(|own| !own.file.is_empty()) {
                let [before, now] = [old, new].map(|own| std::fs::read(own.folder.join(&problem.file)).ok());
                let (file, line) = (problem.file.clone(), problem.line.unwrap_or(1) as u32);
                let reason = format!("{when}{}", problem.message);
                plan.not_compared.extend((before != now).then(|| NotCompared {
                    target: file.clone(),
                    file,
                    line,
                    reason,
                }));
            }
        }
        plan
    }

    /// The constants of the changes that a target may reach, and then of both versions of the code round them.
    pub fn literals(&self, id: TargetId, old: &Project, new: &Project) -> Literals {
        let changes = || self.subjects[&id].0.iter().map(|place| &self.changes.all[*place]);
        let holders = BTreeSet::from_iter(changes().filter_map(|own| own.target).take(8).chain([id]));
        let versions = holders.iter().flat_map(|id| {
            [new.target(*id)].into_iter().chain(self.pairing.old_of.get(id).map(|own| old.target(*own)))
        });
        let all = changes().map(|own| &own.literals).take(40).chain(versions.map(|own| &own.literals));
        all.fold(Literals::default(), Literals::and)
    }
}
