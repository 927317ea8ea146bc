//! What the gate concludes about one target, and the ranking of suspects across targets.

use std::collections::BTreeMap;

use super::candidate::{Candidate, State};
use super::select::{implied_by, is_grounded};
use super::stages::{Gate, GateRun};
use super::suspect::{THRESHOLD, plausibility, telling};
use crate::catalog::{Catalog, Target};
use crate::check::{Checked, DID_NOT_REPEAT, smallest};
use crate::document::records::FieldEntry;
use crate::document::{CandidateEntry, CandidateStatus, Finding, Origin, Reach};
use crate::domain::Domain;
use crate::evidence::{Paste, claim, counterexample};
use crate::law::{Law, Trial};
use crate::trial::Tally;

/// Refuted laws of one target that are shrunk and weighed, and how many of them may be reported.
const MAX_WEIGHED: usize = 12;
const MAX_SUSPECTS: usize = 4;

impl Finding {
    /// Makes a suspect of an admitted law that was refuted before it could be saved. If the failure did not repeat, it is
    /// merely rejected.
    pub fn withdraw(&mut self, checked: &Checked, catalog: &Catalog, paste: Paste) {
        let Some(trial) = &checked.counterexample else { return };
        let claim = &mut self.entry.claim;
        claim.trials.add(trial.verdict);
        claim.counterexample = Some(counterexample(&checked.law, trial, catalog, Some(paste)));
        claim.reason.clone_from(&checked.reason);
        if trial.is_costly() || checked.reason.as_deref() == Some(DID_NOT_REPEAT) {
            self.entry.status = CandidateStatus::Rejected;
        } else {
            self.entry.status = CandidateStatus::Suspect;
            self.suspicion = Some((THRESHOLD, group(&catalog.targets[checked.law.owner], trial)));
        }
    }
}

#[derive(Default)]
pub struct Findings {
    /// The domain, with the refusals that the gate came across.
    pub domain: Domain,
    /// The laws to add to the relation file, best first.
    pub admitted: Vec<Law>,
    /// For each way of changing the input, the laws that held, or else the one that came closest.
    pub candidates: Vec<Finding>,
    pub reach: Option<Reach>,
    pub effect: Option<String>,
    pub by_clock: bool,
    /// On given inputs: what each field does, the parts of the answer that differ between equal calls, and why nothing
    /// could be tried.
    pub fields: Vec<FieldEntry>,
    pub unsteady: Vec<String>,
    pub obstacle: Option<&'static str>,
}

impl Gate<'_> {
    /// `with_paste` adds text that makes the calls of the failure.
    pub(crate) fn entry(
        &self,
        candidate: &Candidate,
        status: CandidateStatus,
        failure: Option<&Trial>,
        with_paste: bool,
    ) -> CandidateEntry {
        let law = &candidate.subject.law;
        let catalog = self.world.catalog;
        let mut claim = claim(law, &candidate.subject.tally, catalog);
        claim.counterexample =
            failure.map(|trial| counterexample(law, trial, catalog, with_paste.then_some(self.paste)));
        CandidateEntry { claim, origin: Origin::Inferred, status, rank: None, proposed: None }
    }
}

