//! Laws between two arguments of a target, between a target and itself, and between two targets.

use super::law_builder::{Change, LawBuilder, effect, same};
use super::motion::Motion;
use crate::catalog::name_hints::{
    are_inverse, are_opposite, are_variants, calls, decodes, is_idempotent, is_symmetric,
};
use crate::catalog::{Catalog, Fit, Kind, Target, TargetId, Type};
use crate::document::Grounds;
use crate::profiling::Profile;
use crate::value::Op;
use crate::value::print::atom;

/// Other targets considered for one target, nearest in the source first.
const MAX_SIBLINGS: usize = 40;
const NEAREST: usize = 4;

pub fn propose(builder: &LawBuilder) {
    swaps(builder);
    if builder.profile.changes_first && builder.target.has_receiver() {
        return;
    }
    with_itself(builder);
    for sibling in siblings(builder) {
        round_trips(builder, &sibling);
        variants(builder, &sibling);
        counterparts(builder, &sibling);
    }
}

/// A view that two parameters share.
fn common_view(builder: &LawBuilder, a: usize, b: usize) -> Option<Type> {
    let alike = |x: &Type, y: &Type| x == y || (x.is_number() && y.is_number());
    builder.views(a).into_iter().find(|view| builder.views(b).iter().any(|other| alike(view, other)))
}

fn swaps(builder: &LawBuilder) {
    let required: Vec<usize> =
        builder.params().filter(|param| !builder.target.params[*param].optional).take(4).collect();
    let has_twin = |a: &&usize| required.iter().any(|b| *a != b && common_view(builder, **a, *b).is_some());
    let is_binary = required.iter().filter(has_twin).count() == 2;
    for (place, &a) in required.iter().enumerate() {
        for &b in &required[place + 1..] {
            let Some(view) = common_view(builder, a, b) else { continue };
            let x = builder.name(a);
            let y = builder.name(b);
            let pair = |change: Change| builder.narrow(builder.narrow(change, a, &view), b, &view);
            let swap = Change::new(
                format!("swap:{x},{y}"),
                format!("swapping {x} and {y}"),
                if is_binary { 84 } else { 64 },
            );
            builder.cross(
                pair(swap)
                    .edit(a, y)
                    .edit(b, x)
                    .promised(is_binary && is_symmetric(builder.target))
                    .suspect_weight(if is_binary { 0.8 } else { 0.4 })
                    .keeps_content(),
                &|ty| {
                    let mut all = vec![same()];
                    all.extend(builder.follows("negated", Motion::Negate, ty, "negates {it}", 0));
                    all.extend(
                        ty.is_number().then(|| effect("inverse", "{l} == 1 / {r}", "inverts {it}", -4)),
                    );
                    all
                },
            );
            if is_binary {
                algebra(builder, (a, b), &view, &pair);
            }
        }
    }
}

fn algebra(builder: &LawBuilder, (a, b): (usize, usize), view: &Type, pair: &dyn Fn(Change) -> Change) {
    let x = builder.name(a);
    let y = builder.name(b);
    let z = builder.fresh("third");
    let of =
        |first: &str, second: &str| atom(&builder.result(&[(a, first.to_owned()), (b, second.to_owned())]));
    let state = |topic: &str, name: &str, worth: i32, suspect_weight: f64, law: String| {
        let change = pair(Change::new(topic, name, worth)).suspect_weight(suspect_weight);
        let change =
            if topic == "associative" { change } else { change.needs(format!("swap:{x},{y}"), "same") };
        builder.state(if law.contains(&z) { change.given(&z, view) } else { change }, "law", law);
    };
    let own = of(x, y);
    if gives(builder, builder.profile, view) {
        state(
            "associative",
            "the grouping of three operands does not matter",
            72,
            0.3,
            format!("{} == {}", of(x, &of(y, &z)), of(&own, &z)),
        );
    }
    if builder.returns().is_number() && builder.target.kind != Kind::Operator(Op::Sub) {
        let metric = |law: String| format!("{law} and {own} >= 0");
        state(
            "triangle",
            "a detour is never shorter",
            70,
            0.3,
            metric(format!("{} <= {} + {own}", of(&z, y), of(&z, x))),
        );
        state(
            "nearest",
            &format!("nothing scores lower against {x} than {x} itself"),
            62,
            0.4,
            format!("{} <= {own}", of(x, x)),
        );
        state(
            "nearest",
            &format!("nothing scores higher against {x} than {x} itself"),
            62,
            0.4,
            format!("{} >= {own}", of(x, x)),
        );
    }
    if builder.returns() == Type::Bool {
        let exclusive = pair(Change::new(
            format!("swap:{x},{y}"),
            format!("it never holds both ways between {x} and {y}"),
            60,
        ))
        .suspect_weight(0.2);
        builder.state(exclusive, "exclusive", format!("{} <= (not {own})", of(y, x)));
    }
}

