//! Runs saved relations. A target's trials are made once in a command, for as long as the files say the same of it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use covary_core::adequacy::Trials;
use covary_core::catalog::TargetId;
use covary_core::check::{Budget, CHECK_TRIALS, Checked};
use covary_core::document::{Found, RelationEntry, RelationStatus};
use covary_core::domain::{Domain, World};
use covary_core::evidence::{claim, counterexample};
use covary_core::law::{Law, Variable, write_type};
use covary_core::names::short_id;
use covary_core::profiling::complete;
use covary_core::runner::Runner;
use covary_core::value::print::shell_word;
use covary_core::value::{Value, fingerprint};
use covary_language::{Event, Examples};
use covary_worker::Purpose;

use crate::cache::Cache;
use crate::counterexamples::{SavedInputs, keep_counterexamples};
use crate::profiles::Profiler;
use crate::project::Project;
use crate::relations::{ByTarget, Relation, Saved};
use crate::scheduler::lock;
use crate::session::Session;

/// The most targets whose trials wait in memory for adequacy. Those of the others are made again.
const MAX_WAITING: usize = 60;

/// Where the inputs of some saved relations come from: the domains of their targets, and of whatever builds those.
pub struct TrialInputs<'a> {
    saved: &'a Saved,
    pub world: World<'a>,
    pub budget: Budget,
}

impl<'a> TrialInputs<'a> {
    /// Objects need constructors with domains. Those that the files do not describe are profiled now.
    pub fn new(session: &'a Session<'a>, saved: &'a Saved, by_target: &ByTarget) -> Self {
        let project = session.project;
        let mut profiler = Profiler::new(session, &saved.domains, Examples::new());
        let type_of = |variable: &Variable| {
            let inherited = || variable.param.map(|(id, param)| project.target(id).params[param].ty.clone());
            variable.given.clone().or_else(inherited)
        };
        let types =
            by_target.values().flatten().flat_map(|relation| &relation.law.variables).filter_map(type_of);
        let mut builders = profiler.builders(&Vec::from_iter(by_target.keys().copied()), types.collect());
        builders.retain(|id| !profiler.known.world.domains.contains_key(id));
        profiler.build_up(builders);
        let budget =
            Budget { seed: project.settings.seed, trials: project.settings.trials.unwrap_or(CHECK_TRIALS) };
        Self { saved, world: profiler.known.world, budget }
    }

    /// The domain that the files or the signature state, with any gaps that matter to these relations filled by probing.
    pub fn domain(&self, id: TargetId, relations: &[&Relation], runner: &mut dyn Runner) -> Domain {
        let stated = self.saved.domain(id, self.world.catalog);
        let mut variables = relations.iter().flat_map(|relation| &relation.law.variables);
        if relations.is_empty() || variables.any(|variable| variable.given.is_none()) {
            complete(&self.world, id, stated, self.budget.seed, runner)
        } else {
            stated
        }
    }
}

/// One target's trials, and the domain that they were drawn from.
pub struct Tried {
    pub domain: Domain,
    pub trials: Trials,
}

/// What came of one relation.
pub struct Report {
    pub entry: RelationEntry,
    /// Unless it held.
    pub checked: Option<Checked>,
}

pub struct Checker<'a> {
    pub session: &'a Session<'a>,
    saved_inputs: SavedInputs<'a>,
    /// For the adequacy that comes later, by target and the digest of what the files said of it.
    tried: Mutex<BTreeMap<(TargetId, String), Arc<Tried>>>,
    /// The entries of targets whose relations all held, if earlier commands may answer for those.
    held: Option<Cache<'a>>,
}

impl<'a> Checker<'a> {
    pub fn new(session: &'a Session<'a>) -> Self {
        Self {
            session,
            saved_inputs: SavedInputs::load(session.project),
            tried: Mutex::default(),
            held: None,
        }
    }

    /// For a command that is not asked just to check.
    pub fn remembering(self) -> Self {
        Self { held: Some(self.session.cache("held", None)), ..self }
    }

