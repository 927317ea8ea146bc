//! Mutation in a team's day: changed lines, reruns, baselines and thresholds.

use std::process::{Command, Stdio};

use crate::support::{Project, Ran, wait_until};

const A: &str = "def add(x):\n    return x + 2\n\ndef times(x):\n    return x * 3\n";
const B: &str = "def less(x):\n    return x - 4\n";
const STRONG: &str = "import a, b\ndef test_add():\n    assert a.add(5) == 7\ndef test_times():\n    assert a.times(5) == 15\ndef test_less():\n    assert b.less(9) == 5\n";

fn project() -> Project {
    Project::new(&[("a.py", A), ("b.py", B), ("test_all.py", STRONG)])
}

#[test]
fn in_diff_takes_the_lines_that_changed_since_the_branches_parted() {
    let project = project();
    project.run("mutate --in-diff HEAD").exits(2).says(&["not a git repository"]);
    ["init -b main", "add .", "commit -m one", "branch work"].into_iter().for_each(|line| project.git(line));
    assert_eq!(project.mutate("--in-diff HEAD --fail-under 90").mutants().len(), 0);
    project.write("b.py", B.replace("x - 4", "x - 4 + 0"));
    ["commit -am two", "checkout work"].into_iter().for_each(|line| project.git(line));
    project.write("a.py", format!("# A new first line.\n{}", A.replace("x * 3", "3 * x")));
    project.write("new one/c é.py", "X = 1 - 1\n");
    assert_eq!(project.mutate("--in-diff main --operators arith").changes(), ["return 3 / x", "X = 1 + 1"]);
    project.run("mutate --in-diff nowhere").exits(2).says(&["git knows no commit `nowhere`"]);
    project.run("mutate --in-diff=--output=x").exits(2);
}

/// The ids of the mutants that have been run by tests, in order.
fn log(project: &Project) -> Vec<String> {
    let text =
        std::fs::read_to_string(project.folder.join(".covary/cache/mutants/tests.jsonl")).unwrap_or_default();
    text.lines()
        .filter_map(|line| {
            Some(serde_json::from_str::<serde_json::Value>(line).ok()?["id"].as_str()?.to_owned())
        })
        .collect()
}

/// The result, and the functions whose mutants were run for it.
fn rerun(project: &Project, mut command: Command) -> (Ran, Vec<String>) {
    // Reading the cache may drop its outdated lines.
    let before = log(project);
    let ran = Ran::from(command.output().unwrap()).exits(0);
    let after = log(project);
    let kept = if after.starts_with(&before) {
        before.len()
    } else {
        std::collections::BTreeSet::from_iter(&before).len()
    };
    let run = ran.mutants().iter().filter(|mutant| after[kept..].iter().any(|id| mutant["id"] == **id));
    let mut targets: Vec<String> = run.map(|mutant| mutant["target"].as_str().unwrap().into()).collect();
    targets.dedup();
    (ran, targets)
}

#[test]
fn a_rerun_does_only_what_a_change_can_affect() {
    let project = project().on("full");
    let again = || rerun(&project, project.command("mutate --json"));
    let (first, run) = again();
    assert_eq!(run, ["a.add", "a.times", "b.less"]);
    let (second, run) = again();
    assert_eq!((second.out, run), (first.out, vec![]));

    project.write("notes.txt", "unrelated");
    project.write("a.py", format!("# A comment.\n{A}"));
    assert_eq!(again().1, [""; 0]);
    project.write("a.py", A.replace("x * 3", "3 * x"));
    assert_eq!(again().1, ["a.times"]);
    project.write("test_all.py", STRONG.replace("b.less(9) == 5", "b.less(9)"));
    let (ran, run) = again();
    assert_eq!(run, ["b.less"]);
    ran.tests_say(&[("return x + 4", "survived")]);
    project.write("test_more.py", "import b\ndef test_more():\n    assert b.less(4) == 0\n");
    again().0.tests_say(&[("return x + 4", "killed")]);

    for file in project.files().iter().filter(|file| file.starts_with(".covary/cache")) {
        project.write(file, "{\"damaged");
    }
    again().0.tests_say(&[("return x + 4", "killed")]);
}

#[test]
fn a_rerun_notices_data_helpers_callees_and_the_environment() {
    let tests = "import glob, os, a, helper_of_tests as helper\ndef test_add():\n    result = a.outer(5)\n    if helper.STRICT or os.environ.get('STRICT') or any(open(name).read() for name in glob.glob('data/*')):\n        assert result == 7\n";
    let source = "def add(x):\n    return x + 2\ndef outer(x):\n    return add(x)\n";
    let files = [
        ("a.py", source),
        ("tests/test_a.py", tests),
        ("tests/helper_of_tests.py", "STRICT = False\n"),
        ("data/flag", ""),
    ];
    let project = Project::new(&files).on("full");
    let status = |strict: &str| {
        let ran = Ran::from(
            project.command("mutate --json --operators arith").env("STRICT", strict).output().unwrap(),
        );
        ran.mutant("return x - 2")["tests"]["status"].as_str().unwrap().to_owned()
    };
    assert_eq!([status(""), status("1"), status("")], ["survived", "killed", "survived"]);
    for (file, strict, lax) in
        [("data/flag", "1", ""), ("tests/helper_of_tests.py", "STRICT = True\n", "STRICT = False\n")]
    {
        project.write(file, strict);
        assert_eq!(status(""), "killed");
        project.write(file, lax);
        assert_eq!(status(""), "survived");
    }
    assert_eq!(status("1"), "killed");
    project.write("a.py", source.replace("return add(x)", "return add(x) and 7"));
    assert_eq!(status("1"), "survived");
}

