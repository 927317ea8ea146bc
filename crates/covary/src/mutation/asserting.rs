//! Turns a way in which a mutant differs into an assertion, in the project's language.

use std::time::Duration;

use covary_core::mutation::{Difference, MutantRunner, Seeker};
use covary_core::target::Target;
use covary_worker::Worker;
use serde_json::{Value as Json, json};

use super::Subject;
use crate::language::Toolchain;

const ASSERTION_SECONDS: u64 = 5;

/// The search of one target's inputs.
pub struct Search<'a, 'w, 'o> {
    pub subject: &'a Subject<'a>,
    pub target: &'a Target,
    pub seeker: Seeker<'a>,
    /// One worker that runs the mutants, and one that runs the original.
    pub mutant_runner: &'a mut Worker<'w>,
    pub original: &'a mut Worker<'o>,
}

impl Search<'_, '_, '_> {
    /// The difference, its assertion, and the units that those rest on.
    pub fn assertion(&mut self, mutant: usize) -> Option<(Difference, String, Vec<usize>)> {
        let different = self.seeker.seek(self.subject.inventory(), mutant, self.mutant_runner, self.original);
        match &self.subject.session.runtime {
            Toolchain::Python(_, files) => self.in_python(files, mutant, different),
            Toolchain::Rust(project, ..) => self.in_rust(project, mutant, different?),
            // Any edit makes C#'s mutants run again.
            Toolchain::Csharp(..) => {
                different.and_then(|found| Some((found.clone(), self.seeker.as_law(&found)?, vec![])))
            }
        }
    }

    fn in_rust(
        &mut self,
        project: &covary_rust::Project,
        mutant: usize,
        found: Difference,
    ) -> Option<(Difference, String, Vec<usize>)> {
        let request = json!({"texts": covary_worker::encode_call(&found.call)});
        let texts = |worker: &mut Worker| {
            let answer = ask(worker, &request);
            [0, 1].map(|place| answer["texts"][place].as_str().map(str::to_owned))
        };
        self.seeker.choose(self.subject.inventory(), mutant, self.mutant_runner).then_some(())?;
        let changed = texts(self.mutant_runner);
        let mut units = self.mutant_runner.entered();
        let unchanged = |worker: &mut Worker| worker.choose(None, 0).ok().map(|()| texts(worker));
        let usual = unchanged(self.mutant_runner);
        let again = unchanged(self.original);
        units.extend(self.original.entered());
        // What differs between two processes rests on the clock, on chance or on hashes.
        let assertion =
            project.assertion(&found, &usual.filter(|texts| again.as_ref() == Some(texts))?, &changed)?;
        Some((found, assertion, units))
    }

    fn in_python(
        &mut self,
        files: &covary_python::Files,
        mutant: usize,
        different: Option<Difference>,
    ) -> Option<(Difference, String, Vec<usize>)> {
        let Self { subject, target, seeker, mutant_runner, original } = self;
        let inventory = subject.inventory();
        let catalog = subject.session.project.catalog();
        let about_results = different.is_some();
        let difference = different.or_else(|| {
            let talks =
                [&inventory.mutants[mutant].entry.file, &target.file].iter().any(|file| files.may_talk(file));
            let calls =
                Some(seeker.lookalikes(inventory, mutant)).filter(|calls| talks && !calls.is_empty())?;
            let requests =
                calls.iter().map(|call| covary_python::assertion_request(&call.call, false, catalog));
            let request = json!({"listen": requests.collect::<Json>()});
            let heard =
                assertions(original, request.clone()).into_iter().zip(assertions(mutant_runner, request));
            calls.into_iter().zip(heard).find_map(|(call, (before, after))| (before != after).then_some(call))
        })?;
        let mut units = mutant_runner.entered();
        original.choose(None, 0).ok()?;
        let claims =
            assertions(original, covary_python::assertion_request(&difference.call, about_results, catalog));
        units.extend(original.entered());
        // What holds in only one of two processes rests on the clock, on chance or on hashes.
        (!claims.is_empty() && mutant_runner.choose(None, 0).is_ok()).then_some(())?;
        let claims = assertions(mutant_runner, json!({"confirm": claims}));
        seeker.choose(inventory, mutant, *mutant_runner).then_some(())?;
        Some((difference, assertions(mutant_runner, json!({"refute": claims})).pop()?, units))
    }
}

fn ask(worker: &mut Worker, request: &Json) -> Json {
    worker.ask(request, Duration::from_secs(2 * ASSERTION_SECONDS)).pop().unwrap_or_default()
}

fn assertions(worker: &mut Worker, request: Json) -> Vec<String> {
    let answer = ask(worker, &json!({"assertion": request, "seconds": ASSERTION_SECONDS}));
    serde_json::from_value(answer["assertions"].clone()).unwrap_or_default()
}