    /// What a target's trials rest on. There is none where its code may reach outside the project.
    pub fn key(&self, id: TargetId, relations: &[&Relation], digest: &str) -> Option<String> {
        let session = self.session;
        let project = session.project;
        let data = &session.fingerprints().filter(|_| project.is_confined(project.target(id)))?.data;
        let first: Vec<_> =
            relations.iter().map(|relation| self.saved_inputs.recall(&relation.law)).collect();
        let settings = project.settings;
        let options =
            format!("{:?}", (settings.seed, settings.trials, settings.timeout, fingerprint(&first)));
        Some(short_id(&[&session.everything(), data, &session.footprint().epoch, digest, &options]))
    }

    /// The step for one target. `digest` is its own among [`Saved::digests`].
    pub fn trials(
        &self,
        inputs: &TrialInputs,
        id: TargetId,
        relations: &[&Relation],
        digest: &str,
    ) -> Arc<Tried> {
        let waiting = lock(&self.tried).remove(&(id, digest.to_owned()));
        waiting.unwrap_or_else(|| {
            let tried = self.try_after(inputs, id, relations, &|_| vec![]);
            let entries = entries(self.reports(inputs, id, relations, &tried));
            if entries.iter().all(|entry| entry.status == RelationStatus::Held && !entry.claim.by_clock)
                && let Some((cache, key)) = self.held.as_ref().zip(self.key(id, relations, digest))
            {
                self.session.save_footprint();
                cache.put(&self.session.project.target(id).id, &[&key], [], &entries);
            }
            tried
        })
    }

    fn recall(&self, id: TargetId, relations: &[&Relation], digest: &str) -> Option<Vec<Report>> {
        let cache = self.held.as_ref()?;
        let entries: Vec<RelationEntry> =
            cache.get(&self.session.project.target(id).id, &self.key(id, relations, digest)?)?;
        let report = |(entry, relation): (RelationEntry, &&Relation)| Report {
            entry: RelationEntry { file: relation.file.clone(), line: relation.line, ..entry },
            checked: None,
        };
        Some(entries.into_iter().zip(relations).map(report).collect())
    }

    fn try_after(
        &self,
        inputs: &TrialInputs,
        id: TargetId,
        relations: &[&Relation],
        first: &dyn Fn(&Law) -> Vec<Vec<Value>>,
    ) -> Arc<Tried> {
        let session = self.session;
        let mut caller = session.lease(&session.plain, id, Purpose::Check);
        let domain = inputs.domain(id, relations, &mut *caller);
        let with_inputs = |law: &Law| (law.clone(), [self.saved_inputs.recall(law), first(law)].concat());
        let laws = relations.iter().map(|relation| with_inputs(&relation.law)).collect();
        caller.begin(session.task(id, Purpose::Check));
        let trials = Trials::run(&inputs.world, id, &domain, laws, inputs.budget, &mut *caller);
        Arc::new(Tried { domain, trials })
    }

    pub fn check(&self, saved: &Saved, is_wanted: impl Fn(&Law) -> bool) -> Vec<Report> {
        let mut by_target = saved.by_target(|relation| is_wanted(&relation.law));
        let digests = saved.digests(&by_target, self.session.project.catalog());
        let recall =
            |(id, relations): (&TargetId, &Vec<_>)| Some((*id, self.recall(*id, relations, &digests[id])?));
        let mut reports: BTreeMap<_, _> = by_target.iter().filter_map(recall).collect();
        by_target.retain(|id, _| !reports.contains_key(id));
        reports.extend(self.report(saved, &by_target, |inputs, id| {
            let tried = self.trials(inputs, id, &by_target[&id], &digests[&id]);
            let mut waiting = lock(&self.tried);
            if self.held.is_some() && waiting.len() < MAX_WAITING {
                waiting.insert((id, digests[&id].clone()), tried.clone());
            }
            tried
        }));
        reports.into_values().flatten().collect()
    }

    /// Checks the relations for which `first` gives inputs, and tries those before the others.
    pub fn check_on(&self, saved: &Saved, first: impl Fn(&Law) -> Vec<Vec<Value>> + Sync) -> Vec<Report> {
        let by_target = saved.by_target(|relation| !first(&relation.law).is_empty());
        let reports =
            self.report(saved, &by_target, |inputs, id| self.try_after(inputs, id, &by_target[&id], &first));
        reports.into_values().flatten().collect()
    }

