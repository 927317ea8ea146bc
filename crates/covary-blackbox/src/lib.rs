//! Targets that are known only by their answers, and the files that their inputs come from.

mod answers;
mod audit;
mod augment;
mod boxes;
mod connection;
pub mod data;
mod declaration;
pub mod endpoint;
mod fields;
mod journal;
mod oracle;
mod program;
mod wrapping;

pub use audit::audit;
pub use connection::Terms;
pub use declaration::{Declaration, decimal, delimiter};
pub use program::BlackBoxes;
