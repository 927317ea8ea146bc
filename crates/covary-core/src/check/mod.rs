//! Runs the saved relations of one target.

mod statistical;

use crate::catalog::{Fit, Inputs, TargetId};
use crate::document::RelationStatus;
use crate::domain::{Domain, World};
use crate::generate::{Pool, Stream};
use crate::law::{DeadEnd, Discard, Judged, Law, Owner, Trial, why_discarded, write_type};
use crate::rates::Rate;
use crate::runner::{Memo, Runner};
use crate::trial::{BATCH, BLOCK, LawUnderTest, Tally, bind_inputs, judge_all, judge_inputs, shrink};
use crate::value::Value;

/// For each relation, unless the user asks for another number.
pub const CHECK_TRIALS: usize = 500;
/// A relation gives up after this many inputs for each trial that was asked for.
pub(crate) const DRAWS_PER_TRIAL: usize = 10;

/// Inputs that are looked at again to say why they were discarded.
const EXPLAINED: usize = 24;

pub(crate) const DID_NOT_REPEAT: &str =
    "this did not repeat in a fresh worker, so it depends on earlier calls, the time or chance";
const FOUND_BY_SEARCH: &str = "the usual trials miss this input; the search for adequacy found it";

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub seed: u64,
    pub trials: usize,
}

#[derive(Clone)]
pub struct Checked {
    pub law: Law,
    pub status: RelationStatus,
    pub tally: Tally,
    pub counterexample: Option<Trial>,
    pub reason: Option<String>,
    /// Lines for a relation file that would give it trials.
    pub fix: Option<String>,
    /// Whether the clock had a say in the result.
    pub by_clock: bool,
    /// How many inputs were tried first.
    pub replayed: usize,
    /// Where it was judged by how often it fails: that rate, and the same on equal calls.
    pub rate: Option<Rate>,
    pub noise: Option<Rate>,
}

impl Checked {
    /// Without the consistent trials that it has kept, which no report shows.
    pub fn for_report(&self) -> Self {
        Self { tally: self.tally.counts(), ..self.clone() }
    }

    /// Takes in a violation that came to light after its trials.
    pub fn refute(&mut self, failure: Trial, pool: &Pool, owner: Owner, runner: &mut dyn Runner) {
        self.tally.record(Judged::Trial(failure.clone().into()));
        let (trial, repeats) = smallest(&LawUnderTest::new(self.law.clone(), pool), owner, &failure, runner);
        self.status = RelationStatus::Violated;
        self.counterexample = Some(trial);
        self.reason = Some(if repeats { FOUND_BY_SEARCH } else { DID_NOT_REPEAT }.to_owned());
    }
}

/// Each law comes with inputs to try first, such as the last that violated it. They count only if they fail, so
/// that the trials of a relation that holds are the same with them or without.
pub fn check(
    world: &World,
    id: TargetId,
    domain: &Domain,
    laws: Vec<(Law, Vec<Vec<Value>>)>,
    budget: Budget,
    runner: &mut dyn Runner,
) -> Vec<Checked> {
    check_noting(world, id, domain, laws, budget, runner, &mut |_, _| {})
}

