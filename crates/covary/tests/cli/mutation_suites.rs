//! Test suites as people have them, and mutants that misbehave.

use crate::mutation_support::is_detected;
use crate::support::Project;

const DOUBLE: &str = "def double(x):\n    return x + x\n";
const PYTEST: [&str; 6] = ["-m", "pytest", "-x", "-p", "no:cacheprovider", "--no-cov"];

#[test]
fn a_suite_runs_with_its_own_settings_and_leaves_nothing_behind() {
    let tests = r#"
import os, pytest
from pkg import clip, words

@pytest.fixture(scope="module")
def limit():
    return clip(50)

@pytest.mark.parametrize("items", [iter([1, 2]), iter([3, 4])])
def test_consumed(items):
    assert clip(next(items) + next(items)) > 2

def test_first(limit):
    os.environ.clear()
    print("x" * 200000)

def test_second(limit, tmp_path):
    (tmp_path / "a").write_text("a")
    assert limit == 9

@pytest.mark.xfail(strict=True)
def test_expected():
    assert words("a b") == []
"#;
    let project = Project::new(&[
        ("src/pkg/__init__.py", "import warnings\ndef clip(x):\n    return min(x, 9)\ndef words(text):\n    '''\n    >>> words('a')\n    ['a']\n    '''\n    if not text:\n        warnings.warn('empty')\n    return text.split()\n"),
        (".pytest.ini", "[pytest]\npythonpath = src\naddopts = --cov=pkg --doctest-modules --junitxml=out.xml\nfilterwarnings = error\n"),
        ("tests/test_pkg.py", tests),
    ])
    .on("full");
    let before = project.files();
    let ran = project.mutate("");
    assert_eq!(
        project.files().into_iter().filter(|file| !file.starts_with(".covary/")).collect::<Vec<_>>(),
        before
    );
    assert_eq!(ran.unusable_tests(), [""; 0]);
    ran.tests_say(&[
        ("return min(x, 1)", "killed"),
        ("if text:", "crashed"),
        ("warnings.warn(\"\")", "no_coverage"),
    ]);
    project.agrees_with_plain_runs(&ran, &PYTEST);

    project.write(".pytest.ini", "[pytest]\naddopts = -n 2 --doctest-modules\n");
    project.mutate("").tests_say(&[("return min(x, 1)", "killed"), ("if text:", "survived")]);
}

