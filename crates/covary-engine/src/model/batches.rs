//! The files of `--batch-in` and `--batch-out`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use covary_core::document::Problem;
use covary_core::names::count;
use covary_files::{TextFile, write_atomically};
use covary_language::Error;
use covary_model::{Dialect, Exchange, batch};

use crate::project::Project;

const MAX_BYTES: u64 = 512 << 20;
const MAX_REPORTED: usize = 5;
/// For each model, the form that its batch service has not refused.
const DIALECTS: &str = "replies/dialects.json";
/// By the id of a request: how often it has failed, and the last cause.
const FAILURES: &str = "replies/failures.json";
const MAX_FAILURES: usize = 3;
/// A result's id stands within this many bytes of the start of its line.
const HEAD_BYTES: u64 = 16 << 10;

fn head(path: &Path) -> Option<String> {
    let mut head = Vec::new();
    std::fs::File::open(Some(path).filter(|path| path.is_file())?)
        .and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head))
        .ok()?;
    Some(String::from_utf8_lossy(&head).into_owned())
}

/// Every sound line is kept, even from a file with faults.
pub fn load(project: &Project, exchange: &mut Exchange) -> Result<(), Error> {
    let options = &project.options.model;
    let holds_other = |path: &&PathBuf| {
        head(path).is_some_and(|head| !head.trim().is_empty() && !batch::holds_requests(&head))
    };
    if let Some(path) = options.batch_out.as_ref().filter(holds_other) {
        return Err(Error::usage(
            format!("--batch-out would overwrite `{}`, which is no batch of requests", path.display()),
            None,
        ));
    }
    let mut dialects: BTreeMap<String, Dialect> = project.store.load(DIALECTS).unwrap_or_default();
    let before = dialects.clone();
    let mut failures: BTreeMap<String, (usize, String)> = project.store.load(FAILURES).unwrap_or_default();
    let mut counted = BTreeSet::new();
    let mut problems = Vec::new();
    for path in &options.batch_in {
        let name = path.to_string_lossy();
        let text = TextFile::read_up_to(path, MAX_BYTES).map_err(|why| vec![Problem::new(&name, why)])?.text;
        if text.trim().is_empty() {
            project.events.warn(format!("`{name}` is empty"));
        }
        let results = batch::read(&text);
        let at = |line: usize, message: String| Problem { line: Some(line), ..Problem::new(&name, message) };
        let more = Some(results.faults.len().saturating_sub(MAX_REPORTED)).filter(|more| *more > 0);
        problems.extend(results.faults.into_iter().take(MAX_REPORTED).map(|(line, why)| at(line, why)));
        problems.extend(
            more.map(|more| Problem::new(&name, format!("it has {}", count(more, "more faulty line")))),
        );
        results.replies.into_iter().for_each(|(id, reply)| exchange.add_reply(id, reply));
        if let Some(first) = results.failed.first() {
            let failed = count(results.failed.len(), "request");
            project
                .events
                .warn(format!("{failed} in `{name}` failed; line {} says: {}", first.line, first.why));
        }
        for failed in &results.failed {
            let model = options.names()[usize::from(batch::is_for_judge(&failed.id))];
            // Each line tells of the form that the whole batch had.
            let asked = before.get(model).copied().unwrap_or_default();
            let dialect = dialects.entry(model.into()).or_default();
            let is_mended = failed.adapt(asked).is_some();
            if *dialect == asked || !failed.is_starved() {
                *dialect = failed.adapt(*dialect).unwrap_or(*dialect);
            }
            let (count, why) = failures.entry(failed.id.clone()).or_default();
            // The results may be those of an earlier batch, whose form has been mended since.
            let is_hopeless = failed.is_lasting() && failed.adapt(Dialect::default()).is_none();
            *count += if is_hopeless {
                MAX_FAILURES
            } else {
                usize::from(!is_mended && counted.insert(failed.id.clone()))
            };
            why.clone_from(&failed.why);
        }
    }
    // Without these, the next batch merely fails as this one did.
    if dialects != before {
        let _ = project.store.save(DIALECTS, &dialects);
    }
    if !failures.is_empty() {
        let _ = project.store.save(FAILURES, &failures);
    }
    for (id, (_, why)) in failures.into_iter().filter(|(_, (count, _))| *count >= MAX_FAILURES) {
        exchange.give_up(id, format!("the batch service will not answer it ({why})"));
    }
    if problems.is_empty() { Ok(()) } else { Err(problems.into()) }
}

/// With nothing pending the file is left empty, which is how a script can tell.
pub fn write(project: &Project, exchange: &Exchange, path: &Path) -> Result<(), Box<Problem>> {
    let dialects: BTreeMap<String, Dialect> = project.store.load(DIALECTS).unwrap_or_default();
    let lines = batch::write(exchange, |model| dialects.get(model).copied().unwrap_or_default());
    let write = |file: &mut std::fs::File| {
        let mut writer = BufWriter::new(file);
        lines.iter().try_for_each(|line| writer.write_all(line.as_bytes())).and_then(|()| writer.flush())
    };
    // A pipe or a device is written to, and not replaced.
    let written = match path.metadata() {
        Ok(about) if !about.is_file() => {
            std::fs::File::options().write(true).open(path).and_then(|mut file| write(&mut file))
        }
        _ => write_atomically(path, write),
    };
    written
        .map_err(|error| Problem::new(&path.to_string_lossy(), format!("cannot write the batch: {error}")))?;
    project.events.note(&match lines.len() {
        0 => format!("no request is pending, so `{}` is empty", path.display()),
        some => format!(
            "wrote {} to `{}`; give their results to --batch-in for the next round",
            count(some, "request"),
            path.display()
        ),
    });
    Ok(())
}
