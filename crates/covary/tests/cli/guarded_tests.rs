//! A project's own tests harm nothing that the user has not named.

use std::io::Write;
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::{Project, wait_until};

const FEE: &str =
    "def fee(n):\n    return n + 2\ndef tax(n):\n    return n * 3\ndef unused(n):\n    return n - 4\n";
const HARMLESS: &str = "import m\ndef test_fee():\n    assert m.fee(1) == 3\n";

#[test]
fn the_run_that_records_examples_writes_only_in_a_copy() {
    let tests = "import os, sqlite3, m\ndef test_it():\n    os.remove('notes.txt')\n    \
                 with sqlite3.connect(os.path.dirname(m.__file__) + '/shop.db') as db:\n        db.execute('create table t(a)')\n    m.fee(1)\n";
    for python in ["full", "3.9"] {
        let project =
            Project::new(&[("m.py", FEE), ("test_m.py", tests), ("notes.txt", "mine"), ("shop.db", "")])
                .on(python);
        assert_eq!(project.run("scan").exits(0).err, "");
        assert_eq!([project.read("notes.txt"), project.read("shop.db")], ["mine", ""]);
    }
}

#[test]
fn an_interrupt_or_a_kill_in_the_middle_of_a_fixture_loses_nothing() {
    let tests = "import os, time\ndef test_it():\n    os.rename('config.ini', 'config.bak')\n    \
                 open(os.environ['SIGN'], 'w').close()\n    time.sleep(100)\n";
    for signal in ["-INT", "-KILL"] {
        let project = Project::new(&[("m.py", FEE), ("test_m.py", tests), ("config.ini", "mine")]).on("full");
        let signs = project.beside("signs", &[]);
        let mut command = project.command(&format!("scan --allow-write {}", signs.display()));
        command.env("SIGN", signs.join("started")).env("TMPDIR", project.beside("tmp", &[]));
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        wait_until("the test has started", || signs.join("started").exists());
        assert!(
            std::process::Command::new("kill")
                .args([signal, &child.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
        child.wait().unwrap();
        wait_until("the tests have ended", || project.processes() == 0);
        assert_eq!(project.read("config.ini"), "mine");
    }
}

#[test]
fn the_users_selection_of_tests_stands() {
    let tests =
        format!("{HARMLESS}import pytest\n@pytest.mark.live\ndef test_tax():\n    assert m.tax(2) == 6\n");
    let project = Project::new(&[("m.py", FEE), ("test_m.py", &tests)]).on("full");
    let expect =
        |ran: crate::support::Ran, tax| ran.tests_say(&[("return n - 2", "killed"), ("return n / 3", tax)]);
    expect(project.mutate("--operators arith"), "killed");
    expect(project.mutate("--operators arith -- -k fee"), "no_coverage");
    project.write("covary.toml", "test_args = ['-m', 'not live']\n");
    expect(project.mutate("--operators arith"), "no_coverage");
    project.write("covary.toml", "");
    // This flag exists only while the plugin is loaded.
    project.write("pytest.ini", "[pytest]\naddopts = --randomly-seed=7 -m 'not live'\n");
    let project = project.on("shuffling");
    expect(project.mutate("--operators arith"), "no_coverage");
    project.on("3.11").run("mutate").exits(3).says(&["pytest.ini tells pytest which tests to run"]);
}

#[test]
fn a_test_that_writes_elsewhere_is_set_aside_until_its_folder_is_allowed() {
    let tests = format!(
        "{HARMLESS}import os, sqlite3\ndef test_tax():\n    with sqlite3.connect(os.environ['DATA'] + '/dev.db') as db:\n        \
         db.execute('create table if not exists t(a)')\n    assert m.tax(2) == 6\n"
    );
    let project = Project::new(&[("m.py", FEE), ("test_m.py", &tests)]).on("full");
    let data = project.beside("data", &[("dev.db", "")]);
    let data = data.to_str().unwrap();
    let run =
        |options: &str| project.run_with(&[("DATA", data)], &format!("mutate --operators arith {options}"));
    let ran = run("--json").exits(0);
    ran.fits_schema();
    ran.tests_say(&[
        ("return n - 2", "killed"),
        ("return n / 3", "set_aside"),
        ("return n + 4", "no_coverage"),
    ]);
    run("").says(&["Reached only by tests that were set aside", &format!("--allow-write {data}")]);
    assert_eq!(project.read("../data/dev.db"), "");
    for (least, code) in [(30, 0), (60, 3), (70, 1)] {
        run(&format!("--fail-under {least}")).exits(code);
    }
    run(&format!("--json --allow-write {data}")).exits(0).tests_say(&[("return n / 3", "killed")]);
}

/// It counts its connections, and tells each how many others are open.
fn server() -> (u16, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, all, open) =
        (listener.local_addr().unwrap().port(), Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let counted = all.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            counted.fetch_add(1, Ordering::SeqCst);
            let open = open.clone();
            std::thread::spawn(move || {
                let others = open.fetch_add(1, Ordering::SeqCst);
                std::thread::sleep(std::time::Duration::from_millis(20));
                open.fetch_sub(1, Ordering::SeqCst);
                let _ = write!(stream, "{others}");
            });
        }
    });
    (port, all)
}

#[test]
fn tests_reach_their_own_servers_and_only_the_others_that_are_allowed() {
    let (port, connections) = server();
    let tests = format!(
        r#"
import socket, pytest, m
def test_own():
    with socket.create_server(("127.0.0.1", 0)) as own, socket.create_connection(own.getsockname()):
        assert m.fee(1) == 3
@pytest.fixture
def database():
    try:
        return socket.create_connection(("127.0.0.1", {port}))
    except OSError:
        pytest.skip("no database")
def test_shared(database):
    assert database.recv(1) == b"0"
    assert m.tax(2) == 6
"#
    );
    let project = Project::new(&[("m.py", FEE), ("test_m.py", &tests)]).on("full");
    project.run("scan").exits(0);
    let ran = project.mutate("--operators arith").says(&[&format!("--allow-network 127.0.0.1:{port}")]);
    ran.tests_say(&[
        ("return n - 2", "killed"),
        ("return n / 3", "set_aside"),
        ("return n + 4", "no_coverage"),
    ]);
    assert_eq!(connections.load(Ordering::SeqCst), 0);

    project.write("covary.toml", format!("allow_network = ['localhost:{port}']\n"));
    let allowed = project.mutate("--jobs 4");
    allowed.tests_say(&[("return n / 3", "killed")]);
    assert_eq!(allowed.unusable_tests(), [""; 0]);
    // Nothing vouches for what the server holds now.
    assert!(!project.run("mutate").exits(0).out.contains("reused"));
}

#[test]
fn a_bad_permission_is_a_clear_error() {
    let project = Project::new(&[("m.py", FEE)]);
    project.run("scan --allow-network localhost").exits(2).says(&["HOST:PORT"]);
    project.run("scan --allow-write no/such/folder").exits(2).says(&["--allow-write", "no/such/folder"]);
    project.write("covary.toml", "\nallow_network = ['db']\n");
    project.run("scan").exits(2).says(&["covary.toml:2", "HOST:PORT"]);
}
