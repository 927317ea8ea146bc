//! A project's code in one language, scanned.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use covary_core::adequacy::Probe;
use covary_core::catalog::{About, Catalog, Input, TargetId};
use covary_core::document::Problem;
use covary_core::domain::Domain;
use covary_core::export::{Dialect, Statement, Written};
use covary_core::law::Law;
use covary_core::mutation::{Operator, Place};
use covary_core::value::Call;
use covary_core::value::print::Printer;
use covary_worker::{Build, Caller, Purpose};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::mutants::Mutants;
use crate::tests::Tests;

/// A catalog and a build are all that `scan`, `discover` and `check` need. Each further method adds an ability.
pub trait Program: Send + Sync {
    fn catalog(&self) -> &Catalog;

    /// The code as it is. This is asked before anything else that runs code.
    fn build(&self) -> Result<Arc<dyn Build>, Error>;

    /// What the scan could not read or understand.
    fn problems(&self) -> &[Problem] {
        &[]
    }

    /// The full paths of its source and its tests, in order.
    fn files(&self) -> Vec<PathBuf> {
        vec![]
    }

    /// The text of a source file, by its name in the catalog.
    fn read(&self, _file: &str) -> Option<String> {
        None
    }

    fn about(&self) -> About {
        About::default()
    }

    /// Text for a user to make this call with, where the language can say it better than a law.
    fn spell(&self, _call: &Call) -> Option<String> {
        None
    }

    /// The same for several calls, on one line.
    fn paste(&self, calls: &[Arc<Call>]) -> String {
        let name = |path: &str| self.catalog().name_in("", path);
        let spell = |call: &Arc<Call>| self.spell(call).unwrap_or_else(|| Printer(&name).call(call));
        calls.iter().map(spell).collect::<Vec<_>>().join("; ")
    }

    /// Without them, no result is kept for a later command.
    fn fingerprints(&self) -> Option<Fingerprints> {
        None
    }

    /// How many of its targets may be worked on at once.
    fn most_jobs(&self) -> usize {
        usize::MAX
    }

    /// Lets it get ready for just the targets that the command works on, which `find` tells from a catalog.
    fn focus(&mut self, _find: &dyn Fn(&dyn Program) -> InPlay) {}

    /// Takes in what the relation files ask for. If some of the code has to be imported to be understood, it gives
    /// something that changes when the questions for that do.
    fn prepare(&mut self, _demands: Demands) -> Option<String> {
        None
    }

    /// Puts those questions. The engine caches the answers, which are in a form of the language's own.
    fn inspect(&self, _callers: &dyn Callers) -> Vec<String> {
        vec![]
    }

    /// Completes the catalog.
    fn learn(&mut self, _answers: &[String]) {}

    /// Its own objections to a saved law.
    fn vet(&self, _law: &Law) -> Vetting {
        Vetting { may_run: true, problem: None }
    }

    /// The command is over. It may add to the result how the calls went.
    fn finish(&self) {}

    fn tests(&self) -> Tests {
        Tests::default()
    }

    /// Runs the project's tests and examples, and notes the calls that they make. The engine caches this.
    /// If only some targets are `wanted`, it may leave out the tests that cannot reach them.
    fn record(&self, _callers: &dyn Callers, _wanted: Option<&[TargetId]>) -> Recording {
        Recording::default()
    }

    /// The inputs that the project itself gives its targets.
    fn examples(&self, _recording: &Recording) -> Examples {
        Examples::new()
    }

    fn probes(&self) -> Result<Option<Probes>, Error> {
        Ok(None)
    }

