//! Laws about records, objects and their state.

use super::form::{Change, Effect, Form, effect, same};
use super::motion::Motion;
use crate::op::Op;
use crate::print::{atom, quote};
use crate::target::{Kind, TargetId};
use crate::ty::Type;

/// Fields of one record, and methods of one class, that get laws of their own.
const MAX_FIELDS: usize = 8;
const MAX_STEPS: usize = 10;

pub fn propose(form: &Form) {
    let mut moments = Vec::new();
    for (param, name, view) in form.each_view() {
        fields(form, param, name, &view);
        let Type::Object(class) = &view else { continue };
        if let Some(step) = form.world.catalog.class(class).and_then(|class| class.step.clone()) {
            moments.push((param, view.clone(), step));
        } else if !(form.profile.changes_first && param == 0) {
            after_steps(form, param, name, &view, class);
        }
    }
    time(form, &moments);
    match (form.target.kind, form.target.class.as_deref()) {
        (Kind::Constructor, Some(class)) => construction(form, class),
        (Kind::Method | Kind::Operator(_), Some(class)) if form.profile.changes_first => {
            mutation(form, class)
        }
        _ => {}
    }
}

fn fields(form: &Form, param: usize, name: &str, view: &Type) {
    let all: Vec<(String, String, Type)> = match view {
        Type::Record(fields) => fields
            .iter()
            .map(|(field, ty)| (field.to_string(), format!("{name}[{}]", quote(field)), ty.clone()))
            .collect(),
        Type::Object(class) if form.world.mutators(class).is_empty() => {
            let Some(maker) =
                form.world.catalog.function(class).filter(|id| !form.world.target(*id).file.is_empty())
            else {
                return;
            };
            let types = form.world.domains.get(&maker).map_or(&[][..], |domain| &domain.types);
            let params = form.world.target(maker).params.iter().zip(types);
            params
                .filter_map(|(field, ty)| {
                    Some((field.name.clone(), format!("{name}.{}", field.name), ty.clone()?))
                })
                .collect()
        }
        _ => return,
    };
    let readable = view.class().map(|class| form.fields(class));
    // An accessor that ignores the other fields is no news.
    let is_accessor = form.target.kind == Kind::Property
        || (form.target.has_receiver() && form.target.statements.len() <= 1);
    // Nor is a method that has no use for one of its object's settings.
    let catalog = form.world.catalog;
    let is_data = view.class().is_none_or(|class| {
        catalog.operator(Op::Eq, Some(class), None).is_some()
            || catalog.function(class).is_some_and(|id| catalog.targets[id].implicit)
    });
    let (d, k, new) = (form.fresh("d"), form.fresh("k"), form.fresh("new"));
    for (field, read, ty) in all.into_iter().take(MAX_FIELDS) {
        let label = format!("the {field} of {name}");
        let change = |kind: &str, verb: &str, worth: i32, text: String| {
            form.change(
                &format!("{kind} {field}"),
                param,
                view,
                format!("{verb} {label}"),
                worth,
                format!("$put({name}, {}, {text})", quote(&field)),
            )
        };
        form.cross(
            change("ignore", "changing", if is_accessor || !is_data { 20 } else { 58 }, new.clone())
                .given(&new, &ty)
                .doubt(0.1),
            &|whole| Vec::from_iter((*whole == form.returns()).then(same)),
        );
        if field == form.target.name()
            || readable.as_ref().is_some_and(|fields| !fields.iter().any(|(other, _)| *other == field))
        {
            continue;
        }
        let unless_ignored = |change: Change| change.implied_by(format!("ignore {field}:{name}"), "same");
        let numeric = Type::union(ty.alternatives().iter().filter(|ty| ty.is_number()).cloned());
        if numeric.is_number() {
            let raise = change("raise", "raising", 64, format!("{read} + {d}"))
                .given(&d, &form.amount(&numeric, true))
                .doubt(0.7);
            form.cross(unless_ignored(raise), &|ty| {
                form.orders(ty)
                    .into_iter()
                    .chain(
                        form.follows("shifted", Motion::Shift(&d), ty, "raises {it} by as much", 4)
                            .filter(|_| ty.is_number()),
                    )
                    .collect()
            });
            let has_floats = numeric.mentions(&|ty| matches!(ty, Type::Float(_)));
            let scale = change("scale", "scaling", if has_floats { 64 } else { 54 }, format!("{k} * {read}"))
                .given(&k, &form.factor(&numeric))
                .doubt(0.3);
            form.cross(unless_ignored(scale), &|ty| {
                let square = format!("{k} ** 2");
                let effects = [
                    ("scaled", &k, "scales {it} by the same factor"),
                    ("squared", &square, "scales {it} by the square of the factor"),
                ];
                effects
                    .into_iter()
                    .filter_map(|(key, factor, phrase)| {
                        form.follows(key, Motion::Scale(factor), ty, phrase, if is_accessor { -8 } else { 0 })
                    })
                    .collect()
            });
        } else if ty == Type::Bool {
            form.cross(unless_ignored(change("flag", "turning on", 60, "True".into()).doubt(0.5)), &|ty| {
                form.orders(ty)
            });
        } else if ty == Type::STR {
            form.cross(
                unless_ignored(change("case", "upper-casing", 52, format!("{read}.upper()")).doubt(0.4)),
                &|_| vec![same()],
            );
        } else if matches!(ty, Type::Seq(..)) {
            form.cross(
                unless_ignored(
                    change("reorder", "reordering", 78, format!("$shuffled({read})"))
                        .doubt(0.8)
                        .keeps_content(),
                ),
                &|_| vec![same()],
            );
        }
    }
}

