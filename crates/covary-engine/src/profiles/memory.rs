//! Keeps profiles for later commands.

use std::collections::{BTreeSet, HashMap};

use covary_core::catalog::TargetId;
use covary_core::names::short_id;

use super::{Lenders, Probing};
use crate::cache::Cache;
use crate::call_graph::CallGraph;
use crate::mutants::MutantSet;

pub struct Memory<'a> {
    mutants: &'a MutantSet<'a>,
    cache: Cache<'a>,
    graph: CallGraph<'a>,
    units: HashMap<&'a str, Vec<usize>>,
    context: String,
    all_units: String,
}

/// One try at a target.
pub struct Question {
    pub id: TargetId,
    pub lenders: Lenders,
    /// The targets that make its arguments.
    pub builders: Vec<TargetId>,
    /// Of all that the profile rests on, apart from the code.
    pub digest: String,
}

impl<'a> Memory<'a> {
    pub fn open(mutants: &'a MutantSet<'a>, name: &str) -> Self {
        Self {
            mutants,
            cache: mutants.cache(name),
            graph: CallGraph::new(mutants.session.project.catalog()),
            units: mutants.units_by_target(),
            context: mutants.calling_context(),
            all_units: mutants.all_units(),
        }
    }

    pub fn recall(&self, question: &Question) -> Option<Probing> {
        let id = self.line(question);
        self.cache.get(&id, &self.key(question, &self.all_units)).or_else(|| {
            self.cache.has_current_units(&id)?;
            self.cache.get(&id, &self.key(question, &self.code_in_reach(question)))
        })
    }

    /// A profile only guides what is then tried, so it lasts until code changes that its target names. Any edit might
    /// remove an obstacle.
    pub fn keep(&self, question: &Question, probing: &Probing) {
        if !self.cache.is_on() {
            return;
        }
        let mut keys = vec![self.key(question, &self.all_units)];
        keys.extend(probing.is_ok().then(|| self.key(question, &self.code_in_reach(question))));
        self.mutants.session.save_footprint();
        self.cache.put(&self.line(question), &Vec::from_iter(keys.iter().map(String::as_str)), [], probing);
    }

    fn line(&self, question: &Question) -> String {
        let is_second_try = question.lenders == Lenders::Neighbours;
        format!("{} {is_second_try}", self.mutants.session.project.target(question.id).id)
    }

    fn key(&self, question: &Question, code: &str) -> String {
        short_id(&[&self.context, &question.digest, code])
    }

    fn code_in_reach(&self, question: &Question) -> String {
        let project = self.mutants.session.project;
        let reached = self.graph.with_callees(question.builders.iter().copied().chain([question.id]));
        let units = reached.into_iter().filter_map(|id| self.units.get(&*project.target(id).id)).flatten();
        self.mutants.inventory().digest(units.copied().collect::<BTreeSet<_>>())
    }
}
