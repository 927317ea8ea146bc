//! What a test suite does on the original code: which tests can be trusted, and what each one reaches.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

/// Runs with other random numbers, for the tests that use any, and the seconds that they may take together.
const CHANCE_TURNS: u32 = 8;
const CHANCE_SECONDS: f64 = 2.0;
/// When more tests than this fail in reverse order, one culprit is likelier than so many.
const MAX_VICTIMS: usize = 10;

/// A test that kills is repeated on the original for about this long, within these bounds on the count.
const STEADY_SECONDS: f64 = 0.2;
const STEADY_RUNS: (usize, usize) = (2, 12);

/// A test that fails in reverse has to pass this often more in the suite's own order, to be trusted there.
const ORDERED_RUNS: u32 = 3;

/// In a suite with more tests than this, only those that run mutated code are tried in another order.
const LARGE_SUITE: usize = 2000;

pub(super) const UNRELIABLE: &str = "it is flaky, or depends on the order of the tests";

/// One run of one test.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Observation {
    pub failure: Option<String>,
    pub seconds: f64,
    /// Turns of loops.
    pub steps: u64,
    /// Sites, and how often each was reached, up to a cap.
    pub hits: Vec<(usize, u8)>,
    /// Those of the sites that only ever compared unequal values.
    #[serde(default)]
    pub off_edge: Vec<usize>,
    /// A checksum of `hits`.
    pub path: u32,
    pub units: Vec<usize>,
    /// The source files that it read as data.
    pub reads: BTreeSet<String>,
    pub uses_chance: bool,
    pub starts_programs: bool,
    /// What the guard stopped it from doing, as a sentence.
    pub hindrance: Option<String>,
}

pub trait Observer {
    /// Runs these tests in order from a fresh start, and reports on each. `turn` picks their random numbers,
    /// and `careful` is as in a [`super::Job`].
    fn observe(&mut self, tests: &[usize], turn: u32, careful: bool) -> Result<Vec<Observation>, String>;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Test {
    pub name: String,
    /// The cases of one parametrised test share a group.
    pub group: String,
    /// Changes when its own code does.
    pub digest: String,
    /// Why it is not run on the mutants that it reaches.
    pub unusable: Option<String>,
    /// Whether it still takes part when the whole suite is run, since it only needs that order.
    pub ordered: bool,
    /// What the guard stopped it from doing, as a sentence. It may have passed all the same.
    pub hindrance: Option<String>,
    /// A test that has to run before it.
    pub primer: Option<usize>,
    /// Of its slowest run, and of its quickest.
    pub seconds: f64,
    pub least_seconds: Option<f64>,
    pub steps: u64,
    pub sites: Vec<usize>,
    /// Those of them where no run of it lay on the edge of the comparison.
    pub off_edge: BTreeSet<usize>,
    /// Stands for how often it reaches each site, unless that depends on the tests before it.
    pub path: Option<u32>,
    pub units: Vec<usize>,
    pub reads: BTreeSet<String>,
    pub starts_programs: bool,
    /// Whether it uses something that two runs at once would fight over.
    pub exclusive: bool,
}

impl Test {
    pub fn may_kill(&self) -> bool {
        self.unusable.is_none() || self.ordered
    }

    /// Notes a run on the original code that failed.
    pub fn set_aside(&mut self, if_failed: &str, failure: &str) {
        let cause = self.hindrance.as_deref().unwrap_or(if_failed);
        self.unusable.get_or_insert(format!("{cause}: {failure}"));
    }

