use covary_core::mutation::Operator;

use super::Mutants;
use crate::testing::{check, scanned};

/// Each row has the body of a function, and that body in each of its mutants.
fn check_operator(operator: Operator, returns: &str, table: &[(&str, &str)]) {
    check(table, |body| {
        let source = format!("pub fn f(a: i32, b: i32, xs: &mut Vec<i32>) -> {returns} {{\n{body}\n}}\n");
        let mutants = Mutants::find(&scanned(&source), &|place| place.operator == operator).inventory.mutants;
        let mutated = mutants.into_iter().map(|mutant| {
            let entry = mutant.entry;
            let text = format!("{}{}{}", &source[..entry.start], entry.replacement, &source[entry.end..]);
            text.split_once('{').unwrap().1.trim_end().strip_suffix('}').unwrap().trim().to_owned()
        });
        mutated.collect::<Vec<_>>().join(" ~ ")
    });
}

#[test]
fn comparisons() {
    check_operator(
        Operator::ConditionalBoundary,
        "bool",
        &[("a < b", "a <= b"), ("a >= b", "a > b"), ("a == b", "")],
    );
    check_operator(Operator::Negation, "bool", &[("a == b", "a != b"), ("!xs.is_empty()", "xs.is_empty()")]);
}

#[test]
fn arithmetic_and_constants() {
    check_operator(
        Operator::ArithmeticReplacement,
        "i32",
        &[("a + b", "a - b"), ("a % b", "a / b"), ("a & b", "a | b")],
    );
    check_operator(
        Operator::ConstantReplacement,
        "i32",
        &[("a + 5", "a + 0 ~ a + 1"), ("g(true)", "g(false)")],
    );
}

#[test]
fn results() {
    check_operator(Operator::ReturnValue, "i32", &[("a + b", "0 ~ 1")]);
    check_operator(Operator::ReturnValue, "bool", &[("a < b", "false ~ true")]);
    check_operator(Operator::ReturnValue, "Option<u8>", &[("g(a)", "None")]);
}

#[test]
fn statements_and_variables() {
    check_operator(
        Operator::VoidCallRemoval,
        "()",
        &[("xs.sort();", ""), ("log::info!(\"{a}\"); g(a);", "log::info!(\"{a}\");")],
    );
    check_operator(Operator::StatementDeletion, "i32", &[("xs[0] = a; b", "b")]);
    check_operator(Operator::UnaryInsertion, "i32", &[("g(a)", "g(-a)")]);
    check_operator(Operator::ScalarVariableReplacement, "i32", &[("g(a)", "g(b)")]);
}

#[test]
fn a_mutant_has_its_number_whichever_others_are_wanted() {
    let source = scanned("pub fn f(a: i32, b: i32) -> bool { a + 1 < b }");
    let all = Mutants::find(&source, &|_| true);
    let last = &all.inventory.mutants.last().unwrap().entry.id;
    assert_eq!(Mutants::find(&source, &|place| place.id == last).numbers, [*all.numbers.last().unwrap()]);
}
