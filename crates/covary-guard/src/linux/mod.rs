//! The guard on Linux. A seccomp filter holds up each system call that could reach outside the process, and a thread
//! of Covary's judges it. That works alike on every kernel, for native code and children too, and tells what was
//! tried. Landlock, where there is any, is a second wall round the files.

mod files;
mod filter;
mod listener;
mod network;
mod request;
mod signals;
#[cfg(test)]
mod tests;
mod wall;

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

use self::files::Files;
use self::listener::Listener;
use self::network::Network;
use self::request::{Caller, Request};
use crate::{Activity, Policy, Refusal, Role, lock};

enum Answer {
    Allow,
    /// With this error, which the call would have met anyway or which nobody need hear of.
    Fail(i32),
    /// Open an empty file in place of the one asked for.
    Empty,
    Refuse(Refusal),
    /// It uses something real, which only the user can allow.
    Share,
}

/// Has the command put itself under the guard as it starts. `root` is to be given the id of its process.
pub fn guard(
    command: &mut Command,
    policy: Policy,
    activity: Arc<Mutex<Activity>>,
    root: Arc<OnceLock<u32>>,
) -> io::Result<()> {
    let filters = filter::Filters::new(&policy).map_err(io::Error::other)?;
    let mut wall = wall::build(&policy).map_err(io::Error::other)?;
    let (ours, theirs) = UnixStream::pair()?;
    let enter = move || {
        wall::enter(wall.take())?;
        listener::hand_over(filters.install()?, theirs.as_raw_fd())
    };
    // SAFETY: everything was allocated beforehand, and the closure only makes system calls.
    unsafe { command.pre_exec(enter) };
    let mut supervisor = Supervisor {
        files: Files::new(policy.clone()),
        network: Network::default(),
        has_started: false,
        policy,
        activity,
        root,
    };
    std::thread::Builder::new().spawn(move || {
        let Some(listener) = Listener::receive(ours) else { return };
        while let Some(call) = listener.next() {
            listener.reply(call.id, supervisor.answer(&call));
        }
    })?;
    Ok(())
}

struct Supervisor {
    policy: Policy,
    files: Files,
    network: Network,
    /// Whether the command itself has been started.
    has_started: bool,
    activity: Arc<Mutex<Activity>>,
    root: Arc<OnceLock<u32>>,
}

impl Supervisor {
    fn answer(&mut self, call: &libc::seccomp_notif) -> Answer {
        let caller = Caller(call.pid);
        let activity = self.activity.clone();
        let mut activity = lock(&activity);
        let requests = match caller.requests(&call.data) {
            Ok(requests) => requests,
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => vec![Request::Unseen],
            Err(error) => return Answer::Fail(error.raw_os_error().unwrap_or(libc::EINVAL)),
        };
        for request in requests {
            let is_link = matches!(request, Request::Change(_, request::Change::Link));
            match self.judge(caller, request, &mut activity) {
                Answer::Allow => {}
                Answer::Share => activity.used_shared = true,
                Answer::Refuse(refusal) if self.policy.permissions.unconfined => {
                    activity.used_shared |= !matches!(refusal, Refusal::StartProgram | Refusal::Read(_));
                    activity.is_unwatched |= refusal == Refusal::Unseen;
                }
                _ if self.policy.permissions.unconfined => {}
                // A program that cannot link to a file makes a copy.
                Answer::Refuse(_) if is_link => return Answer::Fail(libc::EXDEV),
                Answer::Refuse(refusal) => {
                    let error = if refusal == Refusal::Signal { libc::EPERM } else { libc::EACCES };
                    activity.refusals.insert(refusal);
                    return Answer::Fail(error);
                }
                answer => return answer,
            }
        }
        Answer::Allow
    }

    fn judge(&mut self, caller: Caller, request: Request, activity: &mut Activity) -> Answer {
        match request {
            Request::Copy(_) if self.policy.role == Role::Test => Answer::Allow,
            Request::Read(path) | Request::Copy(path) => self.files.read(caller, &path, activity),
            Request::LookUp(path) => self.files.look_up(&path, activity),
            Request::Change(path, change) => self.files.change(caller, &path, change),
            Request::Run(_) if !self.has_started => {
                self.has_started = true;
                Answer::Allow
            }
            Request::Run(_) if self.policy.role == Role::Call => Answer::Refuse(Refusal::StartProgram),
            Request::Run(path) => {
                activity.started_program = true;
                self.files.read(caller, &path, activity)
            }
            Request::Listen(socket, address) => {
                self.network.listen(caller, socket, address, activity);
                Answer::Allow
            }
            Request::Connect(socket, address) => self.network.connect(caller, socket, &address, &self.policy),
            Request::Signal(target) if signals::is_within(target, *self.root.wait()) => Answer::Allow,
            Request::Signal(_) => Answer::Refuse(Refusal::Signal),
            Request::Unseen => Answer::Refuse(Refusal::Unseen),
        }
    }
}
