use std::net::TcpListener;

use crate::support::Project;

#[test]
fn a_target_with_effects_is_reported_and_left_out() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let source = r#"
import os, socket, subprocess, tempfile
HERE = os.path.dirname(__file__)
def delete_account(n: int):
    os.remove(os.path.join(HERE, "accounts.db"))
def log_quietly(n: int):
    try:
        open(os.path.join(HERE, "log.txt"), "a").write("x")
    except OSError:
        pass
    return n
def spawn(n: int):
    return subprocess.run(["touch", os.path.join(HERE, "spawned")]).returncode
def fork(n: int):
    return os.fork()
def phone(n: int):
    socket.create_connection(("127.0.0.1", PORT))
def scratch(n: int):
    with tempfile.TemporaryDirectory() as folder, open(folder + "/x", "w") as file, open("y", "w"):
        return file.write(str(n))
"#;
    let project = Project::new(&[
        ("m.py", &source.replace("PORT", &listener.local_addr().unwrap().port().to_string())),
        ("accounts.db", "precious"),
    ]);
    let ran = project.run("scan --json").exits(0);
    for (id, reason) in [
        ("m.delete_account", "tried to delete"),
        ("m.log_quietly", "tried to write to"),
        ("m.spawn", "start a program"),
        ("m.fork", "start a process"),
        ("m.phone", "use the network"),
    ] {
        ran.cannot_call(id, reason);
    }
    ran.can_call(&["m.scratch"]);
    assert_eq!(
        project.files().into_iter().filter(|path| !path.starts_with(".covary/")).collect::<Vec<_>>(),
        ["accounts.db", "m.py"]
    );
    assert!(listener.accept().is_err());

    project.run("scan --json --only log_quietly --allow log_quietly").exits(0).can_call(&["m.log_quietly"]);
    assert!(project.read("log.txt").starts_with('x'));
}

