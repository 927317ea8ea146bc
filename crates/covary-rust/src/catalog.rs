//! Makes a catalog of the source, and of what the worker says that it can call.

use std::collections::BTreeMap;

use covary_core::adequacy::Probe;
use covary_core::catalog::{
    Bounds, Catalog, Class, Errors, Kind, Literals, Module, Param, Pledge, Target, Type,
};
use covary_core::names::last_part;
use covary_core::space::with_policy;
use covary_core::value::{Op, Value};

use crate::scan::{Function, Source, TypeItem, law_name};
use crate::shape::Shape;

/// Wide integers are drawn from within this, or twice the source's largest constant, to keep clear of overflow.
const USUAL: f64 = 100_000.0;
/// Functions that make one type from nothing of its own, and those that make one from another.
const MAX_MAKERS: usize = 4;
const MAX_LITERALS: usize = 200;
const NANOS: f64 = 999_999_999.0;
/// Until the year 2096.
const SECONDS: f64 = 4e9;

const DERIVED: [(&str, Op); 3] = [("PartialEq", Op::Eq), ("PartialOrd", Op::Lt), ("Hash", Op::Hash)];

/// By key, the shapes of a function's parameters, or why it cannot be called.
pub type Callable = BTreeMap<String, Result<Vec<Shape>, String>>;

/// A function's target has that function's place.
pub fn catalog(source: &Source, callable: &Callable, probes: &[Probe]) -> Catalog {
    let mut catalog = Catalog::new("rust", errors());
    catalog.text_is_bytes = true;
    for module in &source.modules {
        let named = module.uses.iter().filter_map(|import| Some((import.name.clone()?, import.path.clone())));
        let globs =
            module.uses.iter().filter(|import| import.name.is_none()).map(|import| import.path.clone());
        // The files that a module includes come after its own, and add to its imports.
        let entry = catalog.modules.entry(module.path.clone()).or_insert_with(|| Module {
            file: source.files[module.file].name.clone(),
            doc: module.doc.clone(),
            ..Module::default()
        });
        entry.imports.extend(named);
        entry.wildcards.extend(globs);
    }
    for own in &source.functions {
        let home = catalog.modules.get_mut(&source.modules[own.module].path);
        if let Some((name, home)) = own.local_name.clone().zip(home) {
            home.imports.insert(name, own.id.clone());
        }
    }
    source.types.iter().enumerate().for_each(|(place, own)| catalog.add_class(class(source, place, own)));
    let mut targets: Vec<Target> = source.functions.iter().map(|own| target(source, own, callable)).collect();
    for probe in probes.iter().filter(|probe| probe.outcome.is_none()) {
        probe.target.into_iter().for_each(|id| targets[id].statements.push(probe.line));
    }
    for (place, own) in source.types.iter().enumerate() {
        let literals = literals(source, own, callable);
        if literals.is_empty() && !own.is_plain() {
            makers(source, place, &targets)
                .into_iter()
                .for_each(|id| targets[id].makes = Some(own.path.as_str().into()));
        }
        targets.extend(literals);
    }
    targets.extend(times(&mut catalog));
    rule_out(&mut targets, &catalog);
    for mut target in targets {
        target.statements.sort_unstable();
        target.statements.dedup();
        catalog.add_target(with_policy(target));
    }
    catalog
}

fn errors() -> Errors {
    let names = |all: &[&str]| all.iter().map(|name| name.to_string()).collect();
    Errors {
        refusals: names(&["Err"]),
        deliberate: names(&["Err"]),
        out_of_range: names(&["Overflow"]),
        exhaustion: names(&["OutOfMemory"]),
        division_by_zero: names(&["DivisionByZero"]),
        slips: names(&["Slip", "DivisionByZero", "Overflow"]),
        aborts: names(&["Panic"]),
        common: names(&["Err", "Panic", "Overflow", "DivisionByZero", "OutOfMemory"]),
        ..Errors::default()
    }
}

