//! Finds which fields a black box ignores, which move its answer and which way, and where it nearly does either.

use super::FieldEntry;
use super::candidate::Candidate;
use super::changes::{AnswerPart, Way, changes, fields, spec};
use super::conclusion::Field;
use super::watch::{watch, waver};
use crate::check::{Budget, DRAWS_PER_TRIAL, batch_within};
use crate::domain::{Domain, World};
use crate::evidence::Paste;
use crate::gate::Finding;
use crate::generate::{Pool, Stream};
use crate::law::{Discard, Law, Owner, Verdict};
use crate::runner::{Memo, Runner};
use crate::target::TargetId;
use crate::trial::{BATCH, LawUnderTest, judge_inputs};

/// So many failures end a law that is no near miss, and so many crashes end any.
const HOPELESS: usize = 25;

#[derive(Default)]
pub struct Discovery {
    pub admitted: Vec<Law>,
    pub candidates: Vec<Finding>,
    pub fields: Vec<FieldEntry>,
    /// Parts of the answer that differ between equal calls.
    pub unsteady: Vec<String>,
    /// Why nothing could be tried.
    pub obstacle: Option<&'static str>,
    pub by_clock: bool,
}

pub fn discover(
    world: &World,
    id: TargetId,
    domain: &Domain,
    budget: Budget,
    paste: Paste,
    runner: &mut dyn Runner,
) -> Discovery {
    let target = world.target(id);
    let owner = Owner { catalog: world.catalog, id, domain, gating: false };
    let pool = Pool::new(world, id, domain, budget.seed, Stream::Check);
    let mut found = Discovery::default();
    let Some(records) = pool.records() else {
        return Discovery { obstacle: Some("it has no `inputs`"), ..found };
    };
    let fields = fields(records);
    let changes = changes(&fields, records);
    let parts = watch(records, &fields, owner, runner, &mut found);
    let mut all = Vec::new();
    for (change, part) in changes.iter().flat_map(|change| parts.iter().map(move |part| (change, part))) {
        for way in [Way::Same, Way::Members, Way::Up, Way::Down] {
            let spec = spec(&target.path, change, part, way);
            // Fields of two records need not make a valid third.
            let spec = spec.map(|spec| crate::law::Spec { discard_refused: true, ..spec });
            let Some(Ok(law)) = spec.map(|spec| Law::compile(spec, &target.module, world.catalog)) else {
                continue;
            };
            all.push(Candidate::new(change, part, way, LawUnderTest::new(law, &pool)));
        }
    }
    found.by_clock = try_all(&mut all, &pool, budget.trials, owner, runner);
    for candidate in &mut all {
        let subject = &mut candidate.subject;
        subject.law.spec.discard_refused = subject.tally.discards.contains_key(&Discard::Refused);
    }
    let evidence: Vec<_> = all.iter().flat_map(Candidate::evidence).collect();
    let wavering = waver(&evidence, &parts, owner, runner);
    found.unsteady.extend(wavering.iter().map(|place| place.path()).filter(|path| !path.is_empty()));
    all.retain(|own| !wavering.contains(&own.part.place));
    if all.is_empty() && !wavering.is_empty() {
        found.obstacle = Some(super::watch::NOISY);
    }
    // A part that nothing has moved would make any law true.
    let is_live = |part: &AnswerPart| {
        all.iter().any(|own| own.part.place == part.place && (own.has_moved() || own.moves > 0))
            || (found.obstacle.is_none() && part.place.0.is_empty())
    };
    let live: Vec<&Candidate> = all.iter().filter(|own| is_live(own.part)).collect();
    found.obstacle = found.obstacle.filter(|_| live.is_empty());
    for (at, field) in fields.iter().enumerate().filter(|_| !live.is_empty()) {
        let own: Vec<&Candidate> = live.iter().copied().filter(|own| own.change.field == at).collect();
        Field { name: field.path(), own, owner, paste }.conclude(&mut found, runner);
    }
    found
}

/// Runs the candidates on the inputs that `check` will draw, and more. It says whether the clock ended that.
fn try_all(all: &mut [Candidate], pool: &Pool, trials: usize, owner: Owner, runner: &mut dyn Runner) -> bool {
    let mut drawn = 0;
    while drawn < trials.saturating_mul(DRAWS_PER_TRIAL) && runner.allowance() != Some(0) {
        let is_open = |own: &&mut Candidate| {
            let tally = &own.subject.tally;
            let is_lost = own.failures() >= HOPELESS && own.failure_rate() > 1.5 * own.leeway();
            let is_idle = drawn >= BATCH && tally.count(Verdict::Consistent) == 0;
            tally.trials() < trials
                && !own.subject.exhausted(drawn)
                && !is_lost
                && !is_idle
                && own.crashes < HOPELESS
        };
        let mut open: Vec<&mut Candidate> = all.iter_mut().filter(is_open).collect();
        if open.is_empty() || runner.out_of_time() {
            return !open.is_empty();
        }
        let changes = open.chunk_by(|a, b| std::ptr::eq(a.change, b.change)).count();
        let size = batch_within((drawn + 10).min(BATCH).min(trials), changes, runner);
        let subjects: Vec<&LawUnderTest> = open.iter().map(|own| &own.subject).collect();
        let rows =
            judge_inputs(&subjects, pool, drawn..drawn + size, owner, &mut Memo::at_scale(1.0), runner);
        drawn += size;
        for (own, row) in open.iter_mut().zip(rows) {
            row.into_iter().for_each(|judged| own.record(judged));
            own.drawn = drawn;
        }
    }
    false
}
