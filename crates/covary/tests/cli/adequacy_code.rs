use serde_json::{Value as Json, json};

use crate::support::{Project, VERSIONS};

const FEE: &str = "
def fee(n: int) -> int:
    if n < 0:
        return 0
    if n > 10:
        return 2 * n
    return n
";

fn gap<'a>(ran: &'a crate::support::Ran, criterion: &str, requirement: &str) -> &'a serde_json::Value {
    let gaps = ran.criterion(criterion)["unmet"].as_array().unwrap();
    gaps.iter()
        .find(|gap| gap["requirement"] == requirement)
        .unwrap_or_else(|| panic!("no {requirement} in {gaps:#?}"))
}

#[test]
fn a_requirement_earns_the_relations_that_hold_on_one_source_input() {
    let relations = r#"
        [[relation]]
        law  = "fee(n + 1) >= fee(n)"
        when = "n >= 0"
        [[relation]]
        law  = "fee(2 * n) == 2 * fee(n)"
        when = "n > 10"
        [[relation]]
        law  = "fee(-n) <= fee(n)"
        when = "n > 10"
        [[relation]]
        law   = "fee(n + 7) == fee(n)"
        known = "it is false, and so counts for nothing"
    "#;
    let project = Project::with_relations(&format!("{FEE}\ndef unused(x: int):\n    return x\n"), relations);
    let ran = project.run("adequacy --json").exits(0);
    ran.fits_schema();
    // Only follow-ups are negative, and those earn nothing.
    assert_eq!(ran.unmet("statement"), ["`return 0`: 0", "`return n`: 1", "`return x`: 0"]);
    assert_eq!(ran.unmet("branch"), ["`n < 0` is True: 0", "`n > 10` is False: 1"]);
    let scores: Vec<_> = ran
        .section("adequacy")
        .iter()
        .map(|entry| json!([entry["criterion"], entry["k"], entry["requirements"]]))
        .collect();
    assert_eq!(
        json!(scores[..4]),
        json!([["statement", 3, 6], ["branch", 3, 4], ["i-choice", 3, 8], ["i-choice-pair", 3, 0]])
    );
    assert_eq!(
        [&ran.criterion("statement")["score"], &ran.criterion("branch")["score"]],
        [10.0 / 18.0, 7.0 / 12.0]
    );
    assert_eq!(
        ran.criterion("statement")["targets"][0],
        json!({ "target": "m.fee", "score": 10.0 / 15.0, "requirements": 5, "unmet": 2, "relations": 3 })
    );
    assert_eq!(ran.criterion("io-ctf")["k"], 2);
    let causes =
        ["`return 0`", "`return x`"].map(|requirement| &gap(&ran, "statement", requirement)["cause"]);
    assert_eq!(causes, ["relations_do_not_apply", "no_relation"]);

    project.run("adequacy").exits(0).says(&[
        "unmet branch: `n < 0` is True  (no source input)",
        "m.py:3",
        "`n > 10` is False  (1 relation of 3)",
        "give m.unused a relation",
        "58.3%",
    ]);
    assert_eq!(project.run("adequacy --json --jobs 1").out, ran.out);
    let narrowed = project.run("adequacy --json --criterion branch -k 1 --only fee --fail-under 75").exits(0);
    assert_eq!(
        (narrowed.section("adequacy").len(), &narrowed.criterion("branch")["score"]),
        (1, &json!(0.75))
    );
    project
        .run("adequacy --criterion branch -k 1 --fail-under 76%")
        .exits(1)
        .says(&["under the threshold of 76.0%"]);
    project.run("adequacy --criterion line").exits(2).says(&["the criteria are statement"]);
    project.run("adequacy -k 0").exits(2);
}

