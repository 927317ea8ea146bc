//! Decides which of a hunt's failed calls point at the code, and makes each as small as it can be.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::doubts::{Case, HUGE};
use super::endless::endless;
use super::vouching::Vouching;
use crate::accident::{Accident, Mishap, mark_of};
use crate::adequacy::Found;
use crate::catalog::{Catalog, Fit, Input, Kind, Pledge, Target, Type};
use crate::document::{Counts, Grounds};
use crate::domain::{is_meant, is_slip};
use crate::gate::Gate;
use crate::law::parse_call;
use crate::names::{identifiers, last_part};
use crate::runner::Runner;
use crate::trial::simpler_inputs;
use crate::value::{Outcome, Raised, Raiser, Value};

/// An accident that is less plain than this is not reported.
const THRESHOLD: f64 = 0.4;
/// Faults of one target that are shrunk, the calls that each may take, and how many are reported.
const MAX_WEIGHED: usize = 10;
const MAX_CALLS: usize = 400;
const MAX_REPORTED: usize = 5;
const BATCH: usize = 16;
/// An error on a larger share of the inputs more likely shows that they are not what the target is for.
const COMMON: f64 = 0.3;
/// Its first so many inputs are usual ones, and it is not there to decline any if it declines less than this share.
const USUAL: usize = 100;
const RARE: f64 = 0.08;

pub struct Judge<'a> {
    gate: &'a Gate<'a>,
    target: &'a Target,
    catalog: &'a Catalog,
    vouching: &'a Vouching<'a>,
    found: &'a [Found],
    /// The marks of the errors that the project's own tests bring about.
    expected: BTreeSet<String>,
    /// The classes that the target was seen to raise on purpose.
    stated: Vec<String>,
    /// Whether one of them is the project's own, or its docs list what it raises.
    has_own_errors: bool,
    /// Whether it has returned on nearly every input that it may be given, so that it is not there to decline any.
    takes_anything: bool,
}

impl<'a> Judge<'a> {
    /// The first `recorded` of the calls are those of the tests.
    pub fn new(gate: &'a Gate<'a>, vouching: &'a Vouching<'a>, found: &'a [Found], recorded: usize) -> Self {
        let Vouching { target, catalog, .. } = *vouching;
        let error_of =
            |found: &'a Found| if let Outcome::Raised(error) = &found.outcome { Some(error) } else { None };
        let is_stated =
            |error: &&Raised| error.site.as_ref().is_some_and(|site| site.raiser == Raiser::Project);
        let stated =
            BTreeSet::from_iter(found.iter().filter_map(error_of).filter(is_stated).map(Raised::class));
        let is_own =
            |class: &&str| catalog.classes.keys().any(|path| last_part(path) == *class && catalog.owns(path));
        let lists_errors = [":raise", "Raises:", "Raises\n", "@raise"]
            .iter()
            .any(|sign| target.doc.contains(sign))
            && identifiers(&target.doc).any(|word| word.ends_with("Error") || word.ends_with("Exception"));
        let allowed = Vec::from_iter(found.iter().filter(|own| vouching.allows_all(&own.input)).take(USUAL));
        let is_declined =
            |own: &Found| matches!(&own.outcome, Outcome::Raised(error) if !is_slip(error, target, catalog));
        let declined = allowed.iter().filter(|own| is_declined(own)).count();
        Self {
            takes_anything: (declined as f64) < RARE * allowed.len() as f64,
            gate,
            target,
            catalog,
            vouching,
            found,
            expected: found[..recorded]
                .iter()
                .filter_map(error_of)
                .map(|own| mark_of(own, gate.id))
                .collect(),
            has_own_errors: lists_errors || stated.iter().any(is_own),
            stated: stated.into_iter().map(str::to_owned).collect(),
        }
    }

    pub fn accidents(&self, runner: &mut dyn Runner) -> Vec<Accident> {
        let mut faults: BTreeMap<(Grounds, String), Vec<&Found>> = BTreeMap::new();
        for found in self.found {
            if let Some(fault) = self.fault(&found.input, &found.outcome) {
                faults.entry(fault).or_default().push(found);
            }
        }
        if !faults.is_empty() {
            let retired = self.retired(runner);
            faults.retain(|(_, mark), _| !retired.contains(mark));
        }
        let mut best = Vec::new();
        for (fault, cases) in faults {
            let rank = |found: &Found| (100.0 * self.plainness(fault.0, &found.input, &found.outcome)) as u64;
            let plainest = cases.iter().max_by_key(|own| (rank(own), std::cmp::Reverse(own.weight())));
            best.extend(plainest.map(|own| (rank(own), *own, cases.len(), fault.clone())));
        }
        best.sort_by_key(|(rank, ..)| std::cmp::Reverse(*rank));
        best.truncate(MAX_WEIGHED);
        let mut all: Vec<Accident> = best
            .into_iter()
            .filter_map(|(_, found, count, fault)| self.accident(found, count, &fault, runner))
            .collect();
        all.extend(endless(self.vouching, self.found, runner));
        all.retain(|own| own.plainness >= THRESHOLD);
        all.sort_by(|a, b| b.plainness.total_cmp(&a.plainness));
        all.truncate(MAX_REPORTED);
        all
    }

