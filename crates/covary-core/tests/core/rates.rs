//! Statistical verdicts, on simulated targets. The ignored test is the benchmark, which prints a table.

use covary_core::catalog::{Catalog, Type};
use covary_core::check::{Budget, Checked, check};
use covary_core::document::RelationStatus::{self, Held, Undetermined, Violated};
use covary_core::domain::{Domain, World};
use covary_core::law::Spec;
use covary_core::random::Rng;
use covary_core::records::POLICY;
use covary_core::value::{Call, Outcome, Value};

use crate::support::{catalog, compile, spec};

/// A record is a number, and its follow-up is that number negated.
const SAME: &str = "f(-case) == f(case)";
/// Gives the answer to a record.
type Model = fn(i64, &mut Rng) -> Value;

fn black_box(records: i64) -> Catalog {
    let mut catalog = catalog(&["f(case)"]);
    catalog.targets[0].policy = POLICY;
    catalog.targets[0].params[0].usual = Some(Type::Choice((1..=records).map(Value::int).collect()));
    catalog
}

/// What `check` says, and its calls.
fn simulate(
    catalog: &Catalog,
    spec: Spec,
    seed: u64,
    model: impl Fn(i64, &mut Rng) -> Value,
) -> (Checked, usize) {
    let (mut rng, mut calls) = (Rng::new(seed), 0);
    let mut runner = |call: &Call| {
        calls += 1;
        Outcome::Returned(model(call.args[0].as_i64().unwrap(), &mut rng))
    };
    let (law, domain) = (compile(spec, catalog).unwrap(), Domain::declared(&catalog.targets[0], catalog));
    let budget = Budget { seed, trials: 500 };
    let checked = check(&World::new(catalog), 0, &domain, vec![(law, vec![])], budget, &mut runner).remove(0);
    (checked, calls)
}

fn uniform(rng: &mut Rng) -> f64 {
    (rng.bits() >> 11) as f64 / (1u64 << 53) as f64
}

fn label(chance: f64, rng: &mut Rng) -> Value {
    Value::str(if uniform(rng) < chance { "approve" } else { "deny" })
}

/// Of so many runs, those that are violated, those that are within 1,000 calls, and those that hold; and the mean calls.
fn gaps(source: f64, follow_up: f64, runs: u64) -> [usize; 4] {
    let catalog = black_box(200);
    let model = |n: i64, rng: &mut Rng| label(if n > 0 { source } else { follow_up }, rng);
    let all = Vec::from_iter(
        (0..runs)
            .map(|seed| simulate(&catalog, spec(SAME), seed, model))
            .map(|(own, calls)| (own.status, calls)),
    );
    let count = |status, most| all.iter().filter(|own| own.0 == status && own.1 <= most).count();
    let calls = all.iter().map(|own| own.1).sum::<usize>() / all.len();
    [count(Violated, usize::MAX), count(Violated, 1000), count(Held, usize::MAX), calls]
}

/// Of so many runs against a `max_rate` of 5%, those whose interval holds the true rate, and the mean trials.
fn coverage(rate: f64, runs: u64) -> [usize; 2] {
    let catalog = black_box(500);
    let run = |seed: u64| {
        let model =
            |n: i64, _: &mut Rng| Value::Bool(n < 0 && uniform(&mut Rng::new(seed).fork(n as u64)) < rate);
        simulate(&catalog, Spec { max_rate: Some(0.05), ..spec(SAME) }, seed, model).0
    };
    let all = Vec::from_iter((0..runs).map(run).map(|own| (own.rate.unwrap(), own.tally.trials())));
    let covered = all.iter().filter(|(own, _)| own.low <= rate && rate <= own.high).count();
    [covered, all.iter().map(|own| own.1).sum::<usize>() / all.len()]
}

#[test]
fn noise_is_no_violation_and_a_gap_of_twenty_points_is() {
    for chance in [0.5, 0.95] {
        let [violated, _, held, _] = gaps(chance, chance, 100);
        assert!(violated <= 1 && held >= 95, "{chance}: {violated} violated, {held} held");
    }
    for (source, follow_up) in [(0.6, 0.4), (0.95, 0.75)] {
        let [_, found, held, _] = gaps(source, follow_up, 100);
        assert!(found >= 93 && held == 0, "{source}: {found} found, {held} held");
    }
}

#[test]
fn intervals_hold_the_true_rate_though_the_trials_stop_early() {
    for rate in [0.01, 0.05, 0.3] {
        let [covered, trials] = coverage(rate, 100);
        assert!(covered >= 95 && (rate == 0.05 || trials < 400), "{rate}: {covered} in {trials} trials");
    }
}

#[test]
fn each_shape_of_law_is_judged_against_its_own_noise() {
    let jitter: Model = |_, rng| Value::Float(uniform(rng));
    let shifted: Model = |n, rng| Value::Float(uniform(rng) + if n < 0 { 0.2 } else { 0.0 });
    let spread: Model =
        |n, rng| Value::Float(uniform(rng) + if n < 0 { (n % 2) as f64 * 2.0 + 1.0 } else { 0.0 });
    let doubled: Model =
        |n, rng| Value::Float((uniform(rng) + n.abs() as f64) * if n < 0 { 2.0 } else { 1.0 });
    let one_record: Model =
        |n, rng| label(if n == -3 { 0.0 } else { 0.9 + 0.1 * f64::from(n.abs() == 3) }, rng);
    let table: [(&str, Model, RelationStatus); 13] = [
        (SAME, jitter, Held),
        (SAME, shifted, Violated),
        (SAME, spread, Violated),
        (SAME, one_record, Violated),
        (SAME, |_, rng| Value::str(rng.bits().to_string()), Undetermined),
        ("f(-case) >= f(case)", shifted, Held),
        ("f(-case) <= f(case)", shifted, Violated),
        ("f(-case) > f(case)", shifted, Held),
        ("f(-case) > f(case)", jitter, Undetermined),
        ("f(-case) == 2 * f(case)", doubled, Held),
        ("abs(f(-case) - f(case)) < 0.7", jitter, Held),
        ("abs(f(-case) - f(case)) < 0.7", spread, Violated),
        ("f(case) < 0.9", jitter, Violated),
    ];
    let catalog = black_box(200);
    for (place, (law, model, expected)) in table.into_iter().enumerate() {
        let checked = simulate(&catalog, spec(law), 1, model).0;
        assert_eq!(checked.status, expected, "{place}, {law}: {:?}", checked.reason);
        assert_eq!(checked.counterexample.is_some(), expected == Violated);
    }
}

#[test]
#[ignore = "a benchmark"]
fn simulation() {
    println!(
        "| source approves | follow-up approves | violated | within 1,000 calls | held | mean calls |\n|---|---|---|---|---|---|"
    );
    for (source, follow_up) in
        [(0.5, 0.5), (0.8, 0.8), (0.95, 0.95), (0.99, 0.99), (0.6, 0.4), (0.8, 0.6), (0.95, 0.75)]
    {
        let cells = gaps(source, follow_up, 1000).map(|count| count.to_string());
        println!("| {:.0}% | {:.0}% | {} |", 100.0 * source, 100.0 * follow_up, cells.join(" | "));
    }
    println!("|\n| true rate | intervals that hold it | mean trials |\n|---|---|---|");
    for rate in [0.01, 0.03, 0.05, 0.08, 0.3] {
        let [covered, trials] = coverage(rate, 1000);
        println!("| {:.0}% | {covered} | {trials} |", 100.0 * rate);
    }
}
