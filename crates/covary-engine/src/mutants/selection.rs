//! Which mutants the user asked for.

use covary_core::mutation::Place;
use covary_language::Error;

use super::changes::Changes;
use crate::project::Project;

pub struct Selection {
    changes: Option<Changes>,
    /// If there are more mutants than this, a sample of this many is taken.
    pub most: Option<usize>,
}

impl Selection {
    pub fn new(project: &Project, most: Option<usize>) -> Result<Self, Error> {
        let changes = match &project.options.mutation.in_diff {
            Some(revision) if project.has_source() => Some(Changes::since(revision, project)?),
            _ => None,
        };
        Ok(Self { changes, most })
    }

    pub fn has(&self, place: &Place, project: &Project) -> bool {
        if let ids @ [_, ..] = &project.options.mutation.mutant[..] {
            return ids.iter().any(|id| place.id.starts_with(id));
        }
        project.settings.operators.contains(&place.operator)
            && project.selects(place.path, place.file)
            && self.changes.as_ref().is_none_or(|changes| changes.touch(place.file, &place.lines))
    }

    /// Whether it may have only some of a module's mutants.
    pub fn is_narrowed(&self, project: &Project) -> bool {
        self.changes.is_some()
            || !project.settings.only.is_empty()
            || !project.options.mutation.mutant.is_empty()
    }

    /// The files whose mutants would be among these, if they could be read.
    pub fn unread_files(&self, project: &Project) -> Vec<String> {
        let is_wanted = |file: &&str| {
            project.selects("", file)
                && self.changes.as_ref().is_none_or(|changes| changes.touch(file, &(1..=u32::MAX)))
        };
        project.program.unread_files().into_iter().filter(is_wanted).map(String::from).collect()
    }
}
