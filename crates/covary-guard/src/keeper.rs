//! A process that stays between Covary and a test, to end whatever the test leaves running, even if Covary is killed.

use std::io;

/// Forks. It returns in the child, while the parent stays as its keeper, outside the guard. The child leads a group
/// of its own and adopts its orphans. It is ended after `cpu_seconds`, unless that is zero.
pub fn split(cpu_seconds: f64) -> io::Result<()> {
    // SAFETY: these are system calls, on structures for which all zeros are valid.
    unsafe {
        let (mut awaited, mut before, mut timer): (libc::sigset_t, libc::sigset_t, libc::itimerval) =
            std::mem::zeroed();
        libc::sigemptyset(&mut awaited);
        libc::sigaddset(&mut awaited, libc::SIGCHLD);
        libc::sigaddset(&mut awaited, libc::SIGHUP);
        libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut before);
        match libc::fork() {
            -1 => return Err(io::Error::last_os_error()),
            0 => {}
            child => keep(child, &awaited),
        }
        libc::setpgid(0, 0);
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        libc::sigprocmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        timer.it_value =
            libc::timeval { tv_sec: cpu_seconds as _, tv_usec: (cpu_seconds.fract() * 1e6) as _ };
        libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut());
    }
    Ok(())
}

/// Waits for the child or for a hang-up, ends every descendant, and then ends as the child did.
fn keep(child: libc::pid_t, awaited: &libc::sigset_t) -> ! {
    let mut status = libc::SIGKILL;
    let mut signal = 0;
    // SAFETY: these are system calls with valid pointers, and nothing here uses the descriptors that are closed.
    unsafe {
        #[cfg(target_os = "linux")]
        let are_closed = libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) == 0;
        #[cfg(not(target_os = "linux"))]
        let are_closed = false;
        if !are_closed {
            (3..4096).for_each(|file| _ = libc::close(file));
        }
        'waiting: while libc::sigwait(awaited, &mut signal) == 0 && signal != libc::SIGHUP {
            let mut ending = 0;
            while let ended @ 1.. = libc::waitpid(-1, &mut ending, libc::WNOHANG) {
                if ended == child {
                    status = ending;
                    break 'waiting;
                }
            }
        }
        if signal == libc::SIGHUP {
            libc::kill(child, libc::SIGKILL);
        }
        while libc::waitpid(-1, std::ptr::null_mut(), libc::WNOHANG) >= 0 && kill_children() {
            libc::wait(std::ptr::null_mut());
        }
        if libc::WIFSIGNALED(status) {
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_DUMPABLE, 0);
            libc::signal(libc::WTERMSIG(status), libc::SIG_DFL);
            libc::kill(libc::getpid(), libc::WTERMSIG(status));
            libc::_exit(128 + libc::WTERMSIG(status));
        }
        libc::_exit(libc::WEXITSTATUS(status))
    }
}

/// Says whether there were any. It allocates nothing.
fn kill_children() -> bool {
    let mut list = [0u8; 1024];
    // SAFETY: the buffer has the size that is given.
    let count = unsafe {
        let file = libc::open(c"/proc/thread-self/children".as_ptr(), libc::O_RDONLY);
        let count = libc::read(file, list.as_mut_ptr().cast(), list.len());
        libc::close(file);
        count.max(0) as usize
    };
    // Each id ends in a space, so one that was cut short is left for the next round.
    let words = str::from_utf8(&list[..count]).unwrap_or_default().split_inclusive(' ');
    let ids = words.filter_map(|word| rustix::process::Pid::from_raw(word.strip_suffix(' ')?.parse().ok()?));
    ids.filter(|id| rustix::process::kill_process(*id, rustix::process::Signal::KILL).is_ok()).count() > 0
}
