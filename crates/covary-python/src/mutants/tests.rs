use covary_core::mutation::{Inventory, Operator};

use super::Mutants;
use crate::testing::{check, scanned};

fn inventory(source: &str, operator: Option<Operator>) -> Inventory {
    let (_folder, files, catalog) = scanned(source);
    Mutants::find(&files, &catalog, &|place| operator.is_none_or(|own| own == place.operator)).inventory
}

/// Each row has one line of a function, and that line in each of its mutants.
fn check_operator(operator: Operator, table: &[(&str, &str)]) {
    check(table, |line| {
        let source = format!("import re\ndef f(a: int, b: int, xs):\n    {line}\n    print\n");
        let mutated = inventory(&source, Some(operator)).mutants.into_iter().map(|mutant| {
            let entry = mutant.entry;
            let text = format!("{}{}{}", &source[..entry.start], entry.replacement, &source[entry.end..]);
            text.lines().nth(2).unwrap().trim().to_owned()
        });
        mutated.filter(|mutated| mutated != line).collect::<Vec<_>>().join(" ; ")
    });
}

#[test]
fn conditional_boundary() {
    let table = [
        ("return a < b", "return a <= b"),
        ("return a >= b", "return a > b"),
        ("return 0 < a <= b", "return 0 <= a <= b ; return 0 < a < b"),
        ("return a == b", ""),
    ];
    check_operator(Operator::ConditionalBoundary, &table);
}

#[test]
fn negation() {
    let table = [
        ("return a == b", "return a != b"),
        ("return a in xs", "return a not in xs"),
        ("return xs is None", "return xs is not None"),
        ("return a and b", "return a or b"),
        ("return not a", "return a"),
    ];
    check_operator(Operator::Negation, &table);
}

#[test]
fn arithmetic_replacement() {
    let table = [
        ("return a + b", "return a - b"),
        ("return a * b", "return a / b"),
        ("a -= b", "a += b"),
        ("return a & b", "return a | b"),
    ];
    check_operator(Operator::ArithmeticReplacement, &table);
}

#[test]
fn constant_replacement() {
    let table = [
        ("xs[5] = a", "xs[0] = a ; xs[1] = a"),
        ("a = True", "a = False"),
        ("a = 'x'", "a = \"\""),
        ("'a docstring'", ""),
    ];
    check_operator(Operator::ConstantReplacement, &table);
}

#[test]
fn statements_and_calls() {
    check_operator(Operator::ReturnValue, &[("return xs", "return None"), ("return", "")]);
    check_operator(Operator::StatementDeletion, &[("xs[0] = a", "pass"), ("raise ValueError", "pass")]);
    check_operator(Operator::VoidCallRemoval, &[("xs.sort()", "pass"), ("logging.info(a)", "")]);
}

#[test]
fn variables_and_patterns() {
    check_operator(Operator::UnaryInsertion, &[("return a * 2", "return -a * 2"), ("return xs[a]", "")]);
    check_operator(Operator::ScalarVariableReplacement, &[("return a * 2", "return b * 2")]);
    check_operator(Operator::Regex, &[("re.match('a+', xs)", "re.match('a', xs)")]);
}

#[test]
fn an_id_survives_respacing_and_edits_to_other_statements() {
    let ids = |source| inventory(source, Some(Operator::ConditionalBoundary)).mutants.remove(0).entry.id;
    let id = ids("def f(a):\n    return a < 1\n");
    assert_eq!(id, ids("X = 2\n\ndef f(a):\n    print(a)\n    return a<1  # why\n"));
    assert_ne!(id, ids("def f(a):\n    return a < 2\n"));
}

#[test]
fn an_edit_inside_a_function_changes_only_its_unit() {
    let [before, after] =
        ["1", "2"].map(|value| inventory(&format!("def f(): return {value}\ndef g(): return 0\n"), None));
    assert_eq!((&before.skeleton, before.digest([1])), (&after.skeleton, after.digest([1])));
    assert_ne!(before.digest([0]), after.digest([0]));
}
