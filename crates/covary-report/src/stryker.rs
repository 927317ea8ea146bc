//! The JSON of mutation-testing-report-schema, which Stryker's viewer and dashboard read.

use std::collections::BTreeMap;

use covary_core::document::Document;
use covary_core::mutation::{Fate, MutantEntry, Status};
use serde_json::{Map, Value as Json, json};

use crate::Sources;
use crate::sources::{text, with_plain_ends};

/// A file's bytes, and where each of its lines starts.
struct File<'a>(&'a [u8], Vec<usize>);

impl<'a> File<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let ends =
            |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        Self(bytes, [0].into_iter().chain((0..bytes.len()).filter(ends).map(|at| at + 1)).collect())
    }

    /// Columns count UTF-16 units from 1, as the viewer does.
    fn position(&self, byte: usize) -> Json {
        let line = self.1.partition_point(|start| *start <= byte);
        let before = self.0.get(self.1[line - 1]..byte).unwrap_or_default();
        json!({"line": line, "column": 1 + text(before).encode_utf16().count()})
    }
}

fn mutant(entry: &MutantEntry, file: &File) -> Json {
    let fates = || entry.tests.iter().chain(&entry.relations);
    let fate = fates().find(|fate| fate.status.is_detected()).or(fates().min_by_key(|fate| fate.status));
    let status = match fate.map(|fate| fate.status) {
        Some(Status::Killed | Status::Crashed) => "Killed",
        Some(Status::Timeout) => "Timeout",
        Some(Status::Survived) => "Survived",
        Some(Status::NoCoverage) => "NoCoverage",
        Some(Status::Unviable) => "CompileError",
        Some(Status::Equivalent | Status::SetAside) => "Ignored",
        Some(Status::Error) => "RuntimeError",
        None => "Pending",
    };
    let mut own = json!({
        "id": entry.id,
        "mutatorName": entry.operator.name(),
        "replacement": entry.replacement,
        "location": {"start": file.position(entry.start), "end": file.position(entry.end)},
        "status": status,
        "static": entry.at_import,
    });
    let told = |fate: &Fate| fate.by.iter().chain(&fate.reason).cloned().collect::<Vec<_>>().join(": ");
    if let Some(reason) = fate.map(told).filter(|reason| !reason.is_empty()) {
        own["statusReason"] = reason.into();
    }
    if let Some(input) = &entry.distinguishing_input {
        own["description"] = input.assertion.as_str().into();
    }
    own
}

/// The format holds the source of every file, so the error names one that is lacking.
pub fn stryker(document: &Document, sources: &Sources) -> Result<String, String> {
    let mut by_file: BTreeMap<&String, Vec<&MutantEntry>> = BTreeMap::new();
    document.mutants.iter().flatten().for_each(|entry| by_file.entry(&entry.file).or_default().push(entry));
    let mut files = Map::new();
    for (name, entries) in by_file {
        let bytes = sources.files.get(name).ok_or(name)?;
        let language = match name.rsplit('.').next() {
            Some("cs") => "cs",
            Some("rs") => "rust",
            _ => "python",
        };
        let file = File::new(bytes);
        let mutants: Json = entries.iter().map(|entry| mutant(entry, &file)).collect();
        files.insert(
            name.clone(),
            json!({"language": language, "source": with_plain_ends(&text(bytes)), "mutants": mutants}),
        );
    }
    let framework = json!({"name": "Covary", "version": env!("CARGO_PKG_VERSION")});
    let thresholds = json!({"high": 80, "low": 60});
    Ok(format!(
        "{:#}\n",
        json!({"schemaVersion": "2", "thresholds": thresholds, "framework": framework, "files": files})
    ))
}
