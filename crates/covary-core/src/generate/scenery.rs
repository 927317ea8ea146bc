//! Draws scenes and figures. They are of a room's size and in general position: no two points coincide and no
//! number lies on a threshold, because there the last bit of a single-precision result decides a branch.

use super::draw::Drawer;
use crate::catalog::{Bounds, Catalog, Container, Part, Target, Type};
use crate::names::words;
use crate::space::{Figure, data, data_args, scene, vector_of};
use crate::value::{Callee, Text, Value};

/// A phone's screen, in pixels.
pub const SCREEN: [f64; 2] = [1080.0, 1920.0];

const ON_SCREEN: [&str; 8] = ["screen", "touch", "touches", "mouse", "pixel", "pointer", "finger", "tap"];
const STEPS: [&str; 7] = ["offset", "delta", "direction", "dir", "velocity", "step", "uv"];
const STRETCHES: [&str; 5] = ["scale", "size", "extents", "dimensions", "extent"];
const ANGLES: [&str; 8] = ["angle", "angles", "euler", "degrees", "yaw", "pitch", "roll", "rotation"];
const MAGNITUDES: [&str; 18] = [
    "speed",
    "distance",
    "radius",
    "max",
    "duration",
    "length",
    "width",
    "height",
    "scale",
    "size",
    "factor",
    "rate",
    "range",
    "threshold",
    "magnitude",
    "mass",
    "depth",
    "sensitivity",
];

/// What the name of a parameter or a part suggests about its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Any,
    OnScreen,
    ScreenStep,
    Stretch,
    Angle,
    Magnitude,
    Fraction,
    FrameTime,
    Axis,
    Camera,
    Lens,
}

impl Role {
    pub fn of(name: &str) -> Self {
        let last = words(crate::names::last_part(name));
        let has = |signs: &[&str]| last.iter().any(|word| signs.contains(&word.as_str()));
        match name {
            "camera.transform.position" | "camera.transform.rotation" => Self::Camera,
            "camera.fieldOfView" => Self::Lens,
            "time.time" => Self::Magnitude,
            "time.timeScale" => Self::Fraction,
            _ if name.starts_with("input.axes") || name == "input.mouseScrollDelta" => Self::Axis,
            _ if has(&["dt"]) || (has(&["delta"]) && has(&["time"])) => Self::FrameTime,
            _ if has(&ON_SCREEN) && has(&["delta", "shift"]) => Self::ScreenStep,
            _ if has(&ON_SCREEN) => Self::OnScreen,
            _ if has(&STRETCHES) => Self::Stretch,
            _ if has(&MAGNITUDES) => Self::Magnitude,
            _ if has(&ANGLES) => Self::Angle,
            _ if has(&["t", "alpha", "ratio", "fraction", "progress", "weight"]) => Self::Fraction,
            _ => Self::Any,
        }
    }

    /// The same, but where a target casts rays through the screen, any flat point is taken to lie on it.
    pub fn within(name: &str, ty: &Type, target: &Target) -> Self {
        let projects = target.scene.iter().flatten().any(|part| &*part.path == "camera.fieldOfView")
            && !target.callees.iter().any(|own| own.starts_with("Viewport"));
        let calls = |start: &str| target.callees.iter().any(|own| own.starts_with(start));
        let is_flat = match ty.class().and_then(Figure::named) {
            Some(Figure::Vector(2)) => true,
            // A pointer's position has three coordinates.
            Some(Figure::Vector(3)) => {
                target.params.len() == 2 && !name.contains('.') && calls("Raycast") && !calls("WorldTo")
            }
            _ => false,
        };
        let is_point = is_flat && !words(name).iter().any(|word| STEPS.contains(&word.as_str()));
        match Self::of(name) {
            Self::Any if projects && is_point => Self::OnScreen,
            role => role,
        }
    }
}

