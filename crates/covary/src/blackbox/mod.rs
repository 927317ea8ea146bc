//! The black boxes that `covary.toml` declares.

mod boxes;
mod commands;
mod connection;
mod declaration;
mod fields;
mod retries;

pub use boxes::{Boxes, Faults};
pub use commands::{adequacy, check, discover, load, run, scan};
pub use connection::Connection;
pub use declaration::{Declaration, decimal, delimiter};
pub use retries::retries_warning;
