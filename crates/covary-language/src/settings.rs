//! The settings that hold for any language.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use covary_core::mutation::Operator;
use covary_guard::Server;

/// The seconds that one call may be given.
pub const TIMEOUTS: RangeInclusive<f64> = 0.05..=3600.0;

#[derive(Clone, Default)]
pub struct Settings {
    pub seed: u64,
    pub jobs: usize,
    pub trials: Option<usize>,
    /// The name of the language that was asked for.
    pub language: Option<String>,
    pub timeout: Option<f64>,
    /// Without one, the command chooses.
    pub budget: Option<TimeBudget>,
    pub only: Vec<String>,
    pub exclude: Vec<String>,
    pub allow: Vec<String>,
    /// Full paths, free of links.
    pub allow_write: Vec<PathBuf>,
    pub allow_read: Vec<PathBuf>,
    pub allow_network: Vec<Server>,
    pub unconfined: bool,
    pub test_args: Vec<String>,
    pub no_tests: bool,
    pub keep_recorded_text: bool,
    /// In their usual order.
    pub operators: Vec<Operator>,
    pub skip_calls: Vec<String>,
    pub fail_under: Option<f64>,
    pub strictness: Strictness,
}

/// How long a command may go on starting new work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeBudget {
    Unlimited,
    Of(Duration),
}

impl FromStr for TimeBudget {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        if text == "none" {
            return Ok(Self::Unlimited);
        }
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let unit = match unit {
            "s" | "sec" | "second" | "seconds" => Some(1.0),
            "m" | "min" | "minute" | "minutes" => Some(60.0),
            "h" | "hour" | "hours" => Some(3600.0),
            _ => None,
        };
        let seconds = number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| number * unit);
        let time = seconds
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
            .filter(|time| !time.is_zero());
        time.map(Self::Of).ok_or("expected a time with its unit, such as 90s, 5m or 2h, or none")
    }
}

/// What fails a run for what it did not show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strictness {
    pub fail_on_undetermined: bool,
    pub require_both_kinds: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn budgets() {
        let of = |seconds| Some(TimeBudget::Of(Duration::from_secs(seconds)));
        let table = [
            ("90s", of(90)),
            (" 5 Min", of(300)),
            ("1.5h", of(5400)),
            ("None", Some(TimeBudget::Unlimited)),
            ("5", None),
            ("0s", None),
            ("-1m", None),
            ("1e400s", None),
            ("5ms", None),
            ("", None),
        ];
        for (text, expected) in table {
            assert_eq!(text.parse().ok(), expected, "{text}");
        }
    }
}
