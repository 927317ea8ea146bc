//! Drawing inputs: from types, from examples, and from the constants in the source.

mod draw;
mod loose;
mod numbers;
mod objects;
mod pool;
mod scenery;
mod surroundings;
mod text;
mod tokens;
mod vary;

pub(crate) use numbers::around;
pub use pool::{Pool, Stream};
pub(crate) use scenery::{Role, SCREEN};
pub(crate) use tokens::{spliced, with_odd_letters};
