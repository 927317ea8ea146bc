//! One coordinate of a vector at a time: those that a call leaves alone, those that agree, and which way each goes.

use super::scene_variables::{Kind, Output, SceneVariables, spoken};
use crate::generate::Role;
use crate::infer::law_builder::{Change, effect};
use crate::space::Figure;

const AXES: [&str; 3] = ["x", "y", "z"];

pub fn propose(variables: &SceneVariables) {
    for output in variables.outputs.iter().filter(|output| output.is_one) {
        let Kind::Figure(Figure::Vector(size @ ..=3)) = output.kind else { continue };
        shape(variables, output, &AXES[..size]);
        directions(variables, output, &AXES[..size]);
    }
}

fn shape(variables: &SceneVariables, output: &Output, axes: &[&str]) {
    let own = output.of(&variables.builder.call(&[]));
    let before = output.before.as_ref();
    let is_changed =
        before.filter(|_| output.is_occasional).map(|old| format!("{own} != {old}")).unwrap_or_default();
    let claim = |topic: &str, name: String, law| {
        variables.claim(Change::new(topic, name, 80), output, &[&is_changed], law)
    };
    for (axis, before) in axes.iter().filter_map(|axis| Some((axis, before?))) {
        let name = format!("it leaves the {axis} of {} alone", output.name);
        claim(&format!("kept {axis}"), name, format!("{own}.{axis} == {before}.{axis}"));
    }
    if Role::of(&output.path) == Role::Stretch && axes.len() == 3 {
        claim(
            "even",
            format!("{} is the same on every axis", output.name),
            format!("{own} == {own}.x * Vector3.one"),
        );
    }
}

fn directions(variables: &SceneVariables, output: &Output, axes: &[&str]) {
    let is_setting = |slot: &&super::scene_variables::Slot| {
        slot.kind == Kind::Number && ![Role::Lens, Role::FrameTime].contains(&slot.role)
    };
    for slot in variables.each_slot().filter(is_setting) {
        let (d, amount) = variables.amount("d", 0.1, 1.0);
        let edits = variables.set(vec![], slot, &format!("{} + {d}", slot.text));
        for axis in axes {
            let change = Change::new(
                format!("order {axis}:{}", slot.name),
                format!("raising {}", spoken(&slot.name)),
                77,
            );
            variables.cross_where_changed(&change.given(&d, &amount), &edits, &[slot], &|other| {
                let ways = [("up", ">=", "lowers"), ("down", "<=", "raises")]
                    .into_iter()
                    .filter(|_| other.name == output.name);
                let law = |(key, sign, verb)| {
                    effect(
                        key,
                        format!("{{l}}.{axis} {sign} {{r}}.{axis}"),
                        format!("never {verb} the {axis} of {{it}}"),
                        0,
                    )
                };
                ways.map(law).collect()
            });
        }
    }
}
