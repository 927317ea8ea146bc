use covary_core::law::{Judged, builtin_names};
use covary_core::value::Outcome;
use covary_core::value::print::expr;

use crate::support::{catalog, judge, runner, spec};

/// The value of `text`, or why it has none.
pub fn evaluate(text: &str) -> String {
    let mut identity = runner(|_, args| Outcome::Returned(args[0].clone()));
    match judge(spec(&format!("({text}) == same(0)")), &catalog(&["same(x)"]), &[], &mut identity) {
        Judged::Trial(trial) => trial.follow_up.as_ref().map(expr).or(trial.reason).unwrap(),
        other => panic!("{text}: {other:?}"),
    }
}

const CASES: &[(&str, &str)] = &[
    (
        "[7 // -2, -7 % 3, 7 / 2, 2 ** -1, 7.5 // 2, -7.5 % 2, 3 * 0.5, True + True]",
        "[-4, 2, 3.5, 0.5, 3.0, 0.5, 1.5, 2]",
    ),
    ("2 ** 100 + 0x10 + 1_000", "1267650600228229401496703206392"),
    ("[6 & 3, 6 | 3, 6 ^ 3, 1 << 4, -9 >> 1, ~5]", "[2, 7, 5, 16, -5, -6]"),
    (
        "[1 < 2 <= 2, 1 < 2 > 3, 0 or 'a', 1 and [], not None, 1 if 0 else 2]",
        "[True, False, 'a', [], True, 2]",
    ),
    (
        "[0.1 + 0.2 == 0.3, 1 == 1.0, [1] == (1,), {1, 2} == {2, 1}, 'a' == 1, 0.1 + 0.2 <= 0.3]",
        "[True, True, False, True, False, True]",
    ),
    (
        "[{'a': 1, 'b': 2} == {'b': 2, 'a': 1}, {1} < {1, 2}, (1, 'b') > (1, 'a'), 10 ** 20 + 1 > 1e20]",
        "[True, True, True, True]",
    ),
    (
        "['héllo'[1], 'héllo'[::-1], [1, 2, 3, 4][1:-1], (1, 2, 3)[-1], b'abc'[1:], [1, 2, 3][5:]]",
        "['é', 'olléh', [2, 3], 3, b'bc', []]",
    ),
    (
        "['ab' * 2, [0] * 3, (1,) + (2,), {1, 2} - {2}, {1, 2} & {2}, {'a': 1} | {'a': 2}]",
        "['abab', [0, 0, 0], (1, 2), {1}, {2}, {'a': 2}]",
    ),
    (
        "['b' in 'abc', 2 not in [1], 'a' in {'a': 1}, {'a': {'b': 5}}.a.b, [*range(2), 9]]",
        "[True, True, True, 5, [0, 1, 9]]",
    ),
    (
        "[[a * b for a, b in zip([1, 2], [3, 4]) if a > 1], {k: v for k, v in enumerate('x')}, {x % 2 for x in range(5)}]",
        "[[8], {0: 'x'}, {0, 1}]",
    ),
    (
        "[abs(-2), len('é'), str(1.0), str(1e16), repr('a'), bool([]), int(-2.7), int(' 12 '), float('1.5')]",
        "[2, 1, '1.0', '1e+16', \"'a'\", False, -2, 12, 1.5]",
    ),
    (
        "[sqrt(9), exp(0), log(1), log(8, 2), sin(0), cos(0), tan(0), asin(0), acos(1), atan(0), atan2(0, 1)]",
        "[3.0, 1.0, 0.0, 3.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0]",
    ),
    (
        "[hypot(3, 4), degrees(pi), radians(360) == tau, floor(-1.5), ceil(1.2), sign(-3), pow(2, 5), gcd(12, 18), lcm(4, 6)]",
        "[5.0, 180.0, True, -2, 2, -1, 32, 6, 12]",
    ),
    (
        "[round(2.5), round(3.5), round(2.675, 2), round(1250, -2), isnan(nan), isfinite(inf), clamp(9, 0, 5)]",
        "[2, 4, 2.67, 1200, True, False, 5]",
    ),
    (
        "[sum([1, 2.5]), sum([[1], [2]], []), prod([2, 3]), mean([1, 2]), min(3, 1), max('ab')]",
        "[3.5, [1, 2], 6, 1.5, 1, 'b']",
    ),
    (
        "[upper('ßa'), 'AB'.lower(), casefold('ß'), swapcase('aB'), capitalize('aB'), title('a b'), rot13('Az')]",
        "['SSA', 'ab', 'ss', 'Ab', 'Ab', 'A B', 'Nm']",
    ),
    (
        "[strip(' a '), lstrip('xax', 'x'), rstrip('a '), removeprefix('ab', 'a'), removesuffix('ab', 'b'), replace('aa', 'a', 'b')]",
        "['a', 'ax', 'a', 'b', 'a', 'bb']",
    ),
    (
        "[type(1) == type(2), type(1) == type('a'), isinstance(1, int), isinstance('a', (int, float))]",
        "[True, False, True, False]",
    ),
    (
        r#"[from_json('See [1]: ```{"a": [2.5, null]}``` ok'), from_json('So {x} [1, 2]'), from_json(' 3'), cosine([3, 4], [6, 8])]"#,
        "[{'a': [2.5, None]}, [1, 2], 3, 1.0]",
    ),
    (
        "[extract('It is Good.', '(?i)good|bad'), extract('n: 12', 'n: ([0-9]+)'), extract('a', 'b')]",
        "['Good', '12', None]",
    ),
    ("parsed('[1, (2.5, None)]')", "[1, (2.5, None)]"),
    (
        "[split(' a  b'), 'a,b'.split(','), splitlines('a\\nb'), '-'.join(['a', 'b']), join(['a', 'b'], ''), find('éa', 'a')]",
        "[['a', 'b'], ['a', 'b'], ['a', 'b'], 'a-b', 'ab', 1]",
    ),
    (
        "[isalpha('a'), isdigit(''), isalnum('a1'), isspace(' '), isascii('é'), islower('a1'), isupper('1')]",
        "[True, False, True, True, False, True, False]",
    ),
    (
        "[ord('a'), chr(233), encode('é'), decode(b'a'), len(nfd('é')), len(nfc('e\\u0301')), bytes([97])]",
        "[97, 'é', b'\\xc3\\xa9', 'a', 2, 1, b'a']",
    ),
    (
        "[list('ab'), tuple([1]), set([1, 1.0]), dict([(1, 2)]), range(5, 0, -2), array([1])]",
        "[['a', 'b'], (1,), {1}, {1: 2}, [5, 3, 1], array([1])]",
    ),
    (
        "[sorted([3, 1, 2]), sorted('ab', reverse=True), reversed((1, 2)), shuffled('ab'), rotated([1, 2, 3]), unique([2, 1, 2])]",
        "[[1, 2, 3], ['b', 'a'], (2, 1), 'ba', [2, 3, 1], [2, 1]]",
    ),
    (
        "[flatten([[1], [2]]), any([0, 1]), all([]), count('aa', 'a'), index([5, 6], 6), startswith([1, 2], [1]), endswith('ab', 'a')]",
        "[[1, 2], True, True, 2, 1, True, False]",
    ),
    (
        "[subset([1, 1], [1, 2]), disjoint([1], [2]), same_items([1, 1, 2], [1, 2, 2]), adds([1, 2], [1], 2), removes([1], [1, 2], 1)]",
        "[True, True, False, True, False]",
    ),
    (
        "[keys({1: 2}), values({1: 2}), items({1: 2}), get({}, 1, 0), drop({1: 2}, 1), drop([1, 2], 0)]",
        "[[1], [2], [(1, 2)], 0, {}, [2]]",
    ),
    (
        "[put({'a': {'b': 1}}, 'a.b', 2), put((1, 2), -1, 9), put({'a': [0, 1]}, 'a.1', 7), put({}, 'k', 1)]",
        "[{'a': {'b': 2}}, (1, 9), {'a': [0, 7]}, {'k': 1}]",
    ),
    (
        "[scale([(1, 2)], 2), shift({'a': 1}, 1), translate([(0, 0), (1, 1)], (1, 2)), quarter_turn({'x': 1, 'y': 2}), swap_axes((1, 2, 3))]",
        "[[(2, 4)], {'a': 2}, [(1, 2), (2, 3)], {'x': -2, 'y': 1}, (2, 1, 3)]",
    ),
    (
        "[rotate((1, 0), pi / 2) == (0, 1), vadd((1, 2), (3, 4)), vsub([1], [3]), dot((1, 2), (3, 4)), norm((3, 4)), dist((1, 1), (1, 3))]",
        "[True, (4, 6), [-2], 11, 5.0, 2.0]",
    ),
    (
        "[cross((1, 0, 0), (0, 1, 0)), cross((1, 0), (0, 2)), transpose([[1, 2], [3, 4]]), accepts(same(1)), builtin.max(1, 2)]",
        "[(0, 0, 1), 2, [[1, 3], [2, 4]], True, 2]",
    ),
];

