//! Guesses the type of a parameter that has no hint. Probing has the last word; this only sets the order.

use std::collections::BTreeSet;

use covary_core::catalog::{Class, Container, Module, Type};
use covary_core::names::{last_part, words};
use covary_core::value::Value;

use super::body::{Facts, Use};
use crate::library::{AWARE, PATH, is_imported};

const TEXT_METHODS: [&str; 20] = [
    "lower",
    "upper",
    "strip",
    "lstrip",
    "rstrip",
    "split",
    "splitlines",
    "startswith",
    "endswith",
    "replace",
    "encode",
    "title",
    "isdigit",
    "isalpha",
    "casefold",
    "capitalize",
    "translate",
    "find",
    "partition",
    "join",
];
const TEXT_NAMES: [&str; 17] = [
    "s",
    "text",
    "string",
    "str",
    "word",
    "name",
    "line",
    "sentence",
    "title",
    "label",
    "email",
    "url",
    "prefix",
    "suffix",
    "sep",
    "separator",
    "message",
];
const WHOLE_NAMES: [&str; 14] = [
    "n",
    "count",
    "index",
    "idx",
    "size",
    "digits",
    "ndigits",
    "precision",
    "places",
    "qty",
    "quantity",
    "year",
    "month",
    "day",
];
const LIST_NAMES: [&str; 13] = [
    "xs", "ys", "data", "items", "values", "numbers", "nums", "lst", "arr", "seq", "weights", "samples",
    "scores",
];

fn number() -> Type {
    Type::union([Type::INT, Type::FLOAT])
}

pub fn by_name(name: &str) -> Option<Type> {
    let all = words(name.trim_end_matches(|letter: char| letter.is_ascii_digit()));
    let last = all.last()?.as_str();
    Some(match last {
        _ if ["is", "has", "use", "allow"].contains(&all[0].as_str()) => Type::Bool,
        _ if TEXT_NAMES.contains(&last) || last.ends_with("name") => Type::STR,
        _ if WHOLE_NAMES.contains(&last) => Type::INT,
        _ if LIST_NAMES.contains(&last) => Type::list(number()),
        "words" | "lines" | "names" | "tokens" | "strings" => Type::list(Type::STR),
        "seed" => Type::INT,
        "points" | "polygon" | "vertices" => Type::list(Type::Tuple(vec![Type::FLOAT; 2])),
        "matrix" | "grid" | "rows" => Type::list(Type::list(number())),
        _ => return None,
    })
}

