//! A process for each request.

use std::time::{Duration, Instant};

use covary_core::value::{Outcome, Value};

use super::launch::Launch;
use super::meter::Meter;
use super::process::Wait;

const ADVICE: &str = "stdout must hold one JSON value, and logs belong on stderr";

pub fn call(launch: &Launch, args: &[Value], meter: &Meter) -> Outcome {
    if let Err(refusal) = meter.admit(Duration::ZERO) {
        return refusal;
    }
    let mut process = match launch.start() {
        Ok(process) => process,
        Err(verdict) => {
            meter.refund();
            return meter.record(verdict);
        }
    };
    let mut request = Vec::new();
    launch.write(args, &mut request);
    process.send(&request);
    process.close();
    let start = Instant::now();
    let limit = launch.first_timeout();
    let wait = process.wait(limit, |process| process.is_flooded());
    launch.note_start_up(start.elapsed(), wait == Wait::Late);
    let status = process.end();
    let verdict = match (wait, process.rest()) {
        (Wait::Done, _) => launch.flood(&mut process),
        (Wait::Late, _) => launch.stall(&mut process, limit, ""),
        (_, text) if text.is_empty() || !status.is_some_and(|status| status.success()) => {
            launch.death(&process, status, "")
        }
        (_, text) => launch.read(text).unwrap_or_else(|why| {
            launch.garbage(&process, &format!("the answer is not JSON ({why})"), text, ADVICE)
        }),
    };
    meter.record(verdict)
}
