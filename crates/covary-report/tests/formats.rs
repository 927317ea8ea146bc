//! What each format makes of a small result.

use covary_core::document::{Document, Found, Problem};
use covary_core::mutation::{Diagnosis, Fate, MutantEntry, Mutation, Operator, Scores, Status};
use covary_files::decode::UTF_8;
use covary_report::{SourceFile, Sources};
use serde_json::{Value as Json, json};

const SOURCE: &str = "def f(é):\n    return é < 1\n";

/// A violated relation whose name could act on a terminal or a page, one that held, and a survivor.
fn document() -> Document {
    let relation = |id: &str, name: &str, status: &str, counterexample: Json| {
        let trials = json!({
            "consistent": 9, "false_invariance": 0, "false_sensitivity": 0, "wrong_direction": 0,
            "wrong_value": usize::from(status == "violated"), "crashed": 0, "undetermined": 0,
        });
        json!({
            "id": id, "name": name, "target": "m.f", "law": "f(-x) == f(x)", "kind": "invariant", "trials": trials,
            "discarded": 0, "counterexample": counterexample, "status": status, "file": "covary-relations/m.toml", "line": 4,
        })
    };
    let lines = json!([{"label": "source", "text": "f(1) == False"}, {"label": "follow-up", "text": "f(-1) == True"}]);
    let counterexample = json!({"verdict": "wrong_value", "inputs": {"x": 1}, "source": false, "follow_up": true, "lines": lines});
    let start = SOURCE.find("é <").unwrap();
    let mut document: Document = serde_json::from_value(json!({
        "version": 1, "command": "mutate", "seed": 0,
        "relations": [relation("aaa", "<b>\u{1b}[2J&", "violated", counterexample), relation("bbb", "even", "held", Json::Null)],
    }))
    .unwrap();
    let diff = "-    return é < 1\n+    return é <= 1".into();
    let mut entry = MutantEntry::new(
        "m.py",
        2,
        start..start + "é < 1".len(),
        "é <= 1",
        Operator::ConditionalBoundary,
        diff,
    );
    entry.id = "ccc".into();
    entry.module = "m".into();
    entry.tests = Some(Fate::new(Status::Survived));
    entry.diagnosis = Some(Diagnosis::Boundary);
    document.mutation =
        Some(Mutation { scores: Scores::of(std::slice::from_ref(&entry)), ..Mutation::default() });
    document.mutants = Some(vec![entry]);
    document
}

fn sources(document: &Document, text: &str) -> Sources {
    Sources::gather(document, |_| Some(SourceFile { bytes: text.into(), encoding: UTF_8, syntax: "python" }))
}

#[test]
fn each_format_holds_the_findings_and_keeps_text_as_text() {
    let document = document();
    let sources = sources(&document, SOURCE);
    let table: [(&str, String, &[&str]); 6] = [
        (
            "summary",
            covary_report::summary(&document, &Default::default(), 200),
            &["--> covary-relations/m.toml:4", "f(-1) == True", "+ return é <= 1"],
        ),
        ("markdown", covary_report::markdown(&document), &["Violations", "Survivors", "f(-1) == True"]),
        (
            "annotations",
            covary_report::annotations(&document, "sub/"),
            &["::error file=sub/covary-relations/m.toml,line=4", "file=sub/m.py,line=2"],
        ),
        (
            "junit",
            covary_report::junit(&document),
            &["tests=\"3\" failures=\"1\" errors=\"0\">", "&lt;b&gt;\\u{1b}[2J&amp; (aaa)", "<skipped"],
        ),
        (
            "sarif",
            covary_report::sarif(&document, &sources, "covary.toml"),
            &["\"ruleId\": \"violation\"", "\"ruleId\": \"survivor\""],
        ),
        ("html", covary_report::html(&document, &sources, "title"), &["\\u003cb", "return é \\u003c 1"]),
    ];
    for (format, text, parts) in table {
        assert!(!text.contains('\u{1b}'), "{format}");
        parts.iter().for_each(|part| assert!(text.contains(part), "{format} lacks {part}: {text:.2000}"));
    }
}

#[test]
fn stryker_counts_columns_in_utf_16_and_needs_the_source_that_was_mutated() {
    let document = document();
    let report: Json =
        serde_json::from_str(&covary_report::stryker(&document, &sources(&document, SOURCE)).unwrap())
            .unwrap();
    let place = json!({"start": {"line": 2, "column": 12}, "end": {"line": 2, "column": 17}});
    assert_eq!(report["files"]["m.py"]["mutants"][0]["location"], place);
    assert_eq!(covary_report::stryker(&document, &sources(&document, "pass\npass\n")), Err("m.py".into()));
}

#[test]
fn a_finding_on_its_way_takes_one_line() {
    let document = document();
    let table = [
        (
            Found::Violation(&document.relations.unwrap()[0]),
            "found violation aaa: m.f breaks `f(-x) == f(x)` for x = 1\n",
        ),
        (
            Found::Survivor(&document.mutants.unwrap()[0]),
            "found survivor ccc: m.py:2  `return é < 1` as `return é <= 1`\n",
        ),
    ];
    for (found, expected) in table {
        assert_eq!(covary_report::found(&found), expected);
    }
}

#[test]
fn a_problem_points_at_its_place() {
    let at = |text: &str, part: &str| {
        let start = text.find(part).unwrap();
        Problem::new("a.toml", "wrong").at(text, start..start + part.len())
    };
    let table = [
        (Problem::warning("", "slow").help(Some("wait".into())), "warning: slow\n  help: wait\n"),
        (Problem { line: Some(3), ..Problem::new("a.csv", "bad row") }, "error: bad row\n  --> a.csv:3\n"),
        (
            at("a = 1\nkey = 22\n", "22"),
            "error: wrong\n  --> a.toml:2:7\n   |\n 2 | key = 22\n   |       ^^\n",
        ),
        (at("'日本' = x", "x"), "error: wrong\n  --> a.toml:1:8\n   |\n 1 | '日本' = x\n   |          ^\n"),
    ];
    for (problem, expected) in table {
        assert_eq!(covary_report::problem(&problem), expected);
    }
    let long =
        covary_report::problem(&at(&format!("{}fault{}", "a".repeat(9000), "\u{1b}".repeat(9000)), "fault"));
    assert!(long.len() < 1000 && long.contains("fault") && !long.contains('\u{1b}'), "{long}");
}
