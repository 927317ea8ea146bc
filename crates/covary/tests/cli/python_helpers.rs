//! `imports`, `from`, `within` and `target` in relation files.

use crate::support::Project;

const SOURCE: &str = r#"
STATE = {}
def blur(rows): return [[sum(row)] * len(row) for row in rows]
def greet(name: str): return STATE["greeting"] + name
def loud(text: str): return text.upper()
"#;
const HELPERS: &str = r#"
import contextlib, m
def make_image(width: int, seed):
    return [[seed * row + column for column in range(width % 4 + 1)] for row in range(2)]
def close(a, b): return [list(row) for row in a] == [list(row) for row in b]
def broken(x): raise RuntimeError("my own fault")
@contextlib.contextmanager
def app():
    m.STATE["greeting"] = "hi "
    yield
    m.STATE.clear()
"#;

fn project(relations: &str) -> Project {
    let project = Project::with_relations(
        SOURCE,
        &format!("imports = {{ np = \"numpy\", own = \"tests.helpers\" }}\n{relations}"),
    );
    project.write("tests/helpers.py", HELPERS);
    project.on("full")
}

#[test]
fn laws_and_their_exported_tests_use_libraries_and_the_users_helpers() {
    let project = project(
        r#"
[[relation]]
law = "own.close(blur(np.fliplr(img).tolist()), np.fliplr(blur(img)).tolist())"
given = { img = { from = "own.make_image" } }
[[relation]]
law = "greet(loud(name)).upper() == loud(greet(name))"
target = "loud"
[[relation]]
law = "len(greet(name + '!')) == len(greet(name)) + 1"
[inputs.greet]
within = "own.app"
"#,
    );
    let ran = project.run("check --json --trials 100").exits(0);
    let owners = Vec::from_iter(ran.section("relations").iter().map(|own| own["target"].as_str().unwrap()));
    assert_eq!(owners, ["m.blur", "m.greet", "m.loud"]);

    project.run("export --trials 50 --out exported").exits(0);
    let text = project.read("exported/test_relations.py");
    assert!(
        ["make_image(", "fliplr(", "close(", "with app():"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    let mut pytest = std::process::Command::new(&project.python);
    let output =
        pytest.args(["-m", "pytest", "-q", "exported"]).current_dir(&project.folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn a_fault_in_a_helper_is_no_fault_of_the_target() {
    let in_law = "[[relation]]\nlaw = \"loud(own.broken(text)) == loud(text)\"\n";
    project(in_law).run("check").exits(3).says(&["the helper broken('", "raised RuntimeError: my own fault"]);
    let round_call =
        "[[relation]]\nlaw = \"loud(loud(text)) == loud(text)\"\n[inputs.loud]\nwithin = \"own.broken\"\n";
    project(round_call).run("check").exits(3).says(&["the helper tests.helpers.broken raised TypeError"]);
}

#[test]
fn mistakes_in_naming_helpers_are_reported_with_their_place() {
    let table = [
        (
            "law = \"loud(t + t) == loud(t)\"\ngiven = { t = { from = \"own.absent\" } }",
            "tests.helpers.absent does not exist",
        ),
        ("law = \"loud(t + t) == loud(t)\"\ntarget = \"blur\"", "the law does not call a target `blur`"),
        ("law = \"own.close(t, t)\"\ngiven = { t = \"str\" }", "the law calls nothing in `m`"),
        ("law = \"loud(t, lambda x: open(x)) == loud(t)\"", "cannot use `open` in a `lambda`"),
    ];
    for (relation, message) in table {
        project(&format!("[[relation]]\n{relation}\n")).run("check").exits(2).says(&[message, "m.toml:"]);
    }
    let lacking =
        Project::with_laws("import numpy as np\ndef f(x: list[int]): return x\n", &["f(np.flip(x)) == f(x)"]);
    lacking.on("full").run("check").exits(2).says(&["imports = { np = \"numpy\" }"]);
}

#[test]
fn a_helper_is_confined() {
    let project = project("[[relation]]\nlaw = \"loud(own.spill(text)) == loud(text)\"\n");
    let file = project.folder.join("spilt");
    project.write(
        "tests/helpers.py",
        format!("def spill(x):\n    open({file:?}, 'w').write(x)\n    return x + x\n"),
    );
    project.run("check").exits(3).says(&["tried to write to"]);
    assert!(!file.exists());
}
