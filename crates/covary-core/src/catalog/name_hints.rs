//! Evidence from names, docs and call sites that two targets belong together. Matching types are no evidence.

use crate::catalog::{Kind, Target};
use crate::names::words;
use crate::value::Op;

const INVERSE_WORDS: [(&str, &str); 26] = [
    ("encode", "decode"),
    ("encrypt", "decrypt"),
    ("dump", "load"),
    ("dumps", "loads"),
    ("format", "parse"),
    ("to", "from"),
    ("write", "read"),
    ("split", "join"),
    ("push", "pop"),
    ("add", "remove"),
    ("add", "sub"),
    ("add", "subtract"),
    ("add", "discard"),
    ("insert", "delete"),
    ("insert", "remove"),
    ("set", "get"),
    ("put", "get"),
    ("enqueue", "dequeue"),
    ("deposit", "withdraw"),
    ("increment", "decrement"),
    ("plural", "singular"),
    ("import", "export"),
    ("mul", "truediv"),
    ("forward", "backward"),
    ("str", "parse"),
    ("inflate", "deflate"),
];

const OPPOSITE_WORDS: [(&str, &str); 7] = [
    ("min", "max"),
    ("low", "high"),
    ("floor", "ceil"),
    ("even", "odd"),
    ("first", "last"),
    ("left", "right"),
    ("lower", "upper"),
];

/// Words too common to show that two names are related.
const FILLER: [&str; 12] =
    ["get", "set", "is", "to", "from", "of", "make", "create", "calc", "compute", "calculate", "has"];

fn differ_by(a: &Target, b: &Target, pairs: &[(&str, &str)]) -> bool {
    let a = words(a.name());
    let b = words(b.name());
    let is = |word: &str, stem: &str| {
        word == stem || (stem.len() > 4 && (word.starts_with(stem) || word.ends_with(stem)))
    };
    let paired =
        |x: &String, y: &String| pairs.iter().any(|(p, q)| (is(x, p) && is(y, q)) || (is(x, q) && is(y, p)));
    let only_a: Vec<_> = a.iter().filter(|word| !b.contains(word)).collect();
    let only_b: Vec<_> = b.iter().filter(|word| !a.contains(word)).collect();
    only_a.len().min(only_b.len()) == 1 && only_a.iter().any(|x| only_b.iter().any(|y| paired(x, y)))
}

/// Whether names or docs say that one undoes the other.
pub fn are_inverse(a: &Target, b: &Target) -> bool {
    let prefixed = |x: &Target, y: &Target| {
        ["un", "de", "inv_", "inverse_", "un_"]
            .iter()
            .any(|prefix| x.name().strip_prefix(prefix) == Some(y.name()))
    };
    let ends = |target: &Target| {
        target
            .name()
            .split_once("_to_")
            .or(target.name().split_once('2'))
            .map(|(from, to)| (from.to_owned(), to.to_owned()))
    };
    let mirrored = ends(a).zip(ends(b)).is_some_and(|(x, y)| x.0 == y.1 && x.1 == y.0);
    let documented = |x: &Target, y: &Target| {
        let doc = x.doc.to_lowercase();
        ["inverse of", "reverse of", "opposite of"]
            .iter()
            .filter_map(|phrase| doc.split_once(phrase))
            .any(|(_, rest)| rest.chars().take(60).collect::<String>().contains(&y.name().to_lowercase()))
    };
    mirrored
        || reads_back(a, b)
        || reads_back(b, a)
        || differ_by(a, b, &INVERSE_WORDS)
        || prefixed(a, b)
        || prefixed(b, a)
        || documented(a, b)
        || documented(b, a)
}

/// Whether `b` is the standard way back from the text or the conversion that `a` gives.
fn reads_back(a: &Target, b: &Target) -> bool {
    let converts = |target: &Target, names: &[&str]| {
        let name = target.name().trim_end_matches('_');
        target.params.len() == 1 && names.iter().any(|own| name == *own || name.ends_with(&format!("_{own}")))
    };
    (a.kind == Kind::Operator(Op::Str) && b.name() == "from_str" && a.class == b.class)
        || (converts(a, &["from"]) && !converts(a, &["try_from"]) && converts(b, &["try_from"]))
}

pub fn are_opposite(a: &Target, b: &Target) -> bool {
    differ_by(a, b, &OPPOSITE_WORDS)
}

pub fn calls(caller: &Target, callee: &Target) -> bool {
    caller.callees.iter().any(|name| name == callee.name())
}

/// Whether they look like two ways to compute much the same thing.
pub fn are_variants(a: &Target, b: &Target) -> bool {
    let meaningful = |target: &Target| {
        words(target.name())
            .into_iter()
            .filter(|word| word.len() > 2 && !FILLER.contains(&word.as_str()))
            .collect::<Vec<_>>()
    };
    let x = meaningful(a);
    let y = meaningful(b);
    let shares_word = x.iter().any(|p| {
        y.iter().any(|q| {
            p == q || (p.len().min(q.len()) > 3 && (p.ends_with(q.as_str()) || q.ends_with(p.as_str())))
        })
    });
    let shares_helper =
        a.callees.iter().any(|name| name.len() > 2 && name.starts_with('_') && b.callees.contains(name));
    shares_word || shares_helper || are_opposite(a, b) || calls(a, b) || calls(b, a)
}

