//! Whatever is put on a surface: where it lands, how it stands, and how many there are afterwards.

use super::scene_variables::{Kind, Output, POINT, SceneVariables, Slot, TURN, promise, rough};
use crate::catalog::Type;
use crate::generate::{Role, SCREEN};
use crate::infer::law_builder::Change;
use crate::names::words;
use crate::space::Figure;

const TOUCHES: &str = "input.touches";
/// Only the AR session's own rays have this part.
const PLATFORM: &str = "device.isARKit";
const UPRIGHT: [&str; 4] = ["upright", "level", "vertical", "vertically"];

/// A point of the screen that the target may work on.
struct Pixel<'a> {
    text: String,
    name: String,
    /// The condition on which there is one.
    when: String,
    slot: Option<&'a Slot>,
}

pub fn propose(variables: &SceneVariables) {
    let pixels = pixels(variables);
    let planes = variables.part("planes");
    if let Some(first) = variables.outputs.first().filter(|_| variables.uses("camera.fieldOfView")) {
        rays(variables, first, &pixels);
    }
    for output in &variables.outputs {
        let is_placed = planes.is_some_and(|planes| variables.bears_on(planes, output));
        if is_placed {
            lands(variables, output, &pixels);
        }
        if is_placed || words(&variables.builder.target.doc).iter().any(|word| UPRIGHT.contains(&&**word)) {
            upright(variables, output);
        }
        if output.path == "spawned" {
            one_at_a_time(variables, output, &pixels);
        }
        within_its_plane(variables, output);
        idle(variables, output);
    }
    if planes.is_some() {
        flags(variables, &pixels);
    }
}

fn pixels<'a>(variables: &'a SceneVariables) -> Vec<Pixel<'a>> {
    let own = |slot: &'a Slot| {
        let (text, name, when) = match slot.kind {
            Kind::Figure(Figure::Touch) if slot.is_one => {
                (format!("{}.position", slot.text), slot.subject(), "".into())
            }
            Kind::Figure(Figure::Touch) => (
                format!("{}[0].position", slot.text),
                "the touch".into(),
                format!("$len({}) == 1", slot.text),
            ),
            Kind::Figure(Figure::Vector(_)) if slot.is_one && slot.role == Role::OnScreen => {
                (slot.text.clone(), slot.subject(), String::new())
            }
            _ => return None,
        };
        Some(Pixel { text, name, when, slot: Some(slot) })
    };
    let middle = format!("Vector2({}, {})", SCREEN[0] / 2.0, SCREEN[1] / 2.0);
    let middle =
        Pixel { text: middle, name: "the middle of the screen".into(), when: String::new(), slot: None };
    variables.slots.iter().filter(|slot| slot.is_read).filter_map(own).take(2).chain([middle]).collect()
}

/// The call with this point of the screen a little further right and up.
fn shifted(variables: &SceneVariables, slot: &Slot) -> String {
    let step = if slot.kind == POINT { "Vector3(20, 30, 0)" } else { "Vector2(20, 30)" };
    variables.builder.call(&variables.set(vec![], slot, &format!("$translate({}, {step})", slot.text)))
}

/// Law text for the first point of the screen that a call casts a ray through, and the condition that there is one.
fn cast(call: &str) -> (String, String) {
    let all = format!("after({call}).device.pixels");
    (format!("{all}[0]"), format!("$len({all}) > 0"))
}

fn rays(variables: &SceneVariables, output: &Output, pixels: &[Pixel]) {
    let (own, is_cast) = cast(&variables.builder.call(&[]));
    let [width, height] = SCREEN;
    // On a canvas, a transform's position is a pixel. Here it is a place in the room.
    let moved = format!("$translate({}, Vector3(1, 1, 1))", variables.builder.name(0));
    let (elsewhere, is_cast_elsewhere) = cast(&variables.builder.call(&[(0, moved)]));
    variables.claim(
        rough("ray", "its ray goes through a pixel of the screen"),
        output,
        &[&is_cast, &is_cast_elsewhere, &format!("{elsewhere} == {own}")],
        format!("1 < {own}.x and {own}.x < {width} and 1 < {own}.y and {own}.y < {height}"),
    );
    for (pixel, slot) in pixels.iter().filter_map(|pixel| Some((pixel, pixel.slot?))) {
        let (other, is_cast_too) = cast(&shifted(variables, slot));
        variables.claim(
            rough("ray", format!("its ray follows {}", pixel.name)),
            output,
            &[&is_cast, &is_cast_too],
            format!("{other} == {own} or $dist({other} - {own}, Vector2(20, 30)) < 1"),
        );
    }
}

