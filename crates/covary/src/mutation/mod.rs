//! Mutation analysis of a project: choosing mutants, having them judged, and keeping the verdicts.

mod asserting;
mod by_relations;
mod by_tests;
mod changes;
mod distinguishing;
mod footprint;
mod ledger;
mod set_aside;
mod subject;
mod testing;
mod weakening;

pub use by_relations::by_relations;
pub use by_tests::by_tests;
pub use distinguishing::distinguish;
pub use subject::{Selection, Subject};
