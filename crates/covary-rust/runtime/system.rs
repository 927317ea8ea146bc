//! The few calls of the C library that the standard one does not offer.

use std::ffi::{CStr, c_char, c_int, c_long, c_void};
use std::os::fd::{FromRawFd, OwnedFd, RawFd};

const READ_WRITE: c_int = 2;
const READABLE_AND_WRITABLE: c_int = 3;
const SHARED: c_int = 1;
const PRIVATE_ANONYMOUS: c_int = if cfg!(target_os = "linux") { 0x22 } else { 0x1002 };
const FROM_END: c_int = 2;
const PROFILING_TIMER: c_int = 2;

unsafe extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn mmap(
        at: *mut c_void,
        size: usize,
        access: c_int,
        flags: c_int,
        file: c_int,
        offset: isize,
    ) -> *mut c_void;
    fn waitpid(child: c_int, status: *mut c_int, options: c_int) -> c_int;
    fn setitimer(which: c_int, new: *const [c_long; 4], old: *mut c_void) -> c_int;
    #[cfg_attr(target_os = "linux", link_name = "__errno_location")]
    #[cfg_attr(not(target_os = "linux"), link_name = "__error")]
    safe fn errno() -> *mut c_int;
    safe fn lseek(file: c_int, offset: isize, whence: c_int) -> isize;
    safe fn dup(file: c_int) -> c_int;
    safe fn fork() -> c_int;
    safe fn dup2(from: c_int, to: c_int) -> c_int;
    safe fn _exit(code: c_int) -> !;
}

/// The file whose path is in this variable of the environment.
pub fn open_named_by(variable: &CStr) -> Option<OwnedFd> {
    // SAFETY: both strings end in a zero, and the descriptor is new.
    unsafe {
        let path = Some(getenv(variable.as_ptr())).filter(|path| !path.is_null())?;
        Some(open(path, READ_WRITE)).filter(|file| *file >= 0).map(|file| OwnedFd::from_raw_fd(file))
    }
}

/// A copy of this descriptor, if it is open on a file of this size.
pub fn inherited(file: RawFd, size: usize) -> Option<OwnedFd> {
    let copy = (lseek(file, 0, FROM_END) == size as isize).then(|| dup(file)).filter(|copy| *copy >= 0);
    // SAFETY: the descriptor is new.
    copy.map(|copy| unsafe { OwnedFd::from_raw_fd(copy) })
}

/// The start of a file, or else zeros.
pub fn map(size: usize, file: Option<RawFd>) -> *mut c_void {
    let flags = if file.is_some() { SHARED } else { PRIVATE_ANONYMOUS };
    // SAFETY: no address is given, so nothing is replaced.
    let mapped =
        unsafe { mmap(std::ptr::null_mut(), size, READABLE_AND_WRITABLE, flags, file.unwrap_or(-1), 0) };
    if mapped as isize == -1 { std::process::abort() } else { mapped }
}

pub fn exit(code: c_int) -> ! {
    _exit(code)
}

/// Runs `work` in a copy of this process, and gives the status that the copy ends with.
pub fn in_copy(work: impl FnOnce()) -> c_int {
    let (child, mut status) = (fork(), 1 << 8);
    if child == 0 {
        work();
        exit(0);
    } else if child > 0 {
        // SAFETY: the status is a valid place to write to.
        unsafe { waitpid(child, &mut status, 0) };
    }
    status
}

pub fn redirect(from: RawFd, to: RawFd) {
    dup2(from, to);
}

/// Ends the process after this much more CPU time. Zero means never.
pub fn limit_cpu(seconds: f64) {
    let timer = [0, 0, seconds as c_long, (seconds.fract() * 1e6) as c_long];
    // SAFETY: this has the layout of an `itimerval`.
    unsafe { setitimer(PROFILING_TIMER, &timer, std::ptr::null_mut()) };
}

/// The code of this thread's last failed system call, which it clears.
pub fn take_error() -> c_int {
    // SAFETY: the C library gives a valid pointer to this thread's own variable.
    unsafe { errno().replace(0) }
}
