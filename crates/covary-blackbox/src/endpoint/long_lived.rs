//! Processes that answer line after line.
//!
//! Only its place ties an answer to its request, so answers are held until the process is known to have
//! printed nothing more. That is when it has gone back to reading, which shows in its taking the first byte
//! of the next request, sent alone. A fault in a window of requests puts all its answers in doubt, so a command
//! gets windows only if they can be sent again. A function's shim prints nothing else and takes one request at a
//! time, so there a fault concerns one call alone.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use covary_core::value::{Outcome, Value};
use covary_worker::parallel;

use super::answer::Verdict;
use super::launch::Launch;
use super::lock;
use super::meter::Meter;
use super::process::{Process, Wait};

const WINDOW: usize = 128;
/// Clean answers before requests are written ahead, and how fast they must be on average.
const FIRST_RUN: u32 = 64;
const FAST: Duration = Duration::from_millis(1);
/// The wait for further output when there is no next request: from a new process, and from a proven one.
const LONG_LOOK: Duration = Duration::from_millis(10);
const SHORT_LOOK: Duration = Duration::from_micros(200);
const EXIT_TIME: Duration = Duration::from_secs(1);

const ONE_LINE: &str = "each answer must be one line of JSON, and logs belong on stderr";
const FLUSH: &str = "it must flush stdout after each line, \
    and if it reads all of stdin before answering, set `per_call = true`";
const ONE_SHOT: &str = "if it handles only one request, set `per_call = true`";

pub struct Pool {
    launch: Launch,
    slots: Vec<Mutex<ProcessSlot>>,
    takes_windows: bool,
}

/// One process at a time, and what is known of it.
#[derive(Default)]
struct ProcessSlot {
    process: Option<Process>,
    /// The answers of this process.
    answers: usize,
    faults: u32,
    /// The clean answers since the speed was last judged, and their time.
    run: (u32, Duration),
    is_fast: bool,
    /// Whether output came after the last answer of a batch had been given out.
    is_suspect: bool,
}

impl Pool {
    pub fn new(launch: Launch, idempotent: bool) -> Self {
        Self { takes_windows: idempotent || launch.is_function, launch, slots: Vec::new() }
    }

    /// Each request has a call reserved.
    pub fn call(&mut self, requests: &[&[Value]], jobs: usize, meter: &Meter) -> Vec<Outcome> {
        let jobs = jobs.min(requests.len());
        self.slots.resize_with(jobs.max(self.slots.len()), Mutex::default);
        let batch = Batch {
            launch: &self.launch,
            meter,
            requests,
            next: AtomicUsize::new(0),
            jobs,
            takes_windows: self.takes_windows,
        };
        let shares = parallel(&self.slots[..jobs], jobs, || (), |_, slot| batch.serve(&mut lock(slot)));
        let mut outcomes = vec![Outcome::Skipped; requests.len()];
        for (place, outcome) in shares.into_iter().flatten() {
            outcomes[place] = outcome;
        }
        outcomes
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut processes: Vec<_> = self.slots.iter().filter_map(|slot| lock(slot).process.take()).collect();
        processes.iter_mut().for_each(Process::close);
        let start = Instant::now();
        for process in &mut processes {
            process.wait(EXIT_TIME.saturating_sub(start.elapsed()), |_| false);
        }
    }
}

impl ProcessSlot {
    fn note_answers(&mut self, count: usize, took: Duration) {
        // The first answer's time is mostly start-up.
        if self.answers > 0 {
            self.run = (self.run.0 + count as u32, self.run.1 + took);
        }
        self.answers += count;
        if self.run.0 >= FIRST_RUN << (2 * self.faults.min(6)) {
            let (count, took) = std::mem::take(&mut self.run);
            self.is_fast = took < FAST * count;
        }
    }

    fn retire(&mut self) {
        *self = Self { faults: self.faults, is_suspect: self.is_suspect, ..Self::default() };
    }

    fn note_fault(&mut self) {
        self.faults = self.faults.saturating_add(1);
        self.retire();
    }
}