/// Whether the name is one of `meanings`, or ends or starts in one, and nothing in it says otherwise.
fn is_named(target: &Target, meanings: &[&str]) -> bool {
    const EXCEPTIONS: [&str; 22] = [
        "moving",
        "rolling",
        "running",
        "cumulative",
        "weighted",
        "index",
        "position",
        "sub",
        "subarray",
        "window",
        "consecutive",
        "first",
        "last",
        "by",
        "key",
        "directed",
        "signed",
        "path",
        "prefix",
        "is",
        "gap",
        "run",
    ];
    let all = words(target.name());
    all.iter().any(|word| meanings.contains(&word.as_str()))
        && !all.iter().any(|word| EXCEPTIONS.contains(&word.as_str()))
}

/// Whether the name says that the order of a list does not matter.
pub fn ignores_order(target: &Target) -> bool {
    let summaries = [
        "mean",
        "average",
        "avg",
        "median",
        "variance",
        "stdev",
        "std",
        "percentile",
        "quantile",
        "sum",
        "total",
        "product",
        "max",
        "maximum",
        "min",
        "minimum",
        "largest",
        "smallest",
    ];
    // With more words, as in `max_profit`, the name may be about a sequence after all.
    (is_named(target, &summaries) && (words(target.name()).len() == 1 || !is_named(target, &summaries[9..])))
        || is_named(target, &["sort", "sorted"])
}

/// Whether it orders things by a key or a comparison, under which different ones may tie.
pub fn orders_by_key(target: &Target) -> bool {
    target.params.iter().any(|param| ["key", "cmp", "comparator", "comparer"].contains(&&*param.name))
}

/// Whether its name says that it gives up precision.
pub fn rounds(target: &Target) -> bool {
    is_named(target, &["round", "floor", "ceil", "trunc", "quantize"])
}

pub fn multiplies(target: &Target) -> bool {
    is_named(target, &["mul", "rmul", "multiply", "times", "scale"])
}

pub fn is_symmetric(target: &Target) -> bool {
    is_named(target, &["distance", "gcd", "lcm", "overlaps", "intersects"])
}

pub fn is_idempotent(target: &Target) -> bool {
    is_named(
        target,
        &[
            "normalize",
            "normalise",
            "canonicalize",
            "sort",
            "clamp",
            "dedupe",
            "deduplicate",
            "trim",
            "slugify",
            "canonical",
            "clean",
            "sanitize",
            "sanitise",
            "simplify",
            "unique",
            "compact",
            "squeeze",
        ],
    )
}

/// Whether `b` is named as the exact reverse of `a`, and not merely as its opposite number.
pub fn decodes(a: &Target, b: &Target) -> bool {
    let codecs = [
        ("encode", "decode"),
        ("encrypt", "decrypt"),
        ("serialize", "deserialize"),
        ("compress", "decompress"),
        ("escape", "unescape"),
        ("pack", "unpack"),
    ];
    reads_back(a, b)
        || codecs.iter().any(|(forward, back)| {
            a.name().contains(forward)
                && !a.name().contains(back)
                && a.name().replace(forward, back) == b.name()
        })
}

const REMOVING_WORDS: [&str; 12] = [
    "pop", "popitem", "popleft", "remove", "del", "delitem", "delete", "discard", "clear", "dequeue",
    "evict", "purge",
];

/// Whether its name says that it takes something out of its object.
pub fn removes(target: &Target) -> bool {
    words(target.name()).first().is_some_and(|word| REMOVING_WORDS.contains(&word.as_str()))
}

/// Whether it is there to fetch something that may be missing.
pub fn looks_up(target: &Target) -> bool {
    let fetching = [
        "get", "lookup", "find", "peek", "top", "first", "last", "head", "nth", "at", "next", "index", "move",
    ];
    let all = words(target.name());
    target.kind == Kind::Operator(Op::Index)
        || removes(target)
        || target.name() == "__setitem__"
        || all.first().into_iter().chain(all.last()).any(|word| fetching.contains(&word.as_str()))
}

/// Whether callers will expect it to change nothing.
pub fn is_query(target: &Target) -> bool {
    let asking = ["is", "has", "to", "as", "count", "contains", "peek", "find", "compare", "equals"];
    // An object may keep its place in a stream, or what it has worked out, in these.
    let computing = [
        "get",
        "parse",
        "match",
        "search",
        "format",
        "render",
        "validate",
        "compute",
        "calculate",
        "convert",
        "evaluate",
    ];
    let first = words(target.name()).into_iter().next().unwrap_or_default();
    match target.kind {
        Kind::Constructor | Kind::Operator(Op::Iter) => false,
        Kind::Property | Kind::Operator(_) | Kind::Reflected(_) => true,
        _ => {
            asking.contains(&&*first)
                || (!target.mutates && (computing.contains(&&*first) || ignores_order(target)))
        }
    }
}
