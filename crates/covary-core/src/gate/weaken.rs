//! Weaker forms of a refuted law. The list is short and fixed: a condition that is searched for until the law
//! passes is far likelier to be false.

use super::candidate::Candidate;
use crate::catalog::{Bounds, Catalog, Fit, Input, Length, Tolerance, Type};
use crate::infer::Proposal;
use crate::law::{Owner, Trial};
use crate::random::Pattern;
use crate::trial::LawUnderTest;
use crate::value::Value;

/// The one step by which a tolerance is ever widened.
const LOOSE: Tolerance = Tolerance { relative: 1e-6, absolute: Some(1e-6) };
const LOOSE_SINGLE: Tolerance = Tolerance { relative: 2e-3, absolute: Some(5e-3) };

/// Whether the two sides of a failed trial differ only in floats that are within `tolerance`.
pub fn is_rounding(trial: &Trial, tolerance: Tolerance) -> bool {
    if let Some(gap) =
        trial.follow_up.as_ref().zip(trial.source.as_ref()).and_then(|(a, b)| crate::space::gap(a, b))
    {
        return tolerance.accepts(gap, 0.0);
    }
    let leaves = |value: &Option<Value>| {
        let mut leaves = Vec::new();
        value.iter().for_each(|value| {
            value.content().walk(&mut |part| {
                leaves.extend(
                    Some(part.clone())
                        .filter(|part| part.members().is_none() && !matches!(part, Value::Dict(_))),
                )
            })
        });
        leaves
    };
    let left = leaves(&trial.follow_up);
    let right = leaves(&trial.source);
    let near = |(a, b): (&Value, &Value)| match a.as_f64().zip(b.as_f64()) {
        Some((x, y)) if matches!(a, Value::Float(_)) || matches!(b, Value::Float(_)) => {
            tolerance.accepts(x, y)
        }
        _ => a == b || a.as_str().zip(b.as_str()).is_some_and(|(a, b)| a.contains('.') && b.contains('.')),
    };
    left.len() == right.len()
        && left.iter().chain(&right).any(|leaf| matches!(leaf, Value::Float(_)))
        && left.iter().zip(&right).all(near)
}

fn is_refusal(trial: &Trial, owner: Owner) -> bool {
    trial.crash.as_ref().is_some_and(|crash| owner.is_refusal(crash)) && !trial.source_crashed()
}

/// The same claim with the failures that are not about it set aside: rounding, and refused follow-ups.
pub fn repaired(candidate: &Candidate, owner: Owner, single: bool) -> Option<Proposal> {
    let loose = if single { LOOSE_SINGLE } else { LOOSE };
    let failures = &candidate.subject.tally.failures;
    let mut proposal = candidate.proposal.clone();
    let spec = &mut proposal.spec;
    let rounding = |trial: &Trial| spec.tolerance.is_none() && is_rounding(trial, loose);
    let refused =
        |trial: &Trial| !spec.discard_refused && !candidate.proposal.is_stated && is_refusal(trial, owner);
    if failures.is_empty() || !failures.iter().all(|trial| rounding(trial) || refused(trial)) {
        return None;
    }
    let loosen = failures.iter().any(rounding);
    let discard = failures.iter().any(refused);
    // Where most follow-ups are refused, the change simply does not suit the target.
    if discard && candidate.failure_rate() > 0.55 {
        return None;
    }
    spec.tolerance = spec.tolerance.or(loosen.then_some(loose));
    spec.discard_refused |= discard;
    proposal.worth -= if discard { 5 } else { 1 };
    Some(proposal)
}

/// A natural condition: a narrower type for each variable, or a test on each that is text.
struct Condition<'a> {
    label: &'a str,
    cost: i32,
    retype: &'a dyn Fn(&Type) -> Type,
    only_ascii: bool,
}

/// The usual kind of value in a union, along with `None` if that is allowed.
fn main_kind(ty: &Type) -> Type {
    let Some(main) = ty.alternatives().iter().find(|ty| **ty != Type::None) else { return ty.clone() };
    Type::union(
        ty.alternatives()
            .iter()
            .filter(|other| {
                *other == main || **other == Type::None || (main.is_number() && other.is_number())
            })
            .cloned(),
    )
}

fn whole(ty: &Type) -> Type {
    let ints = Type::union(ty.alternatives().iter().filter(|ty| matches!(ty, Type::Int(_))).cloned());
    if ints.is_number() { ints } else { ty.clone() }
}

