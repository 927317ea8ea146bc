//! The means of writing laws about one target: its call, changes to its input, and effects on its result.

use std::cell::RefCell;

use super::controls::Control;
use crate::catalog::{Fit, Input, Inputs, Kind, Passing, Target, TargetId, Tolerance, Type};
use crate::document::Grounds;
use crate::domain::World;
use crate::law::{Spec, builtin_names};
use crate::profiling::{Profile, Profiles};
use crate::value::print::{atom, fill, quote};

/// Members of a union that get laws of their own, and parts of a result that do.
const MAX_VIEWS: usize = 3;
const MAX_PARTS: usize = 6;
const TRUTH: &str = "whether the result is true";

#[derive(Clone, Debug, Default)]
pub struct Proposal {
    pub spec: Spec,
    /// What the law changes in the input. Of the laws with one topic and part, only the best is kept.
    pub topic: String,
    /// Tells apart the changes that share a topic, such as upper-casing and lower-casing.
    pub change: String,
    /// The part of the result that it looks at, or nothing for all of it.
    pub part: String,
    /// What the change does to that part: `same`, or another equality, or an order.
    pub effect: &'static str,
    /// From 0 to 100, how much a maintainer is likely to care.
    pub worth: i32,
    /// From 0 to 1, how telling a rare exception to the law would be.
    pub suspect_weight: f64,
    /// Whether names or docs promise the law, so that even common exceptions are telling.
    pub backed: bool,
    /// What promises the law, so that any exception is telling.
    pub promise: Option<Grounds>,
    /// Whether the promise was guessed at, so that a law which never holds was not meant.
    pub is_tentative: bool,
    /// Whether sound code may break it now and then, so that only common exceptions are telling.
    pub is_rough: bool,
    /// Whether a person or a model wrote it, so that it is judged just as it stands.
    pub is_stated: bool,
    /// Whether it is only looked at for a fault, and not worth saving if it holds.
    pub is_check: bool,
    /// What it shares with the laws of other targets that one fault would break too.
    pub mark: Option<String>,
    /// Whether the follow-up holds the same information as the source, so that refusing only one is odd.
    pub keeps_content: bool,
    /// Whether it says that the result changes, so that it is empty where the result does not.
    pub moves: bool,
    /// Whether a trial in which the result stood still says nothing for it.
    pub needs_movement: bool,
    /// Whether it is about a scene or a figure.
    pub spatial: bool,
    /// The topic and effect of a law without which this one holds only by accident.
    pub needs: Option<(String, &'static str)>,
    /// Topics and effects of the equalities that make this law redundant. An empty effect stands for any.
    pub implied_by: Vec<(String, &'static str)>,
    pub controls: Vec<Control>,
}

/// A change to the input.
#[derive(Clone, Default)]
pub struct Change {
    /// The start of a name: "scaling data".
    phrase: String,
    edits: Vec<(usize, String)>,
    base: Proposal,
}

impl Change {
    pub fn new(topic: impl Into<String>, phrase: impl Into<String>, worth: i32) -> Self {
        Self {
            phrase: phrase.into(),
            edits: vec![],
            base: Proposal { topic: topic.into(), worth, ..Proposal::default() },
        }
    }

    /// A change of another topic with the same variables.
    pub fn retold(&self, topic: String, phrase: String, worth: i32) -> Self {
        self.base
            .spec
            .given
            .iter()
            .fold(Self::new(topic, phrase, worth), |change, (name, ty)| change.given(name, ty))
    }

    pub fn edit(mut self, param: usize, text: impl Into<String>) -> Self {
        self.edits.push((param, text.into()));
        self
    }

    pub fn given(mut self, name: &str, ty: &Type) -> Self {
        self.base.spec.given.retain(|(other, _)| other != name);
        self.base.spec.given.push((name.into(), ty.clone()));
        self
    }

    pub fn when(mut self, condition: impl Into<String>) -> Self {
        self.base.spec.when = Some(condition.into());
        self
    }

    /// Gives a part of the law a name.
    pub fn naming(mut self, name: &str, text: impl Into<String>) -> Self {
        self.base.spec.lets.push((name.into(), text.into()));
        self
    }

    pub fn suspect_weight(mut self, suspect_weight: f64) -> Self {
        self.base.suspect_weight = suspect_weight;
        self
    }

    pub fn backed(mut self, backed: bool) -> Self {
        self.base.backed = backed;
        self
    }

    /// Where the target's name all but states the law.
    pub fn promised(mut self, promised: bool) -> Self {
        self.base.promise = promised.then_some(Grounds::Name);
        self
    }

    pub fn with(mut self, amend: impl FnOnce(&mut Proposal)) -> Self {
        amend(&mut self.base);
        self
    }

    pub fn tolerance(mut self, tolerance: Option<Tolerance>) -> Self {
        self.base.spec.tolerance = tolerance;
        self
    }

    pub fn keeps_content(mut self) -> Self {
        self.base.keeps_content = true;
        self
    }

    pub fn needs(mut self, topic: impl Into<String>, effect: &'static str) -> Self {
        self.base.needs = Some((topic.into(), effect));
        self
    }

    pub fn implied_by(mut self, topic: impl Into<String>, effect: &'static str) -> Self {
        self.base.implied_by.push((topic.into(), effect));
        self
    }
}

/// How the result responds. In `law`, `{l}` is the follow-up's result and `{r}` the source's.
#[derive(Clone)]
pub struct Effect {
    pub key: &'static str,
    pub law: String,
    /// The end of a name, with `{it}` for the result.
    pub phrase: String,
    pub bonus: i32,
}

pub fn effect(key: &'static str, law: impl Into<String>, phrase: impl Into<String>, bonus: i32) -> Effect {
    Effect { key, law: law.into(), phrase: phrase.into(), bonus }
}

pub fn same() -> Effect {
    effect("same", "{l} == {r}", "does not change {it}", 0)
}

/// A part of a result: its name, its text around `{}`, its key for `put`, and its type.
pub struct ResultPart {
    pub name: String,
    pub access: String,
    pub key: Option<String>,
    pub ty: Type,
}

/// Which optional parameters a law passes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Options {
    All,
    None,
    /// One, in laws about that one.
    Only(usize),
}

pub struct LawBuilder<'a> {
    pub world: &'a World<'a>,
    pub profiles: &'a Profiles,
    pub id: TargetId,
    pub target: &'a Target,
    pub profile: &'a Profile,
    /// The variable for each parameter that is in play.
    pub names: Vec<Option<String>>,
    options: Options,
    /// The type of the result under the change that is being crossed, where that narrows the input.
    focus: RefCell<Option<Type>>,
    proposals: RefCell<Vec<Proposal>>,
}

