//! Changing one thing and leaving the rest: a position, one axis of it, a rotation, a number, or two that swap.

use super::scene_variables::{Kind, Output, POINT, SceneVariables, Slot, TURN, spoken, times};
use crate::generate::Role;
use crate::infer::law_builder::{Change, Effect, effect, same};
use crate::space::Figure;
use crate::value::print::fill;

const AXES: [&str; 3] = ["x", "y", "z"];
const DIRECTIONS: [&str; 3] = ["right", "up", "forward"];

pub fn propose(variables: &SceneVariables) {
    for slot in variables.each_slot() {
        match slot.kind {
            Kind::Figure(Figure::Vector(_)) if slot.is_one => {
                shift(variables, slot);
                multiply(variables, slot);
            }
            Kind::Figure(Figure::Touch) => shift_touches(variables, slot),
            TURN if slot.is_one => turn(variables, slot),
            Kind::Number if slot.role != Role::Lens => {
                if slot.role != Role::FrameTime {
                    raise(variables, slot);
                }
                multiply(variables, slot);
            }
            _ => {}
        }
    }
    swaps(variables);
}

/// Whether its object is all that has a place, so that to move it is to move the scene.
fn is_whole_scene(variables: &SceneVariables, slot: &Slot) -> bool {
    let body = |slot: &Slot| slot.name.rsplit_once('.').map(|(body, _)| body.to_owned());
    slot.moves_with_scene()
        && variables
            .slots
            .iter()
            .filter(|other| other.moves_with_scene())
            .all(|other| body(other) == body(slot))
}

/// That a point moves to the right of the camera or of the object itself, or up, or forward, or against one of those.
fn headings(variables: &SceneVariables, output: &Output, directions: &[&str]) -> Vec<Effect> {
    let bodies = [("camera", "the camera's"), ("this", "its own")].into_iter().filter(|(body, _)| {
        let is_frame = |slot: &Slot| slot.is_read && slot.name == format!("{body}.transform.rotation");
        output.kind == POINT && output.is_one && variables.slots.iter().any(is_frame)
    });
    let along = |(body, whose): (&str, &str), direction: &str| {
        let axis = format!("{}.{body}.transform.{direction}", variables.builder.name(0));
        [("up", '>', "along"), ("down", '<', "against")].map(|(key, sign, way)| {
            let law = format!("$dot({{l}}, {axis}) {sign} $dot({{r}}, {axis})");
            effect(key, law, format!("moves {{it}} {way} {whose} {direction}"), 0)
        })
    };
    bodies.flat_map(|body| directions.iter().flat_map(move |direction| along(body, direction))).collect()
}

/// Adding `d` to a number adds it to the output, or to some of its axes, or turns it by as many degrees.
fn raise(variables: &SceneVariables, slot: &Slot) {
    let (d, amount) = if slot.role == Role::Angle {
        variables.amount("d", 1.0, 20.0)
    } else {
        variables.amount("d", 0.1, 1.0)
    };
    let name = spoken(&slot.name);
    let topic = format!("shift:{}", slot.name);
    let change = Change::new(&topic, format!("raising {name}"), 75).given(&d, &amount);
    let once = variables.set(vec![], slot, &format!("{} + {d}", slot.text));
    let along =
        |axis: usize| (0..3).map(|other| if other == axis { &d } else { "0" }).collect::<Vec<_>>().join(", ");
    let classes = variables
        .figure("Vector3")
        .zip(variables.figure("Quaternion"))
        .map(|(vector, turn)| (vector.1, turn.1));
    variables.cross_where_changed(&change, &once, &[slot], &|output| {
        let mut laws: Vec<(String, String)> = Vec::new();
        match (output.kind, classes.as_ref().filter(|_| output.is_one)) {
            (Kind::Number, _) => laws.extend(
                [("+", "raises"), ("-", "lowers")]
                    .map(|(sign, verb)| (format!("{{r}} {sign} {d}"), format!("{verb} {{it}} as much"))),
            ),
            (POINT, Some((vector, _))) => {
                laws.push((format!("$shift({{r}}, {d})"), "adds as much to every axis of {it}".into()));
                laws.extend(AXES.iter().enumerate().map(|(place, axis)| {
                    (
                        format!("{{r}} + {vector}({})", along(place)),
                        format!("adds as much to the {axis} of {{it}}"),
                    )
                }));
            }
            (TURN, Some((_, turn))) => laws.extend(AXES.iter().enumerate().map(|(place, axis)| {
                let step = format!("{turn}.Euler({})", along(place));
                (
                    if *axis == "y" { format!("{step} * {{r}}") } else { format!("{{r}} * {step}") },
                    format!("turns {{it}} as much about {axis}"),
                )
            })),
            _ => {}
        }
        let gains =
            laws.into_iter().map(|(moved, phrase)| effect("follows", format!("{{l}} == {moved}"), phrase, 0));
        gains.collect()
    });
    let order =
        change.retold(format!("order:{}", slot.name), format!("raising {name}"), 66).implied_by(&topic, "");
    variables.cross_where_changed(&order, &once, &[slot], &|output| {
        let orders = [
            effect("up", "{l} >= {r}", "never lowers {it}", -8),
            effect("down", "{l} <= {r}", "never raises {it}", -8),
        ];
        orders
            .into_iter()
            .filter(|_| output.kind == Kind::Number)
            .chain(headings(variables, output, &DIRECTIONS))
            .collect()
    });
    steps(variables, slot, &change, &|times| format!("{} + {times}{d}", slot.text));
}

