//! Covary's side of the file through which it steers woven code. `runtime/hooks.rs` lays it out.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

const NONE: u32 = u32::MAX;
const STEPS_AT: usize = 8;
const UNITS_AT: usize = 32;
const UNITS: usize = 1 << 17;
const SITES: usize = 1 << 20;

/// Where a program finds the flags open, if it was started without its parent's variables.
const DESCRIPTOR: i32 = 917;

pub struct MutantFlags {
    file: File,
    path: PathBuf,
}

#[derive(Clone, Copy, Default)]
pub struct Switches {
    pub mutant: Option<u32>,
    pub canary: Option<u32>,
    pub limit: Option<u64>,
}

impl MutantFlags {
    pub fn new(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).create_new(true).open(path)?;
        Ok(Self { file, path: path.into() })
    }

    /// Lets the command and its descendants find it.
    pub fn hand_to(&self, command: &mut Command) {
        let file = self.file.as_raw_fd();
        // Where the limit on open files is lower, the variable alone has to do.
        let keep_open = move || {
            // SAFETY: this is a system call, and it replaces a descriptor only in the child.
            unsafe { libc::dup2(file, DESCRIPTOR) };
            Ok(())
        };
        // SAFETY: the closure only makes a system call, which is allowed between fork and exec.
        unsafe { command.env("COVARY_FLAGS", &self.path).pre_exec(keep_open) };
    }

    /// Clears it too.
    pub fn set(&self, switches: Switches) -> io::Result<()> {
        self.file.set_len(0)?;
        self.file.set_len((UNITS_AT + UNITS + SITES) as u64)?;
        let numbers = [switches.mutant, switches.canary].map(|number| number.unwrap_or(NONE).to_ne_bytes());
        let counts = [0, switches.limit.unwrap_or(u64::MAX)].map(u64::to_ne_bytes);
        self.file.write_all_at(&[numbers.concat(), counts.concat()].concat(), 0)
    }

    pub fn steps(&self) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.file.read_exact_at(&mut bytes, STEPS_AT as u64).map(|()| u64::from_ne_bytes(bytes))
    }

    /// Those of the first `count` that were entered.
    pub fn units(&self, count: usize) -> io::Result<Vec<usize>> {
        self.marked(UNITS_AT, UNITS, count)
    }

    pub fn sites(&self, count: usize) -> io::Result<Vec<usize>> {
        self.marked(UNITS_AT + UNITS, SITES, count)
    }

    fn marked(&self, start: usize, size: usize, count: usize) -> io::Result<Vec<usize>> {
        let mut marks = vec![0; count.min(size)];
        self.file.read_exact_at(&mut marks, start as u64)?;
        Ok((0..count).filter(|place| marks[place % size] != 0).collect())
    }
}
