//! Runs one test at a time, each in a fresh process that finds things as the last one did.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use covary_core::mutation::Failure;
use covary_guard::{Activity, Footprint, Policy, Refusal, Role, availability};
use covary_worker::{Allowance, TestRun};
use tempfile::TempDir;

use super::flags::{MutantFlags, Switches};
use super::programs::Case;
use super::{SuiteContext, verdict};
use crate::cargo::tool::is_bookkeeping;
use crate::cargo::tree::{Tree, is_rust, names, remove};

pub struct TestSandbox<'a> {
    context: SuiteContext<'a>,
    folder: TempDir,
    pub flags: MutantFlags,
    /// Of its runs since [`TestSandbox::take_activity`].
    activity: RefCell<Activity>,
}

pub struct CaseResult {
    pub failure: Option<Failure>,
    pub seconds: f64,
    pub refusals: BTreeSet<Refusal>,
    /// Whether it listened on a port that other runs may want.
    pub used_fixed_port: bool,
}

impl CaseResult {
    /// Whether it might have gone otherwise alone, and with write access.
    pub fn was_hindered(&self) -> bool {
        !self.refusals.is_empty() || (self.used_fixed_port && self.failure.is_some())
    }
}

pub fn fault(error: io::Error) -> String {
    format!("cannot run a test: {error}")
}

impl<'a> TestSandbox<'a> {
    pub fn new(context: SuiteContext<'a>) -> Result<Self, String> {
        let scratch = fs::create_dir_all(context.scratch)
            .and_then(|()| context.scratch.canonicalize())
            .map_err(fault)?;
        let folder = tempfile::Builder::new().prefix("").tempdir_in(scratch).map_err(fault)?;
        let flags = MutantFlags::new(&folder.path().join("flags")).map_err(fault)?;
        Ok(Self { context, folder, flags, activity: RefCell::default() })
    }

    /// If it may write, it runs while no other test does and may write in the mirror, which is then put right.
    pub fn run(
        &self,
        case: &Case,
        switches: Switches,
        allowance: Allowance,
        may_write: bool,
    ) -> Result<CaseResult, String> {
        let programs = self.context.programs;
        let tree = &self.context.programs.tree;
        self.flags.set(switches).map_err(fault)?;
        // With no guard, nothing would tell which tests need to write.
        let test_run = if may_write || availability().is_err() {
            let tree = tree.write().unwrap_or_else(PoisonError::into_inner);
            let writable = [tree.root(), programs.target_tmp.clone()];
            let test_run = fs::create_dir_all(writable[0].join("target"))
                .and_then(|()| self.attempt(case, allowance, &tree, &writable));
            tree.restore()?;
            empty(&programs.target_tmp).and(test_run)
        } else {
            self.attempt(case, allowance, &tree.read().unwrap_or_else(PoisonError::into_inner), &[])
        };
        let test_run = test_run.map_err(fault)?;
        let steps = self.flags.steps().map_err(fault)?;
        let is_over = switches.limit.is_some_and(|limit| steps > limit);
        let failure = verdict::failure(&test_run, &case.kind, is_over, &programs.sources);
        let mut refusals = test_run.activity.refusals.clone();
        refusals.retain(|refusal| !is_bookkeeping(refusal) && (!refusal.is_minor() || failure.is_some()));
        let used_fixed_port = test_run.activity.used_fixed_port;
        self.activity.borrow_mut().add(test_run.activity);
        Ok(CaseResult { failure, seconds: test_run.seconds, refusals, used_fixed_port })
    }

    fn attempt(
        &self,
        case: &Case,
        allowance: Allowance,
        tree: &Tree,
        writable: &[PathBuf],
    ) -> io::Result<TestRun> {
        let [temporary, home] = ["tmp", "home"].map(|name| self.folder.path().join(name));
        empty(&temporary).and_then(|()| empty(&home))?;
        let mut command = self.context.programs.command(case);
        self.flags.hand_to(command.env("TMPDIR", &temporary));
        // What a test builds with cargo lasts from run to run, since a mutant is only a switch.
        command.env("CARGO_BUILD_BUILD_DIR", self.folder.path().join("build"));
        let mut policy = Policy::new(Role::Test, self.context.permissions, self.folder.path());
        policy.own.extend_from_slice(writable);
        policy.copy = Some(tree.copy_and_original());
        policy.notes_lookups = true;
        // Even unconfined, a test that may not write is guarded, since that is how those that write are found.
        policy.permissions.unconfined &= !writable.is_empty();
        TestRun::run(command, policy, allowance)
    }

    pub fn take_activity(&self) -> Activity {
        self.activity.take()
    }
}

/// Rust files are left out, since each verdict knows the functions that it rests on.
pub fn add_to_footprint(activity: &Activity, context: &SuiteContext, footprint: &mut Footprint) {
    let tree = context.programs.tree.read().unwrap_or_else(PoisonError::into_inner);
    let root = tree.original_of(Path::new("")).unwrap_or_default();
    footprint.add_activity(activity, |path| {
        path.starts_with(context.scratch) || (is_rust(path) && path.starts_with(&root))
    });
    // Nothing tells which variables a program reads.
    footprint.add_variables("");
}

fn empty(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    names(folder).iter().try_for_each(|name| remove(&folder.join(name)))
}
