//! How much evidence a law must have, by how likely it is to be false though it has passed its screening.
//!
//! A law that holds on N distinct inputs fails, with 95% confidence, on fewer than 3 in N of such inputs.

use super::candidate::{Candidate, State};
use super::stages::GateRun;
use crate::catalog::Type;
use crate::check::CHECK_TRIALS;

/// Distinct trials for the safest laws and for the riskiest.
pub const FEWEST_TRIALS: usize = 700;
pub const MOST_TRIALS: usize = 3500;
/// A law that fails on a smaller share of inputs shows that its target has special cases.
const RARE: f64 = 0.05;

/// What may hide an exception to a law.
#[derive(Clone, Copy, Default)]
struct Risks {
    /// Its condition or its tolerance was fitted to the failures that were seen.
    is_fitted: bool,
    /// Another law of its target has failed, but only rarely.
    has_special_cases: bool,
    takes_text: bool,
    takes_floats: bool,
}

impl Risks {
    fn trials(self) -> usize {
        match self {
            Self { is_fitted: true, .. } => MOST_TRIALS,
            Self { has_special_cases: true, takes_text: true, .. } => 2500,
            Self { has_special_cases: true, takes_floats: true, .. } => 1200,
            Self { takes_text: true, .. } | Self { takes_floats: true, .. } => 900,
            _ => FEWEST_TRIALS,
        }
    }
}

impl GateRun<'_> {
    /// The trials that the law needs besides those of `check`, by what is known so far.
    pub fn demand(&self, place: usize) -> usize {
        let own = &self.candidates[place];
        let takes = |test: fn(&Type) -> bool| own.subject.types.iter().any(|ty| ty.mentions(&test));
        let is_near_miss = |other: &Candidate| other.state == State::Refuted && other.failure_rate() < RARE;
        let risks = Risks {
            is_fitted: own.conditions > 0 || own.subject.law.spec.tolerance.is_some(),
            has_special_cases: self.candidates.iter().any(is_near_miss),
            takes_text: takes(|ty| matches!(ty, Type::Str(..))),
            takes_floats: takes(|ty| matches!(ty, Type::Float(_))),
        };
        let by_risk = self.gate.profile.afford(risks.trials() - CHECK_TRIALS);
        let asked = Some(self.gate.budget.trials).filter(|asked| *asked > FEWEST_TRIALS);
        by_risk.max(asked.map_or(0, |asked| asked - CHECK_TRIALS))
    }
}