fn shift(variables: &SceneVariables, slot: &Slot) {
    let v = variables.builder.fresh(if slot.role == Role::OnScreen { "screen_shift" } else { "v" });
    let name = slot.subject();
    let topic = format!("shift:{}", slot.name);
    let moves = |output: &Output, by: &str| {
        let is_alike = output.is_vector() && output.kind == slot.kind;
        let ways = [("follows", '+', "moves {it} alike"), ("opposes", '-', "moves {it} the other way")];
        let effects =
            ways.map(|(key, sign, phrase)| effect(key, format!("{{l}} == {{r}} {sign} {by}"), phrase, 0));
        effects.into_iter().filter(move |_| is_alike)
    };
    let mut change = Change::new(&topic, format!("moving {name}"), 78).given(&v, &slot.ty);
    if is_whole_scene(variables, slot) {
        change = change.implied_by("translate:Vector3", "");
    }
    variables.cross_where_changed(
        &change,
        &variables.set(vec![], slot, &format!("{} + {v}", slot.text)),
        &[slot],
        &|output| moves(output, &v).collect(),
    );
    steps(variables, slot, &change, &|times| format!("{} + {times}{v}", slot.text));
    let (Kind::Figure(Figure::Vector(size)), Some(class)) = (slot.kind, slot.ty.class()) else { return };
    let (d, amount) = if slot.role == Role::OnScreen {
        variables.amount("d", 5.0, 40.0)
    } else {
        variables.amount("d", 0.1, 1.0)
    };
    for (place, axis) in AXES.into_iter().enumerate().take(size) {
        let step =
            (0..size).map(|other| if other == place { &d } else { "0" }).collect::<Vec<_>>().join(", ");
        let step = format!("{}({step})", variables.builder.path(class));
        let is_height = axis == "y" && size == 3 && slot.name.to_lowercase().contains("pos");
        let (phrase, worth) = if is_height {
            (format!("raising {name}"), 78)
        } else {
            (format!("moving {name} along {axis}"), 66)
        };
        let change = Change::new(format!("axis {axis}:{}", slot.name), phrase, worth)
            .given(&d, &amount)
            .implied_by(&topic, "");
        let edits = variables.set(vec![], slot, &format!("{} + {step}", slot.text));
        if !slot.moves_with_scene() {
            let heading = change
                .retold(format!("heading {axis}:{}", slot.name), format!("moving {name} along {axis}"), 72)
                .implied_by(&topic, "");
            variables.cross_where_changed(&heading, &edits, &[slot], &|output| {
                headings(variables, output, &DIRECTIONS[place..=place])
            });
        }
        variables.cross_where_changed(&change, &edits, &[slot], &|output| {
            let law = format!("$put({{l}}, '{axis}', 0) == $put({{r}}, '{axis}', 0)");
            let alone = output
                .is_vector()
                .then(|| effect("alone", law, format!("moves {{it}} along {axis} alone"), -8));
            moves(output, &step).chain(alone).chain((output.kind != Kind::Scene).then(same)).collect()
        });
    }
}

