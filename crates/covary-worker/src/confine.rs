//! What the kernel keeps a worker from doing.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Resource, Rlimit, setrlimit};

const MEMORY_BYTES: u64 = 2 << 30;
const FILE_BYTES: u64 = 64 << 20;
/// Tests may need more than one call does.
const SUITE_MEMORY_BYTES: u64 = 6 << 30;
const SUITE_FILE_BYTES: u64 = 2 << 30;

/// Bounds the memory of the command's process and the size of the files it writes.
pub fn limit(command: &mut Command) {
    limit_to(command, MEMORY_BYTES, FILE_BYTES);
}

/// Keeps a test suite from writing outside `writable`, if that is given, and from signalling other processes.
pub fn confine_suite(command: &mut Command, writable: Option<&[PathBuf]>) -> io::Result<()> {
    limit_to(command, SUITE_MEMORY_BYTES, SUITE_FILE_BYTES);
    #[cfg(target_os = "linux")]
    linux::confine_suite(command, writable)?;
    Ok(())
}

fn limit_to(command: &mut Command, memory: u64, file: u64) {
    let apply = move || {
        for (resource, most) in [(Resource::Data, memory), (Resource::Fsize, file), (Resource::Core, 0)] {
            // This fails where the limit in force is already lower, and that limit then stands.
            let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
        }
        Ok(())
    };
    // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
    unsafe { command.pre_exec(apply) };
}

#[cfg(target_os = "linux")]
pub use linux::{confine, kernel_guards_files};

