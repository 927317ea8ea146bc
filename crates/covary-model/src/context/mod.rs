//! What a model is shown of a repository.

mod budget;
mod graph;
mod layers;
mod repository;
mod similarity;

pub use budget::tokens;
pub use layers::Contexts;
pub use repository::{Repository, UnitId};
