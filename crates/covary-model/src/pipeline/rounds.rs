//! Takes targets through the rounds of requests. Nothing is remembered between commands but replies and verdicts:
//! each command starts from the first round, and goes as far as those take it.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::{Input, TargetId};
use covary_core::document::model::BadReply;
use covary_core::document::{CandidateStatus, Finding, Origin};
use covary_core::gate::Examined;
use covary_core::law::Law;
use serde_json::{Value as Json, json};

use super::case::Case;
use super::conclusion::{Conclusion, Known, conclude};
use super::idea::{Idea, Standing, input};
use crate::client::{Exchange, Request};
use crate::context::{Contexts, Facts, Repository, UnitId, tokens};
use crate::prompt::Plan;
use crate::reply;

/// Targets go through all the rounds a few at a time, so that a cap or an interrupt leaves most of them whole.
const MAX_TOGETHER: usize = 16;
const REQUESTS_PER_TARGET: usize = 8;
/// A request for a summary has no guide to laws, which leaves it this many tokens more for its material.
const SUMMARY_BONUS: usize = 1000;
const NO_SUMMARY: &str = "(none)";

/// The gate, with whatever it takes to run code.
pub trait Examiner {
    /// Why no law of this target can be run, if that is so.
    fn obstacle(&mut self, id: TargetId) -> Option<String>;

    /// Nothing, if it cannot be called and no input could change that.
    fn facts(&mut self, id: TargetId) -> Option<Facts>;

    /// Tries these inputs, and gives the suspects that they lead to. Later laws meet those that were accepted.
    fn offer(&mut self, inputs: &[(TargetId, Vec<Input>)]) -> Vec<Finding>;

    /// The laws of a group have one owner, and that has no obstacle.
    fn examine(&mut self, groups: &[Vec<Law>]) -> Vec<Vec<Examined>>;
}

pub struct Pipeline<'a> {
    pub exchange: Exchange<'a>,
    pub(super) plan: Plan,
    pub(super) contexts: Contexts<'a>,
    bad_replies: Vec<BadReply>,
}

impl<'a> Pipeline<'a> {
    pub fn new(plan: Plan, repository: &'a Repository<'a>, exchange: Exchange<'a>) -> Self {
        Self { exchange, plan, contexts: Contexts::new(repository), bad_replies: vec![] }
    }

    /// Makes one request that is needed anyway, so that a wrong URL, key or name shows before any long work. Those of A3
    /// cannot be made so early.
    pub fn greet(&mut self, id: TargetId) {
        let request = self.plan.contexts.first().and_then(|context| match self.flat_context(id, *context) {
            Some(shown) => Some(self.plan.proposal(self.name(id), *context, &shown)),
            None => (*context == Origin::A2).then(|| self.summary_request(None)),
        });
        self.exchange.ask(&request);
    }

    pub fn run(&mut self, targets: &[TargetId], examiner: &mut dyn Examiner, known: &Known) -> Conclusion {
        let mut cases: Vec<Case> = targets.iter().map(|id| Case { target: *id, ..Case::default() }).collect();
        let together = (self.exchange.cap() / (4 * REQUESTS_PER_TARGET)).clamp(1, MAX_TOGETHER);
        let mut accidents = Vec::new();
        for cases in cases.chunks_mut(together) {
            self.generate(cases, examiner);
            let offers =
                cases.iter().filter(|own| !own.inputs.is_empty()).map(|own| (own.target, own.inputs.clone()));
            accidents.extend(examiner.offer(&Vec::from_iter(offers)));
            examine(cases, examiner);
            self.repair(cases, &Origin::CONTEXTS, examiner);
            self.debate(cases);
            examine(cases, examiner);
            self.repair(cases, &[Origin::Merged], examiner);
        }
        let mut conclusion = conclude(&cases, &self.plan, self.contexts.repository, known);
        let mut ids = BTreeSet::from_iter(
            known.inferred.iter().chain(&conclusion.findings).map(|own| own.entry.claim.id.clone()),
        );
        conclusion
            .findings
            .extend(accidents.into_iter().filter(|own| ids.insert(own.entry.claim.id.clone())));
        // Until then the suspects may change.
        if conclusion.report.unfinished.is_empty() {
            self.triage(known.inferred, &mut conclusion);
        }
        let report = &mut conclusion.report;
        report.generator = self.plan.generator.clone();
        report.judge = self.plan.judge.clone();
        report.usage = self.exchange.usage();
        report.bad_replies = std::mem::take(&mut self.bad_replies);
        conclusion
    }

