//! The files under `covary-relations/`.

mod categories;
mod equivalent;
mod given;
mod read;
mod selection;
mod write;

pub use read::{FOLDER, Relation, Saved, any_module, digest, load, tolerance};
pub use write::{Addition, append, inputs_text, rehearse, relation_text, save};
