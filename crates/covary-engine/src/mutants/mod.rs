//! A command's mutants: those that it judges, and those that steer discovery. They are listed and built together, once.

mod changes;
mod selection;
mod skipped;
mod weakening;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;

use covary_core::mutation::{Fate, Inventory, Operator, Place, Status};
use covary_core::names::short_id;
use covary_core::shard::share;
use covary_language::{Error, Mutants};

use crate::cache::{Cache, Units};
use crate::call_graph::CallGraph;
use crate::options::ShardNumber;
use crate::pool::WorkerPool;
use crate::project::Project;
use crate::session::Session;

pub use selection::Selection;

const NOT_COMPILED: &str = "the mutants could not be compiled";

type Listed<'a> = Result<Option<Box<dyn Mutants + 'a>>, Error>;

pub struct MutantSet<'a> {
    pub session: &'a Session<'a>,
    listed: Listed<'a>,
    no_inventory: Inventory,
    units: Units,
    /// The numbers of those to judge, and of those that may help to choose relations.
    pub chosen: Vec<usize>,
    pub steering: Vec<usize>,
    /// The ids of the mutants that exist, and are not to be judged.
    pub others: BTreeSet<String>,
    pub sampled_from: Option<usize>,
    /// How many lie in calls that the user wants left alone.
    pub skipped: usize,
    /// In a shard, the ids of the mutants of all the shards, in order.
    pub all_ids: Vec<String>,
    /// Whether only some of a module's mutants may be among those to judge.
    pub is_narrowed: bool,
    built: OnceLock<Result<Built, Error>>,
    settled: OnceLock<Result<BTreeMap<usize, Fate>, Error>>,
}

/// The workers of the code that holds them. See [`covary_language::Schemata`].
pub struct Built {
    pub pool: WorkerPool,
    pub twin: WorkerPool,
    absent: BTreeMap<usize, Fate>,
}

/// The ids of a program's mutants, by what they are wanted for.
#[derive(Default)]
struct Ids {
    chosen: BTreeSet<String>,
    steering: BTreeSet<String>,
    others: BTreeSet<String>,
}

impl<'a> MutantSet<'a> {
    /// Without a `selection`, none is to be judged.
    pub fn list(session: &'a Session<'a>, selection: Option<&Selection>, steers: bool) -> Self {
        let project = session.project;
        let files = if steers { files_in_reach(project) } else { BTreeSet::new() };
        let may_steer = |place: &Place| {
            files.contains(place.file)
                && !place.is_noise
                && !place.held_out
                && place.operator != Operator::Regex
                && !project.excludes(place.path, place.file)
        };
        let is_asked_for = |place: &Place| selection.is_some_and(|own| own.has(place, project));
        let (mut listed, mut ids) = list(session, &is_asked_for, &may_steer);
        let skipped = match &listed {
            Ok(Some(all)) => skipped::in_calls(all.inventory(), project),
            _ => BTreeSet::new(),
        };
        let mut all_ids = Vec::new();
        if let Some(ShardNumber { index, count }) = project.options.shard
            && let Ok(Some(all)) = &listed
            && selection.is_some()
        {
            all_ids.extend(all.inventory().mutants.iter().map(|mutant| mutant.entry.id.clone()));
            all_ids.retain(|id| !skipped.contains(id));
            let items: Vec<_> = all_ids.iter().map(|id| (id.as_str(), 1)).collect();
            let own: BTreeSet<&str> =
                share(&items, index, count).into_iter().map(|place| items[place].0).collect();
            // A shard builds only its own.
            (listed, ids) = list(
                session,
                &|place| is_asked_for(place) && (place.is_noise || own.contains(place.id)),
                &may_steer,
            );
        }
        ids.chosen.retain(|id| !skipped.contains(id));
        ids.others.extend(skipped.iter().cloned());
        // Ids are hashes, so the lowest are a fair sample, and much the same one after an edit.
        let limit = selection.and_then(|own| ids.chosen.iter().nth(own.most?)).cloned();
        let sampled_from = limit.is_some().then_some(ids.chosen.len());
        if let Some(limit) = limit {
            ids.others.extend(ids.chosen.split_off(&limit));
        }
        let no_inventory = Inventory::default();
        let inventory = if let Ok(Some(mutants)) = &listed { mutants.inventory() } else { &no_inventory };
        let numbers = |ids: &BTreeSet<String>| {
            (0..inventory.mutants.len())
                .filter(|mutant| ids.contains(&inventory.mutants[*mutant].entry.id))
                .collect()
        };
        Self {
            session,
            units: Units::of(inventory),
            chosen: numbers(&ids.chosen),
            steering: numbers(&ids.steering),
            others: ids.others,
            sampled_from,
            skipped: skipped.len(),
            all_ids,
            is_narrowed: sampled_from.is_some() || selection.is_some_and(|own| own.is_narrowed(project)),
            listed,
            no_inventory,
            built: OnceLock::new(),
            settled: OnceLock::new(),
        }
    }

    /// False for a program of a kind that has none.
    pub fn may_exist(&self) -> bool {
        !matches!(self.listed, Ok(None))
    }

