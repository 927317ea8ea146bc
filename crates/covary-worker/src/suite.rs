//! A process that runs a project's own tests.

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use covary_guard::{Activity, Guarded, Permissions, Policy, Role};
use serde_json::Value as Json;
use tempfile::TempDir;

/// It may have to copy the project first.
const START_TIME: Duration = Duration::from_secs(600);

pub struct SuiteProcess {
    process: Guarded,
    channel: BufReader<UnixStream>,
    _folder: TempDir,
}

impl SuiteProcess {
    /// It starts in a new folder within `scratch`, which is the first of the policy's own.
    pub fn start(
        mut command: Command,
        scratch: &Path,
        permissions: &Permissions,
        prepare: impl FnOnce(&mut Command, &mut Policy),
    ) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("").tempdir_in(scratch)?;
        let (ours, theirs) = UnixStream::pair()?;
        let log = folder.path().join("log");
        command
            .current_dir(folder.path())
            .stdin(OwnedFd::from(theirs.try_clone()?))
            .stdout(OwnedFd::from(theirs))
            .stderr(std::fs::File::create(&log)?);
        let mut policy = Policy::new(Role::Test, permissions, folder.path());
        crate::snapshots::freeze(&mut command);
        prepare(&mut command, &mut policy);
        let channel = BufReader::with_capacity(1 << 16, ours);
        let mut process = Self { process: policy.spawn(command)?, channel, _folder: folder };
        let silent = || {
            io::Error::other(
                std::fs::read_to_string(&log)
                    .unwrap_or_default()
                    .lines()
                    .last()
                    .unwrap_or("it gave no reason")
                    .to_owned(),
            )
        };
        while process.receive(START_TIME).ok_or_else(silent)?.get("hello").is_none() {}
        // So far it has run only Covary's own code.
        process.take_activity();
        Ok(process)
    }

    /// What it has done since this was last asked.
    pub fn take_activity(&self) -> Activity {
        self.process.take_activity()
    }

    pub fn send(&mut self, message: &Json) -> bool {
        self.channel.get_mut().write_all(format!("{message}\n").as_bytes()).is_ok()
    }

    /// `None` once the process has ended, or has been silent for too long.
    pub fn receive(&mut self, patience: Duration) -> Option<Json> {
        self.channel.get_ref().set_read_timeout(Some(patience)).ok()?;
        loop {
            let mut line = Vec::new();
            self.channel.read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
            if let Ok(message @ Json::Object(_)) = serde_json::from_slice(&line) {
                return Some(message);
            }
        }
    }

    /// What became of a process that no longer answers, as the end of a sentence.
    pub fn ending(&mut self) -> String {
        let has_ended = self.process.group.exits_within(Duration::from_secs(1));
        match self.process.group.end().filter(|_| has_ended) {
            Some(status) => describe_ending(status.into_raw()),
            None => "did not finish in time".into(),
        }
    }
}

/// A status from `wait`, as the end of a sentence.
pub fn describe_ending(status: i32) -> String {
    let status = ExitStatus::from_raw(status);
    match (status.signal(), status.code()) {
        (Some(libc::SIGSEGV | libc::SIGBUS), _) => "ended its process with a segmentation fault".into(),
        (Some(libc::SIGABRT), _) => "aborted its process".into(),
        (Some(signal), _) => format!("ended its process with signal {signal}"),
        (_, Some(code)) => format!("ended its process with exit code {code}"),
        _ => "ended its process".into(),
    }
}

/// Whether a status from `wait` is that of a process which a timer of its CPU time has ended.
pub fn ran_out_of_cpu(status: i32) -> bool {
    matches!(ExitStatus::from_raw(status).signal(), Some(libc::SIGPROF | libc::SIGVTALRM))
}
