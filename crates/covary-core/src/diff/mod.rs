//! Compares two versions of a program by calling both.

mod changes;
mod likeness;
mod pairing;
mod search;

pub use changes::{Change, Changes, Version};
pub use pairing::Pairing;
pub use search::{Compared, Divergence, Side, compare, inputs};
