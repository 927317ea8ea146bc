//! Writes the transformed records that the oracle confirms, and those that it does not.

mod batches;
mod destinations;
mod drafts;
mod format;
mod line;
mod rehearsal;
mod resume;
mod table;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use covary_blackbox::data::{self, Record};
use covary_blackbox::oracle::Oracle;
use covary_core::document::Problem;
use covary_core::domain::World;
use covary_core::generate::{Pool, Stream};
use covary_core::law::{Law, Owner};
use covary_core::names::{count, short_id};
use covary_core::records::{Augmentation, Augmenter, Drift, FamilyEntry, Harvest, drift};
use covary_core::runner::Runner;
use covary_core::target::TargetId;

use self::batches::Batches;
use self::destinations::{Destination, Destinations};
use self::drafts::{Drafts, Progressed};
use self::format::{Format, WriteError};
use super::dispatch::Outcome;
use crate::blackbox::{self, Boxes, Connection};
use crate::exit::{Exit, Failure};
use crate::progress::{note, warn};
use crate::project::Project;
use crate::relations::{FOLDER, Saved};
use crate::text_file::write_atomically;

/// The work on one target's records.
struct Job<'a> {
    project: &'a Project,
    boxes: &'a Boxes,
    owner: Owner<'a>,
    pool: &'a Pool<'a>,
    laws: Vec<Law>,
    files: Destinations,
}

pub fn augment(project: &Project, boxes: &Boxes, outcome: &mut Outcome) -> Result<(), Failure> {
    let saved = blackbox::load(project, boxes, outcome);
    let Some((id, laws)) = transformations(project, boxes, &saved)? else { return Ok(()) };
    let world = World::new(&boxes.catalog);
    let domain = saved.domain(id, &boxes.catalog);
    let pool = Pool::new(&world, id, &domain, project.settings.seed, Stream::Check);
    let owner = Owner { catalog: &boxes.catalog, id, domain: &domain, gating: false };
    let files = Destinations::choose(project, boxes)?;
    Job { project, boxes, owner, pool: &pool, laws, files }.run(outcome)
}

