//! Merges saved results, and renders them.

use std::borrow::Cow;
use std::io::Write;
use std::path::{Path, PathBuf};

use covary_core::adequacy::Study;
use covary_core::document::Document;
use covary_core::names::count;
use covary_engine::{
    EarlierResult, apply_gates, language_of, learn_secrets, locate, on_mutants, results, withhold_doubted,
};
use covary_files::decode::{UTF_8, decode};
use covary_files::{SETTINGS_FILE, STORE_FOLDER, Store, write_atomically};
use covary_guard::{PrivateFiles, secrets};
use covary_language::{Error, Events, Exit, Strictness};
use covary_report::{SourceFile, Sources};

use crate::cli::{Format, Reporting};
use crate::languages::{self, PROJECT_FILES};
use crate::output::{annotate, print, print_json, repository_prefix, width};
use crate::terminal::{self, Terminal, note, warn};

const PAGE: &str = "report.html";
const MAX_SOURCE_BYTES: u64 = 4 << 20;

/// A result may come from anywhere, so only the source files of the project are read for it.
fn sources(document: &Document, folder: &Path) -> Sources {
    let private = PrivateFiles::new(folder);
    let languages = languages::all();
    let read = |name: &str| {
        let path = folder.join(name).canonicalize().ok();
        let path = path.filter(|path| path.starts_with(folder) && !private.has(path))?;
        let language = language_of(&path, &languages)?;
        path.metadata().ok().filter(|about| about.is_file() && about.len() <= MAX_SOURCE_BYTES)?;
        let bytes = std::fs::read(path).ok()?;
        let encoding = language.encoding(&bytes);
        Some(match secrets::hide(&decode(&bytes, encoding).text) {
            Cow::Owned(hidden) => {
                SourceFile { bytes: hidden.into_bytes(), encoding: UTF_8, syntax: language.syntax() }
            }
            Cow::Borrowed(_) => SourceFile { bytes, encoding, syntax: language.syntax() },
        })
    };
    let mut sources = Sources::gather(document, read);
    sources.prefix = repository_prefix(folder);
    sources
}

/// A file that stands for the whole project: its settings, or else its manifest, or else any.
fn project_file(folder: &Path) -> String {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut others: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    others.retain(|name| !name.starts_with('.'));
    others.sort();
    let mut names = [SETTINGS_FILE].into_iter().chain(PROJECT_FILES).map(String::from).chain(others);
    names.find(|name| folder.join(name).is_file()).unwrap_or(SETTINGS_FILE.into())
}

