//! Tries a law's controls: plainer claims that, if they hold too, leave the law with nothing to say.

use super::candidate::State;
use super::stages::GateRun;
use crate::generate::Stream;
use crate::infer::Control;
use crate::law::{Judged, Law, Verdict};
use crate::trial::{LawUnderTest, judge_inputs};

const INPUTS: usize = 48;
/// With fewer trials, a control shows nothing.
const FEWEST_TRIALS: usize = 12;

impl GateRun<'_> {
    /// Makes those of these candidates vacuous that a control explains, and says whether there was any.
    pub fn drop_explained(&mut self, places: &[usize]) -> bool {
        let mut is_any = false;
        for &place in places {
            if let Some(why) = self.explanation(place) {
                self.candidates[place].state = State::Vacuous(why);
                is_any = true;
            }
        }
        is_any
    }

    /// Each candidate's controls are tried once.
    pub fn explanation(&mut self, place: usize) -> Option<&'static str> {
        let controls = std::mem::take(&mut self.candidates[place].proposal.controls);
        let mut holds =
            |own: &Control| self.share_holding(place, own).is_some_and(|share| share >= own.share);
        controls.iter().find(|own| holds(own)).map(|own| own.meaning)
    }

    fn share_holding(&mut self, place: usize, control: &Control) -> Option<f64> {
        let gate = self.gate;
        let mut spec = self.candidates[place].subject.law.spec.clone();
        spec.law.clone_from(&control.law);
        spec.lets.clear();
        spec.when = None;
        spec.given.extend(control.given.iter().cloned());
        spec.given.retain(|(name, _)| crate::names::identifiers(&control.law).any(|word| word == name));
        let law = Law::compile(spec, &gate.world.target(gate.id).module, gate.world.catalog).ok()?;
        let pool = self.pool(Stream::Screen);
        let subject = LawUnderTest::new(Some(law).filter(|law| law.owner == gate.id)?, &pool);
        let owner = gate.owner(&self.domain);
        let judged = judge_inputs(&[&subject], &pool, 0..INPUTS, owner, &mut self.memo, self.runner).concat();
        let count = |verdict| {
            judged
                .iter()
                .filter(|own| matches!(own, Judged::Trial(trial) if trial.verdict == verdict))
                .count()
        };
        let held = count(Verdict::Consistent);
        let trials = held + count(Verdict::WrongValue);
        (trials >= FEWEST_TRIALS).then(|| held as f64 / trials as f64)
    }
}
