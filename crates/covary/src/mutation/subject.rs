//! The mutants that a command is about, and their compiled form.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use covary_core::mutation::{Fate, Inventory, Operator, Place, Status};
use covary_core::names::short_id;
use covary_core::shard::share;

use super::changes::Changes;
use crate::exit::Failure;
use crate::language::{Code, Mutants, Schemata};
use crate::progress::Progress;
use crate::project::Project;
use crate::session::Session;
use crate::sharding::ShardNumber;

const ABSENT: &str = "cache/mutants/absent.json";

/// Which mutants the user asked for.
pub struct Selection {
    changes: Option<Changes>,
    /// If there are more mutants than this, a sample of this many is taken.
    pub most: Option<usize>,
}

impl Selection {
    pub fn new(project: &Project, most: Option<usize>) -> Result<Self, Failure> {
        let revision = project.options.mutation.in_diff.as_deref();
        Ok(Self { changes: revision.map(|revision| Changes::since(revision, project)).transpose()?, most })
    }

    /// The files whose mutants would be among these, if they could be read.
    pub fn unread_files(&self, project: &Project) -> Vec<String> {
        let is_wanted = |file: &&str| {
            project.selects("", file)
                && self.changes.as_ref().is_none_or(|changes| changes.touch(file, &(1..=u32::MAX)))
        };
        project.code.unread_files().into_iter().filter(is_wanted).map(String::from).collect()
    }
}

pub struct Subject<'a> {
    pub session: &'a Session<'a>,
    pub mutants: Mutants,
    pub sampled_from: Option<usize>,
    /// In a shard, the ids of the mutants of all the shards, in order.
    pub all_ids: Vec<String>,
    /// Whether only some of a module's mutants may be among them.
    pub is_narrowed: bool,
    schemata: OnceLock<Result<Schemata, String>>,
}

impl<'a> Subject<'a> {
    pub fn selected(session: &'a Session<'a>, selection: &Selection) -> Self {
        let project = session.project;
        let is_wanted = |place: &Place| {
            project.settings.operators.contains(&place.operator)
                && project.selects(place.path, place.file)
                && selection.changes.as_ref().is_none_or(|changes| changes.touch(place.file, &place.lines))
        };
        // Ids are hashes, so the lowest are a fair sample, and much the same one after an edit.
        let ids = RefCell::new(Vec::new());
        let mut mutants = project.code.mutants(&|place| {
            let wanted = is_wanted(place);
            ids.borrow_mut().extend((wanted && !place.is_noise).then(|| place.id.to_owned()));
            wanted
        });
        let mut ids = ids.into_inner();
        ids.sort_unstable();
        let limit = selection.most.and_then(|most| ids.get(most));
        if let Some(limit) = limit {
            let in_sample = |place: &Place| is_wanted(place) && (place.is_noise || place.id < limit.as_str());
            mutants = project.code.mutants(&in_sample);
        }
        let mut all_ids = Vec::new();
        if let Some(ShardNumber { index, count }) = project.options.shard {
            all_ids.extend(mutants.inventory().mutants.iter().map(|mutant| mutant.entry.id.clone()));
            let items: Vec<_> = all_ids.iter().map(|id| (id.as_str(), 1)).collect();
            let own: BTreeSet<&str> =
                share(&items, index, count).into_iter().map(|place| items[place].0).collect();
            mutants =
                project.code.mutants(&|place| is_wanted(place) && (place.is_noise || own.contains(place.id)));
        }
        let is_narrowed = limit.is_some() || selection.changes.is_some() || !project.settings.only.is_empty();
        Self {
            session,
            mutants,
            sampled_from: limit.map(|_| ids.len()),
            all_ids,
            is_narrowed,
            schemata: OnceLock::new(),
        }
    }

    /// The mutants that may help to choose relations.
    pub fn for_steering(session: &'a Session<'a>) -> Self {
        let project = session.project;
        // Each file's mutants add to a build of Rust, so only those that are in play get any.
        let in_play: BTreeSet<&str> =
            project.selected().into_iter().map(|id| project.catalog().targets[id].file.as_str()).collect();
        let is_wanted = |place: &Place| {
            (in_play.contains(place.file) || !matches!(project.code, Code::Rust(_)))
                && !place.held_out
                && place.operator != Operator::Regex
                && !project.excludes(place.path, place.file)
        };
        let mutants = project.code.mutants(&is_wanted);
        Self {
            session,
            mutants,
            sampled_from: None,
            all_ids: vec![],
            is_narrowed: false,
            schemata: OnceLock::new(),
        }
    }

    pub fn inventory(&self) -> &Inventory {
        self.mutants.inventory()
    }

    /// Changes when the set of mutants does.
    pub fn ids(&self) -> String {
        short_id(&self.inventory().mutants.iter().map(|mutant| mutant.entry.id.as_str()).collect::<Vec<_>>())
    }

    /// What a call's result rests on, apart from the units that it runs.
    pub fn calling_context(&self) -> String {
        short_id(&[
            &self.session.toolchain(),
            &self.inventory().skeleton,
            &self.session.runtime.data_fingerprint(),
        ])
    }

    /// The mutants that need not or cannot be run, with their fates.
    pub fn settled(&self) -> Result<BTreeMap<usize, Fate>, String> {
        let store = &self.session.project.store;
        let key = short_id(&[self.session.fingerprint(), &self.ids()]);
        let cached = store.load::<(String, BTreeMap<usize, Fate>)>(ABSENT).filter(|(other, _)| *other == key);
        let mut settled = match cached {
            Some((_, absent)) => absent,
            None => {
                let absent = &self.schemata()?.absent;
                // Without the cache, the next run merely compiles again.
                let _ = store.save(ABSENT, &(key, absent));
                absent.clone()
            }
        };
        let proofs = self
            .inventory()
            .mutants
            .iter()
            .enumerate()
            .filter_map(|(number, mutant)| Some((number, mutant.proof?)));
        settled.extend(proofs.map(|(number, proof)| (number, Fate::because(Status::Equivalent, proof))));
        Ok(settled)
    }

    /// It is built when something first has to run.
    pub fn schemata(&self) -> Result<&Schemata, String> {
        let build = || {
            let _progress = Progress::new("compiling the mutants", 0);
            self.session
                .runtime
                .schemata(&self.mutants)
                .map_err(|error| format!("the mutants could not be compiled: {error}"))
        };
        self.schemata.get_or_init(build).as_ref().map_err(Clone::clone)
    }
}
