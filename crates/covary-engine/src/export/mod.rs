//! Writes the saved relations as the language's own tests.

mod choice;
mod writer;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use covary_core::document::export::{Export, ExportedRelation};
use covary_core::document::{RelationEntry, RelationStatus};
use covary_core::export::{HEADER, Test, test_name};
use covary_core::names::last_part;
use covary_files::write_atomically;
use covary_language::{Error, Event, Exit, Section};

use self::choice::{Choice, choose};
use self::writer::Writer;
use crate::adequacy::assess;
use crate::project::Project;
use crate::relations::Saved;
use crate::session::Session;
use crate::trials::Checker;

pub fn export(project: &Project, saved: &Saved) -> Result<(), Error> {
    let out = &project.options.export_to;
    let unwritable =
        |path: &Path, error| Error::usage(format!("cannot write `{}`: {error}", path.display()), None);
    let folder = std::fs::create_dir_all(out)
        .and_then(|()| out.canonicalize())
        .map_err(|error| unwritable(out, error))?;
    let session = Session::start(project)?;
    let no_tests = || Error::because(format!("Covary writes no tests for a {}", project.standing.noun));
    let exporter = project.program.exporter(&folder).ok_or_else(no_tests)?;
    let checker = Checker::new(&session);
    let assessment = assess(&checker, saved)?;
    let mut choice = choose(&session, saved, &assessment, &Writer(&*exporter))
        .map_err(|error| error.behind("the tests could not be tried"))?;
    let mut names = BTreeSet::new();
    let (entries, tests): (Vec<_>, Vec<_>) =
        assessment.relations.iter().map(|entry| test(entry, &mut choice, &mut names)).unzip();
    let tests: Vec<Test> = tests.into_iter().flatten().collect();
    let files = if tests.is_empty() { vec![] } else { exporter.files(&tests) };
    let files: Vec<(PathBuf, String)> =
        files.into_iter().map(|(name, text)| (out.join(name), text)).collect();
    if let Some((path, _)) = files.iter().find(|(path, _)| is_foreign(path)) {
        let help = "move it, or name another folder with --out".to_owned();
        return Err(Error::usage(
            format!("`{}` was not written by `covary export`, so it is not replaced", path.display()),
            Some(help),
        ));
    }
    for (path, text) in &files {
        write_atomically(path, |file| file.write_all(text.as_bytes()))
            .map_err(|error| unwritable(path, error))?;
    }
    project.events.result(Section::Export(Export {
        files: files.iter().map(|(path, _)| path.to_string_lossy().into_owned()).collect(),
        relations: entries,
        detected: choice.detected.into_iter().collect(),
    }));
    if assessment.relations.iter().any(|entry| entry.status == RelationStatus::Violated) {
        project.events.send(Event::Verdict(Exit::Violated));
    } else if tests.is_empty() {
        return Err(Error::inconclusive("no relation could be written as a test", None));
    }
    Ok(())
}

fn is_foreign(path: &Path) -> bool {
    let is_own = |bytes: Vec<u8>| {
        String::from_utf8_lossy(&bytes).lines().next().is_some_and(|line| line.contains(HEADER))
    };
    path.exists() && !std::fs::read(path).is_ok_and(is_own)
}

fn test(
    entry: &RelationEntry,
    choice: &mut Choice,
    names: &mut BTreeSet<String>,
) -> (ExportedRelation, Option<Test>) {
    let claim = &entry.claim;
    let statements = choice.statements.remove(&claim.id).unwrap_or_default();
    let reason = statements.is_empty().then(|| match entry.status {
        RelationStatus::Violated => "it is violated; `covary check` shows how".into(),
        RelationStatus::Known => "it is known to be violated".into(),
        RelationStatus::Undetermined => "it is undetermined; `covary check` says why".into(),
        RelationStatus::Held if claim.rate.is_some() => {
            "it is judged by a rate, which single cases cannot show".into()
        }
        RelationStatus::Held => {
            choice.reasons.remove(&claim.id).unwrap_or("no input could be drawn for it".into())
        }
    });
    let test = reason.is_none().then(|| {
        let lets = claim
            .lets
            .iter()
            .map(|(name, text)| format!("let {name} = {}", text.as_str().unwrap_or_default()));
        let when = claim.when.iter().map(|when| format!("when {when}"));
        let remarks: Vec<String> =
            [format!("{} ({})", claim.law, claim.id)].into_iter().chain(lets).chain(when).collect();
        let owner = claim
            .target
            .rsplit('.')
            .nth(1)
            .filter(|owner| owner.starts_with(char::is_uppercase))
            .unwrap_or_default();
        let name = test_name(&format!("{owner} {}", last_part(&claim.target)), &claim.name, names);
        Test::new(name, &claim.target, &remarks, statements)
    });
    let exported = ExportedRelation {
        id: claim.id.clone(),
        name: claim.name.clone(),
        target: claim.target.clone(),
        test: test.as_ref().map(|test| test.name.clone()),
        groups: test.as_ref().map_or(0, |test| test.statements.len()),
        reason,
    };
    (exported, test)
}
