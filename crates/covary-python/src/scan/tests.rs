use covary_core::law::write_type;

use crate::testing::{check, scanned};

const PRELUDE: &str =
    "from typing import *\nimport enum\nclass Tone(enum.Enum):\n    A = 1\nRow = list[float]\n";

#[test]
fn hints_become_types() {
    let table = [
        ("int", "int"),
        ("'str'", "str"),
        ("Optional[int]", "int | None"),
        ("Union[int, str]", "int | str"),
        ("List[Tuple[int, bool]]", "list[tuple[int, bool]]"),
        ("Sequence[float]", "list[float]"),
        ("Mapping[str, set[int]]", "dict[str, set[int]]"),
        ("Literal['a', 'b']", "Literal['a', 'b']"),
        ("Annotated[int, 'note']", "int"),
        ("list[Row]", "list[list[float]]"),
        ("Tone", "Tone"),
        ("Any", "?"),
    ];
    check(&table, |hint| {
        let (.., catalog) = scanned(&format!("{PRELUDE}def f(x: {hint}): return x\n"));
        write_type(&catalog.targets[catalog.function("m.f").unwrap()].params[0].ty, &|path| {
            catalog.name_in("m", path)
        })
    });
}

#[test]
fn definitions_become_targets() {
    let table = [
        ("def f(a, b=1, *c, d): pass", "m.f Function (a, b?, c?, d)"),
        ("def _f(): pass", "m._f Function private ()"),
        ("def f():\n    def inner(): pass", "m.f Function ()"),
        ("if True:\n    def f(a): pass", "m.f Function (a)"),
        ("class C:\n    def __init__(self, a): pass", "m.C.__init__ Constructor (a)"),
        ("class C:\n    @property\n    def size(self): return 1", "m.C.size Property (self)"),
        ("class C:\n    @staticmethod\n    def of(a): pass", "m.C.of Function (a)"),
        ("class C:\n    def __add__(self, other): pass", "m.C.__add__ Operator(Add) (self, other)"),
        ("class C:\n    def add(self, a): self.total = a", "m.C.add Method mutates (self, a)"),
        ("def f(:", ""),
    ];
    check(&table, |source| {
        let (.., catalog) = scanned(source);
        let lines = catalog.targets.iter().filter(|target| !target.implicit).map(|target| {
            let params = target
                .params
                .iter()
                .map(|param| format!("{}{}", param.name, if param.optional { "?" } else { "" }));
            let private = if target.public { "" } else { " private" };
            let mutates = if target.mutates { " mutates" } else { "" };
            format!(
                "{} {:?}{private}{mutates} ({})",
                target.id,
                target.kind,
                params.collect::<Vec<_>>().join(", ")
            )
        });
        lines.collect::<Vec<_>>().join("; ")
    });
}
