//! Dismisses findings of earlier results for good.

use std::collections::BTreeSet;
use std::path::Path;

use covary_core::document::{CandidateEntry, CandidateStatus, Document, Problem, same_fault_as};
use covary_core::mutation::{Fate, Scores, Status};
use covary_engine::results::{latest, name};
use covary_engine::{Ignoring, locate};
use covary_files::{RELATIONS_FOLDER, Store};
use covary_language::{Error, Exit};

use crate::explain::whole_id;
use crate::languages;
use crate::output::print;

/// Writes to the relation files, and gives the ids that it has dealt with and what went wrong.
pub type Write<'a> = &'a dyn Fn(Ignoring) -> (BTreeSet<String>, Vec<Problem>);

pub fn ignore(ids: &[String], why: &str, path: &Path, write: Write) -> Result<Exit, Error> {
    if why.trim().is_empty() {
        return Err(Error::usage("--why needs a reason", None));
    }
    let folder = locate(path, &languages::all())?.0;
    let documents = latest(&folder).documents;
    let mut ignoring = Ignoring { why: why.trim().into(), ..Ignoring::default() };
    let ids = ids.iter().map(|start| whole_id(start, &documents)).collect::<Result<BTreeSet<_>, _>>()?;
    let done = ids.iter().map(|id| add(id, &documents, &mut ignoring)).collect::<Result<Vec<_>, _>>()?;

    let (written, mut problems) = write(ignoring);
    let store = Store::new(&folder);
    for mut document in documents {
        if forget(&mut document, &written, why) {
            store.save(&name(&document), &document).map_err(Error::because)?;
        }
    }
    let mut lines = String::new();
    for (id, what) in ids.iter().zip(done) {
        if written.contains(id) {
            lines += &format!("{id}  {what}\n");
        } else if problems.is_empty() {
            problems.push(Problem::new("", format!("the code or the relation of `{id}` is no longer there")));
        }
    }
    if !lines.is_empty() {
        print(&format!("{lines}Commit {RELATIONS_FOLDER}/ to keep that.\n"));
    }
    if problems.is_empty() { Ok(Exit::Done) } else { Err(problems.into()) }
}

/// Says what will become of it.
fn add(id: &str, documents: &[Document], ignoring: &mut Ignoring) -> Result<&'static str, Error> {
    let relations =
        documents.iter().filter(|own| own.command != "try").flat_map(|own| own.relations.iter().flatten());
    let candidates = || documents.iter().flat_map(|own| own.candidates.iter().flatten());
    let mut mutants = documents.iter().flat_map(|own| own.mutants.iter().flatten());
    if let Some(entry) = { relations }.find(|own| own.claim.id == id) {
        ignoring.relations.push(entry.claim.clone());
        Ok("the relation is retired")
    } else if candidates().any(|own| own.claim.id == id) {
        // Those that show the same fault would take its place.
        let is_meant =
            |own: &&CandidateEntry| own.claim.id == id || own.claim.reason == Some(same_fault_as(id));
        ignoring.suspects.extend(candidates().filter(is_meant).map(|own| own.claim.clone()));
        Ok("the suspect is dismissed")
    } else if let Some(entry) = mutants.find(|own| own.id == id) {
        if entry.tests.iter().chain(&entry.relations).any(|fate| fate.status.is_detected()) {
            return Err(Error::usage(
                format!("the mutant `{id}` is detected, so it is not equivalent"),
                None,
            ));
        }
        ignoring.mutants.push(entry.clone());
        Ok("the mutant is recorded as equivalent")
    } else {
        Err(Error::usage(
            format!("`{id}` is no suspect, saved relation or mutant, so it cannot be ignored"),
            None,
        ))
    }
}

/// Brings a saved result into step, so that `explain` and `report` agree with the next run. It says whether any changed.
fn forget(document: &mut Document, ids: &BTreeSet<String>, why: &str) -> bool {
    let mut has_changed = false;
    for entry in document.candidates.iter_mut().flatten().filter(|own| ids.contains(&own.claim.id)) {
        (entry.status, entry.rank, entry.evidence) = (CandidateStatus::Rejected, None, None);
        entry.claim.reason = Some(format!("it is ignored: {why}"));
        has_changed = true;
    }
    for entries in document.relations.iter_mut() {
        has_changed |= entries.extract_if(.., |own| ids.contains(&own.claim.id)).count() > 0;
    }
    for entry in document.mutants.iter_mut().flatten() {
        if ids.contains(&entry.id) {
            entry
                .tests
                .iter_mut()
                .chain(&mut entry.relations)
                .for_each(|fate| *fate = Fate::because(Status::Equivalent, why));
            (entry.diagnosis, entry.distinguishing_input, entry.searched_briefly) = (None, None, false);
            has_changed = true;
        } else if entry.suspect.take_if(|suspect| ids.contains(suspect)).is_some() {
            entry.searched_briefly = true;
            has_changed = true;
        }
    }
    if let Some((mutation, entries)) = document.mutation.as_mut().zip(document.mutants.as_ref()) {
        mutation.scores = Scores::of(entries);
    }
    has_changed
}