/// A method that takes an object to another state, with variables for its arguments.
#[derive(Clone)]
struct Step {
    id: TargetId,
    label: String,
    args: Vec<(String, Type)>,
    mutates: bool,
    /// How its first argument relates to the target's own, in words and as a condition.
    remark: String,
    differs: Option<String>,
}

impl Step {
    fn on(&self, form: &Form, receiver: &str, args: &[String]) -> String {
        let target = form.world.target(self.id);
        let mut rest = args.iter().cloned();
        let input = target.params.iter().enumerate().map(|(place, param)| {
            if place == 0 {
                Some(receiver.to_owned())
            } else if param.optional {
                None
            } else {
                rest.next()
            }
        });
        target.spell(input.collect(), &|path| form.path(path))
    }

    /// The object after this step.
    fn taken(&self, form: &Form, receiver: &str, args: &[String]) -> String {
        if self.mutates {
            format!("after({})", self.on(form, receiver, args))
        } else {
            self.on(form, receiver, args)
        }
    }

    /// Where the step and the target both take a key, the step is tried on the same key and on another.
    fn variants(self, form: &Form) -> Vec<Step> {
        let first = form.world.target(self.id).params.get(1).filter(|param| self.mutates && !param.optional);
        let Some(key) = first
            .map(|param| &param.name)
            .filter(|key| form.params().skip(1).any(|param| form.name(param) == *key))
        else {
            return vec![self];
        };
        let mut same = Step { remark: format!(" of the same {key}"), ..self.clone() };
        same.args[0].0.clone_from(key);
        let other = Step {
            remark: format!(" of another {key}"),
            differs: Some(format!("{} != {key}", self.args[0].0)),
            ..self.clone()
        };
        vec![same, other, self]
    }

    /// A step without arguments tends to remove something, and only applies if there is something to remove.
    fn condition(&self, form: &Form, receiver: &str) -> Option<String> {
        let may_refuse = self.mutates
            && self.args.is_empty()
            && form.profiles[&self.id].domain.refuses != form.world.catalog.errors.refusals;
        self.differs
            .clone()
            .or_else(|| may_refuse.then(|| format!("$accepts({})", self.on(form, receiver, &[]))))
    }

