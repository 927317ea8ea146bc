//! Moving, turning and scaling everything at once.

use super::scene_variables::{Edits, Kind, Output, POINT, SceneVariables, Slot, TURN, listed, spoken, times};
use crate::catalog::Type;
use crate::generate::Role;
use crate::infer::law_builder::{Change, Effect, effect, same};
use crate::space::Figure;
use crate::value::print::fill;

const PLACES: [&str; 12] = [
    "position", "pos", "point", "points", "origin", "center", "centre", "target", "start", "end", "location",
    "pivot",
];
const NO_PLACES: [&str; 9] =
    ["offset", "direction", "dir", "velocity", "normal", "axis", "forward", "delta", "up"];
const LENGTHS: [&str; 10] =
    ["distance", "dist", "radius", "offset", "length", "height", "range", "speed", "depth", "width"];

pub fn propose(variables: &SceneVariables) {
    translate(variables, POINT, "Vector3");
    translate(variables, Kind::Figure(Figure::Vector(2)), "Vector2");
    rotate(variables);
    scale(variables);
}

/// What a motion of the scene moves, if any of that is read.
fn placed<'a>(variables: &'a SceneVariables) -> Vec<&'a Slot> {
    let all: Vec<&Slot> = variables.slots.iter().filter(|slot| slot.moves_with_scene()).collect();
    if all.iter().any(|slot| slot.is_read) { all } else { vec![] }
}

/// What may move with the world though no scene says so: parameters, and vectors in fields. Which of those vectors
/// are places is not known, so there are several guesses, the most modest first.
fn guesses<'a>(variables: &'a SceneVariables, vector: Kind, turns: bool) -> Vec<Vec<&'a Slot>> {
    let is_loose = |slot: &&Slot| {
        let may_stay = |output: &Output| output.is_occasional && output.before.as_ref() == Some(&slot.text);
        !slot.moves_with_scene()
            && !slot.name.starts_with("input.")
            && (slot.is_read || variables.outputs.iter().any(may_stay))
    };
    let is_placed =
        |slot: &Slot| vector == POINT && matches!(slot.kind, Kind::Figure(Figure::Pose | Figure::Ray));
    let is_vector = |slot: &Slot| slot.kind == vector && ![Role::Stretch, Role::Angle].contains(&slot.role);
    let tests: [&dyn Fn(&Slot) -> bool; 4] = [
        &|_| false,
        &|slot| is_vector(slot) && slot.says(&PLACES) && !slot.says(&NO_PLACES),
        &|slot| is_vector(slot) && !slot.says(&NO_PLACES),
        &|slot| is_vector(slot) || (turns && slot.kind == TURN),
    ];
    let has_places = vector == POINT && !placed(variables).is_empty();
    let mut all: Vec<Vec<&Slot>> = Vec::new();
    for test in tests {
        let slots: Vec<&Slot> =
            variables.slots.iter().filter(is_loose).filter(|slot| is_placed(slot) || test(slot)).collect();
        if (has_places || slots.len() > usize::from(!turns))
            && all.last().is_none_or(|last| last.len() != slots.len())
        {
            all.push(slots);
        }
    }
    all
}

/// What is moved, in words and as slots, and the edits that apply `motion` to it.
fn moved<'a>(
    variables: &'a SceneVariables,
    slots: &[&'a Slot],
    with_scene: bool,
    motion: &dyn Fn(&str, Option<&Slot>) -> String,
) -> (String, Vec<&'a Slot>, Edits) {
    let placed = if with_scene { placed(variables) } else { vec![] };
    let with_scene = !placed.is_empty();
    let scene = Vec::from_iter(with_scene.then(|| (0, motion(variables.builder.name(0), None))));
    let edits =
        slots.iter().fold(scene, |edits, slot| variables.set(edits, slot, &motion(&slot.text, Some(slot))));
    let names = with_scene
        .then(|| "the scene".to_owned())
        .into_iter()
        .chain(slots.iter().map(|slot| spoken(&slot.name)));
    (listed(&names.collect::<Vec<_>>()), [&placed[..], slots].concat(), edits)
}

fn is_movable(output: &Output, vector: Kind) -> bool {
    output.kind == vector
        || (vector == POINT && matches!(output.kind, Kind::Scene | Kind::Figure(Figure::Pose | Figure::Ray)))
}

/// The scene has just been moved, so it is never said to stay the same. That a size does says little.
fn stays(output: &Output, bonus: i32) -> Option<Effect> {
    let bonus = if output.name.ends_with("Scale") { -40 } else { bonus };
    (output.kind != Kind::Scene).then(|| Effect { bonus, ..same() })
}

