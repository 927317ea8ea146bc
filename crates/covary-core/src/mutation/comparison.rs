//! Compares each module's score with that of an earlier result.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Judge, ModuleDrop, MutantEntry, Operator, Scores, Status, Threshold};
use crate::names::last_part;

#[derive(Default)]
pub struct Comparison {
    pub drops: Vec<ModuleDrop>,
    /// A sentence for each module that may have dropped, for all that is known.
    pub undecided: Vec<String>,
    /// The modules of which the earlier result has nothing, under any name.
    pub new_modules: Vec<String>,
}

/// A module's mutants, earlier and now.
#[derive(Default)]
struct Module<'a> {
    before: Vec<&'a MutantEntry>,
    after: Vec<&'a MutantEntry>,
}

/// It counts the `operators` that both results used. `untried` holds the ids of the mutants that still exist but were
/// not run now; they keep their earlier verdicts.
pub fn compare(
    before: &[MutantEntry],
    after: &[MutantEntry],
    operators: &[Operator],
    untried: &BTreeSet<String>,
) -> Comparison {
    let (before, vanished) = follow_moves(before, after, untried);
    let mut modules: BTreeMap<&str, Module> = BTreeMap::new();
    for entry in after.iter().filter(|entry| operators.contains(&entry.operator)) {
        modules.entry(&entry.module).or_default().after.push(entry);
    }
    for entry in before.iter().filter(|entry| operators.contains(&entry.operator)) {
        if let Some(module) = modules.get_mut(entry.module.as_str()) {
            module.before.push(entry);
            module.after.extend(untried.contains(&entry.id).then_some(entry));
        }
    }
    let ran = Scores::of(after);
    let judges = [(Judge::Tests, "tests", ran.tests), (Judge::Relations, "relations", ran.relations)];
    let mut comparison = Comparison::default();
    for (name, module) in &modules {
        if before.iter().any(|entry| entry.module == *name) {
            for (judge, by, _) in judges.iter().filter(|(.., score)| score.is_some()) {
                comparison.add(name, module, *judge, by);
            }
        } else if let Some(gone) = vanished.first() {
            comparison.undecided.push(format!("{name} is new and {gone} is gone, and their code differs"));
        } else {
            comparison.new_modules.push(name.to_string());
        }
    }
    comparison
}

impl Comparison {
    fn add(&mut self, name: &str, module: &Module, judge: Judge, by: &str) {
        let with = |entries: &[&MutantEntry], is_meant: fn(Status) -> bool| -> BTreeSet<String> {
            let meant = entries.iter().filter(|entry| judge.status(entry).is_some_and(is_meant));
            meant.map(|entry| entry.id.clone()).collect()
        };
        let never_judged =
            &with(&module.before, Status::is_unjudged) & &with(&module.after, Status::is_unjudged);
        let now = module.after.iter().copied().filter(|entry| !never_judged.contains(&entry.id));
        let earlier = judge.score(module.before.iter().copied()).score;
        let Some((before, bounds)) = earlier.zip(judge.bounds(now.clone())) else { return };
        match Threshold::of(bounds, before) {
            Threshold::Met => {}
            Threshold::Undecided(..) => self
                .undecided
                .push(format!("the score of {name} by {by} depends on mutants that were not judged")),
            Threshold::Missed => {
                let missed_before = with(&module.before, Status::is_missed);
                let is_newly_missed = |entry: &&MutantEntry| {
                    judge.status(entry).is_some_and(Status::is_missed) && !missed_before.contains(&entry.id)
                };
                self.drops.push(ModuleDrop {
                    module: name.into(),
                    by: by.into(),
                    before,
                    after: judge.score(now.clone()).score.unwrap_or(0.0),
                    newly_missed: now.filter(is_newly_missed).map(|entry| entry.id.clone()).collect(),
                });
            }
        }
    }
}

/// The earlier mutants, where those whose code has moved to another module have their new ids; and the modules that
/// are gone with no such trace.
fn follow_moves(
    before: &[MutantEntry],
    after: &[MutantEntry],
    untried: &BTreeSet<String>,
) -> (Vec<MutantEntry>, BTreeSet<String>) {
    let old_ids: HashSet<&String> = before.iter().map(|entry| &entry.id).collect();
    let ids: HashSet<&String> = after.iter().map(|entry| &entry.id).chain(untried).collect();
    let likeness = |entry: &MutantEntry| {
        let function = entry.target.as_deref().map(last_part).map(str::to_owned);
        (entry.operator, function, entry.diff.split_whitespace().collect::<String>())
    };
    let mut arrivals: HashMap<_, Vec<&MutantEntry>> = HashMap::new();
    for entry in after.iter().rev().filter(|entry| !old_ids.contains(&entry.id)) {
        arrivals.entry(likeness(entry)).or_default().push(entry);
    }
    let mut vanished: BTreeSet<String> = before.iter().map(|entry| entry.module.clone()).collect();
    vanished.retain(|module| after.iter().all(|entry| entry.module != *module));
    let follow = |entry: &MutantEntry| {
        let is_kept = ids.contains(&entry.id);
        let twins = arrivals.get_mut(&likeness(entry)).filter(|_| !is_kept);
        let twin = twins.and_then(Vec::pop).filter(|twin| twin.module != entry.module);
        if is_kept || twin.is_some() {
            vanished.remove(&entry.module);
        }
        let home = twin.unwrap_or(entry);
        MutantEntry { id: home.id.clone(), module: home.module.clone(), ..entry.clone() }
    };
    (before.iter().map(follow).collect(), vanished)
}
