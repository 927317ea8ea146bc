//! Renders a result document for people and for their tools. It reads nothing but the document and the source that it is given.

mod adequacy;
mod blocks;
mod differences;
mod explain;
mod export;
mod families;
mod findings;
mod github;
mod html;
mod junit;
mod lineage;
mod markdown;
mod measures;
mod mutants;
mod page;
mod plot;
mod rates;
mod sarif;
mod sources;
mod stryker;
mod study;
mod summary;

pub use blocks::{found, note, page_line, problem};
pub use explain::{explain, list_suspects};
pub use github::annotations;
pub use html::html;
pub use junit::junit;
pub use markdown::markdown;
pub use plot::plots;
pub use sarif::sarif;
pub use sources::{SourceFile, Sources};
pub use stryker::stryker;
pub use summary::summary;