impl Job<'_> {
    fn run(&self, outcome: &mut Outcome) -> Result<(), Failure> {
        let Self { project, boxes, owner, laws, .. } = self;
        // The drafts serve the same name in any format.
        let place = short_id(&[&self.files.admitted.path.with_extension("").to_string_lossy()]);
        let (folder, _spare) = project.store.cache(&format!("augment-{place}")).map_err(no_drafts)?;
        let key = resume::key(project, boxes, owner.id, laws);
        let mut drafts = Drafts::open(&folder, key, self.families()).map_err(no_drafts)?;
        self.rehearse(&folder)?;

        let called = laws.iter().flat_map(|law| law.callees.clone());
        let (resumed, is_done) = Connection::during(project, boxes, called, outcome, |connection, _| {
            let oracle = connection.to(owner.id);
            let may_go_on = self.verify(&mut drafts, oracle).map_err(no_drafts)?;
            let resumed = drafts.progress.records;
            Ok((resumed, may_go_on && self.judge_rest(&mut drafts, oracle)?))
        })?;
        self.describe(&drafts.progress, resumed, outcome);
        if !is_done {
            return Err(stopped(drafts.progress.records, resumed));
        }
        self.publish(drafts, outcome)
    }

    fn families(&self) -> Vec<FamilyEntry> {
        self.laws.iter().map(family).collect()
    }

    fn augmenter(&self) -> Augmenter<'_> {
        let variants = self.project.options.augment.variants.map(|n| n as usize);
        let mut augmenter = Augmenter::new(self.owner, self.pool, self.laws.clone(), variants);
        augmenter.seen.extend(&self.boxes.samples[self.owner.id].digests);
        augmenter
    }

    /// The bad rows were reported when the file was first read.
    fn records(&self) -> Result<impl Iterator<Item = Record> + use<>, Failure> {
        let declared = &self.boxes.declared[self.owner.id];
        let path = self.project.folder.join(declared.inputs.as_deref().unwrap_or_default());
        let rows =
            data::read(&path, &declared.layout).map_err(|fault| Failure::usage(fault.message, fault.help))?;
        Ok(rows.flatten())
    }

    /// Fails if a table is asked for, and all that is known before any call shows that it will not do.
    fn rehearse(&self, folder: &Path) -> Result<(), Failure> {
        let files = [&self.files.admitted, &self.files.rejected];
        let Some(table) = files.into_iter().find(|file| matches!(file.format, Format::Table(_))) else {
            return Ok(());
        };
        let scratch = tempfile::tempdir_in(folder).map_err(no_drafts)?;
        let draft = scratch.path().join("rehearsal.jsonl");
        rehearsal::write_draft(self.augmenter(), &self.laws, self.records()?, &draft).map_err(no_drafts)?;
        convert(&draft, table, "").map(drop)
    }

    /// Empties the drafts unless the target still answers as it did. It says whether that could be settled.
    fn verify(&self, drafts: &mut Drafts, oracle: &mut Oracle) -> io::Result<bool> {
        let done = drafts.progress.records;
        let mut earlier = drafts.progress.answers.calls(self.owner.catalog);
        if earlier.is_empty() {
            return drafts.restart(self.families()).map(|()| true);
        }
        // The check costs less than the work that it saves, and leaves most of a cap for new work.
        let affordable = oracle.allowance().map_or(done, |left| left as usize / 3);
        earlier.truncate(done.min(affordable).max(1));
        let tolerance = self.laws.iter().find_map(|law| law.spec.tolerance);
        match drift(&earlier, tolerance, self.owner, oracle) {
            Drift::Same => note(&format!("resuming after {}", count(done, "record"))),
            Drift::Changed => {
                note("starting again, since the target's answers have changed");
                drafts.restart(self.families())?;
            }
            Drift::Unknown => return Ok(false),
        }
        Ok(true)
    }

    /// It says whether it came to the end of the records.
    fn judge_rest(&self, drafts: &mut Drafts, oracle: &mut Oracle) -> Result<bool, Failure> {
        let mut augmenter = self.augmenter();
        augmenter.seen.extend(drafts.digests().map_err(no_drafts)?);
        let records = self.records()?.skip(drafts.progress.records);
        let total = self.boxes.samples[self.owner.id].total;
        Batches::new(self.owner.catalog, &self.laws, drafts)
            .run(augmenter, records, total, oracle)
            .map_err(no_drafts)
    }

    fn describe(&self, progress: &Progressed, resumed: usize, outcome: &mut Outcome) {
        let mut families = progress.families.clone();
        let mut diversity = 0;
        for harvest in families.iter_mut().filter_map(|family| family.harvest.as_mut()) {
            let all = harvest.admitted + harvest.rejected + harvest.duplicates;
            harvest.share = (all > 0).then(|| harvest.admitted as f64 / all as f64);
            diversity += harvest.diversity;
        }
        let target = self.boxes.declared[self.owner.id].name.clone();
        let records = progress.records;
        outcome.document.augmentation =
            Some(Augmentation { target, records, resumed, out: None, rejected: None, diversity });
        outcome.document.families = Some(families);
    }

    /// Neither file is touched until both are ready.
    fn publish(&self, drafts: Drafts, outcome: &mut Outcome) -> Result<(), Failure> {
        let is_judged =
            |family: &FamilyEntry| family.trials.total() > family.trials.undetermined + family.trials.crashed;
        if !drafts.progress.families.iter().any(is_judged) {
            drafts.remove();
            return Err(Failure::inconclusive("no instance could be judged, so nothing was written", None));
        }
        let Destinations { admitted, rejected } = &self.files;
        let kept = "; the answers so far are kept for that";
        let ready = [
            (convert(&drafts.rejected(), rejected, kept)?, rejected),
            (convert(&drafts.admitted(), admitted, kept)?, admitted),
        ];
        for (source, file) in ready {
            let copy = |out: &mut File| io::copy(&mut File::open(&source)?, out).and_then(|_| out.sync_all());
            write_atomically(&file.path, copy).map_err(|error| unwritable(&file.name, error))?;
        }
        if let Some(run) = &mut outcome.document.augmentation {
            run.out = Some(admitted.name.clone());
            run.rejected = Some(rejected.name.clone());
        }
        if let Some(noise) = &drafts.progress.noise {
            outcome
                .errors
                .push(Problem::new("", format!("some instances may be admitted by chance: {noise}")));
            outcome.exit = outcome.exit.max(Exit::Inconclusive);
        }
        drafts.remove();
        Ok(())
    }
}

