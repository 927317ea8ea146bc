//! The stages that one target's candidates go through.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::candidate::{Candidate, State};
use super::findings::Findings;
use super::select::{WORTHLESS, select};
use super::steer::Steering;
use super::suspect::{THRESHOLD, plausibility};
use super::vacuity::falsifiable_share;
use super::weaken::{conditioned, repaired};
use crate::catalog::{Fit, Literals, TargetId};
use crate::check::{Budget, CHECK_TRIALS, DRAWS_PER_TRIAL};
use crate::domain::{Domain, World};
use crate::evidence::Paste;
use crate::generate::{Pool, Stream};
use crate::infer::Proposal;
use crate::law::{Discard, Judged, Law, Owner, Verdict};
use crate::profiling::{Profile, STEP_BUDGET};
use crate::runner::{Memo, Runner};
use crate::trial::{BATCH, BLOCK, LawUnderTest, MIN_EVIDENCE, Tally, judge_all, judge_inputs};
use crate::value::{Outcome, Value};

/// Confirming inputs for each law. The attack adds half as many again.
pub const DEFAULT_TRIALS: usize = 3000;
/// Screening inputs, and the share of failures above which a law gets no more of them.
const SCREEN: [(Range<usize>, f64); 3] = [(0..12, 0.9), (12..48, 0.4), (48..240, 1.0)];
/// A law that fails on more inputs than this is not worth conditioning.
const SALVAGEABLE: f64 = 0.8;
/// At least this share of inputs must make a trial, or `check` would starve.
const MIN_YIELD: f64 = 0.08;
/// A target that runs more statements than this in a call gets fewer trials, down to a third.
const LIGHT_STEPS: usize = 400;
/// What it costs to build one part of a scene.
const STEPS_PER_PART: usize = 120;
/// Laws screened at a time, and outcomes kept for the next ones. Together they bound the memory in use.
const SCREENED_TOGETHER: usize = 32;
const MAX_REMEMBERED: usize = 5000;
pub(super) const MAX_ROUNDS: u8 = 4;
/// A law worth less than this is not tried again under a guessed condition.
pub(super) const WORTH_CONDITIONING: i32 = 55;

pub struct Gate<'a> {
    pub world: &'a World<'a>,
    pub id: TargetId,
    pub profile: &'a Profile,
    pub budget: Budget,
    /// How many more relations the target may have.
    pub room: usize,
    /// Claims, in the sense of [`crate::law::Spec::claim`], that are saved already, and whether each is retired.
    pub saved: &'a [(String, bool)],
    pub paste: Paste<'a>,
}

pub(super) struct GateRun<'a> {
    pub gate: &'a Gate<'a>,
    pub domain: Domain,
    pub candidates: Vec<Candidate>,
    pub memo: Memo,
    pub runner: &'a mut dyn Runner,
    pub by_clock: bool,
    pub effect: Option<String>,
    /// The constants that the attack leans on.
    pub literals: &'a Literals,
    proposed: FxHashSet<String>,
    /// Inputs, by variable name, that refuted a law which had looked sound. Every later law meets them first.
    hard_cases: Vec<Vec<(String, Value)>>,
}

