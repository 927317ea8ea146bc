//! All that models have said about one target, and what the judge chose.

use std::collections::BTreeSet;

use covary_core::catalog::{Input, TargetId};
use covary_core::document::model::{Debate, Decision, SentBack};
use covary_core::document::{CandidateStatus, Origin};
use covary_core::names::last_part;

use super::idea::{Idea, MAX_LAW};
use crate::context::Repository;
use crate::reply::{Ruling, Written};

#[derive(Default)]
pub struct Case {
    pub target: TargetId,
    /// What each author was shown.
    pub shown: Vec<(Origin, String)>,
    pub ideas: Vec<Idea>,
    /// Calls that it is expected to cope with.
    pub inputs: Vec<Input>,
    pub debate: Option<Debate>,
    /// Places of the ideas that the judge kept, and of the refuted ones that it holds to be intended.
    pub kept: Vec<usize>,
    pub intended: Vec<usize>,
    /// Whether a reply is still pending.
    pub waits: bool,
}

impl Case {
    pub fn add(&mut self, context: Origin, proposals: Vec<Written>, repository: &Repository) {
        for (place, mut written) in proposals.into_iter().enumerate() {
            // That prompt spends no tokens on what is known.
            if context == Origin::A3 {
                written.target_class = repository.class_name(self.target).into();
                written.target_method = last_part(&repository.target(self.target).id).into();
                written.source = context.name().into();
            }
            self.ideas.push(Idea::new(
                format!("{}-{}", context.name(), place + 1),
                context,
                written,
                repository,
                self.target,
            ));
        }
    }

    pub fn places(&self, test: impl Fn(&Idea) -> bool) -> Vec<usize> {
        (0..self.ideas.len()).filter(|place| test(&self.ideas[*place])).collect()
    }

    /// The repair of the idea at `place`, or else that idea.
    pub fn latest(&self, place: usize) -> usize {
        self.ideas[place].repair.unwrap_or(place)
    }

    /// Takes the reply to a request that sent back the ideas at `places`.
    pub fn repair(&mut self, places: &[usize], replies: &[Written], repository: &Repository) {
        let by_label = |label: &str| replies.iter().find(|reply| reply.id.eq_ignore_ascii_case(label));
        let in_order = places.iter().all(|place| by_label(&self.ideas[*place].label).is_none())
            && replies.len() == places.len();
        for (number, &place) in places.iter().enumerate() {
            let first = &self.ideas[place];
            let Some(reply) = by_label(&first.label).or(replies.get(number).filter(|_| in_order)) else {
                continue;
            };
            let is_refuted = first.is(CandidateStatus::Rejected);
            if reply.intended && is_refuted {
                // The generator's word is only an argument before the judge, whose own word settles it.
                self.intended.extend((first.origin == Origin::Merged).then_some(place));
                self.ideas[place].written.intended = true;
                continue;
            }
            let newer = |new: &String, old: &String| if new.is_empty() { old.clone() } else { new.clone() };
            let written = Written {
                name: newer(&reply.name, &first.written.name),
                input_transformation: newer(&reply.input_transformation, &first.written.input_transformation),
                output_relation: newer(&reply.output_relation, &first.written.output_relation),
                draft: reply.draft.clone(),
                ..first.written.clone()
            };
            let label = format!("{}{}", first.label, if is_refuted { "r" } else { "" });
            let repair = Idea {
                parents: if is_refuted { vec![place] } else { first.parents.clone() },
                sent_back: Some(SentBack {
                    law: first.written.draft.law.chars().take(MAX_LAW).collect(),
                    why: first.finding(),
                }),
                rubric: first.rubric,
                ..Idea::new(label, first.origin, written, repository, self.target)
            };
            let is_worse = repair.law().is_none() && (first.law().is_some() || reply.draft.law.is_empty());
            if !is_worse && reply.draft != first.written.draft {
                self.ideas[place].repair = Some(self.ideas.len());
                self.ideas.push(repair);
            }
        }
    }

    pub fn needs_debate(&self) -> bool {
        self.ideas.iter().map(|idea| idea.origin).collect::<BTreeSet<_>>().len() >= 2
    }

