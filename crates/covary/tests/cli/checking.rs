use serde_json::json;

use crate::support::{Project, VERSIONS};

const PRICE: &str = "def price(qty: int) -> float:\n    return 9.5 if qty > 100 else 9.0\n";
const NEVER_RISES: &str = "[[relation]]\nname = \"never rises\"\nlaw = \"price(qty + n) <= price(qty)\"\ngiven = { n = { type = \"int\", min = 1, max = 50 } }\n";

#[test]
fn a_violation_shows_the_smallest_input_both_outputs_and_a_replay() {
    let project = Project::with_relations(PRICE, NEVER_RISES);
    project.run("check").exits(1).says(&[
        "violated: never rises  (wrong direction)",
        "--> covary-relations/m.toml:5",
        "= 9.0",
        "price(101) = 9.5",
        "covary check --only m.price --seed 0",
    ]);
    let ran = project.run("check --json --only m.price --seed 0").exits(1);
    let relation = &ran.section("relations")[0];
    assert_eq!((&relation["kind"], &relation["status"]), (&json!("directional"), &json!("violated")));
    let example = &relation["counterexample"];
    assert_eq!(
        (&example["inputs"], &example["source"], &example["follow_up"]),
        (&json!({"qty": 100, "n": 1}), &json!(9.0), &json!(9.5))
    );
    project
        .run(&format!("explain {}", &relation["id"].as_str().unwrap()[..6]))
        .exits(0)
        .says(&["never rises", "from m import price; price(100); price(101)"]);
}

#[test]
fn the_last_counterexample_is_tried_first() {
    let project = Project::with_relations(PRICE, NEVER_RISES);
    project.write("m.py", PRICE.replace("100", "int('100')"));
    project.run("check --trials 1 --seed 99").exits(3);
    project.run("check").exits(1);
    project.run("check --trials 1 --seed 99").exits(1);
}

#[test]
fn a_known_violation_does_not_fail_and_an_ignored_relation_does_not_run() {
    let ran = Project::with_relations(PRICE, &format!("{NEVER_RISES}known = \"a surcharge\"\n"))
        .run("check --json")
        .exits(0);
    assert_eq!(ran.section("relations")[0]["status"], "known");
    Project::with_relations(PRICE, &format!("{NEVER_RISES}ignore = \"wrong\"\n"))
        .run("check")
        .exits(3)
        .says(&["no relations"]);
}

#[test]
fn a_relation_whose_inputs_are_all_discarded_or_unchanged_does_not_pass() {
    let project = Project::with_laws(
        "def f(x: int):\n    raise ValueError\ndef g(s: str):\n    return len(s)\n",
        &["f(-x) == f(x)", "g(s + '') == g(s)"],
    );
    project.run("check").exits(3).says(&["the target refused the input", "both sides made identical calls"]);
}

#[test]
fn an_exception_is_one_verdict_and_the_run_goes_on() {
    let project = Project::with_laws(
        "def f(x: int):\n    return 60 // x\ndef g(x: int):\n    return x * x\n",
        &["f(-x) >= -f(x) - 1", "g(-x) == g(x)"],
    );
    let ran = project.run("check --json").exits(1).says(&["ZeroDivisionError"]);
    assert_eq!(ran.relation("f(-x) >= -f(x) - 1")["counterexample"]["verdict"], "crashed");
    ran.admits(&["g(-x) == g(x)"]);
}

#[test]
fn refusing_a_saved_example_is_a_violation() {
    let source =
        "def f(x: int):\n    if x == 7:\n        raise ValueError('no')\n    return 0 if x % 2 else 1\n";
    let relation = "[[relation]]\nlaw = \"f(x + 2) == f(x)\"\ndiscard_refused = true\n";
    Project::with_relations(source, relation).run("check").exits(0);
    Project::with_relations(source, &format!("{relation}[inputs.f]\nexamples = [\"f(7)\"]\n"))
        .run("check")
        .exits(1)
        .says(&["f(7) raised ValueError: no"]);
}

#[test]
fn two_literals_in_the_source_refute_what_random_words_would_not() {
    let source = "def plural(word: str):\n    if word == 'octopus':\n        return 'octopi'\n    return word if word.endswith('s') else word + 's'\n";
    Project::with_laws(source, &["plural(plural(word)) == plural(word)"])
        .run("check")
        .exits(1)
        .says(&["plural('octopus') = 'octopi'"]);
}