pub fn guesses<'a>(
    name: &str,
    uses: &BTreeSet<Use>,
    classes: impl Iterator<Item = (&'a Class, &'a BTreeSet<String>)>,
    library: &[Class],
) -> Vec<Type> {
    if uses.contains(&Use::Called)
        || ["func", "fn", "function", "predicate", "pred", "callback"].contains(&name)
    {
        return vec![crate::library::function_type()];
    }
    let members: Vec<&str> = uses
        .iter()
        .filter_map(|used| if let Use::Member(name) = used { Some(name.as_str()) } else { None })
        .collect();
    let has_member = |names: &[&str]| members.iter().any(|member| names.contains(member));
    let passed_to = |test: &dyn Fn(&str) -> bool| {
        uses.iter().any(|used| matches!(used, Use::PassedTo(function) if test(function)))
    };
    let passed_to_one_of = |names: &[&str]| passed_to(&|function| names.contains(&last_part(function)));
    let keys: Vec<_> = uses
        .iter()
        .filter_map(|used| {
            if let Use::Key(key) = used {
                Some((key.as_str().into(), by_name(key).unwrap_or_else(number)))
            } else {
                None
            }
        })
        .collect();
    let unpacked =
        uses.iter().find_map(|used| if let Use::Unpacked(count) = used { Some(*count) } else { None });
    let iterated = uses.contains(&Use::Iterated)
        || passed_to_one_of(&[
            "len",
            "sum",
            "fsum",
            "sorted",
            "list",
            "iter",
            "zip",
            "enumerate",
            "reversed",
            "set",
        ]);
    let last_index = uses
        .iter()
        .filter_map(|used| if let Use::Index(index) = used { usize::try_from(*index).ok() } else { None })
        .max()
        .filter(|last| (1..4).contains(last) && !iterated);
    let owns_all = |known: &BTreeSet<String>| {
        !members.is_empty() && members.iter().all(|member| known.contains(*member))
    };

    let mut all: Vec<Type> = classes
        .filter(|(class, known)| {
            owns_all(known)
                || (!class.variants.is_empty()
                    && (passed_to_one_of(&[last_part(&class.path)])
                        || words(name).last() == words(&class.path).last()))
        })
        .take(3)
        .map(|(class, _)| Type::Object(class.path.clone()))
        .collect();
    all.extend(
        library
            .iter()
            .filter(|class| has_member(&class.fields.iter().map(String::as_str).collect::<Vec<_>>()))
            .map(|class| Type::Object(class.path.clone())),
    );
    all.extend(
        (has_member(&TEXT_METHODS)
            || uses.contains(&Use::ComparedWithText)
            || passed_to(&|function| function.starts_with("re.") || function == "ord"))
        .then_some(Type::STR),
    );
    all.extend(has_member(&["decode", "hex"]).then_some(Type::BYTES));
    all.extend((!keys.is_empty()).then_some(Type::Record(keys)));
    all.extend(has_member(&["items", "keys", "values", "get"]).then(|| Type::dict(Type::STR, Type::INT)));
    all.extend(
        unpacked.or(last_index.map(|last| last + 1)).map(|count| Type::Tuple(vec![Type::FLOAT; count])),
    );
    if has_member(&["shape", "ndim", "T", "dtype", "sum", "mean", "dot", "reshape", "astype"])
        || passed_to(&|function| function.starts_with("np.") || function.starts_with("numpy."))
    {
        all.extend(arrays(false));
    }
    all.extend(
        (uses.contains(&Use::Whole) || passed_to_one_of(&["range", "bin", "hex", "chr", "divmod"]))
            .then_some(Type::INT),
    );
    all.extend(by_name(name).filter(|ty| !(*ty == Type::STR && uses.contains(&Use::Arithmetic))));
    all.extend((iterated || has_member(&["append", "sort", "extend"])).then(|| Type::list(number())));
    all.extend(uses.contains(&Use::Arithmetic).then(number));
    all
}

const FRAME_MEMBERS: [&str; 9] = [
    "groupby",
    "columns",
    "merge",
    "assign",
    "iterrows",
    "itertuples",
    "pivot_table",
    "set_index",
    "drop_duplicates",
];
const SERIES_MEMBERS: [&str; 11] = [
    "iloc",
    "loc",
    "rolling",
    "pct_change",
    "dropna",
    "fillna",
    "ewm",
    "value_counts",
    "sort_values",
    "cummax",
    "isna",
];
/// The methods whose arguments name columns.
const BY_COLUMN: [&str; 9] = [
    "groupby",
    "sort_values",
    "merge",
    "set_index",
    "drop_duplicates",
    "dropna",
    "pivot",
    "pivot_table",
    "nlargest",
];
const GRAPH_MEMBERS: [&str; 7] =
    ["nodes", "edges", "neighbors", "degree", "adj", "number_of_nodes", "successors"];
const ZONE_NAMES: [&str; 5] = ["tzinfo", "astimezone", "utcoffset", "ZoneInfo", "utc"];

fn arrays(has_second_axis: bool) -> [Type; 2] {
    let vector = Type::seq(Container::ARRAY, Type::FLOAT);
    let mut both = [vector.clone(), Type::seq(Container::ARRAY, vector)];
    both.rotate_left(usize::from(has_second_axis));
    both
}