#[test]
fn a_violated_relation_counts_for_nothing_and_none_at_all_concludes_nothing() {
    let ran = Project::with_laws(FEE, &["fee(n + 1) == fee(n)"]).run("adequacy --json").exits(1);
    assert!(ran.section("adequacy").iter().all(|entry| entry["score"] == 0.0 || entry["requirements"] == 0));
    Project::new(&[("m.py", FEE)]).run("adequacy").exits(3).says(&["`covary discover` finds some"]);
}

#[test]
fn k_cannot_be_padded() {
    let source = "def f(x: int) -> int:\n    return 3 * x\ndef g(x: int) -> tuple[int, int]:\n    return (x, x * x)\nfrom dataclasses import dataclass\n@dataclass\nclass P:\n    a: int\n    b: int\ndef h(x: int):\n    return P(x * x, x)\n";
    let count = |laws: &[&str], flags: &str| {
        let entry = |law: &&str| {
            let given =
                [("k", "int"), ("d", "int(min=1)"), ("e", "int(min=0)")].into_iter().find(|(name, _)| {
                    law.split(|letter: char| !letter.is_alphabetic()).any(|word| word == *name)
                });
            format!(
                "[[relation]]\nlaw = \"{law}\"\n{}",
                given.map(|(name, ty)| format!("given.{name} = \"{ty}\"\n")).unwrap_or_default()
            )
        };
        let ran = Project::with_relations(source, &laws.iter().map(entry).collect::<String>())
            .run(&format!("adequacy --json --criterion statement -k 9 {flags}"))
            .exits(0);
        (27.0 * ran.criterion("statement")["score"].as_f64().unwrap()).round()
    };
    let doubling = [
        "f(2 * x) == 2 * f(x)",
        "f(2 * x) == 2 * f(x)",
        "f(y + y) == f(y) * 2",
        "f(x) + f(x) == f(x * 2)",
        "f(2 * x) >= 2 * f(x)",
        "f(2 * x) - 2 * f(x) == 0",
        "f(k * x) == k * f(x)",
        "f(2 * x) == 2 * f(x) + 0 * f(x + 5)",
        "f(x + 1) * 0 == f(x) * 0",
    ];
    assert_eq!(count(&doubling, ""), 1.0);
    assert_eq!(count(&["f(x + d) > f(x)", "f(x) <= f(x + e)", "f(x + d) >= f(x)"], ""), 1.0);
    assert_eq!(count(&["g(-x)[1] == g(x)[1]", "g(-x)[0] == -g(x)[0]"], ""), 2.0);
    assert_eq!(
        count(&["f(x + k) == f(x) + 3 * k", "f(x - k) == f(x) - 3 * k", "f(x + 2 * k) == f(x) + 6 * k"], ""),
        1.0
    );
    assert_eq!(count(&["h(-x).a == h(x).a", "h(-x).b == -h(x).b"], ""), 2.0);
    assert_eq!(count(&["h(-x).a == h(x).a", "h(-x) == P(h(x).a, -h(x).b)"], ""), 1.0);
    assert_eq!(count(&["f(-x) == -f(x)", "f(-x) == -f(x) and f(x + 1) > f(x)"], ""), 1.0);
    assert_eq!(count(&["f(-x) == -f(x)", "abs(f(x)) >= abs(x)"], ""), 2.0);
    // A law that implies several others does not make them one.
    assert_eq!(count(&["f(-x) == -f(x)", "f(2 * x) == 2 * f(x)", "f(k * x) == k * f(x)"], ""), 2.0);
    let different = ["f(x + 1) > f(x)", "f(x) < f(abs(x) + 5)", "f(-x) == -f(x)"];
    assert_eq!([count(&different, ""), count(&different, "--distinct-outputs")], [3.0, 2.0]);
}

