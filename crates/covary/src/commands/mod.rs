//! The commands, each of which makes a result document.

mod adequacy;
mod check;
mod discover;
mod dispatch;
mod explain;
mod mutate;

pub use check::relation_entry;
pub use dispatch::{Outcome, dispatch};
