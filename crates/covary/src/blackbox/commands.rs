//! `scan`, `check`, `discover`, `adequacy` and `run`, for black boxes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use covary_blackbox::oracle::summary;
use covary_core::adequacy::{Assessor, Declared};
use covary_core::check::{Budget, CHECK_TRIALS};
use covary_core::document::{RelationEntry, RelationStatus, TargetEntry};
use covary_core::domain::{Domain, World};
use covary_core::gate::rank_suspects;
use covary_core::generate::{Pool, Stream};
use covary_core::records::{self, Discovery};
use covary_core::runner::Runner;
use covary_core::target::TargetId;
use covary_core::ty::Type;

use super::fields::misnamed;
use super::{Boxes, Connection};
use crate::adequacy::{Assessment, build_suite};
use crate::commands::{Memory, Outcome, has_relations, note_faults, relation_entry};
use crate::exit::Failure;
use crate::progress::{Progress, warn};
use crate::project::Project;
use crate::relations::{self, Addition, Relation, Saved, relation_text};

/// Trials that admit a law: those of `check`, and as many again.
const GATE_TRIALS: usize = 2 * CHECK_TRIALS;
/// Discovery stops after this long for one target, unless the user has said how much to spend.
const BACKSTOP: Duration = Duration::from_secs(300);
/// Records that `scan` tries before it says that a target cannot be called.
const SCANNED: usize = 3;

/// The saved relations that can be run.
pub fn load(project: &Project, boxes: &Boxes, outcome: &mut Outcome) -> Saved {
    let mut saved = relations::load(project);
    let mut problems = Vec::new();
    saved.relations.retain(|relation| {
        let id = relation.law.owner;
        let targets = &boxes.catalog.targets;
        let Some((Type::Choice(records), file)) =
            targets[id].params[0].usual.as_ref().zip(boxes.declared[id].inputs.as_ref())
        else {
            return targets[id].obstacle.is_none();
        };
        let problem = misnamed(relation, records, file);
        let is_fit = problem.as_ref().is_none_or(|problem| !problem.fatal);
        problems.extend(problem);
        is_fit
    });
    saved.problems.extend(problems);
    note_faults(&saved, outcome);
    saved
}

struct Job<'a> {
    project: &'a Project,
    boxes: &'a Boxes,
    world: World<'a>,
    saved: Saved,
}

impl<'a> Job<'a> {
    fn new(project: &'a Project, boxes: &'a Boxes, outcome: &mut Outcome) -> Self {
        Self { project, boxes, world: World::new(&boxes.catalog), saved: load(project, boxes, outcome) }
    }

    /// With the selected targets, and whatever their relations call.
    fn connected<T>(
        &mut self,
        outcome: &mut Outcome,
        work: impl FnOnce(&mut Self, &mut Connection, &mut Outcome) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let selected = self.with_owners();
        let called =
            selected.iter().flat_map(|id| self.relations(*id)).flat_map(|own| own.law.callees.clone());
        let ids: Vec<TargetId> = called.chain(selected.iter().copied()).collect();
        Connection::during(self.project, self.boxes, ids, outcome, |connection, outcome| {
            work(self, connection, outcome)
        })
    }

    /// The selected targets, and those whose relations call one.
    fn with_owners(&self) -> Vec<TargetId> {
        let mut ids = self.project.owners(&self.saved);
        ids.extend(self.project.selected());
        ids.into_iter().collect()
    }

    fn relations(&self, id: TargetId) -> Vec<&Relation> {
        let own = self.saved.relations.iter().filter(|relation| relation.law.owner == id);
        own.filter(|relation| self.project.selects_law(&relation.law)).collect()
    }

    fn domain(&self, id: TargetId) -> Domain {
        self.saved.domain(id, &self.boxes.catalog)
    }

    fn budget(&self, usual: usize) -> Budget {
        Budget { seed: self.project.settings.seed, trials: self.project.settings.trials.unwrap_or(usual) }
    }

    /// Checks the relations that are `wanted`.
    fn check(&self, connection: &mut Connection, wanted: impl Fn(&Relation) -> bool) -> Vec<RelationEntry> {
        let ids = self.with_owners();
        let memory = Memory::load(self.project);
        let mut results = Vec::new();
        let progress = Progress::new("checking", ids.len());
        for id in ids {
            let relations: Vec<_> =
                self.relations(id).into_iter().filter(|relation| wanted(relation)).collect();
            let laws = relations
                .iter()
                .map(|relation| (relation.law.clone(), memory.recall(&relation.law)))
                .collect();
            let checked = progress.during(&self.world.target(id).id, || {
                let budget = self.budget(CHECK_TRIALS);
                covary_core::check::check(&self.world, id, &self.domain(id), laws, budget, connection.to(id))
            });
            results.extend(relations.iter().zip(&checked).map(|(relation, checked)| {
                (relation_entry(self.project, relation, checked, None), Memory::inputs(checked))
            }));
        }
        memory.keep(results)
    }