/// Whether the results seen of a target mostly fit `ty`.
pub fn gives(builder: &LawBuilder, profile: &Profile, ty: &Type) -> bool {
    let fitting = profile.outputs.iter().filter(|value| {
        ty.admits(value, Fit::Argument, builder.world.catalog)
            && (ty.alternatives().contains(&Type::Bool) || !matches!(value, crate::value::Value::Bool(_)))
    });
    *ty != Type::Unknown && fitting.count() * 2 > profile.outputs.len()
}

/// The first parameter in play, which is taken to be what the target works on.
fn subject<'a>(builder: &'a LawBuilder) -> Option<(usize, &'a str)> {
    builder.params().next().map(|param| (param, builder.name(param)))
}

pub fn gives_an_equal(builder: &LawBuilder) {
    let Some((_, name)) = subject(builder) else { return };
    let change = Change::new("against input", format!("the result equals {name}"), 80);
    builder.state(change, "same", format!("{} == {name}", atom(&builder.result(&[]))));
}

fn with_itself(builder: &LawBuilder) {
    let Some((param, name)) = subject(builder) else { return };
    let once = builder.result(&[]);
    let returns = builder.returns();
    // What a method makes of text or a number is no longer its doing.
    let leaves_its_class = param == 0 && builder.target.has_receiver() && returns.class().is_none();
    if gives(builder, builder.profile, builder.ty(param))
        && builder.target.kind != Kind::Constructor
        && !leaves_its_class
    {
        let twice = atom(&builder.result(&[(param, once.clone())]));
        // Feeding a summary or a rendering back in is rarely what the function is for.
        let natural = builder.views(param).first().is_some_and(|view| gives(builder, builder.profile, view));
        let worth = if natural { 76 } else { 36 };
        let twice_over =
            |name: String, worth| Change::new("twice", name, worth).implied_by("against input", "same");
        if returns.class().is_some() && builder.target.has_receiver() && builder.params().count() == 1 {
            gives_an_equal(builder);
        }
        // With further arguments it is a step, such as adding or removing, and is seldom meant to settle.
        let is_settling = natural && builder.params().count() == 1 && returns != Type::STR;
        let suspect_weight = if is_settling { 0.6 } else { 0.0 };
        builder.state(
            twice_over("applying it twice is the same as once".into(), worth)
                .promised(natural && is_idempotent(builder.target))
                .suspect_weight(suspect_weight),
            "same",
            format!("{twice} == {}", atom(&once)),
        );
        builder.state(
            twice_over(format!("applying it twice gives {name} back"), worth + 4)
                .with(|own| own.controls.push(builder.echo(param, "{}")))
                .suspect_weight(suspect_weight),
            "undone",
            format!("{twice} == {name}"),
        );
        let ordered = builder
            .orders(&returns)
            .into_iter()
            .filter(|order| returns.class().is_some() && !order.law.contains('$'));
        for order in ordered {
            let phrase = order.phrase.replace("{it}", name);
            let law = crate::value::print::fill(&order.law, &[("{l}", &atom(&once)), ("{r}", name)]);
            builder.state(
                Change::new("against input", format!("it {phrase}"), 76 + order.bonus).suspect_weight(0.7),
                order.key,
                law,
            );
        }
    }
    // An optional argument that stands in for a value the target would otherwise work out, or for equal weights.
    for option in (0..builder.names.len())
        .filter(|option| builder.names[*option].is_none() && builder.profile.domain.types[*option].is_some())
    {
        let option_name = &builder.target.params[option].name;
        if matches!(builder.views(param).first(), Some(Type::Seq(..))) {
            for (text, what) in [
                (format!("[1] * $len({name})"), "equal".to_owned()),
                (format!("$mean({name})"), format!("the mean of {name} as")),
            ] {
                let change = Change::new(
                    format!("explicit:{option_name}"),
                    format!("passing {what} {option_name}"),
                    68,
                )
                .edit(option, text);
                builder.cross(
                    builder.narrow(change, param, &builder.views(param)[0]).suspect_weight(0.4),
                    &|_| vec![same()],
                );
            }
        }
    }
}

