use serde_json::json;

use crate::support::{Project, python, repository};

fn shop() -> Project {
    Project::new(&[(
        "shop.py",
        &std::fs::read_to_string(repository().join("examples/shop/shop.py")).unwrap(),
    )])
}

#[test]
fn the_bundled_example_shows_its_two_faults_and_check_then_guards_it() {
    let project = shop();
    let ran = project.run("run").exits(0).says(&[
        "reordering ratings does not change the result, except here",
        "shipping_cost(2001) = 649",
        "New relations",
    ]);
    assert!(ran.out.lines().count() <= 45 && !ran.err.contains("warning"), "{}{}", ran.err, ran.out);

    let document = project.run("explain --json").exits(0);
    let suspect = &document.section("candidates")[0];
    assert_eq!((&suspect["status"], &suspect["rank"]), (&json!("suspect"), &json!(1)));
    project
        .run(&format!("explain {}", suspect["id"].as_str().unwrap()))
        .exits(0)
        .says(&["paste", "covary ignore "]);

    // A fresh clone has no cache.
    std::fs::remove_dir_all(project.folder.join(".covary")).unwrap();
    project.run("check --seed 7").exits(0);
    project.write("shop.py", project.read("shop.py").replace("sum(self.prices)", "sum(set(self.prices))"));
    project.run("check").exits(1).says(&["violated: Basket: add() adds price to the result"]);
    let before = project.read("covary-relations/shop.toml");
    project.run("discover --only total").exits(1);
    assert!(project.read("covary-relations/shop.toml").starts_with(&before));
}

