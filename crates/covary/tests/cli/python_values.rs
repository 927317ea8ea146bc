//! The values of applications: what hints allow, and what tests pass.

use crate::support::{Project, copy, repository};

#[test]
fn hints_are_read_as_the_interpreter_resolves_them() {
    let source = r#"
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Callable, NotRequired, Optional, Protocol, TypedDict, Union
import attrs
from pydantic import AwareDatetime, BaseModel, Field, conint

class Parcel(BaseModel):
    code: Annotated[str, Field(pattern=r"^[A-Z]{2}\d{4}$")]
    grams: int = Field(alias="weightGrams", gt=0)
    origin: conint(ge=40, le=50) = Field(alias="from")
    fee: Annotated[Decimal, Field(ge=0, decimal_places=2)]
@attrs.define
class Dial:
    _level: int = attrs.field(validator=[attrs.validators.ge(900), attrs.validators.le(990)])
class Options(TypedDict):
    size: int
    label: NotRequired[str]
class Weighed(Protocol):
    def weight(self) -> int: ...
class Stone:
    def __init__(self, size: int): self.size = size
    def weight(self): return self.size
Json = Union[None, bool, int, float, str, list["Json"], dict[str, "Json"]]
Tree = Union[int, tuple["Tree", "Tree"]]

def cost(parcel: Parcel): return parcel.grams + parcel.origin
def level(dial: Dial): return dial._level
def size(options: Options): return options["size"] + len(options.get("label", ""))
def heavy(thing: Weighed): return thing.weight() > 3
def depth(document: Json):
    inner = document.values() if isinstance(document, dict) else document if isinstance(document, list) else None
    return 0 if inner is None else 1 + max(map(depth, inner), default=0)
def leaves(tree: Tree): return 1 if isinstance(tree, int) else leaves(tree[0]) + leaves(tree[1])
def fold(step: Callable[[int, int], int], n: int): return step(n, n) + 1
def length(file: Path): return len(file.read_text())
def hour(moment: AwareDatetime): return moment.utcoffset().total_seconds()
def strict(moment: datetime):
    if moment.tzinfo is None: raise ValueError("aware only")
    return moment.hour
def double(x: Annotated[Optional[int], Field(ge=0)]): return 2 * (x or 0)
def fees(**named: int): return sum(named.values()) / len(named)
"#;
    let laws = [
        "double(x) >= 0",
        "cost(put(parcel, 'grams', parcel.grams + 1)) == cost(parcel) + 1",
        "level(dial) >= 900",
        "depth([document]) == depth(document) + 1",
        "leaves((tree, tree)) == 2 * leaves(tree)",
        "fees(**scale(named, 2)) == 2 * fees(**named)",
    ];
    let project = Project::with_laws(source, &laws[..5]).on("full");
    let names = "cost level size heavy depth leaves fold length hour strict double fees".split(' ');
    let ids = Vec::from_iter(names.map(|name| format!("m.{name}")));
    project.run("scan --json").exits(0).can_call(&Vec::from_iter(ids.iter().map(String::as_str)));
    let more = format!("[[relation]]\nlaw = \"{}\"\nwhen = \"len(named) > 0\"\n", laws[5]);
    project.write("covary-relations/m.toml", project.read("covary-relations/m.toml") + &more);
    project.run("check --json --trials 100").exits(0).admits(&laws);
    assert!(!project.files().iter().any(|path| path.ends_with(".txt")));
}

#[test]
fn whatever_a_test_passed_is_passed_again_and_varied() {
    let source = r#"
class Ledger:
    def __init__(self, owner): self.owner, self.rows = owner, []
    def add(self, amount): self.rows.append(amount)
class Token:
    __slots__ = ("kind",)
    def __init__(self, lock): raise TypeError("use parse")
def last(ledger): return ledger.rows[2]
def kind(token): return token.kind.upper()
def hosts(network): return network.num_addresses
def commonest(counts): return counts.most_common(1)[0][1]
def apply(function): return function("a", "b", "c") + "!"
def header(file): return file.read_text().split(";")[2]
"#;
    let tests = r#"
import collections, ipaddress
from m import *
def test_all(tmp_path):
    ledger = Ledger("ann")
    for amount in (5, 6, 7): ledger.add(amount)
    token = Token.__new__(Token)
    token.kind = "word"
    (tmp_path / "in.csv").write_text("x;y;z")
    assert last(ledger) and kind(token) and hosts(ipaddress.ip_network("10.1.0.0/24"))
    assert commonest(collections.Counter("aab")) and apply(lambda a, b, c: c + a) and header(tmp_path / "in.csv")
"#;
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("full");
    project.run("scan --json").exits(0).can_call(&[
        "m.last",
        "m.kind",
        "m.hosts",
        "m.commonest",
        "m.apply",
        "m.header",
    ]);
    let relations = r#"module = "m"
[[relation]]
law = "hosts(network) == 256"
given = { network = "Like[ipaddress.IPv4Network('10.1.0.0/24')]" }
"#;
    project.write("covary-relations/m.toml", relations);
    project.run("check").exits(1).says(&["hosts(ipaddress.IPv4Network('"]);
}

