//! Prints results: as a summary or as JSON, and as annotations where a runner reads those.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use covary_core::document::Document;
use covary_engine::results;
use covary_files::STORE_FOLDER;
use covary_language::{Event, Exit, Listener};

use crate::terminal::{note, to_stderr, warn};

/// Lines are cut here when the output is no terminal.
const LOG_WIDTH: usize = 200;

/// Annotates the result of a project in this folder.
pub struct Annotations(pub PathBuf);

impl Listener for Annotations {
    fn hear(&self, event: &Event) {
        if let Event::Finished(document, _) = event
            && document.shard.is_none()
        {
            annotate(document, &self.0);
        }
    }
}

#[derive(Default)]
pub struct Printer {
    pub json: bool,
    /// The HTML report, if one was written.
    pub page: OnceLock<PathBuf>,
    /// How the printing went.
    pub exit: OnceLock<Exit>,
}

impl Listener for Printer {
    fn hear(&self, event: &Event) {
        let Event::Finished(document, added) = event else { return };
        if self.json {
            self.exit.get_or_init(|| print_json(document));
            return;
        }
        if let Some(own) = &document.shard {
            let file = format!("{STORE_FOLDER}/{}", results::name(document));
            note(&format!(
                "shard {}/{} is in {file}; `covary report` merges it with the others",
                own.index, own.count
            ));
        }
        if document.has_results() {
            let mut text = covary_report::summary(document, added, width());
            if let Some(page) = self.page.get() {
                let here = std::env::current_dir().unwrap_or_default();
                text += &covary_report::page_line(&page.strip_prefix(here).unwrap_or(page).to_string_lossy());
            }
            self.exit.get_or_init(|| print(&text));
        }
    }
}

/// The way from the top of its git repository to the project, with a slash at its end unless it is empty.
pub fn repository_prefix(folder: &Path) -> String {
    let top = folder.ancestors().find(|own| own.join(".git").exists()).unwrap_or(folder);
    folder
        .strip_prefix(top)
        .into_iter()
        .flatten()
        .map(|part| format!("{}/", part.to_string_lossy()))
        .collect()
}

/// GitHub's runner reads both streams, and this one leaves the JSON whole.
pub fn annotate(document: &Document, folder: &Path) {
    if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        to_stderr(&covary_report::annotations(document, &repository_prefix(folder)));
    }
}

pub fn width() -> usize {
    rustix::termios::tcgetwinsize(std::io::stdout())
        .map_or(LOG_WIDTH, |size| usize::from(size.ws_col).max(100))
}

pub fn print(text: &str) -> Exit {
    emit(|out| out.write_all(text.as_bytes()))
}

pub fn print_json(value: &impl serde::Serialize) -> Exit {
    emit(|out| {
        serde_json::to_writer_pretty(&mut *out, value).map_err(Into::into).and_then(|()| out.write_all(b"\n"))
    })
}

/// A reader that has left, as `head` does, is no failure.
fn emit(write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Exit {
    let mut out = BufWriter::new(std::io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            warn(format!("the result could not be printed: {error}"));
            Exit::Inconclusive
        }
        _ => Exit::Done,
    }
}
