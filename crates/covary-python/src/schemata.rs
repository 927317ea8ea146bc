//! Has the project's interpreter compile the source with all its mutants in it.

use std::collections::BTreeMap;
use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use covary_core::mutation::{Fate, Status};
use covary_worker::{Group, Launch};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::files::Files;
use crate::mutants::Mutants;
use crate::runtime::Runtime;

const BUILD_TIME: Duration = Duration::from_secs(900);

pub struct Schemata {
    /// The mutants that are not in the compiled code, and why.
    pub absent: BTreeMap<usize, Fate>,
    /// Starts a worker whose calls can be made on any mutant.
    pub launch: Launch,
    /// What a worker needs to load the compiled code.
    pub(crate) config: Json,
}

#[derive(Deserialize)]
struct Report {
    built: Vec<usize>,
    unviable: BTreeMap<usize, String>,
    missing: BTreeMap<usize, String>,
}

impl Schemata {
    /// Like `launch`, but with other hashes of texts, and so another order in sets, and on another date.
    pub fn reseeded(&self) -> Launch {
        let mut launch = self.launch.clone();
        launch.env.extend(
            [("PYTHONHASHSEED", "1"), ("TZ", "FAR-23:59")].map(|(name, value)| (name.into(), value.into())),
        );
        launch
    }

    /// None of the project's code runs. Test files are compiled too, so that no run of them has to do that.
    pub fn build(runtime: &Runtime, files: &Files, mutants: &Mutants) -> io::Result<Self> {
        let output = tempfile::Builder::new().prefix("schemata-").tempdir_in(&runtime.scratch)?.keep();
        let tests =
            files.tests.iter().map(|path| json!({"path": path, "source": false, "units": [], "sites": []}));
        let listed: Vec<Json> = mutants.files.iter().cloned().chain(tests).collect();
        let mut command = Command::new(&runtime.interpreter.executable);
        command
            .args(["-I", "-S", "-B"])
            .args(runtime.arguments("build", json!({"files": listed, "output": output.to_string_lossy()}))?)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(output.join("log"))?);
        Group::spawn(command, |_| Ok(()))?.exits_within(BUILD_TIME);
        let report = std::fs::read(output.join("report.json"))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let Report { built, unviable, missing } = report.ok_or_else(|| {
            let log = std::fs::read_to_string(output.join("log")).unwrap_or_default();
            io::Error::other(log.lines().last().unwrap_or("the compiler gave no reason").to_owned())
        })?;
        let compiled = built.iter().filter_map(|file| {
            Some(json!([listed.get(*file)?["path"], output.join(file.to_string()).to_string_lossy()]))
        });
        let inventory = &mutants.inventory;
        let config = json!({"compiled": compiled.collect::<Json>(), "sites": inventory.sites, "units": inventory.units.len()});
        let fates = |found: BTreeMap<usize, String>, status| {
            found.into_iter().map(move |(mutant, why)| (mutant, Fate::because(status, why)))
        };
        Ok(Self {
            absent: fates(unviable, Status::Unviable).chain(fates(missing, Status::Error)).collect(),
            launch: Launch { args: runtime.arguments("serve", config.clone())?, ..runtime.launch.clone() },
            config,
        })
    }
}
