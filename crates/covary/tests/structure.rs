//! Keeps the shape that docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn crates() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Each Rust file under `path`, with its code but for comments and tests.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect();
    }
    if path.extension().is_none_or(|own| own != "rs") || path.ends_with("tests.rs") {
        return vec![];
    }
    let text = std::fs::read_to_string(path).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    vec![(
        path.into(),
        code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" "),
    )]
}

/// The first word of each path that follows `crate::`.
fn imports(code: &str) -> BTreeSet<String> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths
        .map(|path| {
            path.trim().chars().take_while(|letter| letter.is_alphanumeric() || *letter == '_').collect()
        })
        .collect()
}

#[test]
fn the_modules_of_a_crate_import_each_other_in_no_circle() {
    for source in crates().into_iter().map(|folder| folder.join("src")) {
        let mut modules = BTreeMap::<String, BTreeSet<String>>::new();
        for (path, code) in sources(&source) {
            let top = path.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
            modules.entry(top.trim_end_matches(".rs").into()).or_default().extend(imports(&code));
        }
        assert!(!modules.is_empty());
        // What is left once all leaves are gone lies on a circle, or leads to one.
        while let Some((leaf, _)) = modules
            .iter()
            .find(|(name, used)| used.iter().all(|own| own == *name || !modules.contains_key(own)))
        {
            modules.remove(&leaf.clone());
        }
        assert!(modules.is_empty(), "{source:?}: {modules:?}");
    }
}

#[test]
fn only_the_registry_names_the_crate_of_a_language() {
    let all = crates().into_iter().flat_map(|folder| sources(&folder.join("src")));
    let names_one = |code: &str| {
        ["python", "rust", "csharp", "blackbox"].iter().any(|name| code.contains(&format!("covary_{name}::")))
    };
    let files: Vec<PathBuf> = all.filter(|(_, code)| names_one(code)).map(|(path, _)| path).collect();
    assert_eq!(files, [Path::new(env!("CARGO_MANIFEST_DIR")).join("src/languages.rs")]);
}
