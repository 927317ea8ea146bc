//! Findings, laid out like compiler diagnostics: the claim, the place, the values, and what to do next.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use covary_core::document::{
    CandidateEntry, CandidateStatus, Claim, Counts, Document, Found, Problem, RelationEntry, RelationStatus,
};
use covary_core::evidence::{RECORD, SCENE};
use covary_core::law::Verdict;
use serde_json::{Map, Value as Json};

use crate::page::Page;
use crate::rates;

/// A longer source line is cut around the fault.
const EXCERPT_WIDTH: usize = 160;
const FOUND_WIDTH: usize = 160;

pub fn status_name(status: CandidateStatus) -> String {
    format!("{status:?}").to_lowercase()
}

pub fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Consistent => "consistent",
        Verdict::FalseInvariance => "false invariance",
        Verdict::FalseSensitivity => "false sensitivity",
        Verdict::WrongDirection => "wrong direction",
        Verdict::WrongValue => "wrong value",
        Verdict::Crashed => "crashed",
        Verdict::Undetermined => "undetermined",
    }
}

/// Every verdict that occurred, with its count.
pub fn counts(trials: &Counts) -> String {
    let parts: Vec<_> = trials
        .by_verdict()
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(verdict, count)| format!("{count} {}", verdict_name(*verdict)))
        .collect();
    if parts.is_empty() { "none".into() } else { parts.join(", ") }
}

/// A value from the document as a law would write it.
fn spoken(value: &Json) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Json::Null => "None".into(),
        Json::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        Json::Number(number) => number.to_string(),
        Json::String(text) => covary_core::value::print::quote(text),
        Json::Array(items) => format!("[{}]", join(items.iter().map(spoken).collect())),
        Json::Object(map) => match map.get("expr").and_then(Json::as_str).filter(|_| map.len() == 1) {
            Some(expr) => expr.into(),
            None => format!(
                "{{{}}}",
                join(
                    map.iter()
                        .map(|(key, value)| format!(
                            "{}: {}",
                            covary_core::value::print::quote(key),
                            spoken(value)
                        ))
                        .collect()
                )
            ),
        },
    }
}

pub fn texts(map: &Map<String, Json>) -> impl Iterator<Item = (&String, &str)> {
    map.iter().map(|(name, text)| (name, text.as_str().unwrap_or_default()))
}

pub fn law(page: &mut Page, claim: &Claim) {
    page.field("law", if claim.law.is_empty() { "(none)" } else { &claim.law });
    texts(&claim.lets).for_each(|(name, text)| page.field("where", &format!("{name} = {text}")));
    claim.when.iter().for_each(|when| page.field("when", when));
}

pub fn values(page: &mut Page, claim: &Claim, with_inputs: bool) {
    let Some(example) = &claim.counterexample else { return };
    let is_shown = |name: &str| {
        // A follow-up shows what it has taken from the other record.
        example.lines.iter().any(|line| match line.label.as_str() {
            SCENE => line.text.split('.').next() == Some(name),
            label => label == RECORD && (name == "other" || line.text.split(' ').next() == Some(name)),
        })
    };
    let inputs = example.inputs.iter().filter(|(name, _)| !is_shown(name));
    let inputs: Vec<_> = inputs.map(|(name, value)| format!("{name} = {}", spoken(value))).collect();
    if with_inputs && !inputs.is_empty() {
        page.field("input", &inputs.join(", "));
    }
    example.lines.iter().for_each(|line| page.field(&line.label, &line.text));
}

pub fn relation(page: &mut Page, entry: &RelationEntry) {
    let claim = &entry.claim;
    let status = match entry.status {
        RelationStatus::Held => "held",
        RelationStatus::Violated => "violated",
        RelationStatus::Known => "known",
        RelationStatus::Undetermined => "undetermined",
    };
    let verdict =
        claim.counterexample.as_ref().map(|example| format!("  ({})", verdict_name(example.verdict)));
    page.gap();
    page.line(format!("{status}: {}{}", claim.name, verdict.unwrap_or_default()));
    page.line(format!("  --> {}:{}  {}", entry.file, entry.line, claim.id));
    law(page, claim);
    values(page, claim, true);
    if claim.trials.total() > 0 {
        page.field("trials", &counts(&claim.trials));
    }
    rates::show(page, claim);
    claim.reason.iter().for_each(|reason| page.whole_field("note", reason));
    page.lines_field("fix", claim.fix.as_deref().unwrap_or_default());
    if claim.by_clock {
        page.field("note", "the clock had a say in this result; `timeout` sets the limit");
    }
    match &entry.replay {
        Some(replay) => page.whole_field("replay", replay),
        None => claim
            .counterexample
            .iter()
            .flat_map(|own| &own.paste)
            .for_each(|own| page.whole_field("paste", own)),
    }
    if entry.status == RelationStatus::Violated && entry.replay.is_some() {
        page.whole_field("next", &format!("fix the code, or if the law is wrong: {}", dismissal(&claim.id)));
    }
}

/// What is wrong, in a line. The name of a law says what was expected.
pub fn broken(claim: &Claim) -> String {
    match claim.name.strip_prefix("it lets no ").and_then(|rest| rest.strip_suffix(" escape")) {
        Some(class) => format!("it lets {class} escape"),
        None if claim.trials.consistent > claim.trials.violations() => format!("{}, except here", claim.name),
        None => format!("expected, but not so: {}", claim.name),
    }
}