fn translate(variables: &SceneVariables, vector: Kind, class: &str) {
    let own = variables.slots.iter().find(|slot| slot.kind == vector && slot.is_one && slot.param.is_some());
    let Some(ty) = own.map(|slot| slot.ty.clone()).or(variables.figure(class).map(|(ty, _)| ty)) else {
        return;
    };
    let v = variables.builder.fresh("v");
    let level = format!("$put({v}, 'y', 0)");
    for (guess, slots) in guesses(variables, vector, false).iter().enumerate() {
        let ways = [("translate", "moving", &v, 86), ("translate level", "a level move of", &level, 80)];
        for (topic, doing, offset, worth) in ways.into_iter().take(if vector == POINT { 2 } else { 1 }) {
            let shift = |text: &str, is_vector: bool| match is_vector {
                true => format!("{text} + {offset}"),
                false => format!("$translate({text}, {offset})"),
            };
            let motion = |text: &str, slot: Option<&Slot>| {
                shift(text, slot.is_some_and(|slot| slot.is_one && slot.kind == vector))
            };
            let (what, moved, edits) = self::moved(variables, slots, vector == POINT, &motion);
            let change =
                Change::new(format!("{topic}:{class}"), format!("{doing} {what}"), worth - guess as i32)
                    .given(&v, &ty)
                    .implied_by(format!("translate:{class}"), "");
            let moved: Vec<_> = moved.into_iter().filter(|slot| slot.kind != TURN).collect();
            variables.cross(&change, &edits, &moved, &|output| {
                let follows = is_movable(output, vector).then(|| {
                    effect(
                        "follows",
                        format!("{{l}} == {}", shift("{r}", output.is_vector())),
                        "moves {it} alike",
                        0,
                    )
                });
                follows.into_iter().chain(stays(output, -3)).collect()
            });
        }
    }
}

fn rotate(variables: &SceneVariables) {
    let Some((quaternion, name)) = variables.figure("Quaternion") else { return };
    let q = variables.builder.fresh("q");
    let (angle, degrees) = variables.amount("angle", -180.0, 180.0);
    let yaw = format!("{name}.Euler(0, {angle}, 0)");
    let ways = [
        ("rotate", "rotating", &q, (&q, &quaternion), 85),
        ("rotate level", "turning about the vertical", &yaw, (&angle, &degrees), 82),
    ];
    for (guess, slots) in guesses(variables, POINT, true).iter().enumerate() {
        for (topic, doing, turn, (variable, ty), worth) in ways {
            let (what, moved, edits) =
                self::moved(variables, slots, true, &|text, _| format!("$rotate({text}, {turn})"));
            let phrase = doing
                .split_once(' ')
                .map_or(format!("{doing} {what}"), |(verb, how)| format!("{verb} {what} {how}"));
            let change =
                Change::new(topic, phrase, worth - guess as i32).given(variable, ty).implied_by("rotate", "");
            variables.cross(&change, &edits, &moved, &|output| {
                let follows = (is_movable(output, POINT) || output.kind == TURN).then(|| {
                    effect("follows", format!("{{l}} == $rotate({{r}}, {turn})"), "turns {it} alike", 0)
                });
                follows.into_iter().chain(stays(output, -3)).collect()
            });
        }
    }
    let plane = Kind::Figure(Figure::Vector(2));
    let (angle, radians) = variables.amount("angle", -3.1, 3.1);
    for slots in
        guesses(variables, plane, false).iter().filter(|slots| slots.iter().all(|slot| slot.param.is_some()))
    {
        let (what, moved, edits) =
            self::moved(variables, slots, false, &|text, _| format!("$rotate({text}, {angle})"));
        let change = Change::new("rotate flat", format!("rotating {what}"), 82).given(&angle, &radians);
        variables.cross(&change, &edits, &moved, &|output| {
            let follows = (output.kind == plane).then(|| {
                effect("follows", format!("{{l}} == $rotate({{r}}, {angle})"), "turns {it} alike", 0)
            });
            follows.into_iter().chain(stays(output, -3)).collect()
        });
    }
}

fn scale(variables: &SceneVariables) {
    let (k, factor) = variables.amount("k", 0.5, 2.0);
    let numbers = |test: &dyn Fn(&Slot) -> bool| {
        let is_setting = |slot: &&Slot| {
            slot.kind == Kind::Number
                && slot.is_read
                && (slot.param.is_some() || slot.name.starts_with("this."))
        };
        variables.slots.iter().filter(is_setting).filter(|slot| test(slot)).collect::<Vec<_>>()
    };
    let mut lengths = vec![vec![], numbers(&|slot| slot.says(&LENGTHS))];
    lengths.dedup_by_key(|slots| slots.len());
    for vector in [POINT, Kind::Figure(Figure::Vector(2))] {
        let Some(vectors) = guesses(variables, vector, false).pop() else { continue };
        for lengths in &lengths {
            let slots = [&vectors[..], lengths].concat();
            let motion = |text: &str, slot: Option<&Slot>| match slot.map(|slot| &slot.ty) {
                Some(Type::Float(_)) => times(&k, text),
                _ => format!("$scale({text}, {k})"),
            };
            let (what, moved, edits) = self::moved(variables, &slots, vector == POINT, &motion);
            let change = Change::new(
                format!("enlarge {vector:?}"),
                format!("scaling {what}"),
                76 - slots.len() as i32,
            )
            .given(&k, &factor);
            let moved: Vec<_> = moved.into_iter().filter(|slot| slot.kind != TURN).collect();
            variables.cross(&change, &edits, &moved, &|output| {
                let laws: &[_] = match output.kind {
                    Kind::Number => &[
                        ("scaled", "{k} * {r}", "scales {it} alike"),
                        ("squared", "{k} * {k} * {r}", "scales {it} by the square"),
                    ],
                    _ if is_movable(output, vector) => &[("scaled", "$scale({r}, {k})", "scales {it} alike")],
                    _ => &[],
                };
                let scaled = laws.iter().map(|(key, law, phrase)| {
                    effect(key, format!("{{l}} == {}", fill(law, &[("{k}", &k)])), *phrase, 0)
                });
                scaled.chain(stays(output, -6)).collect()
            });
        }
    }
}
