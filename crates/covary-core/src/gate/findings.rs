//! What the gate concludes about one target.

use std::collections::BTreeMap;

use super::candidate::{Candidate, State};
use super::plausibility::grounds;
use super::select::{family, implied_by};
use super::stages::{Gate, GateRun};
use super::suspects::{group, marks};
use crate::catalog::Catalog;
use crate::check::{Checked, DID_NOT_REPEAT};
use crate::document::records::FieldEntry;
use crate::document::{CandidateEntry, CandidateStatus, Finding, Grounds, Origin, Reach};
use crate::domain::Domain;
use crate::evidence::{Paste, claim, counterexample};
use crate::law::{Law, Trial};
use crate::trial::Tally;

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
            self.suspect(Grounds::Pattern, 0.5, group(&catalog.targets[checked.law.owner], trial));
            self.entry.claim.reason = checked.reason.clone().or(self.entry.claim.reason.take());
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
    /// Some mutants that the chosen laws do not detect, as diffs.
    pub missed: Vec<String>,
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
        CandidateEntry::new(claim, Origin::Inferred, status)
    }
}

impl GateRun<'_> {
    pub(super) fn conclude(mut self, chosen: &[usize]) -> Findings {
        let gate = self.gate;
        let target = gate.world.target(gate.id);
        let suspects = if self.effect.is_none() { self.suspects() } else { vec![] };
        let mut chosen = chosen.to_vec();
        for place in 0..self.candidates.len() {
            if let Some(why) = self.rests_on_fault(place, &suspects) {
                self.candidates[place].state = State::Undetermined(why.into());
                chosen.retain(|other| *other != place);
            }
        }
        let chosen = &chosen[..];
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
            let mut finding = Finding::new(entry);
            if let Some((_, score, trial)) = suspect {
                finding.suspect(grounds(&candidate.proposal), *score, group(target, trial));
                finding.marks = marks(candidate, trial, gate.world.catalog);
            }
            candidates.push(finding);
        }
        let mut admitted =
            Vec::from_iter(new.iter().map(|place| self.candidates[*place].subject.law.clone()));
        // One file holds the laws of all a module's classes, and theirs may read alike.
        if let Some(class) =
            target.class.as_deref().filter(|_| target.scene.is_none()).map(crate::names::last_part)
        {
            let claims = candidates.iter_mut().filter(|own| own.entry.status == CandidateStatus::Admitted);
            let names = claims
                .map(|own| &mut own.entry.claim.name)
                .chain(admitted.iter_mut().map(|law| &mut law.spec.name));
            names.for_each(|name| *name = format!("{class}: {name}"));
        }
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

    /// Why a law that has held is not to be saved, if a suspect shows that it may hold only because of a fault.
    fn rests_on_fault(&self, place: usize, suspects: &[(usize, f64, Trial)]) -> Option<&'static str> {
        let own = &self.candidates[place];
        let story = |Candidate { proposal, .. }: &Candidate| {
            (proposal.topic.clone(), proposal.change.clone(), proposal.effect, proposal.part.clone())
        };
        let mut broken =
            suspects.iter().map(|(other, ..)| &self.candidates[*other]).filter(|_| own.is_alive());
        broken.find_map(|other| match () {
            () if story(other) == story(own) => Some("it holds only if it steps round a suspect"),
            () if other.proposal.promise.is_some()
                && own.proposal.promise.is_none()
                && family(other) == family(own) =>
            {
                Some("it may hold only because a promised law does not")
            }
            () => None,
        })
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
