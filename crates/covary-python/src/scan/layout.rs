//! Works out the name that each file is imported by, and the folder that makes the name work.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub struct Layout {
    /// For each file, its module's dotted name.
    pub modules: BTreeMap<String, String>,
    pub roots: Vec<PathBuf>,
}

/// `imported` holds the first two parts of every absolute import in the project. `relative` holds the files
/// that use a relative import.
pub fn layout(
    folder: &Path,
    files: &[String],
    imported: &BTreeSet<String>,
    relative: &BTreeSet<String>,
) -> Layout {
    let mut placed: Vec<(String, PathBuf, String)> = Vec::new();
    for file in files {
        let path = folder.join(file);
        let root = root_of(folder, &path, imported, relative.contains(file));
        placed.push((file.clone(), root.clone(), dotted(&root, &path)));
    }
    // Two loose files with one name are told apart by their folders.
    let mut tops: BTreeMap<String, BTreeSet<PathBuf>> = BTreeMap::new();
    let top = |name: &str| name.split('.').next().unwrap_or_default().to_owned();
    for (_, root, name) in placed
        .iter()
        .filter(|(_, root, name)| !name.contains('.') || root.join(top(name)).join("__init__.py").exists())
    {
        tops.entry(top(name)).or_default().insert(root.clone());
    }
    let mut modules = BTreeMap::new();
    let mut roots = Vec::new();
    for (file, root, name) in placed {
        let clashes = tops.get(&top(&name)).is_some_and(|roots| roots.len() > 1);
        let name = if clashes { dotted(folder, &folder.join(&file)) } else { name };
        for root in [root].into_iter().chain(clashes.then(|| folder.to_owned())) {
            if !roots.contains(&root) {
                roots.push(root);
            }
        }
        modules.insert(file, name);
    }
    roots.sort_by_key(|root| root.components().count());
    Layout { modules, roots }
}

fn dotted(root: &Path, file: &Path) -> String {
    let inside = file.strip_prefix(root).unwrap_or(file).with_extension("");
    let parts: Vec<_> =
        inside.iter().map(|part| part.to_string_lossy()).filter(|part| part != "__init__").collect();
    parts.join(".")
}

fn root_of(folder: &Path, file: &Path, imported: &BTreeSet<String>, uses_relative: bool) -> PathBuf {
    let is_package = |folder: &Path| folder.join("__init__.py").exists();
    let is_name = |folder: &Path| {
        folder
            .file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'))
    };
    let inside: Vec<&Path> = file.ancestors().skip(1).take_while(|above| above.starts_with(folder)).collect();
    // The outermost regular package decides, since a plain folder inside one is part of it.
    let start =
        inside.iter().rev().find(|above| is_package(above) && is_name(above)).copied().unwrap_or(file);
    let nearest =
        start.ancestors().skip(1).find(|above| !is_package(above) || !is_name(above)).unwrap_or(folder);
    let is_imported_from = |root: &Path| {
        let name = dotted(root, file);
        let Some((top, _)) = name.split_once('.') else { return imported.contains(&name) };
        // An import of any module in the folder shows that the folder is a package.
        let mut inner = imported
            .range(format!("{top}.")..format!("{top}/"))
            .map(|path| root.join(path.replace('.', "/")));
        inner.any(|path| path.is_dir() || path.with_extension("py").is_file())
            || (imported.contains(top) && is_package(&root.join(top)))
    };

    // Folders without `__init__.py` are namespace packages if the project imports them as such.
    let wider: Vec<&Path> = nearest
        .ancestors()
        .take_while(|above| above.starts_with(folder) && *above != folder && is_name(above))
        .filter_map(Path::parent)
        .collect();
    let stray_init = start.file_name().is_some_and(|name| name == "src")
        && !is_imported_from(nearest)
        && is_imported_from(start)
        && !uses_relative
        && file.parent() != Some(start);
    let under_src = wider.iter().find(|root| root.file_name().is_some_and(|name| name == "src"));
    let needs_parent = wider.first().filter(|_| uses_relative && start == file);
    let chosen = wider
        .iter()
        .rev()
        .find(|root| is_imported_from(root))
        .or(under_src.filter(|_| !is_imported_from(nearest)))
        .or(needs_parent);
    if stray_init { start } else { chosen.copied().unwrap_or(nearest) }.to_owned()
}