fn class(source: &Source, place: usize, own: &TypeItem) -> Class {
    let fields = || own.variants.iter().flat_map(|variant| &variant.fields);
    let implemented = source.functions.iter().filter(|function| function.class == Some(place));
    let mut traits: Vec<String> =
        implemented.filter_map(|function| Some(function.owner.as_ref()?.interface.clone()?.0)).collect();
    traits.dedup();
    let declared = |variant: &crate::scan::Variant| {
        let fields = variant.fields.iter().map(|field| format!("{}: {}", field.member, field.declared));
        match (own.is_enum, fields.collect::<Vec<_>>()) {
            (true, fields) if fields.is_empty() => vec![variant.name.clone()],
            (true, fields) => vec![format!("{} {{ {} }}", variant.name, fields.join(", "))],
            (false, fields) => fields,
        }
    };
    Class {
        path: own.path.as_str().into(),
        module: source.modules[own.module].path.clone(),
        doc: own.doc.clone(),
        declared_bases: traits,
        operators: DERIVED
            .into_iter()
            .filter(|(name, _)| own.derives.iter().any(|other| other == name))
            .map(|(_, op)| op)
            .collect(),
        declared_fields: own.variants.iter().flat_map(declared).collect(),
        plain: own.is_plain(),
        variants: own
            .variants
            .iter()
            .filter(|_| own.is_plain())
            .map(|variant| law_name(&variant.name))
            .collect(),
        fields: fields()
            .filter(|field| field.is_pub && !own.is_enum)
            .map(|field| law_name(&field.member))
            .collect(),
        shows_all: own.is_enum,
        // A law can also read what is private.
        open: true,
        ..Class::default()
    }
}

fn param(name: &str, shape: &Shape, numbers: &[Value]) -> Param {
    let reach =
        numbers.iter().filter_map(Value::as_f64).map(|x| 2.0 * x.abs()).fold(USUAL, f64::max).min(1e15);
    let ty = shape.ty();
    let usual = ty.map_leaves(&|leaf| {
        if let Type::Int(_) = leaf { leaf.bounded(Bounds::new(-reach, reach)) } else { leaf.clone() }
    });
    Param { usual: Some(usual), ..Param::new(name, ty) }
}

fn target(source: &Source, own: &Function, callable: &Callable) -> Target {
    let module = &source.modules[own.module];
    let shapes = callable.get(&own.key(source));
    let known = shapes.and_then(|shapes| shapes.as_deref().ok()).unwrap_or_default();
    let literals = constants(source, own);
    let param = |(place, name): (usize, &String)| {
        let declared = &own.params[place];
        let compared = |is_length| {
            own.facts
                .compared
                .iter()
                .filter(move |each| each.0 == declared.name && each.1 == is_length)
                .map(|each| &each.2)
        };
        let foreign = || Param::new(name, Type::Foreign(declared.declared.as_str().into()));
        if let Some(closures) = &declared.closures {
            return Param::new(name, Type::Choice(closures.texts().iter().map(Value::str).collect()));
        }
        Param {
            unused: !own.facts.names.contains(&declared.name)
                && !own
                    .facts
                    .constants
                    .iter()
                    .any(|text| text.as_str().is_some_and(|text| text.contains('{'))),
            compared: compared(false).cloned().collect(),
            compared_lengths: compared(true).filter_map(|len| usize::try_from(len.as_i64()?).ok()).collect(),
            ..known.get(place).map_or_else(foreign, |shape| param(name, shape, &literals.numbers))
        }
    };
    let single = known.iter().any(Shape::is_single)
        || own.signature.contains("f32")
        || own.facts.names.contains("f32")
        || own.class.is_some_and(|class| {
            source.types[class]
                .variants
                .iter()
                .flat_map(|own| &own.fields)
                .any(|field| field.declared.contains("f32"))
        });
    let scope = own.class.map(|class| last_part(&source.types[class].path));
    let in_class = own.facts.callees.iter().filter_map(|name| Some(format!("{}.{name}", scope?)));
    Target {
        id: own.id.clone(),
        path: own.id.as_str().into(),
        module: module.path.clone(),
        class: own.class.map(|class| source.types[class].path.as_str().into()),
        file: source.files[own.file].name.clone(),
        line: own.line,
        end_line: own.end_line,
        kind: match (own.class.filter(|_| own.has_receiver), own.operator) {
            (None, _) => Kind::Function,
            (_, Some(op)) => Kind::Operator(op),
            _ => Kind::Method,
        },
        public: own.public,
        params: own.param_names().iter().enumerate().map(param).collect(),
        signature: own.signature.clone(),
        doc: own.doc.clone(),
        callees: own.facts.callees.iter().map(|name| law_name(name)).collect(),
        mentions: own.facts.names.iter().cloned().chain(in_class).collect(),
        pledge: pledge(own),
        mutates: own.mutates && own.class.is_some(),
        single,
        computes: single,
        obstacle: own.obstacle.clone().or_else(|| match shapes {
            Some(shapes) => shapes.clone().err(),
            None => Some("Covary cannot reach its module from the crate's root".into()),
        }),
        literals,
        ..Target::default()
    }
}

