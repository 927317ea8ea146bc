//! Whether and when a call may be made: the caps, the rate, and giving up.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use covary_core::value::Outcome;

use super::answer::Verdict;
use super::{FOREVER, lock};

/// Faults in a row that are too many.
const MAX_SILENT_AT_FIRST: u32 = 3;
const MAX_SILENT: u32 = 6;
const MAX_BROKEN: u32 = 25;
/// How soon a waiting thread notices that another has given up.
const NAP: Duration = Duration::from_millis(100);

pub struct Meter {
    caps: Vec<Arc<AtomicU64>>,
    calls: AtomicU64,
    is_capped: AtomicBool,
    gap: Option<Duration>,
    next_start: Mutex<Instant>,
    has_answered: AtomicBool,
    silent: AtomicU32,
    broken: AtomicU32,
    given_up: OnceLock<String>,
    retried: Mutex<BTreeMap<String, usize>>,
    has_withheld_retry: AtomicBool,
}

impl Meter {
    pub fn new(caps: Vec<Arc<AtomicU64>>, rate: Option<f64>) -> Result<Self, String> {
        if rate.is_some_and(|rate| rate.is_nan() || rate <= 0.0) {
            return Err("the rate must be above 0".into());
        }
        Ok(Self {
            caps,
            calls: AtomicU64::new(0),
            is_capped: AtomicBool::new(false),
            gap: rate.map(|rate| Duration::from_secs_f64(rate.recip().min(FOREVER.as_secs_f64()))),
            next_start: Mutex::new(Instant::now()),
            has_answered: AtomicBool::new(false),
            silent: AtomicU32::new(0),
            broken: AtomicU32::new(0),
            given_up: OnceLock::new(),
            retried: Mutex::default(),
            has_withheld_retry: AtomicBool::new(false),
        })
    }

    /// Takes as many of the calls as every cap allows, and says how many that is.
    pub fn reserve(&self, wanted: usize) -> usize {
        // Endpoints share caps, and none may see what another has taken from only some of them.
        static TAKING: Mutex<()> = Mutex::new(());
        let _taking = lock(&TAKING);
        let granted = self.allowance().min(wanted as u64);
        for cap in &self.caps {
            cap.update(Relaxed, Relaxed, |left| left.saturating_sub(granted));
        }
        self.calls.fetch_add(granted, Relaxed);
        self.is_capped.fetch_or(granted < wanted as u64, Relaxed);
        granted as usize
    }

    /// Gives back a reserved call that was not made.
    pub fn refund(&self) {
        for cap in &self.caps {
            cap.fetch_add(1, Relaxed);
        }
        self.calls.fetch_sub(1, Relaxed);
    }

    pub fn allowance(&self) -> u64 {
        self.caps.iter().map(|cap| cap.load(Relaxed)).min().unwrap_or(u64::MAX)
    }

    /// Waits until a reserved call may start, for `delay` at least. If it never may, the call is given back.
    pub fn admit(&self, delay: Duration) -> Result<(), Outcome> {
        let earliest = Instant::now() + delay;
        loop {
            if let Some(refusal) = self.refusal() {
                self.refund();
                return Err(refusal);
            }
            let mut next_start = lock(&self.next_start);
            let now = Instant::now();
            let rest = earliest.max(*next_start).saturating_duration_since(now);
            if rest.is_zero() {
                *next_start = now + self.gap.unwrap_or_default();
                return Ok(());
            }
            drop(next_start);
            std::thread::sleep(rest.min(NAP));
        }
    }

    /// Keeps every thread from starting a call.
    pub fn pause(&self, time: Duration) {
        let mut next_start = lock(&self.next_start);
        *next_start = (*next_start).max(Instant::now() + time);
    }

    pub fn record(&self, verdict: Verdict) -> Outcome {
        let (outcome, streak, limit, what) = match verdict {
            Verdict::Answered(outcome) => {
                self.has_answered.store(true, Relaxed);
                self.silent.store(0, Relaxed);
                self.broken.store(0, Relaxed);
                return outcome;
            }
            Verdict::Hopeless(why) => {
                self.given_up.get_or_init(|| why.clone());
                return Outcome::Unavailable(why.into());
            }
            Verdict::Broken(outcome) => (outcome, &self.broken, MAX_BROKEN, "failed"),
            Verdict::Silent(outcome) => {
                let limit = if self.has_answered() { MAX_SILENT } else { MAX_SILENT_AT_FIRST };
                (outcome, &self.silent, limit, "got no answer")
            }
        };
        if streak.fetch_add(1, Relaxed) + 1 >= limit {
            self.given_up
                .get_or_init(|| format!("{limit} calls in a row {what}; the last {}", outcome.describe()));
        }
        outcome
    }

    /// Counts a failure that another try will hide.
    pub fn note_retry(&self, cause: &str) {
        *lock(&self.retried).entry(cause.into()).or_default() += 1;
    }

    pub fn retried(&self) -> BTreeMap<String, usize> {
        lock(&self.retried).clone()
    }

    pub fn note_withheld_retry(&self) {
        self.has_withheld_retry.store(true, Relaxed);
    }

    pub fn has_withheld_retry(&self) -> bool {
        self.has_withheld_retry.load(Relaxed)
    }

    /// What every request gets after giving up.
    pub fn refusal(&self) -> Option<Outcome> {
        self.given_up().map(|why| Outcome::Unavailable(why.into()))
    }

    pub fn given_up(&self) -> Option<&str> {
        self.given_up.get().map(String::as_str)
    }

    pub fn calls(&self) -> u64 {
        self.calls.load(Relaxed)
    }

    pub fn is_capped(&self) -> bool {
        self.is_capped.load(Relaxed)
    }

    pub fn has_rate(&self) -> bool {
        self.gap.is_some()
    }

    pub fn has_answered(&self) -> bool {
        self.has_answered.load(Relaxed)
    }
}
