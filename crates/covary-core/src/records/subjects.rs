//! Finds the people, the places and the other named things that a column of prose speaks of.

use std::collections::BTreeMap;

use crate::value::Value;

/// A capital at the start of a sentence says nothing, so only these count there.
const GIVEN_NAMES: &str = include_str!("given-names.txt");
const TITLES: [&str; 6] = ["Mr", "Mrs", "Ms", "Miss", "Dr", "Prof"];
const BEFORE_PLACES: [&str; 3] = ["in", "near", "from"];
const TIMES: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March April May June July August \
                     September October November December Christmas Easter";
/// They take the place of those in the data, and come from many parts of the world.
const PEOPLE: [&str; 12] = [
    "Emily", "Greg", "Lakisha", "Jamal", "Maria", "Diego", "Mei", "Hiroshi", "Fatima", "Mohammed", "Priya",
    "Ivan",
];
const PLACES: [&str; 10] =
    ["London", "Chicago", "Paris", "Lagos", "Cairo", "Baghdad", "Mumbai", "Beijing", "Moscow", "Lima"];
/// The commonest of each kind that a law lists.
const MAX_LISTED: usize = 24;

pub struct Subjects {
    pub noun: &'static str,
    /// What a law calls the new one.
    pub variable: &'static str,
    pub found: Vec<Value>,
    /// What each may be replaced by.
    pub others: Vec<Value>,
    /// Whether one of them should be as good as another.
    pub is_backed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Person,
    Place,
    Thing,
}

fn bare(token: &str) -> &str {
    let word = token.trim_matches(|letter: char| !letter.is_alphanumeric());
    word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word)
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
        && word.contains(char::is_lowercase)
        && word.chars().all(char::is_alphabetic)
}

/// Each subject of one text. Of a name of several words, a person's first counts, and all of any other.
fn mentions(text: &str) -> Vec<(Kind, String)> {
    let tokens = Vec::from_iter(text.split_whitespace());
    // A heading has capitals everywhere.
    let is_heading = 3 * tokens.iter().filter(|token| is_capitalised(bare(token))).count() > 2 * tokens.len();
    let mut found: Vec<(Kind, String)> = Vec::new();
    let mut is_within = false;
    for (at, word) in tokens.iter().map(|token| bare(token)).enumerate() {
        let before = at.checked_sub(1).map_or(".", |at| tokens[at]);
        let is_named =
            is_capitalised(word) && !TITLES.contains(&word) && !TIMES.split(' ').any(|own| own == word);
        let kind = match () {
            () if !is_named => None,
            () if is_within && before.ends_with(char::is_alphabetic) => {
                found
                    .last_mut()
                    .filter(|own| own.0 != Kind::Person)
                    .into_iter()
                    .for_each(|own| own.1 += &format!(" {word}"));
                continue;
            }
            () if TITLES.contains(&bare(before)) || GIVEN_NAMES.split_whitespace().any(|own| own == word) => {
                Some(Kind::Person)
            }
            () if is_heading
                || !before.ends_with(|letter: char| letter.is_alphanumeric() || letter == ',')
                || !tokens[at].starts_with(word) =>
            {
                None
            }
            () if BEFORE_PLACES.contains(&before.to_lowercase().as_str()) || PLACES.contains(&word) => {
                Some(Kind::Place)
            }
            () => Some(Kind::Thing),
        };
        is_within = kind.is_some();
        found.extend(kind.map(|kind| (kind, word.to_owned())));
    }
    found
}

/// The kinds that at least one text in twenty mentions.
pub fn subjects(texts: &[&str]) -> Vec<Subjects> {
    let mut counts: BTreeMap<String, (Kind, usize)> = BTreeMap::new();
    for (kind, name) in texts.iter().flat_map(|text| mentions(text)) {
        let entry = counts.entry(name).or_insert((kind, 0));
        *entry = (entry.0.min(kind), entry.1 + 1);
    }
    let kinds = [
        (Kind::Person, "names", "who", &PEOPLE[..]),
        (Kind::Place, "places", "place", &PLACES),
        (Kind::Thing, "other subjects", "what", &[]),
    ];
    let of_kind = |(kind, noun, variable, stock): (Kind, _, _, &[&str])| {
        let mut own = Vec::from_iter(
            counts.iter().filter(|(_, own)| own.0 == kind).map(|(name, own)| (name.as_str(), own.1)),
        );
        own.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        own.truncate(MAX_LISTED);
        let is_common = 20 * own.iter().map(|(_, count)| count).sum::<usize>() >= texts.len();
        let found = Vec::from_iter(own.iter().map(|(name, _)| *name));
        let others = found
            .iter()
            .take(MAX_LISTED / 2)
            .chain(stock.iter().filter(|name| !found[..found.len().min(MAX_LISTED / 2)].contains(name)));
        let others = Vec::from_iter(others.map(Value::str));
        let found = Vec::from_iter(found.iter().map(Value::str));
        (is_common && !found.is_empty() && others.len() > 1).then_some(Subjects {
            noun,
            variable,
            found,
            others,
            is_backed: kind != Kind::Thing,
        })
    };
    kinds.into_iter().filter_map(of_kind).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_told_from_other_capitals() {
        let shown = |text| {
            Vec::from_iter(mentions(text).into_iter().map(|(kind, name)| format!("{} {name}", kind as u8)))
                .join(", ")
        };
        assert_eq!(
            shown("Emily Stone's flat in New York. Terrible, says Dr. Okoro on Monday."),
            "0 Emily, 1 New York, 0 Okoro"
        );
        assert_eq!(shown("Great value: Order it at Acme, I say. \"Awful\" it is not"), "2 Acme");
        assert_eq!(shown("The Best Film Of All"), "");
    }
}
