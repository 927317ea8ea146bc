//! Laws about records, objects and their state.

use super::law_builder::{Change, Effect, LawBuilder, effect, same};
use super::motion::Motion;
use crate::catalog::name_hints::removes;
use crate::catalog::{Kind, Passing, TargetId, Type};
use crate::value::Op;
use crate::value::print::{atom, quote};

/// Fields of one record, and methods of one class, that get laws of their own.
const MAX_FIELDS: usize = 8;
const MAX_STEPS: usize = 10;

pub fn propose(builder: &LawBuilder) {
    let mut moments = Vec::new();
    for (param, name, view) in builder.each_view() {
        fields(builder, param, name, &view);
        let Type::Object(class) = &view else { continue };
        if let Some(step) = builder.world.catalog.class(class).and_then(|class| class.step.clone()) {
            moments.push((param, view.clone(), step));
        } else if !(builder.profile.changes_first && param == 0) {
            after_steps(builder, param, name, &view, class);
        }
    }
    time(builder, &moments);
    match (builder.target.kind, builder.target.class.as_deref()) {
        (Kind::Constructor, Some(class)) => construction(builder, class),
        (Kind::Method | Kind::Operator(_), Some(class)) if builder.profile.changes_first => {
            mutation(builder, class)
        }
        _ => {}
    }
}

