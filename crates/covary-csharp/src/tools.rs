//! Builds the host, and the worker with its stand-in for Unity, from the sources in this binary.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use covary_core::names::short_id;
use covary_guard::Group;
use covary_worker::{Launch, parallel};
use serde_json::Value as Json;

use crate::cache;
use crate::sdk::Sdk;

const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
const COMPILER_OPTIONS: &str = include_str!("../compiler.rsp");
const RUNTIME_CONFIG: &str = r#"{"runtimeOptions": {"rollForward": "LatestMajor",
    "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}}}"#;
const HOST: &str = "Covary.Host";
const RUNTIME: &str = "Covary.Runtime";
const ROSLYN: [&str; 2] = ["Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"];
const TIME_LIMIT: Duration = Duration::from_secs(900);

/// A heap of 1 GiB that is collected every 32 MiB, and no signal to stop threads for that, since a worker may send none.
const WORKER_SETTINGS: [(&str, &str); 3] = [
    ("DOTNET_GCHeapHardLimit", "40000000"),
    ("DOTNET_GCgen0size", "2000000"),
    ("DOTNET_INTERNAL_ThreadSuspendInjection", "0"),
];

pub struct Tools {
    sdk: Sdk,
    folder: PathBuf,
    /// Changes when the SDK or these sources do.
    pub key: String,
}

impl Tools {
    pub fn build(sdk: Sdk, cache: &Path) -> io::Result<Self> {
        let compiler = format!("{:?} {:?}", sdk.roslyn, sdk.roslyn.join("csc.dll").metadata()?.modified()?);
        let key = short_id(
            &SOURCES.iter().map(|(_, text)| *text).chain([COMPILER_OPTIONS, &compiler]).collect::<Vec<_>>(),
        );
        let folder = cache::folder(cache, "tools", &key, |output| {
            let sources = tempfile::Builder::new().prefix("tools.").tempdir_in(cache)?;
            let parts = [(HOST, ["common", "host", "host"]), (RUNTIME, ["common", "unity", "worker"])];
            let compile = |(): &mut (), (name, folders): &(&str, [&str; 3])| {
                compile(&sdk, &sources.path().join(name), folders, &output.join(name))
            };
            parallel(&parts, parts.len(), || (), compile).into_iter().collect::<io::Result<()>>()?;
            ROSLYN
                .iter()
                .try_for_each(|name| std::os::unix::fs::symlink(sdk.roslyn.join(name), output.join(name)))
        })?;
        Ok(Self { sdk, folder, key })
    }

    /// Has the host `scan` or `mutate`, with its results going to `output`.
    pub fn host(&self, mode: &str, mut request: Json, output: &Path) -> io::Result<()> {
        let runtime = self.folder.join(format!("{RUNTIME}.dll"));
        request["references"] =
            self.sdk.references.iter().chain([&runtime]).map(|path| path.to_string_lossy()).collect();
        request["output"] = output.to_string_lossy().into();
        let file = output.join("request.json");
        std::fs::write(&file, request.to_string())?;
        run(
            &self.sdk,
            &[self.folder.join(format!("{HOST}.dll")).into(), mode.into(), file.clone().into()],
            output,
        )?;
        std::fs::remove_file(file)
    }

    /// Compiles C# as old as Unity's against the stand-in, in an empty folder, and gives the library's path.
    pub fn library(&self, source: &str, folder: &Path) -> io::Result<PathBuf> {
        let name = format!("Trial{}.dll", short_id(&[source]));
        std::fs::write(folder.join("Trial.cs"), source)?;
        let mut args: Vec<OsString> =
            vec![self.sdk.roslyn.join("csc.dll").into(), format!("-out:{name}").into()];
        args.extend(
            ["-nologo", "-nostdlib", "-target:library", "-langversion:7.3", "-warn:0", "Trial.cs"]
                .map(OsString::from),
        );
        let runtime = self.folder.join(format!("{RUNTIME}.dll"));
        args.extend(self.sdk.references.iter().chain([&runtime]).map(|path| option("reference", path)));
        run(&self.sdk, &args, folder).map(|()| folder.join(name))
    }

    pub fn worker(&self, args: &[&Path], scratch: &Path) -> Launch {
        Launch {
            program: self.sdk.dotnet.clone(),
            args: [&*self.folder.join(format!("{RUNTIME}.dll"))]
                .iter()
                .chain(args)
                .map(OsString::from)
                .collect(),
            env: Sdk::environment()
                .chain(WORKER_SETTINGS.map(|(name, value)| (name.into(), value.into())))
                .collect(),
            scratch: scratch.to_owned(),
        }
    }
}

/// The compiler splits its options at commas and spaces, unless they are quoted.
fn option(name: &str, path: &Path) -> OsString {
    format!("-{name}:\"{}\"", path.display()).into()
}

/// `output` is the assembly's path without `.dll`.
fn compile(sdk: &Sdk, scratch: &Path, folders: &[&str], output: &Path) -> io::Result<()> {
    let named = |ending: &str| PathBuf::from(format!("{}.{ending}", output.display()));
    let mut args: Vec<OsString> = vec![sdk.roslyn.join("csc.dll").into(), "-target:exe".into()];
    args.extend(COMPILER_OPTIONS.lines().map(OsString::from));
    args.push(option("out", &named("dll")));
    let roslyn = ROSLYN.map(|name| sdk.roslyn.join(name));
    args.extend(sdk.references.iter().chain(&roslyn).map(|path| option("reference", path)));
    std::fs::create_dir_all(scratch)?;
    for (path, text) in
        SOURCES.iter().filter(|(path, _)| folders.iter().any(|folder| path.starts_with(folder)))
    {
        let name = path.replace('/', ".");
        std::fs::write(scratch.join(&name), text)?;
        args.push(name.into());
    }
    run(sdk, &args, scratch)?;
    std::fs::write(named("runtimeconfig.json"), RUNTIME_CONFIG)
}

/// The error is the last line that it printed.
fn run(sdk: &Sdk, args: &[OsString], folder: &Path) -> io::Result<()> {
    let log = tempfile::NamedTempFile::new_in(folder)?;
    let mut command = Command::new(&sdk.dotnet);
    command.args(args).current_dir(folder).envs(Sdk::environment()).stdin(Stdio::null());
    command.stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?);
    let mut group = Group::spawn(command, |_| Ok(()))?;
    if !group.exits_within(TIME_LIMIT) {
        return Err(io::Error::other(format!("the compiler took more than {} s", TIME_LIMIT.as_secs())));
    }
    if group.end().is_some_and(|status| status.success()) {
        return Ok(());
    }
    let said = std::fs::read_to_string(log.path()).unwrap_or_default();
    Err(io::Error::other(said.lines().last().unwrap_or("the compiler gave no reason").to_owned()))
}