#[test]
fn a_rerun_by_relations_notices_the_law_and_the_code_that_it_calls() {
    let source = "def step():\n    return 2\ndef f(x: int):\n    return x * step()\n";
    let project = Project::with_laws(source, &["f(x + 1) != f(x)"]);
    let status =
        || project.mutate("--operators unary").mutant("return -x * step()")["relations"]["status"].clone();
    assert_eq!([status(), status()], ["survived"; 2]);
    project.write("covary-relations/m.toml", "module = \"m\"\n[[relation]]\nlaw = \"f(x + 1) >= f(x)\"\n");
    assert_eq!(status(), "killed");
    project.write("m.py", source.replace("return 2", "return 0"));
    assert_eq!(status(), "survived");
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_run_leaves_nothing_running_and_resumes() {
    use rustix::process::{Pid, Signal, kill_process};
    let source = "def f(x):\n    return [x + 2, x + 3, x + 4, x + 5, x + 6, x + 7]\n";
    let tests = "import m, os, subprocess, sys, time\ndef test_f():\n    subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)', os.getcwd()], start_new_session=True)\n    time.sleep(0.1)\n    assert m.f(0)\n";
    for signal in [Signal::INT, Signal::KILL] {
        let project = Project::new(&[("m.py", source), ("test_m.py", tests)]);
        let temporary = Project::new(&[]);
        let command = |line: &str| {
            let mut command = project.command(line);
            command.env("TMPDIR", &temporary.folder);
            command
        };
        let mut child = command("mutate --jobs 1").stdout(Stdio::null()).spawn().unwrap();
        wait_until("some mutants are judged", || log(&project).len() >= 3);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        wait_until("every process is gone", || project.processes() == 0);

        let ran = Ran::from(command("mutate --json").output().unwrap()).exits(0);
        assert_eq!(log(&project).len(), ran.mutants().len());
        assert_eq!((project.processes(), temporary.folder.read_dir().unwrap().count()), (0, 0));
    }
}

#[test]
fn a_threshold_is_a_share_or_a_percentage() {
    let project = project();
    project.write("test_all.py", STRONG.replace("b.less(9) == 5", "b"));
    for (score, exit) in
        [("0.6", 0), ("64", 0), ("64%", 0), ("0.7", 1), ("65", 1), ("1", 1), ("101", 2), ("nan", 2)]
    {
        project.run(&format!("mutate --fail-under {score}")).exits(exit);
    }
    project.write("covary.toml", "fail_under = 80\n");
    project.run("mutate").exits(1).says(&["64.2% is under the 80.0% asked for"]);
    project.write("covary.toml", "fail_under = \"most\"\n");
    project.run("mutate").exits(2).says(&["covary.toml:1"]);
}

#[test]
fn a_baseline_fails_the_module_that_dropped_even_if_the_total_rose() {
    let project = project();
    project.write("test_all.py", "import b\ndef test_less():\n    assert b.less(9) == 5\n");
    let earlier = project.mutate("").out;
    project.write("base.json", &earlier);
    project.run("mutate --baseline base.json").exits(0).says(&["no module scores lower"]);

    project.write("test_all.py", STRONG.replace("b.less(9) == 5", "b.less(9)"));
    let wide: Vec<u8> = format!("\u{feff}{}", earlier.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    project.write("wide.json", wide);
    project
        .run("mutate --baseline wide.json")
        .exits(1)
        .says(&["the tests of b scored 100.0% in the baseline, and 20.0% now", "return x + 4"]);
    let ran = project.run("mutate --json --baseline base.json").exits(1);
    let drops = ran.json["mutation"]["drops"].as_array().unwrap();
    assert_eq!((drops.len(), drops[0]["newly_missed"].as_array().unwrap().len()), (1, 4));
    project.mutate("--baseline base.json --only a");
    project.write("c.py", "X = 1\n");
    project.mutate("--baseline base.json --only c").says(&["the baseline has no score for c"]);
    project.mutate("--baseline base.json --operators return");

    project.write("other.json", project.run("scan --json").out);
    project.run("mutate --baseline other.json").exits(2).says(&["other.json", "holds no mutants"]);
    project.write("other.json", &earlier[..200]);
    project.run("mutate --baseline other.json").exits(2).says(&["other.json", "line"]);
    project.run("mutate --baseline absent.json").exits(2).says(&["absent.json"]);
}

#[test]
fn mutants_that_the_budget_left_are_pending_pass_no_gate_and_make_no_baseline() {
    let project = Project::new(&[
        ("m.py", "def f(n):\n    return n + 1\n"),
        ("test_m.py", "from m import f\ndef test_f():\n    assert f(1) == 2\n"),
    ])
    .on("full");
    let cut = project.run("mutate --budget 0.001s --fail-under 10 --json").exits(3);
    assert!(cut.mutants().iter().all(|mutant| mutant["tests"]["status"] == "pending"));
    assert_eq!(cut.json["pending"]["mutants"], cut.mutants().len());
    project.run("report").says(&["tests have no score yet", "budget     ended before verdicts on"]);
    project.write("cut.json", &cut.out);
    assert!(project.run("mutate --baseline cut.json").exits(2).err.contains("--budget none"));
    project.write("covary.toml", "budget = '0.001s'");
    project.run("mutate --fail-under 10").exits(3);
    assert!(project.run("mutate --fail-under 10 --budget none --json").exits(0).json["pending"].is_null());
    assert!(project.run("mutate --budget 5").exits(2).err.contains("such as 90s"));
}
