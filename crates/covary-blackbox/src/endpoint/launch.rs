//! How a command or a function is started, how it is spoken to, and how its faults are told.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::time::Duration;

use covary_core::value::{Outcome, Value};
use covary_files::json;

use super::answer::{TOO_LARGE, Verdict, excerpt, raised};
use super::process::Process;
use super::write_request;

const SHIM: &str = include_str!("../../shim/function.py");
const START_UP: Duration = Duration::from_secs(20);

pub struct Launch {
    program: PathBuf,
    args: Vec<OsString>,
    folder: PathBuf,
    pub is_function: bool,
    pub timeout: Duration,
    /// How long the first process took to answer or to fail, or zero if it stalled.
    first_took: OnceLock<Duration>,
}

impl Launch {
    pub fn command(words: Vec<String>, folder: PathBuf, timeout: Duration) -> Self {
        let mut words = words.into_iter().map(OsString::from);
        let program = words.next().unwrap_or_default().into();
        Self {
            program,
            args: words.collect(),
            folder,
            is_function: false,
            timeout,
            first_took: OnceLock::new(),
        }
    }

    pub fn function(path: String, python: PathBuf, folder: PathBuf, timeout: Duration) -> Self {
        let args = vec!["-B".into(), "-c".into(), SHIM.into(), path.into()];
        Self { program: python, args, folder, is_function: true, timeout, first_took: OnceLock::new() }
    }

    pub fn start(&self) -> Result<Process, Verdict> {
        let fail = |why| Verdict::Hopeless(format!("cannot start `{}`: {why}", self.program.display()));
        let folder = std::path::absolute(Path::new(".").join(&self.folder)).ok().filter(|path| path.is_dir());
        let folder = folder.ok_or_else(|| fail(format!("there is no folder {}", self.folder.display())))?;
        let is_path = self.program.components().count() > 1;
        let mut command =
            Command::new(if is_path { folder.join(&self.program) } else { self.program.clone() });
        command.args(&self.args).current_dir(folder);
        command.env("PYTHONUNBUFFERED", "1").env("PYTHONDONTWRITEBYTECODE", "1");
        if std::env::var_os("PYTHONIOENCODING").is_none() {
            command.env("PYTHONIOENCODING", "utf-8");
        }
        Process::start(command).map_err(|error| fail(error.to_string()))
    }

    /// The time for the first answer of a process.
    pub fn first_timeout(&self) -> Duration {
        let most = self.timeout.max(START_UP);
        self.timeout + self.first_took.get().map_or(most, |&took| most.min(2 * took))
    }

    pub fn note_start_up(&self, took: Duration, has_stalled: bool) {
        self.first_took.get_or_init(|| if has_stalled { Duration::ZERO } else { took });
    }

    pub fn write(&self, args: &[Value], out: &mut Vec<u8>) {
        if self.is_function {
            json::write(&Value::list(args.iter().cloned()), out);
        } else {
            write_request(args, out);
        }
        out.push(b'\n');
    }

    /// The error says why the text is garbage.
    pub fn read(&self, text: &[u8]) -> Result<Verdict, String> {
        let value = json::parse(text).map_err(|invalid| invalid.why)?;
        if !self.is_function {
            return Ok(Verdict::Answered(Outcome::Returned(value)));
        }
        let parts = if let Value::Seq(_, parts) = &value { &**parts } else { &[] };
        match (parts.first().and_then(Value::as_str), parts) {
            (Some("returned"), [_, result]) => Ok(Verdict::Answered(Outcome::Returned(result.clone()))),
            (Some("raised"), [_, Value::Str(message), classes @ ..]) => {
                let classes: Vec<_> = classes.iter().filter_map(Value::as_str).collect();
                Ok(Verdict::Answered(raised(&classes, message.to_string())))
            }
            (Some("unavailable"), [_, Value::Str(why)]) => Ok(Verdict::Hopeless(why.to_string())),
            _ => Err("it is not from the function".into()),
        }
    }

    /// Advice on the protocol is of no use to a function, whose shim speaks it.
    fn advice(&self, advice: &str) -> String {
        if self.is_function || advice.is_empty() { String::new() } else { format!("; {advice}") }
    }

    pub fn garbage(&self, process: &Process, why: &str, printed: &[u8], advice: &str) -> Verdict {
        let printed = excerpt(printed);
        let advice = self.advice(advice);
        let stderr = process.stderr();
        Verdict::garbage(format!("{why}: `{printed}`{advice}{stderr}"))
    }

    pub fn flood(&self, process: &mut Process) -> Verdict {
        process.end();
        self.garbage(process, TOO_LARGE, process.rest(), "")
    }

    pub fn stall(&self, process: &mut Process, limit: Duration, advice: &str) -> Verdict {
        process.end();
        Verdict::stall(limit, &self.aftermath(process, advice))
    }

    pub fn death(&self, process: &Process, status: Option<ExitStatus>, advice: &str) -> Verdict {
        let how = match status.map(|status| (status.code(), status.signal())) {
            Some((Some(0), _)) => "ended with exit code 0 and no answer".into(),
            Some((Some(code), _)) => format!("ended with exit code {code}"),
            Some((_, Some(signal))) => format!("ended with signal {signal}"),
            _ => "ended".into(),
        };
        Verdict::Broken(Outcome::Died(format!("{how}{}", self.aftermath(process, advice)).into()))
    }

    fn aftermath(&self, process: &Process, advice: &str) -> String {
        let printed = match process.rest() {
            [] => String::new(),
            rest => format!(", having printed `{}`", excerpt(rest)),
        };
        format!("{printed}{}{}", self.advice(advice), process.stderr())
    }
}
