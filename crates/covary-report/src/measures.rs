//! How each context's candidates measured up, and what the models cost.

use std::collections::BTreeSet;

use covary_core::document::CandidateStatus::{
    Admitted, Redundant, Rejected, Suspect, Undetermined, Untranslated, Vacuous,
};
use covary_core::document::Document;
use covary_core::document::model::{Lengths, Measures, ModelReport, Rubric};
use covary_core::names::count;

use crate::blocks::status_name;
use crate::lineage::unconfirmed;
use crate::page::Page;

const REASONS_SHOWN: usize = 3;
const CRITERIA: [&str; 6] = [
    "fields filled",
    "transformation long enough",
    "relation long enough",
    "class and method named",
    "source is a context",
    "rationale is no repeat",
];

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

pub fn table(page: &mut Page, model: &ModelReport) {
    if model.measures.iter().all(|set| set.relations == 0) {
        return;
    }
    page.gap();
    let mut row = |label: &str, cell: &dyn Fn(&Measures) -> Option<String>| {
        let cells = model.measures.iter().map(|set| format!("{:>11}", cell(set).unwrap_or("-".into())));
        page.line(format!("{label:40}{}", cells.collect::<String>()));
    };
    row("From the model", &|set| Some(set.set.replace('a', "A")));
    row("  candidates", &|set| Some(set.relations.to_string()));
    row("  repositories/classes/methods", &|set| {
        Some(format!("{}/{}/{}", set.repositories, set.classes, set.methods))
    });
    row("  law ran", &|set| set.ran.map(percent));
    row("  admitted by execution", &|set| set.admitted.map(percent));
    row("    after one repair", &|set| set.admitted_after_repair.map(percent));
    row("  structural validity", &|set| set.structural_validity.map(|mean| format!("{mean:.2}")));
    for (place, criterion) in CRITERIA.iter().enumerate() {
        row(&format!("    C{} {criterion}", place + 1), &|set| {
            set.criteria.map(|shares| percent(shares[place]))
        });
    }
    row("  exact duplicates", &|set| set.exact_duplicate_rate.map(percent));
    row("  near duplicates", &|set| set.near_duplicate_rate.map(percent));
    row("  unique", &|set| set.unique_rate.map(percent));
    let lengths = |lengths: Lengths| format!("{:.0}/{:.0}", lengths.mean, lengths.median);
    row("  transformation length, mean/median", &|set| set.transformation_length.map(lengths));
    row("  relation length, mean/median", &|set| set.relation_length.map(lengths));
    if model.measures.iter().any(|set| set.rubric.is_some()) {
        row("  rubric, of 2 (a model's opinion)", &|set| {
            set.rubric.map(|rubric| format!("{:.2}", rubric.mean()))
        });
        let mut marks = |label: &str, part: fn(Rubric) -> f64| {
            row(label, &|set| set.rubric.map(|rubric| format!("{:.2}", part(rubric))))
        };
        marks("    validity", |rubric| rubric.validity);
        marks("    testability", |rubric| rubric.testability);
        marks("    domain specificity", |rubric| rubric.domain_specificity);
    }
}

pub fn totals(page: &mut Page, document: &Document, model: &ModelReport) {
    let usage = model.usage;
    let debates = &model.debate_measures;
    let judge =
        if model.judge == model.generator { String::new() } else { format!(", judged by {}", model.judge) };
    page.line(format!(
        "model      {}{judge}: {} sent, {} cached; {} tokens in, {} out.",
        model.generator,
        count(usage.requests, "request"),
        usage.cached,
        usage.prompt_tokens,
        usage.completion_tokens
    ));
    let mut more = |text: String| page.short(format!("           {text}"));
    let proposed = || document.candidates.iter().flatten().filter(|entry| entry.proposed.is_some());
    if proposed().next().is_some() {
        let with = |status| proposed().filter(|entry| entry.status == status).count();
        let statuses = [Admitted, Suspect, Redundant, Rejected, Vacuous, Undetermined, Untranslated]
            .into_iter()
            .filter(|status| with(*status) > 0);
        let name = |status| if status == Admitted { "saved".into() } else { status_name(status) };
        let parts: Vec<String> =
            statuses.map(|status| format!("{} {}", with(status), name(status))).collect();
        more(format!(
            "{} with repairs and merges: {}.",
            count(proposed().count(), "candidate"),
            parts.join(", ")
        ));
    }
    if unconfirmed(document).next().is_some() {
        more(format!(
            "{}; `covary explain` lists them.",
            count(unconfirmed(document).count(), "unconfirmed specification")
        ));
    }
    if !model.unfinished.is_empty() {
        more(format!(
            "{} unfinished, with {} pending.",
            count(model.unfinished.len(), "target"),
            count(usage.pending, "request")
        ));
    }
    let mut reasons = BTreeSet::new();
    for bad in model.bad_replies.iter().filter(|bad| reasons.insert(&bad.reason)).take(REASONS_SHOWN) {
        let alike = model.bad_replies.iter().filter(|other| other.reason == bad.reason).count();
        let others = if alike > 1 { format!(", and {} more like it", alike - 1) } else { String::new() };
        more(format!("the {} reply on {} was of no use{others}: {}.", bad.request, bad.about, bad.reason));
    }
    if !reasons.is_empty() {
        more("such replies are cached too; another --seed asks afresh.".into());
    }
    if debates.debates > 0 {
        let [contradictions, redundancies, neither] =
            [debates.with_contradictions, debates.with_redundancies, debates.with_neither]
                .map(|share| percent(share.unwrap_or(0.0)));
        let decisions = debates.decisions;
        let sources = debates.winning_sources;
        page.line(format!("debates    {}: {contradictions} with contradictions, {redundancies} with redundancies, {neither} with neither.", debates.debates));
        page.line(format!(
            "           KEEP_BEST {}, MERGE {}, DISCARD_ALL {}; won by A0 {}, A1 {}, A2 {}{}.",
            decisions.keep_best,
            decisions.merge,
            decisions.discard_all,
            sources.a0,
            sources.a1,
            sources.a2,
            if sources.a3 > 0 { format!(", A3 {}", sources.a3) } else { String::new() }
        ));
    }
}
