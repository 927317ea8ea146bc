//! Judges a mutant by tests: which to run and in what order, and whether a failure is really the mutant's doing.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::suite::UNRELIABLE;
use super::{Brittleness, Fate, Inventory, Operator, Status, Suite, Test};
use crate::names::words;

/// Fewer steps than this cost less than starting a test does.
const FEW_STEPS: u64 = 20_000;
/// A test with more turns of loops than this takes about a second in an interpreter, so the others go first.
const MANY_STEPS: u64 = 200_000;
/// Sites on which a forced failure is tried, since a test may swallow any one.
const CANARIES: usize = 5;

/// The most tests that are loaded by themselves, for a first try at a mutant that runs at start-up.
const FIRST_TRY: usize = 120;
/// A suite that takes no longer than this is run whole on every survivor.
const CHEAP_SECONDS: f64 = 0.1;

/// One run of some tests, from a fresh start, until one fails.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Job {
    pub mutant: Option<usize>,
    /// A site that raises when it is reached, in place of a mutant.
    pub canary: Option<usize>,
    /// The site of code that runs at start-up, before which the run must begin.
    pub before_site: Option<usize>,
    /// Whether the mutant's code has run at start-up already, and is to be run again before the tests.
    pub rebinds: bool,
    pub tests: Vec<usize>,
    /// Whether other tests need not even be loaded.
    pub partial: bool,
    /// Whether to run as the framework itself would, with no shortcut and no second look.
    pub careful: bool,
    /// Whether it may run in a process that earlier mutants have left as they found it.
    pub may_share: bool,
    /// Whether the mutant is also written into its file, in a copy of the project.
    pub patched: bool,
    /// Whether to find out [`Ran::left_other_state`].
    pub compares_state: bool,
    /// Picks the tests' random numbers.
    pub turn: u32,
}

impl Job {
    fn on_original(&self) -> Self {
        Self { mutant: None, rebinds: false, may_share: false, compares_state: false, ..self.clone() }
    }

