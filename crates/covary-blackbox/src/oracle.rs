//! Answers the core's calls from the black boxes, and asks each question once.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use covary_core::runner::Runner;
use covary_core::trial::merged;
use covary_core::value::{Call, Callee, Outcome, Text, Value, Want};
use rustc_hash::FxHashMap;

use crate::answers::Answers;
use crate::endpoint::Endpoint;
use crate::journal::Journal;
use crate::wrapping::Wrapping;

/// Failed calls that are kept to be shown, of each black box.
const MAX_FAILURES: usize = 3;
/// While streaming, the failures and the transformations' results that are remembered.
const MAX_REMEMBERED: usize = 50_000;
/// The bytes of answers that are worked on at once, and what one is taken to have until any has come.
const BATCH_BYTES: usize = 32 << 20;
const UNKNOWN_BYTES: usize = 2 << 20;

pub struct BlackBox {
    pub endpoint: Endpoint,
    pub wrapping: Wrapping,
    /// How many times each call is made.
    pub repeats: usize,
    /// A transformation's result is never put in doubt, and its failure is not the target's.
    pub is_transformation: bool,
    /// Errors by which it declines an input.
    pub refuses: Vec<String>,
    /// The first that failed in different ways, and how many did in all.
    pub failures: Vec<(Arc<Call>, Outcome)>,
    pub failed: usize,
    /// The first refusal, and how many there were.
    pub refusals: Option<(Outcome, usize)>,
    /// It is opened when discovery first asks.
    pub journal: Journal,
    pub has_explored: bool,
}

#[derive(Default)]
pub struct Oracle {
    pub boxes: BTreeMap<Text, BlackBox>,
    /// The caps that bear on the work in hand.
    pub caps: Vec<Arc<AtomicU64>>,
    /// Whether the caller sees to it that a target is not asked twice, so that memory stays flat.
    pub is_streaming: bool,
    /// Whether answers from an earlier discovery will do.
    pub is_exploring: bool,
    /// Roughly the bytes in the largest answer so far.
    largest: Option<usize>,
    known: Answers,
    /// Apart from `known`, where the first answer stays.
    failed_repeats: FxHashMap<Arc<Call>, Outcome>,
}

impl BlackBox {
    fn ask(&mut self, name: &str, calls: &[&Arc<Call>]) -> Vec<Outcome> {
        let requests: Vec<&[Value]> =
            calls.iter().flat_map(|call| std::iter::repeat_n(&call.args[..], self.repeats)).collect();
        let mut outcomes =
            Vec::from_iter(self.endpoint.call(&requests).into_iter().map(|own| self.wrapping.answer(own)));
        if self.repeats > 1 {
            outcomes = outcomes.chunks(self.repeats).map(settled).collect();
        }
        for (call, outcome) in calls.iter().zip(&mut outcomes) {
            let is_refusal = matches!(outcome, Outcome::Raised(error) if error.is_one_of(&self.refuses));
            if matches!(outcome, Outcome::Returned(_) | Outcome::Skipped) {
                continue;
            }
            if is_refusal {
                self.refusals.get_or_insert_with(|| (outcome.clone(), 0)).1 += 1;
            } else {
                self.failed += 1;
                let headline = |outcome: &Outcome| outcome.describe().lines().next().map(str::to_owned);
                let is_new = self.failures.iter().all(|(_, other)| headline(other) != headline(outcome));
                if is_new && self.failures.len() < MAX_FAILURES {
                    self.failures.push(((*call).clone(), outcome.clone()));
                }
            }
            if self.is_transformation || matches!(outcome, Outcome::Unavailable(_)) {
                *outcome = Outcome::Unavailable(format!("`{name}` {}", outcome.summary().0).into());
            }
        }
        outcomes
    }
}

/// One outcome for the repeats of a call. It has an answer only if all of them have.
fn settled(repeats: &[Outcome]) -> Outcome {
    match repeats.iter().find(|outcome| outcome.value().is_none()) {
        Some(failure) => failure.clone(),
        None => Outcome::Returned(merged(&repeats.iter().filter_map(Outcome::value).collect::<Vec<_>>())),
    }
}

impl Oracle {
    pub fn new(boxes: BTreeMap<Text, BlackBox>) -> Self {
        Self { boxes, ..Self::default() }
    }

