//! k-MR adequacy for any language: requirements, the inputs that meet them, what is missing, the smallest suite, and
//! the study of whether any of that predicts faults.

mod category_sampler;
mod criterion_coverage;
mod evidence;
mod feasibility;
mod feature;
mod greedy;
mod implication;
mod matrix;
mod partition;
mod perturb_result;
mod search;
mod statistics;
mod study;

pub use crate::document::adequacy::{
    AdequacyEntry, Cause, Criterion, Estimate, Gap, GroupEntry, Level, Overlap, Series, Study, SuiteEntry,
    TargetAdequacy,
};
pub use criterion_coverage::{CriterionCoverage, tried};
pub use evidence::{Assessor, Evidence, Group, Source, Trials};
pub use greedy::{lightest_suite, smallest_suite, spread};
pub use matrix::{Matrix, Row};
pub use partition::{Declared, DeclaredCategory, MAX_DECLARED_FRAMES};
pub(crate) use search::{Explorer, Found};
pub use search::{Probe, Searched, search};
pub use study::{Kills, conduct, study_pool};