/// The same, and tells `note` of each trial and the place of its law.
pub(crate) fn check_noting(
    world: &World,
    id: TargetId,
    domain: &Domain,
    laws: Vec<(Law, Vec<Vec<Value>>)>,
    budget: Budget,
    runner: &mut dyn Runner,
    note: &mut dyn FnMut(usize, &Trial),
) -> Vec<Checked> {
    let owner = Owner { catalog: world.catalog, id, domain, gating: false };
    let pool = Pool::new(world, id, domain, budget.seed, Stream::Check);
    let mut memo = Memo::default();
    let policy = world.target(id).policy;
    let is_given = policy.inputs == Inputs::Given;
    let mut subjects = Vec::new();
    let mut replayed = Vec::new();
    for (law, remembered) in laws {
        let mut subject = LawUnderTest::new(law, &pool);
        subject.tally.rows = is_given.then(Vec::new);
        // One failure says nothing against a rate.
        let remembered = if subject.law.spec.max_rate.is_some() { vec![] } else { remembered };
        let fits = |inputs: &&Vec<Value>| {
            subject
                .types
                .iter()
                .zip(*inputs)
                .all(|(ty, value)| ty.admits(value, Fit::Argument, world.catalog))
        };
        let jobs: Vec<_> = remembered.iter().filter(fits).map(|inputs| (&subject.law, &inputs[..])).collect();
        replayed.push(jobs.len());
        if !jobs.is_empty() {
            runner.refresh();
            let mut judged = judge_all(&jobs, owner, &mut Memo::at_scale(1.0), runner);
            if policy.may_be_noisy {
                subject.steadiness.test(&subject.law, &mut judged, owner, runner);
            }
            for judged in judged.into_iter().filter(violates) {
                if !(is_given && subject.tally.is_repeat(&judged, false)) {
                    subject.tally.record(judged);
                }
            }
        }
        subjects.push(subject);
    }

    let mut drawn = 0;
    let mut by_clock = false;
    let wants_more = |subject: &LawUnderTest| {
        let tally = &subject.tally;
        let is_capped = tally.discards.contains_key(&Discard::Capped);
        tally.trials() < budget.trials
            && !is_statistical(subject)
            && (policy.is_remote || !tally.costly)
            && tally.effect.is_none()
            && !is_capped
            && !(tally.distinct() == 0 && tally.is_past_limit)
    };
    while drawn < budget.trials.saturating_mul(DRAWS_PER_TRIAL) {
        let open: Vec<usize> = (0..subjects.len())
            .filter(|place| wants_more(&subjects[*place]) && !subjects[*place].exhausted(drawn))
            .collect();
        by_clock = !open.is_empty() && runner.out_of_time();
        if open.is_empty() || by_clock {
            break;
        }
        if drawn % BLOCK == 0 || subjects.iter().any(|subject| subject.tally.costly) {
            runner.refresh();
        }
        memo.clear();
        // Batches start small, so that a slow target meets the clock early.
        let size = (drawn + 25).min(budget.trials).min(BATCH).min(BLOCK - drawn % BLOCK);
        let size = batch_within(size, open.len(), runner);
        let rows = judge_inputs(
            &open.iter().map(|place| &subjects[*place]).collect::<Vec<_>>(),
            &pool,
            drawn..drawn + size,
            owner,
            &mut memo,
            runner,
        );
        for (place, mut row) in open.into_iter().zip(rows) {
            let LawUnderTest { law, tally, steadiness, .. } = &mut subjects[place];
            if policy.may_be_noisy {
                steadiness.test(law, &mut row, owner, runner);
            }
            row.into_iter().for_each(|judged| {
                if tally.trials() < budget.trials && !(is_given && tally.is_repeat(&judged, false)) {
                    if let Judged::Trial(trial) = &judged {
                        note(place, trial);
                    }
                    tally.record(judged)
                }
            });
        }
        drawn += size;
    }
    let conclude = |(place, (mut subject, replayed)): (usize, (LawUnderTest, usize))| {
        if !policy.may_be_noisy {
            subject.steadiness.probe(&subject.law, &subject.tally.failures, owner, runner);
        }
        if is_statistical(&subject) {
            return statistical::judge(subject, &pool, owner, budget, runner, &mut |trial| {
                note(place, trial)
            });
        }
        let seen = subject.tally.trials() + subject.tally.discarded() + subject.tally.repeats;
        let drawn = if subject.every_input.as_ref().is_some_and(|all| seen < all.len()) { 0 } else { drawn };
        let by_clock = by_clock && wants_more(&subject);
        Checked { replayed, ..conclude(subject, (world, &pool), owner, drawn, by_clock, runner) }
    };
    subjects.into_iter().zip(replayed).enumerate().map(conclude).collect()
}

fn is_statistical(subject: &LawUnderTest) -> bool {
    subject.law.spec.max_rate.is_some() || subject.steadiness.noise.is_some()
}

/// Batches are small enough for their answers to fit in memory, and under a cap for every law to get its share of the calls.
pub(crate) fn batch_within(size: usize, laws: usize, runner: &dyn Runner) -> usize {
    let size = runner.most_calls().map_or(size, |most| (most / (laws + 1)).clamp(1, size));
    runner.allowance().map_or(size, |left| (left as usize / (2 * laws + 2)).clamp(1, size))
}

fn violates(judged: &Judged) -> bool {
    matches!(judged, Judged::Trial(trial) if trial.verdict.violates())
}

