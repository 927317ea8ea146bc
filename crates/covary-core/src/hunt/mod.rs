//! Looks for single calls that go wrong. It starts from the recorded calls and goes beyond the domain of the target's
//! laws, but only as far as hints, examples and accepted inputs vouch for.

mod doubts;
mod edits;
mod endless;
mod judge;
mod trail;
mod vouching;

pub use trail::{Hunted, hunt};