    /// Its tests as far as this one.
    fn up_to(&self, test: usize) -> Vec<usize> {
        self.tests.iter().copied().take_while(|other| *other != test).chain([test]).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Assertion,
    Exception,
    /// Stopped by the count of its loops' turns.
    Endless,
    /// Stopped by the clock.
    Timeout,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    /// In the job's tests. `None` if it came while they were being loaded, from `place`.
    pub position: Option<usize>,
    pub place: Option<String>,
    pub brittle: Option<Brittleness>,
    /// Whether the test failed again at once.
    #[serde(default)]
    pub repeats: bool,
    /// How often it then passed in the same process, with the mutant switched off.
    #[serde(default)]
    pub passes: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Ran {
    pub failure: Option<Failure>,
    /// The units that were entered.
    pub units: Vec<usize>,
    /// Whether the tests passed, but may have left something else for later tests than on the original.
    pub left_other_state: bool,
}

pub trait TestRunner {
    /// An error is a fault of the runner's, and says nothing about the mutant.
    fn run(&mut self, job: &Job) -> Result<Ran, String>;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judgement {
    pub fate: Fate,
    /// The units that ran. Their numbers hold for one run only.
    #[serde(skip)]
    pub units: BTreeSet<usize>,
    /// The tests that were found to fail without the mutant, by name.
    pub exposed: BTreeMap<String, Exposure>,
    /// Whether it rests on the whole suite, and not only on the tests of its plan.
    pub rests_on_all: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exposure {
    pub why: String,
    /// Whether the test failed every time, in an order that is not the suite's.
    pub needs_order: bool,
}

impl From<Fate> for Judgement {
    fn from(fate: Fate) -> Self {
        Self { fate, units: BTreeSet::new(), exposed: BTreeMap::new(), rests_on_all: false }
    }
}

enum Settled {
    Detected(Fate),
    Passed { left_other_state: bool },
}

pub struct TestJudge<'a> {
    inventory: &'a Inventory,
    suite: &'a Suite,
    /// The usable tests that reach each site, and that enter each unit.
    covering: Vec<Vec<usize>>,
    entering: Vec<Vec<usize>>,
    at_start: BTreeSet<usize>,
    /// The tests of a run of the whole suite, whether that is quick, and by site its ordered tests.
    whole: Vec<usize>,
    is_cheap: bool,
    ordered: BTreeMap<usize, Vec<usize>>,
    /// The words in each test's name.
    titles: Vec<String>,
    /// How runs on the original code came out, and whether each test passes every time.
    controls: Mutex<HashMap<Job, Option<Failure>>>,
    steady: Mutex<HashMap<usize, Option<String>>>,
}

impl<'a> TestJudge<'a> {
    pub fn new(inventory: &'a Inventory, suite: &'a Suite) -> Self {
        let index = |size: usize, reached: fn(&Test) -> &[usize]| {
            let mut tests = vec![vec![]; size];
            for test in suite.usable() {
                reached(&suite.tests[test])
                    .iter()
                    .filter(|place| **place < size)
                    .for_each(|place| tests[*place].push(test));
            }
            tests
        };
        let mut ordered = BTreeMap::<usize, Vec<usize>>::new();
        for (place, test) in suite.tests.iter().enumerate().filter(|(_, test)| test.ordered) {
            test.sites.iter().for_each(|site| ordered.entry(*site).or_default().push(place));
        }
        let seconds: f64 = suite.tests.iter().filter_map(|test| test.least_seconds).sum();
        Self {
            inventory,
            suite,
            whole: suite.whole(),
            is_cheap: seconds < CHEAP_SECONDS,
            ordered,
            covering: index(inventory.sites, |test| &test.sites),
            entering: index(inventory.units.len(), |test| &test.units),
            at_start: suite.start_sites.iter().copied().collect(),
            titles: suite.tests.iter().map(|test| spaced(&test.group)).collect(),
            controls: Mutex::default(),
            steady: Mutex::default(),
        }
    }

    pub fn runs_at_start(&self, mutant: usize) -> bool {
        self.at_start.contains(&self.inventory.mutants[mutant].site)
    }

    /// Whether each run on it has to load the tests again.
    pub fn needs_start(&self, mutant: usize) -> bool {
        self.runs_at_start(mutant) && !self.suite.rebound_sites.contains(&self.inventory.mutants[mutant].site)
    }

    /// Whether the mutant could give another value in a test that reaches it. A boundary matters only on its edge.
    fn may_change(&self, mutant: usize, test: usize) -> bool {
        let about = &self.inventory.mutants[mutant];
        about.entry.operator != Operator::ConditionalBoundary
            || self.runs_at_start(mutant)
            || self.suite.memoised.contains(&about.site)
            || !self.suite.tests[test].off_edge.contains(&about.site)
    }

    /// Whether a test that runs only with the whole suite could notice it.
    fn needs_whole(&self, mutant: usize) -> bool {
        let tests = self.ordered.get(&self.inventory.mutants[mutant].site);
        tests.into_iter().flatten().any(|test| self.may_change(mutant, *test))
    }

    /// The tests that could notice the mutant, the likeliest first, and how many of them are likely at all.
    /// The order owes nothing to the clock, because it decides which failure comes first.
    pub fn plan(&self, mutant: usize) -> (Vec<usize>, usize) {
        let at_start = self.runs_at_start(mutant);
        let mut covering = self.covering[self.inventory.mutants[mutant].site].clone();
        covering.retain(|test| self.may_change(mutant, *test));
        let mutant = &self.inventory.mutants[mutant];
        // Which test meets such a site depends on those before it, so the suite keeps its order.
        if self.suite.memoised.contains(&mutant.site) && (at_start || !covering.is_empty()) {
            return (self.whole.clone(), 0);
        }
        let mut plan: Vec<usize> = if at_start { self.suite.usable().collect() } else { covering.clone() };
        let readers = || mutant.unit.iter().chain(mutant.readers.iter().filter(|_| at_start));
        let names: Vec<String> =
            readers().take(8).map(|unit| spaced(&self.inventory.units[*unit].name)).collect();
        let mut is_likely = vec![false; self.suite.tests.len()];
        covering
            .iter()
            .chain(readers().flat_map(|unit| &self.entering[*unit]))
            .for_each(|test| is_likely[*test] = true);
        let rank = |test: usize| {
            let is_named = is_likely[test] && names.iter().any(|name| self.titles[test].contains(name));
            let about = &self.suite.tests[test];
            let free = if self.suite.cheapest_first { FEW_STEPS } else { MANY_STEPS };
            let cost = (about.steps / free).checked_ilog2();
            (about.starts_programs, !is_likely[test], cost, !is_named)
        };
        plan.sort_by_cached_key(|test| rank(*test));
        let likely = plan.partition_point(|test| matches!(rank(*test), (false, false, ..)));
        let added = self.suite.add_primer(&mut plan).filter(|place| *place < likely);
        let likely = plan.len().min(likely + usize::from(added.is_some()));
        (plan, likely)
    }

    /// The tests that read the mutant's file as data, as a linter or an extractor of messages does.
    pub fn readers(&self, mutant: usize) -> Vec<usize> {
        let file = &self.inventory.mutants[mutant].entry.file;
        let mut tests =
            self.suite.usable().filter(|test| self.suite.tests[*test].reads.contains(file)).collect();
        self.suite.add_primer(&mut tests);
        tests
    }

    fn is_executed(&self, mutant: usize) -> bool {
        let site = self.inventory.mutants[mutant].site;
        self.runs_at_start(mutant) || self.ordered.contains_key(&site) || !self.covering[site].is_empty()
    }

    /// Whether any test runs its code or reads its file.
    pub fn is_reached(&self, mutant: usize) -> bool {
        self.is_executed(mutant) || !self.readers(mutant).is_empty()
    }

    /// A kill rests on the tests up to the one that failed, and any other verdict on all that could have.
    pub fn grounds(&self, mutant: usize, judgement: &Judgement) -> Vec<usize> {
        let mut tests = [self.plan(mutant).0, self.readers(mutant)].concat();
        let is_killer = |test: &usize| Some(&self.suite.tests[*test].name) == judgement.fate.by.as_ref();
        match tests.iter().position(is_killer) {
            Some(place) if !judgement.rests_on_all => tests.truncate(place + 1),
            _ if judgement.rests_on_all || self.needs_whole(mutant) => tests.extend(&self.whole),
            _ => tests.extend(&self.covering[self.inventory.mutants[mutant].site]),
        }
        tests
    }

    pub fn judge(&self, mutant: usize, runner: &mut dyn TestRunner) -> Judgement {
        let mut judgement = Judgement::from(Fate::new(Status::NoCoverage));
        judgement.fate = self
            .judge_by_running(mutant, runner, &mut judgement)
            .unwrap_or_else(|why| Fate::because(Status::Error, why));
        judgement
    }

    /// First come the tests that are likely to notice the mutant. Then come those that read its file, and last the whole
    /// suite in its own order, if that could show more.
    fn judge_by_running(
        &self,
        mutant: usize,
        runner: &mut dyn TestRunner,
        judgement: &mut Judgement,
    ) -> Result<Fate, String> {
        let site = self.inventory.mutants[mutant].site;
        let at_start = self.runs_at_start(mutant);
        let (mut tests, likely) = self.plan(mutant);
        let needs_start = self.needs_start(mutant);
        let job = Job {
            mutant: Some(mutant),
            before_site: needs_start.then_some(site),
            rebinds: at_start && !needs_start,
            ..Job::default()
        };
        let mut needs_whole = at_start || tests == self.whole || self.needs_whole(mutant);
        let is_run = needs_whole || !tests.is_empty();
        let is_memoised = self.suite.memoised.contains(&site);
        if at_start || is_memoised {
            tests.truncate(likely.min(FIRST_TRY));
        }
        let is_whole = tests == self.whole;
        if !tests.is_empty() {
            let first = Job {
                // Loading the tests is most of the cost at start-up, so a few are loaded by themselves.
                partial: needs_start && tests.len() * 2 <= self.whole.len(),
                may_share: !needs_start,
                compares_state: self.suite.shares_state && !needs_whole,
                tests,
                ..job.clone()
            };
            match self.settle(first, runner, judgement)? {
                Settled::Detected(fate) => return Ok(fate),
                Settled::Passed { left_other_state } => needs_whole |= left_other_state,
            }
        }
        let readers =
            Job { mutant: Some(mutant), tests: self.readers(mutant), patched: true, ..Job::default() };
        if !readers.tests.is_empty()
            && let Settled::Detected(fate) = self.settle(readers, runner, judgement)?
        {
            return Ok(fate);
        }
        if !is_run {
            return Ok(Fate::new(if self.is_executed(mutant) {
                Status::Survived
            } else {
                Status::NoCoverage
            }));
        }
        judgement.rests_on_all = needs_whole;
        // Some code may have read a table unseen, so only a real start can show that its mutant survives.
        if (!is_whole || job.rebinds) && (needs_whole || (self.suite.shares_state && self.is_cheap)) {
            let mut tests = self.whole.clone();
            tests.retain(|test| !judgement.exposed.contains_key(&self.suite.tests[*test].name));
            let whole = Job { tests, before_site: at_start.then_some(site), rebinds: false, ..job };
            if let Settled::Detected(fate) = self.settle(whole, runner, judgement)? {
                judgement.rests_on_all = true;
                return Ok(fate);
            }
        }
        Ok(Fate::new(Status::Survived))
    }

    /// Runs the job until it passes, or a test fails because of the mutant.
    fn settle(
        &self,
        mut job: Job,
        runner: &mut dyn TestRunner,
        judgement: &mut Judgement,
    ) -> Result<Settled, String> {
        // A failure that has been seen once, and whether it was in a careful run.
        let mut unconfirmed: Option<(usize, bool)> = None;
        loop {
            let ran = runner.run(&job)?;
            judgement.units.extend(ran.units);
            let failed = ran.failure.as_ref().and_then(|failure| job.tests.get(failure.position?).copied());
            if let Some((earlier, careful)) = unconfirmed.filter(|(earlier, _)| Some(*earlier) != failed) {
                let once =
                    careful.then(|| "it is flaky: it failed on a mutant, and then passed on it".to_owned());
                if let Some(why) = self.unsteadiness(earlier, &job, runner)?.or(once) {
                    self.expose(earlier, why, &job, runner, judgement)?;
                    job.tests.retain(|test| *test != earlier);
                    unconfirmed = None;
                    continue;
                }
            }
            let Some(failure) = ran.failure else {
                return Ok(Settled::Passed { left_other_state: ran.left_other_state });
            };
            let Some(test) = failed else {
                // Only the loading matters, so the tests are named only where they say what to load.
                let tests = if job.partial { job.tests.clone() } else { vec![] };
                return match self.control(&job, tests, runner)?.filter(|other| other.position.is_none()) {
                    Some(other) => {
                        Err(format!("the tests do not load without the mutant either: {}", other.message))
                    }
                    None => {
                        let rebound = job
                            .mutant
                            .filter(|_| job.rebinds)
                            .map(|own| self.inventory.mutants[own].entry.file.clone());
                        Ok(Settled::Detected(fate(&failure, failure.place.clone().or(rebound))))
                    }
                };
            };
            let stopped = matches!(failure.kind, FailureKind::Endless | FailureKind::Timeout);
            let mut trouble = if failure.passes < self.steady_runs(test) {
                self.unsteadiness(test, &job, runner)?
            } else {
                None
            };
            if trouble.is_none() && failure.passes == 0 {
                trouble = self.needs_order(test, &job, runner)?;
            }
            if let Some(why) = trouble {
                self.expose(test, why, &job, runner, judgement)?;
                job.tests.retain(|other| *other != test);
                unconfirmed = None;
            } else if failure.repeats || stopped || unconfirmed.is_some_and(|(earlier, _)| earlier == test) {
                return Ok(Settled::Detected(fate(&failure, Some(self.suite.tests[test].name.clone()))));
            } else if unconfirmed.is_some_and(|(_, careful)| careful) {
                return Err("the tests fail in another place each time".into());
            } else {
                unconfirmed = Some((test, job.careful));
                job.careful = true;
            }
        }
    }

    /// Notes that a test of the job cannot be trusted.
    fn expose(
        &self,
        test: usize,
        why: String,
        job: &Job,
        runner: &mut dyn TestRunner,
        judgement: &mut Judgement,
    ) -> Result<(), String> {
        let mut needs_order = self.suite.shares_state && !self.whole.starts_with(&job.up_to(test));
        for turn in 1..=2 {
            needs_order =
                needs_order && self.needs_order(test, &Job { turn, ..job.clone() }, runner)?.is_some();
        }
        judgement.exposed.insert(self.suite.tests[test].name.clone(), Exposure { why, needs_order });
        Ok(())
    }

    /// How `tests` fail on the original, when they are started as `job` is.
    fn control(
        &self,
        job: &Job,
        tests: Vec<usize>,
        runner: &mut dyn TestRunner,
    ) -> Result<Option<Failure>, String> {
        let control = Job { tests, ..job.on_original() };
        let key = Job { before_site: None, ..control.clone() };
        if let Some(known) = lock(&self.controls).get(&key) {
            return Ok(known.clone());
        }
        let mut failure = runner.run(&control)?.failure;
        if failure.is_some() && !control.careful {
            failure = runner.run(&Job { careful: true, ..control })?.failure;
        }
        lock(&self.controls).insert(key, failure.clone());
        Ok(failure)
    }

    /// Why the test fails on the original after those that come before it in the job, if it does.
    fn needs_order(
        &self,
        test: usize,
        job: &Job,
        runner: &mut dyn TestRunner,
    ) -> Result<Option<String>, String> {
        let mut tests = job.up_to(test);
        while let Some(failure) = self.control(job, tests.clone(), runner)? {
            match failure.position.filter(|position| position + 1 < tests.len()) {
                Some(position) => _ = tests.remove(position),
                None => return Ok(Some(format!("{UNRELIABLE}: {}", failure.message))),
            }
        }
        Ok(None)
    }

    fn steady_runs(&self, test: usize) -> usize {
        self.suite.tests[test].steady_runs()
    }

    /// Why the test cannot be trusted to pass on the original, if it cannot.
    fn unsteadiness(
        &self,
        test: usize,
        job: &Job,
        runner: &mut dyn TestRunner,
    ) -> Result<Option<String>, String> {
        if let Some(known) = lock(&self.steady).get(&test) {
            return Ok(known.clone());
        }
        let once = Job { tests: job.up_to(test), careful: false, ..job.on_original() };
        let repeated = [once.tests.clone(), vec![test; self.steady_runs(test)]].concat();
        let mut verdict = None;
        if runner.run(&Job { tests: repeated, ..once.clone() })?.failure.is_none() {
            lock(&self.controls).insert(Job { before_site: None, ..once }, None);
        } else {
            // Some tests pass only once in a process, so each run gets a fresh one.
            for turn in 0..self.steady_runs(test).div_ceil(2) as u32 {
                verdict = self.needs_order(test, &Job { turn, careful: true, ..once.clone() }, runner)?;
                if verdict.is_some() {
                    break;
                }
            }
        }
        Ok(lock(&self.steady).entry(test).or_insert(verdict).clone())
    }

    /// Whether the tests pass even when the code that they reach is made to raise.
    pub fn is_deaf(&self, runner: &mut dyn TestRunner) -> bool {
        let reached = self
            .covering
            .iter()
            .enumerate()
            .filter(|(site, tests)| !tests.is_empty() && !self.at_start.contains(site));
        let sites: Vec<_> = reached.collect();
        let mut tried = sites.iter().step_by(sites.len().div_ceil(CANARIES).max(1)).map(|(site, tests)| {
            runner.run(&Job {
                canary: Some(*site),
                tests: tests.iter().copied().take(3).collect(),
                ..Job::default()
            })
        });
        !sites.is_empty() && tried.all(|ran| ran.is_ok_and(|ran| ran.failure.is_none()))
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn spaced(name: &str) -> String {
    format!(" {} ", words(name).join(" "))
}

fn fate(failure: &Failure, by: Option<String>) -> Fate {
    let status = match failure.kind {
        FailureKind::Assertion => Status::Killed,
        FailureKind::Exception => Status::Crashed,
        FailureKind::Endless | FailureKind::Timeout => Status::Timeout,
    };
    let by_clock = failure.kind == FailureKind::Timeout;
    Fate { by, brittle: failure.brittle, by_clock, ..Fate::because(status, &failure.message) }
}
