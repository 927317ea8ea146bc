//! Distances and the labels that show them, what faces what, and what the camera can see.

use super::scene_variables::{Kind, Output, POINT, SceneVariables, Slot, TURN, rough};
use crate::catalog::Tolerance;
use crate::generate::Role;
use crate::infer::law_builder::Change;
use crate::names::words;

/// How many of each unit make a metre.
const UNITS: [(&str, &str); 5] = [
    ("metres", ""),
    ("centimetres", "100 * "),
    ("millimetres", "1000 * "),
    ("inches", "39.37 * "),
    ("feet", "3.281 * "),
];
const MEASURES: [&str; 7] = ["distance", "dist", "measure", "measurement", "length", "ruler", "apparent"];
const SIGHTS: [&str; 6] = ["occluded", "occlusion", "hidden", "obstructed", "blocked", "visible"];
const CAMERA: &str = "camera.transform.position";

pub fn propose(variables: &SceneVariables) {
    let target = variables.builder.target;
    for output in &variables.outputs {
        let is_place = |slot: &&Slot| {
            slot.is_one && slot.kind == POINT && [Role::Any, Role::Camera].contains(&slot.role)
        };
        let mut places = Vec::from_iter(
            variables.slots.iter().filter(is_place).filter(|slot| variables.bears_on(slot, output)),
        );
        let names = words(&format!("{} {}", target.name(), output.path));
        let says = |signs: &[&str]| names.iter().any(|word| signs.contains(&word.as_str()));
        // Where a ray finds the ends, the camera is neither of them.
        let is_found = variables.part("planes").is_some_and(|planes| variables.bears_on(planes, output));
        if is_found && (output.is_text || output.kind == Kind::Number) {
            let is_end = |slot: &&Slot| is_place(slot) && slot.moves_with_scene() && slot.name != CAMERA;
            places = variables.slots.iter().filter(is_end).collect();
        }
        let [a, b] = places[..] else { continue };
        let own = output.of(&variables.builder.call(&[]));
        let is_changed = output
            .before
            .as_ref()
            .filter(|_| output.is_occasional)
            .map(|before| format!("{own} != {before}"));
        let is_changed = is_changed.unwrap_or_default();
        match output.kind {
            Kind::Number | Kind::Other if output.kind == Kind::Number || output.is_text => distance(
                variables,
                output,
                [a, b],
                says(&MEASURES) && !says(&["sqr", "squared", "square", "sq"]),
            ),
            Kind::Other if says(&SIGHTS) && variables.uses("planes") => occlusion(variables, output, [a, b]),
            TURN if output.is_one => faces(variables, output, [a, b], &is_changed),
            POINT if output.is_one => {
                let name = format!("{} is midway between {} and {}", output.name, a.subject(), b.subject());
                let law = format!("{own} == ({} + {}) / 2", a.text, b.text);
                variables.claim(Change::new("midway", name, 88), output, &[&is_changed], law);
            }
            _ => {}
        }
    }
}

/// The call with `b` twice as far from `a`.
fn further(variables: &SceneVariables, [a, b]: [&Slot; 2]) -> String {
    let builder = variables.builder;
    builder.call(&match variables.uses("planes") {
        true => vec![(0, format!("$scale({}, 2)", builder.name(0)))],
        false => variables.set(vec![], b, &format!("2 * {} - {}", b.text, a.text)),
    })
}

