//! The classes of the standard library and of the data stack that inputs can be made of.

use std::sync::Arc;

use covary_core::catalog::{
    Bounds, Catalog, Class, Collection, Errors, Kind, Length, Module, Param, Passing, Target, Type,
    UsualChange,
};
use covary_core::law::{parse_type, parse_value};
use covary_core::names::last_part;
use covary_core::random::Pattern;
use covary_core::value::{Callee, Grid, Value};

pub const AWARE: &str = "AwareDatetime";
pub const PATH: &str = "pathlib.Path";
pub const DATA_LIBRARIES: [&str; 3] = ["numpy", "pandas", "networkx"];

/// Methods that a law may call on these classes and on arrays. None of them has effects.
const METHODS: [&str; 29] = [
    "astimezone",
    "timestamp",
    "utcoffset",
    "total_seconds",
    "weekday",
    "isoweekday",
    "isoformat",
    "toordinal",
    "date",
    "time",
    "replace",
    "strftime",
    "quantize",
    "normalize",
    "sqrt",
    "limit_denominator",
    "conjugate",
    "tolist",
    "sum",
    "mean",
    "min",
    "max",
    "dot",
    "transpose",
    "reshape",
    "flatten",
    "all",
    "any",
    "_replace",
];

const ERRORS: [&str; 19] = [
    "ValueError",
    "TypeError",
    "KeyError",
    "IndexError",
    "LookupError",
    "ZeroDivisionError",
    "OverflowError",
    "ArithmeticError",
    "AssertionError",
    "AttributeError",
    "RuntimeError",
    "NotImplementedError",
    "RecursionError",
    "StopIteration",
    "UnicodeError",
    "UnicodeDecodeError",
    "UnicodeEncodeError",
    "InvalidOperation",
    "Exception",
];

pub fn function_type() -> Type {
    Type::Foreign("a function".into())
}

/// What is tried for a function that has no signature: one that keeps its argument, tests, and those of other arities.
const FUNCTIONS: [&str; 5] = [
    "Literal[builtins.abs, builtins.bool, operator.neg]",
    "Literal[lambda x: x, builtins.bool, builtins.str]",
    "Literal[operator.add, builtins.max, builtins.min]",
    "Literal[lambda: 0, builtins.list]",
    "Literal[lambda *args, **kwargs: args, lambda *args, **kwargs: True]",
];
const ZONES: &str = "Literal[timezone.utc, ZoneInfo('America/New_York'), ZoneInfo('Europe/Berlin'), \
    ZoneInfo('Australia/Sydney'), ZoneInfo('Asia/Kolkata'), ZoneInfo('Europe/London')]";
/// The evening before the clocks change, or the morning after, in those of the zones that change them.
const OFFSET_CHANGES: [(&str, [i32; 4]); 10] = [
    ("America/New_York", [2024, 3, 9, 23]),
    ("America/New_York", [2024, 3, 10, 3]),
    ("America/New_York", [2024, 11, 3, 0]),
    ("America/New_York", [2024, 11, 2, 12]),
    ("Europe/Berlin", [2025, 3, 30, 0]),
    ("Europe/Berlin", [2025, 3, 29, 12]),
    ("Europe/Berlin", [2025, 10, 26, 3]),
    ("Europe/London", [2025, 10, 25, 22]),
    ("Australia/Sydney", [2025, 4, 5, 23]),
    ("Australia/Sydney", [2025, 10, 4, 18]),
];
/// Amounts of money, ties of rounding, and longer fractions.
const DECIMALS: &str = r"-?(0|[1-9][0-9]{0,3})(\.[0-9]{1,2})?|[1-9][0-9]?\.[0-9]{2}|-?(0|[1-9][0-9]{0,2})\.([0-9]{2}5|[0-9]{3,8})";

pub fn is_imported(library: &str, module: &Module) -> bool {
    module.imports.values().any(|path| path.split('.').next() == Some(library))
}