    fn own_args(&self) -> Vec<String> {
        self.args.iter().map(|(name, _)| name.clone()).collect()
    }

    fn declare(&self, change: Change) -> Change {
        self.args.iter().fold(change, |change, (name, ty)| change.given(name, ty))
    }
}

/// The other public methods of a class that the study could call, with their required arguments.
fn methods(form: &Form, class: &str) -> Vec<Step> {
    let describe = |id: TargetId| {
        let (target, profile) = (form.world.target(id), form.profiles.get(&id)?);
        let args =
            target.params.iter().zip(&profile.domain.types).skip(1).filter(|(param, _)| !param.optional);
        let args =
            args.map(|(param, ty)| Some((form.fresh(&param.name), ty.clone()?))).collect::<Option<_>>()?;
        let usable = target.public
            && target.has_receiver()
            && profile.repeatable
            && (profile.changes_first || !profile.copies)
            && id != form.id;
        usable.then(|| Step {
            id,
            label: target.name().trim_matches('_').to_owned(),
            args,
            mutates: profile.changes_first,
            remark: String::new(),
            differs: None,
        })
    };
    form.world.catalog.members(class).into_iter().filter_map(describe).collect()
}

fn steps(form: &Form, class: &str) -> Vec<Step> {
    let leads_on = |step: &Step| {
        form.world.target(step.id).kind == Kind::Method
            && (step.mutates || form.profiles[&step.id].returns.class() == Some(class))
    };
    methods(form, class).into_iter().filter(leads_on).take(MAX_STEPS).collect()
}

/// How the target responds when its object has first taken a step.
fn after_steps(form: &Form, param: usize, name: &str, view: &Type, class: &str) {
    for step in steps(form, class).into_iter().flat_map(|step| step.variants(form)) {
        let taken = step.taken(form, name, &step.own_args());
        let change = form.change(
            &format!("step {}{}", step.label, step.remark),
            param,
            view,
            format!("{}(){}", step.label, step.remark),
            64,
            taken,
        );
        let change = step.condition(form, name).map_or(change.clone(), |condition| change.when(condition));
        form.cross(step.declare(change).doubt(if step.mutates { 0.4 } else { 0.15 }), &|ty| {
            if *ty != form.returns() {
                return vec![];
            }
            let is_same_class = ty.class() == Some(class);
            let mut all = vec![if is_same_class {
                effect("same", "{l} == {r}", "beforehand does not change {it}", -2)
            } else {
                Effect { bonus: if step.differs.is_some() { 6 } else { -12 }, ..same() }
            }];
            if form.is_quantity(ty) {
                let amounts = step
                    .args
                    .iter()
                    .filter(|(_, ty)| form.is_quantity(ty))
                    .map(|(name, _)| (name.as_str(), name.as_str()))
                    .chain([("1", "one")]);
                for (amount, spoken) in amounts {
                    all.push(effect(
                        "added",
                        format!("{{l}} == {{r}} + {amount}"),
                        format!("adds {spoken} to {{it}}"),
                        12,
                    ));
                    all.push(effect(
                        "taken",
                        format!("{{l}} == {{r}} - {amount}"),
                        format!("takes {spoken} from {{it}}"),
                        12,
                    ));
                }
            }
            let worth_order = if is_same_class {
                -22
            } else if step.mutates {
                -4
            } else {
                -14
            };
            all.extend(
                form.orders(ty).into_iter().map(|order| Effect { bonus: order.bonus + worth_order, ..order }),
            );
            all
        });
        if form.returns().class() == Some(class) && !step.mutates && param == 0 && form.target.has_receiver()
        {
            let own = step.own_args();
            let (first, second) =
                (step.on(form, &form.call(&[]), &own), form.call(&[(0, step.on(form, name, &own))]));
            let change = Change::new(
                format!("step {}:{name}", step.label),
                format!("it commutes with {}()", step.label),
                56,
            );
            form.state(step.declare(change), "commutes", format!("{second} == {first}"));
        }
    }
}

