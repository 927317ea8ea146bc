//! Makes the result of a comparison: one difference for each cause, and what was not judged.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::TargetId;
use covary_core::diff::Divergence;
use covary_core::document::diff::{Comparison, DifferenceEntry, DifferenceKind, Unreached};
use covary_core::names::{around_difference, short_id};
use covary_core::value::print::Printer;
use covary_core::value::{Outcome, Want};
use covary_language::Error;

use super::Outcomes;
use super::plan::{Plan, not_compared};
use crate::project::Project;
use crate::session::Session;

const MAX_SHOWN: usize = 600;

/// The statements on changed lines, by the numbers of their probes, each with the place of its change.
#[derive(Default)]
pub struct Statements(BTreeMap<usize, (usize, Unreached)>);

impl Statements {
    pub fn of(plan: &Plan, session: &Session) -> Result<Self, Error> {
        let mut by_target = BTreeMap::<TargetId, Vec<_>>::new();
        for (number, probe) in session.probed()?.iter().flat_map(|own| &own.probes).enumerate() {
            if let Some(id) = probe.target.filter(|_| probe.outcome.is_none()) {
                by_target.entry(id).or_default().push((number, probe));
            }
        }
        let mut all = BTreeMap::new();
        for (place, change) in plan.changes.all.iter().enumerate() {
            let is_wanted = |id: &TargetId| !session.project.is_excluded(session.project.target(*id));
            let Some(probes) = change.target.filter(is_wanted).and_then(|id| by_target.get(&id)) else {
                continue;
            };
            for line in &change.lines {
                // A line belongs to the statement that starts on it or last before it, and a signature to the first.
                let starts = || probes.iter().map(|(_, own)| own.line);
                let start = starts().filter(|start| start <= line).max().or(starts().min());
                for (number, probe) in probes.iter().filter(|(_, own)| Some(own.line) == start) {
                    all.entry(*number).or_insert((
                        place,
                        Unreached { file: change.file.clone(), line: probe.line, text: probe.text.clone() },
                    ));
                }
            }
        }
        Ok(Self(all))
    }

    pub fn of_changes(&self, places: &BTreeSet<usize>) -> BTreeSet<usize> {
        self.0.iter().filter(|(_, (place, _))| places.contains(place)).map(|(number, _)| *number).collect()
    }

    fn reached_by(&self, divergence: &Divergence) -> impl Iterator<Item = &(usize, Unreached)> {
        divergence.probes.iter().filter_map(|own| self.0.get(own))
    }
}

fn kind(divergence: &Divergence) -> DifferenceKind {
    match &divergence.before {
        _ if divergence.is_new_crash() => DifferenceKind::NewCrash,
        Outcome::Returned(_) if divergence.call.want == Want::Result => DifferenceKind::Result,
        Outcome::Returned(_) => DifferenceKind::State,
        _ => DifferenceKind::Error,
    }
}

fn entry(
    id: TargetId,
    divergence: &Divergence,
    place: Option<(&str, u32)>,
    project: &Project,
) -> DifferenceEntry {
    let target = project.target(id);
    let name = |path: &str| project.catalog().name_in(&target.module, path);
    let printer = Printer(&name);
    let call = match divergence.call.want {
        Want::Argument(place @ 1.., _) => {
            let param = target.param_at(place).map(|param| target.params[param].name.as_str().into());
            divergence.call.wanting(Want::Argument(place, param)).into()
        }
        _ => divergence.call.clone(),
    };
    let told =
        |outcome: &Outcome| outcome.value().map_or_else(|| outcome.describe(), |value| printer.shown(value));
    let [before, after] = around_difference([told(&divergence.before), told(&divergence.after)], MAX_SHOWN);
    let (file, line) = place.unwrap_or((&target.file, target.line));
    DifferenceEntry {
        id: short_id(&[&target.id, &printer.call(&call)]),
        target: target.id.clone(),
        file: file.into(),
        line,
        kind: kind(divergence),
        call: printer.call(&call),
        paste: project.program.paste(&[call]),
        before,
        after,
        also: vec![],
    }
}

