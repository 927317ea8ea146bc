//! The commands, each of which makes a result document.

mod adequacy;
mod audit;
mod augment;
mod check;
mod crashes;
mod discover;
mod dispatch;
mod explain;
mod export;
mod gates;
mod memory;
mod mutate;
mod output;
mod refutation;
mod report;
mod staleness;
mod strictness;

pub use check::{relation_entry, shell_word};
pub use dispatch::{Outcome, dispatch, has_relations, note_faults};
pub use memory::Memory;