    fn name(&self, id: TargetId) -> &'a str {
        &self.contexts.repository.target(id).id
    }

    /// What needs no summary.
    fn flat_context(&self, id: TargetId, context: Origin) -> Option<String> {
        match context {
            Origin::A0 => Some(self.contexts.a0(id)),
            Origin::A1 => Some(self.contexts.a1(id, self.plan.context_tokens)),
            _ => None,
        }
    }

    /// Of a class, or else of the repository.
    fn summary_request(&self, unit: Option<UnitId>) -> Request {
        let repository = self.contexts.repository;
        let budget = self.plan.context_tokens + SUMMARY_BONUS;
        match unit {
            Some(unit) => {
                self.plan.summary(&repository.units[unit].name, false, &self.contexts.of_class(unit, budget))
            }
            None => self.plan.summary(&repository.about.name, true, &self.contexts.of_repository(budget)),
        }
    }

    /// `None` while the reply is pending, and `Some(None)` if it is of no use, which is noted.
    pub(super) fn read<T>(
        &mut self,
        request: &Request,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<Option<T>> {
        let reason = match self.exchange.answer(request)?.map(|reply| (parse(&reply.text), reply)) {
            Ok((Some(value), _)) => return Some(Some(value)),
            Ok((None, reply)) if reply.truncated => {
                format!("it was cut off before any {wanted}; --reply-tokens allows more")
            }
            Ok((None, _)) => format!("it holds no {wanted}"),
            Err(why) => why.to_owned(),
        };
        self.note(request, reason);
        Some(None)
    }

    fn note(&mut self, request: &Request, reason: String) {
        let kind = if request.kind == "remerge" { "repair" } else { &request.kind };
        if !self
            .bad_replies
            .iter()
            .any(|bad| (&bad.about, &*bad.request, &bad.reason) == (&request.about, kind, &reason))
        {
            self.bad_replies.push(BadReply { about: request.about.clone(), request: kind.into(), reason });
        }
    }

    fn generate(&mut self, cases: &mut [Case], examiner: &mut dyn Examiner) {
        let repository = self.contexts.repository;
        let is_layered = self.plan.contexts.contains(&Origin::A2);
        let units =
            cases.iter().map(|case| repository.unit_of(case.target)).chain([None]).filter(|_| is_layered);
        let summaries: BTreeMap<Option<UnitId>, Request> =
            units.map(|unit| (unit, self.summary_request(unit))).collect();
        self.exchange.ask(summaries.values());
        let mut requests = Vec::new();
        for (place, case) in cases.iter_mut().enumerate() {
            for context in self.plan.contexts.clone() {
                if context == Origin::A3 {
                    let Some(facts) = examiner.facts(case.target) else { continue };
                    let shown = |budget| self.contexts.a3(case.target, &facts, budget);
                    let budget = self.plan.context_tokens;
                    requests.push((
                        place,
                        context,
                        self.plan.proposal(self.name(case.target), context, &shown(budget)),
                    ));
                    // A repair has the counterexamples to go by, and needs less of the rest.
                    case.shown.push((context, shown(budget / 2)));
                    continue;
                }
                let shown = self.flat_context(case.target, context).or_else(|| {
                    let [whole, own] = [None, repository.unit_of(case.target)]
                        .map(|unit| self.read(&summaries[&unit], "summary", reply::summary));
                    let whole = whole?;
                    let own = own?;
                    let summaries = [&whole, &own].map(|summary| summary.as_deref().unwrap_or(NO_SUMMARY));
                    Some(self.contexts.a2(case.target, summaries, self.plan.context_tokens))
                });
                case.waits |= shown.is_none();
                if let Some(shown) = shown {
                    requests.push((
                        place,
                        context,
                        self.plan.proposal(self.name(case.target), context, &shown),
                    ));
                    case.shown.push((context, shown));
                }
            }
        }
        self.exchange.ask(requests.iter().map(|(.., request)| request));
        for (place, context, request) in requests {
            let answer = self.exchange.answer(&request).and_then(Result::ok);
            let is_cut = answer.is_some_and(|own| own.truncated);
            let calls = answer.filter(|_| context == Origin::A3).map(|own| reply::inputs(&own.text));
            let target = cases[place].target;
            cases[place]
                .inputs
                .extend(calls.iter().flatten().filter_map(|call| input(call, repository, target)));
            match self.read(&request, "relation", |text| {
                reply::proposals(text).filter(|found| !found.is_empty() || !is_cut)
            }) {
                Some(proposals) => cases[place].add(context, proposals.unwrap_or_default(), repository),
                None => cases[place].waits = true,
            }
        }
    }

    /// Each author gets its own failed laws back, with what it saw when it wrote them and no more.
    fn repair(&mut self, cases: &mut [Case], authors: &[Origin], examiner: &mut dyn Examiner) {
        let mut requests = Vec::new();
        for (place, case) in cases.iter().enumerate().filter(|(_, case)| !case.waits) {
            for (origin, shown) in case.shown.iter().filter(|(origin, _)| authors.contains(origin)) {
                let failed = case.places(|idea| idea.origin == *origin && idea.can_be_repaired());
                if !failed.is_empty() && examiner.obstacle(case.target).is_none() {
                    let lines: Vec<Json> = failed.iter().map(|at| case.ideas[*at].shown()).collect();
                    requests.push((
                        place,
                        failed,
                        self.plan.repair(self.name(case.target), *origin, shown, &lines),
                    ));
                }
            }
        }
        self.exchange.ask(requests.iter().map(|(.., request)| request));
        for (place, failed, request) in requests {
            match self.read(&request, "relation", reply::proposals) {
                Some(replies) => {
                    cases[place].repair(&failed, &replies.unwrap_or_default(), self.contexts.repository)
                }
                None => cases[place].waits = true,
            }
        }
        examine(cases, examiner);
    }

    fn debate(&mut self, cases: &mut [Case]) {
        let mut requests = Vec::new();
        for (place, case) in
            cases.iter_mut().enumerate().filter(|(_, case)| !case.waits && case.needs_debate())
        {
            let mut ideas: Vec<&Idea> = case.ideas.iter().filter(|idea| idea.is_reported()).collect();
            ideas.sort_by_key(|idea| &idea.label);
            let lines: Vec<Json> = ideas.into_iter().map(before_judge).collect();
            // The source makes room for them, down to a third of the budget.
            let left = self.plan.context_tokens.saturating_sub(tokens(&json!(lines).to_string()));
            let definition = self.contexts.definition(case.target, left.max(self.plan.context_tokens / 3));
            requests.push((place, self.plan.debate(self.name(case.target), &definition, &lines)));
            case.shown.push((Origin::Merged, definition));
        }
        self.exchange.ask(requests.iter().map(|(_, request)| request));
        for (place, request) in requests {
            let Some(ruling) = self.read(&request, "decision", reply::ruling) else {
                cases[place].waits = true;
                continue;
            };
            if let Some(Err(why)) = ruling.map(|ruling| cases[place].rule(ruling, self.contexts.repository)) {
                self.note(&request, why.into());
            }
        }
    }
}

