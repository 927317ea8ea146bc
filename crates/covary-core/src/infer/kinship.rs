//! Evidence from names, docs and call sites that two targets belong together. Matching types are no evidence.

use crate::names::words;
use crate::target::Target;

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
    let (a, b) = (words(a.name()), words(b.name()));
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
        || differ_by(a, b, &INVERSE_WORDS)
        || prefixed(a, b)
        || prefixed(b, a)
        || documented(a, b)
        || documented(b, a)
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
    let (x, y) = (meaningful(a), meaningful(b));
    let shares_word = x.iter().any(|p| {
        y.iter().any(|q| {
            p == q || (p.len().min(q.len()) > 3 && (p.ends_with(q.as_str()) || q.ends_with(p.as_str())))
        })
    });
    let shares_helper =
        a.callees.iter().any(|name| name.len() > 2 && name.starts_with('_') && b.callees.contains(name));
    shares_word || shares_helper || are_opposite(a, b) || calls(a, b) || calls(b, a)
}