/// A catalog that holds the libraries' classes and nothing else.
pub fn catalog() -> Catalog {
    let errors = Errors {
        aborts: vec![],
        refusals: names(&["ValueError", "TypeError"]),
        deliberate: vec![],
        out_of_range: vec![],
        wrong_type: names(&["TypeError", "AttributeError"]),
        exhaustion: names(&["RecursionError"]),
        division_by_zero: names(&["ZeroDivisionError"]),
        overflow: names(&["OverflowError"]),
        internal: names(&["NameError"]),
        slips: names(&[
            "IndexError",
            "KeyError",
            "AttributeError",
            "TypeError",
            "ZeroDivisionError",
            "AssertionError",
            "StopIteration",
            "RuntimeError",
            "Slip",
        ]),
        lookup: names(&["IndexError", "KeyError", "StopIteration"]),
        common: names(&ERRORS),
    };
    let mut catalog = Catalog::new("python", errors);
    catalog.collections = vec![
        (Collection::Mapping, &["Mapping", "MutableMapping", "dict", "Dict", "OrderedDict", "UserDict"]),
        (Collection::Sequence, &["Sequence", "MutableSequence", "list", "List", "UserList"]),
        (Collection::Set, &["Set", "AbstractSet", "MutableSet", "set", "frozenset"]),
    ];
    catalog.library_methods = METHODS.map(str::to_owned).into();
    catalog.has_libraries = true;
    catalog.grids = vec![
        (Grid::Array, "numpy.array"),
        (Grid::Series, "pandas.Series"),
        (Grid::Frame, "pandas.DataFrame"),
    ];
    catalog.stand_ins = FUNCTIONS.map(|text| (function_type(), typed(text, &catalog))).into();
    add_numbers(&mut catalog);
    add_times(&mut catalog);
    add_aware_times(&mut catalog);
    add_paths(&mut catalog);
    catalog.prelude = catalog.classes.keys().map(|path| (last_part(path).into(), path.clone())).collect();
    add_data(&mut catalog);
    catalog
}

fn typed(text: &str, catalog: &Catalog) -> Type {
    parse_type(text, "", catalog).expect("the type is fixed and valid")
}

fn int(name: &str, min: i32, max: i32) -> Param {
    Param::new(name, Type::Int(Bounds::new(min.into(), max.into())))
}

fn text(pattern: &str) -> Param {
    Param::new("value", Type::Str(Length::ANY, Pattern::new(pattern).ok().map(Arc::new)))
}

fn built_in(path: &str, class: &str, kind: Kind, params: Vec<Param>) -> Target {
    Target {
        id: path.into(),
        path: path.into(),
        class: Some(class.into()),
        kind,
        params,
        implicit: true,
        loose_signature: true,
        open_keywords: true,
        ..Target::default()
    }
}

fn constructor(path: &str, params: Vec<Param>) -> Target {
    built_in(path, path, Kind::Constructor, params)
}

fn add(catalog: &mut Catalog, class: Class, constructor: Target) {
    catalog.add_class(Class { path: constructor.path.clone(), open: true, ..class });
    catalog.add_target(constructor);
}

fn add_numbers(catalog: &mut Catalog) {
    let number = |fields: &[&str], is_exact_number| Class {
        arithmetic: true,
        is_exact_number,
        fields: names(fields),
        ..Class::default()
    };
    let float = |name| Param::new(name, Type::Float(Bounds::new(-100.0, 100.0)));
    add(catalog, number(&["quantize"], true), constructor("decimal.Decimal", vec![text(DECIMALS)]));
    let parts = vec![int("numerator", -40, 120), int("denominator", 1, 16)];
    add(catalog, number(&["numerator", "denominator"], true), constructor("fractions.Fraction", parts));
    add(
        catalog,
        number(&["imag", "conjugate"], false),
        constructor("builtins.complex", vec![float("real"), float("imag")]),
    );
    add(catalog, Class::default(), constructor("uuid.UUID", vec![text("[0-9a-f]{32}")]));
}

fn moment(base: Option<&str>, fields: &[&str]) -> Class {
    Class {
        step: Some(Type::Object("datetime.timedelta".into())),
        bases: Vec::from_iter(base.map(Into::into)),
        fields: names(fields),
        ..Class::default()
    }
}

fn add_times(catalog: &mut Catalog) {
    let day = || vec![int("year", 1950, 2080), int("month", 1, 12), int("day", 1, 31)];
    let clock = || vec![int("hour", 0, 23), int("minute", 0, 59), int("second", 0, 59)];
    add(
        catalog,
        moment(None, &["year", "month", "day", "weekday", "isoweekday"]),
        constructor("datetime.date", day()),
    );
    let class = Class {
        special: Some(AWARE.into()),
        ..moment(Some("datetime.date"), &["hour", "minute", "strftime"])
    };
    add(catalog, class, constructor("datetime.datetime", [day(), clock()].concat()));
    add(catalog, Class::default(), constructor("datetime.time", clock()));
    let by_name = |param: Param| Param {
        passing: Passing::Keyword,
        optional: true,
        default: Some(Value::int(0)),
        ..param
    };
    let parts = [int("days", -800, 4000), int("seconds", 0, 86_399), int("microseconds", 0, 999_999)];
    let class = Class {
        arithmetic: true,
        from_number: Some("seconds".into()),
        fields: names(&["days", "seconds", "total_seconds"]),
        ..Class::default()
    };
    add(catalog, class, constructor("datetime.timedelta", parts.map(by_name).into()));
}

