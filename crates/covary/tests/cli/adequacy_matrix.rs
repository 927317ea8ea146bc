use serde_json::json;

use crate::support::{Project, Ran};

const MATRIX: &str = r#"{"requirements": ["r1", "r2", "r3", "r4"],
"inputs": [{"id": "t1", "satisfies": ["r1", "r2", "r2"], "relations": ["A", "B", "C", "A"]},
           {"id": "t2", "satisfies": ["r1", "r3"], "relations": ["A"]},
           {"id": "t3", "satisfies": ["r4"], "relations": []}]}"#;

fn run(content: impl AsRef<[u8]>, flags: &str) -> Ran {
    let project = Project::new(&[]);
    project.write("m.json", content);
    let ran = project.run(&format!("adequacy --matrix m.json --python none {flags}"));
    assert_eq!(project.files(), ["m.json"]);
    ran
}

#[test]
fn a_matrix_is_scored_and_minimised_without_a_project() {
    let scores = ["-k 1", "-k 2", ""]
        .map(|k| run(MATRIX, &format!("--json {k}")).exits(0).criterion("matrix")["score"].clone());
    assert_eq!(scores, [3.0 / 4.0, 5.0 / 8.0, 7.0 / 12.0]);
    let ran = run(MATRIX, "--json --criterion io-ctf").exits(0);
    ran.fits_schema();
    assert_eq!(ran.unmet("io-ctf"), ["r3: 1", "r4: 0"]);
    let group = |input: &str, relation: &str| json!({ "input": input, "relation": relation });
    assert_eq!(ran.json["suite"]["groups"], json!([group("t1", "A"), group("t1", "B"), group("t2", "A")]));
    assert_eq!(
        run(MATRIX, "--json --reach 30%").json["suite"]["groups"],
        json!([group("t1", "A"), group("t1", "B")])
    );
    run(MATRIX, "--fail-under 0.6").exits(1).says(&[
        "58.3%",
        "unmet: r3  (1 relation of 3, on t2)",
        "unmet: r4  (no source input)",
    ]);
    run(MATRIX, "-k 2 --fail-under 0.625").exits(0);
}

#[test]
fn relations_with_one_output_relation_can_count_once() {
    let named = MATRIX.replacen('{', r#"{"outputs": {"A": "equal", "B": "equal", "C": "greater"}, "#, 1);
    assert_eq!(run(named, "--json --distinct-outputs").criterion("matrix")["score"], 5.0 / 12.0);
    run(MATRIX, "--distinct-outputs").exits(2).says(&["needs the output relation of `A`", "\"outputs\""]);
}

#[test]
fn a_matrix_is_read_as_people_save_it_and_a_fault_has_its_place() {
    let utf16: Vec<u8> = format!("\u{feff}{}", MATRIX.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    run(utf16, "").exits(0).says(&["58.3%"]);
    run(
        r#"{"requirements": [7], "inputs": [{"id": 1, "satisfies": [7], "relations": [1, 2, 3]}]}"#,
        "--fail-under 1",
    )
    .exits(0);
    run(MATRIX.replace(r#"["r4"], "rel"#, r#"["r44"], "rel"#), "").exits(2).says(&[
        "m.json:4:",
        "`t3` satisfies `r44`",
        "did you mean `r4`?",
    ]);
    run(MATRIX.replace("t3", "t1"), "").exits(2).says(&["m.json:4:", "the input `t1` is listed twice"]);
    run(MATRIX.replacen("r2", "r1", 1), "").exits(2).says(&["the requirement `r1` is listed twice"]);
    run(MATRIX.replace(r#", "relations": ["A"]"#, ""), "")
        .exits(2)
        .says(&["m.json:3:", "missing field `relations`"]);
    for broken in [&MATRIX[..90], "", "[1]", &"[".repeat(100_000)] {
        run(broken, "").exits(2).says(&["this is not a matrix"]);
    }
    run(r#"{"requirements": [], "inputs": []}"#, "").exits(3).says(&["lists no requirement"]);
    run(MATRIX, "--study").exits(2);
}
