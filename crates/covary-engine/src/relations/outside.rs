//! A relation file that is only being tried, and lies outside `covary-relations/`.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::document::Problem;
use covary_files::toml::Source;
use covary_files::{RELATIONS_FOLDER, TextFile};

use super::read::{load, load_with, names};
use super::saved::Saved;
use crate::project::Project;

/// The relations and the faults of that file alone, with the project's domains where it gives none.
pub fn for_trying(project: &Project) -> Saved {
    let mut tried = Saved { has_declared: project.standing.has_declared, ..Saved::default() };
    if let Some((name, text)) = &project.options.trying.text {
        tried.read(Source { name, text }, project.folder, project.catalog());
    }
    let has_imports = tried.relations.iter().any(|own| !own.law.spec.imports.is_empty());
    tried.rests_on_its_file = has_imports || !tried.domains.is_empty() || !tried.examples.is_empty();
    for (id, domain) in load(project).domains {
        tried.domains.entry(id).or_insert(domain);
    }
    tried.settled(project.catalog())
}

/// Copies the whole file to the project, if every law of it has held. It gives their ids, and any faults.
pub fn adopt_file(
    project: &Project,
    tried: &Saved,
    held: &BTreeSet<String>,
) -> (BTreeSet<String>, Vec<Problem>) {
    let Some((from, text)) = &project.options.trying.text else { return Default::default() };
    let unsaved =
        |why: String| (BTreeSet::new(), vec![Problem::warning(from, format!("nothing was saved: {why}"))]);
    if tried.relations.iter().any(|own| own.file != *from || !held.contains(&own.law.id()))
        || !tried.problems.is_empty()
    {
        return unsaved(
            "a file with `imports` or inputs is saved whole, by itself, once all its laws hold".into(),
        );
    }
    let _turn = project.store.lock();
    let before = load(project);
    if held.iter().all(|id| before.relations.iter().any(|own| own.law.id() == *id)) {
        return Default::default();
    }
    let module = tried
        .relations
        .first()
        .map(|own| &*own.law.module)
        .filter(|own| !own.is_empty())
        .unwrap_or("targets");
    let taken = names(project.folder);
    let endings = [String::new()].into_iter().chain((2..).map(|number| format!("-{number}")));
    let mut free = endings.map(|ending| format!("{RELATIONS_FOLDER}/{module}{ending}.toml"));
    let name = free.find(|name| !taken.contains(name)).unwrap_or_default();
    let file = TextFile::new(text.clone());
    let after = load_with(project, &BTreeMap::from([(name.clone(), file.clone())]));
    match after.problems.iter().find(|own| !before.problems.contains(own)) {
        Some(problem) => unsaved(problem.message.clone()),
        None => match file.write(&project.folder.join(&name)) {
            Ok(()) => (held.clone(), vec![]),
            Err(error) => {
                (BTreeSet::new(), vec![Problem::new(&name, format!("new relations were not saved: {error}"))])
            }
        },
    }
}
