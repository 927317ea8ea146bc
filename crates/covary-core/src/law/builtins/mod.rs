//! The functions that every law can call. Each can also be written as a method of its first argument.

mod collections;
mod noise;
mod numbers;
mod records;
mod replies;
mod subjects;
mod table;
mod text;
mod types;
mod vectors;

pub use collections::{Witnessed, put, witness};
pub use table::{Builtin, constant, find, names};
