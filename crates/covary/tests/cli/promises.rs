//! Suspects that rest on what code promises, and on errors that nothing raises on purpose.

use covary_core::infer::promise_names;
use serde_json::Value as Json;

use crate::support::{Project, Ran};

fn suspects(ran: &Ran) -> Vec<&Json> {
    ran.section("candidates").iter().filter(|own| own["status"] == "suspect").collect()
}

/// The evidence and the target of each.
fn found(ran: &Ran) -> Vec<String> {
    let text =
        |own: &Json| format!("{} {}", own["evidence"].as_str().unwrap(), own["target"].as_str().unwrap());
    let mut all: Vec<String> = suspects(ran).into_iter().map(text).collect();
    all.sort();
    all
}

#[test]
fn each_promise_is_broken_by_some_code_and_is_then_a_suspect() {
    let project = Project::new(&[
        ("protocols.py", include_str!("../fixtures/promises/protocols.py")),
        ("holders.py", include_str!("../fixtures/promises/holders.py")),
        ("stated.py", include_str!("../fixtures/promises/stated.py")),
    ]);
    let ran = project.run("discover --json").exits(0);
    ran.fits_schema();
    let is_shown = |own: &&Json| {
        own["status"] == "suspect"
            || own["reason"].as_str().is_some_and(|why| why.starts_with("it shows the same fault"))
    };
    let in_rust = Project::rust(&[("src/lib.rs", include_str!("../fixtures/promises/contracts.rs.txt"))])
        .run("discover --json")
        .exits(0);
    let candidates = ran.section("candidates").iter().chain(in_rust.section("candidates"));
    let broken: Vec<&Json> = candidates.filter(is_shown).map(|own| &own["name"]).collect();
    let missed: Vec<&str> =
        promise_names().into_iter().filter(|name| !broken.iter().any(|own| own == name)).collect();
    assert!(missed.is_empty(), "{missed:#?}");
    let saved = project.read("covary-relations/stated.toml");
    assert!(!saved.contains("weighted_mean(shuffled(values), weights)"), "{saved}");
    assert!(saved.rfind("[[relation]]") < saved.find("[inputs"), "{saved}");
    project.run("check").exits(0);
}

#[test]
fn code_that_keeps_its_promises_is_no_suspect() {
    let source = r#"
import random
from collections.abc import MutableMapping
from dataclasses import dataclass
class Table(MutableMapping):
    def __init__(self): self._data = {}
    def __getitem__(self, key: str): return self._data[key]
    def __setitem__(self, key: str, value: int): self._data[key] = value
    def __delitem__(self, key: str): del self._data[key]
    def __iter__(self): return iter(self._data)
    def __len__(self): return len(self._data)
class Recent(Table):
    """A cache of the last two keys."""
    def __setitem__(self, key: str, value: int): self._data = {**dict(list(self._data.items())[-1:]), key: value}
class Token:
    def __init__(self): self.n = random.random()
    def __eq__(self, other): return self.n == other.n
    def __lt__(self, other): return self.n < other.n
class Part:
    def __init__(self, n: int): self.n = n
class Whole:
    def __init__(self, part: Part): self.part = part
    def __eq__(self, other: "Whole"): return self.part == other.part
class Codec:
    def __init__(self, n: int, template: str = "{}"): self.n, self.template = n, template
    def text(self): return self.template.format(self.n)
def rank(xs: list[int], stable: bool = False):
    """The result is not in sorted order. If stable is true, it is idempotent."""
    return xs[1:]
def rate(code: str): return {"a": 1, "b": 2}[code]
def number(text: str): return int(text)
"#;
    assert_eq!(found(&Project::new(&[("m.py", source)]).run("discover --json").exits(0)), [""; 0]);
}

const ACCIDENTS: &str = r#"
class FormatError(Exception):
    pass
def always(n: int):
    if n is None: total = 0
    return total + n
def pair(text: str):
    if "=" not in text: raise FormatError(text)
    key, _, value = text.partition("=")
    return key, int(value)
def _initials(text):
    for word in text.split(" "): yield word[0]
def initials(text: str): return _initials(text)
def monogram(text: str): return "".join(_initials(text)).upper()
def sign(n: int) -> str:
    if n > 0: return "+"
    if n < 0: return "-"
def columns(rows, width=None):
    if width: width = [width] * len(rows[0])
    return len(rows), width
