//! The files under `covary-relations/`.

mod categories;
mod demands;
mod equivalent;
mod given;
mod outside;
mod read;
mod saved;
mod selection;
mod write;

pub use demands::demands;
pub use outside::{adopt_file, for_trying};
pub use read::{any_module, digest, load, names_module};
pub use saved::{Relation, Saved};
pub use selection::{ByTarget, open};
pub use write::{
    Addition, append, dismissed_text, equivalent_text, ignore_line, inputs_text, rehearse, relation_text,
    save,
};
