//! Runs a command, prints and saves its result, and works out the exit code.

use std::collections::BTreeSet;
use std::path::Path;

use covary_core::document::{Document, Problem, RelationStatus, VERSION};
use covary_core::shard::Internal;

use super::output::{annotate, print, print_json, width};
use super::staleness;
use super::strictness::shortfalls;
use super::{adequacy, audit, augment, check, discover, explain, export, gates, mutate, report as reporting};
use crate::adequacy::{Measurements, score_matrix};
use crate::blackbox::{self, Boxes};
use crate::cli::{Cli, Command, Options, Strictness};
use crate::exit::{Exit, Failure};
use crate::language::Code;
use crate::model::with_consultation;
use crate::progress::{note, report, timed, warn};
use crate::project::{Project, Scope};
use crate::relations::{self, FOLDER};
use crate::session::Session;
use crate::store::Store;
use crate::survey::{Survey, record};

const MANY_TARGETS: usize = 500;

/// A command's result as it takes shape.
pub struct Outcome {
    pub document: Document,
    /// The ids of the relations that the command saved.
    pub added: BTreeSet<String>,
    pub exit: Exit,
    /// What went wrong without stopping the command. `exit` accounts for it.
    pub errors: Vec<Problem>,
    /// What a shard leaves for `report`.
    pub shard: Internal,
}

pub fn dispatch(cli: Cli) -> Exit {
    match cli.command {
        Command::Run(options) => execute("run", options.into(), Some(run), Some(blackbox::run)),
        Command::Mutate(options) => execute("mutate", options.into(), Some(mutate), None),
        Command::Discover(options) if !options.from_shards.is_empty() => {
            execute("discover", options.into(), Some(discover::from_shards), None)
        }
        Command::Export(options) => execute("export", options.into(), Some(export::export), None),
        Command::Report(options) => reporting::report(options).unwrap_or_else(fail),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut <Cli as clap::CommandFactory>::command(),
                "covary",
                &mut script,
            );
            print(&String::from_utf8_lossy(&script))
        }
        Command::Discover(options) => {
            execute("discover", options.into(), Some(discover), Some(blackbox::discover))
        }
        Command::Scan(options) => execute("scan", options, Some(scan), Some(blackbox::scan)),
        Command::Check(options) => execute("check", options.into(), Some(check), Some(blackbox::check)),
        Command::Adequacy(options) => {
            execute("adequacy", options.into(), Some(assess), Some(blackbox::adequacy))
        }
        Command::Augment(options) => execute("augment", options.into(), None, Some(augment::augment)),
        Command::Audit(options) => {
            let mut outcome = Outcome::new("audit", 0);
            let result = audit::audit(&options, &mut outcome);
            outcome.settle(result);
            finish(outcome, options.strictness, None, options.json)
        }
        Command::Explain { id, path, json } => {
            explain::explain(id.as_deref(), &path, json).unwrap_or_else(fail)
        }
        Command::Schema => print_json(&schemars::schema_for!(Document)),
    }
}

fn fail(failure: Failure) -> Exit {
    failure.problems.iter().for_each(report);
    failure.exit
}

/// A command's work on source, and on black boxes.
type OnSource = fn(&Project, &mut Outcome) -> Result<(), Failure>;
type OnBoxes = fn(&Project, &Boxes, &mut Outcome) -> Result<(), Failure>;

impl Outcome {
    fn new(command: &str, seed: u64) -> Self {
        let document = Document { version: VERSION, command: command.into(), seed, ..Document::default() };
        Self {
            document,
            added: BTreeSet::new(),
            exit: Exit::Done,
            errors: vec![],
            shard: Internal::default(),
        }
    }

    /// Puts all that went wrong in the document and the exit code.
    fn settle(&mut self, result: Result<(), Failure>) {
        if self.document.problems.iter().any(|problem| problem.fatal) {
            self.exit = Exit::BadInput;
        }
        self.document.problems.append(&mut self.errors);
        if let Err(failure) = result {
            self.exit = self.exit.max(failure.exit);
            self.document.problems.extend(failure.problems);
        }
    }
}

