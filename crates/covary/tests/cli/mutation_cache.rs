//! A verdict is reused only while nothing that it rests on has changed.

use crate::support::Project;

const FEE: &str = "def fee(n):\n    return n + 2\n";

#[test]
fn whatever_a_test_or_its_child_reads_counts() {
    let readers = [
        "os.getenv('APP_' + 'strict'.upper())",
        "subprocess.getoutput('echo $APP_STRICT')",
        "open(os.environ['OUTSIDE'] + '/mode').read()",
        "subprocess.getoutput('cat \"$OUTSIDE\"/m*')",
        "os.path.exists(os.environ['OUTSIDE'] + '/strict')",
    ];
    for reader in readers {
        let tests =
            format!("import os, subprocess, m\ndef test_it():\n    assert m.fee(1) == 3 or not {reader}\n");
        let project = Project::new(&[("m.py", FEE), ("test_m.py", &tests)]).on("full");
        let outside = project.beside("outside", &[("mode", "strict"), ("strict", "")]);
        let run = |strict| {
            let variables = [("OUTSIDE", outside.to_str().unwrap()), ("APP_STRICT", strict)];
            project.run_with(&variables, "mutate --operators arith --fail-under 90")
        };
        assert!(!run("1").exits(0).out.contains("reused"), "{reader}");
        run("1").exits(0).says(&["reused 1 verdict"]);
        if reader.contains("OUTSIDE") {
            project.write("../outside/mode", "");
            std::fs::remove_file(outside.join("strict")).unwrap();
            run("1").exits(1);
        } else {
            run("").exits(1);
        }
    }
}

#[test]
fn a_verdict_of_relations_rests_on_the_data_that_calls_read() {
    let source = "import glob, os\ndef fee(n: int):\n    return n + int(open(glob.glob(os.path.dirname(__file__) + '/data/*')[0]).read()) * n\n";
    let project = Project::with_laws(source, &["fee(n + 1) > fee(n)"]);
    let status = |rate: &str| {
        project.write("data/rate.txt", rate);
        let ran = project.mutate("--operators arith");
        let mutant = ran.mutants().iter().find(|mutant| mutant["diff"].as_str().unwrap().contains("n - int"));
        mutant.unwrap()["relations"]["status"].clone()
    };
    assert_eq!([status("2"), status("0")], ["killed", "survived"]);
}
