//! Writes a case as an assertion in Python.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::PoisonError;

use covary_core::export::{Case, Form, Statement, Term, Written, lacks};
use covary_core::value::print::{atom, data, quote, spell_call, spell_grid, without_outer_brackets};
use covary_core::value::{Call, Callee, Grid, Object, Op, SeqKind, Step, Text, Value, Want};

use super::file::{Pytest, helpers};
use crate::paste::{grid_path, is_scratch_path, split_path};

/// Built-ins of laws that Python has with the same meaning: as functions, in `math`, and as methods.
const FUNCTIONS: [&str; 12] =
    ["list", "tuple", "set", "bytes", "dict", "any", "all", "min", "max", "round", "ord", "chr"];
const MATH: [&str; 20] = [
    "sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "hypot", "radians",
    "degrees", "floor", "ceil", "gcd", "lcm", "isnan", "isfinite", "prod",
];
const METHODS: [&str; 10] = [
    "upper",
    "lower",
    "removeprefix",
    "removesuffix",
    "replace",
    "find",
    "isascii",
    "encode",
    "decode",
    "get",
];
/// Those that compare, and so take a tolerance.
const COMPARING: [&str; 8] =
    ["same_items", "subset", "disjoint", "adds", "removes", "count", "startswith", "endswith"];
/// Those that give a grid for a grid.
const KEEP_GRIDS: [&str; 6] = ["shuffled", "reversed", "rotated", "scale", "shift", "put"];
/// The other names that the file has a use for. Nothing is imported as one of these.
const TAKEN: [&str; 44] = [
    "abs",
    "annotations",
    "asyncio",
    "bool",
    "bytearray",
    "callable",
    "collections",
    "copy",
    "dir",
    "enumerate",
    "float",
    "frozenset",
    "functools",
    "getattr",
    "hasattr",
    "hash",
    "id",
    "inspect",
    "int",
    "isinstance",
    "it",
    "itertools",
    "len",
    "map",
    "math",
    "next",
    "object",
    "os",
    "range",
    "repr",
    "sorted",
    "str",
    "sum",
    "sys",
    "teardown_module",
    "type",
    "unicodedata",
    "zip",
    "Any",
    "Callable",
    "Exception",
    "ImportError",
    "_Checkout",
    "_checkout",
];

/// A law sees an iterator as a list, and the like. Where a result is plain already, nothing need say so.
#[derive(Clone, Copy, PartialEq)]
pub enum Results {
    Bare,
    Converted,
    Checked,
}

pub struct Speller<'a> {
    file: &'a Pytest<'a>,
    case: &'a Case,
    results: Results,
    needs: RefCell<BTreeSet<String>>,
}

impl<'a> Speller<'a> {
    pub fn new(file: &'a Pytest<'a>, case: &'a Case, results: Results) -> Self {
        Self { file, case, results, needs: RefCell::default() }
    }

    pub fn statement(self) -> Written<Statement> {
        let claim = format!("assert {}", without_outer_brackets(&self.term(&self.case.claim)?));
        let text = match &self.case.guard {
            Some(guard) => format!("if {}:\n    {claim}", self.term(guard)?),
            None => claim,
        };
        let within = |text: String, context: &Text| {
            format!("with {}():\n    {}", self.name(context), text.replace('\n', "\n    "))
        };
        let text = self.case.within.iter().fold(text, within);
        Ok(Statement { text, needs: self.needs.into_inner(), proviso: String::new() })
    }

