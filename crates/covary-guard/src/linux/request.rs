//! Reads what a held-up system call asks for.

use std::ffi::OsString;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

const PAGE: u64 = 4096;
/// These flags mean nothing to a reader. With them a worker says that it is only making a scratch copy of the file.
const COPYING: i32 = libc::O_SYNC | libc::O_APPEND;
/// These have one number on every architecture, and the `libc` crate lacks them on some.
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// Makes something where nothing is.
    Create,
    Remove,
    /// Puts something there, whether or not anything was.
    Replace,
    /// Writes to what is there or what that links to, and may create it.
    Write,
    /// Changes the content or the attributes of what is there, or of what that links to.
    Alter,
    AlterLink,
    /// Gives a file a second name, through which it could be changed.
    Link,
}

pub enum Address {
    Internet(SocketAddr),
    Path(PathBuf),
    Abstract(Vec<u8>),
    /// The kernel itself, or no address at all.
    Harmless,
    Unknown,
}

/// Paths are full, but may go through links.
pub enum Request {
    Read(PathBuf),
    Copy(PathBuf),
    LookUp(PathBuf),
    Run(PathBuf),
    Change(PathBuf, Change),
    /// With a socket's descriptor.
    Listen(i32, Address),
    Connect(i32, Address),
    /// To what `kill` would take.
    Signal(i32),
    Unseen,
}

#[derive(Clone, Copy)]
pub enum Effect {
    /// What it does depends on its flags, which are an argument or the start of a structure.
    Open,
    OpenHow,
    LookUp,
    Run,
    Change(Change),
}

/// A file that a system call names, by the places of its arguments.
#[derive(Clone, Copy)]
pub struct Operand {
    descriptor: Option<usize>,
    path: Option<usize>,
    pub flags: Option<usize>,
    pub effect: Effect,
}

const fn path(place: usize, effect: Effect) -> Operand {
    Operand { descriptor: None, path: Some(place), flags: None, effect }
}

/// A folder's descriptor, followed by a path.
const fn at(place: usize, effect: Effect) -> Operand {
    Operand { descriptor: Some(place), ..path(place + 1, effect) }
}

const fn flags(place: usize, operand: Operand) -> Operand {
    Operand { flags: Some(place), ..operand }
}

const CREATE: Effect = Effect::Change(Change::Create);
const REMOVE: Effect = Effect::Change(Change::Remove);
const REPLACE: Effect = Effect::Change(Change::Replace);
const ALTER: Effect = Effect::Change(Change::Alter);
const ALTER_LINK: Effect = Effect::Change(Change::AlterLink);
const LINK: Effect = Effect::Change(Change::Link);
const ALTER_OPEN: Operand = Operand { path: None, ..at(0, ALTER) };

type Table = &'static [(i64, &'static [Operand])];

pub const PATH_CALLS: [Table; 2] = [EVERYWHERE, OLDER];

const EVERYWHERE: Table = &[
    (libc::SYS_openat, &[flags(2, at(0, Effect::Open))]),
    (libc::SYS_openat2, &[flags(2, at(0, Effect::OpenHow))]),
    (libc::SYS_execve, &[path(0, Effect::Run)]),
    (libc::SYS_execveat, &[at(0, Effect::Run)]),
    (libc::SYS_newfstatat, &[flags(3, at(0, Effect::LookUp))]),
    (libc::SYS_statx, &[flags(2, at(0, Effect::LookUp))]),
    (libc::SYS_faccessat, &[at(0, Effect::LookUp)]),
    (libc::SYS_faccessat2, &[at(0, Effect::LookUp)]),
    (libc::SYS_mkdirat, &[at(0, CREATE)]),
    (libc::SYS_mknodat, &[at(0, CREATE)]),
    (libc::SYS_symlinkat, &[at(1, CREATE)]),
    (libc::SYS_linkat, &[at(2, CREATE), at(0, LINK)]),
    (libc::SYS_unlinkat, &[at(0, REMOVE)]),
    (libc::SYS_renameat, &[at(0, REMOVE), at(2, REPLACE)]),
    (libc::SYS_renameat2, &[at(0, REMOVE), at(2, REPLACE)]),
    (libc::SYS_truncate, &[path(0, ALTER)]),
    (libc::SYS_fchmod, &[ALTER_OPEN]),
    (libc::SYS_fchmodat, &[at(0, ALTER)]),
    (FCHMODAT2, &[flags(3, at(0, ALTER))]),
    (libc::SYS_fchown, &[ALTER_OPEN]),
    (libc::SYS_fchownat, &[flags(4, at(0, ALTER))]),
    (libc::SYS_utimensat, &[flags(3, at(0, ALTER))]),
    (libc::SYS_setxattr, &[path(0, ALTER)]),
    (libc::SYS_lsetxattr, &[path(0, ALTER_LINK)]),
    (libc::SYS_fsetxattr, &[ALTER_OPEN]),
    (SETXATTRAT, &[flags(2, at(0, ALTER))]),
    (libc::SYS_removexattr, &[path(0, ALTER)]),
    (libc::SYS_lremovexattr, &[path(0, ALTER_LINK)]),
    (libc::SYS_fremovexattr, &[ALTER_OPEN]),
    (REMOVEXATTRAT, &[flags(2, at(0, ALTER))]),
];

