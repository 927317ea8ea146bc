//! Calls the working tree and an earlier version on the same inputs.

mod base;
mod entries;
mod plan;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use covary_core::catalog::{Audience, Input, TargetId};
use covary_core::diff::{Compared, Pairing, Side, compare, inputs};
use covary_core::gate::Gate;
use covary_core::value::Call;
use covary_language::{Error, Examples, Language, Section};
use covary_worker::Purpose;

use self::base::Base;
use self::entries::{Statements, conclude};
use self::plan::Plan;
use crate::deadlines::{Deadlines, Work};
use crate::examples::{examples, record};
use crate::inspection::inspect;
use crate::open::Opened;
use crate::profiles::{Profiled, Profiler};
use crate::project::{Project, Standing};
use crate::relations;
use crate::session::Session;

/// What came of one target, or why nothing did.
type Outcomes = BTreeMap<TargetId, Result<Compared, String>>;

pub fn diff(new: &Project, languages: &[Box<dyn Language>]) -> Result<(), Error> {
    let base = Base::open(&new.options.base, new.context)?;
    let context = Arc::new(base.context(new.context));
    let language = languages.iter().find(|own| own.extension() == new.standing.extension);
    let language = language.ok_or_else(|| Error::Bug("the project has no language".into()))?;
    let in_base = |error: Error| error.behind(&format!("in `{}`", new.options.base));
    let standing = Standing { noun: new.standing.noun.clone(), ..*new.standing };
    let mut opened = Opened { program: language.scan(&context).map_err(in_base)?, standing };
    inspect(&context, new.options, &mut opened, true);
    let old = Project::new(&context, new.options, &*opened.program, &opened.standing);

    let mut plan = Plan::new(&old, new);
    let mut outcomes = Outcomes::new();
    let mut statements = Statements::default();
    if plan.changes.all.iter().any(|own| own.target.is_some()) || !plan.subjects.is_empty() {
        let sessions =
            [Session::start(&old).map_err(in_base)?, Session::within(new, Deadlines::of_one_job(new))?];
        statements = Statements::of(&plan, &sessions[1])?;
        outcomes = compare_all(&plan, &statements, &sessions);
        plan.distant += plan.subjects.len() - outcomes.len();
    }
    let (differences, comparison) = conclude(plan, &statements, outcomes, new);
    new.events.result(Section::Differences(differences, comparison));
    Ok(())
}

/// The calls that the tests of either version make, for each version. The same tests are not run twice.
fn recorded(pairing: &Pairing, sessions: &[Session; 2], ids: &[Vec<TargetId>; 2]) -> [Examples; 2] {
    let [old, new] = sessions.each_ref().map(|own| own.project);
    let tests = |project: &Project| {
        let is_source = |file: &String| project.catalog().modules.values().any(|own| own.file == *file);
        Vec::from_iter(project.texts().into_iter().filter(|(file, _)| !is_source(file)))
    };
    let of = |side: usize| examples(&sessions[side], record(&sessions[side], Some(&ids[side])));
    let mut all = [of(0), Examples::new()];
    if all[0].is_empty() || tests(old) != tests(new) {
        all[1] = of(1);
    }
    for (&new_id, &old_id) in &pairing.old_of {
        let own = [all[0].get(&old_id).cloned(), all[1].get(&new_id).cloned()];
        let targets = [old.target(old_id), new.target(new_id)];
        for (to, id) in
            [(0, old_id), (1, new_id)].into_iter().filter(|_| Pairing::share_calls(targets[0], targets[1]))
        {
            let carried = own[1 - to]
                .iter()
                .flatten()
                .filter_map(|input| pairing.input(input, targets[1 - to], targets[to], to == 1));
            let more: Vec<Input> =
                carried.filter(|input| !own[to].as_ref().is_some_and(|all| all.contains(input))).collect();
            if !more.is_empty() {
                all[to].entry(id).or_default().extend(more);
            }
        }
    }
    all
}

