//! Values, laws, generation, inference and the gate. This crate knows no target language and does no I/O:
//! it learns about code from a [`catalog::Catalog`] and calls it through a [`runner::Runner`].

pub mod accident;
pub mod adequacy;
mod affected;
pub mod catalog;
pub mod check;
pub mod diff;
pub mod discovery;
pub mod document;
pub mod domain;
pub mod evidence;
pub mod export;
pub mod gate;
pub mod generate;
pub mod hunt;
pub mod infer;
pub mod law;
pub mod mutation;
pub mod names;
pub mod profiling;
pub mod random;
pub mod rates;
pub mod records;
pub mod runner;
pub mod shard;
pub mod space;
pub mod trial;
pub mod value;
