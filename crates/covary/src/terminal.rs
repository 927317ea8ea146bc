//! Shows on stderr how a command goes: progress, warnings, and findings as they are found.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use covary_core::document::{Found, Problem};
use covary_language::{Error, Event, Exit, Listener, Work};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

const TICK: Duration = Duration::from_millis(150);
/// In a log, long work prints a line this often. Short work prints nothing.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
/// A finding waits this long, since the summary of a command that ends by then says it as soon.
const DELAY: Duration = Duration::from_secs(1);
/// Findings of one kind that are shown ahead of the summary.
const MAX_SHOWN: usize = 20;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

#[derive(Default)]
pub struct Terminal(Mutex<State>);

#[derive(Default)]
struct State {
    /// By the id of their work.
    bars: BTreeMap<usize, ProgressBar>,
    logged: Option<Instant>,
    /// The findings so far: by kind, their ids.
    found: [BTreeSet<String>; 3],
    /// Lines, each with the time at which it is due.
    waiting: Vec<(Instant, String)>,
}

impl Terminal {
    pub fn start() -> Arc<Self> {
        let terminal = Arc::new(Self::default());
        let weak = Arc::downgrade(&terminal);
        // Progress that cannot be shown is no reason to stop.
        let _ = std::thread::Builder::new().spawn(move || {
            while weak.upgrade().map(|terminal| terminal.state().tick()).is_some() {
                std::thread::sleep(TICK);
            }
        });
        terminal
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listener for Terminal {
    fn hear(&self, event: &Event) {
        match event {
            Event::Working(work) => self.state().show(work),
            Event::Rested(id) => self.state().hide(*id),
            Event::Found(found) => self.state().announce(found),
            Event::Note(message) => note(message),
            Event::Warning(problem) => report(problem),
            Event::Finished(document, _) => {
                self.state().waiting.clear();
                document.problems.iter().for_each(report);
            }
            _ => {}
        }
    }
}

impl State {
    fn show(&mut self, work: &Work) {
        let bar = self.bars.entry(work.id).or_insert_with(|| {
            let template = match work.total {
                0 => "{spinner} {prefix} {elapsed}",
                _ => "{spinner} {prefix} {pos}/{len} {elapsed} {wide_msg}",
            };
            let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_spinner());
            BARS.add(ProgressBar::new(work.total as u64)).with_style(style).with_prefix(work.label)
        });
        bar.set_position(work.done as u64);
        bar.set_message(work.item.escape_debug().to_string());
    }

    fn hide(&mut self, id: usize) {
        if let Some(bar) = self.bars.remove(&id) {
            bar.finish_and_clear();
            BARS.remove(&bar);
        }
    }

    fn announce(&mut self, found: &Found) {
        let (kind, id, delay) = match found {
            Found::Violation(entry) => (0, &entry.claim.id, DELAY),
            Found::Suspect(entry) => (1, &entry.claim.id, DELAY),
            Found::Survivor(entry) => (2, &entry.id, if BARS.is_hidden() { LOG_INTERVAL } else { DELAY }),
        };
        if self.found[kind].len() < MAX_SHOWN && self.found[kind].insert(id.clone()) {
            self.waiting.push((Instant::now() + delay, covary_report::found(found)));
        }
    }

    fn tick(&mut self) {
        let now = Instant::now();
        self.waiting.extract_if(.., |(due, _)| *due <= now).for_each(|(_, line)| to_stderr(&line));
        if !BARS.is_hidden() {
            return self.bars.values().for_each(ProgressBar::tick);
        }
        if now < *self.logged.get_or_insert(now) + LOG_INTERVAL {
            return;
        }
        let is_done = |bar: &ProgressBar| bar.position() > 0 && bar.length() == Some(bar.position());
        let long = self.bars.values().filter(|bar| bar.elapsed() >= LOG_INTERVAL && !is_done(bar));
        let parts: Vec<String> = long
            .map(|bar| match bar.length() {
                Some(total @ 1..) => format!("{} {}/{total}", bar.prefix(), bar.position()),
                _ => bar.prefix(),
            })
            .collect();
        if !parts.is_empty() {
            self.logged = Some(now);
            to_stderr(&(parts.join(", ") + "\n"));
        }
    }
}

pub fn fail(error: &Error) -> Exit {
    error.problems().iter().for_each(report);
    error.exit()
}

pub fn warn(message: impl Into<String>) {
    report(&Problem::warning("", message));
}

pub fn note(message: &str) {
    to_stderr(&covary_report::note(message));
}

pub fn report(problem: &Problem) {
    to_stderr(&covary_report::problem(problem));
}

/// With stderr closed there is nobody left to tell.
pub fn to_stderr(text: &str) {
    let _ = BARS.suspend(|| std::io::stderr().write_all(covary_guard::secrets::hide(text).as_bytes()));
}
