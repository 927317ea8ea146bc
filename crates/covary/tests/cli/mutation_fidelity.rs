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
