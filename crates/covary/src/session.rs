//! What it takes to call a project's code: a toolchain, scratch space, and workers.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use covary_core::target::{Target, TargetId};
use covary_guard::{Activity, Footprint};
use covary_worker::{Launch, Limits, Task, Worker, parallel};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

use crate::exit::Failure;
use crate::language::{Probes, Toolchain};
use crate::progress::Progress;
use crate::project::Project;
use crate::store::{Scratch, remove_scratch};

/// Exploring gives up on a call or a target much sooner than checking does, which must not cry wolf.
#[derive(Clone, Copy)]
pub enum Purpose {
    Explore,
    Check,
}

pub struct Session<'a> {
    pub project: &'a Project,
    pub runtime: Toolchain<'a>,
    fingerprint: std::sync::OnceLock<String>,
    probes: std::sync::OnceLock<Result<Probes, String>>,
    /// What its workers have done.
    activity: Arc<Mutex<Activity>>,
    pub scratch: Scratch,
}

impl<'a> Session<'a> {
    pub fn start(project: &'a Project) -> Result<Self, Failure> {
        let scratch = project.store.scratch().map_err(no_room)?;
        clean_up_on_interrupt(Some(scratch.path().to_owned())).map_err(no_room)?;
        let runtime = project.code.toolchain(&project.settings, &project.permissions, scratch.path())?;
        Ok(Self {
            project,
            runtime,
            fingerprint: Default::default(),
            probes: Default::default(),
            activity: Arc::default(),
            scratch,
        })
    }

    /// Changes when anything does that recorded calls or discovery depend on.
    pub fn fingerprint(&self) -> &str {
        self.fingerprint.get_or_init(|| format!("{} {}", self.toolchain(), self.runtime.files_fingerprint()))
    }

    /// They are compiled when first needed.
    pub fn probes(&self) -> Result<&Probes, String> {
        let build = || {
            self.runtime
                .probes(self.project.catalog())
                .map_err(|error| format!("the code could not be compiled with probes: {error}"))
        };
        self.probes.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    /// Changes when Covary does, or the interpreter, or what is installed for it, or what the code is allowed.
    pub fn toolchain(&self) -> String {
        format!("{} {} {}", version(), self.runtime.fingerprint(), self.project.permissions.key())
    }

    /// A folder for the project's tests, outside the project.
    pub fn test_scratch(&self) -> Result<&Path, String> {
        self.scratch
            .outside()
            .map_err(|error| format!("cannot make a temporary folder for the tests: {error}"))
    }

    /// Adds the data that calls have read so far. The search for modules is no reading of data.
    pub fn add_reads_to(&self, footprint: &mut Footprint) {
        let code = self.project.code.files();
        let is_own = |path: &Path| path.starts_with(&self.project.folder);
        let mut activity = self.activity.lock().unwrap_or_else(PoisonError::into_inner).clone();
        activity.listed.retain(|folder| is_own(folder) && !code.iter().any(|file| file.starts_with(folder)));
        footprint.add_activity(&activity, |path| {
            path.starts_with(self.scratch.path()) || code.iter().any(|file| file == path)
        });
    }

    pub fn task(&self, target: &Target, purpose: Purpose) -> Task {
        let settings = &self.project.settings;
        let (seconds, size, backstop) = match purpose {
            Purpose::Explore => (0.5, 1 << 16, 40.0),
            Purpose::Check => (2.0, 1 << 20, 120.0),
        };
        // More time for a call, or more trials, earn a target more time in all.
        let allowance = settings
            .timeout
            .map_or(1.0, |timeout| timeout / seconds)
            .max(settings.trials.unwrap_or(0) as f64 / 3000.0)
            .max(1.0);
        let limits = Limits {
            seconds: settings.timeout.unwrap_or(seconds),
            size,
            backstop: Duration::from_secs_f64(backstop * allowance),
        };
        Task {
            module: target.module.clone(),
            file: self.project.folder.join(&target.file),
            confined: self.project.is_confined(target),
            permissions: self.project.permissions.clone(),
            activity: self.activity.clone(),
            limits,
        }
    }

    /// Does `work` for each target, in parallel, with a worker that has begun on it.
    pub fn each_target<R: Send>(
        &self,
        label: &'static str,
        purpose: Purpose,
        ids: &[TargetId],
        work: impl Fn(TargetId, &mut Worker) -> R + Sync,
    ) -> Vec<R> {
        self.each_pair(label, purpose, [self.runtime.launch(); 2], ids, |id, worker, _| work(id, worker))
    }

    /// The same with two workers. Each starts only if it is used.
    pub fn each_pair<R: Send>(
        &self,
        label: &'static str,
        purpose: Purpose,
        launches: [&Launch; 2],
        ids: &[TargetId],
        work: impl Fn(TargetId, &mut Worker, &mut Worker) -> R + Sync,
    ) -> Vec<R> {
        let progress = Progress::new(label, ids.len());
        parallel(
            ids,
            self.project.settings.jobs,
            || launches.map(Worker::new),
            |[first, second], id| {
                let target = &self.project.catalog().targets[*id];
                first.begin(self.task(target, purpose));
                second.begin(self.task(target, purpose));
                progress.during(&target.id, || work(*id, first, second))
            },
        )
    }
}

/// Changes when Covary does.
pub fn version() -> String {
    let program = std::env::current_exe().and_then(|path| path.metadata()?.modified()).ok();
    format!("{} {program:?}", env!("CARGO_PKG_VERSION"))
}

pub fn no_room(error: std::io::Error) -> Failure {
    Failure::inconclusive(format!("cannot write the workers' scratch files: {error}"), None)
}

/// From now on an interrupt ends the processes that Covary has started, and removes `scratch`.
pub fn clean_up_on_interrupt(scratch: Option<PathBuf>) -> std::io::Result<()> {
    static FOLDERS: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);
    let folders = || FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
    let is_watching = folders().is_some();
    folders().get_or_insert_default().extend(scratch);
    if is_watching {
        return Ok(());
    }
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP, SIGXFSZ])?;
    std::thread::Builder::new().spawn(move || {
        // A file that outgrows the user's limit is an error for whoever writes it, and no reason to stop.
        if let Some(signal) = signals.forever().find(|signal| *signal != SIGXFSZ) {
            covary_guard::end_all();
            folders().iter().flatten().for_each(|folder| remove_scratch(folder));
            std::process::exit(128 + signal);
        }
    })?;
    Ok(())
}
