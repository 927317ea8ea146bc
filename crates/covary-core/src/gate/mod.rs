//! The admission gate. Whoever proposed a law, it is admitted only after a directed attack and as many fresh
//! trials as its risk calls for, and only if it says something.

mod candidate;
mod confirm;
mod controls;
mod examine;
mod findings;
mod given;
mod plausibility;
mod press;
mod risk;
mod select;
mod sliver;
mod stages;
mod steer;
mod suspects;
mod vacuity;
mod weaken;

pub(crate) use candidate::Candidate;
pub use examine::{Examination, Examined, Refutation};
pub use findings::Findings;
pub(crate) use given::RARE;
pub use risk::{FEWEST_TRIALS, MOST_TRIALS};
pub use stages::Gate;
pub use steer::Steering;
