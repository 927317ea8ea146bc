//! Learns what a target accepts and returns, by calling it: its domain, or why it has none.

pub mod borrow;
mod cost;
mod doomed;
mod examples;
mod given;
mod influence;
mod observed;
mod options;
mod patience;
mod prober;
mod profile;
mod refine;
mod search;
mod shapes;

pub use influence::{Changed, Influence};
pub use prober::STEP_BUDGET;
pub use profile::{
    Knowledge, MAX_RELATIONS_WITH_MODEL, Obstacle, Profile, Profiles, complete, profile_target,
};
