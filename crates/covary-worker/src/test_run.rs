//! One run of a program that is a test, under its guard.

use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use covary_guard::{Activity, Policy};

use crate::suite::ran_out_of_cpu;

const KEPT_BYTES: usize = 64 << 10;
const POLL_MILLISECONDS: i32 = 50;

#[derive(Clone, Copy)]
pub struct Allowance {
    pub cpu_seconds: f64,
    pub seconds: f64,
}

pub struct TestRun {
    /// From `wait`. It is `None` if the time ran out.
    pub status: Option<i32>,
    /// The end of what it printed, on either stream.
    pub output: String,
    /// By the clock, or of CPU time if that is more.
    pub seconds: f64,
    pub activity: Activity,
}

impl TestRun {
    pub fn run(mut command: Command, mut policy: Policy, allowance: Allowance) -> io::Result<Self> {
        let (mut reader, writer) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        crate::snapshots::freeze(&mut command);
        policy.cpu_seconds = allowance.cpu_seconds;
        let mut process = policy.spawn(command)?;
        let group = &mut process.group;
        let start = Instant::now();
        let limit = Duration::from_secs_f64(allowance.seconds);
        let mut output = Vec::new();
        let mut chunk = [0; 16 << 10];
        while start.elapsed() < limit {
            let mut wanted = libc::pollfd { fd: reader.as_raw_fd(), events: libc::POLLIN, revents: 0 };
            // SAFETY: it is given one valid entry.
            if unsafe { libc::poll(&mut wanted, 1, POLL_MILLISECONDS) } > 0 {
                match reader.read(&mut chunk)? {
                    0 => break,
                    count => output.extend(&chunk[..count]),
                }
                if output.len() > 2 * KEPT_BYTES {
                    output.drain(..output.len() - KEPT_BYTES);
                }
            } else if group.exits_within(Duration::ZERO) {
                break;
            }
        }
        let has_ended = group.exits_within(limit.saturating_sub(start.elapsed()));
        let seconds = start.elapsed().as_secs_f64().max(children_seconds(group.id()).unwrap_or(0.0));
        let status =
            group.end().map(ExitStatusExt::into_raw).filter(|status| has_ended && !ran_out_of_cpu(*status));
        let output = String::from_utf8_lossy(&output).into_owned();
        Ok(Self { status, output, seconds, activity: process.take_activity() })
    }
}

/// The CPU time of those that this process has waited for.
fn children_seconds(id: u32) -> Option<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let ticks = stat.rsplit_once(") ")?.1.split(' ').skip(13).take(2).flat_map(str::parse::<f64>);
    Some(ticks.sum::<f64>() / 100.0)
}