fn before_judge(idea: &Idea) -> Json {
    let mut shown = idea.shown();
    if idea.written.intended && idea.is(CandidateStatus::Rejected) {
        shown["note"] = json!("its author saw the counterexample, and holds that the code is wrong");
    }
    shown
}

/// Runs each law that is new, and once only where contexts agree on it.
fn examine(cases: &mut [Case], examiner: &mut dyn Examiner) {
    let mut groups: BTreeMap<(usize, TargetId), Vec<Law>> = BTreeMap::new();
    for (place, case) in cases.iter_mut().enumerate().filter(|(_, case)| !case.waits) {
        for idea in &mut case.ideas {
            let Standing::Unrun(law, why @ None) = &mut idea.fate else { continue };
            *why = examiner.obstacle(case.target).or_else(|| examiner.obstacle(law.owner));
            if why.is_none() {
                let group = groups.entry((place, law.owner)).or_default();
                if group.iter().all(|other| other.id() != law.id()) {
                    group.push(law.clone());
                }
            }
        }
    }
    let (keys, groups): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
    for ((place, _), results) in keys.into_iter().zip(examiner.examine(&groups)) {
        for idea in &mut cases[place].ideas {
            let Standing::Unrun(law, None) = &idea.fate else { continue };
            if let Some(examined) = results.iter().find(|examined| examined.claim.id == law.id()) {
                idea.fate = Standing::Examined(law.clone(), examined.clone().into());
            }
        }
    }
}