    /// The name for a dotted path, once its first part outside the module is imported.
    fn name(&self, path: &str) -> String {
        let Some((module, rest)) = split_path(path, self.file.catalog) else { return path.into() };
        if module == "builtins" {
            return rest.into();
        }
        let first = rest.split('.').next().unwrap_or(rest);
        let mut names = self.file.names.lock().unwrap_or_else(PoisonError::into_inner);
        let whole = format!("{module}.{first}");
        let qualified = format!("{}_{first}", module.replace('.', "_"));
        // pytest would collect an imported `test_x`.
        let is_free = |name: &String| {
            !name.to_lowercase().starts_with("test")
                && !name
                    .strip_prefix("item")
                    .is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()))
                && !TAKEN.iter().chain(&FUNCTIONS).any(|taken| taken == name)
                && helpers().all(|(helper, _)| helper != name)
                && self.file.owners.get(name.as_str()).into_iter().flatten().all(|owner| *owner == module)
                && names.get(name).is_none_or(|other| *other == whole)
        };
        let numbered = (1..).map(|number| format!("own{number}_{first}"));
        let name =
            [first.to_owned(), qualified].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        names.insert(name.clone(), whole);
        let alias = if name == first { String::new() } else { format!(" as {name}") };
        self.needs.borrow_mut().insert(format!("from {module} import {first}{alias}"));
        format!("{name}{}", &rest[first.len()..])
    }

    fn value(&self, value: &Value) -> String {
        data(value, &|object| self.object(object))
    }

    fn object(&self, object: &Object) -> String {
        let recipe = object.recipe.as_written();
        let made = self.call(&recipe, recipe.values().map(|value| self.value(value)).collect());
        object.path.iter().fold(made, |text, step| match step {
            Step::Index(place) => format!("list({text})[{place}]"),
            Step::Key(key) => format!("{}[{}]", atom(&text), self.value(key)),
            Step::Field(name) => format!("{}.{name}", atom(&text)),
        })
    }

    /// `texts` stand for its values.
    fn call(&self, call: &Call, mut texts: Vec<String>) -> String {
        let kept = match &call.want {
            Want::Result => None,
            Want::Argument(place, _) => Some(*place),
            Want::Keyword(wanted) => {
                call.keywords.iter().position(|(name, _)| name == wanted).map(|place| call.args.len() + place)
            }
        };
        let kept = kept.and_then(|place| Some(std::mem::replace(texts.get_mut(place)?, "it".into())));
        let keywords: Vec<_> = call
            .keywords
            .iter()
            .map(|(name, _)| name.to_string())
            .zip(texts.split_off(call.args.len()))
            .collect();
        let text = match &call.callee {
            Callee::Grid(grid) => {
                spell_grid(*grid, &self.name(grid_path(*grid, self.file.catalog)), &texts, &keywords)
            }
            Callee::Restore(class) => format!("_restored({}, {})", self.name(class), texts.join(", ")),
            Callee::Function(path) if is_scratch_path(call) => {
                format!("{}({}(), {})", self.name(path), self.name("tempfile.mkdtemp"), texts.join(", "))
            }
            Callee::Put(field) => format!("_set_field({}, {}, {})", texts[0], quote(field), texts[1]),
            callee => spell_call(callee, &texts, &keywords, &|path| self.name(path)),
        };
        kept.map_or(text.clone(), |value| format!("_after({value}, lambda it: {text})"))
    }

    fn within(&self, method: &str, term: &Term, parts: &[String]) -> String {
        let bounds = if term.parts.iter().any(Term::holds_floats) {
            self.case.margin.arguments()
        } else {
            String::new()
        };
        format!("_Within({bounds}).{method}({})", parts.join(", "))
    }

    fn result(&self, term: &Term, text: String) -> String {
        match self.results {
            Results::Converted if !term.is_object() => format!("_plain({text})"),
            Results::Checked if !term.is_object() => format!("_already_plain({text})"),
            _ => text,
        }
    }

    fn term(&self, term: &Term) -> Written {
        let parts = term.parts.iter().map(|part| self.term(part)).collect::<Written<Vec<_>>>()?;
        let joined = |word: &str| {
            let is_loose = |part: &Term| matches!(part.form, Form::And | Form::Or | Form::If);
            let operands =
                term.parts.iter().zip(&parts).map(|(part, text)| {
                    if is_loose(part) { atom(text) } else { without_outer_brackets(text) }
                });
            operands.collect::<Vec<_>>().join(word)
        };
        Ok(match &term.form {
            Form::Known => self.value(&term.value),
            Form::Call(call) => self.result(term, self.call(call, parts)),
            Form::Field(name) => self.result(term, format!("{}.{name}", atom(&parts[0]))),
            Form::Operator(op) => self.operator(*op, term, &parts),
            Form::Function(name) => self.function(name, term, &parts)?,
            Form::Seq(SeqKind::List) => format!("[{}]", parts.join(", ")),
            Form::Seq(SeqKind::Tuple) => {
                format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
            }
            Form::Seq(SeqKind::Set) => format!("{{{}}}", parts.join(", ")),
            Form::Not => format!("not {}", atom(&parts[0])),
            Form::And => joined(" and "),
            Form::Or => joined(" or "),
            Form::If => format!("{} if {} else {}", atom(&parts[1]), atom(&parts[0]), atom(&parts[2])),
            Form::Slice => {
                let bounds: Vec<&str> =
                    parts[1..].iter().map(|text| if text == "None" { "" } else { text }).collect();
                let whole = if term.parts[0].is_object() && !term.is_object() {
                    format!("list({})", parts[0])
                } else {
                    atom(&parts[0])
                };
                format!("{whole}[{}]", bounds[..if bounds[2].is_empty() { 2 } else { 3 }].join(":"))
            }
            Form::Each(number) => {
                let tests: String = parts[2..].iter().map(|test| format!(" if {}", atom(test))).collect();
                format!("[{} for item{number} in {}{tests}]", parts[1], atom(&parts[0]))
            }
            Form::Item(number) => format!("item{number}"),
        })
    }

    fn operator(&self, op: Op, term: &Term, parts: &[String]) -> String {
        let has_own_say = |part: &Term| match &part.value {
            Value::Object(object) => object.state.as_ref().is_some_and(|state| state.own_equality),
            _ => !part.holds_objects(),
        };
        let is_array = |part: &Term| Grid::of(&part.value).is_some();
        let is_exact = !term.parts.iter().any(|part| part.holds_floats() || is_array(part));
        let is_native = is_exact && term.parts.iter().all(has_own_say);
        match op {
            Op::Eq if !is_native => self.within("equal", term, parts),
            Op::Ne if !is_native => format!("not {}", self.within("equal", term, parts)),
            Op::Ge if !is_exact => self.within("at_least", term, parts),
            Op::Le if !is_exact => self.within("at_most", term, parts),
            Op::Gt if term.parts.iter().any(is_array) => self.within("above", term, parts),
            Op::Lt if term.parts.iter().any(is_array) => {
                self.within("above", term, &[parts[1].clone(), parts[0].clone()])
            }
            Op::Contains if !is_native && !term.parts[0].is_object() => self.within("contains", term, parts),
            _ if term.parts.iter().any(Term::is_object) && !op.is_comparison() => {
                self.result(term, op.spell(parts))
            }
            _ => op.spell(parts),
        }
    }

    fn function(&self, name: &str, term: &Term, parts: &[String]) -> Written {
        // A law goes through a frame by its rows, and Python by its columns.
        let by_rows = |(text, part): (&String, &Term)| match Grid::of(&part.value) {
            Some(Grid::Frame) if !KEEP_GRIDS.contains(&name) => format!("{}.to_dict('records')", atom(text)),
            _ => text.clone(),
        };
        let parts = &Vec::from_iter(parts.iter().zip(&term.parts).map(by_rows))[..];
        let all = parts.join(", ");
        let first = parts.first().map(|text| atom(text)).unwrap_or_default();
        let is_text = term.parts.first().is_some_and(|part| part.value.as_str().is_some());
        let is_method =
            METHODS.contains(&name) || (is_text && ["startswith", "endswith", "count"].contains(&name));
        Ok(match (name, parts) {
            ("accepts", _) => format!("_accepts(lambda: {})", self.bare(&term.parts[0])?),
            ("sorted", [items]) => format!("sorted({items})"),
            ("sorted", [items, reverse]) => format!("sorted({items}, reverse={reverse})"),
            ("join", [items, separator]) => format!("{}.join({items})", atom(separator)),
            ("split", [_, separator]) => format!("{first}.split({separator})"),
            ("pow", _) => Op::Pow.spell(parts),
            ("array", _) => format!("{}(list({all}))", self.name("numpy.array")),
            ("keys" | "values" | "items", _) => format!("list({first}.{name}())"),
            ("zip" | "enumerate" | "range", _) => format!("list({name}({all}))"),
            _ if is_method => format!("{first}.{name}({})", parts[1..].join(", ")),
            _ if FUNCTIONS.contains(&name) => format!("{name}({all})"),
            _ if COMPARING.contains(&name) => self.within(name, term, parts),
            _ if MATH.contains(&name) => {
                self.needs.borrow_mut().insert("import math".into());
                format!("math.{name}({all})")
            }
            _ if helpers().any(|(helper, _)| helper[1..] == *name) => format!("_{name}({all})"),
            _ => return lacks(format!("`{name}` of a result")),
        })
    }

    /// A call whose result is not looked at.
    fn bare(&self, term: &Term) -> Written {
        let Form::Call(call) = &term.form else { return self.term(term) };
        Ok(self.call(call, term.parts.iter().map(|part| self.term(part)).collect::<Written<_>>()?))
    }
}
