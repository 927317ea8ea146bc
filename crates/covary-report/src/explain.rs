//! One relation, candidate or mutant in full.

use covary_core::document::{CandidateEntry, CandidateStatus, Claim, Document};

use crate::page::Page;
use crate::{blocks, lineage, mutants};

const MAX_NAMED_FILES: usize = 5;

/// The entry with this id, if the document has one. `origins` is its [`Document::lineage`].
pub fn explain(document: &Document, id: &str, origins: &Document) -> Option<String> {
    let mut page = Page::default();
    changes(&mut page, document);
    if let Some(entry) = document.relations.iter().flatten().find(|entry| entry.claim.id == id) {
        blocks::relation(&mut page, entry);
        details(&mut page, &entry.claim);
    } else if let Some(entry) = document.differences.iter().flatten().find(|entry| entry.id == id) {
        crate::differences::block(&mut page, entry);
    } else if let Some(entry) = document.mutants.iter().flatten().find(|entry| entry.id == id) {
        mutants::explain(&mut page, entry);
    } else {
        candidate(
            &mut page,
            document,
            document.candidates.iter().flatten().find(|entry| entry.claim.id == id)?,
        );
    }
    lineage::show(&mut page, origins, id);
    Some(page.finish())
}

pub fn list_suspects(document: &Document, width: usize) -> String {
    let mut page = Page::cut_at(width);
    changes(&mut page, document);
    let groups = blocks::suspect_groups(document);
    groups.iter().for_each(|group| blocks::suspect(&mut page, document, group));
    if groups.is_empty() {
        page.line("The last discovery found no suspects.");
    }
    lineage::specifications(&mut page, document);
    page.finish()
}

/// Says that the result is out of date, if it is.
fn changes(page: &mut Page, document: &Document) {
    let changed = &document.changed;
    let named = changed[..changed.len().min(MAX_NAMED_FILES)].join(", ");
    let subject = match changed.len() {
        0 => return,
        1 => format!("{named} has"),
        2..=MAX_NAMED_FILES => format!("{named} have"),
        all => format!("{named} and {} more have", all - MAX_NAMED_FILES),
    };
    page.line(format!("note: {subject} changed since this result, so what follows may be out of date"));
    page.field("next", &format!("run `covary {}` again", document.command));
    page.gap();
}

fn details(page: &mut Page, claim: &Claim) {
    page.field("target", &claim.target);
    blocks::texts(&claim.given).for_each(|(name, ty)| page.field("given", &format!("{name}: {ty}")));
    if let Some(kind) = claim.kind {
        page.field("kind", &format!("{kind:?}").to_lowercase());
        page.field("discarded", &covary_core::names::count(claim.discarded, "input"));
    }
    claim
        .counterexample
        .iter()
        .filter_map(|example| example.paste.as_ref())
        .for_each(|paste| page.field("paste", paste));
}

fn candidate(page: &mut Page, document: &Document, entry: &CandidateEntry) {
    let claim = &entry.claim;
    let verdict =
        claim.counterexample.as_ref().map(|example| format!("  ({})", blocks::verdict_name(example.verdict)));
    page.line(format!(
        "{}{}: {}{}",
        blocks::status_name(entry.status),
        if entry.proposed.as_ref().is_some_and(|proposed| proposed.unconfirmed) {
            ", unconfirmed"
        } else {
            ""
        },
        claim.name,
        verdict.unwrap_or_default()
    ));
    page.line(format!("  --> {}", blocks::place(document, &claim.target)));
    blocks::law(page, claim);
    blocks::values(page, claim, true);
    page.field("trials", &blocks::counts(&claim.trials));
    crate::rates::show(page, claim);
    claim.reason.iter().for_each(|reason| page.field("note", reason));
    details(page, claim);
    if entry.status != CandidateStatus::Suspect {
        return;
    }
    page.whole_field("next", &format!("fix it, or if this is meant: {}", blocks::dismissal(&claim.id)));
}
