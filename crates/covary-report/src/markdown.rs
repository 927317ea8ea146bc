//! Markdown for a pull request or a job's summary. Users' text only ever stands in fenced blocks.

use covary_core::document::Document;

use crate::findings::findings;

/// Together these keep it within the 65,536 characters of a comment on GitHub.
const SHOWN: usize = 10;
const BLOCK_BYTES: usize = 8000;

fn fenced(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", text.trim_end())
}

pub fn markdown(document: &Document) -> String {
    let mut parts = vec!["## Covary\n".to_owned(), fenced(&crate::summary::overview(document))];
    for group in findings(document).chunk_by(|a, b| a.rule == b.rule) {
        let [_, _, heading, meaning] = group[0].rule.about();
        let mut text = String::new();
        let mut shown = 0;
        for finding in group.iter().take(SHOWN) {
            let own = format!("{}\n{}\n\n", finding.title, finding.body);
            if shown > 0 && text.len() + own.len() > BLOCK_BYTES {
                break;
            }
            text += &own[..own.floor_char_boundary(BLOCK_BYTES)];
            shown += 1;
        }
        parts.extend([format!("### {heading} ({})\n\n{meaning}\n", group.len()), fenced(&text)]);
        parts.extend(
            (shown < group.len())
                .then(|| format!("The HTML report has the other {}.\n", group.len() - shown)),
        );
    }
    parts.join("\n")
}