impl GateRun<'_> {
    pub(super) fn conclude(mut self, chosen: &[usize]) -> Findings {
        let gate = self.gate;
        let target = gate.world.target(gate.id);
        let suspects = if self.effect.is_none() { self.suspects() } else { vec![] };
        let reach = (!chosen.is_empty()).then(|| {
            let lines = self.lines_reached(chosen);
            Reach { total: target.statements.len(), reached: target.reached(|line| lines.contains(&line)) }
        });

        // A saved law stands in for every law of its topic, so that another seed does not add its twin.
        let covered = |place: &usize| {
            self.candidates.iter().any(|other| gate.knows(other) && other.implies(&self.candidates[*place]))
        };
        let new: Vec<usize> =
            chosen.iter().copied().filter(|place| !covered(place)).take(gate.room).collect();

        let mut candidates = Vec::new();
        for place in self.representatives(chosen, &suspects) {
            let candidate = &self.candidates[place];
            let suspect = suspects.iter().find(|(other, ..)| *other == place);
            let (status, reason) = match &candidate.state {
                _ if new.contains(&place) || (chosen.contains(&place) && gate.knows(candidate)) => {
                    (CandidateStatus::Admitted, None)
                }
                _ if suspect.is_some() => (CandidateStatus::Suspect, None),
                State::Refuted => (CandidateStatus::Rejected, None),
                State::Vacuous(why) => (CandidateStatus::Vacuous, Some(why.to_string())),
                State::Undetermined(why) => (CandidateStatus::Undetermined, Some(why.clone())),
                _ if self.effect.is_some() || self.runner.out_of_time() => {
                    (CandidateStatus::Undetermined, Some("it was not confirmed".into()))
                }
                _ => (
                    CandidateStatus::Redundant,
                    Some(match implied_by(&self.candidates, place) {
                        Some(other) => {
                            format!("it follows from: {}", self.candidates[other].proposal.spec.law)
                        }
                        None => "it was not refuted, but is not among the strongest relations of this target"
                            .into(),
                    }),
                ),
            };
            let failure = suspect.map(|(_, _, trial)| trial).or(candidate.subject.tally.failures.first());
            let mut entry = gate.entry(candidate, status, failure, suspect.is_some());
            entry.claim.reason = reason;
            entry.claim.by_clock = self.by_clock;
            candidates.push(Finding {
                entry,
                suspicion: suspect.map(|(_, score, trial)| (*score, group(target, trial))),
            });
        }
        let admitted = new.iter().map(|place| self.candidates[*place].subject.law.clone()).collect();
        Findings {
            domain: self.domain,
            admitted,
            candidates,
            reach,
            effect: self.effect,
            by_clock: self.by_clock,
            ..Findings::default()
        }
    }

    /// The places of the suspects, each with its score and its smallest counterexample.
    fn suspects(&mut self) -> Vec<(usize, f64, Trial)> {
        let gate = self.gate;
        let catalog = self.gate.world.catalog;
        let refuted = self.candidates.iter().enumerate().filter(|(_, candidate)| {
            candidate.state == State::Refuted && candidate.conditions == 0 && !candidate.subject.tally.costly
        });
        // A saved law is `check`'s to report, unless it was saved under a condition that steps round the failure.
        let reported = |candidate: &Candidate| {
            gate.knows(candidate)
                && !self.candidates.iter().any(|other| {
                    other.derived
                        && other.is_alive()
                        && other.proposal.spec.law == candidate.proposal.spec.law
                })
        };
        let owner = self.gate.owner(&self.domain);
        let mut plausible: Vec<(usize, f64)> = Vec::new();
        for (place, candidate) in refuted.filter(|(place, candidate)| {
            plausibility(candidate, 1.0) >= THRESHOLD
                && !reported(candidate)
                && is_grounded(&self.candidates, *place)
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
                _ if own.promised => plausible.push((place, plausibility(candidate, 1.0))),
                (Some(worth), _) if worth + 4 >= own.worth => {}
                // A round trip that settles after one pass is a normalisation, which is usually meant.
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
            let candidate = &self.candidates[place];
            if self.runner.out_of_time() {
                break;
            }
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
            if repeats && score >= THRESHOLD {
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

    /// The candidates to report. Inference crosses every change with many effects, of which at most one can be
    /// right, so a topic is represented by its best.
    fn representatives(&self, chosen: &[usize], suspects: &[(usize, f64, Trial)]) -> Vec<usize> {
        let mut best: BTreeMap<&str, usize> = BTreeMap::new();
        let merit = |place: usize| {
            let candidate = &self.candidates[place];
            let tally: &Tally = &candidate.subject.tally;
            let held = (1000.0 * (1.0 - candidate.failure_rate())) as i32;
            (
                candidate.is_alive(),
                !candidate.derived,
                tally.trials() > 0,
                held,
                candidate.proposal.worth,
                std::cmp::Reverse(place),
            )
        };
        for (place, candidate) in self.candidates.iter().enumerate() {
            let slot = best.entry(&candidate.proposal.topic).or_insert(place);
            *slot = std::cmp::max_by_key(*slot, place, |place| merit(*place));
        }
        let mut places: Vec<usize> =
            chosen.iter().copied().chain(suspects.iter().map(|(place, ..)| *place)).collect();
        best.retain(|topic, _| !places.iter().any(|place| self.candidates[*place].proposal.topic == **topic));
        places.extend(best.into_values());
        // What refutes a saved claim must reach its relation, which may have held on the fewer trials of `check`.
        for (place, candidate) in self.candidates.iter().enumerate() {
            if candidate.state == State::Refuted && self.gate.knows(candidate) && !places.contains(&place) {
                places.push(place);
            }
        }
        places
    }
}

/// Options aside, suspects that fail on one input are most likely one fault.
pub(super) fn group(target: &Target, trial: &Trial) -> String {
    let input = trial.source_call.iter().flat_map(|seen| target.input_of(&seen.call)).zip(&target.params);
    let required = input.filter_map(|(value, param)| value.filter(|_| !param.optional));
    required.fold(target.id.clone(), |key, value| format!("{key} {}", crate::value::print::expr(&value)))
}

/// Puts suspects first, grouped by counterexample and ranked, and keeps the order of the rest.
pub fn rank_suspects(findings: Vec<Finding>) -> Vec<CandidateEntry> {
    let mut groups: Vec<(f64, String, Vec<CandidateEntry>)> = Vec::new();
    let mut rest = Vec::new();
    for Finding { entry, suspicion } in findings {
        let Some((score, key)) = suspicion else {
            rest.push(entry);
            continue;
        };
        match groups.iter_mut().rev().find(|(_, other, _)| *other == key) {
            Some((total, _, members)) => {
                *total += 0.15 * score;
                members.push(entry);
            }
            None => groups.push((score, key, vec![entry])),
        }
    }
    // One function, or one law across many, should not fill the top of the list.
    groups.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seen: BTreeMap<String, i32> = BTreeMap::new();
    for (score, _, members) in &mut groups {
        for (key, fade) in [(&members[0].claim.target, 0.8f64), (&members[0].claim.name, 0.85)] {
            let earlier = seen.entry(key.clone()).or_default();
            *score *= fade.powi(*earlier);
            *earlier += 1;
        }
    }
    groups.sort_by(|a, b| b.0.total_cmp(&a.0));
    let ranked = groups.into_iter().enumerate().flat_map(|(place, (_, _, members))| {
        members.into_iter().map(move |entry| CandidateEntry { rank: Some(place + 1), ..entry })
    });
    ranked.chain(rest).collect()
}
