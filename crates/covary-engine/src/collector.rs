//! Makes the result document and the exit code from a command's events.

use std::collections::BTreeSet;
use std::sync::Mutex;

use covary_core::document::shard::{Internal, Shard};
use covary_core::document::{Document, Problem, VERSION};
use covary_files::Store;
use covary_language::{Error, Event, Events, Exit, Listener, Section, Strictness};

use crate::gates::apply_gates;
use crate::options::ShardNumber;
use crate::results;
use crate::scheduler::lock;

#[derive(Default)]
pub struct Collector(Mutex<CommandResult>);

/// What a result says of its command.
#[derive(Clone, Copy, Default)]
pub struct Heading {
    pub command: &'static str,
    pub seed: u64,
    pub shard: Option<ShardNumber>,
    pub strictness: Strictness,
}

#[derive(Default)]
pub struct CommandResult {
    pub document: Document,
    pub exit: Exit,
    /// The ids of the relations that the command saved.
    added: BTreeSet<String>,
    /// What stopped some of the work. It is told after the faults in files.
    errors: Vec<Problem>,
    internal: Option<Internal>,
}

impl Listener for Collector {
    fn hear(&self, event: &Event) {
        match event {
            Event::Result(section) => lock(&self.0).add(section),
            Event::Problem(problem) => lock(&self.0).note(problem),
            Event::Failed(error) => lock(&self.0).fail(error),
            Event::Verdict(exit) => lock(&self.0).end_with(*exit),
            _ => {}
        }
    }
}

impl Collector {
    /// For a command that has no result: the ids that it wrote to relation files, and its errors.
    pub fn written(&self) -> (BTreeSet<String>, Vec<Problem>) {
        let CommandResult { document, added, errors, .. } = std::mem::take(&mut *lock(&self.0));
        (added, document.problems.into_iter().filter(|own| own.fatal).chain(errors).collect())
    }

    /// The result of the events so far, put to the gates.
    pub fn conclude(&self, heading: Heading) -> CommandResult {
        let mut result = std::mem::take(&mut *lock(&self.0));
        // Each of several programs leaves it to the others to have something to show.
        if result.exit == Exit::Done && !result.document.has_results() {
            let message = "no saved relation belongs to the targets asked for";
            result.fail(&Error::inconclusive(message, Some("`covary discover` finds some")));
        }
        let document = &mut result.document;
        if document.command.is_empty() {
            document.version = VERSION;
            document.command = heading.command.into();
            document.seed = heading.seed;
        }
        document.problems.append(&mut result.errors);
        result.stamp(heading);
        let verdict = apply_gates(&mut result.document, heading.strictness);
        result.end_with(verdict);
        result
    }
}

impl CommandResult {
    /// Saves the result if there is a `store` for it, and sends it as the last event.
    pub fn publish(self, store: Option<&Store>, events: &Events) -> Exit {
        let document = results::without_secrets(self.document);
        if let Some(store) = store
            && (document.has_results() || document.shard.is_some())
            && let Err(error) = store.save(&results::name(&document), &document)
        {
            events.warn(format!(
                "the result was not saved in .covary/, so `covary explain` will not find it: {error}"
            ));
        }
        events.send(Event::Finished(&document, &self.added));
        self.exit
    }

    fn end_with(&mut self, exit: Exit) {
        self.exit = self.exit.max(exit);
    }

    fn note(&mut self, problem: &Problem) {
        if problem.fatal {
            self.end_with(Exit::BadInput);
        }
        if !self.document.problems.contains(problem) {
            self.document.problems.push(problem.clone());
        }
    }

    fn fail(&mut self, error: &Error) {
        self.end_with(error.exit());
        let mut problems = error.problems();
        problems.retain(|problem| !self.errors.contains(problem));
        self.errors.extend(problems);
    }

    fn add(&mut self, section: &Section) {
        let document = &mut self.document;
        match section {
            Section::Program { simulated, sources } => {
                document.simulated |= simulated;
                document.sources.extend(sources.clone());
            }
            Section::Targets(entries) => document.targets.get_or_insert_default().extend_from_slice(entries),
            Section::Relations(entries) => {
                document.relations.get_or_insert_default().extend_from_slice(entries)
            }
            Section::Families(entries) => {
                document.families.get_or_insert_default().extend_from_slice(entries)
            }
            Section::Candidates(entries) => {
                let all = document.candidates.get_or_insert_default();
                let ranks = all.iter().filter_map(|entry| entry.rank).max().unwrap_or(0);
                for mut entry in entries.iter().cloned() {
                    entry.rank = entry.rank.map(|rank| rank + ranks);
                    all.push(entry);
                }
                all.sort_by_key(|entry| entry.rank.is_none());
            }
            Section::Adequacy(entries) => {
                let all = document.adequacy.get_or_insert_default();
                for entry in entries.iter().cloned() {
                    match all.iter_mut().find(|own| own.criterion == entry.criterion) {
                        Some(own) => own.absorb(entry),
                        None => all.push(entry),
                    }
                }
            }
            Section::Suite(suite) => match &mut document.suite {
                Some(own) => {
                    own.out_of += suite.out_of;
                    own.groups.extend_from_slice(&suite.groups);
                }
                none => *none = Some(suite.clone()),
            },
            Section::Mutants(entries, mutation) => {
                document.mutants = Some(entries.clone());
                document.mutation = Some((**mutation).clone());
            }
            Section::Differences(entries, comparison) => {
                document.differences = Some(entries.clone());
                document.comparison = Some(comparison.clone());
            }
            Section::Model(report) => document.model = Some((**report).clone()),
            Section::Study(study) => document.study = Some(study.clone()),
            Section::Augmentation(augmentation) => document.augmentation = Some(augmentation.clone()),
            Section::Export(export) => document.export = Some(export.clone()),
            Section::Pending(pending) => pending.add_to(&mut document.pending),
            Section::Calls(name, calls) => _ = document.calls.insert(name.clone(), *calls),
            Section::Whole(whole) => *document = (**whole).clone(),
            Section::Saved(ids) => self.added.extend(ids.iter().cloned()),
            Section::Shard(more) => {
                let more = (**more).clone();
                let own = self.internal.get_or_insert_default();
                own.common.extend(more.common);
                own.places.extend(more.places);
                own.untried.extend(more.untried);
                own.suspects.extend(more.suspects);
                own.pieces.extend(more.pieces);
                own.inputs.extend(more.inputs);
            }
        }
    }

    /// Marks the document as a shard's, if it is one.
    fn stamp(&mut self, heading: Heading) {
        let Some((ShardNumber { index, count }, mut internal)) = heading.shard.zip(self.internal.take())
        else {
            return;
        };
        let document = &mut self.document;
        let targets = document.targets.iter().flatten().map(|entry| &entry.id);
        let owners = document.relations.iter().flatten().map(|entry| &entry.claim.target);
        let mutants = document.mutants.iter().flatten().map(|entry| &entry.id);
        let ids: BTreeSet<&String> = targets.chain(owners).chain(mutants).collect();
        internal.places.retain(|id, _| ids.contains(id));
        internal.exit = self.exit.code();
        internal.fail_on_undetermined = heading.strictness.fail_on_undetermined;
        internal.require_both_kinds = heading.strictness.require_both_kinds;
        document.shard = Some(Shard { index, count, internal });
    }
}
