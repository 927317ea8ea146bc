//! Puts the worker's source on disk, and says how to start it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use covary_guard::Group;
use covary_worker::Launch;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::interpreter::Interpreter;

const BUILD_TIME: Duration = Duration::from_secs(900);

macro_rules! embedded {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../worker/", $path)))),*] };
}

const SOURCES: &[(&str, &str)] = &embedded!(
    "main.py",
    "covary_worker/__init__.py",
    "covary_worker/as_code.py",
    "covary_worker/assertion.py",
    "covary_worker/attempt.py",
    "covary_worker/calls.py",
    "covary_worker/channel.py",
    "covary_worker/children.py",
    "covary_worker/clock.py",
    "covary_worker/contexts.py",
    "covary_worker/encode.py",
    "covary_worker/failure.py",
    "covary_worker/fields.py",
    "covary_worker/flags.py",
    "covary_worker/framework.py",
    "covary_worker/grids.py",
    "covary_worker/guard.py",
    "covary_worker/hints.py",
    "covary_worker/job.py",
    "covary_worker/limits.py",
    "covary_worker/mirror.py",
    "covary_worker/naming.py",
    "covary_worker/observation.py",
    "covary_worker/probes.py",
    "covary_worker/project.py",
    "covary_worker/pytest_options.py",
    "covary_worker/rebindable.py",
    "covary_worker/rebinding.py",
    "covary_worker/recipes.py",
    "covary_worker/record.py",
    "covary_worker/schemata.py",
    "covary_worker/serve.py",
    "covary_worker/shortcut.py",
    "covary_worker/signatures.py",
    "covary_worker/sites.py",
    "covary_worker/state.py",
    "covary_worker/stock.py",
    "covary_worker/subprocess_hook.py",
    "covary_worker/switch.py",
    "covary_worker/test_worker.py",
    "covary_worker/watch.py",
    "covary_worker/with_django.py",
    "covary_worker/with_pytest.py",
    "covary_worker/with_unittest.py"
);

/// Numerical libraries start threads unless these are 1, and threads rule out forking.
pub(crate) const SINGLE_THREADED: [&str; 4] =
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS"];

/// Variables that say where an interpreter's packages are.
const INHERITED: [&str; 5] =
    ["PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "VIRTUAL_ENV", "CONDA_PREFIX"];

pub struct Runtime {
    pub interpreter: Interpreter,
    pub launch: Launch,
    pub(crate) folder: PathBuf,
    /// What every mode of the worker is told.
    common: Json,
    pub(crate) scratch: PathBuf,
}

impl Runtime {
    /// Has the worker compile `files` into a new folder, and gives that and its report.
    pub(crate) fn compile<R: DeserializeOwned>(
        &self,
        mode: &str,
        mut config: Json,
    ) -> io::Result<(PathBuf, R)> {
        let output = tempfile::Builder::new().prefix("compiled-").tempdir_in(&self.scratch)?.keep();
        config["output"] = output.to_string_lossy().into();
        let mut command = Command::new(&self.interpreter.executable);
        command
            .args(["-I", "-S", "-B"])
            .args(self.arguments(mode, config)?)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(output.join("log"))?);
        Group::spawn(command, |_| Ok(()))?.exits_within(BUILD_TIME);
        let report = std::fs::read(output.join("report.json"))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let report = report.ok_or_else(|| {
            let log = std::fs::read_to_string(output.join("log")).unwrap_or_default();
            io::Error::other(log.lines().last().unwrap_or("the compiler gave no reason").to_owned())
        })?;
        Ok((output, report))
    }

    /// `scratch` is an empty folder that lasts as long as the runtime.
    pub fn new(interpreter: Interpreter, folder: &Path, common: Json, scratch: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(scratch.join("python/covary_worker"))?;
        SOURCES
            .iter()
            .try_for_each(|(path, text)| std::fs::write(scratch.join("python").join(path), text))?;
        let fixed = [
            ("PYTHONHASHSEED", "0"),
            ("PYTHONDONTWRITEBYTECODE", "1"),
            ("PYTHONUTF8", "1"),
            ("MPLBACKEND", "Agg"),
        ];
        let mut env: Vec<(OsString, OsString)> = fixed
            .into_iter()
            .chain(SINGLE_THREADED.map(|name| (name, "1")))
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
        env.extend(INHERITED.iter().filter_map(|name| Some((name.into(), std::env::var_os(name)?))));
        env.extend(
            std::env::join_paths(user_path())
                .ok()
                .filter(|path| !path.is_empty())
                .map(|path| ("PYTHONPATH".into(), path)),
        );
        let launch = Launch {
            program: interpreter.executable.clone(),
            args: vec![],
            env,
            scratch: scratch.to_owned(),
        };
        let mut runtime =
            Self { interpreter, launch, folder: folder.to_owned(), common, scratch: scratch.to_owned() };
        runtime.launch.args = runtime.arguments("serve", json!({}))?;
        Ok(runtime)
    }

    /// The interpreter's arguments for one of the worker's modes.
    pub(crate) fn arguments(&self, mode: &str, mut config: Json) -> io::Result<Vec<OsString>> {
        config["folder"] = json!(self.folder.to_string_lossy());
        self.common.as_object().into_iter().flatten().for_each(|(key, value)| config[key] = value.clone());
        let (mut output, file) = tempfile::Builder::new().prefix(mode).tempfile_in(&self.scratch)?.keep()?;
        output.write_all(config.to_string().as_bytes())?;
        Ok(vec![self.scratch.join("python/main.py").into(), mode.into(), file.into()])
    }
}

/// The user's `PYTHONPATH`, made to work from another folder.
pub(crate) fn user_path() -> Vec<PathBuf> {
    std::env::var_os("PYTHONPATH")
        .map(|path| {
            std::env::split_paths(&path).filter_map(|entry| std::path::absolute(entry).ok()).collect()
        })
        .unwrap_or_default()
}