    /// Lists the mutants that are `wanted`, which is asked once about each that there is.
    fn mutants(&self, _wanted: &dyn Fn(&Place) -> bool) -> Result<Option<Box<dyn Mutants + '_>>, Error> {
        Ok(None)
    }

    fn has_operator(&self, operator: Operator) -> bool {
        operator != Operator::Regex
    }

    /// The files that are part of it, but whose mutants are unknown.
    fn unread_files(&self) -> Vec<&str> {
        vec![]
    }

    /// `out` is the full path of the tests' folder.
    fn exporter(&self, _out: &Path) -> Option<Box<dyn Exporter + '_>> {
        None
    }

    /// Transforms every given input of one target by these laws, and writes out what the target confirms.
    fn augment(
        &self,
        _id: TargetId,
        _domain: &Domain,
        _laws: Vec<Law>,
        _options: &AugmentOptions,
    ) -> Result<(), Error> {
        Err(Error::usage("its inputs are generated, so there are none to augment", None))
    }
}

/// Each changes when what it stands for does.
pub struct Fingerprints {
    /// The compiler or the interpreter, and what is installed for it.
    pub toolchain: String,
    /// Every file of the project.
    pub files: String,
    /// The files that the code may read.
    pub data: String,
}

pub struct InPlay {
    /// The targets whose inputs will be drawn.
    pub owners: BTreeSet<TargetId>,
    /// Those, and whatever else their laws call.
    pub called: BTreeSet<TargetId>,
    /// Whether the command goes through every given input, and not just a sample.
    pub takes_every_input: bool,
}

#[derive(Default)]
pub struct Demands {
    /// The modules that the command works on.
    pub modules: BTreeSet<String>,
    /// Targets whose workers are guarded, so that one of those can import any module.
    pub guarded: BTreeSet<TargetId>,
    /// Whether a law may call a helper.
    pub has_helpers: bool,
    /// The dotted path of each helper that makes inputs, and the module whose laws use it.
    pub makers: BTreeMap<String, String>,
    /// The dotted path of the context round each call of a target.
    pub contexts: BTreeMap<TargetId, String>,
}

pub struct Vetting {
    pub may_run: bool,
    /// The engine adds the law's place.
    pub problem: Option<Problem>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Recording {
    /// In a form of the language's own.
    pub calls: Vec<String>,
    /// Why the tests may have shown less than they could.
    pub trouble: Option<String>,
}

pub type Examples = BTreeMap<TargetId, Vec<Input>>;

pub struct Probes {
    /// By number.
    pub probes: Vec<Probe>,
    /// Its callers say which of them each call reaches.
    pub build: Arc<dyn Build>,
    /// Files that have none.
    pub problems: Vec<Problem>,
}

pub trait Exporter: Dialect {
    /// For each statement, whether it passes as a test. The outer error says why none could be tried.
    fn confirm(
        &self,
        tried: &[(TargetId, &Statement)],
        callers: &dyn Callers,
    ) -> Result<Vec<Written<()>>, Error>;
}

#[derive(Clone, Default)]
pub struct AugmentOptions {
    pub out: PathBuf,
    pub rejected: Option<PathBuf>,
    pub variants: Option<u32>,
    /// The ids of the relations that the user holds to be true.
    pub assumed: Vec<String>,
}

/// The engine's scheduler and workers, lent to a language.
pub trait Callers {
    /// Does `work` for each place in `ids`, side by side, with a caller of the plain code that has begun on that target.
    fn each(
        &self,
        label: &'static str,
        purpose: Purpose,
        ids: &[TargetId],
        work: &(dyn Fn(usize, &mut dyn Caller) + Sync),
    );

    /// Does work that takes a core of its own.
    fn alone(&self, label: &'static str, work: &mut dyn FnMut());
}

impl dyn Callers + '_ {
    /// [`Callers::each`], with the results in order.
    pub fn map<R: Send + Sync>(
        &self,
        label: &'static str,
        purpose: Purpose,
        ids: &[TargetId],
        work: impl Fn(usize, &mut dyn Caller) -> R + Sync,
    ) -> Vec<R> {
        let results: Vec<OnceLock<R>> = ids.iter().map(|_| OnceLock::new()).collect();
        self.each(label, purpose, ids, &|place, caller| _ = results[place].set(work(place, caller)));
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }
}
