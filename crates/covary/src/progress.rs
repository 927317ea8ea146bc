//! Progress and warnings, on stderr.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use covary_core::document::Problem;
use indicatif::{ProgressBar, ProgressStyle};

/// In a log, long work prints a line this often. Short work prints nothing.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    label: &'static str,
    last_logged: Mutex<Instant>,
}

impl Progress {
    /// A `total` of 0 means work that cannot be counted.
    pub fn new(label: &'static str, total: usize) -> Self {
        let template = if total == 0 {
            "{spinner} {prefix} {elapsed}"
        } else {
            "{spinner} {prefix} {pos}/{len} {elapsed} {wide_msg}"
        };
        let bar = ProgressBar::new(total as u64)
            .with_prefix(label)
            .with_style(ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_spinner()));
        if std::io::stderr().is_terminal() {
            bar.enable_steady_tick(Duration::from_millis(150));
        }
        Self { bar, label, last_logged: Mutex::new(Instant::now()) }
    }

    pub fn during<T>(&self, item: &str, work: impl FnOnce() -> T) -> T {
        self.bar.set_message(item.to_owned());
        let result = work();
        self.bar.inc(1);
        if let Ok(mut last) = self.last_logged.lock()
            && self.bar.is_hidden()
            && last.elapsed() > LOG_INTERVAL
        {
            *last = Instant::now();
            to_stderr(&format!(
                "{} {}/{}\n",
                self.label,
                self.bar.position(),
                self.bar.length().unwrap_or(0)
            ));
        }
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

pub fn report(problem: &Problem) {
    to_stderr(&covary_report::problem(problem));
}

/// With stderr closed there is nobody left to tell.
fn to_stderr(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}
