//! Splits a command's work into shards, and puts their results together again.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::document::rank_suspects;
use crate::document::shard::{Internal, Shard};
use crate::document::{Document, Finding, RelationEntry};
use crate::mutation::Scores;
use crate::names::short_id;

/// Which of the items, each an id and a weight, fall to shard `index` of `count`. They are lined up by their hashes and
/// cut into equal stretches, so an edit moves only the few that lie near a cut.
pub fn share(items: &[(&str, usize)], index: usize, count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_cached_key(|place| short_id(&[items[*place].0]));
    let total = items.iter().map(|(_, weight)| weight).sum::<usize>().max(1);
    let mut before = 0;
    order.retain(|place| {
        let middle = 2 * before + items[*place].1;
        before += items[*place].1;
        (middle * count / (2 * total)).min(count - 1) + 1 == index
    });
    order
}

fn shard(document: &Document) -> &Shard {
    document.shard.as_ref().expect("only shards are merged")
}

/// Each part is a shard's result, with the name of its file.
fn verify(parts: &[(String, Document)]) -> Result<(), String> {
    let (name, first) = &parts[0];
    let count = shard(first).count;
    let mut seen = BTreeMap::new();
    for (other, document) in parts {
        let own = shard(document);
        let common = &shard(first).internal.common;
        let differing = common.iter().find(|(key, digest)| own.internal.common.get(*key) != Some(digest));
        let differing =
            differing.map(|(key, _)| key.as_str()).or((document.seed != first.seed).then_some("seed"));
        if own.count != count || !(1..=count).contains(&own.index) {
            return Err(format!(
                "{other} is shard {}/{}, and {name} is one of {count}",
                own.index, own.count
            ));
        } else if let Some(what) = differing {
            return Err(format!("{name} and {other} are not of one run: they differ in their {what}"));
        } else if let Some(earlier) = seen.insert(own.index, other) {
            return Err(format!("shard {}/{count} is repeated: {earlier} and {other}", own.index));
        }
    }
    let missing: Vec<_> = (1..=count)
        .filter(|index| !seen.contains_key(index))
        .take(10)
        .map(|index| format!("{index}/{count}"))
        .collect();
    match &missing[..] {
        [] => Ok(()),
        [one] => Err(format!("shard {one} of `{}` is missing", first.command)),
        _ => Err(format!("shards of `{}` are missing: {}", first.command, missing.join(", "))),
    }
}

fn gathered<T>(parts: &mut [Document], section: fn(&mut Document) -> &mut Option<Vec<T>>) -> Option<Vec<T>> {
    parts.iter_mut().filter_map(|part| section(part).take()).reduce(|mut all, more| {
        all.extend(more);
        all
    })
}

/// The result of a single run, and what the shards had to say beside it. `parts` are all shards of one command.
pub fn merge(mut parts: Vec<(String, Document)>) -> Result<(Document, Internal), String> {
    verify(&parts)?;
    parts.sort_by_key(|(_, document)| shard(document).index);
    let mut parts: Vec<Document> = parts.into_iter().map(|(_, document)| document).collect();
    let mut internals = parts.iter_mut().filter_map(|part| part.shard.take()).map(|shard| shard.internal);
    let mut all = internals.next().unwrap_or_default();
    for own in internals {
        all.exit = [2, 1, 3, 0].into_iter().find(|code| [all.exit, own.exit].contains(code)).unwrap_or(3);
        all.places.extend(own.places);
        all.suspects.extend(own.suspects);
        all.pieces.extend(own.pieces);
        all.inputs.extend(own.inputs);
    }
    let place = |id: &String| all.places.get(id).copied();
    let mut targets = gathered(&mut parts, |part| &mut part.targets);
    targets.iter_mut().for_each(|entries| entries.sort_by_key(|entry| place(&entry.id)));
    let mut mutants = gathered(&mut parts, |part| &mut part.mutants);
    mutants.iter_mut().for_each(|entries| entries.sort_by_key(|entry| place(&entry.id)));
    let candidates = gathered(&mut parts, |part| &mut part.candidates).map(|entries| {
        let others = entries.into_iter().filter(|entry| entry.rank.is_none());
        let mut findings = std::mem::take(&mut all.suspects);
        findings.extend(others.map(Finding::new));
        findings.sort_by_key(|finding| place(&finding.entry.claim.target));
        rank_suspects(findings)
    });
    let mut relations = gathered(&mut parts, |part| &mut part.relations);
    relations.iter_mut().for_each(|entries| lay_out(&mut all, entries));
    let mut whole = Document {
        targets,
        candidates,
        relations,
        mutants,
        pending: None,
        problems: vec![],
        ..parts[0].clone()
    };
    for part in parts {
        part.pending.unwrap_or_default().add_to(&mut whole.pending);
        let problems = part.problems.into_iter().filter(|problem| !whole.problems.contains(problem));
        whole.problems.extend(problems.collect::<Vec<_>>());
        if let Some(own) = part.mutation {
            let tests = &mut whole.mutation.get_or_insert(own.clone()).unusable_tests;
            let new =
                own.unusable_tests.into_iter().filter(|new| tests.iter().all(|known| known.test != new.test));
            tests.extend(new.collect::<Vec<_>>());
        }
    }
    whole
        .mutation
        .iter_mut()
        .zip(&whole.mutants)
        .for_each(|(mutation, entries)| mutation.scores = Scores::of(entries));
    Ok((whole, all))
}

/// Orders the pieces as a single run does, and gives the new relations the lines that they then have.
fn lay_out(all: &mut Internal, relations: &mut [RelationEntry]) {
    let mut ends = HashMap::new();
    let mut described = BTreeSet::new();
    let mut moves = HashMap::new();
    for piece in &all.pieces {
        let start = ends.entry(piece.module.clone()).or_insert(piece.line);
        *start = piece.line.min(*start);
    }
    all.pieces.sort_by_key(|piece| all.places.get(&piece.from).copied());
    all.pieces.retain(|piece| piece.inputs.as_ref().is_none_or(|target| described.insert(target.clone())));
    all.pieces.sort_by_key(|piece| piece.relation.is_none());
    for piece in &mut all.pieces {
        if let Some(text) = piece.inputs.as_ref().and_then(|target| all.inputs.get(target)) {
            piece.text.clone_from(text);
        }
        let end: &mut usize = ends.entry(piece.module.clone()).or_default();
        moves.extend(piece.relation.clone().map(|id| (id, (piece.line, *end))));
        piece.line = *end;
        *end = end.saturating_add(piece.text.lines().count());
    }
    for entry in relations.iter_mut() {
        let (from, to) = moves.get(&entry.claim.id).copied().unwrap_or_default();
        entry.line = entry.line.saturating_sub(from).saturating_add(to);
    }
    relations.sort_by_cached_key(|entry| match moves.contains_key(&entry.claim.id) {
        true => (Some(entry.file.split('/').map(String::from).collect::<Vec<_>>()), entry.line),
        false => (None, all.places.get(&entry.claim.target).copied().unwrap_or_default()),
    });
}
