//! The `[[equivalent]]` entries of a relation file: mutants that a person has found to change nothing.

use covary_core::document::Problem;
use covary_files::toml::{Field, Read};

const KEYS: [&str; 2] = ["id", "reason"];

pub struct Equivalent {
    pub id: String,
    pub reason: String,
    /// Points at the id.
    pub place: Problem,
}

pub fn read(entries: &Field) -> Vec<Read<Equivalent>> {
    let one = |(span, fields): (std::ops::Range<usize>, Vec<Field>)| {
        let find = |keys: &[&str]| fields.iter().find(|field| keys.contains(&field.key));
        if let Some(unknown) = fields.iter().find(|field| !KEYS.contains(&field.key) && field.key != "mutant")
        {
            return Err(unknown.unknown_key(&KEYS));
        }
        let lacks =
            |what: &str| Box::new(entries.source.problem(format!("this entry needs {what}"), span.clone()));
        let id = find(&["id", "mutant"]).ok_or_else(|| lacks("the `id` of a mutant"))?;
        let reason = find(&["reason"])
            .map(Field::text)
            .transpose()?
            .map(str::trim)
            .filter(|reason| !reason.is_empty());
        Ok(Equivalent {
            id: id.text()?.trim().to_lowercase(),
            reason: reason.ok_or_else(|| lacks("a `reason` why the mutant changes nothing"))?.into(),
            place: *id.error(""),
        })
    };
    entries.tables().map_or_else(|problem| vec![Err(problem)], |tables| tables.into_iter().map(one).collect())
}
