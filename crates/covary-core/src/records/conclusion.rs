//! What the trials say of one field of a black box's input: its relations, its effects and its suspects.

use super::changes::{AnswerPart, Change, Kind, Way};
use super::{Effect, FieldEntry};
use crate::document::{CandidateStatus, Finding, Grounds};
use crate::gate::{Candidate, Findings, Gate, RARE};
use crate::law::{Judged, Observed, Trial};
use crate::runner::Runner;
use crate::trial::Steadiness;

/// The share of failures up to which a law is a near miss, where a threshold would explain them.
const RARE_AT_THRESHOLD: f64 = 0.03;
/// Relations for one change.
const MAX_KEPT: usize = 2;
/// Trials of each kind that are repeated before they are believed.
const REPEATED: usize = 2;

/// A candidate that has been through the gate, and what its law is about.
pub(super) struct Tried<'a> {
    pub change: &'a Change,
    pub part: &'a AnswerPart,
    pub way: Way,
    pub candidate: &'a Candidate,
}

impl Tried<'_> {
    /// The calls of a few trials in which the part moved.
    pub fn evidence(&self) -> impl Iterator<Item = &Observed> {
        let tally = &self.candidate.subject.tally;
        let moves = tally.samples.iter().filter(|trial| trial.source != trial.follow_up);
        tally.failures.iter().take(REPEATED).chain(moves.take(REPEATED)).flat_map(Trial::calls)
    }
}

/// The candidates of one field.
pub(super) struct Field<'a> {
    pub name: String,
    pub own: Vec<&'a Tried<'a>>,
    pub gate: &'a Gate<'a>,
}

impl<'a> Field<'a> {
    pub fn conclude(&self, found: &mut Findings, runner: &mut dyn Runner) {
        let of_swap =
            || self.own.iter().copied().filter(|own| own.change.kind == Kind::Swap && own.way == Way::Same);
        let mut moved: Vec<&AnswerPart> =
            of_swap().filter(|own| own.candidate.has_moved()).map(|own| own.part).collect();
        // The whole answer also moves with a copy of the field in it.
        let has_parts = self.own.iter().any(|own| !own.part.place.0.is_empty());
        moved.retain(|part| !has_parts || !part.place.0.is_empty());
        let is_ignored = moved.is_empty() && of_swap().any(|own| own.candidate.is_alive());
        let entry = |part: Option<String>, effect, value| FieldEntry {
            field: self.name.clone(),
            part,
            effect,
            value,
        };
        let mut directed: Vec<&Tried> = Vec::new();
        for of_change in self.own.chunk_by(|a, b| std::ptr::eq(a.change, b.change)) {
            let change = of_change[0].change;
            if is_ignored
                && change.kind != Kind::Swap
                && !of_change.iter().any(|own| own.candidate.has_moved())
            {
                continue;
            }
            let mut sound: Vec<&Tried> =
                of_change.iter().copied().filter(|own| own.candidate.is_alive()).collect();
            // A weaker law is worth having only where a stronger one fails.
            sound.retain(|own| own.way == Way::Same || moved_one_way(own, of_change));
            sound.sort_by_key(|own| own.part.rank());
            if let Some(whole) = sound.iter().find(|own| own.way == Way::Same && own.part.place.0.is_empty())
            {
                sound = vec![whole];
            }
            directed.extend(sound.iter().filter(|own| {
                own.way != Way::Same && (own.way != Way::Members || change.kind == Kind::Swap)
            }));
            sound.retain(|own| own.candidate.crashes == 0);
            for own in sound.iter().take(MAX_KEPT) {
                if !self.gate.knows(own.candidate) {
                    found.admitted.push(own.candidate.subject.law.clone());
                }
                found.candidates.push(self.finding(own, CandidateStatus::Admitted, None));
            }
            let is_whole_telling = !has_parts || of_change.iter().any(|own| own.candidate.gaps > 0);
            let refuted = of_change.iter().copied().filter(|own| {
                own.candidate.failures() > 0
                    && own.way != Way::Members
                    && (is_whole_telling || !own.part.place.0.is_empty())
            });
            let closest = refuted
                .clone()
                .min_by(|a, b| a.candidate.failure_rate().total_cmp(&b.candidate.failure_rate()));
            match self.suspect(refuted.collect(), runner) {
                Some(suspect) => found.candidates.push(suspect),
                None if sound.is_empty() => found.candidates.extend(closest.map(|own| {
                    self.finding(own, CandidateStatus::Rejected, own.candidate.subject.tally.failures.first())
                })),
                None => {}
            }
        }
        for own in &directed {
            let value = if let Kind::Set(value) = &own.change.kind { Some(value.clone()) } else { None };
            let effect = match (own.way, own.part.is_list()) {
                (Way::Up, false) => Effect::Raises,
                (Way::Down, false) => Effect::Lowers,
                (Way::Up, true) => Effect::AddsTo,
                (Way::Down, true) => Effect::TakesFrom,
                _ => Effect::Reorders,
            };
            found.fields.push(entry(own.part.name(), effect, value));
        }
        let undirected = moved.iter().filter(|part| directed.iter().all(|own| own.part.place != part.place));
        found.fields.extend(undirected.map(|part| entry(part.name(), Effect::Moves, None)));
        if moved.is_empty() && directed.is_empty() && of_swap().next().is_some() {
            found.fields.push(entry(None, if is_ignored { Effect::Ignored } else { Effect::Unknown }, None));
        }
    }

