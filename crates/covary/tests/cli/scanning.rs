use crate::support::{Project, VERSIONS};

const SOURCE: &str = r#""""A docstring first."""
from __future__ import annotations
import abc, asyncio, functools
from typing import overload

def traced(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs): return function(*args, **kwargs)
    return wrapper
@traced
def decorated(x: int | None, /, *, flag: bool = False): return f"{(y := x)!r:>{3}}"
@functools.lru_cache(maxsize=None)
def cached(x: int): return x
@overload
def overloaded(x: int) -> int: ...
@overload
def overloaded(x: str) -> str: ...
def overloaded(x): return x
def counts(n: int):
    yield n
    return "done"
def endless(n: int):
    while True: yield n
async def later(n: int):
    await asyncio.sleep(0)
    return 2 * n
async def stream(n: int):
    yield n
TABLE = [cached(n) for n in range(3)]
def uses_import_time(n: int, table=TABLE): return table[n % 3]
class Meta(abc.ABCMeta): pass
class Shape(metaclass=Meta):
    @abc.abstractmethod
    def area(self): ...
    def double(self): return 2 * self.area()
class Square(Shape):
    def __init__(self, side: float): self._side = side
    def area(self): return self._side ** 2
    @property
    def side(self): return self._side
    @side.setter
    def side(self, value): self._side = value
    @functools.cached_property
    def perimeter(self): return 4 * self._side
    @classmethod
    def unit(cls): return cls(1.0)
    @staticmethod
    def fits(a: float, b: float): return a <= b
    def __lt__(self, other): return self._side < other._side
    def __rmul__(self, k): return Square(k * self._side)
    def _helper(self): return 1
"#;

#[test]
fn functions_methods_properties_and_operators_are_found_and_called_on_every_python() {
    let functions = [
        "decorated",
        "cached",
        "overloaded",
        "counts",
        "endless",
        "later",
        "stream",
        "uses_import_time",
        "Shape.double",
    ]
    .map(|name| format!("m.{name}"));
    let members = ["__init__", "area", "side", "perimeter", "unit", "fits", "__lt__", "__rmul__", "_helper"]
        .map(|name| format!("m.Square.{name}"));
    for version in VERSIONS {
        let ran = Project::new(&[("m.py", SOURCE)]).on(version).run("scan --json").exits(0);
        ran.can_call(&functions.iter().chain(&members).map(String::as_str).collect::<Vec<_>>());
        ran.cannot_call("m.Shape.area", "abstract");
        assert_eq!(ran.ids().len(), functions.len() + members.len() + 2);
        let overloaded = ran.target("m.overloaded");
        assert_eq!(
            (&overloaded["file"], &overloaded["line"], &overloaded["language"]),
            (&"m.py".into(), &18.into(), &"python".into())
        );
    }
}

#[test]
fn generators_and_coroutines_give_their_values() {
    let laws = [
        "counts(n) == ([n], 'done')",
        "later(n) == 2 * n",
        "stream(n) == [n]",
        "uses_import_time(n + 3) == uses_import_time(n)",
    ];
    let ran = Project::with_laws(SOURCE, &[&laws[..], &["endless(n + 1) == endless(n)"]].concat())
        .run("check --json --trials 40")
        .exits(3);
    ran.admits(&laws);
    assert!(
        ran.relation("endless(n + 1) == endless(n)")["reason"].as_str().unwrap().contains("too long to list")
    );
}

#[test]
fn the_newest_syntax_is_read() {
    let source = "type Pair = tuple[int, int]\ndef pick[T: int](x: T, pair: Pair):\n    match pair:\n        case (0, _): return x\n        case _: return f'{pair[0]:{'>'}3}'\n";
    Project::new(&[("m.py", source)]).on("3.13").run("scan --json").exits(0).can_call(&["m.pick"]);
    Project::new(&[("m.py", source)])
        .on("3.9")
        .run("scan --json")
        .exits(0)
        .cannot_call("m.pick", "SyntaxError");
}

#[test]
fn public_follows_pythons_conventions() {
    let two = "def shown(x: int): return x\ndef hidden(x: int): return x\n";
    let project = Project::new(&[
        ("pkg/__init__.py", "from ._impl import shown\n"),
        ("pkg/_impl.py", two),
        ("pkg/listed.py", &format!("__all__ = ['shown']\n{two}def _own(): pass\n")),
    ]);
    let ran = project.run("scan --json").exits(0);
    let public: Vec<_> = ran.ids().into_iter().filter(|id| ran.target(id)["public"] == true).collect();
    assert_eq!(public, ["pkg._impl.shown", "pkg.listed.shown"]);
    assert_eq!(project.run("scan --json --only pkg/listed.py --only *impl.h*").exits(0).ids().len(), 4);
    project
        .run("scan")
        .exits(0)
        .says(&["pkg._impl.hidden (private)", "5 targets, 2 of them public; 2 of those can be called."]);
}

#[test]
fn an_empty_folder_concludes_nothing() {
    Project::new(&[]).run("run").exits(3).says(&["found no Python function"]);
}
