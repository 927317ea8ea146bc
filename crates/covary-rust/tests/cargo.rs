//! Builds and tests small projects with the real cargo. Their mutants are woven by hand.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use covary_core::mutation::{Failure, FailureKind, Inventory, Job, TestRunner};
use covary_guard::{Footprint, Permissions};
use covary_language::Baseline;
use covary_rust::cargo::{Choice, Failed, Texts, Workspace};
use covary_rust::suite::{Programs, SuiteContext, TestWorker, establish};
use tempfile::TempDir;

struct Project {
    _keep: TempDir,
    top: PathBuf,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let keep = tempfile::tempdir().unwrap();
        let project = Self { top: keep.path().canonicalize().unwrap().join("my café"), _keep: keep };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.top.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn open(&self, folder: &str, choice: &Choice) -> Result<Workspace, String> {
        Workspace::open(
            &Permissions::new(&self.top.join(folder)),
            &self.top.join("ws/.covary/cache/rust"),
            choice,
        )
    }

    fn texts(&self, files: &[(&str, &str)]) -> Texts {
        files.iter().map(|(name, text)| (self.top.join(name), text.to_string())).collect()
    }

    fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let walk = ignore::WalkBuilder::new(&self.top)
            .standard_filters(false)
            .filter_entry(|entry| entry.file_name() != ".covary")
            .build();
        walk.flatten().map(|entry| (entry.path().into(), fs::read(entry.path()).ok())).collect()
    }
}

fn manifest(name: &str, edition: u32, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '{edition}'\n{rest}")
}

fn printed(program: &Path) -> String {
    String::from_utf8(Command::new(program).env_clear().output().unwrap().stdout).unwrap()
}

const OLD: &str = r#"#![no_std]
#![deny(warnings)]
#![forbid(unsafe_code)]
extern crate other;
#[cfg(all(scripted, flagged, feature = "extra"))]
pub fn sum() -> usize { other::ONE + include_str!("../../../outside.txt").len() + include_str!("../ignored.txt").len() }
"#;

