//! What Covary links into a project's crates. It uses the standard library alone.

mod calls;
mod class;
mod containers;
mod hooks;
mod json;
mod observe;
mod scalars;
mod serve;
mod system;
mod time;
mod value;
mod wire;

// Generated code names these through this crate, since the user's may have no `std`, or other things of these names.
pub use std::boxed::Box;
pub use std::collections::hash_map::RandomState;
pub use std::ops::Range;
pub use std::result::Result::Ok;
pub use std::string::String;
pub use std::sync::OnceLock;
pub use std::vec::{IntoIter, Vec};

pub use calls::{Args, Registry, Slot};
pub use class::{Class, Object, Of};
pub use hooks::{at, branch, enter, probe, turn};
pub use observe::{Held, Seen, fields, hash, repr, str, wait};
pub use serve::serve;
pub use value::{Fault, Made, Make, Val, View};

/// The traits among which the compiler picks the best that a type allows.
pub mod choices {
    pub use crate::class::choices::*;
    pub use crate::observe::choices::*;
}
