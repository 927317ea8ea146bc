//! Runs the tests on the original code, to learn which can be trusted and what each one reaches.

use std::collections::BTreeMap;

use covary_core::mutation::{FailureKind, Suite, Test};
use covary_guard::{Footprint, explain};
use covary_worker::{Allowance, parallel};
use serde::{Deserialize, Serialize};

use super::Track;
use super::bench::{Bench, Outcome, add_to_footprint, fault};
use super::board::Switches;
use super::programs::Case;

const ALLOWANCE: Allowance = Allowance { cpu_seconds: 3600.0, seconds: 300.0 };
/// A test that is slower than this is repeated only once it kills.
pub(super) const QUICK_SECONDS: f64 = 0.2;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    pub suite: Suite,
    /// The test targets and doctests that do not compile, and why.
    pub broken: BTreeMap<String, String>,
    /// How many tests may run at once, if there is a limit.
    pub most_jobs: Option<usize>,
}

impl Baseline {
    /// What the tests use is added to `footprint`.
    pub fn establish(track: &Track, jobs: usize, footprint: &mut Footprint) -> Result<Self, String> {
        let most_jobs = track.permissions.shares_anything().then_some(1).or(track.programs.threads);
        let observed = parallel(
            &track.programs.cases,
            most_jobs.unwrap_or(jobs).clamp(1, jobs),
            || Bench::new(*track),
            |bench, case| {
                let bench = bench.as_ref()?;
                observe(track, bench, case).map(|test| (test, bench.take_activity()))
            },
        );
        let (tests, activities): (Vec<_>, Vec<_>) = observed.into_iter().collect::<Result<_, _>>()?;
        activities.iter().for_each(|activity| add_to_footprint(activity, track, footprint));
        let suite = Suite { tests, cheapest_first: true, ..Suite::default() };
        Ok(Self { suite, broken: track.programs.broken.clone(), most_jobs })
    }
}

fn observe(track: &Track, bench: &Bench, case: &Case) -> Result<Test, String> {
    let group = case.name.split_once(": ").map_or(&*case.name, |(_, title)| title).into();
    let mut test = Test { name: case.name.clone(), group, digest: case.digest.clone(), ..Test::default() };
    let run = |test: &mut Test, has_room| -> Result<Outcome, String> {
        let outcome = bench.run(case, Switches::default(), ALLOWANCE, has_room)?;
        test.seconds = test.seconds.max(outcome.seconds);
        test.least_seconds =
            Some(test.least_seconds.map_or(outcome.seconds, |least| least.min(outcome.seconds)));
        test.steps = test.steps.max(bench.board.steps().map_err(fault)?);
        merge(&mut test.sites, bench.board.sites(track.inventory.sites).map_err(fault)?);
        merge(&mut test.units, bench.board.units(track.inventory.units.len()).map_err(fault)?);
        Ok(outcome)
    };
    let first = run(&mut test, false)?;
    let has_timed_out = first.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Timeout);
    let needs_room = first.is_cramped() || (first.failure.is_some() && !has_timed_out);
    let second = needs_room.then(|| run(&mut test, true)).transpose()?;
    let last = second.as_ref().unwrap_or(&first);
    test.hindrance = explain(&last.refusals);
    match (&first.failure, &last.failure) {
        (_, Some(failure)) => test.set_aside("it fails", &failure.message),
        (Some(failure), None) if !first.is_cramped() && run(&mut test, false)?.failure.is_none() => {
            test.set_aside("it is flaky", &failure.message)
        }
        _ => {
            test.exclusive =
                first.used_fixed_port || first.failure.is_some() || first.refusals != last.refusals
        }
    }
    if test.unusable.is_none() && test.seconds < QUICK_SECONDS {
        let has_room = test.exclusive;
        run(&mut test, has_room)?.failure.inspect(|failure| test.set_aside("it is flaky", &failure.message));
    }
    Ok(test)
}

pub(super) fn merge(known: &mut Vec<usize>, more: Vec<usize>) {
    known.extend(more);
    known.sort_unstable();
    known.dedup();
}
