use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::blackbox_support::{are_distinct, people};
use crate::support::{Project, Ran, python};

const SCORE: &str = "return {'score': case['income'] / 1000, 'flags': ['old'] * (case['age'] > 99)}";
const RENAMED: &str = "f(put(case, 'name', 'x')).score == f(case).score";
const RICHER: &str = "f(put(case, 'income', case.income + 1)).score > f(case).score";

#[test]
fn the_screening_example_holds_and_its_frame_catches_a_second_flag() {
    let project = Project::example("screening");
    let ran = project.run("check --json --fail-on-undetermined --require-both-kinds").exits(0);
    assert_eq!(ran.section("relations").len(), 6);
    ran.fits_schema();
    project.write(
        "screen.py",
        project.read("screen.py").replace("< MIN_YEARS", "< MIN_YEARS or supplier[\"debt\"] > 90"),
    );
    project
        .run("check")
        .exits(1)
        .says(&["violated: high debt adds its flag, and no other  (wrong value)", "put(case, 'debt', 95)"]);
}

#[test]
fn each_way_of_failing_has_its_own_verdict() {
    let laws = [
        RENAMED,
        "f(put(case, 'income', 1)).score == f(case).score",
        "f(put(case, 'age', 1)).score > f(case).score",
        "f(put(case, 'income', 1)).score >= f(case).score",
        "adds(f(put(case, 'age', 100)).flags, f(case).flags, 'old')",
        "f(put(c, 'name', 'y')).absent == f(c).absent",
    ];
    let ran = Project::black_box(SCORE, "").relating(&laws).run("check --json").exits(1);
    let expected = [
        "consistent",
        "false_invariance",
        "false_sensitivity",
        "wrong_direction",
        "consistent",
        "undetermined",
    ];
    assert_eq!(ran.verdicts("relations"), expected.map(|verdict| format!("40 {verdict}")));
    assert_eq!(ran.section("relations")[1]["counterexample"]["follow_up"], 0.001);
}

#[test]
fn a_call_is_made_once_in_a_run_and_a_cap_is_honoured() {
    let project =
        Project::black_box(SCORE, "").relating(&[RENAMED, RICHER, "f(put(case, 'name', 'x')) == f(case)"]);
    project.write("cases.jsonl", people(40) + &people(5));
    let (ran, calls) = (project.run("check --json").exits(0), project.calls());
    assert!(calls.len() == 120 && are_distinct(&calls) && ran.json["calls"]["f"] == 120);

    let ran = project.run("check --json --max-calls 30").exits(3).says(&["the cap on calls was reached"]);
    assert_eq!(project.calls().len(), 30);
    assert!(
        ran.section("relations")
            .iter()
            .all(|entry| entry["status"] == "undetermined"
                && entry["trials"]["consistent"].as_u64() >= Some(9))
    );
    project.run("adequacy").exits(0);
    assert!(are_distinct(&project.calls()));
    project.write("covary.toml", project.read("covary.toml") + "max_calls = 90\n");
    project.run("run").exits(0);
    assert_eq!(project.calls().len(), 90);
}

#[test]
fn a_death_a_stall_and_garbage_each_cost_one_trial_and_show_stderr() {
    let body = "n = case['name']; n in ('P3', 'P5', 'P7') and print('trouble with', n, file=sys.stderr)
    n == 'P3' and os._exit(4); n == 'P5' and time.sleep(60)
    if n == 'P7': print('<html>'); time.sleep(60)
    return {'score': 1}";
    let project = Project::black_box(body, "timeout = 1\n").relating(&[RENAMED]);
    let ran = project.run("check --json").exits(1);
    assert_eq!(ran.verdicts("relations"), ["37 consistent, 3 crashed"]);
    ran.says(&[
        "exit code 4",
        "| trouble with P3",
        "cases.jsonl:4",
        "did not answer within",
        "| trouble with P5",
        "<html>",
        "| trouble with P7",
    ]);

    project.write(
        "covary.toml",
        "[[target]]\nname = \"f\"\ncommand = [\"./absent\"]\ninputs = \"cases.jsonl\"\n",
    );
    project.run("check").exits(3).says(&["undetermined", "./absent"]);
    project.run("scan --json").cannot_call("f", "./absent");
}

