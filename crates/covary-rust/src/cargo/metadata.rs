//! What `cargo metadata` and `cargo tree` say of a workspace.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use super::tool;

#[derive(Deserialize)]
pub struct Metadata {
    pub packages: Vec<Package>,
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
}

#[derive(Clone, Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub manifest_path: PathBuf,
    pub dependencies: Vec<Dependency>,
    pub targets: Vec<Target>,
    #[serde(flatten)]
    pub rest: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, Deserialize)]
pub struct Dependency {
    pub name: String,
    pub kind: Option<String>,
    pub path: Option<PathBuf>,
}

#[derive(Clone, Default, Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
    pub src_path: PathBuf,
    pub edition: String,
    pub doctest: bool,
    #[serde(default, rename = "required-features")]
    pub required_features: Vec<String>,
}

impl Metadata {
    pub fn of(folder: &Path) -> Result<Self, String> {
        let mut command = Command::new("cargo");
        command
            .args(["metadata", "--no-deps", "--offline", "--format-version=1", "--color=never"])
            .current_dir(folder);
        serde_json::from_str(&tool::run_unguarded(command)?.checked()?)
            .map_err(|error| format!("cannot read cargo's metadata: {error}"))
    }
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    pub fn text(&self, key: &str) -> &str {
        self.rest.get(key).and_then(|value| value.as_str()).unwrap_or_default()
    }
}

impl Target {
    pub fn is(&self, kind: &str) -> bool {
        self.kind.iter().any(|other| other == kind)
    }

    pub fn is_library(&self) -> bool {
        self.kind.iter().any(|kind| kind.ends_with("lib") || kind == "proc-macro")
    }
}

/// A package in the build.
pub struct Node {
    pub is_chosen: bool,
    pub name: String,
    pub features: Vec<String>,
    pub folder: Option<PathBuf>,
}

impl Node {
    pub const ARGUMENTS: [&str; 3] = ["--edges=normal,build", "--prefix=depth", "--format=|{f}|{p}"];

    pub fn parse(line: &str) -> Option<Self> {
        let (depth, rest) = line.trim_end_matches(" (*)").split_once('|')?;
        let (features, package) = rest.split_once('|')?;
        let folder = package.split_once(" (/").and_then(|(_, path)| path.strip_suffix(')'));
        Some(Self {
            is_chosen: depth == "0",
            name: package.split(' ').next()?.into(),
            features: features.split_terminator(',').map(String::from).collect(),
            folder: folder.map(|folder| Path::new("/").join(folder)),
        })
    }
}
