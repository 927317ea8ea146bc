//! Lists the chosen packages' Rust files, and takes a fingerprint of every other file that may matter.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use covary_core::names::short_id;

use super::tool::tidy;
use super::tree::{LARGE_BYTES, Layout, is_bulky, is_rust, names};

pub struct FileListing<'a> {
    layout: &'a Layout,
    packages: Vec<&'a Path>,
    seen: BTreeSet<PathBuf>,
    /// Where links to folders have led.
    followed: BTreeSet<PathBuf>,
    /// Paths that the source spells out and that lead upwards, as in `include_str!("../../x")`.
    named: Vec<PathBuf>,
    stamps: BTreeMap<PathBuf, String>,
    pub rust_files: Vec<PathBuf>,
}

impl<'a> FileListing<'a> {
    /// `others` are the folders of path dependencies.
    pub fn of(layout: &'a Layout, packages: Vec<&'a Path>, others: &[PathBuf]) -> Self {
        let mut listing = Self {
            layout,
            packages,
            seen: BTreeSet::new(),
            followed: BTreeSet::new(),
            named: vec![],
            stamps: BTreeMap::new(),
            rust_files: vec![],
        };
        for folder in listing
            .packages
            .clone()
            .into_iter()
            .chain([&*layout.root])
            .chain(others.iter().map(|path| &**path))
        {
            listing.visit(folder, None);
        }
        while let Some(path) = listing.named.pop() {
            if path.is_file() && !listing.rust_files.contains(&path) {
                listing.visit(&path, None);
            }
        }
        listing.rust_files.sort();
        listing
    }

    pub fn fingerprint(&self) -> String {
        let name = |path: &Path| path.strip_prefix(&self.layout.root).unwrap_or(path).display().to_string();
        short_id(&[&self
            .stamps
            .iter()
            .map(|(path, stamp)| format!("{} {stamp}\n", name(path)))
            .collect::<String>()])
    }

    fn visit(&mut self, path: &Path, package: Option<&Path>) {
        let Ok(about) = path.metadata() else { return };
        if about.is_dir() {
            let real = if path.is_symlink() { path.canonicalize().unwrap_or_default() } else { path.into() };
            let leads_back = path.is_symlink() && (path.starts_with(&real) || !self.followed.insert(real));
            if leads_back || !self.seen.insert(path.into()) {
                return;
            }
            let package = if path.join("Cargo.toml").exists() { Some(path) } else { package };
            let mut entries: Vec<PathBuf> = names(path).iter().map(|name| path.join(name)).collect();
            entries.retain(|entry| !self.layout.skips(entry) && !is_bulky(entry));
            entries.iter().for_each(|entry| self.visit(entry, package));
        } else if about.is_file() && !self.stamps.contains_key(path) {
            let bytes =
                (about.len() <= LARGE_BYTES || is_rust(path)).then(|| fs::read(path).unwrap_or_default());
            if let Some(bytes) = bytes.as_ref().filter(|_| is_rust(path)) {
                self.note_paths(&String::from_utf8_lossy(bytes), [path.parent(), package]);
                if package.is_some_and(|package| self.packages.contains(&package)) {
                    return self.rust_files.push(path.into());
                }
            }
            let by_time = || format!("{} {:?}", about.len(), about.modified().ok());
            self.stamps
                .insert(path.into(), bytes.map_or_else(by_time, |bytes| blake3::hash(&bytes).to_string()));
        }
    }

    fn note_paths(&mut self, source: &str, bases: [Option<&Path>; 2]) {
        for text in
            source.split('"').map(|text| text.trim_start_matches('/')).filter(|text| text.starts_with("../"))
        {
            self.named.extend(bases.iter().flatten().map(|base| tidy(&base.join(text))));
        }
    }
}