    fn labelled(&self, label: &str) -> Option<usize> {
        self.ideas.iter().position(|idea| idea.is_reported() && idea.label.eq_ignore_ascii_case(label))
    }

    /// An error says why the ruling cannot be followed.
    pub fn rule(&mut self, ruling: Ruling, repository: &Repository) -> Result<(), &'static str> {
        let named = |labels: &[String]| {
            Vec::from_iter(labels.iter().filter_map(|label| self.labelled(label)).collect::<BTreeSet<_>>())
        };
        let of_source =
            |source: Option<Origin>| self.places(|idea| idea.repair.is_none() && Some(idea.origin) == source);
        let merged = if ruling.decision == Decision::Merge { ruling.merged } else { vec![] };
        let kept = match named(&ruling.keep) {
            _ if ruling.decision == Decision::DiscardAll => vec![],
            _ if ruling.decision == Decision::Merge && merged.is_empty() => {
                return Err("the judge chose to merge, but gave no relation");
            }
            kept if kept.is_empty() && merged.is_empty() => Some(of_source(ruling.source))
                .filter(|kept| !kept.is_empty())
                .ok_or("the judge chose none of the candidates")?,
            // Only the repair of a refuted law can be saved.
            kept => Vec::from_iter(kept.into_iter().map(|place| self.latest(place)).collect::<BTreeSet<_>>()),
        };
        let mut intended = named(&ruling.intended);
        intended.retain(|place| self.ideas[*place].is(CandidateStatus::Rejected));
        let parents: Vec<Vec<usize>> = merged.iter().map(|written| named(&written.from)).collect();
        let contributors: Vec<Origin> =
            kept.iter().chain(parents.iter().flatten()).map(|place| self.ideas[*place].origin).collect();
        let has_won = |source: &Origin| {
            contributors.contains(source) || (contributors.is_empty() && !of_source(Some(*source)).is_empty())
        };
        let source = ruling.source.filter(has_won).or(contributors.first().copied());
        let source = source.filter(|_| ruling.decision != Decision::DiscardAll);
        let target = repository.target(self.target);
        let everyone = self.places(|idea| idea.repair.is_none());
        for (number, (written, parents)) in merged.into_iter().zip(parents).enumerate() {
            let label = format!("M{}", number + 1);
            let written = Written {
                id: label.clone(),
                target_class: repository.class_name(self.target).into(),
                target_method: last_part(&target.id).into(),
                source: source.map_or("", Origin::name).into(),
                ..written
            };
            let parents = if parents.is_empty() { everyone.clone() } else { parents };
            self.ideas
                .push(Idea { parents, ..Idea::new(label, Origin::Merged, written, repository, self.target) });
        }
        for (place, rubric) in ruling
            .scores
            .iter()
            .filter_map(|(label, rubric)| Some((self.labelled(label)?, *rubric)))
            .collect::<Vec<_>>()
        {
            self.ideas[place].rubric = Some(rubric);
        }
        let labels = |places: &[usize]| places.iter().map(|place| self.ideas[*place].label.clone()).collect();
        self.debate = Some(Debate {
            target: target.id.clone(),
            assessments: ruling.assessments,
            contradictions: ruling.contradictions,
            redundancies: ruling.redundancies,
            decision: ruling.decision,
            rationale: ruling.rationale,
            source,
            kept: labels(&kept),
            intended: labels(&intended),
        });
        self.kept = kept;
        self.intended = intended;
        Ok(())
    }

    /// What the debate leaves, or without one, everything. A merge that fails gives back its confirmed parts.
    pub fn refined(&self) -> BTreeSet<usize> {
        if self.debate.is_none() {
            return self.places(|idea| idea.repair.is_none()).into_iter().collect();
        }
        let is_confirmed = |place: &usize| self.ideas[*place].is(CandidateStatus::Admitted);
        let merges = self.places(|idea| idea.origin == Origin::Merged && idea.sent_back.is_none());
        let failed = merges.iter().filter(|place| !is_confirmed(&self.latest(**place)));
        let parts = failed
            .flat_map(|place| &self.ideas[*place].parents)
            .map(|place| self.latest(*place))
            .filter(is_confirmed);
        self.kept.iter().copied().chain(merges.iter().map(|place| self.latest(*place))).chain(parts).collect()
    }
}
