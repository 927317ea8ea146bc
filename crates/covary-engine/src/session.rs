//! What the steps of one command share: the scheduler, the workers, and the cache.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use covary_core::adequacy::Probe;
use covary_core::catalog::TargetId;
use covary_core::document::Problem;
use covary_core::gate::MOST_TRIALS;
use covary_core::names::short_id;
use covary_guard::Activity;
use covary_language::{Callers, Error, Fingerprints};
use covary_worker::{Caller, Limits, Purpose, Task, inherited_variables};

use crate::cache::{Cache, Units};
use crate::deadlines::Deadlines;
use crate::footprint::SavedFootprint;
use crate::pool::{Lease, WorkerPool};
use crate::project::Project;
use crate::scheduler::{Priority, Scheduler, lock};

const EXPLORING: Limits = Limits { seconds: 0.5, size: 1 << 16, backstop: Duration::from_secs(40) };
const CHECKING: Limits = Limits { seconds: 2.0, size: 1 << 20, backstop: Duration::from_secs(120) };

pub struct Session<'a> {
    pub project: &'a Project<'a>,
    pub scheduler: Scheduler,
    pub deadlines: Deadlines,
    /// For the code as it is.
    pub plain: WorkerPool,
    probed: OnceLock<Result<Option<ProbedCode>, Error>>,
    fingerprints: OnceLock<Option<Fingerprints>>,
    /// What its workers have done that is not yet in the footprint.
    activity: Arc<Mutex<Activity>>,
    footprint: OnceLock<SavedFootprint>,
    code: OnceLock<HashSet<PathBuf>>,
}

pub struct ProbedCode {
    /// By number.
    pub probes: Vec<Probe>,
    pub pool: WorkerPool,
    /// Files that have none.
    pub problems: Vec<Problem>,
}

impl<'a> Session<'a> {
    pub fn start(project: &'a Project<'a>) -> Result<Self, Error> {
        Self::within(project, Deadlines::default())
    }

    pub fn within(project: &'a Project<'a>, deadlines: Deadlines) -> Result<Self, Error> {
        Ok(Self {
            project,
            scheduler: Scheduler::new(project.settings.jobs.min(project.program.most_jobs())),
            deadlines,
            plain: WorkerPool::new(project.program.build()?),
            probed: OnceLock::new(),
            fingerprints: OnceLock::new(),
            activity: Arc::default(),
            footprint: OnceLock::new(),
            code: OnceLock::new(),
        })
    }

