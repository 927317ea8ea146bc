//! The inputs that trials start with: each relation's last counterexample, and its groups in the saved suite.

use std::collections::BTreeMap;

use covary_core::check::Checked;
use covary_core::law::{Law, parse_value};
use covary_core::value::Value;
use covary_core::value::print::expr;

use crate::project::Project;

const COUNTEREXAMPLES: &str = "counterexamples.json";
pub const SUITE: &str = "suite.json";

/// The text of each variable's value.
type Inputs = BTreeMap<String, String>;

/// For each relation's id, its groups.
pub type SavedSuite = BTreeMap<String, Vec<Inputs>>;

pub struct SavedInputs<'a> {
    project: &'a Project<'a>,
    /// By relation's id.
    counterexamples: BTreeMap<String, Inputs>,
    suite: SavedSuite,
}

impl<'a> SavedInputs<'a> {
    pub fn load(project: &'a Project<'a>) -> Self {
        let counterexamples = project.store.load(COUNTEREXAMPLES).unwrap_or_default();
        Self { project, counterexamples, suite: project.store.load(SUITE).unwrap_or_default() }
    }

    pub fn recall(&self, law: &Law) -> Vec<Vec<Value>> {
        let id = law.id();
        let values = |texts: &Inputs| {
            let value = |name: &String| parse_value(texts.get(name)?, "", self.project.catalog()).ok();
            law.variables.iter().map(|variable| value(&variable.name)).collect()
        };
        self.counterexamples
            .get(&id)
            .into_iter()
            .chain(self.suite.get(&id).into_iter().flatten())
            .filter_map(values)
            .collect()
    }
}

/// A fixed violation stays on file, so that it is also the first thing tried after a relapse.
pub fn keep_counterexamples<'a>(project: &Project, results: impl IntoIterator<Item = &'a Checked>) {
    let entry = |checked: &Checked| {
        let inputs = checked.law.variables.iter().zip(&checked.counterexample.as_ref()?.inputs);
        Some((
            checked.law.id(),
            inputs.map(|(variable, value)| (variable.name.clone(), expr(value))).collect(),
        ))
    };
    let new: Vec<(String, Inputs)> = results.into_iter().filter_map(entry).collect();
    if new.is_empty() {
        return;
    }
    let _turn = project.store.lock();
    let mut all: BTreeMap<String, Inputs> = project.store.load(COUNTEREXAMPLES).unwrap_or_default();
    all.extend(new);
    if let Err(error) = project.store.save(COUNTEREXAMPLES, &all) {
        project.events.warn(format!(
            "counterexamples were not saved in .covary/, so they will not be replayed: {error}"
        ));
    }
}