/// An operator panics where the built-in one would, and a trait's method may be documented with its trait.
fn pledge(own: &Function) -> Pledge {
    let is_documented = own.doc.to_lowercase().contains("panic");
    let is_arithmetic = own.operator.is_some_and(|op| !matches!(op, Op::Eq | Op::Str | Op::Repr | Op::Hash));
    let interface = own.owner.iter().flat_map(|owner| &owner.interface).map(|(name, _)| name.as_str());
    // Of several implementations of one operator, all but the first are methods.
    let is_like_one = interface.into_iter().any(|name| {
        name.ends_with("Assign")
            || ["Add", "Sub", "Mul", "Div", "Rem", "Index", "IndexMut", "Sum", "Product"].contains(&name)
    });
    match () {
        () if is_documented || is_arithmetic || is_like_one => Pledge::MayAbort,
        () if matches!(own.returned, Some((_, true))) && own.operator.is_none() => Pledge::ReturnsErrors,
        () => Pledge::Returns,
    }
}

/// Its own, and then those of the functions of its file that it calls.
fn constants(source: &Source, own: &Function) -> Literals {
    let mut near = vec![own];
    for next in 0..12 {
        let Some(&caller) = near.get(next) else { break };
        let is_new = |other: &&Function| {
            other.file == own.file
                && caller.facts.callees.contains(&other.name)
                && near.iter().all(|known| known.id != other.id)
        };
        near.extend(source.functions.iter().filter(is_new).collect::<Vec<_>>());
    }
    let all: Vec<Value> =
        near.iter().flat_map(|function| function.facts.constants.clone()).take(MAX_LITERALS).collect();
    let lengths = own
        .facts
        .compared
        .iter()
        .filter(|each| each.1)
        .filter_map(|each| usize::try_from(each.2.as_i64()?).ok());
    Literals { lengths: lengths.filter(|len| *len <= 2000).collect(), ..Literals::default() }
        .after(all.into_iter().rev())
}

/// A struct's literal is its constructor, and each variant with data is a function.
fn literals(source: &Source, own: &TypeItem, callable: &Callable) -> Vec<Target> {
    let module = &source.modules[own.module];
    let literal = |(path, variant): (String, &crate::scan::Variant)| {
        let shapes = callable.get(&path)?.as_ref().ok()?;
        let params = variant
            .fields
            .iter()
            .zip(shapes)
            .map(|(field, shape)| param(&law_name(&field.member), shape, &[]));
        Some(Target {
            path: path.as_str().into(),
            id: path,
            module: module.path.clone(),
            class: Some(own.path.as_str().into()),
            file: source.files[module.file].name.clone(),
            line: own.line,
            end_line: own.line,
            kind: if own.is_enum { Kind::Function } else { Kind::Constructor },
            makes: own.is_enum.then(|| own.path.as_str().into()),
            implicit: true,
            params: params.collect(),
            ..Target::default()
        })
    };
    own.literals().filter(|_| !own.is_plain()).filter_map(literal).collect()
}

