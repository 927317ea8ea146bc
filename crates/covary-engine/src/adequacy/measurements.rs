//! Works out what the source inputs of the saved relations reach.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::adequacy::{Assessor, Declared, Evidence};
use covary_core::catalog::{Input, TargetId};
use covary_core::check::Checked;
use covary_core::document::RelationStatus;
use covary_core::value::fingerprint;
use covary_language::Error;
use covary_worker::Purpose;

use super::assessment::Assessment;
use crate::cache::Cache;
use crate::call_graph::CallGraph;
use crate::counterexamples::keep_counterexamples;
use crate::deadlines::Work;
use crate::project::Project;
use crate::relations::{ByTarget, Relation, Saved};
use crate::session::Session;
use crate::trials::{Checker, TrialInputs, relation_entry};

/// As relation files change within a command, only the targets that this bears on are measured again.
pub struct Measurements<'a> {
    checker: &'a Checker<'a>,
    targets: BTreeMap<TargetId, Measurement>,
    /// How many targets the budget did not reach in the last update.
    pending: usize,
    /// For the targets whose code discovery has searched, the inputs that reached new parts of it.
    pub pioneers: BTreeMap<TargetId, Vec<Input>>,
    /// Those whose new laws are about to be saved. They meet the search however late it is.
    pub drafted: BTreeSet<TargetId>,
    /// Where only scores are wanted: the evidence of targets whose relations all held.
    scored: Option<Cache<'a>>,
}

struct Measurement {
    /// Of what the files said about the target.
    digest: String,
    checked: Vec<Checked>,
    evidence: Evidence,
}

pub fn assess<'a>(checker: &'a Checker<'a>, saved: &Saved) -> Result<Assessment<'a>, Error> {
    Measurements::new(checker).conclude(saved)
}

impl<'a> Measurements<'a> {
    pub fn new(checker: &'a Checker<'a>) -> Self {
        Self {
            checker,
            targets: BTreeMap::new(),
            pioneers: BTreeMap::new(),
            drafted: BTreeSet::new(),
            pending: 0,
            scored: None,
        }
    }

    /// Its assessment will lack the relations that hold, and the values of their trials.
    pub fn for_scores(self) -> Self {
        Self { scored: Some(self.checker.session.cache("adequacy", None)), ..self }
    }

    fn key(&self, id: TargetId, relations: &[&Relation], digest: &str, saved: &Saved) -> Option<String> {
        let trials = self.checker.key(id, relations, digest).filter(|_| !saved.declared.contains_key(&id))?;
        let distinct_outputs = self.checker.session.project.options.adequacy.distinct_outputs;
        Some(format!("{trials} {} {distinct_outputs}", fingerprint(&self.pioneers.get(&id))))
    }

    /// Makes them answer for these files.
    pub fn update(&mut self, saved: &Saved) -> Result<(), Error> {
        let _span = tracing::info_span!("adequacy").entered();
        let session: &Session = self.checker.session;
        let project = session.project;
        let probed = session.probed()?;
        let mut open = in_scope(project, saved);
        let digests = saved.digests(&open, project.catalog());
        self.targets.retain(|id, own| digests.get(id) == Some(&own.digest));
        for (&id, relations) in &open {
            let recall = || {
                self.scored
                    .as_ref()?
                    .get(&project.target(id).id, &self.key(id, relations, &digests[&id], saved)?)
            };
            if let Some(evidence) = (!self.targets.contains_key(&id)).then(recall).flatten() {
                self.targets
                    .insert(id, Measurement { digest: digests[&id].clone(), checked: vec![], evidence });
            }
        }
        open.retain(|id, _| !self.targets.contains_key(id));
        let is_late =
            |id: TargetId| !self.drafted.contains(&id) && session.deadlines.is_late_for(Work::Adequacy);
        let wanted = open.len();
        open.retain(|id, _| !is_late(*id));
        let inputs = TrialInputs::new(session, saved, &open);
        let nothing = Declared::default();
        let ids = Vec::from_iter(open.keys().copied());
        let measured = session.each_target("measuring adequacy", &ids, |id| {
            if is_late(id) {
                return None;
            }
            let tried = self.checker.trials(&inputs, id, &open[&id], &digests[&id]);
            let assessor = Assessor {
                world: &inputs.world,
                id,
                domain: &tried.domain,
                declared: saved.declared.get(&id).unwrap_or(&nothing),
                probes: probed.map_or(&[], |own| &own.probes),
                budget: inputs.budget,
                searched: self.pioneers.get(&id).map(Vec::as_slice),
                distinct_outputs: project.options.adequacy.distinct_outputs,
            };
            let purpose = if open[&id].is_empty() { Purpose::Explore } else { Purpose::Check };
            let mut plain = session.lease(&session.plain, id, Purpose::Check);
            let mut with_probes = session.lease(probed.map_or(&session.plain, |own| &own.pool), id, purpose);
            let (checked, mut evidence) =
                assessor.assess(tried.trials.clone(), &mut *plain, &mut *with_probes);
            if let Some(cache) = &self.scored {
                evidence = evidence.for_scoring();
                let all_held = checked.iter().all(|own| own.status == RelationStatus::Held && !own.by_clock);
                if let Some(key) = self.key(id, &open[&id], &digests[&id], saved).filter(|_| all_held) {
                    session.save_footprint();
                    cache.put(&project.target(id).id, &[&key], [], &evidence);
                }
            }
            let checked = checked.iter().map(Checked::for_report).collect();
            Some((id, Measurement { digest: digests[&id].clone(), checked, evidence }))
        });
        self.pending = wanted - measured.iter().flatten().count();
        self.targets.extend(measured.into_iter().flatten());
        Ok(())
    }

    pub fn violations(&self) -> impl Iterator<Item = &Checked> {
        self.targets.values().flat_map(|own| &own.checked).filter(|checked| checked.counterexample.is_some())
    }

    /// The assessment of these files. It leaves the counterexamples for `check`.
    pub fn conclude(mut self, saved: &Saved) -> Result<Assessment<'a>, Error> {
        self.update(saved)?;
        let session = self.checker.session;
        let project = session.project;
        keep_counterexamples(project, self.violations());
        let relations = in_scope(project, saved);
        let mut results = Vec::new();
        for (id, Measurement { checked, evidence, .. }) in self.targets {
            let mut entries = Vec::new();
            for (checked, relation) in checked.iter().zip(&relations[&id]) {
                if project.selects_law(&relation.law) {
                    let mut entry = relation_entry(project, relation, checked, None);
                    // A rerun gives the same result, whether it finds a counterexample or remembers it.
                    entry.replayed = None;
                    entries.push(entry);
                }
            }
            results.push((entries, evidence));
        }
        Ok(Assessment::new(project, session.probed()?, results, self.pending))
    }
}

/// The targets to measure, each with the relations that bear on the selected code.
fn in_scope<'a>(project: &Project, saved: &'a Saved) -> ByTarget<'a> {
    let catalog = project.catalog();
    // An implicit constructor has no requirements, but a relation may belong to it.
    let selected = (0..catalog.targets.len()).filter(|id| project.is_selected(project.target(*id)));
    let callers = CallGraph::new(catalog).with_callers(selected, |target| !project.is_excluded(target));
    let mut all = saved
        .by_target(|relation| callers.contains(&relation.law.owner) || project.selects_law(&relation.law));
    for id in project.selected() {
        let target = project.target(id);
        if saved.declared.contains_key(&id) || (project.wants_relations(target) && !target.params.is_empty())
        {
            all.entry(id).or_default();
        }
    }
    all
}