fn fields(builder: &LawBuilder, param: usize, name: &str, view: &Type) {
    let all: Vec<(String, String, Type)> = match view {
        Type::Record(fields) => fields
            .iter()
            .filter(|(_, ty)| !ty.may_be_missing())
            .map(|(field, ty)| (field.to_string(), format!("{name}[{}]", quote(field)), ty.clone()))
            .collect(),
        Type::Object(class) if builder.world.mutators(class).is_empty() => {
            let Some(maker) =
                builder.world.catalog.function(class).filter(|id| !builder.world.target(*id).file.is_empty())
            else {
                return;
            };
            let types = builder.world.domains.get(&maker).map_or(&[][..], |domain| &domain.types);
            let params = builder.world.target(maker).params.iter().zip(types);
            params
                .filter(|(field, _)| crate::names::is_name(&field.name) && field.passing != Passing::Keywords)
                .filter_map(|(field, ty)| {
                    Some((field.name.clone(), format!("{name}.{}", field.name), ty.clone()?))
                })
                .collect()
        }
        _ => return,
    };
    let readable = view.class().map(|class| builder.fields(class));
    // An accessor that ignores the other fields is no news.
    let is_accessor = builder.target.kind == Kind::Property
        || (builder.target.has_receiver() && builder.target.statements.len() <= 1);
    // Nor is a method that has no use for one of its object's settings, unless it says which objects count as alike.
    let catalog = builder.world.catalog;
    let is_data = view
        .class()
        .is_none_or(|class| catalog.function(class).is_some_and(|id| catalog.targets[id].implicit));
    let compares = matches!(builder.target.kind, Kind::Operator(op) if op.is_comparison())
        || builder.is_named(&["compare", "cmp"]);
    let is_news = compares || (is_data && !is_accessor);
    // Such a constructor may carry one field over into another.
    let maker = view.class().and_then(|class| catalog.function(class));
    let may_normalise = maker.is_some_and(|id| catalog.targets[id].id.ends_with("__new__"));
    let d = builder.fresh("d");
    let k = builder.fresh("k");
    let new = builder.fresh("new");
    for (field, read, ty) in all.into_iter().take(MAX_FIELDS) {
        let label = format!("the {field} of {name}");
        let change = |kind: &str, verb: &str, worth: i32, text: String| {
            builder.change(
                &format!("{kind} {field}"),
                param,
                view,
                format!("{verb} {label}"),
                worth,
                format!("$put({name}, {}, {text})", quote(&field)),
            )
        };
        builder.cross(
            change("ignore", "changing", if is_news { 58 } else { 20 }, new.clone())
                .given(&new, &ty)
                .suspect_weight(0.1),
            &|whole| Vec::from_iter((*whole == builder.returns()).then(same)),
        );
        if field == builder.target.name()
            || readable.as_ref().is_some_and(|fields| !fields.iter().any(|(other, _)| *other == field))
        {
            continue;
        }
        let unless_ignored = |change: Change| change.implied_by(format!("ignore {field}:{name}"), "same");
        let numeric = Type::union(ty.alternatives().iter().filter(|ty| ty.is_number()).cloned());
        if numeric.is_number() {
            let raise = change("raise", "raising", 64, format!("{read} + {d}"))
                .given(&d, &builder.amount(&numeric, true))
                .suspect_weight(if may_normalise { 0.3 } else { 0.7 });
            builder.cross(unless_ignored(raise), &|ty| {
                builder
                    .orders(ty)
                    .into_iter()
                    .chain(
                        builder
                            .follows("shifted", Motion::Shift(&d), ty, "raises {it} by as much", 4)
                            .filter(|_| ty.is_number()),
                    )
                    .collect()
            });
            let has_floats = numeric.mentions(&|ty| matches!(ty, Type::Float(_)));
            let scale = change("scale", "scaling", if has_floats { 64 } else { 54 }, format!("{k} * {read}"))
                .given(&k, &builder.factor(&numeric))
                .suspect_weight(0.3);
            builder.cross(unless_ignored(scale), &|ty| {
                let square = format!("{k} ** 2");
                let effects = [
                    ("scaled", &k, "scales {it} by the same factor"),
                    ("squared", &square, "scales {it} by the square of the factor"),
                ];
                effects
                    .into_iter()
                    .filter_map(|(key, factor, phrase)| {
                        builder.follows(
                            key,
                            Motion::Scale(factor),
                            ty,
                            phrase,
                            if is_accessor { -8 } else { 0 },
                        )
                    })
                    .collect()
            });
        } else if ty == Type::Bool {
            builder.cross(
                unless_ignored(change("flag", "turning on", 60, "True".into()).suspect_weight(0.5)),
                &|ty| builder.orders(ty),
            );
        } else if ty == Type::STR {
            builder.cross(
                unless_ignored(
                    change("case", "upper-casing", 52, format!("{read}.upper()")).suspect_weight(0.4),
                ),
                &|_| vec![same()],
            );
        } else if matches!(ty, Type::Seq(..)) {
            builder.cross(
                unless_ignored(
                    change("reorder", "reordering", 78, format!("$shuffled({read})"))
                        .suspect_weight(0.8)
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
    fn on(&self, builder: &LawBuilder, receiver: &str, args: &[String]) -> String {
        let target = builder.world.target(self.id);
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
        target.spell(input.collect(), &|path| builder.path(path))
    }

    /// The object after this step.
    fn taken(&self, builder: &LawBuilder, receiver: &str, args: &[String]) -> String {
        if self.mutates {
            format!("after({})", self.on(builder, receiver, args))
        } else {
            self.on(builder, receiver, args)
        }
    }

    /// Where the step and the target both take a key, the step is tried on the same key and on another.
    fn variants(self, builder: &LawBuilder) -> Vec<Step> {
        let first =
            builder.world.target(self.id).params.get(1).filter(|param| self.mutates && !param.optional);
        let Some(key) = first
            .map(|param| &param.name)
            .filter(|key| builder.params().skip(1).any(|param| builder.name(param) == *key))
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
    fn condition(&self, builder: &LawBuilder, receiver: &str) -> Option<String> {
        let may_refuse = self.mutates
            && self.args.is_empty()
            && builder.profiles[&self.id].domain.refuses != builder.world.catalog.errors.refusals;
        self.differs
            .clone()
            .or_else(|| may_refuse.then(|| format!("$accepts({})", self.on(builder, receiver, &[]))))
    }

    fn own_args(&self) -> Vec<String> {
        self.args.iter().map(|(name, _)| name.clone()).collect()
    }

    fn declare(&self, change: Change) -> Change {
        self.args.iter().fold(change, |change, (name, ty)| change.given(name, ty))
    }
}

/// The other public methods of a class that the study could call, with their required arguments.
fn methods(builder: &LawBuilder, class: &str) -> Vec<Step> {
    let describe = |id: TargetId| {
        let target = builder.world.target(id);
        let profile = builder.profiles.get(&id)?;
        let args =
            target.params.iter().zip(&profile.domain.types).skip(1).filter(|(param, _)| !param.optional);
        let args =
            args.map(|(param, ty)| Some((builder.fresh(&param.name), ty.clone()?))).collect::<Option<_>>()?;
        let usable = target.public
            && target.has_receiver()
            && profile.repeatable
            && (profile.changes_first || !profile.copies)
            && id != builder.id;
        usable.then(|| Step {
            id,
            label: target.name().trim_matches('_').to_owned(),
            args,
            mutates: profile.changes_first,
            remark: String::new(),
            differs: None,
        })
    };
    builder.world.catalog.members(class).into_iter().filter_map(describe).collect()
}

fn steps(builder: &LawBuilder, class: &str) -> Vec<Step> {
    let leads_on = |step: &Step| {
        builder.world.target(step.id).kind == Kind::Method
            && (step.mutates || builder.profiles[&step.id].returns.class() == Some(class))
    };
    methods(builder, class).into_iter().filter(leads_on).take(MAX_STEPS).collect()
}

/// How the target responds when its object has first taken a step.
fn after_steps(builder: &LawBuilder, param: usize, name: &str, view: &Type, class: &str) {
    for step in steps(builder, class).into_iter().flat_map(|step| step.variants(builder)) {
        let taken = step.taken(builder, name, &step.own_args());
        let change = builder.change(
            &format!("step {}{}", step.label, step.remark),
            param,
            view,
            format!("{}(){}", step.label, step.remark),
            64,
            taken,
        );
        let change = step.condition(builder, name).map_or(change.clone(), |condition| change.when(condition));
        builder.cross(step.declare(change).suspect_weight(if step.mutates { 0.4 } else { 0.15 }), &|ty| {
            if *ty != builder.returns() {
                return vec![];
            }
            let is_same_class = ty.class() == Some(class);
            let mut all = vec![if is_same_class {
                effect("same", "{l} == {r}", "beforehand does not change {it}", -2)
            } else {
                Effect {
                    bonus: if step.differs.is_some() {
                        6
                    } else if step.mutates && builder.target.kind != Kind::Property {
                        -12
                    } else {
                        -22
                    },
                    ..same()
                }
            }];
            if builder.is_quantity(ty) {
                let amounts = step
                    .args
                    .iter()
                    .filter(|(_, ty)| builder.is_quantity(ty))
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
                builder
                    .orders(ty)
                    .into_iter()
                    .map(|order| Effect { bonus: order.bonus + worth_order, ..order }),
            );
            all
        });
    }
}

/// Dates and times move together, or one moves forward.
fn time(builder: &LawBuilder, moments: &[(usize, Type, Type)]) {
    let d = builder.fresh("d");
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
    let label = firsts.iter().map(|(param, ..)| builder.name(*param)).collect::<Vec<_>>().join(" and ");
    let later = |change: Change, (param, view, _): &(usize, Type, Type)| {
        builder
            .narrow(change.edit(*param, format!("{} + {d}", builder.name(*param))), *param, view)
            .given(&d, step)
    };
    let together = firsts
        .iter()
        .copied()
        .fold(Change::new(format!("shift:{label}"), format!("moving {label} in time"), 76), later);
    builder.cross(together.suspect_weight(0.2), &|ty| {
        [same()]
            .into_iter()
            .chain(
                ty.class()
                    .map(|_| effect("shifted", format!("{{l}} == {{r}} + {d}"), "moves {it} as far", 0)),
            )
            .collect()
    });
    for moment in firsts {
        let name = builder.name(moment.0);
        let forward = later(Change::new(format!("raise:{name}"), format!("a later {name}"), 66), moment)
            .when(format!("{name} + {d} > {name}"));
        builder.cross(forward.implied_by(format!("shift:{name}"), "").suspect_weight(0.6), &|ty| {
            if *ty == Type::STR { vec![] } else { builder.orders(ty) }
        });
    }
}

/// A constructor keeps what it is given.
fn construction(builder: &LawBuilder, class: &str) {
    let fields = builder.fields(class);
    for (param, name, view) in builder.each_view().into_iter().filter(|(param, name, _)| {
        !builder.target.params[*param].optional && fields.iter().any(|(field, _)| field == name)
    }) {
        let change = builder
            .change("keeps", param, &view, format!("it keeps the {name} it is given"), 44, name)
            .suspect_weight(0.3);
        builder.state(change, "kept", format!("{}.{name} == {name}", builder.call(&[])));
    }
}

/// Laws of a method that changes its receiver.
fn mutation(builder: &LawBuilder, class: &str) {
    let name = builder.name(0);
    let once = format!("after({})", builder.call(&[]));
    let args: Vec<usize> = builder.params().skip(1).collect();
    let own: Vec<String> = args.iter().map(|param| builder.name(*param).to_owned()).collect();
    let again = |receiver: &str, edits: &[(usize, String)]| {
        format!("after({})", builder.call(&[&[(0, receiver.to_owned())], edits].concat()))
    };
    builder.state(
        Change::new("twice", "doing it twice is the same as once", 72).implied_by("overwrite", "same"),
        "same",
        format!("{} == {once}", again(&once, &[])),
    );
    builder.state(
        Change::new("twice", "doing it twice restores the object", 74).suspect_weight(0.5),
        "undone",
        format!("{} == {name}", again(&once, &[])),
    );

    let others: Vec<(usize, String)> =
        args.iter().map(|param| (*param, builder.fresh(&format!("{}2", builder.name(*param))))).collect();
    let with_others = |change: Change| {
        others.iter().fold(change, |change, (param, other)| change.given(other, builder.ty(*param)))
    };
    if let Some((first, other)) = others.first() {
        let either_order = format!("{} == {}", again(&again(name, &others), &[]), again(&once, &others));
        let commute = || {
            with_others(Change::new("commute", "two calls can be made in either order", 72))
                .suspect_weight(0.3)
        };
        builder.state(commute().implied_by("merge", ""), "same", either_order.clone());
        builder.state(
            commute().when(format!("{other} != {}", builder.name(*first))),
            "distinct",
            either_order,
        );
        builder.state(
            with_others(Change::new("overwrite", "a second call overrides the first", 66)),
            "same",
            format!("{} == {once}", again(&again(name, &others), &[])),
        );
        let joinable = |(param, _): &(usize, String)| {
            builder.is_quantity(builder.ty(*param))
                || matches!(builder.ty(*param), Type::Seq(..) | Type::Str(..) | Type::Bytes(_))
        };
        for (op, word) in [("+", "sum"), ("*", "product")].into_iter().filter(|_| others.iter().all(joinable))
        {
            let merged: Vec<_> = others
                .iter()
                .map(|(param, other)| (*param, format!("{} {op} {other}", builder.name(*param))))
                .collect();
            let change = with_others(Change::new(
                "merge",
                format!("two calls equal one with the {word} of their arguments"),
                80,
            ))
            .suspect_weight(0.5);
            builder.state(change, "merged", format!("{} == {}", again(name, &merged), again(&once, &others)));
        }
    }
    for step in methods(builder, class) {
        let target = builder.world.target(step.id);
        let inverse = crate::catalog::name_hints::are_inverse(builder.target, target);
        let Some(shared) = own.get(..step.args.len()) else { continue };
        if step.mutates {
            let change = Change::new("undo", format!("{}() undoes it", step.label), 88)
                .backed(inverse)
                .suspect_weight(if inverse && !removes(builder.target) { 0.8 } else { 0.3 });
            builder.state(change, "undone", format!("{} == {name}", step.taken(builder, &once, shared)));
            // A queue is told from a stack by this.
            if step.args.is_empty() && !own.is_empty() && builder.profiles[&step.id].returns != Type::None {
                let change =
                    Change::new("commute step", format!("it can come before or after {}()", step.label), 62)
                        .when(format!("$accepts({})", step.on(builder, name, &[])));
                let later = again(&step.taken(builder, name, &[]), &[]);
                builder.state(change, "commutes", format!("{later} == {}", step.taken(builder, &once, &[])));
            }
            if let ([single], [(_, Type::Seq(..))], Some((param, other))) =
                (&own[..], &step.args[..], others.first())
            {
                let change = with_others(Change::new(
                    "bulk",
                    format!("calling it twice equals one {}()", step.label),
                    78,
                ))
                .suspect_weight(0.5);
                builder.state(
                    change,
                    "bulk",
                    format!(
                        "{} == {}",
                        step.taken(builder, name, &[format!("[{single}, {other}]")]),
                        again(&once, &[(*param, other.clone())])
                    ),
                );
            }
        }
        if let Some(stored) = own.get(step.args.len()) {
            let change = Change::new("read back", format!("{}() then gives back {stored}", step.label), 82)
                .backed(inverse)
                .suspect_weight(0.2);
            builder.state(change, "read", format!("{} == {stored}", atom(&step.on(builder, &once, shared))));
        }
        if target.kind == Kind::Operator(Op::Contains) {
            for (answer, phrase) in [("True", "holds"), ("False", "lacks")] {
                let change = Change::new(
                    "membership",
                    format!("afterwards the object {phrase} {}", shared.join(", ")),
                    76,
                )
                .suspect_weight(0.5);
                builder.state(
                    change,
                    "contains",
                    format!("({}) == {answer}", step.on(builder, &once, shared)),
                );
            }
        }
    }
    for (field, _) in builder
        .fields(class)
        .into_iter()
        .filter(|(field, ty)| builder.is_quantity(ty) && builder.world.catalog.member(class, field).is_none())
    {
        let amounts = args
            .iter()
            .filter(|param| builder.is_quantity(builder.ty(**param)))
            .map(|param| builder.name(*param))
            .chain(["1"]);
        for (amount, (sign, verb, to)) in
            amounts.flat_map(|amount| [("+", "adds", "to"), ("-", "takes", "from")].map(|way| (amount, way)))
        {
            let change =
                Change::new(format!("field {field}"), format!("it {verb} {amount} {to} {field}"), 74)
                    .suspect_weight(0.4);
            builder.state(change, "added", format!("{once}.{field} == {name}.{field} {sign} {amount}"));
        }
    }
}
