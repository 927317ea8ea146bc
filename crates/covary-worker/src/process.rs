//! Child processes that never outlive Covary.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

/// The groups that are running. A leader is not reaped while it is listed, so its id cannot have been reused.
static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<Pid>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A child in a session of its own. Dropping it ends the child and everything that the child started.
pub struct Group {
    child: Child,
    id: Pid,
}

impl Group {
    /// `prepare` may add steps that run in the child after it has left Covary's session.
    pub fn spawn(
        mut command: Command,
        prepare: impl FnOnce(&mut Command) -> io::Result<()>,
    ) -> io::Result<Self> {
        let detach = || {
            rustix::process::setsid()?;
            #[cfg(target_os = "linux")]
            rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
            Ok(())
        };
        // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
        unsafe { command.pre_exec(detach) };
        prepare(&mut command)?;
        let mut running = running();
        let child = command.spawn()?;
        let id = Pid::from_child(&child);
        running.push(id);
        Ok(Self { child, id })
    }

    /// Waits for the child itself to exit, and says whether it did in time.
    pub fn exits_within(&self, limit: Duration) -> bool {
        let start = Instant::now();
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        while matches!(waitid(WaitId::Pid(self.id), options), Ok(None)) {
            if start.elapsed() > limit {
                return false;
            }
            std::thread::sleep(
                (start.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(20)),
            );
        }
        true
    }

    /// Ends the group, and gives the child's status.
    pub fn end(&mut self) -> Option<ExitStatus> {
        let mut running = running();
        if let Some(place) = running.iter().position(|id| *id == self.id) {
            // The group may be gone already, which is as good.
            let _ = kill_process_group(running.swap_remove(place), Signal::KILL);
        }
        drop(running);
        self.child.wait().ok()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

/// Ends every group and keeps new ones from starting. For the last moments of an interrupted run.
pub fn end_all() {
    let running = running();
    for id in running.iter() {
        let _ = kill_process_group(*id, Signal::KILL);
    }
    std::mem::forget(running);
}
