//! Classifies, by family, responses that were recorded elsewhere.

use std::collections::BTreeMap;
use std::path::Path;

use covary_core::names::did_you_mean;
use covary_core::records::{Expectation, FamilyEntry, classify};
use covary_core::value::Value;
use covary_core::value::place::Place;
use covary_language::{Error, Event, Events, Exit, Section};
use unicode_normalization::UnicodeNormalization;

use crate::boxes::Faults;
use crate::data;
use crate::data::{Column, Fault, Layout, Record};

const COLUMNS: [(&str, Column); 4] = [
    ("family", Column::Text),
    ("expect", Column::Text),
    ("source", Column::Mixed),
    ("follow_up", Column::Mixed),
];
/// Violating lines that are listed for one family.
const MAX_LINES: usize = 20;
const MAX_FAMILIES: usize = 100_000;

/// Numbers that differ by no more than `tolerance` are equal.
pub fn audit(path: &Path, layout: Layout, tolerance: Option<f64>, events: &Events) -> Result<(), Error> {
    let file = path.display().to_string();
    let columns = COLUMNS.map(|(name, kind)| (name.into(), kind));
    let layout = Layout { columns: columns.into(), ..layout };
    let rows = data::read(path, &layout).unwrap_or_else(|fault| Box::new([Err(fault)].into_iter()));
    let mut faults = Faults::of(&file);
    let mut places = BTreeMap::new();
    let mut families = Vec::new();
    for row in rows {
        let (line, (name, expected, source, follow_up)) =
            match row.and_then(|row| Ok((row.line, read(&row)?))) {
                Ok(row) => row,
                Err(fault) => {
                    faults.note(fault);
                    continue;
                }
            };
        let place = *places.entry(name).or_insert_with_key(|name| {
            families.push(FamilyEntry {
                name: name.clone(),
                expect: Some(expected.name().into()),
                file: Some(file.clone()),
                ..FamilyEntry::default()
            });
            families.len() - 1
        });
        if place == MAX_FAMILIES {
            return Err(Error::usage(
                format!("{file} has more than the limit of {MAX_FAMILIES} families"),
                None,
            ));
        }
        let family = &mut families[place];
        let verdict = classify(expected, &source, &follow_up, tolerance);
        if family.expect.as_deref() != Some(expected.name()) {
            let is_directed = expected != Expectation::Invariant
                && !matches!(family.expect.as_deref(), Some("invariant" | "mixed"));
            family.expect = Some(if is_directed { "directional" } else { "mixed" }.into());
        }
        family.trials.add(verdict);
        family.lines.extend((verdict.violates() && family.lines.len() < MAX_LINES).then_some(line));
    }
    let problems = faults.problems();
    let has_faults = !problems.is_empty();
    events.problems(problems);
    let is_decided = families.iter().any(|family| family.trials.total() > family.trials.undetermined);
    if families.iter().any(|family| family.trials.violations() > 0) {
        events.send(Event::Verdict(Exit::Violated));
    }
    if !families.is_empty() {
        events.result(Section::Families(families));
    }
    if !is_decided && !has_faults {
        return Err(Error::inconclusive(
            format!("{file} has no pair of responses that can be compared"),
            None,
        ));
    }
    Ok(())
}

fn read(row: &Record) -> Result<(String, Expectation, Value, Value), Fault> {
    let bad = |message: String, help: Option<String>| Fault { line: Some(row.line), message, help };
    let [family, expect, source, follow_up] =
        COLUMNS.map(|(name, _)| Place(vec![Value::str(name)]).get(&row.value));
    let text = |cell: Option<&Value>, name: &str| {
        let spelled = cell.filter(|cell| **cell != Value::None).map(|cell| match cell.as_str() {
            Some(text) => text.trim().nfc().collect(),
            None => covary_files::json::text(cell),
        });
        spelled.filter(|text| !text.is_empty()).ok_or_else(|| bad(format!("this row has no `{name}`"), None))
    };
    let family = text(family, "family")?;
    let expect = text(expect, "expect")?;
    let expected = Expectation::ALL
        .into_iter()
        .find(|known| known.name().eq_ignore_ascii_case(&expect))
        .ok_or_else(|| {
            let help = did_you_mean(&expect, Expectation::ALL.map(Expectation::name));
            bad(format!("`expect` is `{expect}`, and must be invariant, increase or decrease"), help)
        })?;
    if source.is_none() && follow_up.is_none() {
        return Err(bad("this row has neither `source` nor `follow_up`".into(), None));
    }
    let is_code = |text: &str| {
        text.strip_prefix('0').is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
    };
    // A number may have been recorded as text, on one side or where only numbers make sense.
    let side = |own: Option<&Value>, other: Option<&Value>| {
        let wants_number =
            expected != Expectation::Invariant || other.is_some_and(|other| other.as_f64().is_some());
        let number = own
            .and_then(Value::as_str)
            .filter(|_| wants_number)
            .map(str::trim)
            .filter(|text| !is_code(text))
            .and_then(|text| text.parse().ok());
        number.map(Value::Float).or(own.cloned()).unwrap_or(Value::None)
    };
    Ok((family, expected, side(source, follow_up), side(follow_up, source)))
}
