//! The files and variables that runs of the tests have used, which their verdicts therefore rest on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use covary_guard::{Activity, Footprint};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::suite::SuiteContext;

/// The interpreter and the C library read variables that start so, where the worker cannot see it.
const ALWAYS_READ: [&str; 8] = ["PYTHON", "PYTEST", "LANG", "LC_", "TZ", "LD_", "SSL_", "SQLITE_"];

#[derive(Default)]
pub struct Usage {
    pub(crate) activity: Activity,
    variables: BTreeSet<String>,
    reads_all_variables: bool,
    /// Those that the project's code listed, where the guard also sees the search for modules and tests.
    folders: BTreeSet<PathBuf>,
}

impl Usage {
    /// Takes what the worker says that the tests use.
    pub(crate) fn note(&mut self, used: &Json, context: &SuiteContext) {
        let Ok((kind, name)) = <(String, String)>::deserialize(used) else { return };
        match kind.as_str() {
            "variable" => _ = self.variables.insert(name),
            "variables" => self.reads_all_variables = true,
            _ => {
                // A scratch copy lies three folders deep: the test worker's, `copy`, and the project's name.
                let within = Path::new(&name).strip_prefix(context.scratch).ok();
                let in_copy = within.filter(|path| path.iter().nth(1).is_some_and(|part| part == "copy"));
                let original =
                    in_copy.map(|path| context.files.folder.iter().chain(path.iter().skip(3)).collect());
                self.folders.insert(original.unwrap_or(name.into()));
            }
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.activity.add(other.activity);
        self.variables.extend(other.variables);
        self.reads_all_variables |= other.reads_all_variables;
        self.folders.extend(other.folders);
    }

    /// The source and the test files are left out, since each verdict knows the functions that it rests on.
    pub fn add_to(mut self, footprint: &mut Footprint, context: &SuiteContext) {
        let files = context.files;
        let is_tracked = |path: &Path| {
            let name = path.strip_prefix(&files.folder).ok().and_then(Path::to_str);
            path.starts_with(context.scratch)
                || path.starts_with(&context.runtime.scratch)
                || name.is_some_and(|name| files.sources.iter().chain(&files.tests).any(|own| own == name))
        };
        // Another program does not say which variables it reads, or why it lists a folder.
        if self.activity.started_program {
            self.activity.listed.extend(self.folders);
        } else {
            self.activity.listed = self.folders;
        }
        footprint.add_activity(&self.activity, is_tracked);
        let all = (self.reads_all_variables || self.activity.started_program).then_some("");
        ALWAYS_READ.into_iter().chain(all).for_each(|prefix| footprint.add_variables(prefix));
        self.variables.iter().for_each(|name| footprint.add_variable(name));
    }
}