#[test]
fn noise_is_no_violation_and_a_tolerance_or_repeats_tame_it() {
    let status = |body: &str, keys: &str, law: &str| {
        let ran = Project::black_box(
            &format!("os.environ.get('S') or (random.seed(1), os.environ.update(S='1'))\n    return {body}"),
            keys,
        )
        .relating(&[law])
        .run("check --json");
        (ran.section("relations")[0]["status"].as_str().unwrap().to_owned(), ran.code.unwrap())
    };
    let jitter = "{'score': case['income'] + random.uniform(0, 0.1)}";
    assert_eq!(status(jitter, "", RENAMED), ("held".into(), 0));
    assert_eq!(status(jitter, "tolerance = 0.2", RENAMED).0, "held");
    assert_eq!(
        status(jitter, "tolerance = 0.2", "f(put(case, 'income', 1)).score == f(case).score").0,
        "violated"
    );
    assert_eq!(status("{'score': str(random.random())}", "", RENAMED), ("undetermined".into(), 3));
    assert_eq!(status("{'score': 'a' if random.random() < 0.97 else 'b'}", "repeats = 7", RENAMED).0, "held");
    assert_eq!(
        status("{'score': case['age'] + random.randrange(3)}", "tolerance = { absolute = 2 }", RENAMED).0,
        "held"
    );
    // Noise in a part that the law does not read excuses nothing.
    assert_eq!(status("{'score': len(case['name']), 'took': random.random()}", "", RENAMED).0, "violated");
}

