//! Narrows a domain just enough that the target accepts a fair share of it, and none of it is ruinous.

use super::observed::specimens;
use super::prober::{Prober, Sample, share};
use super::search::fitting;
use crate::catalog::{Bounds, Fit, Input, Length, Passing, Target, Type};
use crate::domain::Domain;
use crate::generate::{Role, Stream};
use crate::value::{Outcome, Value};

/// Sizes tried in turn on each number, to catch one that sets a loop's length or an allocation's size.
const LADDER: [f64; 8] = [6.0, 12.0, 20.0, 100.0, 1e3, 1e5, 1e7, 1e12];
/// Below this share of accepted inputs, narrower types are looked for.
const FAIR_SHARE: f64 = 0.2;
const MAX_CHOICES: usize = 40;
/// With more words than this, a required parameter is taken to be open text with a vocabulary.
const FEW_WORDS: usize = 8;

pub fn refine(prober: &mut Prober, domain: &mut Domain) {
    let open: Vec<usize> = (0..domain.types.len())
        .filter(|param| !domain.stated[*param] && domain.types[*param].is_some())
        .collect();
    if prober.target.builds().is_some() {
        open.iter().for_each(|param| tame_option(prober.target, domain, *param));
    }
    let bases = bases(prober, domain);
    if let Some(base) = bases.first() {
        for &param in &open {
            cap_numbers(prober, domain, param, &bases, false);
            prune_alternatives(prober, domain, param, &bases);
            find_choices(prober, domain, param, base);
        }
    }
    domain.examples = fitting(prober, domain, &domain.types);
    for _ in 0..open.len() + 1 {
        let current = quality(prober, domain, None);
        if current >= FAIR_SHARE {
            break;
        }
        let mut best: Option<(Domain, f64)> = None;
        for types in narrowings(prober, domain, &open, &bases) {
            let narrowed = Domain { examples: fitting(prober, domain, &types), types, ..domain.clone() };
            let gain = if current < 0.0 { 0.0 } else { current * 1.4 + 0.03 };
            let bar = best.as_ref().map_or(gain, |(_, best)| best * 1.25);
            let found = quality(prober, &narrowed, Some(bar));
            if found > bar {
                best = Some((narrowed, found));
            }
            // The mildest narrowing that is enough wins, since a wide domain is where faults are found.
            if best.as_ref().is_some_and(|(_, best)| *best >= 1.5 * FAIR_SHARE) {
                break;
            }
        }
        let Some((narrowed, _)) = best else { break };
        *domain = narrowed;
    }
}

/// A constructor's numeric option is a setting, and what a wild one costs shows only in later calls. So it stays
/// near its default and the values that were seen.
fn tame_option(target: &Target, domain: &mut Domain, param: usize) {
    let default =
        target.params[param].default.iter().filter(|default| matches!(default, Value::Int(_) | Value::None));
    if default.clone().next().is_some() {
        let seen: Vec<f64> = default
            .chain(domain.examples.iter().filter_map(|example| example[param].as_ref()))
            .filter_map(Value::as_f64)
            .collect();
        let reach = seen
            .iter()
            .fold(if seen.contains(&0.0) { 1000.0 } else { 8.0 }, |reach: f64, x| reach.max(2.0 * x.abs()));
        let bounds = Bounds::new(if seen.iter().all(|x| *x > 0.0) { 0.0 } else { -reach }, reach);
        domain.types[param] = domain.types[param].as_ref().map(|ty| {
            ty.map_leaves(&|leaf| if *leaf == Type::INT { leaf.bounded(bounds) } else { leaf.clone() })
        });
    }
}

/// Beside a scene or a figure, a whole number is a count or an index, or else near one of the source's constants.
/// A length or a time is positive.
pub fn keep_plausible(target: &Target, domain: &mut Domain) {
    let constants =
        target.literals.numbers.iter().filter_map(Value::as_i64).map(|n| 2.0 * n.abs().min(5000) as f64);
    let bounds = Bounds::new(-1.0, constants.fold(6.0, f64::max));
    for (param, ty) in target.params.iter().zip(&mut domain.types) {
        let is_positive = matches!(Role::of(&param.name), Role::Magnitude | Role::Stretch | Role::FrameTime);
        let Some(ty) = ty else { continue };
        *ty = ty.map_leaves(&|leaf| match leaf {
            Type::Int(_) => leaf.bounded(bounds),
            Type::Float(_) if is_positive => leaf.bounded(Bounds::from(0.001)),
            _ => leaf.clone(),
        });
    }
}

