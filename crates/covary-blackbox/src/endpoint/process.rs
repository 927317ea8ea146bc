//! A child whose three pipes are served together, so that none can block another.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::process::{Command, ExitStatus};
use std::sync::{LazyLock, mpsc};
use std::time::{Duration, Instant};

use covary_guard::Group;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{ioctl_fionbio, ioctl_fionread};

use super::answer::{MAX_ANSWER_BYTES, trim};

const STDERR_BYTES: usize = 1500;
/// The most that is read from a pipe at once. No pipe holds more.
const GULP_BYTES: u64 = 1 << 20;
/// No event says that a child has read its input, or that it has exited and left its pipes to others.
const MAX_TICK: Duration = Duration::from_millis(10);
const SPIN: Duration = Duration::from_micros(200);

#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    Done,
    Exited,
    Late,
}

pub struct Process {
    group: Group,
    has_ended: bool,
    stdin: Option<PipeWriter>,
    /// The child's end of its stdin, which shows how much it has yet to read.
    unread: PipeReader,
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    input: Vec<u8>,
    written: usize,
    is_closing: bool,
    output: Vec<u8>,
    /// How much of the output is dealt with, and how much is known to hold no further line.
    taken: usize,
    searched: usize,
    log: Vec<u8>,
}

impl Process {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let (unread, stdin) = io::pipe()?;
        let (stdout, out) = io::pipe()?;
        let (stderr, err) = io::pipe()?;
        for end in [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()] {
            ioctl_fionbio(end, true)?;
        }
        command.stdin(unread.try_clone()?).stdout(out).stderr(err);
        Ok(Self {
            group: spawn(command)?,
            has_ended: false,
            stdin: Some(stdin),
            unread,
            stdout: Some(stdout),
            stderr: Some(stderr),
            input: Vec::new(),
            written: 0,
            is_closing: false,
            output: Vec::new(),
            taken: 0,
            searched: 0,
            log: Vec::new(),
        })
    }

    pub fn send(&mut self, bytes: &[u8]) {
        self.input.extend(bytes);
        self.write();
    }

    /// Closes stdin once everything is written.
    pub fn close(&mut self) {
        self.is_closing = true;
        self.write();
    }

    pub fn has_read_all(&self) -> bool {
        self.input.is_empty() && ioctl_fionread(&self.unread).unwrap_or(0) == 0
    }

    /// Serves the pipes until `is_done`. What the child has written by the time it exits is read.
    pub fn wait(&mut self, limit: Duration, mut is_done: impl FnMut(&mut Self) -> bool) -> Wait {
        let start = Instant::now();
        let mut has_exited = false;
        let mut is_late = false;
        loop {
            match (is_done(self), has_exited, is_late) {
                (true, ..) => return Wait::Done,
                (_, true, _) => return Wait::Exited,
                (.., true) => return Wait::Late,
                _ => {}
            }
            let elapsed = start.elapsed();
            is_late = elapsed >= limit;
            has_exited = self.has_ended || elapsed > SPIN && self.group.exits_within(Duration::ZERO);
            if elapsed < SPIN {
                std::thread::yield_now();
            } else {
                self.poll((elapsed / 8).min(MAX_TICK));
            }
            self.write();
            self.read();
        }
    }

    fn poll(&self, limit: Duration) {
        let stdin = self.stdin.as_ref().filter(|_| !self.input.is_empty());
        let readers = [&self.stdout, &self.stderr].into_iter().flatten();
        let mut pipes: Vec<_> = readers.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        pipes.extend(stdin.map(|pipe| PollFd::new(pipe, PollFlags::OUT)));
        // An interruption only ends the wait early.
        let _ = poll(&mut pipes, Some(&Timespec::try_from(limit).unwrap_or_default()));
    }

    fn write(&mut self) {
        if let Some(stdin) = self.stdin.as_mut().filter(|_| !self.input.is_empty()) {
            self.written += stdin.write(&self.input[self.written..]).unwrap_or(0);
        }
        if self.written == self.input.len() {
            self.input.clear();
            self.written = 0;
            self.stdin.take_if(|_| self.is_closing);
        }
    }

    pub fn read(&mut self) {
        self.output.drain(..self.taken);
        self.searched -= std::mem::take(&mut self.taken);
        if !self.is_flooded() {
            gulp(&mut self.stdout, &mut self.output);
        }
        gulp(&mut self.stderr, &mut self.log);
        // One byte more shows whether the tail starts with a whole line.
        self.log.drain(..self.log.len().saturating_sub(STDERR_BYTES + 1));
    }

    /// The next whole line that is not blank.
    pub fn line(&mut self) -> Option<&[u8]> {
        while let Some(length) = self.output[self.searched..].iter().position(|&byte| byte == b'\n') {
            let line = self.taken..self.searched + length;
            if line.len() > MAX_ANSWER_BYTES {
                return None;
            }
            self.taken = line.end + 1;
            self.searched = line.end + 1;
            if !trim(&self.output[line.clone()]).is_empty() {
                return Some(trim(&self.output[line]));
            }
        }
        self.searched = self.output.len();
        None
    }

    /// The output that has not been taken.
    pub fn rest(&self) -> &[u8] {
        trim(&self.output[self.taken..])
    }

    pub fn take_rest(&mut self) -> Vec<u8> {
        let rest = self.rest().to_vec();
        self.taken = self.output.len();
        self.searched = self.output.len();
        rest
    }

    pub fn is_flooded(&self) -> bool {
        self.output.len() - self.taken > MAX_ANSWER_BYTES
    }

    pub fn forget_stderr(&mut self) {
        self.log.clear();
    }

    /// The tail of its stderr, as a clause to end a message with.
    pub fn stderr(&self) -> String {
        let log = self.log.trim_ascii_end();
        let tail = match log.iter().position(|&byte| byte == b'\n') {
            Some(end) if self.log.len() > STDERR_BYTES => &log[end..],
            _ => log,
        };
        match String::from_utf8_lossy(tail).trim() {
            "" => String::new(),
            tail => format!("; its stderr: {tail}"),
        }
    }

    pub fn end(&mut self) -> Option<ExitStatus> {
        let status = self.group.end();
        self.has_ended = true;
        self.read();
        status
    }
}

fn gulp(pipe: &mut Option<PipeReader>, into: &mut Vec<u8>) {
    pipe.take_if(|pipe| match pipe.take(GULP_BYTES).read_to_end(into) {
        Ok(count) => (count as u64) < GULP_BYTES,
        Err(error) => error.kind() != ErrorKind::WouldBlock,
    });
}

/// A group is killed when the thread that started it ends, so one that never ends starts them all.
fn spawn(command: Command) -> io::Result<Group> {
    type Order = (Command, mpsc::Sender<io::Result<Group>>);
    static ORDERS: LazyLock<mpsc::Sender<Order>> = LazyLock::new(|| {
        let (sender, orders) = mpsc::channel::<Order>();
        // If the thread does not start, each order fails.
        let _ = std::thread::Builder::new().spawn(move || {
            for (command, reply) in orders {
                let _ = reply.send(Group::spawn(command, |_| Ok(())));
            }
        });
        sender
    });
    let (reply, group) = mpsc::channel();
    let _ = ORDERS.send((command, reply));
    group.recv().map_err(|_| io::Error::other("no thread could be started"))?
}
