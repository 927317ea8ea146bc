//! Secrets reach neither the terminal nor any file that Covary writes.

use crate::support::{Project, Ran};

const TOKEN: &str = "zq81-Kd7w-55xv-T0ken";
const FORMATS: [&str; 6] = ["html", "json", "junit", "markdown", "sarif", "stryker"];

/// Runs everything, and gives the result of `run`.
fn never_shows_the_token(project: &Project, variables: &[(&str, &str)], options: &str) -> Ran {
    let before = project.files();
    let run = |line: &str| {
        let ran = project.run_with(variables, line);
        assert!(
            !(ran.out.clone() + &ran.err).to_lowercase().contains("kd7w"),
            "{line}: {}{}",
            ran.err,
            ran.out
        );
        ran
    };
    let first = run(&format!("run --json --trials 1000 {options}")).exits(0);
    for line in ["mutate", "export --out exported", "discover --model any --batch-out requests.jsonl"] {
        run(&format!("{line} {options}"));
    }
    FORMATS.iter().for_each(|format| drop(run(&format!("report --format {format}")).exits(0)));
    for file in project.files().iter().filter(|file| !before.contains(file) && !file.contains("cache/rust")) {
        let text = String::from_utf8_lossy(&std::fs::read(project.folder.join(file)).unwrap()).to_lowercase();
        assert!(!text.contains("kd7w"), "{file}");
    }
    first
}

#[test]
fn a_variable_stays_out_of_messages_and_assertions_and_ordinary_values_do_not() {
    let source = "import os\ndef header(n):\n    return 'Bearer ' + os.environ.get('SERVICE_TOKEN', '') * (n > 0)\n\
                  def label(n):\n    return os.environ.get('REGION', '') * (n > 0)\ndef twice(n: int):\n    return 2 * n\n";
    let tests = "import os, m\ndef test_header():\n    assert m.header(1).endswith(os.environ['SERVICE_TOKEN']), os.environ['SERVICE_TOKEN'].upper()\n\
                 def test_label():\n    assert m.label(1), os.environ['REGION']\n";
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("full");
    let ran = never_shows_the_token(&project, &[("SERVICE_TOKEN", TOKEN), ("REGION", "de_DE.UTF-8")], "")
        .says(&["[hidden]", "de_DE.UTF-8"]);
    // An assertion about this function would fail wherever the token is set.
    for mutant in ran.mutants().iter().filter(|mutant| mutant["target"] == "m.header") {
        if let Some(assertion) = mutant["distinguishing_input"]["assertion"].as_str() {
            let mut command = std::process::Command::new(&project.python);
            command.args(["-B", "-c", assertion]).current_dir(&project.folder).env("SERVICE_TOKEN", TOKEN);
            assert!(command.status().unwrap().success(), "{assertion}");
        }
    }
}

#[test]
fn a_file_in_the_home_folder_is_out_of_reach_and_stays_secret_when_it_is_allowed() {
    let source = "import os\ndef url(n: int):\n    return f'{n + 1}?key=' + open(os.path.expanduser('~/.config/key')).read()\n\
                  def twice(n: int):\n    return 2 * n\n";
    let tests = "import m\ndef test_twice():\n    assert m.twice(2) == 4\ndef test_url():\n    assert m.url(1).startswith('2'), m.url(1)\n";
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("full");
    let home = project.beside("home", &[(".config/key", TOKEN)]);
    let variables = [("HOME", home.to_str().unwrap())];
    never_shows_the_token(&project, &variables, "").cannot_call("m.url", "--allow-read");
    never_shows_the_token(&project, &variables, "--allow-read ~/.config/key").can_call(&["m.url"]);
}

#[test]
fn a_file_that_a_parent_folder_has_git_ignore_is_no_source_and_its_values_are_secret() {
    let source = "from local import KEY\ndef sign(n: int):\n    return f'{KEY}:{n + 1}'\ndef twice(n: int):\n    return 2 * n\n";
    let local = format!("KEY = '{TOKEN}'\ndef debug(n: int):\n    return n + 5\n");
    let tests = "import m\ndef test_sign():\n    assert m.sign(1)\n";
    let project = Project::new(&[
        ("m.py", source),
        ("local.py", &local),
        ("test_m.py", tests),
        ("../.gitignore", "local.py\n"),
    ])
    .on("full");
    project.git("init -q ..");
    assert_eq!(never_shows_the_token(&project, &[], "").ids(), ["m.sign", "m.twice"]);
}

#[test]
fn what_the_compiler_takes_from_a_private_file_is_secret() {
    let source = "mod local;\npub fn sign(n: u8) -> String { format!(\"{}:{}\", local::key(), n / 2) }\n\
                  #[test] fn signs() { assert!(sign(8).ends_with('4'), \"{}\", sign(8)); }";
    let local = format!("pub fn key() -> &'static str {{ \"{TOKEN}\" }}");
    let project =
        Project::rust(&[("src/lib.rs", source), ("src/local.rs", &local), (".gitignore", "local.rs\n")]);
    assert_eq!(never_shows_the_token(&project, &[], "").ids(), ["m.sign"]);
}