/// Bounds only the numbers with which the work is seen to grow.
pub fn bound_sizes(prober: &mut Prober, domain: &mut Domain) {
    let is_open = |param: &usize| {
        !domain.stated[*param]
            && domain.types[*param].as_ref().is_some_and(|ty| ty.mentions(&Type::is_number))
    };
    let open: Vec<usize> = (0..domain.types.len()).filter(is_open).collect();
    let bases = if open.is_empty() { vec![] } else { bases(prober, domain) };
    open.into_iter().for_each(|param| cap_numbers(prober, domain, param, &bases, true));
}

/// A few inputs on which the target returns, those that run the most code first.
fn bases(prober: &mut Prober, domain: &Domain) -> Vec<Input> {
    let [small, wide] = [Bounds::new(0.1, 6.0), Bounds::new(-100.0, 100.0)]
        .map(|bounds| Vec::from_iter(domain.types.iter().map(|ty| ty.as_ref().map(|ty| ty.bounded(bounds)))));
    let mut samples = prober.run(domain.examples.iter().take(12).cloned().collect());
    for types in [small.clone(), wide] {
        if samples.iter().filter(|sample| sample.returned()).count() < 6 {
            samples.extend(prober.sample(&Domain { types, ..domain.clone() }, Stream::Probe, 24));
        }
    }
    let is_fit = |sample: &Sample| sample.returned() && !sample.is_heavy();
    samples.retain(is_fit);
    // Where few drawn options are valid, the calls that return may be those that leave before reading them.
    let types = small.iter().zip(&prober.target.params);
    let types = Vec::from_iter(types.map(|(ty, param)| ty.clone().filter(|_| !param.optional)));
    let depth = samples.iter().map(|sample| sample.trace.lines.len()).max();
    if let Some(depth) = depth.filter(|_| types != small) {
        let plain = prober.sample(&Domain { types, examples: vec![], ..domain.clone() }, Stream::Probe, 12);
        samples.extend(plain.into_iter().filter(|own| is_fit(own) && own.trace.lines.len() > 2 * depth));
    }
    samples.sort_by_key(|sample| std::cmp::Reverse(sample.trace.lines.len()));
    let step = samples.len().div_ceil(3).max(1);
    samples.into_iter().step_by(step).map(|sample| sample.input).collect()
}

/// The share of inputs accepted, or a negative number if any is ruinous. Ruin is not searched for where the
/// share does not pass `bar`.
fn quality(prober: &mut Prober, domain: &Domain, bar: Option<f64>) -> f64 {
    let mut samples = prober.sample(domain, Stream::Probe, 64);
    // An object that could not be built is no fault of the other arguments'.
    let built: Vec<Sample> =
        samples.iter().filter(|own| !matches!(own.outcome, Outcome::Unbuildable(_))).cloned().collect();
    let accepted = share(if built.len() * 5 >= samples.len() { &built } else { &samples }, Sample::returned);
    if bar.is_none_or(|bar| accepted > bar) && !samples.iter().any(|sample| sample.outcome.is_costly()) {
        samples.extend(prober.sample(domain, Stream::Attack(u8::MAX), 40));
    }
    let heavy = share(&samples, Sample::is_heavy);
    let ruinous = samples.iter().any(|sample| sample.is_heavy() && !sample.returned());
    if ruinous || heavy > 0.2 { -heavy } else { accepted }
}