impl Gate<'_> {
    /// For judging laws as `check` will, without the gate's stricter margins.
    pub(crate) fn owner<'d>(&'d self, domain: &'d Domain) -> Owner<'d> {
        Owner { catalog: self.world.catalog, id: self.id, domain, gating: false }
    }

    /// Whether the relation files have this claim, retired or not.
    pub(crate) fn knows(&self, candidate: &Candidate) -> bool {
        self.saved.iter().any(|(claim, _)| *claim == candidate.proposal.spec.claim())
    }

    pub fn run(
        &self,
        proposals: Vec<Proposal>,
        runner: &mut dyn Runner,
        mut steering: Option<Steering>,
    ) -> Findings {
        let mut run = GateRun::new(self, runner);
        let fresh = run.enter(proposals, None);
        run.screen(fresh, false);
        let mut chosen = Vec::new();
        for round in 0..=MAX_ROUNDS {
            run.salvage();
            run.try_hard_cases();
            if let Some(steering) = steering.as_mut().filter(|_| round < MAX_ROUNDS && !run.must_stop()) {
                run.steer(steering);
            }
            chosen = select(&run.candidates, self.profile.room(self.world.target(self.id)));
            let unconfirmed: Vec<usize> =
                chosen.iter().copied().filter(|place| run.candidates[*place].state == State::Open).collect();
            if unconfirmed.is_empty() || round == MAX_ROUNDS || run.must_stop() {
                break;
            }
            run.confirm(unconfirmed, round);
        }
        chosen.retain(|place| run.candidates[*place].state == State::Confirmed && run.effect.is_none());
        run.conclude(&chosen)
    }
}

impl<'a> GateRun<'a> {
    pub fn new(gate: &'a Gate<'a>, runner: &'a mut dyn Runner) -> Self {
        runner.refresh();
        Self {
            gate,
            domain: gate.profile.domain.clone(),
            candidates: vec![],
            memo: Memo::default(),
            runner,
            by_clock: false,
            effect: None,
            literals: &gate.world.target(gate.id).literals,
            proposed: FxHashSet::default(),
            hard_cases: vec![],
        }
    }

