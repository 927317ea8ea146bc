//! Tries the chosen laws on inputs that played no part in choosing them.

use super::candidate::{Candidate, State};
use super::stages::GateRun;
use crate::catalog::Fit;
use crate::check::{CHECK_TRIALS, DRAWS_PER_TRIAL};
use crate::domain::Domain;
use crate::generate::{Pool, Stream};
use crate::law::{Judged, Owner};
use crate::trial::{BLOCK, LawUnderTest, Tally, judge_all};
use crate::value::Value;

/// Inputs between two looks at which laws need more.
const STEP: usize = 50;
/// Inputs that lean on boundaries refute most, so they get most of the trials that `check` does not make.
const ATTACK_PERCENT: usize = 70;
/// The most inputs that are spent on giving each of the source's constants a turn.
const MAX_SWEEP: usize = 600;
/// Inputs from the hunt for accidents, which are more varied than any that are drawn.
const HUNTED: usize = 250;
/// A law gives up after this many inputs for each trial that it is still short of.
const DRAWS_PER_FRESH_TRIAL: usize = 3;

impl GateRun<'_> {
    pub fn confirm(&mut self, places: Vec<usize>, round: u8) {
        let restart = |place: &usize| {
            let candidate = &mut self.candidates[*place];
            (candidate.drawn, candidate.repeats) = (0, 0);
            std::mem::take(&mut candidate.subject.tally)
        };
        let screened: Vec<Tally> = places.iter().map(restart).collect();

        let attack = self.pool(Stream::Attack(round));
        let sweep = self.gate.profile.afford(attack.sweep_length().min(MAX_SWEEP));
        self.try_fresh(&places, &attack, |demand| demand * ATTACK_PERCENT / 100, sweep);
        // These are the inputs of `check` and `adequacy`, so that neither fails a law on the day it was admitted.
        let before: Vec<usize> = places.iter().map(|place| trials(&self.candidates[*place])).collect();
        self.try_while(&places, &self.pool(Stream::Check), |at, own, drawn| {
            trials(own) < before[at] + CHECK_TRIALS && drawn < CHECK_TRIALS * DRAWS_PER_TRIAL
        });
        let gate = self.gate;
        let hunted = gate.profile.hunted.iter().take(gate.profile.afford(HUNTED));
        let examples = gate.profile.searched.iter().chain(hunted).cloned().collect();
        let searched = Domain { examples, ..self.domain.clone() };
        let pool = Pool::new(gate.world, gate.id, &searched, gate.budget.seed, Stream::Search);
        self.try_while(&places, &pool, |_, _, drawn| drawn < searched.examples.len());

        self.try_fresh(&places, &self.pool(Stream::Confirm(round)), |demand| demand + CHECK_TRIALS, 0);

        self.memo.clear();
        for (place, earlier) in places.into_iter().zip(screened) {
            let candidate = &mut self.candidates[place];
            let is_cut_short = self.runner.out_of_time()
                && trials(candidate) < CHECK_TRIALS
                && !candidate.subject.exhausted(candidate.drawn);
            if candidate.state == State::Open && is_cut_short {
                candidate.state = State::Undetermined("the target was too slow to confirm it".into());
            }
            // The attack's inputs are odd by design; the screening's show better what is usual.
            candidate.subject.tally.samples = earlier.samples;
            self.assess(place, true);
            self.note_hard_cases(place);
        }
    }

    /// Goes on until each law has the distinct trials that `goal` makes of its demand, and for at least `fewest` inputs.
    fn try_fresh(&mut self, places: &[usize], pool: &Pool, goal: impl Fn(usize) -> usize, fewest: usize) {
        let goals: Vec<usize> = places.iter().map(|place| goal(self.demand(*place))).collect();
        let before: Vec<usize> =
            places.iter().map(|place| self.candidates[*place].subject.tally.distinct()).collect();
        self.try_while(places, pool, |at, own, drawn| {
            let lack = goals[at].saturating_sub(before[at]);
            let is_short = own.subject.tally.distinct() < goals[at] && drawn < DRAWS_PER_FRESH_TRIAL * lack;
            is_short || drawn < fewest || own.subject.every_input.is_some()
        });
    }

    /// Tries each law on the pool's inputs until it fails, or `wants_more` says otherwise. That gets the law's position
    /// in `places`, and the number of inputs drawn so far.
    fn try_while(
        &mut self,
        places: &[usize],
        pool: &Pool,
        wants_more: impl Fn(usize, &Candidate, usize) -> bool,
    ) {
        for drawn in (0..).step_by(STEP) {
            let is_running = |(at, place): &(usize, &usize)| {
                let own = &self.candidates[**place];
                own.state == State::Open && !own.subject.exhausted(own.drawn) && wants_more(*at, own, drawn)
            };
            let running: Vec<usize> =
                places.iter().enumerate().filter(is_running).map(|(_, place)| *place).collect();
            if running.is_empty() || self.must_stop() {
                return;
            }
            if drawn % BLOCK == 0 {
                self.runner.refresh();
            }
            self.memo.clear();
            self.try_on(&running, pool, drawn..drawn + STEP);
        }
    }

    /// Keeps the failures of a law that had passed its screening, as they were found and at their smallest.
    fn note_hard_cases(&mut self, place: usize) {
        let owner = Owner { gating: true, ..self.gate.owner(&self.domain) };
        let subject = &mut self.candidates[place].subject;
        let Some(first) = subject.tally.failures.first().filter(|trial| !trial.is_costly()).cloned() else {
            return;
        };
        let smallest = crate::trial::shrink(&subject.law, &subject.types, owner, self.runner, first);
        subject.tally.failures.insert(0, smallest);
        let names = || subject.law.variables.iter().map(|variable| variable.name.clone());
        self.hard_cases.extend(
            subject.tally.failures.iter().map(|trial| names().zip(trial.inputs.iter().cloned()).collect()),
        );
    }

    pub fn try_hard_cases(&mut self) {
        let owner = Owner { gating: true, ..self.gate.owner(&self.domain) };
        for candidate in
            self.candidates.iter_mut().filter(|candidate| candidate.is_alive() && !self.hard_cases.is_empty())
        {
            let LawUnderTest { law, types, tally, .. } = &mut candidate.subject;
            // Variables that a case does not mention keep the values of an earlier trial.
            let adapt = |case: &Vec<(String, Value)>| {
                let values = law.variables.iter().zip(&*types).zip(&tally.samples.first()?.inputs).map(
                    |((variable, ty), usual)| {
                        let value = case
                            .iter()
                            .find(|(name, _)| *name == variable.name)
                            .map_or(usual, |(_, value)| value);
                        ty.admits(value, Fit::Drawn, owner.catalog).then(|| value.clone())
                    },
                );
                values.collect::<Option<Vec<_>>>()
            };
            let inputs: Vec<_> = self.hard_cases.iter().filter_map(adapt).collect();
            let jobs: Vec<_> = inputs.iter().map(|inputs| (&*law, &inputs[..])).collect();
            for judged in judge_all(&jobs, owner, &mut self.memo, self.runner) {
                if matches!(&judged, Judged::Trial(trial) if trial.verdict.violates()) {
                    tally.record(judged);
                    candidate.state = State::Refuted;
                }
            }
        }
    }
}

/// As `check` counts them, repeats included.
fn trials(candidate: &Candidate) -> usize {
    candidate.subject.tally.trials() + candidate.repeats
}