    /// How often it has to pass on the original before it may kill.
    pub fn steady_runs(&self) -> usize {
        ((STEADY_SECONDS / self.seconds) as usize).clamp(STEADY_RUNS.0, STEADY_RUNS.1)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// The sites that are reached before any test runs, in that order, and the units.
    pub start_sites: Vec<usize>,
    pub start_units: Vec<usize>,
    /// Those of the sites whose results nothing reads until a test does, and that can be worked out again by then.
    pub rebound_sites: BTreeSet<usize>,
    /// Sites whose results are kept, so that a test may depend on one without reaching it.
    pub memoised: BTreeSet<usize>,
    /// Whether even a small difference in steps decides which test meets a mutant first.
    #[serde(default)]
    pub cheapest_first: bool,
    /// Whether the tests run in one process, so that one can leave something for another.
    pub shares_state: bool,
}

impl Suite {
    /// Goes on from `forward`, which is a run of every test in its usual order.
    pub fn establish(&mut self, forward: &[Observation], observer: &mut dyn Observer) -> Result<(), String> {
        // A fixture that the guard has stopped fails again for each later test, without trying.
        let hindered = forward.iter().filter_map(|seen| seen.failure.as_ref().zip(seen.hindrance.as_ref()));
        let causes: HashMap<&String, &String> = hindered.collect();
        for (test, seen) in forward.iter().enumerate() {
            self.tests[test].hindrance =
                seen.failure.as_ref().and_then(|failure| causes.get(failure).copied().cloned());
            self.note(test, seen, "it fails");
        }
        // A test that runs none of the mutated code meets mutants only with the whole suite, and in its order.
        let is_large = forward.len() > LARGE_SUITE;
        let matters = |test: &usize| !is_large || !forward[*test].hits.is_empty();
        let passed: Vec<usize> = self.usable().collect();
        let backwards: Vec<usize> = self.usable().rev().filter(matters).collect();
        let mut reverse = backwards_run(&backwards, observer)?;
        let mut victims: Vec<usize> =
            (0..reverse.len()).rev().filter(|place| reverse[*place].failure.is_some()).collect();
        for (place, seen) in
            self.prime(&victims.iter().map(|place| backwards[*place]).collect::<Vec<_>>(), observer)?
        {
            reverse[victims[place]] = seen;
        }
        victims.retain(|place| reverse[*place].failure.is_some());
        for &place in victims.iter().filter(|_| victims.len() > MAX_VICTIMS) {
            reverse[place] = observer.observe(&[backwards[place]], 0, true)?.swap_remove(0);
        }
        backwards.iter().zip(&reverse).for_each(|(test, seen)| self.note(*test, seen, UNRELIABLE));
        self.find_ordered(&passed, observer)?;
        // A result that is kept is computed by whichever test comes first, so the counts change with the order.
        for (&test, seen) in backwards.iter().zip(&reverse) {
            let first = BTreeSet::from_iter(&forward[test].hits);
            let second = BTreeSet::from_iter(&seen.hits);
            if seen.failure.is_none() {
                self.tests[test].path = (first == second).then_some(seen.path);
                self.memoised.extend(first.symmetric_difference(&second).map(|(site, _)| site));
                let edges = [&forward[test], seen].map(|own| BTreeSet::from_iter(&own.off_edge));
                self.memoised.extend(edges[0].symmetric_difference(&edges[1]).copied());
            }
        }

        let mut lucky: Vec<usize> = self.usable().filter(|test| forward[*test].uses_chance).collect();
        self.add_primer(&mut lucky);
        let is_quick = lucky.iter().map(|test| forward[*test].seconds).sum::<f64>() < CHANCE_SECONDS;
        for turn in (1..=if is_quick { CHANCE_TURNS } else { 1 }).filter(|_| !lucky.is_empty()) {
            for (&test, seen) in lucky.iter().zip(observer.observe(&lucky, turn, true)?) {
                if let Some(failure) = seen.failure {
                    self.tests[test].unusable.get_or_insert(format!("it is flaky: {failure}"));
                }
            }
        }
        Ok(())
    }

    /// Marks those of the tests that passed at first which fail only when the order is another.
    fn find_ordered(&mut self, tests: &[usize], observer: &mut dyn Observer) -> Result<(), String> {
        for test in tests {
            self.tests[*test].ordered = self.tests[*test].unusable.is_some();
        }
        for turn in 0..ORDERED_RUNS {
            if tests.iter().any(|test| self.tests[*test].ordered) {
                for (test, seen) in tests.iter().zip(observer.observe(tests, turn, true)?) {
                    self.tests[*test].ordered &= seen.failure.is_none();
                }
            }
        }
        Ok(())
    }

