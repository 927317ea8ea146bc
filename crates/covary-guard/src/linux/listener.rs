//! The channel on which the kernel presents held-up system calls, and takes the answers.

use std::fs::File;
use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};

use super::Answer;

/// In a spare argument, it lets through the one `sendmsg` that comes before anyone is listening.
pub const HANDING_OVER: u64 = 0x636f_7661_7279;
/// From Linux 6.6, caller and supervisor can take turns on one core, which is several times quicker.
const SYNC_WAKE_UP: u64 = 1;

/// Sends the listener from the new process to Covary. It allocates nothing.
pub fn hand_over(listener: RawFd, socket: RawFd) -> io::Result<()> {
    let mut byte = [0u8];
    let mut data = libc::iovec { iov_base: byte.as_mut_ptr().cast(), iov_len: 1 };
    let mut control = [0u64; 4];
    // SAFETY: all zeros are a valid message, and `control` is aligned and has room for one descriptor.
    let sent = unsafe {
        let mut message: libc::msghdr = std::mem::zeroed();
        message.msg_iov = &mut data;
        message.msg_iovlen = 1;
        message.msg_control = control.as_mut_ptr().cast();
        message.msg_controllen = libc::CMSG_SPACE(size_of::<RawFd>() as u32) as _;
        let header = libc::CMSG_FIRSTHDR(&message);
        (*header).cmsg_level = libc::SOL_SOCKET;
        (*header).cmsg_type = libc::SCM_RIGHTS;
        (*header).cmsg_len = libc::CMSG_LEN(size_of::<RawFd>() as u32) as _;
        libc::CMSG_DATA(header).cast::<RawFd>().write_unaligned(listener);
        let sent = libc::syscall(libc::SYS_sendmsg, socket, &message, 0, HANDING_OVER);
        libc::close(listener);
        sent
    };
    if sent < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Once it is dropped, every call that would be held up fails.
pub struct Listener(OwnedFd);

impl Listener {
    /// `None` if the process did not start.
    pub fn receive(socket: UnixStream) -> Option<Self> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        retry_on_intr(|| {
            recvmsg(&socket, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC)
        })
        .ok()?;
        let Some(RecvAncillaryMessage::ScmRights(mut descriptors)) = control.drain().next() else {
            return None;
        };
        let listener = descriptors.next()?;
        // SAFETY: this request takes a number. An older kernel refuses it, which costs only time.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        Some(Self(listener))
    }

    /// `None` once every guarded process is gone.
    pub fn next(&self) -> Option<libc::seccomp_notif> {
        loop {
            let mut wanted = [PollFd::new(&self.0, PollFlags::IN)];
            retry_on_intr(|| poll(&mut wanted, None)).ok()?;
            if wanted[0].revents().contains(PollFlags::HUP) {
                return None;
            }
            // SAFETY: all zeros are a valid notice, which the kernel fills in.
            let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
            match self.request(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) {
                Ok(_) => return Some(call),
                // The caller was interrupted or has died.
                Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::EINTR)) => {}
                Err(_) => return None,
            }
        }
    }

    pub fn reply(&self, id: u64, answer: Answer) {
        let mut reply = libc::seccomp_notif_resp { id, val: 0, error: 0, flags: 0 };
        match answer {
            Answer::Allow | Answer::Share => reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Answer::Fail(error) => reply.error = -error,
            Answer::Refuse(_) => reply.error = -libc::EACCES,
            Answer::Empty => match self.lend_empty_file(id) {
                Ok(descriptor) => reply.val = descriptor.into(),
                Err(_) => reply.error = -libc::EACCES,
            },
        }
        // If the caller has died, the reply is not needed. If the kernel does not know it, the call must not hang.
        if self.request(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply).is_err() {
            let mut failure = libc::seccomp_notif_resp { id, val: 0, error: -libc::ENOSYS, flags: 0 };
            let _ = self.request(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut failure);
        }
    }

    fn lend_empty_file(&self, id: u64) -> io::Result<RawFd> {
        let empty = File::open("/dev/null")?;
        let mut addition = libc::seccomp_notif_addfd {
            id,
            flags: 0,
            srcfd: empty.as_raw_fd() as u32,
            newfd: 0,
            newfd_flags: libc::O_CLOEXEC as u32,
        };
        self.request(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut addition)
    }

    fn request<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<i32> {
        // SAFETY: each caller passes the structure that its request takes.
        match unsafe { libc::ioctl(self.0.as_raw_fd(), request, argument as *mut T) } {
            -1 => Err(io::Error::last_os_error()),
            result => Ok(result),
        }
    }
}