fn workspace() -> Project {
    let old = "[features]\nextra = []\nspare = []\n[dependencies]\nother = { path = '../../other' }";
    let app = "[features]\noff = []\n[dependencies]\nold = { path = '../old', features = ['extra'] }\n\
               [[bin]]\nname = 'never'\npath = 'never.rs'\nrequired-features = ['off']";
    let project = Project::new(&[
        ("outside.txt", "12"),
        ("other/Cargo.toml", &manifest("other", 2021, "")),
        ("other/src/lib.rs", "#![no_std]\npub const ONE: usize = 1;"),
        (
            "ws/Cargo.toml",
            "[workspace]\nresolver = '2'\nmembers = ['old', 'my-app', 'plug']\n[profile.dev]\npanic = 'abort'",
        ),
        (
            "ws/.cargo/config.toml",
            "[build]\nrustflags = ['--cfg', 'flagged']\ntarget-dir = 'out'\ntarget = 'wasm32-unknown-unknown'",
        ),
        ("ws/.gitignore", "ignored.txt"),
        ("ws/old/Cargo.toml", &manifest("old", 2015, old)),
        ("ws/old/build.rs", r#"fn main() { println!("cargo:rustc-cfg=scripted"); }"#),
        ("ws/old/ignored.txt", "1234"),
        ("ws/old/src/lib.rs", OLD),
        ("ws/my-app/Cargo.toml", &manifest("my-app", 2024, app)),
        ("ws/my-app/never.rs", "broken"),
        (
            "ws/my-app/src/main.rs",
            "mod target;\nfn main() {}\npub fn twice() -> usize { old::sum() * target::TWO }",
        ),
        ("ws/my-app/src/target/mod.rs", "pub const TWO: usize = 2;"),
        ("ws/plug/Cargo.toml", &manifest("plug", 2021, "[lib]\ncrate-type = ['cdylib']")),
        ("ws/plug/src/lib.rs", "pub fn nine() -> u8 { 9 }"),
    ]);
    std::os::unix::fs::symlink("..", project.top.join("ws/old/loop")).unwrap();
    project
}

#[test]
fn builds_and_links_an_awkward_workspace_without_touching_it() {
    let project = workspace();
    let before = project.snapshot();
    let workspace = project.open("ws", &Choice::default()).unwrap();
    let names: Vec<_> =
        workspace.crates.iter().map(|about| (&*about.name, about.edition, about.is_program)).collect();
    assert_eq!(names, [("old", 2015, false), ("plug", 2021, false), ("my_app", 2024, true)]);
    for cfg in ["scripted", "flagged", "unix", "debug_assertions", "feature=\"extra\""] {
        assert!(workspace.crates[0].cfg.contains(cfg), "{cfg}");
    }
    assert!(!workspace.crates[0].cfg.contains("feature=\"spare\""));
    assert_eq!(workspace.rust_files.len(), 6, "{:?}", workspace.rust_files);

    let mut mirror = workspace.mirror("woven").unwrap();
    let wrong = [
        ("ws/old/src/lib.rs", "macro_rules! m { () => { \"\" } }\npub fn é() -> u8 { m!() }"),
        ("ws/plug/src/lib.rs", "fn f() { g() }"),
    ];
    let texts = project.texts(&wrong);
    let Err(Failed::Errors(errors)) = mirror.build(&texts) else { panic!("it compiled") };
    let mut blamed: Vec<_> =
        errors.iter().map(|error| &texts[&error.spans[0].0][error.spans[0].1.clone()]).collect();
    blamed.sort();
    assert_eq!(blamed, ["g", "m!()"]);

    let woven = OLD.replace("other::ONE", "(match __covary::at(0) { 5 => 0, _ => (other::ONE + 10) })");
    mirror.build(&project.texts(&[("ws/old/src/lib.rs", &woven)])).unwrap();
    let main = r#"fn main() { __covary::turn(); print!("{} {} {}", crate_0::sum(), crate_1::nine(), crate_2::twice()) }"#;
    let out = project.top.join("ws/.covary/worker");
    mirror.link(main, &out).unwrap();
    assert_eq!(printed(&out), "17 9 34");
    assert_eq!(project.snapshot(), before);

    drop(mirror);
    project.write("outside.txt", "123");
    let again = project.open("ws", &Choice::default()).unwrap();
    assert!(again.toolchain == workspace.toolchain && again.surroundings != workspace.surroundings);
    let mut mirror = again.mirror("woven").unwrap();
    mirror.build(&Texts::new()).unwrap();
    mirror.link(main, &out).unwrap();
    assert_eq!(printed(&out), "8 9 16");

    fs::remove_file(project.top.join("ws/old/ignored.txt")).unwrap();
    drop(mirror);
    assert!(again.mirror("woven").unwrap().build(&Texts::new()).is_err());
}

#[test]
fn chooses_packages_and_features_as_cargo_does() {
    let project = workspace();
    let names = |folder, choice: &Choice| {
        project
            .open(folder, choice)
            .map(|workspace| workspace.crates.into_iter().map(|about| about.name).collect::<Vec<_>>())
    };
    assert_eq!(names("ws/plug", &Choice::default()).unwrap(), ["plug"]);
    let app = Choice { packages: vec!["my-app".into()], ..Choice::default() };
    assert_eq!(names("ws", &Choice { all_features: true, ..app.clone() }).unwrap(), ["my_app", "never"]);
    assert!(names("ws", &Choice { features: vec!["nope".into()], ..app }).unwrap_err().contains("nope"));
    assert!(
        names("ws", &Choice { packages: vec!["absent".into()], ..Choice::default() })
            .unwrap_err()
            .contains("absent")
    );
}

/// Builds the package in `ws` with the files as they are, which hold their own switches.
fn with_suite(
    project: &Project,
    shared: &[PathBuf],
    check: impl FnOnce(&Baseline, &mut dyn FnMut(usize, &str) -> Option<Failure>),
) {
    let mut mirror = project.open("ws", &Choice::default()).unwrap().mirror("mutants").unwrap();
    mirror.build(&Texts::new()).unwrap();
    let (programs, scratch) = (Programs::build(&mut mirror, &[]).unwrap(), tempfile::tempdir().unwrap());
    let (inventory, numbers) = (Inventory { sites: 2, ..Inventory::default() }, Vec::from_iter(0..20));
    let permissions = Permissions { write: shared.to_vec(), ..Permissions::new(&project.top.join("ws")) };
    let context = SuiteContext {
        programs: &programs,
        inventory: &inventory,
        numbers: &numbers,
        scratch: scratch.path(),
        permissions: &permissions,
    };
    let baseline = establish(&context, 2, &mut Footprint::default()).unwrap();
    let mut worker = TestWorker::new(&context, &baseline.suite);
    check(&baseline, &mut |mutant, name| {
        let test = baseline.suite.tests.iter().position(|test| test.name == name).expect(name);
        worker.run(&Job { mutant: Some(mutant), tests: vec![test], ..Job::default() }).unwrap().failure
    });
}

const ADD: &str = r#"
pub fn add(a: u8, b: u8) -> Option<u8> {
    match __covary::at(0) {
        1 => Some(a * b),
        2 => None,
        3 => Some(a - b),
        4 => loop { __covary::turn() },
        5 => loop { std::hint::black_box(()) },
        6 => Some(add(a, b)? + 1),
        7 => { std::fs::remove_file("data.txt").unwrap(); Some(a + b) }
        8 => Some(0),
        9 => std::process::abort(),
        _ => Some(a + b),
    }
}
"#;

const UNIT: &str = r#"
#[cfg(test)]
mod tests {
    #[test] fn adds() { assert_eq!(super::add(2, 3).unwrap(), 5); }
    #[test] #[should_panic] fn overflows() { super::add(255, 1); }
    #[test] #[ignore] fn ignored() {}
    #[test] fn red() { assert!(false, "always"); }
}
"#;

const API: &str = r#"
use std::{env, fs, process::Command};
#[test] fn reads() {
    assert_eq!(fs::read_to_string("data.txt").unwrap(), env::var("CARGO_PKG_NAME").unwrap());
    sums::add(1, 1);
}
#[test] fn writes_in_its_tree() {
    fs::File::create_new("made.txt").unwrap();
    fs::File::create_new(concat!(env!("CARGO_TARGET_TMPDIR"), "/made.txt")).unwrap();
    sums::add(1, 1);
}
#[test] fn writes_in_the_checkout() { fs::write(env::var("CHECKOUT").unwrap() + "/data.txt", "").unwrap(); }
#[test] fn runs_the_program() {
    let program = env::current_exe().unwrap().parent().unwrap().with_file_name("sums");
    assert_eq!(Command::new(program).output().unwrap().stdout, b"Some(5)");
}
#[test] fn leaves_a_process() {
    use std::os::unix::process::CommandExt;
    let child = Command::new("sleep").arg("20").process_group(0).spawn().unwrap();
    assert!(sums::add(1, 1).is_some(), "{}", child.id());
}
#[test] fn tires() {
    let count = env::var("COUNT").unwrap();
    let runs = fs::read_to_string(&count).unwrap_or_default() + "x";
    fs::write(count, &runs).unwrap();
    assert!(sums::add(1, 1).is_some() && runs.len() != 6);
}
"#;

