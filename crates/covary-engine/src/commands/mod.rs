//! The commands, each a short list of steps on one program.

mod adequacy;
mod augment;
mod discover;
mod from_shards;
mod ignore;
mod preconditions;
mod try_laws;

use std::sync::Arc;

use covary_core::catalog::TargetId;
use covary_core::document::{Reach, TargetEntry};
use covary_core::mutation::{Depth, MutantEntry};
use covary_language::{Context, Error, Event, Language, Section};

use self::preconditions::{has_relations, targets_in_play};
use crate::deadlines::Deadlines;
use crate::examples::{examples, record};
use crate::inspection::inspect;
use crate::mutants::{MutantSet, Selection};
use crate::mutation::{Basis, Judging, Request, distinguish};
use crate::open::{Scope, open};
use crate::options::Options;
use crate::profiles::Profiler;
use crate::project::Project;
use crate::scheduler::Priority;
use crate::session::Session;
use crate::trials::{Checker, entries};
use crate::{relations, staleness};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Run,
    Scan,
    Discover,
    Check,
    Try,
    Diff,
    Mutate,
    Adequacy,
    Augment,
    Export,
    Ignore,
    /// The deep search for one mutant's assertion.
    Explain,
}

type Plain = fn(&Project) -> Result<(), Error>;
type Steps<'a> = Box<dyn Fn(&Project) -> Result<(), Error> + 'a>;

impl Command {
    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Scan => "scan",
            Self::Discover => "discover",
            Self::Check => "check",
            Self::Try => "try",
            Self::Diff => "diff",
            Self::Mutate => "mutate",
            Self::Adequacy => "adequacy",
            Self::Augment => "augment",
            Self::Export => "export",
            Self::Ignore => "ignore",
            Self::Explain => "explain",
        }
    }

    fn plan<'a>(self, options: &Options, languages: &'a [Box<dyn Language>]) -> (Scope, Steps<'a>) {
        let (scope, steps): (Scope, Plain) = match self {
            Self::Diff => return (Scope::Source, Box::new(|project| crate::diff::diff(project, languages))),
            Self::Run => (Scope::Any, discover::run),
            Self::Scan => (Scope::Any, scan),
            Self::Discover if !options.from_shards.is_empty() => (Scope::Source, from_shards::from_shards),
            Self::Discover => (Scope::Any, discover::discover),
            Self::Check => (Scope::Any, check),
            Self::Try if options.trying.module.is_some() => (Scope::Source, try_laws::try_laws),
            Self::Try => (Scope::One, try_laws::try_laws),
            Self::Mutate => (Scope::Source, mutate),
            Self::Adequacy => (Scope::Any, adequacy::adequacy),
            Self::Augment => (Scope::Records, augment::augment),
            Self::Export => (Scope::Source, export),
            Self::Ignore => (Scope::Any, ignore::ignore),
            Self::Explain => (Scope::Source, explain),
        };
        (scope, Box::new(steps))
    }
}

/// Runs the command on each of the project's programs. The error says why none could be opened. All else goes to the
/// context's events.
pub fn execute(
    command: Command,
    context: &Arc<Context>,
    languages: &[Box<dyn Language>],
    options: &Options,
) -> Result<(), Error> {
    let (scope, steps) = command.plan(options, languages);
    for mut opened in open(context, languages, options, scope)? {
        inspect(
            context,
            options,
            &mut opened,
            !matches!(command, Command::Check | Command::Try | Command::Export),
        );
        let project = Project::new(context, options, &*opened.program, &opened.standing);
        let events = project.events;
        events.result(Section::Program {
            simulated: project.catalog().simulated,
            sources: staleness::digests(&project),
        });
        events.problems(project.program.problems().iter().cloned());
        project.leave_for_report(|| project.stamp());
        let result = steps(&project);
        project.program.finish();
        if let Err(error) = result {
            events.send(Event::Failed(&error));
        }
    }
    Ok(())
}

fn scan(project: &Project) -> Result<(), Error> {
    let ids = targets_in_play(project)?;
    let saved = relations::load(project);
    let session = Session::start(project)?;
    let mut profiler = Profiler::new(
        &session,
        &saved.domains,
        examples(&session, record(&session, project.is_narrowed().then_some(&ids))),
    );
    profiler.cover(&ids, |_| false);
    let entry = |id: &TargetId| {
        let total = project.target(*id).statements.len();
        let profile = profiler.known.profiles.get(id).filter(|_| total > 0);
        TargetEntry {
            statements: profile.map(|own| Reach { total, reached: own.reached }),
            ..profiler.known.entry(*id)
        }
    };
    project.events.result(Section::Targets(ids.iter().map(entry).collect()));
    Ok(())
}

fn check(project: &Project) -> Result<(), Error> {
    let saved = relations::open(project);
    if !has_relations(project, &saved, "check")? {
        return Ok(());
    }
    let selected = saved.by_target(|relation| project.selects_law(&relation.law));
    let own = project.own_targets(selected.iter().map(|(id, relations)| (*id, relations.len())));
    let session = Session::start(project)?;
    let reports =
        Checker::new(&session).check(&saved, |law| own.contains(&law.owner) && project.selects_law(law));
    project.events.result(Section::Relations(entries(reports)));
    Ok(())
}

fn mutate(project: &Project) -> Result<(), Error> {
    let request = Request::read(project, true)?;
    let saved = relations::open(project);
    let session = Session::within(project, Deadlines::of_one_job(project))?;
    let mutants = MutantSet::list(&session, Some(&request.selection), false);
    let judging = Judging { mutants: &mutants, request: &request };
    let (by_relations, by_tests) = if session.deadlines.are_set() {
        let by_tests = judging.by_tests(&saved);
        (judging.by_relations(&saved), by_tests)
    } else {
        session.beside_tests(|| judging.by_relations(&saved), Priority::Usual, || judging.by_tests(&saved))
    };
    judging.conclude(&saved, None, by_tests, by_relations).map(drop)
}

fn explain(project: &Project) -> Result<(), Error> {
    let session = Session::start(project)?;
    let mutants = MutantSet::list(&session, Some(&Selection::new(project, None)?), false);
    mutants.built()?;
    let inputs =
        distinguish(&mutants, &relations::load(project), Basis::EarlierTests, Depth::Deep, &mutants.chosen);
    let entry = |mutant: &usize| MutantEntry {
        distinguishing_input: inputs.get(mutant).cloned(),
        ..mutants.inventory().mutants[*mutant].entry.clone()
    };
    project.events.result(Section::Mutants(mutants.chosen.iter().map(entry).collect(), Box::default()));
    Ok(())
}

fn export(project: &Project) -> Result<(), Error> {
    let saved = relations::open(project);
    // Tests of the relations that could be read would replace tests of them all.
    if has_relations(project, &saved, "export")? && saved.problems.iter().all(|problem| !problem.fatal) {
        crate::export::export(project, &saved)?;
    }
    Ok(())
}
