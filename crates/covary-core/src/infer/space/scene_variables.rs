//! What a spatial law can change, what it can look at, and how both are written.

use crate::catalog::{Bounds, Tolerance, Type};
use crate::document::Grounds;
use crate::generate::Role;
use crate::infer::law_builder::{Change, Effect, LawBuilder};
use crate::names::words;
use crate::profiling::Changed;
use crate::space::Figure;
use crate::value::print::{atom, fill, quote};

const MAX_SLOTS: usize = 10;
const MAX_OUTPUTS: usize = 9;
/// An angle in degrees that comes from an arc cosine is this rough near 0 and 180.
const ANGLE: Tolerance = Tolerance { relative: 2e-4, absolute: Some(0.3) };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Figure(Figure),
    Number,
    /// A whole number.
    Count,
    /// All that a call leaves in the scene.
    Scene,
    Other,
}

pub const POINT: Kind = Kind::Figure(Figure::Vector(3));
pub const TURN: Kind = Kind::Figure(Figure::Rotation);

/// A parameter, or a part of the scene.
#[derive(Clone)]
pub struct Slot {
    /// The parameter's name, or the part's path.
    pub name: String,
    /// Law text for its value.
    pub text: String,
    /// `None` for a part.
    pub param: Option<usize>,
    pub ty: Type,
    pub kind: Kind,
    /// Whether it is one value, and neither a list nor possibly missing.
    pub is_one: bool,
    /// Whether it is read, and was seen to make a difference.
    pub is_read: bool,
    pub role: Role,
}

/// A result, or a part of the scene afterwards.
pub struct Output {
    pub name: String,
    /// Law text around `{}`, the call.
    access: String,
    pub kind: Kind,
    pub is_one: bool,
    pub is_list: bool,
    pub is_text: bool,
    /// Law text for the part before the call, if that is an input.
    pub before: Option<String>,
    pub is_part: bool,
    /// The part's, or nothing.
    pub path: String,
    /// Whether some calls leave it alone.
    pub is_occasional: bool,
}

pub struct SceneVariables<'a> {
    pub builder: &'a LawBuilder<'a>,
    pub slots: Vec<Slot>,
    pub outputs: Vec<Output>,
}

/// Arguments that differ from the source call's.
pub type Edits = Vec<(usize, String)>;

fn kind_of(ty: &Type) -> (Kind, bool) {
    let present = Type::union(ty.alternatives().iter().filter(|ty| **ty != Type::None).cloned());
    match &present {
        Type::Object(class) => (Figure::named(class).map_or(Kind::Other, Kind::Figure), present == *ty),
        Type::Float(_) if present == *ty => (Kind::Number, true),
        Type::Int(_) if present == *ty => (Kind::Count, true),
        Type::Seq(_, item, _) if matches!(kind_of(item).0, Kind::Figure(_)) => (kind_of(item).0, false),
        _ => (Kind::Other, false),
    }
}

/// "this.target.transform.position" is "target's position".
pub fn spoken(path: &str) -> String {
    let names: Vec<&str> = path
        .split('.')
        .filter(|name| {
            !["this", "transform", "gameObject", "statics", "found", "tagged", "any"].contains(name)
        })
        .collect();
    match &names[..] {
        ["camera", part] => format!("the camera's {part}"),
        ["input", "touches"] => "the touches".into(),
        ["input" | "time", rest @ ..] => rest.join("."),
        [part] if path.starts_with("this.transform") => format!("its {part}"),
        [owner @ .., part] if !owner.is_empty() => format!("{}'s {part}", owner.join(".")),
        _ => names.join("."),
    }
}

/// "a, b and c", or for more than three, "everything".
pub fn listed(names: &[String]) -> String {
    match names {
        [rest @ .., last] if (1..3).contains(&rest.len()) => format!("{} and {last}", rest.join(", ")),
        [only] => only.clone(),
        _ => "everything".into(),
    }
}

