//! One page that holds its data, its script and its style. The script puts users' text only in text nodes.

use covary_core::document::Document;
use covary_core::mutation::{Diagnosis, MutantEntry, Status};
use covary_core::value::print::fill;
use serde_json::{Map, Value as Json, json};

use crate::findings::{Finding, Rule, findings};
use crate::{Sources, blocks, mutants, plots};

const PAGE: &str = include_str!("../page/page.html");
const STYLE: &str = include_str!("../page/style.css");
const SCRIPT: [&str; 7] = [
    include_str!("../page/parts.js"),
    include_str!("../page/lists.js"),
    include_str!("../page/plot.js"),
    include_str!("../page/cards.js"),
    include_str!("../page/source.js"),
    include_str!("../page/views.js"),
    include_str!("../page/main.js"),
];

pub fn html(document: &Document, sources: &Sources, title: &str) -> String {
    let mut shown = document.clone();
    shown
        .candidates
        .iter_mut()
        .for_each(|all| all.retain(|entry| entry.rank.is_some() || entry.proposed.is_some()));
    shown.suite = None;
    let step = |finding: &Finding| match finding.rule {
        Rule::Survivor | Rule::Suspect => json!([finding.rule.about()[0], finding.id]),
        _ => json!([finding.rule.about()[0], finding.id, finding.title, finding.body]),
    };
    let suspects = shown.candidates.iter().flatten().filter(|entry| entry.rank.is_some());
    let advice = |entry: &MutantEntry| Some((entry.id.clone(), mutants::no_assertion(entry)?.into()));
    let files = sources.files.iter().map(|(name, file)| (name.clone(), file.text().into()));
    let data = json!({
        "title": title,
        "result": shown,
        "rules": Rule::ALL.map(Rule::about),
        "steps": findings(document).iter().map(step).collect::<Json>(),
        "titles": suspects.map(|own| (own.claim.id.clone(), blocks::broken(&own.claim).into())).collect::<Map<_, _>>(),
        "advice": shown.mutants.iter().flatten().filter_map(advice).collect::<Map<_, _>>(),
        "sources": files.collect::<Map<_, _>>(),
        "lacking": sources.lacking,
        "plots": document.study.iter().flat_map(plots).collect::<Vec<_>>(),
        "statuses": Status::ALL.map(|own| (own, mutants::status(own))),
        "diagnoses": Diagnosis::ALL.map(|own| (own, mutants::diagnosis(own).1)),
    });
    // Without this sign, nothing in the data can end its element.
    let data = data.to_string().replace('<', "\\u003c");
    fill(PAGE, &[("/*style*/", STYLE), ("/*data*/", &data), ("/*script*/", &SCRIPT.concat())])
}
