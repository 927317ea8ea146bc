//! Reads saved results, and makes one of several.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use covary_core::document::shard::Internal;
use covary_core::document::{Document, Problem, VERSION};
use covary_core::mutation::Scores;
use covary_core::shard::merge;
use covary_files::{STORE_FOLDER, Store, TextFile};
use covary_guard::secrets;
use covary_language::Error;

const MAX_BYTES: u64 = 1 << 30;
const COMMANDS: [&str; 9] =
    ["run", "discover", "check", "try", "diff", "mutate", "adequacy", "augment", "scan"];

/// Where a result is kept in `.covary/`.
pub fn name(document: &Document) -> String {
    match &document.shard {
        Some(shard) => format!("shards/{}-{}-of-{}.json", document.command, shard.index, shard.count),
        None => format!("{}.json", document.command),
    }
}

/// Every result passes through here before it is shown or saved.
pub fn without_secrets(document: Document) -> Document {
    let mut json = serde_json::json!(document);
    if !secrets::hide_in_json(&mut json) {
        return document;
    }
    let mut hidden: Document = serde_json::from_value(json).unwrap_or_else(|_| {
        let problem = Problem::new("", "the result is withheld, since a secret could not be taken out of it");
        Document {
            version: VERSION,
            command: document.command,
            problems: vec![problem],
            ..Document::default()
        }
    });
    if let Some((hidden, shown)) = hidden.mutation.as_mut().zip(document.mutation) {
        hidden.reused = shown.reused;
    }
    hidden
}

/// Each command's last, in the project's `.covary/`.
#[derive(Default)]
pub struct Latest {
    /// The newest first.
    pub documents: Vec<Document>,
    /// One for each that is there but cannot be read.
    pub damaged: Vec<Problem>,
}

pub fn latest(folder: &Path) -> Latest {
    let store = Store::new(folder);
    let mut commands = COMMANDS;
    commands.sort_by_key(|command| std::cmp::Reverse(store.modified(&format!("{command}.json"))));
    let mut latest = Latest::default();
    for command in commands {
        let name = format!("{STORE_FOLDER}/{command}.json");
        let path = folder.join(&name);
        if path.symlink_metadata().is_err() {
            continue;
        }
        match parse(&path) {
            Ok(document) => latest.documents.push(document),
            Err(why) => {
                let help = format!("run `covary {command}` again, or delete the file");
                let problem = Problem::new(&name, format!("the saved result is damaged: {why}"));
                latest.damaged.push(problem.help(Some(help)));
            }
        }
    }
    latest
}

pub fn read(path: &Path, help: &str) -> Result<Document, Error> {
    parse(path).map_err(|why| vec![Problem::new(&path.to_string_lossy(), why).help(Some(help.into()))].into())
}

fn parse(path: &Path) -> Result<Document, String> {
    let text = TextFile::read_up_to(path, MAX_BYTES)?.text;
    let document: Document =
        serde_json::from_str(&text).map_err(|error| format!("this is not a result of Covary's: {error}"))?;
    if document.version != VERSION {
        return Err(format!("this Covary reads version {VERSION} of the result format"));
    }
    Ok(document)
}

/// One document for each file that is whole, and for each command's shards, with what those said beside it.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<(Document, Option<Internal>)>, Error> {
    let mut whole = Vec::new();
    let mut shards = BTreeMap::<String, Vec<_>>::new();
    for path in paths {
        let document = read(path, "a result is what --json prints, or a file in .covary/")?;
        match document.shard {
            Some(_) => shards
                .entry(document.command.clone())
                .or_default()
                .push((path.display().to_string(), document)),
            None => whole.push((document, None)),
        }
    }
    if let Some((own, _)) = whole.iter().find(|(own, _)| shards.contains_key(&own.command)) {
        return Err(Error::usage(
            format!("a whole result of `{}` cannot be merged with its shards", own.command),
            None,
        ));
    }
    for parts in shards.into_values() {
        let (document, internal) = merge(parts).map_err(|why| Error::usage(why, None))?;
        whole.push((document, Some(internal)));
    }
    Ok(whole)
}

/// Entries of `newer` take the place of those with their ids.
fn unite<T>(older: Option<Vec<T>>, newer: Option<Vec<T>>, id: fn(&T) -> &str) -> Option<Vec<T>> {
    let (mut all, newer) = match (older, newer) {
        (Some(older), Some(newer)) => (older, newer),
        (older, newer) => return newer.or(older),
    };
    let places: HashMap<String, usize> = all.iter().map(|entry| id(entry).to_owned()).zip(0..).collect();
    for entry in newer {
        match places.get(id(&entry)) {
            Some(place) => all[*place] = entry,
            None => all.push(entry),
        }
    }
    Some(all)
}

/// Each section is the newer one's, if that has it.
pub fn overlay(older: Document, newer: Document) -> Document {
    let is_partly_older = (older.targets.is_some() && newer.targets.is_none())
        || (older.mutants.is_some() && newer.mutants.is_none());
    let mut problems = newer.problems;
    problems.extend(
        older.problems.into_iter().filter(|old| !old.fatal && !problems.contains(old)).collect::<Vec<_>>(),
    );
    Document {
        command: "report".into(),
        simulated: older.simulated || newer.simulated,
        targets: newer.targets.or(older.targets),
        candidates: newer.candidates.or(older.candidates),
        relations: newer.relations.or(older.relations),
        model: newer.model.or(older.model),
        mutants: newer.mutants.or(older.mutants),
        mutation: newer.mutation.or(older.mutation),
        differences: newer.differences.or(older.differences),
        comparison: newer.comparison.or(older.comparison),
        adequacy: newer.adequacy.or(older.adequacy),
        suite: newer.suite.or(older.suite),
        study: newer.study.or(older.study),
        families: newer.families.or(older.families),
        augmentation: newer.augmentation.or(older.augmentation),
        export: None,
        pending: newer.pending.or(older.pending.filter(|_| is_partly_older)),
        calls: older.calls.into_iter().chain(newer.calls).collect(),
        // Where the two differ, the older digest is the one that shows a part to be out of date.
        sources: newer.sources.into_iter().chain(older.sources).collect(),
        problems,
        ..newer
    }
}

/// Like [`overlay`], but it keeps the older entries that the newer result does not have.
pub fn combine(mut older: Document, mut newer: Document) -> Document {
    let ranks = older.candidates.iter().flatten().filter_map(|entry| entry.rank).max().unwrap_or(0);
    newer
        .candidates
        .iter_mut()
        .flatten()
        .for_each(|entry| entry.rank = entry.rank.map(|rank| rank.saturating_add(ranks)));
    newer.candidates = unite(older.candidates.take(), newer.candidates, |entry| &entry.claim.id);
    newer
        .candidates
        .iter_mut()
        .for_each(|entries| entries.sort_by_key(|entry| (entry.rank.is_none(), entry.rank)));
    newer.targets = unite(older.targets.take(), newer.targets, |entry| &entry.id);
    newer.relations = unite(older.relations.take(), newer.relations, |entry| &entry.claim.id);
    newer.mutants = unite(older.mutants.take(), newer.mutants, |entry| &entry.id);
    newer.families = unite(older.families.take(), newer.families, |entry| &entry.name);
    newer
        .problems
        .extend(older.problems.drain(..).filter(|old| !newer.problems.contains(old)).collect::<Vec<_>>());
    let mut all = overlay(older, newer);
    all.mutation
        .iter_mut()
        .zip(&all.mutants)
        .for_each(|(mutation, entries)| mutation.scores = Scores::of(entries));
    all
}
