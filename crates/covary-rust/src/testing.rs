//! What the tables beside the scanner, the operators and the speller share.

use tempfile::TempDir;

use crate::cargo::Crate;
use crate::scan::Source;

/// A crate of one file, `m`. No compiler sees it.
pub fn scanned(source: &str) -> Source {
    let folder = TempDir::new().unwrap();
    let root = folder.path().join("lib.rs");
    std::fs::write(&root, source).unwrap();
    let about = Crate {
        name: "m".into(),
        folder: folder.path().into(),
        root,
        is_linkable: true,
        edition: 2021,
        cfg: ["unix".into()].into(),
        ..Crate::default()
    };
    Source::scan(folder.path(), &[about], &[])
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