def middle(xs: list[int]):
    """Raises IndexError for no values."""
    return xs[len(xs) // 2]
"#;
const CALLS: &str = "import m\ndef test():\n    m.pair('a=1'), m.columns([[1, 2]]), m.columns([[3]], width=4), list(m.initials('a b'))\n";

#[test]
fn an_accident_is_a_suspect_and_no_refusal() {
    let project = Project::new(&[("m.py", ACCIDENTS), ("test_m.py", CALLS)]);
    let ran = project.run("discover --json").exits(0);
    let expected = [
        "crash m.columns",
        "crash m.initials",
        "hint m.sign",
        "internal_error m.always",
        "leaked_error m.pair",
    ];
    assert_eq!(found(&ran), expected);
    assert_eq!(suspects(&ran)[0]["target"], "m.always");
    for suspect in suspects(&ran).into_iter().filter(|own| own["evidence"] != "hint") {
        assert!(
            !project.passes(None, &["-c", suspect["counterexample"]["paste"].as_str().unwrap()]),
            "{suspect}"
        );
    }
    let saved = project.read("covary-relations/m.toml");
    let inputs =
        |name: &str| saved.split("\n\n").find(|own| own.starts_with(&format!("[inputs.{name}]"))).unwrap();
    assert!(
        inputs("monogram").contains(r#"crashes = ["IndexError"]"#) && !inputs("monogram").contains("refuses"),
        "{saved}"
    );
    assert!(inputs("middle").contains("IndexError") && !inputs("middle").contains("crashes"), "{saved}");
    project.run("check").exits(0);

    // They stay until they are mended or retired, whatever input shows them next.
    project.write("m.py", format!("{ACCIDENTS}\nLATER = 1\n"));
    assert_eq!(found(&project.run("discover --json --seed 5").exits(0)), expected);
    let saved = project.read("covary-relations/m.toml");
    project.write(
        "covary-relations/m.toml",
        format!("{saved}\n[[relation]]\nlaw = \"accepts(pair('q=zz'))\"\nignore = \"meant\"\n"),
    );
    assert_eq!(found(&project.run("discover --json").exits(0)), expected[..4]);
}

#[test]
fn a_law_that_steps_round_a_suspect_is_not_saved() {
    let source = "def encode(n: int): return f'n{abs(n)}'\ndef decode(text: str): return int(text[1:])\n";
    let project = Project::new(&[("m.py", source)]);
    let ran = project.run("discover --json").exits(0);
    assert_eq!(found(&ran), ["inverse m.encode"]);
    assert!(ran.section("relations").iter().all(|own| own["law"] != "decode(encode(n)) == n"));
}

#[test]
fn a_decoder_learns_its_inputs_from_its_encoder_where_those_of_the_tests_are_withheld() {
    let source = r#"
import base64
def encode_pair(pair: tuple[str, int]): return base64.b64encode(f"{pair[0]}:{pair[1]}".encode()).decode()
def decode_pair(text: str):
    name, number = base64.b64decode(text).decode().split(":", 1)
    return name, int(number)
"#;
    let test = "from m import *\ndef test(): assert decode_pair(encode_pair(('acme', 40))) == ('acme', 40)\n";
    let ran = Project::new(&[("m.py", source), ("test_m.py", test)]).run("discover --json").exits(0);
    assert_eq!(found(&ran), ["inverse m.encode_pair"]);
}

#[test]
fn an_endless_loop_and_an_overlooked_case_are_suspects() {
    let source = r#"
def unquote(text: str):
    while "%" in text: text = text.replace("%20", " ")
    return text
def version(text: str):
    major, minor = (text + ".0").split(".")
    return major, minor
def _cell(text): return float(text) if text[:1] == "7" and "x" in text else text
def show(text: str): return str(_cell(text)) + ""
def slow(n: int): return n if n < 2 else slow(n - 1) + slow(n - 2)
"#;
    let test = "import m\ndef test(): m.unquote('a%20b'), m.version('1'), m.show('7')\n";
    let ran = Project::new(&[("m.py", source), ("test_m.py", test)]).run("discover --json").exits(0);
    let accidents = Vec::from_iter(found(&ran).into_iter().filter(|own| !own.starts_with("pattern")));
    assert_eq!(accidents, ["crash m.show", "crash m.version", "endless m.unquote"]);
}

#[test]
fn the_misuse_of_a_helper_or_of_an_object_is_no_suspect() {
    let inner = r#"
def first(xs: list[int]): return xs[0]
class Job:
    def __init__(self, n: int): self.n = n
    def load(self): self.rows = [self.n]
    def count(self): return len(self.rows)
def pick(xs: list[int], at: int): return xs[at] + 1
"#;
    let package = "from .inner import Job, pick\nfrom . import inner\ndef head(xs: list[int]): return inner.first(xs) if xs else 0\n";
    let test = "import p\ndef test():\n    job = p.Job(1)\n    job.load(), job.count(), p.head([1]), p.pick([1], 0)\n";
    let project = Project::new(&[("p/__init__.py", package), ("p/inner.py", inner), ("test_p.py", test)]);
    assert_eq!(found(&project.run("discover --json").exits(0)), [""; 0]);
}

#[test]
fn a_law_about_an_idle_or_an_echoed_argument_is_not_saved() {
    let source =
        "def line(x: float, y: float): return {'x': x, 'y': y, 'slope': x / (1 + y * y), 'height': y ** 3}\n";
    let ran = Project::new(&[("m.py", source)]).run("discover --json").exits(0);
    let laws = Vec::from_iter(ran.section("relations").iter().map(|own| own["law"].as_str().unwrap()));
    assert!(
        !laws.is_empty() && laws.iter().all(|law| !law.contains(")['x'] ") && !law.contains(")['y'] ")),
        "{laws:?}"
    );
}

#[test]
fn in_rust_a_panic_that_the_docs_do_not_name_is_a_suspect() {
    let source = r#"
/// ```
/// m::kilos("12k");
/// ```
pub fn kilos(text: &str) -> Option<u64> { Some(text.strip_suffix('k')?.parse::<u64>().ok()? * 1000) }
pub fn next_id(id: u64) -> Result<u64, String> { Ok(id + 1) }
pub fn tail(text: &str) -> String { if text.is_empty() { String::new() } else { text[1..].into() } }
/// # Panics
/// If the text is empty.
pub fn head(text: &str) -> char { text.chars().next().unwrap() }
pub fn kib(n: u64) -> u64 { n * 1024 }
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size(pub u64);
impl std::ops::Sub for Size { type Output = Size; fn sub(self, other: Size) -> Size { Size(self.0 - other.0) } }
impl std::ops::Sub<u64> for Size { type Output = Size; fn sub(self, n: u64) -> Size { Size(self.0 - n) } }
impl Size {
    pub fn checked_mul(self, k: u64) -> Option<Size> { self.0.checked_mul(k).map(Size) }
    pub fn checked_div(self, k: u64) -> Option<Size> { self.0.checked_div(k).map(Size) }
}
pub fn safe(id: u64) -> Option<u64> { id.checked_add(1) }
"#;
    let project = Project::rust(&[("src/lib.rs", source)]);
    let ran = project.run("discover --json").exits(0);
    let accidents = Vec::from_iter(found(&ran).into_iter().filter(|own| !own.starts_with("pattern")));
    assert_eq!(accidents, ["crash m.tail", "leaked_error m.kilos", "leaked_error m.next_id"]);
    ran.says(&["m::next_id(18446744073709551615)", "src/lib.rs:5"]);
    project.run("check").exits(0);
}

#[test]
fn an_exception_that_was_given_no_argument_is_no_suspect() {
    let source = "class Missing(Exception):\n    def __str__(self): return f'no item {self.args[0]}'\n";
    let tests = "from m import Missing\ndef test(): assert str(Missing(3)) == 'no item 3'\n";
    let ran = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("full").discover();
    ran.can_call(&["m.Missing.__str__"]);
    assert_eq!(found(&ran), [""; 0]);
}

#[test]
fn what_the_caller_asked_for_is_no_suspect() {
    let source = "\
from dataclasses import dataclass
from decimal import Decimal
@dataclass(frozen=True)
class Money:
    amount: Decimal
    def __mul__(self, k: Decimal) -> 'Money': return Money(self.amount * k)
    def __truediv__(self, k: Decimal) -> 'Money': return Money(self.amount / k)
class Query:
    def __init__(self, key: str): self.key = key
    def __eq__(self, other: object) -> 'Query': return Query(f'{self.key} == {other}')
    def __hash__(self) -> int: return hash(self.key)
def parse_pair(text: str) -> 'str | None': return text if text in ('a=1', 'b=2') else None
def words(text: str, hyphens: bool = True) -> list[str]: return (text.replace('-', ' ') if hyphens else text).split()
";
    let script = "def tag(name: str) -> str: return name.split('-')[1] if name else ''\n";
    let ran = Project::new(&[("m.py", source), ("check-release.py", script)]).discover();
    ran.can_call(&[
        "m.Money.__truediv__",
        "m.Query.__hash__",
        "m.parse_pair",
        "m.words",
        "check-release.tag",
    ]);
    assert_eq!(found(&ran), [""; 0]);
}

#[test]
fn ties_under_a_key_and_second_names_are_no_suspects_but_lost_text_is() {
    let names = Vec::from_iter((0..36).map(|level| format!("'shade{level}'"))).join(", ");
    let source = format!(
        "\
from typing import Literal
def sort_names(names: list[str], key=str.lower, reverse: bool = False) -> list[str]:
    'Returns the sorted names.'
    return sorted(names, key=key, reverse=reverse)
NAMES = [{names}]
def name_to_level(name: Literal[{names}, 'navy']) -> int:
    return NAMES.index(name.replace('navy', 'shade12'))
def level_to_name(level: int) -> str:
    if not 0 <= level < len(NAMES):
        raise ValueError(level)
    return NAMES[level]
def text_to_letters(text: str) -> list[str]: return list(text.replace('ß', 'ss'))
def letters_to_text(letters: list[str]) -> str: return ''.join(letters)
"
    );
    let ran = Project::new(&[("m.py", &source)]).discover();
    ran.can_call(&["m.sort_names", "m.name_to_level"]);
    assert_eq!(found(&ran), ["inverse m.text_to_letters"]);
}