impl<'a> LawBuilder<'a> {
    pub fn new(
        world: &'a World<'a>,
        profiles: &'a Profiles,
        id: TargetId,
        profile: &'a Profile,
        options: Options,
    ) -> Self {
        let target = world.target(id);
        let all_optional = target.params.iter().all(|param| param.optional);
        let names =
            target.params.iter().zip(&profile.domain.types).enumerate().map(|(place, (param, ty))| {
                let in_play = ty.is_some()
                    && (param.passing != Passing::Keywords || matches!(ty, Some(Type::Dict(..))))
                    && (!param.optional
                        || param.passing == Passing::Variadic
                        || all_optional
                        || [Options::All, Options::Only(place)].contains(&options));
                in_play.then(|| {
                    if place == 0 && target.has_receiver() {
                        target.receiver_name()
                    } else {
                        param.name.clone()
                    }
                })
            });
        Self {
            world,
            profiles,
            id,
            target,
            profile,
            names: names.collect(),
            options,
            focus: RefCell::default(),
            proposals: RefCell::default(),
        }
    }

    pub fn finish(self) -> Vec<Proposal> {
        self.proposals.into_inner()
    }

    /// Changes the proposals so far.
    pub fn amend(&self, change: impl FnMut(&mut Proposal)) {
        self.proposals.borrow_mut().iter_mut().for_each(change);
    }

