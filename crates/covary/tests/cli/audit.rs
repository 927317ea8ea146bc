use crate::support::Project;

const TABLE: &str = "family,expect,source,follow_up
rename,invariant,yes,yes
rename,invariant,yes,no
rename,invariant,0.5,0.50
rename,invariant,yes,
income,increase,0.25,0.5
income,increase,0.5,0.5
income,increase,10,9
debt,decrease,10,9
debt,decrease,high,low
";
const VERDICTS: [&str; 3] = [
    "2 consistent, 1 false_invariance, 1 undetermined",
    "1 consistent, 1 false_sensitivity, 1 wrong_direction",
    "1 consistent, 1 undetermined",
];

#[test]
fn responses_are_classified_by_family_with_no_overall_figure() {
    let project = Project::new(&[("r.csv", TABLE)]);
    let ran = project.run("audit r.csv --json").exits(1);
    assert_eq!(ran.verdicts("families"), VERDICTS);
    ran.fits_schema();
    let ran = project.run("audit r.csv").says(&["false invariance", "violated: income, on lines 7, 8"]);
    assert!(!ran.out.contains('%') && project.files() == ["r.csv"]);

    let lines = r#"{"family": "a", "expect": "increase", "source": "9", "follow_up": 10}
{"family": "a", "expect": "increase", "source": ["x"], "follow_up": ["y", "x"]}
{"family": "a", "expect": "decrease", "source": NaN, "follow_up": 1}
{"family": "b", "expect": "invariant", "source": {"p": 1, "q": 0.30}, "follow_up": {"q": 0.31, "p": 1.0}}
{"family": "b", "expect": "invariant", "source": null, "follow_up": null}"#;
    project.write("r.jsonl", lines);
    let ran = project.run("audit r.jsonl --json --tolerance 0.01 --require-both-kinds").exits(0);
    assert_eq!(ran.verdicts("families"), ["2 consistent, 1 undetermined", "1 consistent, 1 undetermined"]);
    project.run("audit r.jsonl").exits(1);
    project
        .run("audit r.jsonl --tolerance 0.01 --fail-on-undetermined")
        .exits(1)
        .says(&["`a` has 1 undetermined trial"]);
    project.write("r.jsonl", lines.lines().next().unwrap());
    project.run("audit r.jsonl --require-both-kinds").exits(1).says(&["has no invariant"]);
}

#[test]
fn a_table_from_a_spreadsheet_gives_the_clean_result_and_a_bad_row_its_line() {
    let saved = TABLE
        .replace(',', ";")
        .replace('.', ",")
        .replace("increase", "Increase ")
        .replace('\n', "\r\n;;;\r\n");
    let saved = format!(
        "\u{feff}Responses;;;\r\n{}",
        saved.replace("family;expect;source;follow_up", "Family;EXPECT;Source;Follow-up")
    );
    let project = Project::new(&[]);
    project.write("r.csv", saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(project.run("audit r.csv --json").exits(1).verdicts("families"), VERDICTS);

    project.write("r.csv", format!("{TABLE}debt,decrese,2,1\n,invariant,1,1\n"));
    let ran = project.run("audit r.csv --json").exits(2).says(&[
        "r.csv:11",
        "did you mean `decrease`?",
        "r.csv:12",
    ]);
    assert_eq!(ran.verdicts("families"), VERDICTS);
    project.write("r.csv", "family;expect;source;follow_up\na;increase;1.234;2\n");
    project.run("audit r.csv").exits(2).says(&["1.234", "--decimal"]);
    project.run("audit r.csv --decimal .").exits(0);
    project.write("r.csv", "family,expect,source,follow_up\na,increase,,\n");
    project.run("audit r.csv").exits(3);
    project.run("audit absent.csv").exits(2).says(&["absent.csv"]);
}

#[test]
fn quoted_responses_are_text_and_a_spreadsheet_error_is_no_response() {
    let table =
        "family,expect,source,follow_up\nrelease,invariant,\"3.10\",\"3.1\"\nprice,invariant,3.10,3.1\n";
    let project = Project::new(&[("r.csv", table)]);
    let verdicts = ["1 false_invariance", "1 consistent"];
    assert_eq!(project.run("audit r.csv --json").exits(1).verdicts("families"), verdicts);
    project.write("r.csv", format!("{table}price,invariant,#REF!,#REF!\n"));
    assert_eq!(project.run("audit r.csv --json").exits(2).says(&["r.csv:4"]).verdicts("families"), verdicts);
}
