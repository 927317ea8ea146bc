//! Says why the inputs of a law made no trial, and which lines of a relation file would change that.

use std::collections::BTreeMap;

use super::compile::Law;
use super::eval::{Evaluator, Stop};
use super::type_text::write_type;
use super::verdict::{Discard, Judged, Observed, Owner, judge_with};
use crate::catalog::{Catalog, Fit, Passing, TargetId, Type, type_of};
use crate::runner::{Memo, Runner};
use crate::value::print::Printer;
use crate::value::{Call, Callee, Outcome, Value};

/// Calls and values are cut to this many characters.
const MAX_SHOWN: usize = 160;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeadEnd {
    pub what: String,
    /// Lines for a relation file.
    pub fix: Option<String>,
}

/// What the smallest of these inputs met, among those that were discarded for this reason.
pub fn why_discarded(
    law: &Law,
    inputs: &[Vec<Value>],
    why: Discard,
    owner: Owner,
    runner: &mut dyn Runner,
) -> Option<DeadEnd> {
    let mut memo = Memo::default();
    let mut met = Vec::new();
    for values in inputs {
        loop {
            let mut evaluator = Evaluator::new(owner, &mut memo, values, law.local_count);
            evaluator.dead_ends = Some(vec![]);
            match judge_with(law, values, &mut evaluator) {
                Judged::Pending => memo.fetch(runner),
                Judged::Discarded(own) if own == why => {
                    break met.extend(evaluator.dead_ends.into_iter().flatten().next());
                }
                _ => break,
            }
        }
    }
    // The commonest kind is the one to mend first.
    let mut by_fix = BTreeMap::<Option<String>, Vec<DeadEnd>>::new();
    met.into_iter().for_each(|own| by_fix.entry(own.fix.clone()).or_default().push(own));
    by_fix.into_values().max_by_key(Vec::len)?.into_iter().min_by_key(|own| own.what.len())
}

/// The start of a target's table, and one more line.
pub fn inputs_lines(id: TargetId, line: &str, catalog: &Catalog) -> String {
    let target = &catalog.targets[id];
    let name = catalog.name_in(&target.module, &target.path);
    format!("[inputs.{}]\n{line}", if name.contains('.') { format!("\"{name}\"") } else { name })
}

fn cut(text: String) -> String {
    if text.chars().count() > MAX_SHOWN {
        text.chars().take(MAX_SHOWN).chain(['…']).collect()
    } else {
        text
    }
}

impl DeadEnd {
    /// For a call that raised, or whose arguments could not be built.
    pub fn of_call(call: &Call, outcome: &Outcome, id: TargetId, catalog: &Catalog) -> Self {
        let target = &catalog.targets[id];
        let name = |path: &str| catalog.name_in(&target.module, path);
        let holes = target.params.iter().enumerate().map(|(place, param)| {
            let is_receiver = place == 0 && target.has_receiver();
            let class = || format!("{}(...)", name(target.class.as_deref().unwrap_or_default()));
            (!param.optional).then(|| if is_receiver { class() } else { format!("<{}>", param.name) })
        });
        let example = serde_json::Value::from(target.spell(holes.collect(), &name));
        Self {
            what: format!("{} {}", cut(Printer(&name).call(call)), outcome.describe()),
            fix: (!target.params.is_empty())
                .then(|| inputs_lines(id, &format!("examples = [{example}]"), catalog)),
        }
    }
}

impl Evaluator<'_> {
    /// Discards the input, since this call did not return.
    pub(super) fn discard(&mut self, why: Discard, seen: &Observed) -> Stop {
        let Owner { catalog, id, .. } = self.owner;
        if let Some(all) = &mut self.dead_ends {
            all.push(DeadEnd::of_call(&seen.call, &seen.outcome, id, catalog));
        }
        Stop::Discard(why)
    }

    /// Discards the input if an argument does not fit its parameter.
    pub(super) fn check_fit(&mut self, id: TargetId, call: &Call) -> Result<(), Stop> {
        let catalog = self.owner.catalog;
        let target = &catalog.targets[id];
        let positional = call.args.iter().enumerate().map(|(place, value)| (target.param_at(place), value));
        for (param, value) in
            positional.chain(call.keywords.iter().map(|(name, value)| (target.keyword(name), value)))
        {
            let Some(param) = param.filter(|param| *param < target.params.len()) else { continue };
            let spec = &target.params[param];
            let fits = |ty: &Type| match spec.passing {
                Passing::Variadic => ty
                    .alternatives()
                    .iter()
                    .any(|list| list.parts().iter().all(|item| item.admits(value, Fit::Argument, catalog))),
                _ => ty.admits(value, Fit::Argument, catalog),
            };
            let is_own = id == self.owner.id;
            // A domain only ever lists some functions that the target takes.
            let is_lambda =
                matches!(value, Value::Object(own) if matches!(own.recipe.callee, Callee::Lambda(_)));
            let ty = if is_own && !self.is_beyond_domain && !is_lambda {
                self.owner.domain.limit(target, param)
            } else {
                &spec.ty
            };
            if fits(ty) || (!is_own && self.stated.and_then(|all| all.get(&(id, param))).is_some_and(fits)) {
                continue;
            }
            if let Some(all) = &mut self.dead_ends {
                let name = |path: &str| catalog.name_in(&target.module, path);
                let printer = Printer(&name);
                let seen = if spec.passing == Passing::Variadic {
                    Type::list(type_of([value]))
                } else {
                    type_of([value])
                };
                let others = ty
                    .alternatives()
                    .iter()
                    .filter(|own| std::mem::discriminant(*own) != std::mem::discriminant(&seen));
                let wider = Type::union(others.cloned().chain([seen.clone()]));
                let line = format!(
                    "given = {{ {} = {} }}",
                    spec.name,
                    serde_json::Value::from(write_type(&wider, &name))
                );
                let (function, takes) = (name(&target.path), write_type(ty, &name));
                all.push(DeadEnd {
                    what: format!(
                        "`{function}` takes {takes} as `{}`, but {} passes {}",
                        spec.name,
                        cut(printer.call(call)),
                        cut(printer.shown(value))
                    ),
                    fix: wider.is_concrete().then(|| inputs_lines(id, &line, catalog)),
                });
            }
            return Err(Stop::Discard(Discard::Misfit));
        }
        Ok(())
    }
}
