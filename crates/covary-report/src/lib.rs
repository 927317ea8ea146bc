//! Renders a result document for people. It reads nothing but the document.

mod blocks;
mod explain;
mod lineage;
mod measures;
mod mutants;
mod page;
mod summary;

pub use blocks::{note, problem};
pub use explain::{explain, list_suspects};
pub use summary::summary;
