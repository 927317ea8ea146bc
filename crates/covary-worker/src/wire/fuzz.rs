//! Answers that are made of the protocol's own words. `COVARY_FUZZ=N` tries N times as many.

use std::sync::Arc;

use covary_core::evidence::to_json;
use covary_core::space::{gap, scene};
use covary_core::value::print::Printer;
use covary_core::value::{Call, Callee};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value as Json;

use super::{decode_answer, decode_literal, encode_call};

use proptest::prelude::*;

const WORDS: [&str; 34] = [
    "t",
    "s",
    "v",
    "i",
    "f",
    "b",
    "d",
    "o",
    "c",
    "class",
    "fields",
    "items",
    "recipe",
    "number",
    "large",
    "eq",
    "digest",
    "opaque",
    "fault",
    "message",
    "classes",
    "raised",
    "traced",
    "steps",
    "lines",
    "distances",
    "nan",
    "-ff",
    "",
    "é😀",
    "array",
    "Quaternion",
    "Vector3",
    "Pose",
];

fn answers() -> impl Strategy<Value = Json> {
    let word = || prop::sample::select(&WORDS[..]);
    let leaf = prop_oneof![
        4 => word().prop_map(Json::from),
        1 => any::<Option<u64>>().prop_map(Json::from),
        1 => any::<f64>().prop_map(Json::from),
        1 => (-1..3).prop_map(Json::from),
    ];
    leaf.prop_recursive(5, 40, 4, move |inner| {
        let entries = || prop::collection::vec((word().prop_map(String::from), inner.clone()), 0..4);
        prop_oneof![
            2 => prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
            2 => entries().prop_map(Json::from_iter),
            1 => (entries(), word()).prop_map(|(all, class)| all.into_iter().chain([("class".into(), class.into())]).collect()),
        ]
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 5000 * std::env::var("COVARY_FUZZ").map_or(1, |times| times.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn an_answer_is_refused_or_can_be_shown_and_sent_back(answer in answers()) {
        let call = Arc::new(Call::new(Callee::Function("m.f".into()), vec![]));
        let outcome = decode_answer(&answer, &call).map(|(outcome, _)| outcome);
        prop_assert!(outcome.iter().all(|own| !own.describe().contains('\0')));
        for value in outcome.iter().filter_map(|own| own.value().cloned()).chain(decode_literal(&answer)) {
            let printer = Printer(&str::to_owned);
            let _ = (printer.shown(&value), to_json(&value, &printer), gap(&value, &value), scene::known_paths(&value));
            let sent = encode_call(&Call::new(Callee::Echo, vec![value.clone()]));
            prop_assert_eq!(sent[2].as_array().map(Vec::len), Some(1));
            if !value.contains(|part| matches!(part, covary_core::value::Value::Object(_))) {
                prop_assert_eq!(decode_literal(&sent[2][0]), Some(value));
            }
        }
    }
}
