//! The type of a value, by its name.

use super::table::{Builtin, builtin, text_of};
use crate::law::eval::{Eval, Evaluator, gather};
use crate::names::last_part;
use crate::value::Value;

pub static TABLE: &[Builtin] = &[
    builtin("type", 1..=1, |_, a| Ok(Value::str(name_of(&a[0])))),
    builtin("isinstance", 2..=2, is_instance),
];

fn name_of(value: &Value) -> &str {
    match value.type_name() {
        "None" => "NoneType",
        "AwareDatetime" => "datetime",
        name => name,
    }
}

fn is_instance(evaluator: &mut Evaluator, args: &[Value]) -> Eval {
    let value = &args[0];
    let wanted = gather(args[1].members().unwrap_or(&args[1..]).iter().map(text_of))?;
    let mut names = vec![name_of(value), "object"];
    match value {
        Value::Bool(_) => names.push("int"),
        Value::Object(object) => {
            for class in evaluator.owner.catalog.lineage(&object.class) {
                names.push(last_part(&class.path));
                names.extend(class.declared_bases.iter().map(|base| last_part(base)));
            }
            names.extend(
                object.items().filter(|_| crate::value::Grid::of(value).is_none()).map(Value::type_name),
            );
        }
        _ => {}
    }
    Ok(Value::Bool(wanted.iter().any(|name| names.contains(name))))
}
