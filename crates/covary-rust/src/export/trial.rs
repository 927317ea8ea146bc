//! Compiles statements against the untouched crates and runs them, so that only those that pass are exported.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use covary_core::export::{Statement, Written};
use covary_guard::{Permissions, Policy, Role};
use covary_worker::{Allowance, TestRun};

use super::file::{CargoTests, file};
use crate::cargo::{Failed, Mirror, Texts};

const RUNNER: &str = include_str!("../../export/trial.rs");
/// The compiler reports some errors only once others are gone.
const MAX_BUILDS: usize = 8;
const ALLOWANCE: Allowance = Allowance { cpu_seconds: 60.0, seconds: 120.0 };

/// By the place of a statement, why it is of no use.
type Faults = BTreeMap<usize, String>;

impl CargoTests<'_> {
    /// For each statement, whether it passes. The outer error says why none could be tried.
    pub fn confirm(
        &self,
        statements: &[&Statement],
        scratch: &Path,
        permissions: &Permissions,
    ) -> Written<Vec<Written<()>>> {
        let mut mirror = self.0.workspace.mirror("untouched")?;
        mirror.build(&Texts::new()).map_err(|failed| match failed {
            Failed::Errors(errors) => errors.first().map(|error| error.message.clone()).unwrap_or_default(),
            Failed::Other(why) => why,
        })?;
        let folder = tempfile::tempdir_in(scratch).map_err(|error| error.to_string())?;
        let program = folder.path().join("trial");
        let mut faults = compile(&mirror, statements, &program)?;
        let log = folder.path().join("log");
        let mut open: Vec<usize> =
            (0..statements.len()).rev().filter(|place| !faults.contains_key(place)).collect();
        while let Some(first) = open.last() {
            let mut command = Command::new(&program);
            command.arg(first.to_string()).arg(&log).current_dir(folder.path());
            let _ = std::fs::remove_file(&log);
            TestRun::run(command, Policy::new(Role::Test, permissions, folder.path()), ALLOWANCE)
                .map_err(|error| error.to_string())?;
            for line in std::fs::read_to_string(&log).map_err(|_| "the tests did not start")?.lines() {
                faults.extend(
                    open.pop().zip(line.split_once(' ').map(|(_, why)| format!("it fails as a test: {why}"))),
                );
            }
            faults.extend(open.pop().map(|place| (place, "as a test, it ends its process or hangs".into())));
        }
        Ok((0..statements.len()).map(|place| faults.remove(&place).map_or(Ok(()), Err)).collect())
    }
}

fn compile(mirror: &Mirror, statements: &[&Statement], program: &Path) -> Written<Faults> {
    let mut faults = Faults::new();
    let needs = statements.iter().flat_map(|own| &own.needs).map(String::as_str).collect();
    for _ in 0..MAX_BUILDS {
        let open = || statements.iter().enumerate().filter(|(place, _)| !faults.contains_key(place));
        let functions: String = open()
            .map(|(place, own)| format!("fn case_{place}() {{ {}{} }}\n", own.proviso, own.text))
            .collect();
        let table: String = open().map(|(place, _)| format!("({place}, case_{place}), ")).collect();
        let text = file(&needs, &format!("{functions}fn main() {{ run(&[{table}]) }}\n{RUNNER}"));
        let Some(errors) = mirror.link_test(&text, program)? else { return Ok(faults) };
        let lines: Vec<&str> = text.lines().collect();
        let before = faults.len();
        let blamed = |error: &str| {
            let (line, rest) = error.split_once("main.rs:")?.1.split_once(':')?;
            let place = lines
                .get(line.parse::<usize>().ok()?.checked_sub(1)?)?
                .strip_prefix("fn case_")?
                .split('(')
                .next()?;
            let why = rest.split_once("error")?.1.split_once(": ")?.1;
            Some((place.parse::<usize>().ok()?, format!("it does not compile as a test: {why}")))
        };
        faults.extend(errors.lines().rev().filter_map(blamed));
        if faults.len() == before {
            return Err(errors.lines().find(|line| line.contains("error")).unwrap_or_default().into());
        }
    }
    Err(format!("the tests still had errors after {MAX_BUILDS} builds"))
}