    /// The most telling near miss among the refuted laws of one change, if its failure repeats.
    fn suspect(&self, refuted: Vec<&'a Tried<'a>>, runner: &mut dyn Runner) -> Option<Finding> {
        let has_direction =
            self.own.iter().any(|own| own.change.kind == Kind::Raise && own.candidate.is_alive());
        let has_near_direction =
            self.own.iter().any(|own| own.way.is_direction() && own.candidate.is_near_miss(RARE));
        // A field that often moves one part of the answer is in use, and may well move another now and then.
        let mut near = match refuted.first()?.way {
            Way::Same if refuted[0].change.is_backed => refuted,
            Way::Same if has_near_direction => return None,
            Way::Same => {
                let most = if has_direction { RARE_AT_THRESHOLD } else { RARE };
                refuted.iter().all(|own| own.candidate.is_near_miss(most)).then_some(refuted)?
            }
            _ => refuted,
        };
        // `product_id` and the like are usually there to be looked up.
        let is_key = crate::names::words(&self.name)
            .split_last()
            .is_some_and(|(last, rest)| last == "id" && !rest.is_empty());
        near.retain(|own| {
            own.candidate.is_near_miss(own.candidate.leeway())
                || (own.change.is_backed && own.change.kind == Kind::Swap && !is_key)
        });
        let own = near.into_iter().min_by_key(|own| {
            (own.way != Way::Same && own.part.rank() > 0, (1e6 * own.candidate.failure_rate()) as u64)
        })?;
        let mut row: Vec<Judged> = own
            .candidate
            .subject
            .tally
            .failures
            .iter()
            .map(|trial| Judged::Trial(trial.clone().into()))
            .collect();
        Steadiness::default().confirm(
            &own.candidate.subject.law,
            &mut row,
            self.gate.owner(&self.gate.profile.domain),
            runner,
        );
        let trial = row.iter().find_map(|judged| match judged {
            Judged::Trial(trial) if trial.verdict.violates() => Some(trial),
            _ => None,
        })?;
        // A saved law is `check`'s to report, and a retired one nobody's.
        if self.gate.knows(own.candidate) {
            return Some(self.finding(own, CandidateStatus::Rejected, Some(trial)));
        }
        let mut finding = self.finding(own, CandidateStatus::Suspect, Some(trial));
        let failures = own.candidate.failures();
        let what = if own.way == Way::Same { "trials" } else { "trials that moved it" };
        let out_of = (failures as f64 / own.candidate.failure_rate()).round();
        let score = if own.change.is_backed { 1.5 } else { 1.0 } - own.candidate.failure_rate().min(0.4);
        let grounds = if own.change.is_backed { Grounds::Name } else { Grounds::Pattern };
        finding.suspect(grounds, score, format!("{} {}", finding.entry.claim.target, self.name));
        finding.entry.claim.reason = Some(format!("it fails in {failures} of {out_of} {what}"));
        Some(finding)
    }

    fn finding(&self, own: &Tried, status: CandidateStatus, failure: Option<&Trial>) -> Finding {
        Finding::new(self.gate.entry(own.candidate, status, failure, true))
    }
}

fn moved_one_way(own: &Tried, of_change: &[&Tried]) -> bool {
    of_change.iter().any(|other| std::ptr::eq(other.part, own.part) && other.candidate.failures() > 0)
}