fn compare_all(plan: &Plan, statements: &Statements, sessions: &[Session; 2]) -> Outcomes {
    let mut subjects = Vec::from_iter(plan.subjects.keys().copied());
    subjects.sort_by_key(|id| plan.subjects[id].1);
    if subjects.is_empty() {
        return Outcomes::new();
    }
    let ids = [subjects.iter().map(|id| plan.pairing.old_of[id]).collect(), subjects.clone()];
    let saved = sessions.each_ref().map(|own| relations::load(own.project));
    let examples = recorded(&plan.pairing, sessions, &ids);
    let wave = |subjects: Vec<TargetId>| {
        let ids = [subjects.iter().map(|id| plan.pairing.old_of[id]).collect(), subjects.clone()];
        let known = [0, 1].map(|side| {
            let mut profiler = Profiler::new(&sessions[side], &saved[side].domains, examples[side].clone());
            profiler.cover(&ids[side], |_| true);
            profiler.known
        });
        let step = |id: TargetId| {
            if sessions[1].deadlines.is_late_for(Work::Discovery) {
                return Err("the budget ended first".into());
            }
            compare_one(id, plan, &statements.of_changes(&plan.subjects[&id].0), sessions, &known)
        };
        Outcomes::from_iter(subjects.iter().copied().zip(sessions[1].each_target(
            "comparing",
            &subjects,
            step,
        )))
    };
    let (mut spare, first): (Vec<_>, Vec<_>) = subjects.into_iter().partition(|id| plan.spare.contains(id));
    let mut outcomes = wave(first);
    let is_for_users = |id: TargetId| sessions[1].project.target(id).audience == Audience::Users;
    let judges = outcomes.iter().filter(|(id, own)| own.is_ok() && is_for_users(**id));
    let judged = BTreeSet::from_iter(judges.flat_map(|(id, _)| &plan.subjects[id].0).copied());
    spare.retain(|id| !plan.subjects[id].0.is_subset(&judged));
    if !spare.is_empty() {
        outcomes.extend(wave(spare));
    }
    outcomes
}

fn compare_one(
    id: TargetId,
    plan: &Plan,
    focus: &BTreeSet<usize>,
    sessions: &[Session; 2],
    known: &[Profiled; 2],
) -> Result<Compared, String> {
    let [old, new] = sessions.each_ref().map(|own| own.project);
    let ids = [plan.pairing.old_of[&id], id];
    let literals = plan.literals(id, old, new);
    let lease = |side: usize| {
        let session = &sessions[side];
        // Probes cost a compiled language a build, which is spared the base.
        let probed =
            (side == 1 || old.catalog().has_libraries).then(|| session.probed().ok().flatten()).flatten();
        let mut task = session.task(ids[side], Purpose::Explore);
        task.confined = new.is_confined(new.target(id));
        probed.map_or(&session.plain, |own| &own.pool).lease(task)
    };
    let gate = |side: usize| {
        let profile = known[side].profiles.get(&ids[side])?;
        Some(Gate {
            world: &known[side].world,
            id: ids[side],
            profile,
            budget: new.gate_budget(id),
            room: 0,
            saved: &[],
            paste: &|_| String::new(),
        })
    };
    let mut calls: Vec<Call> = Vec::new();
    for side in [1, 0] {
        let Some(gate) = gate(side) else { continue };
        let focus = if side == 1 { focus } else { &BTreeSet::new() };
        let own = inputs(&gate, &known[side].profiles, &literals, focus, &mut *lease(side));
        let carried = own
            .into_iter()
            .filter_map(|call| if side == 1 { Some(call) } else { plan.pairing.carried(&call, true) });
        calls.extend(carried);
    }
    let why = || known[1].entry(id).reason.unwrap_or("no call was answered by both versions".into());
    // Where the new version never returns, the old one's profile has to do.
    let stand_in = Gate { world: &known[1].world, id, ..gate(1).or(gate(0)).ok_or_else(why)? };
    let mut runners = [lease(0), lease(1)];
    let [before, after] = &mut runners;
    let sides = [
        Side { catalog: old.catalog(), runner: &mut **before },
        Side { catalog: new.catalog(), runner: &mut **after },
    ];
    match compare(&stand_in, sides, &plan.pairing, calls, focus) {
        compared if !compared.divergences.is_empty() => Ok(compared),
        Compared { calls: 0, .. } => Err(why()),
        Compared { is_unsteady: true, .. } if !stand_in.profile.repeatable => {
            Err("its results differ between two runs of one version".into())
        }
        compared => Ok(compared),
    }
}
