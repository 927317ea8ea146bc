//! Sorts the inputs that have been run into a target's categories, and aims more at the choices that none has.

use std::collections::{BTreeMap, BTreeSet};

use super::feasibility::{REFUSALS, Requirements};
use super::partition::{Frame, Partition};
use super::search::Explorer;
use crate::catalog::Input;
use crate::document::adequacy::Criterion;
use crate::law::Owner;
use crate::value::Outcome;

/// Varied inputs that are tried for declared choices, which cannot be aimed at.
const FOR_DECLARED: (usize, usize) = (8, 200);
/// Inputs aimed at combinations of choices, in all.
const MAX_AIMED: usize = 6000;
/// Found inputs on which the relations are tried.
const MAX_SUGGESTED: usize = 400;

/// Something that an input can reach: a probe, or a combination of choices under one criterion.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    Probe(usize),
    Choices(usize, Frame),
}

/// The categories of a target, with the frame of every input that has been run.
pub struct CategorySampler<'a> {
    pub partition: Partition<'a>,
    pub frames: Vec<Frame>,
    pub requirements: [Requirements; 3],
}

impl CategorySampler<'_> {
    /// Goes on from a search for new code, to the choices that no input has yet.
    pub fn search(&mut self, explorer: &mut Explorer, owner: Owner, has_declared: bool) {
        let rounds = if has_declared { FOR_DECLARED.0 } else { 0 };
        for _ in 0..rounds {
            explorer.vary(if explorer.is_stopped { 0 } else { FOR_DECLARED.1 });
        }
        self.catch_up(explorer, owner);
        let taken: Vec<Input> = explorer
            .found
            .iter()
            .filter(|found| found.outcome.value().is_some())
            .map(|found| found.input.clone())
            .collect();
        let mut left = if taken.is_empty() || explorer.is_stopped { 0 } else { MAX_AIMED };
        for (at, tries) in [0, 1, 2].into_iter().flat_map(|at| [(at, 2), (at, REFUSALS)]) {
            let open = self.requirements[at].open(&self.partition);
            let aims = open
                .iter()
                .filter(|frame| frame.iter().all(|(place, _)| !self.partition.is_declared(*place)))
                .flat_map(|frame| std::iter::repeat_n(frame, tries));
            let aim = |frame| {
                let base = &taken[explorer.rng.below(taken.len())];
                self.partition.aim(frame, base, &mut explorer.rng)
            };
            let inputs: Vec<Input> = aims.take(left).map(aim).collect();
            let known = explorer.found.len();
            let places = explorer.run(inputs);
            self.catch_up(explorer, owner);
            // A choice such as `n == 0` may have a single input, so each try counts, new or not.
            let mut counted = BTreeSet::new();
            places
                .iter()
                .filter(|place| **place < known || !counted.insert(**place))
                .for_each(|place| self.note(explorer, *place, owner));
            left = if explorer.is_stopped { 0 } else { left - places.len() };
        }
    }

    /// Works out the frames of the inputs that have been run since the last time.
    pub fn catch_up(&mut self, explorer: &mut Explorer, owner: Owner) {
        let first = self.frames.len();
        let calls: Vec<_> =
            explorer.found[first..].iter().map(|found| (&found.input, found.outcome.value())).collect();
        self.partition.learn(calls.iter().filter(|(_, result)| result.is_some()).map(|(input, _)| *input));
        self.frames.extend(self.partition.frames(&calls, owner, explorer.runner));
        (first..self.frames.len()).for_each(|place| self.note(explorer, place, owner));
    }

    fn note(&mut self, explorer: &Explorer, place: usize, owner: Owner) {
        let target = &owner.catalog.targets[owner.id];
        let accepted = match &explorer.found[place].outcome {
            Outcome::Returned(_) => true,
            Outcome::Raised(error) if owner.domain.is_refusal(error, target, owner.catalog) => false,
            Outcome::Unbuildable(_) => false,
            _ => return,
        };
        self.requirements
            .iter_mut()
            .for_each(|requirements| requirements.note(&self.partition, &self.frames[place], accepted));
    }

    /// What the input at `place` has, under the criterion at `at`.
    pub fn goals(&self, at: usize, place: usize) -> Vec<Frame> {
        match self.requirements[at].criterion() {
            Criterion::IoCtf => vec![self.partition.complete(&self.frames[place])],
            criterion => self.partition.parts(criterion, &self.frames[place]),
        }
    }

    fn all_goals(&self, explorer: &Explorer, place: usize) -> Vec<Goal> {
        let choices = (0..self.requirements.len())
            .flat_map(|at| self.goals(at, place).into_iter().map(move |frame| Goal::Choices(at, frame)));
        explorer.found[place].probes.iter().map(|probe| Goal::Probe(*probe)).chain(choices).collect()
    }

    pub fn best_by_goal(
        &self,
        explorer: &Explorer,
        tried: impl Iterator<Item = (usize, usize)>,
    ) -> BTreeMap<Goal, usize> {
        let mut best: BTreeMap<Goal, usize> = BTreeMap::new();
        for (place, relations) in tried {
            self.all_goals(explorer, place).into_iter().for_each(|goal| {
                _ = best.entry(goal).and_modify(|most| *most = relations.max(*most)).or_insert(relations)
            });
        }
        best
    }

    /// For each goal that is wanting, the simplest input that has it and is not among the `tried`.
    pub fn suggestions(
        &self,
        explorer: &Explorer,
        tried: &[usize],
        is_wanting: impl Fn(&Goal) -> bool,
    ) -> Vec<usize> {
        let tried: BTreeSet<&usize> = tried.iter().collect();
        let is_telling = |place: &usize| !tried.contains(place) && !explorer.found[*place].probes.is_empty();
        let mut places: Vec<usize> = (0..explorer.found.len()).filter(is_telling).collect();
        places.sort_by_cached_key(|place| {
            (explorer.found[*place].outcome.value().is_none(), explorer.found[*place].weight())
        });
        let mut served = BTreeSet::new();
        let mut chosen = Vec::new();
        for place in places {
            let new: Vec<Goal> = self
                .all_goals(explorer, place)
                .into_iter()
                .filter(|goal| is_wanting(goal) && !served.contains(goal))
                .collect();
            let is_taken = explorer.found[place].outcome.value().is_some();
            if new
                .iter()
                .any(|goal| matches!(goal, Goal::Probe(_)) || (is_taken && chosen.len() < MAX_SUGGESTED))
            {
                chosen.push(place);
                served.extend(new);
            }
        }
        chosen
    }
}
