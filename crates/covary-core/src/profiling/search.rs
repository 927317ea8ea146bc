//! Chooses a type for each parameter: from its hint, from recorded calls, from its default, or by trying some.

use super::options::{number, options};
use super::prober::{Prober, Sample, share};
use super::profile::Obstacle;
use crate::catalog::{Bounds, Type};
use crate::domain::Domain;
use crate::generate::Stream;
use crate::value::Value;

/// Combinations of types tried for one target, and inputs tried on each.
const MAX_COMBINATIONS: usize = 150;
const INPUTS_EACH: usize = 10;

/// Fills in the types that `domain` does not state.
pub fn choose_types(
    prober: &mut Prober,
    domain: &mut Domain,
    recorded: &[Sample],
    borrowed: &[Vec<Value>],
) -> Result<(), Obstacle> {
    let mut all = Vec::new();
    for param in 0..domain.types.len() {
        let open = || options(prober, param, recorded, borrowed.get(param).map_or(&[], |values| values));
        all.push(if domain.stated[param] { vec![domain.types[param].clone()] } else { open()? });
    }
    let mut best = vec![0; all.len()];
    let types = |picks: &[usize]| {
        picks
            .iter()
            .zip(&all)
            .map(|(pick, options)| options.get(*pick).cloned().flatten())
            .collect::<Vec<_>>()
    };
    if all.iter().any(|options| options.len() > 1) {
        let mut tried: Vec<(Vec<usize>, f64)> = Vec::new();
        let mut score = |picks: &[usize], prober: &mut Prober| {
            if let Some((_, known)) = tried.iter().find(|(other, _)| other == picks) {
                return *known;
            }
            let found =
                if tried.len() < MAX_COMBINATIONS { try_types(prober, domain, types(picks)) } else { 0.0 };
            tried.push((picks.to_vec(), found));
            found
        };
        let mut best_score = score(&best, prober);
        // First the same type for every parameter, then one parameter at a time, then pairs.
        let alike = |ty: &Option<Type>| {
            all.iter()
                .map(|options| options.iter().position(|other| other == ty || other.is_none()).unwrap_or(0))
                .collect::<Vec<_>>()
        };
        let mut consider =
            |picks: Vec<usize>, best: &mut Vec<usize>, best_score: &mut f64, prober: &mut Prober| {
                let found = if *best_score >= GOOD_ENOUGH { 0.0 } else { score(&picks, prober) };
                if found > *best_score * 1.15 + 0.02 {
                    (*best, *best_score) = (picks, found);
                }
            };
        for ty in all.iter().max_by_key(|options| options.len()).into_iter().flatten() {
            consider(alike(ty), &mut best, &mut best_score, prober);
        }
        let singles = || {
            all.iter()
                .enumerate()
                .flat_map(|(param, options)| (0..options.len()).map(move |pick| (param, pick)))
        };
        for (param, pick) in singles() {
            let mut picks = best.clone();
            picks[param] = pick;
            consider(picks, &mut best, &mut best_score, prober);
        }
        let mut pairs: Vec<_> =
            singles().flat_map(|a| singles().map(move |b| (a, b))).filter(|(a, b)| a.0 < b.0).collect();
        pairs.sort_by_key(|(a, b)| a.1 + b.1);
        for (a, b) in pairs.into_iter().take(MAX_COMBINATIONS) {
            if best_score < POOR {
                let mut picks = best.clone();
                (picks[a.0], picks[b.0]) = (a.1, b.1);
                consider(picks, &mut best, &mut best_score, prober);
            }
        }
    }
    domain.types = types(&best);
    // An operator without hints often takes both its own class and plain numbers.
    let is_binary = matches!(prober.target.callee(), crate::value::Callee::Operator(op) if op.arity() == 2 && !op.is_comparison() && op != crate::value::Op::Index);
    if is_binary && !domain.stated[1] && prober.target.params[1].ty == Type::Unknown {
        let receiver = domain.types[0].clone();
        let accepted = [Some(number()), receiver.clone()]
            .into_iter()
            .flatten()
            .filter(|ty| try_types(prober, domain, vec![receiver.clone(), Some(ty.clone())]) > POOR);
        let all: Vec<Type> = accepted.collect();
        domain.types[1] = Some(Type::union(domain.types[1].clone().into_iter().chain(all)));
    }
    Ok(())
}

const GOOD_ENOUGH: f64 = 0.85;
const POOR: f64 = 0.3;

/// From 0 to 1: how well these types suit the target, by the calls that return and the statements they reach.
fn try_types(prober: &mut Prober, domain: &Domain, types: Vec<Option<Type>>) -> f64 {
    // Small positive numbers, since the type is in question here and the range is not.
    let gentle = types.iter().map(|ty| ty.as_ref().map(|ty| ty.bounded(Bounds::new(0.1, 9.0)))).collect();
    let samples = prober.sample(
        &Domain { types: gentle, examples: fitting(prober, domain, &types), ..domain.clone() },
        Stream::Probe,
        INPUTS_EACH,
    );
    let solid =
        |sample: &Sample| {
            sample.returned()
                && !sample.input.iter().flatten().any(|value| {
                    value.members().is_some_and(<[Value]>::is_empty) || value.as_str() == Some("")
                })
        };
    let mistyped = |sample: &Sample| matches!(&sample.outcome, crate::value::Outcome::Raised(error) if error.is_one_of(&prober.world.catalog.errors.wrong_type));
    let statements = &prober.target.statements;
    let reached = prober
        .target
        .reached(|line| samples.iter().any(|sample| !mistyped(sample) && sample.trace.lines.contains(&line)));
    let reach = if statements.is_empty() { 1.0 } else { reached as f64 / statements.len() as f64 };
    let clean = if samples.is_empty() { 0.0 } else { 1.0 - share(&samples, mistyped) };
    (0.15 + 0.85 * (share(&samples, solid) * 1.5).min(1.0)) * (0.55 + 0.45 * reach) * clean * clean
}

/// The examples of `domain` whose arguments fit `types`, without those that the types leave out.
pub fn fitting(prober: &Prober, domain: &Domain, types: &[Option<Type>]) -> Vec<crate::catalog::Input> {
    let fit = |example: &crate::catalog::Input| {
        let values = example.iter().zip(types).map(|(value, ty)| match (value, ty) {
            (Some(value), Some(ty)) => ty
                .admits(value, crate::catalog::Fit::Drawn, prober.world.catalog)
                .then(|| Some(value.clone())),
            _ => Some(None),
        });
        values.collect::<Option<Vec<_>>>()
    };
    domain.examples.iter().filter_map(fit).collect()
}