/// The functions that return the type: a few that start afresh, the likeliest first, and a few that go on from one.
fn makers(source: &Source, class: usize, targets: &[Target]) -> Vec<usize> {
    let own = &source.types[class];
    let functions = &source.functions;
    let returns = |id: &usize| {
        functions[*id].returns == Some(class)
            && targets[*id].obstacle.is_none()
            && functions[*id].operator.is_none()
    };
    let mut all: Vec<usize> = (0..functions.len()).filter(returns).collect();
    // Where users can name the type, they cannot reach its private makers, which may skip its checks.
    all.retain(|id| own.exported.is_none() || functions[*id].public);
    all.sort_by_key(|id| {
        let function = &functions[*id];
        (
            function.class != Some(class),
            !["new", "from_str", "parse"].contains(&function.name.as_str()),
            function.params.is_empty(),
        )
    });
    let takes_one = |id: &usize| {
        targets[*id].params.iter().any(|param| param.ty.mentions(&|ty| ty.class() == Some(&own.path)))
    };
    let (onward, fresh): (Vec<usize>, Vec<usize>) = all.into_iter().partition(takes_one);
    let is_builder = |id: &usize| {
        !fresh.is_empty()
            && targets[*id].kind == Kind::Method
            && targets[*id].params.len() == 2
            && functions[*id].signature.contains("self")
            && !functions[*id].signature.contains("&self")
    };
    fresh
        .iter()
        .copied()
        .take(MAX_MAKERS)
        .chain(onward.into_iter().filter(is_builder).take(MAX_MAKERS))
        .collect()
}

fn times(catalog: &mut Catalog) -> [Target; 2] {
    catalog.library_methods = ["as_secs", "as_millis", "as_nanos", "as_secs_f64"].map(Into::into).into();
    let span = Class { arithmetic: true, from_number: Some("secs".into()), ..Class::default() };
    let moment = Class { step: Some(Type::Object("std.Duration".into())), ..Class::default() };
    [("std.Duration", span), ("std.SystemTime", moment)].map(|(path, class)| {
        catalog.add_class(Class {
            path: path.into(),
            fields: vec!["secs".into(), "nanos".into()],
            open: true,
            ..class
        });
        catalog.prelude.insert(last_part(path).into(), path.into());
        let secs = Param {
            usual: Some(Type::Int(Bounds::new(0.0, SECONDS))),
            ..Param::new("secs", Type::Int(Bounds::from(0.0)))
        };
        let nanos = Param {
            optional: true,
            default: Some(Value::int(0)),
            ..Param::new("nanos", Type::Int(Bounds::new(0.0, NANOS)))
        };
        let id = path.into();
        let class = Some(path.into());
        Target {
            id,
            path: path.into(),
            class,
            kind: Kind::Constructor,
            implicit: true,
            params: vec![secs, nanos],
            ..Target::default()
        }
    })
}

/// Gives an obstacle to each target that needs an object which nothing can make.
fn rule_out(targets: &mut [Target], catalog: &Catalog) {
    let mut known: Vec<String> =
        catalog.classes.values().filter(|class| class.plain).map(|class| class.path.to_string()).collect();
    let lacking = |target: &Target, known: &[String]| {
        let needed = target
            .params
            .iter()
            .filter_map(|param| if let Type::Object(class) = &param.ty { Some(class) } else { None });
        needed.into_iter().find(|class| !known.iter().any(|own| **own == ***class)).cloned()
    };
    loop {
        let usable =
            targets.iter().filter(|target| target.obstacle.is_none() && lacking(target, &known).is_none());
        let new: Vec<String> = usable
            .filter_map(|target| target.builds().map(|class| class.to_string()))
            .filter(|class| !known.contains(class))
            .collect();
        if new.is_empty() {
            break;
        }
        known.extend(new);
    }
    for target in targets.iter_mut().filter(|target| target.obstacle.is_none()) {
        target.obstacle = lacking(target, &known)
            .map(|class| format!("Covary knows no way to make a `{}`", last_part(&class)));
    }
}
