//! Has the project's interpreter compile the source with all its mutants in it.

use std::collections::BTreeMap;
use std::io;

use covary_core::mutation::{Fate, Status};
use covary_worker::Launch;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::files::Files;
use crate::mutants::Mutants;
use crate::runtime::Runtime;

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
    /// For running the code as it is.
    pub(crate) fn none(runtime: &Runtime) -> Self {
        let config = json!({"compiled": [], "sites": 0, "units": 0});
        Self { absent: BTreeMap::new(), launch: runtime.launch.clone(), config }
    }

    /// Like `launch`, but with other hashes of texts, and so another order in sets, on another date, and with some value
    /// for each of the user's secrets, which calls otherwise find unset.
    pub fn reseeded(&self) -> Launch {
        let mut launch = self.launch.clone();
        launch.env.extend(
            [("PYTHONHASHSEED", "1"), ("TZ", "FAR-23:59")].map(|(name, value)| (name.into(), value.into())),
        );
        launch
            .env
            .extend(covary_guard::secrets::variables().into_iter().map(|name| (name.into(), "0".into())));
        launch
    }

    /// None of the project's code runs. Test files are compiled too, so that no run of them has to do that.
    pub fn build(runtime: &Runtime, files: &Files, mutants: &Mutants) -> io::Result<Self> {
        let tests =
            files.tests.iter().map(|path| json!({"path": path, "source": false, "units": [], "sites": []}));
        let listed: Vec<Json> = mutants.files.iter().cloned().chain(tests).collect();
        let all_files = Vec::from_iter(files.all().filter(|path| path.ends_with(".py")));
        let (output, Report { built, unviable, missing }) =
            runtime.compile("build", json!({"files": listed, "all_files": all_files}))?;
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
