use covary_core::catalog::Tolerance;
use covary_core::document::RelationStatus;
use covary_core::law::{Discard, Judged, LawKind, Spec, Verdict, parse_type};
use covary_core::value::{Outcome, Value};

use crate::support::{catalog, check_law, compile, judge, on_ints, raise, runner, spec, value};

/// Judges `law` at x = 1, where `f(1)` and `f(2)` give these: a value, an error's name, or `hang`.
fn outcome(spec: Spec, source: &str, follow_up: &str) -> Result<Verdict, Discard> {
    let answer = |text: &str| match text {
        "Invalid" | "Bug" => raise(text),
        "hang" => Outcome::Hung,
        _ => Outcome::Returned(value(text)),
    };
    let mut target = runner(|_, args| answer(if args[0] == Value::int(1) { source } else { follow_up }));
    match judge(spec, &catalog(&["f(x: int)"]), &["1"], &mut target) {
        Judged::Trial(trial) => Ok(trial.verdict),
        Judged::Discarded(why) => Err(why),
        Judged::Pending => panic!("still pending"),
    }
}

#[test]
fn each_input_gets_the_first_verdict_that_applies() {
    use Verdict::*;
    const NAN: &str = "float('nan')";
    let cases = [
        ("f(x + 1) == f(x)", "5", "5", Ok(Consistent)),
        ("f(x + 1) == f(x)", "5", "6", Ok(FalseInvariance)),
        ("f(x + 1) == f(x)", "5", "'5'", Ok(FalseInvariance)),
        ("f(x + 1) == f(x)", "5.0", NAN, Ok(FalseInvariance)),
        ("f(x + 1) == f(x)", NAN, NAN, Ok(Undetermined)),
        ("f(x + 1) == f(x)", "5", "Invalid", Ok(Crashed)),
        ("f(x + 1) == f(x)", "5", "hang", Ok(Crashed)),
        ("f(x + 1) == f(x)", "Bug", "5", Ok(Crashed)),
        ("f(x + 1) == f(x)", "Invalid", "Bug", Err(Discard::Refused)),
        ("f(x + 1) == 2 * f(x)", "5", "10", Ok(Consistent)),
        ("f(x + 1) == 2 * f(x)", "5", "5", Ok(FalseSensitivity)),
        ("f(x + 1) == 2 * f(x)", "5", "7", Ok(WrongValue)),
        ("f(x + 1) > f(x)", "5", "5", Ok(FalseSensitivity)),
        ("f(x + 1) > f(x)", "5", "4", Ok(WrongDirection)),
        ("f(x + 1) >= f(x)", "5", "5", Ok(Consistent)),
        ("f(x + 1) >= f(x)", "5.0", NAN, Ok(Undetermined)),
        ("f(x + 1) >= f(x)", "5", "'6'", Ok(Undetermined)),
        ("f(x + 1) != f(x)", "5", "5", Ok(FalseSensitivity)),
        ("subset(f(x + 1), f(x))", "[1, 2]", "[2]", Ok(Consistent)),
        ("subset(f(x + 1), f(x))", "[1]", "[1, 2]", Ok(WrongDirection)),
        ("subset(f(x + 1), f(x))", "[1]", "[2]", Ok(WrongValue)),
        ("adds(f(x + 1), f(x), 'w')", "['a']", "['w', 'a']", Ok(Consistent)),
        ("adds(f(x + 1), f(x), 'w')", "['a']", "['a']", Ok(FalseSensitivity)),
        ("adds(f(x + 1), f(x), 'w')", "['a']", "['w']", Ok(WrongValue)),
        ("adds(f(x + 1), f(x), 'w')", "['a']", "['a', 'w', 'b']", Ok(WrongValue)),
        ("adds(f(x + 1), f(x), 'w')", "['w']", "['w']", Err(Discard::WitnessAlreadySo)),
        ("removes(f(x + 1), f(x), 'w')", "{'w', 'a'}", "{'a'}", Ok(Consistent)),
        ("removes(f(x + 1), f(x), 'w')", "{'a'}", "{'a'}", Err(Discard::WitnessAlreadySo)),
        ("f(x + 1) > 0 and f(x) > 0", "5", "-1", Ok(WrongValue)),
        ("f(x * 1) == f(x)", "5", "5", Err(Discard::IdenticalCalls)),
        ("f(x + 0.5) == f(x)", "5", "5", Err(Discard::Misfit)),
    ];
    for (law, source, follow_up, expected) in cases {
        assert_eq!(outcome(spec(law), source, follow_up), expected, "{law} with {source} then {follow_up}");
    }
}

