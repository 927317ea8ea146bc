//! The JSON of mutation-testing-report-schema, which Stryker's viewer and dashboard read.

use std::collections::BTreeMap;

use covary_core::document::Document;
use covary_core::mutation::{Fate, MutantEntry, Status};
use covary_files::decode::decode;
use serde_json::{Map, Value as Json, json};

use crate::sources::{SourceFile, Sources};

struct File<'a> {
    source: &'a SourceFile,
    /// In bytes.
    line_starts: Vec<usize>,
}

impl<'a> File<'a> {
    fn new(source: &'a SourceFile) -> Self {
        let bytes = &source.bytes;
        let ends =
            |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        Self {
            source,
            line_starts: [0].into_iter().chain((0..bytes.len()).filter(ends).map(|at| at + 1)).collect(),
        }
    }

    /// Columns count UTF-16 units from 1, as the viewer does.
    fn position(&self, byte: usize) -> Json {
        let line = self.line_starts.partition_point(|start| *start <= byte);
        let before = self.source.bytes.get(self.line_starts[line - 1]..byte).unwrap_or_default();
        json!({"line": line, "column": 1 + decode(before, self.source.encoding).text.encode_utf16().count()})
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
        Some(Status::Pending) | None => "Pending",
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
        let source = sources.files.get(name).ok_or(name)?;
        let file = File::new(source);
        let mutants: Json = entries.iter().map(|entry| mutant(entry, &file)).collect();
        files.insert(
            name.clone(),
            json!({"language": source.syntax, "source": source.text(), "mutants": mutants}),
        );
    }
    let framework = json!({"name": "Covary", "version": env!("CARGO_PKG_VERSION")});
    let thresholds = json!({"high": 80, "low": 60});
    Ok(format!(
        "{:#}\n",
        json!({"schemaVersion": "2", "thresholds": thresholds, "framework": framework, "files": files})
    ))
}