#[test]
fn functions_and_commands_serve_as_targets_and_as_transformations() {
    let settings = format!(
        "[[target]]\nname = 'size'\nfunction = 'pkg.text:size'\ninputs = 'texts.json'\n
        [[target]]\nname = 'once'\ncommand = [{0:?}, 'once.py']\nper_call = true\ninputs = 'texts.json'\n
        [[transform]]\nname = 'pad'\nfunction = 'pkg.text:pad'\n
        [[transform]]\nname = 'flip'\ncommand = [{0:?}, 'flip.py']\n",
        python("3.9")
    );
    let text =
        "def size(text):\n    print('noise')\n    if not text: raise ValueError\n    return len(text)\n
def pad(text, n): return text + '.' * (1 // (n - 9) * 0 + n)\n";
    let project = Project::new(&[
        ("covary.toml", &settings),
        ("pkg/text.py", text),
        ("once.py", "import json, sys\nprint(json.dumps({'n': len(json.load(sys.stdin))}, indent=2))"),
        ("flip.py", "import json, sys\nfor line in sys.stdin: print(json.dumps(json.loads(line)[::-1]))"),
        ("texts.json", "[\"ab\", \"$(x) 'c\", \"\", \"né\"]"),
    ]);
    let laws = [
        "size(pad(text, 2)) == size(text) + 2",
        "size(pad(text, 9)) > size(text)",
        "once(flip(text)).n == once(text).n",
    ];
    let ran = project
        .on("3.9")
        .relating(&laws)
        .run("check --json")
        .exits(3)
        .says(&["`pad` raised ZeroDivisionError"]);
    assert_eq!(ran.verdicts("relations"), ["3 consistent", "3 undetermined", "3 consistent"]);
}

#[test]
fn a_service_gets_headers_from_the_environment_and_they_are_never_shown() {
    let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
    let (url, count) = (format!("http://{}/", server.server_addr()), Arc::new(AtomicUsize::new(0)));
    let (own, counted) = (server.clone(), count.clone());
    std::thread::spawn(move || {
        for mut request in own.incoming_requests() {
            let case: serde_json::Value = serde_json::from_reader(request.as_reader()).unwrap();
            let key = request
                .headers()
                .iter()
                .find(|header| header.field.equiv("X-Key"))
                .unwrap()
                .value
                .to_string();
            let (status, body) = match counted.fetch_add(1, Ordering::Relaxed) {
                _ if key != "key open-sesame" => (401, format!("bad {key}")),
                1 => (429, "busy".into()),
                _ if case["age"] == 18 => (422, "too young".into()),
                _ => (200, format!("{{\"score\": {}}}", case["income"])),
            };
            request.respond(tiny_http::Response::from_string(body).with_status_code(status)).unwrap();
        }
    });
    let settings = format!(
        "[[target]]\nname = 'f'\nurl = '{url}'\ninputs = 'cases.jsonl'\nheaders = {{ X-Key = 'key ${{F_KEY}}' }}"
    );
    let project =
        Project::new(&[("covary.toml", &settings), ("cases.jsonl", &people(10))]).relating(&[RICHER]);
    let with = |key: &str| Ran::from(project.command("check --json").env("F_KEY", key).output().unwrap());
    project.run("check").exits(2).says(&["F_KEY", "covary.toml:2"]);
    let ran = with("open-sesame").exits(0).says(&["refused 1 of 20 calls"]);
    assert!(ran.verdicts("relations") == ["9 consistent"] && ran.json["calls"]["f"] == 20);
    assert_eq!(count.load(Ordering::Relaxed), 20);
    let ran = with("wrong-secret").exits(3).says(&["401"]);
    assert!(!(ran.out + &ran.err + &project.read(".covary/check.json")).contains("wrong-secret"));
    server.unblock();
}

#[test]
fn tables_as_people_save_them_send_the_same_records() {
    let project = Project::black_box("return {'score': case['income']}", "").relating(&[RICHER]);
    project.write("covary.toml", project.read("covary.toml").replace("cases.jsonl", "cases.csv"));
    let sent = |table: &[u8], code| {
        project.write("cases.csv", table);
        (project.run("check").exits(code), project.calls())
    };
    let clean = sent(b"name,income\nA,1.5\n007,2\n", 0).1;
    assert!(clean.contains(&r#"{"name":"007","income":2}"#.to_owned()));
    let saved = "\u{feff}Incomes;\r\n;\r\nname;income\r\nA;1,5\r\n\r\n007;2\r\n";
    assert_eq!(sent(saved.as_bytes(), 0).1, clean);
    assert_eq!(sent(&saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), 0).1, clean);
    let (ran, calls) = sent(b"name,income\nA,1.5\nB,2,3\n007,2\n", 2);
    assert!(ran.err.contains("cases.csv:3") && calls == clean);
    sent(b"name;income\nA;1,234\n", 2).0.says(&["cases.csv:2", "1,234", "decimal"]);
    sent(b"NAME,INCOME\nA,1.5\n007,2\n", 2).0.says(&["names the field `income`, but cases.csv has `INCOME`"]);
    project.write(
        "covary.toml",
        project.read("covary.toml") + "columns = { name = 'text', income = 'number' }\n",
    );
    assert_eq!(sent(b"NAME,INCOME\nA,1.5\n007,2\n", 0).1, clean);
    sent(b"name,income\n", 2).0.says(&["no records"]);
}

#[test]
fn a_bad_declaration_names_its_place() {
    for (keys, message) in [
        ("command = ['a']", "has no `name`"),
        ("name = 'f'", "has no `command`, `url` or `function`"),
        ("name = 'my-model'\nurl = 'http://a'", "a law cannot call `my-model`"),
        ("name = 'f'\ncommand = 'python3 f.py'", "must list a program"),
        ("name = 'f'\ncommand = ['a']\nurl = 'http://a'", "and not both"),
        ("name = 'f'\nfunction = 'a.b'", "package.module:name"),
        ("name = 'f'\ncommand = ['a']\nretries = 1", "only for a `url`"),
        ("name = 'f'\ncommand = ['a']\ninput = 'a.csv'", "did you mean `inputs`?"),
        ("name = 'f'\ncommand = ['a']\n[[transform]]\nname = 'f'\ncommand = ['a']", "declared twice"),
    ] {
        Project::new(&[("covary.toml", &format!("[[target]]\n{keys}"))])
            .run("scan")
            .exits(2)
            .says(&[message, "covary.toml:"]);
    }
}

#[test]
fn options_fail_a_run_on_undetermined_trials_or_on_one_kind_of_relation() {
    let project = Project::black_box("return {} if case['age'] == 18 else {'score': case['income']}", "")
        .relating(&[RENAMED]);
    project.run("check").exits(0).says(&["1 trial undetermined in those that held"]);
    project.run("check --fail-on-undetermined").exits(1).says(&["has 1 undetermined trial"]);
    project.run("check --require-both-kinds").exits(1).says(&["a constant answer would pass"]);
    let project = project.relating(&[RICHER]);
    project.run("check --require-both-kinds").exits(1).says(&["has no invariant"]);
    project.relating(&[RICHER, RENAMED]).run("check --require-both-kinds").exits(0);
}

#[test]
fn source_and_black_boxes_are_checked_together() {
    let project = Project::black_box(SCORE, "").relating(&[RENAMED, RICHER]);
    project.write("m.py", "def double(n: int) -> int:\n    return 2 * n\n");
    assert_eq!(project.run("scan --json").exits(0).ids(), ["f"]);
    project.write(
        "covary-relations/m.toml",
        "module = 'm'\n[[relation]]\nlaw = 'double(n + 1) == double(n) + 2'\n",
    );
    project.run("check --json").exits(0).admits(&[RENAMED, "double(n + 1) == double(n) + 2"]);
    for (only, relations) in [("f", 2), ("double", 1)] {
        assert_eq!(
            project.run(&format!("check --json --only {only}")).exits(0).section("relations").len(),
            relations
        );
    }
    let ran = project.run("adequacy --json").exits(0);
    assert_eq!(ran.section("adequacy").len(), 5);
    let targets = ran.criterion("i-choice")["targets"].as_array().unwrap();
    assert!(["f", "m.double"].iter().all(|id| targets.iter().any(|entry| entry["target"] == *id)));
}

#[test]
fn a_gate_on_mutants_does_not_pass_on_black_boxes_alone() {
    let project = Project::black_box(SCORE, "").relating(&[RENAMED]);
    project.run("run").exits(0);
    assert!(project.run("run --fail-under 80").exits(3).err.contains("a black box has no mutants"));
}