    /// Some tests fail by themselves but pass after any other, whose fixtures set up what they use. They depend
    /// on no test's doing. This gives their places in `victims`, and how each ran after such a test.
    fn prime(
        &mut self,
        victims: &[usize],
        observer: &mut dyn Observer,
    ) -> Result<Vec<(usize, Observation)>, String> {
        let mut earlier: Vec<usize> =
            self.usable().take_while(|test| victims.first().is_some_and(|first| test < first)).collect();
        earlier.dedup_by_key(|test| &self.tests[*test].group);
        if earlier.len() < 3 {
            return Ok(vec![]);
        }
        let alone = observer.observe(victims, 0, true)?.into_iter().enumerate();
        let mut primed: Vec<_> = alone.filter(|(_, seen)| seen.failure.is_some()).collect();
        for primer in [earlier[earlier.len() - 1], earlier[earlier.len() / 2], earlier[0]] {
            let tests: Vec<usize> =
                [primer].into_iter().chain(primed.iter().map(|(place, _)| victims[*place])).collect();
            let seen = if primed.is_empty() { vec![] } else { observer.observe(&tests, 0, true)? };
            let places = primed.into_iter().map(|(place, _)| place);
            primed =
                places.zip(seen.into_iter().skip(1)).filter(|(_, seen)| seen.failure.is_none()).collect();
        }
        primed.iter().for_each(|(place, _)| self.tests[victims[*place]].primer = Some(earlier[0]));
        Ok(primed)
    }

    /// Makes sure that a test which needs another before it has one, and says where that was put.
    pub fn add_primer(&self, tests: &mut Vec<usize>) -> Option<usize> {
        let (place, primer) =
            tests.iter().enumerate().find_map(|(place, test)| Some((place, self.tests[*test].primer?)))?;
        if tests[..place].contains(&primer) || self.tests[primer].unusable.is_some() {
            return None;
        }
        tests.retain(|test| *test != primer);
        tests.insert(place, primer);
        Some(place)
    }

    fn note(&mut self, test: usize, seen: &Observation, if_failed: &str) {
        let test = &mut self.tests[test];
        test.hindrance = seen.hindrance.clone().or(test.hindrance.take());
        if let Some(failure) = &seen.failure {
            test.set_aside(if_failed, failure);
        }
        test.seconds = test.seconds.max(seen.seconds);
        test.steps = test.steps.max(seen.steps);
        test.least_seconds = Some(test.least_seconds.map_or(seen.seconds, |least| least.min(seen.seconds)));
        test.reads.extend(seen.reads.iter().cloned());
        test.starts_programs |= seen.starts_programs;
        test.off_edge.extend(seen.off_edge.iter().filter(|site| test.sites.binary_search(site).is_err()));
        for (site, _) in seen.hits.iter().filter(|(site, _)| seen.off_edge.binary_search(site).is_err()) {
            test.off_edge.remove(site);
        }
        let merge = |known: &mut Vec<usize>, more: &mut dyn Iterator<Item = usize>| {
            known.extend(more);
            known.sort_unstable();
            known.dedup();
        };
        merge(&mut test.sites, &mut seen.hits.iter().map(|(site, _)| *site));
        merge(&mut test.units, &mut seen.units.iter().copied());
    }

    pub fn usable(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.tests.len()).filter(|test| self.tests[*test].unusable.is_none())
    }

    /// Every test that may kill, in the suite's own order.
    pub fn whole(&self) -> Vec<usize> {
        (0..self.tests.len()).filter(|test| self.tests[*test].may_kill()).collect()
    }
}

/// A failure that only the shortcut gives, and gives each time, is no failure.
fn backwards_run(tests: &[usize], observer: &mut dyn Observer) -> Result<Vec<Observation>, String> {
    let quick = observer.observe(tests, 0, false)?;
    if quick.iter().all(|seen| seen.failure.is_none()) {
        return Ok(quick);
    }
    let careful = observer.observe(tests, 0, true)?;
    if quick.iter().zip(&careful).all(|(quick, careful)| quick.failure.is_none() || careful.failure.is_some())
    {
        return Ok(careful);
    }
    let again = observer.observe(tests, 0, false)?;
    let decide = |((quick, again), careful): ((Observation, Observation), Observation)| match (
        &quick.failure,
        &again.failure,
    ) {
        (Some(_), None) => quick,
        (None, Some(_)) => again,
        _ => careful,
    };
    Ok(quick.into_iter().zip(again).zip(careful).map(decide).collect())
}
