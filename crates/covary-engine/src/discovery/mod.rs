//! Proposes relations for each target, gates them, and saves those that are admitted.

mod crashes;
mod drafts;
mod entries;
mod inference;
mod sampler;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use covary_core::catalog::{Inputs, TargetId};
use covary_core::document::rank_suspects;
use covary_core::document::shard::Internal;
use covary_core::document::{
    CandidateEntry, Finding, Found, HAS_EFFECTS, Pending, RelationEntry, RelationStatus, TargetEntry,
};
use covary_core::domain::Domain;
use covary_core::infer::partners;
use covary_language::{Event, Examples, Section};

use self::crashes::{crashing_targets, warn_of_listed_crashes};
use self::drafts::Drafts;
use self::inference::{Inference, Inferred};
use crate::adequacy::Measurements;
use crate::deadlines::Work;
use crate::model::{Consultation, GateExaminer};
use crate::mutants::MutantSet;
use crate::profiles::{Profiled, Profiler};
use crate::project::Project;
use crate::relations::{self, Addition, Saved};
use crate::trials::{self, Checker, Report, note_violations};

/// The targets of a discovery.
pub struct Subjects {
    pub selected: Vec<TargetId>,
    /// Those that fall to this shard, of them and of the owners of the selected relations.
    pub own: BTreeSet<TargetId>,
}

impl Subjects {
    pub fn new(project: &Project, saved: &Saved, selected: Vec<TargetId>) -> Self {
        let targets = &project.catalog().targets;
        let mut in_play = project.owners(saved);
        in_play.extend((0..targets.len()).filter(|id| project.is_selected(&targets[*id])));
        let weight =
            |id: TargetId| usize::from(project.wants_relations(&targets[id]) && !targets[id].implicit);
        Self { selected, own: project.own_targets(in_play.into_iter().map(|id| (id, weight(id)))) }
    }

    fn own_selected(&self) -> impl Iterator<Item = TargetId> {
        self.selected.iter().copied().filter(|id| self.own.contains(id))
    }

    /// A law may pair a target with another of its module, unless its inputs are given.
    /// Where only some targets are selected, their own profiles come first, and say which neighbours matter.
    fn with_partners(&self, project: &Project, profiler: &mut Profiler) -> Vec<TargetId> {
        let catalog = project.catalog();
        if project.is_narrowed() && project.has_source() {
            let reverses = self.selected.iter().flat_map(|id| catalog.reverses(*id));
            let mut ids: BTreeSet<TargetId> = reverses.chain(self.selected.iter().copied()).collect();
            profiler.cover(&Vec::from_iter(ids.iter().copied()), |id| {
                project.wants_relations(project.target(id))
            });
            let unknown = Arc::default();
            for id in &self.selected {
                ids.extend(partners(catalog, *id, profiler.known.profiles.get(id).unwrap_or(&unknown)));
            }
            return Vec::from_iter(ids);
        }
        let pairing = self
            .selected
            .iter()
            .map(|id| project.target(*id))
            .filter(|own| own.policy.inputs != Inputs::Given);
        let modules: BTreeSet<&String> = pairing.map(|own| &own.module).collect();
        let neighbours = modules.into_iter().flat_map(|module| &catalog.modules[module].targets);
        let partners = neighbours.filter(|id| project.target(**id).public);
        Vec::from_iter(self.selected.iter().chain(partners).copied().collect::<BTreeSet<_>>())
    }
}

/// What discovery starts from.
pub struct Groundwork<'a> {
    /// The files as the command found them, and what came of checking them.
    pub saved: &'a Saved,
    pub reports: Vec<Report>,
    pub checker: &'a Checker<'a>,
    pub examples: Examples,
    pub mutants: &'a MutantSet<'a>,
}

/// Its part of the result. The caller sends the relations, since later steps may yet refute some.
pub struct Discovered<'a> {
    pub targets: Vec<TargetEntry>,
    pub candidates: Vec<CandidateEntry>,
    pub relations: Vec<RelationEntry>,
    pub profiler: Profiler<'a>,
    /// False if the budget ended first.
    pub is_whole: bool,
}

struct Discoverer<'a> {
    project: &'a Project<'a>,
    checker: &'a Checker<'a>,
    saved: &'a Saved,
    mutants: &'a MutantSet<'a>,
    profiler: Profiler<'a>,
    inference: Inference<'a>,
    inferred: BTreeMap<TargetId, Inferred>,
    /// As they are saved, or will be.
    domains: BTreeMap<TargetId, Domain>,
    findings: Vec<Finding>,
    /// The targets that the budget did not reach.
    pending: BTreeSet<TargetId>,
    /// Of the relations that were saved before.
    relations: Vec<RelationEntry>,
}

