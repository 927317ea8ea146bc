//! Weaker forms of a refuted law. The list is short and fixed: a condition that is searched for until the law
//! passes is far likelier to be false.

use super::candidate::Candidate;
use crate::call::Outcome;
use crate::domain::Domain;
use crate::infer::Proposal;
use crate::law::{Tolerance, Trial};
use crate::ty::{Bounds, Type};
use crate::value::Value;

/// The one step by which a tolerance is ever widened.
const LOOSE: Tolerance = Tolerance { relative: 1e-6, absolute: 1e-6 };
const CONDITION_COST: i32 = 9;

/// Whether the two sides of a failed trial differ only in floats that are within `tolerance`.
pub fn is_rounding(trial: &Trial, tolerance: Tolerance) -> bool {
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
    let (left, right) = (leaves(&trial.follow_up), leaves(&trial.source));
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

pub fn is_refusal(trial: &Trial, domain: &Domain) -> bool {
    trial.crash.as_ref().is_some_and(
        |crash| matches!(&crash.outcome, Outcome::Raised(error) if error.is_one_of(&domain.refuses)),
    ) && !trial.source_crashed()
}

/// The same claim with the failures that are not about it set aside: rounding, and refused follow-ups.
pub fn repaired(candidate: &Candidate, domain: &Domain) -> Option<Proposal> {
    let failures = &candidate.subject.tally.failures;
    let mut proposal = candidate.proposal.clone();
    let spec = &mut proposal.spec;
    let rounding = |trial: &Trial| spec.tolerance.is_none() && is_rounding(trial, LOOSE);
    let refused = |trial: &Trial| !spec.discard_refused && is_refusal(trial, domain);
    if failures.is_empty() || !failures.iter().all(|trial| rounding(trial) || refused(trial)) {
        return None;
    }
    let (loosen, discard) = (failures.iter().any(rounding), failures.iter().any(refused));
    spec.tolerance = spec.tolerance.or(loosen.then_some(LOOSE));
    spec.discard_refused |= discard;
    proposal.worth -= 1;
    Some(proposal)
}

/// The law under each natural condition that applies to its variables, mildest first.
pub fn conditioned(candidate: &Candidate) -> Vec<Proposal> {
    let (law, types) = (&candidate.subject.law, &candidate.subject.types);
    let mut all: Vec<Proposal> = Vec::new();
    let mut add = |label: &str, cost: i32, retype: &dyn Fn(&Type, bool) -> Type, test: Option<&str>| {
        let mut proposal = candidate.proposal.clone();
        let mut tests: Vec<String> = proposal.spec.when.iter().cloned().collect();
        for (variable, ty) in law.variables.iter().zip(types) {
            let narrowed = retype(ty, variable.param.is_some());
            if narrowed != *ty {
                proposal.spec.given.retain(|(name, _)| *name != variable.name);
                proposal.spec.given.push((variable.name.clone(), narrowed));
            }
            tests.extend(test.filter(|_| *ty == Type::STR).map(|test| test.replace("{}", &variable.name)));
        }
        proposal.spec.when = Some(tests.join(" and ")).filter(|when| !when.is_empty());
        if proposal.spec != candidate.proposal.spec
            && !all.iter().any(|other| {
                (&other.spec.given, &other.spec.when) == (&proposal.spec.given, &proposal.spec.when)
            })
        {
            proposal.spec.name = format!("{}, {label}", proposal.spec.name);
            proposal.worth -= CONDITION_COST + cost;
            all.push(proposal);
        }
    };
    let unchanged = |ty: &Type, _| ty.clone();
    let at_least = |len: usize| {
        move |ty: &Type, _| {
            let mut ty = ty.clone();
            ty.length_mut()
                .into_iter()
                .for_each(|own| own.min = own.min.max(len).min(own.max.unwrap_or(len).max(own.min)));
            ty
        }
    };
    let main_kind = |ty: &Type, _| {
        let first = &ty.alternatives()[0];
        Type::union(
            ty.alternatives()
                .iter()
                .filter(|other| *other == first || (first.is_number() && other.is_number()))
                .cloned(),
        )
    };
    let whole = |ty: &Type, _| {
        Some(Type::union(ty.alternatives().iter().filter(|ty| matches!(ty, Type::Int(_))).cloned()))
            .filter(Type::is_number)
            .unwrap_or(ty.clone())
    };
    let main_bounded = |bounds: Bounds| move |ty: &Type, _| main_kind(ty, true).bounded(bounds);
    add("on its usual kind of input", -6, &main_kind, None);
    add("unless empty", -5, &at_least(1), None);
    add("for ASCII text", -3, &unchanged, Some("{}.isascii()"));
    add("for numbers from zero up", -2, &main_bounded(Bounds::from(0.0)), None);
    add("for positive numbers", -1, &main_bounded(Bounds::from(0.001)), None);
    add("for whole numbers", 0, &whole, None);
    add("for positive whole numbers", 1, &|ty, own| whole(ty, own).bounded(Bounds::from(1.0)), None);
    add(
        "for numbers between 0 and 1",
        2,
        &|ty, own| {
            if ty.mentions(&|ty| matches!(ty, Type::Float(_))) {
                floats_only(&main_kind(ty, own)).bounded(Bounds::new(0.001, 0.999))
            } else {
                ty.clone()
            }
        },
        None,
    );
    add("for plain words", 6, &|ty, _| if *ty == Type::STR { plain_words() } else { ty.clone() }, None);
    all
}

fn floats_only(ty: &Type) -> Type {
    ty.map_leaves(&|leaf| if let Type::Int(bounds) = leaf { Type::Float(*bounds) } else { leaf.clone() })
}

fn plain_words() -> Type {
    crate::generate::Pattern::new("[a-z]{2,8}([ _][a-z]{2,8}){0,2}")
        .map_or(Type::STR, |pattern| Type::Str(crate::ty::Length::ANY, Some(pattern.into())))
}
