//! Runs laws that are in none of the project's files.

use std::collections::BTreeSet;

use covary_core::document::{Problem, RelationStatus};
use covary_core::law::{Law, LawError, Spec, SpecField, parse_type};
use covary_core::names::{did_you_mean, identifiers, is_name};
use covary_language::{Error, Section};

use crate::project::Project;
use crate::relations::{self, Addition, Relation, Saved, relation_text};
use crate::session::Session;
use crate::trials::{Checker, entries};

pub fn try_laws(project: &Project) -> Result<(), Error> {
    let options = &project.options.trying;
    let mut saved = relations::for_trying(project);
    let given = options.given.iter().map(|text| variable(text, project)).collect::<Result<Vec<_>, _>>()?;
    for (number, text) in (1..).zip(&options.laws) {
        let file = format!("<law {number}>");
        match compile(text, &file, &given, project) {
            Ok(mut law) => {
                law.adopt(&saved.domains);
                saved.relations.push(Relation { law, file, line: 1, known: None, is_assumed: false });
            }
            Err(problem) => saved.problems.push(*problem),
        }
    }
    let mut saved = saved.vetted(project);
    for relation in saved.relations.extract_if(.., |own| project.is_excluded(project.target(own.law.owner))) {
        let why = format!("`{}` is excluded", project.target(relation.law.owner).id);
        saved.problems.push(Problem { line: Some(relation.line), ..Problem::new(&relation.file, why) });
    }
    project.events.problems(saved.problems.iter().cloned());
    if saved.relations.is_empty() {
        return if saved.problems.is_empty() {
            Err(Error::inconclusive("there is no law to try", None))
        } else {
            Ok(())
        };
    }
    let session = Session::start(project)?;
    let mut results = entries(Checker::new(&session).check(&saved, |_| true));
    // `check` knows nothing of them.
    results.iter_mut().for_each(|entry| entry.replay = None);
    let place =
        |file: &str, line| saved.relations.iter().position(|own| own.file == file && own.line == line);
    results.sort_by_key(|entry| place(&entry.file, entry.line));
    let held = results.iter().filter(|entry| entry.status == RelationStatus::Held);
    let held = BTreeSet::from_iter(held.map(|entry| entry.claim.id.clone()));
    project.events.result(Section::Relations(results));
    if options.save {
        save(project, &saved, &held);
    }
    Ok(())
}

/// The name and the type in one `--given`.
fn variable<'a>(text: &'a str, project: &Project) -> Result<(&'a str, &'a str), Error> {
    let options = &project.options.trying;
    let parts = text.split_once(':').map(|(name, ty)| (name.trim(), ty.trim()));
    let Some((name, ty)) = parts.filter(|(name, _)| is_name(name)) else {
        return Err(Error::usage(
            format!("--given `{text}` is not a name and a type"),
            Some("write it as 'xs: list[int]'".into()),
        ));
    };
    let words = || options.laws.iter().chain(&options.when).flat_map(|law| identifiers(law));
    if !words().any(|word| word == name) {
        return Err(Error::usage(
            format!("--given names `{name}`, which no law has"),
            did_you_mean(name, words()),
        ));
    }
    Ok((name, ty))
}