    /// The marks of the calls that relation files have set aside, so that another input does not bring them back.
    fn retired(&self, runner: &mut dyn Runner) -> BTreeSet<String> {
        let calls =
            self.gate.saved.iter().filter_map(|(claim, _)| claim.strip_prefix("accepts(")?.strip_suffix(')'));
        let inputs =
            calls.filter_map(|text| parse_call(text, &self.target.module, self.target, self.catalog).ok());
        let outcomes = self.run(&Vec::from_iter(inputs), runner);
        outcomes.iter().filter_map(|outcome| self.mark(outcome)).collect()
    }

    fn run(&self, inputs: &[Input], runner: &mut dyn Runner) -> Vec<Outcome> {
        let calls =
            inputs.iter().map(|input| Arc::new(self.target.call(&self.target.without_defaults(input))));
        runner.run(&Vec::from_iter(calls))
    }

    fn mark(&self, outcome: &Outcome) -> Option<String> {
        match outcome {
            Outcome::Raised(error) => Some(mark_of(error, self.gate.id)),
            Outcome::Returned(result) => self.breaks_hint(result).then(|| result.type_name().to_owned()),
            _ => None,
        }
    }

    /// Only plain values are judged, since an object may stand in for what the hint names.
    fn breaks_hint(&self, result: &Value) -> bool {
        let hint = &self.target.returns;
        let is_plain =
            |ty: &Type| !matches!(ty, Type::Object(_) | Type::Decimal(..) | Type::Seq(..) | Type::Choice(_));
        let can_tell = match result {
            Value::None => true,
            Value::Seq(..) | Value::Dict(_) | Value::Object(_) => false,
            _ => hint.alternatives().iter().all(is_plain),
        };
        can_tell
            && !self.target.loose_signature
            && matches!(self.target.kind, Kind::Function | Kind::Method | Kind::Property)
            && !hint.admits(result, Fit::Argument, self.catalog)
    }

    /// Why this call is a fault, if it is one, and what tells that fault from others.
    fn fault(&self, input: &Input, outcome: &Outcome) -> Option<(Grounds, String)> {
        let mark = self.mark(outcome)?;
        let grounds = match outcome {
            Outcome::Raised(_) if self.expected.contains(&mark) => None,
            Outcome::Raised(error) => self.grounds(error, input),
            _ => Some(Grounds::Hint),
        };
        grounds
            .filter(|own| *own == Grounds::InternalError || self.vouching.vouches_for(input))
            .zip(Some(mark))
    }

    fn grounds(&self, error: &Raised, input: &Input) -> Option<Grounds> {
        let errors = &self.catalog.errors;
        let domain = self.vouching.domain;
        let is_listed = |class: &&String| !domain.crashes.contains(class) && !errors.refusals.contains(class);
        let listed = Vec::from_iter(domain.refuses.iter().filter(is_listed).cloned());
        let is_slip = is_slip(error, self.target, self.catalog);
        let has = |test: &dyn Fn(&Value) -> bool| input.iter().flatten().any(|value| value.contains(test));
        // A key that the caller chose, or left out of a record, is the caller's mistake.
        let is_callers_key = || {
            let is_key = |part: &Value| part.size() > 1 && *error.message == crate::value::print::expr(part);
            error.is_one_of(&errors.lookup)
                && !error.message.contains("index")
                && has(&|part| matches!(part, Value::Dict(_)) || is_key(part) || part.as_i64().is_some())
        };
        let is_raised_inside = error.site.as_ref().is_some_and(|site| {
            site.raiser == Raiser::Operation
                && !self.target.holds(&site.place)
                && error.is_one_of(&errors.refusals)
        });
        match () {
            () if self.gate.profile.saved && is_slip && error.is_one_of(&listed) => None,
            () if error.is_one_of(&errors.aborts) && error.is_one_of(&errors.exhaustion) => None,
            () if is_slip && error.is_one_of(&errors.internal) => Some(Grounds::InternalError),
            () if is_slip && self.target.pledge == Pledge::ReturnsErrors => Some(Grounds::LeakedError),
            () if is_slip && self.target.pledge == Pledge::Returns => Some(Grounds::Crash),
            () if is_meant(error, self.target, self.catalog) || error.is_one_of(&errors.out_of_range) => None,
            () if has(&|part| part.as_f64().is_some_and(|x| x.abs() > HUGE)) || is_callers_key() => None,
            () if error.is_one_of(&errors.overflow) && !has(&|part| part.as_str().is_some()) => None,
            () if error.site.as_ref().is_some_and(|site| site.place.is_empty()) => None,
            () if self.has_own_errors && !error.is_one_of(&self.stated) => Some(Grounds::LeakedError),
            () => (is_slip || (self.takes_anything && is_raised_inside)).then_some(Grounds::Crash),
        }
    }

