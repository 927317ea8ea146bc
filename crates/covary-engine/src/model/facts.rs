//! What a model is told of a target's behaviour.

use std::sync::Arc;

use covary_core::catalog::{Target, TargetId};
use covary_core::generate::{Pool, Stream};
use covary_core::law::write_type;
use covary_core::names::short_id;
use covary_core::value::print::Printer;
use covary_guard::secrets;
use covary_model::Facts;

use super::examiner::GateExaminer;

const DRAWN: usize = 16;
const MAX_RESULTS: usize = 5;
const MAX_ERRORS: usize = 2;
const MAX_LINE: usize = 200;

impl GateExaminer<'_, '_> {
    /// They are kept for as long as the target's source is the same. Otherwise saving a law would change the prompt
    /// that it came from, and the model would be asked without end.
    pub(super) fn pinned_facts(&self, id: TargetId) -> Facts {
        let project = self.mutants.session.project;
        let Target { id: name, file, line, end_line, .. } = project.target(id);
        let text = project.program.read(file).unwrap_or_default();
        let source =
            String::from_iter(text.lines().take(*end_line as usize).skip(line.saturating_sub(1) as usize));
        let settings = project.settings;
        let options = format!("{:?}", (settings.seed, &settings.exclude, settings.no_tests));
        let place = format!("replies/facts/{}.json", short_id(&[name, &source, &options]));
        project.store.load(&place).unwrap_or_else(|| {
            let facts = self.observed_facts(id);
            // Without it, a later round may ask again.
            let _ = project.store.save(&place, &facts);
            facts
        })
    }

    fn observed_facts(&self, id: TargetId) -> Facts {
        let session = self.mutants.session;
        let world = &self.profiler.known.world;
        let target = world.target(id);
        let Some(domain) = self.domains.get(&id) else {
            return Facts {
                types: "none was accepted, so `inputs` must show what it takes".into(),
                ..Facts::default()
            };
        };
        let name = |path: &str| world.catalog.name_in(&target.module, path);
        let typed = target.params.iter().zip(&domain.types);
        let types = typed
            .filter_map(|(param, ty)| Some(format!("{}: {}", param.name, write_type(ty.as_ref()?, &name))));

        let pool = Pool::new(world, id, domain, session.project.settings.seed, Stream::Check);
        let inputs = (0..DRAWN).filter_map(|number| pool.input(number));
        let calls =
            Vec::from_iter(inputs.map(|input| Arc::new(target.call(&target.without_defaults(&input)))));
        let printer = Printer(&name);
        let mut results = Vec::new();
        let mut errors = Vec::new();
        for (call, outcome) in calls.iter().zip(session.plain.lease(self.task(id)).run(&calls)) {
            let (all, end) = match outcome.value() {
                Some(value) => (&mut results, format!("= {}", printer.shown(value))),
                None => (&mut errors, outcome.describe()),
            };
            let line =
                format!("{} {}", printer.call(call), String::from_iter(end.chars().take(MAX_LINE / 2)));
            all.extend(Some(line).filter(|line| line.len() <= MAX_LINE && !all.contains(line)));
        }
        results.truncate(MAX_RESULTS);
        errors.truncate(MAX_ERRORS);
        let saved = self.saved.relations.iter().map(|own| &own.law).filter(|law| law.owner == id);
        let is_shown = |law: &&covary_core::law::Law| {
            law.callees.iter().all(|own| !session.project.is_excluded(world.target(*own)))
        };
        let safe =
            |lines: Vec<String>| Vec::from_iter(lines.into_iter().filter(|line| !secrets::are_in(line)));
        Facts {
            types: safe(types.collect()).join(", "),
            calls: safe([results, errors].concat()),
            saved: safe(saved.filter(is_shown).map(|law| law.spec.law.clone()).collect()),
            missed: safe(self.missed.get(&id).cloned().unwrap_or_default()),
        }
    }
}
