//! What a model is shown of a repository.

mod budget;
mod graph;
mod layers;
mod own;
mod repository;
mod similarity;

pub use budget::{tokens, within};
pub use layers::Contexts;
pub use own::Facts;
pub use repository::{Repository, UnitId};
