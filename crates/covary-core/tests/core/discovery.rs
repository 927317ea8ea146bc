use std::cell::Cell;
use std::sync::Arc;

use covary_core::catalog::Catalog;
use covary_core::check::Budget;
use covary_core::document::rank_suspects;
use covary_core::document::{CandidateEntry, CandidateStatus};
use covary_core::domain::World;
use covary_core::gate::{FEWEST_TRIALS, Findings, Gate, MOST_TRIALS, Steering};
use covary_core::infer::propose;
use covary_core::mutation::MutantRunner;
use covary_core::profiling::{Knowledge, Profiles, profile_target};
use covary_core::runner::{Runner, Trace};
use covary_core::value::{Call, Outcome, Value};

use crate::mutation::one_mutant;
use crate::support::{catalog, check_law, on_ints, raise, runner};

fn findings(catalog: &Catalog, runner: &mut dyn Runner, steering: Option<Steering>) -> Findings {
    findings_with(2000, catalog, runner, steering)
}

fn findings_with(
    trials: usize,
    catalog: &Catalog,
    runner: &mut dyn Runner,
    steering: Option<Steering>,
) -> Findings {
    let world = World::new(catalog);
    let profiles =
        Profiles::from([(0, profile_target(&world, 0, &Knowledge::default(), 0, runner).unwrap().into())]);
    let gate = Gate {
        world: &world,
        id: 0,
        profile: &profiles[&0],
        budget: Budget { seed: 0, trials },
        room: 5,
        saved: &[],
        paste: &|_| String::new(),
    };
    gate.run(propose(&world, &profiles, 0), runner, steering)
}

fn discover(catalog: &Catalog, runner: &mut dyn Runner) -> Vec<CandidateEntry> {
    rank_suspects(findings(catalog, runner, None).candidates)
}

fn laws(found: &[CandidateEntry], status: CandidateStatus) -> Vec<&str> {
    found.iter().filter(|entry| entry.status == status).map(|entry| entry.claim.law.as_str()).collect()
}

fn total(args: &[Value]) -> Outcome {
    let numbers =
        args[0].members().and_then(|items| items.iter().map(Value::as_f64).collect::<Option<Vec<_>>>());
    numbers.map_or(raise("Mistyped"), |numbers| Outcome::Returned(Value::Float(numbers.iter().sum())))
}

#[test]
fn at_most_five_laws_are_kept_with_an_invariant_and_a_directional_one() {
    let found = discover(&catalog(&["f(xs: list[float])"]), &mut runner(|_, args| total(args)));
    let admitted = laws(&found, CandidateStatus::Admitted);
    assert_eq!(admitted.len(), 5);
    assert!(
        admitted.contains(&"f(shuffled(xs)) == f(xs)") && admitted.iter().any(|law| law.contains(">=")),
        "{admitted:?}"
    );
    assert!(laws(&found, CandidateStatus::Redundant).contains(&"f(reversed(xs)) == f(xs)"));
    assert!(
        found.iter().filter(|entry| entry.status == CandidateStatus::Admitted).all(|entry| entry
            .claim
            .trials
            .consistent
            >= 2000)
    );
}

#[test]
fn a_parameter_without_a_type_gets_one_by_probing() {
    let found = discover(&catalog(&["f(xs)"]), &mut runner(|_, args| total(args)));
    assert!(laws(&found, CandidateStatus::Admitted).contains(&"f(shuffled(xs)) == f(xs)"));
}

#[test]
fn a_flag_is_not_said_to_reorder_a_part_that_it_leaves_alone() {
    let mut letters_and_code = runner(|_, args| {
        let text = args[0].as_str().unwrap_or_default();
        let letters = Value::list(text.chars().step_by(2).map(|own| Value::str(own.to_string())));
        let code = (7 * text.len() as i64 + 3 * i64::from(args[1] == Value::Bool(true))) % 11;
        Outcome::Returned(Value::tuple([letters, Value::int(code)]))
    });
    let found = discover(&catalog(&["f(text: str; flip: bool)"]), &mut letters_and_code);
    let law = "same_items(f(text, not flip)[0], f(text, flip)[0])";
    assert!(laws(&found, CandidateStatus::Vacuous).contains(&law));
}

#[test]
fn a_constant_function_gets_no_relation() {
    let found = discover(&catalog(&["f(x: int)"]), &mut on_ints(|_| 7));
    assert_eq!(laws(&found, CandidateStatus::Admitted), [""; 0]);
    assert!(laws(&found, CandidateStatus::Vacuous).contains(&"f(-x) == f(x)"));
}

#[test]
fn a_law_that_one_constant_in_the_source_refutes_is_a_suspect_and_no_relation() {
    let mut catalog = catalog(&["f(x: int)"]);
    catalog.targets[0].literals.numbers.push(Value::int(48_611));
    let found = discover(&catalog, &mut on_ints(|x| if x == 48_611 { 0 } else { x * x }));
    assert!(!laws(&found, CandidateStatus::Admitted).contains(&"f(-x) == f(x)"));
    let suspect = found.iter().find(|entry| entry.claim.law == "f(-x) == f(x)").unwrap();
    assert_eq!(suspect.status, CandidateStatus::Suspect);
    assert_eq!(
        suspect.claim.counterexample.as_ref().unwrap().inputs["x"].as_i64().map(i64::abs),
        Some(48_611)
    );
}

