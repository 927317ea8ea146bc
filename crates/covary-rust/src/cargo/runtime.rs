//! The project's compiler, and the runtime that it compiles.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use covary_core::names::short_id;

use super::tool::{self, INSTALL, at};

const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/runtime.rs"));
const OLDEST: u32 = 85;

#[derive(Clone)]
pub struct Rustc {
    program: OsString,
    /// Where it is started, which is how rustup picks it.
    folder: PathBuf,
    pub version: String,
    /// The 85 of 1.85.
    pub minor: u32,
    pub host: String,
    /// The user's own.
    pub flags: Vec<String>,
}

impl Rustc {
    pub fn new(program: OsString, folder: &Path) -> Result<Self, String> {
        let mut command = Command::new(&program);
        command.arg("-vV").current_dir(folder);
        let version = tool::run_unguarded(command)?.checked()?;
        let field =
            |name| version.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default().to_owned();
        let release = field("release: ");
        let host = field("host: ");
        let minor = release.split('.').nth(1).and_then(|minor| minor.parse().ok()).unwrap_or(0);
        if minor < OLDEST {
            return Err(format!("this project's rustc is {release}, which is too old; {INSTALL}"));
        }
        Ok(Self { program, folder: folder.into(), version, minor, host, flags: vec![] })
    }

    /// From the call by which cargo asks the compiler about the target, which alone shows the flags that it settled on.
    pub fn called_by(self, call: &str) -> Result<Self, String> {
        let mut words = call.split_terminator('\0');
        let mut rustc = match words.next() {
            Some(program) if *program != *self.program => Self::new(program.into(), &self.folder)?,
            _ => self,
        };
        while let Some(word) = words.next() {
            match word {
                "--crate-name" | "--crate-type" | "--target" => _ = words.next(),
                "-" | "-Wwarnings" => {}
                _ if word.starts_with("--print=") => {}
                _ => rustc.flags.push(word.into()),
            }
        }
        Ok(rustc)
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.folder);
        command
    }

    /// The runtime's library, whose name changes with its source and with the compiler.
    pub fn runtime(&self, cache: &Path) -> Result<PathBuf, String> {
        let sources = SOURCES.iter().flat_map(|(name, text)| [*name, *text]);
        let key = short_id(&sources.chain([self.version.as_str()]).collect::<Vec<_>>());
        let folder = cache.join("runtime").join(&key);
        let name = format!("lib__covary-{key}.rlib");
        let _lock = tool::lock(&folder)?;
        let library = folder.join(&name);
        let draft = folder.join("src").join(&name);
        if !library.exists() {
            for (name, text) in SOURCES {
                tool::write(&folder.join("src").join(name), text.as_bytes(), 0o644).map_err(at(&folder))?;
            }
            let mut command = self.command();
            command.args([
                "--edition=2024",
                "--crate-type=rlib",
                "--crate-name=__covary",
                "--cap-lints=allow",
            ]);
            command.args(["-Copt-level=2", "-Cembed-bitcode=no", "-Clto=off", &format!("-Cmetadata={key}")]);
            command.arg(folder.join("src/lib.rs")).arg("-o").arg(&draft);
            tool::run_unguarded(command)?
                .checked()
                .map_err(|why| format!("cannot compile Covary's runtime: {why}"))?;
            std::fs::rename(&draft, &library).map_err(at(&library))?;
        }
        Ok(library)
    }
}
