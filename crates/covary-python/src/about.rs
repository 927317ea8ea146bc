//! What a Python project is, by its metadata, its README and its imports.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::{About, Catalog};

use crate::files::Files;

const READMES: [&str; 4] = ["README.md", "README.rst", "README.txt", "README"];
/// Imports that say nothing about what the code is for.
const PLUMBING: [&str; 7] = ["__future__", "typing", "typing_extensions", "sys", "types", "abc", "warnings"];
/// The first kind whose libraries the project imports is its kind.
const KINDS: [(&str, &[&str]); 4] = [
    ("web application", &["django", "flask", "fastapi", "starlette", "aiohttp", "tornado"]),
    ("machine-learning project", &["torch", "tensorflow", "keras", "jax", "sklearn"]),
    ("graphical application", &["tkinter", "pygame", "PyQt5", "PyQt6", "PySide6", "kivy"]),
    ("numerical library", &["numpy", "scipy", "pandas"]),
];

pub fn about(files: &Files, catalog: &Catalog) -> About {
    let top = |path: &'_ str| path.split('.').next().unwrap_or_default().to_owned();
    let modules = || catalog.modules.iter().filter(|(_, module)| !module.file.is_empty());
    let packages: BTreeSet<String> = modules().map(|(name, _)| top(name)).collect();
    let mut users: BTreeMap<String, usize> = BTreeMap::new();
    for (_, module) in modules() {
        let imported: BTreeSet<String> =
            module.imports.values().chain(&module.wildcards).map(|path| top(path)).collect();
        for library in
            imported.into_iter().filter(|name| !packages.contains(name) && !PLUMBING.contains(&&**name))
        {
            *users.entry(library).or_default() += 1;
        }
    }
    let mut features: Vec<String> = users.keys().cloned().collect();
    features.sort_by_key(|library| std::cmp::Reverse(users[library]));

    let metadata =
        files.read("pyproject.toml").ok().and_then(|text| text.parse::<toml_edit::DocumentMut>().ok());
    let stated = |key: &str| {
        let document = metadata.as_ref()?;
        document.get("project").or_else(|| document.get("tool")?.get("poetry"))?.get(key)
    };
    let text = |key: &str| stated(key).and_then(|item| item.as_str()).map(str::to_owned);
    let by_imports = KINDS.iter().find(|(_, signs)| signs.iter().any(|sign| users.contains_key(*sign)));
    let plain = if stated("scripts").is_some() { "library with a command line" } else { "library" };
    let folder = || files.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    // A link could lead out of the project, and the listing holds none.
    let readme = files.others.iter().find(|path| READMES.iter().any(|name| name.eq_ignore_ascii_case(path)));
    let description: Vec<String> =
        text("description").into_iter().chain(readme.and_then(|path| files.read(path).ok())).collect();
    About {
        name: text("name")
            .or(packages.first().filter(|_| packages.len() == 1).cloned())
            .unwrap_or_else(folder),
        kind: format!("Python {}", by_imports.map_or(plain, |(kind, _)| kind)),
        features,
        description: description.join("\n\n"),
    }
}