fn compile(text: &str, file: &str, given: &[(&str, &str)], project: &Project) -> Result<Law, Box<Problem>> {
    let catalog = project.catalog();
    let modules = || catalog.modules.keys().map(String::as_str);
    let fail = |message: String, help: Option<String>| Box::new(Problem::new(file, message).help(help));
    if let Some(module) = &project.options.trying.module {
        if !catalog.modules.contains_key(module) {
            let by_ending = modules().find(|other| other.ends_with(&format!(".{module}")));
            let help =
                by_ending.map(|own| format!("did you mean `{own}`?")).or(did_you_mean(module, modules()));
            return Err(fail(format!("the project has no module `{module}`"), help));
        }
        return compile_in(module, text, file, given, project);
    }
    let words = BTreeSet::from_iter(identifiers(text));
    let is_named = |id: &usize| words.contains(project.target(*id).name());
    let homes = modules().filter(|module| catalog.modules[*module].targets.iter().any(is_named));
    let tries = Vec::from_iter(homes.map(|module| (module, compile_in(module, text, file, given, project))));
    let is_at_home = |(module, law): &&(&str, Result<Law, _>)| {
        law.as_ref().is_ok_and(|law| project.target(law.owner).module == *module)
    };
    match (&Vec::from_iter(tries.iter().filter(is_at_home))[..], &tries[..]) {
        ([(_, only)], _) | ([], [(_, only)]) => only.clone(),
        (_, []) => Err(fail(
            "the law calls nothing that the project defines".into(),
            Some("`covary scan` lists the targets".into()),
        )),
        _ => {
            let names = Vec::from_iter(tries.iter().map(|(module, _)| *module).take(5));
            Err(fail(
                "it is not clear which module the law is about".into(),
                Some(format!("give --module {}", names.join(" or "))),
            ))
        }
    }
}

fn compile_in(
    module: &str,
    text: &str,
    file: &str,
    given: &[(&str, &str)],
    project: &Project,
) -> Result<Law, Box<Problem>> {
    let catalog = project.catalog();
    let when = project.options.trying.when.clone();
    let problem = |file: &str, text: &str, error: LawError| {
        let help = error.help.map(|help| as_flag(&help));
        Box::new(Problem::new(file, error.message).at(text, error.span).help(help))
    };
    let mut spec = Spec { name: text.trim().into(), law: text.into(), when: when.clone(), ..Spec::default() };
    let is_used = |name: &str| {
        identifiers(text).chain(when.iter().flat_map(|own| identifiers(own))).any(|word| word == name)
    };
    for (name, ty) in given.iter().filter(|(name, _)| is_used(name)) {
        let ty = parse_type(ty, module, catalog)
            .map_err(|error| problem(&format!("<--given {name}>"), ty, error))?;
        spec.given.push((name.to_string(), ty));
    }
    loop {
        match Law::compile(spec.clone(), module, catalog) {
            // In this law the word is no variable, but a field or the like.
            Err(LawError { part: SpecField::Given(name), .. })
                if spec.given.iter().any(|(own, _)| *own == name) =>
            {
                spec.given.retain(|(own, _)| *own != name)
            }
            Err(error) if error.part == SpecField::When => {
                return Err(problem("<--when>", when.as_deref().unwrap_or_default(), error));
            }
            other => return other.map_err(|error| problem(file, text, error)),
        }
    }
}

/// Advice on what to write in a relation file, as advice on the command line.
fn as_flag(help: &str) -> String {
    let line =
        help.split_once("given = { ").and_then(|(before, rest)| Some((before, rest.split_once(" = \"")?)));
    match line.and_then(|(before, (name, rest))| Some((before, name, rest.split_once("\" }")?))) {
        Some((before, name, (ty, after))) => format!("{before}--given '{name}: {ty}'{after}"),
        None => help.into(),
    }
}

fn save(project: &Project, tried: &Saved, held: &BTreeSet<String>) {
    let (added, problems) = if tried.rests_on_its_file {
        relations::adopt_file(project, tried, held)
    } else {
        let addition = |law: &Law| Addition {
            target: law.owner,
            module: law.module.clone(),
            most: usize::MAX,
            relations: vec![(law.id(), relation_text(law, project.catalog()))],
            ..Addition::default()
        };
        let mut left = held.clone();
        let laws = tried.relations.iter().map(|own| &own.law).filter(|law| left.remove(&law.id()));
        let (_, added, problems) =
            relations::append(project, &Vec::from_iter(laws.map(addition)), &Default::default());
        (added, problems)
    };
    project.events.problems(problems);
    project.events.result(Section::Saved(added));
}
