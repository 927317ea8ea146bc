//! Finds the programs that a command works on: the project's source in one language, and any declared targets.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use covary_core::document::Document;
use covary_core::names::{did_you_mean, identifiers, last_part};
use covary_files::Store;
use covary_guard::{PrivateFiles, secrets};
use covary_language::{Context, Error, InPlay, Language, Presence, Program};

use crate::options::Options;
use crate::patterns::Pattern;
use crate::project::{Project, Standing};
use crate::relations;

/// What a command can work on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Any,
    Source,
    /// The declared targets if the laws to be tried name one, and otherwise the source.
    One,
    /// Every given input of a declared target.
    Records,
}

pub struct Opened {
    pub program: Box<dyn Program>,
    pub standing: Standing,
}

pub fn language_of<'a>(file: &Path, languages: &'a [Box<dyn Language>]) -> Option<&'a dyn Language> {
    let extension = file.extension()?.to_str()?;
    languages.iter().map(Box::as_ref).find(|language| language.extension() == Some(extension))
}

/// The project's folder, and the source file within it if `path` is one.
pub fn locate(path: &Path, languages: &[Box<dyn Language>]) -> Result<(PathBuf, Option<String>), Error> {
    let shown = path.display();
    let full =
        path.canonicalize().map_err(|error| Error::usage(format!("cannot open `{shown}`: {error}"), None))?;
    if full.is_dir() {
        return Ok((full, None));
    }
    let Some(language) = language_of(&full, languages) else {
        let endings = one_of(languages.iter().filter_map(|own| Some(format!(".{}", own.extension()?))));
        return Err(Error::usage(format!("`{shown}` is neither a folder nor a {endings} file"), None));
    };
    let folder = language.project_root(&full);
    let file = full.strip_prefix(&folder).unwrap_or(&full).to_string_lossy().into_owned();
    Ok((folder, Some(file)))
}

fn one_of(words: impl Iterator<Item = String>) -> String {
    let mut words: Vec<String> = words.collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}

/// From now on, the values of the project's private files count as secrets too.
pub fn learn_secrets(private: &Arc<PrivateFiles>, store: &Store) {
    let vocabulary = || serde_json::json!(schemars::schema_for!(Document)).to_string();
    secrets::open_project(private, &store.path("private-files"), vocabulary);
    // A declared target may read these, and no guard sees it.
    let entries = private.project().read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(".env")) {
        secrets::add_file(&entry.path());
    }
}

/// The source comes first. Where targets are declared, it takes part only if there is a sign that it should.
pub fn open(
    context: &Arc<Context>,
    languages: &[Box<dyn Language>],
    options: &Options,
    scope: Scope,
) -> Result<Vec<Opened>, Error> {
    learn_secrets(&context.permissions.private, &context.store);
    let only = &context.settings.only;
    let mut declaring = Vec::new();
    let mut names = BTreeSet::new();
    for language in languages.iter().filter(|language| language.extension().is_none()) {
        if let Presence::Declared(own) = language.detect(context)
            && !own.is_empty()
        {
            declaring.push(language);
            names.extend(own);
        }
    }
    let trying = &options.trying;
    let texts = trying
        .laws
        .iter()
        .chain(trying.text.iter().map(|(_, text)| text).filter(|text| !relations::names_module(text)));
    let tries_declared =
        scope == Scope::One && texts.flat_map(|text| identifiers(text)).any(|word| names.contains(word));
    if context.file.is_some() || scope == Scope::Source || (scope == Scope::One && !tries_declared) {
        declaring.clear();
    }
    if scope == Scope::Records && declaring.is_empty() {
        let help = "declare a [[target]] with `inputs` in covary.toml, and name its folder".to_owned();
        return Err(Error::usage("there is no black box whose records could be augmented", Some(help)));
    }
    if options.shard.is_some() {
        if !declaring.is_empty() && (only.is_empty() || only.iter().any(|pattern| names.contains(pattern))) {
            let help = "name the source with --only, and give the black boxes a run of their own".to_owned();
            return Err(Error::usage(
                "--shard splits only source, and this project has black boxes",
                Some(help),
            ));
        }
        declaring.clear();
    }

    let names_no_source = scope == Scope::Records
        || tries_declared
        || (!only.is_empty() && only.iter().all(|own| names.contains(own)));
    let is_in_use = || context.settings.language.is_some() || relations::any_module(&context.folder);
    let with_source = declaring.is_empty() || (!names_no_source && is_in_use());
    let is_alone = declaring.len() + usize::from(with_source) == 1;
    let standing = |language: &dyn Language, noun| Standing {
        noun,
        extension: language.extension(),
        is_alone,
        has_declared: !names.is_empty(),
    };
    let mut all = Vec::new();
    if with_source {
        let (language, noun) = choose(context, languages)?;
        all.push(Opened { program: scan_source(context, language)?, standing: standing(language, noun) });
    }
    for language in declaring {
        all.push(Opened {
            program: language.scan(context)?,
            standing: standing(&**language, language.noun().into()),
        });
    }
    check_patterns(context, &all)?;

    let has_targets =
        |own: &Opened| !Project::new(context, options, &*own.program, &own.standing).selected().is_empty();
    if !is_alone && all.iter().any(has_targets) {
        all.retain(has_targets);
    }
    for Opened { program, standing } in &mut all {
        program.focus(&|program| in_play(&Project::new(context, options, program, standing), scope));
    }
    Ok(all)
}

