//! JUnit XML, as Jenkins's xUnit plugin defines it. A case fails only if it fails the command.

use std::collections::HashMap;

use covary_core::document::{Document, RelationStatus};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::findings::{Finding, Rule, UNREACHED, findings};
use crate::page::Page;

pub fn junit(document: &Document) -> String {
    let all = findings(document);
    let by_id: HashMap<&str, &Finding> =
        all.iter().filter(|own| own.rule != Rule::Suspect).map(|own| (&*own.id, own)).collect();
    let found = |id: &str| by_id.get(id).map(|finding| status(finding));
    let relations = document.relations.iter().flatten().map(|entry| {
        let claim = &entry.claim;
        let status = match entry.status {
            RelationStatus::Known => Some(skipped("a known violation", claim.reason.as_deref())),
            _ => found(&claim.id),
        };
        case(&claim.target, &format!("{} ({})", claim.name, claim.id), status)
    });
    let families =
        document.families.iter().flatten().map(|own| case("families", &own.name, found(&own.name)));
    let mutants = document.mutants.iter().flatten().map(|entry| {
        let fates = || entry.tests.iter().chain(&entry.relations);
        let reason = fates().find_map(|fate| fate.reason.as_deref());
        let unjudged = fates().all(|fate| !fate.status.is_detected()).then(|| skipped("not counted", reason));
        let name = format!("{} at line {} ({})", entry.operator.name(), entry.line, entry.id);
        case(entry.target.as_ref().unwrap_or(&entry.module), &name, found(&entry.id).or(unjudged))
    });
    let differs = |target: &String| {
        document.differences.iter().flatten().any(|own| own.target == *target || own.also.contains(target))
    };
    let compared = document.comparison.iter().flat_map(|own| &own.compared).filter(|own| !differs(own));
    let compared = compared.map(|target| case(target, "no difference found", None));
    let others = |rule: Rule| {
        let name = rule.about()[0];
        let own = all.iter().filter(|finding| finding.rule == rule);
        (name, own.map(|own| case(name, &own.id, Some(status(own)))).collect())
    };
    let suites: [(&str, Vec<TestCase>); 9] = [
        others(Rule::Fault),
        ("relations", relations.collect()),
        ("families", families.collect()),
        others(Rule::Difference),
        others(Rule::NotCompared),
        ("compared", compared.collect()),
        others(Rule::Threshold),
        others(Rule::Suspect),
        ("mutants", mutants.collect()),
    ];
    let mut report = Report::new("covary");
    for (name, cases) in suites.into_iter().filter(|(_, cases)| !cases.is_empty()) {
        let mut suite = TestSuite::new(name);
        suite.add_test_cases(cases);
        report.add_test_suite(suite);
    }
    // Writing to memory cannot fail. The plugin's schema allows no count of skipped cases at the top.
    report.to_string().unwrap_or_default().replacen(&format!(" skipped=\"{}\"", report.skipped), "", 1)
}

/// Without a status, it has passed.
fn case(class: &str, name: &str, status: Option<TestCaseStatus>) -> TestCase {
    let mut case = TestCase::new(printable(name), status.unwrap_or(TestCaseStatus::success()));
    case.set_classname(printable(class));
    case
}

fn status(finding: &Finding) -> TestCaseStatus {
    let status = match finding.rule {
        Rule::Violation | Rule::Difference | Rule::Threshold => {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        }
        Rule::NotCompared if finding.id == UNREACHED => TestCaseStatus::skipped(),
        Rule::Fault | Rule::Undetermined | Rule::NotCompared => {
            TestCaseStatus::non_success(NonSuccessKind::Error)
        }
        Rule::Suspect | Rule::Survivor => TestCaseStatus::skipped(),
    };
    described(status, &finding.title, &finding.body)
}

fn skipped(message: &str, reason: Option<&str>) -> TestCaseStatus {
    described(TestCaseStatus::skipped(), message, reason.unwrap_or_default())
}

fn described(mut status: TestCaseStatus, message: &str, details: &str) -> TestCaseStatus {
    status.set_message(printable(message)).set_description(printable(details));
    status
}

fn printable(text: &str) -> String {
    let mut page = Page::default();
    text.lines().for_each(|line| page.line(line));
    page.finish().trim_end().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