fn shift_touches(variables: &SceneVariables, slot: &Slot) {
    let (Some((ty, _)), shift) = (variables.figure("Vector2"), variables.builder.fresh("screen_shift"))
    else {
        return;
    };
    let moved = |times: &str| format!("$translate({}, {times}{shift})", slot.text);
    let change = Change::new(
        format!("shift:{}", slot.name),
        format!("shifting {} on the screen", spoken(&slot.name)),
        72,
    )
    .given(&shift, &ty);
    variables.cross_where_changed(&change, &variables.set(vec![], slot, &moved("")), &[slot], &|output| {
        Vec::from_iter((output.kind != Kind::Other).then(same))
    });
    steps(variables, slot, &change, &moved);
}

/// `base` brings the variables that `stepped` uses, which writes the slot after some multiple of a step.
fn steps(variables: &SceneVariables, slot: &Slot, base: &Change, stepped: &dyn Fn(&str) -> String) {
    let [once, twice] = ["", "2 * "].map(|times| variables.set(vec![], slot, &stepped(times)));
    let name = spoken(&slot.name);
    let call = variables.builder.call(&once);
    let change = base
        .retold(format!("steps:{}", slot.name), format!("equal steps in {name}"), 74)
        .implied_by(format!("shift:{}", slot.name), "");
    variables.cross_where_changed(&change, &twice, &[slot], &|output| {
        let law = fill("{l} - {m} == {m} - {r}", &[("{m}", &output.of(&call))]);
        Vec::from_iter(output.is_linear().then(|| effect("even", law, "give equal steps in {it}", 0)))
    });
}

/// A position that the scene holds has no meaningful multiple.
fn multiply(variables: &SceneVariables, slot: &Slot) {
    if slot.moves_with_scene() {
        return;
    }
    let (k, factor) = variables.amount("k", 0.5, 2.0);
    let name = spoken(&slot.name);
    let change = |phrase: &str, worth| {
        Change::new(format!("scale:{}", slot.name), format!("{phrase} {name}"), worth)
            .implied_by(if slot.role == Role::FrameTime { "frames" } else { "" }, "")
    };
    let origin = variables.slots.iter().find(|other| other.name == "camera.transform.position");
    variables.cross_where_changed(
        &change("scaling", 79).given(&k, &factor),
        &variables.set(vec![], slot, &times(&k, &slot.text)),
        &[slot],
        &|output| {
            let is_other = output.before.as_ref().is_some_and(|before| *before != slot.text);
            let from_camera = origin.filter(|_| output.kind == POINT).map(|camera| {
                let law = fill("{l} - {c} == {k} * ({r} - {c})", &[("{c}", &camera.text), ("{k}", &k)]);
                effect("scaled", law, "scales the way from the camera to {it} alike", 1)
            });
            let laws = [
                Some(effect("scaled", format!("{{l}} == {k} * {{r}}"), "scales {it} alike", -2)),
                is_other.then(|| {
                    effect(
                        "scaled",
                        format!("{{l}} - {{b}} == {k} * ({{r}} - {{b}})"),
                        "scales the change in {it} alike",
                        0,
                    )
                }),
                from_camera,
            ];
            laws.into_iter().flatten().filter(|_| output.is_linear()).collect()
        },
    );
    let Some((_, quaternion)) = variables.figure("Quaternion") else { return };
    variables.cross_where_changed(
        &change("doubling", 78),
        &variables.set(vec![], slot, &times("2", &slot.text)),
        &[slot],
        &|output| {
            let law = format!("{{l}} == {{r}} * {quaternion}.Inverse({{b}}) * {{r}}");
            Vec::from_iter(
                (output.kind == TURN && output.before.is_some())
                    .then(|| effect("scaled", law, "doubles the turn of {it}", 0)),
            )
        },
    );
}

