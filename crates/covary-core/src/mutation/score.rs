//! Scores, and their comparison with those of an earlier result.

use std::collections::{BTreeMap, BTreeSet};

use super::{ModuleDrop, MutantEntry, Operator, Score, Scores, Status};

/// Whose verdicts a score counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judge {
    Tests,
    Relations,
    Both,
}

impl Judge {
    /// `None` if the mutant does not count for this judge. Relations were chosen with the help of the mutants
    /// that are not held out, so those would flatter them.
    pub fn status(self, entry: &MutantEntry) -> Option<Status> {
        let tests = entry.tests.as_ref().map(|fate| fate.status);
        let relations = entry.relations.as_ref().filter(|_| entry.held_out).map(|fate| fate.status);
        match self {
            Self::Tests => tests,
            Self::Relations => relations,
            Self::Both => tests.zip(relations).map(|(tests, relations)| match (tests, relations) {
                (Status::Error, other) | (other, Status::Error) if !other.is_detected() => Status::Error,
                _ if tests.is_detected() => tests,
                _ => tests.min(relations),
            }),
        }
    }

    pub fn score<'a>(self, entries: impl IntoIterator<Item = &'a MutantEntry>) -> Score {
        let mut score = Score::default();
        for status in entries.into_iter().filter_map(|entry| self.status(entry)) {
            *match status {
                Status::Killed => &mut score.killed,
                Status::Crashed => &mut score.crashed,
                Status::Timeout => &mut score.timeout,
                Status::Survived => &mut score.survived,
                Status::NoCoverage => &mut score.no_coverage,
                Status::Unviable => &mut score.unviable,
                Status::Equivalent => &mut score.equivalent,
                Status::Error => &mut score.error,
            } += 1;
        }
        score.score = (score.counted() > 0).then(|| score.detected() as f64 / score.counted() as f64);
        score
    }
}

impl Score {
    pub fn detected(&self) -> usize {
        self.killed + self.crashed + self.timeout
    }

    pub fn counted(&self) -> usize {
        self.detected() + self.survived + self.no_coverage
    }
}

impl Scores {
    pub fn of(entries: &[MutantEntry]) -> Self {
        let tests = entries.iter().any(|entry| entry.tests.is_some());
        let relations = entries.iter().any(|entry| entry.relations.is_some());
        Self {
            tests: tests.then(|| Judge::Tests.score(entries)),
            relations: relations.then(|| Judge::Relations.score(entries)),
            both: (tests && relations).then(|| Judge::Both.score(entries)),
        }
    }

    /// The score that a threshold applies to.
    pub fn overall(&self) -> Option<f64> {
        [self.both, self.tests, self.relations].into_iter().find_map(|score| score?.score)
    }
}

/// The modules whose score fell, over the `operators` that both results used. `untried` holds the ids of the
/// mutants that still exist but were not run now; they keep their earlier verdicts.
pub fn drops(
    before: &[MutantEntry],
    after: &[MutantEntry],
    operators: &[Operator],
    untried: &BTreeSet<String>,
) -> Vec<ModuleDrop> {
    let mut modules: BTreeMap<&str, (Vec<&MutantEntry>, Vec<&MutantEntry>)> = BTreeMap::new();
    for entry in after.iter().filter(|entry| operators.contains(&entry.operator)) {
        modules.entry(&entry.module).or_default().1.push(entry);
    }
    for entry in before.iter().filter(|entry| operators.contains(&entry.operator)) {
        if let Some((old, new)) = modules.get_mut(entry.module.as_str()) {
            old.push(entry);
            new.extend(untried.contains(&entry.id).then_some(entry));
        }
    }
    let compare = |module: &str, old: &[&MutantEntry], new: &[&MutantEntry], judge: Judge, by: &str| {
        let (before, after) =
            (judge.score(old.iter().copied()).score?, judge.score(new.iter().copied()).score?);
        let is_missed = |entry: &&&MutantEntry| judge.status(entry).is_some_and(Status::is_missed);
        let missed: BTreeSet<&String> = old.iter().filter(is_missed).map(|entry| &entry.id).collect();
        let newly_missed = new
            .iter()
            .filter(is_missed)
            .map(|entry| entry.id.clone())
            .filter(|id| !missed.contains(id))
            .collect();
        (after < before).then(|| ModuleDrop {
            module: module.into(),
            by: by.into(),
            before,
            after,
            newly_missed,
        })
    };
    let ran = Scores::of(after);
    let judges = [(Judge::Tests, "tests", ran.tests), (Judge::Relations, "relations", ran.relations)];
    modules
        .iter()
        .flat_map(|(module, (old, new))| {
            let used = judges.iter().filter(|(.., score)| score.is_some());
            used.filter_map(move |(judge, by, _)| compare(module, old, new, *judge, by))
        })
        .collect()
}
