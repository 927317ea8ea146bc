//! The one stream by which a command tells what it does and finds. The terminal, annotations and the result all read it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use covary_core::adequacy::{AdequacyEntry, Study, SuiteEntry};
use covary_core::document::diff::{Comparison, DifferenceEntry};
use covary_core::document::export::Export;
use covary_core::document::model::ModelReport;
use covary_core::document::shard::Internal;
use covary_core::document::{CandidateEntry, Document, Found, Pending, Problem, RelationEntry, TargetEntry};
use covary_core::mutation::{MutantEntry, Mutation};
use covary_core::names::count;
use covary_core::records::{Augmentation, FamilyEntry};

use crate::error::{Error, Exit};

/// The first five come whenever a step has them. The rest make the result, so only a command's own thread sends them,
/// in an order that no scheduling can change.
pub enum Event<'a> {
    Working(Work<'a>),
    /// The work with this id is over.
    Rested(usize),
    Found(&'a Found<'a>),
    Note(&'a str),
    /// About the run, and no part of its result.
    Warning(&'a Problem),
    Result(&'a Section),
    /// Part of the result. A fatal one means a bad file.
    Problem(&'a Problem),
    Failed(&'a Error),
    /// The command ends no better than this, for a reason that the result shows.
    Verdict(Exit),
    /// The last: the whole result, free of secrets, and the ids of the relations that were saved.
    Finished(&'a Document, &'a BTreeSet<String>),
}

pub struct Work<'a> {
    pub id: usize,
    pub label: &'static str,
    pub done: usize,
    /// Zero for work that cannot be counted.
    pub total: usize,
    /// What it is about just now.
    pub item: &'a str,
}

/// A part of the result. Where a project has several programs, each sends its own.
pub enum Section {
    /// Whether the code runs against a stand-in, and a digest of each of its files.
    Program {
        simulated: bool,
        sources: BTreeMap<String, String>,
    },
    Targets(Vec<TargetEntry>),
    Candidates(Vec<CandidateEntry>),
    Relations(Vec<RelationEntry>),
    /// The ids of the relations that the command saved.
    Saved(BTreeSet<String>),
    Model(Box<ModelReport>),
    Mutants(Vec<MutantEntry>, Box<Mutation>),
    Adequacy(Vec<AdequacyEntry>),
    Differences(Vec<DifferenceEntry>, Comparison),
    Suite(SuiteEntry),
    Study(Study),
    Families(Vec<FamilyEntry>),
    Augmentation(Augmentation),
    Export(Export),
    Pending(Pending),
    /// How many calls were made of the target with this name.
    Calls(String, u64),
    /// More of what a shard leaves for `report`.
    Shard(Box<Internal>),
    /// A result that was made elsewhere.
    Whole(Box<Document>),
}

pub trait Listener: Send + Sync {
    fn hear(&self, event: &Event);
}

#[derive(Clone, Default)]
pub struct Events(Vec<Arc<dyn Listener>>);

impl Events {
    /// The same stream, with one more listener.
    pub fn and(mut self, listener: Arc<dyn Listener>) -> Self {
        self.0.push(listener);
        self
    }

    pub fn send(&self, event: Event) {
        self.0.iter().for_each(|listener| listener.hear(&event));
    }

    pub fn note(&self, message: &str) {
        self.send(Event::Note(message));
    }

    pub fn warn(&self, message: impl Into<String>) {
        self.send(Event::Warning(&Problem::warning("", message)));
    }

    pub fn result(&self, section: Section) {
        self.send(Event::Result(&section));
    }

    pub fn problems(&self, problems: impl IntoIterator<Item = Problem>) {
        problems.into_iter().for_each(|problem| self.send(Event::Problem(&problem)));
    }

    /// Work that lasts until the result is dropped. A `total` of 0 means that it cannot be counted.
    pub fn progress(&self, label: &'static str, total: usize) -> Progress {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let id = NEXT.fetch_add(1, Ordering::Relaxed);
        let progress = Progress { events: self.clone(), id, label, done: 0.into(), total };
        progress.tell("");
        progress
    }
}

pub struct Progress {
    events: Events,
    id: usize,
    label: &'static str,
    done: AtomicUsize,
    total: usize,
}

impl Progress {
    pub fn set(&self, done: usize) {
        self.done.store(done, Ordering::Relaxed);
        self.tell("");
    }

    pub fn during<T>(&self, item: &str, work: impl FnOnce() -> T) -> T {
        self.tell(item);
        let result = work();
        self.done.fetch_add(1, Ordering::Relaxed);
        self.tell(item);
        result
    }

    fn tell(&self, item: &str) {
        let done = self.done.load(Ordering::Relaxed);
        self.events.send(Event::Working(Work {
            id: self.id,
            label: self.label,
            done,
            total: self.total,
            item,
        }));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.events.send(Event::Rested(self.id));
    }
}

/// Tells of the failures that another try hid. `retried` has a count for each cause.
pub fn retries_warning(who: &str, retried: &BTreeMap<String, usize>) -> Option<Problem> {
    if retried.is_empty() {
        return None;
    }
    let total = count(retried.values().sum(), "time");
    let causes: Vec<String> = retried.iter().map(|(cause, tries)| format!("{cause}: {tries}")).collect();
    let message = format!("{who} failed {total} and was tried again ({})", causes.join(", "));
    Some(Problem::warning("", message))
}
