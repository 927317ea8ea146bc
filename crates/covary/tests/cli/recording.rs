use crate::support::{Project, Ran};

/// No amount of probing would find an input that this accepts.
const PICKY: &str = "import zlib\ndef unlock(code, n):\n    if zlib.crc32(code.encode()) != 577622462:\n        raise ValueError('locked')\n    return 2 * n\n";
const TEST: &str = "from m import unlock\ndef test_unlock():\n    assert unlock('open-sesame', 2) == 4\n";

fn scan(project: &Project) -> Ran {
    project.run("scan --json").exits(0)
}

#[test]
fn calls_are_recorded_from_pytest_unittest_and_doctests() {
    let unittest = "import unittest, m\nclass T(unittest.TestCase):\n    def test(self):\n        m.unlock('open-sesame', 1)\n";
    let doctest = PICKY.replace("n):\n", "n):\n    '''\n    >>> unlock('open-sesame', 1)\n    2\n    '''\n");
    let with_pytest = Project::new(&[("m.py", PICKY), ("tests/test_m.py", TEST)]).on("full");
    with_pytest.run("scan --json --no-tests").cannot_call("m.unlock", "locked");
    scan(&with_pytest).can_call(&["m.unlock"]);
    for version in ["3.9", "3.13"] {
        scan(&Project::new(&[("src/m.py", PICKY), ("tests/test_m.py", unittest)]).on(version))
            .can_call(&["m.unlock"]);
        scan(&Project::new(&[("m.py", &doctest)]).on(version)).can_call(&["m.unlock"]);
    }
}

#[test]
fn awkward_suites_are_recorded_and_leave_nothing_behind() {
    let settings = "[pytest]\naddopts = --cov=m -n 2 -x --doctest-modules\nfilterwarnings = error\n";
    let tests = r#"
import os, pathlib, subprocess, sys, pytest, m
def test_a_red_one():
    assert False
def test_b_noisy():
    print("x" * 3_000_000)
    subprocess.run([sys.executable, "-B", "-c", "import m"], check=True)
    os.environ.clear()
@pytest.mark.parametrize("once", [iter([1, 2])])
def test_c_generator_is_not_consumed(once):
    assert m.total(once) == 3
    m.unlock(pathlib.Path("data/code.txt").read_text(), 1)
"#;
    let files = [
        (".pytest.ini", settings),
        ("data/code.txt", "open-sesame"),
        ("m.py", &format!("{PICKY}def total(xs): return sum(xs)\n")),
        ("test_m.py", tests),
    ];
    let project = Project::new(&files).on("full");
    scan(&project).can_call(&["m.unlock"]);
    let left: Vec<_> = project.files().into_iter().filter(|path| !path.starts_with(".covary/")).collect();
    assert_eq!(left, files.map(|(path, _)| path));
    assert_eq!(project.read(".covary/.gitignore"), "*\n");
}

#[test]
fn a_suite_that_cannot_run_is_named_and_does_not_stop_discovery() {
    let project =
        Project::new(&[("m.py", "def f(x: int): return abs(x)\n"), ("test_m.py", "import missing_plugin\n")])
            .on("full");
    project.discover().says(&["could not collect test_m.py", "missing_plugin"]).admits(&["f(-x) == f(x)"]);
    project.write("pytest.ini", "[pytest]\naddopts = --no-such-flag\n");
    project.discover().says(&["unrecognized arguments: --no-such-flag"]);
}

#[test]
fn objects_seen_in_tests_are_rebuilt_through_their_constructors() {
    let source = format!(
        "{PICKY}class Safe:\n    def __init__(self, code, size=1):\n        self.size = unlock(code, size)\ndef weigh(thing): return thing.size * 3\n"
    );
    let project = Project::new(&[
        ("m.py", &source),
        ("test_m.py", "import m\ndef test():\n    m.weigh(m.Safe('open-sesame', 5))\n"),
    ]);
    scan(&project).can_call(&["m.Safe.__init__", "m.weigh"]);
}

#[test]
fn recorded_text_that_is_not_in_the_project_stays_out_of_every_result() {
    let tests = "import os, m\ndef test():\n    m.tidy('a public example')\n    m.tidy(os.environ['TOKEN'])\n    m.tidy(open('.env').read())\n";
    let project = Project::new(&[
        ("m.py", "def tidy(text): return text.strip().lower()\n"),
        ("test_m.py", tests),
        (".env", "sk-second-secret"),
    ]);
    let run = || {
        Ran::from(
            project.command("run --json --trials 1000").env("TOKEN", "sk-first-secret").output().unwrap(),
        )
        .exits(0)
    };
    let shown = run().out + &project.read("covary-relations/m.toml");
    assert!(shown.contains("a public example") && !shown.contains("-secret") && !shown.contains("sk-"));

    std::fs::remove_dir_all(project.folder.join("covary-relations")).unwrap();
    project.write("covary.toml", "keep_recorded_text = true\n");
    run();
    assert!(project.read("covary-relations/m.toml").contains("sk-first-secret"));
}

#[test]
fn tests_can_import_their_own_helpers_from_the_project_folder() {
    let test = "import m\nfrom tests.helpers import CODE\ndef test():\n    m.unlock(CODE, 1)\n";
    let files =
        [("src/m.py", PICKY), ("tests/helpers.py", "CODE = 'open-sesame'\n"), ("tests/test_m.py", test)];
    scan(&Project::new(&files).on("full")).can_call(&["m.unlock"]);
}