#[test]
fn every_kind_of_branch_is_told_apart_on_every_python() {
    let source = r#"
import functools

@functools.lru_cache(None)
def _rate(flag):
    """A docstring is no statement."""
    return 2 if flag else 3

def größe(n: int) -> int:
    if n > 99999: n = 0; return -1
    total: int
    total = sum(k for k in range(n % 3) if k > 5)
    for _ in range(1):
        break
    while True:
        if (m := n) is None:
            continue
        return total + _rate(True) * m
"#;
    let laws = "[inputs.\"größe\"]\ngiven.n = 'int(min=0, max=999)'\n[[relation]]\nlaw = 'größe(n + 1) > größe(n)'\n[[relation]]\nlaw = 'größe(n // 2) == n // 2 * 2 + 0 * größe(n)'\nwhen = 'n > 500'\n";
    for version in VERSIONS {
        let ran = Project::with_relations(source, laws)
            .on(version)
            .run("adequacy --json -k 2 --criterion statement,branch")
            .exits(0);
        assert_eq!(ran.unmet("statement"), ["`n = 0`: 0", "`return -1`: 0", "`continue`: 0"], "{version}");
        let expected = [
            "`flag` is False",
            "`n > 99999` is True",
            "`k > 5` is True",
            "`for _ in range(1):` runs out",
            "`(m := n) is None` is True",
        ];
        assert_eq!(ran.unmet("branch"), expected.map(|text| format!("{text}: 0")), "{version}");
        assert_eq!(
            [&ran.criterion("statement")["requirements"], &ran.criterion("branch")["requirements"]],
            [11, 10]
        );
    }
    let matching = "def f(n: int) -> int:\n    match n % 2:\n        case 0:\n            return 5\n        case 7 | 8:\n            return 6\n    return 9\n";
    let ran =
        Project::with_laws(matching, &["f(n + 2) == f(n)"]).on("3.10").run("adequacy --json -k 1").exits(0);
    assert_eq!(
        (ran.unmet("branch"), &ran.criterion("branch")["requirements"]),
        (vec!["`7 | 8` matches: 0".to_owned()], &json!(3))
    );
}

#[test]
fn setters_registered_functions_and_alternative_definitions_are_required_too() {
    let source = "
import functools, sys
if sys.version_info > (3,):
    def f(x: int) -> int: return 2 * x
else:
    def f(x: int) -> int: return x + x
class Box:
    @property
    def v(self): return 1
    @v.setter
    def v(self, n): self._v = n
@functools.singledispatch
def size(thing): return 0
@size.register
def _(thing: list): return len(thing)
";
    let ran = Project::with_laws(source, &["f(x + 1) > f(x)"])
        .run("adequacy --json -k 1 --criterion statement")
        .exits(0);
    let unmet = ["return x + x", "return 1", "self._v = n", "return 0", "return len(thing)"];
    assert_eq!(
        (ran.unmet("statement"), &ran.criterion("statement")["requirements"]),
        (unmet.map(|text| format!("`{text}`: 0")).to_vec(), &json!(6))
    );
}

const HIDDEN: &str = "
def f(a: int, b: int) -> int:
    if 7 * a + 3 == 86418:
        if b == a + 1111:
            return BUG
    return a + b

def tag(text: str) -> int:
    if text[:1] == 'Q':
        if text[1:2] == 'X':
            if text[2:3] == 'J':
                return 1 + len(text) - 1
    return len(text)
";

#[test]
fn the_search_finds_inputs_that_close_gaps_and_discover_saves_them() {
    let project = Project::with_laws(
        &HIDDEN.replace("BUG", "b + a"),
        &["f(a, b + 1) == f(a, b) + 1", "tag(text + 'x') == tag(text) + 1"],
    );
    let ran = project.run("adequacy --json -k 1 --criterion branch").exits(0);
    assert_eq!(gap(&ran, "branch", "`b == a + 1111` is True")["found_input"], "f(12345, 13456)");
    assert!(
        gap(&ran, "branch", "`text[2:3] == 'J'` is True")["found_input"]
            .as_str()
            .unwrap()
            .starts_with("tag('QXJ")
    );
    assert_eq!(ran.criterion("branch")["score_with_found_inputs"], 1.0);

    // One target has its domain described already, and the other has not.
    let before = project.read("covary-relations/m.toml") + "[inputs.f]\nexamples = ['f(1, 2)']  # mine\n";
    project.write("covary-relations/m.toml", &before);
    project.discover();
    let after = project.read("covary-relations/m.toml");
    assert!(
        after.starts_with(&before)
            && after.contains("[[example]]\ntarget = \"f\"\ncall   = \"f(12345, 13456)\""),
        "{after}"
    );
    project.run("adequacy -k 1 --criterion branch --fail-under 1").exits(0);
    project.discover();
    assert_eq!(project.read("covary-relations/m.toml"), after);
}