    /// It calls the target until that answers.
    fn entry(&self, id: TargetId, connection: &mut Connection) -> TargetEntry {
        let target = self.world.target(id);
        let domain = self.domain(id);
        let pool = Pool::new(&self.world, id, &domain, self.project.settings.seed, Stream::Check);
        let mut reason = Some(target.obstacle.clone().unwrap_or("it has no `inputs`".into()));
        for input in (0..SCANNED).filter_map(|number| pool.input(number)) {
            let outcomes = connection.to(id).run(&[Arc::new(target.call(&input))]);
            reason = outcomes
                .first()
                .filter(|outcome| outcome.value().is_none())
                .map(|outcome| summary(outcome).0);
            if reason.is_none() {
                break;
            }
        }
        TargetEntry {
            id: target.id.clone(),
            file: target.file.clone(),
            line: target.line,
            language: self.boxes.catalog.language.clone(),
            public: true,
            callable: reason.is_none(),
            reason,
            ..TargetEntry::default()
        }
    }

    fn infer(&self, id: TargetId, connection: &mut Connection) -> Discovery {
        let _progress = Progress::new("discovering", 0);
        let oracle = connection.to(id);
        let is_bounded = self.project.settings.trials.is_some() || oracle.allowance().is_some();
        oracle.deadline = (!is_bounded).then(|| Instant::now() + BACKSTOP);
        let paste = |calls: &[_]| self.boxes.paste(calls);
        let mut found =
            records::discover(&self.world, id, &self.domain(id), self.budget(GATE_TRIALS), &paste, oracle);
        let own = self.relations(id).into_iter().map(|relation| relation.law.spec.claim());
        let known: BTreeSet<String> =
            own.chain(self.saved.retired.iter().map(|(_, claim)| claim.clone())).collect();
        found.admitted.retain(|law| !known.contains(&law.spec.claim()));
        found.candidates.retain(|finding| {
            let spec = covary_core::law::Spec { law: finding.entry.claim.law.clone(), ..Default::default() };
            finding.suspicion.is_none() || !known.contains(&spec.claim())
        });
        found
    }

    fn discover(&mut self, connection: &mut Connection, outcome: &mut Outcome) -> Result<(), Failure> {
        if self.project.options.model.model.is_some() {
            warn("a model is not asked about black boxes, since there is no source to show it");
        }
        let mut relations = self.check(connection, |_| true);
        let mut targets = Vec::new();
        let mut additions = Vec::new();
        let mut findings = Vec::new();
        for id in self.project.selected() {
            let mut entry = self.entry(id, connection);
            let found = if entry.callable { self.infer(id, connection) } else { Discovery::default() };
            if !found.unsteady.is_empty() && found.obstacle.is_none() {
                let parts = found.unsteady.join("`, `");
                warn(format!(
                    "`{}` gave different values of `{parts}` to equal calls, so no law is about that",
                    entry.id
                ));
            }
            let is_bare = found.admitted.is_empty() && self.relations(id).is_empty();
            let why_none =
                is_bare.then(|| found.obstacle.unwrap_or("no candidate passed the gate").to_owned());
            entry.reason = entry.reason.or(why_none);
            entry.fields = found.fields;
            entry.by_clock = found.by_clock;
            let texts = found
                .admitted
                .iter()
                .map(|law| (law.id(), relation_text(law, &self.boxes.catalog)))
                .collect();
            additions.push(Addition {
                target: id,
                most: usize::MAX,
                relations: texts,
                ..Addition::default()
            });
            findings.extend(found.candidates);
            targets.push(entry);
        }
        let (now, added, problems) = relations::append(self.project, &additions, &BTreeMap::new());
        self.saved
            .relations
            .extend(now.relations.into_iter().filter(|relation| added.contains(&relation.law.id())));
        // These calls have all been made, and a record that the target cannot take shows up as it will in `check`.
        relations.extend(self.check(connection, |relation| added.contains(&relation.law.id())));
        let is_hopeless = relations.is_empty() && !targets.iter().any(|target| target.callable);
        let document = &mut outcome.document;
        document.targets = Some(targets);
        document.relations = Some(relations);
        document.candidates = Some(rank_suspects(findings));
        document.problems.extend(problems);
        outcome.added = added;
        if is_hopeless {
            Err(Failure::inconclusive("no target could be called", Some("`covary scan` says why")))
        } else {
            Ok(())
        }
    }

