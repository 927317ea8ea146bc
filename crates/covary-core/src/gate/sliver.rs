//! Keeps out a law that holds only where the target does little of what it is for.

use super::candidate::State;
use super::stages::GateRun;

/// With fewer statements, what a law reaches says little.
const FEWEST_STATEMENTS: usize = 4;

impl GateRun<'_> {
    /// The others of these candidates.
    pub fn without_slivers(&mut self, mut places: Vec<usize>) -> Vec<usize> {
        let target = self.gate.world.target(self.gate.id);
        let profile = self.gate.profile;
        if !target.policy.may_narrow || target.statements.len() < FEWEST_STATEMENTS {
            return places;
        }
        let is_guessed = |param: usize| profile.vouched.get(param) == Some(&false);
        places.retain(|place| {
            let subject = &self.candidates[*place].subject;
            let own =
                subject.law.variables.iter().zip(&subject.types).filter(|(variable, _)| variable.pooled);
            let params = Vec::from_iter(own.filter_map(|(variable, ty)| Some((variable.param?.1, ty))));
            let whole = match () {
                () if params.iter().any(|(param, _)| is_guessed(*param)) => target.statements.len(),
                () if params.iter().any(|(param, ty)| self.domain.types[*param].as_ref() != Some(ty)) => {
                    profile.reached
                }
                () => return true,
            };
            let lines = self.lines_reached(&[*place]);
            let is_sliver = !lines.is_empty() && 2 * target.reached(|line| lines.contains(&line)) < whole;
            if is_sliver {
                self.candidates[*place].state =
                    State::Vacuous("its inputs reach less than half of the target");
            }
            !is_sliver
        });
        places
    }
}
