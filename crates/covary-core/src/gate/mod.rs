//! The admission gate. Whoever proposed a law, it is admitted only after fresh inputs, a directed attack and
//! thousands of confirming trials, and only if it says something.

mod candidate;
mod findings;
mod select;
mod stages;
mod steer;
mod suspect;
mod vacuity;
mod weaken;

pub use findings::{Finding, Findings, rank_suspects};
pub use select::MAX_RELATIONS;
pub use stages::{DEFAULT_TRIALS, Gate};
pub use steer::Steering;
