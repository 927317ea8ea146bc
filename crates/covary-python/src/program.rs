//! A scanned Python project, as the engine sees it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use covary_core::catalog::{About, Catalog, TargetId};
use covary_core::document::Problem;
use covary_core::export::{Statement, Written};
use covary_core::mutation::{Depth, Difference, Inventory, Operator, Place};
use covary_core::names::short_id;
use covary_core::value::Call;
use covary_guard::Footprint;
use covary_language::{
    Assertion, Baseline, Callers, Context, Demands, Error, Examples, Exporter, Fingerprints, NewWorker,
    Probes, Program, Recording, Search, TestSuite, Tests,
};
use covary_worker::{Build, Purpose, WorkerError, encode_call};
use serde_json::{Value as Json, json};

use crate::export::Pytest;
use crate::files::Files;
use crate::interpreter::Interpreter;
use crate::mutants::Mutants;
use crate::runtime::Runtime;
use crate::scan::{Scan, scan};
use crate::schemata::Schemata;
use crate::signatures::Questions;
use crate::suite::{LAYOUT, SuiteContext};
use crate::test_worker::{SuiteOptions, TestWorkers};
use crate::{about, asserting, baseline, paste, probes, recorded, recording, secrets, signatures};

pub struct PythonProgram {
    context: Arc<Context>,
    interpreter: Option<PathBuf>,
    files: Files,
    scan: Scan,
    demands: Demands,
    questions: Questions,
    runtime: OnceLock<Result<Runtime, Error>>,
}

impl PythonProgram {
    pub fn scan(context: Arc<Context>, interpreter: Option<PathBuf>) -> Self {
        let files = Files::find(&context.permissions.private, context.file.as_deref());
        let (demands, questions) = Default::default();
        Self { scan: scan(&files), context, interpreter, files, demands, questions, runtime: OnceLock::new() }
    }

    /// What every worker is told of the project.
    fn layout(&self) -> Json {
        let texts = |paths: &[PathBuf]| Json::from_iter(paths.iter().map(|path| path.to_string_lossy()));
        let context = |(id, path): (&TargetId, &String)| {
            let call = encode_call(&Call::new(self.catalog().targets[*id].callee(), vec![]));
            json!([call[0], call[1], path])
        };
        let django = self.files.django();
        json!({
            "roots": texts(&self.scan.roots),
            "spare_roots": texts(&self.files.spare_roots()),
            "within": Json::from_iter(self.demands.contexts.iter().map(context)),
            "django": django.as_ref().map(|own| &own.settings),
            "django_root": django.as_ref().map(|own| own.root.to_string_lossy()),
        })
    }

    fn runtime(&self) -> Result<&Runtime, Error> {
        let Context { folder, permissions, .. } = &*self.context;
        let start = || {
            let scratch = self.context.scratch()?;
            let interpreter =
                Interpreter::find(self.interpreter.as_deref(), &self.context.home, permissions, scratch)?;
            Runtime::new(interpreter, folder, self.layout(), scratch).map_err(Context::no_room)
        };
        self.runtime.get_or_init(start).as_ref().map_err(Clone::clone)
    }

    fn suite<'a>(
        &'a self,
        inventory: &'a Inventory,
        schemata: &'a Schemata,
    ) -> Result<SuiteContext<'a>, Error> {
        Ok(SuiteContext {
            runtime: self.runtime()?,
            files: &self.files,
            inventory,
            schemata,
            scratch: self.context.test_scratch()?,
            permissions: &self.context.permissions,
            arguments: &self.context.settings.test_args,
        })
    }

    fn record_suite(&self, wanted: Option<&[TargetId]>) -> Result<Recording, Error> {
        let functions = wanted.map(|ids| recording::leading_to(ids, self.catalog(), &self.files));
        Ok(recording::of_suite(
            self.suite(&Inventory::default(), &Schemata::none(self.runtime()?))?,
            functions.as_ref(),
            self.catalog(),
        ))
    }
}

impl Program for PythonProgram {
    fn catalog(&self) -> &Catalog {
        &self.scan.catalog
    }

