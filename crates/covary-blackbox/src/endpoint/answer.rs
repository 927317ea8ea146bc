//! What came of a call, and what that says about the black box.

use std::time::Duration;

use covary_core::value::{Outcome, Raised};

pub const MAX_ANSWER_BYTES: usize = 16 << 20;
pub const TOO_LARGE: &str = "the answer is larger than the limit of 16 MiB";
const EXCERPT_CHARS: usize = 200;

pub enum Verdict {
    Answered(Outcome),
    /// A death, or garbage.
    Broken(Outcome),
    /// A stall, or no way through.
    Silent(Outcome),
    /// No later call can do better.
    Hopeless(String),
}

impl Verdict {
    pub fn garbage(why: String) -> Self {
        Self::Broken(raised(&["BadAnswer"], why))
    }

    pub fn stall(limit: Duration, detail: &str) -> Self {
        let seconds = (limit.as_secs_f64() * 1e3).round() / 1e3;
        Self::Silent(Outcome::Died(format!("did not answer within {seconds} s{detail}").into()))
    }
}

pub fn raised(classes: &[&str], message: String) -> Outcome {
    let classes = classes.iter().map(|&class| class.into()).collect();
    Outcome::Raised(Raised::new(classes, message))
}

/// Without a byte order mark, and without white space around it.
pub fn trim(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii();
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii()
}

/// The start of a text, on one line.
pub fn excerpt(text: &[u8]) -> String {
    let text = trim(text);
    let start = String::from_utf8_lossy(&text[..text.len().min(4 * EXCERPT_CHARS + 1)]);
    let shown: String = start.chars().take(EXCERPT_CHARS).collect();
    let rest = if shown.len() < start.len() { "…" } else { "" };
    let shown = shown.replace("\r\n", "\n").replace('\n', "\\n").replace(char::is_control, " ");
    format!("{shown}{rest}")
}