struct Batch<'a> {
    launch: &'a Launch,
    meter: &'a Meter,
    requests: &'a [&'a [Value]],
    next: AtomicUsize,
    jobs: usize,
    takes_windows: bool,
}

/// A slot's part of a batch.
#[derive(Default)]
struct Share {
    queue: VecDeque<usize>,
    /// Answers that further output would put in doubt, and the text of the last.
    held: Vec<(usize, Verdict)>,
    last_line: Vec<u8>,
    done: Vec<(usize, Outcome)>,
}

impl Batch<'_> {
    fn serve(&self, slot: &mut ProcessSlot) -> Vec<(usize, Outcome)> {
        let mut share = Share::default();
        let mut text = Vec::new();
        loop {
            // A window is only risked if the caps allow for doing it again.
            let may_run_ahead = self.takes_windows
                && slot.is_fast
                && !self.meter.has_rate()
                && self.meter.allowance() >= (WINDOW * self.jobs) as u64;
            if share.queue.is_empty() {
                let count = if may_run_ahead { 2 * WINDOW } else { 1 };
                let first = self.next.fetch_add(count, Ordering::Relaxed);
                share.queue.extend(first..self.requests.len().min(first + count));
            }
            if share.queue.is_empty() {
                self.finish(slot, &mut share);
                return share.done;
            }
            // The last goes alone, since no request may follow to vouch for it.
            let count = if may_run_ahead { (share.queue.len() - 1).clamp(1, WINDOW) } else { 1 };
            text.clear();
            for &place in share.queue.range(..count) {
                self.launch.write(self.requests[place], &mut text);
            }
            let had_process = slot.process.is_some();
            if had_process && !self.vouch(slot, &mut share, &text[..1]) {
                continue;
            }
            let places: Vec<_> = share.queue.drain(..count).collect();
            if let Err(refusal) = self.meter.admit(Duration::ZERO) {
                (1..count).for_each(|_| self.meter.refund());
                share.done.extend(places.into_iter().map(|place| (place, refusal.clone())));
                slot.retire();
                continue;
            }
            self.exchange(slot, &mut share, &places, &text[usize::from(had_process)..]);
        }
    }

    /// Settles the held answers, and says whether the process took the byte and waits for the rest.
    fn vouch(&self, slot: &mut ProcessSlot, share: &mut Share, byte: &[u8]) -> bool {
        let Some(process) = &mut slot.process else { return false };
        let is_over = |process: &mut Process| !process.rest().is_empty() || process.has_read_all();
        // One that passes its input on as it comes, like `cat`, prints the byte too.
        let is_stray = |process: &Process| !process.rest().is_empty() && process.rest() != byte;
        let mut wait = process.wait(self.launch.timeout, is_over);
        let mut has_strayed = !process.rest().is_empty();
        if wait == Wait::Done && !has_strayed {
            process.send(byte);
            wait = process.wait(self.launch.timeout, |process| is_stray(process) || process.has_read_all());
            process.read();
            has_strayed = is_stray(process);
        }
        if !has_strayed {
            process.forget_stderr();
        }
        self.settle(slot, share, has_strayed);
        if wait != Wait::Done {
            slot.retire();
        }
        slot.process.is_some()
    }

    /// Settles the last answer of a share.
    fn finish(&self, slot: &mut ProcessSlot, share: &mut Share) {
        let Some(process) = slot.process.as_mut().filter(|_| !share.held.is_empty()) else { return };
        let must_exit = std::mem::take(&mut slot.is_suspect);
        let look = if must_exit {
            process.close();
            self.launch.timeout
        } else if self.launch.is_function {
            Duration::ZERO
        } else if slot.answers < FIRST_RUN as usize {
            LONG_LOOK
        } else {
            SHORT_LOOK
        };
        let wait = process.wait(look, |process| !process.rest().is_empty());
        self.settle(slot, share, wait == Wait::Done);
        slot.is_suspect = wait == Wait::Done;
        if must_exit || wait == Wait::Exited {
            slot.retire();
        }
    }

    fn settle(&self, slot: &mut ProcessSlot, share: &mut Share, has_strayed: bool) {
        let held = std::mem::take(&mut share.held);
        let Some(process) = slot.process.as_mut().filter(|_| has_strayed) else {
            share.done.extend(held.into_iter().map(|(place, verdict)| (place, self.meter.record(verdict))));
            return;
        };
        match held[..] {
            [] => slot.is_suspect = true,
            [(place, _)] => {
                let verdict = self.garbage(process, "it printed more than one line", &share.last_line);
                share.done.push((place, self.meter.record(verdict)));
            }
            _ => self.redo(share, &held.iter().map(|(place, _)| *place).collect::<Vec<_>>(), held.len()),
        }
        slot.note_fault();
    }

    fn exchange(&self, slot: &mut ProcessSlot, share: &mut Share, places: &[usize], text: &[u8]) {
        let mut process = match slot.process.take().map_or_else(|| self.launch.start(), Ok) {
            Ok(process) => process,
            Err(verdict) => {
                self.meter.refund();
                return share.done.push((places[0], self.meter.record(verdict)));
            }
        };
        let start = Instant::now();
        let is_new = slot.answers == 0;
        let limit = if is_new { self.launch.first_timeout() } else { self.launch.timeout };
        process.send(text);
        let answered = places.iter().try_for_each(|&place| {
            let verdict = self.receive(&mut process, limit, &mut share.last_line)?;
            share.held.push((place, verdict));
            Ok(())
        });
        if is_new {
            self.launch.note_start_up(start.elapsed(), matches!(answered, Err(Verdict::Silent(_))));
        }
        let Err(fault) = answered else {
            slot.process = Some(process);
            return slot.note_answers(places.len(), start.elapsed());
        };
        slot.note_fault();
        let answers = share.held.len();
        if self.launch.is_function {
            share.held.push((places[answers], fault));
            self.settle(slot, share, false);
            return places[answers + 1..].iter().rev().for_each(|&place| share.queue.push_front(place));
        }
        share.held.clear();
        match (places, &fault) {
            (&[place], _) => share.done.push((place, self.meter.record(fault))),
            (_, Verdict::Broken(Outcome::Died(_))) => self.redo(share, places, answers + 1),
            _ => self.redo(share, places, places.len()),
        }
    }

    /// After an error the process has ended.
    fn receive(
        &self,
        process: &mut Process,
        limit: Duration,
        line: &mut Vec<u8>,
    ) -> Result<Verdict, Verdict> {
        line.clear();
        let wait = process.wait(limit, |process| {
            line.extend(process.line().unwrap_or_default());
            !line.is_empty() || process.is_flooded()
        });
        match wait {
            Wait::Done if line.is_empty() => return Err(self.launch.flood(process)),
            Wait::Done => {}
            Wait::Late => {
                let advice = match process.rest() {
                    [] if self.meter.has_answered() => "",
                    [] => FLUSH,
                    _ => "an answer must end with a newline",
                };
                return Err(self.launch.stall(process, limit, advice));
            }
            Wait::Exited => {
                let status = process.end();
                let is_clean = status.is_some_and(|status| status.success());
                if !is_clean || process.rest().is_empty() {
                    return Err(self.launch.death(process, status, if is_clean { ONE_SHOT } else { "" }));
                }
                *line = process.take_rest();
            }
        }
        self.launch
            .read(line)
            .map_err(|why| self.garbage(process, &format!("the answer is not JSON ({why})"), line))
    }

    /// Ends the process, after a moment for it to finish what it was saying.
    fn garbage(&self, process: &mut Process, why: &str, line: &[u8]) -> Verdict {
        process.wait(LONG_LOOK, |process| process.is_flooded());
        process.end();
        self.launch.garbage(process, why, &[line, b"\n", process.rest()].concat(), ONE_LINE)
    }

    /// Queues a window again. The first `reached` were calls, so they count once more.
    fn redo(&self, share: &mut Share, places: &[usize], reached: usize) {
        self.meter.note_retry("fault among lines sent ahead");
        // With too little allowance, it is the last that are skipped.
        let kept = places.len() - reached + self.meter.reserve(reached);
        places[..kept].iter().rev().for_each(|&place| share.queue.push_front(place));
    }
}
