use std::process::Command;

use serde_json::{Value as Json, json};

use crate::support::{Project, Ran, provided, python};

/// Its text would act in a page, in XML, in Markdown or in a workflow command.
pub const HOSTILE: &str = "</script><img src=x onerror=document.title=1>]]>&|`";
const CODE: &str = r#"
def cost(n: int) -> int:
    return 5 if n == 7 else 3 * n  # HOSTILE é😀

def label(n: int) -> str:
    return "é😀HOSTILE\x1b\n::error::x" + str(n + 1)

def half(x: float) -> float:
    return x / 2
"#;
const RELATIONS: &str = r#"
[[relation]]
name = "HOSTILE"
law = "label(n + 1) == label(n)"

[[relation]]
law = "half(2 * x) == 2 * half(x)"

[[relation]]
law = "half(x + 2) == half(x) + 1"
"#;

/// After `run`, with a violation, suspects and survivors.
pub fn troubled() -> (Project, Ran) {
    let project = Project::with_relations(
        &CODE.replace("HOSTILE", HOSTILE).replace('\n', "\r\n"),
        &RELATIONS.replace("HOSTILE", HOSTILE),
    );
    project.write("test_m.py", "from m import cost\ndef test_cost():\n    assert cost(0) == 0\n");
    let project = project.on("full");
    let ran = project.run("run --json --trials 1000").exits(1);
    (project, ran)
}

#[track_caller]
fn validated(project: &Project, format: &str, schema: &str) -> String {
    project.run(&format!("report --format {format} --out made")).exits(0);
    let check = match format {
        "junit" => "import sys, xmlschema; xmlschema.validate('made', sys.argv[1])",
        _ => {
            "import json, sys, jsonschema; jsonschema.validate(json.load(open('made')), json.load(open(sys.argv[1])))"
        }
    };
    let mut command = Command::new(python("full"));
    let output =
        command.args(["-c", check]).arg(provided(schema)).current_dir(&project.folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    project.read("made")
}

#[test]
fn each_format_fits_its_schema_and_holds_the_findings() {
    let (project, ran) = troubled();
    let junit = validated(&project, "junit", "junit.xsd");
    assert_eq!(junit.matches("<failure").count(), 1, "{junit}");

    let sarif: Json = serde_json::from_str(&validated(&project, "sarif", "sarif.json")).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!((&results[0]["ruleId"], &results[0]["level"]), (&json!("violation"), &json!("error")));
    assert!(results.iter().any(|own| own["ruleId"] == "survivor"));

    let stryker: Json = serde_json::from_str(&validated(&project, "stryker", "stryker.json")).unwrap();
    let file = &stryker["files"]["m.py"];
    assert_eq!(file["mutants"].as_array().unwrap().len(), ran.mutants().len());
    // Columns count from 1, in UTF-16, as its viewer has them.
    let (source, lines) = (project.read("m.py"), Vec::from_iter(file["source"].as_str().unwrap().lines()));
    for own in file["mutants"].as_array().unwrap() {
        let number = |value: &Json| value.as_u64().unwrap() as usize;
        let (start, end) = (&own["location"]["start"], &own["location"]["end"]);
        let units: Vec<u16> = lines[number(&start["line"]) - 1].encode_utf16().collect();
        let mutant = ran.mutants().iter().find(|mutant| mutant["id"] == own["id"]).unwrap();
        let shown =
            String::from_utf16(&units[number(&start["column"]) - 1..number(&end["column"]) - 1]).unwrap();
        assert_eq!(shown, source[number(&mutant["start"])..number(&mutant["end"])]);
    }

    let markdown = project.run("report --format markdown").exits(0).out;
    let mut outside_fences = markdown.split("\n```").step_by(2);
    assert!(
        markdown.contains("label(n + 1) == label(n)") && outside_fences.all(|text| !text.contains("<img")),
        "{markdown}"
    );
    assert_eq!(project.run("report --json .covary/run.json").exits(0).json, ran.json);

    let annotated =
        Ran::from(project.command("check --json").env("GITHUB_ACTIONS", "true").output().unwrap()).exits(1);
    let commands: Vec<&str> =
        annotated.err.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    assert!(
        matches!(commands[..], [one] if one.starts_with("::error file=covary-relations/m.toml,line=6,")),
        "{commands:?}"
    );
    assert!(annotated.json.is_object());

    project.write("m.py", "# changed\n");
    project.run("report --format stryker").exits(2).says(&["m.py is not here or has changed"]);
}

/// The rule, the file and the line of each result of `report`.
fn sarif_places(project: &Project, arguments: &str) -> Vec<(String, String, u64)> {
    let sarif = project.run(&format!("report --format sarif {arguments}")).json;
    let place = |result: &Json| {
        let location = &result["locations"][0]["physicalLocation"];
        let file = location["artifactLocation"]["uri"].as_str().unwrap_or_else(|| panic!("{result}"));
        assert!(project.folder.join(file).is_file(), "{result}");
        let rule = result["ruleId"].as_str().unwrap();
        (rule.to_owned(), file.to_owned(), location["region"]["startLine"].as_u64().unwrap())
    };
    sarif["runs"][0]["results"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn every_sarif_result_has_a_location_in_a_file_that_exists() {
    let at = |rule: &str, file: &str, line: u64| (rule.to_owned(), file.to_owned(), line);
    let source = "def twice(n: int):\n    return n + n\n";
    let project = Project::with_laws(source, &["twice(n + 1) == twice(n) + 2"]);
    project.write("pyproject.toml", "");
    project.write("before.json", project.mutate("").out);

    project.write("m.py", format!("{source}def unchecked(n: int):\n    return n - 1\n"));
    project.run("mutate --fail-under 100 --baseline before.json").exits(1);
    let places = sarif_places(&project, "");
    assert_eq!((&places[0].0, &places[1]), (&"threshold".into(), &at("threshold", "m.py", 4)));

    project.run("adequacy --criterion statement --fail-under 100").exits(1);
    assert_eq!(sarif_places(&project, ".covary/adequacy.json")[0].1, "m.py");

    project.write("pairs.csv", "family,expect,source,follow_up\nname,invariant,1,1\nname,invariant,1,2\n");
    project.write("audit.json", project.run("audit --json pairs.csv").exits(1).out);
    assert_eq!(sarif_places(&project, "audit.json"), [at("violation", "pairs.csv", 3)]);

    project.write("failed.json", project.run("check --json --only absent").exits(2).out);
    assert_eq!(sarif_places(&project, "failed.json"), [at("fault", "pyproject.toml", 1)]);
}

#[test]
fn report_says_what_is_wrong_with_its_input() {
    let project = Project::new(&[("other.json", "{\"version\": 1}"), ("deep.json", &"[".repeat(100_000))]);
    project.run("report").exits(2).says(&["no saved result"]);
    for file in ["other.json", "deep.json", "absent.json"] {
        project.run(&format!("report {file}")).exits(2).says(&[file]);
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let project = Project::new(&[]);
    project.write("script", project.run("completions bash").exits(0).out);
    let ask = "source ./script; COMP_WORDS=(covary mutate --sha); COMP_CWORD=2; _covary covary --sha mutate; echo $COMPREPLY";
    let output = Command::new("bash").args(["-c", ask]).current_dir(&project.folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "--shard\n");
    for shell in ["zsh", "fish"] {
        project.run(&format!("completions {shell}")).exits(0).says(&["adequacy"]);
    }
}
