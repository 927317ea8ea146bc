//! Child processes that never outlive Covary.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{Sender, channel};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid};

/// The unit of the times in `/proc`.
const TICKS_PER_SECOND: f64 = 100.0;

/// The groups that are running. A leader is not reaped while it is listed, so its id cannot have been reused.
/// Each comes with whether it is to be warned first.
static RUNNING: Mutex<Vec<(Pid, bool)>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<(Pid, bool)>> {
    crate::lock(&RUNNING)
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
        let child = start(command)?;
        let id = Pid::from_child(&child);
        running.push((id, false));
        Ok(Self { child, id })
    }

    /// For a child whose own children may leave its group. It adopts those that are orphaned. When it is to end,
    /// even because Covary has died, it gets a hang-up, on which it must end them.
    pub(crate) fn spawn_adopting(
        command: Command,
        prepare: impl FnOnce(&mut Command) -> io::Result<()>,
    ) -> io::Result<Self> {
        let adopt = || {
            #[cfg(target_os = "linux")]
            {
                rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
                rustix::process::set_parent_process_death_signal(Some(Signal::HUP))?;
            }
            Ok(())
        };
        // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
        let group = Self::spawn(command, |command| prepare(unsafe { command.pre_exec(adopt) }))?;
        running().iter_mut().filter(|(id, _)| *id == group.id).for_each(|(_, gently)| *gently = true);
        Ok(group)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for the child itself to exit, and says whether it did in time.
    pub fn exits_within(&self, limit: Duration) -> bool {
        exits_within(self.id, limit)
    }

    /// Ends the group, and gives the child's status.
    pub fn end(&mut self) -> Option<ExitStatus> {
        let mut running = running();
        if let Some(place) = running.iter().position(|(id, _)| *id == self.id) {
            end(running.swap_remove(place));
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
    running.iter().copied().for_each(end);
    std::mem::forget(running);
}

/// Linux tells a child of its parent's death when the thread that started it ends. So one lasting thread starts them all.
fn start(command: Command) -> io::Result<Child> {
    type Order = (Command, Sender<io::Result<Child>>);
    static STARTER: LazyLock<Sender<Order>> = LazyLock::new(|| {
        let (starter, orders) = channel::<Order>();
        let serve = move || {
            for (mut command, reply) in orders {
                let child = command.spawn();
                drop(command);
                let _ = reply.send(child);
            }
        };
        // Without the thread, every order fails.
        let _ = std::thread::Builder::new().spawn(serve);
        starter
    });
    let (reply, child) = channel();
    let _ = STARTER.send((command, reply));
    child.recv().map_err(|_| io::Error::other("no thread could be started"))?
}

fn exits_within(id: Pid, limit: Duration) -> bool {
    let start = Instant::now();
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    while matches!(waitid(WaitId::Pid(id), options), Ok(None)) {
        if start.elapsed() > limit {
            return false;
        }
        std::thread::sleep(
            (start.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(20)),
        );
    }
    true
}

fn end((id, gently): (Pid, bool)) {
    // The group may be gone already, which is as good.
    if gently && kill_process(id, Signal::HUP).is_ok() {
        exits_within(id, Duration::from_secs(1));
    }
    let _ = kill_process_group(id, Signal::KILL);
}

/// The CPU time of this process, and of the children that it has waited for or that still run.
pub fn cpu_seconds() -> f64 {
    let used = |whose| {
        let mut usage = std::mem::MaybeUninit::<libc::rusage>::zeroed();
        // SAFETY: the call fills in the structure, for which all zeros are valid too.
        let usage = unsafe {
            libc::getrusage(whose, usage.as_mut_ptr());
            usage.assume_init()
        };
        [usage.ru_utime, usage.ru_stime]
            .iter()
            .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
            .sum::<f64>()
    };
    let ticks = |(id, _): &(Pid, bool)| {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", id.as_raw_nonzero())).ok()?;
        let times = status.rsplit_once(") ")?.1.split(' ').skip(11).take(4);
        Some(times.filter_map(|time| time.parse::<f64>().ok()).sum::<f64>())
    };
    let running = running().iter().filter_map(ticks).sum::<f64>() / TICKS_PER_SECOND;
    used(libc::RUSAGE_SELF) + used(libc::RUSAGE_CHILDREN) + running
}
