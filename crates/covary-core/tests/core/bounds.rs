//! The work on one target ends, whatever the target does.

use covary_core::catalog::{Class, Kind, Param, Target, Type};
use covary_core::domain::{Domain, World};
use covary_core::generate::{Pool, Stream};
use covary_core::profiling::{Knowledge, Obstacle, Profile, profile_target};
use covary_core::value::{Call, Outcome, Value};

use crate::support::{catalog, check_law, on_ints, spec};

fn objects(value: &Value) -> usize {
    match value {
        Value::Object(object) => 1 + object.recipe.args.iter().map(objects).sum::<usize>(),
        _ => value.members().into_iter().flatten().map(objects).sum(),
    }
}

#[test]
fn a_class_that_holds_lists_of_itself_gives_inputs_of_a_bounded_size() {
    let mut catalog = catalog(&[]);
    catalog.add_class(Class { path: "m.Tree".into(), module: "m".into(), ..Class::default() });
    let row = Type::list(Type::Object("m.Tree".into()));
    catalog.add_target(Target {
        id: "m.Tree.new".into(),
        path: "m.Tree".into(),
        class: Some("m.Tree".into()),
        module: "m".into(),
        kind: Kind::Constructor,
        params: vec![Param::new("head", row.clone()), Param::new("rows", Type::list(row))],
        ..Target::default()
    });
    let mut world = World::new(&catalog);
    let domain = Domain::declared(&catalog.targets[0], &catalog);
    world.domains.insert(0, domain.clone());
    let pool = Pool::new(&world, 0, &domain, 1, Stream::Attack(0));
    let size = |number| pool.input(number).unwrap().iter().flatten().map(objects).sum::<usize>();
    let largest = (0..300).map(size).max().unwrap();
    assert!((50..3000).contains(&largest), "{largest}");
}

/// The result of a study, and the calls that it took.
fn study_of(outcome: impl Fn(&[Value]) -> Outcome) -> (Result<Profile, Obstacle>, usize) {
    let (catalog, mut calls) = (catalog(&["f(a; b; c)"]), 0);
    let mut runner = |call: &Call| {
        calls += 1;
        outcome(&call.args)
    };
    (profile_target(&World::new(&catalog), 0, &Knowledge::default(), 0, &mut runner), calls)
}

#[test]
fn a_target_that_never_gets_to_return_is_given_up_with_the_reason() {
    for (outcome, most) in [(Outcome::OverBudget, 200), (Outcome::Unbuildable("raised Invalid".into()), 1700)]
    {
        let (result, calls) = study_of(|_| outcome.clone());
        let reason = result.unwrap_err().reason;
        assert!(
            reason.starts_with("no call returned; ") && reason.ends_with(&outcome.describe()),
            "{reason}"
        );
        assert!(calls <= most, "{calls} calls for {outcome:?}");
    }
}

#[test]
fn a_target_that_has_returned_is_not_given_up() {
    let (result, calls) = study_of(|args| match args[0].as_f64() {
        Some(x) if (0.0..5.0).contains(&x) => Outcome::Returned(Value::int(1)),
        _ => Outcome::OverBudget,
    });
    assert!(result.is_ok() && calls > 400, "{calls} calls");
}

#[test]
fn a_law_past_its_limit_of_steps_gets_one_batch() {
    let law = "f(n) == f(n + 1) + sum([a for a in range(1500) for b in range(1500) if b < 0])";
    let checked = check_law(spec(law), &catalog(&["f(n: int)"]), 0, &mut on_ints(|_| 0));
    assert!(checked.reason.unwrap().contains("limit of 2000000 steps") && checked.tally.trials() <= 25);
}
