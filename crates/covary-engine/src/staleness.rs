//! Whether the source is still what a result was made from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use covary_core::document::Document;
use covary_core::names::short_id;

use crate::project::Project;

/// By name, for each source and test file in the project's folder.
pub fn digests(project: &Project) -> BTreeMap<String, String> {
    let entry = |path: PathBuf| {
        let name = path.strip_prefix(project.folder).ok()?.to_str()?;
        Some((name.to_owned(), digest(&path)?))
    };
    project.program.files().into_iter().filter_map(entry).collect()
}

/// The files of this result that have changed or gone.
pub fn changed_files(document: &Document, folder: &Path) -> Vec<String> {
    let has_changed = |(name, old): &(&String, &String)| digest(&folder.join(name)).as_ref() != Some(old);
    document.sources.iter().filter(has_changed).map(|(name, _)| name.clone()).collect()
}

/// A checkout's line ends make no difference.
pub fn digest(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let bytes = std::fs::read(path).ok()?;
    let text: String = bytes.into_iter().map(char::from).collect();
    Some(short_id(&[&text.replace("\r\n", "\n")]))
}