#[test]
fn options_change_what_counts() {
    let same = || spec("f(x + 1) == f(x)");
    assert_eq!(outcome(Spec { when: Some("x > 1".into()), ..same() }, "5", "6"), Err(Discard::When));
    assert_eq!(outcome(Spec { discard_refused: true, ..same() }, "5", "Invalid"), Err(Discard::Refused));
    assert_eq!(outcome(Spec { discard_refused: true, ..same() }, "5", "Bug"), Ok(Verdict::Crashed));
    assert_eq!(outcome(same(), "1.0", "1.00001"), Ok(Verdict::FalseInvariance));
    let loose = Spec { tolerance: Some(Tolerance { relative: 1e-3, absolute: Some(0.0) }), ..same() };
    assert_eq!(outcome(loose.clone(), "[1.0]", "[1.00001]"), Ok(Verdict::Consistent));
    assert_eq!(outcome(loose, "100000", "100001"), Ok(Verdict::FalseInvariance));
}

#[test]
fn a_law_has_a_kind_and_belongs_to_its_rightmost_plain_call() {
    let catalog = catalog(&["f(x: int)", "g(y: int)"]);
    let cases = [
        ("g(f(x)) == x", LawKind::Invariant, "m.f"),
        ("f(x) == g(x)", LawKind::Invariant, "m.g"),
        ("f(-x)[0] == f(x)[0]", LawKind::Invariant, "m.f"),
        ("f(x) == g(x + 1) - 1", LawKind::Equivariant, "m.f"),
        ("f(2 * x) == 2 * f(x)", LawKind::Equivariant, "m.f"),
        ("subset(g(x), f(x))", LawKind::Directional, "m.f"),
        ("adds(f(x + 1), f(x), 0)", LawKind::Witness, "m.f"),
        ("f(x) <= g(x) <= f(x + 1)", LawKind::Predicate, "m.g"),
    ];
    for (text, kind, owner) in cases {
        let law = compile(spec(text), &catalog).unwrap();
        assert_eq!((law.kind, catalog.targets[law.owner].id.as_str()), (kind, owner), "{text}");
    }
}

#[test]
fn a_law_without_evidence_never_holds() {
    let catalog = catalog(&["f(x: int)"]);
    let status = |spec, runner: &mut dyn covary_core::runner::Runner| {
        let checked = check_law(spec, &catalog, 0, runner);
        (checked.status, checked.reason.unwrap_or_default())
    };
    let cases = [
        (
            status(Spec { when: Some("x != x".into()), ..spec("f(-x) == f(x)") }, &mut on_ints(i64::abs)),
            "`when` was false",
        ),
        (status(spec("f(x + 0) == f(x)"), &mut on_ints(i64::abs)), "identical calls"),
        (status(spec("f(-x) == f(x)"), &mut runner(|_, _| raise("Invalid"))), "refused"),
        (
            status(Spec { when: Some("0 < x < 5".into()), ..spec("f(-x) == f(x)") }, &mut on_ints(i64::abs)),
            "4 distinct consistent trials",
        ),
        (status(spec("f(-x) == f(x)"), &mut runner(|_, _| Outcome::Returned(Value::Float(f64::NAN)))), "NaN"),
    ];
    for ((status, reason), expected) in cases {
        assert_eq!(status, RelationStatus::Undetermined, "{reason}");
        assert!(reason.contains(expected), "{reason}");
    }
}

#[test]
fn a_small_domain_is_tried_in_full_and_is_evidence_enough() {
    let catalog = catalog(&["f(x: int)"]);
    let given = vec![("x".into(), parse_type("int(min=1, max=6)", "m", &catalog).unwrap())];
    let checked = check_law(Spec { given, ..spec("f(-x) == f(x)") }, &catalog, 0, &mut on_ints(i64::abs));
    assert_eq!((checked.status, checked.tally.trials()), (RelationStatus::Held, 6));
}

#[test]
fn a_violation_is_shrunk_to_its_smallest_input() {
    let checked = check_law(
        spec("f(x + 1) >= f(x)"),
        &catalog(&["f(x: int)"]),
        0,
        &mut on_ints(|x| if x > 700 { -x } else { x }),
    );
    assert_eq!(checked.counterexample.unwrap().inputs, [value("700")]);

    let mut first = runner(|_, args| {
        Outcome::Returned(args[0].members().unwrap().first().cloned().unwrap_or(Value::None))
    });
    let checked = check_law(spec("f(reversed(xs)) == f(xs)"), &catalog(&["f(xs: list[int])"]), 0, &mut first);
    assert!([value("[0, 1]"), value("[1, 0]")].contains(&checked.counterexample.unwrap().inputs[0]));
}