/// With `only_growth`, a call that is suddenly ruinous sets no bound: it may be a fault that a law should meet.
fn cap_numbers(prober: &mut Prober, domain: &mut Domain, param: usize, bases: &[Input], only_growth: bool) {
    let Some(ty) = domain.types[param].clone().filter(|ty| ty.mentions(&Type::is_number)) else { return };
    let pool = prober.pool(domain, Stream::Probe);
    let has_large_threshold =
        prober.target.literals.numbers.iter().any(|number| number.as_f64().is_some_and(|x| x.abs() >= 1e5));
    let mut limits = [None, None];
    for (limit, sign) in limits.iter_mut().zip([1.0, -1.0]) {
        let mut costs: Vec<u64> = Vec::new();
        for (rung, size) in LADDER.iter().enumerate() {
            let at = ty.bounded(Bounds::new(sign * size, sign * size));
            let numeric = at.alternatives().iter().filter(|member| member.mentions(&Type::is_number));
            let holds_number = |value: &Value| value.contains(|part| part.as_f64() == Some(sign * size));
            let values: Vec<Value> = numeric
                .filter_map(|member| {
                    (0..8).filter_map(|number| pool.value(member, None, number)).find(holds_number)
                })
                .collect();
            let mut cost = 0;
            let stopped = bases.iter().find_map(|base| {
                prober
                    .substitute(base, param, values.clone())
                    .into_iter()
                    .inspect(|sample| cost = cost.max(sample.trace.steps))
                    .find(Sample::is_heavy)
            });
            let Some(sample) = stopped else {
                costs.push(cost);
                continue;
            };
            let grew = sample.returned()
                || costs.last() > costs.first().map(|first| first * 3).as_ref()
                || (*size > 1e5 && !has_large_threshold);
            // The clock only notices a call that is far too slow, so then the last rung was slow too.
            let safe =
                rung.checked_sub(1).map(|safe| if sample.outcome.is_costly() && safe > 4 { 4 } else { safe });
            *limit = Some(safe.map_or(if sign > 0.0 { 3.0 } else { 0.0 }, |safe| sign * LADDER[safe]))
                .filter(|_| grew || !only_growth);
            break;
        }
    }
    let [max, min] = limits;
    domain.types[param] = Some(ty.bounded(Bounds { min: min.or(max.map(|max| -max)), max }));
}

/// Drops the members of a union that the target never accepts.
fn prune_alternatives(prober: &mut Prober, domain: &mut Domain, param: usize, bases: &[Input]) {
    let Some(Type::Union(members)) = domain.types[param].clone() else { return };
    let pool = prober.pool(domain, Stream::Probe);
    let catalog = prober.world.catalog;
    let accepted = members.iter().filter(|member| {
        let in_examples = domain
            .examples
            .iter()
            .filter_map(|example| example[param].as_ref())
            .any(|value| member.admits(value, Fit::Drawn, catalog));
        in_examples
            || bases.iter().any(|base| {
                prober
                    .substitute(base, param, (0..10).filter_map(|number| pool.value(member, None, number)))
                    .iter()
                    .any(Sample::returned)
            })
    });
    let kept = Type::union(accepted.cloned());
    if kept != Type::Unknown {
        domain.types[param] = Some(kept);
    }
}

/// Where text must be one of a few words, finds them among the examples and the source's own strings.
fn find_choices(prober: &mut Prober, domain: &mut Domain, param: usize, base: &Input) {
    let Some(ty) = domain.types[param].clone() else { return };
    let wrap = |text: Value| match ty
        .alternatives()
        .iter()
        .find(|member| **member == Type::STR || member.parts() == [&Type::STR])
    {
        Some(Type::Seq(container, ..)) => Some(container.holding([text])),
        found => found.filter(|member| **member == Type::STR).map(|_| text),
    };
    let accepted = |prober: &mut Prober, texts: Vec<Value>| -> Vec<Value> {
        let samples = prober.substitute(base, param, texts.iter().cloned().filter_map(wrap));
        texts.into_iter().zip(samples).filter(|(_, sample)| sample.returned()).map(|(text, _)| text).collect()
    };
    let arbitrary = ["a", "word", "Two words", "7", "x_1", "qz"].map(Value::str).to_vec();
    if wrap(Value::None).is_none() || accepted(prober, arbitrary).len() > 1 {
        return;
    }
    let spec = &prober.target.params[param];
    let mut known: Vec<Value> = Vec::new();
    let mut note = |value: &Value| {
        known.extend(Some(value.clone()).filter(|value| value.as_str().is_some() && !known.contains(value)))
    };
    spec.default
        .iter()
        .chain(domain.examples.iter().filter_map(|example| example[param].as_ref()))
        .for_each(|value| value.walk(&mut note));
    prober.target.literals.texts.iter().take(120).for_each(|text| note(&Value::Str(text.clone())));
    let words = accepted(prober, known);
    let pool = prober.pool(domain, Stream::Probe);
    let varied = words
        .iter()
        .cycle()
        .take(30)
        .enumerate()
        .filter_map(|(number, word)| pool.value(&Type::STR, Some(word), number));
    let is_new = |text: &Value| {
        !words.iter().any(|word| {
            word.as_str().zip(text.as_str()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b.trim()))
        })
    };
    let sampled = (100..160).filter_map(|number| pool.value(&Type::STR, None, number));
    let has_structure = accepted(prober, varied.chain(sampled).filter(is_new).collect()).len() > 3;
    if has_structure && !spec.optional {
        let found = words
            .into_iter()
            .filter_map(wrap)
            .take(6)
            .map(|value| [&base[..param], &[Some(value)], &base[param + 1..]].concat());
        domain
            .examples
            .extend(found.filter(|example| !domain.examples.contains(example)).collect::<Vec<_>>());
    } else if !words.is_empty() {
        let is_open = words.len() > FEW_WORDS && !spec.optional;
        let choice = Type::union(
            [Type::Choice(words.into_iter().take(MAX_CHOICES).collect())]
                .into_iter()
                .chain(is_open.then_some(Type::STR)),
        );
        domain.types[param] =
            Some(ty.map_leaves(&|leaf| if *leaf == Type::STR { choice.clone() } else { leaf.clone() }));
    }
}