impl Drawer<'_> {
    pub(super) fn uniform(&mut self, low: f64, high: f64) -> f64 {
        ((low + (high - low) * self.rng.unit()) * 1e5).round() / 1e5 + 0.0
    }

    /// One of the source's constants that could be a length or a limit.
    fn threshold(&mut self) -> Option<f64> {
        let constant = self.rng.pick_early(&self.literals.numbers)?.as_f64()?;
        (0.02..=1000.0).contains(&constant.abs()).then_some(constant)
    }

    pub(super) fn scalar(&mut self, bounds: Bounds) -> f64 {
        let x = match (self.role, self.threshold().filter(|_| self.rng.percent(20))) {
            (Role::FrameTime, _) => self.uniform(0.005, 0.05),
            (Role::Lens, _) => self.uniform(35.0, 85.0),
            (Role::Axis, _) if self.rng.percent(20) => 0.0,
            (Role::Axis, _) => self.uniform(-1.0, 1.0),
            (Role::Fraction, _) => self.uniform(0.02, 0.98),
            (Role::Magnitude | Role::Stretch, Some(near)) => self.uniform(0.5 * near.abs(), 1.5 * near.abs()),
            (Role::Magnitude | Role::Stretch, _) => self.uniform(0.1, 4.0),
            (_, Some(near)) => self.uniform(0.5 * near, 1.5 * near),
            (Role::Angle, _) => self.uniform(-170.0, 170.0),
            (Role::OnScreen, _) => self.uniform(0.0, SCREEN[0]),
            _ => self.uniform(-2.0, 4.0),
        };
        match (bounds.min, bounds.max) {
            (Some(min), Some(max)) if max - min <= 1000.0 => self.uniform(min, max).clamp(min, max),
            _ if bounds.holds(x) => x,
            (Some(min), max) => (min + x.abs()).min(max.unwrap_or(f64::MAX)),
            (None, max) => max.unwrap_or(0.0) - x.abs(),
        }
    }

    fn vector(&mut self, class: &Text, size: usize) -> Value {
        let near = self.threshold().filter(|near| (0.1..1.0).contains(near) && self.is_crowded);
        let reach = near.unwrap_or(3.0);
        let coordinate = |axis: usize| match (self.role, axis) {
            (Role::OnScreen, 0 | 1) => self.uniform(2.0, SCREEN[axis] - 2.0),
            (Role::OnScreen, _) => self.uniform(0.5, 5.0),
            (Role::ScreenStep, _) => self.uniform(-40.0, 40.0),
            (Role::Stretch, _) => self.uniform(0.3, 2.5),
            (Role::Angle, _) => self.uniform(-80.0, 80.0),
            (Role::Axis, _) => self.uniform(-1.0, 1.0),
            (Role::Camera, 1) if self.has_planes => self.uniform(0.9, 1.9),
            (Role::Camera, _) if self.has_planes => self.uniform(-1.5, 1.5),
            _ => self.uniform(-reach, reach),
        };
        vector_of(class, (0..size).map(coordinate).collect::<Vec<_>>())
    }

    fn rotation(&mut self, class: &Text) -> Value {
        let yaw = self.uniform(-180.0, 180.0);
        let (pitch, roll) = match self.role {
            // A phone that looks for planes is mostly held towards the floor.
            Role::Camera if self.has_planes && self.rng.percent(70) => {
                (self.uniform(15.0, 70.0), self.uniform(-25.0, 25.0))
            }
            Role::Camera => (self.uniform(-75.0, 80.0), self.uniform(-40.0, 40.0)),
            _ if self.rng.percent(20) => (0.0, 0.0),
            _ => (self.uniform(-75.0, 75.0), self.uniform(-170.0, 170.0)),
        };
        Figure::euler(class, [pitch, yaw, roll])
    }

    fn draw_as(&mut self, role: Role, ty: &Type) -> Option<Value> {
        let outer = std::mem::replace(&mut self.role, role);
        let value = self.draw(ty);
        self.role = outer;
        value
    }

    /// A value of a class that is data.
    pub(super) fn figure(&mut self, class: &Text) -> Option<Value> {
        let catalog = self.world.catalog;
        let params = &catalog.targets[catalog.function(class)?].params;
        let roles: &[Role] = match Figure::named(class) {
            Some(Figure::Vector(size)) => return Some(self.vector(class, size)),
            Some(Figure::Rotation) => return Some(self.rotation(class)),
            Some(Figure::Touch) => &[Role::OnScreen, Role::ScreenStep],
            _ => &[],
        };
        let role = |place: usize| roles.get(place).copied().unwrap_or_else(|| Role::of(&params[place].name));
        let args = (0..params.len()).map(|place| self.draw_as(role(place), &params[place].ty));
        Some(data(class, args.collect::<Option<_>>()?))
    }

    /// Fingers are numbered from zero, and most have just come down or are moving.
    fn touches(&mut self, item: &Type) -> Option<Value> {
        let pinches = self.literals.numbers.contains(&Value::int(2));
        let count =
            self.rng.one_of([0, 1, 1, 1, 1, 1, 1 + usize::from(pinches), 1 + usize::from(pinches), 2, 2]);
        let touch = |finger: usize| {
            let drawn = self.draw(item)?;
            let (class, [position, delta, Value::Object(phase), _]) = data_args(&drawn)? else { return None };
            let name = self.rng.one_of([
                "Began",
                "Began",
                "Began",
                "Moved",
                "Moved",
                "Moved",
                "Ended",
                "Stationary",
            ]);
            let phase = Value::variant(&phase.class, name);
            let is_still = ["Began", "Stationary"].contains(&name);
            let delta = if is_still { vector_of(data_args(delta)?.0, [0.0; 2]) } else { delta.clone() };
            Some(data(class, vec![position.clone(), delta, phase, Value::int(finger)]))
        };
        Some(Value::list((0..count).map(touch).collect::<Option<Vec<_>>>()?))
    }

    /// `drawn` holds the parts that the scene has already.
    fn part(&mut self, part: &Part, drawn: &[(Value, Value)]) -> Option<Value> {
        let ty = part.ty.as_ref()?;
        let role = self.target.map_or(Role::of(&part.path), |target| Role::within(&part.path, ty, target));
        let seed = self.rng.pick(&part.seeds).filter(|seed| self.fits(ty, seed));
        let is_zero = |seed: &Value| {
            Figure::coordinates(seed).unwrap_or(Vec::from_iter(seed.as_f64())).iter().all(|x| *x == 0.0)
        };
        match (&*part.path, ty, seed) {
            ("input.touches", Type::Seq(_, item, _), _) => self.touches(item),
            ("planes", Type::Seq(_, item, _), _) => self.planes(&item.class()?.into(), drawn),
            ("device.isTracking", ..) => Some(Value::Bool(self.rng.percent(80))),
            // Under a parent that is stretched unevenly, a rotation is not kept.
            (path, Type::Object(class), _) if path.ends_with(".parent.localScale") => {
                Some(vector_of(class, [self.uniform(0.5, 2.0); 3]))
            }
            ("seed", ..) => Some(Value::int(self.rng.below(100_000))),
            (_, Type::Float(_), Some(seed)) if !is_zero(seed) => {
                let near = Value::Float(self.uniform(0.3, 2.5) * seed.as_f64()?);
                Some(crate::space::rounded(&near, 6))
                    .filter(|near| self.rng.percent(70) && self.fits(ty, near))
                    .or(Some(seed.clone()))
            }
            (_, _, Some(seed)) if (Figure::of(seed).is_none() || !is_zero(seed)) && self.rng.percent(35) => {
                Some(seed.clone())
            }
            (_, Type::Int(bounds), _) => {
                let limit = self.threshold().filter(|_| self.rng.percent(40));
                let reach =
                    limit.or(seed.and_then(Value::as_f64)).map_or(4.0, |near| 2.0 * near.abs().max(2.0));
                self.draw(&Type::Int(*bounds).bounded(Bounds::new(0.0, reach)))
            }
            (_, Type::Seq(Container::List, item, _), _) => {
                let count = self.rng.one_of([0, 1, 2, 2, 3, 3, 4, 4]);
                Some(Value::list((0..count).filter_map(|_| self.draw_as(role, item)).collect::<Vec<_>>()))
            }
            _ => self.draw_as(role, ty),
        }
    }

    pub(super) fn scene(&mut self, class: &Text) -> Value {
        let mut parts = parts_of(class, self.target, self.world.catalog);
        self.has_planes = parts.iter().any(|part| &*part.path == "planes");
        let outer = std::mem::replace(&mut self.is_spatial, true);
        // The planes are laid out before the camera's eyes, so they come last.
        parts.sort_by_key(|part| &*part.path == "planes");
        let mut drawn = Vec::new();
        for part in parts {
            drawn.extend(self.part(part, &drawn).map(|value| (Value::Str(part.path.clone()), value)));
        }
        self.is_spatial = outer;
        scene::describe(class, drawn)
    }

    /// If `value` is a scene, it gets those of the usual parts that `paths` lead to or into. So a law goes on varying
    /// the camera after the code has stopped looking at it.
    pub(super) fn with_parts_at(&mut self, paths: &[String], value: Value) -> Value {
        let (Value::Object(object), Some(described)) = (&value, crate::value::description(&value)) else {
            return value;
        };
        let catalog = self.world.catalog;
        let usual = catalog
            .function(&object.class)
            .into_iter()
            .flat_map(|maker| catalog.targets[maker].scene.iter().flatten());
        let is_missing = |part: &&Part| {
            paths.iter().any(|path| scene::within(&part.path, path).is_some())
                && described.iter().all(|(path, _)| path.as_str() != Some(&part.path))
        };
        self.rng = self.rng.fork_named("usual parts");
        let more: Vec<_> = usual
            .filter(is_missing)
            .filter_map(|part| Some((Value::Str(part.path.clone()), self.part(part, described)?)))
            .collect();
        let is_new = matches!(object.recipe.callee, Callee::Scene(_));
        if more.is_empty() || !is_new {
            value
        } else {
            scene::describe(&object.class, [described, &more].concat())
        }
    }

    /// The same scene with one part drawn again.
    pub(super) fn vary_scene(&mut self, value: &Value, class: &Text) -> Option<Value> {
        let (Value::Object(old), other) = (value, self.scene(class)) else { return None };
        let (path, part) = self.rng.pick(crate::value::description(&other)?)?;
        scene::with_part(value, path.as_str()?, part.clone()).filter(|_| old.state.is_none())
    }
}

/// Those of `target` if the scene is its receiver, and otherwise those of all the class's methods.
fn parts_of<'a>(class: &str, target: Option<&'a Target>, catalog: &'a Catalog) -> Vec<&'a Part> {
    let is_about = |target: &&Target| target.params.first().and_then(|first| first.ty.class()) == Some(class);
    if let Some(parts) = target.filter(is_about).and_then(|target| target.scene.as_ref()) {
        return parts.iter().collect();
    }
    let mut all: Vec<&Part> = Vec::new();
    for part in catalog.members(class).into_iter().flat_map(|id| catalog.targets[id].scene.iter().flatten()) {
        all.extend(all.iter().all(|other| other.path != part.path).then_some(part));
    }
    all
}
