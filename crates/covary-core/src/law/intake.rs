//! The calls that carry a source input on from the source call, as `fit` does in `Mean().fit(y).predict()`. If one of
//! them refuses, the input lies outside the law, just as if the source call had.

use std::collections::{BTreeMap, BTreeSet};

use super::compile::Law;
use super::eval::{Evaluator, Stop};
use super::expr::Expr;
use super::typer::{Typer, is_plain};
use super::verdict::{Discard, Observed};
use crate::catalog::TargetId;
use crate::domain::Domain;
use crate::value::{Callee, Outcome};

/// Built-ins that only put values in another container.
const CONVERSIONS: [&str; 4] = ["array", "list", "tuple", "set"];

#[derive(Clone, Debug, Default)]
pub(super) struct Intake {
    /// The innermost first.
    calls: Vec<Expr>,
    /// For the targets that a relation file lists them for.
    refusals: BTreeMap<TargetId, Vec<String>>,
}

impl Intake {
    /// `nodes` are all those of the law, in the order of [`Expr::walk`].
    pub fn find(nodes: &[&Expr], source: &Expr, owner: TargetId, typer: &Typer) -> Self {
        let calls_owner = |node: &Expr| node.any(&|part| typer.target_of(part) == Some(owner));
        let carries_on = |node: &&Expr| {
            let is_repeated = || typer.target_of(node) != Some(owner) && has_counterpart(node, nodes);
            callee(node).is_some()
                && is_unchanged(node)
                && node.children().into_iter().any(calls_owner)
                && (takes_new_input(node, source) || is_repeated())
        };
        let mut calls: Vec<&Expr> = nodes.iter().copied().filter(carries_on).collect();
        // As with the source call, the rightmost are the source's.
        if let Some(&innermost) = calls.last() {
            calls.retain(|call| contains(call, innermost));
        }
        Self { calls: calls.into_iter().rev().cloned().collect(), refusals: BTreeMap::new() }
    }

    /// Why a trial that crashed is none after all, or that more calls are needed to tell.
    pub fn excuse(&self, evaluator: &mut Evaluator) -> Option<Stop> {
        for node in &self.calls {
            let result = match evaluator.as_call(node) {
                Ok(_) => evaluator.eval(node),
                Err(Stop::Pending) => return Some(Stop::Pending),
                Err(_) => return None,
            };
            match result {
                Ok(_) => {}
                Err(Stop::Pending) => return Some(Stop::Pending),
                Err(Stop::Crashed(seen)) if self.is_refusal(&seen, evaluator) => {
                    return Some(evaluator.discard(Discard::Refused, &seen));
                }
                Err(_) => return None,
            }
        }
        None
    }

    fn is_refusal(&self, seen: &Observed, evaluator: &Evaluator) -> bool {
        let (Outcome::Raised(error), Some(id)) = (&seen.outcome, seen.target) else { return false };
        let catalog = evaluator.owner.catalog;
        let target = &catalog.targets[id];
        match self.refusals.get(&id) {
            Some(listed) => error.is_one_of(listed),
            None => Domain::declared(target, catalog).is_refusal(error, target, catalog),
        }
    }
}

impl Law {
    /// Whether any call but the source call can refuse its input.
    pub fn carries_input_on(&self) -> bool {
        !self.intake.calls.is_empty()
    }

    /// Tells it what the targets that it calls are listed to take and to refuse.
    pub fn adopt(&mut self, domains: &BTreeMap<TargetId, Domain>) {
        for (id, domain) in self.callees.iter().filter_map(|id| Some((*id, domains.get(id)?))) {
            if domain.lists_refusals {
                self.intake.refusals.insert(id, domain.refuses.clone());
            }
            for (param, ty) in domain.types.iter().enumerate().filter(|(param, _)| domain.stated[*param]) {
                self.stated.extend(ty.clone().map(|ty| ((id, param), ty)));
            }
        }
    }
}

fn callee(node: &Expr) -> Option<Callee> {
    match node {
        Expr::Call(callee, _) => Some(callee.clone()),
        Expr::Attribute(_, name, _) => Some(Callee::Attribute(name.clone())),
        _ => None,
    }
}

/// Whether it only hands inputs, as they were drawn, from call to call.
fn is_unchanged(node: &Expr) -> bool {
    let hands_on = match node {
        Expr::Call(..) | Expr::After(..) | Expr::Attribute(..) | Expr::Seq(..) => true,
        Expr::Builtin(builtin, _) => CONVERSIONS.contains(&builtin.name),
        _ => false,
    };
    is_plain(node) || (hands_on && node.children().into_iter().all(is_unchanged))
}

/// Whether it gives an object a variable that no call has accepted yet. Not so `decode(encode(x), strict)`, which is
/// more likely to refuse what `encode` made.
fn takes_new_input(node: &Expr, source: &Expr) -> bool {
    let (built, passed): (Vec<&Expr>, Vec<&Expr>) =
        node.children().into_iter().partition(|child| child.any(&|part| matches!(part, Expr::Call(..))));
    let accepted = variables(built.into_iter().chain([source]));
    let is_on_object = matches!(node, Expr::Call(Callee::Method(_), _)) || variables([source]).is_empty();
    is_on_object && !variables(passed).is_subset(&accepted)
}

/// Whether the law makes a like call elsewhere, so that this is the source to that follow-up.
fn has_counterpart(node: &Expr, nodes: &[&Expr]) -> bool {
    nodes
        .iter()
        .any(|other| callee(other) == callee(node) && !contains(node, other) && !contains(other, node))
}

fn contains(whole: &Expr, part: &Expr) -> bool {
    whole.any(&|node| std::ptr::eq(node, part))
}

fn variables<'a>(nodes: impl IntoIterator<Item = &'a Expr>) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    for node in nodes {
        node.walk(&mut |part| {
            if let Expr::Variable(place) = part {
                found.insert(*place);
            }
        });
    }
    found
}
