//! Laws that are in no file, judged as they are stated.

use crate::support::{Project, Ran};

const SOURCE: &str = r#"
import json
class Money:
    def __init__(self, cents: int): self.cents = cents
    def __add__(self, other): return Money(self.cents + other.cents)
def money(text: str): return Money(int(text))
def show(x: float) -> str: return f"{x:.3g}"
def parse(text: str) -> float: return float(text)
def share(n: int) -> float: return abs(n) / (1 + abs(n))
def dump(value): return json.dumps(value).replace("{}", "null")
def adder(n: int): return lambda m: n + m if m else 1 // m
def load(text): return json.loads(text)
"#;

fn project() -> Project {
    Project::new(&[("m.py", SOURCE)])
}

fn statuses(ran: &Ran) -> Vec<&str> {
    ran.section("relations").iter().map(|own| own["status"].as_str().unwrap()).collect()
}

#[test]
fn each_law_gets_its_verdict_in_order_and_only_those_that_hold_are_saved_if_asked() {
    let project = project();
    let laws = ["share(n + d) >= share(n)", "0 <= share(n) <= 1", "share(-n) == share(n)"];
    let line = [&["try", "--json", "--module", "m", "--given", "d: int(min=1)"], &laws[..]].concat();
    let ran = project.run_words(&line).exits(1);
    ran.fits_schema();
    assert_eq!(statuses(&ran), ["violated", "held", "held"]);
    assert_eq!(
        ran.section("relations")[0]["counterexample"]["inputs"],
        serde_json::json!({ "n": -1, "d": 1 })
    );
    assert!(project.files().iter().all(|file| !file.starts_with("covary-relations")));
    for _ in 0..2 {
        project.run_words(&[&line[..], &["--save"]].concat()).exits(1);
        assert_eq!(statuses(&project.run("check --json").exits(0)), ["held", "held"]);
    }
}

#[test]
fn a_law_may_ask_for_a_type_and_apply_operators_to_what_it_builds() {
    let laws = [
        "isinstance(share(n), (int, float))",
        "type(money(str(n))) == Money",
        "type(show(x)) is int",
        "money(str(n)) + money('0') == Money(n)",
    ];
    let ran = project().run_words(&[&["try", "--json", "--given", "n: int"], &laws[..]].concat()).exits(1);
    assert_eq!(statuses(&ran), ["held", "held", "violated", "held"]);
}

#[test]
fn its_own_type_wins_over_the_one_that_was_guessed() {
    let project = project();
    project.write("covary-relations/m.toml", "module = 'm'\n[inputs.dump]\ngiven = { value = 'int' }\n");
    project.run_words(&["try", "load(dump(v)) == v"]).exits(0);
    project
        .run_words(&["try", "load(dump(v)) == v", "--given", "v: int | dict[str, int]"])
        .exits(1)
        .says(&["dump({})"]);
}

#[test]
fn an_error_names_the_law_the_place_and_the_flag_and_costs_no_other_law() {
    let project = project();
    let ran = project
        .run_words(&["try", "--module", "m", "shar(n) < 1", "share(n + k) < 1", "share(n) < 2"])
        .exits(2);
    ran.says(&["<law 1>:1:1", "did you mean `share`?", "--given 'k: int'", "1 held"]);
    project.run_words(&["try", "share(n) < 1", "--given", "n int"]).exits(2).says(&["not a name and a type"]);
    project.run_words(&["try", "share(n) < 1", "--given", "n: itn"]).exits(2).says(&["<--given n>"]);
    project.run_words(&["try", "share(n) < 1", "--module", "n"]).exits(2).says(&["no module `n`"]);
    project.run_words(&["try", "share(n) < 1", "--when", "n != n"]).exits(3);
}

#[test]
fn a_file_from_anywhere_is_tried_with_its_imports_and_saved_whole() {
    let project = project();
    project.write(
        "ideas.toml",
        "module = 'm'\nimports = { math = 'math' }\n[[relation]]\nlaw = 'math.floor(share(n)) <= 1'\n",
    );
    assert_eq!(statuses(&project.run("try --json --file ideas.toml --save").exits(0)), ["held"]);
    assert_eq!(project.read("covary-relations/m.toml"), project.read("ideas.toml"));
    project.run("check").exits(0);
    project.run("try --file missing.toml").exits(2).says(&["missing.toml"]);
}

#[test]
fn a_law_may_call_a_returned_function_and_say_what_is_refused() {
    let laws = [
        "adder(n)(k) == adder(k)(n)",
        "adder(n)(1) == n + 1",
        "not accepts(parse(w + 'x'))",
        "accepts(parse(w))",
    ];
    let line = [&["try", "--json", "--given", "k: int", "--given", "w: str"], &laws[..]].concat();
    let ran = project().run_words(&line).exits(1);
    assert_eq!(statuses(&ran), ["violated", "held", "held", "violated"]);
    assert!(ran.section("relations")[0]["counterexample"]["paste"].as_str().unwrap().contains("adder(0)("));
}

#[test]
fn a_violation_comes_with_a_line_to_paste() {
    let ran = project().run_words(&["try", "--module", "m", "share(n) < 0.5"]).exits(1);
    ran.says(&["paste", "from m import share; share(1)"]);
}
