//! Scores, and the judging of mutants by simulated tests.

use std::collections::BTreeSet;

use covary_core::mutation::{
    Diagnosis, Failure, FailureKind, Fate, Inventory, Job, Judge, Mutant, MutantEntry, Mutation, Operator,
    Ran, Status, Suite, Test, TestJudge, TestRunner, Threshold, compare,
};
use proptest::prelude::*;

use crate::properties::config;

const STATUSES: [Status; 9] = [
    Status::Killed,
    Status::Crashed,
    Status::Timeout,
    Status::Survived,
    Status::NoCoverage,
    Status::SetAside,
    Status::Unviable,
    Status::Equivalent,
    Status::Error,
];

fn entry(number: usize, module: usize, held_out: bool, tests: Status, relations: Status) -> MutantEntry {
    MutantEntry {
        searched_briefly: false,
        suspect: None,
        id: number.to_string(),
        file: String::new(),
        line: 1,
        start: 0,
        end: 0,
        replacement: String::new(),
        operator: Operator::Negation,
        module: module.to_string(),
        target: None,
        held_out,
        diff: String::new(),
        tests: Some(Fate::new(tests)),
        relations: Some(Fate::new(relations)),
        diagnosis: None,
        distinguishing_input: None,
        at_import: false,
    }
}

pub fn one_mutant() -> Inventory {
    let mutant = Mutant {
        entry: entry(0, 0, true, Status::Survived, Status::Survived),
        site: 0,
        unit: None,
        readers: [].into(),
        near: Default::default(),
        gap: Diagnosis::AssertionGap,
        proof: None,
    };
    Inventory { mutants: vec![mutant], sites: 1, ..Inventory::default() }
}

