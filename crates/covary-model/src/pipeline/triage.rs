//! Has the judge read each suspect beside its target's docs.

use std::collections::BTreeMap;

use covary_core::document::model::Opinion;
use covary_core::document::{CandidateEntry, Finding, rank_suspects};
use serde_json::{Value as Json, json};

use super::conclusion::Conclusion;
use super::idea::quoted;
use super::rounds::Pipeline;
use crate::reply;

/// Of one target. The others keep their rank.
const MAX_SUSPECTS: usize = 12;

fn shown((number, suspect): (usize, &CandidateEntry)) -> Json {
    let claim = &suspect.claim;
    let lines =
        claim.counterexample.iter().flat_map(|own| &own.lines).filter(|line| line.label != "raised at");
    let calls = Vec::from_iter(lines.map(|line| quoted(&line.text)));
    json!({ "id": label(number), "expected": claim.name, "law": quoted(&claim.law), "why": claim.reason, "calls": calls })
}

fn label(number: usize) -> String {
    format!("S{}", number + 1)
}

impl Pipeline<'_> {
    pub(super) fn triage(&mut self, inferred: &[Finding], conclusion: &mut Conclusion) {
        let suspects = inferred.iter().chain(&conclusion.findings).filter(|own| own.suspicion.is_some());
        let mut by_target: BTreeMap<String, Vec<CandidateEntry>> = BTreeMap::new();
        for entry in rank_suspects(suspects.cloned().collect()) {
            if entry.rank.is_some() && !conclusion.judged.contains(&entry.claim.id) {
                by_target.entry(entry.claim.target.clone()).or_default().push(entry);
            }
        }
        let mut requests = Vec::new();
        for (id, target) in self.contexts.repository.catalog.targets.iter().enumerate() {
            let Some(mut suspects) = by_target.remove(&target.id) else { continue };
            suspects.truncate(MAX_SUSPECTS);
            // So that the question does not change with the suspects of other targets.
            suspects.sort_by(|a, b| a.claim.id.cmp(&b.claim.id));
            let definition = self.contexts.definition(id, self.plan.context_tokens * 2 / 3);
            let lines = Vec::from_iter(suspects.iter().enumerate().map(shown));
            requests.push((self.plan.triage(&target.id, &definition, &lines), suspects));
        }
        self.exchange.ask(requests.iter().map(|(request, _)| request));
        for (request, suspects) in requests {
            for (id, intended, reason) in
                self.read(&request, "opinion", reply::opinions).flatten().unwrap_or_default()
            {
                let suspect =
                    suspects.iter().enumerate().find(|(number, _)| label(*number).eq_ignore_ascii_case(&id));
                let opinion = Opinion { model: request.model.clone(), intended, reason };
                conclusion.opinions.extend(suspect.map(|(_, own)| (own.claim.id.clone(), opinion)));
            }
        }
    }
}