fn differences(
    plan: &Plan,
    statements: &Statements,
    outcomes: &Outcomes,
    project: &Project,
) -> Vec<DifferenceEntry> {
    let mut found = Vec::from_iter(
        outcomes
            .iter()
            .flat_map(|(id, own)| own.iter().flat_map(|own| &own.divergences).map(|own| (*id, own))),
    );
    let rank = |(id, own): &(TargetId, &Divergence)| {
        (
            !own.is_new_crash(),
            project.target(*id).audience,
            plan.subjects[id].1,
            kind(own),
            own.weight() as u64,
        )
    };
    found.sort_by_key(rank);
    let mut shown: Vec<(BTreeSet<usize>, DifferenceEntry)> = Vec::new();
    for (id, divergence) in found {
        // No coverage shows whether a call has read a changed constant.
        let constants =
            plan.subjects[&id].0.iter().copied().filter(|place| plan.changes.all[*place].target.is_none());
        let cause =
            BTreeSet::from_iter(statements.reached_by(divergence).map(|(place, _)| *place).chain(constants));
        let name = &project.target(id).id;
        let line = statements.reached_by(divergence).map(|(_, own)| (&*own.file, own.line)).next();
        let changes = || cause.iter().map(|place| &plan.changes.all[*place]);
        let constant = || changes().find_map(|own| Some((&*own.file, *own.lines.first()?)));
        let entry = entry(id, divergence, line.or_else(constant), project);
        // Building its arguments in another way may run further changed lines, to the same effect.
        let is_same = |(own, first): &&mut (BTreeSet<usize>, DifferenceEntry)| {
            let has_same_effect = (&first.before, &first.after) == (&entry.before, &entry.after);
            (*own == cause && !cause.is_empty())
                || (first.target == *name && (*own == cause || has_same_effect))
        };
        match shown.iter_mut().find(is_same) {
            Some((_, first)) => {
                first.also.extend((first.target != *name && !first.also.contains(name)).then(|| name.clone()))
            }
            None => shown.push((cause, entry)),
        }
    }
    let mut ids = BTreeSet::new();
    let mut all =
        Vec::from_iter(shown.into_iter().map(|(_, own)| own).filter(|own| ids.insert(own.id.clone())));
    all.sort_by_key(|own| own.kind);
    all
}

pub fn conclude(
    plan: Plan,
    statements: &Statements,
    outcomes: Outcomes,
    project: &Project,
) -> (Vec<DifferenceEntry>, Comparison) {
    let differences = differences(&plan, statements, &outcomes, project);
    let compared = || outcomes.iter().filter_map(|(id, own)| Some((*id, own.as_ref().ok()?)));
    let reached = BTreeSet::from_iter(compared().flat_map(|(_, own)| &own.reached).copied());
    let mut comparison = Comparison {
        base: project.options.base.clone(),
        compared: compared().map(|(id, _)| project.target(id).id.clone()).collect(),
        calls: compared().map(|(_, own)| own.calls).sum(),
        not_compared: plan.not_compared,
        distant: plan.distant,
        ..Comparison::default()
    };
    let is_judged = |place: &usize| {
        let own = statements.of_changes(&[*place].into());
        let is_constant = plan.changes.all[*place].target.is_none();
        if is_constant {
            compared().any(|(id, _)| plan.subjects[&id].0.contains(place))
        } else {
            !own.is_disjoint(&reached)
        }
    };
    let mut add = |id: TargetId, why: &str| {
        let target = project.target(id);
        if comparison.not_compared.iter().all(|own| own.target != target.id) {
            comparison.not_compared.push(not_compared(target, why));
        }
    };
    for (id, why) in outcomes.iter().filter_map(|(id, own)| Some((*id, own.as_ref().err()?))) {
        // A caller that cannot be called matters only if nothing else has judged the change.
        let (places, steps) = &plan.subjects[&id];
        if (*steps == 0 && plan.changes.all.iter().any(|own| own.target == Some(id)))
            || !places.iter().all(is_judged)
        {
            add(id, why);
        }
    }
    for (place, change) in plan.changes.all.iter().enumerate().filter(|(place, _)| !is_judged(place)) {
        let has_caller = plan.subjects.values().any(|(places, _)| places.contains(&place));
        if let Some(id) = change.target.filter(|id| !has_caller && project.is_selected(project.target(*id))) {
            add(id, "no public target of both versions is known to reach it");
        }
    }
    let is_in_play = |place: &usize| {
        plan.subjects.values().any(|(places, _)| places.contains(place))
            || plan.changes.all[*place].target.is_some_and(|id| project.is_selected(project.target(id)))
    };
    let mut lines = BTreeMap::new();
    for (number, (_, own)) in statements.0.iter().filter(|(_, (place, _))| is_in_play(place)) {
        lines.entry((&own.file, own.line, &own.text)).or_insert((own, false)).1 |= reached.contains(number);
    }
    comparison.changed_statements = lines.len();
    comparison.unreached =
        lines.into_values().filter(|(_, is_reached)| !is_reached).map(|(own, _)| own.clone()).collect();
    (differences, comparison)
}