#[test]
fn expressions_have_the_values_that_python_would_give() {
    for (text, expected) in CASES {
        assert_eq!(evaluate(text), *expected, "{text}");
    }
}

#[test]
fn every_built_in_is_tested_and_documented() {
    let manual = include_str!("../../../../docs/laws.md");
    for name in builtin_names() {
        assert!(
            manual.contains(&format!("`{name}`")) || manual.contains(&format!("`{name}(")),
            "{name} is not in docs/laws.md"
        );
        // These two need objects, and are tested with a real interpreter.
        let is_tested = ["after", "hash"].contains(&name)
            || include_str!("records.rs").contains(&format!("{name}("))
            || CASES.iter().any(|(text, _)| text.contains(&format!("{name}(")));
        assert!(is_tested, "{name} has no test");
    }
}

#[test]
fn what_has_no_value_says_why_and_does_so_quickly() {
    let cases = [
        ("1 / 0", "division by zero"),
        ("[1][3]", "no member 3"),
        ("'a' + 1", "`str + int` has no meaning"),
        ("sqrt(-1)", "no finite value"),
        ("9 ** 9 ** 9", "limit of 65536 bits"),
        ("1 << 10 ** 12", "limit of 65536 bits"),
        ("'a' * 10 ** 12", "limit of 200000 parts"),
        ("range(10 ** 12)", "limit of 200000 parts"),
        ("[[0] * 100000] * 100000", "limit of 200000 parts"),
        (
            "[1 for a in range(9999) for b in range(9999) for c in range(9999) if c < 0]",
            "limit of 2000000 steps",
        ),
    ];
    for (text, expected) in cases {
        assert!(evaluate(text).contains(expected), "{text}: {}", evaluate(text));
    }
}
