//! Workflow commands that make annotations on GitHub Actions.

use covary_core::document::Document;

use crate::findings::findings;

/// A step shows no more of one level.
const MOST: usize = 10;

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// `prefix` leads from the repository to the project.
pub fn annotations(document: &Document, prefix: &str) -> String {
    let all = findings(document);
    let mut text = String::new();
    for (level, command) in [("error", "error"), ("warning", "warning"), ("note", "notice")] {
        for finding in all.iter().filter(|finding| finding.rule.about()[1] == level).take(MOST) {
            let place = |(file, line): &(String, usize)| {
                format!("file={},line={line},", property(&format!("{prefix}{file}")))
            };
            let place = finding.place.as_ref().map(place).unwrap_or_default();
            let body = &finding.body;
            let message = data(if body.is_empty() { &finding.title } else { body });
            text += &format!("::{command} {place}title={}::{message}\n", property(&finding.title));
        }
    }
    text
}
