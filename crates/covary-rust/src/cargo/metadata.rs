//! What `cargo metadata` and `cargo tree` say of a workspace.

use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::{Metadata, MetadataCommand, Package, Target, TargetKind};

use super::tool;

pub fn metadata(folder: &Path) -> Result<Metadata, String> {
    let mut command = Command::new("cargo");
    command
        .args(["metadata", "--no-deps", "--offline", "--format-version=1", "--color=never"])
        .current_dir(folder);
    MetadataCommand::parse(tool::run_unguarded(command)?.checked()?)
        .map_err(|error| format!("cannot read cargo's metadata: {error}"))
}

pub fn folder_of(package: &Package) -> &Path {
    package.manifest_path.parent().unwrap_or(&package.manifest_path).as_std_path()
}

pub fn is_library(target: &Target) -> bool {
    use TargetKind::{CDyLib, DyLib, Lib, ProcMacro, RLib, StaticLib};
    target.kind.iter().any(|kind| matches!(kind, Lib | RLib | DyLib | CDyLib | StaticLib | ProcMacro))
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
