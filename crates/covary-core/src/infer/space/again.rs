//! Two calls in one scene: frames that add up, moves that compose, and moves that undo.

use super::scene_variables::{Kind, Output, SceneVariables, TURN, spoken};
use crate::catalog::Target;
use crate::catalog::name_hints::{are_inverse, are_opposite};
use crate::infer::law_builder::{Change, Effect, effect};
use crate::space::Figure;

pub const FRAME_TIME: &str = "time.deltaTime";
const CALLED_ONCE: [&str; 2] = ["Awake", "Start"];

pub fn propose(variables: &SceneVariables) {
    let builder = variables.builder;
    if !variables.has_scene()
        || builder.target.kind != crate::catalog::Kind::Method
        || CALLED_ONCE.contains(&builder.target.name())
    {
        return;
    }
    let once = builder.call(&[]);
    let then = |edits: &[(usize, String)]| builder.call(&[&[(0, format!("after({once})"))], edits].concat());
    let twice = then(&[]);
    let settles = Change::new("again", "a second call", 52);
    variables.cross_calls(&settles, &twice, &once, &|output| {
        let varies = variables.slots.iter().any(|slot| variables.bears_on(slot, output));
        equal(output, "same", "does not change {it}").into_iter().filter(|_| varies).collect()
    });
    let steady = Change::new("again", "a second call", 66).implied_by("frames", "");
    variables.cross_calls(&steady, &twice, &once, &|output| {
        let law = match variables.figure("Quaternion").filter(|_| output.kind == TURN) {
            Some((_, class)) => Some(format!("{{l}} == {{r}} * {class}.Inverse({{b}}) * {{r}}")),
            // That a counter counts says little.
            None => (output.is_linear() && output.kind != Kind::Count)
                .then(|| "{l} - {b} == 2 * ({r} - {b})".to_owned()),
        };
        let law = law.filter(|_| output.before.is_some());
        Vec::from_iter(law.map(|law| effect("steady", law, "changes {it} as much as the first", 0)))
    });
    frames(variables, &twice);

    for slot in variables.each_slot().filter(|slot| slot.is_one && !slot.moves_with_scene()) {
        let name = spoken(&slot.name);
        let text = &slot.text;
        let is_linear = matches!(slot.kind, Kind::Number | Kind::Count | Kind::Figure(Figure::Vector(_)));
        let reverse = match (slot.kind, variables.figure("Quaternion")) {
            (TURN, Some((_, class))) => format!("{class}.Inverse({text})"),
            _ if is_linear && !slot.name.starts_with("time.") => format!("-{text}"),
            _ => continue,
        };
        let back = builder.call(&variables.set(vec![(0, format!("after({once})"))], slot, &reverse));
        let worth = if slot.param.is_some() { 84 } else { 48 };
        variables.cross_calls(
            &Change::new(format!("undo:{}", slot.name), format!("a call with {name} reversed"), worth),
            &back,
            &once,
            &|output| restores(output).into_iter().filter(|_| variables.bears_on(slot, output)).collect(),
        );
        if let Some(param) = slot.param {
            let more = builder.fresh("more");
            let sum = if is_linear { format!("{text} + {more}") } else { format!("{more} * {text}") };
            let change = Change::new(format!("compose:{name}"), format!("two steps of {name}"), 83)
                .given(&more, &slot.ty);
            variables.cross_calls(
                &change,
                &then(&[(param, more.clone())]),
                &builder.call(&[(param, sum)]),
                &|output| {
                    equal(output, "same", "leave {it} as one step of both does")
                        .into_iter()
                        .filter(|_| variables.bears_on(slot, output))
                        .collect()
                },
            );
        }
    }

    let catalog = builder.world.catalog;
    let is_reverse = |other: &&Target| {
        other.scene.is_some()
            && other.params.len() == 1
            && (are_inverse(builder.target, other) || are_opposite(builder.target, other))
    };
    let members = builder.ty(0).class().map(|class| catalog.members(class)).unwrap_or_default();
    for other in members
        .iter()
        .filter(|id| builder.profiles.contains_key(id))
        .map(|id| &catalog.targets[*id])
        .filter(is_reverse)
    {
        let change =
            Change::new(format!("undo:{}", other.name()), format!("{} afterwards", other.name()), 82);
        variables.cross_calls(&change, &format!("after({once}).{}()", other.name()), &once, &restores);
    }
}

fn equal(output: &Output, key: &'static str, phrase: &str) -> Vec<Effect> {
    Vec::from_iter(
        (output.is_part && output.kind != Kind::Other).then(|| effect(key, "{l} == {r}", phrase, 0)),
    )
}

fn restores(output: &Output) -> Vec<Effect> {
    Vec::from_iter(output.before.as_ref().map(|_| effect("same", "{l} == {b}", "restores {it}", 0)))
}

fn frames(variables: &SceneVariables, twice: &str) {
    let builder = variables.builder;
    let s = variables.builder.name(0);
    let Some(clock) = variables.part(FRAME_TIME) else { return };
    let long = builder.call(&[(0, format!("$put({s}, '{FRAME_TIME}', 2 * {s}.{FRAME_TIME})"))]);
    let change = Change::new("frames", "two frames", 90).implied_by("again", "same");
    variables.cross_calls(&change, twice, &long, &|output| {
        let law = equal(output, "same", "leave {it} as one of twice the length does");
        law.into_iter().filter(|_| variables.bears_on(clock, output)).collect()
    });
}
