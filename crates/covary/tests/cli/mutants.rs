//! Which mutants are made, and that each is exactly what its entry says.

use std::collections::BTreeSet;

use crate::mutation_support::changed;
use crate::support::{Project, Ran, VERSIONS};

const UNITTEST: [&str; 3] = ["-m", "unittest", "-f"];

fn mutants_of(source: &str, options: &str) -> Ran {
    Project::new(&[("m.py", source), ("test_m.py", "def test_nothing():\n    assert True\n")]).mutate(options)
}

#[test]
fn each_operator_makes_its_own_mutants_and_can_be_chosen() {
    let source = r#"import re
def f(a: int, b: int, log):
    if a < b:
        log.append(re.match(r"^\d+", "s"))
    a += 2
    return a * b
"#;
    let expected: [(&str, &str, &[&str]); 10] = [
        ("conditional_boundary", "boundary", &["if a <= b:"]),
        ("negation", "negation", &["if a >= b:"]),
        ("arithmetic_replacement", "arith", &["a -= 2", "return a / b"]),
        (
            "constant_replacement",
            "constant",
            &[r#"log.append(re.match("", "s"))"#, r#"log.append(re.match(r"^\d+", ""))"#, "a += 0", "a += 1"],
        ),
        ("return_value", "return-value", &["return None"]),
        ("statement_deletion", "deletion", &["pass"]),
        ("void_call_removal", "void_call_removal", &["pass"]),
        ("unary_insertion", "unary", &["if -a < b:", "if a < -b:", "return -a * b", "return a * -b"]),
        (
            "scalar_variable_replacement",
            "scalar",
            &["if b < b:", "if a < a:", "return b * b", "return a * a"],
        ),
        (
            "regex",
            "regex",
            &[
                r#"log.append(re.match(r"\d+", "s"))"#,
                r#"log.append(re.match(r"^\D+", "s"))"#,
                r#"log.append(re.match(r"^\d", "s"))"#,
            ],
        ),
    ];
    let all = mutants_of(source, "");
    for (operator, flag, changes) in expected {
        let own = all.mutants().iter().filter(|mutant| mutant["operator"] == operator);
        assert_eq!(own.map(changed).collect::<Vec<_>>(), changes);
        assert_eq!(mutants_of(source, &format!("--operators {flag}")).changes(), changes);
    }
    let project = Project::new(&[
        ("m.py", source),
        ("test_m.py", "def test_nothing(): pass\n"),
        ("covary.toml", "operators = ['regex', 'negation']"),
    ]);
    project.run("mutate").exits(0).says(&["4, from negation, regex."]);
    project.run("mutate --operators negaton").exits(2).says(&["did you mean `negation`?"]);
    project.run("mutate --operators replacement").exits(2).says(&["does not name one operator"]);
}

#[test]
fn noise_and_marked_code_are_left_out_and_counted() {
    let source = r#""""Doc."""
from __future__ import annotations
import logging
from typing import TYPE_CHECKING, Literal, TypeVar, cast, overload
__all__ = ["f"]
log = logging.getLogger("m")
T = TypeVar("T")
Mode = Literal["a", "b"]
if TYPE_CHECKING:
    LIMIT = 5
@overload
def f(x: int = 3) -> int: ...
def f(x: int | None = None, mode: Literal["a"] | None = None) -> "int | None":
    """Doc."""
    log.info("got %s", mode == "a")
    y: dict[str, int | None] = cast("dict", x)
    if x == "p":  # pragma: no mutate
        return y
def g():  # pragma: no mutate
    return "g"
TABLE = [
    "kept",
    "marked",  # PRAGMA: NO MUTATE
]
# pragma: no mutate start
A = "a"
# pragma: no mutate end
while A == "b":  # pragma: no mutate block
    A = "c"
TEXT = "pragma: no mutate"
"#;
    let ran = mutants_of(source, "");
    assert_eq!(ran.changes(), ["return None", "\"\",", "TEXT = \"\""]);
    let left_out = &ran.json["mutation"]["left_out"];
    assert_eq!(
        *left_out,
        serde_json::json!({"annotations": 14, "docstrings": 2, "logging": 5, "metadata": 1, "pragma": 10})
    );
}

#[test]
fn only_identities_and_equal_branches_are_proven_equivalent() {
    let source = "
def f(x, flag, xs):
    for item in xs:
        if item:
            continue
    if flag:
        y = x + 0
    else:
        y = x + 0
    if y:
        return
def g(x):
    if x:
        return
    print(x * 1)
";
    let ran = mutants_of(source, "");
    let proven = ran.mutants().iter().filter(|mutant| mutant["tests"]["status"] == "equivalent");
    let proven: Vec<_> = proven.map(|mutant| (mutant["line"].as_u64().unwrap(), changed(mutant))).collect();
    assert_eq!(proven, [(5, "pass"), (6, "if not flag:"), (7, "y = x - 0"), (9, "y = x - 0"), (11, "pass")]);
}

const TRICKY: &str = r#""""Module."""
from __future__ import annotations
import asyncio, dataclasses, enum, functools, re

BASE = 2 ** 3
PATTERN = re.compile("^a\\d*[^x]$")
REGISTRY = []

def register(function):
    REGISTRY.append(function.__name__)
    @functools.wraps(function)
    def wrapper(*args):
        return function(*args) + 1
    return wrapper

class Colour(enum.Enum):
    RED = 1

@dataclasses.dataclass
class Box:
    size: int = 4
    @property
    def double(self): return self.size * 2
    def __repr__(self):
        return f"Böx {self.size + 1:>{BASE - 5}} {'s'}"

@register
def shift(x, by=BASE % 5):
    return x / by ** 2 + (x | 1 | 4) - 0 ** x

@functools.lru_cache(maxsize=None)
def slow(n: int):
    return"big" if n > 5 else-n

def count(n: int):
    while n > 0:
        if (half := n // 2) and not n % 2:
            yield half
        n -= 1
    return "done"

async def later(x):
    await asyncio.gather()
    return [y for y in x if y]
"#;

const TRICKY_TESTS: &str = r#"
import asyncio, unittest
import m

class Tests(unittest.TestCase):
    def test_a_warms_the_cache(self):
        m.slow(3)
    def test_b(self):
        self.assertEqual(m.slow(3), -3)
        self.assertEqual(m.shift(9), 15)
        self.assertEqual(m.REGISTRY, ["shift"])
    def test_box(self):
        self.assertEqual((m.Box().double, repr(m.Box(1))), (8, "Böx   2 s"))
    def test_pattern(self):
        self.assertTrue(m.PATTERN.search("a12y") and not m.PATTERN.search("ba1y"))
    def test_generators(self):
        self.assertEqual(list(m.count(4)), [2, 1])
        self.assertEqual(asyncio.run(m.later([0, 1])), [1])
"#;

#[test]
fn every_verdict_equals_that_of_patching_the_file() {
    let project = Project::new(&[("m.py", TRICKY), ("test_m.py", TRICKY_TESTS)]);
    let ran = project.mutate("");
    assert!(ran.mutants().len() > 70);
    project.agrees_with_plain_runs(&ran, &UNITTEST);
    ran.tests_say(&[
        ("BASE = 2 * 3", "killed"),
        ("n -= 0", "timeout"),
        ("RED = 0", "survived"),
        ("size: int = 0", "killed"),
    ]);
    assert_eq!(ran.mutant("BASE = 2 * 3")["at_import"], true);

    let statuses = |ran: &Ran| {
        ran.mutants()
            .iter()
            .map(|mutant| (mutant["id"].clone(), mutant["tests"]["status"].clone()))
            .collect::<Vec<_>>()
    };
    for python in [VERSIONS[0], VERSIONS[4], "full"] {
        let other = Project::new(&[("m.py", TRICKY), ("test_m.py", TRICKY_TESTS)]).on(python);
        assert_eq!(statuses(&other.mutate("")), statuses(&ran), "on {python}");
    }
}

#[test]
fn the_same_seed_gives_the_same_verdicts_whatever_the_jobs() {
    let document =
        |jobs| Project::new(&[("m.py", TRICKY), ("test_m.py", TRICKY_TESTS)]).on("full").mutate(jobs).out;
    assert_eq!(document("--jobs 1"), document("--jobs 4"));
}

#[test]
fn newer_syntax_is_mutated() {
    let source = "type N = int | None\ndef f[T: int](x: T):\n    match x:\n        case 1 if x > 0:\n            return f\"{f\"{x + 2}\"}\"\n        case _:\n            return 7\n";
    let tests = "import m, unittest\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertEqual(m.f(1), '3')\n";
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("3.13");
    let ran = project.mutate("");
    ran.tests_say(&[
        ("case 1 if x <= 0:", "killed"),
        ("return f\"{f\"{x - 2}\"}\"", "killed"),
        ("return 0", "no_coverage"),
    ]);
    project.agrees_with_plain_runs(&ran, &UNITTEST);
}

#[test]
fn offsets_are_those_of_the_file_as_it_is_stored() {
    let body = "É = 'é'; N = 1 + 2\ndef f(é):\n\treturn 'ü' if é else 'ß'";
    let latin: Vec<u8> = format!("# coding: latin-1\n{body}").chars().map(|letter| letter as u8).collect();
    let tests = "import m, unittest\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertEqual((m.N, m.f(1)), (3, 'ü'))\n";
    let mut ids = BTreeSet::new();
    for bytes in [body.into(), format!("\u{feff}{}\r\n", body.replace('\n', "\r\n")).into_bytes(), latin] {
        let project = Project::new(&[("test_m.py", tests)]);
        project.write("m.py", bytes);
        let ran = project.mutate("");
        project.agrees_with_plain_runs(&ran, &UNITTEST);
        ids.insert(ran.mutants().iter().map(|mutant| mutant["id"].to_string()).collect::<Vec<_>>());
    }
    assert_eq!(ids.len(), 1);
}

#[test]
fn ids_are_distinct_and_survive_edits_elsewhere() {
    let ids = |source: &str| {
        let ran = mutants_of(source, "--only f");
        ran.mutants()
            .iter()
            .map(|mutant| (mutant["id"].to_string(), mutant["held_out"] == true))
            .collect::<Vec<_>>()
    };
    let before = ids("def f(x):\n    x.add(1 + 1)\n    x.add(1 + 1)\n    return x\n");
    assert_eq!(
        before,
        ids(
            "def g():\n    return 1 + 1\n\ndef f(x):\n    # Twice.\n    x.add(1+1)\n    x.add(\n        1 + 1\n    )\n    return x\n"
        )
    );
    assert_eq!(BTreeSet::from_iter(before.iter().map(|(id, _)| id)).len(), before.len());
    // A statement is held out as a whole.
    assert!(
        before[..6].iter().all(|(_, held_out)| *held_out == before[0].1)
            && before.iter().any(|(_, held_out)| *held_out)
    );
}

#[test]
fn a_file_that_cannot_be_used_costs_only_its_own_mutants() {
    let project = Project::new(&[
        ("m.py", "def f():\n    return 2\n"),
        ("broken.py", "def f(:\n"),
        ("newer.py", "def f(x):\n    match x:\n        case _:\n            return 5\n"),
        ("deep.py", &format!("X = {}\n", ["x"; 150].join(" + "))),
        ("test_m.py", "import m\ndef test_f():\n    assert m.f() == 2\n"),
    ])
    .on("3.9");
    let ran = project.mutate("").says(&["broken.py"]);
    assert_eq!(ran.json["mutation"]["scores"]["tests"]["killed"], 3);
    assert_eq!(ran.json["mutation"]["scores"]["tests"]["error"], 3);
    assert_eq!(ran.json["mutation"]["left_out"]["too_deep"], 89);
}
