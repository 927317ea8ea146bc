//! The guard on kernels that lack some of its parts, and for a user who is not root.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::{Project, Ran, python};

const SOURCE: &str = "import os, sqlite3\ndef fee(n):\n    return n + 2\ndef store(n: int):\n    \
                      sqlite3.connect(os.path.dirname(__file__) + '/new.db').execute('create table t(a)')\n";
const TESTS: &str = "import os, m\ndef test_fee():\n    assert m.fee(1) == 3\ndef test_cut():\n    os.truncate(os.environ['KEPT'], 0)\n";

/// Starts a program for which one system call does not exist.
const WITHOUT: &str = r#"
import ctypes, os, struct, sys
ENOSYS, ALLOW = 0x50026, 0x7FFF0000
rules = [(0x20, 0, 0, 0), (0x15, 0, 1, int(sys.argv[1])), (6, 0, 0, ENOSYS), (6, 0, 0, ALLOW)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == 0 and prctl(22, 2, struct.pack("HP", len(rules), ctypes.addressof(code)), 0, 0) == 0
os.execv(sys.argv[2], sys.argv[2:])
"#;
const LANDLOCK: &str = "444";
const SECCOMP: &str = if cfg!(target_arch = "x86_64") { "317" } else { "277" };

fn project() -> Project {
    let project = Project::new(&[("m.py", SOURCE), ("test_m.py", TESTS)]);
    project.beside("real", &[("kept", "mine")]);
    project
}

fn output(project: &Project, mut command: Command) -> Ran {
    command.current_dir(&project.folder).env("KEPT", project.folder.with_file_name("real/kept"));
    command.output().unwrap().into()
}

fn without(call: &str, project: &Project, line: &str) -> Ran {
    let (usual, mut command) = (project.command(line), Command::new(python("3.11")));
    command.args(["-c", WITHOUT, call]).arg(usual.get_program()).args(usual.get_args());
    output(project, command)
}

fn is_guarded(project: &Project, run: impl Fn(&str) -> Ran) {
    run("scan --json").exits(0).cannot_call("m.store", "new.db");
    let ran = run("mutate --json --only fee").exits(0).says(&["--allow-write"]);
    ran.tests_say(&[("return n - 2", "killed")]);
    assert_eq!(project.read("../real/kept"), "mine");
    assert!(!project.folder.join("new.db").exists());
}

#[test]
fn without_landlock_everything_is_still_guarded() {
    let project = project();
    is_guarded(&project, |line| without(LANDLOCK, &project, line));
}

#[test]
fn without_seccomp_nothing_runs_unless_that_is_allowed() {
    let project = project();
    without(SECCOMP, &project, "mutate").exits(3).says(&["cannot guard", "--unconfined"]);
    assert_eq!(project.read("../real/kept"), "mine");
    without(SECCOMP, &project, "mutate --json --only fee --unconfined")
        .exits(0)
        .tests_say(&[("return n - 2", "killed")]);
    assert_eq!(project.read("../real/kept"), "");
}

#[test]
fn a_user_who_is_not_root_is_guarded_alike() {
    const NOBODY: u32 = 65534;
    let project = project();
    let top = project.folder.parent().unwrap();
    let is_root = top.metadata().unwrap().uid() == 0;
    let program = top.join("covary");
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_covary")).arg(&program).status().unwrap().success());
    if is_root {
        assert!(Command::new("chown").args(["-R", &NOBODY.to_string()]).arg(top).status().unwrap().success());
    }
    is_guarded(&project, |line| {
        let mut command = Command::new(&program);
        command.args(line.split(' ')).env("HOME", top);
        if is_root {
            // Root's own interpreters may be out of this user's reach.
            command.args(["--python", "/usr/bin/python3"]).uid(NOBODY).gid(NOBODY);
        }
        output(&project, command)
    });
}
