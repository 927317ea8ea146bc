//! The seccomp filters: which system calls always fail, and which wait for the supervisor.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::RawFd;

use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::listener::HANDING_OVER;
use super::request::{Effect, PATH_CALLS, PROCESS_CALLS};
use crate::{Policy, Role};

/// They change the whole system, or would get round the supervisor.
const NEVER: &[i64] = &[
    libc::SYS_io_uring_setup,
    libc::SYS_open_by_handle_at,
    libc::SYS_pidfd_getfd,
    libc::SYS_ptrace,
    libc::SYS_process_vm_writev,
    libc::SYS_chroot,
    libc::SYS_pivot_root,
    libc::SYS_mount,
    libc::SYS_move_mount,
    libc::SYS_umount2,
    libc::SYS_swapon,
    libc::SYS_swapoff,
    libc::SYS_reboot,
    libc::SYS_settimeofday,
    libc::SYS_clock_settime,
    libc::SYS_sethostname,
    libc::SYS_init_module,
    libc::SYS_finit_module,
    libc::SYS_delete_module,
];
const NOT_IN_CALLS: &[i64] = &[
    libc::SYS_socket,
    libc::SYS_connect,
    libc::SYS_bind,
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
    libc::SYS_pidfd_send_signal,
    libc::SYS_setsid,
    libc::SYS_setpgid,
];

/// A call with no rule always matches.
type Rules = BTreeMap<i64, Vec<SeccompRule>>;

pub struct Filters {
    plain: Vec<BpfProgram>,
    notifying: BpfProgram,
}

impl Filters {
    pub fn new(policy: &Policy) -> Result<Self, BackendError> {
        // A process that cannot be dumped cannot be inspected, so this call succeeds and does nothing.
        let mut hiding = Rules::from([(libc::SYS_prctl, when(0, Dword, Eq, libc::PR_SET_DUMPABLE as u64)?)]);
        // So do these, where all that is written is thrown away. A database's commit would wait for the disk.
        if !policy.permissions.unconfined && !policy.permissions.shares_anything() {
            hiding.extend([libc::SYS_fsync, libc::SYS_fdatasync].map(|call| (call, vec![])));
        }
        let mut plain = vec![compile(hiding, SeccompAction::Errno(0))?];
        if !policy.permissions.unconfined {
            plain.push(compile(forbidden(policy.role)?, SeccompAction::Errno(libc::EPERM as u32))?);
        }
        // The library has no action for notifying, so another stands in for it.
        let mut notifying = compile(supervised(policy)?, SeccompAction::Trace(0))?;
        for step in notifying.iter_mut().filter(|step| u32::from(step.code) == libc::BPF_RET) {
            if step.k == libc::SECCOMP_RET_TRACE {
                step.k = libc::SECCOMP_RET_USER_NOTIF;
            }
        }
        Ok(Self { plain, notifying })
    }

    /// Gives the descriptor on which the calls arrive. It allocates nothing.
    pub fn install(&self) -> io::Result<RawFd> {
        rustix::thread::set_no_new_privs(true)?;
        for program in &self.plain {
            install(program, 0)?;
        }
        let listening = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // From Linux 5.19, a signal need not interrupt a call that is being judged.
        install(&self.notifying, listening | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
            .or_else(|_| install(&self.notifying, listening))
    }
}

fn install(program: &BpfProgram, flags: libc::c_ulong) -> io::Result<RawFd> {
    let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut().cast() };
    // SAFETY: the kernel only reads the program, whose steps have the layout that it expects.
    match unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) } {
        -1 => Err(io::Error::last_os_error()),
        result => Ok(result as RawFd),
    }
}

fn when(
    argument: u8,
    width: SeccompCmpArgLen,
    test: SeccompCmpOp,
    value: u64,
) -> Result<Vec<SeccompRule>, BackendError> {
    Ok(vec![SeccompRule::new(vec![SeccompCondition::new(argument, width, test, value)?])?])
}

fn compile(rules: Rules, action: SeccompAction) -> Result<BpfProgram, BackendError> {
    SeccompFilter::new(rules, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?.try_into()
}

fn forbidden(role: Role) -> Result<Rules, BackendError> {
    let mut rules: Rules = NEVER.iter().map(|call| (*call, vec![])).collect();
    if role == Role::Call {
        rules.extend(NOT_IN_CALLS.iter().map(|call| (*call, vec![])));
        // abort() signals its own thread, and event loops wake themselves through a pair of stream sockets.
        rules.insert(libc::SYS_tgkill, when(2, Dword, Ne, libc::SIGABRT as u64)?);
        rules.insert(libc::SYS_socketpair, when(1, Dword, MaskedEq(0xf), libc::SOCK_DGRAM as u64)?);
    }
    Ok(rules)
}

fn supervised(policy: &Policy) -> Result<Rules, BackendError> {
    let mut rules: Rules = PROCESS_CALLS.iter().map(|call| (*call, vec![])).collect();
    rules.insert(libc::SYS_sendto, when(4, Qword, Ne, 0)?);
    rules.insert(libc::SYS_sendmsg, when(3, Qword, Ne, HANDING_OVER)?);
    for (call, operands) in PATH_CALLS.iter().copied().flatten() {
        match (operands[0].effect, operands[0].flags) {
            (Effect::LookUp, _) if !policy.notes_lookups => {}
            // With this flag, it only asks about a file that is open already.
            (Effect::LookUp, Some(flags)) => {
                rules.insert(*call, when(flags as u8, Dword, MaskedEq(libc::AT_EMPTY_PATH as u64), 0)?);
            }
            _ => _ = rules.insert(*call, vec![]),
        }
    }
    Ok(rules)
}
