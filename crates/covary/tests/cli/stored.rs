//! Files that an earlier release wrote open whole, and keep their ids.

use serde_json::Value as Json;

use crate::support::{Project, copy, repository};

/// `project` holds the caches that its language needs.
fn stored(kind: &str, project: Project) -> Project {
    copy(&repository().join("crates/covary/tests/fixtures/stored").join(kind), &project.folder);
    project
}

/// `now` may have further fields, at any depth.
#[track_caller]
fn assert_holds(now: &Json, before: &Json, place: &str) {
    match (now, before) {
        (Json::Object(now), Json::Object(before)) => {
            for (key, value) in before {
                assert!(now.contains_key(key), "{place}.{key} was dropped");
                assert_holds(&now[key], value, &format!("{place}.{key}"));
            }
        }
        (Json::Array(now), Json::Array(before)) => {
            assert_eq!(now.len(), before.len(), "{place}");
            for (index, (now, before)) in now.iter().zip(before).enumerate() {
                assert_holds(now, before, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(now, before, "{place}"),
    }
}

/// Only these keys of each entry, in the order of the ids.
fn entries(section: &Json, keys: &[&str]) -> Vec<Vec<Json>> {
    let mut all: Vec<&Json> = section.as_array().unwrap().iter().collect();
    assert!(!all.is_empty());
    all.sort_by_key(|entry| entry["id"].as_str());
    all.iter().map(|entry| keys.iter().map(|key| entry[key].clone()).collect()).collect()
}

fn opens_whole(project: &Project, file: &str) -> Json {
    let before: Json = serde_json::from_str(&project.read(file)).unwrap();
    let opened = project.run(&format!("report --json {file}")).exits(0);
    assert_holds(&opened.json, &before, file);
    before
}

fn keeps_its_relations(project: &Project) {
    let before = opens_whole(project, "result.json");
    let checked = project.run("check --json").exits(0);
    let keys = ["id", "name", "target", "law", "given", "when", "file", "line", "status"];
    assert_eq!(entries(&checked.json["relations"], &keys), entries(&before["relations"], &keys));
    assert_eq!(checked.json["seed"], before["seed"], "the seed comes from covary.toml");
    assert_eq!(checked.json["problems"], Json::Null);
}

/// `weak_law` holds, and detects fewer mutants than the module's stored relations.
fn keeps_its_mutants_and_gates(project: Project, module: &str, weak_law: &str) {
    let before = opens_whole(&project, "baseline.json");
    let unchanged = project.mutate("--baseline baseline.json");
    let keys = ["id", "module", "target", "file", "diff"];
    assert_eq!(entries(&unchanged.json["mutants"], &keys), entries(&before["mutants"], &keys));

    let weakened = project.laws(module, &[weak_law]).run("mutate --json --baseline baseline.json").exits(1);
    assert_eq!(weakened.json["mutation"]["drops"][0]["module"], module);
}

#[test]
fn python() {
    let project = stored("python", Project::new(&[]));
    keeps_its_relations(&project);
    keeps_its_mutants_and_gates(project, "fare", "fare(km) != fare(km + 1) + 1000000");
}

#[test]
fn rust() {
    let project = stored("rust", Project::rust(&[]));
    keeps_its_relations(&project);
    keeps_its_mutants_and_gates(project, "fares", "fare(km) != fare(km + 1) + 1000000");
}

#[test]
fn unity() {
    let project = stored("unity", Project::csharp(&[]));
    keeps_its_relations(&project);
    keeps_its_mutants_and_gates(project, "Lift", "after(s.Update()).this.speed == s.this.speed");
}

#[test]
fn black_box() {
    keeps_its_relations(&stored("black_box", Project::new(&[])));
}

#[test]
fn a_method_whose_type_is_written_with_a_path_keeps_its_stored_name() {
    let source = "pub struct Pair(pub u8, pub u8);\n\
                  pub mod more { impl crate::Pair { pub fn times(&self, k: u8) -> u32 { self.0 as u32 * k as u32 } } }";
    let relations = "version = 1\nmodule = 'm.more'\n[[relation]]\nlaw = 'Pair_times(this, k + 1) >= Pair_times(this, k)'\n\
                     [inputs.Pair_times]\ngiven = { this = 'm.Pair', k = { type = 'int', min = 0, max = 200 } }";
    let project = Project::rust(&[("src/lib.rs", source), ("covary-relations/m.more.toml", relations)]);
    assert_eq!(project.run("check --json").exits(0).section("relations")[0]["id"], "278f91fcb5");
}
