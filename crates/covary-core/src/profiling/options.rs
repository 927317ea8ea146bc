//! The types that one parameter might have, likeliest first. `None` leaves it out.

use super::observed::{observed, specimens, usable};
use super::prober::{Prober, Sample};
use super::profile::Obstacle;
use crate::catalog::{Class, Container, Fit, Kind, Param, Passing, Type, type_of};
use crate::law::{inputs_lines, write_type};
use crate::value::{Callee, Value};

/// The subclasses that are tried as the receiver of a method which does not work on its own class.
const MAX_HEIRS: usize = 3;

type Options = Vec<Option<Type>>;

pub fn number() -> Type {
    Type::union([Type::INT, Type::FLOAT])
}

/// What is tried for a parameter about which nothing is known.
fn menu() -> Vec<Type> {
    let point = |dimensions: usize| Type::Tuple(vec![Type::FLOAT; dimensions]);
    let matrix = Type::list(Type::list(number()));
    vec![
        number(),
        Type::INT,
        Type::STR,
        Type::list(number()),
        Type::list(Type::INT),
        Type::list(Type::STR),
        point(2),
        point(3),
        Type::BYTES,
        Type::dict(Type::STR, Type::INT),
        matrix,
        Type::list(point(2)),
        Type::seq(Container::Set, Type::INT),
    ]
}

fn is_informative(ty: &Type) -> bool {
    !matches!(ty, Type::Unknown | Type::None)
}

fn is_vague(ty: &Type) -> bool {
    ty.mentions(&|ty| *ty == Type::Unknown)
}

fn distinct(types: impl IntoIterator<Item = Type>) -> Options {
    let mut all = Options::new();
    for ty in types.into_iter().filter(is_informative).map(Some) {
        if !all.contains(&ty) {
            all.push(ty);
        }
    }
    all
}

pub fn options(
    prober: &Prober,
    param: usize,
    recorded: &[Sample],
    borrowed: &[Value],
) -> Result<Options, Obstacle> {
    let world = prober.world;
    let spec = &prober.target.params[param];
    let fits_hint = |value: &&Value| spec.ty.admits(value, Fit::Argument, world.catalog);
    let seen: Vec<&Value> =
        recorded.iter().filter_map(|sample| sample.input[param].as_ref()).filter(fits_hint).collect();
    let declared = usable(spec.usual.as_ref().unwrap_or(&spec.ty), world);
    if spec.passing == Passing::Keywords {
        return Ok(keywords(&seen, declared));
    }
    let observed = observed(&Vec::from_iter(seen.iter().copied().chain(&spec.default)), world);
    if is_informative(&declared) && declared.alternatives().iter().all(|ty| ty.is_grid() || *ty == Type::None)
    {
        return Ok(grids(spec, declared, observed));
    }
    if is_informative(&declared) && !(is_vague(&spec.ty) && is_informative(&observed)) {
        return Ok(from_hint(prober, param, declared, &observed, &seen));
    }
    if is_informative(&observed) {
        // A few recorded integers do not show that floats are unwelcome.
        let may_take_floats = seen.len() < 8
            && !spec.optional
            && !spec.guesses.contains(&Type::INT)
            && !observed.mentions(&Type::is_grid);
        let widened = observed
            .map_leaves(&|leaf| if *leaf == Type::INT && may_take_floats { number() } else { leaf.clone() });
        return Ok(distinct([widened, observed]));
    }
    let lent = Vec::from_iter(borrowed.iter().filter(fits_hint));
    let stand_ins =
        world.catalog.stand_ins.iter().filter(|(foreign, _)| spec.ty.alternatives().contains(foreign));
    let mut all = distinct(stand_ins.map(|(_, values)| values.clone()));
    if all.is_empty() && is_vague(&spec.ty) {
        all = guessed(prober, spec, &lent);
    } else if all.is_empty() {
        let is_fit = |ty: &Type| ty.class().is_some() && ty.class() != Some(crate::value::CONSTANT);
        all = distinct(Some(super::observed::observed(&lent, world)).filter(is_fit));
    }
    if spec.optional {
        all.push(None);
    }
    if all.is_empty() { Err(unmade(prober, spec)) } else { Ok(all) }
}

