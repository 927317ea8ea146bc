//! What a language model said about a candidate, where that came from, and the debate on it.

use covary_core::document::model::{Debate, Proposed};
use covary_core::document::{CandidateEntry, Document, Origin};

use crate::blocks;
use crate::page::Page;

fn from_models(document: &Document) -> impl Iterator<Item = (&CandidateEntry, &Proposed)> {
    document.candidates.iter().flatten().filter_map(|entry| Some((entry, entry.proposed.as_ref()?)))
}

pub fn unconfirmed(document: &Document) -> impl Iterator<Item = (&CandidateEntry, &Proposed)> {
    from_models(document).filter(|(_, proposed)| proposed.unconfirmed)
}

fn words(page: &mut Page, proposed: &Proposed) {
    let texts = [
        ("change", &proposed.input_transformation),
        ("expect", &proposed.output_relation),
        ("because", &proposed.rationale),
    ];
    texts.iter().filter(|(_, text)| !text.is_empty()).for_each(|(label, text)| page.whole_field(label, text));
}

/// The candidates that nothing has checked, for a person to read.
pub fn specifications(page: &mut Page, document: &Document) {
    for (entry, proposed) in unconfirmed(document) {
        page.gap();
        page.short(format!("unconfirmed {}: {}", entry.claim.id, entry.claim.name));
        page.line(format!("  --> {}", blocks::place(document, &proposed.lineage.proposed_for)));
        words(page, proposed);
        entry.claim.reason.iter().for_each(|reason| page.field("note", reason));
    }
}

/// `origins` holds the lineage of `id`, and nothing else.
pub fn show(page: &mut Page, origins: &Document, id: &str) {
    let Some(model) = &origins.model else { return };
    for (entry, proposed) in from_models(origins) {
        let claim = &entry.claim;
        let lineage = &proposed.lineage;
        let how = match entry.origin {
            Origin::Merged => format!("merged by {}", model.judge),
            context => format!("proposed by {} in context {}", model.generator, context.name()),
        };
        page.gap();
        page.line(format!(
            "{} ({}, {}): {how}, for {}",
            lineage.label,
            claim.id,
            blocks::status_name(entry.status),
            lineage.proposed_for
        ));
        words(page, proposed);
        if claim.id != id {
            blocks::law(page, claim);
            blocks::values(page, claim, false);
            claim.reason.iter().for_each(|reason| page.field("note", reason));
        }
        let parents = from_models(origins).filter(|(other, _)| lineage.parents.contains(&other.claim.id));
        let mut parents: Vec<&str> = parents.map(|(_, other)| other.lineage.label.as_str()).collect();
        parents.sort_unstable();
        if !parents.is_empty() {
            page.field("from", &parents.join(", "));
        }
        if let Some(sent_back) = &lineage.sent_back {
            page.field("first try", if sent_back.law.is_empty() { "(no law)" } else { &sent_back.law });
            page.field("sent back", &sent_back.why);
        }
        if let Some(rubric) = proposed.rubric {
            let marks = [
                ("validity", rubric.validity),
                ("testability", rubric.testability),
                ("domain specificity", rubric.domain_specificity),
            ];
            let marks = marks.map(|(name, mark)| format!("{name} {mark:.2}")).join(", ");
            page.field("rubric", &format!("{marks} (of 2; a model's opinion)"));
        }
    }
    model.debates.iter().for_each(|one| debate(page, one, &model.judge));
    if model.debates.is_empty() {
        page.gap();
        page.line("No judge ruled on it.");
    }
}

fn debate(page: &mut Page, debate: &Debate, judge: &str) {
    let source = debate.source.map(|source| format!(", won by {}", source.name())).unwrap_or_default();
    page.gap();
    page.line(format!(
        "debate on {}: {}{source} (the opinion of {judge})",
        debate.target,
        debate.decision.name()
    ));
    debate.assessments.iter().for_each(|one| page.field(one.source.name(), &one.assessment));
    debate.contradictions.iter().for_each(|text| page.field("contradict", text));
    debate.redundancies.iter().for_each(|text| page.field("redundant", text));
    let rest = [
        ("kept", debate.kept.join(", ")),
        ("intended", debate.intended.join(", ")),
        ("rationale", debate.rationale.clone()),
    ];
    rest.iter().filter(|(_, text)| !text.is_empty()).for_each(|(label, text)| page.field(label, text));
}