    /// It is compiled when first needed.
    pub fn probed(&self) -> Result<Option<&ProbedCode>, Error> {
        let build = || {
            let probes = self.project.program.probes();
            let probes =
                probes.map_err(|error| error.behind("the code could not be compiled with probes"))?;
            Ok(probes.map(|own| ProbedCode {
                probes: own.probes,
                pool: WorkerPool::new(own.build),
                problems: own.problems,
            }))
        };
        self.probed.get_or_init(build).as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    pub fn task(&self, id: TargetId, purpose: Purpose) -> Task {
        let project = self.project;
        let target = project.target(id);
        let usual = if purpose == Purpose::Explore { EXPLORING } else { CHECKING };
        let seconds = project.settings.timeout.unwrap_or(usual.seconds);
        // More time for a call, or more trials, earn a target more time in all.
        let for_trials = project.settings.trials.unwrap_or(0) as f64 / MOST_TRIALS as f64;
        let allowance = (seconds / usual.seconds).max(for_trials).max(1.0);
        Task {
            target: id,
            purpose,
            module: target.module.clone(),
            file: project.folder.join(&target.file),
            confined: project.is_confined(target),
            permissions: project.context.permissions.clone(),
            activity: self.activity.clone(),
            limits: Limits { seconds, backstop: usual.backstop.mul_f64(allowance), ..usual },
        }
    }

    pub fn lease<'p>(&self, pool: &'p WorkerPool, id: TargetId, purpose: Purpose) -> Lease<'p> {
        pool.lease(self.task(id, purpose))
    }

    /// A step for each target, with the results in their order.
    pub fn each_target<R: Send>(
        &self,
        label: &'static str,
        ids: &[TargetId],
        work: impl Fn(TargetId) -> R + Sync,
    ) -> Vec<R> {
        let progress = self.project.events.progress(label, ids.len());
        self.scheduler.map(ids, |id| progress.during(&self.project.target(*id).id, || work(*id)))
    }

    /// Two lines of work, the second of which runs the project's tests. They take turns where the user has let the code
    /// reach something real, which both might change.
    pub fn beside_tests<A, B: Send>(
        &self,
        first: impl FnOnce() -> A,
        priority: Priority,
        tests: impl Fn() -> B + Sync,
    ) -> (A, B) {
        let settings = self.project.settings;
        if settings.unconfined
            || !settings.allow.is_empty()
            || self.project.context.permissions.shares_anything()
        {
            (first(), tests())
        } else {
            self.scheduler.both(first, priority, tests)
        }
    }

    pub fn cache<'c>(&'c self, name: &str, units: Option<&'c Units>) -> Cache<'c> {
        self.fingerprints().map_or_else(Cache::default, |_| Cache::open(self.project.store, name, units))
    }

    pub fn fingerprints(&self) -> Option<&Fingerprints> {
        self.fingerprints.get_or_init(|| self.project.program.fingerprints()).as_ref()
    }

    /// Changes when Covary does, or the interpreter, or what is installed for it, or what the code is allowed or inherits.
    pub fn toolchain(&self) -> String {
        let context = self.project.context;
        let toolchain = self.fingerprints().map_or("", |own| &own.toolchain);
        let variables = short_id(&[&format!("{:?}", inherited_variables())]);
        format!("{} {toolchain} {variables} {}", context.version, context.permissions.key())
    }

    /// Changes when that does, or any file of the project.
    pub fn everything(&self) -> String {
        format!("{} {}", self.toolchain(), self.fingerprints().map_or("", |own| &own.files))
    }

    /// What calls have read, apart from the code.
    pub fn footprint(&self) -> &SavedFootprint {
        self.footprint.get_or_init(|| SavedFootprint::open(self.project.folder, "calls"))
    }

    /// Call this before keeping a result that rests on the calls so far.
    pub fn save_footprint(&self) {
        if self.fingerprints().is_none() {
            return;
        }
        let code = self.code.get_or_init(|| self.project.program.files().into_iter().collect());
        let scratch = self.project.context.scratch().ok();
        let holds_code = |folder: &Path| code.iter().any(|file| file.starts_with(folder));
        let is_no_data =
            |path: &Path| scratch.is_some_and(|own| path.starts_with(own)) || code.contains(path);
        self.footprint().extend(|footprint| {
            let mut activity = std::mem::take(&mut *lock(&self.activity));
            // The search for modules is no reading of data.
            activity.listed.retain(|folder| folder.starts_with(self.project.folder) && !holds_code(folder));
            footprint.add_activity(&activity, is_no_data);
        });
    }
}

impl Callers for Session<'_> {
    fn each(
        &self,
        label: &'static str,
        purpose: Purpose,
        ids: &[TargetId],
        work: &(dyn Fn(usize, &mut dyn Caller) + Sync),
    ) {
        let progress = self.project.events.progress(label, ids.len());
        self.scheduler.map(&Vec::from_iter(ids.iter().enumerate()), |(place, id)| {
            let mut caller = self.lease(&self.plain, **id, purpose);
            progress.during(&self.project.target(**id).id, || work(*place, &mut *caller));
        });
    }

    fn alone(&self, label: &'static str, work: &mut dyn FnMut()) {
        let _progress = self.project.events.progress(label, 0);
        self.scheduler.alone(work);
    }
}