#[test]
#[cfg(target_os = "linux")]
fn tells_how_tests_fail_and_keeps_them_from_doing_harm() {
    let shared = tempfile::tempdir().unwrap();
    let name = shared.path().join("count");
    let project = Project::new(&[
        ("ws/Cargo.toml", &manifest("sums", 2021, "[[test]]\nname = 'plain'\nharness = false")),
        (
            "ws/.cargo/config.toml",
            &format!("[env]\nCHECKOUT = {{ value = '.', relative = true }}\nCOUNT = {name:?}"),
        ),
        ("ws/data.txt", "sums"),
        ("ws/src/lib.rs", &format!("{ADD}{UNIT}")),
        ("ws/src/main.rs", r#"fn main() { print!("{:?}", sums::add(2, 3)) }"#),
        ("ws/tests/api.rs", API),
        ("ws/tests/broken.rs", "#[test] fn f() { missing() }"),
        ("ws/tests/plain.rs", "fn main() { assert_eq!(sums::add(2, 3), Some(5)) }"),
    ]);
    let before = project.snapshot();
    with_suite(&project, &[shared.path().into()], |baseline, run| {
        let tests = &baseline.suite.tests;
        let named = |name| tests.iter().find(|test| test.name.ends_with(name));
        assert!(
            BTreeMap::from_iter(baseline.broken.clone())["tests/broken.rs"].contains("missing")
                && baseline.broken.len() == 1
        );
        assert_eq!(named("red").unwrap().unusable.as_deref(), Some("it fails: always"));
        assert!(named("ignored").is_none());
        assert_eq!(named("runs_the_program").unwrap().sites, [0]);

        use FailureKind::*;
        let kinds = [
            (1, Assertion),
            (2, Assertion),
            (3, Exception),
            (4, Endless),
            (5, Timeout),
            (6, Exception),
            (9, Exception),
        ];
        for (mutant, kind) in kinds {
            let failure = run(mutant, "src/lib.rs: tests::adds").unwrap();
            assert!(failure.kind == kind && failure.repeats && failure.passes >= 2, "{mutant}: {failure:?}");
        }
        assert!(run(0, "src/lib.rs: tests::adds").is_none());
        assert_eq!(run(8, "src/lib.rs: tests::overflows").unwrap().kind, Assertion);
        assert_eq!(run(1, "tests/plain.rs").unwrap().kind, Assertion);
        assert_eq!(run(1, "tests/api.rs: runs_the_program").unwrap().kind, Assertion);
        let left = run(2, "tests/api.rs: leaves_a_process").unwrap().message;
        assert!(left.parse::<u32>().is_ok() && !Path::new("/proc").join(left).exists());
        let tired = run(2, "tests/api.rs: tires").unwrap();
        assert!(tired.passes == 0 || named("tires").unwrap().steady_runs() < 3);

        assert!(
            named("writes_in_the_checkout").unwrap().unusable.as_ref().unwrap().contains("--allow-write")
        );
        assert!(named("writes_in_its_tree").unwrap().exclusive);
        for name in ["writes_in_its_tree", "reads", "writes_in_its_tree", "reads"] {
            assert!(run(7, &format!("tests/api.rs: {name}")).is_none(), "{name}");
        }
        assert_eq!(project.snapshot(), before);
    });
}

#[test]
fn runs_doctests_merged_or_not() {
    let blocks = [
        ("", "assert!(sums::add(2, 3).unwrap() == 5, \"five\");"),
        ("should_panic", "sums::add(255, 1);"),
        ("no_run", "loop {}"),
        ("ignore", "?"),
        ("compile_fail", "?"),
        ("standalone_crate", "missing();"),
    ];
    let docs = blocks.map(|(mode, code)| format!("/// ```{mode}\n/// {code}\n/// ```\n")).concat();
    for edition in [2018, 2024] {
        let files =
            [("ws/Cargo.toml", &*manifest("sums", edition, "")), ("ws/src/lib.rs", &format!("{docs}{ADD}"))];
        with_suite(&Project::new(&files), &[], |baseline, run| {
            let (first, second) = ("src/lib.rs: doctest of add", "src/lib.rs: doctest 2 of add");
            let tests =
                baseline.suite.tests.iter().map(|test| (&*test.name, &test.sites[..], test.unusable.clone()));
            assert_eq!(
                Vec::from_iter(tests),
                [(first, &[0][..], None), (second, &[0], None)],
                "{:?}",
                baseline.broken
            );
            assert!(
                BTreeMap::from_iter(baseline.broken.clone())["src/lib.rs: doctest 3 of add"]
                    .contains("missing")
            );
            let kinds =
                [(0, first), (1, first), (2, first), (3, first), (0, second), (8, second), (4, second)];
            use FailureKind::*;
            assert_eq!(
                kinds.map(|(mutant, name)| run(mutant, name).map(|failure| failure.kind)),
                [
                    None,
                    Some(Assertion),
                    Some(Assertion),
                    Some(Exception),
                    None,
                    Some(Assertion),
                    Some(Endless)
                ]
            );
        });
    }
}