/// The law under each natural condition that rules out all its known failures, mildest first. None rules out most of
/// the `recorded` calls too, which show what the target is for.
pub fn conditioned(candidate: &Candidate, recorded: &[Input], catalog: &Catalog) -> Vec<Proposal> {
    let LawUnderTest { law, types, tally, .. } = &candidate.subject;
    let results = || {
        tally
            .samples
            .iter()
            .chain(&tally.failures)
            .filter_map(|trial| trial.source_call.as_ref()?.outcome.value())
    };
    let gives_floats =
        results().any(|result| result.content().contains(|part| matches!(part, Value::Float(_))));
    let gives_text = results().all(|result| result.as_str().is_some());
    let suits_whole_numbers =
        candidate.proposal.effect == "recurrence" || (!gives_floats && (gives_text || types.len() <= 2));
    let is_promised = candidate.proposal.backed || candidate.proposal.topic == "twice";
    let non_empty = |ty: &Type| {
        let mut ty = ty.clone();
        ty.length_mut().into_iter().filter(|len| len.max != Some(0)).for_each(|len| len.min = len.min.max(1));
        ty
    };
    let unit = |ty: &Type| {
        if ty.mentions(&|ty| matches!(ty, Type::Float(_))) {
            main_kind(ty).floats().bounded(Bounds::new(0.001, 0.999))
        } else {
            ty.clone()
        }
    };
    let condition = |label, cost, retype| Some(Condition { label, cost, retype, only_ascii: false });
    let from_zero = |ty: &Type| main_kind(ty).bounded(Bounds::from(0.0));
    let positive = |ty: &Type| main_kind(ty).bounded(Bounds::from(0.001));
    let counting = |ty: &Type| whole(ty).bounded(Bounds::from(1.0));
    let words = |ty: &Type| if *ty == Type::STR { plain_words() } else { ty.clone() };
    let conditions = [
        // Narrowing one of many inputs tends to find a corner where the others do not matter.
        condition("on its usual kind of input", 3, &main_kind).filter(|_| types.len() <= 2),
        condition("unless empty", 4, &non_empty),
        Some(Condition { label: "for ASCII text", cost: 6, retype: &Type::clone, only_ascii: true }),
        condition("for numbers from zero up", 7, &from_zero),
        condition("for positive numbers", 8, &positive),
        condition("for whole numbers", 9, &whole).filter(|_| suits_whole_numbers),
        condition("for positive whole numbers", 10, &counting).filter(|_| suits_whole_numbers),
        condition("for numbers between 0 and 1", 11, &unit).filter(|_| gives_floats),
        condition("for plain words", 15, &words).filter(|_| is_promised),
    ];

    let mut all: Vec<Proposal> = Vec::new();
    for condition in conditions.into_iter().flatten() {
        let narrowed: Vec<Type> = types.iter().map(condition.retype).collect();
        let is_tested = |place: usize| condition.only_ascii && types[place] == Type::STR;
        let excludes = |trial: &Trial| {
            let mut values = trial.inputs.iter().enumerate();
            values.any(|(place, value)| {
                !narrowed[place].admits(value, Fit::Drawn, catalog)
                    || (is_tested(place) && value.as_str().is_some_and(|text| !text.is_ascii()))
            })
        };
        let collapses = narrowed.iter().zip(types).any(|(new, old)| {
            new != old
                && matches!(new, Type::Int(Bounds { min: Some(min), max: Some(max) }) if max - min < 3.0)
        });
        let is_left_out = |input: &&Input| {
            law.variables.iter().enumerate().any(|(place, variable)| {
                let own = variable.param.filter(|(target, _)| *target == law.owner && variable.pooled);
                let fits = |ty: &Type, value| ty.admits(value, Fit::Drawn, catalog);
                let value = own.and_then(|(_, param)| input[param].as_ref());
                value.is_some_and(|value| fits(&types[place], value) && !fits(&narrowed[place], value))
            })
        };
        let is_corner = 3 * recorded.iter().filter(is_left_out).count() > 2 * recorded.len().max(2);
        let mut proposal = candidate.proposal.clone();
        let spec = &mut proposal.spec;
        let mut tests: Vec<String> = spec.when.iter().cloned().collect();
        for (place, variable) in law.variables.iter().enumerate() {
            if narrowed[place] != types[place] {
                spec.given.retain(|(name, _)| *name != variable.name);
                spec.given.push((variable.name.clone(), narrowed[place].clone()));
            }
            tests.extend(is_tested(place).then(|| format!("{}.isascii()", variable.name)));
        }
        spec.when = Some(tests.join(" and ")).filter(|when| !when.is_empty());
        let is_new =
            !all.iter().any(|other| (&other.spec.given, &other.spec.when) == (&spec.given, &spec.when));
        // Rounding and refusals are dealt with apart, and may turn up under any condition.
        let excused = |trial: &Trial| is_rounding(trial, LOOSE) || trial.crash.is_some();
        if is_new
            && !collapses
            && !is_corner
            && tally.failures.iter().any(excludes)
            && tally.failures.iter().all(|trial| excludes(trial) || excused(trial))
        {
            spec.name = format!("{}, {}", spec.name, condition.label);
            proposal.worth -= condition.cost;
            all.push(proposal);
        }
    }
    all
}

fn plain_words() -> Type {
    Pattern::new("[a-z]{2,8}([ _][a-z]{2,8}){0,2}")
        .map_or(Type::STR, |pattern| Type::Str(Length::ANY, Some(pattern.into())))
}
