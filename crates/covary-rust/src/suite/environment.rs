//! The variables that cargo sets for a package's tests.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::cargo::Mirror;
use crate::cargo::messages::{Messages, without_kind};
use crate::cargo::metadata::Package;
use crate::cargo::tool;

const LIBRARY_PATH: &str =
    if cfg!(target_os = "macos") { "DYLD_FALLBACK_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };
const FIELDS: [&str; 7] =
    ["description", "homepage", "repository", "license", "license_file", "rust_version", "readme"];

/// Where a package's tests run, and with what.
pub struct Environment {
    pub folder: PathBuf,
    pub variables: Vec<(String, OsString)>,
}

/// One for each of the chosen packages.
pub fn environments(mirror: &Mirror, built: &Messages) -> Result<Vec<Environment>, String> {
    let mut command = mirror.setup.rustc.command();
    command.arg("--print=target-libdir");
    let standard = tool::run_unguarded(command)?.checked()?;
    let native = built
        .scripts
        .iter()
        .flat_map(|script| &script.linked_paths)
        .map(|path| PathBuf::from(without_kind(path)));
    let inherited = std::env::var_os(LIBRARY_PATH);
    let folders = native
        .filter(|folder| folder.starts_with(&mirror.setup.cache))
        .chain(mirror.search_path(built).into_iter().filter(|folder| folder.exists()))
        .chain([standard.trim_end().into()])
        .chain(inherited.iter().flat_map(std::env::split_paths));
    let libraries =
        std::env::join_paths(folders).map_err(|error| format!("cannot set {LIBRARY_PATH}: {error}"))?;
    let of = |package: &Package| {
        let folder = mirror.tree.copy_of(package.folder());
        let manifest = mirror.tree.copy_of(&package.manifest_path);
        let texts = mirror.setup.config.environment().into_iter().chain(described(package));
        let mut variables: Vec<(String, OsString)> =
            texts.map(|(name, value)| (name, value.into())).collect();
        for script in built.scripts_of(&manifest) {
            variables.extend(script.env.iter().map(|(name, value)| (name.clone(), value.into())));
            variables.push(("OUT_DIR".into(), script.out_dir.clone().into()));
        }
        for artifact in built
            .artifacts
            .iter()
            .filter(|artifact| artifact.manifest_path == manifest && !artifact.profile.test)
        {
            let name = format!("CARGO_BIN_EXE_{}", artifact.target.name);
            variables.extend(artifact.executable.clone().map(|program| (name, program.into())));
        }
        let fixed: [(&str, OsString); 6] = [
            ("CARGO", std::env::var_os("CARGO").unwrap_or("cargo".into())),
            ("CARGO_MANIFEST_DIR", folder.clone().into()),
            ("CARGO_MANIFEST_PATH", manifest.into()),
            ("PWD", folder.clone().into()),
            ("RUST_BACKTRACE", "0".into()),
            (LIBRARY_PATH, libraries.clone()),
        ];
        variables.extend(fixed.map(|(name, value)| (name.into(), value)));
        Environment { folder, variables }
    };
    Ok(mirror.setup.packages.iter().map(of).collect())
}

fn described(package: &Package) -> Vec<(String, String)> {
    let release = package.version.split('+').next().unwrap_or_default();
    let (numbers, pre) = release.split_once('-').unwrap_or((release, ""));
    let authors = package.rest.get("authors").and_then(|authors| authors.as_array()).into_iter().flatten();
    let authors = authors.filter_map(|author| author.as_str()).collect::<Vec<_>>().join(":");
    [("name", &*package.name), ("version", &package.version), ("version_pre", pre), ("authors", &authors)]
        .into_iter()
        .chain(["version_major", "version_minor", "version_patch"].into_iter().zip(numbers.split('.')))
        .chain(FIELDS.map(|field| (field, package.text(field))))
        .map(|(field, value)| (format!("CARGO_PKG_{}", field.to_uppercase()), value.into()))
        .collect()
}
