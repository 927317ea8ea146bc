use serde_json::Value as Json;

use crate::support::{Project, Ran};

const CODE: &str = r#"
class Tally:
    def __init__(self):
        self.items = []

    def add(self, n: int):
        self.items.append(n)

    def undo(self):
        self.items.pop()

    def total(self) -> int:
        return sum(self.items)

def toll(km: int) -> int:
    if km == 4242:
        return km + km
    return km * 2

def third(x: float) -> float:
    return x / 3

def shout(text: str) -> str:
    return text + "!"

def evens(xs: list[int]):
    return (x for x in xs if x % 2 == 0)
"#;
const LAWS: [&str; 8] = [
    "toll(km + 1) == toll(km) + 2",
    "toll(-km) // 4 == (-2 * km) // 4",
    "third(3.3 * x) == 3.3 * third(x)",
    "shout(text)[len(text)] == '!'",
    "evens(reversed(xs)) == reversed(evens(xs))",
    "evens(shuffled(evens(xs), 7)) == shuffled(evens(xs), 7)",
    "after(after(t.add(n)).undo()) == t",
    "after(t.add(n)).total() == t.total() + n",
];
const PYTEST: [&str; 7] = ["-m", "pytest", "-qx", "-p", "no:cacheprovider", "--assert=plain", "out"];

impl Ran {
    pub fn exported(&self) -> &[Json] {
        self.json["export"]["relations"].as_array().unwrap()
    }

    #[track_caller]
    pub fn exports_all(self) -> Self {
        self.exported().iter().for_each(|entry| assert!(entry["test"].is_string(), "{entry}"));
        self
    }

    /// Those of the `mutants` that it says the exported groups detect.
    pub fn detected<'a>(&self, mutants: &'a Ran) -> Vec<&'a Json> {
        let ids = self.json["export"]["detected"].as_array().unwrap();
        mutants.mutants().iter().filter(|mutant| ids.contains(&mutant["id"])).collect()
    }
}

#[test]
fn exported_tests_pass_on_the_original_and_kill_what_their_groups_killed() {
    let project = Project::with_laws(CODE, &LAWS).on("full");
    let ran = project.run("export --json --out out --criterion branch").exits(0).exports_all();
    ran.fits_schema();
    assert_eq!(ran.exported().len(), LAWS.len());
    let text = project.read("out/test_relations.py");
    assert!(text.contains("toll(4242)") && !text.contains("import covary"), "{text}");
    assert!(project.passes(None, &PYTEST));

    // Without pytest, and on the oldest Python, each mutant takes a few milliseconds.
    let mutants = project.mutate("--by relations");
    let detected = ran.detected(&mutants);
    for mutant in mutants.mutants().iter().filter(|mutant| mutant["relations"]["detail"] == "a wrong answer")
    {
        assert!(detected.contains(&mutant), "{mutant}");
    }
    let all =
        "import runpy; [f() for n, f in runpy.run_path('out/test_relations.py').items() if n[:5] == 'test_']";
    let project = project.on("3.9");
    assert!(detected.len() >= 12 && project.passes(None, &["-c", all]));
    detected.iter().for_each(|mutant| assert!(!project.passes(Some(mutant), &["-c", all]), "{mutant}"));
    project.run("export --out out --criterion branch --jobs 1").exits(0);
    assert_eq!(project.read("out/test_relations.py"), text);
}

#[test]
fn what_cannot_be_exported_is_left_out_with_its_reason() {
    let laws = [LAWS[0], "toll(km) == toll(km + 1)", "recase(shout(text + 'a'), 1)[-1] == shout(text)[-1]"];
    let project = Project::with_laws(CODE, &laws).on("full");
    let ran = project.run("export --out out").exits(1);
    ran.says(&["exported   1 of 3 relations", "it is violated", "it needs `recase` of a result"]);
    assert!(project.passes(None, &PYTEST));
}

#[test]
fn a_file_of_the_users_is_never_replaced_and_text_stays_text() {
    let relation = "[[relation]]\nname = \"x\\nimport os\"\nlaw = \"\"\"shout(text + '\\\\n\\\")') == \\\n  shout(text)[:-1] + '\\\\n\\\")!'\"\"\"\n";
    let project = Project::with_relations(CODE, relation).on("full");
    project.write("out/test_relations.py", "mine");
    project.run("export --out out").exits(2).says(&["was not written by `covary export`"]);
    assert_eq!(project.read("out/test_relations.py"), "mine");
    std::fs::remove_dir_all(project.folder.join("out")).unwrap();
    project.run("export --json --out out").exits(0).exports_all();
    assert!(project.passes(None, &PYTEST));
    project.run("export --out m.py/inside").exits(2).says(&["cannot write"]);
}

#[test]
fn functions_of_one_name_in_two_modules_stay_apart() {
    let files =
        [("src/a.py", "def f(n: int): return 2 * n\n"), ("src/b.py", "def f(n: int): return 3 * n\n")];
    let project = Project::new(&files)
        .laws("a", &["f(n + 1) == f(n) + 2"])
        .laws("b", &["f(n + 1) == f(n) + 3"])
        .on("full");
    project.run("export --json --out out").exits(0).exports_all();
    let text = project.read("out/test_relations.py");
    assert!(text.contains("from a import f as a_f") && text.contains("from b import f as b_f"), "{text}");
    assert!(project.passes(None, &PYTEST));
}

#[test]
fn the_file_has_statements_and_public_names_and_passes_the_formatter_and_the_linter() {
    let files = [
        ("tolls/__init__.py", "from ._inner import Tally, evens, shout, third, toll\n"),
        ("tolls/_inner.py", CODE),
    ];
    let project = Project::new(&files).laws("tolls._inner", &LAWS).on("full");
    let ran = project.run("export --json --out out").exits(0).exports_all();
    assert!(
        ran.exported().iter().all(|entry| (2..=6).contains(&entry["groups"].as_u64().unwrap())),
        "{}",
        ran.out
    );
    let text = project.read("out/test_relations.py");
    assert!(
        text.contains("from tolls import Tally,")
            && text.contains("\n    tally.undo()\n")
            && !text.contains("lambda it"),
        "{text}"
    );
    assert!(
        project.passes(None, &["-m", "ruff", "format", "--isolated", "--no-cache", "--check", "out"]),
        "{text}"
    );
    assert!(
        project.passes(
            None,
            &["-m", "ruff", "check", "--isolated", "--no-cache", "--select", "E4,E7,E9,F,W", "out"]
        ),
        "{text}"
    );
    assert!(project.passes(None, &PYTEST));
}
