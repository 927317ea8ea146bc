//! The `covary` command: its arguments and settings, the registry of languages, and the printing of events.

mod cli;
mod dispatch;
mod explain;
mod ignore;
mod languages;
mod output;
mod report;
mod settings;
mod terminal;
mod timings;
mod words;

use std::process::ExitCode;

use clap::Parser;
use covary_language::Error;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

/// Source and laws are walked recursively, to depths that are bounded but generous.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    // SAFETY: no other thread has been started yet.
    unsafe { covary_engine::take_keys() };
    let cli = cli::Cli::parse();
    timings::print_if_asked();
    let work = || dispatch::catching_bugs(|| dispatch::dispatch(cli));
    let started = clean_up_on_interrupt()
        .and_then(|()| std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work));
    let result = match started {
        Ok(thread) => {
            thread.join().unwrap_or_else(|_| Err(Error::Bug("the command's thread was lost".into())))
        }
        Err(error) => Err(Error::because(error).behind("cannot start")),
    };
    result.unwrap_or_else(|error| terminal::fail(&error)).into()
}

/// From now on an interrupt ends the processes that Covary has started, and removes their folders.
fn clean_up_on_interrupt() -> std::io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP, SIGXFSZ])?;
    std::thread::Builder::new().spawn(move || {
        // A file that outgrows the user's limit is an error for whoever writes it, and no reason to stop.
        if let Some(signal) = signals.forever().find(|signal| *signal != SIGXFSZ) {
            covary_guard::end_all();
            covary_files::remove_all_scratch();
            std::process::exit(128 + signal);
        }
    })?;
    Ok(())
}
