use covary_core::catalog::Catalog;
use covary_core::law::parse_value;

use super::Shape;
use crate::testing::check;

/// Each row has a type as the worker reports it, and a value as a law writes it.
#[test]
fn values_become_expressions() {
    let table = [
        (r#"["int", "u8"] @ 7"#, "7"),
        (r#"["float", "f32"] @ 2"#, "2.0"),
        (r#"["float", "f64"] @ float('-inf')"#, "-f64::INFINITY"),
        (r#"["char"] @ "'""#, r"'\''"),
        (r#"["wrapped", "{}.to_string()", ["str"]] @ 'a"\n'"#, r#""a\"\n".to_string()"#),
        (r#"["wrapped", "&{}", ["list", ["int", "u8"]]] @ b'ab'"#, "&[97, 98]"),
        (r#"["tuple", ["bool"]] @ (True,)"#, "(true,)"),
        (r#"["option", ["int", "i8"]] @ -1"#, "Some(-1)"),
        (r#"["option", ["int", "i8"]] @ None"#, "None"),
        (r#"["result", ["bool"], ["str"]] @ {'Err': 'no'}"#, r#"Err("no")"#),
        (r#"["map", ["str"], ["bool"]] @ {'a': False}"#, r#"[("a", false)]"#),
        (r#"["ordering"] @ -1"#, "std::cmp::Ordering::Less"),
        (r#"["int", "u8"] @ 'text'"#, "nothing"),
    ];
    check(&table, |row| {
        let (shape, value) = row.split_once(" @ ").unwrap();
        let shape: Shape = serde_json::from_str(shape).unwrap();
        let value = parse_value(value, "", &Catalog::default()).unwrap();
        shape.spell(&value, false, &|_| None).unwrap_or("nothing".into())
    });
}
