//! Tells a target that no call can get through from one for which no fit input was found.

use super::prober::{Prober, Sample};
use crate::accident::{Accident, Mishap, mark_of};
use crate::catalog::Type;
use crate::document::{Counts, Grounds};
use crate::domain::is_slip;
use crate::trial::complexity;
use crate::value::{Outcome, Raised};

/// For a target that never returned.
pub fn accident(prober: &Prober) -> Option<Accident> {
    let target = prober.target;
    let catalog = prober.world.catalog;
    let slip = |sample: &Sample| match &sample.outcome {
        Outcome::Raised(error) if is_slip(error, target, catalog) => Some(error.clone()),
        _ => None,
    };
    let slips: Vec<(&Sample, Raised)> = prober.samples().filter_map(|own| Some((own, slip(own)?))).collect();
    // Any value of such a type is what the code was written for.
    let is_loose =
        |ty: &Type| !matches!(ty, Type::Int(_) | Type::Float(_) | Type::Str(..) | Type::Bool | Type::Seq(..));
    let is_hinted =
        target.takes_arguments() && target.params.iter().all(|param| !param.ty.mentions(&is_loose));
    let grounds = |error: &Raised| match () {
        () if error.is_one_of(&catalog.errors.internal) => Some(Grounds::InternalError),
        () => (is_hinted && error.is_one_of(&catalog.errors.wrong_type)).then_some(Grounds::Crash),
    };
    let weight = |sample: &Sample| {
        let weight = 100.0 * sample.input.iter().flatten().map(complexity).sum::<f64>();
        (weight as u64, format!("{:?}", sample.input))
    };
    let telling = slips.iter().filter_map(|(sample, error)| Some((*sample, error, grounds(error)?)));
    let (sample, error, grounds) = telling.min_by_key(|(sample, _, grounds)| (*grounds, weight(sample)))?;
    let crashed =
        slips.iter().filter(|(_, other)| mark_of(other, prober.id) == mark_of(error, prober.id)).count();
    Some(Accident {
        input: sample.input.clone(),
        outcome: Mishap::Raised(error.clone()),
        grounds,
        plainness: 1.0,
        neighbour: None,
        trials: Counts { crashed, ..Counts::default() },
        is_lazy: sample.trace.is_lazy,
    })
}
