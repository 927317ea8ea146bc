//! Progress and warnings, on stderr.

use std::io::Write;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use covary_core::document::Problem;
use indicatif::{ProgressBar, ProgressStyle};

/// In a log, long work prints a line this often. Short work prints nothing.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    /// Dropping it ends the thread that writes to a log.
    _running: Sender<()>,
}

impl Progress {
    /// A `total` of 0 means work that cannot be counted.
    pub fn new(label: &'static str, total: usize) -> Self {
        let template = if total == 0 {
            "{spinner} {prefix} {elapsed}"
        } else {
            "{spinner} {prefix} {pos}/{len} {elapsed} {wide_msg}"
        };
        let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_spinner());
        let bar = ProgressBar::new(total as u64).with_prefix(label).with_style(style);
        let (running, ended) = channel();
        if bar.is_hidden() {
            let bar = bar.clone();
            // Progress that cannot be shown is no reason to stop.
            let _ = std::thread::Builder::new().spawn(move || {
                while ended.recv_timeout(LOG_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    to_stderr(&if total == 0 {
                        format!("{label}\n")
                    } else {
                        format!("{label} {}/{total}\n", bar.position())
                    });
                }
            });
        } else {
            bar.enable_steady_tick(Duration::from_millis(150));
        }
        Self { bar, _running: running }
    }

    pub fn set(&self, done: usize) {
        self.bar.set_position(done as u64);
    }

    pub fn during<T>(&self, item: &str, work: impl FnOnce() -> T) -> T {
        self.bar.set_message(item.to_owned());
        let result = work();
        self.bar.inc(1);
        result
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

pub fn warn(message: impl Into<String>) {
    report(&Problem { fatal: false, ..Problem::new("", message) });
}

pub fn note(message: &str) {
    to_stderr(&covary_report::note(message));
}

pub fn report(problem: &Problem) {
    to_stderr(&covary_report::problem(problem));
}

/// With stderr closed there is nobody left to tell.
pub fn to_stderr(text: &str) {
    let _ = std::io::stderr().write_all(covary_guard::secrets::hide(text).as_bytes());
}

/// Reports the CPU seconds that `work` took, in this process and in those that it ended.
pub fn timed<T>(label: &str, work: impl FnOnce() -> T) -> T {
    let before = covary_guard::cpu_seconds();
    let result = work();
    timing(label, || covary_guard::cpu_seconds() - before);
    result
}

/// For the benchmarks, which set `COVARY_TIMINGS`.
pub fn timing(label: &str, seconds: impl FnOnce() -> f64) {
    if std::env::var_os("COVARY_TIMINGS").is_some() {
        to_stderr(&format!("timing: {label}: {:.3}\n", seconds()));
    }
}