impl Slot {
    /// What is moved or turned when it is changed.
    pub fn subject(&self) -> String {
        let name = spoken(&self.name);
        let owner = name.strip_suffix("'s position").or(name.strip_suffix("'s rotation"));
        if ["its position", "its rotation"].contains(&&*name) {
            "it".into()
        } else {
            owner.unwrap_or(&name).into()
        }
    }

    pub fn says(&self, signs: &[&str]) -> bool {
        words(crate::names::last_part(&self.name)).iter().any(|word| signs.contains(&word.as_str()))
    }

    /// Whether a motion of the scene moves it.
    pub fn moves_with_scene(&self) -> bool {
        self.param.is_none()
            && match self.kind {
                POINT => self.name.ends_with(".position"),
                TURN => self.name.ends_with(".rotation"),
                kind => matches!(kind, Kind::Figure(Figure::Pose | Figure::Ray | Figure::Surface)),
            }
    }
}

impl Output {
    pub fn of(&self, call: &str) -> String {
        fill(&self.access, &[("{}", call)])
    }

    /// Law text for its position after this call, if it has one, and the condition that the call has put it there.
    pub fn place(&self, call: &str, scene: &str) -> Option<(String, String)> {
        let (own, before) = (self.of(call), format!("{scene}.{}", self.path));
        let is_set = match () {
            () if self.path == "spawned" => {
                return Some((format!("{own}[0].position"), format!("$len({own}) > 0")));
            }
            () if self.is_part && self.is_one => format!("{own} != {before}"),
            () if self.is_part => format!("{own} != None and {own} != {before}"),
            () if !self.is_one => format!("{own} != None"),
            // It answers whether it has found a place, and gives the place beside that.
            () if self.access != "{}" => format!("{call}[0] == True"),
            () => String::new(),
        };
        let is_place = !self.is_list && Role::of(&self.path) == Role::Any && !self.path.starts_with("camera");
        match self.kind {
            POINT if is_place => Some((own, is_set)),
            Kind::Figure(Figure::Pose) if is_place => Some((format!("{own}.position"), is_set)),
            _ => None,
        }
    }

    pub fn is_vector(&self) -> bool {
        self.is_one && matches!(self.kind, Kind::Figure(Figure::Vector(_)))
    }

    /// Whether it can be added to and multiplied.
    pub fn is_linear(&self) -> bool {
        self.is_vector() || matches!(self.kind, Kind::Number | Kind::Count)
    }
}

impl<'a> SceneVariables<'a> {
    pub fn new(builder: &'a LawBuilder<'a>) -> Self {
        let slot = |name: &str, text: String, param, ty: &Type, is_read| {
            let (kind, is_one) = kind_of(ty);
            Slot {
                name: name.into(),
                text,
                param,
                ty: ty.clone(),
                kind,
                is_one,
                is_read,
                role: Role::within(name, ty, builder.target),
            }
        };
        let params = builder.params().filter(|param| !builder.target.params[*param].unused);
        let params = params.map(|param| {
            slot(builder.name(param), builder.name(param).into(), Some(param), builder.ty(param), true)
        });
        let parts = builder.target.scene.iter().flatten().filter_map(|part| {
            Some(slot(
                &part.path,
                format!("{}.{}", builder.name(0), part.path),
                None,
                part.ty.as_ref()?,
                part.read,
            ))
        });
        let slots: Vec<Slot> = params.chain(parts).filter(|slot| slot.kind != Kind::Other).collect();
        let mut variables = Self { builder, slots, outputs: vec![] };
        variables.outputs = variables.outputs();
        let matter: Vec<bool> = variables.slots.iter().map(|slot| variables.matters(slot)).collect();
        variables.slots.iter_mut().zip(matter).for_each(|(slot, matters)| slot.is_read &= matters);
        variables
    }