#[test]
fn a_unittest_suite_is_found_with_or_without_pytest() {
    let tests = r#"
import unittest, m
def setUpModule():
    global TWO
    TWO = 2
class Tests(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cases = [(TWO, 4), (3, 6)]
    def test_double(self):
        for x, y in self.cases:
            with self.subTest(x):
                self.assertEqual(m.double(x), y)
    @unittest.skip("no")
    def test_skipped(self):
        self.fail()
"#;
    for (python, file) in
        [("3.9", "tests/test_m.py"), ("3.12", "tests.py"), ("full", "testall.py"), ("full", "test_m.py")]
    {
        let ran = Project::new(&[("m.py", DOUBLE), (file, tests)]).on(python).mutate("");
        assert_eq!((ran.changes().len(), ran.unusable_tests().len()), (2, 0), "{file}");
        ran.tests_say(&[("return x - x", "killed"), ("return None", "killed")]);
    }
}

#[test]
fn red_flaky_and_order_dependent_tests_are_named_and_make_no_false_kill() {
    let tests = r#"
import os, random, m
STATE = []
def test_weak():
    m.double(2)
    STATE.append(1)
def test_red():
    assert m.double(2) == 5
def test_needs_the_first():
    m.double(2)
    assert STATE
def test_seeded_chance():
    m.double(2)
    assert random.random() < 0.5
def test_true_chance():
    m.double(2)
    assert os.urandom(1)[0] < 128
def test_exits():
    m.double(2)
    os._exit(0)
"#;
    let source = "def double(x):\n    return [x + 2, x + 3, x + 4, x + 5, x + 6, x + 7]\n";
    for python in ["full", "3.11"] {
        let files = [("m.py", source), ("test_m.py", tests), ("test_broken.py", "import missing\n")];
        let ran = Project::new(&files).on(python).mutate("--operators arith,constant");
        assert!(ran.mutants().iter().all(|mutant| mutant["tests"]["status"] == "survived"), "{}", ran.out);
        let named = [
            "broken.py",
            "m.py::test_red",
            "m.py::test_needs_the_first",
            "m.py::test_seeded_chance",
            "m.py::test_true_chance",
            "m.py::test_exits",
        ];
        assert_eq!(ran.unusable_tests(), named.map(|name| format!("test_{name}")));
    }
}

#[test]
fn nothing_is_concluded_without_a_passing_test() {
    let with = |files: &[(&str, &str)]| {
        Project::new(&[&[("m.py", DOUBLE)], files].concat()).on("full").run("mutate").exits(3)
    };
    with(&[]).says(&["no tests and no relations"]);
    with(&[("test_m.py", "def test_red():\n    assert 1 == 2\n")])
        .says(&["test_m.py::test_red", "assert 1 == 2"]);
    with(&[("test_m.py", "X = 1\n")]).says(&["no test was found"]);
    with(&[("test_m.py", "import absent\n")]).says(&["No module named 'absent'"]);
    with(&[("conftest.py", "raise OSError('no database')\n"), ("test_m.py", "def test_a(x): pass\n")])
        .says(&["conftest.py", "no database"]);
}

#[test]
fn a_mutant_that_loops_sleeps_exits_or_reads_stdin_is_a_result() {
    let source = r#"
import os, sys, time
def f(mode):
    if mode == "loop":
        while True:
            pass
    if mode == "native":
        sum(range(10**12))
    if mode == "sleep":
        time.sleep(1000)
    if mode == "exit":
        os._exit(0)
    if mode == "leave":
        sys.exit()
    if mode == "abort":
        os.abort()
    if mode == "read":
        input()
    if mode == "parent":
        os.killpg(0, 9)
    if mode == "memory":
        bytearray(10**11)
"#;
    let project =
        Project::new(&[("m.py", source), ("test_m.py", "import m\ndef test_f():\n    m.f('')\n")]).on("full");
    let ran = project.mutate("--operators negation");
    let statuses: Vec<_> =
        ran.mutants().iter().map(|mutant| mutant["tests"]["status"].as_str().unwrap()).collect();
    assert_eq!(statuses, [&["timeout"; 3][..], &["crashed"; 6]].concat());
    let clocked: Vec<_> =
        ran.mutants().iter().take(3).map(|mutant| mutant["tests"]["by_clock"] == true).collect();
    assert_eq!(clocked, [false, true, true]);
}

#[test]
fn mutants_reach_the_programs_that_tests_start() {
    let tests = r#"
import multiprocessing, runpy, subprocess, sys
def output(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options).stdout
def test_module():
    assert output("-m", "tool", env={}) == "3\n"
def test_script():
    assert output("script.py", "a") == "a 12\n"
def test_isolated():
    assert output("-I", "-S", "folder") + output("-E", "-m", "other") + output("-IS", "alone.py") == "72\n90\n110\n"
def test_path():
    assert runpy.run_path("settings.py")["X"] == 30
def test_pool():
    import lazy
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(lazy.f) == 56
"#;
    let project = Project::new(&[
        ("tool/__init__.py", ""),
        ("tool/__main__.py", "print(1 + 2)\n"),
        ("script.py", "import sys\nif __name__ == '__main__':\n    print(sys.argv[1], 3 * 4)\n"),
        ("folder/__main__.py", "print(8 * 9)\n"),
        ("other.py", "print(9 * 10)\n"),
        ("alone.py", "print(10 * 11)\n"),
        ("settings.py", "X = 5 * 6\n"),
        ("lazy.py", "def f():\n    return 7 * 8\n"),
        ("test_all.py", tests),
    ]);
    for python in ["3.9", "full"] {
        let ran = project
            .run(&format!(
                "mutate --json --operators arith --python {}",
                crate::support::python(python).display()
            ))
            .exits(0);
        assert_eq!(ran.mutants().len(), 7);
        assert!(ran.mutants().iter().all(|mutant| mutant["tests"]["status"] == "killed"), "{}", ran.out);
    }
}

#[test]
fn threads_that_start_at_import_keep_running() {
    let source = "from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(1)\nSIX = POOL.submit(lambda: 2 * 3).result()\ndef double(x):\n    return POOL.submit(lambda: x + x).result()\n";
    let tests = "import m\ndef test_double():\n    assert (m.double(2), m.SIX) == (4, 6)\n";
    let ran = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("full").mutate("--operators arith");
    assert!(
        ran.mutants().len() == 2 && ran.mutants().iter().all(|mutant| mutant["tests"]["status"] == "killed"),
        "{}",
        ran.out
    );
}

#[test]
fn a_mutant_cannot_damage_the_checkout_or_the_home_folder() {
    let source = r#"
import os, shutil
def clean(folder):
    shutil.rmtree(os.path.join(folder, "out"), ignore_errors=True)
def lock(path):
    if path == "never":
        os.chmod("data.txt", 0)
        os.remove(os.path.expanduser("~/precious"))
"#;
    let in_place = "import m, os\ndef test_clean():\n    m.clean(os.getcwd())\n    m.lock('')\n    assert open('data.txt').read() == 'data'\n";
    let writing = "import m, os\ndef test_clean():\n    os.mkdir('out')\n    open(os.path.expanduser('~/log'), 'w').close()\n    m.clean(os.getcwd())\n    m.lock('')\n    assert not os.path.exists('out') and open('data.txt').read() == 'data'\n";
    for (tests, has_folder) in [(in_place, false), (writing, true)] {
        let project =
            Project::new(&[("m.py", source), ("data.txt", "data"), ("test_m.py", tests)]).on("full");
        let home = Project::new(&[("precious", "")]);
        let ran: crate::support::Ran =
            project.command("mutate --json --jobs 1").env("HOME", &home.folder).output().unwrap().into();
        let ran = ran.exits(0);
        assert_eq!(ran.unusable_tests(), [""; 0]);
        let emptied = ran.mutant("shutil.rmtree(os.path.join(folder, \"\"), ignore_errors=True)");
        assert!(is_detected(&emptied["tests"]));
        // The copy is put right for the mutants that follow.
        ran.tests_say(&[
            ("if path != \"never\":", "crashed"),
            (
                "shutil.rmtree(os.path.join(folder, \"out\"), ignore_errors=False)",
                if has_folder { "survived" } else { "crashed" },
            ),
        ]);
        let kept: Vec<_> = project.files().into_iter().filter(|file| !file.starts_with(".covary/")).collect();
        assert_eq!(kept, ["data.txt", "m.py", "test_m.py"]);
        let permissions = project.folder.join("data.txt").metadata().unwrap().permissions();
        assert!(!permissions.readonly() && project.read("m.py") == source);
        assert_eq!(home.files(), ["precious"]);
    }
}

#[test]
fn state_left_by_one_mutant_does_not_decide_the_next() {
    let source = r#"
SEEN = []
def note(x):
    SEEN.append(x)
    if len(SEEN) > 1:
        return x * 2
    return x + x
"#;
    let tests = "import m, unittest\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertEqual(m.note(3), 6)\n";
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]);
    project.agrees_with_plain_runs(&project.mutate("--jobs 1"), &["-m", "unittest"]);
}