fn entries(statuses: &'static [Status]) -> impl Strategy<Value = Vec<MutantEntry>> {
    let status = || prop::sample::select(statuses);
    prop::collection::vec((0..3usize, any::<bool>(), status(), status()), 1..30).prop_map(|rows| {
        let rows = rows.into_iter().enumerate();
        rows.map(|(number, (module, held_out, tests, relations))| {
            entry(number, module, held_out, tests, relations)
        })
        .collect()
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Nature {
    Blind,
    Sharp,
    /// It fails on every other run, whatever the code.
    Flaky,
    /// It fails unless the first test has run before it.
    Dependent,
    /// It is sharp, and fails when it is run a second time in one process.
    Once,
}

struct Simulation(Vec<Nature>, usize);

impl TestRunner for Simulation {
    fn run(&mut self, job: &Job) -> Result<Ran, String> {
        let fails = |(position, test): &(usize, &usize), runs: &mut usize| match self.0[**test] {
            Nature::Blind => false,
            Nature::Sharp => job.mutant.is_some(),
            Nature::Once => job.mutant.is_some() || job.tests[..*position].contains(test),
            Nature::Dependent => !job.tests[..*position].contains(&0),
            Nature::Flaky => {
                *runs += 1;
                *runs % 2 == 1
            }
        };
        let mut runs = self.1;
        let failed = job.tests.iter().enumerate().find(|case| fails(case, &mut runs));
        self.1 = runs;
        let failure = failed.map(|(position, test)| Failure {
            kind: FailureKind::Assertion,
            message: String::new(),
            position: Some(position),
            place: None,
            brittle: None,
            repeats: !job.careful && self.0[*test] != Nature::Flaky,
            passes: usize::from(!job.careful && self.0[*test] == Nature::Sharp),
        });
        Ok(Ran { failure, ..Ran::default() })
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn a_score_is_a_share_of_the_mutants_that_count(entries in entries(&STATUSES)) {
        let score = Judge::Tests.score(&entries);
        let with = |wanted: &[Status]| entries.iter().filter(|entry| wanted.contains(&entry.tests.as_ref().unwrap().status)).count();
        let (detected, counted) = (with(&STATUSES[..3]), with(&STATUSES[..5]));
        prop_assert_eq!(score.score, (counted > 0).then(|| detected as f64 / counted as f64));
        let held_out: Vec<_> = entries.iter().filter(|entry| entry.held_out).collect();
        prop_assert_eq!(Judge::Relations.score(&entries), Judge::Relations.score(held_out));
    }

    #[test]
    fn together_they_detect_at_least_what_each_does(entries in entries(&STATUSES[..5])) {
        let held_out = || entries.iter().filter(|entry| entry.held_out);
        for judge in [Judge::Tests, Judge::Relations] {
            prop_assert!(Judge::Both.score(held_out()).score >= judge.score(held_out()).score);
        }
    }

    #[test]
    fn only_the_module_that_loses_a_kill_drops(before in entries(&STATUSES), place in any::<prop::sample::Index>()) {
        let mut after = before.clone();
        let weakened = place.get_mut(&mut after);
        let was_detected = weakened.tests.as_ref().unwrap().status.is_detected();
        weakened.tests.iter_mut().filter(|_| was_detected).for_each(|fate| fate.status = Status::Survived);
        let weakened = weakened.clone();
        let expected = Vec::from_iter(was_detected.then(|| (weakened.module.clone(), vec![weakened.id.clone()])));
        // It makes no difference whether the rest were run again or taken from the baseline.
        let untried = before.iter().map(|entry| entry.id.clone()).filter(|id| *id != weakened.id).collect();
        for found in [compare(&before, &after, &Operator::ALL, &BTreeSet::new()), compare(&before, &[weakened], &Operator::ALL, &untried)] {
            prop_assert_eq!(&found.drops.into_iter().map(|drop| (drop.module, drop.newly_missed)).collect::<Vec<_>>(), &expected);
        }
    }

    #[test]
    fn a_decided_threshold_stands_whatever_the_unjudged_mutants_turn_out_to_be(
        mut entries in entries(&STATUSES),
        least in 0.0..1.0,
        kills in prop::collection::vec(any::<bool>(), 30),
    ) {
        entries.iter_mut().for_each(|entry| entry.relations = None);
        let mutation = Mutation { fail_under: Some(least), ..Mutation::default() };
        let before = mutation.threshold(&entries);
        for (fate, is_killed) in entries.iter_mut().filter_map(|entry| entry.tests.as_mut()).zip(kills) {
            if fate.status.is_unjudged() {
                fate.status = if is_killed { Status::Killed } else { Status::Survived };
            }
        }
        prop_assert!(matches!(before, Threshold::Undecided(..)) || before == mutation.threshold(&entries));
    }

    #[test]
    fn renaming_every_module_changes_no_comparison(before in entries(&STATUSES), weakened in any::<prop::sample::Index>()) {
        let before: Vec<_> = before.into_iter().map(|entry| MutantEntry { diff: entry.id.clone(), ..entry }).collect();
        let mut after = before.clone();
        weakened.get_mut(&mut after).tests = Some(Fate::new(Status::Survived));
        let rename = |entry: &MutantEntry| MutantEntry { id: format!("new{}", entry.id), module: format!("new{}", entry.module), ..entry.clone() };
        let [same, renamed] = [after.clone(), after.iter().map(rename).collect()].map(|after| compare(&before, &after, &Operator::ALL, &BTreeSet::new()));
        prop_assert_eq!((same.drops.len(), same.undecided.len()), (renamed.drops.len(), renamed.undecided.len()));
        prop_assert!(renamed.new_modules.is_empty());
    }

    #[test]
    fn the_killer_is_the_first_test_that_fails_because_of_the_mutant(
        natures in prop::collection::vec(prop::sample::select(&[Nature::Blind, Nature::Sharp, Nature::Flaky, Nature::Dependent, Nature::Once][..]), 1..8),
    ) {
        let natures = [vec![Nature::Blind], natures].concat();
        let inventory = one_mutant();
        let test = |number: usize| Test { name: number.to_string(), sites: vec![0; number.min(1)], ..Test::default() };
        let suite = Suite { tests: (0..natures.len()).map(test).collect(), ..Suite::default() };
        let fate = TestJudge::new(&inventory, &suite).judge(0, &mut Simulation(natures.clone(), 0)).fate;
        let killer = natures.iter().position(|nature| matches!(nature, Nature::Sharp | Nature::Once));
        prop_assert_eq!((fate.status, fate.by), (killer.map_or(Status::Survived, |_| Status::Killed), killer.map(|test| test.to_string())));
    }
}