pub struct Sibling<'a> {
    id: TargetId,
    pub target: &'a Target,
    pub profile: &'a Profile,
    /// Its required parameters.
    pub required: Vec<usize>,
    /// How a name for a relation refers to it.
    label: String,
}

impl Sibling<'_> {
    pub fn ty(&self, param: usize) -> &Type {
        self.profile.domain.types[param].as_ref().unwrap_or(&Type::Unknown)
    }

    /// A call on `first` and the arguments after it. Other parameters take the form's variables of their name,
    /// or required ones those in the same place.
    pub fn call(&self, builder: &LawBuilder, first: &[String]) -> Option<String> {
        let in_play: Vec<usize> = builder.params().collect();
        let by_name = |name: &str| in_play.iter().skip(1).find(|param| builder.name(**param) == name);
        let mut input = Vec::new();
        for (place, param) in self.target.params.iter().enumerate() {
            let shared = by_name(&param.name).or(in_play.get(place).filter(|_| !param.optional && place > 0));
            let text = first.get(place).cloned().or(shared.map(|param| builder.name(*param).to_owned()));
            if text.is_none() && !param.optional {
                return None;
            }
            input.push(text);
        }
        (first.len() <= input.len()).then(|| self.target.spell(input, &|path| builder.path(path)))
    }
}

/// The targets that a law might pair this one with, the likeliest first. It takes or gives objects of these `classes`.
fn neighbours(catalog: &Catalog, target: &Target, classes: &[&str]) -> Vec<TargetId> {
    let module = catalog.modules.get(&target.module);
    let mut ids: Vec<TargetId> = module
        .into_iter()
        .flat_map(|module| module.targets.clone())
        .chain(classes.iter().flat_map(|class| catalog.members(class)))
        .chain(catalog.imported(&target.module))
        .collect();
    ids.sort_by_key(|id| {
        let other = &catalog.targets[*id];
        (
            !(are_inverse(target, other) || calls(target, other)),
            other.file != target.file,
            other.line.abs_diff(target.line),
            *id,
        )
    });
    ids.dedup();
    ids
}

/// Those that are worth profiling for this target alone: the ones that names, docs or calls link it to, the members of
/// its classes, and the nearest in its file.
pub fn partners(catalog: &Catalog, id: TargetId, profile: &Profile) -> Vec<TargetId> {
    let target = &catalog.targets[id];
    let types = profile.domain.types.iter().flatten().chain([&profile.returns]);
    let classes: Vec<&str> = types.flat_map(Type::alternatives).filter_map(Type::class).collect();
    let members: Vec<TargetId> = classes.iter().flat_map(|class| catalog.members(class)).collect();
    let is_linked = |other: &Target| {
        are_inverse(target, other)
            || are_variants(target, other)
            || calls(target, other)
            || calls(other, target)
    };
    let mut ids = neighbours(catalog, target, &classes);
    ids.retain(|other| *other != id && catalog.targets[*other].public);
    let (mut linked, rest): (Vec<_>, Vec<_>) =
        ids.into_iter().partition(|other| is_linked(&catalog.targets[*other]) || members.contains(other));
    linked.extend(rest.into_iter().take(NEAREST));
    linked
}

