//! Builds copies of a Cargo project, and never touches the project itself.

mod config;
mod dep_info;
mod listing;
pub(crate) mod messages;
pub(crate) mod metadata;
mod mirror;
mod open;
mod runtime;
pub(crate) mod tool;
pub(crate) mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

pub use mirror::Mirror;

/// Which packages and features the user asked for.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub packages: Vec<String>,
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
}

impl Choice {
    /// Whether cargo's complaint is about a package or a feature that was named.
    pub fn is_blamed(&self, why: &str) -> bool {
        let words = || why.split(|letter: char| !letter.is_alphanumeric() && !"-_/".contains(letter));
        !why.contains("compile")
            && self.packages.iter().chain(&self.features).any(|name| words().any(|word| word == name))
    }
}

/// A library or a program of a chosen package.
#[derive(Clone, Debug, Default)]
pub struct Crate {
    pub package: String,
    pub description: String,
    /// The names of the package's ordinary dependencies.
    pub dependencies: Vec<String>,
    /// As code calls it.
    pub name: String,
    /// The package's folder and the crate's first file, as full paths in the user's tree.
    pub folder: PathBuf,
    pub root: PathBuf,
    pub is_program: bool,
    /// Whether a worker can link it. A procedural macro cannot be.
    pub is_linkable: bool,
    /// Whether it runs only in the compiler: it is a procedural macro, or only those and build scripts use it.
    pub is_compile_time: bool,
    pub edition: u32,
    /// What is set when it is compiled, as `unix` or `feature="std"`.
    pub cfg: BTreeSet<String>,
}

pub struct Workspace {
    /// Libraries come first.
    pub crates: Vec<Crate>,
    /// Changes when the toolchain, the flags, the choice, a manifest, the lock file or the runtime does.
    pub toolchain: String,
    /// Changes when any file that a build or a test may read does, other than the Rust source of `crates`' packages.
    pub surroundings: String,
    /// Every Rust file of the chosen packages, tests and examples included, as full paths.
    pub rust_files: Vec<PathBuf>,
    setup: Arc<mirror::Setup>,
}

/// One error of the compiler's.
#[derive(Clone, Debug, Default)]
pub struct Diagnostic {
    /// Such as `E0308`.
    pub code: Option<String>,
    pub message: String,
    /// Files of the user's tree by full path, and bytes of the text that was written for them. The primary spans come
    /// first. One inside a macro is given as the outermost call of that macro.
    pub spans: Vec<(PathBuf, Range<usize>)>,
}

#[derive(Debug)]
pub enum Failed {
    Errors(Vec<Diagnostic>),
    /// Cargo or the linker failed, for this reason.
    Other(String),
}

/// The texts that stand in for some of the user's files, by full path.
pub type Texts = BTreeMap<PathBuf, String>;
