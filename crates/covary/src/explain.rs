//! Shows an entry of an earlier result.

use std::collections::BTreeSet;
use std::path::Path;

use covary_core::document::{Document, Problem};
use covary_core::mutation::MutantEntry;
use covary_core::names::did_you_mean;
use covary_engine::results::{Latest, latest};
use covary_engine::{changed_files, lineage_name, locate};
use covary_files::Store;
use covary_language::{Error, Exit};

use crate::languages;
use crate::output::{print, print_json, width};
use crate::terminal::report;

/// Runs the deep search in a project, with a seed, for the mutant that has this id.
pub type SearchFurther<'a> = &'a dyn Fn(&Path, u64, &str) -> Document;

pub fn explain(
    id: Option<&str>,
    path: &Path,
    json: bool,
    search_further: SearchFurther,
) -> Result<Exit, Error> {
    // `covary explain PATH` lists the suspects of that project.
    let (id, path) = match id {
        Some(folder) if path == Path::new(".") && Path::new(folder).exists() => (None, Path::new(folder)),
        _ => (id, path),
    };
    let folder = locate(path, &languages::all())?.0;
    let store = Store::new(&folder);
    let Latest { mut documents, damaged } = latest(&folder);
    documents.retain(|document| document.command != "scan");
    // What cannot be found may be in a result that cannot be read.
    let not_found = |error: Error| if damaged.is_empty() { error } else { damaged.clone().into() };
    let no_results = || {
        not_found(Error::usage(
            "there is no saved result to explain",
            Some("run `covary run` first, or name the project's folder after the id".into()),
        ))
    };
    let compare_with_source = |document: &mut Document| {
        damaged.iter().for_each(|problem| report(&Problem { fatal: false, ..problem.clone() }));
        document.changed = changed_files(document, &folder);
        document.sources.clear();
    };

    let Some(wanted) = id else {
        let mut document =
            documents.into_iter().find(|document| document.candidates.is_some()).ok_or_else(no_results)?;
        compare_with_source(&mut document);
        return Ok(if json {
            document.candidates.iter_mut().for_each(|entries| entries.retain(|entry| entry.rank.is_some()));
            print_json(&Document {
                targets: None,
                relations: None,
                model: None,
                adequacy: None,
                mutants: None,
                mutation: None,
                ..document
            })
        } else {
            print(&covary_report::list_suspects(&document, width()))
        });
    };
    if documents.is_empty() {
        return Err(no_results());
    }
    let id = &whole_id(wanted, &documents).map_err(not_found)?;
    let mut document =
        documents.into_iter().find(|document| ids(document).contains(id)).ok_or_else(no_results)?;
    compare_with_source(&mut document);
    let is_open = |entry: &&mut MutantEntry| entry.id == *id && entry.searched_briefly;
    if let Some(entry) =
        document.mutants.iter_mut().flatten().find(is_open).filter(|_| document.changed.is_empty())
    {
        let Document { mutants, problems, .. } = search_further(&folder, document.seed, id);
        if let Some(found) = mutants.and_then(|mut all| all.pop()) {
            entry.searched_briefly = found.distinguishing_input.is_none() && !problems.is_empty();
            (entry.distinguishing_input, entry.suspect) = (found.distinguishing_input, found.suspect);
        }
        problems.into_iter().for_each(|problem| report(&Problem { fatal: false, ..problem }));
    }
    let kept = || store.load::<Document>(&lineage_name(id));
    let lineage = Some(document.lineage(id))
        .filter(|lineage| lineage.model.is_some())
        .or_else(kept)
        .unwrap_or_default();
    if !json {
        return Ok(print(&covary_report::explain(&document, id, &lineage).ok_or_else(no_results)?));
    }
    document.relations.iter_mut().for_each(|entries| entries.retain(|entry| entry.claim.id == *id));
    document.mutants.iter_mut().for_each(|entries| entries.retain(|entry| entry.id == *id));
    document.differences.iter_mut().for_each(|entries| entries.retain(|entry| entry.id == *id));
    document
        .candidates
        .iter_mut()
        .for_each(|entries| entries.retain(|entry| entry.claim.id == *id && entry.proposed.is_none()));
    for entry in lineage.candidates.into_iter().flatten() {
        document.candidates.get_or_insert_default().push(entry);
    }
    Ok(print_json(&Document {
        targets: None,
        mutation: None,
        adequacy: None,
        suite: None,
        study: None,
        problems: vec![],
        model: lineage.model,
        ..document
    }))
}

fn ids(document: &Document) -> Vec<String> {
    let relations = document.relations.iter().flatten().map(|entry| entry.claim.id.clone());
    relations
        .chain(document.candidates.iter().flatten().map(|entry| entry.claim.id.clone()))
        .chain(document.mutants.iter().flatten().map(|entry| entry.id.clone()))
        .chain(document.differences.iter().flatten().map(|entry| entry.id.clone()))
        .collect()
}

/// The one id of these results that starts so.
pub fn whole_id(start: &str, documents: &[Document]) -> Result<String, Error> {
    let known: BTreeSet<String> = documents.iter().flat_map(ids).collect();
    match known.iter().filter(|id| id.starts_with(start)).collect::<Vec<_>>()[..] {
        [id] => Ok(id.clone()),
        [] => Err(Error::usage(
            format!("no saved result has the id `{start}`"),
            did_you_mean(start, known.iter().map(String::as_str)),
        )),
        [first, second, ..] => {
            Err(Error::usage(format!("several ids start with `{start}`, such as {first} and {second}"), None))
        }
    }
}
