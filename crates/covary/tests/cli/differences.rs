//! `diff`, on changes that make a difference and on those that make none.

use serde_json::Value as Json;

use crate::support::{Project, Ran};

const SHOP: &str = r#"
import random
RATES = {"std": 5, "express": 12}
def _fee(grams):
    if grams > 2000:
        return 3
    return 0
def shipping(grams: int, kind: str = "std"):
    return RATES.get(kind, 0) + _fee(grams)
def total(price: int, grams: int):
    return price + shipping(grams)
def mean(xs: list[float]):
    return sum(xs) / len(xs) if xs else 0.0
def lucky(n: int):
    return random.random() + n
class Cart:
    def __init__(self):
        self._items = []
    def add(self, price: int):
        self._items.append(price)
    def worth(self):
        return sum(self._items)
"#;

fn committed(project: Project) -> Project {
    ["init -q", "add .", "commit -qm base"].iter().for_each(|line| project.git(line));
    project
}

fn changed(edits: &[(&str, &str)]) -> Project {
    let project = committed(Project::new(&[("m.py", SHOP)]));
    project.write("m.py", edits.iter().fold(SHOP.to_owned(), |text, (old, new)| text.replace(old, new)));
    project
}

fn shown(ran: &Ran) -> Vec<String> {
    let text = |own: &Json| ["call", "before", "after"].map(|key| own[key].as_str().unwrap()).join(" | ");
    ran.section("differences").iter().map(text).collect()
}

#[test]
fn each_cause_is_shown_once_by_its_smallest_call_and_a_new_crash_comes_first() {
    let project = changed(&[("> 2000", ">= 2000"), (" if xs else 0.0", "")]);
    let index = || std::fs::read(project.folder.join(".git/index")).unwrap();
    let before = index();
    let ran = project.run("diff HEAD --json").exits(1);
    ran.fits_schema();
    assert_eq!(
        shown(&ran),
        ["mean([]) | 0.0 | raised ZeroDivisionError: division by zero", "shipping(2000) | 5 | 8"]
    );
    assert_eq!(ran.section("differences")[1]["also"][0], "m.total");
    assert!(!project.passes(None, &["-c", ran.section("differences")[0]["paste"].as_str().unwrap()]));
    assert!(index() == before && !project.folder.join(".covary/cache/base/tree").exists());
    for format in ["text", "markdown", "junit", "sarif", "html"] {
        project.run(&format!("report --format {format}")).says(&["shipping(2000)"]);
    }
    project
        .run(&format!("explain {}", ran.section("differences")[1]["id"].as_str().unwrap()))
        .says(&["shipping(2000)"]);
}

#[test]
fn a_table_a_default_and_private_state_show_through_the_calls_that_reach_them() {
    let differences = |old, new| shown(&changed(&[(old, new)]).run("diff HEAD --json").exits(1));
    assert_eq!(differences("12}", "13}"), ["shipping(0, 'express') | 12 | 13"]);
    assert_eq!(differences("= \"std\")", "= \"express\")"), ["shipping(0) | 5 | 12"]);
    assert_eq!(
        differences("append(price)", "append(abs(price))"),
        ["after(Cart().add(-1)).worth() | -1 | 1"]
    );
}

#[test]
fn a_function_that_fills_a_table_as_the_file_loads_shows_through_those_that_read_it() {
    let source = "PLURALS = {}\ndef _add(one, many):\n    PLURALS[one] = many\n_add('child', 'children')\n\
                  def plural(word: str) -> str:\n    return PLURALS.get(word, word + 's')\n";
    let project = Project::new(&[("words.py", &source.replace("= many", "= one"))]);
    project.beside("base", &[("words.py", source)]);
    assert_eq!(
        shown(&project.run("diff ../base --json").exits(1)),
        ["plural('child') | 'children' | 'child'"]
    );
}

#[test]
fn a_target_that_lacks_inputs_borrows_the_results_of_an_unchanged_neighbour() {
    let source = "import zlib\ndef seal(n: int) -> str:\n    return f'{n}/{zlib.crc32(str(n).encode())}'\n\
                  def worth(ticket: str) -> int:\n    n, _, sum = ticket.partition('/')\n    \
                  if zlib.crc32(n.encode()) - int(sum) or not n:\n        raise ValueError('forged')\n    return int(n)\n";
    let project = Project::new(&[("tickets.py", &source.replace("return int(n)", "return abs(int(n))"))]);
    project.beside("base", &[("tickets.py", source)]);
    let differences = shown(&project.run("diff ../base --json").exits(1));
    assert!(differences[0].starts_with("worth('-"), "{differences:?}");
}

