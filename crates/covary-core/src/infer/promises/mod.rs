//! Laws that code promises, by its protocols, its base classes, its names or its docs. One failure makes a suspect.
//!
//! To add one, write a row in one of the tables, and a function that breaks it in the test of promises.

mod collections;
mod protocols;
mod purity;
mod row;
mod siblings;
mod signs;
mod statements;

use self::row::Promise;
use super::law_builder::LawBuilder;

fn rows() -> impl Iterator<Item = &'static Promise> {
    [protocols::TABLE, collections::TABLE, purity::TABLE, siblings::TABLE, statements::TABLE]
        .into_iter()
        .flatten()
}

/// It comes after the other families, since a row may promise one of their laws.
pub fn propose(builder: &LawBuilder) {
    rows().for_each(|row| row.propose(builder));
}

/// What a suspect is called for each row.
pub fn promise_names() -> Vec<&'static str> {
    rows().map(|row| row.name).collect()
}