#[cfg(target_arch = "x86_64")]
const OLDER: Table = &[
    (libc::SYS_open, &[flags(1, path(0, Effect::Open))]),
    (libc::SYS_creat, &[path(0, Effect::Change(Change::Write))]),
    (libc::SYS_stat, &[path(0, Effect::LookUp)]),
    (libc::SYS_lstat, &[path(0, Effect::LookUp)]),
    (libc::SYS_access, &[path(0, Effect::LookUp)]),
    (libc::SYS_mkdir, &[path(0, CREATE)]),
    (libc::SYS_mknod, &[path(0, CREATE)]),
    (libc::SYS_symlink, &[path(1, CREATE)]),
    (libc::SYS_link, &[path(1, CREATE), path(0, LINK)]),
    (libc::SYS_unlink, &[path(0, REMOVE)]),
    (libc::SYS_rmdir, &[path(0, REMOVE)]),
    (libc::SYS_rename, &[path(0, REMOVE), path(1, REPLACE)]),
    (libc::SYS_chmod, &[path(0, ALTER)]),
    (libc::SYS_chown, &[path(0, ALTER)]),
    (libc::SYS_lchown, &[path(0, ALTER_LINK)]),
    (libc::SYS_utime, &[path(0, ALTER)]),
    (libc::SYS_utimes, &[path(0, ALTER)]),
    (libc::SYS_futimesat, &[at(0, ALTER)]),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: Table = &[];

/// The calls that reach other processes.
pub const PROCESS_CALLS: [i64; 12] = [
    libc::SYS_bind,
    libc::SYS_listen,
    libc::SYS_connect,
    libc::SYS_sendto,
    libc::SYS_sendmsg,
    libc::SYS_sendmmsg,
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
    libc::SYS_pidfd_send_signal,
];

/// The thread that is making a call.
#[derive(Clone, Copy)]
pub struct Caller(pub u32);

impl Caller {
    pub fn folder(self) -> PathBuf {
        format!("/proc/{}", self.0).into()
    }

    pub fn descriptor(self, number: i32) -> PathBuf {
        self.folder().join(format!("fd/{number}"))
    }

    pub fn requests(self, call: &libc::seccomp_data) -> io::Result<Vec<Request>> {
        let args = call.args;
        let first = args[0] as i32;
        // Signal 0 only asks whether a process exists.
        let signal = |target: i32, number: u64| {
            Vec::from_iter((number as i32 != 0).then_some(Request::Signal(target)))
        };
        Ok(match i64::from(call.nr) {
            libc::SYS_bind => match self.address(args[1], args[2])? {
                Address::Path(path) => vec![Request::Change(path, Change::Create)],
                address => vec![Request::Listen(first, address)],
            },
            libc::SYS_listen => vec![Request::Listen(first, Address::Harmless)],
            libc::SYS_connect => vec![Request::Connect(first, self.address(args[1], args[2])?)],
            libc::SYS_sendto => vec![Request::Connect(first, self.address(args[4], args[5])?)],
            libc::SYS_sendmsg => vec![self.sending(first, args[1])?],
            libc::SYS_sendmmsg => (0..u64::from(args[2] as u32).min(libc::UIO_MAXIOV as u64))
                .map(|place| {
                    self.sending(first, args[1].wrapping_add(place * size_of::<libc::mmsghdr>() as u64))
                })
                .collect::<io::Result<_>>()?,
            libc::SYS_kill | libc::SYS_tkill | libc::SYS_rt_sigqueueinfo => signal(first, args[1]),
            libc::SYS_tgkill | libc::SYS_rt_tgsigqueueinfo => signal(first, args[2]),
            libc::SYS_pidfd_send_signal => signal(self.process_behind(first)?, args[1]),
            number => {
                let known = PATH_CALLS.iter().copied().flatten().find(|(own, _)| *own == number);
                let operands = known.map_or(&[][..], |(_, operands)| operands);
                let each: io::Result<Vec<_>> =
                    operands.iter().map(|operand| self.on_file(operand, &args)).collect();
                each?.into_iter().flatten().collect()
            }
        })
    }

    fn on_file(self, operand: &Operand, args: &[u64; 6]) -> io::Result<Vec<Request>> {
        let name = operand.path.map(|place| self.text(args[place])).transpose()?.unwrap_or_default();
        let descriptor = operand.descriptor.map_or(libc::AT_FDCWD, |place| args[place] as i32);
        if name.as_os_str().is_empty() && descriptor == libc::AT_FDCWD {
            return Err(io::Error::from_raw_os_error(libc::ENOENT));
        }
        let path = self.full_path(descriptor, name)?;
        let flags = operand.flags.map_or(0, |place| args[place]);
        Ok(match operand.effect {
            Effect::Open => opening(path, flags as i32),
            Effect::OpenHow => opening(path, u64::from_ne_bytes(self.bytes(flags)?) as i32),
            Effect::LookUp => vec![Request::LookUp(path)],
            Effect::Run => vec![Request::Run(path)],
            Effect::Change(Change::Alter) if flags as i32 & libc::AT_SYMLINK_NOFOLLOW != 0 => {
                vec![Request::Change(path, Change::AlterLink)]
            }
            Effect::Change(change) => vec![Request::Change(path, change)],
        })
    }

    fn full_path(self, descriptor: i32, name: PathBuf) -> io::Result<PathBuf> {
        if name.is_absolute() {
            return Ok(name);
        }
        let start = if descriptor == libc::AT_FDCWD {
            self.folder().join("cwd")
        } else {
            self.descriptor(descriptor)
        };
        // A pipe or a socket has a name but no path, and counts as a part of the process.
        Ok(self.folder().join(start.read_link()?).join(name).components().collect())
    }

    fn sending(self, socket: i32, message: u64) -> io::Result<Request> {
        let name = u64::from_ne_bytes(self.bytes(message)?);
        let length = u32::from_ne_bytes(self.bytes(message.wrapping_add(8))?);
        Ok(Request::Connect(socket, self.address(name, length.into())?))
    }

    fn address(self, place: u64, length: u64) -> io::Result<Address> {
        let length = (length as u32 as usize).min(size_of::<libc::sockaddr_storage>());
        if place == 0 || length < 2 {
            return Ok(Address::Harmless);
        }
        let mut bytes = [0; size_of::<libc::sockaddr_storage>()];
        self.read(place, &mut bytes[..length])?;
        let port = u16::from_be_bytes([bytes[2], bytes[3]]);
        let internet = |host: IpAddr| Address::Internet(SocketAddr::new(host.to_canonical(), port));
        Ok(match i32::from(u16::from_ne_bytes([bytes[0], bytes[1]])) {
            libc::AF_INET => internet(std::array::from_fn::<u8, 4, _>(|place| bytes[4 + place]).into()),
            libc::AF_INET6 => internet(std::array::from_fn::<u8, 16, _>(|place| bytes[8 + place]).into()),
            libc::AF_UNIX if bytes[2] == 0 => Address::Abstract(bytes[2..length].into()),
            libc::AF_UNIX => {
                let name = bytes[2..].iter().copied().take_while(|byte| *byte != 0).collect();
                Address::Path(self.full_path(libc::AT_FDCWD, OsString::from_vec(name).into())?)
            }
            libc::AF_NETLINK | libc::AF_UNSPEC | libc::AF_ALG => Address::Harmless,
            _ => Address::Unknown,
        })
    }

    fn process_behind(self, descriptor: i32) -> io::Result<i32> {
        let about = std::fs::read_to_string(self.folder().join(format!("fdinfo/{descriptor}")))?;
        let id = about.lines().find_map(|line| line.strip_prefix("Pid:")?.trim().parse().ok());
        id.filter(|id| *id > 0).ok_or(io::Error::from_raw_os_error(libc::ESRCH))
    }

    /// A null pointer is an empty text. It is read a page at a time, since the next page may not exist.
    fn text(self, mut place: u64) -> io::Result<PathBuf> {
        let mut text = Vec::new();
        while place != 0 && text.len() < libc::PATH_MAX as usize {
            let mut piece = [0; 512];
            let length = piece.len().min((PAGE - place % PAGE) as usize);
            self.read(place, &mut piece[..length])?;
            let end = piece[..length].iter().position(|byte| *byte == 0);
            text.extend(&piece[..end.unwrap_or(length)]);
            place = if end.is_some() { 0 } else { place + length as u64 };
        }
        Ok(OsString::from_vec(text).into())
    }

    fn bytes<const N: usize>(self, place: u64) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read(place, &mut bytes).map(|()| bytes)
    }

    fn read(self, place: u64, into: &mut [u8]) -> io::Result<()> {
        let ours = libc::iovec { iov_base: into.as_mut_ptr().cast(), iov_len: into.len() };
        let theirs = libc::iovec { iov_base: place as *mut _, iov_len: into.len() };
        // SAFETY: the kernel checks the other process's range, and writes no more than `into` holds.
        match unsafe { libc::process_vm_readv(self.0 as i32, &ours, 1, &theirs, 1, 0) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }
}

fn opening(path: PathBuf, flags: i32) -> Vec<Request> {
    let has = |flag: i32| flags & flag == flag;
    let mode = flags & libc::O_ACCMODE;
    let change = if has(libc::O_PATH) {
        return vec![Request::LookUp(path)];
    } else if has(libc::O_TMPFILE) {
        return vec![Request::Change(path.join("unnamed"), Change::Replace)];
    } else if has(libc::O_CREAT | libc::O_EXCL) {
        Change::Create
    } else if has(libc::O_CREAT) {
        Change::Write
    } else if mode != libc::O_RDONLY || has(libc::O_TRUNC) {
        Change::Alter
    } else if has(COPYING) {
        return vec![Request::Copy(path)];
    } else {
        return vec![Request::Read(path)];
    };
    let reading = (mode != libc::O_WRONLY && change != Change::Create).then(|| Request::Read(path.clone()));
    [Request::Change(path, change)].into_iter().chain(reading).collect()
}