    /// The error says why none could be listed.
    pub fn listed(&self) -> Result<&dyn Mutants, Error> {
        match &self.listed {
            Ok(Some(mutants)) => Ok(&**mutants),
            Ok(None) => {
                Err(Error::because(format!("a {} has no mutants", self.session.project.standing.noun)))
            }
            Err(error) => Err(error.clone().behind(NOT_COMPILED)),
        }
    }

    pub fn inventory(&self) -> &Inventory {
        self.listed().map_or(&self.no_inventory, Mutants::inventory)
    }

    /// It is built when something first has to run.
    pub fn built(&self) -> Result<&Built, Error> {
        let build = || {
            let _progress = self.session.project.events.progress("compiling the mutants", 0);
            let schemata = self.listed()?.build().map_err(|error| error.behind(NOT_COMPILED))?;
            Ok(Built {
                pool: WorkerPool::new(schemata.build),
                twin: WorkerPool::new(schemata.twin),
                absent: schemata.absent,
            })
        };
        self.built.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    /// The mutants that need not or cannot be run, with their fates.
    pub fn settled(&self) -> Result<&BTreeMap<usize, Fate>, Error> {
        let settle = || {
            let mut settled = self.absent()?;
            for (number, mutant) in self.inventory().mutants.iter().enumerate() {
                settled.extend(mutant.proof.map(|proof| (number, Fate::because(Status::Equivalent, proof))));
            }
            Ok(settled)
        };
        self.settled.get_or_init(settle).as_ref().map_err(Clone::clone)
    }

    fn absent(&self) -> Result<BTreeMap<usize, Fate>, Error> {
        let cache = self.cache("mutants/absent");
        let key = self.build_key();
        if let Some(absent) = cache.get("all", &key) {
            return Ok(absent);
        }
        let absent = &self.built()?.absent;
        cache.put("all", &[&key], [], absent);
        Ok(absent.clone())
    }

    /// Those to judge that have to be run for that.
    pub fn to_run(&self) -> Result<Vec<usize>, Error> {
        let settled = self.settled()?;
        Ok(self.chosen.iter().copied().filter(|mutant| !settled.contains_key(mutant)).collect())
    }

    /// For results that rest on some of the program's units.
    pub fn cache(&self, name: &str) -> Cache<'_> {
        self.session.cache(name, Some(&self.units))
    }

    /// Changes when the set of these mutants does.
    pub fn digest(&self, numbers: impl IntoIterator<Item = usize>) -> String {
        let mutants = &self.inventory().mutants;
        short_id(&numbers.into_iter().map(|number| mutants[number].entry.id.as_str()).collect::<Vec<_>>())
    }

    /// Changes when any file does, or which mutants are built.
    pub fn build_key(&self) -> String {
        short_id(&[&self.session.everything(), &self.digest(0..self.inventory().mutants.len())])
    }

    /// What a call's result rests on, apart from the units that it runs. Where those are unknown, that is every file.
    pub fn calling_context(&self) -> String {
        let session = self.session;
        let Some(fingerprints) = session.fingerprints() else { return String::new() };
        let code = self.listed().map_or(&fingerprints.files, |mutants| &mutants.inventory().skeleton);
        // A new method can take over calls, with no change to any code that ran before.
        let methods = session.project.catalog().targets.iter().filter(|target| target.class.is_some());
        let methods = short_id(&methods.map(|target| target.id.as_str()).collect::<Vec<_>>());
        short_id(&[&session.toolchain(), code, &methods, &fingerprints.data, &session.footprint().epoch])
    }

    /// The numbers of the units, by the id of their target.
    pub fn units_by_target(&self) -> HashMap<&str, Vec<usize>> {
        let mut units = HashMap::<&str, Vec<usize>>::new();
        for (number, unit) in self.inventory().units.iter().enumerate() {
            units.entry(&unit.path).or_default().push(number);
        }
        units
    }

    /// Changes when the code of any unit does.
    pub fn all_units(&self) -> String {
        self.inventory().digest(0..self.inventory().units.len())
    }
}

fn list<'a>(
    session: &Session<'a>,
    is_chosen: &dyn Fn(&Place) -> bool,
    may_steer: &dyn Fn(&Place) -> bool,
) -> (Listed<'a>, Ids) {
    let ids = RefCell::new(Ids::default());
    let is_wanted = |place: &Place| {
        let mut ids = ids.borrow_mut();
        let chosen = is_chosen(place);
        if !chosen {
            ids.others.insert(place.id.into());
        } else if !place.is_noise {
            ids.chosen.insert(place.id.into());
        }
        let steers = may_steer(place);
        if steers {
            ids.steering.insert(place.id.into());
        }
        chosen || steers
    };
    let _progress = session.project.events.progress("listing the mutants", 0);
    let listed = session.scheduler.alone(|| session.project.program.mutants(&is_wanted));
    (listed, ids.into_inner())
}

/// Each file's mutants add to the build, so only those files get any that the selected targets may reach.
fn files_in_reach<'a>(project: &Project<'a>) -> BTreeSet<&'a str> {
    let reached = CallGraph::new(project.catalog()).with_callees(project.selected());
    reached.into_iter().map(|id| project.target(id).file.as_str()).collect()
}