/// Dates and times move together, or one moves forward.
fn time(form: &Form, moments: &[(usize, Type, Type)]) {
    let d = form.fresh("d");
    let Some((_, _, step)) = moments.first() else { return };
    let mut seen = Vec::new();
    let firsts: Vec<_> = moments
        .iter()
        .filter(|(param, ..)| {
            !seen.contains(param) && {
                seen.push(*param);
                true
            }
        })
        .collect();
    let label = firsts.iter().map(|(param, ..)| form.name(*param)).collect::<Vec<_>>().join(" and ");
    let later = |change: Change, (param, view, _): &(usize, Type, Type)| {
        form.narrow(change.edit(*param, format!("{} + {d}", form.name(*param))), *param, view).given(&d, step)
    };
    let together = firsts
        .iter()
        .copied()
        .fold(Change::new(format!("shift:{label}"), format!("moving {label} in time"), 76), later);
    form.cross(together.doubt(0.2), &|ty| {
        [same()]
            .into_iter()
            .chain(
                ty.class()
                    .map(|_| effect("shifted", format!("{{l}} == {{r}} + {d}"), "moves {it} as far", 0)),
            )
            .collect()
    });
    for moment in firsts {
        let name = form.name(moment.0);
        let forward = later(Change::new(format!("raise:{name}"), format!("a later {name}"), 66), moment)
            .when(format!("{name} + {d} > {name}"));
        form.cross(forward.implied_by(format!("shift:{name}"), "").doubt(0.6), &|ty| {
            if *ty == Type::STR { vec![] } else { form.orders(ty) }
        });
    }
}

/// A constructor keeps what it is given.
fn construction(form: &Form, class: &str) {
    let fields = form.fields(class);
    for (param, name, view) in form.each_view().into_iter().filter(|(param, name, _)| {
        !form.target.params[*param].optional && fields.iter().any(|(field, _)| field == name)
    }) {
        let change = form
            .change("keeps", param, &view, format!("it keeps the {name} it is given"), 44, name)
            .doubt(0.3);
        form.state(change, "kept", format!("{}.{name} == {name}", form.call(&[])));
    }
}

