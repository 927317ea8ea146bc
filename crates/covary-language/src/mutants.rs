//! Some of a program's mutants.

use std::collections::BTreeMap;
use std::sync::Arc;

use covary_core::catalog::Target;
use covary_core::mutation::{Depth, Difference, Fate, Inventory, Seeker};
use covary_worker::{Build, Caller, WorkerError};

use crate::error::Error;
use crate::tests::TestSuite;

pub trait Mutants: Send + Sync {
    fn inventory(&self) -> &Inventory;

    /// Compiles the code with all of them in it.
    fn build(&self) -> Result<Schemata, Error>;

    /// The error says why the project's tests cannot judge them.
    fn suite(&self) -> Result<&dyn TestSuite, Error> {
        Err(Error::because("Covary runs no tests in this language; use --by relations"))
    }

    /// How hard to look for assertions until the user asks about one mutant.
    fn first_depth(&self) -> Depth {
        Depth::Deep
    }

    /// Turns a way in which the mutant differs into an assertion. `None` means that there is none to be had, which a
    /// worker that fails can never show.
    fn assertion(
        &self,
        search: Search,
        difference: Option<Difference>,
    ) -> Result<Option<Assertion>, WorkerError> {
        Ok(difference.and_then(|difference| {
            let text = search.seeker.as_law(&difference)?;
            let units = (0..self.inventory().units.len()).collect();
            Some(Assertion { difference, text, units })
        }))
    }
}

/// Code that holds mutants.
pub struct Schemata {
    /// The mutants that are not in it, and why.
    pub absent: BTreeMap<usize, Fate>,
    /// Its callers can make their calls on any mutant.
    pub build: Arc<dyn Build>,
    /// The same, started as differently as may be, so that a result which rests on chance differs between the two.
    pub twin: Arc<dyn Build>,
}

/// The search of one target's inputs for what tells one mutant from the original.
pub struct Search<'a> {
    pub target: &'a Target,
    pub mutant: usize,
    pub seeker: &'a Seeker<'a>,
    /// Of the build and of its twin.
    pub on_mutant: &'a mut dyn Caller,
    pub on_original: &'a mut dyn Caller,
}

pub struct Assertion {
    pub difference: Difference,
    pub text: String,
    /// Those that it rests on.
    pub units: Vec<usize>,
}
