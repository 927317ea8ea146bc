//! Applies the transformations that laws declare, and has the oracle confirm each instance.

use rustc_hash::FxHashSet;

use crate::catalog::Type;
use crate::generate::Pool;
use crate::law::{Derived, Discard, Judged, Law, Owner, Trial, derive};
use crate::runner::{Memo, Runner};
use crate::trial::{Steadiness, judge_all};
use crate::value::Value;
use crate::value::place::digest;

/// Unless the user says how many, a record is tried with every combination of a law's other values, up to this many.
const MAX_COMBINATIONS: usize = 32;
/// Turns a record's digest into the mark that it has had its turn.
const VISITED: u64 = 0x9e37_79b9_7f4a_7c15;

pub struct Instance {
    /// The place of its law.
    pub family: usize,
    /// The transformed inputs that are new. Most laws have one.
    pub inputs: Vec<Value>,
    pub duplicates: usize,
    /// Whether an earlier law made these inputs of the same parent. They are duplicates, unless this law fails on them.
    pub is_shared: bool,
    pub fate: Admission,
}

pub enum Admission {
    Duplicate,
    Discarded(Discard),
    /// The transformation has no value, for this reason.
    Failed(String),
    Judged(Box<Trial>),
}

struct Family {
    law: Law,
    types: Vec<Type>,
    /// The place of the variable that is the record.
    record: Option<usize>,
    /// Values for the other variables, where all of them are tried.
    combinations: Option<Vec<Vec<Value>>>,
    steadiness: Steadiness,
}

pub struct Augmenter<'a> {
    owner: Owner<'a>,
    pool: &'a Pool<'a>,
    families: Vec<Family>,
    variants: usize,
    /// The digests of the data set and of every instance so far.
    pub seen: FxHashSet<u64>,
}

impl<'a> Augmenter<'a> {
    /// `variants` is the number of draws of a law's other variables for each record.
    pub fn new(owner: Owner<'a>, pool: &'a Pool<'a>, laws: Vec<Law>, variants: Option<usize>) -> Self {
        let family = |law: Law| {
            let types: Vec<Type> =
                law.variables.iter().map(|variable| pool.type_of(&law, variable)).collect();
            let record = law.variables.iter().position(|variable| variable.pooled);
            let others = || (0..types.len()).filter(|at| Some(*at) != record);
            let draws_records = others().any(|at| law.variables[at].given.is_none());
            let combinations =
                pool.every_input(&others().map(|at| types[at].clone()).collect::<Vec<_>>()).filter(|all| {
                    all.len() <= variants.unwrap_or(if draws_records { 1 } else { MAX_COMBINATIONS })
                });
            Family { law, types, record, combinations, steadiness: Steadiness::default() }
        };
        let families = laws.into_iter().map(family).collect();
        Self { owner, pool, families, variants: variants.unwrap_or(1), seen: FxHashSet::default() }
    }

    /// The most trials that one record makes.
    pub fn trials_per_record(&self) -> usize {
        self.families.iter().map(|family| family.combinations.as_ref().map_or(self.variants, Vec::len)).sum()
    }

    /// The first way in which the target disagreed with itself.
    pub fn noise(&self) -> Option<String> {
        self.families.iter().find_map(|family| family.steadiness.noise.clone())
    }

    /// They depend on the record's content and the seed, and not on where the record stands.
    fn bindings(&self, family: &Family, parent: &Value, digest: u64) -> Vec<Vec<Value>> {
        let with_record = |others: &Vec<Value>| {
            let mut values = others.clone();
            family.record.iter().for_each(|at| values.insert(*at, parent.clone()));
            values
        };
        let draw = |variant: usize| {
            let number = (digest as usize).wrapping_add(variant);
            self.pool.bind(&family.law, &family.types, number, Some(&vec![Some(parent.clone())]))
        };
        match &family.combinations {
            Some(all) => all.iter().map(with_record).collect(),
            None => (0..self.variants).filter_map(draw).collect(),
        }
    }

    /// For each parent, its instances, and what it added to `seen`.
    pub fn run(&mut self, parents: &[&Value], runner: &mut dyn Runner) -> Vec<(Vec<Instance>, Vec<u64>)> {
        let mut results = Vec::new();
        let mut jobs = Vec::new();
        let mut memo = Memo::at_scale(1.0);
        for (at, parent) in parents.iter().enumerate() {
            let digest = digest(parent);
            let is_new = self.seen.insert(digest ^ VISITED);
            let mut instances = Vec::new();
            for (place, family) in self.families.iter().enumerate() {
                for values in self.bindings(family, parent, digest) {
                    jobs.extend(is_new.then_some((at, instances.len(), place, values, Derived::Pending)));
                    let duplicates = usize::from(!is_new);
                    instances.push(Instance {
                        family: place,
                        inputs: vec![],
                        is_shared: false,
                        duplicates,
                        fate: Admission::Duplicate,
                    });
                }
            }
            results.push((instances, vec![digest ^ VISITED]));
        }
        while jobs.iter().any(|job| matches!(job.4, Derived::Pending)) {
            for (_, _, family, values, derived) in
                jobs.iter_mut().filter(|job| matches!(job.4, Derived::Pending))
            {
                *derived = derive(&self.families[*family].law, values, self.owner, &mut memo);
            }
            memo.fetch(runner);
        }
        jobs.retain_mut(|(at, place, _, _, derived)| {
            let (instances, added) = &mut results[*at];
            let instance = &mut instances[*place];
            match std::mem::replace(derived, Derived::Pending) {
                Derived::Discarded(why) => instance.fate = Admission::Discarded(why),
                Derived::Failed(why) => instance.fate = Admission::Failed(why),
                Derived::Inputs(inputs) => {
                    let digests: Vec<u64> = inputs.iter().map(digest).collect();
                    instance.is_shared = digests.iter().all(|own| added.contains(own));
                    for (input, own) in inputs.into_iter().zip(digests) {
                        if instance.is_shared || self.seen.insert(own) {
                            added.push(own);
                            instance.inputs.push(input);
                        } else {
                            instance.duplicates += 1;
                        }
                    }
                }
                Derived::Pending => {}
            }
            !instance.inputs.is_empty()
        });
        let trials: Vec<_> = jobs.iter().map(|job| (&self.families[job.2].law, &job.3[..])).collect();
        let mut rows: Vec<Vec<Judged>> = vec![vec![]; self.families.len()];
        for (job, judged) in jobs.iter().zip(judge_all(&trials, self.owner, &mut memo, runner)) {
            rows[job.2].push(judged);
        }
        for (family, row) in self.families.iter_mut().zip(&mut rows) {
            family.steadiness.confirm(&family.law, row, self.owner, runner);
        }
        for (at, place, family, ..) in jobs.into_iter().rev() {
            results[at].0[place].fate = match rows[family].pop() {
                Some(Judged::Trial(trial)) => Admission::Judged(trial),
                Some(Judged::Discarded(why)) => Admission::Discarded(why),
                _ => Admission::Discarded(Discard::Capped),
            };
        }
        results
    }
}
