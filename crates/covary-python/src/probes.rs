//! Has the project's interpreter compile the source with a probe at each statement and branch outcome.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use covary_core::adequacy::Probe;
use covary_core::catalog::Catalog;
use covary_core::document::Problem;
use covary_language::Probes;
use covary_worker::Launch;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::runtime::Runtime;

#[derive(Deserialize)]
struct Report {
    /// A file's number, a function in it, a line, its text, and for a branch the outcome.
    probes: Vec<(usize, String, u32, String, Option<String>)>,
    failed: BTreeMap<usize, String>,
}

pub fn build(runtime: &Runtime, catalog: &Catalog) -> io::Result<Probes> {
    let modules: Vec<_> = catalog
        .modules
        .iter()
        .filter(|(_, module)| !module.file.is_empty() && module.error.is_none())
        .collect();
    let files: Vec<&str> = modules.iter().map(|(_, module)| module.file.as_str()).collect();
    let (output, report) = runtime.compile::<Report>("probe", json!({ "files": files }))?;
    // By name, a setter belongs to its property, and a definition to the one that replaces it.
    let target = |file: usize, function: &str| {
        let path = format!("{}.{function}", modules.get(file)?.0);
        catalog.function(path.strip_suffix(".__init__").or(path.strip_suffix(".__new__")).unwrap_or(&path))
    };
    let probe = |(file, function, line, text, outcome): (usize, String, u32, String, Option<String>)| Probe {
        target: target(file, &function),
        line,
        text,
        outcome,
    };
    let built = files.iter().enumerate().filter(|(number, _)| !report.failed.contains_key(number));
    let compiled: Json = built
        .map(|(number, file)| json!([file, output.join(number.to_string()).to_string_lossy()]))
        .collect();
    let problem = |(file, why): (&usize, &String)| {
        let message =
            format!("its statements and branches are not counted, because it does not compile: {why}");
        Some(Problem { fatal: false, ..Problem::new(files.get(*file)?, message) })
    };
    Ok(Probes {
        problems: report.failed.iter().filter_map(problem).collect(),
        probes: report.probes.into_iter().map(probe).collect(),
        build: Arc::new(Launch {
            args: runtime.arguments("serve", json!({ "probed": compiled }))?,
            ..runtime.launch.clone()
        }),
    })
}