#[cfg(not(target_os = "linux"))]
pub fn confine(_command: &mut Command, _scratch: &Path) -> io::Result<()> {
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn kernel_guards_files() -> bool {
    false
}

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::BTreeMap;
    use std::ffi::{CString, OsStr};
    use std::os::unix::ffi::OsStrExt;

    use landlock::{
        ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
        RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
    };
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
        SeccompRule,
    };

    use super::{Command, CommandExt, Path, PathBuf, io};

    /// System calls that reach outside the worker by ways that Landlock leaves open.
    const FORBIDDEN: &[i64] = &[
        libc::SYS_socket,
        libc::SYS_connect,
        libc::SYS_bind,
        libc::SYS_execveat,
        libc::SYS_kill,
        libc::SYS_tkill,
        libc::SYS_rt_sigqueueinfo,
        libc::SYS_rt_tgsigqueueinfo,
        libc::SYS_pidfd_send_signal,
        libc::SYS_pidfd_getfd,
        libc::SYS_ptrace,
        libc::SYS_process_vm_writev,
        libc::SYS_setsid,
        libc::SYS_setpgid,
        libc::SYS_io_uring_setup,
        libc::SYS_truncate,
        libc::SYS_fchmod,
        libc::SYS_fchmodat,
        FCHMODAT2,
        libc::SYS_fchown,
        libc::SYS_fchownat,
        libc::SYS_utimensat,
        libc::SYS_setxattr,
        libc::SYS_lsetxattr,
        libc::SYS_fsetxattr,
        libc::SYS_removexattr,
        libc::SYS_lremovexattr,
        libc::SYS_fremovexattr,
        libc::SYS_mount,
        libc::SYS_umount2,
        libc::SYS_reboot,
        libc::SYS_settimeofday,
        libc::SYS_clock_settime,
        libc::SYS_sethostname,
    ];
    const FCHMODAT2: i64 = 452;
    #[cfg(target_arch = "x86_64")]
    const FORBIDDEN_LEGACY: &[i64] = &[
        libc::SYS_chmod,
        libc::SYS_chown,
        libc::SYS_lchown,
        libc::SYS_utime,
        libc::SYS_utimes,
        libc::SYS_futimesat,
    ];
    #[cfg(not(target_arch = "x86_64"))]
    const FORBIDDEN_LEGACY: &[i64] = &[];

    /// Whether this kernel has Landlock.
    pub fn kernel_guards_files() -> bool {
        let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        strict.handle_access(AccessFs::from_write(ABI::V1)).and_then(Ruleset::create).is_ok()
    }

    fn file_rules(scratch: &Path) -> Result<RulesetCreated, RulesetError> {
        let writing = AccessFs::from_write(ABI::V3);
        let rules = Ruleset::default().handle_access(writing)?.scope(Scope::from_all(ABI::V6))?.create()?;
        rules.add_rules(path_beneath_rules([scratch, Path::new("/dev/null")], writing))
    }

    fn restrict(rules: &mut Option<RulesetCreated>) -> io::Result<()> {
        rules
            .take()
            .map(RulesetCreated::restrict_self)
            .transpose()
            .map(drop)
            .map_err(|_| io::Error::last_os_error())
    }

    pub fn confine_suite(command: &mut Command, writable: Option<&[PathBuf]>) -> io::Result<()> {
        const DEVICES: [&str; 8] =
            ["/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm", "/proc"];
        let rules = |folders: &[PathBuf]| {
            let writing = AccessFs::from_write(ABI::V3);
            let rules = Ruleset::default().handle_access(writing)?.scope(Scope::Signal)?.create()?;
            rules.add_rules(path_beneath_rules(
                folders.iter().cloned().chain(DEVICES.map(PathBuf::from)),
                writing,
            ))
        };
        let mut files =
            writable.map(rules).transpose().map_err(|error: RulesetError| io::Error::other(error))?;
        let start = move || restrict(&mut files);
        // SAFETY: everything was allocated beforehand, and the closure only makes system calls.
        unsafe { command.pre_exec(start) };
        Ok(())
    }

    /// `program` is the address of the one path that may be executed, which is the worker's own start.
    fn call_filter(program: u64) -> Result<BpfProgram, seccompiler::BackendError> {
        let when = |argument, width, test, value| {
            SeccompRule::new(vec![SeccompCondition::new(argument, width, test, value)?])
        };
        let mut rules: BTreeMap<i64, Vec<SeccompRule>> =
            FORBIDDEN.iter().chain(FORBIDDEN_LEGACY).map(|call| (*call, vec![])).collect();
        rules.insert(libc::SYS_execve, vec![when(0, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, program)?]);
        // abort() signals its own thread, and event loops wake themselves through a pair of stream sockets.
        rules.insert(
            libc::SYS_tgkill,
            vec![when(2, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, libc::SIGABRT as u64)?],
        );
        rules.insert(
            libc::SYS_socketpair,
            vec![when(1, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(0xf), libc::SOCK_DGRAM as u64)?],
        );
        SeccompFilter::new(
            rules,
            SeccompAction::Allow,
            SeccompAction::Errno(libc::EPERM as u32),
            std::env::consts::ARCH.try_into()?,
        )?
        .try_into()
    }

    /// Strings for `execve`, and the list of their addresses that it takes.
    struct Strings {
        _owned: Vec<CString>,
        addresses: Vec<usize>,
    }

    impl Strings {
        fn new(items: impl Iterator<Item = Vec<u8>>) -> io::Result<Self> {
            let owned = items.map(CString::new).collect::<Result<Vec<_>, _>>()?;
            Ok(Self {
                addresses: owned.iter().map(|item| item.as_ptr() as usize).chain([0]).collect(),
                _owned: owned,
            })
        }

        fn list(&self) -> *const *const libc::c_char {
            self.addresses.as_ptr().cast()
        }
    }

    /// Keeps the command from writing outside `scratch`, starting programs, signalling, and using the network.
    /// It must be the last change to a command that has a full path and a cleared environment.
    pub fn confine(command: &mut Command, scratch: &Path) -> io::Result<()> {
        let bytes = |text: &OsStr| text.as_bytes().to_vec();
        let args = Strings::new([command.get_program()].into_iter().chain(command.get_args()).map(bytes))?;
        let env = Strings::new(
            command.get_envs().filter_map(|(name, value)| Some([bytes(name), bytes(value?)].join(&b'='))),
        )?;
        let mut files = Some(file_rules(scratch).map_err(io::Error::other)?);
        let filter = call_filter(args.addresses[0] as u64).map_err(io::Error::other)?;
        let start = move || {
            restrict(&mut files)?;
            seccompiler::apply_filter(&filter).map_err(|_| io::Error::last_os_error())?;
            // SAFETY: both lists end in a null pointer, and point at strings that this closure owns.
            unsafe { libc::execve(args.addresses[0] as *const libc::c_char, args.list(), env.list()) };
            Err(io::Error::last_os_error())
        };
        // SAFETY: everything was allocated beforehand, and the closure only makes system calls.
        unsafe { command.pre_exec(start) };
        Ok(())
    }
}
