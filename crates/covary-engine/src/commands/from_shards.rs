//! `discover --from-shards`: saves the relations that the shards of a discovery found, and gives their result as one.

use covary_language::{Error, Event, Exit, Section};

use crate::project::Project;
use crate::sharding::{RELATION_FILES, SOURCE};
use crate::{relations, results};

pub fn from_shards(project: &Project) -> Result<(), Error> {
    let mut merged = results::read_all(&project.options.from_shards)?;
    let (document, internal) = match merged.pop() {
        Some((document, Some(internal))) if merged.is_empty() && document.command == "discover" => {
            (document, internal)
        }
        _ => {
            return Err(Error::usage(
                "--from-shards takes the results of `covary discover --shard`, and no others",
                None,
            ));
        }
    };
    let _turn = project.store.lock();
    let has_changed = |(name, digest): &(&str, String)| {
        [SOURCE, RELATION_FILES].contains(name) && internal.common.get(*name) != Some(digest)
    };
    if let Some((name, _)) = project.common().into_iter().find(has_changed) {
        return Err(Error::usage(
            format!("the shards were made from other {name} than this project has now"),
            None,
        ));
    }
    let (_, added, problems) = relations::save(project, &relations::load(project), internal.pieces);
    let events = project.events;
    events.result(Section::Whole(document.into()));
    events.result(Section::Saved(added));
    events.send(Event::Verdict(Exit::of(internal.exit)));
    events.problems(problems);
    Ok(())
}
