//! Running cargo and rustc, and the files that go with that.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use covary_guard::{Group, Policy, Refusal, explain};

pub const INSTALL: &str = "install Rust 1.85 or later, with cargo, from https://rustup.rs";

pub struct Output {
    pub is_success: bool,
    pub out: String,
    pub err: String,
    /// What the guard stopped, as a sentence.
    pub hindrance: Option<String>,
}

impl Output {
    /// What it complained of, without its reports of progress.
    pub fn reason(&self) -> String {
        let lines = || self.err.lines().filter(|line| !line.trim().is_empty());
        let first = lines().position(|line| line.starts_with("error")).unwrap_or(0);
        let reason = lines().skip(first).take(20).collect::<Vec<_>>().join("\n");
        let reason = if reason.is_empty() {
            "it failed and gave no reason".into()
        } else {
            reason.replacen("error: ", "", 1)
        };
        self.hindrance.iter().fold(reason, |reason, cause| format!("{cause}: {reason}"))
    }

    pub fn checked(self) -> Result<String, String> {
        if self.is_success { Ok(self.out) } else { Err(self.reason()) }
    }
}

/// Only for a command that runs none of the project's code, nor any of its dependencies'.
pub fn run_unguarded(command: Command) -> Result<Output, String> {
    run_into(command, None, tempfile::tempfile().map_err(at(&std::env::temp_dir()))?)
}

pub fn run(command: Command, policy: Policy) -> Result<Output, String> {
    run_into(command, Some(policy), tempfile::tempfile().map_err(at(&std::env::temp_dir()))?)
}

/// Its standard output goes to `out`.
pub fn run_into(mut command: Command, policy: Option<Policy>, out: File) -> Result<Output, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let text = |mut file: File| -> io::Result<String> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    let attempt = || {
        let err = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(out.try_clone()?).stderr(err.try_clone()?);
        let succeeds = |group: &mut Group| {
            group.exits_within(Duration::MAX);
            group.end().is_some_and(|status| status.success())
        };
        let (is_success, mut refusals) = match policy {
            Some(policy) => {
                let mut process = policy.spawn(command)?;
                (succeeds(&mut process.group), process.take_activity().refusals)
            }
            None => (succeeds(&mut Group::spawn(command, |_| Ok(()))?), Default::default()),
        };
        refusals.retain(|refusal| !refusal.is_minor() && !is_bookkeeping(refusal));
        Ok(Output { is_success, out: text(out)?, err: text(err)?, hindrance: explain(&refusals) })
    };
    attempt().map_err(|error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => format!("cannot find {program}; {INSTALL}"),
        _ => format!("cannot run {program}: {error}"),
    })
}

/// Cargo does without its locks and its record of use, where it cannot write them.
pub fn is_bookkeeping(refusal: &Refusal) -> bool {
    let Refusal::Write(path) = refusal else { return false };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(".package-cache") || name.starts_with(".global-cache") || name == "CACHEDIR.TAG"
}

pub fn at(path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

/// Replaces the file in one step, unless it holds these bytes already.
pub fn write(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let has_mode = path
        .symlink_metadata()
        .is_ok_and(|about| about.is_file() && about.permissions().mode() & 0o777 == mode);
    if has_mode && fs::read(path)? == bytes {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::write(&draft, bytes)?;
    fs::set_permissions(&draft, fs::Permissions::from_mode(mode))?;
    Ok(draft.persist(path)?)
}

pub fn script(path: &Path, text: &str) -> Result<(), String> {
    write(path, text.as_bytes(), 0o755).map_err(at(path))
}

/// Waits until no other process holds it.
pub fn lock(folder: &Path) -> Result<File, String> {
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
    file.and_then(|file| file.lock().map(|()| file)).map_err(at(folder))
}

/// Without `.` and `..`, and with no look at the disk.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = tidy.pop(),
            Component::CurDir => {}
            _ => tidy.push(part),
        }
    }
    tidy
}