/// Gives a parameter a narrower type, or none to leave it out.
type Narrowing<'a> = Box<dyn Fn(usize, &Type) -> Option<Type> + 'a>;

/// Narrower sets of types, mildest first.
fn narrowings(prober: &Prober, domain: &Domain, open: &[usize], bases: &[Input]) -> Vec<Vec<Option<Type>>> {
    let ranges = [
        Bounds::from(0.0),
        Bounds::from(0.001),
        Bounds::new(-100.0, 100.0),
        Bounds::new(0.0, 100.0),
        Bounds::new(1.0, 12.0),
        Bounds::new(0.0, 4.0),
    ];
    let lengths = [
        Length::from(1),
        Length::from(2),
        Length::new(0, 6),
        Length::new(1, 1),
        Length::new(2, 2),
        Length::new(3, 3),
        Length::new(4, 4),
    ];
    let with_length = |ty: &Type, len: Length| {
        Type::union(ty.alternatives().iter().cloned().map(|mut member| {
            member.length_mut().into_iter().for_each(|own| *own = Length { name: own.name, ..len });
            member
        }))
    };
    let mut changes: Vec<Narrowing> = Vec::new();
    changes.extend(ranges.map(|bounds| Box::new(move |_, ty: &Type| Some(ty.bounded(bounds))) as Box<_>));
    changes.push(Box::new(|_, ty| {
        Some(if ty.mentions(&|ty| matches!(ty, Type::Float(_))) {
            ty.floats().bounded(Bounds::new(0.0, 1.0))
        } else {
            ty.clone()
        })
    }));
    changes.extend(lengths.map(|len| Box::new(move |_, ty: &Type| Some(with_length(ty, len))) as Box<_>));
    changes.push(Box::new(|_, ty| ty.alternatives().first().cloned()));
    changes.push(Box::new(|param, ty| {
        Some(ty.clone()).filter(|_| {
            !prober.target.params[param].optional || prober.target.params[param].passing == Passing::Variadic
        })
    }));

    // An object can only be narrowed to some that are known to work.
    changes.push(Box::new(|param, ty| {
        let known = domain
            .examples
            .iter()
            .chain(bases)
            .filter_map(|input| input[param].clone())
            .filter(|value| matches!(value, Value::Object(_)));
        let known = specimens(known.collect());
        Some(if known.is_empty() || param > 0 || !prober.target.has_receiver() {
            ty.clone()
        } else {
            if prober.world.catalog.has_libraries { Type::Like(known) } else { Type::Choice(known) }
        })
    }));

    let groups: Vec<_> =
        open.iter().map(|param| vec![*param]).chain((open.len() > 1).then(|| open.to_vec())).collect();
    let mut all = Vec::new();
    for (group, change) in
        changes.iter().flat_map(|change| groups.iter().map(move |group| (group.clone(), change)))
    {
        let mut types = domain.types.clone();
        group
            .into_iter()
            .for_each(|param| types[param] = types[param].as_ref().and_then(|ty| change(param, ty)));
        if types != domain.types && !all.contains(&types) {
            all.push(types);
        }
    }
    all
}
