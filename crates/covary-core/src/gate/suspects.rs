//! Picks a target's suspects from its refuted laws, each with its smallest counterexample.

use super::candidate::{Candidate, State};
use super::plausibility::{THRESHOLD, plausibility, telling};
use super::select::{family, is_about_idle_input, is_grounded};
use super::stages::{Gate, GateRun};
use crate::accident::mark_of;
use crate::catalog::name_hints::calls;
use crate::catalog::{Audience, Catalog, Target, Type};
use crate::check::smallest;
use crate::document::Grounds;
use crate::domain::{Domain, is_slip};
use crate::law::Trial;
use crate::runner::Runner;
use crate::value::print::expr;
use crate::value::{Call, Callee, Outcome, Value};
use std::sync::Arc;

/// Refuted laws of one target that are shrunk and weighed, and how many of them may be reported.
const MAX_WEIGHED: usize = 12;
const MAX_SUSPECTS: usize = 4;
/// A law that nothing speaks for but how seldom it fails has to score more than others.
const BARE_THRESHOLD: f64 = 0.4;

impl GateRun<'_> {
    /// The places of the suspects, each with its score and its smallest counterexample.
    pub fn suspects(&mut self) -> Vec<(usize, f64, Trial)> {
        let gate = self.gate;
        let catalog = self.gate.world.catalog;
        let refuted = self.candidates.iter().enumerate().filter(|(_, candidate)| {
            candidate.state == State::Refuted && candidate.conditions == 0 && !candidate.subject.tally.costly
        });
        let mut plausible: Vec<(usize, f64)> = Vec::new();
        for (place, candidate) in refuted.filter(|(place, candidate)| {
            plausibility(candidate, 1.0) >= THRESHOLD
                // A saved law is `check`'s to report, and one that was saved under a condition is a relation.
                && !gate.knows(candidate)
                && is_grounded(&self.candidates, *place)
                && !is_about_idle_input(&self.candidates, *place)
        }) {
            let own = &candidate.proposal;
            let of_same_change = |other: &&Candidate| {
                other.is_alive()
                    && other.conditions == 0
                    && (other.proposal.effect != own.effect || candidate.is_directional())
                    && other.proposal.change == own.change
                    && other.implies(candidate)
            };
            // Of the effects that a change might have, only one is right. But a weaker one that always holds
            // shows that the target was written with this change in mind.
            match (
                self.candidates.iter().filter(of_same_change).map(|other| other.proposal.worth).max(),
                candidate.falsifiable_share,
            ) {
                _ if own.promise.is_some() => plausible.push((place, plausibility(candidate, 1.0))),
                (Some(worth), _) if worth + 4 >= own.worth => {}
                // A round trip that settles after one pass is a normalisation, which is usually meant. A
                // notation has several spellings for one thing, so there it always is.
                (Some(_), _) if own.effect == "undone" && fails_on_notation(candidate, &self.domain) => {}
                (Some(_), falsifiable_share) if own.change.is_empty() => plausible.extend(
                    falsifiable_share
                        .ok()
                        .map(|falsifiable_share| (place, 0.45 * plausibility(candidate, falsifiable_share))),
                ),
                (Some(_), Ok(_)) if !candidate.is_directional() => {
                    plausible.push((place, plausibility(candidate, 1.0)))
                }
                (_, falsifiable_share) => plausible.extend(
                    falsifiable_share
                        .ok()
                        .map(|falsifiable_share| (place, plausibility(candidate, falsifiable_share))),
                ),
            }
        }
        let best_failure = |candidate: &Candidate| {
            candidate
                .subject
                .tally
                .failures
                .iter()
                .map(|trial| telling(candidate, trial, catalog))
                .fold(0.0, f64::max)
        };
        plausible
            .retain(|(place, score)| *score >= THRESHOLD && best_failure(&self.candidates[*place]) > 0.0);
        plausible.sort_by(|a, b| b.1.total_cmp(&a.1));

        let mut found: Vec<(usize, f64, Trial)> = Vec::new();
        for (place, score) in plausible.into_iter().take(MAX_WEIGHED) {
            if self.runner.out_of_time() {
                break;
            }
            let score = score * self.standing(place);
            if score < THRESHOLD {
                continue;
            }
            let owner = self.gate.owner(&self.domain);
            let candidate = &self.candidates[place];
            let Some(failure) = candidate
                .subject
                .tally
                .failures
                .iter()
                .rev()
                .max_by(|a, b| telling(candidate, a, catalog).total_cmp(&telling(candidate, b, catalog)))
            else {
                continue;
            };
            let (trial, repeats) = smallest(&candidate.subject, owner, failure, self.runner);
            let score = score * telling(candidate, &trial, catalog);
            let is_bare = candidate.proposal.promise.is_none()
                && !candidate.proposal.backed
                && !candidate.proposal.spatial
                && candidate.proposal.effect != "undone";
            if repeats
                && score >= if is_bare { BARE_THRESHOLD } else { THRESHOLD }
                && is_steady(&trial, self.runner)
                && !is_only_unequal(candidate, &trial, self.runner)
            {
                found.push((place, score, trial));
            }
        }
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut kept: Vec<(usize, f64, Trial)> = Vec::new();
        for suspect in found {
            let candidate = &self.candidates[suspect.0];
            let same_story = |(other, ..): &(usize, f64, Trial)| {
                let other = &self.candidates[*other];
                other.implies(candidate)
                    || candidate.implies(other)
                    || other.proposal.topic == candidate.proposal.topic
            };
            if kept.len() < MAX_SUSPECTS && !kept.iter().any(same_story) {
                kept.push(suspect);
            }
        }
        kept
    }

    /// From 0 to 1. A mere pattern says little where the inputs are guesses, or the target is not for strangers to call.
    fn standing(&mut self, place: usize) -> f64 {
        let Gate { world, id, profile, .. } = *self.gate;
        let own = &self.candidates[place];
        if own.proposal.promise.is_some() || own.proposal.backed {
            return 1.0;
        }
        let mut params = own.subject.law.variables.iter().filter_map(|variable| variable.param);
        let is_guessed =
            params.any(|(owner, param)| owner == id && profile.vouched.get(param) == Some(&false));
        match () {
            () if self.explanation(place).is_some() => 0.0,
            () if is_guessed || world.target(id).audience != Audience::Users => 0.4,
            () => 1.0,
        }
    }
}

