//! What moves from frame to frame gets as far in a second on a slow device as on a fast one.

use super::again::FRAME_TIME;
use super::scene_variables::{SceneVariables, TURN, rough};
use crate::catalog::Type;

/// Frames so short that any smooth motion is nearly straight.
const SHORT: f64 = 0.002;
/// The share of a step by which the two ways may differ. Motion that goes by frames differs by a half.
const LEEWAY: f64 = 0.35;

pub fn propose(variables: &SceneVariables) {
    let builder = variables.builder;
    if !["Update", "LateUpdate"].contains(&builder.target.name()) {
        return;
    }
    let s = builder.name(0);
    let [mut short, mut long] = [SHORT, 2.0 * SHORT].map(|time| format!("$put({s}, '{FRAME_TIME}', {time})"));
    // In twice the time, a finger or a mouse moves twice as far. What is pressed once is no motion.
    for part in builder.target.scene.iter().flatten() {
        let (path, touch) = (&*part.path, builder.fresh("touch"));
        let is_button = part.ty.as_ref().and_then(Type::class).is_some_and(|class| class.ends_with(".Press"));
        if path == "input.touches" {
            let moving = |pace: &str| {
                let step = format!("{pace}{touch}.deltaPosition");
                format!(
                    "[Touch({touch}.position, {step}, TouchPhase.Moved, {touch}.fingerId) for {touch} in {s}.{path}]"
                )
            };
            short = format!("$put({short}, '{path}', {})", moving("0.25 * "));
            long = format!("$put({long}, '{path}', {})", moving("0.5 * "));
        } else if path.starts_with("input.axes.Mouse") || path == "input.mouseScrollDelta" {
            long = format!("$put({long}, '{path}', 2 * {s}.{path})");
        } else if is_button {
            [short, long] = [short, long].map(|scene| format!("$put({scene}, '{path}', Press.Held)"));
        }
    }
    let twice = builder.call(&[(0, format!("after({})", builder.call(&[(0, short)])))]);
    let once = builder.call(&[(0, long)]);
    let chance = builder.profile.influence.links.iter().filter(|(input, _)| &**input == "seed");
    let random = Vec::from_iter(chance.map(|(_, part)| &**part));
    for output in &variables.outputs {
        let is_pose = [".position", ".rotation", ".localScale"].iter().any(|end| output.path.ends_with(end));
        let Some(before) = output.before.as_ref().filter(|_| is_pose && !random.contains(&&*output.path))
        else {
            continue;
        };
        let gap = |a: &str, b: &str| match output.kind {
            TURN => format!(
                "$dist({a} * Vector3.forward, {b} * Vector3.forward) + $dist({a} * Vector3.up, {b} * Vector3.up)"
            ),
            _ => format!("$dist({a}, {b})"),
        };
        let [fast, slow, step] =
            ["two_short_frames", "one_long_frame", "step"].map(|name| builder.fresh(name));
        let change = rough(
            "frame rate",
            format!("how fast {} changes does not depend on the frame rate", output.name),
        )
        .naming(&fast, output.of(&twice))
        .naming(&slow, output.of(&once))
        .naming(&step, format!("$max({}, {})", gap(&fast, before), gap(&slow, before)));
        let law = format!("({}) / {step} <= {LEEWAY}", gap(&fast, &slow));
        variables.claim(change, output, &[&format!("{step} > 0.0005")], law);
    }
}
