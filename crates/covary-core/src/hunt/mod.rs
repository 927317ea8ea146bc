//! Looks for single calls that go wrong. It starts from the recorded calls and goes beyond the domain of the target's
//! laws, but only as far as hints, examples and accepted inputs vouch for.

mod doubts;
mod edits;
mod endless;
mod extremes;
mod frames;
mod judge;
mod offered;
mod trail;
mod vouching;

pub use frames::empty_frame;
pub use offered::take_up;
pub(crate) use trail::roam;
pub use trail::{Hunted, hunt};
