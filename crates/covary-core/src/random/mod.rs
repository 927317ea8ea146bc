//! Seeded chance, and texts drawn from a regular expression.

mod pattern;
mod rng;

pub use pattern::Pattern;
pub use rng::Rng;
