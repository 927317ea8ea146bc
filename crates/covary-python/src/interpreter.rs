//! Finds the Python that the project runs on.

use std::io;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use covary_guard::{Permissions, Policy, Role};
use covary_language::Error;
use serde::Deserialize;

const OLDEST: (u32, u32) = (3, 9);
const PROBE_TIME: Duration = Duration::from_secs(120);
const PROBE: &str = include_str!("../worker/describe.py");

#[derive(Clone, Debug, Deserialize)]
pub struct Interpreter {
    /// The real program, where `python3` may be a script that starts it.
    pub executable: PathBuf,
    pub version: (u32, u32, u32),
    /// Its search path for installed packages.
    path: Vec<PathBuf>,
}

impl Interpreter {
    /// The one asked for, else that of the project's environment, and else `python3`.
    pub fn find(
        asked: Option<&Path>,
        project: &Path,
        permissions: &Permissions,
        scratch: &Path,
    ) -> Result<Self, Error> {
        let environments = crate::environments::candidates(project).into_iter();
        let usual = environments.map(|folder| folder.join("bin/python")).find(|program| program.exists());
        let program = asked.map(Path::to_owned).or(usual).unwrap_or("python3".into());
        // A version manager's choice can depend on the folder.
        let program = if program.components().count() > 1 {
            std::path::absolute(&program).unwrap_or(program)
        } else {
            program
        };
        let shown = program.display();
        let [text, complaint] = probe(&program, project, permissions, scratch).map_err(|error| {
            Error::because(format!(
                "cannot run `{shown}`: {error}. Install Python 3.9 or later, or name one with --python"
            ))
        })?;
        let found: Self =
            text.lines().rev().find_map(|line| serde_json::from_str(line).ok()).ok_or_else(|| {
                Error::because(format!(
                    "`{shown}` did not answer as Python does{}",
                    complaint.lines().last().map(|line| format!(": {line}")).unwrap_or_default()
                ))
            })?;
        let (major, minor, _) = found.version;
        if (major, minor) < OLDEST {
            return Err(Error::because(format!(
                "`{shown}` is Python {major}.{minor}, and Covary needs 3.9 or later; name one with --python"
            )));
        }
        Ok(found)
    }

    /// Changes when the interpreter does, or a package is installed or removed.
    pub fn fingerprint(&self) -> String {
        let installed = self
            .path
            .iter()
            .filter(|folder| folder.ends_with("site-packages") || folder.ends_with("dist-packages"));
        let changed: Vec<_> =
            installed.map(|folder| folder.metadata().and_then(|about| about.modified()).ok()).collect();
        format!("{:?} {:?} {changed:?}", self.executable, self.version)
    }
}

/// What it prints on each stream. It is guarded, since Python runs hooks from its packages and its path as it starts.
fn probe(
    program: &Path,
    project: &Path,
    permissions: &Permissions,
    scratch: &Path,
) -> io::Result<[String; 2]> {
    let [out, err] = [tempfile::tempfile_in(scratch)?, tempfile::tempfile_in(scratch)?];
    let mut command = Command::new(program);
    command.args(["-B", "-c", PROBE]).current_dir(project).env("TMPDIR", scratch);
    command.stdin(Stdio::null()).stdout(out.try_clone()?).stderr(err.try_clone()?);
    let mut policy = Policy::new(Role::Test, permissions, scratch);
    // A version manager finds its interpreters in the real home folder.
    policy.home = None;
    policy.spawn(command)?.group.exits_within(PROBE_TIME);
    let text = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
        io::Result::Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok([text(out)?, text(err)?])
}