/// With `measurements`, laws meet the search for adequacy before they are saved.
pub fn discover<'a>(
    groundwork: Groundwork<'a>,
    subjects: &Subjects,
    mut consultation: Option<&mut Consultation>,
    mut measurements: Option<&mut Measurements>,
) -> Discovered<'a> {
    let _span = tracing::info_span!("discovery").entered();
    let mut discoverer = Discoverer::infer(groundwork, subjects);
    let mut now = discoverer.save_inferred(measurements.as_deref_mut());
    if let Some(consultation) = &mut consultation {
        now = discoverer.consult(consultation, &now, measurements);
    }
    discoverer.profiler.renew(&now.domains);
    let discovered = discoverer.conclude(subjects, &now);
    if let Some(consultation) = consultation {
        consultation.keep_lineage(&discovered.candidates);
    }
    discovered
}

impl<'a> Discoverer<'a> {
    fn infer(groundwork: Groundwork<'a>, subjects: &Subjects) -> Self {
        let Groundwork { saved, reports, checker, examples, mutants } = groundwork;
        let project = checker.session.project;
        let catalog = project.catalog();
        let crashing = crashing_targets(saved, &reports, catalog);
        let inference = Inference::new(mutants, saved, &examples);
        let mut profiler =
            Profiler::new(checker.session, &saved.domains, examples).serving(Work::Discovery, mutants);
        let wants_relations = |id: TargetId| project.wants_relations(project.target(id));
        let is_subject = |id: &TargetId| {
            wants_relations(*id) && !project.target(*id).params.is_empty() && !crashing.contains(id)
        };
        let mut ids: Vec<TargetId> = subjects.own_selected().filter(is_subject).collect();
        ids.sort_by_cached_key(|id| inference.urgency(*id));
        let progress = project.events.progress("discovering", ids.len());
        let step = |id: TargetId, known: &Profiled, is_late: bool| {
            let infer =
                || if is_late { inference.recall(id, known) } else { Some(inference.infer(id, known)) };
            let Some(inferred) =
                progress.during(&project.target(id).id, || known.is_repeatable(id).then(infer))
            else {
                // A second try at its profile may have come too late.
                return (!is_late || !known.lacks_inputs(id)).then_some(None);
            };
            let inferred = inferred?;
            let suspects = inferred.candidates.iter().filter(|finding| finding.suspicion.is_some());
            if let Some(first) = rank_suspects(suspects.cloned().collect()).into_iter().next() {
                project.events.send(Event::Found(&Found::Suspect(&first)));
            }
            Some(Some(inferred))
        };
        let partners = subjects.with_partners(project, &mut profiler);
        let inferred = profiler.cover_for(&partners, wants_relations, &ids, step);

        let is_pending =
            |id: &TargetId| !profiler.known.has(*id) || (is_subject(id) && !inferred.contains_key(id));
        let pending = subjects.own_selected().filter(is_pending).collect();
        let mut domains = profiler.known.world.domains.clone();
        for (_, domain) in domains.iter_mut().filter(|(id, _)| crashing.contains(id)) {
            domain.refuses.clone_from(&catalog.errors.refusals);
            domain.crashes.clear();
            domain.lists_refusals = false;
        }
        let paste = |calls: &[_]| project.program.paste(calls);
        let always_crashes = |id: TargetId| {
            profiler.known.accident(id)?.finding(id, &saved.claims(id, catalog), catalog, &paste)
        };
        let findings =
            subjects.own_selected().filter(|id| wants_relations(*id)).filter_map(always_crashes).collect();
        Self {
            project,
            checker,
            saved,
            mutants,
            profiler,
            inference,
            inferred: inferred.into_iter().filter_map(|(id, own)| Some((id, own?))).collect(),
            domains,
            findings,
            pending,
            relations: trials::entries(reports),
        }
    }

    /// It gives the files as they then are.
    fn save_inferred(&mut self, mut measurements: Option<&mut Measurements>) -> Saved {
        let catalog = self.project.catalog();
        let mut additions = Vec::new();
        for (&id, inferred) in &self.inferred {
            let profile = &self.profiler.known.profiles[&id];
            let addition = inferred.addition(id, profile.room(&catalog.targets[id]), catalog);
            let domain = self.domains.entry(id).or_default();
            if !profile.saved {
                domain.refuses.clone_from(&inferred.refuses);
                domain.crashes.clone_from(&inferred.crashes);
                domain.lists_refusals = inferred.lists_refusals;
            }
            let new: Vec<_> =
                addition.examples.iter().filter(|own| !domain.examples.contains(own)).cloned().collect();
            domain.examples.extend(new);
            additions.push(addition);
            if let Some(measurements) = &mut measurements {
                measurements.pioneers.extend(inferred.pioneers(id, catalog).map(|inputs| (id, inputs)));
            }
        }
        let findings = self.inferred.values().flat_map(|own| own.candidates.clone()).collect();
        let held = self.held();
        let additions = self.try_to_refute(additions, findings, measurements, &held);
        let now = self.save(&additions);
        for (addition, (&id, inferred)) in additions.iter().zip(&mut self.inferred) {
            if inferred.amend(addition, &self.findings, catalog) {
                self.inference.renew(id, inferred, &self.profiler.known, &self.domains[&id], &now);
            }
        }
        now
    }

