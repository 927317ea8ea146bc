//! JUnit XML, as Jenkins's xUnit plugin defines it. A case fails only if it fails the command.

use covary_core::document::{Document, RelationStatus};

use crate::findings::{Finding, Rule, findings};
use crate::page::Page;

struct Case<'a> {
    class: &'a str,
    name: String,
    /// `failure`, `error` or `skipped`, with a message and details.
    outcome: Option<[&'a str; 3]>,
}

fn escaped(text: &str) -> String {
    let mut page = Page::default();
    text.lines().for_each(|line| page.line(line));
    let text = page.finish().trim_end().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn outcome(finding: &Finding) -> [&str; 3] {
    let kind = match finding.rule {
        Rule::Violation | Rule::Threshold => "failure",
        Rule::Fault | Rule::Undetermined => "error",
        Rule::Suspect | Rule::Survivor => "skipped",
    };
    [kind, &finding.title, &finding.body]
}

pub fn junit(document: &Document) -> String {
    let all = findings(document);
    let by_id: std::collections::HashMap<&str, &Finding> =
        all.iter().filter(|own| own.rule != Rule::Suspect).map(|own| (&*own.id, own)).collect();
    let found = |id: &str| by_id.get(id).map(|finding| outcome(finding));
    let relations = document.relations.iter().flatten().map(|entry| {
        let claim = &entry.claim;
        let is_known = entry.status == RelationStatus::Known;
        let known =
            is_known.then(|| ["skipped", "a known violation", claim.reason.as_deref().unwrap_or_default()]);
        Case {
            class: &claim.target,
            name: format!("{} ({})", claim.name, claim.id),
            outcome: known.or(found(&claim.id)),
        }
    });
    let families = document.families.iter().flatten();
    let families =
        families.map(|own| Case { class: "families", name: own.name.clone(), outcome: found(&own.name) });
    let mutants = document.mutants.iter().flatten().map(|entry| {
        let fates = || entry.tests.iter().chain(&entry.relations);
        let reason = fates().find_map(|fate| fate.reason.as_deref()).unwrap_or_default();
        let unjudged =
            fates().all(|fate| !fate.status.is_detected()).then_some(["skipped", "not counted", reason]);
        Case {
            class: entry.target.as_ref().unwrap_or(&entry.module),
            name: format!("{} at line {} ({})", entry.operator.name(), entry.line, entry.id),
            outcome: found(&entry.id).or(unjudged),
        }
    });
    let others = |rule: Rule| {
        let own = all.iter().filter(move |finding| finding.rule == rule);
        let cases =
            own.map(|own| Case { class: rule.about()[0], name: own.id.clone(), outcome: Some(outcome(own)) });
        (rule.about()[0], cases.collect())
    };
    let suites: [(&str, Vec<Case>); 6] = [
        others(Rule::Fault),
        ("relations", relations.collect()),
        ("families", families.collect()),
        others(Rule::Threshold),
        others(Rule::Suspect),
        ("mutants", mutants.collect()),
    ];
    let suites: String = suites.iter().filter(|(_, cases)| !cases.is_empty()).map(suite).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"covary\">\n{suites}</testsuites>\n"
    )
}

fn suite((name, cases): &(&str, Vec<Case>)) -> String {
    let [failures, errors, skipped] = ["failure", "error", "skipped"]
        .map(|kind| cases.iter().filter(|case| case.outcome.is_some_and(|[own, ..]| own == kind)).count());
    let case = |case: &Case| {
        let inner = case.outcome.map(|[kind, message, details]| {
            format!("<{kind} message=\"{}\">{}</{kind}>", escaped(message), escaped(details))
        });
        let class = escaped(case.class);
        let name = escaped(&case.name);
        format!(
            "    <testcase classname=\"{class}\" name=\"{name}\">{}</testcase>\n",
            inner.unwrap_or_default()
        )
    };
    format!(
        "  <testsuite name=\"{name}\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\">\n{}  </testsuite>\n",
        cases.len(),
        cases.iter().map(case).collect::<String>()
    )
}