fn lands(variables: &SceneVariables, output: &Output, pixels: &[Pixel]) {
    let builder = variables.builder;
    let (s, call, it) = (builder.name(0), builder.call(&[]), subject(output));
    let Some((place, is_set)) = output.place(&call, s) else { return };
    let with = |scene: String| output.place(&builder.call(&[(0, scene.clone())]), &scene).unwrap_or_default();
    pixels.iter().for_each(|pixel| on_the_surface(variables, output, pixel));
    if !variables.uses(PLATFORM) {
        return;
    }
    let (pixel, is_cast) = cast(&call);
    let surface = format!("{s}.surface_at({pixel})");
    let is_one_ray = format!("$len(after({call}).device.pixels) == 1");
    let bare = builder.call(&[(0, format!("$put({s}, 'planes', [])"))]);
    variables.claim(
        rough("on a plane", format!("{it} stays within a plane")),
        output,
        &[&is_one_ray, &format!("$len({s}.planes) > 0"), &format!("{surface} == None")],
        format!("{} == {}", output.of(&call), output.of(&bare)),
    );
    let nearest = promise("on a plane", format!("{it} is on the nearest surface")).needs("lands", "stated");
    variables.claim(
        nearest,
        output,
        &[&is_one_ray, &format!("{surface} != None"), &is_set],
        format!("{place} == {surface}"),
    );
    let is_loose = |slot: &Slot| {
        slot.kind == POINT
            && !slot.moves_with_scene()
            && !slot.says(&["offset"])
            && slot.role != Role::OnScreen
    };
    if !variables.slots.iter().any(|slot| is_loose(slot) && variables.bears_on(slot, output)) {
        let (moved, is_set_too) = with(format!("$translate({s}, Vector3(1, 0.5, 2))"));
        variables.claim(
            rough("follows", format!("{it} goes with its plane")),
            output,
            &[&is_cast, &format!("{surface} != None"), &is_set, &is_set_too],
            format!("$dist({moved}, {place} + Vector3(1, 0.5, 2)) < 0.05"),
        );
    }
    for slot in pixels.iter().filter_map(|pixel| pixel.slot) {
        let other = shifted(variables, slot);
        let Some((moved, is_set_too)) = output.place(&other, s) else { continue };
        let (further, is_cast_too) = cast(&other);
        variables.claim(
            rough("follows", format!("{it} follows its ray")),
            output,
            &[
                &is_cast,
                &is_cast_too,
                &format!("{further} != {pixel} and {surface} != None"),
                &is_set,
                &is_set_too,
            ],
            format!("{moved} != {place}"),
        );
    }
}