#[test]
fn a_mutant_can_change_the_cases_of_a_test_or_stop_its_collection() {
    let tests = "import m, pytest\n@pytest.mark.parametrize('n', range(m.COUNT))\ndef test_small(n):\n    assert n < 1\n";
    let project = Project::new(&[("m.py", "COUNT = 3 - 2\nRATE = 1 / 5\n"), ("test_m.py", tests)]).on("full");
    let ran = project.mutate("");
    ran.tests_say(&[("COUNT = 3 + 2", "killed"), ("COUNT = 0 - 2", "survived"), ("RATE = 1 / 0", "crashed")]);
    assert_eq!(ran.mutant("RATE = 1 / 0")["tests"]["by"], "test_m.py");
}

#[test]
fn a_suite_that_swallows_every_error_is_pointed_out() {
    let tests = "import m\ndef test_deaf():\n    try:\n        m.double(1)\n    except BaseException:\n        pass\n";
    Project::new(&[("m.py", DOUBLE), ("test_m.py", tests)]).mutate("").says(&["the tests pass even when"]);
}

#[test]
fn a_test_that_leans_on_the_fixtures_of_any_other_still_counts() {
    let conftest = "import m, pytest\n@pytest.fixture(autouse=True)\ndef names(doctest_namespace):\n    doctest_namespace['m'] = m\n";
    let project = Project::new(&[
        ("m.py", DOUBLE),
        ("pytest.ini", "[pytest]\ntestpaths = tests docs\npythonpath = .\naddopts = --doctest-glob=*.rst\n"),
        ("tests/conftest.py", conftest),
        ("tests/test_m.py", "def test_a(): pass\ndef test_b(): pass\ndef test_c(): pass\n"),
        ("docs/usage.rst", ">>> m.double(2)\n4\n"),
    ]);
    let ran = project.on("full").mutate("");
    assert_eq!(ran.unusable_tests(), [""; 0]);
    ran.tests_say(&[("return x - x", "killed"), ("return None", "killed")]);
}

