//! Guesses the type of a parameter that has no hint. Probing has the last word; this only sets the order.

use std::collections::BTreeSet;

use covary_core::catalog::{Class, Container, Type};
use covary_core::names::{last_part, words};

use super::body::Use;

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

fn by_name(name: &str) -> Option<Type> {
    let all = words(name.trim_end_matches(|letter: char| letter.is_ascii_digit()));
    let last = all.last()?.as_str();
    Some(match last {
        _ if ["is", "has", "use", "allow"].contains(&all[0].as_str()) => Type::Bool,
        _ if TEXT_NAMES.contains(&last) || last.ends_with("name") => Type::STR,
        _ if WHOLE_NAMES.contains(&last) => Type::INT,
        _ if LIST_NAMES.contains(&last) => Type::list(number()),
        "words" | "lines" | "names" | "tokens" | "strings" => Type::list(Type::STR),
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
        let vector = Type::seq(Container::Array, Type::FLOAT);
        all.extend([vector.clone(), Type::seq(Container::Array, vector)]);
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
