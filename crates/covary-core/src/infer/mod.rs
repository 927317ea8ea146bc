//! Proposes candidate laws for a target. A proposal is text, exactly as a relation file would hold it, and
//! claims nothing until the gate has run it.

mod collections;
mod controls;
mod data;
mod geometry;
mod law_builder;
mod motion;
mod numbers;
mod objects;
mod pairs;
mod promises;
mod propose;
mod space;
mod text;

pub use controls::Control;
pub use law_builder::Proposal;
pub use pairs::partners;
pub use promises::promise_names;
pub use propose::propose;
