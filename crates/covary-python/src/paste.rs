//! Writes calls as Python that a user can paste into an interpreter.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use covary_core::catalog::Catalog;
use covary_core::names::is_name;
use covary_core::value::print::{atom, data, quote, spell_call, spell_grid};
use covary_core::value::{Call, Callee, Grid, Object, Step, Value, Want};

/// One line that imports what it needs and makes each call. An interactive interpreter shows each result.
pub fn paste(calls: &[Arc<Call>], catalog: &Catalog) -> String {
    let script = Script { catalog, imports: RefCell::default(), statements: RefCell::default() };
    let contexts = calls.iter().filter_map(|call| catalog.targets[catalog.target_of(call)?].within.as_ref());
    for context in BTreeSet::from_iter(contexts) {
        let name = script.bind(&format!("{}()", script.name(context)));
        script.statements.borrow_mut().push(format!("_ = {name}.__enter__()"));
    }
    for call in calls {
        let text = script.call(call);
        script.statements.borrow_mut().push(text);
    }
    script.lines().join("; ")
}

/// The lines that prepare a call, the call, and the name of the argument that is wanted after it, if one is.
pub fn in_steps(call: &Call, catalog: &Catalog) -> (Vec<String>, String, Option<String>) {
    let script = Script { catalog, imports: RefCell::default(), statements: RefCell::default() };
    let text = script.call(call);
    let (made, changed) = match call.want {
        Want::Result => (text, None),
        _ => (script.statements.borrow_mut().pop().unwrap_or_default(), Some(text)),
    };
    (script.lines(), made, changed)
}

/// The module of a dotted path, and the rest. Outside the project, a module's name is taken to have no capital.
pub(crate) fn split_path<'a>(path: &'a str, catalog: &Catalog) -> Option<(&'a str, &'a str)> {
    let dots = || path.match_indices('.').map(|(dot, _)| dot);
    let next = |dot: usize| &path[..dots().find(|other| *other > dot).unwrap_or(path.len())];
    let is_known = |dot: &usize| {
        let is_module = catalog.modules.contains_key(&path[..*dot]);
        &path[..*dot] == "builtins" || (is_module && catalog.resolve("", next(*dot)).is_some())
    };
    let ends_module =
        |dot: &usize| path[dot + 1..].starts_with(char::is_uppercase) || catalog.class(next(*dot)).is_some();
    let dot = dots().rfind(is_known).or(dots().find(ends_module)).or(dots().next_back())?;
    Some((&path[..dot], &path[dot + 1..]))
}

/// Where users import this name of the module from: the outermost package above it that offers the same thing.
pub(crate) fn public_home<'a>(module: &'a str, name: &str, catalog: &Catalog) -> &'a str {
    let find = |home: &str| catalog.resolve("", &format!("{home}.{name}"));
    let mut packages = module.match_indices('.').map(|(dot, _)| &module[..dot]);
    let offers =
        |package: &&str| catalog.modules.get(*package).is_some_and(|own| own.imports.contains_key(name));
    packages
        .find(|package| offers(package) && find(package).is_some_and(|own| Some(own) == find(module)))
        .unwrap_or(module)
}

/// The function that makes a grid.
pub(crate) fn grid_path(grid: Grid, catalog: &Catalog) -> &'static str {
    catalog.grids.iter().find(|(own, _)| *own == grid).map_or(grid.name(), |(_, path)| path)
}

/// Whether it makes a path in the worker's scratch folder. Elsewhere that has to be a new folder, and not the current one.
pub(crate) fn is_scratch_path(call: &Call) -> bool {
    matches!(&call.callee, Callee::Function(path) if &**path == crate::library::PATH)
}

/// How people call a special method for its effect.
fn as_statement(method: &str, args: &[String]) -> Option<String> {
    match (method, args) {
        ("__setitem__", [whole, key, value]) => Some(format!("{whole}[{key}] = {value}")),
        ("__delitem__", [whole, key]) => Some(format!("del {whole}[{key}]")),
        _ => None,
    }
}

struct Script<'a> {
    catalog: &'a Catalog,
    imports: RefCell<BTreeMap<String, BTreeSet<String>>>,
    statements: RefCell<Vec<String>>,
}

