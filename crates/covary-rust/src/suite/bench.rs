//! Runs one test at a time, each in a fresh process that finds things as the last one did.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use covary_core::mutation::Failure;
use covary_guard::{Activity, Footprint, Policy, Refusal, Role, availability};
use covary_worker::{Allowance, Trial};
use tempfile::TempDir;

use super::board::{Board, Switches};
use super::programs::Case;
use super::{Track, verdict};
use crate::cargo::tool::is_bookkeeping;
use crate::cargo::tree::{Tree, is_rust, names, remove};

pub struct Bench<'a> {
    track: Track<'a>,
    folder: TempDir,
    pub board: Board,
    /// Of its runs since [`Bench::take_activity`].
    activity: RefCell<Activity>,
}

pub struct Outcome {
    pub failure: Option<Failure>,
    pub seconds: f64,
    pub refusals: BTreeSet<Refusal>,
    /// Whether it listened on a port that other runs may want.
    pub used_fixed_port: bool,
}

impl Outcome {
    /// Whether it might have gone otherwise with room.
    pub fn is_cramped(&self) -> bool {
        !self.refusals.is_empty() || (self.used_fixed_port && self.failure.is_some())
    }
}

pub fn fault(error: io::Error) -> String {
    format!("cannot run a test: {error}")
}

impl<'a> Bench<'a> {
    pub fn new(track: Track<'a>) -> Result<Self, String> {
        let scratch =
            fs::create_dir_all(track.scratch).and_then(|()| track.scratch.canonicalize()).map_err(fault)?;
        let folder = tempfile::Builder::new().prefix("").tempdir_in(scratch).map_err(fault)?;
        let board = Board::new(&folder.path().join("board")).map_err(fault)?;
        Ok(Self { track, folder, board, activity: RefCell::default() })
    }

    /// With room, it runs while no other test does and may write in the mirror, which is then put right.
    pub fn run(
        &self,
        case: &Case,
        switches: Switches,
        allowance: Allowance,
        has_room: bool,
    ) -> Result<Outcome, String> {
        let (programs, tree) = (self.track.programs, &self.track.programs.tree);
        self.board.set(switches).map_err(fault)?;
        // With no guard, nothing would tell which tests need room.
        let trial = if has_room || availability().is_err() {
            let tree = tree.write().unwrap_or_else(PoisonError::into_inner);
            let room = [tree.root(), programs.target_tmp.clone()];
            let trial = fs::create_dir_all(room[0].join("target"))
                .and_then(|()| self.attempt(case, allowance, &tree, &room));
            tree.restore()?;
            empty(&programs.target_tmp).and(trial)
        } else {
            self.attempt(case, allowance, &tree.read().unwrap_or_else(PoisonError::into_inner), &[])
        };
        let (trial, steps) = (trial.map_err(fault)?, self.board.steps().map_err(fault)?);
        let is_over = switches.limit.is_some_and(|limit| steps > limit);
        let failure = verdict::failure(&trial, &case.kind, is_over, &programs.sources);
        let mut refusals = trial.activity.refusals.clone();
        refusals.retain(|refusal| !is_bookkeeping(refusal) && (!refusal.is_minor() || failure.is_some()));
        let used_fixed_port = trial.activity.used_fixed_port;
        self.activity.borrow_mut().add(trial.activity);
        Ok(Outcome { failure, seconds: trial.seconds, refusals, used_fixed_port })
    }

    fn attempt(&self, case: &Case, allowance: Allowance, tree: &Tree, room: &[PathBuf]) -> io::Result<Trial> {
        let [temporary, home] = ["tmp", "home"].map(|name| self.folder.path().join(name));
        empty(&temporary).and_then(|()| empty(&home))?;
        let mut command = self.track.programs.command(case);
        self.board.hand_to(command.env("TMPDIR", &temporary));
        let mut policy = Policy::new(Role::Test, self.track.permissions, self.folder.path());
        policy.own.extend_from_slice(room);
        (policy.copy, policy.notes_lookups) = (Some(tree.copy_and_original()), true);
        // Even unconfined, a test without room is guarded, since that is how those that write are found.
        policy.permissions.unconfined &= !room.is_empty();
        Trial::run(command, policy, allowance)
    }

    pub fn take_activity(&self) -> Activity {
        self.activity.take()
    }
}

/// Rust files are left out, since each verdict knows the functions that it rests on.
pub fn add_to_footprint(activity: &Activity, track: &Track, footprint: &mut Footprint) {
    let tree = track.programs.tree.read().unwrap_or_else(PoisonError::into_inner);
    let root = tree.original_of(Path::new("")).unwrap_or_default();
    footprint.add_activity(activity, |path| {
        path.starts_with(track.scratch) || (is_rust(path) && path.starts_with(&root))
    });
    // Nothing tells which variables a program reads.
    footprint.add_variables("");
}

fn empty(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    names(folder).iter().try_for_each(|name| remove(&folder.join(name)))
}
