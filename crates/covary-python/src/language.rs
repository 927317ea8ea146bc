//! Finds a Python project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use covary_files::decode::Encoding;
use covary_guard::Permissions;
use covary_language::{Context, Error, Language, Presence, Program, TestLayout};

use crate::files::{Files, declared_encoding, project_root};
use crate::interpreter::Interpreter;
use crate::program::PythonProgram;

#[derive(Clone, Default)]
pub struct Python {
    /// The one that was asked for.
    pub interpreter: Option<PathBuf>,
}

impl Python {
    /// The interpreter's real program, for a command of the user's own, which needs no guard.
    pub fn executable(&self, context: &Context) -> Result<PathBuf, Error> {
        let permissions = Permissions { unconfined: true, ..Permissions::clone(&context.permissions) };
        let found =
            Interpreter::find(self.interpreter.as_deref(), &context.home, &permissions, context.scratch()?);
        Ok(found?.executable)
    }

    pub const TESTS: TestLayout = crate::suite::LAYOUT;
}

impl Language for Python {
    fn name(&self) -> &'static str {
        "python"
    }

    fn noun(&self) -> &'static str {
        "Python function"
    }

    fn extension(&self) -> Option<&'static str> {
        Some("py")
    }

    fn encoding(&self, bytes: &[u8]) -> &'static Encoding {
        declared_encoding(bytes)
    }

    fn project_root(&self, file: &Path) -> PathBuf {
        project_root(file)
    }

    fn detect(&self, context: &Context) -> Presence {
        Presence::Files(Files::find(&context.permissions.private, None).sources.len())
    }

    fn scan(&self, context: &Arc<Context>) -> Result<Box<dyn Program>, Error> {
        Ok(Box::new(PythonProgram::scan(context.clone(), self.interpreter.clone())))
    }
}