fn distance(variables: &SceneVariables, output: &Output, [a, b]: [&Slot; 2], is_promised: bool) {
    let call = variables.builder.call(&[]);
    // A label may be rounded to a whole number.
    let read = |call: &str| match output.is_text {
        true => {
            let digits = format!("$extract({}, '[0-9]+[.]?[0-9]*')", output.of(call));
            (format!("$float({digits})"), format!("{digits} != None"))
        }
        false => (output.of(call), String::new()),
    };
    let ((own, is_shown), (far, is_shown_too)) = (read(&call), read(&further(variables, [a, b])));
    let is_changed = match output.is_occasional {
        true => format!("{} != {}.{}", output.of(&call), variables.builder.name(0), output.path),
        false => String::new(),
    };
    let now = |slot: &Slot| {
        let moved = variables.outputs.iter().find(|own| own.before.as_ref() == Some(&slot.text));
        moved.map_or(slot.text.clone(), |own| own.of(&call))
    };
    let gap = format!("$dist({}, {})", now(a), now(b));
    let between = format!("the distance between {} and {}", a.subject(), b.subject());
    for (unit, factor) in UNITS {
        let slacks: &[f64] = if output.is_text { &[0.006, 0.06, 0.6] } else { &[0.001] };
        for (place, slack) in slacks.iter().enumerate() {
            let law = format!("{own} == {factor}{gap}");
            let change =
                Change::new("distance", format!("{} is {between} in {unit}", output.name), 96 - place as i32);
            let change = change
                .tolerance(output.is_text.then_some(Tolerance { relative: 1e-3, absolute: Some(*slack) }));
            variables.claim(change, output, &[&is_changed, &is_shown], law);
        }
    }
    let conditions = [&*is_changed, &is_shown, &is_shown_too];
    if output.is_text {
        let text = output.of(&call);
        let law = format!(
            "{gap} < 0.2 or $abs({own} - {gap}) > 0.06 or $extract({text}, '[0-9] *(cm|mm|in|ft)') == None"
        );
        variables.claim(
            rough("unit", format!("{} shows the unit that it names", output.name)),
            output,
            &conditions[..2],
            law,
        );
    }
    if words(variables.builder.target.name()).contains(&"apparent".into()) {
        let name = format!("twice as far away, {} is about half", output.name);
        let law = format!("$abs(2 * {far} - {own}) <= 0.3 * {own}");
        variables.claim(rough("measure", name), output, &conditions, law);
    } else if is_promised || output.is_text {
        let name = format!("doubling {between} doubles {}", output.name);
        let slack = if output.is_text { "1.5 + " } else { "" };
        let law = format!("{far} == {own} or $abs({far} - 2 * {own}) <= {slack}0.05 * {far}");
        variables.claim(rough("measure", name), output, &conditions, law);
    }
}

/// A surface between two things hides the one from the other, and one beyond them does not.
fn occlusion(variables: &SceneVariables, output: &Output, [a, b]: [&Slot; 2]) {
    let [eye, thing] = if a.name == CAMERA { [a, b] } else { [b, a] }.map(|slot| &slot.text);
    let builder = variables.builder;
    let among = |planes: &str| {
        output.of(&builder.call(&[(0, format!("$put({}, 'planes', [{planes}])", builder.name(0)))]))
    };
    let screen = |share: f64| {
        let facing = format!("Quaternion.FromToRotation(Vector3.up, {thing} - {eye})");
        among(&format!("Surface({eye} + {share} * ({thing} - {eye}), {facing}, Vector2(0.3, 0.3))"))
    };
    let open = among("");
    variables.claim(
        rough("sight", format!("only a surface between the camera and it changes {}", output.name)),
        output,
        &[],
        format!("{} == {open} and {} == {open}", screen(1.5), screen(-0.5)),
    );
}

fn faces(variables: &SceneVariables, output: &Output, [a, b]: [&Slot; 2], is_changed: &str) {
    let forward = format!("{} * Vector3.forward", output.of(&variables.builder.call(&[])));
    for (from, to) in [(a, b), (b, a)] {
        let way = format!("{} - {}", to.text, from.text);
        for (way, how) in [(format!("({way})"), ""), (format!("$put({way}, 'y', 0)"), ", level,")] {
            let name = format!("{} points{how} from {} to {}", output.name, from.subject(), to.subject());
            variables.claim(
                Change::new("faces", name, 92),
                output,
                &[is_changed],
                format!("{forward} == {way}.normalized"),
            );
        }
    }
}
