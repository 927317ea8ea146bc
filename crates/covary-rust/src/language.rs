//! Finds a Cargo project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use covary_language::{Context, Error, Language, Presence, Program, TestLayout};

use crate::MANIFEST;
use crate::cargo::Choice;
use crate::program::RustProgram;
use crate::project::Project;

#[derive(Clone, Default)]
pub struct Rust {
    pub choice: Choice,
}

impl Rust {
    pub const TESTS: TestLayout = crate::suite::LAYOUT;
}

impl Language for Rust {
    fn name(&self) -> &'static str {
        "rust"
    }

    fn noun(&self) -> &'static str {
        "Rust function"
    }

    fn extension(&self) -> Option<&'static str> {
        Some("rs")
    }

    /// The nearest folder above the file that has relations or settings of Covary's, and else the file's package.
    fn project_root(&self, file: &Path) -> PathBuf {
        let packages = || file.ancestors().skip(1).filter(|folder| folder.join(MANIFEST).exists());
        let is_marked = |folder: &&Path| {
            ["covary-relations", "covary.toml"].iter().any(|name| folder.join(name).exists())
        };
        packages().find(is_marked).or(packages().next()).or(file.parent()).unwrap_or(file).into()
    }

    fn detect(&self, context: &Context) -> Presence {
        if !context.folder.join(MANIFEST).exists() {
            return Presence::Files(0);
        }
        let files = ignore::WalkBuilder::new(&context.folder)
            .filter_entry(|entry| entry.file_name() != "target")
            .build();
        Presence::Files(
            files.flatten().filter(|entry| entry.path().extension().is_some_and(|own| own == "rs")).count(),
        )
    }

    fn scan(&self, context: &Arc<Context>) -> Result<Box<dyn Program>, Error> {
        let cache = context.cache_folder("rust")?;
        let _progress = context.events.progress("compiling", 0);
        let _span = tracing::info_span!("scan").entered();
        let blame = |why: String| {
            if self.choice.is_blamed(&why) { Error::usage(why, None) } else { Error::because(why) }
        };
        let project =
            Project::open(&context.permissions, &cache, &self.choice, context.version).map_err(blame)?;
        Ok(Box::new(RustProgram::new(context.clone(), project)))
    }
}