pub fn siblings<'a>(builder: &'a LawBuilder) -> Vec<Sibling<'a>> {
    let catalog = builder.world.catalog;
    let classes: Vec<&str> = builder
        .params()
        .filter_map(|param| builder.ty(param).class())
        .chain(builder.profile.returns.class())
        .collect();
    let ids = neighbours(catalog, builder.target, &classes);
    let describe = |id: TargetId| {
        let target = &catalog.targets[id];
        let profile = builder.profiles.get(&id)?;
        let required = (0..target.params.len()).filter(|param| !target.params[*param].optional).collect();
        let label = match target.kind {
            Kind::Operator(op) | Kind::Reflected(op) => {
                format!("`{}`", op.spell(&[String::new(), String::new()]).trim().trim_end_matches("()"))
            }
            _ => format!("{}()", target.name()),
        };
        let usable = id != builder.id
            && (target.public || target.kind == Kind::Constructor)
            && profile.repeatable
            && !profile.changes_first
            && !profile.copies
            && !target.params.is_empty();
        usable.then_some(Sibling { id, target, profile, required, label })
    };
    ids.into_iter().filter_map(describe).take(MAX_SIBLINGS).collect()
}

fn pair_mark(a: TargetId, b: TargetId) -> String {
    format!("round trip of {} and {}", a.min(b), a.max(b))
}

/// Whether one does little but call the other, so that a law between them would restate the code.
fn is_alias(a: &Target, b: &Target) -> bool {
    [(a, b), (b, a)].into_iter().any(|(own, other)| own.statements.len() <= 2 && calls(own, other))
}

fn round_trips(builder: &LawBuilder, other: &Sibling) {
    let Some((param, name)) = subject(builder) else { return };
    let once = builder.result(&[]);
    let label = &other.label;
    let inverse = are_inverse(builder.target, other.target);
    let promise = |name: String, worth: i32| {
        Change::new("round trip", name, worth + if inverse { 4 } else { 0 })
            .backed(inverse)
            .suspect_weight(if inverse { 0.85 } else { 0.35 })
            .keeps_content()
            .with(|own| own.mark = Some(pair_mark(builder.id, other.id)).filter(|_| inverse))
            .with(|own| own.controls.extend((!inverse).then(|| builder.echo(param, "{}"))))
            .implied_by("against input", "same")
    };
    let required: Vec<&str> = builder
        .params()
        .filter(|param| !builder.target.params[*param].optional)
        .map(|param| builder.name(param))
        .collect();
    let is_text = |ty: &Type| ty.alternatives().iter().any(|ty| matches!(ty, Type::Str(..) | Type::Bytes(_)));
    // A decoder answers most inputs with nothing.
    let returned_by_other = |ty: &Type| {
        let mut answers = other.profile.outputs.iter().filter(|own| **own != crate::value::Value::None);
        gives(builder, other.profile, ty)
            || (decodes(builder.target, other.target)
                && answers.all(|own| ty.admits(own, Fit::Argument, builder.world.catalog)))
    };

    // The other target takes this one's result, whole or spread over its parameters.
    let spread = matches!(builder.returns(), Type::Tuple(parts) if parts.len() > 1 && (other.required.len()..=other.target.params.len()).contains(&parts.len()));
    let back = match other.target.kind {
        Kind::Function | Kind::Constructor if spread && other.required.len() > 1 => {
            Some(format!("{}(*{})", builder.path(&other.target.path), atom(&once)))
        }
        _ if gives(builder, builder.profile, other.ty(0)) => other.call(builder, std::slice::from_ref(&once)),
        _ => None,
    };
    if let Some(back) = back.as_deref().map(atom) {
        let together = matches!(&other.profile.returns, Type::Tuple(parts) if parts.len() == required.len() && parts.len() > 1);
        if together {
            builder.state(
                promise(format!("{label} undoes it"), 90),
                "undone",
                format!("{back} == ({})", required.join(", ")),
            );
        }
        for view in builder.views(param).into_iter().filter(returned_by_other).take(1) {
            builder.state(
                builder.narrow(
                    promise(format!("{label} undoes it"), 90).with(|own| {
                        own.promise = decodes(builder.target, other.target).then_some(Grounds::Inverse)
                    }),
                    param,
                    &view,
                ),
                "undone",
                format!("{back} == {name}"),
            );
            if !together && (inverse || is_text(&view) != is_text(&builder.returns())) {
                let again = atom(&builder.result(&[(param, back.clone())]));
                builder.state(
                    promise(
                        format!("going back with {label} and forward again gives the same result"),
                        if inverse { 70 } else { 58 },
                    )
                    .suspect_weight(if inverse { 0.5 } else { 0.1 }),
                    "stable",
                    format!("{again} == {}", atom(&once)),
                );
            }
        }
        if builder.returns() == Type::STR
            && other.profile.returns == Type::Bool
            && builder.target.has_receiver()
            && other.target.class == builder.target.class
        {
            builder.state(
                Change::new("valid", format!("{label} accepts the result"), 66).suspect_weight(0.6),
                "valid",
                format!("{back} == True"),
            );
        }
    }

    // The other target prepares this one's input.
    let related = inverse || calls(builder.target, other.target) || calls(other.target, builder.target);
    if related
        && other.required.len() == 1
        && !other.target.has_receiver()
        && returned_by_other(builder.ty(param))
        && let Some(prepared) = other.call(builder, &[name.to_owned()])
    {
        let change = Change::new(format!("absorb {}", other.id), format!("applying {label} first"), 66)
            .edit(param, prepared);
        builder.cross(change.suspect_weight(if inverse { 0.45 } else { 0.25 }), &|_| vec![same()]);
    }
    // A predicate agrees with the operation that it guards.
    if builder.returns() == Type::Bool
        && required.len() == 1
        && calls(builder.target, other.target)
        && let Some(attempt) = other.call(builder, &[name.to_owned()])
    {
        builder.state(
            Change::new("guards", format!("it is true just when {label} accepts {name}"), 80)
                .suspect_weight(0.9),
            "guards",
            format!("$accepts({attempt}) == {}", atom(&once)),
        );
    }
}

