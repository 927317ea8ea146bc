//! The stages that one target's candidates go through.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::candidate::{Candidate, State};
use super::findings::Findings;
use super::plausibility::{THRESHOLD, may_be_suspect, plausibility};
use super::select::{WORTHLESS, select, stronger_than};
use super::steer::Steering;
use super::vacuity::falsifiable_share;
use super::weaken::{conditioned, repaired};
use crate::catalog::{Literals, TargetId};
use crate::check::Budget;
use crate::document::Grounds;
use crate::domain::{Domain, World};
use crate::evidence::Paste;
use crate::generate::{Pool, Stream};
use crate::infer::Proposal;
use crate::law::{Discard, Judged, Law, Owner, Spec, Verdict};
use crate::profiling::{Profile, STEP_BUDGET};
use crate::runner::{Memo, Runner};
use crate::trial::{LawUnderTest, MIN_EVIDENCE, Sources, bind_inputs, judge_bound};
use crate::value::{Outcome, Value};

/// Screening inputs. The first show which laws are plainly false, and the next which say anything. The last are for
/// laws that lack evidence, or whose rare failure would be a suspect. Only promises about scenes get more than `USUAL`.
const SCREEN: [Range<usize>; 4] = [0..12, 12..48, 48..USUAL, USUAL..500];
const USUAL: usize = 200;
/// The share of failures above which a law gets no more inputs, after the first and after the next.
const TOLERATED: (f64, f64) = (0.9, 0.4);
/// So many distinct consistent trials show what a law says, and so many failures how often it fails.
const TELLING_TRIALS: usize = 32;
const TELLING_FAILURES: usize = 8;
/// A law that fails on more inputs than this is not worth conditioning.
const SALVAGEABLE: f64 = 0.8;
/// At least this share of inputs must make a trial, or `check` would starve.
const MIN_YIELD: f64 = 0.08;
/// Laws screened at a time, and outcomes kept for the next ones. Together they bound the memory in use.
const SCREENED_TOGETHER: usize = 32;
const MAX_REMEMBERED: usize = 5000;
pub(super) const MAX_ROUNDS: u8 = 4;
/// Inputs by which the reach of the chosen laws is measured.
const REACH_INPUTS: usize = 150;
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
    pub hard_cases: Vec<Vec<(String, Value)>>,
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
        run.press_promises();
        let mut chosen = Vec::new();
        for round in 0..=MAX_ROUNDS {
            run.salvage();
            run.try_hard_cases();
            if let Some(steering) = steering.as_mut().filter(|_| round < MAX_ROUNDS && !run.must_stop()) {
                run.steer(steering);
            }
            loop {
                chosen = select(&run.candidates, self.profile.room(self.world.target(self.id)));
                if !run.drop_explained(&chosen) {
                    break;
                }
            }
            let unconfirmed: Vec<usize> =
                chosen.iter().copied().filter(|place| run.candidates[*place].state == State::Open).collect();
            if unconfirmed.is_empty() || round == MAX_ROUNDS || run.must_stop() {
                break;
            }
            let unconfirmed = run.without_slivers(unconfirmed);
            run.confirm(unconfirmed, round);
        }
        chosen.retain(|place| run.candidates[*place].state == State::Confirmed && run.effect.is_none());
        let kills =
            chosen.iter().filter_map(|place| run.candidates[*place].kills).fold(0, |all, own| all | own);
        Findings {
            missed: steering.map(|own| own.missed(kills)).unwrap_or_default(),
            ..run.conclude(&chosen)
        }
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
        // Of two that are the same law, the first stays.
        proposals.sort_by_key(|proposal| proposal.promise.is_none());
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
            let compile =
                |spec| Law::compile(spec, module, gate.world.catalog).ok().filter(|law| law.owner == gate.id);
            // A promise is its maker's to keep, whichever call comes last.
            let named = || {
                let target = Some(gate.world.catalog.name_in(module, &gate.world.target(gate.id).path));
                proposal.promise.and_then(|_| compile(Spec { target, ..proposal.spec.clone() }))
            };
            if let Some(law) = compile(proposal.spec.clone()).or_else(named) {
                self.candidates.push(Candidate::new(proposal, LawUnderTest::new(law, &pool), conditions));
            }
        }
        (first..self.candidates.len()).collect()
    }

    /// Runs the candidates at `places` on some inputs, and marks those that fail.
    /// An input on which a law has held already is passed over.
    pub fn try_on(&mut self, places: &[usize], pool: &Pool, numbers: Range<usize>) {
        let subjects: Vec<_> = places.iter().map(|place| &self.candidates[*place].subject).collect();
        let mut bound = bind_inputs(&subjects, pool, numbers);
        for (place, row) in places.iter().zip(&mut bound) {
            let candidate = &mut self.candidates[*place];
            let drawn = row.len();
            row.retain(|inputs| {
                !inputs.as_ref().is_some_and(|inputs| candidate.subject.tally.has_held_on(inputs))
            });
            candidate.drawn += drawn;
            candidate.repeats += drawn - row.len();
        }
        loop {
            let owner = Owner { gating: !pool.is_of_check(), ..self.gate.owner(&self.domain) };
            let subjects: Vec<_> = places.iter().map(|place| &self.candidates[*place].subject).collect();
            let rows = judge_bound(&subjects, &bound, owner, &mut self.memo, self.runner);
            if self.learn_refusal(&rows) {
                continue;
            }
            let mut costly = false;
            for (place, row) in places.iter().zip(rows) {
                let candidate = &mut self.candidates[*place];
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
            while !self.must_stop() {
                let wanted = |numbers: &Range<usize>| -> Vec<usize> {
                    let is_due = |place: &usize| self.candidates[*place].drawn == numbers.start;
                    chunk
                        .iter()
                        .copied()
                        .filter(is_due)
                        .filter(|place| self.needs_screening(*place, strict))
                        .collect()
                };
                let mut stages = SCREEN.into_iter().map(|numbers| (wanted(&numbers), numbers));
                let Some((running, numbers)) = stages.find(|(running, _)| !running.is_empty()) else { break };
                self.try_on(&running, &pool, numbers);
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

    /// Whether more inputs could change what becomes of it.
    fn needs_screening(&self, place: usize, strict: bool) -> bool {
        let candidate = &self.candidates[place];
        let tally = &candidate.subject.tally;
        let is_early = candidate.drawn <= SCREEN[0].end;
        let is_about_scene = candidate.proposal.promise == Some(Grounds::Spatial) && !strict;
        if candidate.subject.exhausted(candidate.drawn)
            || (candidate.drawn >= USUAL && !is_about_scene)
            || tally.effect.is_some()
            || tally.count(Verdict::Undetermined) * 2 > candidate.drawn
            || (tally.trials() == 0 && !is_early && (!is_about_scene || candidate.drawn >= USUAL))
        {
            return false;
        }
        let may_be_suspect = |own: &Candidate| !strict && may_be_suspect(&own.proposal);
        let is_told =
            tally.distinct() >= if candidate.proposal.spatial { MIN_EVIDENCE } else { TELLING_TRIALS };
        match candidate.failures() {
            _ if is_about_scene => tally.trials() < TELLING_TRIALS / 2,
            // A spatial target has hundreds of true laws, and its false ones fail at once.
            _ if is_told && candidate.proposal.spatial => false,
            0 if is_told => {
                let stands_for_it = |other: &Candidate| other.drawn > 0 && may_be_suspect(other);
                candidate.is_decision()
                    || (may_be_suspect(candidate)
                        && !stronger_than(&self.candidates, place)
                            .any(|other| stands_for_it(&self.candidates[other])))
            }
            0 => true,
            _ if strict || tally.costly => false,
            _ if is_early => candidate.failure_rate() <= TOLERATED.0,
            failures => {
                may_be_suspect(candidate)
                    && candidate.failure_rate() <= TOLERATED.1
                    && !(is_told && failures >= TELLING_FAILURES)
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
    pub fn assess(&mut self, place: usize, confirming: bool) {
        let candidate = &self.candidates[place];
        if candidate.state != State::Open {
            return;
        }
        let subject = &candidate.subject;
        let tally = &candidate.subject.tally;
        let consistent = tally.count(Verdict::Consistent) + candidate.repeats;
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
                    || candidate.proposal.is_check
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
                        (conditioned(candidate, &self.gate.profile.recorded, catalog), 1)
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

    /// The lines that the source inputs of these candidates reach, on inputs such as `check` draws.
    pub fn lines_reached(&mut self, places: &[usize]) -> FxHashSet<u32> {
        let owner = self.gate.owner(&self.domain);
        let subjects: Vec<_> = places.iter().map(|place| &self.candidates[*place].subject).collect();
        let mut sources = Sources::default();
        sources.add(
            &subjects,
            &self.pool(Stream::Check),
            0..self.gate.profile.afford(REACH_INPUTS),
            owner,
            self.runner,
        );
        let traces = self.runner.trace(&sources.calls, STEP_BUDGET);
        let taken = traces.into_iter().filter(|(outcome, _)| outcome.value().is_some());
        taken.flat_map(|(_, trace)| trace.lines).collect()
    }
}