    fn assess(&self, connection: &mut Connection) -> Assessment<'a> {
        let ids = self.with_owners();
        let nothing = Declared::default();
        let progress = Progress::new("measuring adequacy", ids.len());
        let mut results = Vec::new();
        for &id in &ids {
            let relations = self.relations(id);
            let domain = self.domain(id);
            let assessor = Assessor {
                world: &self.world,
                id,
                domain: &domain,
                declared: self.saved.declared.get(&id).unwrap_or(&nothing),
                probes: &[],
                budget: self.budget(CHECK_TRIALS),
                distinct_outputs: self.project.options.adequacy.distinct_outputs,
            };
            let laws = relations.iter().map(|relation| relation.law.clone()).collect();
            let oracle = std::cell::RefCell::new(connection.to(id));
            let (checked, evidence) = progress.during(&self.world.target(id).id, || {
                assessor.assess(laws, &mut Shared(&oracle), &mut Shared(&oracle))
            });
            let entry = |(relation, checked)| relation_entry(self.project, relation, checked, None);
            results.push((relations.into_iter().zip(&checked).map(entry).collect(), evidence));
        }
        Assessment::new(self.project, None, self.project.selected().into_iter().collect(), results)
    }
}

/// One oracle in the place of two runners, since a black box has no second form with probes.
struct Shared<'a, R>(&'a std::cell::RefCell<&'a mut R>);

impl<R: Runner> Runner for Shared<'_, R> {
    fn run(&mut self, calls: &[Arc<covary_core::call::Call>]) -> Vec<covary_core::call::Outcome> {
        self.0.borrow_mut().run(calls)
    }

    fn repeat(&mut self, calls: &[Arc<covary_core::call::Call>]) -> Vec<covary_core::call::Outcome> {
        self.0.borrow_mut().repeat(calls)
    }

    fn allowance(&self) -> Option<u64> {
        self.0.borrow().allowance()
    }
}

pub fn scan(project: &Project, boxes: &Boxes, outcome: &mut Outcome) -> Result<(), Failure> {
    Job::new(project, boxes, outcome).connected(outcome, |job, connection, outcome| {
        outcome.document.targets =
            Some(project.selected().into_iter().map(|id| job.entry(id, connection)).collect());
        Ok(())
    })
}

pub fn check(project: &Project, boxes: &Boxes, outcome: &mut Outcome) -> Result<(), Failure> {
    let mut job = Job::new(project, boxes, outcome);
    if !has_relations(project, &job.saved, "check")? {
        return Ok(());
    }
    job.connected(outcome, |job, connection, outcome| {
        outcome.document.relations = Some(job.check(connection, |_| true));
        Ok(())
    })
}

pub fn discover(project: &Project, boxes: &Boxes, outcome: &mut Outcome) -> Result<(), Failure> {
    Job::new(project, boxes, outcome)
        .connected(outcome, |job, connection, outcome| job.discover(connection, outcome))
}

pub fn run(project: &Project, boxes: &Boxes, outcome: &mut Outcome) -> Result<(), Failure> {
    Job::new(project, boxes, outcome).connected(outcome, |job, connection, outcome| {
        job.discover(connection, outcome)?;
        let document = &mut outcome.document;
        let relations = document.relations.as_deref().unwrap_or_default();
        if relations.iter().any(|relation| relation.status == RelationStatus::Held) {
            let assessment = job.assess(connection);
            document.adequacy = Some(assessment.entries(&assessment.coverages()));
            document.problems.extend(assessment.warnings);
        } else if relations.is_empty()
            && document.candidates.iter().flatten().all(|entry| entry.rank.is_none())
        {
            let help = Some("you can write one in covary-relations/");
            return Err(Failure::inconclusive("no relation was found, so nothing was checked", help));
        }
        Ok(())
    })
}

pub fn adequacy(project: &Project, boxes: &Boxes, outcome: &mut Outcome) -> Result<(), Failure> {
    let mut job = Job::new(project, boxes, outcome);
    let options = &project.options.adequacy;
    let needs_source = options.criterion.iter().any(|criterion| criterion.needs_source());
    if project.is_alone && (options.study || needs_source) {
        let what = if options.study { "mutants to study" } else { "statements or branches" };
        let help = "its criteria are i-choice, i-choice-pair and io-ctf".to_owned();
        return Err(Failure::usage(format!("a black box has no {what}"), Some(help)));
    } else if !has_relations(project, &job.saved, "score")? {
        return Ok(());
    }
    job.connected(outcome, |job, connection, outcome| {
        let assessment = job.assess(connection);
        let document = &mut outcome.document;
        let coverages = assessment.coverages();
        document.problems.extend(assessment.warnings.iter().cloned());
        document.relations = Some(assessment.relations.clone());
        document.adequacy = Some(assessment.entries(&coverages));
        document.suite = Some(build_suite(project, &assessment.evidence, &coverages));
        Ok(())
    })
}
