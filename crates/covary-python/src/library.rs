//! The classes of the standard library that inputs can be made of.

use std::sync::Arc;

use covary_core::catalog::{
    Bounds, Catalog, Class, Errors, Kind, Length, Module, Param, Passing, Target, Type,
};
use covary_core::names::last_part;
use covary_core::random::Pattern;
use covary_core::value::{CONSTANT, Call, Callee, Value};

/// Methods that a law may call on these classes and on arrays. None of them has effects.
const METHODS: [&str; 26] = [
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

/// A catalog that holds the standard library's classes and nothing else.
pub fn catalog() -> Catalog {
    let errors = Errors {
        refusals: names(&["ValueError", "TypeError"]),
        deliberate: vec![],
        out_of_range: vec![],
        wrong_type: names(&["TypeError", "AttributeError"]),
        exhaustion: names(&["RecursionError"]),
        division_by_zero: names(&["ZeroDivisionError"]),
        common: names(&ERRORS),
    };
    let mut catalog = Catalog::new("python", errors);
    catalog.library_methods = METHODS.map(str::to_owned).into();
    for (module, names) in
        [("builtins", &["abs", "bool", "str", "max", "min"][..]), ("operator", &["add", "neg"])]
    {
        catalog.modules.insert(
            module.into(),
            Module { constants: names.iter().map(|name| name.to_string()).collect(), ..Module::default() },
        );
    }
    let function = |path: &&str| Value::object(CONSTANT, Call::new(Callee::Constant((*path).into()), vec![]));
    let functions: [&[&str]; 3] = [
        &["builtins.abs", "builtins.bool", "operator.neg"],
        &["builtins.bool", "builtins.str"],
        &["operator.add", "builtins.max", "builtins.min"],
    ];
    catalog.stand_ins =
        functions.map(|paths| (function_type(), Type::Choice(paths.iter().map(function).collect()))).into();
    let int = |name, min: i32, max: i32| Param::new(name, Type::Int(Bounds::new(min.into(), max.into())));
    let float = |name| Param::new(name, Type::Float(Bounds::new(-100.0, 100.0)));
    let text =
        |pattern| Param::new("value", Type::Str(Length::ANY, Pattern::new(pattern).ok().map(Arc::new)));
    let by_name = |param: Param| Param {
        passing: Passing::Keyword,
        optional: true,
        default: Some(Value::int(0)),
        ..param
    };
    let day = || vec![int("year", 1950, 2080), int("month", 1, 12), int("day", 1, 31)];
    let clock = || vec![int("hour", 0, 23), int("minute", 0, 59), int("second", 0, 59)];
    let quantity = Class { arithmetic: true, ..Class::default() };
    let moment = |fields: &[&str]| Class {
        step: Some(Type::Object("datetime.timedelta".into())),
        fields: names(fields),
        ..Class::default()
    };
    let rows = [
        (
            "decimal.Decimal",
            vec![text(r"-?(0|[1-9][0-9]{0,3})(\.[0-9]{1,2})?|[1-9][0-9]?\.[0-9]{2}")],
            Class { fields: names(&["quantize"]), ..quantity.clone() },
        ),
        (
            "fractions.Fraction",
            vec![int("numerator", -40, 120), int("denominator", 1, 16)],
            Class { fields: names(&["numerator", "denominator"]), ..quantity.clone() },
        ),
        (
            "builtins.complex",
            vec![float("real"), float("imag")],
            Class { fields: names(&["imag", "conjugate"]), ..quantity.clone() },
        ),
        ("datetime.date", day(), moment(&["year", "month", "day", "weekday", "isoweekday"])),
        (
            "datetime.datetime",
            [day(), clock()].concat(),
            Class { bases: vec!["datetime.date".into()], ..moment(&["hour", "minute", "strftime"]) },
        ),
        ("datetime.time", clock(), Class::default()),
        (
            "datetime.timedelta",
            vec![
                by_name(int("days", -800, 4000)),
                by_name(int("seconds", 0, 86_399)),
                by_name(int("microseconds", 0, 999_999)),
            ],
            Class {
                from_number: Some("seconds".into()),
                fields: names(&["days", "seconds", "total_seconds"]),
                ..quantity
            },
        ),
        ("uuid.UUID", vec![text("[0-9a-f]{32}")], Class::default()),
    ];
    for (path, params, class) in rows {
        catalog.add_class(Class { path: path.into(), open: true, ..class });
        catalog.prelude.insert(last_part(path).into(), path.into());
        let built_in =
            Target { implicit: true, loose_signature: true, open_keywords: true, ..Target::default() };
        catalog.add_target(Target {
            id: path.into(),
            path: path.into(),
            class: Some(path.into()),
            kind: Kind::Constructor,
            params,
            ..built_in
        });
    }
    catalog
}

fn names(all: &[&str]) -> Vec<String> {
    all.iter().map(|name| name.to_string()).collect()
}
