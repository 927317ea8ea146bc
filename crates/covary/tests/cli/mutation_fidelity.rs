//! A verdict is that of patching the file and running the suite, however the tests lean on one another.

use crate::support::Project;

const PYTEST: [&str; 5] = ["-m", "pytest", "-x", "-p", "no:cacheprovider"];
const PRICE: &str = "def price(n):\n    return n * 3 if n > 2 else n + 1\n";

fn agrees(python: &str, files: &[(&str, &str)]) {
    let project = Project::new(&[&[("m.py", PRICE)], files].concat()).on(python);
    project.agrees_with_plain_runs(&project.mutate("--operators arith,boundary"), &PYTEST);
}

#[test]
fn a_test_may_prepare_what_another_checks() {
    // The suite is too slow to be run whole for every survivor.
    let start = "import time, pytest, m\nKEPT = {}\ndef test_slow():\n    time.sleep(0.12)\n";
    for tests in [
        "def test_a():\n    KEPT['p'] = m.price(4)\ndef test_b():\n    assert KEPT['p'] == 12\n",
        "def test_a():\n    KEPT['p'] = m.price(4)\ndef test_b():\n    assert KEPT.get('p', 12) == 12\n",
        "def test_a():\n    KEPT['n'] = 4\ndef test_b():\n    assert m.price(KEPT['n']) == 12\n",
        "@pytest.fixture(scope='module')\ndef cart():\n    return []\ndef test_a(cart):\n    cart.append(m.price(4))\n\
         def test_b(cart):\n    assert cart in ([], [12])\n",
        "import os\ndef test_a():\n    open('price', 'w').write(str(m.price(4)))\n\
         def test_b():\n    if os.path.exists('price'):\n        assert open('price').read() == '12'\n        os.remove('price')\n",
    ] {
        agrees("full", &[("test_m.py", &format!("{start}{tests}"))]);
    }
}

#[test]
fn a_module_may_skip_itself() {
    let files = [
        ("test_a.py", "import pytest\npytest.importorskip('not_installed')\n"),
        ("test_b.py", "import unittest\nraise unittest.SkipTest('not here')\n"),
        ("test_c.py", "import m\ndef test_price(): assert m.price(3) > 0\n"),
    ];
    agrees("full", &files);
}

#[test]
fn a_moved_boundary_meets_only_the_tests_that_may_lie_on_its_edge() {
    let source = "def apart(n): return n < 10\ndef on_edge(n): return n < 20\ndef sets(a, b): return a < b\n\
                  def late(): return [n >= 700 for n in range(900)]\ndef mixed(n): return n > 3.0\n";
    let tests = "import m\ndef test_apart():\n    assert m.apart(1) and not m.apart(11)\n\
                 def test_on_edge(): assert m.on_edge(1) and not m.on_edge(20)\n\
                 def test_sets(): assert not m.sets({1}, {1})\ndef test_late(): assert sum(m.late()) == 200\n\
                 def test_mixed(): assert not m.mixed(3)\n";
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("full");
    project.agrees_with_plain_runs(&project.mutate("--operators boundary"), &PYTEST);
    project.write("test_m.py", tests.replace("m.apart(11)", "m.apart(10)"));
    project.agrees_with_plain_runs(&project.mutate("--operators boundary"), &PYTEST);

    // Only a test that was never run on the mutant could pass this.
    let spy = "import builtins, m\ndef test_spy():\n    assert m.apart(1) and vars(builtins)['__covary_now__'] < 0\n";
    project.write("test_m.py", spy);
    assert_eq!(
        project.mutate("--operators boundary").mutant("def apart(n): return n <= 10")["tests"]["status"],
        "survived"
    );
}

#[test]
fn a_test_may_need_an_asyncio_task() {
    let tests = "import asyncio, m\ndef test_it():\n    async def work():\n        assert asyncio.current_task()\n        \
                 return m.price(4)\n    assert asyncio.run(work()) == 12\n";
    agrees("full", &[("test_m.py", tests)]);
}

#[test]
fn a_warning_filter_lasts_for_one_test() {
    let source =
        "import warnings\ndef price(n):\n    if n > 2:\n        warnings.warn('many')\n    return n\n";
    let tests = "import warnings, m\ndef test_a():\n    warnings.simplefilter('ignore')\n    m.price(5)\ndef test_b():\n    m.price(2)\n";
    agrees(
        "full",
        &[("m.py", source), ("test_m.py", tests), ("pytest.ini", "[pytest]\nfilterwarnings = error\n")],
    );
}

