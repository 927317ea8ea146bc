//! What a guard has seen some code do.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

const EXPLANATION: &str = "Covary's guard did not let it";

/// Something that the code would have done without the guard.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Refusal {
    /// To a server, as `--allow-network` names it.
    Connect(String),
    Write(PathBuf),
    LookUpHost,
    Signal,
    StartProgram,
    /// A system call whose arguments the guard could not see.
    Unseen,
    Read(PathBuf),
}

impl Refusal {
    /// Many programs look for optional settings in the home folder, and do as well without them.
    pub fn is_minor(&self) -> bool {
        matches!(self, Self::Read(_))
    }

    /// Whether a failure with this message may have come of it. Settings in the home folder are seldom missed.
    pub fn may_explain(&self, message: &str) -> bool {
        let Self::Read(path) = self else { return true };
        let is_at_home = std::env::home_dir().is_some_and(|home| {
            path.strip_prefix(home).is_ok_and(|rest| rest.to_string_lossy().starts_with('.'))
        });
        !is_at_home || message.contains("Permission") || message.contains(&*path.to_string_lossy())
    }

    pub fn writes_in(&self, folder: &Path) -> bool {
        matches!(self, Self::Write(path) if path.starts_with(folder))
    }

    /// The flag that would let tests do it.
    pub fn remedy(&self) -> String {
        match self {
            Self::Connect(server) => format!("--allow-network {server}"),
            Self::Write(path) => {
                format!(
                    "--allow-write {}",
                    path.ancestors().find(|own| own.is_dir()).unwrap_or(path).display()
                )
            }
            Self::LookUpHost => "--allow-network HOST:PORT".into(),
            Self::Read(path) => format!("--allow-read {}", path.display()),
            Self::Signal | Self::StartProgram | Self::Unseen => "--unconfined".into(),
        }
    }
}

/// As it follows "tried to".
impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Connect(server) => write!(out, "connect to {server}"),
            Self::Write(path) => write!(out, "write to {}", path.display()),
            Self::LookUpHost => write!(out, "look up a host's name"),
            Self::Signal => write!(out, "signal a process that it did not start"),
            Self::StartProgram => write!(out, "start a program"),
            Self::Unseen => write!(out, "make a system call that the guard could not inspect"),
            Self::Read(path) => write!(out, "read {}", path.display()),
        }
    }
}

/// A sentence about the gravest of them, with what to do.
pub fn explain(refusals: &BTreeSet<Refusal>) -> Option<String> {
    let refusal = refusals.first()?;
    Some(format!("{EXPLANATION} {refusal} (`{}` would)", refusal.remedy()))
}

/// Whether this text has such a sentence.
pub fn is_explained(text: &str) -> bool {
    text.contains(EXPLANATION)
}

/// Paths in a throw-away copy are given as those of the original.
#[derive(Clone, Debug, Default)]
pub struct Activity {
    pub refusals: BTreeSet<Refusal>,
    /// Files that it opened or ran, or tried to, outside its own folders.
    pub read: BTreeSet<PathBuf>,
    /// Those of them that it opened as folders.
    pub listed: BTreeSet<PathBuf>,
    /// Paths of which it only asked what is there.
    pub looked_up: BTreeSet<PathBuf>,
    /// Whether it started a program, after its own start.
    pub started_program: bool,
    /// Whether it used a real folder or a server that it did not start.
    pub used_shared: bool,
    /// Whether it listened on a port that a second run of it would want too.
    pub used_fixed_port: bool,
    /// Whether nothing was watching, so that any of this may have happened.
    pub is_unwatched: bool,
}

impl Activity {
    pub fn add(&mut self, other: Self) {
        self.refusals.extend(other.refusals);
        self.read.extend(other.read);
        self.listed.extend(other.listed);
        self.looked_up.extend(other.looked_up);
        self.started_program |= other.started_program;
        self.used_shared |= other.used_shared;
        self.used_fixed_port |= other.used_fixed_port;
        self.is_unwatched |= other.is_unwatched;
    }

    /// Whether two runs at once could disturb each other.
    pub fn is_exclusive(&self) -> bool {
        self.used_shared || self.used_fixed_port || self.is_unwatched
    }
}
