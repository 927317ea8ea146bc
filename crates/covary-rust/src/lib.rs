//! Rust: scanning a Cargo project, building it with probes or with mutants, and running its tests.

pub mod cargo;
mod catalog;
mod export;
mod harness;
mod hidden;
mod paste;
mod project;
pub mod scan;
mod seeds;
mod shape;
pub mod suite;
pub mod weave;

pub use export::CargoTests;
pub use paste::Texts;
pub use project::{Mutated, Project};

const MANIFEST: &str = "Cargo.toml";

/// How many Rust files the folder has, if it is a Cargo project.
pub fn count_sources(folder: &std::path::Path) -> usize {
    let files = folder.join(MANIFEST).exists().then(|| {
        ignore::WalkBuilder::new(folder).filter_entry(|entry| entry.file_name() != "target").build()
    });
    files
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|own| own == "rs"))
        .count()
}

/// The nearest folder above the file that has relations or settings of Covary's, and else the file's package.
pub fn project_root(file: &std::path::Path) -> std::path::PathBuf {
    let packages = || file.ancestors().skip(1).filter(|folder| folder.join(MANIFEST).exists());
    let is_marked = |folder: &&std::path::Path| {
        ["covary-relations", "covary.toml"].iter().any(|name| folder.join(name).exists())
    };
    packages().find(is_marked).or(packages().next()).or(file.parent()).unwrap_or(file).into()
}
