use covary_core::law::Verdict;
use covary_core::records::{Expectation, classify};
use covary_core::trial::merged;
use covary_core::value::Value;
use covary_core::value::place::digest;
use covary_core::value::print::quote;

use crate::expressions::evaluate;
use crate::properties::config;
use crate::support::value;
use proptest::prelude::*;

#[test]
fn records_are_changed_by_path() {
    for (law, expected) in [
        ("drop({'a': {'b': 1, 'c': 2}}, 'a.b')", "{'a': {'c': 2}}"),
        (
            "[drop({'a.b': 1, 'c': 2}, 'a.b'), drop({'a': None}, 'a.b'), drop({'a': [1, 2]}, 'a.0')]",
            "[{'c': 2}, {'a': None}, {'a': [2]}]",
        ),
        ("drop({'a': [{'id': 1, 'n': 2}, {'n': 3}]}, 'a.*.id')", "{'a': [{'n': 2}, {'n': 3}]}"),
        ("put({'a': [{'n': [1, 2]}, {'n': []}]}, 'a.*.n.*', 0)", "{'a': [{'n': [0, 0]}, {'n': []}]}"),
        ("rename({'a': {'b': 1, 'c': 2}}, 'a.b', 'z')", "{'a': {'z': 1, 'c': 2}}"),
        ("rename({'a': 1, 'b': 2}, 'a', 'b')", "the record already has the key 'b'"),
        (
            "[distract({'a': 1}, {'a': 2, 'b': 3}), sorted(distract([1, 2], [9], 4))]",
            "[{'a': 1, 'b': 3}, [1, 2, 9]]",
        ),
        (
            "[partitions([1, 2, 3], [3], [1, 2]), partitions([1, 2], [1]), partitions([1, 1], [1], [1])]",
            "[True, False, False]",
        ),
        (
            "rename_subjects({'Ann Lee': ['Ms Lee owes Bo.', 'ANN, Anna', \"Bo's\"]}, {'Ann Lee': 'Bo Ray', 'Bo': 'Ann'})",
            "{'Bo Ray': ['Ms Ray owes Ann.', 'BO, Anna', \"Ann's\"]}",
        ),
    ] {
        assert_eq!(evaluate(law), expected);
    }
}

#[test]
fn repeats_merge_part_by_part() {
    let answers = ["{'p': 9, 'l': 'a'}", "{'p': 1.5, 'l': 'b'}", "{'p': 2, 'l': 'b'}"].map(value);
    assert_eq!(merged(&answers.each_ref()), value("{'p': 2, 'l': 'b'}"));
}

#[test]
fn a_digest_goes_by_content() {
    let of = |text: &str| digest(&value(text));
    assert_eq!(of("{'a': 1, 'b': [2.0]}"), of("{'b': [2], 'a': 1}"));
    assert!(
        of("['a', 'b']") != of("['ab']")
            && of("1") != of("'1'")
            && of("1") != of("True")
            && of("[1, 2]") != of("[2, 1]")
    );
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn noise_keeps_what_a_text_says(text in "[a-zA-Zßéİ0-9 .]{0,30}", seed in 0..1000u32) {
        let text = quote(&text);
        let claims = [
            format!("respace({text}, {seed}).split() == {text}.split() and respace({text}, {seed}) != {text}"),
            format!("recase({text}, {seed}).lower() == {text}.lower()"),
            format!("[c for c in typo({text}, {seed}) if not c.isalpha()] == [c for c in {text} if not c.isalpha()]"),
            format!("typo('word ' + {text}, {seed}) != 'word ' + {text}"),
            format!("same_items(distract({text}, 'Aside.', {seed}).split(), {text}.split() + ['Aside.'])"),
        ];
        for claim in claims {
            prop_assert_eq!(evaluate(&claim), "True", "{}", claim);
        }
    }

    #[test]
    fn renaming_keeps_who_is_who(words in prop::collection::vec(0..6usize, 1..12), seed in 0..1000u32) {
        let all = ["Ann", "Lee", "Bo", "S-7", "Rosa", "paid"];
        let words: Vec<&str> = words.iter().map(|word| all[*word]).collect();
        let law = format!("rename_subjects('{}', ['Ann Lee', 'Bo Lee', 'S-7'], {seed}).split()", words.join(" "));
        let renamed = value(&evaluate(&law));
        let pairs: Vec<_> = words.iter().zip(renamed.members().unwrap()).collect();
        for (old, new) in &pairs {
            prop_assert_eq!(new.as_str() == Some(old), all[4..].contains(old));
            prop_assert!(pairs.iter().all(|(other, its)| (other == old) == (its == new)));
        }
    }

    #[test]
    fn an_increase_is_a_decrease_read_backwards(a in -5..5i32, b in -5..5i32) {
        let (x, y) = (Value::int(a), Value::Float(b.into()));
        let verdict = classify(Expectation::Increase, &x, &y, None);
        prop_assert_eq!(verdict, classify(Expectation::Decrease, &y, &x, None));
        prop_assert_eq!(verdict == Verdict::Consistent, b > a);
        prop_assert_eq!(verdict == Verdict::FalseSensitivity, classify(Expectation::Invariant, &x, &y, None) == Verdict::Consistent);
    }
}
