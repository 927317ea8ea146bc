//! Finds the methods most like a given one: the cosine of TF-IDF vectors over the words in their source.

use std::collections::BTreeMap;

use covary_core::catalog::TargetId;
use covary_core::names::words;

use super::repository::Repository;

/// How many times a word of a method's name counts.
const NAME_WEIGHT: f64 = 4.0;
const MAX_LINES: usize = 200;
/// Below this, two methods share little more than the language's keywords.
const LEAST: f64 = 0.05;

#[derive(Default)]
pub struct Index {
    /// The unit vector of each method, and the same turned round.
    vectors: BTreeMap<TargetId, Vec<(String, f64)>>,
    postings: BTreeMap<String, Vec<(TargetId, f64)>>,
}

impl Index {
    pub fn new(repository: &Repository) -> Self {
        let ids = repository
            .units
            .iter()
            .flat_map(|unit| &unit.targets)
            .filter(|id| !repository.target(**id).implicit);
        let count = |id: &TargetId| {
            let mut counts: BTreeMap<String, f64> = BTreeMap::new();
            for (text, weight) in
                [(repository.target(*id).name(), NAME_WEIGHT), (&repository.source(*id, MAX_LINES), 1.0)]
            {
                terms(text).for_each(|term| *counts.entry(term).or_default() += weight);
            }
            (*id, counts)
        };
        let counted: Vec<_> = ids.map(count).collect();
        let mut users: BTreeMap<&String, f64> = BTreeMap::new();
        counted
            .iter()
            .flat_map(|(_, counts)| counts.keys())
            .for_each(|term| *users.entry(term).or_default() += 1.0);
        let mut index = Self::default();
        for (id, counts) in &counted {
            let weigh = |(term, count): (&String, &f64)| {
                (1.0 + count.ln()) * ((counted.len() as f64 + 1.0) / users[term]).ln()
            };
            let length = counts.iter().map(|entry| weigh(entry).powi(2)).sum::<f64>().sqrt();
            let vector: Vec<_> =
                counts.iter().map(|entry| (entry.0.clone(), weigh(entry) / length)).collect();
            vector.iter().for_each(|(term, weight)| {
                index.postings.entry(term.clone()).or_default().push((*id, *weight))
            });
            index.vectors.insert(*id, vector);
        }
        index
    }

    /// Other methods with their similarity from 0 to 1, the most similar first.
    pub fn similar(&self, id: TargetId) -> Vec<(TargetId, f64)> {
        let mut scores: BTreeMap<TargetId, f64> = BTreeMap::new();
        for (term, own) in self.vectors.get(&id).into_iter().flatten() {
            self.postings[term]
                .iter()
                .for_each(|(other, weight)| *scores.entry(*other).or_default() += own * weight);
        }
        let mut found: Vec<_> =
            scores.into_iter().filter(|(other, score)| *other != id && *score >= LEAST).collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found
    }
}

/// Words, with identifiers split and plurals folded.
pub fn terms(text: &str) -> impl Iterator<Item = String> + use<> {
    let is_word = |word: &String| word.len() > 1 && !word.starts_with(|letter: char| letter.is_ascii_digit());
    words(text).into_iter().filter(is_word).map(|word| match word.strip_suffix('s') {
        Some(stem) if stem.len() > 2 => stem.to_owned(),
        _ => word,
    })
}
