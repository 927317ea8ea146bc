//! Lets a language complete its catalog with what only the running code can tell, before any step uses it.

use covary_core::names::short_id;
use covary_language::{Context, Demands};

use crate::open::Opened;
use crate::options::Options;
use crate::project::Project;
use crate::relations;
use crate::session::Session;

/// Unless the command goes `beyond_relations`, only the modules that have relation files matter.
pub fn inspect(context: &Context, options: &Options, opened: &mut Opened, beyond_relations: bool) {
    if !opened.program.catalog().has_libraries {
        return;
    }
    let demands =
        demands(&Project::new(context, options, &*opened.program, &opened.standing), beyond_relations);
    let answers = opened.program.prepare(demands).and_then(|questions| {
        let project = Project::new(context, options, &*opened.program, &opened.standing);
        // If no worker can start, the command itself will say so.
        let session = Session::start(&project).ok()?;
        let _span = tracing::info_span!("inspecting").entered();
        let cache = session.cache("inspected", None);
        let key = short_id(&[&session.everything(), &session.fingerprints()?.data]);
        Some(cache.get(&questions, &key).unwrap_or_else(|| {
            let answers = project.program.inspect(&session);
            cache.put(&questions, &[&key], [], &answers);
            answers
        }))
    });
    opened.program.learn(&answers.unwrap_or_default());
}

fn demands(project: &Project, beyond_relations: bool) -> Demands {
    let mut demands = relations::demands(project);
    for (id, target) in project.catalog().targets.iter().enumerate().filter(|(_, own)| !own.file.is_empty()) {
        if beyond_relations && project.is_selected(target) {
            demands.modules.insert(target.module.clone());
        }
        if !project.is_excluded(target) && (project.is_confined(target) || project.settings.unconfined) {
            demands.guarded.insert(id);
        }
    }
    demands
}