    /// The same for the laws of a model.
    fn consult(
        &mut self,
        consultation: &mut Consultation,
        before: &Saved,
        measurements: Option<&mut Measurements>,
    ) -> Saved {
        let effects = self.inferred.keys().filter_map(|id| Some((*id, self.effect(*id)?))).collect();
        let mut examiner = GateExaminer {
            mutants: self.mutants,
            profiler: &mut self.profiler,
            domains: &mut self.domains,
            settled: before.domains.keys().copied().collect(),
            effects,
            saved: before,
            missed: self.inferred.iter().map(|(id, own)| (*id, own.missed.clone())).collect(),
            offered: BTreeMap::new(),
            learned: vec![],
        };
        let (findings, additions) = consultation.run(&mut examiner, before, &mut self.findings);
        let additions = self.try_to_refute(additions, findings, measurements, &BTreeSet::new());
        let now = self.save(&additions);
        for (&id, inferred) in &self.inferred {
            if additions.iter().any(|addition| addition.needs.contains(&id)) {
                self.inference.renew(id, inferred, &self.profiler.known, &self.domains[&id], &now);
            }
        }
        now
    }

    /// It gives the additions that stand. Of the saved relations, those that are `watched` may gain examples by the search.
    fn try_to_refute(
        &mut self,
        additions: Vec<Addition>,
        findings: Vec<Finding>,
        measurements: Option<&mut Measurements>,
        watched: &BTreeSet<String>,
    ) -> Vec<Addition> {
        let held = self.held();
        let mut drafts = Drafts { project: self.project, additions, domains: &mut self.domains, findings };
        note_violations(&mut self.relations, drafts.try_saved(self.checker, self.saved, &held));
        // Without probes there is no search.
        if let Some(measurements) = measurements
            && let Ok(Some(_)) = self.checker.session.probed()
        {
            drafts.try_search(watched, measurements);
        }
        self.findings.extend(drafts.findings);
        drafts.additions
    }

    /// A shard leaves the saving to `--from-shards`.
    fn save(&self, additions: &[Addition]) -> Saved {
        let project = self.project;
        let (now, added, problems) = if project.options.shard.is_some() {
            let (appended, pieces) = relations::rehearse(project, additions, &self.domains);
            let text = |id: &TargetId| {
                (
                    project.target(*id).id.clone(),
                    relations::inputs_text(*id, &self.domains[id], project.catalog()),
                )
            };
            let inputs = self.inferred.keys().map(text).collect();
            let suspects =
                self.findings.iter().filter(|finding| finding.suspicion.is_some()).cloned().collect();
            project.leave_for_report(|| Internal { pieces, inputs, suspects, ..Internal::default() });
            appended
        } else {
            relations::append(project, additions, &self.domains)
        };
        project.events.problems(problems);
        project.events.result(Section::Saved(added));
        now.vetted(project)
    }

    fn conclude(mut self, subjects: &Subjects, now: &Saved) -> Discovered<'a> {
        warn_of_listed_crashes(self.project, self.saved, now);
        let related = now.relations.iter().map(|relation| relation.law.owner).collect();
        let targets: Vec<_> = subjects
            .own_selected()
            .filter(|id| !self.pending.contains(id))
            .map(|id| self.target_entry(id, &related))
            .collect();
        let mut candidates = rank_suspects(std::mem::take(&mut self.findings));
        let relations = self.relation_entries(&candidates, now);
        for entry in candidates.iter_mut().filter(|entry| entry.rank.is_none()) {
            entry.claim.points.clear();
        }
        self.project.events.result(Section::Targets(targets.clone()));
        self.project.events.result(Section::Candidates(candidates.clone()));
        self.project
            .events
            .result(Section::Pending(Pending { targets: self.pending.len(), ..Pending::default() }));
        Discovered {
            targets,
            candidates,
            relations,
            profiler: self.profiler,
            is_whole: self.pending.is_empty(),
        }
    }

    /// The ids of the saved relations that have held so far.
    fn held(&self) -> BTreeSet<String> {
        let held = self.relations.iter().filter(|entry| entry.status == RelationStatus::Held);
        held.map(|entry| entry.claim.id.clone()).collect()
    }

    fn effect(&self, id: TargetId) -> Option<String> {
        Some(format!("{HAS_EFFECTS}: {}", self.inferred.get(&id)?.effect.as_ref()?))
    }
}