#[test]
fn code_that_runs_only_once_a_cache_is_warm_meets_the_tests_in_their_order() {
    let source = "CACHE = {}\ndef square(x):\n    if x in CACHE:\n        return CACHE[x]\n    CACHE[x] = x * x\n    return x * x\n";
    let tests = "import m, unittest\nclass T(unittest.TestCase):\n    def test_a(self):\n        m.square(3)\n    def test_square(self):\n        self.assertEqual(m.square(3), 9)\n";
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]);
    project.agrees_with_plain_runs(&project.mutate(""), &["-m", "unittest"]);
}

#[test]
fn a_write_that_only_the_mutant_makes_is_no_kill() {
    let source = "def save(items):\n    if len(items) > 1:\n        open('saved.txt', 'w').close()\n    if len(items) > 1.0:\n        open('/saved.txt', 'w').close()\n    return items\n";
    let other = Project::new(&[]);
    let project = Project::new(&[
        (
            "m.py",
            &source.replace(
                "/saved.txt', 'w').close()\n    return",
                &format!("{}/saved.txt', 'w').close()\n    return", other.folder.display()),
            ),
        ),
        ("test_m.py", "import m\ndef test_save():\n    assert m.save([1]) == [1]\n"),
    ]);
    let ran = project.mutate("--operators boundary");
    ran.tests_say(&[("if len(items) >= 1:", "survived"), ("if len(items) >= 1.0:", "error")]);
    assert!(!project.folder.join("saved.txt").exists() && other.files().is_empty());
}

#[test]
fn a_test_that_reads_the_source_sees_the_mutant() {
    let tests = "import pathlib, unittest\nclass T(unittest.TestCase):\n    def test_style(self):\n        self.assertNotIn('None', pathlib.Path('m.py').read_text())\n";
    let project = Project::new(&[("m.py", DOUBLE), ("test_m.py", tests)]);
    let ran = project.mutate("");
    ran.tests_say(&[("return None", "killed"), ("return x - x", "no_coverage")]);
    assert_eq!(project.read("m.py"), DOUBLE);
}
