use std::process::{Child, Command, Stdio};

use crate::support::{Project, Ran, wait_until};

const SOURCE: &str = "def square(x: int): return x * x\ndef total(xs: list[int]): return sum(xs)\n";

fn start(project: &Project, line: &str) -> Child {
    project.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupt_or_a_kill_leaves_no_process_and_the_rerun_resumes() {
    use rustix::process::{Pid, Signal, kill_process};
    for signal in [Signal::INT, Signal::KILL] {
        let source =
            format!("import time\n{SOURCE}def slow(x: int):\n    time.sleep(0.002)\n    return -x\n");
        let project = Project::new(&[("m.py", &source)]);
        let finished = || {
            project
                .folder
                .join(".covary/cache/discovered")
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .filter(|entry| entry.path().extension().is_some())
                // A file is made a moment before its result is written.
                .filter(|entry| entry.metadata().is_ok_and(|own| own.len() > 0))
        };
        let times = || {
            finished()
                .map(|entry| (entry.path(), entry.metadata().unwrap().modified().unwrap()))
                .collect::<Vec<_>>()
        };

        let mut child = start(&project, "run --jobs 1 --trials 1000");
        wait_until("two targets are done", || finished().count() == 2 && project.processes() > 0);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        wait_until("the workers are gone", || project.processes() == 0);
        assert_eq!(project.read("m.py"), source);

        let before = times();
        project
            .run("run --json --trials 1000 --only square --only total")
            .exits(0)
            .admits(&["square(-x) == square(x)"]);
        assert_eq!(times(), before);
        assert_eq!(project.folder.join(".covary/tmp").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn two_runs_at_once_save_each_relation_once() {
    let (alone, shared) = (Project::new(&[("m.py", SOURCE)]), Project::new(&[("m.py", SOURCE)]));
    alone.discover();
    for child in [start(&shared, "run --trials 1000"), start(&shared, "run --trials 1000")] {
        Ran::from(child.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(shared.read("covary-relations/m.toml"), alone.read("covary-relations/m.toml"));
}

#[test]
fn a_corrupt_cache_is_made_again() {
    let project = Project::new(&[("m.py", SOURCE)]);
    let expected = project.discover().out;
    std::fs::remove_dir_all(project.folder.join("covary-relations")).unwrap();
    project
        .files()
        .iter()
        .filter(|path| path.ends_with(".json"))
        .chain(&[".covary/counterexamples.json".into()])
        .for_each(|path| project.write(path, b"{\"keys\": [\xff"));
    project.run("explain abc").exits(2).says(&["is damaged"]);
    assert_eq!(project.discover().out, expected);
}

#[test]
fn a_full_disk_is_an_error_that_leaves_saved_files_whole() {
    // A limit on the size of files stands in for the disk: this file is over it, and the workers' files are not.
    let project = Project::with_relations(SOURCE, &"# A long comment that must survive.\n".repeat(8000));
    let before = project.read("covary-relations/m.toml");
    let mut limited = Command::new("sh");
    limited
        .args([
            "-c",
            "ulimit -f 128; exec \"$0\" discover --trials 1000 --python \"$1\"",
            env!("CARGO_BIN_EXE_covary"),
        ])
        .arg(&project.python);
    Ran::from(limited.current_dir(&project.folder).output().unwrap())
        .exits(2)
        .says(&["were not saved", "covary-relations/m.toml"]);
    assert_eq!(project.read("covary-relations/m.toml"), before);
    assert_eq!(project.folder.join("covary-relations").read_dir().unwrap().count(), 1);
}

#[test]
fn check_works_where_nothing_can_be_saved() {
    let project = Project::with_laws(SOURCE, &["square(-x) == square(x)"]);
    project.write(".covary", "a file is in the way");
    project.run("check").exits(0).says(&["1 held", "was not saved"]);
}

#[test]
fn what_one_target_leaks_cannot_reach_another() {
    let source = "import functools\nSTATE = {'rate': 1}\ndef poison(x: int):\n    STATE['rate'] += 1\n    return 0\n@functools.lru_cache(None)\ndef rate(x: int): return STATE['rate']\n";
    Project::with_laws(source, &["poison(x + 1) == poison(x)", "rate(x) == 1"])
        .run("check --jobs 1")
        .exits(0);
}

#[test]
fn a_violation_that_depends_on_earlier_calls_says_so() {
    let source = "SEEN = []\ndef f(x: int):\n    SEEN.append(x)\n    return len(SEEN) > 60\n";
    Project::with_laws(source, &["f(x) == False"])
        .run("check")
        .exits(1)
        .says(&["did not repeat in a fresh worker"]);
}
