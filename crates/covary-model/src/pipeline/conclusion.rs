//! Gives every candidate its status, and says which laws to save.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::TargetId;
use covary_core::document::model::{Decision, Lineage, ModelReport, Opinion, Proposed, Rubric};
use covary_core::document::{CandidateEntry, CandidateStatus, Claim, Finding, Grounds, Origin};
use covary_core::evidence::claim;
use covary_core::law::Law;
use covary_core::names::short_id;
use covary_core::profiling::MAX_RELATIONS_WITH_MODEL;
use covary_core::trial::Tally;
use serde_json::json;

use super::case::Case;
use super::idea::{Idea, MAX_LAW, Standing, name_of};
use crate::context::Repository;
use crate::measures;
use crate::measures::Row;
use crate::prompt::Plan;

/// As a suspect, a law that a judge stands by ranks above any that merely holds on most inputs.
const INTENDED: f64 = 1.0;

/// What the project has before a model adds to it.
pub struct Known<'a> {
    pub saved: Vec<&'a Law>,
    /// The module and the claim of each retired relation.
    pub retired: &'a [(String, String)],
    pub inferred: &'a [Finding],
}

#[derive(Default)]
pub struct Conclusion {
    pub findings: Vec<Finding>,
    /// The laws to save, each with a line on where it comes from.
    pub admitted: Vec<(Law, String)>,
    /// The ids of the suspects that the judge has read already.
    pub(super) judged: BTreeSet<String>,
    /// By the id of a suspect.
    pub opinions: BTreeMap<String, Opinion>,
    pub report: ModelReport,
}

struct Clerk<'a> {
    repository: &'a Repository<'a>,
    known: &'a Known<'a>,
    has_one_model: bool,
    conclusion: Conclusion,
    ids: BTreeSet<String>,
    /// By owner and claim: the candidate that stands for it as a relation, and as a suspect.
    admitted: BTreeMap<(TargetId, String), (String, String)>,
    suspected: BTreeMap<(TargetId, String), String>,
}

pub fn conclude(cases: &[Case], plan: &Plan, repository: &Repository, known: &Known) -> Conclusion {
    let contexts = &plan.contexts;
    let (conclusion, admitted, suspected) = Default::default();
    let ids = known.inferred.iter().map(|own| own.entry.claim.id.clone()).collect();
    let has_one_model = plan.generator == plan.judge;
    let mut clerk = Clerk { repository, known, has_one_model, conclusion, ids, admitted, suspected };
    let (waiting, finished): (Vec<&Case>, Vec<&Case>) = cases.iter().partition(|case| case.waits);
    cases.iter().for_each(|case| clerk.close(case));

    let row = |case: &'_ Case, place: usize| -> Row {
        let idea = &case.ideas[place];
        let latest = &case.ideas[case.latest(place)];
        Row {
            written: idea.written.clone(),
            class: repository.class_name(case.target).into(),
            method: case.target,
            rubric: idea.rubric.or(latest.rubric),
            ran: idea.ran(),
            admitted: idea.is(CandidateStatus::Admitted),
            admitted_after_repair: latest.is(CandidateStatus::Admitted),
        }
    };
    let rows = |places: &dyn Fn(&Case) -> Vec<usize>| -> Vec<Row> {
        finished.iter().flat_map(|case| places(case).into_iter().map(|place| row(case, place))).collect()
    };
    let first_replies = |context: &Origin| {
        (
            context.name().to_lowercase(),
            rows(&|case| case.places(|idea| idea.origin == *context && idea.sent_back.is_none())),
        )
    };
    let refined = rows(&|case| case.refined().into_iter().collect());
    let debates = finished.iter().filter_map(|case| case.debate.clone()).collect();
    let unfinished = waiting.iter().map(|case| repository.target(case.target).id.clone()).collect();
    let report = measures::report(&contexts.iter().map(first_replies).collect::<Vec<_>>(), &refined, debates);
    Conclusion { report: ModelReport { unfinished, ..report }, ..clerk.conclusion }
}