#[test]
fn the_order_of_the_tests_may_be_random() {
    let tests = "import pytest, m\n@pytest.mark.parametrize('n, p', [(1, 2), (2, 3), (3, 9), (4, 12)])\n\
                 def test_price(n, p):\n    assert m.price(n) == p\ndef test_nothing():\n    pass\n";
    let shuffler = "import os, random\ndef pytest_collection_modifyitems(items):\n    random.Random(os.urandom(8)).shuffle(items)\n";
    agrees("full", &[("test_m.py", tests), ("conftest.py", shuffler)]);
    agrees("shuffling", &[("test_m.py", tests)]);
}

#[test]
fn a_python_that_a_shell_isolates_still_meets_the_mutant() {
    let tests = "import subprocess, sys\ndef test_it():\n    line = f'\"{sys.executable}\" -I -S -B m.py'\n    \
                 assert subprocess.check_output(line, shell=True) == b'12\\n'\n";
    agrees("full", &[("m.py", &format!("{PRICE}print(price(4))\n")), ("test_m.py", tests)]);
}

#[test]
fn a_table_or_a_default_is_judged_alike_whoever_has_read_it_before_the_tests_run() {
    let source = "RATES = {'a': 2 * 3}\nEARLY = [4 + 1]\nSTARRED = [6 + 1]\nGROWN = [8 + 1]\nBROKEN = [1 // (2 - 1)]\n\
                  def rate(key, extra=1 + 1): return RATES[key] + extra + BROKEN[0]\ndef early(): return EARLY[0]\n\
                  def grow(): GROWN.append(GROWN[0])\ngrow()\ndef last(): return GROWN[-1]\n\
                  def shown(size=9 + 1): return size\nclass Box:\n    def fill(self, *, by=3 + 4): return by\n";
    let tests = "import inspect, pytest, m\nfrom m import *\nSEEN = m.early()\nSIZE = inspect.signature(m.shown).parameters['size'].default\n\
                 def test_rate(): assert m.rate('a') == 9\ndef test_early(): assert m.early() == SEEN\ndef test_last(): assert m.last() == 9\n\
                 def test_star(): assert globals()['STAR' + 'RED'] == [7]\ndef test_size(): assert m.shown() == SIZE\n\
                 def test_fill(): assert m.Box().fill() == 7\n";
    for source in [source.to_owned(), format!("{source}__all__ = ['STAR' 'RED']\n")] {
        agrees("full", &[("m.py", &source), ("test_m.py", tests)]);
    }
}

#[test]
fn a_table_or_a_default_may_have_been_read_without_its_name() {
    let source = "import itertools, config\nCOPY = {k.lower(): getattr(config, k) for k in dir(config) if k.isupper()}\n\
                  def ids(start=1): yield from itertools.count(start)\n_IDS = ids()\ndef new(): return next(_IDS)\n";
    let config = "LIMIT = 16\nWIDTH = 8\ndef has_width(): return WIDTH is not None\n";
    let tests = "import m\ndef test_copy(): assert (m.COPY['limit'], m.COPY['width']) == (16, 8)\n\
                 def test_new(): assert m.new() >= 1\ndef test_width(): assert m.config.has_width()\n";
    let project = Project::new(&[("m.py", source), ("config.py", config), ("test_m.py", tests)]).on("full");
    project.agrees_with_plain_runs(&project.mutate("--operators constant"), &PYTEST);
}

#[test]
fn a_table_that_only_functions_read_needs_no_second_import() {
    let source = "STEPS = [1 + 2, 3 + 4, 5 + 6]\ndef total(start=7 + 8): return start + sum(STEPS)\n";
    let tests = "import os, m\nIMPORTER = os.getpid()\ndef test_total():\n    assert m.total() == 36, f'{os.getpid() != IMPORTER} fork'\n";
    let ran = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("full").mutate("--operators arith");
    let at_import: Vec<_> = ran.mutants().iter().filter(|mutant| mutant["at_import"] == true).collect();
    assert!(at_import.len() >= 4);
    assert!(
        at_import.iter().all(|mutant| mutant["tests"]["reason"] == "AssertionError: True fork"),
        "{at_import:?}"
    );
}

#[test]
fn a_large_suite_still_has_one_test_prepare_for_another() {
    let tests = "import pytest, m\nKEPT = {}\ndef test_a(): KEPT['n'] = 4\n@pytest.mark.parametrize('n', range(2100))\ndef test_many(n): pass\n\
                 def test_b(): assert m.price(KEPT['n']) == 12\n";
    let project = Project::new(&[("m.py", PRICE), ("test_m.py", tests)]).on("full");
    project.mutate("--operators boundary,negation").tests_say(&[
        ("return n * 3 if n <= 2 else n + 1", "killed"),
        ("return n * 3 if n >= 2 else n + 1", "survived"),
    ]);
}