    fn outputs(&self) -> Vec<Output> {
        let builder = self.builder;
        let changes = &self.builder.profile.influence.changes;
        let output = |name: String, access: String, ty: &Type, path: Option<&str>| {
            let (kind, is_one) = kind_of(ty);
            let before = self
                .slots
                .iter()
                .find(|slot| slot.is_one && slot.param.is_none() && Some(&*slot.name) == path);
            Output {
                name,
                access,
                kind,
                is_one,
                is_text: matches!(ty, Type::Str(..) | Type::Choice(_)),
                is_list: matches!(ty, Type::Seq(..)),
                before: before.map(|slot| slot.text.clone()),
                is_part: path.is_some(),
                path: path.unwrap_or_default().into(),
                is_occasional: false,
            }
        };
        let returns = if builder.profile.in_place && builder.target.scene.is_some() {
            &Type::None
        } else {
            &builder.profile.returns
        };
        let result = if builder.profile.in_place { "after({})" } else { "{}" };
        let mut all = match returns {
            Type::None => vec![],
            Type::Tuple(parts) => {
                let named = &builder.target.outputs;
                let part = |(place, ty): (usize, _)| {
                    let name = match (place + named.len()).checked_sub(parts.len()) {
                        Some(own) => named[own].clone(),
                        None if named.is_empty() => format!("result[{place}]"),
                        None => "the result".into(),
                    };
                    output(name, format!("{result}[{place}]"), ty, None)
                };
                parts.iter().enumerate().map(part).collect()
            }
            ty => vec![output("the result".into(), result.into(), ty, None)],
        };
        let has_quantity = changes.iter().any(|changed| kind_of(&changed.ty).0 != Kind::Other);
        // Beside a quantity, flags are left to the law about the whole scene. Text often shows a measurement.
        let is_telling = |ty: &Type| match ty {
            Type::Bool | Type::Object(_) if kind_of(ty).0 == Kind::Other => !has_quantity,
            _ => kind_of(ty).0 != Kind::Other || matches!(ty, Type::Str(..)),
        };
        let part = |Changed { path, ty, always }: &Changed| Output {
            is_occasional: !always,
            ..output(spoken(path), format!("after({{}}).{path}"), ty, Some(path))
        };
        let mut parts: Vec<Output> = changes
            .iter()
            .filter(|changed| is_telling(&changed.ty) && !changed.path.ends_with(".parent.localScale"))
            .map(part)
            .collect();
        parts.sort_by_key(|part| part.name.ends_with("Scale"));
        if changes.len() > 1 && has_quantity {
            all.push(Output {
                kind: Kind::Scene,
                ..output("the outcome".into(), "after({})".into(), &Type::Unknown, Some(""))
            });
        }
        all.extend(parts.into_iter().take(MAX_OUTPUTS));
        all
    }

    /// Whether changing the slot was seen to change the output.
    pub fn bears_on(&self, slot: &Slot, output: &Output) -> bool {
        let mut links = self.builder.profile.influence.links.iter().filter(|(input, _)| **input == slot.name);
        links.any(
            |(_, part)| if output.kind == Kind::Scene { !part.is_empty() } else { **part == output.path },
        )
    }

    /// Whether it bears on any output.
    pub fn matters(&self, slot: &Slot) -> bool {
        self.outputs.iter().any(|output| self.bears_on(slot, output))
    }

    /// The slots that get laws of their own.
    pub fn each_slot(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(|slot| slot.is_read).take(MAX_SLOTS)
    }