fn execute(name: &str, options: Options, on_source: Option<OnSource>, on_boxes: Option<OnBoxes>) -> Exit {
    let json = options.json;
    let mut outcome = Outcome::new(name, options.seed.unwrap_or(0));
    let scope = match (on_source, on_boxes) {
        (None, _) => Scope::Records,
        (_, None) => Scope::Source,
        _ => Scope::Any,
    };
    let opened = match &options.adequacy.matrix {
        Some(file) => score_matrix(file, &options.adequacy, &mut outcome.document).map(|()| vec![]),
        None => Project::open(options, scope),
    };
    let mut projects = opened.unwrap_or_else(|failure| {
        outcome.settle(Err(failure));
        vec![]
    });
    if scope == Scope::Any {
        projects.iter_mut().for_each(Project::read_inputs_of_owners);
    }
    for (place, project) in projects.iter().enumerate() {
        let mut own = Outcome::new(name, project.settings.seed);
        own.document.simulated = project.catalog().simulated;
        own.document.sources = staleness::digests(project);
        own.document.problems.extend(project.code.problems().iter().cloned());
        let result = match &project.code {
            Code::Boxes(boxes) => on_boxes.map(|work| work(project, boxes, &mut own)),
            _ => on_source.map(|work| work(project, &mut own)),
        };
        own.settle(result.unwrap_or(Ok(())));
        if place == 0 {
            outcome = own;
        } else {
            outcome.document.absorb(own.document);
            outcome.added.extend(own.added);
            outcome.exit = outcome.exit.max(own.exit);
        }
    }
    if outcome.exit == Exit::Done
        && !outcome.document.has_results()
        && projects.iter().any(|own| !own.is_alone)
    {
        outcome.settle(Err(no_relations("no saved relation belongs to the targets asked for")));
    }
    let first = projects.first();
    first.inspect(|own| own.stamp(&mut outcome.document, std::mem::take(&mut outcome.shard), outcome.exit));
    finish(
        outcome,
        first.map(|own| own.settings.strictness).unwrap_or_default(),
        first.map(|own| &*own.folder),
        json,
    )
}

/// `folder` is the project's, if there is one.
fn finish(outcome: Outcome, strictness: Strictness, folder: Option<&Path>, json: bool) -> Exit {
    let Outcome { mut document, added, mut exit, .. } = outcome;
    if document.shard.is_none() {
        let missed = shortfalls(&document, strictness);
        exit = exit.max(if missed.is_empty() { Exit::Done } else { Exit::Violated });
        document.problems.extend(missed);
    }
    exit = exit.max(gates::verdict(&document));
    let document = crate::results::without_secrets(document);
    let has_results = document.has_results();
    let name = crate::results::name(&document);
    let home = folder.filter(|_| has_results || document.shard.is_some());
    if let Some(Err(error)) = home.map(|folder| Store::new(folder).save(&name, &document)) {
        warn(format!("the result was not saved in .covary/, so `covary explain` will not find it: {error}"));
    }
    let page =
        home.filter(|_| document.command == "run").map(|folder| reporting::write_page(&document, folder));
    let page = page.and_then(|page| {
        page.map_err(|error| warn(format!("the HTML report was not written: {error}"))).ok()
    });
    document.problems.iter().for_each(report);
    match &document.shard {
        Some(own) if !json => note(&format!(
            "shard {}/{} is in .covary/{name}; `covary report` merges it with the others",
            own.index, own.count
        )),
        Some(_) => {}
        None => annotate(&document, folder.unwrap_or(Path::new("."))),
    }
    exit.max(match (json, has_results) {
        (true, _) => print_json(&document),
        (false, true) => {
            let here = std::env::current_dir().unwrap_or_default();
            let page = page.map(|page| {
                covary_report::page_line(&page.strip_prefix(here).unwrap_or(&page).to_string_lossy())
            });
            print(&(covary_report::summary(&document, &added, width()) + &page.unwrap_or_default()))
        }
        (false, false) => Exit::Done,
    })
}

fn scan(project: &Project, outcome: &mut Outcome) -> Result<(), Failure> {
    let ids = targets_in_play(project)?;
    let saved = relations::load(project);
    let session = Session::start(project)?;
    let mut survey = Survey::new(&session, &saved.domains, record(&session));
    survey.cover(&ids, |_| false);
    outcome.document.targets = Some(ids.iter().map(|id| survey.entry(*id)).collect());
    Ok(())
}

fn check(project: &Project, outcome: &mut Outcome) -> Result<(), Failure> {
    let saved = relations::load(project);
    note_faults(&saved, outcome);
    if has_relations(project, &saved, "check")? {
        outcome.document.relations = Some(check::check_saved(&Session::start(project)?, &saved));
    }
    Ok(())
}

/// Whether any is selected. It fails if none is, and nothing else will explain that.
pub fn has_relations(project: &Project, saved: &relations::Saved, verb: &str) -> Result<bool, Failure> {
    project.warn_of_excluded_laws(saved);
    if saved.relations.iter().any(|relation| project.selects_law(&relation.law)) {
        return Ok(true);
    }
    let has_fault = saved.problems.iter().chain(project.code.problems()).any(|problem| problem.fatal);
    if has_fault || saved.stranded > 0 || !project.is_alone {
        return Ok(false);
    }
    Err(no_relations(&if project.is_narrowed() {
        "no saved relation belongs to the targets asked for".into()
    } else if !saved.retired.is_empty() {
        format!("every saved relation is ignored, so there are no relations to {verb}")
    } else {
        format!("there are no relations in {FOLDER}/ to {verb}")
    }))
}

