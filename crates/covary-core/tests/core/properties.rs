use covary_core::catalog::{Fit, Type};
use covary_core::document::RelationStatus;
use covary_core::domain::{Domain, World};
use covary_core::generate::{Pool, Stream};
use covary_core::law::{Judged, Verdict, builtin_names, parse_type, parse_value, write_type};
use covary_core::value::print::expr;
use covary_core::value::{Outcome, SeqKind, Value};
use proptest::test_runner::{Config, RngSeed};

use crate::support::{catalog, check_law, compile, judge, on_ints, runner, spec};
use proptest::prelude::*;

pub fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::None),
        any::<bool>().prop_map(Value::Bool),
        prop_oneof![any::<i128>(), -3..9i128].prop_map(Value::int),
        any::<f64>().prop_map(Value::Float),
        prop::collection::vec(any::<char>(), 0..6).prop_map(|letters| Value::str(String::from_iter(letters))),
        prop::collection::vec(any::<u8>(), 0..6).prop_map(|bytes| Value::Bytes(bytes.into())),
    ];
    leaf.prop_recursive(3, 16, 4, |inner| {
        let kinds = prop::sample::select(vec![SeqKind::List, SeqKind::Tuple, SeqKind::Set]);
        prop_oneof![
            (kinds, prop::collection::vec(inner.clone(), 0..4))
                .prop_map(|(kind, items)| Value::seq(kind, items)),
            prop::collection::vec((inner.clone(), inner), 0..3).prop_map(Value::dict),
        ]
    })
}

fn types() -> impl Strategy<Value = Type> {
    let leaf = prop_oneof![
        prop::sample::select(vec![
            "int",
            "float",
            "bool",
            "str",
            "bytes",
            "None",
            "Literal['a', 2]",
            "str(pattern='[a-c]{2}\\\\d')"
        ])
        .prop_map(String::from),
        (-50..50i32, 0..90i32).prop_map(|(min, span)| format!("int(min={min}, max={})", min + span)),
        (-50..50i32, 0..90i32)
            .prop_map(|(min, span)| format!("float(min={min}.5, max={}.5)", min + span + 1)),
        (0..4usize, 0..4usize).prop_map(|(min, span)| format!("str(min_len={min}, max_len={})", min + span)),
    ];
    let text = leaf.prop_recursive(2, 8, 2, |inner| {
        let shapes = prop::sample::select(vec![
            "list[A]",
            "list[A](min_len=2, max_len=3)",
            "tuple[A, B]",
            "tuple[A, ...]",
            "dict[str, B]",
            "{'k': A}",
            "A | B",
        ]);
        (shapes, inner.clone(), inner)
            .prop_map(|(shape, a, b)| covary_core::value::print::fill(shape, &[("A", &a), ("B", &b)]))
    });
    text.prop_map(|text| parse_type(&text, "m", &catalog(&[])).unwrap())
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn a_printed_value_reads_back_as_itself(value in values()) {
        prop_assert_eq!(parse_value(&expr(&value), "m", &catalog(&[])).unwrap(), value);
    }

    #[test]
    fn a_printed_type_reads_back_as_itself(ty in types()) {
        prop_assert_eq!(parse_type(&write_type(&ty, &str::to_owned), "m", &catalog(&[])).unwrap(), ty);
    }

    #[test]
    fn an_input_fits_its_type_and_depends_only_on_its_seed_and_number(ty in types(), seed: u64) {
        let catalog = catalog(&["f(x)"]);
        let world = World::new(&catalog);
        let domain = Domain { types: vec![Some(ty.clone())], ..Domain::declared(&catalog.targets[0], &catalog) };
        let pool = || Pool::new(&world, 0, &domain, seed, Stream::Attack(0));
        let (forwards, backwards) = (pool(), pool());
        let inputs: Vec<_> = (0..20).map(|number| forwards.input(number)).collect();
        for (number, input) in inputs.into_iter().enumerate().rev() {
            prop_assert_eq!(&input, &backwards.input(number));
            let value = input.unwrap().remove(0).unwrap();
            prop_assert!(ty.admits(&value, Fit::Drawn, &catalog), "{}", expr(&value));
        }
    }

    #[test]
    fn equality_is_symmetric(a in values(), b in values()) {
        let verdict = |x: &Value, y: &Value| {
            let mut identity = runner(|_, args| Outcome::Returned(args[0].clone()));
            match judge(spec("same(x) == y if True else same(y)"), &catalog(&["same(x)"]), &[&expr(x), &expr(y)], &mut identity) {
                Judged::Trial(trial) => trial.verdict,
                other => panic!("{other:?}"),
            }
        };
        prop_assert_eq!(verdict(&a, &b), verdict(&b, &a));
        prop_assert_eq!(verdict(&a, &a), Verdict::Consistent);
    }

    #[test]
    fn a_fault_in_any_text_is_placed_inside_it(text in "[fx(), =<+*.'\\[\\]{}:1é\n\\\\#-]{0,24}") {
        if let Err(error) = compile(spec(&text), &catalog(&["f(x: int)"])) {
            prop_assert!(error.span.start <= text.len() && !error.message.is_empty());
        }
    }
}

proptest! {
    #![proptest_config(config(4000))]

    #[test]
    fn every_built_in_and_operator_ends_in_a_verdict(name in prop::sample::select(builtin_names().collect::<Vec<_>>()), op in "[-+*/%&|^<]|//|\\*\\*|<<|>>|in", args in prop::collection::vec(values(), 1..4)) {
        let catalog = catalog(&["same(x)"]);
        let args: Vec<_> = args.iter().map(expr).collect();
        for text in [format!("{name}({})", args.join(", ")), format!("({}) {op} ({})", args[0], args[args.len() - 1])] {
            let law = spec(&format!("({text}) == same(0)"));
            if compile(law.clone(), &catalog).is_ok() {
                let judged = judge(law, &catalog, &[], &mut runner(|_, args| Outcome::Returned(args[0].clone())));
                prop_assert!(matches!(judged, Judged::Trial(_)), "{text}");
            }
        }
    }
}

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn a_threshold_is_found_and_shrunk_to_exactly(threshold in 3..100_000i64, seed: u64) {
        let mut catalog = catalog(&["f(x: int)"]);
        catalog.targets[0].literals.numbers.push(Value::int(threshold));
        let checked = check_law(spec("f(x + 1) >= f(x)"), &catalog, seed, &mut on_ints(|x| if x > threshold { x - 2 } else { x }));
        prop_assert_eq!(checked.status, RelationStatus::Violated);
        prop_assert_eq!(checked.counterexample.unwrap().inputs, [Value::int(threshold)]);
    }
}