    /// Turns records into requests first, so that those which differ only in what is not sent are asked once.
    fn wrap_and_answer(&mut self, calls: &[Arc<Call>], afresh: bool) -> Vec<Outcome> {
        if self.boxes.values().all(|own| own.wrapping.request.is_none()) {
            return self.answer(calls, afresh);
        }
        let mut requests: Vec<Arc<Call>> = Vec::new();
        let mut places = FxHashMap::default();
        let place = |call: &Arc<Call>| {
            let own = if let Callee::Function(name) = &call.callee { self.boxes.get(name) } else { None };
            let args = own.map_or(Ok(call.args.clone()), |own| own.wrapping.request(&call.args))?;
            let request =
                Arc::new(Call::with(call.callee.clone(), args, call.keywords.clone(), call.want.clone()));
            if afresh || !places.contains_key(&request) {
                places.insert(request.clone(), requests.len());
                requests.push(request.clone());
            }
            Ok(places[&request])
        };
        let places: Vec<Result<usize, String>> = calls.iter().map(place).collect();
        let answers = self.answer(&requests, afresh);
        places
            .into_iter()
            .map(|own| own.map_or_else(|why| Outcome::Unavailable(why.into()), |at| answers[at].clone()))
            .collect()
    }

    fn answer(&mut self, calls: &[Arc<Call>], afresh: bool) -> Vec<Outcome> {
        let lacking =
            Outcome::Unavailable("a black box takes positional arguments, and gives only its answer".into());
        let mut outcomes = vec![lacking; calls.len()];
        for (name, own) in &mut self.boxes {
            let is_kept = own.is_transformation || !(afresh || self.is_streaming);
            // A call that failed may have taken effect, so it is made again only where that is safe.
            let may_resend = own.endpoint.is_idempotent();
            let stands = |outcome: &Outcome| is_kept || !may_resend && outcome.value().is_none();
            let mut open = Vec::new();
            for (place, call) in calls.iter().enumerate() {
                let is_plain = call.want == Want::Result && call.keywords.is_empty();
                if is_plain && matches!(&call.callee, Callee::Function(path) if path == name) {
                    let failed = self.failed_repeats.get(call).filter(|_| afresh);
                    let known = failed.cloned().or_else(|| self.known.get(call)).filter(stands);
                    let earlier = || {
                        let answer =
                            own.journal.get(&call.args).filter(|_| self.is_exploring && !afresh)?.clone();
                        own.journal.reused += 1;
                        Some(Outcome::Returned(answer))
                    };
                    match known.or_else(earlier) {
                        Some(known) => outcomes[place] = known,
                        None => open.push(place),
                    }
                }
            }
            if self.is_streaming && self.known.count() > MAX_REMEMBERED {
                self.known = Answers::default();
                self.failed_repeats.clear();
            }
            let asked: Vec<_> = open.iter().map(|place| &calls[*place]).collect();
            let answers = if asked.is_empty() { vec![] } else { own.ask(name, &asked) };
            for (place, outcome) in open.into_iter().zip(answers) {
                self.largest = self.largest.max(outcome.value().map(Value::size));
                if let Some(answer) = outcome.value().filter(|_| !afresh) {
                    own.journal.note(&calls[place].args, answer);
                }
                if stands(&outcome) && outcome != Outcome::Skipped {
                    if afresh && !own.is_transformation {
                        self.failed_repeats.insert(calls[place].clone(), outcome.clone());
                    } else {
                        self.known.insert(calls[place].clone(), &outcome);
                    }
                }
                outcomes[place] = outcome;
            }
        }
        outcomes
    }

    /// Opens a black box's journal for discovery, and empties it unless some of its answers are still the same.
    pub fn explore(&mut self, name: &Text) {
        let Some(own) = self.boxes.get_mut(name).filter(|own| !own.has_explored) else { return };
        own.has_explored = true;
        let (arguments, before): (Vec<_>, Vec<_>) = own.journal.open().into_iter().unzip();
        let call = |arguments| Arc::new(Call::new(Callee::Function(name.clone()), arguments));
        self.is_exploring = false;
        let now = self.answer(&Vec::from_iter(arguments.into_iter().map(call)), false);
        if !now.iter().map(Outcome::value).eq(before.iter().map(Some)) {
            self.boxes.entry(name.clone()).and_modify(|own| own.journal.start_again());
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.boxes.values().any(|own| own.endpoint.given_up().is_some())
    }
}

impl Runner for Oracle {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        self.wrap_and_answer(calls, false)
    }

    fn repeat(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        self.wrap_and_answer(calls, true)
    }

    fn most_calls(&self) -> Option<usize> {
        Some(BATCH_BYTES / self.largest.unwrap_or(UNKNOWN_BYTES).max(1))
    }

    fn allowance(&self) -> Option<u64> {
        self.caps.iter().map(|cap| cap.load(Ordering::Relaxed)).min()
    }
}
