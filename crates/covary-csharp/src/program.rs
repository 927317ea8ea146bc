//! A compiled C# project, as the engine sees it. A scene exists only in Covary, so calls are written as a law would.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use covary_core::catalog::{About, Catalog};
use covary_core::document::Problem;
use covary_core::mutation::{Inventory, Place};
use covary_language::{Context, Error, Exporter, Fingerprints, Probes, Program, Schemata, TestSuite, Tests};
use covary_worker::Build;

use crate::export::NUnit;
use crate::mutants::Mutants;
use crate::project::Project;

pub struct CsharpProgram {
    context: Arc<Context>,
    project: Project,
    /// The plain code has probes too.
    build: OnceLock<Result<Arc<dyn Build>, Error>>,
}

impl CsharpProgram {
    pub fn new(context: Arc<Context>, project: Project) -> Self {
        Self { context, project, build: OnceLock::new() }
    }
}

impl Program for CsharpProgram {
    fn catalog(&self) -> &Catalog {
        &self.project.catalog
    }

    fn build(&self) -> Result<Arc<dyn Build>, Error> {
        self.build.get_or_init(|| Ok(Arc::new(self.project.launch(self.context.scratch()?)))).clone()
    }

    fn problems(&self) -> &[Problem] {
        &self.project.problems
    }

    fn files(&self) -> Vec<PathBuf> {
        let sources = self.project.files.all.iter().filter(|name| name.ends_with(".cs"));
        let mut paths: Vec<PathBuf> = sources.map(|name| self.context.folder.join(name)).collect();
        paths.sort();
        paths
    }

    fn read(&self, file: &str) -> Option<String> {
        self.project.files.read(file)
    }

    fn about(&self) -> About {
        self.project.about()
    }

    /// Pruning and the making of scenes look at the whole project, so any edit can change any result.
    fn fingerprints(&self) -> Option<Fingerprints> {
        Some(Fingerprints {
            toolchain: self.project.fingerprint.clone(),
            files: String::new(),
            data: String::new(),
        })
    }

    fn tests(&self) -> Tests {
        Tests { advice: Some("Covary does not run C# tests"), ..Tests::default() }
    }

    fn probes(&self) -> Result<Option<Probes>, Error> {
        Ok(Some(Probes { probes: self.project.probes.clone(), build: self.build()?, problems: vec![] }))
    }

    fn mutants(
        &self,
        wanted: &dyn Fn(&Place) -> bool,
    ) -> Result<Option<Box<dyn covary_language::Mutants + '_>>, Error> {
        let _span = tracing::info_span!("mutants").entered();
        let mutants = Mutants::find(&self.project, wanted).map_err(Error::because)?;
        Ok(Some(Box::new(Listed { program: self, mutants })))
    }

    fn exporter(&self, _: &Path) -> Option<Box<dyn Exporter + '_>> {
        Some(Box::new(NUnit::new(&self.project, &self.context)))
    }
}

struct Listed<'a> {
    program: &'a CsharpProgram,
    mutants: Mutants,
}

impl covary_language::Mutants for Listed<'_> {
    fn inventory(&self) -> &Inventory {
        &self.mutants.inventory
    }

    fn build(&self) -> Result<Schemata, Error> {
        let launch = self.mutants.launch(&self.program.project, self.program.context.scratch()?);
        let build = Arc::new(launch.map_err(Error::because)?);
        Ok(Schemata { absent: self.mutants.absent.clone(), twin: build.clone(), build })
    }

    fn suite(&self) -> Result<&dyn TestSuite, Error> {
        Err(Error::because(
            "Covary runs neither Unity's test runner nor any other C# tests; use --by relations",
        ))
    }
}