fn turn(variables: &SceneVariables, slot: &Slot) {
    let (Some((_, class)), name, old) = (variables.figure("Quaternion"), slot.subject(), &slot.text) else {
        return;
    };
    let q = variables.builder.fresh("q");
    let topic = format!("turn:{}", slot.name);
    // What is placed relative to the camera or to the object itself turns about that one's position.
    let pivot = slot
        .name
        .strip_suffix("rotation")
        .and_then(|body| variables.slots.iter().find(|other| other.name == format!("{body}position")));
    let follows = |output: &Output, by: &str| {
        let about = |centre: &str| {
            effect("follows", format!("{{l}} - {centre} == {by} * ({{r}} - {centre})"), "turns {it} alike", 0)
        };
        let whole = effect("follows", format!("{{l}} == {by} * {{r}}"), "turns {it} alike", -4);
        match output.kind {
            POINT if output.is_one => output
                .before
                .iter()
                .chain(pivot.map(|pivot| &pivot.text))
                .map(|centre| about(centre))
                .chain([whole])
                .collect(),
            TURN if output.is_one => vec![whole],
            _ => vec![],
        }
    };
    let as_scene = |topic: &'static str| if is_whole_scene(variables, slot) { topic } else { "" };
    let change = Change::new(&topic, format!("turning {name}"), 80)
        .given(&q, &slot.ty)
        .implied_by(as_scene("rotate"), "");
    variables.cross_where_changed(
        &change,
        &variables.set(vec![], slot, &format!("{q} * {old}")),
        &[slot],
        &|output| follows(output, &q),
    );
    let [(angle, degrees), (pitch, slope), (roll, lean)] = [
        variables.amount("angle", -180.0, 180.0),
        variables.amount("pitch", -60.0, 60.0),
        variables.amount("roll", -90.0, 90.0),
    ];
    let yaw = format!("{class}.Euler(0, {angle}, 0)");
    let heading = format!("{old}.eulerAngles.y");
    let change = |way: &str, phrase: String, worth| {
        Change::new(format!("{way}:{}", slot.name), phrase, worth).implied_by(&topic, "")
    };
    let stays = |output: &Output| Vec::from_iter((output.kind != Kind::Scene).then(same));
    variables.cross_where_changed(
        &change("yaw", format!("turning {name} about the vertical"), 78)
            .given(&angle, &degrees)
            .implied_by(as_scene("rotate level"), "follows"),
        &variables.set(vec![], slot, &format!("{yaw} * {old}")),
        &[slot],
        &|output| [follows(output, &yaw), stays(output)].concat(),
    );
    variables.cross_where_changed(
        &change("tilt", format!("tilting {name}"), 83).given(&pitch, &slope).given(&roll, &lean),
        &variables.set(vec![], slot, &format!("{class}.Euler({pitch}, {heading}, {roll})")),
        &[slot],
        &stays,
    );
    variables.cross_where_changed(
        &change("roll", format!("rolling {name}"), 68)
            .given(&roll, &lean)
            .implied_by(format!("tilt:{}", slot.name), ""),
        &variables.set(vec![], slot, &format!("{old} * {class}.Euler(0, 0, {roll})")),
        &[slot],
        &stays,
    );
}

/// Two of a kind swap, or of four, two pairs do.
fn swaps(variables: &SceneVariables) {
    for kind in [POINT, Kind::Figure(Figure::Vector(2)), Kind::Figure(Figure::Pose), TURN] {
        let is_peer =
            |slot: &&Slot| slot.kind == kind && slot.is_one && slot.is_read && slot.role != Role::Stretch;
        let slots: Vec<&Slot> = variables.slots.iter().filter(is_peer).take(4).collect();
        let pairs = (0..slots.len()).flat_map(|second| (0..second).map(move |first| vec![(first, second)]));
        let fours = [vec![(0, 1), (2, 3)], vec![(0, 2), (1, 3)]].into_iter().filter(|_| slots.len() == 4);
        let are_peers = |swap: &Vec<(usize, usize)>| {
            swap.iter().all(|(a, b)| slots[*a].moves_with_scene() == slots[*b].moves_with_scene())
        };
        for swap in pairs.chain(fours).filter(are_peers) {
            let moves = swap.iter().flat_map(|(a, b)| [(slots[*a], slots[*b]), (slots[*b], slots[*a])]);
            let edits = moves.fold(vec![], |edits, (to, from)| variables.set(edits, to, &from.text));
            let names: Vec<_> = swap
                .iter()
                .map(|(a, b)| format!("{} with {}", slots[*a].subject(), slots[*b].subject()))
                .collect();
            let swapped: Vec<&Slot> = swap.iter().flat_map(|(a, b)| [slots[*a], slots[*b]]).collect();
            let change = Change::new(
                format!("swap {swap:?} {kind:?}"),
                format!("swapping {}", names.join(" and ")),
                81,
            );
            variables.cross_where_changed(&change, &edits, &swapped, &|output| {
                let negated = output.is_linear().then(|| effect("negated", "{l} == -{r}", "negates {it}", 2));
                negated.into_iter().chain((output.kind != Kind::Scene).then(same)).collect()
            });
        }
    }
}