    fn build(&self) -> Result<Arc<dyn Build>, Error> {
        Ok(Arc::new(self.runtime()?.launch.clone()))
    }

    fn problems(&self) -> &[Problem] {
        &self.scan.problems
    }

    fn files(&self) -> Vec<PathBuf> {
        let names = self.files.sources.iter().chain(&self.files.tests);
        let mut paths: Vec<PathBuf> = names.map(|name| self.files.folder.join(name)).collect();
        paths.sort();
        paths
    }

    fn read(&self, file: &str) -> Option<String> {
        self.files.read(file).ok()
    }

    fn about(&self) -> About {
        about::about(&self.files, self.catalog())
    }

    fn paste(&self, calls: &[Arc<Call>]) -> String {
        paste::paste(calls, self.catalog())
    }

    fn fingerprints(&self) -> Option<Fingerprints> {
        let toolchain = self.runtime().ok()?.interpreter.fingerprint();
        let mut data = self.files.named_data();
        if self.demands.has_helpers {
            data += &format!("{} {:?}", self.files.helpers_digest(), self.demands.contexts);
        }
        Some(Fingerprints { toolchain, files: self.files.fingerprint(), data })
    }

    fn prepare(&mut self, demands: Demands) -> Option<String> {
        for (id, path) in &demands.contexts {
            self.scan.catalog.targets[*id].within = Some(path.as_str().into());
        }
        self.questions = Questions::new(self.catalog(), &self.scan.unsure, &demands);
        self.demands = demands;
        (!self.questions.is_empty()).then(|| short_id(&[&format!("{:?}", self.questions)]))
    }

    fn inspect(&self, callers: &dyn Callers) -> Vec<String> {
        self.questions.ask(self.catalog(), &self.demands, callers)
    }

    fn learn(&mut self, answers: &[String]) {
        signatures::learn(&mut self.scan.catalog, answers, &self.demands);
    }

    fn tests(&self) -> Tests {
        Tests {
            may_exist: self.files.may_have_tests(),
            advice: Some("doctests count as tests if pytest is set to --doctest-modules"),
            layout: Some(&LAYOUT),
            files: self.files.all().filter(|name| name.ends_with(".py")).cloned().collect(),
        }
    }

    fn record(&self, callers: &dyn Callers, wanted: Option<&[TargetId]>) -> Recording {
        let is_wanted = |module: &&String| {
            wanted.is_none_or(|ids| ids.iter().any(|id| self.catalog().targets[*id].module == **module))
        };
        let modules =
            self.scan.with_doctests.iter().filter(is_wanted).map(|module| &self.catalog().modules[module]);
        let ids: Vec<TargetId> = modules.filter_map(|module| module.targets.first().copied()).collect();
        let doctests = callers.map("running doctests", Purpose::Explore, &ids, |place, caller| {
            recording::of_doctests(caller, &self.catalog().targets[ids[place]].module, self.catalog())
        });
        let mut all = Recording::default();
        if !self.files.tests.is_empty() {
            callers.alone("running the tests", &mut || match self.record_suite(wanted) {
                Ok(recording) => all = recording,
                Err(error) => all.trouble = Some(error.to_string()),
            });
        }
        all.calls.splice(0..0, doctests.concat());
        all
    }

    fn examples(&self, recording: &Recording) -> Examples {
        let mut examples = recorded::calls_by_target(recording, self.catalog());
        if self.context.settings.keep_recorded_text {
            secrets::allow_texts(&examples);
        } else {
            secrets::drop_secrets(&mut examples, &self.files);
        }
        examples
    }

    fn probes(&self) -> Result<Option<Probes>, Error> {
        probes::build(self.runtime()?, self.catalog()).map(Some).map_err(Error::because)
    }

