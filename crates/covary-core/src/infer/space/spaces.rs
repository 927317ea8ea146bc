//! Code may work in the world's space or in a local one, but a value of the one means nothing in the other.

use super::scene_variables::{Output, POINT, SceneVariables, Slot, TURN, rough};

pub fn propose(variables: &SceneVariables) {
    let is_placed = |output: &&Output| output.is_one && [POINT, TURN].contains(&output.kind);
    for output in variables.outputs.iter().filter(is_placed) {
        let bearing = || variables.slots.iter().filter(|slot| variables.bears_on(slot, output));
        // Code that undoes some transform, or goes by its own, may know that one to be the parent.
        let undoes = variables.builder.target.callees.iter().any(|own| own.starts_with("Inverse"));
        let is_own = |slot: &Slot| slot.name.starts_with("this.transform.");
        let is_stranger = |slot: &Slot| !undoes && (is_own(slot) || !bearing().any(is_own));
        for parent in bearing().filter(|slot| slot.name.ends_with(".parent") && is_stranger(slot)) {
            under_a_parent(variables, output, parent);
        }
        let own = output
            .path
            .strip_suffix(".position")
            .and_then(|body| variables.part(&format!("{body}.rotation")));
        // Only then is there a direction in the world that could be taken for one of its own.
        let sees_others = |own: &&Slot| {
            let is_other = |slot: &Slot| ![&own.name, &output.path].contains(&&slot.name);
            bearing().any(|slot| slot.moves_with_scene() && is_other(slot) && !slot.name.ends_with(".parent"))
        };
        if let Some(own) = own.filter(|own| variables.bears_on(own, output)).filter(sees_others) {
            along_its_axes(variables, output, own);
        }
    }
}

/// In the world's space the parent has no say. In the parent's, the outcome goes wherever the parent does.
fn under_a_parent(variables: &SceneVariables, output: &Output, parent: &Slot) {
    let builder = variables.builder;
    let (s, turn) = (builder.name(0), "Quaternion.Euler(0, 70, 0)");
    let moved = |text: &str| match output.kind {
        TURN => format!("$rotate({text}, {turn})"),
        _ => format!("$translate({text}, Vector3(1, 0, 2))"),
    };
    let source = output.of(&builder.call(&[]));
    let alone = output.of(&builder.call(&variables.set(vec![], parent, &moved(&parent.text))));
    let together = output.of(&builder.call(&[(0, moved(s))]));
    let is_changed = output.before.as_ref().map(|before| format!("{source} != {before}")).unwrap_or_default();
    either(
        variables,
        output,
        format!("{} does not mix the world's space with a parent's", output.name),
        &[&format!("{} != None", parent.text), &is_changed],
        [alone, together],
        &moved,
    );
}

/// A step in the world's space ignores how the thing is turned. Any other turns with the scene.
fn along_its_axes(variables: &SceneVariables, output: &Output, rotation: &Slot) {
    let builder = variables.builder;
    let Some(before) = &output.before else { return };
    let is_loose =
        |slot: &Slot| slot.kind == POINT && !slot.moves_with_scene() && variables.bears_on(slot, output);
    if variables.slots.iter().any(is_loose) {
        return;
    }
    let turned = |text: &str| format!("$rotate({text}, Quaternion.Euler(0, 70, 0))");
    let source = output.of(&builder.call(&[]));
    let alone = output.of(&builder.call(&variables.set(vec![], rotation, &turned(&rotation.text))));
    let together = output.of(&builder.call(&[(0, turned(builder.name(0)))]));
    either(
        variables,
        output,
        format!("{} does not mix the world's directions with its own", output.name),
        &[&format!("{source} != {before}")],
        [alone, together],
        &turned,
    );
}

/// Of the two outcomes, the first is as the call's own, or else the second is that one `moved`.
fn either(
    variables: &SceneVariables,
    output: &Output,
    name: String,
    conditions: &[&str],
    outcomes: [String; 2],
    moved: &dyn Fn(&str) -> String,
) {
    let builder = variables.builder;
    let names = ["outcome", "moved_alone", "moved_together"].map(|name| builder.fresh(name));
    let texts = [output.of(&builder.call(&[]))].into_iter().chain(outcomes);
    let change =
        names.iter().zip(texts).fold(rough("spaces", name), |change, (name, text)| change.naming(name, text));
    let [source, alone, together] = &names;
    variables.claim(
        change,
        output,
        conditions,
        format!("{alone} == {source} or {together} == {}", moved(source)),
    );
}
