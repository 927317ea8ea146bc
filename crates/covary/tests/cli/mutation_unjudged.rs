//! A gate never passes on what it did not judge.

use crate::support::Project;

const SOURCE: &str = "def fee(n):\n    return n + 2\ndef tax(n):\n    return n * 3\n";
const TESTS: &str =
    "import m\ndef test_fee():\n    assert m.fee(5) == 7\ndef test_tax():\n    assert m.tax(5) == 15\n";

fn with_baseline() -> Project {
    let project = Project::new(&[("m.py", SOURCE), ("test_m.py", TESTS)]).on("full");
    project.write("../baseline.json", project.mutate("").out);
    project
}

#[test]
fn a_renamed_module_is_compared_with_what_it_was() {
    let project = with_baseline();
    std::fs::remove_file(project.folder.join("m.py")).unwrap();
    let gate = |source: &str, tests: &str| {
        project.write("fees.py", source);
        project.write("test_m.py", tests.replace("import m", "import fees as m"));
        project.run("mutate --baseline ../baseline.json")
    };
    gate(SOURCE, TESTS).exits(0).says(&["no module scores lower"]);
    gate(SOURCE, &TESTS.replace(" == 7", "")).exits(1).says(&["drop: the tests of fees"]);
    let rewritten = gate(&SOURCE.replace("(n)", "(x)").replace(" n ", " x "), TESTS).exits(3);
    assert!(!rewritten.says(&["fees is new and m is gone"]).out.contains("no module scores lower"));
}

#[test]
fn a_baseline_does_not_pass_once_a_test_is_set_aside() {
    let project = with_baseline();
    project.write("test_m.py", TESTS.replace("== 15", "== 16"));
    project
        .run("mutate --baseline ../baseline.json")
        .exits(3)
        .says(&["depends on mutants that were not judged"]);
}

#[test]
fn in_diff_judges_what_weakened_or_removed_tests_reached() {
    let project = with_baseline();
    ["init -q", "add .", "commit -qm first"].into_iter().for_each(|line| project.git(line));
    let gate = |options: &str| project.run(&format!("mutate --json --in-diff HEAD {options}"));
    for tests in
        [TESTS.replace(" == 7", ""), TESTS.replace("def test_fee():\n    assert m.fee(5) == 7\n", "")]
    {
        project.write("test_m.py", tests);
        gate("--baseline ../baseline.json").exits(1);
        let ran = gate("--fail-under 90").exits(1);
        assert!(ran.mutants().iter().all(|mutant| mutant["target"] == "m.fee"), "{}", ran.out);
    }
    project.write("test_m.py", format!("{TESTS}def test_more():\n    assert m.fee(0) == 2\n"));
    assert!(gate("--fail-under 90").exits(0).mutants().is_empty());
    project.write("pytest.ini", "[pytest]\naddopts = -k tax\n");
    gate("--fail-under 90").exits(1);
}