/// Further keywords are those that were seen, or else any that the hint allows.
fn keywords(seen: &[&Value], declared: Type) -> Options {
    let passed = specimens(seen.iter().copied().cloned().collect());
    let like = passed.iter().any(|own| own.size() > 1).then_some(Type::Like(passed));
    distinct(like.into_iter().chain([declared])).into_iter().chain([None]).collect()
}

/// A hint seldom says how many axes an array has, or what it holds.
fn grids(spec: &Param, declared: Type, observed: Type) -> Options {
    let is_open = is_vague(&spec.ty);
    let with = |change: &dyn Fn(&Type) -> Type| {
        Type::union(
            declared
                .alternatives()
                .iter()
                .map(|ty| if ty.is_grid() && is_open { change(ty) } else { ty.clone() }),
        )
    };
    let nested = |ty: &Type| match ty {
        Type::Seq(container @ Container::Array(_), ..) => Type::seq(*container, ty.clone()),
        _ => ty.clone(),
    };
    let whole =
        |ty: &Type| ty.map_leaves(&|leaf| if *leaf == Type::FLOAT { Type::INT } else { leaf.clone() });
    let first_guess = spec.guesses.iter().find(|ty| ty.is_grid());
    let is_matrix = first_guess.is_some_and(|ty| ty.parts().iter().any(|row| row.is_array()));
    let mut shapes = [declared.clone(), with(&nested)];
    shapes.rotate_left(usize::from(is_matrix));
    let others = [with(&whole), with(&|ty| nested(&nested(ty)))];
    distinct(Some(observed).filter(|ty| ty.mentions(&Type::is_grid)).into_iter().chain(shapes).chain(others))
}

fn from_hint(prober: &Prober, param: usize, declared: Type, observed: &Type, seen: &[&Value]) -> Options {
    let world = prober.world;
    let catalog = world.catalog;
    let spec = &prober.target.params[param];
    // Where floats are declared and integers are passed, integers belong to the domain.
    let passes_ints = observed.mentions(&|ty| *ty == Type::INT)
        && !declared.mentions(&|ty| matches!(ty, Type::Int(_)) || ty.is_grid());
    let widened = declared
        .map_leaves(&|leaf| if passes_ints && *leaf == Type::FLOAT { number() } else { leaf.clone() });
    let mut members = widened.alternatives().to_vec();
    members.sort_by_key(|ty| {
        std::cmp::Reverse(seen.iter().filter(|value| ty.admits(value, Fit::Drawn, catalog)).count())
    });
    // What the tests pass beyond the part of the hint that can be generated.
    let is_left_out = |value: &&&Value| {
        value.contains(|part| matches!(part, Value::Object(_))) && !widened.admits(value, Fit::Drawn, catalog)
    };
    let left_out: Vec<&Value> = seen.iter().filter(is_left_out).copied().collect();
    members.extend(Some(super::observed::observed(&left_out, world)).filter(is_informative));
    let plain = Type::union(members);

    // A kind of a library's class, such as a moment in a zone, does not mix with the others.
    let as_kind = plain.map_leaves(&|leaf| {
        leaf.class().and_then(|own| catalog.class(own)?.special.clone()).map_or(leaf.clone(), Type::Object)
    });
    let is_special = |ty: &Type| {
        matches!(ty, Type::Object(_))
            && as_kind.mentions(&|own| own == ty)
            && !plain.mentions(&|own| own == ty)
    };
    let mut all = vec![plain.clone(), as_kind.clone()];
    all.rotate_left(usize::from(spec.guesses.iter().chain([observed]).any(|ty| ty.mentions(&is_special))));
    if param == 0 && prober.target.has_receiver() {
        let inherits = |class: &str| catalog.member(class, prober.target.name()) == Some(prober.id);
        let heirs = declared.class().into_iter().flat_map(|class| catalog.descendants(class));
        let heirs =
            heirs.filter(|heir| inherits(heir)).map(Type::Object).filter(|heir| world.can_generate(heir));
        let passed = Some(observed.clone())
            .filter(|ty| ty.alternatives().iter().all(|own| own.class().is_some_and(inherits)));
        all.extend(passed.into_iter().chain(heirs.take(MAX_HEIRS)));
    }
    distinct(all)
}