    /// The part at this path, whether or not it makes a difference.
    pub fn part(&self, path: &str) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.param.is_none() && slot.name == path)
    }

    /// Whether the scene has this part, of whatever kind.
    pub fn uses(&self, path: &str) -> bool {
        self.builder.target.scene.iter().flatten().any(|part| *part.path == *path)
    }

    /// States a law that is written out in full, about one output, where all the `conditions` hold.
    pub fn claim(&self, mut change: Change, output: &Output, conditions: &[&str], law: String) {
        let conditions = Vec::from_iter(conditions.iter().copied().filter(|own| !own.is_empty()));
        if !conditions.is_empty() {
            change = change.when(conditions.join(" and "));
        }
        self.builder.state(change.with(|own| own.part.clone_from(&output.name)), "stated", law);
    }

    pub fn has_scene(&self) -> bool {
        self.builder.target.scene.is_some()
    }

    /// `edits`, and `slot` given this value.
    pub fn set(&self, mut edits: Edits, slot: &Slot, value: &str) -> Edits {
        let edit = match slot.param {
            Some(param) => (param, value.to_owned()),
            None => {
                let scene = edits
                    .iter()
                    .rfind(|(param, _)| *param == 0)
                    .map_or(self.builder.name(0), |(_, text)| text);
                (0, format!("$put({scene}, {}, {value})", quote(&slot.name)))
            }
        };
        edits.push(edit);
        edits
    }

    /// The type and the name of one of the language's figures.
    pub fn figure(&self, name: &str) -> Option<(Type, String)> {
        let path = self.builder.world.catalog.prelude.get(name)?;
        Some((Type::Object(path.clone()), self.builder.path(path)))
    }

    pub fn amount(&self, name: &str, min: f64, max: f64) -> (String, Type) {
        (self.builder.fresh(name), Type::Float(Bounds::new(min, max)))
    }

    /// States each effect that the edits may have on each output that one of the `moved` slots bears on.
    pub fn cross(
        &self,
        change: &Change,
        edits: &Edits,
        moved: &[&Slot],
        effects: &dyn Fn(&Output) -> Vec<Effect>,
    ) {
        let telling = |output: &Output| {
            if moved.iter().any(|slot| self.bears_on(slot, output)) { effects(output) } else { vec![] }
        };
        self.cross_calls(change, &self.builder.call(edits), &self.builder.call(&[]), &telling);
    }

    /// The same where all of them do, on the inputs where the source call changes that output. A part that is left alone follows any
    /// motion of the scene, but neither follows nor ignores a change to one thing in it.
    pub fn cross_where_changed(
        &self,
        change: &Change,
        edits: &Edits,
        moved: &[&Slot],
        effects: &dyn Fn(&Output) -> Vec<Effect>,
    ) {
        let telling = |output: &Output| {
            if moved.iter().all(|slot| self.bears_on(slot, output)) { effects(output) } else { vec![] }
        };
        self.state(change, &self.builder.call(edits), &self.builder.call(&[]), true, &telling);
    }

    pub fn cross_calls(
        &self,
        change: &Change,
        left: &str,
        right: &str,
        effects: &dyn Fn(&Output) -> Vec<Effect>,
    ) {
        self.state(change, left, right, false, effects);
    }

    fn state(
        &self,
        change: &Change,
        left: &str,
        right: &str,
        where_changed: bool,
        effects: &dyn Fn(&Output) -> Vec<Effect>,
    ) {
        for output in &self.outputs {
            let names =
                format!("{} {}", output.name, if output.is_part { "" } else { self.builder.target.name() });
            let is_angle =
                output.kind == Kind::Number && words(&names).iter().any(|word| Role::of(word) == Role::Angle);
            // A law about the whole scene covers its parts, and says nothing of what the call returns.
            let part = if output.kind == Kind::Scene && self.outputs[0].is_part { "" } else { &output.name };
            for mut effect in effects(output) {
                effect.law = fill(&effect.law, &[("{b}", output.before.as_deref().unwrap_or_default())]);
                effect.bonus += if output.kind == Kind::Scene {
                    3
                } else if output.kind == Kind::Other {
                    -8
                } else {
                    0
                };
                let mut change = change.clone().tolerance(is_angle.then_some(ANGLE));
                if let Some(before) = output.before.as_ref().filter(|_| where_changed && output.is_occasional)
                {
                    change = change.when(format!("{} != {before}", output.of(right)));
                }
                self.builder.emit(&change, &effect, &output.of(left), &output.of(right), &output.name, part);
            }
        }
    }
}

/// A law that is a suspect where it fails at all, and is never saved.
pub fn promise(topic: &str, name: impl Into<String>) -> Change {
    Change::new(topic, name, 90).with(|own| (own.promise, own.is_check) = (Some(Grounds::Spatial), true))
}

/// One that is a suspect where it fails often.
pub fn rough(topic: &str, name: impl Into<String>) -> Change {
    promise(topic, name).with(|own| own.is_rough = true)
}

pub fn times(factor: &str, text: &str) -> String {
    format!("{factor} * {}", atom(text))
}
