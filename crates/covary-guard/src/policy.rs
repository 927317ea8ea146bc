//! What one process and its descendants may do, and starting it so.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, setrlimit};

#[cfg(target_os = "linux")]
use crate::linux::guard;
use crate::{Activity, Group, Permissions, home, keeper, lock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Calls on generated inputs. They start nothing, reach no server and read no private data.
    Call,
    /// Tests may start programs and servers of their own, and use what the user has allowed.
    Test,
    /// A compiler and the project's build scripts, which may do as tests do, with no limit on memory.
    Build,
}

impl Role {
    /// Of memory, and of one file.
    fn most_bytes(self) -> Option<(u64, u64)> {
        match self {
            Self::Call => Some((2 << 30, 64 << 20)),
            Self::Test => Some((6 << 30, 2 << 30)),
            Self::Build => None,
        }
    }
}

#[derive(Clone)]
pub struct Policy {
    pub role: Role,
    pub permissions: Permissions,
    /// The throw-away folders and files that it may change.
    pub own: Vec<PathBuf>,
    /// The stand-in for the home folder, within `own`.
    pub home: Option<PathBuf>,
    /// A copy of a folder of the user's, and that folder.
    pub copy: Option<(PathBuf, PathBuf)>,
    /// Whether to note [`Activity::looked_up`], which slows the code down.
    pub notes_lookups: bool,
    /// For a test or a build. Zero is no limit.
    pub cpu_seconds: f64,
    /// The newest version of Landlock to use.
    pub(crate) landlock: i64,
}

/// A running process. Dropping it ends the process and all that it started.
pub struct Guarded {
    pub group: Group,
    activity: Arc<Mutex<Activity>>,
}

impl Guarded {
    /// What it has done since this was last asked.
    pub fn take_activity(&self) -> Activity {
        let mut activity = lock(&self.activity);
        let rest = Activity { is_unwatched: activity.is_unwatched, ..Activity::default() };
        std::mem::replace(&mut activity, rest)
    }
}

impl Policy {
    /// It may write in `scratch`, where its home folder will be.
    pub fn new(role: Role, permissions: &Permissions, scratch: &Path) -> Self {
        let scratch = scratch.canonicalize().unwrap_or(scratch.into());
        Self {
            role,
            permissions: permissions.clone(),
            home: Some(scratch.join("home")),
            own: vec![scratch],
            copy: None,
            notes_lookups: false,
            cpu_seconds: 0.0,
            landlock: i64::MAX,
        }
    }

    /// It fails rather than start the command without its guard, unless the user has allowed that.
    pub fn spawn(mut self, mut command: Command) -> io::Result<Guarded> {
        let is_watched = match availability() {
            Err(why) if !self.permissions.unconfined => return Err(io::Error::other(why)),
            available => available.is_ok(),
        };
        if self.permissions.unconfined {
            self.home = None;
        }
        if let Some(stand_in) = &self.home {
            home::set_up(&mut command, stand_in, &self.permissions)?;
        }
        self.start(command, is_watched)
    }

    fn start(self, command: Command, is_watched: bool) -> io::Result<Guarded> {
        let activity = Arc::new(Mutex::new(Activity { is_unwatched: !is_watched, ..Activity::default() }));
        let root = Arc::new(OnceLock::new());
        let role = self.role;
        let cpu_seconds = self.cpu_seconds;
        let prepare = |command: &mut Command| {
            let limit = move || {
                if role != Role::Call {
                    keeper::split(cpu_seconds)?;
                }
                role.most_bytes().inspect(|(memory, file)| limit_sizes(*memory, *file));
                Ok(())
            };
            // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
            unsafe { command.pre_exec(limit) };
            if is_watched { guard(command, self, activity.clone(), root.clone()) } else { Ok(()) }
        };
        let group = match role {
            Role::Call => Group::spawn(command, prepare)?,
            Role::Test | Role::Build => Group::spawn_adopting(command, prepare)?,
        };
        root.get_or_init(|| group.id());
        Ok(Guarded { group, activity })
    }

    /// The user's own path for one that may lie in the copy.
    pub(crate) fn original_of(&self, path: &Path) -> Option<PathBuf> {
        let (copy, original) = self.copy.as_ref()?;
        Some(original.join(path.strip_prefix(copy).ok()?).components().collect())
    }
}

fn limit_sizes(memory: u64, file: u64) {
    for (resource, most) in [(Resource::Data, memory), (Resource::Fsize, file), (Resource::Core, 0)] {
        // This fails where the limit in force is already lower, and that limit then stands.
        let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
}

#[cfg(not(target_os = "linux"))]
fn guard(_: &mut Command, _: Policy, _: Arc<Mutex<Activity>>, _: Arc<OnceLock<u32>>) -> io::Result<()> {
    Err(io::Error::other("it is not Linux"))
}

/// Why this system cannot guard code, if it cannot. It is found by trying.
pub fn availability() -> Result<(), String> {
    static TRIED: OnceLock<Result<(), String>> = OnceLock::new();
    let attempt = || {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", ":"]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let nowhere = Path::new("/dev/null");
        let policy = Policy::new(Role::Call, &Permissions::new(nowhere), nowhere);
        let mut shell = policy.start(command, true)?;
        shell.group.exits_within(Duration::from_secs(60));
        match shell.group.end() {
            Some(status) if status.success() => Ok(()),
            _ => Err(io::Error::other("a trial of the guard failed")),
        }
    };
    let explain = |error: io::Error| {
        format!(
            "this system cannot guard your code ({error}); that takes Linux 5.9 or later, with seccomp's \
             notifications. If you trust the code and its tests with any input, give --unconfined"
        )
    };
    TRIED.get_or_init(|| attempt().map_err(explain)).clone()
}
