//! Writes a case as an assertion in Rust.

use std::cell::RefCell;
use std::collections::BTreeSet;

use covary_core::export::{Case, Form, Statement, Term, Written, lacks};
use covary_core::value::{Call, Callee, Op, SeqKind, Value, Want};

use crate::project::Project;
use crate::scan::Function;
use crate::shape::{Hole, bracketed};

/// Built-ins that are methods of `law::Value`, with how many arguments they take; of `Within`; and of `f64`.
const METHODS: [(&str, usize); 24] = [
    ("list", 1),
    ("set", 1),
    ("dict", 1),
    ("all", 1),
    ("any", 1),
    ("reversed", 1),
    ("sorted", 1),
    ("unique", 1),
    ("min", 1),
    ("max", 1),
    ("sum", 1),
    ("mean", 1),
    ("transpose", 1),
    ("casefold", 1),
    ("swap_axes", 1),
    ("quarter_turn", 1),
    ("norm", 1),
    ("scale", 2),
    ("shift", 2),
    ("translate", 2),
    ("rotate", 2),
    ("dot", 2),
    ("dist", 2),
    ("pow", 2),
];
const COMPARING: [&str; 7] =
    ["same_items", "subset", "disjoint", "adds", "removes", "startswith", "endswith"];
const REAL: [&str; 8] = ["sqrt", "exp", "sin", "cos", "tan", "asin", "acos", "atan"];
const PUBLIC_ONLY: &str = "which a test outside the crate cannot call";

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// With Rust's own `==`, where that means the same.
    Native,
    /// Results are compared as a law sees them.
    Compared,
    /// They are also converted before another call gets them.
    Converted,
}

pub struct Speller<'a> {
    project: &'a Project,
    case: &'a Case,
    style: Style,
    /// The crates that it calls, and those whose traits it may need.
    crates: RefCell<[BTreeSet<&'a str>; 2]>,
    provisos: RefCell<BTreeSet<String>>,
}

fn has_own_equality(value: &Value) -> bool {
    value.contains(|part| matches!(part, Value::Object(own) if own.state.as_ref().is_some_and(|state| state.own_equality)))
}

