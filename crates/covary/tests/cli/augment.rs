use crate::blackbox_support::{are_distinct, people};
use crate::support::{Project, wait_until};

const BODY: &str = "return {'score': case['income'] + 5 * (case['name'] == 'x' and case['age'] > 70)}";
const LAWS: [&str; 3] = [
    "f(put(case, 'name', 'x')).score == f(case).score\nname = 'anonymous'",
    "f(put(case, 'region', 'north')).score == f(case).score\nname = 'northern'",
    "f(put(case, 'income', case.income + d)).score > f(case).score\nname = 'richer'\ngiven = { d = { choices = [1, 2] } }\nwhen = 'case.age < 30'",
];

#[test]
fn only_confirmed_instances_are_admitted_and_the_rest_are_kept_with_their_evidence() {
    let project = Project::black_box(BODY, "").relating(&LAWS);
    let twin = people(2).lines().last().unwrap().replace("south", "north");
    project.write("cases.jsonl", format!("{}{}{twin}\n", people(40), people(1)));
    let ran = project.run("augment --json --out new/data.jsonl").exits(0);
    ran.fits_schema();
    let figures = |family: &serde_json::Value| {
        ["admitted", "rejected", "duplicates", "discarded", "diversity"]
            .map(|key| family[key].as_u64().unwrap())
    };
    let families = ran.section("families");
    assert_eq!(
        families.iter().map(figures).collect::<Vec<_>>(),
        [[36, 5, 1, 0, 36], [25, 0, 17, 0, 25], [16, 0, 2, 66, 16]]
    );
    assert_eq!(families[0]["yield"], 36.0 / 42.0);
    assert_eq!(ran.verdicts("families")[0], "36 consistent, 5 false_invariance");

    let (admitted, rejected) =
        (project.json_lines("new/data.jsonl"), project.json_lines("new/data.rejected.jsonl"));
    assert_eq!((admitted.len(), rejected.len()), (77, 5));
    let expected = serde_json::json!({
        "input": {"name": "x", "income": 1000, "age": 18, "region": "north"},
        "answer": {"score": 1000},
        "parent": {"name": "P0", "income": 1000, "age": 18, "region": "north"},
        "parent_line": 1,
        "transformation": "anonymous",
        "relation": families[0]["relation"],
    });
    assert_eq!(admitted[0], expected);
    for row in rejected {
        let income = row["parent"]["income"].as_u64().unwrap();
        assert!(
            row["verdict"] == "false_invariance"
                && row["expected"] == income
                && row["observed"] == income + 5
        );
    }
}

#[test]
fn a_run_that_is_capped_or_killed_writes_nothing_and_resumes_to_the_same_files() {
    let body = "os.path.exists('hold') and case['name'] == 'P250' and (open('held', 'w'), time.sleep(60))\n    return {'score': case['income']}";
    let law = "f(put(case, 'name', typo(case.name + ' Applicant', seed))).score == f(case).score";
    let project = Project::black_box(body, "timeout = 100\n").relating(&[LAWS[0], law]);
    project.write("cases.jsonl", people(300));
    project.run("augment --out whole.jsonl --variants 2").exits(0);
    let all = project.calls();
    assert!(are_distinct(&all));

    project.write("out.jsonl", "old");
    project
        .run("augment --out out.jsonl --variants 2 --max-calls 200")
        .exits(3)
        .says(&["nothing was written yet"]);
    assert_eq!(project.calls().len(), 200);
    project.write("hold", "");
    let mut child = project.command("augment --out out.jsonl --variants 2").spawn().unwrap();
    wait_until("the target stalls", || project.folder.join("held").exists());
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(project.read("out.jsonl") == "old" && !project.folder.join("out.rejected.jsonl").exists());

    std::fs::remove_file(project.folder.join("hold")).unwrap();
    project.calls();
    let ran = project.run("augment --json --out out.jsonl --variants 2").exits(0);
    assert!(
        ran.json["augmentation"]["resumed"].as_u64() > Some(50) && project.calls().len() < all.len() - 200
    );
    assert_eq!(project.read("out.jsonl"), project.read("whole.jsonl"));
    project.run("augment --out out.jsonl --variants 2 --seed 1").exits(0);
    assert_ne!(project.read("out.jsonl"), project.read("whole.jsonl"));
}