/// Laws of a method that changes its receiver.
fn mutation(form: &Form, class: &str) {
    let (name, once) = (form.name(0), format!("after({})", form.call(&[])));
    let args: Vec<usize> = form.params().skip(1).collect();
    let own: Vec<String> = args.iter().map(|param| form.name(*param).to_owned()).collect();
    let again = |receiver: &str, edits: &[(usize, String)]| {
        format!("after({})", form.call(&[&[(0, receiver.to_owned())], edits].concat()))
    };
    form.state(
        Change::new("twice", "doing it twice is the same as once", 72).doubt(0.5),
        "same",
        format!("{} == {once}", again(&once, &[])),
    );
    form.state(
        Change::new("twice", "doing it twice restores the object", 74).doubt(0.5),
        "undone",
        format!("{} == {name}", again(&once, &[])),
    );

    let others: Vec<(usize, String)> =
        args.iter().map(|param| (*param, form.fresh(&format!("{}2", form.name(*param))))).collect();
    let with_others = |change: Change| {
        others.iter().fold(change, |change, (param, other)| change.given(other, form.ty(*param)))
    };
    if let Some((first, other)) = others.first() {
        let either_order = format!("{} == {}", again(&again(name, &others), &[]), again(&once, &others));
        let commute =
            || with_others(Change::new("commute", "two calls can be made in either order", 72)).doubt(0.3);
        form.state(commute().implied_by("merge", ""), "same", either_order.clone());
        form.state(commute().when(format!("{other} != {}", form.name(*first))), "distinct", either_order);
        form.state(
            with_others(Change::new("overwrite", "a second call overrides the first", 66)),
            "same",
            format!("{} == {once}", again(&again(name, &others), &[])),
        );
        let joinable = |(param, _): &(usize, String)| {
            form.is_quantity(form.ty(*param))
                || matches!(form.ty(*param), Type::Seq(..) | Type::Str(..) | Type::Bytes(_))
        };
        for (op, word) in [("+", "sum"), ("*", "product")].into_iter().filter(|_| others.iter().all(joinable))
        {
            let merged: Vec<_> = others
                .iter()
                .map(|(param, other)| (*param, format!("{} {op} {other}", form.name(*param))))
                .collect();
            let change = with_others(Change::new(
                "merge",
                format!("two calls equal one with the {word} of their arguments"),
                80,
            ))
            .doubt(0.5);
            form.state(change, "merged", format!("{} == {}", again(name, &merged), again(&once, &others)));
        }
    }
    for step in methods(form, class) {
        let target = form.world.target(step.id);
        let inverse = super::kinship::are_inverse(form.target, target);
        let Some(shared) = own.get(..step.args.len()) else { continue };
        if step.mutates {
            let change = Change::new("undo", format!("{}() undoes it", step.label), 88)
                .backed(inverse)
                .doubt(if inverse { 0.8 } else { 0.3 });
            form.state(change, "undone", format!("{} == {name}", step.taken(form, &once, shared)));
            if step.args.is_empty() {
                let change =
                    Change::new("commute step", format!("it can come before or after {}()", step.label), 62)
                        .when(format!("$accepts({})", step.on(form, name, &[])));
                form.state(
                    change,
                    "commutes",
                    format!(
                        "{} == {}",
                        again(&step.taken(form, name, &[]), &[]),
                        step.taken(form, &once, &[])
                    ),
                );
            }
            if let ([single], [(_, Type::Seq(..))], Some((param, other))) =
                (&own[..], &step.args[..], others.first())
            {
                let change = with_others(Change::new(
                    "bulk",
                    format!("calling it twice equals one {}()", step.label),
                    78,
                ))
                .doubt(0.5);
                form.state(
                    change,
                    "bulk",
                    format!(
                        "{} == {}",
                        step.taken(form, name, &[format!("[{single}, {other}]")]),
                        again(&once, &[(*param, other.clone())])
                    ),
                );
            }
        }
        if let Some(stored) = own.get(step.args.len()) {
            let change = Change::new("read back", format!("{}() then gives back {stored}", step.label), 82)
                .backed(inverse)
                .doubt(0.2);
            form.state(change, "read", format!("{} == {stored}", atom(&step.on(form, &once, shared))));
        }
        if target.kind == Kind::Operator(Op::Contains) {
            for (answer, phrase) in [("True", "holds"), ("False", "lacks")] {
                let change = Change::new(
                    "membership",
                    format!("afterwards the object {phrase} {}", shared.join(", ")),
                    76,
                )
                .doubt(0.5);
                form.state(change, "contains", format!("({}) == {answer}", step.on(form, &once, shared)));
            }
        }
    }
    for (field, _) in form
        .fields(class)
        .into_iter()
        .filter(|(field, ty)| form.is_quantity(ty) && form.world.catalog.member(class, field).is_none())
    {
        let amounts = args
            .iter()
            .filter(|param| form.is_quantity(form.ty(**param)))
            .map(|param| form.name(*param))
            .chain(["1"]);
        for (amount, (sign, verb, to)) in
            amounts.flat_map(|amount| [("+", "adds", "to"), ("-", "takes", "from")].map(|way| (amount, way)))
        {
            let change =
                Change::new(format!("field {field}"), format!("it {verb} {amount} {to} {field}"), 74)
                    .doubt(0.4);
            form.state(change, "added", format!("{once}.{field} == {name}.{field} {sign} {amount}"));
        }
    }
}
