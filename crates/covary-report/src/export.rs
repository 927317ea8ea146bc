//! What `export` wrote, and what it left out.

use covary_core::document::export::Export;
use covary_core::names::count;

use crate::page::Page;

const LISTED: usize = 20;

pub fn report(page: &mut Page, export: &Export) {
    let (written, left_out): (Vec<_>, Vec<_>) =
        export.relations.iter().partition(|entry| entry.test.is_some());
    for entry in left_out.iter().take(LISTED) {
        page.gap();
        page.short(format!("left out {}: {}: {}", entry.id, entry.target, entry.name));
        page.field("why", entry.reason.as_deref().unwrap_or_default());
    }
    page.gap();
    let rest = match left_out.len() {
        0 => String::new(),
        few @ ..=LISTED => format!("; {few} left out"),
        many => format!("; {many} left out, which --json lists"),
    };
    let groups = count(written.iter().map(|entry| entry.groups).sum(), "group");
    page.line(format!(
        "exported   {} of {}, on {groups}{rest}.",
        written.len(),
        count(export.relations.len(), "relation")
    ));
    if !export.files.is_empty() {
        page.line(format!("           those groups detect {}.", count(export.detected.len(), "mutant")));
        page.line(format!("files      {}", export.files.join(", ")));
    }
}
