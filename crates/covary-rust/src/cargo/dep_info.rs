//! Reads the compiler's own record of what went into a crate.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Crate, Mirror};

pub struct DepInfo {
    /// The user's files that the compiler read, as code or as data, by full path.
    pub files: Vec<PathBuf>,
    /// The environment variables that `env!` and `option_env!` asked for.
    pub variables: Vec<String>,
}

impl Mirror {
    /// For a crate of the last build, which must have succeeded.
    pub(crate) fn dep_info(&self, krate: &Crate) -> Result<DepInfo, String> {
        let missing = || format!("the compiler left no list of the files of {}", krate.name);
        let product = self.product(krate).ok_or_else(missing)?;
        // Cargo does not say where the record is. It lies beside the file of which the product is a copy.
        let outputs = ignore::WalkBuilder::new(self.setup.cache.join("build"))
            .add(self.home.join("target"))
            .standard_filters(false)
            .build();
        outputs
            .flatten()
            .filter(|entry| {
                output_beside(entry.path(), krate, product).is_some_and(|own| is_copy(&own, product))
            })
            .filter_map(|entry| fs::read_to_string(entry.path()).ok())
            .find_map(|text| self.parse_dep_info(&text))
            .ok_or_else(missing)
    }

    /// A library that a build script uses is built twice, and the one that was asked for has no hash in its name.
    fn product(&self, krate: &Crate) -> Option<&Path> {
        let manifest = self.tree.copy_of(&krate.folder).join("Cargo.toml");
        let own = self.built.artifacts.iter().filter(|artifact| {
            artifact.manifest_path == manifest
                && artifact.target.is_bin() == krate.is_program
                && artifact.target.name.replace('-', "_") == krate.name
        });
        let files = own.flat_map(|artifact| &artifact.filenames);
        files.min_by_key(|file| file.file_name().map(|name| name.len())).map(|file| file.as_std_path())
    }

    /// The compiler gives each file an empty rule of make's. `None` for the summaries that cargo writes, which do not.
    fn parse_dep_info(&self, text: &str) -> Option<DepInfo> {
        let rules = text.lines().filter(|line| !line.starts_with("# "));
        let names: Vec<String> =
            rules.filter_map(|line| line.strip_suffix(':')).map(|name| name.replace("\\ ", " ")).collect();
        if names.is_empty() {
            return None;
        }
        Some(DepInfo {
            files: names.iter().filter_map(|name| self.tree.original_of(Path::new(name))).collect(),
            variables: text
                .lines()
                .filter_map(|line| line.strip_prefix("# env-dep:"))
                .map(String::from)
                .collect(),
        })
    }
}

/// If `record` is `NAME.d` or `NAME-HASH.d` for this crate, the output of the same kind as `product` that goes with it.
fn output_beside(record: &Path, krate: &Crate, product: &Path) -> Option<PathBuf> {
    let stem = record.file_name()?.to_str()?.strip_suffix(".d")?;
    if stem.split('-').next()? != krate.name {
        None
    } else if krate.is_program {
        Some(record.with_file_name(stem))
    } else {
        Some(record.with_file_name(format!("lib{stem}")).with_extension(product.extension()?))
    }
}

fn is_copy(one: &Path, other: &Path) -> bool {
    let size = |path: &Path| path.metadata().map(|about| about.len()).ok();
    size(one).is_some() && size(one) == size(other) && fs::read(one).ok() == fs::read(other).ok()
}
