//! Makes the instances without asking any black box, to learn early whether a table can hold them.

use std::fs::File;
use std::io;
use std::io::{BufWriter, Write};
use std::path::Path;

use covary_core::law::{Discard, Law};
use covary_core::records::{Admission, Augmenter};
use covary_core::value::{Call, Outcome};

use super::family;
use super::line::Line;
use crate::data::Record;

/// Writes a draft in which nothing has an answer.
pub fn write_draft(
    mut augmenter: Augmenter,
    laws: &[Law],
    records: impl Iterator<Item = Record>,
    path: &Path,
) -> io::Result<()> {
    let families: Vec<_> = laws.iter().map(family).collect();
    let mut out = BufWriter::new(File::create(path)?);
    let mut text = Vec::new();
    for parent in records {
        let results = augmenter.run(&[&parent.value], &mut |_: &Call| Outcome::Skipped);
        for instance in results.iter().flat_map(|(instances, _)| instances) {
            // What a transformation of the user's will make is not known yet, so the record stands in for it.
            let is_unknown =
                instance.inputs.is_empty() && matches!(instance.fate, Admission::Discarded(Discard::Capped));
            let inputs = if is_unknown { std::slice::from_ref(&parent.value) } else { &instance.inputs };
            let family = &families[instance.family];
            let law = &laws[instance.family].spec.law;
            for input in inputs {
                Line { input, parent: &parent, family, law, trial: Err("") }.write(&mut text);
                out.write_all(&text)?;
            }
        }
    }
    out.flush()
}