fn title(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// For `run`. It gives the page's full path.
pub fn write_page(document: &Document, folder: &Path) -> Option<PathBuf> {
    let page = covary_report::html(document, &sources(document, folder), &title(folder));
    let saved = Store::new(folder).save_text(PAGE, &page);
    saved
        .map(|path| folder.join(path))
        .map_err(|error| warn(format!("the HTML report was not written: {error}")))
        .ok()
}

/// It adds their paths to the study.
pub fn write_plots(study: &mut Study, store: &Store) {
    for (name, svg) in covary_report::plots(study) {
        match store.save_text(&format!("study/{name}"), &svg) {
            Ok(path) => study.plots.push(path),
            Err(error) => warn(format!("the plot {name} was not saved: {error}")),
        }
    }
}

/// The one that was named, or else the one whose `.covary/` holds the first result, or else the current folder.
fn project(options: &Reporting) -> Result<PathBuf, Error> {
    let first = options.results.first().and_then(|path| path.canonicalize().ok());
    let home = first
        .as_deref()
        .and_then(|path| path.ancestors().find(|folder| folder.ends_with(STORE_FOLDER))?.parent());
    Ok(locate(options.project.as_deref().or(home).unwrap_or(Path::new(".")), &languages::all())?.0)
}

pub fn report(mut options: Reporting) -> Result<Exit, Error> {
    if let [folder] = &options.results[..]
        && folder.is_dir()
    {
        options.project = options.results.pop();
    }
    let folder = project(&options)?;
    let baseline = options.baseline.as_deref().map(EarlierResult::read).transpose()?;
    learn_secrets(&PrivateFiles::new(&folder).into(), &Store::new(&folder));
    let store = Store::new(&folder);
    let mut exit = Exit::Done;
    let mut untried = Default::default();
    let mut wholes = vec![];
    // Only a result that no command has given its verdict on can fail this one.
    let mut is_new = false;
    for (mut document, internal) in results::read_all(&options.results)? {
        if let Some(own) = internal {
            let strictness = Strictness {
                fail_on_undetermined: own.fail_on_undetermined,
                require_both_kinds: own.require_both_kinds,
            };
            exit = exit.max(Exit::of(own.exit)).max(apply_gates(&mut document, strictness));
            withhold_doubted(&mut document, &folder);
            untried = own.untried;
            is_new = true;

            let new = own.pieces.iter().filter(|piece| piece.relation.is_some()).count();
            if new > 0 {
                note(&format!(
                    "`covary discover --from-shards FILE...` saves {}",
                    count(new, "new relation")
                ));
            }
            // Without it, only `covary explain` loses anything.
            let _ = store.save(&results::name(&document), &document);
        }
        wholes.push(document);
    }
    let mut document = results::without_secrets(match wholes.into_iter().reduce(results::combine) {
        Some(document) => document,
        None => last_results(&folder)?,
    });
    withhold_doubted(&mut document, &folder);
    if baseline.is_some() || options.fail_under.is_some() {
        let lacking =
            || Error::usage("these results hold no mutants to put to a baseline or a threshold", None);
        let (entries, mutation) =
            document.mutants.as_ref().zip(document.mutation.as_mut()).ok_or_else(lacking)?;
        mutation.fail_under = options.fail_under.or(mutation.fail_under);
        if let Some(baseline) = baseline {
            baseline.compare(entries, mutation, &untried, &Events::default().and(Terminal::start()))?;
        }
        exit = exit.max(on_mutants(entries, mutation));
    }
    if is_new {
        document.problems.iter().for_each(terminal::report);
        annotate(&document, &folder);
    }
    let text = render(&document, &options, &folder)?;
    let Some(out) = &options.out else { return Ok(exit.max(print(&text))) };
    let written = std::path::absolute(out)
        .and_then(|out| write_atomically(&out, |file| file.write_all(text.as_bytes())));
    written.map_err(|error| Error::usage(format!("cannot write `{}`: {error}", out.display()), None))?;
    if options.json && options.format.is_some() {
        exit = exit.max(print_json(&document));
    }
    Ok(exit)
}

/// A report that left out a damaged result could look better than the project is.
fn last_results(folder: &Path) -> Result<Document, Error> {
    let latest = results::latest(folder);
    if !latest.damaged.is_empty() {
        return Err(latest.damaged.into());
    }
    // Laws that were only tried are no part of the project.
    latest.documents.into_iter().filter(|own| own.command != "try").rev().reduce(results::overlay).ok_or_else(
        || {
            Error::usage(
                "there is no saved result to report",
                Some("run `covary run` first, or name a result".into()),
            )
        },
    )
}

fn render(document: &Document, options: &Reporting, folder: &Path) -> Result<String, Error> {
    let implied = || match options.out.as_ref()?.extension()?.to_str()? {
        "html" | "htm" => Some(Format::Html),
        "xml" => Some(Format::Junit),
        "sarif" => Some(Format::Sarif),
        "md" => Some(Format::Markdown),
        "json" => Some(Format::Json),
        _ => None,
    };
    let help = || Some("run this in the project's folder, or name that with --project".to_owned());
    Ok(
        match options.format.or(options.json.then_some(Format::Json)).or_else(implied).unwrap_or(Format::Text)
        {
            Format::Text => covary_report::summary(document, &Default::default(), width()),
            Format::Json => serde_json::to_string_pretty(document).unwrap_or_default() + "\n",
            Format::Junit => covary_report::junit(document),
            Format::Markdown => covary_report::markdown(document),
            Format::Sarif => {
                covary_report::sarif(document, &sources(document, folder), &project_file(folder))
            }
            Format::Html => {
                let sources = sources(document, folder);
                if let [first, ..] = &sources.lacking[..] {
                    let files = count(sources.lacking.len(), "file");
                    warn(format!(
                        "the page lacks the source of {files}, which is not here or has changed; the first is {first}"
                    ));
                }
                covary_report::html(document, &sources, &title(folder))
            }
            Format::Stryker if document.mutants.is_none() => {
                return Err(Error::inconclusive(
                    "these results hold no mutants",
                    Some("`covary mutate` makes some"),
                ));
            }
            Format::Stryker => {
                covary_report::stryker(document, &sources(document, folder)).map_err(|file| {
                    Error::usage(
                        format!("this format holds the source, and {file} is not here or has changed"),
                        help(),
                    )
                })?
            }
        },
    )
}
