//! What the tables beside the scanner, the operators and the speller share.

use covary_core::catalog::Catalog;
use covary_guard::PrivateFiles;
use tempfile::TempDir;

use crate::files::Files;

/// A project of one module, `m`.
pub fn scanned(source: &str) -> (TempDir, Files, Catalog) {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("m.py"), source).unwrap();
    let files = Files::find(&PrivateFiles::new(&folder.path().canonicalize().unwrap()), None);
    let catalog = crate::scan::scan(&files).catalog;
    (folder, files, catalog)
}

/// It names every row that fails, and not just the first.
pub fn check(table: &[(&str, &str)], result: impl Fn(&str) -> String) {
    let rows = table.iter().map(|(input, expected)| (input, expected, result(input)));
    let wrong: Vec<_> = rows
        .filter(|(_, expected, actual)| actual != *expected)
        .map(|(input, _, actual)| (input, actual))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
