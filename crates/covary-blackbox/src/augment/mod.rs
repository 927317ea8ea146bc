//! Writes the transformed records that the oracle confirms, and those that it does not.

mod batches;
mod destinations;
mod drafts;
mod format;
mod line;
mod rehearsal;
mod resume;
mod table;
mod unconfirmed;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use covary_core::catalog::TargetId;
use covary_core::domain::{Domain, World};
use covary_core::generate::{Pool, Stream};
use covary_core::law::{Law, Owner};
use covary_core::names::{count, short_id};
use covary_core::records::{Augmentation, Augmenter, Drift, FamilyEntry, Harvest, drift};
use covary_core::runner::Runner;
use covary_files::write_atomically;
use covary_language::{AugmentOptions, Context, Error, Event, Section};

use self::batches::Batches;
use self::destinations::{Destination, Destinations};
use self::drafts::{Drafts, Progressed};
use self::format::Format;
use self::table::WriteError;
use crate::boxes::Boxes;
use crate::connection::Connection;
use crate::data;
use crate::data::Record;
use crate::oracle::Oracle;

/// The work on one target's records.
struct Job<'a> {
    context: &'a Context,
    boxes: &'a Boxes,
    owner: Owner<'a>,
    pool: &'a Pool<'a>,
    laws: Vec<Law>,
    files: Destinations,
    options: &'a AugmentOptions,
}

/// `connect` is not called before the files have been found fit.
pub fn augment(
    context: &Context,
    boxes: &Boxes,
    id: TargetId,
    domain: &Domain,
    laws: Vec<Law>,
    options: &AugmentOptions,
    connect: &dyn Fn() -> Result<Arc<Connection>, Error>,
) -> Result<(), Error> {
    let world = World::new(&boxes.catalog);
    let pool = Pool::new(&world, id, domain, context.settings.seed, Stream::Check);
    let owner = Owner { catalog: &boxes.catalog, id, domain, gating: false };
    let files = Destinations::choose(context, boxes, options)?;
    Job { context, boxes, owner, pool: &pool, laws, files, options }.run(connect)
}

