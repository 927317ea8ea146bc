//! What a newcomer does with findings: dismisses them, tries a mutant again, and is offered no wrong assertion.

use serde_json::Value as Json;

use crate::support::{Project, Ran};

const SHOP: &str = include_str!("../../../../examples/shop/shop.py");

fn suspects(ran: &Ran) -> Vec<&Json> {
    ran.section("candidates").iter().filter(|own| own["status"] == "suspect").collect()
}

fn id(entry: &Json) -> &str {
    entry["id"].as_str().unwrap()
}

fn pins(ran: &Ran, call: &str) -> bool {
    let assertions = ran.mutants().iter().filter_map(|own| own["distinguishing_input"]["assertion"].as_str());
    { assertions }.any(|own| own.contains(&format!("assert {call}")))
}

#[test]
fn no_assertion_pins_a_suspect_s_value_until_that_is_dismissed_for_good() {
    let project = Project::new(&[("shop.py", SHOP)]);
    let ran = project.run("run --json").exits(0);
    ran.fits_schema();
    let [cost, rating] = suspects(&ran)[..] else { panic!("{}", ran.out) };
    assert!(!pins(&ran, "shipping_cost(") && !pins(&ran, "typical_rating(") && pins(&ran, "slug("));
    assert!(!pins(&project.run("mutate --json").exits(0), "shipping_cost("));
    let doubted = ran.mutants().iter().find(|own| own["suspect"] == cost["id"]).unwrap();
    project.run(&format!("explain {}", id(doubted))).exits(0).says(&["settle the suspect", id(cost)]);

    let why = "heavy parcels go by \"freight\"\n[[relation]]";
    project.run_words(&["ignore", &id(cost)[..6], "--why", why]).exits(0).says(&["the suspect is dismissed"]);
    assert!(!project.run("explain").exits(0).out.contains(id(cost)));
    std::fs::remove_dir_all(project.folder.join(".covary")).unwrap();
    let again = project.run("run --json --seed 5").exits(0);
    assert_eq!(Vec::from_iter(suspects(&again).iter().map(|own| &own["target"])), [&rating["target"]]);
    assert!(pins(&again, "shipping_cost("));
}

#[test]
fn relations_are_retired_and_mutants_recorded_as_equivalent() {
    let source = "def top(a: int, b: int) -> int:\n    return a if a > b else b\n";
    let project = Project::with_laws(source, &["top(a, b) == top(b, a)", "top(a, b) == a", "top(a, b) >= a"]);
    let before = project.read("covary-relations/m.toml");
    let checked = project.run("check --json").exits(1);
    let false_law = id(checked.relation("top(a, b) == a"));
    project.run("check").exits(1).says(&[&format!("covary ignore {false_law} --why")]);
    project.run(&format!("ignore {false_law} --why untrue")).exits(0);
    assert_eq!(project.read("covary-relations/m.toml").replace("ignore = \"untrue\"\n", ""), before);
    project.run("check").exits(0).says(&["2 held"]);

    let mutated = project.run("mutate --json").exits(0);
    let (same, killed) = (id(mutated.mutant("return a if a >= b else b")), id(mutated.mutant("return None")));
    project.run(&format!("ignore {killed} --why no")).exits(2).says(&["is detected"]);
    project.run("ignore 0000000000 --why no").exits(2).says(&["no saved result has the id"]);
    project.run(&format!("ignore {same} --why equal")).exits(0);
    let again = project.run(&format!("mutate --json --mutant {} --mutant {killed}", &same[..7])).exits(0);
    assert_eq!(again.mutants().len(), 2);
    assert_eq!(again.mutant("return a if a >= b else b")["relations"]["status"], "equivalent");
    project.run("mutate --mutant 0000000000").exits(3).says(&["no mutant has the id `0000000000`"]);
}

#[test]
fn mutants_in_a_named_call_are_skipped_and_counted() {
    let source = "def note(*parts): pass\ndef twice(n: int) -> int:\n    note('twice',\n         n + 1)\n    return n + n\n";
    let project = Project::with_laws(source, &["twice(n + 1) == twice(n) + 2"]);
    project.write("covary.toml", "skip_calls = ['no*']");
    let ran = project.run("mutate --json").exits(0);
    assert!(!ran.mutants().is_empty() && ran.mutants().iter().all(|own| own["line"] == 5));
    assert!(ran.json["mutation"]["left_out"]["skipped_calls"].as_u64() > Some(2));
}