    /// The parameters in play.
    pub fn params(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.names.len()).filter(|param| self.names[*param].is_some())
    }

    pub fn name(&self, param: usize) -> &str {
        self.names[param].as_deref().unwrap_or_default()
    }

    pub fn ty(&self, param: usize) -> &Type {
        self.profile.domain.types[param].as_ref().unwrap_or(&Type::Unknown)
    }

    /// The kinds of value that a parameter takes, with integers and floats as one, and text as one with its vocabulary.
    pub fn views(&self, param: usize) -> Vec<Type> {
        let members = self.ty(param).alternatives();
        let has_text = members.iter().any(|ty| matches!(ty, Type::Str(..)));
        let is_text = |ty: &Type| has_text && matches!(ty, Type::Str(..) | Type::Choice(_));
        let group = |test: &dyn Fn(&Type) -> bool| Type::union(members.iter().filter(|ty| test(ty)).cloned());
        let mut views: Vec<Type> = Vec::new();
        for ty in members.iter().filter(|ty| **ty != Type::None) {
            let view = if ty.is_number() {
                group(&Type::is_number)
            } else if is_text(ty) {
                group(&is_text)
            } else {
                ty.clone()
            };
            if !views.contains(&view) && views.len() < MAX_VIEWS {
                views.push(view);
            }
        }
        views
    }

    /// Every parameter in play with each of its views.
    pub fn each_view(&self) -> Vec<(usize, &str, Type)> {
        self.params()
            .filter(|param| !self.target.params[*param].unused)
            .flat_map(|param| self.views(param).into_iter().map(move |view| (param, self.name(param), view)))
            .collect()
    }

    /// A change to `param`, seen as `view`. Options and lesser views are worth less than the main input.
    pub fn change(
        &self,
        kind: &str,
        param: usize,
        view: &Type,
        phrase: impl Into<String>,
        worth: i32,
        text: impl Into<String>,
    ) -> Change {
        let lesser = self.views(param).first() != Some(view);
        let worth = worth
            - if lesser { 6 } else { 0 }
            - if self.target.params[param].optional && param > 0 { 10 } else { 0 };
        self.narrow(
            Change::new(format!("{kind}:{}", self.name(param)), phrase, worth).edit(param, text),
            param,
            view,
        )
    }

    pub fn narrow(&self, change: Change, param: usize, view: &Type) -> Change {
        if view == self.ty(param) { change } else { change.given(self.name(param), view) }
    }

    /// A name for a new variable that no parameter has.
    pub fn fresh(&self, wanted: &str) -> String {
        let taken = |name: &str| {
            self.target.param(name).is_some() || self.names.iter().flatten().any(|other| other == name)
        };
        (1..)
            .map(|number| if number == 1 { wanted.to_owned() } else { format!("{wanted}{number}") })
            .find(|name| !taken(name))
            .unwrap_or_default()
    }

    /// How a law in this target's file names `path`.
    pub fn path(&self, path: &str) -> String {
        self.world.catalog.name_in(&self.target.module, path)
    }

    /// The call, with some arguments replaced.
    pub fn call(&self, edits: &[(usize, String)]) -> String {
        let mut args = self.names.clone();
        edits.iter().for_each(|(param, text)| args[*param] = Some(text.clone()));
        self.target.spell(args, &|path| self.path(path))
    }

    /// What the call gives back: its result, or the first argument if it works in place.
    pub fn result(&self, edits: &[(usize, String)]) -> String {
        if self.profile.in_place { format!("after({})", self.call(edits)) } else { self.call(edits) }
    }

    /// The type of the result, without the `None` of a result that may be missing.
    pub fn returns(&self) -> Type {
        let whole = self.focus.borrow().clone().unwrap_or_else(|| self.profile.returns.clone());
        Type::union(whole.alternatives().iter().filter(|ty| **ty != Type::None).cloned())
    }

    /// The members of the result's type that were seen on the kinds of input that `change` is about.
    fn returns_under(&self, change: &Change) -> Option<Type> {
        let fits = |input: &Input| {
            let mut narrowed = self.params().filter_map(|param| {
                Some((
                    input[param].as_ref()?,
                    change.base.spec.given.iter().find(|(name, _)| name == self.name(param))?,
                ))
            });
            narrowed.all(|(value, (_, ty))| ty.admits(value, Fit::Drawn, self.world.catalog))
        };
        let seen: Vec<&Type> =
            self.profile.typed_calls.iter().filter(|(input, _)| fits(input)).map(|(_, ty)| ty).collect();
        let alike = |a: &Type, b: &Type| {
            std::mem::discriminant(a) == std::mem::discriminant(b) && a.class() == b.class()
        };
        let kept = self
            .profile
            .returns
            .alternatives()
            .iter()
            .filter(|member| seen.iter().any(|ty| alike(ty, member)));
        Some(Type::union(kept.cloned())).filter(|ty| *ty != Type::Unknown)
    }

    pub fn parts(&self, ty: &Type) -> Vec<ResultPart> {
        let part = |name: String, access: String, key: Option<String>, ty: &Type| ResultPart {
            name,
            access,
            key,
            ty: ty.clone(),
        };
        let mut parts: Vec<ResultPart> = match ty {
            Type::Tuple(types) => types
                .iter()
                .enumerate()
                .map(|(place, ty)| {
                    part(format!("result[{place}]"), format!("{{}}[{place}]"), Some(place.to_string()), ty)
                })
                .collect(),
            Type::Record(fields) => fields
                .iter()
                .map(|(name, ty)| {
                    part(
                        format!("the result's {name}"),
                        format!("{{}}[{}]", quote(name)),
                        Some(quote(name)),
                        ty,
                    )
                })
                .collect(),
            Type::Object(class) if self.target.kind != Kind::Constructor => self
                .fields(class)
                .iter()
                .map(|(name, ty)| part(format!("the result's {name}"), format!("{{}}.{name}"), None, ty))
                .collect(),
            // A validator that answers with True or with an object that says why not.
            Type::Union(members) if members.contains(&Type::Bool) && ty.class().is_some() => {
                vec![part(TRUTH.into(), "$bool({})".into(), None, &Type::Bool)]
            }
            _ => vec![],
        };
        parts.truncate(MAX_PARTS);
        parts
    }

    /// The public data of a class in the project, with types where a sample or the constructor shows them.
    pub fn fields(&self, class: &str) -> Vec<(String, Type)> {
        let catalog = self.world.catalog;
        let maker = catalog.function(class).filter(|id| !self.world.target(*id).file.is_empty());
        let built = self.profile.outputs.iter().chain(
            maker.and_then(|id| self.profiles.get(&id)).into_iter().flat_map(|profile| &profile.outputs),
        );
        let samples: Vec<_> = built
            .filter_map(
                |value| if let crate::value::Value::Object(object) = value { Some(object) } else { None },
            )
            .filter(|object| &*object.class == class)
            .collect();
        let plain = catalog.lineage(class).into_iter().flat_map(|class| &class.fields).map(|name| {
            (name.clone(), crate::catalog::type_of(samples.iter().filter_map(|object| object.field(name))))
        });
        let properties = catalog
            .members(class)
            .into_iter()
            .filter(|id| self.world.target(*id).kind == Kind::Property && self.world.target(*id).public);
        let properties = properties.filter_map(|id| {
            Some((self.world.target(id).name().to_owned(), self.profiles.get(&id)?.returns.clone()))
        });
        plain.chain(properties).filter(|(_, ty)| *ty != Type::Unknown).collect()
    }

    /// Crosses a change with its possible effects, on the whole result and on each part of it.
    pub fn cross(&self, change: Change, effects: &dyn Fn(&Type) -> Vec<Effect>) {
        let left = self.result(&change.edits);
        let right = self.result(&[]);
        let it = if self.profile.in_place { "the outcome" } else { "the result" };
        self.focus.replace(self.returns_under(&change));
        let returns = self.returns();
        for effect in effects(&returns) {
            self.emit(&self.controlled(&change, &effect, "{}"), &effect, &left, &right, it, "");
        }
        for part in self.parts(&returns) {
            let pick = |whole: &str| fill(&part.access, &[("{}", &atom(whole))]);
            for effect in effects(&part.ty) {
                let change = self.controlled(&change, &effect, &part.access);
                // That a change to one argument leaves some part alone says little.
                let dull = effect.key == "same"
                    && part.name != TRUTH
                    && change.edits.len() < 2
                    && !change.base.keeps_content;
                self.emit(
                    &change,
                    &Effect {
                        bonus: effect.bonus
                            - if dull {
                                32
                            } else if matches!(effect.key, "up" | "down") {
                                14
                            } else {
                                10
                            },
                        ..effect.clone()
                    },
                    &pick(&left),
                    &pick(&right),
                    &part.name,
                    &part.name,
                );
                let mapped = effect.law.strip_prefix("{l} == ").filter(|_| effect.key != "same");
                if let Some((mapped, key)) = mapped.zip(part.key.as_ref()) {
                    let before = self.fresh("before");
                    let law = format!(
                        "{{l}} == $put({before}, {key}, {})",
                        fill(mapped, &[("{r}", &pick(&before))])
                    );
                    let mut only = change.clone();
                    only.base.spec.lets.push((before, right.clone()));
                    self.emit(
                        &only,
                        &Effect {
                            law,
                            phrase: format!("{} and nothing else", effect.phrase),
                            bonus: effect.bonus - 2,
                            ..effect
                        },
                        &left,
                        &right,
                        &part.name,
                        "",
                    );
                }
            }
        }
        self.focus.take();
    }

    fn controlled(&self, change: &Change, effect: &Effect, access: &str) -> Change {
        let mut change = change.clone();
        // What is not in play has no variable, and a scene's laws have their own tests of meaning.
        let edited = change.edits.iter().map(|(param, _)| *param);
        let params = Vec::from_iter(edited.filter(|param| self.names[*param].is_some()));
        if params.len() < change.edits.len() || self.target.policy.inputs != Inputs::Generated {
            return change;
        }
        let typed = |param: &usize| {
            let narrowed = change.base.spec.given.iter().find(|(name, _)| name == self.name(*param));
            (*param, narrowed.map_or(self.ty(*param), |(_, ty)| ty).clone())
        };
        change.base.controls = if effect.key == "same" {
            vec![self.idle(&Vec::from_iter(params.iter().map(typed)), access)]
        } else if access == "{}" {
            vec![]
        } else {
            // These also hold of a part that stays the same, while the rest of the result moves.
            let is_lenient = matches!(effect.key, "cased" | "rearranged");
            let unmoved = is_lenient.then(|| self.unmoved(&change.edits, access));
            params.iter().map(|param| self.echo(*param, access)).chain(unmoved).collect()
        };
        change
    }

    pub fn emit(&self, change: &Change, effect: &Effect, left: &str, right: &str, it: &str, part: &str) {
        let law = fill(&effect.law, &[("{l}", &atom(left)), ("{r}", &atom(right))]);
        let name = format!("{} {}", change.phrase, effect.phrase.replace("{it}", it));
        let mut proposal = change.base.clone();
        proposal.part = part.into();
        proposal.effect = effect.key;
        proposal.change.clone_from(&change.phrase);
        // An option that rarely matters is no sign of a fault.
        let is_about_option =
            matches!(change.edits[..], [(param, _)] if param > 0 && self.target.params[param].optional);
        proposal.suspect_weight *=
            if is_about_option && effect.key == "same" && !proposal.keeps_content { 0.3 } else { 1.0 };
        proposal.suspect_weight *= if effect.key == "reordered" { 0.4 } else { 1.0 };
        let is_whole = part.is_empty() || self.target.scene.is_some();
        proposal.promise = proposal.promise.filter(|_| effect.key == "same" && is_whole);
        proposal.worth += effect.bonus;
        proposal.moves = !["same", "members"].contains(&effect.key);
        proposal.suspect_weight *=
            if part.is_empty() { 1.0 } else { 0.5 } * if effect.bonus < -12 { 0.3 } else { 1.0 };
        self.push(proposal, name, law);
    }

    /// A law that is written out in full. The change's phrase is its name.
    pub fn state(&self, change: Change, effect: &'static str, law: String) {
        self.push(Proposal { effect, ..change.base }, change.phrase, law);
    }

    fn push(&self, mut proposal: Proposal, name: String, law: String) {
        proposal.spec.lets.iter_mut().for_each(|(_, text)| *text = self.with_builtins(text));
        let whole = proposal.spec.lets.iter().fold(law.clone(), |all, (_, text)| all + " " + text);
        let is_used = |param: &usize| crate::names::identifiers(&whole).any(|own| own == self.name(*param));
        for param in self.params().filter(is_used) {
            let needs_type = (param == 0 && self.target.has_receiver()) || !self.profile.domain.stated[param];
            let given = &mut proposal.spec.given;
            if needs_type && !given.iter().any(|(name, _)| name == self.name(param)) {
                given.insert(0, (self.name(param).to_owned(), self.ty(param).clone()));
            }
        }
        match self.options {
            Options::All => {}
            Options::Only(option) if !proposal.topic.ends_with(&format!(":{}", self.name(option))) => return,
            Options::None | Options::Only(_) => proposal.worth -= 4,
        }
        proposal.spatial = self.target.policy.inputs == Inputs::Spatial;
        proposal.spec.name = name;
        proposal.spec.law = crate::value::print::without_outer_brackets(&self.with_builtins(&law));
        proposal.spec.when = proposal.spec.when.map(|when| self.with_builtins(&when));
        self.proposals.borrow_mut().push(proposal);
    }

    /// Templates write a built-in as `$name(`, which becomes `builtin.name(` where the module hides it.
    pub fn with_builtins(&self, text: &str) -> String {
        let mut pieces = text.split('$');
        let mut out = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let name = piece.split('(').next().unwrap_or_default();
            let hidden = || {
                !matches!(
                    self.world.catalog.resolve(&self.target.module, name),
                    None | Some(crate::catalog::Symbol::Constant(_))
                )
            };
            out.push_str(if !builtin_names().any(|known| known == name) {
                "$"
            } else if hidden() {
                "builtin."
            } else {
                ""
            });
            out.push_str(piece);
        }
        out
    }
}