/// Frames with the columns that a body names, as their names suggest and with all as numbers.
fn frames(facts: &Facts) -> [Type; 2] {
    let passed = facts.call_sites.iter().filter(|(function, _)| BY_COLUMN.contains(&function.as_str()));
    let passed = passed
        .flat_map(|(_, own)| own.members().unwrap_or(std::slice::from_ref(own)))
        .filter_map(Value::as_str);
    let passed: Vec<&str> = passed.collect();
    let read = facts.keys.iter().filter(|(_, is_new)| !is_new).map(|(key, _)| key.as_str());
    let names: BTreeSet<&str> = read.chain(passed.iter().copied()).collect();
    let names = if names.is_empty() { ["a", "b"].into() } else { names };
    let is_key = |name: &str| {
        facts
            .call_sites
            .iter()
            .any(|(function, own)| function == "groupby" && own.contains(|part| part.as_str() == Some(name)))
    };
    let suggested = |name: &str| match words(name).last().map(String::as_str) {
        Some("date" | "time" | "timestamp" | "at" | "ts") => Type::Object("datetime.datetime".into()),
        _ => by_name(name).filter(|ty| ty.parts().is_empty()).unwrap_or(if is_key(name) {
            Type::STR
        } else {
            Type::FLOAT
        }),
    };
    [
        Type::frame(names.iter().map(|name| ((*name).into(), suggested(name))).collect()),
        Type::frame(names.iter().map(|name| ((*name).into(), Type::FLOAT)).collect()),
    ]
}

/// The guesses that rest on a library, which come before all others.
pub fn of_libraries(name: &str, hint: &Type, facts: &Facts, module: &Module) -> Vec<Type> {
    let uses = facts.uses.get(name).into_iter().flatten();
    let has_member = |names: &[&str]| {
        uses.clone().any(|used| matches!(used, Use::Member(own) if names.contains(&own.as_str())))
    };
    let is_hinted = |container| hint.mentions(&|ty| matches!(ty, Type::Seq(own, ..) if *own == container));
    let is_named = |names: &[&str]| words(name).last().is_some_and(|word| names.contains(&word.as_str()));
    let object = |class: &str| Type::Object(class.into());
    let mut all = Vec::new();
    if is_imported("pandas", module) {
        let is_series = has_member(&SERIES_MEMBERS) || is_named(&["series"]);
        let has_keys = uses.clone().any(|used| matches!(used, Use::Key(_)));
        let is_frame = is_hinted(Container::Frame)
            || has_member(&FRAME_MEMBERS)
            || is_named(&["df", "frame"])
            || (is_series && has_keys);
        all.extend(frames(facts).into_iter().filter(|_| is_frame));
        all.extend(is_series.then(|| Type::seq(Container::Series, Type::FLOAT)));
    }
    if is_imported("networkx", module) && (has_member(&GRAPH_MEMBERS) || is_named(&["g", "graph"])) {
        all.extend(["networkx.Graph", "networkx.DiGraph"].map(object));
    }
    if is_named(&["rng", "random", "generator"]) && uses.clone().any(|used| matches!(used, Use::Member(_))) {
        all.extend(
            is_imported("numpy", module)
                .then(|| object("numpy.random.Generator"))
                .into_iter()
                .chain([object("random.Random")]),
        );
    }
    if is_imported("numpy", module) && (is_hinted(Container::ARRAY) || name == "X") {
        all.extend(arrays(
            name == "X" || (facts.has_second_axis && name != "y" && !is_named(&["weights", "labels"])),
        ));
    }
    let is_opened = |used: &Use| matches!(used, Use::PassedTo(function) if last_part(function) == "open" || function.starts_with("os."));
    all.extend(uses.clone().any(is_opened).then(|| object(PATH)));
    let is_moment = hint.mentions(&|ty| *ty == object("datetime.datetime"));
    all.extend(
        (is_moment && ZONE_NAMES.iter().any(|own| facts.mentions.contains(*own))).then(|| object(AWARE)),
    );
    all
}