#[test]
fn decimals_have_any_scale_and_may_have_bounds() {
    let source = "from decimal import Decimal\ndef cents(x: Decimal): return x.quantize(Decimal('0.01'))\n";
    Project::with_laws(source, &["cents(x) == x"]).run("check").exits(1);
    let bounded = "[[relation]]\nlaw = \"cents(x) == abs(x)\"\ngiven = { x = { min = 0, places = 2 } }\n";
    Project::with_relations(source, bounded).run("check").exits(0);
}

#[test]
fn moments_meet_changes_of_offset() {
    let source = r#"
from datetime import datetime, timedelta
def day_later(t: datetime):
    if t.tzinfo is None: raise ValueError("aware only")
    return t + timedelta(hours=24)
"#;
    let law = "day_later(t).timestamp() == t.timestamp() + 86400";
    Project::with_laws(source, &[law]).run("check").exits(1).says(&["tzinfo=ZoneInfo('"]);
}

#[test]
fn objects_come_in_the_states_that_their_methods_reach_and_survivors_get_short_sequences() {
    let source = r#"
class Recent:
    def __init__(self): self._keys = []
    def __setitem__(self, key: int, value: int): self._touch(key)
    def _touch(self, key):
        if key in self._keys: self._keys.remove(key)
        self._keys.append(key)
    def popitem(self):
        if not self._keys: raise KeyError("it is empty")
        return self._keys.pop(0)
"#;
    let tests = "from m import Recent\ndef test_one():\n    own = Recent()\n    own[1] = 2\n    assert own.popitem() == 1\n";
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]);
    project.run("scan --json --no-tests").exits(0).can_call(&["m.Recent.popitem"]);
    let ran = project.run("mutate --json").exits(0);
    let assertions = |line: u32| {
        let own = ran.section("mutants").iter().filter(move |mutant| mutant["line"] == line);
        Vec::from_iter(own.filter_map(|mutant| mutant["distinguishing_input"]["assertion"].as_str()))
    };
    assert!(
        assertions(6).iter().any(|text| text.contains("] = ") && text.contains(".popitem() ==")),
        "{:?}",
        assertions(6)
    );
    assert!(assertions(9).iter().all(|text| !text.contains("Regex") && !text.contains("match=")));
}

#[test]
fn a_dead_end_names_the_call_and_shows_the_lines_that_mend_it() {
    let source = r#"
import socket
def encode(data: bytes): return data.hex()
def decode(data: bytes): return bytes.fromhex(data)
class Code:
    def __init__(self, text: str):
        if hash(text) != 7: raise ValueError("not a code")
def size(code: Code): return 1
def port(own: socket.AddressInfo | None, server: socket.SocketIO): return 1
"#;
    let project = Project::with_laws(source, &["decode(encode(data)) == data"]);
    let fix = [
        "`decode` takes bytes as `data`, but decode('",
        "[inputs.decode]",
        "given = { data = \"bytes | str\" }",
    ];
    project.run("check").exits(3).says(&fix);
    project.write("covary-relations/m.toml", project.read("covary-relations/m.toml") + &fix[1..].join("\n"));
    project.run("check").exits(0);
    project.run("scan").exits(0).says(&[
        "`code` takes Code, which could not be built: no call returned; Code('') raised ValueError: not a code",
        "examples = [\"Code(<text>)\"]",
        "given = { server = { from = \"<a function that makes one>\" } }",
    ]);
}

#[test]
fn the_examples_pass_their_tests_and_break_their_laws() {
    for (name, shown) in [("orders", "kind='food'"), ("sales", "DataFrame({")] {
        let project = Project::new(&[]).on("full");
        copy(&repository().join("examples").join(name), &project.folder);
        let mut pytest = std::process::Command::new(&project.python);
        assert!(
            pytest
                .args(["-m", "pytest", "-q"])
                .current_dir(&project.folder)
                .output()
                .unwrap()
                .status
                .success()
        );
        project.run("check --trials 100").exits(1).says(&[shown]);
    }
}