/// The language that was asked for, or else the first of those that the project has most of. It comes with the noun for
/// its targets, or for all that were looked for if there are none.
fn choose<'a>(
    context: &Context,
    languages: &'a [Box<dyn Language>],
) -> Result<(&'a dyn Language, String), Error> {
    let all = || languages.iter().map(Box::as_ref).filter(|language| language.extension().is_some());
    let of_file = context.file.as_ref().and_then(|file| language_of(Path::new(file), languages));
    let named = || all().find(|language| context.settings.language.as_deref() == Some(language.name()));
    if let Some(language) = of_file.or_else(named) {
        return Ok((language, language.noun().into()));
    }
    let found = all().rev().map(|language| (language.detect(context), language)).max_by(|a, b| a.0.cmp(&b.0));
    match found.ok_or_else(|| Error::Bug("no language is registered".into()))? {
        (Presence::Files(0), language) => Ok((language, one_of(all().map(|own| own.noun().into())))),
        (_, language) => Ok((language, language.noun().into())),
    }
}

fn scan_source(context: &Arc<Context>, language: &dyn Language) -> Result<Box<dyn Program>, Error> {
    if !context.permissions.unconfined {
        covary_guard::availability().map_err(Error::because)?;
    }
    let program = language.scan(context)?;
    // A compiler takes private files too.
    let named = context.file.as_ref().map(|file| context.folder.join(file));
    for path in program.files() {
        if Some(&path) != named.as_ref() && context.permissions.private.may_hold_secrets(&path) {
            secrets::add_file(&path);
        }
    }
    Ok(program)
}

fn in_play(project: &Project, scope: Scope) -> InPlay {
    let saved = relations::load(project);
    let mut owners = BTreeSet::from_iter(project.selected());
    let mut called = BTreeSet::new();
    if scope != Scope::Records {
        owners.extend(project.owners(&saved));
        called.extend(&owners);
    }
    let laws = saved.relations.iter().map(|relation| &relation.law);
    for law in laws.filter(|law| owners.contains(&law.owner) && project.selects_law(law)) {
        called.extend(&law.callees);
    }
    InPlay { owners, called, takes_every_input: scope == Scope::Records }
}

fn check_patterns(context: &Context, all: &[Opened]) -> Result<(), Error> {
    let programs = || all.iter().map(|own| &own.program);
    let targets = || programs().flat_map(|program| &program.catalog().targets);
    let is_matched = |text: &String| {
        let pattern = Pattern::new(text);
        let mut modules = programs().flat_map(|program| &program.catalog().modules);
        targets().any(|target| pattern.matches(&target.id, &target.file))
            || modules.any(|(name, module)| pattern.matches(name, &module.file))
            || programs().flat_map(|program| program.problems()).any(|problem| problem.file == *text)
    };
    let Some(text) =
        context.settings.only.iter().chain(&context.settings.allow).find(|text| !is_matched(text))
    else {
        return Ok(());
    };
    let known = targets()
        .filter(|target| !target.implicit)
        .flat_map(|target| [target.id.as_str(), last_part(&target.id), &target.file, &target.module]);
    Err(Error::usage(format!("no target matches `{text}`"), did_you_mean(text, known)))
}