/// Another target of the same arguments gives the same, or a bound, or the dual.
fn variants(builder: &LawBuilder, other: &Sibling) {
    let own: Vec<usize> = builder.params().filter(|param| !builder.target.params[*param].optional).collect();
    let overlaps = |a: &Type, b: &Type| {
        a.alternatives().iter().any(|x| {
            b.alternatives().iter().any(|y| {
                std::mem::discriminant(x) == std::mem::discriminant(y) || (x.is_number() && y.is_number())
            })
        })
    };
    let same_inputs = own.len() == other.required.len()
        && own.iter().zip(&other.required).all(|(a, b)| overlaps(builder.ty(*a), other.ty(*b)));
    let comparisons = [builder.target.kind, other.target.kind]
        .map(|kind| matches!(kind, Kind::Operator(op) if op.is_comparison()));
    let ranks = comparisons[0] && other.profile.returns == Type::INT;
    if own.is_empty()
        || !same_inputs
        || !(are_variants(builder.target, other.target) || comparisons == [true, true] || ranks)
        || builder.target.kind == Kind::Constructor
        || (!comparisons[0] && is_alias(builder.target, other.target))
    {
        return;
    }
    let names: Vec<String> = own.iter().map(|param| builder.name(*param).to_owned()).collect();
    let (Some(theirs), ours, label) =
        (other.call(builder, &names).as_deref().map(atom), atom(&builder.result(&[])), &other.label)
    else {
        return;
    };
    let returns = builder.returns();
    let opposite = are_opposite(builder.target, other.target);
    let state = |name: String, worth: i32, suspect_weight: f64, effect: &'static str, law: String| {
        let change = Change::new(format!("variant {}", other.id), name, worth)
            .suspect_weight(suspect_weight)
            .backed(suspect_weight > 0.75)
            // The other target has the mirror of this law, and the first of the two saves it.
            .with(|own| {
                own.is_check = !ranks && other.id < builder.id && other.target.kind != Kind::Constructor
            });
        let first_view = |change: Change, param: &usize| {
            let view = common_view(builder, own[0], *param)
                .filter(|_| comparisons[0])
                .or(builder.views(*param).into_iter().next());
            view.map_or(change.clone(), |view| builder.narrow(change, *param, &view))
        };
        builder.state(own.iter().fold(change, first_view), effect, law);
    };
    if ranks && let Kind::Operator(op) = builder.target.kind {
        return state(
            format!("it agrees with {label}"),
            72,
            0.8,
            "same",
            format!("({}) == {ours}", op.spell(&[theirs, "0".into()])),
        );
    }
    if let (Kind::Operator(own_op), Kind::Operator(op), [a, b]) =
        (builder.target.kind, other.target.kind, &names[..])
        && comparisons == [true, true]
    {
        let paired = |pairs: &[(Op, Op)]| pairs.contains(&(own_op, op)) || pairs.contains(&(op, own_op));
        if paired(&[(Op::Lt, Op::Gt), (Op::Le, Op::Ge)]) {
            state(
                format!("it is {label} with the operands swapped"),
                80,
                1.0,
                "swapped",
                format!("({}) == {ours}", op.spell(&[b.clone(), a.clone()])),
            );
        } else if paired(&[(Op::Lt, Op::Ge), (Op::Gt, Op::Le)]) {
            state(
                format!("it is the opposite of {label}"),
                78,
                1.0,
                "opposite",
                format!("{theirs} == (not {ours})"),
            );
        }
        return;
    }
    if !overlaps(&returns, &other.profile.returns) {
        return;
    }
    state(
        format!("it agrees with {label}"),
        74,
        if calls(builder.target, other.target) || calls(other.target, builder.target) { 0.0 } else { 0.25 },
        "same",
        format!("{theirs} == {ours}"),
    );
    if returns == Type::Bool {
        state(
            format!("it is the opposite of {label}"),
            78,
            if opposite { 0.9 } else { 0.0 },
            "opposite",
            format!("{theirs} == (not {ours})"),
        );
    } else if builder.is_quantity(&returns) {
        state(format!("its square is {label}"), 76, 0.3, "squared", format!("{theirs} == {ours} ** 2"));
        state(format!("it is the square of {label}"), 76, 0.3, "squared", format!("{theirs} ** 2 == {ours}"));
        if builder.target.kind != Kind::Property {
            state(format!("it is never above {label}"), 60, 0.2, "up", format!("{theirs} >= {ours}"));
            state(format!("it is never below {label}"), 60, 0.2, "down", format!("{theirs} <= {ours}"));
        }
        let negated: Option<Vec<String>> = own
            .iter()
            .map(|param| builder.moved(Motion::Negate, builder.views(*param).first()?, builder.name(*param)))
            .collect();
        if let Some(dual) = negated.and_then(|args| other.call(builder, &args)).filter(|_| opposite) {
            state(format!("it mirrors {label}"), 78, 0.7, "dual", format!("{} == -{ours}", atom(&dual)));
        }
    }
}

