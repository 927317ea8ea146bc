//! Work that is left out or reused changes no result.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::json;

use crate::blackbox_support::people;
use crate::model_support::{Answer, Model as Service};
use crate::support::Project;

#[test]
fn a_later_run_gives_the_same_result_and_notices_any_change_to_code_or_data() {
    let source = "import pathlib\nclass Unit:\n    def __rmul__(self, n): return n * int((pathlib.Path(__file__).parent / 'rate').read_text())\n\
                  def f(n: int) -> int:\n    return n * Unit()\n";
    let project = Project::with_laws(source, &["f(n + 1) == f(n) + 3"]);
    project.write("rate", "3");
    let first = project.run("run --json").exits(0);
    let second = project.run("run --json").exits(0);
    assert_eq!(first.json["adequacy"], second.json["adequacy"]);
    assert_eq!(project.run("run --json").exits(0).out, second.out);
    project.write("rate", "4");
    project.run("run").exits(1);
    project.write("rate", "3");
    project.run("run").exits(0);
    project.write("m.py", source.replace("return n * int", "return n * n * int"));
    project.run("run").exits(1);
}

#[test]
fn what_held_in_one_time_zone_is_tried_again_in_another() {
    let source = "import time\ndef hour(n: int) -> int:\n    return time.localtime(n % 24 * 3600).tm_hour\n";
    let project = Project::with_laws(source, &["hour(n) == n % 24"]);
    project.run_with(&[("TZ", "UTC0")], "discover").exits(0);
    project.run_with(&[("TZ", "UTC0")], "discover").exits(0);
    project.run_with(&[("TZ", "FAR-5")], "discover").exits(1);
}

#[test]
fn only_runs_the_tests_that_may_reach_its_targets() {
    let source = "def code(text):\n    if text[:4] != 'AB-7': raise ValueError\n    return text.lower()\ndef via(text): return code(text)\ndef other(): pass\n";
    let tests = "import m\ndef test_via(): m.via('AB-7Qx')\ndef test_other():\n    m.other()\n    open(m.__file__[:-4] + '../beside/note', 'w')\n";
    let namesake = tests.replace("def test_via(): m.via('AB-7Qx')\ndef test_other", "def test_via");
    let project =
        Project::new(&[("m.py", source), ("test_m.py", tests), ("test_n.py", &namesake)]).on("full");
    project.beside("beside", &[("note", "")]);
    let narrow = project.run("discover --only code").exits(0);
    assert!(
        !narrow.err.contains("stopped early") && project.read("covary-relations/m.toml").contains("AB-7Qx")
    );
    assert!(project.run("scan").exits(0).err.contains("test_other"));
}

#[test]
fn only_still_pairs_a_target_with_a_reverse_that_is_far_from_it() {
    let between: String = (0..12).map(|n| format!("def plus{n}(n: int) -> int: return n + {n}\n")).collect();
    let source = format!(
        "def encode(n: int) -> str: return hex(n)\n{between}def decode(text: str) -> int: return int(text, 16)\n"
    );
    let project = Project::new(&[("m.py", &source)]);
    project.run("discover --only encode --json").exits(0).admits(&["decode(encode(n)) == n"]);
}

#[test]
fn modules_that_need_few_builders_go_first_and_lose_no_partner() {
    let classes: String =
        (0..160).map(|n| format!("class N{n}(Node):\n    def __init__(self): pass\n")).collect();
    let tree = format!(
        "class Node: pass\n{classes}def depth(node: Node) -> int: return 0\n\
         def decode(text: str) -> int: return int(text, 16)\n"
    );
    let project = Project::new(&[
        ("tree.py", &tree),
        ("light.py", "def triple(n: int) -> int: return 3 * n\n"),
        ("paired.py", "from tree import decode\ndef encode(n: int) -> str: return hex(n)\n"),
    ]);
    let ran = project.run("discover --json").exits(0);
    ran.admits(&["decode(encode(n)) == n"]);
    ran.can_call(&["tree.depth"]);
    assert!(project.read("covary-relations/light.toml").contains("triple("));
}

#[test]
fn explain_searches_further_for_an_assertion() {
    let source = "def f(a: int, b: int, c: int) -> int:\n    if a * 7 > 31:\n        if b == 40:\n            return 1 if c >= 5000 else 2\n    return 0\n";
    let tests = "import m\ndef test_f():\n    assert m.f(5, 40, 9000) == 1\n";
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("full");
    let ran = project.mutate("--operators boundary");
    let edge = ran.mutant("return 1 if c > 5000 else 2");
    assert!(edge["distinguishing_input"].is_object() && edge["searched_briefly"].is_null(), "{edge}");

    let hidden = ran.mutant("if a * 7 >= 31:");
    assert_eq!(hidden["searched_briefly"], true);
    let id = hidden["id"].as_str().unwrap();
    let explained =
        project.run(&format!("explain {id} --json --python {}", project.python.display())).exits(0);
    assert!(explained.mutants()[0]["searched_briefly"].is_null(), "{explained:?}");
    project.write("m.py", format!("{source}\n"));
    project.run(&format!("explain {id}")).exits(0).says(&["a quick search"]);
}

fn served_by(service: &Service) -> Project {
    let settings = format!("[[target]]\nname = 'f'\nurl = '{}'\ninputs = 'cases.jsonl'\n", service.url);
    Project::new(&[("covary.toml", &settings), ("cases.jsonl", &people(30))])
}

#[test]
fn discovery_reuses_a_services_answers_until_they_change_and_checks_never_do() {
    let bonus = Arc::new(AtomicUsize::new(0));
    let shared = bonus.clone();
    let service = Service::start(move |asked| {
        let age = asked.body["age"].as_i64().unwrap_or(0) * shared.load(SeqCst) as i64;
        Answer::raw(200, json!({ "score": asked.body["income"].as_i64().unwrap_or(0) + age }))
    });
    let project = served_by(&service);
    let calls = |line: &str| {
        let before = service.log().len();
        let ran = project.run(line).exits(0);
        (service.log().len() - before, ran)
    };
    let (first, found) = calls("discover --json");
    let (checking, _) = calls("check");
    let (second, again) = calls("discover --json");
    assert!(checking > 100 && second < checking + 60 && second < first, "{first} {checking} {second}");
    assert_eq!(found.json["targets"], again.json["targets"]);
    assert_eq!(calls("check").0, checking);

    bonus.store(1, SeqCst);
    std::fs::remove_dir_all(project.folder.join("covary-relations")).unwrap();
    assert_ne!(calls("discover --json").1.json["targets"], found.json["targets"]);
}

#[test]
fn large_answers_do_not_pile_up_in_memory() {
    let service = Service::start(|asked| {
        Answer::raw(200, json!({ "score": asked.body["income"], "pad": "x".repeat(2_000_000) }))
    });
    let project = served_by(&service).relating(&["f(put(case, 'name', 'x')).score == f(case).score"]);
    project.write("cases.jsonl", people(100));
    let measure = "import resource, subprocess, sys\nsubprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n\
                   assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 200_000";
    let covary = project.command("check");
    let mut python = std::process::Command::new(&project.python);
    python
        .args(["-c", measure])
        .arg(covary.get_program())
        .args(covary.get_args())
        .current_dir(&project.folder);
    assert!(python.status().unwrap().success());
    assert_eq!(service.log().len(), 200);
}
