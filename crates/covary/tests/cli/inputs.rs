use crate::support::Project;

#[test]
fn inputs_are_made_for_every_kind_of_type() {
    let source = r#"
from __future__ import annotations
import datetime as dt, enum
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple, Optional, Sequence, TypedDict, TypeVar
T = TypeVar("T")
Amount = Optional[Decimal]
class Colour(enum.Enum):
    RED = 1
    BLUE = 2
@dataclass
class Line:
    price: Decimal
    colour: Colour = Colour.RED
    tags: list[str] = field(default_factory=list)
class Pair(NamedTuple):
    left: int
    right: int
class Row(TypedDict):
    name: str
    age: int
class Tree:
    def __init__(self, value: int, child: Tree | None = None):
        self.value = value
def kind(x: T): return type(x).__name__
def decimal(x: Amount): return x is None or type(x) is Decimal
def fraction(x: Fraction): return type(x) is Fraction
def dates(a: dt.date, b: dt.datetime, c: dt.timedelta): return (type(a), type(b), type(c)) == (dt.date, dt.datetime, dt.timedelta)
def line(x: Line): return type(x.price) is Decimal and x.colour in Colour
def shapes(a: Pair, b: Row, c: Tree, d: Literal["x", "y"]): return a.left + b["age"] + c.value is not None and d in "xy"
def data(a: bytes, b: Sequence[tuple[int, str]], c: frozenset[int], *rest: float): return type(a) is bytes and all(type(x) is float for x in rest)
def is_small(n: int): return abs(n) < 2 ** 64
"#;
    let laws = [
        "decimal(x) == True",
        "fraction(x) == True",
        "dates(a, b, c) == True",
        "line(x) == True",
        "shapes(a, b, c, d) == True",
        "data(a, b, c, *rest) == True",
        "kind(x) != ''",
    ];
    let project = Project::with_laws(source, &[&laws[..], &["is_small(n) == True"]].concat()).on("3.9");
    let ran = project.run("check --json --trials 200").exits(1);
    ran.admits(&laws);
    assert_eq!(
        ran.relation("is_small(n) == True")["counterexample"]["inputs"]["n"]["expr"],
        "18446744073709551616"
    );
}

#[test]
fn laws_compute_with_decimals_fractions_and_dates() {
    let source = "import datetime as dt\nfrom decimal import Decimal\nfrom fractions import Fraction\ndef vat(net: Decimal): return net * Decimal('0.2')\ndef half(x: Fraction): return x / 2\ndef nights(start: dt.date, end: dt.date): return (end - start).days\n";
    let project = Project::new(&[("m.py", source)]);
    project.discover().admits(&[
        "vat(k * net) == k * vat(net)",
        "half(k * x) == k * half(x)",
        "nights(start + d, end + d) == nights(start, end)",
    ]);
    project.run("check --seed 3 --trials 100").exits(0);
}

#[test]
fn numpy_arrays_are_inputs_and_results() {
    let source = "import numpy as np\ndef centre(xs: np.ndarray): return xs - xs.mean()\ndef trace(m: np.ndarray): return np.trace(m)\ndef spread(values): return np.std(values)\n";
    let project = Project::new(&[("m.py", source)]).on("full");
    project.discover().admits(&[
        "centre(xs + d) == centre(xs)",
        "trace(transpose(m)) == trace(m)",
        "spread(shuffled(values)) == spread(values)",
    ]);
    project.run("check --seed 3 --trials 100").exits(0);
    Project::with_laws("import numpy as np\ndef f(v: np.ndarray): return 2 * v\n", &["f(abs(v)) >= f(v)"])
        .on("full")
        .run("check")
        .exits(0);
}

#[test]
fn with_no_tests_and_no_hints_types_are_found_by_probing() {
    let source = r#"
def a(p): return p.strip().title()
def b(p): return max(p) - min(p)
def c(p, q): return p["w"] * p["h"] * q
def d(p, q): return p[q:] + p[:q]
def e(p): return p.year
def f(p):
    if p not in ("left", "right"): raise ValueError(p)
    return p[0]
def g(p): return p(1, 2) + 1
def h(p: type): return p
"#;
    let ran = Project::new(&[("m.py", source)]).run("scan --json").exits(0);
    ran.can_call(&["m.a", "m.b", "m.c", "m.d", "m.e", "m.f", "m.g", "m.h"]);
}

#[test]
fn an_integer_that_sizes_the_work_is_kept_small() {
    let source = "def pad(text: str, width: int): return text.ljust(width)\ndef triangle(n: int):\n    total = 0\n    for i in range(n + 1): total += i\n    return total\n";
    let laws = ["len(pad(text, width + 1)) >= len(pad(text, width))", "triangle(n + 1) >= triangle(n)"];
    Project::with_laws(source, &laws)
        .run("check --json")
        .exits(0)
        .says(&["probing chose these inputs: width: int(min=-1000, max=1000)"])
        .admits(&laws);

    let project = Project::new(&[("m.py", source)]);
    assert!(project.discover().section("targets").iter().all(|target| target["by_clock"].is_null()));
    assert!(
        project
            .read("covary-relations/m.toml")
            .contains("width = { type = \"int\", min = -1000, max = 1000 }")
    );
}

#[test]
fn thresholds_are_tried_from_both_sides() {
    let source = "LIMIT = 24 * 3600\ndef a(x: float): return 0.3745 < x < 0.3755 or x == 0.375\ndef b(n: int): return n == LIMIT + 1\ndef c(s: str): return len(s) > 300\ndef d(xs: list[int]): return len(xs) >= 90\nCUT = 255\ndef e(s: str): return s[:CUT] != s\n";
    let laws = ["a(x) == False", "b(n) == False", "c(s) == False", "d(xs) == False", "e(s) == False"];
    let ran = Project::with_laws(source, &laws).run("check --json").exits(1);
    laws.iter().for_each(|law| assert_eq!(ran.relation(law)["status"], "violated", "{law}"));
}

#[test]
fn a_given_can_narrow_by_range_choices_pattern_or_data_file() {
    let source = "def f(x): return x\ndef g(n: int): return n\n";
    let relations = r#"
[[relation]]
law = "f(x) in ['a', 2]"
given = { x = { choices = ["a", 2] } }
[[relation]]
law = "len(f(x)) == 5"
given = { x = { type = "str", pattern = '\d{2}-[a-z]{2}' } }
[[relation]]
law = "f(x).upper() in ['ADA', 'BOB']"
given = { x = { file = "names.txt" } }
[[relation]]
law = "g(n) <= 9"
given = { n = { max = 9 } }
"#;
    let project = Project::with_relations(source, relations);
    project.write("names.txt", "\u{feff}Ada\r\n\r\nBob");
    assert_eq!(project.run("check --json").exits(0).section("relations").len(), 4);
}

#[test]
fn a_parameter_that_takes_a_function_gets_built_in_ones() {
    let project = Project::new(&[("m.py", "def apply(func, xs: list[int]): return [func(x) for x in xs]\n")]);
    project.discover().admits(&["apply(func, more + xs) == apply(func, more) + apply(func, xs)"]);
    project.run("check --seed 3 --trials 100").exits(0);
}