fn on_the_surface(variables: &SceneVariables, output: &Output, pixel: &Pixel) {
    let builder = variables.builder;
    let (s, Some((vector, _))) = (builder.name(0), variables.figure("Vector2")) else { return };
    // So few generated scenes have just one finger in the right phase that the law puts one there.
    let (tap, is_touch) = (builder.fresh("tap"), pixel.slot.is_some_and(|slot| slot.name == TOUCHES));
    let touched =
        |phase: &str| format!("$put({s}, '{TOUCHES}', [Touch({tap}, Vector2(0, 0), TouchPhase.{phase}, 0)])");
    let scenes = match () {
        () if is_touch => vec![(touched("Began"), &tap), (touched("Moved"), &tap)],
        () if pixel.slot.is_none() && variables.uses(TOUCHES) => {
            vec![(s.into(), &pixel.text), (touched("Began"), &pixel.text)]
        }
        () => vec![(s.into(), &pixel.text)],
    };
    for (scene, point) in scenes {
        let call = builder.call(&[(0, scene.clone())]);
        let Some((place, is_set)) = output.place(&call, s) else { return };
        let surface = format!("{s}.surface_at({point})");
        let law = match &*output.path {
            "spawned" => format!("[pose.position for pose in {}] == [{surface}]", output.of(&call)),
            _ => format!("{place} == {surface}"),
        };
        // A ray that takes planes to be endless may meet another one first.
        let (is_hit, is_alone) = (format!("{surface} != None"), format!("$len({s}.planes) == 1"));
        for (weakness, more) in
            [["", ""], [&is_alone, ""], ["", &is_set], [&is_alone, &is_set]].iter().enumerate()
        {
            let name = format!("{} is on the surface under {}", subject(output), pixel.name);
            let mut change = Change::new("lands", name, 96 - weakness as i32);
            if scene != s {
                change = change.given(&tap, &vector);
            }
            let when = if is_touch { "" } else { &pixel.when };
            variables.claim(change, output, &[when, more[0], &is_hit, more[1]], law.clone());
        }
    }
}

fn subject(output: &Output) -> &str {
    if output.path == "spawned" { "the new object" } else { &output.name }
}

/// It may lie flat or face the viewer, but it does not lean with the phone.
fn upright(variables: &SceneVariables, output: &Output) {
    let builder = variables.builder;
    let (s, Some(camera)) = (builder.name(0), variables.part("camera.transform.rotation")) else { return };
    let height = |call: &str| {
        let own = output.of(call);
        let (turn, is_set) = match output.place(call, s) {
            Some((place, is_set)) if output.kind != POINT => {
                (format!("{}rotation", place.strip_suffix("position")?), is_set)
            }
            _ if output.kind == TURN && output.is_one => {
                (own.clone(), format!("{own} != {}", output.before.as_ref()?))
            }
            _ => return None,
        };
        Some((format!("({turn} * Vector3.up).y"), is_set))
    };
    let tilted = variables.set(vec![], camera, &format!("{} * Quaternion.Euler(8, 0, 20)", camera.text));
    let Some(((before, is_set), (after, is_set_too))) =
        height(&builder.call(&[])).zip(height(&builder.call(&tilted)))
    else {
        return;
    };
    let is_alone = if variables.uses("planes") { format!("$len({s}.planes) == 1") } else { String::new() };
    variables.claim(
        rough("upright", format!("{} does not lean when the device tilts", subject(output))),
        output,
        &[&is_alone, &is_set, &is_set_too],
        format!("$abs({after} - {before}) < 0.005"),
    );
}

fn one_at_a_time(variables: &SceneVariables, output: &Output, pixels: &[Pixel]) {
    let builder = variables.builder;
    let (s, call) = (builder.name(0), builder.call(&[]));
    let count = |call: &str| format!("$len({})", output.of(call));
    let no_more = |scene: String| format!("{} == {}", count(&builder.call(&[(0, scene)])), count(&call));
    if variables.uses(TOUCHES) && builder.target.name().ends_with("Update") {
        let resting = format!("[Touch({s}.{TOUCHES}[0].position, Vector2(0, 0), TouchPhase.Stationary, 0)]");
        let bare = builder.call(&[(0, format!("$put({s}, '{TOUCHES}', [])"))]);
        variables.claim(
            rough("second", "a finger that stays down places no second object"),
            output,
            &[&format!("$len({s}.{TOUCHES}) == 1 and {} > {}", count(&call), count(&bare))],
            no_more(format!("$put(after({call}), '{TOUCHES}', {resting})")),
        );
    }
    // Code that looks at what is touched counts on its prefabs to have colliders, and the tag that it asks for.
    let looks =
        builder.target.callees.iter().any(|own| ["ScreenPointToRay", "CompareTag", "tag"].contains(&&**own));
    let solid = if looks {
        builder.call(&[(0, format!("$put({s}, 'device.hasSolidPrefabs', True)"))])
    } else {
        call.clone()
    };
    let tags = builder.target.scene.iter().flatten().find(|part| &*part.path == "device.tag");
    let is_tagged = match tags.and_then(|part| part.ty.as_ref()) {
        Some(Type::Choice(all)) if all.len() > 2 => return,
        Some(_) => format!("{s}.device.tag != 'Untagged'"),
        None => String::new(),
    };
    for pixel in pixels.iter().filter(|pixel| pixel.slot.is_some()) {
        variables.claim(
            rough("second", "touching an object places no second one"),
            output,
            &[&pixel.when, &is_tagged, &format!("after({solid}).is_spawned_at({})", pixel.text)],
            format!("{} == {}", count(&builder.call(&[(0, format!("after({solid})"))])), count(&solid)),
        );
    }
}