#[test]
fn objects_state_and_operators_work_on_every_python() {
    let source = r#"
class Stack:
    def __init__(self): self.items = []
    def push(self, x: int): self.items.append(x)
    def pop(self): return self.items.pop()
    def __len__(self): return len(self.items)
class Money:
    def __init__(self, cents: int): self._cents = cents
    @property
    def cents(self): return self._cents
    def __add__(self, other: "Money"): return Money(self._cents + other._cents)
    def __eq__(self, other): return self._cents == other._cents
    def __hash__(self): return hash(self._cents)
def append_all(source: list[int], target: list[int]): target.extend(source)
"#;
    let laws = [
        "after(after(s.push(x)).pop()) == s",
        "len(after(s.push(x))) == len(s) + 1",
        "put(m, 'cents', m.cents + 1).cents > m.cents",
        "hash(Money(x) + Money(0)) == hash(Money(x))",
        "after(append_all(xs, ys), 'target') == ys + xs",
    ];
    for version in VERSIONS {
        Project::with_laws(source, &laws).on(version).run("check --json --trials 60").exits(0).admits(&laws);
    }
}

#[test]
fn a_failing_object_is_shown_as_the_calls_that_build_it() {
    let source = "class Bag:\n    def __init__(self): self.items = []\n    def add(self, x: int):\n        if len(self.items) < 2: self.items.append(x)\n    def size(self): return len(self.items)\n";
    let project = Project::with_laws(source, &["after(b.add(x)).size() == b.size() + 1"]);
    let ran = project.run("check --json").exits(1);
    let example = &ran.section("relations")[0]["counterexample"];
    assert_eq!(example["inputs"]["b"], json!({"expr": "after(after(Bag().add(0)).add(0))"}));
    assert_eq!(example["verdict"], "false_sensitivity");
    let pasted = std::process::Command::new(&project.python)
        .args(["-B", "-c", example["paste"].as_str().unwrap()])
        .current_dir(&project.folder)
        .status();
    assert!(pasted.unwrap().success());
}

#[test]
fn the_contracts_example_file_runs() {
    let source = "def levenshtein(a, b):\n    return abs(len(a) - len(b)) + sum(x != y for x, y in zip(a.lower(), b.lower()))\ndef similarity(a: str, b: str, weight: float):\n    return weight - levenshtein(a, b)\n";
    let relations = r#"
[[relation]]
name = "order of arguments does not matter"
law  = "levenshtein(b, a) == levenshtein(a, b)"
[[relation]]
name      = "a shared prefix never makes texts less alike"
law       = "similarity(p + a, p + b, weight) >= before"
let       = { before = "similarity(a, b, weight)" }
given     = { p = { pattern = "[a-z]+" }, weight = { type = "float", min = 0.0, max = 0.25 } }
when      = "len(a) > 0"
tolerance = { relative = 1e-9, absolute = 1e-12 }
[inputs.similarity]
given    = { a = { type = "str", max_len = 40 } }
examples = ["similarity('martha', 'marhta', 0.1)"]
refuses  = ["ValueError"]
"#;
    let ran = Project::with_relations(source, relations).run("check --json").exits(0);
    assert!(ran.section("relations").iter().all(|relation| relation["trials"]["consistent"] == 500));
}

#[test]
fn values_that_json_cannot_hold_exactly_are_expressions() {
    let ran = Project::with_laws(
        "def f(x: int):\n    return (b'a', float('inf')) if x > 0 else 2 ** 70\n",
        &["f(-x) == f(x)"],
    )
    .run("check --json")
    .exits(1);
    let example = &ran.section("relations")[0]["counterexample"];
    assert_eq!(
        (&example["source"], &example["follow_up"]),
        (&json!({"expr": "(b'a', float('inf'))"}), &json!({"expr": "1180591620717411303424"}))
    );
}

#[test]
fn exit_codes_put_bad_input_before_a_violation_before_no_conclusion() {
    let project = Project::with_laws(PRICE, &["price(x + 0) == price(x)"]);
    project.run("check").exits(3);
    project.write("covary-relations/more.toml", format!("module = \"m\"\n{NEVER_RISES}"));
    project.run("check").exits(1);
    project.write("covary-relations/worse.toml", "module = \"nothing\"\n");
    project.run("check").exits(2).says(&["violated: never rises"]);
    project.run("check --only prise").exits(2).says(&["did you mean `price`?"]);
    project.run("check nowhere").exits(2);
    Project::with_relations(PRICE, NEVER_RISES)
        .run("check --python no-such-python")
        .exits(3)
        .says(&["cannot run `no-such-python`"]);
}

#[test]
fn rounding_is_forgiven_but_tiny_results_are_still_compared() {
    let source = "def energy(hz: float): return 6.6e-34 * hz\ndef mean(xs: list[float]): return sum(xs) / max(len(xs), 1)\naverage = mean\n";
    let holding = ["energy(3 * hz) == 3 * energy(hz)", "average([3 * x for x in xs]) == 3 * average(xs)"];
    let ran = Project::with_laws(source, &[&holding[..], &["energy(2 * hz) == energy(hz)"]].concat())
        .run("check --json --trials 3000")
        .exits(1);
    ran.admits(&holding);
    assert_eq!(ran.relation("energy(2 * hz) == energy(hz)")["status"], "violated");
}

