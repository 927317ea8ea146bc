//! The source files that a result is about, as a report shows them.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::document::Document;
use covary_files::decode::{Encoding, decode};

pub struct SourceFile {
    pub bytes: Vec<u8>,
    /// Unless the bytes have a mark that says otherwise.
    pub encoding: &'static Encoding,
    /// Its language, as viewers name it.
    pub syntax: &'static str,
}

impl SourceFile {
    /// With plain line ends.
    pub(crate) fn text(&self) -> String {
        decode(&self.bytes, self.encoding).text.replace("\r\n", "\n").replace('\r', "\n")
    }
}

#[derive(Default)]
pub struct Sources {
    /// By name.
    pub(crate) files: BTreeMap<String, SourceFile>,
    /// Those that could not be read, or have changed since.
    pub lacking: Vec<String>,
    /// The project's folder within its repository, with a slash at its end unless it is empty.
    pub prefix: String,
}

impl Sources {
    pub fn gather(document: &Document, read: impl Fn(&str) -> Option<SourceFile>) -> Self {
        let mut known: BTreeMap<&str, Vec<(usize, &str)>> = BTreeMap::new();
        for mutant in document.mutants.iter().flatten() {
            let old = mutant.diff.lines().next().and_then(|line| line.strip_prefix('-')).unwrap_or_default();
            known.entry(&mutant.file).or_default().push((mutant.line as usize, old));
        }
        let targets = document.targets.iter().flatten().filter(|own| !document.calls.contains_key(&own.id));
        let gaps =
            document.adequacy.iter().flatten().flat_map(|entry| &entry.unmet).flat_map(|gap| &gap.file);
        let names: BTreeSet<&str> = targets
            .map(|own| &own.file)
            .chain(gaps)
            .map(String::as_str)
            .chain(known.keys().copied())
            .collect();
        let mut sources = Self::default();
        for name in names {
            match read(name).filter(|file| has_lines(file, known.get(name).map_or(&[], Vec::as_slice))) {
                Some(file) => drop(sources.files.insert(name.into(), file)),
                None => sources.lacking.push(name.into()),
            }
        }
        sources
    }
}

/// Only ASCII is compared, since a compiler may read other bytes in its own way.
fn has_lines(file: &SourceFile, known: &[(usize, &str)]) -> bool {
    let ascii = |text: &str| text.chars().filter(char::is_ascii).collect::<String>();
    let lines: Vec<String> = file.text().lines().map(ascii).collect();
    known
        .iter()
        .all(|(line, old)| lines.get(line.wrapping_sub(1)).is_some_and(|own| own.contains(&ascii(old))))
}
