//! What is said about each mutant: by tests, by relations, and what to do next.

use serde_json::{Value as Json, json};

use crate::mutation_support::{changed, is_detected};
use crate::support::{Project, repository};

const SHOP: &str = r#"
import warnings
FEE = 7
def price(count: int) -> int:
    if count < 0:
        raise ValueError("count must not be negative")
    if count >= 100:
        return count * 2
    return count * 3 + FEE
def unused(text: str) -> str:
    return text + text
def old(x: int):
    warnings.warn("use price")
    return x
def key(text: str):
    return hash(text + text + 'a') + 1
class Cart:
    def __init__(self):
        self.items = []
    def add(self, item: int):
        self.items.append(item)
"#;
const WEAK: &str = "import m\ndef test_weak():\n    m.Cart().add(m.old(m.key('a')))\n    assert m.price(5) and m.price(200)\n";

#[test]
fn a_survivor_comes_with_a_diagnosis_and_an_assertion_that_kills_it() {
    for name in ["full", "3.9"] {
        let project = Project::new(&[("m.py", SHOP), ("test_m.py", WEAK)]).on(name);
        let ran = project.mutate("");
        for (line, diagnosis, inputs) in [
            ("if count > 100:", "boundary", json!({"count": 100})),
            ("FEE = 0", "constant", json!({"count": 0})),
            ("return count * 3 - FEE", "assertion_gap", json!({"count": 0})),
            ("if count <= 0:", "boundary", json!({"count": 0})),
            ("raise ValueError(\"\")", "never_reached", Json::Null),
            ("if count < -1:", "error_path", json!({"count": -1})),
            ("warnings.warn(\"\")", "constant", Json::Null),
        ] {
            let mutant = ran.mutant(line);
            assert_eq!(
                (&mutant["diagnosis"], &mutant["distinguishing_input"]["inputs"]),
                (&json!(diagnosis), &inputs),
                "{mutant}"
            );
        }
        assert_eq!(
            ran.mutant("if count > 100:")["distinguishing_input"]["assertion"],
            "from m import price\nassert price(100) == 200"
        );
        let assertion =
            |mutant: &Json| mutant["distinguishing_input"]["assertion"].as_str().map(str::to_owned);
        assert_eq!(
            assertion(ran.mutant("if count < -1:")).unwrap().contains("pytest.raises(ValueError)"),
            name == "full"
        );
        assert!(
            ran.mutants()
                .iter()
                .any(|mutant| mutant["target"] == "m.Cart.add" && assertion(mutant).is_some())
        );
        // The hash of a text differs from one run to the next.
        assert_eq!(assertion(ran.mutant("return hash(text + text + 'a') - 1")), None);
        for (mutant, text) in ran.mutants().iter().filter_map(|mutant| Some((mutant, assertion(mutant)?))) {
            assert!(
                project.passes(None, &["-c", &text]) && !project.passes(Some(mutant), &["-c", &text]),
                "{mutant}"
            );
        }
    }
}

#[test]
fn the_summary_and_explain_show_what_to_do_and_the_document_fits_the_schema() {
    let project = Project::new(&[("m.py", SHOP), ("test_m.py", WEAK)]);
    let ran = project.run("mutate").exits(0).says(&[
        "(boundary)",
        "assert price(",
        "Never reached:",
        "from all 10 operators",
        "tests detect",
    ]);
    assert!(ran.err.is_empty() && ran.out.lines().count() < 90, "{}{}", ran.err, ran.out);
    let document = project.mutate("");
    let id = |line: &str| document.mutant(line)["id"].as_str().unwrap();
    project.run(&format!("explain {}", &id("FEE = 0")[..7])).exits(0).says(&[
        "- FEE = 7",
        "constant_replacement",
        "assert price(0) == 7",
    ]);
    project
        .run(&format!("explain {}", id("return hash(text + text + 'a') - 1")))
        .exits(0)
        .says(&["If there is none: covary ignore"]);
    assert_eq!(project.run(&format!("explain --json {}", id("FEE = 0"))).mutants().len(), 1);
    let validate = "import json, sys, jsonschema; jsonschema.validate(*[json.load(open(path)) for path in sys.argv[1:]])";
    let schema = repository().join("docs/result.schema.json");
    let project = project.on("full");
    assert!(project.passes(None, &["-c", validate, ".covary/mutate.json", schema.to_str().unwrap()]));
}

