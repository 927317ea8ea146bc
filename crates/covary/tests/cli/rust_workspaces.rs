//! Cargo projects as they come: with macros, broken members, unusual suites, and interfaces made of traits.

use crate::rust_support::manifest;
use crate::support::{Project, Ran};

const ADD: &str = "pub fn add(x: u32) -> u32 { x + 3 }\n";

fn statuses(ran: &Ran) -> Vec<&str> {
    let mut all =
        Vec::from_iter(ran.section("mutants").iter().map(|own| own["tests"]["status"].as_str().unwrap()));
    all.dedup();
    all
}

fn workspace(member: &str, source: &str, files: &[(&str, &str)]) -> Project {
    let root = format!(
        "{}[workspace]\nmembers = ['n']\ndefault-members = ['.', 'n']\n{member}",
        manifest("m", 2024)
    );
    Project::rust(&[&[("Cargo.toml", root.as_str()), ("src/lib.rs", source)], files].concat())
}

#[test]
fn the_mutants_of_a_procedural_macro_are_counted_and_left_out() {
    let source =
        "pub fn width(x: usize) -> usize { n::len!(a b) + x }\n#[test] fn adds() { assert_eq!(width(3), 7) }";
    let own = "use proc_macro::TokenStream;\nfn padded(n: usize) -> usize { n + 2 }\n#[proc_macro]
pub fn len(input: TokenStream) -> TokenStream { padded(input.into_iter().count()).to_string().parse().unwrap() }";
    let macros = manifest("n", 2024) + "[lib]\nproc-macro = true";
    let project = workspace(
        "[dependencies]\nn.path = 'n'",
        source,
        &[("n/Cargo.toml", &macros), ("n/src/lib.rs", own)],
    );
    let ran = project.run("mutate --json --operators arith").exits(0);
    assert!(
        !statuses(&ran).contains(&"survived")
            && ran.json["mutation"]["left_out"]["compile_time"].as_u64() > Some(0)
    );
    project.run("scan --json").cannot_call("n.padded", "procedural macro");
}

#[test]
fn a_member_that_does_not_build_costs_only_itself() {
    let source = format!("{ADD}#[test] fn adds() {{ assert_eq!(add(4), 7) }}");
    let project = workspace(
        "",
        &source,
        &[("n/Cargo.toml", &manifest("n", 2024)), ("n/src/lib.rs", "pub fn f() -> u8 { 'a' }")],
    );
    let ran = project.run("mutate --json --operators arith").exits(0).says(&["the package `n` is left out"]);
    assert_eq!(statuses(&ran), ["killed"]);
    project.run("mutate --operators arith --fail-under 50").exits(3);
}

#[test]
fn tests_without_a_harness_and_tests_that_run_cargo_judge_mutants() {
    let plain = manifest("m", 2024) + "[[test]]\nname = 'plain'\nharness = false";
    let files = [
        ("Cargo.toml", plain.as_str()),
        ("src/lib.rs", ADD),
        ("tests/plain.rs", "fn main() { assert_eq!(m::add(4), 7) }"),
    ];
    assert_eq!(statuses(&Project::rust(&files).run("mutate --json --operators arith").exits(0)), ["killed"]);

    let main = format!("#![deny(warnings)]\n{ADD}fn main() {{ print!(\"{{}}\", add(4)) }}");
    let test = r#"#[test] fn runs() {
        let ran = std::process::Command::new(env!("CARGO")).args(["run", "-q"]).output().unwrap();
        assert_eq!(ran.stdout, b"7", "{ran:?}");
    }"#;
    let project = Project::rust(&[("src/main.rs", &main), ("tests/cli.rs", test)]);
    assert_eq!(statuses(&project.run("mutate --json --operators arith").exits(0)), ["killed"]);
}

#[test]
fn an_edit_to_a_unit_test_keeps_the_verdicts_of_the_others() {
    let source = |twice: &str| {
        format!(
            "{ADD}pub fn twice(x: u32) -> u32 {{ x * 2 }}\n#[cfg(test)] mod tests {{
            #[test] fn adds() {{ assert_eq!(super::add(4), 7) }}\n#[test] fn doubles() {{ {twice}; }} }}"
        )
    };
    let project = Project::rust(&[("src/lib.rs", &source("assert_eq!(super::twice(5), 10)"))]);
    assert_eq!(statuses(&project.run("mutate --json --operators arith").exits(0)), ["killed"]);
    project.write("src/lib.rs", source("super::twice(5)"));
    project.run("mutate --operators arith").exits(0).says(&["reused", "survivor"]);
}

#[test]
fn the_interface_is_what_another_crate_sees() {
    let source = r#"
mod shown { impl std::fmt::Display for crate::Pair {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result { write!(out, "{}.{}", self.0, self.1) }
} }
#[derive(Debug, PartialEq)]
pub struct Pair(pub u8, pub u8);
pub trait Loud { fn shout(&self) -> String; }
impl<T: AsRef<str>> Loud for T { fn shout(&self) -> String { self.as_ref().to_uppercase() } }
trait Secret { fn peek(&self) -> u8; }
impl Secret for Pair { fn peek(&self) -> u8 { self.0 } }
pub struct Table<K, S = std::hash::RandomState>(std::collections::HashSet<K, S>);
impl<K> Table<K> { pub fn new() -> Self { Self(Default::default()) } }
impl<K, S> Table<K, S> { pub fn size(&self) -> usize { self.0.len() } }
pub fn keep<F>(xs: Vec<i32>, mut test: F) -> Vec<i32> where F: FnMut(&i32) -> bool { xs.into_iter().filter(|x| test(x)).collect() }
pub fn apply(text: &str, measure: &dyn Fn(&str) -> usize) -> usize { measure(text) }
pub fn encode<T: AsRef<[u8]>>(data: T) -> String { data.as_ref().iter().map(|b| format!("{b:02x}")).collect() }
pub fn decode<T: AsRef<[u8]>>(data: T) -> Option<Vec<u8>> {
    data.as_ref().chunks(2).map(|pair| Some(u8::from_str_radix(std::str::from_utf8(pair).ok()?, 16).ok()? & 127)).collect()
}
"#;
    let project = Project::rust(&[("src/lib.rs", source)]);
    let ran = project.run("scan --json").exits(0);
    ran.can_call(&["m.Pair.fmt", "m.T_shout", "m.Table.size", "m.keep", "m.apply"]);
    assert!(ran.target("m.T_shout")["public"] == true && ran.target("m.Pair.peek")["public"] == false);
    project.run("discover --only encode").says(&["suspect", "decode(encode(data)) == data"]);
    project.write("laws.toml", "module = 'm'\n[[relation]]\nlaw = 'keep(xs + xs, test) == keep(xs, test)'");
    project.run("try --file laws.toml --json").exits(1).says(&["m::keep(vec![0i32], |a| "]);
}

#[test]
fn a_guard_that_a_call_returns_is_dropped_before_its_owner_is_looked_at() {
    let source = "#[derive(Debug, PartialEq)]\npub struct Door(pub bool);\npub struct Visit<'a>(&'a mut Door);\n\
                  impl Drop for Visit<'_> { fn drop(&mut self) { self.0.0 = false } }\n\
                  impl Door { pub fn enter(&mut self, _who: u8) -> Visit<'_> { self.0 = true; Visit(self) } }";
    Project::rust(&[("src/lib.rs", source)])
        .run_words(&["try", "after(door.enter(who))._0 == False", "--given", "door: Door"])
        .exits(0);
}
