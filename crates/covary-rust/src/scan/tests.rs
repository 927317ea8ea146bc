use crate::testing::{check, scanned};

#[test]
fn items_become_functions() {
    let table = [
        ("pub fn f(a: u8, _: &str) {}", "m.f"),
        ("fn f() {}", "m.f private"),
        ("pub fn f() { fn inner() {} }", "m.f"),
        ("mod inner { pub fn f() {} }", "m.inner.f private"),
        ("mod inner { pub fn f() {} } pub use inner::f;", "m.inner.f"),
        ("pub struct S; impl S { pub fn add(&mut self, a: u8) {} }", "m.S.add mutates"),
        (
            "pub struct S; impl std::ops::Add for S { type Output = S; fn add(self, _: S) -> S { S } }",
            "m.S.add Add",
        ),
        ("#[cfg(unix)] pub fn f() {} #[cfg(not(unix))] pub fn g() {}", "m.f"),
        ("#[cfg(test)] mod tests { fn helper() {} }", ""),
        ("pub unsafe fn f() {}", "m.f uncallable"),
    ];
    check(&table, |source| {
        let lines = scanned(source).functions.into_iter().map(|function| {
            let flags = [
                (!function.public, "private"),
                (function.mutates, "mutates"),
                (function.obstacle.is_some(), "uncallable"),
            ];
            let flags = flags.into_iter().filter(|(is_on, _)| *is_on).map(|(_, word)| word.to_owned());
            let words =
                [function.id].into_iter().chain(flags).chain(function.operator.map(|op| format!("{op:?}")));
            words.collect::<Vec<_>>().join(" ")
        });
        lines.collect::<Vec<_>>().join("; ")
    });
}

#[test]
fn a_file_that_does_not_parse_is_named() {
    let source = scanned("pub fn f( {");
    assert_eq!((source.functions.len(), &*source.problems[0].file), (0, "lib.rs"));
}