#[test]
fn kills_that_rest_on_a_detail_are_flagged() {
    let source = r#"
import logging
def refuse():
    raise ValueError("bad input")
def decline():
    raise ValueError("no way")
def report(loud):
    if loud:
        logging.warning("loud")
def twice(call):
    for _ in range(2):
        call()
def name():
    return "name"
"#;
    let tests = r#"
from unittest import mock
import m, pytest
def test_message():
    with pytest.raises(ValueError) as caught:
        m.refuse()
    assert str(caught.value) == "bad input"
def test_match():
    with pytest.raises(ValueError, match="no way"):
        m.decline()
def test_log(caplog):
    m.report(True)
    assert "loud" in caplog.text
def test_count():
    call = mock.Mock()
    m.twice(call)
    assert call.call_count == 2
def test_value():
    assert str(m.name()) == "name"
"#;
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("full");
    let ran = project.mutate("");
    assert!(ran.mutants().iter().all(|mutant| mutant["tests"]["status"] == "killed"));
    let flagged = ran
        .mutants()
        .iter()
        .filter_map(|mutant| Some((mutant["line"].as_u64()?, mutant["tests"]["brittle"].as_str()?)));
    let expected = [
        (4, "message"),
        (6, "message"),
        (8, "log_line"),
        (11, "call_count"),
        (11, "call_count"),
        (12, "call_count"),
    ];
    assert_eq!(flagged.collect::<Vec<_>>(), expected);
    project.run("mutate").says(&["test_m.py::test_count checks a count of calls (3 mutants)"]);
}

const SUM: &str = r#"
UNIT = 4 // 2
def total(n: int) -> int:
    if n > 1000:
        raise ValueError(n)
    result = 0
    while n != 0:
        result += UNIT
        n -= 1
    return result
def other(x):
    return x + x
"#;
const SUM_LAW: &str = "[[relation]]\nlaw = \"total(n + 1) == total(n) + 2\"\n[inputs.total]\ngiven = { n = { type = \"int\", min = 0, max = 50 } }\n";

#[test]
fn relations_give_every_kind_of_verdict() {
    let project = Project::with_relations(SUM, SUM_LAW);
    let law = project.run("check --json").exits(0).section("relations")[0]["id"].clone();
    let ran = project.mutate("");
    for (line, status) in [
        ("result -= UNIT", "killed"),
        ("UNIT = 4 * 2", "killed"),
        ("UNIT = 4 // 0", "crashed"),
        ("if n <= 1000:", "killed"),
        ("n += 1", "timeout"),
        ("result = 1", "survived"),
        ("return x - x", "no_coverage"),
    ] {
        let mutant = ran.mutant(line);
        assert_eq!(
            (&mutant["relations"]["status"], &mutant["tests"]),
            (&json!(status), &Json::Null),
            "{mutant}"
        );
        assert_eq!(
            mutant["relations"]["by"],
            if is_detected(&mutant["relations"]) { law.clone() } else { Json::Null }
        );
    }
    assert_eq!(ran.mutant("if n <= 1000:")["relations"]["lost_evidence"], true);
    assert_eq!(
        ran.mutant("result = 1")["distinguishing_input"]["assertion"],
        "from m import total\nassert total(0) == 0"
    );

    let score = &ran.json["mutation"]["scores"]["relations"];
    let held_out: Vec<_> = ran.mutants().iter().filter(|mutant| mutant["held_out"] == true).collect();
    let detected = held_out.iter().filter(|mutant| is_detected(&mutant["relations"])).count();
    assert!(held_out.len() < ran.mutants().len());
    assert_eq!(score["score"], detected as f64 / held_out.len() as f64);
}

#[test]
fn a_mutant_is_detected_by_relations_just_when_check_would_fail_on_it() {
    let source = "import functools\n@functools.lru_cache\ndef rate():\n    return 3\ndef cost(n: int):\n    return n * rate() + 5 if n > 2 else n * rate()\n";
    let project = Project::with_laws(source, &["cost(n + 1) >= cost(n) + 3"]);
    let ran = project.mutate("");
    assert!(ran.mutants().iter().any(|mutant| !is_detected(&mutant["relations"])));
    for mutant in ran.mutants() {
        let [start, end] = ["start", "end"].map(|key| mutant[key].as_u64().unwrap() as usize);
        let patched = [&source[..start], mutant["replacement"].as_str().unwrap(), &source[end..]].concat();
        let check = Project::with_laws(&patched, &["cost(n + 1) >= cost(n) + 3"]).run("check");
        assert_eq!(is_detected(&mutant["relations"]), check.code != Some(0), "{mutant}");
    }
}

