//! The admission gate. Whoever proposed a law, it is admitted only after fresh inputs, a directed attack and
//! thousands of confirming trials, and only if it says something.

mod candidate;
mod examine;
mod findings;
mod given;
mod select;
mod stages;
mod steer;
mod suspect;
mod vacuity;
mod weaken;

pub(crate) use candidate::Candidate;
pub use examine::{Examination, Examined, Refutation};
pub use findings::{Findings, rank_suspects};
pub(crate) use given::RARE;
pub use stages::{DEFAULT_TRIALS, Gate};
pub use steer::Steering;
