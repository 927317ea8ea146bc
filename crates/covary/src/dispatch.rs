//! Sets up the listeners of a command, runs it, and publishes its result.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use clap::CommandFactory;
use covary_core::document::{Document, Problem};
use covary_engine::{
    Collector, Command as Work, Heading, Ignoring, Options, locate, score_matrix, withhold_doubted,
};
use covary_files::Store;
use covary_language::{Context, Error, Event, Events, Exit, Listener, TimeBudget};

use crate::cli::{Cli, Command, CommonFlags};
use crate::output::{Annotations, Printer, print, print_json};
use crate::terminal::Terminal;
use crate::{explain, ignore, languages, report, settings};

/// Changes when Covary does.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " ", env!("COVARY_SOURCE"));

pub fn dispatch(cli: Cli) -> Result<Exit, Error> {
    Ok(match cli.command {
        Command::Run(flags) => execute(Work::Run, flags.split()),
        Command::Scan(flags) => execute(Work::Scan, (flags, Options::default())),
        Command::Discover(flags) => execute(Work::Discover, flags.split()),
        Command::Check(flags) => execute(Work::Check, flags.split()),
        Command::Try(flags) => execute(Work::Try, flags.split()?),
        Command::Diff(flags) => execute(Work::Diff, flags.split()),
        Command::Mutate(flags) => execute(Work::Mutate, flags.split()),
        Command::Adequacy(flags) => execute(Work::Adequacy, flags.split()),
        Command::Augment(flags) => execute(Work::Augment, flags.split()),
        Command::Export(flags) => execute(Work::Export, flags.split()),
        Command::Audit(flags) => {
            let heading =
                Heading { command: "audit", strictness: flags.strictness.into(), ..Heading::default() };
            Run::start(heading, flags.json).finish(|run| flags.audit.run(&run.events))
        }
        Command::Report(flags) => report::report(flags)?,
        Command::Explain { id, path, json, languages } => {
            explain::explain(id.as_deref(), &path, json, &|path, seed, mutant| {
                let flags = CommonFlags {
                    path: path.into(),
                    seed: Some(seed),
                    languages: languages.clone(),
                    ..CommonFlags::default()
                };
                search_further(&flags, mutant)
            })?
        }
        Command::Ignore { ids, why, project, languages } => {
            let flags = CommonFlags { path: project, languages, ..CommonFlags::default() };
            ignore::ignore(&ids, &why, &flags.path, &|ignoring| write_ignored(&flags, ignoring))?
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "covary", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
        Command::Schema => print_json(&schemars::schema_for!(Document)),
    })
}

/// A panic is a bug of Covary's, and is told as one.
pub fn catching_bugs<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Bug(text.unwrap_or("a step panicked").into()))
    })
}

fn execute(work: Work, (flags, options): (CommonFlags, Options)) -> Exit {
    let heading = Heading {
        command: work.name(),
        seed: flags.seed.unwrap_or(0),
        shard: options.shard,
        ..Heading::default()
    };
    Run::start(heading, flags.json).finish(|run| {
        if let Some(file) = &options.adequacy.matrix {
            return score_matrix(file, &options.adequacy, &run.events);
        }
        if matches!(flags.budget, Some(TimeBudget::Of(_))) && options.model.model.is_some() {
            return Err(Error::usage(
                "--budget does not apply to a model",
                Some("--max-requests bounds that work".into()),
            ));
        }
        run.work_on_project(work, &flags, options)
    })
}

/// Its result is neither printed nor saved.
fn search_further(flags: &CommonFlags, mutant: &str) -> Document {
    let mut options = Options::default();
    options.mutation.mutant = vec![mutant.into()];
    let mut run = Run::start(Heading::default(), flags.json);
    if let Err(error) = run.work_on_project(Work::Explain, flags, options) {
        run.events.send(Event::Failed(&error));
    }
    let mut document = run.collector.conclude(run.heading).document;
    run.folder.iter().for_each(|folder| withhold_doubted(&mut document, folder));
    document
}

/// Gives the ids that were written, and what went wrong.
fn write_ignored(flags: &CommonFlags, ignoring: Ignoring) -> (BTreeSet<String>, Vec<Problem>) {
    let mut run = Run::start(Heading::default(), flags.json);
    if let Err(error) = run.work_on_project(Work::Ignore, flags, Options { ignoring, ..Options::default() }) {
        run.events.send(Event::Failed(&error));
    }
    run.collector.written()
}

struct Run {
    heading: Heading,
    json: bool,
    /// The project's, once that is known.
    folder: Option<PathBuf>,
    events: Events,
    collector: Arc<Collector>,
}

/// Writes the HTML report of `run`, and tells the printer where it is.
struct PageWriter(PathBuf, Arc<Printer>);

impl Listener for PageWriter {
    fn hear(&self, event: &Event) {
        if let Event::Finished(document, _) = event
            && document.command == Work::Run.name()
            && document.has_results()
            && let Some(page) = report::write_page(document, &self.0)
        {
            self.1.page.get_or_init(|| page);
        }
    }
}

impl Run {
    fn start(heading: Heading, json: bool) -> Self {
        let collector = Arc::new(Collector::default());
        Self {
            heading,
            json,
            folder: None,
            events: Events::default().and(Terminal::start()).and(collector.clone()),
            collector,
        }
    }

    fn work_on_project(
        &mut self,
        work: Work,
        flags: &CommonFlags,
        mut options: Options,
    ) -> Result<(), Error> {
        let (folder, file) = locate(&flags.path, &languages::all())?;
        let (settings, of_languages) = settings::load(&folder, flags, &options.mutation)?;
        options.path.clone_from(&flags.path);
        options.replay_flags = flags.for_replay();
        options.language_options = of_languages.shared_by_shards();
        self.heading.seed = settings.seed;
        self.heading.strictness = settings.strictness;
        self.folder = Some(folder.clone());
        let context = Arc::new(Context::new(folder, file, settings, self.events.clone(), VERSION));
        covary_engine::execute(work, &context, &of_languages.registry(), &options)
    }

    fn finish(mut self, work: impl FnOnce(&mut Self) -> Result<(), Error>) -> Exit {
        if let Err(error) = catching_bugs(|| work(&mut self)) {
            self.events.send(Event::Failed(&error));
        }
        let mut result = self.collector.conclude(self.heading);
        self.folder.iter().for_each(|folder| withhold_doubted(&mut result.document, folder));
        let store = self.folder.as_deref().map(Store::new);
        if let Some((study, store)) = result.document.study.as_mut().zip(store.as_ref()) {
            report::write_plots(study, store);
        }
        let printer = Arc::new(Printer { json: self.json, ..Printer::default() });
        let folder = self.folder.unwrap_or(".".into());
        let events = self.events.and(Arc::new(PageWriter(folder.clone(), printer.clone())));
        let events = events.and(Arc::new(Annotations(folder))).and(printer.clone());
        result.publish(store.as_ref(), &events).max(printer.exit.get().copied().unwrap_or_default())
    }
}
