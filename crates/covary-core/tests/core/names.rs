use covary_core::names::{count, last_part, nearest, short_id, words};

#[test]
fn names_are_split_into_words_and_parts() {
    assert_eq!(words("parseHTTP_date2 now"), ["parse", "http", "date2", "now"]);
    assert_eq!((words("__").len(), last_part("a.b.xy"), last_part("a")), (0, "xy", "a"));
    assert_eq!([0, 1, 2].map(|number| count(number, "trial")), ["0 trials", "1 trial", "2 trials"]);
}

#[test]
fn a_typo_may_differ_in_a_third_of_its_letters_or_be_an_abbreviation() {
    let finds = |name, known| nearest(name, [known]).is_some();
    assert!(finds("trails", "trials") && finds("sxxd", "seed") && !finds("xxb", "job"));
    assert!(finds("tol", "tolerance") && finds("maximum", "max"));
    assert!(!finds("to", "tolerance") && !finds("a", "b") && !finds("seed", "seed"));
}

/// Users' files hold these ids.
#[test]
fn an_id_is_the_start_of_the_blake3_hash_of_its_parts_each_ended_by_a_zero() {
    assert_eq!(short_id(&[""]), "2d3adedff1");
    assert_ne!(short_id(&["a", "b"]), short_id(&["ab"]));
}
