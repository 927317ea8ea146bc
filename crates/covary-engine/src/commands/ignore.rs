//! Writes down, in the relation files, what the user has dismissed.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::document::Problem;
use covary_core::document::shard::Piece;
use covary_files::TextFile;
use covary_language::{Error, Section};

use crate::project::Project;
use crate::relations::{self, Relation, dismissed_text, equivalent_text, ignore_line};

/// Each program takes what is its own.
pub fn ignore(project: &Project) -> Result<(), Error> {
    let (ignoring, catalog) = (&project.options.ignoring, project.catalog());
    let _turn = project.store.lock();
    let mut done = BTreeSet::new();
    for claim in &ignoring.relations {
        // Each edit moves the lines of the others.
        let saved = relations::load(project);
        if let Some(relation) = saved.relations.iter().find(|own| own.law.id() == claim.id) {
            retire(relation, project).map_err(|why| {
                vec![Problem { line: Some(relation.line), ..Problem::new(&relation.file, why) }]
            })?;
            done.insert(claim.id.clone());
        }
    }
    let saved = relations::load(project);
    let mut pieces = BTreeMap::new();
    for claim in &ignoring.suspects {
        if let Some(target) = catalog.targets.iter().find(|own| own.id == claim.target) {
            let text = dismissed_text(claim, &ignoring.why);
            pieces.insert(&claim.id, Piece { module: target.module.clone(), text, ..Piece::default() });
        }
    }
    for entry in ignoring.mutants.iter().filter(|own| catalog.modules.contains_key(&own.module)) {
        let is_there = saved.equivalents.iter().any(|own| own.id == entry.id);
        let text = if is_there { String::new() } else { equivalent_text(&entry.id, &ignoring.why) };
        pieces.insert(&entry.id, Piece { module: entry.module.clone(), text, ..Piece::default() });
    }
    let (.., problems) = relations::save(project, &saved, pieces.values().cloned().collect());
    if problems.is_empty() {
        done.extend(pieces.into_keys().cloned());
    }
    project.events.problems(problems);
    project.events.result(Section::Saved(done));
    Ok(())
}

/// It adds one line, so that all else in the file stays as it is.
fn retire(relation: &Relation, project: &Project) -> Result<(), String> {
    let path = project.folder.join(&relation.file);
    let mut file = TextFile::read(&path)?;
    let start: usize = file.text.split_inclusive('\n').take(relation.line - 1).map(str::len).sum();
    if !file.text[start..].trim_start().trim_start_matches(['"', '\'']).starts_with("law") {
        return Err("this relation is written inline; add `ignore = \"why\"` to it".into());
    }
    file.text.insert_str(start, &ignore_line(&project.options.ignoring.why));
    file.write(&path).map_err(|error| error.to_string())
}