#[test]
fn an_early_return_for_none_does_not_hide_the_rest_of_a_function_with_strict_options() {
    let source = "import enum\nclass Unit(enum.Enum):\n    METRES = 1\n    LEAGUES = 4828\n\
                  def length(size: float | None, unit: str = 'metres', style: str = '%.1f', skip: list[str] = []) -> str:\n    \
                  if size is None:\n        return ''\n    skipped = [Unit[own.upper()] for own in skip]\n    \
                  chosen = Unit[unit.upper()]\n    assert chosen not in skipped\n    scaled = size / chosen.value\n    \
                  text = style % scaled\n    return text + ' long'\n";
    let project = Project::new(&[("lengths.py", &source.replace("= style % scaled", "= style % -scaled"))]);
    project.beside("base", &[("lengths.py", source)]);
    let differences = shown(&project.run("diff ../base --json").exits(1));
    assert!(differences[0].starts_with("length("), "{differences:?}");
}

#[test]
fn a_refactoring_makes_no_difference_and_the_evidence_is_given() {
    let project = changed(&[
        ("_items", "_prices"),
        (
            "def _fee(grams):\n    if grams > 2000:\n        return 3\n    return 0\n",
            "from _fees import _fee\n",
        ),
        ("sum(xs) / len(xs)", "sum(x / len(xs) for x in xs)"),
    ]);
    project.write(
        "_fees.py",
        "def _fee(g):\n    if g == hash(str(g)):\n        g += 0\n    return 3 if g > 2000 else 0\n",
    );
    project.run("diff HEAD").exits(0).says(&[
        "no difference found against HEAD",
        "not reached: _fees.py:3",
        "changed statements reached",
    ]);
    changed(&[("import random", "import random\n# Prices.")])
        .run("diff HEAD")
        .exits(0)
        .says(&["no code that a target reaches"]);
}

#[test]
fn what_cannot_be_compared_is_named() {
    let project = changed(&[
        ("def total(price: int, ", "def total("),
        ("price + ship", "ship"),
        ("def mean", "def average"),
        ("+ n", "+ n + 0"),
    ]);
    let ran = project.run("diff HEAD").exits(3);
    ran.says(&["m.total: its signature has changed", "m.average: it is new", "m.mean: it was removed"]);
    project.run("diff nowhere").exits(2).says(&["neither a folder nor a revision"]);
}

#[test]
fn the_base_may_be_a_folder_and_is_left_as_it_was() {
    let source = "import json, os\nRATES = json.load(open(os.path.join(os.path.dirname(__file__), 'rates.json')))\ndef rate(n: int): return RATES[0] * n\n";
    let project = Project::new(&[("m.py", source), ("rates.json", "[2]")]);
    let base = project.beside("old", &[("m.py", source), ("rates.json", "[3]")]);
    assert_eq!(shown(&project.run("diff ../old --json").exits(1)), ["rate(1) | 3 | 2"]);
    project.run("diff HEAD").exits(2).says(&["`HEAD` is no folder, and git says", "not a git repository"]);
    assert_eq!(base.read_dir().unwrap().count(), 2);
}

#[test]
fn rust_is_compared_by_what_is_public() {
    let source = "pub struct Tally { count: u8 }\nimpl Tally {\n    pub fn new(start: u8) -> Self { Self { count: start } }\n    \
                  pub fn get(&self) -> u8 { self.count }\n}\npub fn grade(n: u32) -> bool {\n    n > 4711\n}\n";
    let project = committed(Project::rust(&[("src/lib.rs", source), (".gitignore", ".covary\n")]));
    project.write("src/lib.rs", source.replace("count", "sum").replace("n > 4711", "n >= 4711"));
    assert_eq!(shown(&project.run("diff HEAD --json").exits(1)), ["grade(4711) | False | True"]);
}

#[test]
fn csharp_is_compared_by_what_is_public() {
    let source = "public class Tally {\n  int count;\n  public Tally(int start) { count = start; }\n  public int Get() { return count; }\n  \
                  public static bool Grade(int n) { return n > 4711; }\n}\n";
    let project = committed(Project::csharp(&[("Tally.cs", source), (".gitignore", ".covary\n")]));
    project.write("Tally.cs", source.replace("count", "sum").replace("n > 4711", "n >= 4711"));
    assert_eq!(shown(&project.run("diff HEAD --json").exits(1)), ["Grade(4711) | False | True"]);
}

#[test]
fn parameters_are_matched_by_name() {
    let project =
        changed(&[("grams: int, kind: str", "grams: int, rush: bool = False, kind: str"), ("12}", "13}")]);
    let ran = project.run("diff HEAD --json").exits(1);
    assert_eq!(shown(&ran), ["shipping(0, kind='express') | 12 | 13"]);
    assert_eq!(ran.json["comparison"]["not_compared"][0]["target"], "m.shipping");
}
