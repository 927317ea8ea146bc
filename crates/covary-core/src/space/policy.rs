//! How targets that take a scene or a figure are tried.

use super::mentions_figure;
use crate::catalog::{Effort, Inputs, Target, TrialPolicy};

/// Such inputs are costly, and have no edges worth finding. The targets have many true laws, and most inputs tell
/// those apart.
const SPATIAL: TrialPolicy = TrialPolicy {
    inputs: Inputs::Spatial,
    may_narrow: false,
    effort: Effort { odd_inputs: 40, steered_laws: 60, steered_trials: 24, searches_further: false },
    ..TrialPolicy::USUAL
};

/// For a language that has scenes or figures: the target, with the policy that suits it.
pub fn with_policy(target: Target) -> Target {
    let takes_figure = target.params.iter().any(|param| mentions_figure(&param.ty));
    if target.single && (target.scene.is_some() || takes_figure) {
        Target { policy: SPATIAL, ..target }
    } else {
        target
    }
}
