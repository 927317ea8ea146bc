//! Judges what guarded code does with files.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use super::Answer;
use super::request::{Caller, Change};
use crate::home::real_home;
use crate::{Activity, Policy, Refusal, Role, secrets};

pub const DEVICES: [&str; 6] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts"];
/// Locks between processes are files in here, so code may have those that it creates.
pub const SHARED_MEMORY: &str = "/dev/shm";
/// What is read in these is never the same twice.
const KERNEL_FOLDERS: [&str; 3] = ["/proc", "/sys", "/dev"];
const CODE_ENDINGS: [&str; 4] = ["py", "pyc", "so", "dll"];
const MAX_LINKS: usize = 40;

pub struct Files {
    policy: Policy,
    real_home: Option<PathBuf>,
    shared_memory: HashSet<PathBuf>,
    /// For each path outside the code's own folders that has been read, the private file that it leads to.
    private: HashMap<PathBuf, Option<PathBuf>>,
}

impl Files {
    pub fn new(policy: Policy) -> Self {
        Self { policy, real_home: real_home(), shared_memory: HashSet::new(), private: HashMap::new() }
    }

    fn is_own(&self, path: &Path) -> bool {
        self.policy.own.iter().any(|own| path.starts_with(own))
    }

    /// The user's file that reading this path rests on, if any.
    fn users_file(&self, path: &Path, activity: &mut Activity) -> Option<PathBuf> {
        if let Some(original) = self.policy.original_of(path) {
            return Some(original);
        }
        if KERNEL_FOLDERS.iter().any(|folder| path.starts_with(folder)) {
            return None;
        }
        if !self.is_own(path) {
            return Some(path.into());
        }
        match path.canonicalize() {
            Ok(real) => Some(real).filter(|real| !self.is_own(real)),
            Err(_) => {
                let inside = path.strip_prefix(self.policy.home.as_ref()?).ok()?;
                let missed = self.real_home.as_ref()?.join(inside);
                if missed.is_file() {
                    activity.refusals.insert(Refusal::Read(missed));
                }
                None
            }
        }
    }

    pub fn look_up(&self, path: &Path, activity: &mut Activity) -> Answer {
        let file = self.users_file(path, activity);
        activity.looked_up.extend(file);
        Answer::Allow
    }

    pub fn read(&mut self, caller: Caller, path: &Path, activity: &mut Activity) -> Answer {
        let Some(file) = self.users_file(path, activity) else { return Answer::Allow };
        if file.is_dir() {
            activity.listed.insert(file);
            return Answer::Allow;
        }
        let permissions = &self.policy.permissions;
        let private = self.private.entry(file.clone()).or_insert_with(|| {
            let real = resolve(caller, &file, true).ok()?;
            (real.is_file() && permissions.private.may_hold_secrets(&real)).then_some(real)
        });
        activity.read.insert(file);
        let Some(private) = private else { return Answer::Allow };
        let is_allowed = self.policy.role != Role::Call
            || permissions.unconfined
            || is_code(private)
            || permissions.read.iter().any(|allowed| private.starts_with(allowed));
        if is_allowed {
            secrets::add_file(private);
            Answer::Allow
        } else if holds_variables(private) {
            Answer::Empty
        } else {
            Answer::Refuse(Refusal::Read(private.clone()))
        }
    }

    pub fn change(&mut self, caller: Caller, path: &Path, change: Change) -> Answer {
        let follows = matches!(change, Change::Write | Change::Alter | Change::Link);
        let real = match resolve(caller, path, follows) {
            Ok(real) => real,
            Err(error) => return Answer::Fail(error.raw_os_error().unwrap_or(libc::EINVAL)),
        };
        let is_device = follows && DEVICES.iter().any(|device| real.starts_with(device));
        let is_unnamed = real.starts_with(caller.folder()) || real.to_string_lossy().starts_with("/memfd:");
        if self.is_own(&real) || is_device || is_unnamed || self.shared_memory.contains(&real) {
            return Answer::Allow;
        }
        let exists = real.symlink_metadata().is_ok();
        if real.parent() == Some(Path::new(SHARED_MEMORY)) && !exists {
            self.shared_memory.insert(real);
            return Answer::Allow;
        }
        if let Some(error) = usual_error(&real, change, exists) {
            return Answer::Fail(error);
        }
        let allowed = &self.policy.permissions.write;
        if self.policy.role != Role::Call && allowed.iter().any(|folder| real.starts_with(folder)) {
            Answer::Share
        } else if real.iter().any(|part| part == "__pycache__") {
            Answer::Fail(libc::EACCES)
        } else {
            Answer::Refuse(Refusal::Write(self.policy.original_of(&real).unwrap_or(real)))
        }
    }
}

/// How the change fails with no guard at all, if it does.
fn usual_error(path: &Path, change: Change, exists: bool) -> Option<i32> {
    let is_locked = |path: &Path| access(path, Access::WRITE_OK).err().map(|error| error.raw_os_error());
    match change {
        Change::Create if exists => Some(libc::EEXIST),
        Change::Remove | Change::Alter | Change::AlterLink | Change::Link if !exists => Some(libc::ENOENT),
        Change::Write if path.is_dir() => Some(libc::EISDIR),
        Change::Write if exists => is_locked(path),
        Change::Create | Change::Remove | Change::Replace | Change::Write => is_locked(path.parent()?),
        Change::Alter | Change::AlterLink | Change::Link => None,
    }
}

fn is_code(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    CODE_ENDINGS.iter().any(|ending| path.extension().is_some_and(|own| own == *ending))
        || name.contains(".so.")
}

/// A call gets none of the user's environment, so it finds a `.env` file empty too.
fn holds_variables(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(".env.") || name.ends_with(".env")
}

/// The path without links, as the caller would find it. Its last part need not exist, and is a link unless `follows`.
pub fn resolve(caller: Caller, path: &Path, follows: bool) -> io::Result<PathBuf> {
    let own_names = [("/proc/self", ""), ("/proc/thread-self", ""), ("/dev/fd", "fd")];
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        for (name, inside) in own_names {
            if let Ok(rest) = path.strip_prefix(name) {
                path = caller.folder().join(inside).join(rest);
            }
        }
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return path.canonicalize();
        };
        let parent = parent.canonicalize()?;
        match parent.join(name).read_link() {
            Ok(target) if follows => path = parent.join(target),
            _ => return Ok(parent.join(name)),
        }
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}
