//! A built Cargo project, as the engine sees it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use covary_core::catalog::{About, Catalog, TargetId};
use covary_core::document::Problem;
use covary_core::export::{Case, Dialect, Statement, Test, Written};
use covary_core::mutation::{Difference, Inventory, Place};
use covary_core::value::Call;
use covary_guard::Footprint;
use covary_language::{
    Assertion, Baseline, Callers, Context, Error, Examples, Exporter, Fingerprints, NewWorker, Probes,
    Program, Recording, Schemata, Search, TestSuite, Tests,
};
use covary_worker::{Build, Caller, Request, WorkerError, encode_call};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::export::CargoTests;
use crate::paste::Texts;
use crate::project::{Mutated, Project};
use crate::suite::{self, LAYOUT, SuiteContext, TestWorker};
use crate::weave::Mutants;

pub struct RustProgram {
    context: Arc<Context>,
    project: Project,
    /// The plain code has probes too.
    build: OnceLock<Result<Arc<dyn Build>, Error>>,
}

impl RustProgram {
    pub fn new(context: Arc<Context>, project: Project) -> Self {
        Self { context, project, build: OnceLock::new() }
    }
}

impl Program for RustProgram {
    fn catalog(&self) -> &Catalog {
        &self.project.catalog
    }

    fn build(&self) -> Result<Arc<dyn Build>, Error> {
        let launch = || self.project.launch(self.context.scratch()?).map_err(Context::no_room);
        self.build.get_or_init(|| Ok(Arc::new(launch()?))).clone()
    }

    fn problems(&self) -> &[Problem] {
        &self.project.problems
    }

    fn files(&self) -> Vec<PathBuf> {
        let mut paths = self.project.workspace.rust_files.clone();
        paths.retain(|path| path.extension().is_some_and(|own| own == "rs"));
        paths.sort();
        paths
    }

    fn read(&self, file: &str) -> Option<String> {
        self.project.read(file)
    }

    fn about(&self) -> About {
        self.project.about()
    }

    fn spell(&self, call: &Call) -> Option<String> {
        self.project.spell(call)
    }

    fn fingerprints(&self) -> Option<Fingerprints> {
        Some(Fingerprints {
            toolchain: self.project.workspace.toolchain.clone(),
            files: self.project.fingerprint.clone(),
            data: self.project.surroundings(),
        })
    }

    fn tests(&self) -> Tests {
        let name = |path: PathBuf| {
            path.strip_prefix(&self.context.folder).unwrap_or(&path).to_string_lossy().into_owned()
        };
        let files = self.files().into_iter().map(name).collect();
        Tests { may_exist: self.project.has_tests(), advice: None, layout: Some(&LAYOUT), files }
    }

    /// They are read from the tests' source.
    fn examples(&self, _: &Recording) -> Examples {
        self.project.seeds()
    }

    fn probes(&self) -> Result<Option<Probes>, Error> {
        Ok(Some(Probes { probes: self.project.probes.clone(), build: self.build()?, problems: vec![] }))
    }

    fn mutants(
        &self,
        wanted: &dyn Fn(&Place) -> bool,
    ) -> Result<Option<Box<dyn covary_language::Mutants + '_>>, Error> {
        let mutants = Mutants::find(&self.project.source, wanted);
        Ok(Some(Box::new(Listed { program: self, mutants, built: OnceLock::new() })))
    }

    fn unread_files(&self) -> Vec<&str> {
        self.project.unread_files().into_iter().collect()
    }

    fn exporter(&self, _: &Path) -> Option<Box<dyn Exporter + '_>> {
        Some(Box::new(TestWriter(CargoTests(&self.project), &self.context)))
    }
}

struct TestWriter<'a>(CargoTests<'a>, &'a Context);

impl Dialect for TestWriter<'_> {
    fn spell(&self, case: &Case) -> Written<Vec<Statement>> {
        self.0.spell(case)
    }

    fn files(&self, tests: &[Test]) -> Vec<(String, String)> {
        self.0.files(tests)
    }
}