#[test]
fn a_table_holds_exactly_the_confirmed_values() {
    let law = "f(put(case, 'name', '1.10')) == f(case)";
    let project = Project::black_box("return case['income'] != 0 or 1 / 0", "").relating(&[law]);
    let cases = r#"{"name": "a", "income": 0, "answer": "x", "note": "", "tags": []}
{oops
{"name": "b", "income": 123456789012345678901234567890, "answer": "true", "note": "", "tags": [1]}
{"name": "c", "income": -1.5, "answer": "NA", "note": null, "tags": null}
{"name": "d", "income": "1,234", "answer": "'=x", "note": " a\r\n\"b\" ", "tags": {"k": "v"}}
"#;
    project.write("cases.jsonl", cases);
    let settings = project.read("covary.toml");
    for table in ["out.csv", "out.tsv"] {
        project.write("covary.toml", &settings);
        project.run(&format!("augment --out {table} --rejected no.json")).exits(2).says(&["cases.jsonl:2"]);
        let confirmed: Vec<_> =
            project.calls().into_iter().filter(|call| call.contains("1.10")).skip(1).collect();
        assert!(confirmed.len() == 3 && project.read(table).contains("\"covary_answer\""));

        project.write("covary.toml", settings.replace("cases.jsonl", table));
        project.run("check").exits(3);
        let sent = project.calls();
        for input in confirmed {
            assert!(
                sent.iter().any(|call| call.starts_with(input.strip_suffix('}').unwrap())),
                "{input} {sent:?}"
            );
        }
    }
    let rejected: serde_json::Value = serde_json::from_str(&project.read("no.json")).unwrap();
    assert!(
        rejected[0]["verdict"] == "crashed"
            && rejected[0]["reason"].as_str().unwrap().contains("ZeroDivisionError")
    );
}

#[test]
fn a_table_that_would_alter_a_value_or_run_it_is_refused_before_any_call() {
    let renamed = "f(put(case, 'name', 'x')) == f(case)";
    for (cases, law, why) in [
        (r#"{"name": "a", "shift": "-3 h"}"#, renamed, r#"run "-3 h" in "shift""#),
        (r#"{"name": "a", "@type": 1}"#, renamed, r#"column name "@type""#),
        (r#"{"name": "a"}"#, "f(put(case, 'name', '=1+1')) == f(case)", r#"run "=1+1""#),
        (r#"{"name": "a"}"#, "f(put(case, 'name', 'x')) == f(case)\nname = '@names'", r#"run "@names""#),
        (r#"{"name": "a", "text": "[1]"}"#, renamed, r#""[1]" in "text" would become [1]"#),
        ("{\"name\": \"a\"}\n{\"name\": \"b\", \"age\": 3}", renamed, r#"only some have the field "age""#),
    ] {
        let project = Project::black_box("return 1", "").relating(&[law]);
        project.write("cases.jsonl", cases);
        for flags in ["--out out.csv", "--out out.jsonl --rejected no.tsv"] {
            project.run(&format!("augment {flags}")).exits(2).says(&[why, "JSON Lines"]);
        }
        assert!(project.calls().is_empty() && !project.folder.join("out.csv").exists());
        project.run("augment --out out.jsonl").exits(0);
    }
}

#[test]
fn an_answer_that_a_table_cannot_hold_is_kept_for_json_lines() {
    let project = Project::black_box("return '=A1'", "").relating(&["f(put(case, 'name', 'x')) == f(case)"]);
    project.run("augment --out out.csv").exits(2).says(&["=A1", "JSON Lines"]);
    assert!(!project.folder.join("out.csv").exists() && !project.folder.join("out.rejected.csv").exists());
    let ran = project.run("augment --json --out out.jsonl").exits(0);
    assert!(ran.json["augmentation"]["resumed"] == 40 && project.json_lines("out.jsonl").len() == 40);
}

#[test]
fn nothing_that_covary_or_a_target_reads_is_overwritten() {
    let transform = "[[transform]]\nname = 't'\ncommand = ['sh', '-c', 'tool --words=words.json']\n";
    let project = Project::black_box(BODY, transform).relating(&LAWS);
    for file in ["words.json", "lib/helper.py", "weights.bin"] {
        project.write(file, "precious");
    }
    let at = |name: &str| project.folder.join(name);
    for (link, target) in
        [("soft.jsonl", "lib/helper.py"), ("here", "."), ("a.rejected.jsonl", "cases.jsonl"), ("ahead", "b")]
    {
        std::os::unix::fs::symlink(target, at(link)).unwrap();
    }
    std::fs::hard_link(at("covary-relations/f.toml"), at("hard.jsonl")).unwrap();
    for name in [
        "cases.jsonl",
        "covary.toml",
        "covary-relations/f.toml",
        "covary-relations/new.toml",
        "f.py",
        "words.json",
        "lib/helper.py",
        "weights.bin",
        "soft.jsonl",
        "hard.jsonl",
        "here/cases.jsonl",
        "absent/../cases.jsonl",
    ] {
        for flags in ["--out", "--out out.jsonl --rejected"] {
            project.run(&format!("augment {flags} {name}")).exits(2).says(&["would be overwritten"]);
        }
    }
    for (flags, why) in [
        ("a.jsonl", "would be overwritten"),
        ("b --rejected b", "the same file"),
        ("ahead --rejected b", "the same file"),
        ("covary-relations", "not a file"),
        ("f.py/a", "cannot write"),
    ] {
        project.run(&format!("augment --out {flags}")).exits(2).says(&[why]);
    }
    assert!(project.calls().is_empty());
    for _ in 0..2 {
        project.run("augment --out more.txt").exits(0);
    }
    Project::new(&[("m.py", "")]).run("augment --out a").exits(2).says(&["no black box"]);
}

#[test]
fn an_instance_must_satisfy_every_relation_that_makes_it() {
    let laws = [
        "f(put(case, 'name', 'x')).score >= f(case).score",
        "f(put(case, 'name', 'x')).score == f(case).score",
    ];
    let project = Project::black_box(BODY, "").relating(&laws);
    let ran = project.run("augment --json --out out.jsonl").exits(0);
    assert_eq!(ran.verdicts("families"), ["35 consistent", "5 false_invariance"]);
    assert_eq!(
        (project.json_lines("out.jsonl").len(), project.json_lines("out.rejected.jsonl").len()),
        (35, 5)
    );
}
