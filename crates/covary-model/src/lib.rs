//! Relations from a language model. This crate knows no target language and runs no user code: it reads a
//! [`Repository`], talks through an [`Exchange`], and leaves every verdict to an [`Examiner`].

mod client;
mod context;
mod measures;
mod pipeline;
mod prompt;
mod reply;

pub use client::{Dialect, Exchange, Host, MIN_SECRET, Reply, Server, Stop, batch};
pub use context::{Facts, Repository};
pub use pipeline::{Conclusion, Examiner, Known, Pipeline};
pub use prompt::Plan;