fn conclude(
    subject: LawUnderTest,
    (world, pool): (&World, &Pool),
    owner: Owner,
    drawn: usize,
    by_clock: bool,
    runner: &mut dyn Runner,
) -> Checked {
    let mut counterexample = None;
    let mut by_clock = by_clock;
    let mut fix = None;
    let (status, reason) = if let Some(first) = subject.tally.failures.first() {
        let (trial, repeats) = smallest(&subject, owner, first, runner);
        by_clock = trial.crash.as_ref().is_some_and(|crash| crash.outcome == crate::value::Outcome::Hung);
        counterexample = Some(trial);
        (RelationStatus::Violated, (!repeats).then(|| DID_NOT_REPEAT.to_owned()))
    } else if let Some((_, effect)) = &subject.tally.effect {
        (RelationStatus::Undetermined, Some(format!("the target has effects: {effect}")))
    } else if subject.has_evidence(drawn) {
        let tally = &subject.tally;
        let capped = tally.discards.get(&Discard::Capped).map(|_| Discard::Capped.describe().to_owned());
        (
            RelationStatus::Held,
            if world.target(owner.id).policy.is_remote {
                capped.or(tally.first_undetermined.clone())
            } else {
                capped
            },
        )
    } else if let Some((variable, ty)) =
        subject.law.variables.iter().zip(&subject.types).find(|(_, ty)| !world.can_generate(ty))
    {
        let ty = write_type(ty, &|path| crate::names::last_part(path).to_owned());
        fix = Some(format!("given = {{ {} = {{ from = \"<a function that makes one>\" }} }}", variable.name));
        let known = if ty == "?" { String::new() } else { format!(" ({ty})") };
        (
            RelationStatus::Undetermined,
            Some(format!("no value could be made for `{}`{known}; give it a type in `given`", variable.name)),
        )
    } else if let Some(dead_end) = dead_end(&subject, pool, owner, runner) {
        fix = dead_end.fix;
        (RelationStatus::Undetermined, Some(format!("{}: {}", subject.lack_of_evidence(), dead_end.what)))
    } else {
        (
            RelationStatus::Undetermined,
            Some(
                subject.lack_of_evidence() + if by_clock { "; the target was too slow for more" } else { "" },
            ),
        )
    };
    Checked {
        law: subject.law,
        status,
        tally: subject.tally,
        counterexample,
        reason,
        fix,
        by_clock,
        replayed: 0,
        rate: None,
        noise: None,
    }
}

/// What stopped an input, where most did not fit or were refused.
pub(crate) fn dead_end(
    subject: &LawUnderTest,
    pool: &Pool,
    owner: Owner,
    runner: &mut dyn Runner,
) -> Option<DeadEnd> {
    let tally = &subject.tally;
    let (why, _) = tally.discards.iter().max_by_key(|(_, count)| **count)?;
    let is_cause = tally.discarded() > tally.trials() && tally.first_undetermined.is_none();
    if !is_cause
        || !matches!(why, Discard::Misfit | Discard::Refused)
        || owner.catalog.targets[owner.id].policy.is_remote
    {
        return None;
    }
    let inputs: Vec<_> =
        bind_inputs(&[subject], pool, 0..EXPLAINED).into_iter().flatten().flatten().collect();
    why_discarded(&subject.law, &inputs, *why, owner, runner)
}

/// The shrunk failure, and whether it also fails in a worker that has made no other call.
pub fn smallest(
    subject: &LawUnderTest,
    owner: Owner,
    failure: &Trial,
    runner: &mut dyn Runner,
) -> (Trial, bool) {
    // A real record is the better witness, and `Steadiness` has seen to the repeats.
    if owner.catalog.targets[owner.id].policy.inputs == Inputs::Given {
        return (failure.clone(), true);
    }
    runner.refresh();
    let shrunk = shrink(&subject.law, &subject.types, owner, runner, failure.clone());
    if shrunk.is_costly() {
        return (shrunk, true);
    }
    for trial in [&shrunk, failure] {
        runner.refresh();
        if let Some(Judged::Trial(again)) =
            judge_all(&[(&subject.law, &trial.inputs)], owner, &mut Memo::at_scale(trial.scale), runner)
                .pop()
                .filter(violates)
        {
            return (*again, true);
        }
    }
    (failure.clone(), false)
}