/// A function of text or data, and the method that does the same on an object made from it.
fn counterparts(builder: &LawBuilder, method: &Sibling) {
    let Some((_, name)) =
        subject(builder).filter(|_| builder.target.kind == Kind::Function && method.target.has_receiver())
    else {
        return;
    };
    let is_linked = method.target.name() == builder.target.name() || calls(builder.target, method.target);
    if !is_linked || is_alias(builder.target, method.target) {
        return;
    }
    for maker in siblings(builder).iter().filter(|maker| {
        !maker.target.has_receiver()
            && maker.profile.returns.class() == method.target.class.as_deref()
            && maker.profile.returns.alternatives().len() == 1
            && maker.required.len() == 1
    }) {
        let Some(call) =
            maker.call(builder, &[name.to_owned()]).and_then(|object| method.call(builder, &[object]))
        else {
            continue;
        };
        let shown = if method.profile.returns.class().is_some() && builder.returns() == Type::STR {
            format!("$str({call})")
        } else {
            atom(&call)
        };
        let class = crate::names::last_part(method.target.class.as_deref().unwrap_or_default());
        let worth = 72 + i32::from(maker.target.class.is_some());
        builder.state(
            Change::new("counterpart", format!("it agrees with {class}.{}", method.label), worth)
                .suspect_weight(0.6),
            "same",
            format!("{shown} == {}", atom(&builder.result(&[]))),
        );
    }
}