#[test]
fn tests_and_relations_are_told_apart_and_run_includes_both() {
    let project = Project::with_relations(SUM, SUM_LAW);
    project.run("mutate --by tests").exits(3).says(&["no test was found"]);
    project.write("test_m.py", "import m\ndef test_zero():\n    assert m.total(0) == 0\n");
    let fates = |ran: &crate::support::Ran, line| {
        ["tests", "relations"].map(|by| ran.mutant(line)[by]["status"].clone())
    };
    for command in ["mutate --json", "mutate --json --by both", "run --json --trials 1000"] {
        let ran = project.run(command).exits(0);
        assert_eq!(fates(&ran, "result -= UNIT"), ["no_coverage", "killed"]);
        assert_eq!(fates(&ran, "result = 1")[0], "killed");
    }
    assert_eq!(fates(&project.mutate("--by tests"), "result = 1"), [json!("killed"), Json::Null]);
    assert_eq!(fates(&project.mutate("--no-tests"), "result -= UNIT"), [Json::Null, json!("killed")]);
    project.run("run --trials 1000").exits(0).says(&["tests miss 20 of 28"]);
    project.run("mutate").exits(0).says(&["tests detect", "relations detect", "only by relations"]);
}

#[test]
fn a_relation_that_fails_on_the_original_kills_nothing() {
    let source = "def f(x: int):\n    return x + 1\n";
    Project::with_laws(source, &["f(x + 1) == f(x)"])
        .run("mutate")
        .exits(3)
        .says(&["no saved relation holds"]);
    let ran = Project::with_laws(source, &["f(x + 1) == f(x)", "f(x + 1) > f(x)"])
        .mutate("")
        .says(&["1 relation did not hold"]);
    assert_eq!(ran.mutant("return x - 1")["relations"]["status"], "survived");
}

#[test]
fn a_recorded_equivalent_leaves_the_score_and_survives_edits_elsewhere() {
    let source = "def larger(a: int, b: int):\n    return a if a > b else b\n";
    let project = Project::new(&[
        ("m.py", source),
        ("test_m.py", "import m\ndef test_it():\n    assert (m.larger(1, 2), m.larger(3, 2)) == (2, 3)\n"),
    ]);
    let options = "--operators boundary,negation";
    let ran = project.mutate(options);
    assert_eq!(ran.json["mutation"]["scores"]["tests"]["score"], 0.5);
    let record = |id: &Json, reason: &str| {
        project.write(
            "covary-relations/m.toml",
            format!("version = 1\nmodule = \"m\"\n[[equivalent]]\nid = {id}\n{reason}\n"),
        )
    };

    record(&ran.mutants()[0]["id"], "reason = \"a tie gives the same number\"");
    project.write("m.py", format!("# Moved down.\nLIMIT = None\n\n{source}"));
    let after = project.mutate(&format!("{options} --fail-under 100"));
    assert_eq!(
        after.mutants()[0]["tests"],
        json!({"status": "equivalent", "by": null, "reason": "a tie gives the same number"})
    );
    assert!(
        after.mutants()[0]["diagnosis"].is_null() && project.mutate("--operators negation").err.is_empty()
    );

    record(&ran.mutants()[1]["id"], "reason = \"wrong\"");
    let wrong = project.mutate(options).says(&["m.toml:4", "not equivalent"]);
    assert_eq!(
        (changed(&wrong.mutants()[1]), &wrong.mutants()[1]["tests"]["status"]),
        ("return a if a <= b else b", &json!("killed"))
    );
    record(&json!("0123456789"), "reason = \"gone\"");
    project.mutate(options).says(&["no mutant has the id `0123456789`"]);
    record(&ran.mutants()[0]["id"], "reason = \" \"");
    project.run("mutate").exits(2).says(&["m.toml:3", "needs a `reason`"]);
}

#[test]
fn assertions_cover_what_is_printed_or_warned_of_but_not_the_date() {
    let source = "import datetime, warnings\ndef loud(n: int):\n    if n >= 3:\n        print('w')\n    if n > 7:\n        warnings.warn('w')\ndef day(late: bool):\n    return datetime.date.today() + datetime.timedelta(days=late)\n";
    let project = Project::new(&[
        ("m.py", source),
        ("test_m.py", "import m\ndef test_it():\n    m.loud(m.day(True).year)\n"),
    ]);
    let ran = project.mutate("--operators boundary,arith");
    for (line, n) in [("if n > 3:", 3), ("if n >= 7:", 7)] {
        let (mutant, input) = (ran.mutant(line), &ran.mutant(line)["distinguishing_input"]);
        assert_eq!(input["inputs"], json!({"n": n}));
        let arguments = ["-c", input["assertion"].as_str().unwrap()];
        assert!(project.passes(None, &arguments) && !project.passes(Some(mutant), &arguments));
    }
    let dated =
        &ran.mutant("return datetime.date.today() - datetime.timedelta(days=late)")["distinguishing_input"];
    assert!(
        dated["assertion"].as_str().is_none_or(|text| !text.contains("str(") && !text.contains(".day ==")),
        "{dated}"
    );
}