const HELPERS: &str = "def ramp(size: int) -> list[int]:
    return [i + 1 for i in range(abs(size) % 9)]
def twice(size: int) -> int:
    return 2 * size
";
const BY_HELPER: &str = "head(reversed(ramp(size))) == head(ramp(size))";

#[test]
fn a_narrowed_command_runs_every_law_that_calls_the_named_target() {
    let project = Project::with_laws(
        &format!("from lists import head\n{HELPERS}"),
        &[BY_HELPER, "head(xs + xs) == head(xs)", "twice(-size) == -twice(size)"],
    );
    project.write("pyproject.toml", "");
    project.write("lists.py", "def head(xs: list[int]) -> int:\n    return xs[0] if xs else 0\n");
    for line in
        ["check --only head", "check lists.py", "adequacy --only head", "discover --only head --trials 1000"]
    {
        let ran = project.run(&format!("{line} --json")).exits(1);
        assert_eq!(ran.relation(BY_HELPER)["status"], "violated", "{line}");
        assert!(ran.section("relations").iter().all(|entry| entry["target"] != "m.twice"), "{line}");
    }
    project.run("export --only head --out exported").exits(1);
    for index in 1..=2 {
        project.write(
            &index.to_string(),
            project.run(&format!("check --only head --json --shard {index}/2")).out,
        );
    }
    assert_eq!(project.run("report --json 1 2").exits(1).relation(BY_HELPER)["status"], "violated");

    project.write("covary.toml", "exclude = ['ramp']\n");
    project.run("check --only head").says(&["is not checked, since it belongs to the excluded m.ramp"]);
}

#[test]
fn a_law_calls_the_operators_and_overrides_of_its_objects() {
    let source = "class Length:
    def __init__(self, metres: int): self.metres = metres
    def __add__(self, other: 'Length'): return Length(self.metres - other.metres)
    def doubled(self) -> int: return 2 * self.metres
class Rope(Length):
    def doubled(self) -> int: return 3 * self.metres
def of(metres: int): return Length(metres)
def rope(metres: int): return Rope(metres)
";
    let laws = ["(of(b) + of(metres)).metres == (of(metres) + of(b)).metres", "rope(n).doubled() == 2 * n"];
    let project = Project::with_laws(source, &laws);
    for (name, law) in ["Length.__add__", "Rope.doubled"].into_iter().zip(laws) {
        assert_eq!(
            project.run(&format!("check --json --only {name}")).exits(1).relation(law)["status"],
            "violated"
        );
    }
}

#[test]
fn a_law_that_calls_the_named_black_box_runs_on_its_owner_s_records() {
    let declare = |name: &str| {
        format!("[[target]]\nname = '{name}'\nfunction = 'rates:{name}'\ninputs = 'loans.jsonl'\n")
    };
    let loans: String = (0..30).map(|amount| format!("{{\"amount\": {amount}}}\n")).collect();
    let project = Project::new(&[
        ("rates.py", "def old(loan): return loan['amount']\ndef new(loan): return min(loan['amount'], 25)\n"),
        ("covary.toml", &(declare("old") + &declare("new"))),
        ("loans.jsonl", &loans),
        ("covary-relations/rates.toml", "[[relation]]\nlaw = 'new(loan) == old(loan)'\n"),
    ]);
    project.run("check --only new").exits(1).says(&["violated"]);
}

const QUEUE: &str = "class Queue:
    def __init__(self, items: list[int]): self.items = list(items)
    def _require_items(self):
        if not self.items: raise ValueError
    def first(self) -> int:
        if not self.items: raise ValueError('nothing is queued')
        return self.items[0]
    def last(self) -> int:
        self._require_items()
        return self.items[-1]
    def largest(self) -> int:
        return max(self.items)
";

#[test]
fn a_method_without_arguments_refuses_only_on_purpose_or_by_a_listed_error() {
    let law = |method: &str| format!("[[relation]]\nlaw = 'queue.{method}() in queue.items'\n");
    Project::with_relations(QUEUE, &(law("first") + &law("last"))).run("check").exits(0);
    let listed = law("largest") + "[inputs.Queue.largest]\nrefuses = ['ValueError', 'TypeError']\n";
    Project::with_relations(QUEUE, &listed).run("check").exits(0);

    let project = Project::with_relations(QUEUE, &law("largest"));
    project.run("check").exits(1).says(&["(crashed)", "raised ValueError"]);
    // Discovery does not list the error that a saved relation fails on.
    project.run("discover --trials 1000").exits(1);
    std::fs::remove_dir_all(project.folder.join(".covary")).unwrap();
    project.run("check").exits(1).says(&["(crashed)"]);
}

