//! What the result of a discovery says about each target and each relation.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::{Inputs, TargetId};
use covary_core::document::{
    CandidateEntry, CandidateStatus, Claim, RelationEntry, RelationStatus, TargetEntry,
};
use covary_core::law::Law;

use super::Discoverer;
use super::crashes::own_crash;
use crate::profiles::UNREPEATABLE;
use crate::relations::Saved;
use crate::trials::{entries, is_same_relation};

impl Discoverer<'_> {
    /// `related` are the targets that have relations now.
    pub(super) fn target_entry(&self, id: TargetId, related: &BTreeSet<TargetId>) -> TargetEntry {
        let mut entry = self.profiler.known.entry(id);
        let effect = self.effect(id);
        entry.callable &= effect.is_none();
        entry.reason = entry.reason.or(effect);
        if entry.reason.is_none()
            && !related.contains(&id)
            && self.project.wants_relations(self.project.target(id))
        {
            entry.reason = Some(self.why_unrelated(id));
        }
        let Some(inferred) = self.inferred.get(&id) else { return entry };
        if !inferred.unsteady.is_empty() && inferred.obstacle.is_none() {
            let parts = inferred.unsteady.join("`, `");
            let message = format!(
                "`{}` gave different values of `{parts}` to equal calls, so no law is about that",
                entry.id
            );
            self.project.events.warn(message);
        }
        TargetEntry {
            statements: inferred.reach,
            fields: inferred.fields.clone(),
            by_clock: entry.by_clock || inferred.by_clock,
            ..entry
        }
    }

    fn why_unrelated(&self, id: TargetId) -> String {
        if !self.profiler.known.is_repeatable(id) {
            return UNREPEATABLE.into();
        }
        let Some(inferred) = self.inferred.get(&id) else { return "it has no input to vary".into() };
        let usual = if inferred.by_clock {
            "it was too slow to confirm a relation"
        } else {
            "no candidate passed the gate"
        };
        own_crash(id, inferred, self.project.catalog()).or(inferred.obstacle.clone()).unwrap_or(usual.into())
    }

    /// Those that were saved before, and then the new ones.
    pub(super) fn relation_entries(&self, candidates: &[CandidateEntry], now: &Saved) -> Vec<RelationEntry> {
        let old: BTreeSet<String> = self.saved.relations.iter().map(|relation| relation.law.id()).collect();
        let admitted = candidates.iter().rev().filter(|entry| entry.status == CandidateStatus::Admitted);
        let admitted: BTreeMap<&String, &Claim> =
            admitted.map(|entry| (entry.relation().unwrap_or(&entry.claim.id), &entry.claim)).collect();
        let mut all = self.relations.clone();
        // New examples change the inputs of the old relations. And the gate passes over a given input that the target
        // cannot take, which `check` will not.
        let examples = |files: &Saved, id| files.domains.get(&id).map_or(0, |domain| domain.examples.len());
        let has_new_examples = |law: &Law| examples(now, law.owner) > examples(self.saved, law.owner);
        let is_given = |law: &Law| self.project.target(law.owner).policy.inputs == Inputs::Given;
        let mut in_doubt = BTreeSet::new();
        for relation in &now.relations {
            let law = &relation.law;
            let id = law.id();
            let is_old = old.contains(&id);
            if (is_old && has_new_examples(law)) || (!is_old && is_given(law)) {
                in_doubt.insert(law.owner);
            }
            // One that a run beside this one has saved in the meantime is as new, and was confirmed here too.
            if !is_old && let Some(claim) = admitted.get(&id) {
                all.push(RelationEntry {
                    claim: Claim { id, ..Claim::clone(claim) },
                    status: RelationStatus::Held,
                    file: relation.file.clone(),
                    line: relation.line,
                    replay: None,
                    replayed: None,
                });
            }
        }
        for again in entries(
            self.checker.check(now, |law| in_doubt.contains(&law.owner) && self.project.selects_law(law)),
        ) {
            for entry in all.iter_mut().filter(|entry| is_same_relation(entry, &again)) {
                if entry.claim.counterexample.is_none() || again.claim.counterexample.is_some() {
                    entry.clone_from(&again);
                }
            }
        }
        all
    }
}