/// An expression whose `Debug` text reads as the value.
fn data(value: &Value, object: &dyn Fn(&Value) -> Written) -> Written {
    let all = |items: &[Value]| items.iter().map(|item| data(item, object)).collect::<Written<Vec<_>>>();
    let is_small = |item: &Value| item.as_i64().is_some_and(|number| i32::try_from(number).is_ok());
    Ok(match value {
        Value::None => "()".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => format!("{number}{}", if is_small(value) { "" } else { "i128" }),
        Value::Float(x) if x.is_finite() => format!("{x:?}"),
        Value::Float(x) => format!("{x:?}").replace("inf", "f64::INFINITY").replace("NaN", "f64::NAN"),
        Value::Str(text) => format!("{text:?}"),
        Value::Bytes(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
        Value::Seq(SeqKind::List, items) => {
            let kinds: [&dyn Fn(&Value) -> bool; 3] = [
                &|item| matches!(item, Value::Int(_)) && is_small(item),
                &|item| matches!(item, Value::Float(_)),
                &|item| matches!(item, Value::Str(_)),
            ];
            let is_even = !items.is_empty() && kinds.iter().any(|kind| items.iter().all(kind));
            if is_even {
                format!("[{}]", all(items)?.join(", "))
            } else {
                sequence(SeqKind::List, &all(items)?)
            }
        }
        Value::Seq(kind, items) => sequence(*kind, &all(items)?),
        Value::Dict(entries) if entries.is_empty() => sequence(SeqKind::Set, &[]),
        Value::Dict(entries) => {
            let pairs: Vec<Value> =
                entries.iter().map(|(key, part)| Value::tuple([key.clone(), part.clone()])).collect();
            format!("{}.dict()", sequence(SeqKind::List, &all(&pairs)?))
        }
        Value::Object(_) => object(value)?,
    })
}

fn sequence(kind: SeqKind, items: &[String]) -> String {
    let listed = || {
        format!("list(&[{}])", items.iter().map(|item| format!("of({item})")).collect::<Vec<_>>().join(", "))
    };
    match kind {
        SeqKind::Tuple => format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" }),
        SeqKind::List => listed(),
        SeqKind::Set => listed() + ".set()",
    }
}

/// What a law saw of a result, with each object as a map of its fields.
fn seen(value: &Value) -> Written {
    data(value, &|object| {
        let Value::Object(own) = object else { return seen(object) };
        let fields = own.state.iter().flat_map(|state| &state.fields);
        seen(&Value::dict(fields.map(|(name, part)| (Value::Str(name.clone()), part.clone()))))
    })
}

impl<'a> Speller<'a> {
    pub fn new(project: &'a Project, case: &'a Case, style: Style) -> Self {
        Self { project, case, style, crates: RefCell::default(), provisos: RefCell::default() }
    }

    /// The second, if there is one, has the crates' traits in scope.
    pub fn statements(self) -> Written<Vec<Statement>> {
        let claim = self.assertion(&self.case.claim)?;
        let text = match &self.case.guard {
            Some(guard) => format!("if {} {{ {claim} }}", self.truth(guard)?),
            None => claim,
        };
        let [called, with_traits] = self.crates.into_inner();
        let is_old = self.project.workspace.crates.iter().any(|own| own.edition < 2018);
        let needs: BTreeSet<String> =
            called.iter().filter(|_| is_old).map(|name| format!("extern crate {name};")).collect();
        let plain = Statement { text, needs, proviso: self.provisos.into_inner().into_iter().collect() };
        let imports: String = with_traits.iter().map(|name| format!("use {name}::*; ")).collect();
        let scoped = |code: &str| format!("{{ use std::{{borrow::*, ops::*}}; {imports}{code} }}");
        let second =
            Statement { text: scoped(&plain.text), proviso: scoped(&plain.proviso), ..plain.clone() };
        Ok([plain].into_iter().chain((!imports.is_empty()).then_some(second)).collect())
    }

    fn assertion(&self, claim: &Term) -> Written {
        if let (Form::Operator(op @ (Op::Eq | Op::Ne)), [left, right]) = (&claim.form, &claim.parts[..])
            && !claim.parts.iter().any(Term::holds_floats)
        {
            let name = op.name();
            if self.style == Style::Native {
                return Ok(format!("assert_{name}!({});", self.natives(left, right)?.join(", ")));
            } else if !claim.parts.iter().any(Term::holds_objects) {
                return Ok(format!("assert_{name}!({}, {});", self.dynamic(left)?, self.dynamic(right)?));
            }
        }
        Ok(format!("assert!({});", self.truth(claim)?))
    }

    /// Two expressions that Rust can compare.
    fn natives(&self, left: &Term, right: &Term) -> Written<[String; 2]> {
        match [self.native(left)?, self.native(right)?] {
            [Some(Hole::Optional(left)), Some(Hole::Optional(right))] => Ok([left, right]),
            [Some(left), Some(right)] => Ok([left.bare(), right.bare()]),
            _ => lacks("a type's own comparison of values that the law computes"),
        }
    }

    fn truth(&self, term: &Term) -> Written {
        let all =
            || term.parts.iter().map(|part| Ok(bracketed(&self.truth(part)?))).collect::<Written<Vec<_>>>();
        Ok(match &term.form {
            Form::Not => format!("!{}", all()?[0]),
            Form::And => all()?.join(" && "),
            Form::Or => all()?.join(" || "),
            Form::Known | Form::Operator(Op::Contains) | Form::Function(_)
                if matches!(term.value, Value::Bool(_)) =>
            {
                self.any(term)?
            }
            Form::Operator(op) if op.is_comparison() => self.any(term)?,
            _ => match self.native(term)? {
                Some(Hole::Native(text)) if matches!(term.value, Value::Bool(_)) => text,
                _ => format!("{}.truth()", self.dynamic(term)?),
            },
        })
    }

    /// An expression of type `law::Value`.
    fn dynamic(&self, term: &Term) -> Written {
        let text = self.any(term)?;
        let is_sum =
            matches!(term.form, Form::Operator(Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Mod | Op::Neg));
        Ok(if is_sum && !term.parts.iter().any(Term::is_object) {
            bracketed(&text)
        } else {
            format!("of({text})")
        })
    }

    fn known(&self, value: &Value) -> Written {
        data(value, &|object| {
            if let Value::Object(own) = object {
                self.note(&own.recipe)?;
            }
            self.project.object(object).map_or_else(|| lacks("an object from inside another"), Ok)
        })
    }

    /// Refuses what is private, and notes the crate.
    fn note(&self, call: &Call) -> Written<Option<&'a Function>> {
        let Project { source, workspace, .. } = self.project;
        let Some(function) = self.project.function(call) else { return Ok(None) };
        let krate = &workspace.crates[source.modules[function.module].krate];
        let mut crates = self.crates.borrow_mut();
        if krate.is_program || !function.public {
            return Err(format!("it calls {}, {PUBLIC_ONLY}", function.id));
        }
        crates[0].insert(&krate.name);
        crates[1].extend(
            function.owner.as_ref().and_then(|owner| owner.interface.as_ref()).map(|_| krate.name.as_str()),
        );
        Ok(Some(function))
    }

    /// The term in the project's own types, unless it is one that only a law can compute.
    fn native(&self, term: &Term) -> Written<Option<Hole>> {
        let own = |place: usize| match self.native(&term.parts[place])? {
            Some(hole) => Ok(bracketed(&hole.bare())),
            None => lacks("an object that the law computes"),
        };
        let of_object = term.parts.first().is_some_and(Term::is_object);
        Ok(Some(Hole::Native(match &term.form {
            Form::Known
                if term.is_object()
                    || !matches!(term.value, Value::Seq(..) | Value::Dict(_) | Value::None) =>
            {
                self.known(&term.value)?
            }
            Form::Call(call) => return self.call(term, call).map(Some),
            Form::Field(name) if of_object && term.holds_objects() => {
                format!("{}.{}", own(0)?, name.trim_matches('_'))
            }
            Form::Operator(op) if term.parts.iter().any(Term::is_object) && !op.is_comparison() => {
                let call = Call::new(
                    Callee::Operator(*op),
                    term.parts.iter().map(|part| part.value.clone()).collect(),
                );
                match op {
                    _ if self.project.function(&call).is_some() => return self.call(term, &call).map(Some),
                    Op::Str => format!("{}.to_string()", own(0)?),
                    Op::Repr => format!("format!(\"{{:?}}\", {})", own(0)?),
                    Op::Hash => format!("hash({})", own(0)?),
                    Op::Iter => format!("{}.collect::<Vec<_>>()", own(0)?),
                    Op::Add | Op::Sub | Op::Mul | Op::Div => op.spell(&[own(0)?, own(1)?]),
                    _ => return lacks(format!("`{}` of an object", op.name())),
                }
            }
            _ => return Ok(None),
        })))
    }

    fn argument(&self, term: &Term) -> Written<Value> {
        Ok(match &term.form {
            Form::Known => term.value.clone(),
            Form::Seq(kind) => {
                Value::Seq(*kind, term.parts.iter().map(|part| self.argument(part)).collect::<Written<_>>()?)
            }
            _ => {
                match self.native(term)?.filter(|_| self.style != Style::Converted || term.holds_objects()) {
                    Some(hole) => hole.value(),
                    None => Hole::Dynamic(self.dynamic(term)?).value(),
                }
            }
        })
    }

    fn call(&self, term: &Term, call: &Call) -> Written<Hole> {
        let function = self.note(call)?;
        let values = term.parts.iter().map(|part| self.argument(part)).collect::<Written<Vec<_>>>()?;
        let open = values
            .into_iter()
            .enumerate()
            .fold(call.clone(), |open, (place, value)| open.replacing(place, value));
        let text = match (self.project.spell_as(call, &open), &call.callee, &term.parts[..]) {
            (Some(text), ..) => text,
            (None, Callee::Method(name), [own]) if let Some(own) = self.native(own)? => {
                format!("{}.{name}()", bracketed(&own.bare()))
            }
            _ => return lacks("a value that the law computes as an argument of this type"),
        };
        let Some(function) = function.filter(|_| call.want == Want::Result) else {
            return Ok(Hole::Native(text));
        };
        let declared = function.signature.rsplit_once("->").map_or("", |(_, declared)| declared.trim());
        let outer = declared.split('<').next().unwrap_or_default();
        let text = if outer.ends_with("Result") && function.operator.is_none() {
            format!("{text}.unwrap()")
        } else {
            text
        };
        Ok(match &term.value {
            _ if outer.ends_with("Option") => Hole::Optional(text),
            Value::Seq(..) | Value::Bytes(_) if declared.contains("Iter") || declared.contains("Chars") => {
                Hole::Native(format!("{}.collect::<Vec<_>>()", bracketed(&text)))
            }
            // A type that a law cannot look into is seen as its text.
            Value::Str(_) if !["str", "String", "char"].iter().any(|name| declared.contains(name)) => {
                Hole::Native(format!("{}.to_string()", bracketed(&text)))
            }
            _ if declared.starts_with('&') && term.value.as_str().is_none() => {
                Hole::Native(format!("{}.to_owned()", bracketed(&text)))
            }
            _ => Hole::Native(text),
        })
    }

    /// An expression whose `Debug` text reads as the term's value. A comparison gives a `bool`.
    fn any(&self, term: &Term) -> Written {
        if term.is_known() {
            return self.known(&term.value);
        } else if let Some(hole) = self.native(term)? {
            if !term.any(&|part| matches!(part.form, Form::Item(_))) {
                let text = hole.text();
                let expected = seen(&term.value)?;
                let why = "a result's Debug text does not show what the law compares";
                self.provisos.borrow_mut().insert(format!("assert!(shows({text}, {expected}), \"{why}\"); "));
            }
            return Ok(hole.text().into());
        }
        let first = || self.dynamic(&term.parts[0]);
        let part = |place: usize| self.any(&term.parts[place]);
        Ok(match &term.form {
            Form::Operator(op) => self.operator(*op, term)?,
            Form::Function(name) => self.function(name, term)?,
            Form::Field(name) => format!("{}.field({name:?})", first()?),
            Form::Seq(kind) => sequence(*kind, &self.parts(term, 0)?),
            Form::And | Form::Or if !term.parts.iter().all(|own| matches!(own.value, Value::Bool(_))) => {
                return lacks("`and` or `or` of values that are not truths");
            }
            Form::Not | Form::And | Form::Or => self.truth(term)?,
            Form::If => format!(
                "if {} {{ of({}) }} else {{ of({}) }}",
                self.truth(&term.parts[0])?,
                part(1)?,
                part(2)?
            ),
            Form::Slice => format!("{}.slice({})", first()?, self.parts(term, 1)?.join(", ")),
            Form::Each(number) => {
                let tests = term.parts[2..]
                    .iter()
                    .map(|test| Ok(format!(".filter(|item{number}| {})", self.truth(test)?)));
                format!(
                    "{}{}.map(|item{number}| of({}))",
                    first()?,
                    tests.collect::<Written<String>>()?,
                    part(1)?
                )
            }
            Form::Item(number) => format!("item{number}"),
            Form::Known | Form::Call(_) => return lacks("a call of this kind"),
        })
    }

    fn parts(&self, term: &Term, from: usize) -> Written<Vec<String>> {
        term.parts[from..].iter().map(|part| self.any(part)).collect()
    }

    fn bounds(&self, term: &Term) -> String {
        match term.parts.iter().any(Term::holds_floats) {
            true => format!("Within({})", self.case.margin.bounds().join(", ")),
            false => "EXACT".into(),
        }
    }

    fn within(&self, method: &str, term: &Term) -> Written {
        Ok(format!("{}.{method}({})", self.bounds(term), self.parts(term, 0)?.join(", ")))
    }

    fn comparison(&self, op: Op, term: &Term) -> Written {
        let is_equality = matches!(op, Op::Eq | Op::Ne);
        let is_exact = !term.parts.iter().any(Term::holds_floats);
        let is_own = match is_equality {
            true => term.parts.iter().any(|part| has_own_equality(&part.value)),
            false => term.parts.iter().any(Term::holds_objects),
        };
        let natives = self.natives(&term.parts[0], &term.parts[1]);
        let not = if op == Op::Ne { "!" } else { "" };
        // An `Option` has an order, and a law gives `None` none.
        let is_plain = is_exact
            && self.style == Style::Native
            && !term.parts.iter().any(|part| part.value == Value::None);
        Ok(match (op, natives) {
            (_, Ok(sides)) if is_own && is_equality && !is_exact => {
                self.parts(term, 0)?;
                format!("{not}{}.alike({})", self.bounds(term), sides.join(", "))
            }
            (_, Ok(sides)) if is_own || is_plain => op.spell(&sides),
            (_, Err(why)) if is_own && (is_exact || !is_equality) => return Err(why),
            (Op::Ge, _) => self.within("at_least", term)?,
            (Op::Le, _) => self.within("at_most", term)?,
            (Op::Gt, _) => self.within("above", term)?,
            (Op::Lt, _) => self.within("below", term)?,
            _ => format!("{not}{}", self.within("equal", term)?),
        })
    }

    fn operator(&self, op: Op, term: &Term) -> Written {
        let first = || self.dynamic(&term.parts[0]);
        let method = |name: &str| Ok(format!("{}.{name}({})", first()?, self.parts(term, 1)?.join(", ")));
        match op {
            _ if op.is_comparison() => self.comparison(op, term),
            Op::Contains => self.within("contains", term),
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Mod => {
                Ok(op.spell(&[first()?, self.any(&term.parts[1])?]))
            }
            Op::Neg => Ok(format!("-{}", first()?)),
            Op::FloorDiv | Op::Pow | Op::Abs | Op::Len | Op::Float => method(op.name()),
            Op::Index => method("at"),
            Op::Iter => method("list"),
            Op::Bool => method("truth"),
            Op::Str if term.parts[0].value.as_str().is_some() => method("text"),
            Op::Str if matches!(term.parts[0].value, Value::Int(_)) => method("to::<String>"),
            Op::Int if matches!(term.parts[0].value, Value::Int(_) | Value::Bool(_)) => method("to::<i128>"),
            _ => lacks(format!("`{}` of a result", op.name())),
        }
    }

    fn function(&self, name: &str, term: &Term) -> Written {
        let first = || self.dynamic(&term.parts[0]);
        let count = term.parts.len();
        Ok(match (name, count) {
            ("accepts", _) => match self.native(&term.parts[0])? {
                Some(call) => format!("accepts(|| {{ let _ = {}; }})", call.text()),
                None => return lacks("`accepts` of this"),
            },
            ("min" | "max", 2..) => format!("{}.{name}()", sequence(SeqKind::List, &self.parts(term, 0)?)),
            ("upper" | "lower", 1) => format!("{}.text().to_{name}case()", first()?),
            ("strip", 1) => format!("{}.text().trim()", first()?),
            ("log", 1) => format!("{}.float().ln()", first()?),
            _ if REAL.contains(&name) => format!("{}.float().{name}()", first()?),
            _ if COMPARING.contains(&name) => self.within(name, term)?,
            _ if METHODS.contains(&(name, count)) => {
                format!("{}.{name}({})", first()?, self.parts(term, 1)?.join(", "))
            }
            _ => return lacks(format!("`{name}` of a result")),
        })
    }
}
