//! Tries a law's controls: plainer claims that, if they hold too, leave the law with nothing to say.

use super::candidate::State;
use super::stages::GateRun;
use crate::generate::Stream;
use crate::infer::Control;
use crate::law::{Judged, Law, Verdict};
use crate::trial::{LawUnderTest, bind_inputs, judge_all};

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
        spec.given.extend(control.others.iter().map(|(name, ty, _)| (name.clone(), ty.clone())));
        spec.given.retain(|(name, _)| crate::names::identifiers(&control.law).any(|word| word == name));
        let law = Law::compile(spec, &gate.world.target(gate.id).module, gate.world.catalog).ok()?;
        let pool = self.pool(Stream::Screen);
        let subject = LawUnderTest::new(Some(law).filter(|law| law.owner == gate.id)?, &pool);
        let owner = gate.owner(&self.domain);
        let place_of = |name: &str| subject.law.variables.iter().position(|own| own.name == name);
        let drawn =
            Vec::from_iter(bind_inputs(&[&subject], &pool, 0..INPUTS).into_iter().flatten().flatten());
        let mut inputs = drawn.clone();
        for (other, _, own) in &control.others {
            let (to, from) = place_of(other).zip(place_of(own))?;
            for (input, next) in inputs.iter_mut().zip(drawn.iter().rev()) {
                input[to] = next[from].clone();
            }
        }
        let jobs = Vec::from_iter(inputs.iter().map(|input| (&subject.law, &input[..])));
        let judged = judge_all(&jobs, owner, &mut self.memo, self.runner);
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
