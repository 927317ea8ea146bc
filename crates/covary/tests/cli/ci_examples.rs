//! The scripts in `examples/ci/`, run without their servers.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::support::{Project, Ran, repository};

/// Runs the tasks of an array in turn. Every option but `--wait` has a value.
const SBATCH: &str = r#"#!/usr/bin/env bash
while [[ $1 == --* ]]; do
  [ "$1" != --array ] || tasks=${2#1-}
  [ "$1" = --wait ] || shift
  shift
done
for task in $(seq "$tasks"); do SLURM_ARRAY_TASK_ID=$task "$@" >>.bin/log 2>&1; done
"#;
const SOURCE: &str = "def twice(n: int):\n    return n + n\n";

/// With a baseline, and with `covary` and `sbatch` in `.bin/`.
fn project() -> Project {
    let project = Project::with_laws(SOURCE, &["twice(n + 1) == twice(n) + 2"]);
    project.write("the baseline.json", project.mutate("").out);
    project.write(".bin/sbatch", SBATCH);
    std::fs::set_permissions(project.folder.join(".bin/sbatch"), PermissionsExt::from_mode(0o755)).unwrap();
    symlink(env!("CARGO_BIN_EXE_covary"), project.folder.join(".bin/covary")).unwrap();
    project
}

fn add_unchecked_code(project: &Project) {
    project.write("m.py", format!("{SOURCE}def less(n: int):\n    return n - 1\n"));
}

fn slurm(project: &Project, arguments: &[&str]) -> Ran {
    let path = format!("{}/.bin:{}", project.folder.display(), std::env::var("PATH").unwrap());
    let mut command = Command::new(repository().join("examples/ci/slurm.sh"));
    command.arg("2").args(arguments).arg("--python").arg(&project.python);
    command.env("PATH", path).env_remove("GITHUB_ACTIONS");
    command.current_dir(&project.folder).output().unwrap().into()
}

#[test]
fn slurm_gives_the_flags_of_report_to_the_merge() {
    let project = project();
    slurm(&project, &["mutate", "--baseline", "the baseline.json", "--jobs", "1"]).exits(0);
    slurm(&project, &["mutate", "--baseline", "absent.json"]).exits(2).says(&["absent.json"]);

    add_unchecked_code(&project);
    let ran = slurm(&project, &["mutate", "--baseline", "the baseline.json", "--json"]).exits(1);
    assert_eq!(ran.json["mutation"]["drops"][0]["module"], "m");
    let flags =
        ["mutate", "--baseline=the baseline.json", "--format=junit", "--out", "made", "--project", "."];
    slurm(&project, &flags).exits(1);
    assert!(project.read("made").contains("the score of m by relations"));
    slurm(&project, &["mutate", "--fail-under=100"]).exits(1);
}

#[test]
fn slurm_checks_and_saves_what_it_discovers() {
    let project = project();
    slurm(&project, &["check"]).exits(0);
    add_unchecked_code(&project);
    slurm(&project, &["discover", "--trials", "1000"]).exits(0);
    assert!(project.read("covary-relations/m.toml").contains("less("));
}

#[test]
fn the_github_workflow_s_merge_applies_a_baseline() {
    let project = project();
    project.write("baseline.json", project.read("the baseline.json"));
    add_unchecked_code(&project);
    for command in ["check", "mutate"] {
        let shard = project.run(&format!("{command} --json --shard 1/1")).exits(0);
        project.write(&format!(".temp/parts/{command}-1-of-1.json"), shard.out);
    }
    symlink(env!("CARGO_BIN_EXE_covary"), project.folder.join(".temp/parts/covary")).unwrap();

    let workflow = std::fs::read_to_string(repository().join("examples/ci/github.yml")).unwrap();
    let (_, last_step) = workflow.rsplit_once("run: |\n").unwrap();
    let (script, _) = last_step.split_once("      - uses:").unwrap();
    let merge = |gates: &str| {
        let mut command = Command::new("bash");
        command.args(["-ec", script]).env("GATES", gates).env("GITHUB_STEP_SUMMARY", "summary.md");
        command.env("RUNNER_TEMP", project.folder.join(".temp")).current_dir(&project.folder);
        Ran::from(command.output().unwrap())
    };
    merge("").exits(0);
    merge("--baseline baseline.json").exits(1);
    assert!(project.read("summary.md").contains("the score of m by relations"));
}

#[test]
fn the_github_workflow_gives_a_pull_request_one_summary() {
    let project = project();
    project.write("covary.toml", format!("python = {:?}\n", project.python));
    ["init -q", "add m.py", "commit -qm base"].iter().for_each(|line| project.git(line));
    project.write("m.py", "def twice(n: int):\n    return n + n + 1\n");
    let workflow = std::fs::read_to_string(repository().join("examples/ci/github.yml")).unwrap();
    let script = workflow.split("run: |\n").nth(1).and_then(|rest| rest.split("\n\n").next()).unwrap();
    let mut command = Command::new("bash");
    command.args(["-ec", script]).env("BASE", "HEAD").env("GITHUB_STEP_SUMMARY", "summary.md");
    Ran::from(
        command
            .env("RUNNER_TEMP", project.folder.join(".bin"))
            .current_dir(&project.folder)
            .output()
            .unwrap(),
    )
    .exits(0);
    let summary = project.read("summary.md");
    assert!(
        ["### Differences (1)", "1 held", "mutants"].iter().all(|part| summary.contains(part)),
        "{summary}"
    );
}