const SCALER: &str = "class Scaler:
    def __init__(self): self.peak = 1
    def learn(self, xs: list[int]):
        if not xs: raise ValueError('no data')
        self.peak = max(xs)
        return self
    def lookup(self, xs: list[int]):
        if not xs: raise KeyError('no data')
        return self.learn(xs)
    def apply(self, x: int) -> int:
        if x < 0: raise ValueError('negative')
        return x * self.peak
class Sample:
    def __init__(self, xs: list[int]): self.xs = xs
    def low(self) -> int:
        if not self.xs: raise ValueError('no data')
        return min(self.xs)
def pack(n: int) -> str: return str(n)
def unpack(text: str) -> int:
    if text.startswith('-'): raise ValueError(text)
    return int(text)
";

#[test]
fn an_input_that_a_later_call_of_the_source_refuses_is_discarded() {
    let relations = "[[relation]]
law = 'Scaler().learn(reversed(xs)).peak == Scaler().learn(xs).peak'
[[relation]]
law = 'Scaler().learn(xs).apply(x) == x * max(xs)'
given = { x = 'int' }
[[relation]]
law = 'Sample(shuffled(xs)).low() == Sample(xs).low()'
[[relation]]
law = 'Scaler().lookup(xs + xs).peak == Scaler().lookup(xs).peak'
[inputs.Scaler.lookup]
refuses = ['KeyError']
";
    let ran = Project::with_relations(SCALER, relations).run("check --json").exits(0);
    assert!(ran.section("relations").iter().all(|entry| entry["discarded"] != 0), "{}", ran.out);
}

#[test]
fn a_refused_follow_up_or_round_trip_still_crashes() {
    let laws = [
        "Scaler().learn(xs[1:]).peak <= Scaler().learn(xs).peak",
        "Scaler().lookup(xs + xs).peak == Scaler().lookup(xs).peak",
        "unpack(pack(n)) == n",
        "n == unpack(pack(n))",
    ];
    let ran = Project::with_laws(SCALER, &laws).run("check --json").exits(1);
    for law in laws {
        assert_eq!(ran.relation(law)["counterexample"]["verdict"], "crashed", "{law}");
    }
}

#[test]
fn explain_says_which_files_have_changed_since_the_result() {
    let project = Project::with_relations(PRICE, NEVER_RISES).on("full");
    project.write("test_m.py", "from m import price\ndef test_price():\n    assert price(1) == 9.0\n");
    let id =
        |ran: crate::support::Ran, section: &str| ran.section(section)[0]["id"].as_str().unwrap().to_owned();
    project.run("discover --trials 1000");
    let relation = id(project.run("check --json"), "relations");
    let mutant = id(project.run("mutate --json --by tests"), "mutants");
    let lines = [format!("explain {relation}"), format!("explain {mutant}"), "explain".into()];
    for line in &lines {
        assert!(!project.run(line).exits(0).out.contains("changed since"));
        assert!(project.run(&format!("{line} --json")).json.get("changed").is_none());
    }
    project.write("m.py", PRICE.replace("100", "200"));
    std::fs::remove_file(project.folder.join("test_m.py")).unwrap();
    for line in &lines {
        project.run(line).exits(0).says(&["m.py, test_m.py have changed since this result"]);
        assert_eq!(project.run(&format!("{line} --json")).json["changed"], json!(["m.py", "test_m.py"]));
    }
}

#[test]
fn a_damaged_result_is_not_called_a_missing_one() {
    let project = Project::with_relations(PRICE, NEVER_RISES);
    project.run("report").exits(2).says(&["no saved result"]);
    let ran = project.run("check --json");
    let explain = format!("explain {}", ran.section("relations")[0]["id"].as_str().unwrap());
    project.write(".covary/mutate.json", &ran.out[..50]);
    project.run(&explain).exits(0).says(&["never rises", ".covary/mutate.json", "is damaged"]);
    project.run("report").exits(2).says(&[".covary/mutate.json", "is damaged"]);
    project.write(".covary/check.json", "");
    for line in [&explain, "explain", "report"] {
        let ran = project.run(line).exits(2).says(&[".covary/check.json", "is damaged", "covary check"]);
        assert!(!ran.err.contains("no saved result"), "{}", ran.err);
    }
}

#[test]
fn a_violation_is_printed_while_the_command_is_still_at_work() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    let source = format!("import time\n{PRICE}def slow(n: int) -> int:\n    time.sleep(0.1)\n    return n\n");
    let project = Project::with_relations(
        &source,
        &format!("{NEVER_RISES}[[relation]]\nlaw = 'slow(-n) == -slow(n)'\n"),
    );
    let mut child = project.command("check").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let line = lines.find(|line| line.starts_with("found violation")).unwrap();
    assert!(child.try_wait().unwrap().is_none());
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(line.ends_with("m.price breaks `price(qty + n) <= price(qty)` for qty = 100, n = 1"), "{line}");
}
