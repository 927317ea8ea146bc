//! Learns what a target accepts and returns, by calling it: its domain, or why it has none.

pub mod borrow;
mod examples;
mod influence;
mod observe;
mod patience;
mod prober;
mod profile;
mod refine;
mod search;

pub use influence::{Changed, Influence};
pub use observe::type_of;
pub use prober::STEP_BUDGET;
pub use profile::{Knowledge, Obstacle, Profile, complete, profile_target};
