//! `augment`: has a program transform one target's given inputs by its relations.

use covary_core::catalog::{TargetId, Type};
use covary_core::law::Law;
use covary_files::RELATIONS_FOLDER;
use covary_language::{AugmentOptions, Error};

use super::preconditions::has_fault;
use crate::project::Project;
use crate::relations;

pub fn augment(project: &Project) -> Result<(), Error> {
    let saved = relations::open(project);
    let mut laws = Vec::new();
    for law in saved.relations.iter().map(|relation| &relation.law) {
        let target = project.target(law.owner);
        let has_records =
            target.params.first().is_some_and(|param| matches!(param.usual, Some(Type::Choice(_))));
        if !project.is_selected(target) || !has_records {
            continue;
        }
        if law.transforms(&target.path) {
            laws.push(law.clone());
        } else {
            project.events.warn(format!(
                "`{}` is left out, since it does not pass on one transformed record",
                law.spec.name
            ));
        }
    }
    if laws.is_empty() && has_fault(project, &saved) {
        return Ok(());
    }
    let id = only_owner(project, &laws)?;
    let assumed = saved.relations.iter().filter(|own| own.is_assumed && own.law.owner == id);
    let options = AugmentOptions {
        assumed: assumed.map(|own| own.law.id()).collect(),
        ..project.options.augment.clone()
    };
    project.program.augment(id, &saved.domain(id, project.catalog()), laws, &options)
}

fn only_owner(project: &Project, laws: &[Law]) -> Result<TargetId, Error> {
    let Some(id) = laws.first().map(|law| law.owner) else {
        let message = format!("no relation in {RELATIONS_FOLDER}/ transforms the `inputs` of a target");
        return Err(Error::inconclusive(message, Some("write one, or `covary discover` finds some")));
    };
    let Some(other) = laws.iter().find(|law| law.owner != id) else { return Ok(id) };
    let [first, second] = [id, other.owner].map(|id| &project.target(id).id);
    Err(Error::usage(
        format!("`{first}` and `{second}` both have relations, and one file takes one target's records"),
        Some(format!("choose one, as with --only {first}")),
    ))
}
