//! Has rustdoc compile the doctests, and keeps each as a program instead of running it.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use crate::cargo::Mirror;
use crate::cargo::tool::{self, at};
use crate::cargo::tree::remove;

const SCRIPT: &str = include_str!("rustdoc.sh");
/// The first rustdoc that takes a tool to run tests with.
const OLDEST: u32 = 88;

pub struct Doctest {
    /// Relative to the mirror's root.
    pub file: PathBuf,
    /// Such as `doctest 2 of parse`.
    pub title: String,
    /// Or why it does not compile.
    pub kept: Result<Kept, String>,
}

pub struct Kept {
    pub program: PathBuf,
    /// Its number in a program that holds many.
    pub number: Option<String>,
    /// Its package's, in the mirror.
    pub folder: PathBuf,
    pub should_panic: bool,
}

/// `filters` are the user's arguments for libtest.
pub fn doctests(mirror: &Mirror, filters: &[String]) -> Result<Vec<Doctest>, String> {
    let mut targets = mirror.setup.packages.iter().flat_map(|package| &package.targets);
    if !targets
        .any(|target| target.doctest && (target.is_lib() || target.is_rlib() || target.is_proc_macro()))
    {
        return Ok(vec![]);
    } else if mirror.setup.rustc.minor < OLDEST {
        return Err(format!("Covary runs doctests with Rust 1.{OLDEST} or later"));
    }
    let folder = mirror.home.join("doctests");
    remove(&folder).map_err(at(&folder))?;
    ["rustdoc", "keep", "merged"].iter().try_for_each(|name| tool::script(&folder.join(name), SCRIPT))?;
    let log =
        File::options().read(true).append(true).create(true).open(folder.join("log")).map_err(at(&folder))?;
    let mut command = mirror.cargo("test");
    // With one thread, each test's name is printed just before the script adds its note to the same line.
    command.args([
        "--offline",
        "--doc",
        "--no-fail-fast",
        "--",
        "--test-threads=1",
        "--format=pretty",
        "--color=never",
    ]);
    command.args(filters);
    command
        .env("RUSTDOC", folder.join("rustdoc"))
        .env("COVARY_RUSTDOC", std::env::var_os("RUSTDOC").unwrap_or("rustdoc".into()));
    let output = tool::run_into(command, Some(mirror.policy()), log)?;
    if !output.is_success && !output.out.contains("test result:") {
        return Err(output.reason());
    }
    let mut found: Vec<_> = output.out.lines().filter_map(|line| entry(line, &output.out, &folder)).collect();
    found.sort_by_key(|(line, test)| (test.file.clone(), *line));
    let mut counts = BTreeMap::new();
    for (_, test) in &mut found {
        let count = counts
            .entry((test.file.clone(), test.title.clone()))
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let number = if *count > 1 { format!(" {count}") } else { String::new() };
        test.title =
            format!("doctest{number}{}{}", if test.title.is_empty() { "" } else { " of " }, test.title);
    }
    Ok(found.into_iter().map(|(_, test)| test).collect())
}

/// From a line such as `test src/lib.rs - parse (line 4) ... ok`. The title is only the item's name so far.
fn entry(line: &str, log: &str, folder: &Path) -> Option<(usize, Doctest)> {
    let (name, result) = line.strip_prefix("test ")?.split_once(" ... ")?;
    let (place, rest) = name.rsplit_once("(line ")?;
    let (file, item) = place.split_once(" - ")?;
    let (number, mode) = rest.split_once(')')?;
    let kept = match result.split('\t').collect::<Vec<_>>()[..] {
        // The script succeeds, which only a test that should panic takes for a failure.
        [_, "kept", program, number, package, verdict] => Ok(Kept {
            program: folder.join(program),
            number: Some(number.to_owned()).filter(|number| !number.is_empty()),
            folder: package.into(),
            should_panic: verdict.starts_with("FAILED"),
        }),
        ["FAILED"] if !mode.contains("compile") => {
            let report = log.split_once(&format!("---- {name} stdout ----")).map_or("", |(_, report)| report);
            Err(report.lines().find(|line| line.starts_with("error")).unwrap_or("it does not compile").into())
        }
        _ => return None,
    };
    Some((number.parse().ok()?, Doctest { file: file.into(), title: item.trim().into(), kept }))
}
