//! Writes a case as an assertion in Python.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::PoisonError;

use covary_core::export::{Case, Form, Statement, Term, Written, lacks};
use covary_core::names::{is_name, last_part, words};
use covary_core::value::print::{atom, data, quote, spell_call, spell_grid, without_outer_brackets};
use covary_core::value::{Call, Callee, Grid, Object, Op, SeqKind, Snapshot, Step, Text, Value, Want};

use super::file::{Pytest, helpers};
use crate::paste::{grid_path, is_scratch_path, public_home, split_path};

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

/// Those of Python's keywords that a class may be named like, and that laws do not reserve.
const KEYWORDS: [&str; 24] = [
    "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif", "except",
    "finally", "from", "global", "import", "nonlocal", "pass", "raise", "return", "try", "vars", "while",
    "with", "yield",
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
    /// The statements before the assertion, and the variables that they set.
    steps: RefCell<Vec<String>>,
    variables: RefCell<Vec<String>>,
    /// Whether what is being written may not run, or may run many times, so that it cannot be a statement.
    is_inner: Cell<bool>,
}

impl<'a> Speller<'a> {
    pub fn new(file: &'a Pytest<'a>, case: &'a Case, results: Results) -> Self {
        let (needs, steps, variables, is_inner) = Default::default();
        Self { file, case, results, needs, steps, variables, is_inner }
    }

    pub fn statement(self) -> Written<Statement> {
        let with_steps = |line: String| [self.steps.take(), vec![line]].concat().join("\n");
        let guard = self.case.guard.as_ref().map(|guard| self.term(guard)).transpose()?;
        let guard = guard.map(|test| with_steps(format!("if {test}:")));
        let claim = with_steps(format!("assert {}", without_outer_brackets(&self.term(&self.case.claim)?)));
        let text =
            guard.map_or(claim.clone(), |start| format!("{start}\n    {}", claim.replace('\n', "\n    ")));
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
        let home = public_home(module, first, self.file.catalog);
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
        self.needs.borrow_mut().insert(format!("from {home} import {first}{alias}"));
        format!("{name}{}", &rest[first.len()..])
    }

    /// A variable that holds this value, named after its type.
    fn bind(&self, text: String, value: Option<&Value>) -> String {
        let mut variables = self.variables.borrow_mut();
        if variables.contains(&text) {
            return text;
        }
        let stem = words(last_part(value.map_or("value", Value::type_name))).join("_");
        let is_free = |name: &String| {
            is_name(name)
                && !variables.contains(name)
                && !self.file.owners.contains_key(name.as_str())
                && !TAKEN.iter().chain(&FUNCTIONS).chain(&KEYWORDS).any(|taken| taken == name)
                && !self
                    .file
                    .catalog
                    .modules
                    .values()
                    .any(|own| own.imports.contains_key(name) || own.constants.contains(name))
        };
        let names = [stem.clone(), format!("other_{stem}")].into_iter();
        let name =
            names.chain((3..).map(|number| format!("value_{number}"))).find(is_free).unwrap_or_default();
        self.steps.borrow_mut().push(format!("{name} = {text}"));
        variables.push(name.clone());
        name
    }

    fn inside<T>(&self, write: impl FnOnce() -> T) -> T {
        let outer = self.is_inner.replace(true);
        let written = write();
        self.is_inner.set(outer);
        written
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
        let kept = kept.filter(|place| *place < texts.len()).map(|place| match self.is_inner.get() {
            true => std::mem::replace(&mut texts[place], "it".into()),
            false => {
                texts[place] = self.bind(texts[place].clone(), call.values().nth(place));
                texts[place].clone()
            }
        });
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
        match kept {
            Some(value) if self.is_inner.get() => format!("_after({value}, lambda it: {text})"),
            Some(variable) => {
                // A generator does its work only as it is listed.
                self.steps.borrow_mut().push(match self.results {
                    Results::Bare => text,
                    Results::Converted => format!("_plain({text})"),
                    Results::Checked => format!("_already_done({text})"),
                });
                variable
            }
            None => text,
        }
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
        let is_lazy = matches!(term.form, Form::And | Form::Or | Form::If | Form::Each(_));
        let part = |(place, part): (usize, &Term)| match () {
            () if (is_lazy && place > 0) || term.form == Form::Function("accepts") => {
                self.inside(|| self.term(part))
            }
            () => self.term(part),
        };
        let parts = term.parts.iter().enumerate().map(part).collect::<Written<Vec<_>>>()?;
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
        if let Some(text) = self.plainly(op, term, parts) {
            return text;
        }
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

    /// A comparison as people write it, where that means the same.
    fn plainly(&self, op: Op, term: &Term, parts: &[String]) -> Option<String> {
        let ([left, right], [a, b]) = (&term.parts[..], parts) else { return None };
        let is_bare_object = |part: &Term| {
            let Value::Object(object) = &part.value else { return false };
            let is_simple =
                |value: &Value| !value.contains(|own| matches!(own, Value::Object(_) | Value::Float(_)));
            let is_data =
                |state: &Snapshot| !state.own_equality && state.fields.iter().all(|(_, own)| is_simple(own));
            object.items().is_none()
                && object.state.as_ref().is_some_and(|state| is_data(state) && !state.fields.is_empty())
        };
        let floats = left.value.as_f64().zip(right.value.as_f64());
        let floats =
            floats.filter(|_| [left, right].iter().any(|part| matches!(part.value, Value::Float(_))));
        let [relative, absolute, at_zero] = self.case.margin.bounds();
        match (op, floats) {
            (Op::Eq | Op::Ne, _) if right.is_known() && right.value == Value::None => {
                Some(format!("{} {} None", atom(a), if op == Op::Eq { "is" } else { "is not" }))
            }
            (Op::Eq, _)
                if right.is_known()
                    && matches!((&left.value, &right.value), (Value::Bool(_), Value::Bool(_))) =>
            {
                Some(format!("{} is {b}", atom(a)))
            }
            (Op::Eq, Some((x, y))) if x.is_finite() && y.is_finite() => {
                self.needs.borrow_mut().insert("import math".into());
                let absolute = if x == 0.0 || y == 0.0 { at_zero } else { absolute };
                let bound = |name: &str, text: String, usual: &str| {
                    if text == usual { String::new() } else { format!(", {name}={text}") }
                };
                // Far from zero, the relative bound is the wider.
                let is_far = self.case.margin.relative * x.abs().max(y.abs()) >= self.case.margin.absolute
                    && x != 0.0
                    && y != 0.0;
                let absolute = if is_far { String::new() } else { bound("abs_tol", absolute, "0.0") };
                Some(format!("math.isclose({a}, {b}{}{absolute})", bound("rel_tol", relative, "1e-09")))
            }
            (Op::Ge, Some((x, y))) if x >= y => Some(op.spell(parts)),
            (Op::Le, Some((x, y))) if x <= y => Some(op.spell(parts)),
            (Op::Eq, _)
                if self.results != Results::Converted
                    && left.value.type_name() == right.value.type_name()
                    && (is_bare_object(left) || is_bare_object(right)) =>
            {
                Some(format!("vars({a}) == vars({b})"))
            }
            _ => None,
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
            ("accepts", _) => format!("_accepts(lambda: {})", self.inside(|| self.bare(&term.parts[0]))?),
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
