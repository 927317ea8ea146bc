//! Whether a command has anything to work on.

use covary_core::catalog::TargetId;
use covary_files::RELATIONS_FOLDER;
use covary_language::Error;

use crate::project::Project;
use crate::relations::Saved;

const MANY_TARGETS: usize = 500;

pub fn targets_in_play(project: &Project) -> Result<Vec<TargetId>, Error> {
    let ids = project.selected();
    if ids.is_empty() {
        return Err(Error::because(format!(
            "found no {} in `{}`",
            project.standing.noun,
            project.options.path.display()
        )));
    }
    if ids.len() >= MANY_TARGETS && project.options.shard.is_none() {
        project.events.note(&format!(
            "{} targets can take many minutes; --only narrows a run, and --shard spreads `discover` over machines",
            ids.len()
        ));
    }
    Ok(ids)
}

/// Whether any is selected. It fails if none is, and nothing else will explain that.
pub fn has_relations(project: &Project, saved: &Saved, verb: &str) -> Result<bool, Error> {
    project.warn_of_excluded_laws(saved);
    if saved.relations.iter().any(|relation| project.selects_law(&relation.law)) {
        return Ok(true);
    }
    if has_fault(project, saved) || saved.stranded > 0 || !project.standing.is_alone {
        return Ok(false);
    }
    Err(no_relations(if project.is_narrowed() {
        "no saved relation belongs to the targets asked for".into()
    } else if !saved.retired.is_empty() {
        format!("every saved relation is ignored, so there are no relations to {verb}")
    } else {
        format!("there are no relations in {RELATIONS_FOLDER}/ to {verb}")
    }))
}

pub fn has_fault(project: &Project, saved: &Saved) -> bool {
    saved.problems.iter().chain(project.program.problems()).any(|problem| problem.fatal)
}

pub fn no_relations(message: String) -> Error {
    Error::inconclusive(message, Some("`covary discover` finds some"))
}
