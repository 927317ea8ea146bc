//! The comments that exempt code from mutation.

use std::ops::Range;

use crate::body::Body;

const PRAGMA: &str = "pragma: no mutate";

/// The bytes of a file that are marked. `bodies` are those of its functions.
pub fn marked(text: &str, bodies: &[&Body]) -> Vec<Range<usize>> {
    let line_at = |place: usize| {
        text[..place].rfind('\n').map_or(0, |end| end + 1)
            ..text[place..].find('\n').map_or(text.len(), |end| place + end)
    };
    let mut all = Vec::new();
    let mut from = None;
    for (place, _) in text.match_indices(PRAGMA) {
        let mut line = line_at(place);
        let Some(code) = text[line.start..place].trim_end().strip_suffix("//") else { continue };
        let word = text[place + PRAGMA.len()..line.end].split_whitespace().next();
        // rustfmt moves a comment that follows a brace to the next line.
        if code.trim().is_empty()
            && line.start > 0
            && text[line_at(line.start - 1)].trim_end().ends_with('{')
            && !matches!(word, Some("start" | "end"))
        {
            line = line_at(line.start - 1);
        }
        match word {
            Some("start") => from = from.or(Some(line.start)),
            Some("end") => all.extend(from.take().map(|start| start..line.end)),
            _ => {
                let statements =
                    bodies.iter().flat_map(|body| &body.statements).filter(|(range, is_simple)| {
                        let starts = line.contains(&range.start);
                        let ends = line.contains(&(range.end - 1));
                        *is_simple && (starts || ends) || starts && word == Some("block")
                    });
                all.extend(statements.map(|(range, _)| range.clone()));
                let is_head = |body: &&&Body| {
                    let open = text[body.range.clone()].find('{').unwrap_or_default();
                    body.range.start <= line.end && line.start <= body.range.start + open
                };
                all.extend(bodies.iter().filter(is_head).map(|body| body.range.clone()));
                all.push(line.start..item_end(text, &line).unwrap_or(line.end));
            }
        }
    }
    all.extend(from.map(|start| start..text.len()));
    all
}

/// Where the item that this line opens ends, going by indentation.
fn item_end(text: &str, line: &Range<usize>) -> Option<usize> {
    let own = &text[line.clone()];
    let code = own.split("//").next().filter(|code| code.trim_end().ends_with('{'))?;
    code.split([' ', '<', '\t']).find(|word| matches!(*word, "impl" | "trait" | "mod" | "fn"))?;
    let indent = &own[..own.len() - own.trim_start().len()];
    Some(line.end + text[line.end..].find(&format!("\n{indent}}}"))?)
}
