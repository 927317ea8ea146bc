//! Chooses a type for each parameter: from its hint, from recorded calls, from its default, or by trying some.

use super::prober::{Prober, Sample, share};
use crate::catalog::{Bounds, Container, Passing, Type, type_of};
use crate::domain::Domain;
use crate::generate::Stream;
use crate::law::write_type;
use crate::value::Value;

/// Combinations of types tried for one target, and inputs tried on each.
const MAX_COMBINATIONS: usize = 150;
const INPUTS_EACH: usize = 10;

fn number() -> Type {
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

/// The types that one parameter might have, likeliest first. `None` leaves it out.
fn options(
    prober: &Prober,
    param: usize,
    recorded: &[Sample],
    borrowed: &[Value],
) -> Result<Vec<Option<Type>>, String> {
    let world = prober.world;
    let spec = &prober.target.params[param];
    let usable = |ty: &Type| {
        Type::union(ty.alternatives().iter().filter(|ty| ty.is_concrete() && world.can_generate(ty)).cloned())
    };
    let fits_hint = |value: &&Value| spec.ty.admits(value, crate::catalog::Fit::Argument, world.catalog);
    let seen: Vec<&Value> =
        recorded.iter().filter_map(|sample| sample.input[param].as_ref()).filter(fits_hint).collect();
    let observed = usable(&type_of(seen.iter().copied().chain(&spec.default)));
    let declared = usable(spec.usual.as_ref().unwrap_or(&spec.ty));
    let informative = |ty: &Type| !matches!(ty, Type::Unknown | Type::None);
    let vague = spec.ty.alternatives().iter().any(|ty| ty.mentions(&|ty| *ty == Type::Unknown));

    if informative(&declared) && !(vague && informative(&observed)) {
        // Where floats are declared and integers are passed, integers belong to the domain.
        let passes_ints = observed.mentions(&|ty| *ty == Type::INT)
            && !declared.mentions(&|ty| matches!(ty, Type::Int(_) | Type::Seq(Container::Array, ..)));
        let widened = declared
            .map_leaves(&|leaf| if passes_ints && *leaf == Type::FLOAT { number() } else { leaf.clone() });
        let is_array = |ty: &Type| matches!(ty, Type::Seq(Container::Array, ..));
        if declared.alternatives().iter().all(is_array) {
            let matrix = Type::seq(Container::Array, declared.clone());
            return Ok([Some(observed).filter(is_array), Some(declared), Some(matrix)]
                .into_iter()
                .flatten()
                .map(Some)
                .collect());
        }
        let mut members = widened.alternatives().to_vec();
        members.sort_by_key(|ty| {
            std::cmp::Reverse(
                seen.iter()
                    .filter(|value| ty.admits(value, crate::catalog::Fit::Drawn, world.catalog))
                    .count(),
            )
        });
        return Ok(vec![Some(Type::union(members))]);
    }
    if informative(&observed) {
        // A few recorded integers do not show that floats are unwelcome.
        let widened = observed.map_leaves(&|leaf| {
            if *leaf == Type::INT && seen.len() < 8 && !spec.optional && !spec.guesses.contains(&Type::INT) {
                number()
            } else {
                leaf.clone()
            }
        });
        return Ok(if widened == observed {
            vec![Some(observed)]
        } else {
            vec![Some(widened), Some(observed)]
        });
    }
    let stand_ins = world
        .catalog
        .stand_ins
        .iter()
        .filter(|(foreign, _)| spec.ty.alternatives().contains(foreign) && !spec.optional);
    let stand_ins: Vec<_> = stand_ins.map(|(_, values)| Some(values.clone())).collect();
    if !stand_ins.is_empty() {
        return Ok(stand_ins);
    }
    if !vague {
        let name = |path: &str| crate::names::last_part(path).to_owned();
        let verb = if spec.ty.class().is_some() { "could not be built" } else { "cannot be generated" };
        let why = format!("`{}` takes {}, which {verb}", spec.name, write_type(&spec.ty, &name));
        return if spec.optional || spec.passing == Passing::Variadic { Ok(vec![None]) } else { Err(why) };
    }
    let own_class = prober.target.class.clone().map(Type::Object).filter(|_| prober.target.has_receiver());
    let local_classes = world
        .catalog
        .modules
        .get(&prober.target.module)
        .into_iter()
        .flat_map(|module| &module.targets)
        .map(|id| world.target(*id));
    let local_classes = local_classes
        .filter(|target| target.kind == crate::catalog::Kind::Constructor)
        .take(6)
        .map(|target| Type::Object(target.path.clone()));
    let guessed = [type_of(borrowed)].into_iter().chain(spec.guesses.iter().cloned());
    let is_operator = !matches!(prober.target.callee(), crate::value::Callee::Method(_));
    let leading: Vec<Type> = own_class.clone().filter(|_| is_operator).into_iter().chain(guessed).collect();
    let moments = world
        .catalog
        .prelude
        .values()
        .filter_map(|path| world.catalog.class(path))
        .filter(|class| class.step.is_some() || class.from_number.is_some());
    let moments = moments.map(|class| Type::Object(class.path.clone()));
    let mut all: Vec<Option<Type>> = Vec::new();
    for guess in leading.into_iter().chain(menu()).chain(own_class).chain(local_classes).chain(moments) {
        let shapes = spec.ty.alternatives().iter().filter(|ty| ty.mentions(&|ty| *ty == Type::Unknown));
        let filled = shapes
            .map(|shape| fill(shape, &guess))
            .chain(spec.default.iter().filter(|value| **value == Value::None).map(|_| Type::None));
        let ty = usable(&Type::union(filled));
        if informative(&ty) && !all.contains(&Some(ty.clone())) {
            all.push(Some(ty));
        }
    }
    if spec.optional {
        // An optional parameter is guessed at only where its use gives a clue.
        all.truncate(if spec.passing == Passing::Variadic { all.len() } else { spec.guesses.len().min(3) });
        all.push(None);
    }
    Ok(all)
}

/// `shape` with its unknown parts taken from `guess`.
fn fill(shape: &Type, guess: &Type) -> Type {
    match (shape, guess) {
        (Type::Unknown, _)
        | (Type::Dict(..), Type::Record(_))
        | (Type::Seq(Container::Tuple, ..), Type::Tuple(_)) => guess.clone(),
        (Type::Seq(container, item, len), Type::Seq(_, inner, _)) if **item == Type::Unknown => {
            Type::Seq(*container, inner.clone(), *len)
        }
        (Type::Dict(key, item, len), _) if **key == Type::Unknown => {
            Type::Dict(Type::STR.into(), fill(item, guess).into(), *len)
        }
        _ => shape.map_leaves(&|leaf| if *leaf == Type::Unknown { guess.clone() } else { leaf.clone() }),
    }
}

/// Fills in the types that `domain` does not state.
pub fn choose_types(
    prober: &mut Prober,
    domain: &mut Domain,
    recorded: &[Sample],
    borrowed: &[Vec<Value>],
) -> Result<(), String> {
    let mut all = Vec::new();
    for param in 0..domain.types.len() {
        let open = || options(prober, param, recorded, borrowed.get(param).map_or(&[], |values| values));
        all.push(if domain.stated[param] { vec![domain.types[param].clone()] } else { open()? });
    }
    let mut best = vec![0; all.len()];
    let types = |picks: &[usize]| {
        picks
            .iter()
            .zip(&all)
            .map(|(pick, options)| options.get(*pick).cloned().flatten())
            .collect::<Vec<_>>()
    };
    if all.iter().any(|options| options.len() > 1) {
        let mut tried: Vec<(Vec<usize>, f64)> = Vec::new();
        let mut score = |picks: &[usize], prober: &mut Prober| {
            if let Some((_, known)) = tried.iter().find(|(other, _)| other == picks) {
                return *known;
            }
            let found =
                if tried.len() < MAX_COMBINATIONS { try_types(prober, domain, types(picks)) } else { 0.0 };
            tried.push((picks.to_vec(), found));
            found
        };
        let mut best_score = score(&best, prober);
        // First the same type for every parameter, then one parameter at a time, then pairs.
        let alike = |ty: &Option<Type>| {
            all.iter()
                .map(|options| options.iter().position(|other| other == ty || other.is_none()).unwrap_or(0))
                .collect::<Vec<_>>()
        };
        let mut consider =
            |picks: Vec<usize>, best: &mut Vec<usize>, best_score: &mut f64, prober: &mut Prober| {
                let found = if *best_score >= GOOD_ENOUGH { 0.0 } else { score(&picks, prober) };
                if found > *best_score * 1.15 + 0.02 {
                    (*best, *best_score) = (picks, found);
                }
            };
        for ty in all.iter().max_by_key(|options| options.len()).into_iter().flatten() {
            consider(alike(ty), &mut best, &mut best_score, prober);
        }
        let singles = || {
            all.iter()
                .enumerate()
                .flat_map(|(param, options)| (0..options.len()).map(move |pick| (param, pick)))
        };
        for (param, pick) in singles() {
            let mut picks = best.clone();
            picks[param] = pick;
            consider(picks, &mut best, &mut best_score, prober);
        }
        let mut pairs: Vec<_> =
            singles().flat_map(|a| singles().map(move |b| (a, b))).filter(|(a, b)| a.0 < b.0).collect();
        pairs.sort_by_key(|(a, b)| a.1 + b.1);
        for (a, b) in pairs.into_iter().take(MAX_COMBINATIONS) {
            if best_score < POOR {
                let mut picks = best.clone();
                (picks[a.0], picks[b.0]) = (a.1, b.1);
                consider(picks, &mut best, &mut best_score, prober);
            }
        }
    }
    domain.types = types(&best);
    // An operator without hints often takes both its own class and plain numbers.
    let is_binary = matches!(prober.target.callee(), crate::value::Callee::Operator(op) if op.arity() == 2 && !op.is_comparison() && op != crate::value::Op::Index);
    if is_binary && !domain.stated[1] && prober.target.params[1].ty == Type::Unknown {
        let receiver = domain.types[0].clone();
        let accepted = [Some(number()), receiver.clone()]
            .into_iter()
            .flatten()
            .filter(|ty| try_types(prober, domain, vec![receiver.clone(), Some(ty.clone())]) > POOR);
        let all: Vec<Type> = accepted.collect();
        domain.types[1] = Some(Type::union(domain.types[1].clone().into_iter().chain(all)));
    }
    Ok(())
}

const GOOD_ENOUGH: f64 = 0.85;
const POOR: f64 = 0.3;

/// From 0 to 1: how well these types suit the target, by the calls that return and the statements they reach.
fn try_types(prober: &mut Prober, domain: &Domain, types: Vec<Option<Type>>) -> f64 {
    // Small positive numbers, since the type is in question here and the range is not.
    let gentle = types.iter().map(|ty| ty.as_ref().map(|ty| ty.bounded(Bounds::new(0.1, 9.0)))).collect();
    let samples = prober.sample(
        &Domain { types: gentle, examples: fitting(prober, domain, &types), ..domain.clone() },
        Stream::Probe,
        INPUTS_EACH,
    );
    let solid =
        |sample: &Sample| {
            sample.returned()
                && !sample.input.iter().flatten().any(|value| {
                    value.members().is_some_and(<[Value]>::is_empty) || value.as_str() == Some("")
                })
        };
    let mistyped = |sample: &Sample| matches!(&sample.outcome, crate::value::Outcome::Raised(error) if error.is_one_of(&prober.world.catalog.errors.wrong_type));
    let statements = &prober.target.statements;
    let reached = prober
        .target
        .reached(|line| samples.iter().any(|sample| !mistyped(sample) && sample.trace.lines.contains(&line)));
    let reach = if statements.is_empty() { 1.0 } else { reached as f64 / statements.len() as f64 };
    let clean = if samples.is_empty() { 0.0 } else { 1.0 - share(&samples, mistyped) };
    (0.15 + 0.85 * (share(&samples, solid) * 1.5).min(1.0)) * (0.55 + 0.45 * reach) * clean * clean
}

/// The examples of `domain` whose arguments fit `types`, without those that the types leave out.
pub fn fitting(prober: &Prober, domain: &Domain, types: &[Option<Type>]) -> Vec<crate::catalog::Input> {
    let fit = |example: &crate::catalog::Input| {
        let values = example.iter().zip(types).map(|(value, ty)| match (value, ty) {
            (Some(value), Some(ty)) => ty
                .admits(value, crate::catalog::Fit::Drawn, prober.world.catalog)
                .then(|| Some(value.clone())),
            _ => Some(None),
        });
        values.collect::<Option<Vec<_>>>()
    };
    domain.examples.iter().filter_map(fit).collect()
}
