//! SARIF 2.1.0, for code scanning.

use covary_core::document::Document;
use serde_json::{Value as Json, json};

use crate::Sources;
use crate::findings::{Finding, Rule, findings};

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
    path.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") })
        .collect()
}

fn location(file: &str, line: usize, prefix: &str) -> Json {
    let address = if file.starts_with('/') {
        format!("file://{}", uri(file))
    } else {
        uri(&format!("{prefix}{}", file.trim_start_matches("./")))
    };
    json!({"physicalLocation": {"artifactLocation": {"uri": address}, "region": {"startLine": line}}})
}

/// Code scanning refuses the whole report if one result has no location. So a finding that has no place of its own is
/// put in `project_file`, which stands for the project.
pub fn sarif(document: &Document, sources: &Sources, project_file: &str) -> String {
    let rule = |rule: Rule| {
        let [id, level, _, meaning] = rule.about();
        json!({"id": id, "shortDescription": {"text": meaning}, "defaultConfiguration": {"level": level}})
    };
    let result = |finding: &Finding| {
        let [id, level, ..] = finding.rule.about();
        let (file, line) = finding.place.as_ref().map_or((project_file, 1), |(file, line)| (file, *line));
        // In a message, square brackets make a link.
        let text = format!("{}\n{}", finding.title, finding.body).trim_end().replace("](", "] (");
        json!({
            "ruleId": id,
            "ruleIndex": finding.rule as usize,
            "level": level,
            "message": {"text": text},
            "locations": [location(file, line, &sources.prefix)],
            "partialFingerprints": {"covaryId/v1": finding.id},
        })
    };
    let driver =
        json!({"name": "Covary", "version": env!("CARGO_PKG_VERSION"), "rules": Rule::ALL.map(rule)});
    let run = json!({"tool": {"driver": driver}, "results": findings(document).iter().map(result).collect::<Json>()});
    format!(
        "{:#}\n",
        json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    )
}
