//! Files: those that users edit, and Covary's own folder. It knows what none of them mean.

pub mod decode;
pub mod json;
mod scratch;
mod store;
mod text_file;
pub mod toml;

pub use scratch::{Scratch, remove_all_scratch};
pub use store::Store;
pub use text_file::{TextFile, write_atomically};

pub const SETTINGS_FILE: &str = "covary.toml";
pub const RELATIONS_FOLDER: &str = "covary-relations";
pub const STORE_FOLDER: &str = ".covary";