impl Job<'_> {
    fn run(&self, connect: &dyn Fn() -> Result<Arc<Connection>, Error>) -> Result<(), Error> {
        let Self { context, boxes, owner, laws, .. } = self;
        // The drafts serve the same name in any format.
        let place = short_id(&[&self.files.admitted.path.with_extension("").to_string_lossy()]);
        let folder = context.cache_folder(&format!("augment-{place}"))?;
        let key = resume::key(context, boxes, owner.id, laws, self.options.variants);
        let mut drafts = Drafts::open(&folder, key, self.families()).map_err(no_drafts)?;
        self.rehearse(&folder)?;

        let connection = connect()?;
        let mut oracle = connection.to(owner.id);
        let may_go_on = self.verify(&mut drafts, &mut oracle).map_err(no_drafts)?;
        let resumed = drafts.progress.records;
        let is_done = may_go_on && self.judge_rest(&mut drafts, &mut oracle)?;
        let mut summary = self.describe(&drafts.progress, resumed);
        let published = if is_done { self.publish(drafts) } else { Err(stopped(summary.records, resumed)) };
        if let Ok(unconfirmed) = &published {
            summary.unconfirmed.clone_from(unconfirmed);
            summary.out = Some(self.files.admitted.name.clone());
            summary.rejected = Some(self.files.rejected.name.clone());
        }
        context.events.result(Section::Augmentation(summary));
        published.map(drop)
    }

    fn families(&self) -> Vec<FamilyEntry> {
        self.laws.iter().map(family).collect()
    }

    fn augmenter(&self) -> Augmenter<'_> {
        let variants = self.options.variants.map(|n| n as usize);
        let mut augmenter = Augmenter::new(self.owner, self.pool, self.laws.clone(), variants);
        augmenter.seen.extend(&self.boxes.samples[self.owner.id].digests);
        augmenter
    }

    /// The bad rows were reported when the file was first read.
    fn records(&self) -> Result<impl Iterator<Item = Record> + use<>, Error> {
        let declared = &self.boxes.declared[self.owner.id];
        let path = self.context.folder.join(declared.inputs.as_deref().unwrap_or_default());
        let rows =
            data::read(&path, &declared.layout).map_err(|fault| Error::usage(fault.message, fault.help))?;
        Ok(rows.flatten())
    }

    /// Fails if a table is asked for, and all that is known before any call shows that it will not do.
    fn rehearse(&self, folder: &Path) -> Result<(), Error> {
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
            Drift::Same => self.context.events.note(&format!("resuming after {}", count(done, "record"))),
            Drift::Changed => {
                self.context.events.note("starting again, since the target's answers have changed");
                drafts.restart(self.families())?;
            }
            Drift::Unknown => return Ok(false),
        }
        Ok(true)
    }

    /// It says whether it came to the end of the records.
    fn judge_rest(&self, drafts: &mut Drafts, oracle: &mut Oracle) -> Result<bool, Error> {
        let mut augmenter = self.augmenter();
        augmenter.seen.extend(drafts.digests().map_err(no_drafts)?);
        let records = self.records()?.skip(drafts.progress.records);
        let total = self.boxes.samples[self.owner.id].total;
        Batches::new(self.owner.catalog, &self.laws, drafts)
            .run(augmenter, records, &self.context.events.progress("augmenting", total), oracle)
            .map_err(no_drafts)
    }

    fn describe(&self, progress: &Progressed, resumed: usize) -> Augmentation {
        let mut families = progress.families.clone();
        let mut diversity = 0;
        for harvest in families.iter_mut().filter_map(|family| family.harvest.as_mut()) {
            let all = harvest.admitted + harvest.rejected + harvest.duplicates;
            harvest.share = (all > 0).then(|| harvest.admitted as f64 / all as f64);
            diversity += harvest.diversity;
        }
        let target = self.boxes.declared[self.owner.id].name.clone();
        let records = progress.records;
        self.context.events.result(Section::Families(families));
        Augmentation { target, records, resumed, out: None, rejected: None, unconfirmed: None, diversity }
    }

    /// No file is touched until all are ready. It gives the name of that of unconfirmed instances, and their number.
    fn publish(&self, drafts: Drafts) -> Result<Option<(String, usize)>, Error> {
        let is_judged =
            |family: &FamilyEntry| family.trials.total() > family.trials.undetermined + family.trials.crashed;
        if !drafts.progress.families.iter().any(is_judged) {
            drafts.remove();
            return Err(Error::inconclusive("no instance could be judged, so nothing was written", None));
        }
        let Destinations { admitted, rejected, unconfirmed } = &self.files;
        let kept = "; the answers so far are kept for that";
        let mut ready = vec![
            (convert(&drafts.rejected(), rejected, kept)?, rejected),
            (convert(&drafts.admitted(), admitted, kept)?, admitted),
        ];
        let mut counted = None;
        if let Some(file) = unconfirmed {
            let (draft, count) =
                unconfirmed::draft(&drafts.rejected(), &self.options.assumed).map_err(no_drafts)?;
            ready.push((convert(&draft, file, kept)?, file));
            counted = Some((file.name.clone(), count));
        }
        for (source, file) in ready {
            let copy = |out: &mut File| io::copy(&mut File::open(&source)?, out).and_then(|_| out.sync_all());
            write_atomically(&file.path, copy).map_err(|error| unwritable(&file.name, error))?;
        }
        if let Some(noise) = &drafts.progress.noise {
            let error = Error::because(noise).behind("some instances may be admitted by chance");
            self.context.events.send(Event::Failed(&error));
        }
        drafts.remove();
        Ok(counted)
    }
}

/// `more_help` ends the advice for a table that cannot hold the draft.
fn convert(draft: &Path, file: &Destination, more_help: &str) -> Result<PathBuf, Error> {
    file.format.convert(draft).map_err(|error| match error {
        WriteError::Io(error) => unwritable(&file.name, error),
        WriteError::Unfit(why) => {
            let other = Path::new(&file.name).with_extension("jsonl");
            Error::usage(
                format!("`{}` cannot hold these instances as they are: {why}", file.name),
                Some(format!("write JSON Lines instead, as `{}`{more_help}", other.display())),
            )
        }
    })
}

fn unwritable(name: &str, error: io::Error) -> Error {
    Error::inconclusive(format!("cannot write {name}: {error}"), None)
}

fn no_drafts(error: io::Error) -> Error {
    unwritable("the drafts in .covary/", error)
}

fn stopped(records: usize, resumed: usize) -> Error {
    let message = format!("it stopped after {}, so nothing was written yet", count(records, "record"));
    let help = if records > resumed {
        "the same command goes on from there"
    } else {
        "mend the target, or raise the cap"
    };
    Error::inconclusive(message, Some(help))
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
