use covary_core::law::Spec;

use crate::support::{catalog, compile, spec};

#[test]
fn a_faulty_law_is_refused_with_its_place_and_a_suggestion() {
    let catalog = catalog(&["distance(first: str; second: str)"]);
    let deep = format!("{}1{}", "[".repeat(3000), "]".repeat(3000));
    let cases = [
        ("distanse(a, b) == distance(b, a)", "distanse", "unknown function", "`distance`"),
        ("distance(a, b) == lenn(a)", "lenn", "unknown function", "`len`"),
        ("distance(a.uper(), b) == distance(a, b)", "uper", "unknown method", "`upper`"),
        ("distance(wrod + 'x', b) == distance(word, b)", "wrod", "unknown name", "`word`"),
        ("distance(p + a, b) == distance(a, b)", "p", "unknown name", "given"),
        ("distance(a, secnd=b) == 0", "distance(a, secnd=b)", "no parameter", "`second`"),
        ("distance(a) == 0", "distance(a)", "lacks the argument `second`", ""),
        ("distance(a, b, a) == 0", "distance(a, b, a)", "cannot take 3 arguments", ""),
        ("distance(a, b) = 0", "=", "syntax error", "`==`"),
        ("distance(a, b) == (lambda: 0)()", "(lambda: 0)()", "only a function", ""),
        ("distance(a, b).__class__ == 0", "__class__", "cannot read", ""),
        ("__import__('os') == distance(a, b)", "__import__", "unknown function", ""),
        ("1 + 1 == 2", "1 + 1 == 2", "calls nothing", ""),
        (&deep, "[[[", "nests deeper", ""),
    ];
    for (law, place, message, help) in cases {
        let error = compile(spec(law), &catalog).unwrap_err();
        assert!(error.message.contains(message), "{law}: {error:?}");
        assert!(
            law[error.span.clone()].starts_with(place) || place.contains(&law[error.span.clone()]),
            "{law}: {error:?}"
        );
        assert!(error.help.as_deref().unwrap_or_default().contains(help), "{law}: {error:?}");
    }
}

#[test]
fn let_names_can_neither_loop_nor_explode() {
    let catalog = catalog(&["f(x: int)"]);
    let error = |lets| compile(Spec { lets, ..spec("f(x) == v0") }, &catalog).unwrap_err().message;
    assert!(
        error(vec![("v0".into(), "v1".into()), ("v1".into(), "v0 + 1".into())])
            .contains("in terms of itself")
    );
    let doubling = (0..12).map(|level| (format!("v{level}"), format!("[v{0}, v{0}, v{0}, v{0}]", level + 1)));
    assert!(error(doubling.collect()).contains("expands past the limit"));
}

#[test]
fn an_id_survives_respacing_and_renaming_but_not_a_new_claim() {
    let id = |law: &str, name: &str| Spec { name: name.into(), ..spec(law) }.id("m");
    assert_eq!(id("f(x + 1) == f(x)", "one"), id("f(x+1)==f(x)", "other"));
    assert_ne!(id("f(x + ' ') == f(x)", ""), id("f(x + '') == f(x)", ""));
}
