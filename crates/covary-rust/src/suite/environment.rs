//! The variables that cargo sets for a package's tests.

use std::ffi::OsString;
use std::path::PathBuf;

use cargo_metadata::Package;

use crate::cargo::Mirror;
use crate::cargo::messages::{Messages, without_kind};
use crate::cargo::metadata::folder_of;
use crate::cargo::tool;

const LIBRARY_PATH: &str =
    if cfg!(target_os = "macos") { "DYLD_FALLBACK_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };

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
        .map(|path| PathBuf::from(without_kind(path.as_str())));
    let inherited = std::env::var_os(LIBRARY_PATH);
    let folders = native
        .filter(|folder| folder.starts_with(&mirror.setup.cache))
        .chain(mirror.search_path(built).into_iter().filter(|folder| folder.exists()))
        .chain([standard.trim_end().into()])
        .chain(inherited.iter().flat_map(std::env::split_paths));
    let libraries =
        std::env::join_paths(folders).map_err(|error| format!("cannot set {LIBRARY_PATH}: {error}"))?;
    let nested = mirror.tools().join("nested");
    tool::script(&nested, include_str!("nested.sh"))?;
    let copies = mirror.setup.packages.iter().map(|package| mirror.tree.copy_of(folder_of(package)));
    let copies =
        Vec::from_iter(copies.map(|folder| folder.components().as_path().display().to_string())).join(":");
    let of = |package: &Package| {
        let folder = mirror.tree.copy_of(folder_of(package));
        let manifest = mirror.tree.copy_of(package.manifest_path.as_ref());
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
        let fixed: [(&str, OsString); 13] = [
            ("RUSTC_WRAPPER", nested.clone().into()),
            ("COVARY_RUNTIME", mirror.setup.runtime.clone().into()),
            ("COVARY_PACKAGES", copies.clone().into()),
            ("CARGO_NET_OFFLINE", "true".into()),
            ("CARGO_TARGET_DIR", mirror.tree.root().join("target").into()),
            ("INSTA_UPDATE", "no".into()),
            ("INSTA_WORKSPACE_ROOT", mirror.tree.root().into()),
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

fn described(package: &Package) -> [(String, String); 14] {
    fn text(value: &Option<impl ToString>) -> String {
        value.as_ref().map(ToString::to_string).unwrap_or_default()
    }
    let version = &package.version;
    let fields = [
        ("NAME", package.name.to_string()),
        ("VERSION", version.to_string()),
        ("VERSION_MAJOR", version.major.to_string()),
        ("VERSION_MINOR", version.minor.to_string()),
        ("VERSION_PATCH", version.patch.to_string()),
        ("VERSION_PRE", version.pre.to_string()),
        ("AUTHORS", package.authors.join(":")),
        ("DESCRIPTION", text(&package.description)),
        ("HOMEPAGE", text(&package.homepage)),
        ("REPOSITORY", text(&package.repository)),
        ("LICENSE", text(&package.license)),
        ("LICENSE_FILE", text(&package.license_file)),
        ("RUST_VERSION", text(&package.rust_version).trim_end_matches(".0").into()),
        ("README", text(&package.readme)),
    ];
    fields.map(|(field, value)| (format!("CARGO_PKG_{field}"), value))
}