pub fn place(document: &Document, target: &str) -> String {
    let found = document.targets.iter().flatten().find(|entry| entry.id == target);
    found.map_or(target.to_owned(), |entry| format!("{}:{}  {target}", entry.file, entry.line))
}

/// The suspects that share one counterexample, the most telling first.
pub fn suspect(page: &mut Page, document: &Document, group: &[&CandidateEntry]) {
    let claim = &group[0].claim;
    page.gap();
    page.short(format!("suspect {}: {}", claim.id, broken(claim)));
    page.line(format!("  --> {}", place(document, &claim.target)));
    law(page, claim);
    values(page, claim, false);
    rates::show(page, claim);
    claim.reason.iter().for_each(|reason| page.field("why", reason));
    for other in &group[1..] {
        page.field("breaks too", &format!("{} ({})", other.claim.name, other.claim.id));
    }
    let paste = claim.counterexample.as_ref().and_then(|example| example.paste.as_ref());
    paste.iter().for_each(|paste| page.whole_field("paste", paste));
    page.whole_field("next", &format!("fix it, or if this is meant: {}", dismissal(&claim.id)));
}

pub fn dismissal(id: &str) -> String {
    format!("covary ignore {id} --why '...'")
}

pub fn suspect_line(page: &mut Page, entry: &CandidateEntry) {
    let lines = entry
        .claim
        .counterexample
        .iter()
        .flat_map(|example| &example.lines)
        .filter(|line| ["source", "follow-up", "and"].contains(&line.label.as_str()));
    let mut texts: Vec<_> = lines.map(|line| line.text.as_str()).collect();
    let all = || entry.claim.counterexample.iter().flat_map(|example| &example.lines);
    let expected =
        all().find(|line| line.label == "expected").filter(|_| all().all(|line| line.label != "observed"));
    let last = texts.pop().unwrap_or_default().to_owned()
        + &expected.map(|line| format!(", not {}", line.text)).unwrap_or_default();
    page.short(format!(
        "  {}  {}{}{last}",
        entry.claim.id,
        texts.join(", "),
        if texts.is_empty() { "" } else { ", but " }
    ));
}

pub fn suspect_groups(document: &Document) -> Vec<Vec<&CandidateEntry>> {
    let suspects: Vec<_> =
        document.candidates.iter().flatten().filter(|entry| entry.rank.is_some()).collect();
    suspects.chunk_by(|a, b| a.rank == b.rank).map(<[_]>::to_vec).collect()
}

/// One line, for while the command is still at work.
pub fn found(found: &Found) -> String {
    let mut page = Page::cut_at(FOUND_WIDTH);
    let on_input = |claim: &Claim| {
        let crash = claim.counterexample.as_ref().filter(|_| claim.law.starts_with("accepts("));
        if let Some(line) = crash.and_then(|example| example.lines.first()) {
            return line.text.clone();
        }
        let inputs = claim.counterexample.iter().flat_map(|example| &example.inputs);
        let inputs: Vec<_> = inputs.map(|(name, value)| format!("{name} = {}", spoken(value))).collect();
        format!(
            "{} breaks `{}`{}{}",
            claim.target,
            claim.law,
            if inputs.is_empty() { "" } else { " for " },
            inputs.join(", ")
        )
    };
    page.short(match found {
        Found::Violation(entry) => format!("found violation {}: {}", entry.claim.id, on_input(&entry.claim)),
        Found::Suspect(entry) => format!("found suspect {}: {}", entry.claim.id, on_input(&entry.claim)),
        Found::Survivor(entry) => {
            let side =
                |sign| entry.diff.lines().find_map(|line| line.strip_prefix(sign)).unwrap_or_default().trim();
            let change = match side('+') {
                "" | "pass" => "is removed".into(),
                new => format!("as `{new}`"),
            };
            format!("found survivor {}: {}:{}  `{}` {change}", entry.id, entry.file, entry.line, side('-'))
        }
    });
    page.finish()
}

/// The last line of a summary, which says where the HTML report is.
pub fn page_line(path: &str) -> String {
    let mut page = Page::default();
    page.line(format!("report     {path}"));
    page.finish()
}

pub fn note(message: &str) -> String {
    let mut page = Page::default();
    page.line(format!("note: {message}"));
    page.finish()
}

pub fn problem(problem: &Problem) -> String {
    let mut page = Page::default();
    page.line(format!("{}: {}", if problem.fatal { "error" } else { "warning" }, problem.message));
    let place = [problem.line, problem.column]
        .iter()
        .flatten()
        .fold(problem.file.clone(), |place, number| format!("{place}:{number}"));
    if !place.is_empty() {
        page.line(format!("  --> {place}"));
    }
    if let (Some((text, width)), Some(line), Some(column)) = (&problem.excerpt, problem.line, problem.column)
    {
        let byte = |place: usize| text.char_indices().nth(place).map_or(text.len(), |(at, _)| at);
        let fault = AnnotationKind::Primary.span(byte(column - 1)..byte(column - 1 + width));
        let excerpt =
            Group::with_level(Level::ERROR).element(Snippet::source(text).line_start(line).annotation(fault));
        Renderer::plain()
            .term_width(EXCERPT_WIDTH)
            .render(&[excerpt])
            .lines()
            .for_each(|line| page.line(format!(" {line}")));
    }
    problem.stderr.iter().flat_map(|text| text.lines()).for_each(|line| page.line(format!("   | {line}")));
    problem.help.iter().for_each(|help| page.line(format!("  help: {help}")));
    page.finish()
}
