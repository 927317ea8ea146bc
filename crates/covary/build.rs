//! Gives the command a digest of all its source, by which cached results know the Covary that made them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

const NOT_PRODUCT: [&str; 6] = ["tests", "unity-tests", "covary-relations", "target", "__pycache__", "obj"];

fn main() -> io::Result<()> {
    let mut parts = Vec::new();
    // A published crate has no such neighbours, and its version says it all.
    if Path::new("../covary-core").is_dir() {
        parts.push(PathBuf::from("../../Cargo.lock"));
        for folder in entries(Path::new(".."))?.into_iter().filter(|path| path.is_dir()) {
            parts.extend(entries(&folder)?);
        }
    }
    let mut hasher = DefaultHasher::new();
    for part in parts {
        println!("cargo::rerun-if-changed={}", part.display());
        add(&part, &mut hasher)?;
    }
    println!("cargo::rustc-env=COVARY_SOURCE={:016x}", hasher.finish());
    Ok(())
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && !NOT_PRODUCT.contains(&&*name) {
            paths.push(folder.join(name));
        }
    }
    paths.sort();
    Ok(paths)
}

fn add(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        return entries(path)?.iter().try_for_each(|inner| add(inner, hasher));
    }
    (path, std::fs::read(path)?).hash(hasher);
    Ok(())
}
