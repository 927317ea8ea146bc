//! The virtual environments that a project may be meant to run in, without being activated.

use std::path::{Path, PathBuf};

use base64::Engine;
use sha2::Digest;

/// The likeliest first. They need not exist.
pub fn candidates(project: &Path) -> Vec<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
    let mut all = Vec::from_iter(variable("VIRTUAL_ENV"));
    // One above the project belongs to it only if it lies in a project too, and in the same repository.
    for folder in project.ancestors() {
        let is_top = folder.join(".git").exists();
        if folder == project || is_top || folder.join("pyproject.toml").exists() {
            all.extend(variable("UV_PROJECT_ENVIRONMENT").map(|own| folder.join(own)));
            all.extend([".venv", "venv"].map(|name| folder.join(name)));
            all.extend(of_poetry(folder));
        }
        if is_top {
            break;
        }
    }
    all
}

/// Poetry keeps them in its cache, each named after a hash of its project's folder.
fn of_poetry(folder: &Path) -> Option<PathBuf> {
    let variable = |name: &str, rest: &str| Some(PathBuf::from(std::env::var_os(name)?).join(rest));
    let store = variable("POETRY_VIRTUALENVS_PATH", "")
        .or(variable("POETRY_CACHE_DIR", "virtualenvs"))
        .or(variable("XDG_CACHE_HOME", "pypoetry/virtualenvs"))
        .or(variable("HOME", ".cache/pypoetry/virtualenvs"))?;
    let hash =
        base64::prelude::BASE64_URL_SAFE.encode(sha2::Sha256::digest(folder.as_os_str().as_encoded_bytes()));
    let sign = format!("-{}-py", &hash[..8]);
    let entries =
        store.read_dir().ok()?.flatten().filter(|entry| entry.file_name().to_string_lossy().contains(&sign));
    entries
        .max_by_key(|entry| entry.metadata().and_then(|about| about.modified()).ok())
        .map(|entry| entry.path())
}