impl Clerk<'_> {
    fn close(&mut self, case: &Case) {
        let refined = case.refined();
        let mut places =
            case.places(|idea| idea.is_reported() && !matches!(idea.fate, Standing::Unrun(_, None)));
        // Where two say the same, or there is room for only one, the first of these is taken.
        let merit = |place: &usize| {
            let idea = &case.ideas[*place];
            let score = idea.rubric.map_or(0, |rubric| (1000.0 * rubric.mean()) as u32);
            (refined.contains(place), case.intended.contains(place), score, idea.origin)
        };
        places.sort_by_key(|place| std::cmp::Reverse(merit(place)));
        let mut findings: BTreeMap<usize, Finding> = BTreeMap::new();
        for &place in &places {
            findings.insert(place, self.finding(case, place, refined.contains(&place)));
        }
        let ids: BTreeMap<usize, String> =
            findings.iter().map(|(place, finding)| (*place, finding.entry.claim.id.clone())).collect();
        for (place, mut finding) in places.iter().filter_map(|place| findings.remove_entry(place)) {
            if let Some(proposed) = &mut finding.entry.proposed {
                proposed.lineage.parents =
                    case.ideas[place].parents.iter().filter_map(|parent| ids.get(parent).cloned()).collect();
            }
            self.conclusion.findings.push(finding);
        }
    }

    fn finding(&mut self, case: &Case, place: usize, is_chosen: bool) -> Finding {
        let idea = &case.ideas[place];
        let asked = &self.repository.target(case.target).id;
        let written = &idea.written;
        let clipped = |text: &String| text.chars().take(MAX_LAW).collect::<String>();
        let (mut claim, status) = match &idea.fate {
            Standing::Examined(_, examined) => (examined.claim.clone(), examined.status),
            Standing::Unrun(law, why) => (
                Claim { reason: why.clone(), ..claim(law, &Tally::default(), self.repository.catalog) },
                CandidateStatus::Undetermined,
            ),
            Standing::Untranslated(why) => {
                let claim = Claim {
                    id: short_id(&[
                        asked,
                        &written.input_transformation,
                        &written.output_relation,
                        &written.draft.law,
                    ]),
                    target: asked.clone(),
                    law: clipped(&written.draft.law),
                    given: written
                        .draft
                        .given
                        .iter()
                        .map(|(name, ty)| (clipped(name), json!(clipped(ty))))
                        .collect(),
                    when: written.draft.when.as_ref().map(clipped),
                    reason: Some(why.clone()),
                    ..Claim::default()
                };
                (claim, CandidateStatus::Untranslated)
            }
        };
        claim.name = name_of(written);
        // Several may have one law. The first has the law's own id, which is that of its relation.
        while !self.ids.insert(claim.id.clone()) {
            claim.id = short_id(&[&claim.id, asked, &idea.label]);
        }
        let lineage = Lineage {
            proposed_for: asked.clone(),
            label: idea.label.clone(),
            parents: vec![],
            sent_back: idea.sent_back.clone(),
            relation: None,
        };
        let proposed = Proposed {
            input_transformation: written.input_transformation.clone(),
            output_relation: written.output_relation.clone(),
            target_class: written.target_class.clone(),
            target_method: written.target_method.clone(),
            source: written.source.clone(),
            rationale: written.rationale.clone(),
            unconfirmed: idea.examined().is_none()
                || (status == CandidateStatus::Undetermined && !idea.ran()),
            rubric: idea.rubric,
            lineage,
        };
        let entry =
            CandidateEntry { proposed: Some(proposed), ..CandidateEntry::new(claim, idea.origin, status) };
        let mut finding = Finding::new(entry);
        let decided = match (idea.law(), status) {
            (Some(law), _) if self.known.retired.contains(&(law.module.clone(), law.spec.claim())) => {
                Some((CandidateStatus::Redundant, "it was retired with `ignore`".into()))
            }
            (_, CandidateStatus::Admitted) if case.waits => {
                Some((status, "it held, and may be saved once its target's rounds are done".into()))
            }
            (Some(law), CandidateStatus::Admitted) if is_chosen => self.admit(law, idea, &mut finding.entry),
            (_, CandidateStatus::Admitted) => {
                Some(match case.debate.as_ref().map(|debate| debate.decision) {
                    Some(Decision::DiscardAll) => {
                        (CandidateStatus::Rejected, "it held, but the judge discarded it".into())
                    }
                    _ if case.ideas.iter().any(|other| other.parents.contains(&place)) => {
                        (CandidateStatus::Redundant, "it held, and the judge merged it".into())
                    }
                    _ => (CandidateStatus::Redundant, "it held, but the judge preferred others".into()),
                })
            }
            (Some(law), CandidateStatus::Rejected) => self.suspect(law, case, place, &mut finding),
            _ => None,
        };
        if let Some((status, reason)) = decided {
            finding.entry.status = status;
            finding.entry.claim.reason = Some(reason);
        }
        finding
    }

    fn saved(&self, law: &Law) -> Option<&Law> {
        self.known
            .saved
            .iter()
            .copied()
            .find(|saved| saved.owner == law.owner && saved.spec.claim() == law.spec.claim())
    }

    /// Gives another status for it, and the reason, if it cannot be admitted.
    fn admit(
        &mut self,
        law: &Law,
        idea: &Idea,
        entry: &mut CandidateEntry,
    ) -> Option<(CandidateStatus, String)> {
        let key = (law.owner, law.spec.claim());
        let examined = idea.examined()?;
        let lineage = &mut entry.proposed.as_mut()?.lineage;
        if let Some((candidate, relation)) = self.admitted.get(&key) {
            lineage.relation = Some(relation.clone());
            return Some((CandidateStatus::Redundant, format!("it held, but says the same as {candidate}")));
        }
        let relation = match self.saved(law) {
            Some(saved) => saved.id(),
            None => {
                let others = self
                    .known
                    .saved
                    .iter()
                    .copied()
                    .chain(self.conclusion.admitted.iter().map(|(law, _)| law));
                if others.filter(|other| other.owner == law.owner).count() >= MAX_RELATIONS_WITH_MODEL {
                    return Some((
                        CandidateStatus::Redundant,
                        format!("it held, but its target has {MAX_RELATIONS_WITH_MODEL} relations already"),
                    ));
                }
                let mut law = law.clone();
                law.spec.tolerance = examined.tolerance;
                let why = Some(&idea.written.rationale)
                    .filter(|why| !why.is_empty())
                    .map_or(".".into(), |why| format!(": {why}"));
                self.conclusion
                    .admitted
                    .push((law.clone(), format!("From a language model ({}){why}", idea.origin.name())));
                law.id()
            }
        };
        lineage.relation = Some(relation.clone());
        self.admitted.insert(key, (entry.claim.id.clone(), relation));
        None
    }

    /// Where a judge has ruled, its word decides. Otherwise the evidence does, as for an inferred law.
    fn suspect(
        &mut self,
        law: &Law,
        case: &Case,
        place: usize,
        finding: &mut Finding,
    ) -> Option<(CandidateStatus, String)> {
        let idea = &case.ideas[place];
        let refutation = idea.examined()?.refutation.as_ref()?;
        let (score, why) = match case.debate {
            Some(_) if case.intended.contains(&place) => (
                INTENDED + idea.rubric.map_or(0.0, Rubric::mean),
                "the judge, a language model, holds this law to be intended",
            ),
            Some(_) => return None,
            None if idea.written.intended => {
                (INTENDED, "a language model saw this counterexample, and stands by its law")
            }
            None => (
                refutation.near_miss?,
                "a language model expected this law, and it holds on nearly every input",
            ),
        };
        if !refutation.repeats {
            return Some((CandidateStatus::Rejected, "the failure did not repeat in a fresh worker".into()));
        }
        if let Some(saved) = self.saved(law).filter(|saved| saved.id() == law.id()) {
            return Some((
                CandidateStatus::Rejected,
                format!("it is saved as {}, so `check` reports it", saved.id()),
            ));
        }
        let first =
            self.suspected.entry((law.owner, law.spec.claim())).or_insert(finding.entry.claim.id.clone());
        if *first != finding.entry.claim.id {
            return Some((CandidateStatus::Rejected, format!("it says the same as the suspect {first}")));
        }
        finding.suspect(Grounds::Model, score, refutation.group.clone());
        if case.debate.is_some() || (idea.written.intended && self.has_one_model) {
            self.conclusion.judged.insert(finding.entry.claim.id.clone());
        }
        Some((CandidateStatus::Suspect, why.into()))
    }
}
