//! The commands, each of which makes a result document.

mod check;
mod discover;
mod dispatch;
mod explain;
mod mutate;

pub use dispatch::{Outcome, dispatch};
