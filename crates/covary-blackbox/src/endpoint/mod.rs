//! Reaches one black box.

mod answer;
mod credentials;
mod http;
mod launch;
mod long_lived;
mod meter;
mod per_call;
mod process;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use covary_core::value::{Outcome, Value};
use covary_files::json;
use covary_worker::parallel;

use self::http::{Retries, Service};
use self::launch::Launch;
use self::long_lived::Pool;
use self::meter::Meter;

/// Longer times are cut to this, so that adding them to the clock cannot overflow.
const FOREVER: Duration = Duration::from_secs(1 << 30);

#[derive(Clone, Debug)]
pub enum Route {
    /// A program and its arguments.
    Command(Vec<String>),
    /// The values of the headers are as written, with `${NAME}` for a variable of the environment.
    Url { url: String, headers: Vec<(String, String)> },
    /// `package.module:name`, and the interpreter.
    Function { path: String, python: PathBuf },
}

#[derive(Clone, Debug)]
pub struct Config {
    pub route: Route,
    /// Where processes start.
    pub folder: PathBuf,
    pub per_call: bool,
    /// For one answer, by the clock.
    pub timeout: Duration,
    /// Further tries of an HTTP request.
    pub retries: u32,
    /// Whether a request that may have taken effect can be sent again.
    pub idempotent: bool,
    /// Calls in a second.
    pub rate: Option<f64>,
    /// Calls under way at once.
    pub jobs: usize,
    /// How many calls each cap still allows. A call, or another try of one, takes one from all.
    pub caps: Vec<Arc<AtomicU64>>,
}

pub struct Endpoint {
    way: Way,
    meter: Meter,
    jobs: usize,
    idempotent: bool,
}

enum Way {
    LongLived(Pool),
    PerCall(Launch),
    Http(Service),
}

impl Endpoint {
    /// It starts and sends nothing. The error says what is wrong with the URL or the headers.
    pub fn new(config: Config) -> Result<Self, String> {
        let Config { route, folder, per_call, timeout, retries, idempotent, rate, jobs, caps } = config;
        let timeout = timeout.min(FOREVER);
        let jobs = jobs.max(1);
        let run = |launch| {
            if per_call { Way::PerCall(launch) } else { Way::LongLived(Pool::new(launch, idempotent)) }
        };
        let retries = Retries { most: retries, idempotent };
        let way = match route {
            Route::Command(words) => run(Launch::command(words, folder, timeout)),
            Route::Function { path, python } => run(Launch::function(path, python, folder, timeout)),
            Route::Url { url, headers } => Way::Http(Service::new(&url, &headers, timeout, retries, jobs)?),
        };
        Ok(Self { way, meter: Meter::new(caps, rate)?, jobs, idempotent })
    }

    /// One outcome for each list of arguments, in order.
    pub fn call(&mut self, requests: &[&[Value]]) -> Vec<Outcome> {
        let meter = &self.meter;
        let jobs = self.jobs;
        if let Some(refusal) = meter.refusal() {
            return vec![refusal; requests.len()];
        }
        let allowed = &requests[..meter.reserve(requests.len())];
        let mut outcomes = match &mut self.way {
            Way::LongLived(pool) => pool.call(allowed, jobs, meter),
            Way::PerCall(launch) => {
                parallel(allowed, jobs, || (), |_, args| per_call::call(launch, args, meter))
            }
            Way::Http(service) => parallel(allowed, jobs, || (), |_, args| service.call(args, meter)),
        };
        outcomes.resize(requests.len(), Outcome::Skipped);
        outcomes
    }

    /// The calls so far, with their retries.
    pub fn calls(&self) -> u64 {
        self.meter.calls()
    }

    /// By cause, the failed tries that were followed by another.
    pub fn retried(&self) -> BTreeMap<String, usize> {
        self.meter.retried()
    }

    /// Whether some failed request would have been sent again, had that been declared safe.
    pub fn has_withheld_retry(&self) -> bool {
        self.meter.has_withheld_retry()
    }

    pub fn is_idempotent(&self) -> bool {
        self.idempotent
    }

    /// Whether a call was not made because of a cap.
    pub fn is_capped(&self) -> bool {
        self.meter.is_capped()
    }

    /// Why it makes no more calls, other than a cap.
    pub fn given_up(&self) -> Option<&str> {
        self.meter.given_up()
    }
}

fn write_request(args: &[Value], out: &mut Vec<u8>) {
    match args {
        [only] => json::write(only, out),
        _ => json::write(&Value::list(args.iter().cloned()), out),
    }
}

/// What the locks here guard is whole at every moment.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
