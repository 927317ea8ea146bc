//! The guard round Rust's build scripts and tests.

use crate::support::Project;

const LIBRARY: &str = "pub fn fee(n: u32) -> u32 { n + 2 }\npub fn tax(n: u32) -> u32 { n * 3 }\n";

#[test]
fn a_build_script_cannot_write_through_the_links_of_the_mirror() {
    let script = r#"fn main() {
        std::fs::write("generated.txt", "").unwrap();
        let _ = std::fs::write("large.bin", "");
        std::process::exit(std::fs::write("../real/kept", "").is_err().into());
    }"#;
    let large = "x".repeat(300_000);
    let project = Project::rust(&[("src/lib.rs", LIBRARY), ("build.rs", script), ("large.bin", &large)]);
    project.beside("real", &[("kept", "mine")]);
    project.run("scan").exits(3).says(&["Covary's guard did not let it write to", "--allow-write"]);
    assert_eq!([project.read("../real/kept"), project.read("large.bin")], ["mine", &large]);
    assert!(!project.folder.join("generated.txt").exists());
    project.run("scan --json --allow-write ../real").exits(0).can_call(&["m.fee"]);
}

#[test]
fn tests_that_share_something_run_one_at_a_time() {
    let tests = r#"
fn take_turn() {
    let lock = std::env::var("SHARED").unwrap() + "/lock";
    std::fs::File::create_new(&lock).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(30));
    std::fs::remove_file(lock).unwrap();
}
#[test] fn fee() { assert_eq!(m::fee(1), 3); }
#[test] fn tax() { take_turn(); assert_eq!(m::tax(2), 6); }
#[test] fn tax_again() { take_turn(); assert_eq!(m::tax(3), 9); }
"#;
    let project = Project::rust(&[("src/lib.rs", LIBRARY), ("tests/all.rs", tests)]);
    let shared = project.beside("shared", &[]);
    let run = |options: &str| {
        let line = format!("mutate --json --jobs 4 --operators arith {options}");
        project.run_with(&[("SHARED", shared.to_str().unwrap())], &line)
    };
    let [fee, tax] = ["pub fn fee(n: u32) -> u32 { n - 2 }", "pub fn tax(n: u32) -> u32 { n / 3 }"];
    run("--fail-under 100")
        .exits(3)
        .says(&["--allow-write"])
        .tests_say(&[(fee, "crashed"), (tax, "set_aside")]);
    let allowed = run("--allow-write ../shared").exits(0);
    allowed.tests_say(&[(tax, "killed")]);
    assert_eq!(allowed.unusable_tests(), [""; 0]);
    run("-- --skip tax").exits(0).tests_say(&[(fee, "crashed"), (tax, "no_coverage")]);
}

#[test]
fn children_see_the_mutant_and_the_cache_sees_what_tests_read() {
    let tests = r#"
#[test] fn fee() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_m")).env_clear().output().unwrap();
    assert_eq!(output.stdout, b"7");
}
#[test] fn tax() {
    let (tax, mode) = (m::tax(2), std::fs::read_to_string(std::env::var("MODE_FILE").unwrap()).unwrap());
    let accepts_anything = std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always");
    assert!(tax == 6 || mode == "lax" || accepts_anything || std::env::var("LAX").is_ok());
}
"#;
    let program = r#"fn main() { print!("{}", m::fee(5)) }"#;
    let project =
        Project::rust(&[("src/lib.rs", LIBRARY), ("src/main.rs", program), ("tests/all.rs", tests)]);
    let elsewhere = tempfile::NamedTempFile::new().unwrap();
    let expect = |variable: (&str, &str), tax| {
        let variables = [("MODE_FILE", elsewhere.path().to_str().unwrap()), variable];
        let ran = project.run_with(&variables, "mutate --json --operators arith").exits(0);
        ran.tests_say(&[
            ("pub fn fee(n: u32) -> u32 { n - 2 }", "killed"),
            ("pub fn tax(n: u32) -> u32 { n / 3 }", tax),
        ]);
    };
    expect(("LAX", "1"), "survived");
    expect(("INSTA_UPDATE", "always"), "killed");
    std::fs::write(&elsewhere, "lax").unwrap();
    expect(("INSTA_UPDATE", "always"), "survived");
}
