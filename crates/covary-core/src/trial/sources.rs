//! The source calls of some laws' trials. Laws share them, so they show cheaply where a trial would lead.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{LawUnderTest, bind_inputs};
use crate::generate::Pool;
use crate::law::{Owner, Planned, plan_source_call};
use crate::runner::{Memo, Runner};
use crate::value::{Call, Value};

#[derive(Default)]
pub struct Sources {
    /// Each once, in the order of the inputs.
    pub calls: Vec<Arc<Call>>,
    /// For each law and input: the values of its variables, and the place of its source call if it has one.
    pub trials: Vec<Vec<(Vec<Value>, Option<usize>)>>,
    places: FxHashMap<Arc<Call>, usize>,
}

impl Sources {
    /// The laws are the same each time. The runner makes only the calls that conditions and arguments need.
    pub fn add(
        &mut self,
        subjects: &[&LawUnderTest],
        pool: &Pool,
        numbers: Range<usize>,
        owner: Owner,
        runner: &mut dyn Runner,
    ) {
        let mut bound = bind_inputs(subjects, pool, numbers.clone());
        self.trials.resize(subjects.len(), vec![]);
        let mut memo = Memo::default();
        let by_input = (0..numbers.len()).flat_map(|input| (0..subjects.len()).map(move |law| (law, input)));
        let mut open: Vec<(usize, Vec<Value>)> =
            by_input.filter_map(|(law, input)| Some((law, bound[law].get_mut(input)?.take()?))).collect();
        while !open.is_empty() {
            for (law, inputs) in std::mem::take(&mut open) {
                match plan_source_call(&subjects[law].law, &inputs, owner, &mut memo) {
                    Planned::Pending => open.push((law, inputs)),
                    Planned::Discarded => {}
                    Planned::Trial(call) => {
                        let place = call.map(|call| {
                            *self.places.entry(call.clone()).or_insert_with(|| {
                                self.calls.push(call);
                                self.calls.len() - 1
                            })
                        });
                        self.trials[law].push((inputs, place));
                    }
                }
            }
            memo.fetch(runner);
        }
    }
}
