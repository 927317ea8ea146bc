//! Scores, and whether they reach a threshold.

use super::{MutantEntry, Mutation, Score, Scores, Status};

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
                (open, other) | (other, open) if open.is_unjudged() && !other.is_detected() => open,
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
                Status::SetAside => &mut score.set_aside,
                Status::Unviable => &mut score.unviable,
                Status::Equivalent => &mut score.equivalent,
                Status::Error => &mut score.error,
                Status::Pending => &mut score.pending,
            } += 1;
        }
        // Those that were tried in time are no fair sample.
        score.score = (score.counted() > 0 && score.pending == 0)
            .then(|| score.detected() as f64 / score.counted() as f64);
        score
    }

    /// The least and the most that the score could be, had every mutant met every test.
    pub fn bounds<'a>(self, entries: impl Iterator<Item = &'a MutantEntry> + Clone) -> Option<(f64, f64)> {
        let score = self.score(entries.clone());
        let is_in_doubt = |entry: &&MutantEntry| {
            self != Self::Relations
                && self.status(entry).is_some_and(Status::is_missed)
                && entry.tests.as_ref().is_some_and(|fate| fate.in_doubt)
        };
        let unjudged = score.set_aside + score.error + score.pending;
        let most = score.detected() + unjudged + entries.filter(is_in_doubt).count();
        let all = (score.counted() + unjudged) as f64;
        (all > 0.0).then(|| (score.detected() as f64 / all, most as f64 / all))
    }
}

/// How a score stands to the one that was asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Threshold {
    Met,
    Missed,
    /// It depends on mutants that were not judged, and lies within these bounds.
    Undecided(f64, f64),
}

impl Threshold {
    pub(super) fn of((low, high): (f64, f64), least: f64) -> Self {
        if low >= least {
            Self::Met
        } else if high < least {
            Self::Missed
        } else {
            Self::Undecided(low, high)
        }
    }
}

impl Mutation {
    pub fn threshold(&self, entries: &[MutantEntry]) -> Threshold {
        let judges = [Judge::Both, Judge::Tests, Judge::Relations];
        let bounds = judges.into_iter().find_map(|judge| judge.bounds(entries.iter()));
        bounds.zip(self.fail_under).map_or(Threshold::Met, |(bounds, least)| Threshold::of(bounds, least))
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