#[test]
fn a_relation_on_a_target_with_effects_is_undetermined() {
    let source = "def f(n: int):\n    open(__file__ + '.log', 'w')\n    return 0\n";
    Project::with_laws(source, &["f(n + 1) == f(n)"])
        .run("check")
        .exits(3)
        .says(&["the target has effects", "m.py.log"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_kernel_stops_native_code_that_the_audit_hook_cannot_see() {
    let source = r#"
import ctypes, os
libc = ctypes.CDLL(None)
KEPT = os.path.join(os.path.dirname(__file__), "kept.txt").encode()
def attempts(n: int):
    return [libc.open(KEPT, os.O_WRONLY | os.O_TRUNC), libc.unlink(KEPT), libc.chmod(KEPT, 0), libc.socket(2, 1, 0),
            libc.kill(os.getppid(), 0), libc.execv(b"/bin/true", (ctypes.c_char_p * 2)(b"true", None))]
"#;
    let project = Project::with_laws(source, &["attempts(n) == [-1] * 6"]);
    project.write("kept.txt", "kept");
    project.run("check --trials 40").exits(0);
    assert_eq!(project.read("kept.txt"), "kept");
}

#[test]
fn workers_see_no_credentials_and_a_pinned_hash_seed() {
    let source = "import os\ndef token(n: int):\n    return os.environ.get('API_TOKEN')\ndef order(n: int):\n    return list({'a', 'b', 'c', str(n)}) + [hash('a')]\n";
    let project = Project::with_laws(source, &["token(n) == None", "order(n) == []"]);
    let run = |hash_seed: &str| {
        crate::support::Ran::from(
            project
                .command("check --json")
                .env("API_TOKEN", "hunter2")
                .env("PYTHONHASHSEED", hash_seed)
                .output()
                .unwrap(),
        )
    };
    let (first, second) = (run("1"), run("2"));
    first.admits(&["token(n) == None"]);
    assert_eq!(
        first.relation("order(n) == []")["counterexample"],
        second.relation("order(n) == []")["counterexample"]
    );
}

#[test]
fn the_clock_does_not_interrupt_a_system_call_that_the_guard_is_judging() {
    let source = r#"
import ctypes, errno, os, time
def interruptions(n: int) -> int:
    libc, count, end = ctypes.CDLL(None, use_errno=True), 0, time.process_time() + 0.05
    while time.process_time() < end:
        file = libc.open(os.fsencode(__file__), os.O_RDONLY)
        count += file < 0 and ctypes.get_errno() == errno.EINTR
        libc.close(file)
    return count
"#;
    Project::new(&[("m.py", source)]).run("try interruptions(n)==0 --trials 40").exits(0);
}

#[test]
fn every_way_to_misbehave_is_a_result_and_the_run_goes_on() {
    let faults = [
        ("loops", "while True: pass", "did not return within the time limit"),
        (
            "swallows",
            "while True:\n            try:\n                while True: pass\n            except BaseException: pass",
            "did not return within the time limit",
        ),
        ("sticks", "return sum(range(10 ** 14))", "did not return within the time limit"),
        ("sleeps", "time.sleep(1000)", "did not return within the time limit"),
        ("blocks", "threading.Event().wait()", "did not return within the time limit"),
        ("allocates", "return [bytearray(1 << 40) for _ in iter(int, 1)]", "ran out of memory"),
        ("exits", "sys.exit(4)", "raised SystemExit: 4"),
        ("vanishes", "os._exit(5)", "ended its process with exit code 5"),
        ("aborts", "os.abort()", "aborted its process"),
        ("segfaults", "ctypes.string_at(0)", "segmentation fault"),
        ("recurses", "return recurses(x)", "raised RecursionError"),
        ("asks", "return input()", "raised EOFError"),
        ("closes", "os.closerange(0, 100); return 1", "ended its process"),
    ];
    let mut source = String::from(
        "import ctypes, os, sys, threading, time\ndef prints(x: int):\n    print('{\"answers\": []}' * 999); os.write(1, b'\\xff\\n'); return 0\n",
    );
    source.extend(faults.iter().map(|(name, body, _)| {
        format!("def {name}(x: int):\n    if x == 41:\n        {body}\n    return 0\n")
    }));
    let law = |name: &str| format!("{name}(-x) == {name}(x)");
    let laws: Vec<_> = faults.iter().map(|(name, ..)| law(name)).chain([law("prints")]).collect();
    let ran = Project::with_laws(&source, &laws.iter().map(String::as_str).collect::<Vec<_>>())
        .run("check --json --timeout 0.1 --trials 60 --jobs 4")
        .exits(1);
    ran.admits(&[&law("prints")]);
    for (name, _, expected) in faults {
        let example = &ran.relation(&law(name))["counterexample"];
        assert!(
            example["verdict"] == "crashed" && example["lines"].to_string().contains(expected),
            "{name}: {example}"
        );
        assert_eq!(example["inputs"]["x"].as_i64().map(i64::abs), Some(41));
    }
    assert_eq!(ran.relation(&law("loops"))["by_clock"], true);
}

#[test]
fn discovery_survives_targets_that_always_misbehave() {
    let source = "import os\ndef loops(x: int):\n    while True: x += 1\ndef dies(x: int):\n    os._exit(1)\ndef fine(x: int):\n    return x * x\n";
    let ran = Project::new(&[("m.py", source)]).discover();
    ran.cannot_call("m.loops", "ran too many statements");
    ran.cannot_call("m.dies", "exit code 1");
    ran.admits(&["fine(-x) == fine(x)"]);
}

#[test]
fn users_text_cannot_act_on_the_terminal() {
    let source = "def f(x: int):\n    raise KeyError(x) if x else OSError('\\x1b[2Jgone')\n";
    let ran = Project::with_relations(
        source,
        "[[relation]]\nname = \"\\u001b[31mred\"\nlaw = \"f(x + 1) == f(x)\"\n",
    )
    .run("check")
    .exits(1);
    assert!(
        ran.out.contains("[31mred") && ran.out.contains("[2Jgone") && !ran.out.contains('\x1b'),
        "{}",
        ran.out
    );
}