    pub fn pool(&self, stream: Stream) -> Pool<'a> {
        let mut domain = self.domain.clone();
        if let Stream::Attack(_) = stream {
            domain.examples.extend(self.gate.profile.recorded.iter().cloned());
        }
        let pool = Pool::new(self.gate.world, self.gate.id, &domain, self.gate.budget.seed, stream);
        if let Stream::Attack(_) = stream { pool.around(self.literals) } else { pool }
    }

    pub fn must_stop(&mut self) -> bool {
        self.by_clock |= self.runner.out_of_time();
        self.runner.out_of_time() || self.effect.is_some()
    }

    /// Adds the proposals that compile to laws of this target, and gives their places. `conditions` is set for
    /// weaker forms of an earlier candidate.
    fn enter(&mut self, mut proposals: Vec<Proposal>, conditions: Option<usize>) -> Vec<usize> {
        let gate = self.gate;
        let module = &gate.world.target(gate.id).module;
        proposals.retain(|proposal| {
            let spec = &proposal.spec;
            (proposal.worth >= WORTHLESS || proposal.effect == "same")
                && !gate.saved.iter().any(|(claim, retired)| *retired && *claim == spec.claim())
                && self.proposed.insert(format!(
                    "{}{:?}{}",
                    spec.id(module),
                    spec.tolerance,
                    spec.discard_refused
                ))
        });
        self.enter_all(proposals, conditions)
    }

    /// The same, whatever they are worth.
    pub fn enter_all(&mut self, proposals: Vec<Proposal>, conditions: Option<usize>) -> Vec<usize> {
        let gate = self.gate;
        let first = self.candidates.len();
        let module = &gate.world.target(gate.id).module;
        let pool = self.pool(Stream::Screen);
        for proposal in proposals {
            if let Ok(law) = Law::compile(proposal.spec.clone(), module, gate.world.catalog)
                && law.owner == gate.id
            {
                self.candidates.push(Candidate::new(proposal, LawUnderTest::new(law, &pool), conditions));
            }
        }
        (first..self.candidates.len()).collect()
    }

    /// Runs the candidates at `places` on some inputs, and marks those that fail.
    fn try_on(&mut self, places: &[usize], pool: &Pool, numbers: Range<usize>) {
        loop {
            let owner = Owner { gating: true, ..self.gate.owner(&self.domain) };
            let subjects: Vec<_> = places.iter().map(|place| &self.candidates[*place].subject).collect();
            let rows = judge_inputs(&subjects, pool, numbers.clone(), owner, &mut self.memo, self.runner);
            if self.learn_refusal(&rows) {
                continue;
            }
            let mut costly = false;
            for (place, row) in places.iter().zip(rows) {
                let candidate = &mut self.candidates[*place];
                candidate.drawn += row.len();
                row.into_iter().for_each(|judged| candidate.subject.tally.record(judged));
                let tally = &candidate.subject.tally;
                match tally.effect.clone() {
                    Some((target, what)) if target == Some(self.gate.id) => {
                        _ = self.effect.get_or_insert(what)
                    }
                    Some((_, what)) => candidate.state = State::Undetermined(what),
                    None => {}
                }
                costly |= tally.costly;
                self.by_clock |= tally
                    .failures
                    .iter()
                    .any(|trial| trial.crash.as_ref().is_some_and(|crash| crash.outcome == Outcome::Hung));
                if tally.violations() > 0 {
                    candidate.state = State::Refuted;
                }
            }
            if costly {
                // Calls that were skipped get another chance, now that the laws which hung are out.
                self.memo.clear();
                self.runner.refresh();
            }
            return;
        }
    }

    /// An error that the source call raises is about the domain and not about any one law.
    fn learn_refusal(&mut self, rows: &[Vec<Judged>]) -> bool {
        let mut errors = rows.iter().flatten().filter_map(|judged| match judged {
            Judged::Trial(trial) if trial.source_crashed() => match &trial.crash.as_ref()?.outcome {
                Outcome::Raised(error) => Some(error),
                _ => None,
            },
            _ => None,
        });
        let Gate { world, id, profile, .. } = self.gate;
        !profile.saved
            && errors.any(|error| self.domain.learn_refusal(error, world.target(*id), world.catalog))
    }

    /// A first look. Unless `strict`, laws that fail now and then go on, so that their failure rate is known.
    pub fn screen(&mut self, places: Vec<usize>, strict: bool) {
        let pool = self.pool(Stream::Screen);
        for chunk in places.chunks(SCREENED_TOGETHER) {
            let mut running = chunk.to_vec();
            for (numbers, tolerated) in SCREEN {
                if running.is_empty() || self.must_stop() {
                    break;
                }
                self.try_on(&running, &pool, numbers.clone());
                running.retain(|place| {
                    let candidate = &self.candidates[*place];
                    let tally = &candidate.subject.tally;
                    let hopeless = tally.effect.is_some()
                        || tally.count(Verdict::Undetermined) * 2 > candidate.drawn
                        || (tally.trials() == 0 && candidate.drawn >= 48);
                    let cannot_be_suspect = strict
                        || tally.costly
                        || (candidate.proposal.suspect_weight == 0.0 && numbers.start > 0);
                    let failing =
                        tally.violations() > 0 && (cannot_be_suspect || candidate.failure_rate() > tolerated);
                    // A spatial target has hundreds of true laws, and its false ones fail at once.
                    let is_plain = candidate.proposal.spatial && tally.distinct() >= MIN_EVIDENCE;
                    !hopeless && !failing && !is_plain
                });
            }
            for &place in chunk {
                self.weigh(place);
                self.assess(place, false);
            }
            if self.memo.size() > MAX_REMEMBERED {
                self.memo.clear();
            }
        }
    }

    /// Works out how much the candidate's trials say, if that can still matter, and then lets most of them go.
    fn weigh(&mut self, place: usize) {
        let owner = self.gate.owner(&self.domain);
        let candidate = &mut self.candidates[place];
        if candidate.is_alive() || (candidate.conditions == 0 && plausibility(candidate, 1.0) >= THRESHOLD) {
            candidate.falsifiable_share = falsifiable_share(candidate, owner, &mut self.memo, self.runner);
        }
        candidate.subject.tally.samples.truncate(4);
        candidate.subject.tally.samples.shrink_to_fit();
    }

    /// Settles a candidate that nothing has refuted, if it lacks evidence or meaning.
    fn assess(&mut self, place: usize, confirming: bool) {
        let candidate = &self.candidates[place];
        if candidate.state != State::Open {
            return;
        }
        let subject = &candidate.subject;
        let tally = &candidate.subject.tally;
        let consistent = tally.count(Verdict::Consistent);
        let drawn = candidate.drawn - tally.discards.get(&Discard::Skipped).unwrap_or(&0);

        self.candidates[place].state = if !subject.has_evidence(drawn) {
            State::Undetermined(subject.lack_of_evidence())
        } else if tally.count(Verdict::Undetermined) * 4 > consistent {
            State::Undetermined(format!(
                "too many trials were undetermined: {}",
                tally.first_undetermined.as_deref().unwrap_or_default()
            ))
        } else if (consistent as f64) < MIN_YIELD * drawn as f64 && !subject.exhausted(drawn) {
            State::Vacuous("too few inputs make a trial of it")
        } else if confirming {
            State::Confirmed
        } else {
            candidate.falsifiable_share.map_or_else(State::Vacuous, |_| State::Open)
        };
    }

    /// Tries weaker forms of refuted laws, unless a law as good is still standing.
    pub fn salvage(&mut self) {
        let target = self.gate.world.target(self.gate.id);
        while !self.must_stop() {
            let mut fresh = Vec::new();
            for place in 0..self.candidates.len() {
                let candidate = &self.candidates[place];
                if candidate.state != State::Refuted
                    || candidate.weakened
                    || candidate.subject.tally.costly
                    || candidate.proposal.worth < WORTHLESS
                {
                    continue;
                }
                let needless = |other: &Candidate| {
                    other.is_alive()
                        && other.implies(candidate)
                        && other.proposal.worth + 6 >= candidate.proposal.worth
                };
                if self.candidates.iter().any(needless) {
                    continue;
                }
                let catalog = self.gate.world.catalog;
                let owner = Owner { gating: true, ..self.gate.owner(&self.domain) };
                let (proposals, conditions) = match repaired(candidate, owner, target.single) {
                    Some(proposal) if candidate.subject.tally.count(Verdict::Consistent) > 0 => {
                        (vec![proposal], candidate.conditions)
                    }
                    None if candidate.conditions == 0
                        && target.policy.may_narrow
                        && (candidate.failure_rate() <= SALVAGEABLE || candidate.proposal.backed)
                        && candidate.proposal.worth >= WORTH_CONDITIONING =>
                    {
                        (conditioned(candidate, catalog), 1)
                    }
                    _ => (vec![], 0),
                };
                self.candidates[place].weakened = true;
                fresh.extend(self.enter(proposals, Some(conditions)));
            }
            if fresh.is_empty() {
                break;
            }
            self.screen(fresh, true);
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

    /// The attack, then the confirmation, both on inputs that played no part in choosing the laws.
    pub fn confirm(&mut self, places: Vec<usize>, round: u8) {
        let asked = self.gate.budget.trials;
        let parts = self.gate.world.target(self.gate.id).scene.as_ref().map_or(0, Vec::len);
        let steps = self.gate.profile.steps as usize + parts * STEPS_PER_PART;
        let trials = (asked * LIGHT_STEPS / steps.max(LIGHT_STEPS)).max(asked / 3);
        let screened: Vec<Tally> =
            places.iter().map(|place| std::mem::take(&mut self.candidates[*place].subject.tally)).collect();
        places.iter().for_each(|place| self.candidates[*place].drawn = 0);
        for (stream, wanted) in
            [(Stream::Attack(round), trials / 2), (Stream::Confirm(round), trials / 2 + trials)]
        {
            let pool = self.pool(stream);
            for start in (0..wanted * 3).step_by(BATCH) {
                let wants_more = |place: &usize| {
                    let candidate = &self.candidates[*place];
                    // A condition was a guess, so it has more to prove.
                    let wanted = wanted + wanted * candidate.conditions / 2;
                    candidate.state == State::Open
                        && (candidate.subject.tally.trials() < wanted
                            || candidate.subject.every_input.is_some())
                        && !candidate.subject.exhausted(candidate.drawn)
                };
                let running: Vec<usize> = places.iter().copied().filter(wants_more).collect();
                if running.is_empty() || self.must_stop() {
                    break;
                }
                if start % BLOCK == 0 {
                    self.runner.refresh();
                }
                self.memo.clear();
                self.try_on(&running, &pool, start..start + BATCH);
            }
        }
        self.rehearse(&places, &self.pool(Stream::Check), CHECK_TRIALS, CHECK_TRIALS * DRAWS_PER_TRIAL);
        let searched = Domain { examples: self.gate.profile.searched.clone(), ..self.domain.clone() };
        let count = searched.examples.len();
        let seed = self.gate.budget.seed;
        self.rehearse(
            &places,
            &Pool::new(self.gate.world, self.gate.id, &searched, seed, Stream::Search),
            count,
            count,
        );
        self.memo.clear();
        for (place, earlier) in places.into_iter().zip(screened) {
            let candidate = &mut self.candidates[place];
            let cut_short = self.runner.out_of_time()
                && candidate.subject.tally.trials() < trials / 4
                && !candidate.subject.exhausted(candidate.drawn);
            if candidate.state == State::Open && cut_short {
                candidate.state = State::Undetermined("the target was too slow to confirm it".into());
            }
            // The attack's inputs are odd by design; the screening's show better what is usual.
            candidate.subject.tally.samples = earlier.samples;
            self.assess(place, true);
            self.note_hard_cases(place);
        }
    }

    /// Tries inputs that `check` or `adequacy` will, so that neither fails a law on the day it was admitted. Only
    /// failures are counted, since those inputs are no new evidence to them.
    fn rehearse(&mut self, places: &[usize], pool: &Pool, most: usize, draws: usize) {
        let mut open: Vec<(usize, usize)> = places.iter().map(|place| (*place, 0)).collect();
        for start in (0..draws).step_by(BATCH) {
            open.retain(|(place, trials)| {
                let candidate = &self.candidates[*place];
                candidate.state == State::Open && *trials < most && candidate.subject.every_input.is_none()
            });
            if open.is_empty() || self.must_stop() {
                return;
            }
            self.memo.clear();
            let rows = loop {
                let owner = self.gate.owner(&self.domain);
                let subjects: Vec<_> =
                    open.iter().map(|(place, _)| &self.candidates[*place].subject).collect();
                let rows = judge_inputs(
                    &subjects,
                    pool,
                    start..draws.min(start + BATCH),
                    owner,
                    &mut self.memo,
                    self.runner,
                );
                if !self.learn_refusal(&rows) {
                    break rows;
                }
            };
            for ((place, trials), row) in open.iter_mut().zip(rows) {
                for judged in row {
                    let Judged::Trial(trial) = &judged else { continue };
                    *trials += 1;
                    if trial.verdict.violates() && *trials <= most {
                        self.candidates[*place].subject.tally.record(judged);
                        self.candidates[*place].state = State::Refuted;
                    }
                }
            }
        }
    }

    /// The lines that the source inputs of these candidates reach, on inputs such as `check` draws.
    pub fn lines_reached(&mut self, places: &[usize]) -> FxHashSet<u32> {
        let owner = self.gate.owner(&self.domain);
        let subjects: Vec<_> = places.iter().map(|place| &self.candidates[*place].subject).collect();
        let rows =
            judge_inputs(&subjects, &self.pool(Stream::Check), 0..BATCH, owner, &mut self.memo, self.runner);
        let mut seen = FxHashSet::default();
        let sources = rows
            .into_iter()
            .flatten()
            .filter_map(|judged| if let Judged::Trial(trial) = judged { trial.source_call } else { None });
        let calls: Vec<Arc<_>> =
            sources.map(|source| source.call).filter(|call| seen.insert(call.clone())).collect();
        self.runner.trace(&calls, STEP_BUDGET).into_iter().flat_map(|(_, trace)| trace.lines).collect()
    }
}
