//! The black boxes that the settings declare, as a language and as a program.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use covary_core::catalog::{Catalog, TargetId, Type};
use covary_core::document::Problem;
use covary_core::domain::Domain;
use covary_core::law::Law;
use covary_core::value::Call;
use covary_language::{AugmentOptions, Context, Error, InPlay, Language, Presence, Program, Vetting};
use covary_worker::Build;

use crate::augment::augment;
use crate::boxes::Boxes;
use crate::connection::{Connection, Terms};
use crate::declaration::Declaration;
use crate::fields::{misnamed, unsent};

pub struct BlackBoxes {
    /// The targets, and the user's transformations.
    pub declared: Vec<Declaration>,
    pub terms: Terms,
}

impl Language for BlackBoxes {
    fn name(&self) -> &'static str {
        "blackbox"
    }

    fn noun(&self) -> &'static str {
        "black box"
    }

    fn extension(&self) -> Option<&'static str> {
        None
    }

    fn detect(&self, _: &Context) -> Presence {
        let targets = self.declared.iter().filter(|own| !own.is_transformation);
        Presence::Declared(targets.map(|own| own.name.clone()).collect())
    }

    fn scan(&self, context: &Arc<Context>) -> Result<Box<dyn Program>, Error> {
        Ok(Box::new(Declared {
            context: context.clone(),
            terms: self.terms.clone(),
            boxes: Boxes::new(self.declared.clone()),
            called: BTreeSet::new(),
            connection: OnceLock::new(),
        }))
    }
}

struct Declared {
    context: Arc<Context>,
    terms: Terms,
    boxes: Boxes,
    called: BTreeSet<TargetId>,
    connection: OnceLock<Result<Arc<Connection>, Error>>,
}

impl Declared {
    fn connect(&self) -> Result<Arc<Connection>, Error> {
        let open = || Connection::open(&self.context, &self.boxes, &self.terms, &self.called).map(Arc::new);
        self.connection.get_or_init(open).clone()
    }
}

impl Program for Declared {
    fn catalog(&self) -> &Catalog {
        &self.boxes.catalog
    }

    fn build(&self) -> Result<Arc<dyn Build>, Error> {
        Ok(self.connect()?)
    }

    fn problems(&self) -> &[Problem] {
        &self.boxes.problems
    }

    fn paste(&self, calls: &[Arc<Call>]) -> String {
        self.boxes.paste(calls)
    }

    /// They may share a cap on calls, and then their order matters. Each has its own number of calls under way.
    fn most_jobs(&self) -> usize {
        1
    }

    fn focus(&mut self, find: &dyn Fn(&dyn Program) -> InPlay) {
        let in_play = find(self);
        self.boxes.read_inputs(&self.context.folder, &self.context.settings, &in_play);
        self.called = in_play.called;
    }

    fn vet(&self, law: &Law) -> Vetting {
        let target = &self.catalog().targets[law.owner];
        let records = target.params.first().and_then(|param| param.usual.as_ref());
        let problem = match records.zip(self.boxes.declared[law.owner].inputs.as_ref()) {
            Some((Type::Choice(records), file)) => {
                misnamed(law, records, file).or_else(|| unsent(law, target, records))
            }
            _ => None,
        };
        Vetting {
            may_run: target.obstacle.is_none() && problem.as_ref().is_none_or(|own| !own.fatal),
            problem,
        }
    }

    fn finish(&self) {
        if let Some(Ok(connection)) = self.connection.get() {
            connection.account(&self.boxes, &self.context.events);
        }
    }

    fn augment(
        &self,
        id: TargetId,
        domain: &Domain,
        laws: Vec<Law>,
        options: &AugmentOptions,
    ) -> Result<(), Error> {
        augment(&self.context, &self.boxes, id, domain, laws, options, &|| self.connect())
    }
}