impl Exporter for TestWriter<'_> {
    fn confirm(&self, tried: &[(TargetId, &Statement)], _: &dyn Callers) -> Result<Vec<Written<()>>, Error> {
        let Self(tests, context) = self;
        let _progress = context.events.progress("compiling the tests", 0);
        let statements: Vec<&Statement> = tried.iter().map(|(_, statement)| *statement).collect();
        tests.confirm(&statements, context.scratch()?, &context.permissions).map_err(Error::because)
    }
}

struct Listed<'a> {
    program: &'a RustProgram,
    mutants: Mutants,
    built: OnceLock<Result<Mutated, Error>>,
}

impl Listed<'_> {
    fn built(&self) -> Result<&Mutated, Error> {
        let build = || {
            let _span = tracing::info_span!("mutants").entered();
            self.program.project.mutated(&self.mutants).map_err(Error::because)
        };
        self.built.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    fn context(&self) -> Result<SuiteContext<'_>, Error> {
        let context = &self.program.context;
        Ok(SuiteContext {
            programs: self.built()?.tests(&context.settings.test_args).map_err(Error::because)?,
            inventory: &self.mutants.inventory,
            numbers: &self.mutants.numbers,
            scratch: context.test_scratch()?,
            permissions: &context.permissions,
        })
    }
}

/// Asks for the `Debug` and `Display` texts of what a call gives.
#[derive(Serialize)]
struct AskTexts {
    texts: Json,
}

#[derive(Deserialize)]
struct Answer {
    texts: Json,
}

impl Request for AskTexts {
    type Answer = Answer;
    const PATIENCE: Duration = Duration::from_secs(10);
}

fn texts(call: &Call, caller: &mut dyn Caller) -> Result<Texts, WorkerError> {
    let answer = caller.ask(&AskTexts { texts: encode_call(call) })?;
    Ok([0, 1].map(|place| answer.texts[place].as_str().map(str::to_owned)))
}

impl covary_language::Mutants for Listed<'_> {
    fn inventory(&self) -> &Inventory {
        &self.mutants.inventory
    }

    fn build(&self) -> Result<Schemata, Error> {
        let built = self.built()?;
        let build =
            Arc::new(built.launch(&self.mutants, self.program.context.scratch()?).map_err(Error::because)?);
        Ok(Schemata { absent: built.absent(&self.mutants), twin: build.clone(), build })
    }

    fn suite(&self) -> Result<&dyn TestSuite, Error> {
        Ok(self)
    }

    fn assertion(
        &self,
        search: Search,
        difference: Option<Difference>,
    ) -> Result<Option<Assertion>, WorkerError> {
        let Search { mutant, seeker, on_mutant, on_original, .. } = search;
        let Some(difference) = difference else { return Ok(None) };
        if !seeker.choose(self.inventory(), mutant, on_mutant).map_err(WorkerError::unready)? {
            return Ok(None);
        }
        let changed = if difference.mutant.is_costly() {
            Texts::default()
        } else {
            texts(&difference.call, on_mutant)?
        };
        let mut units = on_mutant.entered();
        let unchanged = |caller: &mut dyn Caller| {
            caller.choose(None, 0).map_err(WorkerError::unready)?;
            texts(&difference.call, caller)
        };
        let usual = unchanged(on_mutant)?;
        // What differs between two processes rests on the clock, on chance or on hashes.
        if usual != unchanged(on_original)? {
            return Ok(None);
        }
        units.extend(on_original.entered());
        let text = self.program.project.assertion(&difference, &usual, &changed);
        Ok(text.map(|text| Assertion { difference, text, units }))
    }
}

impl TestSuite for Listed<'_> {
    fn baseline(&self, footprint: &mut Footprint) -> Result<Baseline, Error> {
        suite::establish(&self.context()?, self.program.context.settings.jobs, footprint)
            .map_err(Error::because)
    }

    fn surroundings(&self, _: &Baseline) -> String {
        self.program.project.surroundings()
    }

    fn with_workers(&self, baseline: &Baseline, work: &mut dyn FnMut(NewWorker)) -> Result<(), Error> {
        let context = self.context()?;
        work(&|| Box::new(TestWorker::new(&context, &baseline.suite)));
        Ok(())
    }
}
