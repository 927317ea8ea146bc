//! What cargo reports in JSON while it builds.

use std::ops::Range;
use std::path::{Path, PathBuf};

use cargo_metadata::diagnostic::{self, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, BuildScript, CompilerMessage, Message};

use super::Diagnostic;

#[derive(Default)]
pub struct Messages {
    pub artifacts: Vec<Artifact>,
    pub errors: Vec<CompilerMessage>,
    pub scripts: Vec<BuildScript>,
}

impl Messages {
    pub fn parse(text: &str) -> Self {
        let mut all = Self::default();
        for message in Message::parse_stream(text.as_bytes()).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => all.artifacts.push(artifact),
                Message::CompilerMessage(own) if is_error(&own.message) => all.errors.push(own),
                Message::BuildScriptExecuted(script) => all.scripts.push(script),
                _ => {}
            }
        }
        all
    }

    /// The runs of the build script of the package with this manifest.
    pub fn scripts_of(&self, manifest: &Path) -> impl Iterator<Item = &BuildScript> {
        let artifact = self.artifacts.iter().find(|artifact| artifact.manifest_path == manifest);
        self.scripts
            .iter()
            .filter(move |script| artifact.is_some_and(|artifact| artifact.package_id == script.package_id))
    }
}

fn is_error(message: &diagnostic::Diagnostic) -> bool {
    matches!(message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
        && !message.message.starts_with("aborting due to")
}

fn outermost(span: &DiagnosticSpan) -> (&Path, Range<usize>) {
    match &span.expansion {
        Some(expansion) => outermost(&expansion.span),
        None => (Path::new(&span.file_name), span.byte_start as usize..span.byte_end as usize),
    }
}

/// `original` gives the user's file for one that the compiler names.
pub fn diagnostic(
    message: &diagnostic::Diagnostic,
    original: impl Fn(&Path) -> Option<PathBuf>,
) -> Diagnostic {
    let mut spans: Vec<&DiagnosticSpan> = message.spans.iter().collect();
    spans.sort_by_key(|span| !span.is_primary);
    Diagnostic {
        code: message.code.as_ref().map(|code| code.code.clone()),
        message: message.message.clone(),
        spans: spans
            .into_iter()
            .map(outermost)
            .filter_map(|(file, bytes)| Some((original(file)?, bytes)))
            .collect(),
    }
}

/// The folder in a search path such as `native=/usr/lib`.
pub fn without_kind(path: &str) -> &str {
    path.split_once('=').filter(|(kind, _)| !kind.contains('/')).map_or(path, |(_, folder)| folder)
}