/// Whether it fails on text in a format or from a list, as opposed to any text, of which nothing should be lost.
fn fails_on_notation(candidate: &Candidate, domain: &Domain) -> bool {
    let tally = &candidate.subject.tally;
    let is_listed = matches!(domain.types.first(), Some(Some(Type::Choice(_))));
    let is_mostly_refused = 2 * tally.discards.values().sum::<usize>() > tally.trials();
    let is_text =
        |trial: &Trial| trial.crash.is_none() && trial.inputs.iter().all(|own| own.as_str().is_some());
    (is_listed || is_mostly_refused) && tally.failures.iter().all(is_text)
}

/// Whether its calls give the same each time, which a fresh worker cannot show if that seeds its random numbers.
fn is_steady(trial: &Trial, runner: &mut dyn Runner) -> bool {
    let objects = trial.inputs.iter().filter(|input| input.contains(|part| matches!(part, Value::Object(_))));
    let built = objects.map(|input| Arc::new(Call::new(Callee::Echo, vec![input.clone()])));
    let calls = trial.calls().map(|seen| seen.call.clone()).chain(built);
    let calls = Vec::from_iter(calls.flat_map(|call| [call.clone(), call.clone(), call]));
    let content = |outcome: &Outcome| outcome.value().map(Value::content);
    trial.is_costly()
        || runner
            .repeat(&calls)
            .chunks(3)
            .all(|own| own.iter().all(|other| content(other) == content(&own[0])))
}

/// Whether nothing has changed where a change was suspected, and the two sides merely cannot be compared.
fn is_only_unequal(candidate: &Candidate, trial: &Trial, runner: &mut dyn Runner) -> bool {
    if candidate.proposal.promise != Some(Grounds::Purity) {
        return false;
    }
    let sides = trial.source.iter().chain(&trial.follow_up);
    let built =
        runner.run(&Vec::from_iter(sides.map(|side| Arc::new(Call::new(Callee::Echo, vec![side.clone()])))));
    matches!(&built[..], [a, b] if a.value().map(Value::content) == b.value().map(Value::content))
}

/// The required arguments of its source call.
fn input_text(target: &Target, trial: &Trial) -> String {
    let input = trial.source_call.iter().flat_map(|seen| target.input_of(&seen.call)).zip(&target.params);
    let required = input.filter_map(|(value, param)| value.filter(|_| !param.optional));
    required.map(|value| format!(" {}", expr(&value))).collect()
}

/// Options aside, suspects that fail on one input are most likely one fault.
pub fn group(target: &Target, trial: &Trial) -> String {
    format!("{}{}", target.id, input_text(target, trial))
}

/// So are those of targets that break one law on one input and share code, and those that raise one error.
pub fn marks(candidate: &Candidate, trial: &Trial, catalog: &Catalog) -> Vec<String> {
    let id = candidate.subject.law.owner;
    let target = &catalog.targets[id];
    let neighbours = catalog.modules.get(&target.module).into_iter().flat_map(|module| &module.targets);
    let shared =
        neighbours.map(|other| &catalog.targets[*other]).filter(|other| calls(target, other)).chain([target]);
    let input = input_text(target, trial);
    let through = shared.map(|other| format!("{} in {} on{input}", family(candidate), other.id));
    let error = trial.crash.iter().filter_map(|crash| match &crash.outcome {
        Outcome::Raised(error) if is_slip(error, target, catalog) => Some(mark_of(error, id)),
        _ => None,
    });
    through.chain(error).chain(candidate.proposal.mark.clone()).collect()
}
