//! Black boxes: what their fields do, and the families of `audit` and `augment`. No verdict is folded into another.

use covary_core::document::{Document, TargetEntry};
use covary_core::law::Verdict;
use covary_core::names::count;
use covary_core::records::{Effect, FamilyEntry, FieldEntry};

use crate::blocks::verdict_name;
use crate::page::Page;

/// These have a column even if no trial had them.
const ALWAYS: [Verdict; 5] = [
    Verdict::Consistent,
    Verdict::FalseInvariance,
    Verdict::FalseSensitivity,
    Verdict::WrongDirection,
    Verdict::Undetermined,
];
const MAX_NAME: usize = 60;
const LINES_SHOWN: usize = 8;

pub fn fields(page: &mut Page, target: &TargetEntry) {
    let named = |effect: Effect| {
        let own = target.fields.iter().filter(|entry| entry.effect == effect);
        own.map(|entry| entry.field.as_str()).collect::<Vec<_>>().join(", ")
    };
    let says = |entry: &FieldEntry| {
        let verb = match entry.effect {
            Effect::Raises => "raises",
            Effect::Lowers => "lowers",
            Effect::AddsTo => "adds to",
            Effect::TakesFrom => "takes from",
            Effect::Reorders => "reorders",
            Effect::Moves => "moves",
            Effect::Ignored | Effect::Unknown => return None,
        };
        let value = entry.value.as_ref().map(|value| format!("{value} ")).unwrap_or_default();
        Some(format!("{value}{verb} {}", entry.part.as_deref().unwrap_or("the answer")))
    };
    let of_field = |entries: &[FieldEntry]| {
        (entries[0].field.clone(), entries.iter().filter_map(says).collect::<Vec<_>>().join(", "))
    };
    let rest = [(Effect::Ignored, "(ignored)"), (Effect::Unknown, "(too few trials)")];
    let rows = target.fields.chunk_by(|a, b| a.field == b.field).map(of_field);
    let rows = rows.chain(rest.map(|(effect, label)| (label.to_owned(), named(effect))));
    let rows: Vec<_> = rows.filter(|(_, text)| !text.is_empty()).collect();
    if !rows.is_empty() {
        page.gap();
        page.line(format!("What moves {}:", target.id));
    }
    let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0).min(MAX_NAME);
    rows.iter().for_each(|(label, text)| page.short(format!("  {label:width$}  {text}")));
}

pub fn calls(page: &mut Page, document: &Document) {
    let calls: Vec<_> = document.calls.iter().map(|(name, calls)| format!("{calls} of {name}")).collect();
    if !calls.is_empty() {
        page.line(format!("calls      {}.", calls.join(", ")));
    }
}

pub fn report(page: &mut Page, document: &Document, families: &[FamilyEntry]) {
    let has = |verdict| {
        families
            .iter()
            .any(|family| family.trials.by_verdict().iter().any(|own| own.0 == verdict && own.1 > 0))
    };
    let shown = |(verdict, _): &(Verdict, usize)| ALWAYS.contains(verdict) || has(*verdict);
    let places: Vec<usize> = (0..7).filter(|place| shown(&families[0].trials.by_verdict()[*place])).collect();
    let expectation = |family: &FamilyEntry| {
        let kind = family.harvest.as_ref().map(|harvest| format!("{:?}", harvest.kind).to_lowercase());
        family.expect.clone().or(kind).unwrap_or_default()
    };
    let header = places.iter().map(|place| verdict_name(families[0].trials.by_verdict()[*place].0));
    let row = |family: &FamilyEntry| {
        let counts = places.iter().map(|place| family.trials.by_verdict()[*place].1.to_string());
        [family.name.clone(), expectation(family)].into_iter().chain(counts).collect()
    };
    table(page, 2, ["family", "expects"].into_iter().chain(header), families.iter().map(row));
    page.gap();
    for family in families.iter().filter(|family| !family.lines.is_empty()) {
        let lines: Vec<_> = family.lines.iter().take(LINES_SHOWN).map(usize::to_string).collect();
        let more = if family.trials.violations() > lines.len() { ", …" } else { "" };
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        page.short(format!("violated: {}, on {noun} {}{more}", family.name, lines.join(", ")));
    }
    let Some(run) = &document.augmentation else { return };
    let harvests = || families.iter().filter_map(|family| Some((&family.name, family.harvest.as_ref()?)));
    let rows = harvests().map(|(name, own)| {
        let counts =
            [own.admitted, own.rejected, own.duplicates, own.discarded, own.diversity].map(|n| n.to_string());
        let share = own.share.map_or("-".into(), |share| format!("{:.3}", (share * 1000.0).floor() / 1000.0));
        [name.clone()].into_iter().chain(counts).chain([share]).collect()
    });
    table(
        page,
        1,
        ["family", "admitted", "rejected", "duplicates", "discarded", "diversity", "yield"].into_iter(),
        rows,
    );
    page.gap();
    page.line(format!("records    {} of {}.", run.records, run.target));
    if let Some((out, rejected)) = run.out.as_ref().zip(run.rejected.as_ref()) {
        page.line(format!(
            "admitted   {} in {out}.",
            count(harvests().map(|(_, own)| own.admitted).sum(), "instance")
        ));
        page.line(format!(
            "rejected   {} in {rejected}.",
            count(harvests().map(|(_, own)| own.rejected).sum(), "instance")
        ));
    }
    if let Some((file, number)) = &run.unconfirmed {
        page.line(format!("           {number} of those break an assumed relation, and are in {file} with their parents' labels."));
    }
    calls(page, document);
}

/// The first `texts` columns are set to the left, and the numbers after them to the right.
fn table<'a>(
    page: &mut Page,
    texts: usize,
    header: impl Iterator<Item = &'a str>,
    rows: impl Iterator<Item = Vec<String>>,
) {
    let rows: Vec<Vec<String>> = [header.map(str::to_owned).collect()].into_iter().chain(rows).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(MAX_NAME);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    for row in &rows {
        let cell = |(column, (text, width)): (usize, (&String, &usize))| {
            if column < texts { format!("{text:width$}") } else { format!("{text:>width$}") }
        };
        page.line(row.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  "));
    }
}
