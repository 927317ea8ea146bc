//! What the mirror's Rust files say about its tests.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use covary_core::names::short_id;

use super::outline::Outline;
use crate::cargo::Mirror;
use crate::cargo::metadata::folder_of;
use crate::cargo::tool::tidy;
use crate::unit_tests::UnitTests;

pub struct Sources {
    /// Of what any test may depend on, other than the units that it enters.
    pub digest: String,
    /// By name, the text of the unit tests, which is no part of that.
    pub unit_tests: BTreeMap<String, String>,
    root: PathBuf,
    test_lines: BTreeMap<PathBuf, Vec<RangeInclusive<usize>>>,
}

impl Sources {
    pub fn of(mirror: &Mirror) -> Self {
        let packages = &mirror.setup.packages;
        let read = |file: &Path| std::fs::read_to_string(mirror.tree.copy_of(file)).unwrap_or_default();
        let texts: Vec<_> = mirror.setup.rust_files.iter().map(|file| (file, read(file))).collect();
        let targets = packages.iter().flat_map(|package| &package.targets);
        let apart = targets.filter(|target| target.is_test() || target.is_example() || target.is_bench());
        let apart: Vec<PathBuf> = apart.map(|target| tidy(target.src_path.as_ref())).collect();
        let mut shared = String::new();
        let mut unit_tests = BTreeMap::<String, String>::new();
        let mut test_lines = BTreeMap::new();
        for (file, text) in &texts {
            let is_apart = apart.contains(file);
            let outline = if is_apart { Outline::default() } else { Outline::of(text) };
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            let mentions = [format!("mod {stem};"), format!("{stem}.rs\"")];
            if !is_apart
                || texts.iter().any(|(_, text)| mentions.iter().any(|mention| text.contains(mention)))
            {
                let own = UnitTests::of(&outline.remainder(text));
                shared += &own.rest;
                own.tests
                    .into_iter()
                    .for_each(|(name, text)| unit_tests.entry(name).or_default().push_str(&text));
            }
            let inner = packages.iter().filter_map(|package| file.strip_prefix(folder_of(package)).ok());
            let inner = inner.min_by_key(|path| path.iter().count()).unwrap_or(file).with_extension("");
            let is_test = is_apart || inner.iter().any(|part| part == "tests" || part == "test");
            test_lines.insert(
                mirror.tree.copy_of(file),
                if is_test { vec![0..=usize::MAX] } else { outline.tests },
            );
        }
        Self { digest: short_id(&[&shared]), unit_tests, root: mirror.tree.root(), test_lines }
    }

    /// `file` is as a panic gives it.
    pub fn is_test_code(&self, file: &str, line: usize) -> bool {
        let lines = self.test_lines.get(&tidy(&self.root.join(file)));
        lines.is_some_and(|lines| lines.iter().any(|lines| lines.contains(&line)))
    }
}