fn no_relations(message: &str) -> Failure {
    Failure::inconclusive(message, Some("`covary discover` finds some"))
}

fn mutate(project: &Project, outcome: &mut Outcome) -> Result<(), Failure> {
    let request = mutate::Request::read(project, true)?;
    let saved = relations::load(project);
    note_faults(&saved, outcome);
    mutate::mutate(&Session::start(project)?, &saved, None, &request, outcome)
}

fn assess(project: &Project, outcome: &mut Outcome) -> Result<(), Failure> {
    let saved = relations::load(project);
    note_faults(&saved, outcome);
    targets_in_play(project)?;
    if saved.relations.is_empty() {
        let nothing = Failure::inconclusive(
            format!("there are no relations in {FOLDER}/ to score"),
            Some("`covary discover` finds some"),
        );
        return if saved.problems.is_empty() && project.is_alone { Err(nothing) } else { Ok(()) };
    }
    adequacy::adequacy(&Session::start(project)?, &saved, outcome)
}

fn run(project: &Project, outcome: &mut Outcome) -> Result<(), Failure> {
    let request = mutate::Request::read(project, false)?;
    find_relations(project, outcome, Some(&request))
}

fn discover(project: &Project, outcome: &mut Outcome) -> Result<(), Failure> {
    find_relations(project, outcome, None)
}

/// What `run` does once the new relations are saved.
fn score(
    session: &Session,
    survey: &Survey,
    measurements: Measurements,
    request: &mutate::Request,
    outcome: &mut Outcome,
) -> Result<(), Failure> {
    let mut saved = relations::load(session.project);
    adequacy::add_scores(session, &saved, measurements, outcome);
    // A violated relation judges no mutant, though the trials that mutants meet may not show the violation.
    let entries = outcome.document.relations.iter().flatten();
    let violated = entries.filter(|entry| entry.status == RelationStatus::Violated);
    let violated: BTreeSet<&String> = violated.map(|entry| &entry.claim.id).collect();
    saved.relations.retain(|relation| !violated.contains(&relation.law.id()));
    mutate::mutate(session, &saved, Some(survey), request, outcome)
}

/// Checks the saved relations and discovers more. With a `request`, it goes on to adequacy and mutants.
fn find_relations(
    project: &Project,
    outcome: &mut Outcome,
    request: Option<&mutate::Request>,
) -> Result<(), Failure> {
    let saved = relations::load(project);
    note_faults(&saved, outcome);
    let ids = targets_in_play(project)?;
    project.warn_of_excluded_laws(&saved);
    let session = Session::start(project)?;
    let targets = &project.catalog().targets;
    let mut in_play = project.owners(&saved);
    in_play.extend((0..targets.len()).filter(|id| project.is_selected(&targets[*id])));
    let weight = |id: usize| usize::from(project.wants_relations(&targets[id]) && !targets[id].implicit);
    let own = project.own_targets(in_play.into_iter().map(|id| (id, weight(id))));
    let mut measurements = request.map(|_| Measurements::default());
    let survey = with_consultation(project, &ids, |consultation| {
        Ok(timed("discovery", || {
            discover::discover(&session, &saved, &ids, &own, consultation, measurements.as_mut(), outcome)
        }))
    })?;
    if let Some((request, measurements)) = request.zip(measurements) {
        score(&session, &survey, measurements, request, outcome)?;
    }
    let document = &outcome.document;
    let has_suspects = document.candidates.iter().flatten().any(|entry| entry.rank.is_some());
    if document.relations.iter().flatten().next().is_none() && !has_suspects && document.mutants.is_none() {
        let any_callable = document.targets.iter().flatten().any(|target| target.callable);
        if !any_callable && project.options.shard.is_none() {
            return Err(Failure::inconclusive("no target could be called", Some("`covary scan` says why")));
        } else if document.command == "run" {
            return Err(Failure::inconclusive(
                "no relation was found, so nothing was checked",
                Some("you can write one in covary-relations/"),
            ));
        }
    }
    Ok(())
}

pub fn note_faults(saved: &relations::Saved, outcome: &mut Outcome) {
    outcome.document.problems.extend(saved.problems.iter().cloned());
    if saved.stranded > 0 {
        outcome.exit = Exit::Inconclusive;
    }
}

pub fn targets_in_play(project: &Project) -> Result<Vec<covary_core::target::TargetId>, Failure> {
    let nothing = || {
        Failure::inconclusive(
            format!("found no {} in `{}`", project.code.noun(), project.options.path.display()),
            None,
        )
    };
    let ids = Some(project.selected()).filter(|ids| !ids.is_empty()).ok_or_else(nothing)?;
    if ids.len() >= MANY_TARGETS && project.options.shard.is_none() {
        note(&format!(
            "{} targets can take many minutes; --only narrows a run, and --shard spreads `discover` over machines",
            ids.len()
        ));
    }
    Ok(ids)
}
