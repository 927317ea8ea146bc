//! The inputs that `check` tries first: each relation's last counterexample, and its groups in the suite.

use std::collections::BTreeMap;

use covary_core::check::Checked;
use covary_core::document::RelationEntry;
use covary_core::law::{Law, parse_value};
use covary_core::print::expr;
use covary_core::value::Value;

use crate::adequacy::{SUITE, SavedSuite};
use crate::progress::warn;
use crate::project::Project;

const COUNTEREXAMPLES: &str = "counterexamples.json";

/// The text of each variable's value.
type Inputs = BTreeMap<String, String>;

pub struct Memory<'a> {
    project: &'a Project,
    /// By relation's id.
    counterexamples: BTreeMap<String, Inputs>,
    suite: SavedSuite,
}

impl<'a> Memory<'a> {
    pub fn load(project: &'a Project) -> Self {
        let counterexamples = project.store.load(COUNTEREXAMPLES).unwrap_or_default();
        Self { project, counterexamples, suite: project.store.load(SUITE).unwrap_or_default() }
    }

    pub fn recall(&self, law: &Law) -> Vec<Vec<Value>> {
        let groups = self.suite.get(&law.id()).into_iter().flatten();
        self.counterexample(law)
            .into_iter()
            .chain(groups.filter_map(|texts| self.values(law, texts)))
            .collect()
    }

    pub fn counterexample(&self, law: &Law) -> Option<Vec<Value>> {
        self.values(law, self.counterexamples.get(&law.id())?)
    }

    fn values(&self, law: &Law, texts: &Inputs) -> Option<Vec<Value>> {
        let value = |name: &String| parse_value(texts.get(name)?, "", self.project.catalog()).ok();
        law.variables.iter().map(|variable| value(&variable.name)).collect()
    }

    /// Those of its counterexample.
    pub fn inputs(checked: &Checked) -> Option<Inputs> {
        let inputs = checked.law.variables.iter().zip(&checked.counterexample.as_ref()?.inputs);
        Some(inputs.map(|(variable, value)| (variable.name.clone(), expr(value))).collect())
    }

    /// A fixed violation stays on file, so that it is also the first thing tried after a relapse.
    pub fn keep(self, results: Vec<(RelationEntry, Option<Inputs>)>) -> Vec<RelationEntry> {
        let (entries, inputs): (Vec<RelationEntry>, Vec<_>) = results.into_iter().unzip();
        if inputs.iter().any(Option::is_some) {
            let store = &self.project.store;
            let new = entries.iter().zip(inputs);
            let _turn = store.lock();
            let mut all: BTreeMap<String, Inputs> = store.load(COUNTEREXAMPLES).unwrap_or_default();
            all.extend(new.filter_map(|(entry, inputs)| Some((entry.claim.id.clone(), inputs?))));
            if let Err(error) = store.save(COUNTEREXAMPLES, &all) {
                warn(format!(
                    "counterexamples were not saved in .covary/, so they will not be replayed: {error}"
                ));
            }
        }
        entries
    }
}
