//! What it takes to run saved relations: the domains of their targets, and of whatever builds their inputs.

use covary_core::check::{Budget, CHECK_TRIALS};
use covary_core::domain::{Domain, World};
use covary_core::profiling::complete;
use covary_core::runner::Runner;
use covary_core::target::TargetId;

use crate::relations::{Relation, Saved};
use crate::session::Session;
use crate::survey::{Recorded, Survey};

pub struct Checking<'a> {
    saved: &'a Saved,
    survey: Survey<'a>,
    pub budget: Budget,
}

impl<'a> Checking<'a> {
    /// Objects need constructors with domains. Those that the files do not describe are studied now.
    pub fn new<'r>(
        session: &'a Session<'a>,
        saved: &'a Saved,
        relations: impl Iterator<Item = &'r Relation> + Clone,
    ) -> Self {
        Self::of(
            session,
            saved,
            &relations.clone().map(|relation| relation.law.owner).collect::<Vec<_>>(),
            relations,
        )
    }

    /// The same for these targets, some of which may have no relation.
    pub fn of<'r>(
        session: &'a Session<'a>,
        saved: &'a Saved,
        ids: &[TargetId],
        relations: impl Iterator<Item = &'r Relation>,
    ) -> Self {
        let catalog = session.project.catalog();
        let settings = &session.project.settings;
        let mut survey = Survey::new(session, &saved.domains, Recorded::new());
        let types = relations.flat_map(|relation| &relation.law.variables).filter_map(|variable| {
            variable
                .given
                .clone()
                .or(variable.param.map(|(id, param)| catalog.targets[id].params[param].ty.clone()))
        });
        let mut builders = survey.builders(ids, types.collect());
        builders.retain(|id| !survey.world.domains.contains_key(id));
        survey.build_up(builders);
        Self {
            saved,
            survey,
            budget: Budget { seed: settings.seed, trials: settings.trials.unwrap_or(CHECK_TRIALS) },
        }
    }

    pub fn world(&self) -> &World<'a> {
        &self.survey.world
    }

    /// The domain as the relation file or the signature gives it.
    pub fn stated(&self, id: TargetId) -> Domain {
        self.saved.domain(id, self.world().catalog)
    }

    /// The stated domain, with any gaps that matter to these relations filled by probing.
    pub fn domain(&self, id: TargetId, relations: &[&Relation], runner: &mut dyn Runner) -> Domain {
        let mut variables = relations.iter().flat_map(|relation| &relation.law.variables);
        if relations.is_empty() || variables.any(|variable| variable.given.is_none()) {
            complete(self.world(), id, self.stated(id), self.budget.seed, runner)
        } else {
            self.stated(id)
        }
    }
}
