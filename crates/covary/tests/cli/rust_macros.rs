//! Rust files that no plain `mod` line leads to.

use std::collections::BTreeSet;

use crate::rust_support::manifest;
use crate::support::{Project, Ran};

const LIBRARY: &str = r#"
macro_rules! either {
    (if #[cfg($test:meta)] { $($yes:item)* } else { $($no:item)* }) => {
        $(#[cfg($test)] $yes)* $(#[cfg(not($test))] $no)*
    };
}
either! {
    if #[cfg(unix)] { mod posix; pub use posix::blocks; } else { mod other; pub use other::blocks; }
}
macro_rules! modules { ($($name:ident),*) => { $(pub mod $name;)* }; }
modules!(shapes, r#type);
macro_rules! items { ($($item:item)*) => { $($item)* }; }
items! {
    mod outer { mod inner; }
    #[path = "odd place.rs"] mod moved;
    mod checks;
}
include!("parts/pasted.in");

pub const SAMPLE: &str = include_str!("sample.rs");
pub const TABLE: [i8; 2] = include!("table.rs");

use shapes::Square;
impl Square { pub fn corners() -> u32 { 2 + 2 } }

#[test]
fn blocks_are_counted() { assert_eq!(blocks(1024), 2); }
"#;
const FILES: [(&str, &str); 12] = [
    ("src/lib.rs", LIBRARY),
    ("src/posix.rs", "pub fn blocks(bytes: u32) -> u32 { bytes / 512 }"),
    ("src/other.rs", "pub fn blocks(bytes: u32) -> u32 { bytes / 4096 }"),
    ("src/shapes.rs", "pub mod round;\npub struct Square(pub u8);\npub fn sides(n: u32) -> u32 { n * 4 }"),
    ("src/shapes/round.rs", "pub fn across(radius: u32) -> u32 { radius * 2 } // no line end"),
    ("src/type.rs", "pub fn width(n: u32) -> u32 { n * 8 }"),
    ("src/outer/inner.rs", "pub fn deep(n: u32) -> u32 { n + 7 }"),
    ("src/odd place.rs", "pub fn far(n: u32) -> u32 { n + 9 }"),
    ("src/checks.rs", "#![cfg(test)]\npub fn helper() -> u32 { 1 + 1 }"),
    ("src/parts/pasted.in", "pub fn pasted(n: u32) -> u32 { n + 3 }"),
    ("src/sample.rs", "pub fn only_text(n: u32) -> u32 { n + 1 }"),
    ("src/table.rs", "[1, -1]"),
];

fn mutated_files(ran: &Ran) -> BTreeSet<&str> {
    ran.mutants().iter().map(|mutant| mutant["file"].as_str().unwrap()).collect()
}

#[test]
fn the_files_that_macros_declare_or_include_have_targets_and_mutants() {
    let project = Project::rust(&FILES);
    let scanned = project.run("scan --json").exits(0);
    // The method of a type from such a file keeps the id that stored relations have for it.
    let public = [
        "m.posix.blocks",
        "m.shapes.sides",
        "m.shapes.round.across",
        "m.type.width",
        "m.pasted",
        "m.Square_corners",
    ];
    let others = ["m.outer.inner.deep", "m.moved.far"];
    assert_eq!(BTreeSet::from_iter(scanned.ids()), public.into_iter().chain(others).collect());
    scanned.can_call(&scanned.ids());
    for id in scanned.ids() {
        assert_eq!(scanned.target(id)["public"], public.contains(&id), "{id}");
    }
    assert!(scanned.json["problems"].is_null(), "{}", scanned.err);

    let ran = project.run("mutate --json --operators arithmetic --fail-under 100").exits(1);
    let files: BTreeSet<&str> =
        scanned.section("targets").iter().map(|target| target["file"].as_str().unwrap()).collect();
    assert_eq!(mutated_files(&ran), files);
    ran.tests_say(&[
        ("pub fn blocks(bytes: u32) -> u32 { bytes * 512 }", "killed"),
        ("pub fn pasted(n: u32) -> u32 { n - 3 }", "no_coverage"),
    ]);

    project
        .write("src/lib.rs", LIBRARY.replace("cfg(unix)", "cfg(not(unix))").replace("mod moved", "mod near"));
    let edited = project.run("scan --json").exits(0);
    edited.can_call(&["m.other.blocks", "m.near.far"]);
    assert!(!edited.ids().contains(&"m.posix.blocks"));
}

#[test]
fn so_do_those_of_a_program_and_of_each_kind_of_library() {
    let root = "macro_rules! declare { ($name:ident) => { mod $name; } }\ndeclare!(part);\n";
    let part = "pub fn next(n: u32) -> u32 { n + 1 }";
    let project = Project::rust(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"app\", \"shared\"]\nresolver = \"2\"\n"),
        ("app/Cargo.toml", &manifest("my-app", 2015)),
        ("app/src/main.rs", &format!("{root}fn main() {{}}")),
        ("app/src/part.rs", part),
        ("shared/Cargo.toml", &(manifest("shared", 2021) + "[lib]\ncrate-type = [\"cdylib\"]\n")),
        ("shared/src/lib.rs", root),
        ("shared/src/part.rs", part),
    ]);
    project.run("scan --json").exits(0).can_call(&["my_app.part.next", "shared.part.next"]);
}

#[test]
fn a_compiled_file_without_mutants_is_named_and_lets_no_gate_pass() {
    let library = "pub fn sum(n: u32) -> u32 { n + 2 }\npub fn scaled() -> u32 { include!(\"body.rs\") }\n\
                   #[test]\nfn sums() { assert_eq!(sum(5), 7); }\n";
    let project = Project::rust(&[("src/lib.rs", library), ("src/body.rs", "sum(1) * 3")]);
    let ran = project.mutate("--operators arithmetic").says(&["src/body.rs", "part of an expression"]);
    assert_eq!(ran.json["mutation"]["unread_files"][0], "src/body.rs");
    ran.fits_schema();
    project.write("baseline.json", ran.out);
    project.run("report baseline.json --fail-under 100").exits(3);
    for gate in ["--fail-under 100", "--baseline baseline.json"] {
        project.run(&format!("mutate --operators arithmetic {gate}")).exits(3).says(&["`exclude`"]);
    }
    project.write("covary.toml", "exclude = [\"src/body.rs\"]\n");
    project.mutate("--operators arithmetic --fail-under 100");
}
