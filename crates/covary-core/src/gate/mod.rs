//! The admission gate. Whoever proposed a law, it is admitted only after fresh inputs, a directed attack and
//! thousands of confirming trials, and only if it says something.

mod candidate;
mod examine;
mod findings;
mod select;
mod stages;
mod steer;
mod suspect;
mod vacuity;
mod weaken;

pub use examine::{Examination, Examined, Refutation};
pub use findings::{Finding, Findings, rank_suspects};
pub use select::{MAX_RELATIONS, MAX_RELATIONS_WITH_MODEL};
pub use stages::{DEFAULT_TRIALS, Gate};
pub use steer::Steering;