fn guessed(prober: &Prober, spec: &Param, lent: &[&Value]) -> Options {
    let world = prober.world;
    let target = prober.target;
    let own_class = target.class.clone().map(Type::Object).filter(|_| target.has_receiver());
    let neighbours = world.catalog.modules.get(&target.module).into_iter().flat_map(|module| &module.targets);
    let local_classes = neighbours
        .map(|id| world.target(*id))
        .filter(|target| target.kind == Kind::Constructor && world.catalog.owns(&target.path))
        .take(6)
        .map(|target| Type::Object(target.path.clone()));
    let is_operator = !matches!(target.callee(), Callee::Method(_));
    let borrowed = Some(type_of(lent.iter().copied())).filter(|ty| usable(ty, world) == *ty);
    let leading = own_class.clone().filter(|_| is_operator).into_iter();
    let leading = leading
        .chain([borrowed.unwrap_or_else(|| observed(lent, world))])
        .chain(spec.guesses.iter().cloned());
    let module = world.catalog.modules.get(&target.module);
    let is_imported =
        |class: &Class| module.is_some_and(|own| own.imports.values().any(|path| **path == *class.path));
    let moments = world
        .catalog
        .prelude
        .values()
        .filter_map(|path| world.catalog.class(path))
        .filter(|class| class.step.is_some() || class.from_number.is_some() || is_imported(class))
        .map(|class| Type::Object(class.path.clone()));
    let filled = |guess: Type| {
        let shapes = spec.ty.alternatives().iter().filter(|ty| is_vague(ty));
        let none = spec.default.iter().filter(|value| **value == Value::None).map(|_| Type::None);
        usable(&Type::union(shapes.map(|shape| fill(shape, &guess)).chain(none)), world)
    };
    let mut all =
        distinct(leading.chain(menu()).chain(own_class).chain(local_classes).chain(moments).map(filled));
    // An optional parameter is guessed at only where its use or a neighbour gives a clue.
    if spec.optional && spec.passing != Passing::Variadic {
        all.truncate((spec.guesses.len() + usize::from(lent.iter().any(|own| **own != Value::None))).min(3));
    }
    all
}

fn unmade(prober: &Prober, spec: &Param) -> Obstacle {
    let name = |path: &str| crate::names::last_part(path).to_owned();
    let class = spec.ty.class();
    let verb = if class.is_some() { "could not be built" } else { "cannot be generated" };
    let line = format!("given = {{ {} = {{ from = \"<a function that makes one>\" }} }}", spec.name);
    Obstacle {
        fix: prober.world.catalog.has_libraries.then(|| inputs_lines(prober.id, &line, prober.world.catalog)),
        unbuilt: class.map(Into::into),
        lacks_inputs: true,
        ..Obstacle::new(format!("`{}` takes {}, which {verb}", spec.name, write_type(&spec.ty, &name)))
    }
}

/// `shape` with its unknown parts taken from `guess`.
fn fill(shape: &Type, guess: &Type) -> Type {
    match (shape, guess) {
        (Type::Unknown, _)
        | (Type::Dict(..), Type::Record(_))
        | (Type::Seq(Container::Tuple, ..), Type::Tuple(_)) => guess.clone(),
        (Type::Seq(Container::Frame, ..), Type::Seq(Container::Frame, ..)) => guess.clone(),
        (Type::Seq(Container::Frame, ..), _) => Type::Unknown,
        (Type::Seq(container, item, len), Type::Seq(_, inner, _)) if **item == Type::Unknown => {
            Type::Seq(*container, inner.clone(), *len)
        }
        (Type::Dict(key, item, len), _) if **key == Type::Unknown => {
            Type::Dict(Type::STR.into(), fill(item, guess).into(), *len)
        }
        _ => shape.map_leaves(&|leaf| if *leaf == Type::Unknown { guess.clone() } else { leaf.clone() }),
    }
}