#[test]
fn the_same_seed_gives_the_same_document_whatever_the_jobs_and_it_fits_the_schema() {
    let (one, many) = (shop(), shop());
    let document = one.run("run --json --trials 1000 --jobs 1").exits(0).out;
    assert_eq!(document, many.run("run --json --trials 1000 --jobs 5").exits(0).out);
    assert_eq!(one.read("covary-relations/shop.toml"), many.read("covary-relations/shop.toml"));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&document).unwrap(),
        serde_json::from_str::<serde_json::Value>(&one.read(".covary/run.json")).unwrap()
    );

    let shipped = repository().join("docs/result.schema.json");
    let current =
        std::process::Command::new(env!("CARGO_BIN_EXE_covary")).arg("schema").output().unwrap().stdout;
    assert!(
        std::fs::read(&shipped).unwrap() == current,
        "run `cargo run -- schema > docs/result.schema.json`"
    );
    let validate = "import json, sys, jsonschema; jsonschema.validate(*[json.load(open(path)) for path in sys.argv[1:]])";
    assert!(
        std::process::Command::new(python("full"))
            .args(["-c", validate])
            .arg(one.folder.join(".covary/run.json"))
            .arg(shipped)
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn laws_are_inferred_for_numbers_text_and_collections() {
    let source = r#"
import math
def logistic(x: float): return 1 / (1 + math.exp(-x))
def weekday(day: int): return day % 7
def word_count(text: str): return len(text.split())
def distinct(xs: list[int]): return sorted(set(xs))
def sort_in_place(xs: list[int]) -> None: xs.sort()
def stock(counts: dict[str, int]): return sum(counts.values())
"#;
    Project::new(&[("m.py", source)]).discover().admits(&[
        "logistic(-x) == 1 - logistic(x)",
        "logistic(x + d) >= logistic(x)",
        "weekday(day + 7) == weekday(day)",
        "word_count(more + ' ' + text) == word_count(more) + word_count(text)",
        "distinct(shuffled(xs)) == distinct(xs)",
        "after(sort_in_place(shuffled(xs))) == after(sort_in_place(xs))",
        "stock(counts | {key: item}) == stock(counts) + item",
    ]);
}

#[test]
fn laws_are_inferred_for_geometry() {
    let source = r#"
import math
from dataclasses import dataclass
@dataclass(frozen=True)
class Point:
    x: float
    y: float
def gap(a: Point, b: Point): return math.hypot(a.x - b.x, a.y - b.y)
def centroid(points: list[tuple[float, float]]):
    return (sum(x for x, _ in points) / len(points), sum(y for _, y in points) / len(points))
def manhattan(x1, y1, x2, y2): return abs(x1 - x2) + abs(y1 - y2)
"#;
    Project::new(&[("m.py", source)]).discover().admits(&[
        "gap(translate(a, offset), translate(b, offset)) == gap(a, b)",
        "gap(rotate(a, angle), rotate(b, angle)) == gap(a, b)",
        "gap(b, a) == gap(a, b)",
        "centroid(translate(points, offset)) == translate(centroid(points), offset)",
        "manhattan(x1 + dx, y1 + dy, x2 + dx, y2 + dy) == manhattan(x1, y1, x2, y2)",
    ]);
}

#[test]
fn laws_are_inferred_for_state_and_for_pairs_that_belong_together() {
    let source = r#"
import json
def encode(items: list[int]) -> str: return json.dumps(items)
def decode(text: str) -> list[int]: return list(json.loads(text))
def shout(text: str) -> str: return text.upper() + "!"
class Account:
    def __init__(self, balance: int = 0): self.balance = balance
    def deposit(self, amount: int): self.balance += amount
    def withdraw(self, amount: int): self.balance -= amount
"#;
    let ran = Project::new(&[("m.py", source)]).discover();
    ran.admits(&[
        "decode(encode(items)) == items",
        "after(after(account.deposit(amount)).withdraw(amount)) == account",
        "after(account.deposit(amount + amount2)) == after(after(account.deposit(amount)).deposit(amount2))",
    ]);
    let mixes = |law: &str| law.contains("shout") && law.contains("code(");
    assert!(!ran.section("relations").iter().any(|relation| mixes(relation["law"].as_str().unwrap())));
}

#[test]
fn a_follow_up_that_raises_where_the_source_returns_is_a_suspect() {
    let source = "def product(xs: list[int]):\n    total = 1\n    for x in xs:\n        if x < 0: raise ValueError('negative')\n        if x == 0: return 0\n        total *= x\n    return total\n";
    let ran = Project::new(&[("m.py", source)]).discover();
    let example = &ran.section("candidates")[0]["counterexample"];
    assert_eq!((&example["inputs"], &example["verdict"]), (&json!({"xs": [0, -1]}), &json!("crashed")));
}

#[test]
fn a_random_or_constant_target_gets_no_relation_and_says_why() {
    let source = "import random\ndef noisy(x: int): return x + random.random()\ndef flat(x: int): return 1\ndef _private(x: int): return x * x\n";
    let project = Project::new(&[("m.py", source)]);
    let ran = project.discover();
    assert!(ran.section("relations").is_empty());
    assert_eq!(ran.target("m.noisy")["reason"], "equal calls gave different results");
    project.run("run").exits(3).says(&["no relation was found"]);
    project
        .run("discover --json --trials 1000 --only _private")
        .exits(0)
        .admits(&["_private(-x) == _private(x)"]);
}

#[test]
fn discovery_only_adds_and_respects_what_was_retired() {
    let mine = "# Mine.\r\n[[relation]]\r\nlaw = \"square( -x ) == square(x)\"  # spaced my way\r\n\r\n[[relation]]\r\nlaw = \"square(k * x) == k ** 2 * square(x)\"\r\nignore = \"dull\"";
    let project = Project::new(&[
        ("m.py", "def square(x: int): return x * x\n"),
        ("covary-relations/mine.toml", &format!("\u{feff}version = 1\r\nmodule = \"m\"\r\n{mine}")),
    ]);
    project.discover();
    let after = project.read("covary-relations/mine.toml");
    let added = after.split_once(mine).unwrap().1;
    assert!(
        after.starts_with('\u{feff}')
            && added.contains("\r\n[[relation]]\r\n")
            && !added.contains("k ** 2")
            && !added.contains("square(-x)"),
        "{after}"
    );
    project.discover();
    assert_eq!(project.read("covary-relations/mine.toml"), after);
}

#[test]
fn a_law_that_the_name_states_is_a_suspect_however_often_it_fails() {
    let source = "def maximum(xs: list[int]): return max(xs[:-1] or xs)\ndef running_max(xs: list[int]): return max(xs[:-1] or xs)\n";
    let ran = Project::new(&[("m.py", source)]).discover();
    let reordered = ran
        .section("candidates")
        .iter()
        .filter(|entry| entry["status"] == "suspect" && entry["law"].as_str().unwrap().contains("shuffled"));
    assert_eq!(reordered.map(|entry| entry["target"].as_str().unwrap()).collect::<Vec<_>>(), ["m.maximum"]);
}

#[test]
fn a_cliff_at_a_large_threshold_is_a_suspect_on_every_seed() {
    let source = "def tax(income: int):\n    if income <= 10000: return 0.0\n    if income <= 40000: return (income - 10000) * 0.2\n    return 5000 + (income - 40000) * 0.4\n";
    for seed in 0..4 {
        let ran = Project::new(&[("m.py", source)])
            .run(&format!("discover --json --trials 1000 --seed {seed}"))
            .exits(0);
        assert_eq!(
            ran.section("candidates")[0]["counterexample"]["inputs"],
            json!({"income": 40000, "d": 1})
        );
    }
}

#[test]
fn keyed_state_and_queues_get_their_laws() {
    let source = r#"
class Stock:
    def __init__(self): self._counts = {}
    def add(self, sku: str, n: int): self._counts[sku] = self._counts.get(sku, 0) + n
    def count(self, sku: str): return self._counts.get(sku, 0)
class Queue:
    def __init__(self): self._items = []
    def put(self, x: int): self._items.append(x)
    def get(self): return self._items.pop(0)
"#;
    Project::new(&[("m.py", source)]).discover().admits(&[
        "after(stock.add(sku, n)).count(sku) == stock.count(sku) + n",
        "after(after(queue.get()).put(x)) == after(after(queue.put(x)).get())",
    ]);
}

#[test]
fn an_inline_file_gets_a_second_one_and_retiring_ignores_variable_names() {
    let inline = "relation = [{ law = \"square(-q) == square(q)\", ignore = \"dull\" }]\n";
    let project = Project::with_relations("def square(x: int): return x * x\n", inline);
    project.discover();
    let added = project.read("covary-relations/m-2.toml");
    assert!(added.contains("[[relation]]") && !added.contains("square(-x)"), "{added}");
    assert!(project.read("covary-relations/m.toml").ends_with(inline));
}

#[test]
fn a_recurrence_is_found_and_a_flat_step_is_no_suspect() {
    let source = "def factorial(n):\n    if n < 0: raise ValueError\n    return 1 if n < 2 else n * factorial(n - 1)\n";
    let ran = Project::new(&[("m.py", source)]).discover();
    ran.admits(&["factorial(n + 1) == (n + 1) * factorial(n)", "factorial(n + d) >= factorial(n)"]);
    assert!(
        !ran.section("candidates")
            .iter()
            .any(|entry| entry["status"] == "suspect" && entry["kind"] == "directional")
    );
}

#[test]
fn a_validator_that_answers_with_an_object_gets_laws_on_its_truth() {
    let source = r#"
import re
class Invalid:
    def __init__(self, value): self.value = value
    def __bool__(self): return False
def hexadecimal(text: str): return True if re.fullmatch("[0-9a-fA-F]+", text) else Invalid(text)
"#;
    let ran = Project::new(&[("m.py", source)]).discover();
    ran.admits(&["bool(hexadecimal(text.upper())) == bool(hexadecimal(text))"]);
}

#[test]
fn a_saved_relation_that_the_gate_refutes_is_violated_from_then_on() {
    let source = "def spread(a: int, b: int) -> int:
    return abs(a - b) + (hash((a, b)) % RARITY == 1)
";
    let law = "spread(q, p) == spread(p, q)";
    // The first fault that is too rare for the trials of `check`.
    let projects =
        (700..).step_by(97).map(|n| Project::with_laws(&source.replace("RARITY", &n.to_string()), &[law]));
    let project = projects.take(40).find(|project| project.run("check").code == Some(0)).unwrap();
    assert_eq!(project.run("discover --json").exits(1).relation(law)["status"], "violated");
    std::fs::remove_dir_all(project.folder.join(".covary")).unwrap();
    assert_eq!(project.run("check --json").exits(1).relation(law)["status"], "violated");
}

#[test]
fn an_error_of_a_method_without_arguments_is_listed_and_named() {
    let source = "class Scores:
    def __init__(self): self.all = []
    def add(self, score: int): self.all.append(score)
    def best(self) -> int: return int(max(self.all, default=''))
";
    let project = Project::new(&[("m.py", source)]);
    project.discover().says(&["m.Scores.best takes no argument, yet raised ValueError"]);
    assert!(project.read("covary-relations/m.toml").contains("refuses = [\"ValueError\"]"));
    project.run("check").exits(0);
}

#[test]
fn an_edit_renews_only_the_targets_that_reach_it_even_through_a_table() {
    let helpers = "def _twice(x): return 2 * x\nTABLE = {'a': _twice}\ndef _unused(x): return x\n";
    let project = Project::new(&[
        ("a.py", "from b import TABLE\ndef f(x: int) -> int: return TABLE['a'](x)\n"),
        ("b.py", helpers),
        ("c.py", "def g(xs: list[int]) -> int: return len(xs)\n"),
    ]);
    let cached = || {
        project.discover();
        let files = project.files().into_iter().filter(|file| file.starts_with(".covary/cache/discovered"));
        files.map(|file| project.read(&file)).collect::<Vec<_>>()
    };
    let first = cached();
    project.write("b.py", helpers.replace("return x", "return -x"));
    assert_eq!(cached(), first);
    project.write("b.py", helpers.replace("2 * x", "x + x"));
    let now = cached();
    let renewed: Vec<&String> = now.iter().filter(|text| !first.contains(text)).collect();
    assert!(first.len() == 2 && renewed.len() == 1 && renewed[0].contains("\"a.f\""));
}

#[test]
fn a_law_may_pair_a_target_with_what_its_module_imports() {
    let project = Project::new(&[
        (
            "a.py",
            "from z import decode\ndef encode(text: str) -> bytes: return text.encode('utf-16-le', 'surrogatepass')\n",
        ),
        ("z.py", "def decode(data: bytes) -> str: return data.decode('utf-16-le', 'surrogatepass')\n"),
    ]);
    project.discover();
    assert!(project.read("covary-relations/a.toml").contains("decode(encode(text)) == text"));
}

#[test]
fn no_law_rests_on_an_idle_step_or_on_a_replaced_collaborator() {
    let source = "\
import operator
class Note:
    def __init__(self, text: str = ''): self.text, self.store = text, {}
    def add(self, more=None):
        if more is not None: self.text += more
    def set(self, text: str): self.text = text
    def put(self, key: int, value: int, setitem=operator.setitem): setitem(self.store, key, value)
    def __eq__(self, other): return isinstance(other, Note) and vars(self) == vars(other)
    def __ne__(self, other): return not self == other
";
    let tests = "from m import Note\ndef test():\n    Note('a').add('b')\n";
    let ran = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("full").discover();
    let laws = Vec::from_iter(ran.section("relations").iter().map(|own| own["law"].as_str().unwrap()));
    assert!(laws.iter().any(|law| law.contains(".set(text2)")), "{laws:?}");
    for dull in [".add()", "setitem", "other)", ".set(text)).set(text)"] {
        assert!(laws.iter().all(|law| !law.contains(dull)), "{dull}: {laws:?}");
    }
}