#[test]
fn a_found_input_that_breaks_a_relation_violates_it_from_then_on() {
    for (bug, shown) in [("0", "f(12345, 13456) = 0"), ("1 // 0", "ZeroDivisionError")] {
        let project = Project::with_laws(&HIDDEN.replace("BUG", bug), &["f(a, b + 1) == f(a, b) + 1"]);
        project.run("check").exits(0);
        project.run("adequacy --only f").exits(1).says(&["violated", shown]);
        project.run("check").exits(1).says(&[shown]);
        let ran = project.run("adequacy --json --only f").exits(1);
        assert_eq!(ran.criterion("statement")["score"], 0.0);
    }
}

/// No branch guides a search to its one wrong result. Only aiming at a combination of categories finds it.
const NEEDLE: &str = "def weight(x: int, y: int, z: int) -> int:
    return x + y + z + (x == 4321) * (y == -608) * (z == 93)
";

fn forget(project: &Project) {
    std::fs::remove_dir_all(project.folder.join(".covary")).unwrap();
}

#[test]
fn run_makes_a_suspect_of_a_new_law_that_the_search_refutes() {
    let project = Project::new(&[("m.py", NEEDLE)]);
    let ran = project.run("run --json --trials 1000").exits(0);
    let is_withdrawn = |entry: &&Json| entry["reason"].as_str().is_some_and(|why| why.contains("the search"));
    let withdrawn: Vec<&Json> = ran.section("candidates").iter().filter(is_withdrawn).collect();
    assert!(!withdrawn.is_empty(), "{}", ran.out);
    // A later discovery of the same code remembers that.
    let again = project.discover();
    for entry in withdrawn {
        assert_eq!(entry["status"], "suspect");
        let mut saved = ran.section("relations").iter().chain(again.section("relations"));
        assert!(saved.all(|relation| relation["id"] != entry["id"]));
    }
}

#[test]
fn run_saves_the_input_with_which_the_search_refutes_a_saved_relation() {
    let law = "weight(z, x, y) == weight(x, y, z)";
    let project = Project::with_laws(NEEDLE, &[law]);
    project.run("check").exits(0);
    assert_eq!(project.run("run --json --trials 1000").exits(1).relation(law)["status"], "violated");
    forget(&project);
    assert_eq!(project.run("check --json").exits(1).relation(law)["status"], "violated");
}

#[test]
fn a_helper_is_covered_by_the_relations_of_its_callers() {
    let project = Project::with_laws(
        &format!(
            "{FEE}def twice(n: int) -> int:\n    return _double(fee(n))\ndef _double(n):\n    return 2 * n\n"
        ),
        &["twice(n + 1) >= twice(n)"],
    );
    let ran = project.run("adequacy --json -k 1 --only _double").exits(0);
    assert_eq!(
        (&ran.criterion("statement")["score"], &ran.criterion("statement")["requirements"]),
        (&json!(1.0), &json!(1))
    );
}

#[test]
fn run_saves_the_scores_that_adequacy_gives() {
    let project = Project::new(&[("m.py", FEE)]);
    let ran = project.run("run --json --trials 1000").exits(0);
    assert_eq!(ran.json["adequacy"], project.run("adequacy --json --trials 1000").json["adequacy"]);
    assert!(!project.run("run --trials 1000").out.contains("statement"));
}