/// Code that reads the size of a plane that it refers to, and moves something, keeps that inside it.
fn within_its_plane(variables: &SceneVariables, output: &Output) {
    let builder = variables.builder;
    let Some((place, is_set)) = output.place(&builder.call(&[]), builder.name(0)) else { return };
    for size in variables.slots.iter().filter(|slot| slot.kind == Kind::Figure(Figure::Vector(2))) {
        let Some(plane) = size.text.strip_suffix(".size").filter(|_| variables.bears_on(size, output)) else {
            continue;
        };
        let local = format!(
            "(Quaternion.Inverse({plane}.transform.rotation) * ({place} - {plane}.transform.position))"
        );
        let is_plane = output.path.ends_with(".position") && words(plane).contains(&"plane".into());
        for (axis, side) in [("x", "x"), ("z", "y")].into_iter().filter(|_| is_plane) {
            let change = promise("on a plane", format!("{} stays within its plane", output.name));
            let law = format!("$abs({local}.{axis}) <= {}.{side} / 2 + 0.001", size.text);
            variables.claim(change.with(|own| own.is_tentative = true), output, &[&is_set], law);
        }
    }
}

/// With no plane or no finger, nothing happens.
fn idle(variables: &SceneVariables, output: &Output) {
    let builder = variables.builder;
    let before = output.before.clone().or((output.path == "spawned").then(|| "[]".into()));
    for (path, lack) in [("planes", "a plane"), (TOUCHES, "a touch")] {
        if let Some((slot, before)) =
            variables.part(path).zip(before.as_ref()).filter(|(own, _)| variables.bears_on(own, output))
        {
            let name =
                if before == "[]" { "nothing is made".into() } else { format!("{} stays", output.name) };
            let law = format!("{} == {before}", output.of(&builder.call(&variables.set(vec![], slot, "[]"))));
            variables.claim(
                Change::new(format!("idle:{path}"), format!("without {lack}, {name}"), 70),
                output,
                &[],
                law,
            );
        }
    }
}

/// A flag says whether there is a surface.
fn flags(variables: &SceneVariables, pixels: &[Pixel]) {
    let builder = variables.builder;
    let (s, call) = (builder.name(0), builder.call(&[]));
    let influence = &builder.profile.influence;
    let parts = influence.changes.iter().filter(|own| own.ty == Type::Bool);
    let parts = parts.filter(|own| influence.links.contains(&("planes".into(), own.path.clone())));
    let parts =
        parts.map(|own| (super::scene_variables::spoken(&own.path), format!("after({call}).{}", own.path)));
    let result = match &builder.profile.returns {
        Type::Bool => Some(call.clone()),
        Type::Tuple(parts) if parts.first() == Some(&Type::Bool) => Some(format!("{call}[0]")),
        _ => None,
    };
    for (name, flag) in parts.chain(result.map(|flag| ("the result".into(), flag))) {
        for pixel in pixels {
            let law = format!("{flag} == ({s}.surface_at({}) != None)", pixel.text);
            let change =
                Change::new("sees", format!("{name} tells whether a surface is under {}", pixel.name), 88);
            let change = change.with(|own| {
                (own.part, own.spec.when) =
                    (name.clone(), Some(pixel.when.clone()).filter(|own| !own.is_empty()))
            });
            builder.state(change, "stated", law);
        }
    }
}