    fn report(
        &self,
        saved: &Saved,
        by_target: &ByTarget,
        trials: impl Fn(&TrialInputs, TargetId) -> Arc<Tried> + Sync,
    ) -> BTreeMap<TargetId, Vec<Report>> {
        let project = self.session.project;
        let inputs = TrialInputs::new(self.session, saved, by_target);
        let ids = Vec::from_iter(by_target.keys().copied());
        let reports = self.session.each_target("checking", &ids, |id| {
            let reports = self.reports(&inputs, id, &by_target[&id], &trials(&inputs, id));
            for report in reports.iter().filter(|report| report.entry.status == RelationStatus::Violated) {
                project.events.send(Event::Found(&Found::Violation(&report.entry)));
            }
            reports
        });
        keep_counterexamples(project, reports.iter().flatten().flat_map(|report| &report.checked));
        ids.into_iter().zip(reports).collect()
    }

    fn reports(
        &self,
        inputs: &TrialInputs,
        id: TargetId,
        relations: &[&Relation],
        tried: &Tried,
    ) -> Vec<Report> {
        let project = self.session.project;
        let guessed = guessed_types(project, id, &inputs.saved.domain(id, project.catalog()), &tried.domain);
        let report = |(checked, relation): (&Checked, &&Relation)| Report {
            entry: relation_entry(project, relation, checked, guessed.clone()),
            checked: (checked.status != RelationStatus::Held).then(|| checked.for_report()),
        };
        tried.trials.checked.iter().zip(relations).map(report).collect()
    }
}

pub fn entries(reports: Vec<Report>) -> Vec<RelationEntry> {
    reports.into_iter().map(|report| report.entry).collect()
}

pub fn is_same_relation(one: &RelationEntry, other: &RelationEntry) -> bool {
    one.claim.id == other.claim.id && one.file == other.file && one.line == other.line
}

/// Puts each violation among `later` in the place of an entry that knew of none.
pub fn note_violations(entries: &mut [RelationEntry], later: Vec<RelationEntry>) {
    for violation in later.into_iter().filter(|entry| entry.claim.counterexample.is_some()) {
        for entry in entries.iter_mut() {
            if is_same_relation(entry, &violation) && entry.claim.counterexample.is_none() {
                entry.clone_from(&violation);
            }
        }
    }
}

/// Says which types were found by probing, since the law was only checked on those.
fn guessed_types(project: &Project, id: TargetId, stated: &Domain, used: &Domain) -> Option<String> {
    let target = project.target(id);
    let name = |path: &str| project.catalog().name_in(&target.module, path);
    let mut types = Vec::new();
    for (param, (stated, used)) in target.params.iter().zip(stated.types.iter().zip(&used.types)) {
        if let Some(ty) = used
            && stated != used
        {
            types.push(format!("{}: {}", param.name, write_type(ty, &name)));
        }
    }
    (!types.is_empty()).then(|| format!("probing chose these inputs: {}", types.join(", ")))
}

pub fn relation_entry(
    project: &Project,
    relation: &Relation,
    checked: &Checked,
    guessed: Option<String>,
) -> RelationEntry {
    let catalog = project.catalog();
    let paste = |calls: &[_]| project.program.paste(calls);
    let mut claim = claim(&checked.law, &checked.tally, catalog);
    claim.counterexample = checked
        .counterexample
        .as_ref()
        .map(|trial| counterexample(&checked.law, trial, catalog, Some(&paste)));
    let is_known = relation.known.is_some() && checked.status == RelationStatus::Violated;
    claim.reason = if is_known { relation.known.clone() } else { checked.reason.clone().or(guessed) };
    claim.fix.clone_from(&checked.fix);
    claim.by_clock = checked.by_clock;
    (claim.rate, claim.noise) = (checked.rate, checked.noise);
    RelationEntry {
        status: if is_known { RelationStatus::Known } else { checked.status },
        file: relation.file.clone(),
        line: relation.line,
        replay: claim.counterexample.is_some().then(|| replay(project, &claim.target)),
        replayed: (checked.replayed > 0).then_some(checked.replayed),
        claim,
    }
}

fn replay(project: &Project, target: &str) -> String {
    let options = project.options;
    let mut words = vec!["covary".to_owned(), "check".into()];
    if options.path != Path::new(".") {
        words.push(options.path.to_string_lossy().into_owned());
    }
    words.extend(["--only".into(), target.into(), "--seed".into(), project.settings.seed.to_string()]);
    words.iter().chain(&options.replay_flags).map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}
