//! A kind of program, and how to find one in a project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use covary_files::decode::{Encoding, UTF_8};

use crate::context::Context;
use crate::error::Error;
use crate::program::Program;

/// A value of it holds the options that only this language has.
pub trait Language {
    /// As `--language` takes it.
    fn name(&self) -> &'static str;

    /// What its targets are called, such as "Python function".
    fn noun(&self) -> &'static str;

    /// Of its source files, without the dot. There is none if its targets are declared in the settings.
    fn extension(&self) -> Option<&'static str>;

    /// What viewers of source call it.
    fn syntax(&self) -> &'static str {
        self.name()
    }

    /// Of a source file that has no byte-order mark.
    fn encoding(&self, _bytes: &[u8]) -> &'static Encoding {
        UTF_8
    }

    /// The project that a single source file belongs to.
    fn project_root(&self, file: &Path) -> PathBuf {
        file.parent().unwrap_or(file).to_owned()
    }

    fn detect(&self, context: &Context) -> Presence;

    fn scan(&self, context: &Arc<Context>) -> Result<Box<dyn Program>, Error>;
}

/// How much of a language a project has. Of the languages with source, a command works on the one that has most.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// The names of the targets that the settings declare. A command works on them beside any source.
    Declared(Vec<String>),
    Files(usize),
    /// The project says that it is of this language.
    Marked,
}
