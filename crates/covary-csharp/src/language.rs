//! Finds a C# or Unity project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use covary_language::{Context, Error, Language, Presence, Program};

use crate::files::{Files, is_unity_project, project_root};
use crate::program::CsharpProgram;
use crate::project::Project;
use crate::sdk::{Sdk, WHAT_TO_INSTALL};

pub struct Csharp;

impl Language for Csharp {
    fn name(&self) -> &'static str {
        "csharp"
    }

    fn noun(&self) -> &'static str {
        "first-party C# method"
    }

    fn extension(&self) -> Option<&'static str> {
        Some("cs")
    }

    fn syntax(&self) -> &'static str {
        "cs"
    }

    fn project_root(&self, file: &Path) -> PathBuf {
        project_root(file)
    }

    fn detect(&self, context: &Context) -> Presence {
        if is_unity_project(&context.folder) {
            Presence::Marked
        } else {
            Presence::Files(Files::find(&context.folder, None).count_sources())
        }
    }

    fn scan(&self, context: &Arc<Context>) -> Result<Box<dyn Program>, Error> {
        let files = Files::find(&context.folder, context.file.as_deref());
        let sdk = Sdk::find().map_err(|why| Error::inconclusive(why, Some(WHAT_TO_INSTALL)))?;
        let cache = context.cache_folder("csharp")?;
        let _progress = context.events.progress("compiling the C#", 0);
        let _span = tracing::info_span!("scan").entered();
        let project = Project::scan(files, sdk, &cache).map_err(Error::because)?;
        Ok(Box::new(CsharpProgram::new(context.clone(), project)))
    }
}
