//! The inputs that a project's own tests and documentation give its targets.

use covary_core::catalog::{Catalog, Input, Target, TargetId};
use covary_core::names::short_id;
use covary_core::value::print::Printer;
use covary_language::{Examples, Recording};

use crate::session::Session;

/// The calls that the tests make, from the cache if nothing has changed. `wanted` narrows them.
pub fn record(session: &Session, wanted: Option<&[TargetId]>) -> Option<Recording> {
    let project = session.project;
    if project.settings.no_tests {
        return None;
    }
    let _span = tracing::info_span!("recording").entered();
    let cache = session.cache("recorded", None);
    let key =
        short_id(&[&session.everything(), &format!("{:?} {:?}", project.folder, project.settings.test_args)]);
    let id = short_id(&[&format!("{wanted:?}")]);
    Some(cache.get(&id, &key).unwrap_or_else(|| {
        let recording = project.program.record(session, wanted);
        cache.put(&id, &[&key, &session.everything()], [], &recording);
        recording
    }))
}

/// All the calls that earlier commands have recorded on the code as it is.
pub fn recorded_earlier(session: &Session) -> Recording {
    let all: Vec<Recording> = session.cache("recorded", None).all(&session.everything());
    Recording { calls: all.into_iter().flat_map(|own| own.calls).collect(), trouble: None }
}

pub fn examples(session: &Session, recording: Option<Recording>) -> Examples {
    let Some(recording) = recording else { return Examples::new() };
    let _span = tracing::info_span!("examples").entered();
    if let Some(trouble) = &recording.trouble {
        session
            .project
            .events
            .warn(format!("the tests gave fewer example inputs than they could: {trouble}"));
    }
    session.project.program.examples(&recording)
}

/// As a relation file has it.
pub fn example_text(target: &Target, example: &Input, catalog: &Catalog) -> String {
    Printer(&|path| catalog.name_in(&target.module, path)).call(&target.call(example))
}