/// `more_help` ends the advice for a table that cannot hold the draft.
fn convert(draft: &Path, file: &Destination, more_help: &str) -> Result<PathBuf, Failure> {
    file.format.convert(draft).map_err(|error| match error {
        WriteError::Io(error) => unwritable(&file.name, error),
        WriteError::Unfit(why) => {
            let other = Path::new(&file.name).with_extension("jsonl");
            Failure::usage(
                format!("`{}` cannot hold these instances as they are: {why}", file.name),
                Some(format!("write JSON Lines instead, as `{}`{more_help}", other.display())),
            )
        }
    })
}

fn unwritable(name: &str, error: io::Error) -> Failure {
    Failure::inconclusive(format!("cannot write {name}: {error}"), None)
}

fn no_drafts(error: io::Error) -> Failure {
    unwritable("the drafts in .covary/", error)
}

fn stopped(records: usize, resumed: usize) -> Failure {
    let message = format!("it stopped after {}, so nothing was written yet", count(records, "record"));
    let help = if records > resumed {
        "the same command goes on from there"
    } else {
        "mend the target, or raise the cap"
    };
    Failure::inconclusive(message, Some(help))
}

/// The one target that has relations which transform its records, and those. `None` if that is explained already.
fn transformations(
    project: &Project,
    boxes: &Boxes,
    saved: &Saved,
) -> Result<Option<(TargetId, Vec<Law>)>, Failure> {
    let targets = &boxes.catalog.targets;
    let is_in_play =
        |law: &&Law| project.is_selected(&targets[law.owner]) && boxes.declared[law.owner].inputs.is_some();
    let (laws, others): (Vec<&Law>, Vec<&Law>) = saved
        .relations
        .iter()
        .map(|relation| &relation.law)
        .filter(is_in_play)
        .partition(|law| law.transforms(&targets[law.owner].path));
    others.iter().for_each(|law| {
        warn(format!("`{}` is left out, since it does not pass on one transformed record", law.spec.name))
    });
    let Some(id) = laws.first().map(|law| law.owner) else {
        let message = format!("no relation in {FOLDER}/ transforms the `inputs` of a target");
        let is_explained = saved.problems.iter().chain(&boxes.problems).any(|problem| problem.fatal);
        return if is_explained {
            Ok(None)
        } else {
            Err(Failure::inconclusive(message, Some("write one, or `covary discover` finds some")))
        };
    };
    match laws.iter().find(|law| law.owner != id) {
        Some(other) => Err(Failure::usage(
            format!(
                "`{}` and `{}` both have relations, and one file takes one target's records",
                targets[id].id, targets[other.owner].id
            ),
            Some(format!("choose one, as with --only {}", targets[id].id)),
        )),
        None => Ok(Some((id, laws.into_iter().cloned().collect()))),
    }
}

fn family(law: &Law) -> FamilyEntry {
    let (admitted, rejected, duplicates, discarded, diversity, share) = Default::default();
    let harvest = Harvest {
        relation: law.id(),
        kind: law.kind,
        admitted,
        rejected,
        duplicates,
        discarded,
        diversity,
        share,
    };
    FamilyEntry { name: law.spec.name.clone(), harvest: Some(harvest), ..FamilyEntry::default() }
}