    fn mutants(
        &self,
        wanted: &dyn Fn(&Place) -> bool,
    ) -> Result<Option<Box<dyn covary_language::Mutants + '_>>, Error> {
        let mutants = Mutants::find(&self.files, self.catalog(), wanted);
        Ok(Some(Box::new(Listed { program: self, mutants, schemata: OnceLock::new() })))
    }

    fn has_operator(&self, _: Operator) -> bool {
        true
    }

    fn exporter(&self, out: &Path) -> Option<Box<dyn Exporter + '_>> {
        let from_tests = |root: &PathBuf| {
            let root = self.context.folder.join(root);
            let shared = root.components().zip(out.components()).take_while(|(a, b)| a == b).count();
            let up = out.components().skip(shared).map(|_| "..".into());
            let down = root.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
            up.chain(down).collect::<Vec<_>>().join("/")
        };
        let spare = if self.demands.has_helpers { self.files.spare_roots() } else { vec![] };
        let spare = spare.iter().filter(|root| !self.scan.roots.contains(root));
        Some(Box::new(Pytest::new(
            self.catalog(),
            self.scan.roots.iter().chain(spare).map(from_tests).collect(),
        )))
    }
}

impl Exporter for Pytest<'_> {
    fn confirm(
        &self,
        tried: &[(TargetId, &Statement)],
        callers: &dyn Callers,
    ) -> Result<Vec<Written<()>>, Error> {
        let mut places = BTreeMap::<TargetId, Vec<usize>>::new();
        tried.iter().enumerate().for_each(|(place, (id, _))| places.entry(*id).or_default().push(place));
        let ids: Vec<TargetId> = places.keys().copied().collect();
        let verdicts = callers.map("trying the tests", Purpose::Check, &ids, |at, caller| {
            let verdict = |place: &usize| (*place, asserting::passes(Pytest::trial(tried[*place].1), caller));
            places[&ids[at]].iter().map(verdict).collect::<Vec<_>>()
        });
        Ok(BTreeMap::from_iter(verdicts.concat()).into_values().collect())
    }
}

struct Listed<'a> {
    program: &'a PythonProgram,
    mutants: Mutants,
    schemata: OnceLock<Result<Schemata, Error>>,
}

impl Listed<'_> {
    fn schemata(&self) -> Result<&Schemata, Error> {
        let build = || {
            Schemata::build(self.program.runtime()?, &self.program.files, &self.mutants)
                .map_err(Error::because)
        };
        self.schemata.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    fn context(&self) -> Result<SuiteContext<'_>, Error> {
        self.program.suite(&self.mutants.inventory, self.schemata()?)
    }
}

impl covary_language::Mutants for Listed<'_> {
    fn inventory(&self) -> &Inventory {
        &self.mutants.inventory
    }

    fn build(&self) -> Result<covary_language::Schemata, Error> {
        let schemata = self.schemata()?;
        Ok(covary_language::Schemata {
            absent: schemata.absent.clone(),
            build: Arc::new(schemata.launch.clone()),
            twin: Arc::new(schemata.reseeded()),
        })
    }

    fn suite(&self) -> Result<&dyn TestSuite, Error> {
        Ok(self)
    }

    fn first_depth(&self) -> Depth {
        Depth::Quick
    }

    fn assertion(
        &self,
        search: Search,
        difference: Option<Difference>,
    ) -> Result<Option<Assertion>, WorkerError> {
        asserting::assertion(
            search,
            difference,
            &self.mutants.inventory,
            self.program.catalog(),
            &self.program.files,
        )
    }
}

impl TestSuite for Listed<'_> {
    fn baseline(&self, footprint: &mut Footprint) -> Result<Baseline, Error> {
        baseline::establish(self.context()?, footprint).map_err(Error::because)
    }

    fn surroundings(&self, baseline: &Baseline) -> String {
        format!("{} {}", baseline::surroundings(&self.program.files), baseline.details["copy"])
    }

    fn with_workers(&self, baseline: &Baseline, work: &mut dyn FnMut(NewWorker)) -> Result<(), Error> {
        let options: SuiteOptions = serde_json::from_value(baseline.details.clone())
            .map_err(|error| Error::Bug(error.to_string()))?;
        let workers = TestWorkers::new(self.context()?, &options, &baseline.suite);
        work(&|| Box::new(workers.worker()));
        Ok(())
    }
}
