//! A project that has been scanned and compiled.

use std::io;
use std::path::{Path, PathBuf};

use covary_core::adequacy::Probe;
use covary_core::catalog::Catalog;
use covary_core::document::Problem;
use covary_core::names::short_id;
use covary_worker::Launch;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::cache;
use crate::catalog::{Report, Scan};
use crate::files::Files;
use crate::sdk::Sdk;
use crate::tools::Tools;

pub struct Project {
    pub files: Files,
    pub catalog: Catalog,
    pub problems: Vec<Problem>,
    /// The compiled code always has them.
    pub probes: Vec<Probe>,
    /// Changes when the source, its assets, the SDK or Covary's C# does.
    pub fingerprint: String,
    pub(crate) unity: Option<String>,
    pub(crate) features: Vec<String>,
    /// For each target, the places in its file's text where it starts and ends.
    pub(crate) spans: Vec<[usize; 2]>,
    pub(crate) tools: Tools,
    pub(crate) scanned: PathBuf,
    cache: PathBuf,
}

fn report<R: DeserializeOwned>(folder: &Path) -> io::Result<R> {
    Ok(serde_json::from_slice(&std::fs::read(folder.join("report.json"))?)?)
}

fn request(files: &Files, scanned: &Path) -> Json {
    json!({"folder": files.folder.to_string_lossy(), "files": files.all, "named": files.named, "scanned": scanned.to_string_lossy()})
}

impl Project {
    /// `cache` is a folder that may keep compiled code. None of the project's code runs.
    pub fn scan(files: Files, sdk: Sdk, cache: &Path) -> Result<Self, String> {
        let tools = Tools::build(sdk, cache)
            .map_err(|error| format!("Covary's C# host could not be built: {error}"))?;
        let fingerprint = short_id(&[&tools.key, &files.fingerprint()]);
        let (scanned, report) = cache::folder(cache, "scan", &fingerprint, |output| {
            tools.host("scan", request(&files, output), output)
        })
        .and_then(|folder| report::<Report>(&folder).map(|report| (folder, report)))
        .map_err(|error| format!("the C# could not be scanned: {error}"))?;
        let Scan { catalog, problems, probes, unity, features, spans } = report.into();
        let cache = cache.to_owned();
        Ok(Self {
            files,
            catalog,
            problems,
            probes,
            fingerprint,
            unity,
            features,
            spans,
            tools,
            scanned,
            cache,
        })
    }

    /// `scratch` is an empty folder that lasts as long as the workers do.
    pub fn launch(&self, scratch: &Path) -> Launch {
        self.tools.worker(&[&self.scanned, &self.scanned], scratch)
    }

    /// All the mutants there are, and the folder of the code that holds them.
    pub(crate) fn mutated<R: DeserializeOwned>(&self) -> Result<(PathBuf, R), String> {
        let mutate = |output: &Path| self.tools.host("mutate", request(&self.files, &self.scanned), output);
        cache::folder(&self.cache, "mutants", &self.fingerprint, mutate)
            .and_then(|folder| report(&folder).map(|report| (folder, report)))
            .map_err(|error| error.to_string())
    }
}
