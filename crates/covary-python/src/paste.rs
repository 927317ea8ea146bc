//! Writes calls as Python that a user can paste into an interpreter.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use covary_core::catalog::Catalog;
use covary_core::value::print::{atom, data, quote, spell_call};
use covary_core::value::{Call, Callee, Object, Step, Value, Want};

/// One line that imports what it needs and makes each call. An interactive interpreter shows each result.
pub fn paste(calls: &[Arc<Call>], catalog: &Catalog) -> String {
    let script = Script { catalog, imports: RefCell::default(), statements: RefCell::default() };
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

/// The module of a dotted path, and the rest.
pub(crate) fn split_path<'a>(path: &'a str, catalog: &Catalog) -> Option<(&'a str, &'a str)> {
    let mut dots = path.rmatch_indices('.').map(|(dot, _)| dot);
    let dot = dots.clone().find(|dot| catalog.modules.contains_key(&path[..*dot])).or(dots.next_back())?;
    Some((&path[..dot], &path[dot + 1..]))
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
        if module != "builtins" {
            self.imports
                .borrow_mut()
                .entry(module.into())
                .or_default()
                .insert(name.split('.').next().unwrap_or(name).into());
        }
        name.into()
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
        let name = format!("v{}", statements.len());
        statements.push(format!("{name} = {text}"));
        name
    }

    fn call(&self, call: &Call) -> String {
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
            Callee::Array => format!("{}({})", self.name("numpy.array"), args.join(", ")),
            Callee::Put(field) => format!("object.__setattr__({}, {}, {})", args[0], quote(field), args[1]),
            callee => spell_call(callee, &args, &keywords, &|path| self.name(path)),
        };
        kept.inspect(|_| self.statements.borrow_mut().push(text.clone())).unwrap_or(text)
    }
}
