//! Types in a `given` table, in both directions.

use std::path::Path;

use covary_core::catalog::{Catalog, Symbol, Type};
use covary_core::law::{Namespace, parse_type, write_type};
use covary_core::names::is_name;
use covary_core::value::{Callee, Value};
use covary_files::TextFile;
use covary_files::json;
use covary_files::toml::{Field, Read};

const KEYS: [&str; 11] =
    ["type", "min", "max", "places", "min_len", "max_len", "len", "pattern", "choices", "file", "from"];

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub module: &'a str,
    pub imports: &'a [(String, String)],
    pub catalog: &'a Catalog,
    pub folder: &'a Path,
}

impl<'a> Scope<'a> {
    pub fn names(self) -> Namespace<'a> {
        Namespace { module: self.module, imports: self.imports }
    }

    /// The dotted path of a helper, which is named through an import, as the module names it, or in full.
    pub fn helper_path(self, name: &str) -> String {
        let own = || match self.catalog.resolve(self.module, name)? {
            Symbol::Target(id) => Some(self.catalog.targets[id].path.to_string()),
            Symbol::Class(path) | Symbol::Constant(path) => Some(path.to_string()),
        };
        self.names().imported(name).or_else(own).unwrap_or(name.into())
    }

    /// The name of a helper, where the language has such.
    pub fn helper(self, field: &Field) -> Read<String> {
        let name = field.text()?;
        if !self.catalog.has_libraries {
            Err(field.key_error(format!("`{}` is for Python only", field.key), None))
        } else if !name.split('.').all(is_name) || !self.helper_path(name).contains('.') {
            let help = "name it through `imports`, as in \"own.make_image\"".to_owned();
            Err(Box::new(field.error(format!("`{name}` is not the name of a function")).help(Some(help))))
        } else {
            Ok(self.helper_path(name))
        }
    }

    fn made_by(self, field: &Field) -> Read<Type> {
        let class = Catalog::helper_class(&self.helper(field)?);
        match self.catalog.function(&class).and_then(|id| self.catalog.targets[id].obstacle.as_ref()) {
            Some(why) => Err(field.error(format!("`{}` cannot make inputs: {why}", field.text()?))),
            None => Ok(Type::Object(class)),
        }
    }

    /// `inherited` is the type to narrow if the table names none.
    pub fn read_type(self, field: &Field, inherited: &dyn Fn() -> Option<Type>) -> Read<Type> {
        let from_text = |field: &Field| {
            field.text().and_then(|text| {
                parse_type(text, self.names(), self.catalog).map_err(|error| field.law_error(text, error))
            })
        };
        if !field.item.is_table_like() {
            return from_text(field);
        }
        let keys = field.table()?;
        if let Some(unknown) = keys.iter().find(|key| !KEYS.contains(&key.key)) {
            return Err(unknown.unknown_key(&KEYS));
        }
        let find = |name: &str| keys.iter().find(|key| key.key == name);
        if let Some(maker) = find("from") {
            return match keys.iter().find(|key| key.key != "from") {
                Some(other) => {
                    Err(other.key_error(format!("`{}` cannot stand beside `from`", other.key), None))
                }
                None => self.made_by(maker),
            };
        }
        let stated = find("type").map(from_text).transpose()?;
        if let Some(source) = find("choices").or(find("file")) {
            let values = if source.key == "file" {
                self.data_file(source, stated.as_ref())?
            } else {
                choices(source)?
            };
            let as_stated = |value: Value| {
                if matches!(stated, Some(Type::Float(_))) {
                    value.as_f64().map_or(value, Value::Float)
                } else {
                    value
                }
            };
            return if values.is_empty() {
                Err(source.error("there is nothing to choose from"))
            } else {
                Ok(Type::Choice(values.into_iter().map(as_stated).collect()))
            };
        }
        let implied = || find("pattern").map(|_| Type::STR);
        let base = stated
            .or_else(|| inherited().filter(Type::is_concrete))
            .or_else(implied)
            .ok_or_else(|| field.error(format!("`{}` needs a `type`", field.key)))?;
        keys.iter().filter(|key| key.key != "type").try_fold(base, |ty, key| {
            let value = key.item.as_value().and_then(value_of).unwrap_or(Value::None);
            ty.narrowed(key.key, &value, self.catalog).map_err(|error| key.law_error("", error))
        })
    }

    /// The values of a JSON list, of JSON Lines, or of a text file with one on each line.
    fn data_file(self, field: &Field, stated: Option<&Type>) -> Read<Vec<Value>> {
        let name = field.text()?;
        let fail = |why: String| field.error(format!("`{name}`: {why}"));
        let text = TextFile::read(&self.folder.join(name)).map_err(fail)?.text;
        if name.ends_with(".json") {
            return match json::parse(text.as_bytes()) {
                Ok(Value::Seq(_, items)) => Ok(items.to_vec()),
                Ok(other) => Err(fail(format!("expected a JSON list, not {}", other.type_name()))),
                Err(invalid) => {
                    let line =
                        1 + text.as_bytes().iter().take(invalid.at).filter(|byte| **byte == b'\n').count();
                    Err(fail(format!("expected a JSON list: {} at line {line}", invalid.why)))
                }
            };
        }
        let is_json = name.ends_with(".jsonl") || stated.is_some_and(|ty| !matches!(ty, Type::Str(..)));
        let parse = |(number, line): (usize, &str)| match is_json {
            true => json::parse(line.as_bytes())
                .map_err(|_| fail(format!("line {} is not a JSON value", number + 1))),
            false => Ok(Value::str(line)),
        };
        text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(parse).collect()
    }

    /// A type as the value of a key in `given`.
    pub fn type_text(self, ty: &Type) -> String {
        let name = |path: &str| self.catalog.name_in(self.module, path);
        let plain = |value: &Value| match value {
            Value::Str(text) => Some(quoted(text)),
            Value::Bool(flag) => Some(flag.to_string()),
            Value::Float(x) if x.is_finite() => Some(format!("{x:?}")),
            _ => value.as_i64().map(|number| number.to_string()),
        };
        if let Type::Choice(values) = ty
            && let Some(values) = values.iter().map(plain).collect::<Option<Vec<_>>>()
        {
            return format!("{{ choices = [{}] }}", values.join(", "));
        }
        if let Some(Callee::Helper(path)) = ty
            .class()
            .and_then(|class| self.catalog.function(class))
            .map(|id| self.catalog.targets[id].callee())
        {
            return format!("{{ from = {} }}", quoted(&path));
        }
        let (base, narrowings) = ty.split_narrowings();
        let keys: String = narrowings
            .iter()
            .filter_map(|(key, value)| Some(format!(", {key} = {}", plain(value)?)))
            .collect();
        let base = quoted(&write_type(&base, &name));
        if keys.is_empty() { base } else { format!("{{ type = {base}{keys} }}") }
    }
}

/// A TOML string on one line.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

fn choices(field: &Field) -> Read<Vec<Value>> {
    let values = field.item.as_array().and_then(|values| values.iter().map(value_of).collect());
    values.ok_or_else(|| field.error("`choices` must be a list of texts, numbers, booleans, lists or tables"))
}

fn value_of(value: &toml_edit::Value) -> Option<Value> {
    Some(match value {
        toml_edit::Value::String(text) => Value::str(text.value()),
        toml_edit::Value::Integer(number) => Value::int(*number.value()),
        toml_edit::Value::Float(x) => Value::Float(*x.value()),
        toml_edit::Value::Boolean(flag) => Value::Bool(*flag.value()),
        toml_edit::Value::Array(items) => {
            Value::list(items.iter().map(value_of).collect::<Option<Vec<_>>>()?)
        }
        toml_edit::Value::InlineTable(table) => Value::dict(
            table
                .iter()
                .map(|(key, value)| Some((Value::str(key), value_of(value)?)))
                .collect::<Option<Vec<_>>>()?,
        ),
        toml_edit::Value::Datetime(_) => return None,
    })
}