    /// From 0 to 1, and lower for each thing about the input that a maintainer could call the caller's mistake.
    fn plainness(&self, grounds: Grounds, input: &Input, outcome: &Outcome) -> f64 {
        let input = self.target.without_defaults(input);
        if grounds == Grounds::InternalError {
            return if self.vouching.allows_all(&input) { 1.0 } else { 0.7 };
        }
        let error = if let Outcome::Raised(error) = outcome { Some(error) } else { None };
        Case { vouching: self.vouching, input: &input, error, is_crash: grounds != Grounds::LeakedError }
            .plainness()
    }

    fn accident(
        &self,
        found: &Found,
        count: usize,
        fault: &(Grounds, String),
        runner: &mut dyn Runner,
    ) -> Option<Accident> {
        let (input, neighbour) = self.shrunk(found, fault, runner);
        // It has to happen again in a fresh worker, and the same way each time.
        runner.refresh();
        let call = Arc::new(self.target.call(&self.target.without_defaults(&input)));
        let again = runner.repeat(&[call.clone(), call.clone(), call]);
        let outcome =
            again.first().filter(|_| again.iter().all(|own| self.mark(own).as_ref() == Some(&fault.1)))?;
        let consistent = self.found.iter().filter(|own| own.outcome.value().is_some()).count();
        let is_common = fault.0 == Grounds::Crash && count as f64 > COMMON * (count + consistent) as f64;
        let (result, trials) = match outcome {
            Outcome::Raised(error) => {
                (Mishap::Raised(error.clone()), Counts { crashed: count, consistent, ..Counts::default() })
            }
            _ => (
                Mishap::Returned(outcome.value()?.clone()),
                Counts { wrong_value: count, consistent: consistent - count, ..Counts::default() },
            ),
        };
        Some(Accident {
            plainness: self.plainness(fault.0, &input, outcome) * if is_common { 0.6 } else { 1.0 },
            input,
            outcome: result,
            grounds: fault.0,
            neighbour,
            trials,
            is_lazy: self.gate.profile.is_lazy,
        })
    }

    /// The smallest input that is as plain a case of the fault, and a smaller one that returns.
    fn shrunk(
        &self,
        found: &Found,
        fault: &(Grounds, String),
        runner: &mut dyn Runner,
    ) -> (Input, Option<(Input, Value)>) {
        let mut best = self.target.without_defaults(&found.input);
        let mut calls = 0;
        loop {
            let plainness = self.plainness(fault.0, &best, &found.outcome);
            let mut candidates = self.simpler(&best);
            candidates.retain(|own| self.vouching.allows_all(own) || !self.vouching.allows_all(&best));
            candidates.retain(|own| {
                let has_fewer = own.iter().flatten().count() < best.iter().flatten().count();
                has_fewer || self.plainness(fault.0, own, &found.outcome) >= plainness
            });
            let mut neighbour = None;
            let mut smaller = None;
            for batch in candidates.chunks(BATCH) {
                if calls >= MAX_CALLS || smaller.is_some() || runner.out_of_time() {
                    break;
                }
                calls += batch.len();
                for (input, outcome) in batch.iter().zip(self.run(batch, runner)) {
                    calls += if outcome.is_costly() { MAX_CALLS } else { 0 };
                    if self.fault(input, &outcome).as_ref() == Some(fault) {
                        smaller.get_or_insert(input.clone());
                    } else if let Outcome::Returned(result) = outcome {
                        neighbour.get_or_insert((input.clone(), result));
                    }
                }
            }
            match smaller {
                Some(smaller) => best = smaller,
                None => return (best, neighbour),
            }
        }
    }

    /// Without one of its options, and then with simpler arguments.
    fn simpler(&self, input: &Input) -> Vec<Input> {
        let given: Vec<usize> = (0..input.len()).filter(|param| input[*param].is_some()).collect();
        let options = given.iter().filter(|param| self.target.params[**param].optional);
        let fewer = options.map(|param| [&input[..*param], &[None], &input[param + 1..]].concat());
        let values: Vec<Value> = input.iter().flatten().cloned().collect();
        let simpler = simpler_inputs(&values, &vec![Type::Unknown; values.len()], self.catalog)
            .into_iter()
            .map(|values| {
                let mut values = values.into_iter();
                input.iter().map(|old| old.as_ref().and_then(|_| values.next())).collect()
            });
        fewer.chain(simpler).collect()
    }
}