fn add_aware_times(catalog: &mut Catalog) {
    let offsets = typed("Literal[datetime.timedelta(hours=2), datetime.timedelta(hours=-5)]", catalog);
    let class = Class { fields: names(&["utc"]), ..Class::default() };
    add(catalog, class, constructor("datetime.timezone", vec![Param::new("offset", offsets)]));
    let keys = typed("Literal['Europe/Berlin', 'America/New_York', 'Asia/Kolkata']", catalog);
    add(catalog, Class::default(), constructor("zoneinfo.ZoneInfo", vec![Param::new("key", keys)]));
    catalog.prelude =
        ["datetime.timezone", "zoneinfo.ZoneInfo"].map(|path| (last_part(path).into(), path.into())).into();

    // In these years and zones, the hours that are skipped or repeated are 1 and 2.
    let hour = Param::new(
        "hour",
        Type::union([Type::Int(Bounds::new(3.0, 23.0)), Type::Choice(vec![Value::int(0)])]),
    );
    let zone = Param { passing: Passing::Keyword, ..Param::new("tzinfo", typed(ZONES, catalog)) };
    let example = |(key, parts): (&str, [i32; 4])| {
        let zone = parse_value(&format!("ZoneInfo('{key}')"), "", catalog).ok();
        parts.into_iter().chain([30, 0]).map(|part| Some(Value::int(part))).chain([zone]).collect()
    };
    let params = vec![
        int("year", 2009, 2036),
        int("month", 1, 12),
        int("day", 1, 31),
        hour,
        int("minute", 0, 59),
        Param { optional: true, default: Some(Value::int(0)), ..int("second", 0, 59) },
        zone,
    ];
    let maker = Target {
        stands_for: Some(Callee::Function("datetime.datetime".into())),
        examples: OFFSET_CHANGES.map(example).into(),
        ..constructor(AWARE, params)
    };
    let change = UsualChange {
        topic: "zone",
        phrase: "moving {} to another time zone",
        law: "{}.astimezone({zone})",
        given: vec![("zone", typed(ZONES, catalog))],
        keeps_content: true,
    };
    let class = moment(Some("datetime.datetime"), &["tzinfo", "astimezone", "utcoffset", "dst"]);
    add(catalog, Class { changes: vec![change], ..class }, maker);
}

/// A relative path lies in the worker's scratch folder.
fn add_paths(catalog: &mut Catalog) {
    let class = Class {
        fields: names(&["read_text", "read_bytes", "write_text", "suffix", "is_file", "stem"]),
        ..Class::default()
    };
    add(catalog, class, constructor(PATH, vec![text(r"[a-d]{1,3}\.(txt|csv|json)")]));
    let params = vec![Param::new("self", Type::Object(PATH.into())), Param::new("data", Type::STR)];
    catalog.add_target(Target {
        mutates: true,
        public: true,
        ..built_in("pathlib.Path.write_text", PATH, Kind::Method, params)
    });
}

fn add_data(catalog: &mut Catalog) {
    let generators = [
        ("random.Random", None),
        ("numpy.random.RandomState", None),
        ("numpy.random.Generator", Some(Callee::Function("numpy.random.default_rng".into()))),
    ];
    for (path, stands_for) in generators {
        add(
            catalog,
            Class::default(),
            Target { stands_for, ..constructor(path, vec![int("seed", 0, 9999)]) },
        );
    }
    let node = "int(min=0, max=6)";
    let edges = format!(
        "list[tuple[{node}, {node}]](min_len=1) | list[tuple[{node}, {node}, {{'weight': int(min=1, max=9)}}]](min_len=1)"
    );
    let changes = vec![
        UsualChange {
            topic: "relabel",
            phrase: "relabelling the nodes of {}",
            law: "networkx.relabel_nodes({}, $dict($zip($list({}), $shuffled($list({})))))",
            given: vec![],
            keeps_content: true,
        },
        UsualChange {
            topic: "add",
            phrase: "adding an edge to {}",
            law: "$after({}.add_edge({u}, {v}))",
            given: vec![("u", typed(node, catalog)), ("v", typed(node, catalog))],
            keeps_content: false,
        },
    ];
    for (path, base) in [("networkx.Graph", None), ("networkx.DiGraph", Some("networkx.Graph".into()))] {
        let class = Class { changes: changes.clone(), bases: Vec::from_iter(base), ..Class::default() };
        add(catalog, class, constructor(path, vec![Param::new("edges", typed(&edges, catalog))]));
    }
    catalog.library_methods.insert("add_edge".into());
    catalog
        .add_target(Target { class: None, ..built_in("networkx.relabel_nodes", "", Kind::Function, vec![]) });
}

fn names(all: &[&str]) -> Vec<String> {
    all.iter().map(|name| name.to_string()).collect()
}