impl Script<'_> {
    fn lines(self) -> Vec<String> {
        let import = |(module, names): (String, BTreeSet<String>)| {
            format!("from {module} import {}", Vec::from_iter(names).join(", "))
        };
        self.imports.into_inner().into_iter().map(import).chain(self.statements.into_inner()).collect()
    }

    /// The name for a dotted path, once its first part outside the module is imported.
    fn name(&self, path: &str) -> String {
        let Some((module, name)) = split_path(path, self.catalog) else { return path.into() };
        let (first, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
        let mut imports = self.imports.borrow_mut();
        let is_taken = imports.iter().any(|(other, names)| other != module && names.contains(first));
        let alias = if is_taken { format!("{}_{first}", module.replace('.', "_")) } else { first.into() };
        if module != "builtins" || is_taken {
            imports.entry(module.into()).or_default().insert(if is_taken {
                format!("{first} as {alias}")
            } else {
                alias.clone()
            });
        }
        alias + rest
    }

    fn value(&self, value: &Value) -> String {
        data(value, &|object| self.object(object))
    }

    fn object(&self, object: &Object) -> String {
        object.path.iter().fold(self.call(&object.recipe), |text, step| match step {
            Step::Index(place) => format!("list({text})[{place}]"),
            Step::Key(key) => format!("{}[{}]", atom(&text), self.value(key)),
            Step::Field(name) => format!("{}.{name}", atom(&text)),
        })
    }

    fn bind(&self, text: &str) -> String {
        let mut statements = self.statements.borrow_mut();
        let names =
            || statements.iter().filter_map(|own| Some(own.split_once(" = ")?.0)).filter(|own| is_name(own));
        if names().any(|name| name == text) {
            return text.into();
        }
        let name = format!("v{}", names().count());
        statements.push(format!("{name} = {text}"));
        name
    }

    fn restore(&self, class: &str, call: &Call) -> String {
        let class = self.name(class);
        let args = call.args.iter().skip(1).map(|own| format!(", {}", self.value(own)));
        let name = self.bind(&format!("{class}.__new__({class}{})", String::from_iter(args)));
        if let Some(Value::Dict(fields)) = call.args.first() {
            for (field, value) in fields.iter() {
                let statement =
                    format!("object.__setattr__({name}, {}, {})", self.value(field), self.value(value));
                self.statements.borrow_mut().push(statement);
            }
        }
        name
    }

    fn call(&self, call: &Call) -> String {
        let call = &*call.as_written();
        if let Callee::Restore(class) = &call.callee {
            return self.restore(class, call);
        }
        let mut args: Vec<String> = call.args.iter().map(|arg| self.value(arg)).collect();
        let mut keywords: Vec<(String, String)> =
            call.keywords.iter().map(|(name, value)| (name.to_string(), self.value(value))).collect();
        let kept = match (&call.want, &call.callee) {
            (Want::Argument(place, _), _) => args.get_mut(*place),
            (Want::Keyword(wanted), _) => {
                keywords.iter_mut().find(|(name, _)| **name == **wanted).map(|(_, text)| text)
            }
            (_, Callee::Put(_)) => args.first_mut(),
            _ => None,
        };
        let kept = kept.map(|text| {
            *text = self.bind(text);
            text.clone()
        });
        let text = match &call.callee {
            Callee::Grid(grid) => {
                spell_grid(*grid, &self.name(grid_path(*grid, self.catalog)), &args, &keywords)
            }
            Callee::Function(path) if is_scratch_path(call) => {
                format!("{}({}(), {})", self.name(path), self.name("tempfile.mkdtemp"), args.join(", "))
            }
            Callee::Put(field) if Grid::of(&call.args[0]).is_some() => {
                format!("{}[{}] = {}", args[0], quote(field), args[1])
            }
            Callee::Put(field) => format!("object.__setattr__({}, {}, {})", args[0], quote(field), args[1]),
            Callee::Method(name)
                if kept.is_some()
                    && keywords.is_empty()
                    && let Some(statement) = as_statement(name, &args) =>
            {
                statement
            }
            callee => spell_call(callee, &args, &keywords, &|path| self.name(path)),
        };
        kept.inspect(|_| self.statements.borrow_mut().push(text.clone())).unwrap_or(text)
    }
}