#[test]
fn a_rejected_candidate_keeps_what_was_expected_and_observed() {
    let found = discover(&catalog(&["f(x: int)"]), &mut on_ints(|x| 3 * x + 1));
    let is_plain = |entry: &&CandidateEntry| {
        entry.status == CandidateStatus::Rejected && entry.claim.law == "f(f(x)) == x"
    };
    let example = found.iter().find(is_plain).unwrap().claim.counterexample.as_ref().unwrap();
    let once = 3 * example.inputs["x"].as_i64().unwrap() + 1;
    assert_eq!(
        (example.source.as_i64(), example.follow_up.as_i64()),
        (example.inputs["x"].as_i64(), Some(3 * once + 1))
    );
}

#[test]
fn a_target_that_disagrees_with_itself_is_noticed() {
    let (catalog, calls) = (catalog(&["f(x: int)"]), Cell::new(0));
    let profile = profile_target(
        &World::new(&catalog),
        0,
        &Knowledge::default(),
        0,
        &mut on_ints(|x| x + calls.replace(calls.get() + 1)),
    )
    .unwrap();
    assert!(!profile.repeatable);
}

/// The sum of a list, with one mutant that every call reaches.
struct Summing {
    mutant: fn(&[Value]) -> Outcome,
    is_on: bool,
}

impl Runner for Summing {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        runner(|_, args| if self.is_on { (self.mutant)(args) } else { total(args) }).run(calls)
    }

    fn cover(&mut self, calls: &[Arc<Call>]) -> Vec<(Outcome, Trace)> {
        self.run(calls)
            .into_iter()
            .map(|outcome| (outcome, Trace { sites: vec![0], ..Trace::default() }))
            .collect()
    }
}

impl MutantRunner for Summing {
    fn choose(&mut self, mutant: Option<(usize, usize)>, _steps: u64) -> Result<(), Outcome> {
        self.is_on = mutant.is_some();
        Ok(())
    }
}

#[test]
fn a_law_that_kills_a_mutant_moves_ahead_of_those_that_do_not() {
    fn doubled(args: &[Value]) -> Outcome {
        total(args)
            .value()
            .and_then(Value::as_f64)
            .map_or(raise("Mistyped"), |sum| Outcome::Returned(Value::Float(2.0 * sum)))
    }
    let (catalog, inventory) = (catalog(&["f(xs: list[float])"]), one_mutant());
    let first_killer = |steering| {
        let admitted = findings(&catalog, &mut runner(|_, args| total(args)), steering).admitted;
        let fails = |law: &covary_core::law::Law| {
            check_law(law.spec.clone(), &catalog, 0, &mut runner(|_, args| doubled(args))).tally.violations()
                > 0
        };
        admitted.iter().position(fails)
    };
    assert_eq!(first_killer(None), Some(4));
    assert!(matches!(
        first_killer(Some(Steering::new(&inventory, &[0], &mut Summing { mutant: doubled, is_on: false }))),
        Some(0 | 1)
    ));
}

#[test]
fn no_law_is_admitted_that_the_first_check_would_fail() {
    use covary_core::generate::{Pool, Stream};
    let catalog = catalog(&["f(n: int)"]);
    let (world, sound) = (World::new(&catalog), findings(&catalog, &mut on_ints(|n| 2 * n), None));
    let pool = Pool::new(&world, 0, &sound.domain, 0, Stream::Check);
    let drawn = (0..400).filter_map(|number| pool.input(number)?[0].as_ref()?.as_i64());
    let rare = drawn.filter(|n| (10_000..1 << 28).contains(n)).find(|n| n % 10 > 1 && n % 10 < 5).unwrap();
    let faulty = move |n| if n == rare { 0 } else { 2 * n };
    let found = findings(&catalog, &mut on_ints(faulty), None);
    assert!(sound.admitted.iter().any(|law| found.admitted.iter().all(|other| other.id() != law.id())));
    for law in found.admitted {
        assert!(check_law(law.spec, &catalog, 0, &mut on_ints(faulty)).counterexample.is_none());
    }
}

#[test]
fn a_law_gets_more_trials_where_its_condition_was_guessed() {
    let catalog = catalog(&["f(x: float)"]);
    let mut square = runner(|_, args| Outcome::Returned(Value::Float(args[0].as_f64().unwrap().powi(2))));
    let found = rank_suspects(findings_with(FEWEST_TRIALS, &catalog, &mut square, None).candidates);
    let trials = |law: &str| {
        let entry =
            found.iter().find(|entry| entry.claim.law == law && entry.status == CandidateStatus::Admitted);
        entry
            .unwrap_or_else(|| panic!("{:?}", laws(&found, CandidateStatus::Admitted)))
            .claim
            .trials
            .consistent
    };
    assert!((500..1500).contains(&trials("f(-x) == f(x)")));
    assert!(trials("f(x + d) >= f(x)") >= MOST_TRIALS);
}
