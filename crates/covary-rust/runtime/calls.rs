//! The registered functions, and how a call of the protocol reaches one.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::marker::PhantomData;

use crate::class::Object;
use crate::json::{Json, list, quoted};
use crate::value::{After, Fault, Made, Make, Val, View, misfit};
use crate::{system, wire};

/// `EPERM` and `EACCES`, with which confinement answers.
const FORBIDDEN: [i32; 2] = [1, 13];

/// Its name and its shape.
type Param = (&'static str, String);
type Function = Box<dyn Fn(&mut Args) -> Made<Val>>;

#[derive(Default)]
pub struct Registry {
    /// By path.
    functions: HashMap<&'static str, (Vec<Param>, Function)>,
    pub(crate) is_confined: bool,
}

/// The arguments of one call.
pub struct Args {
    values: std::vec::IntoIter<Val>,
    afters: Vec<After>,
    /// Whether the result is wanted as its `Debug` and `Display` texts.
    pub wants_text: bool,
    /// Otherwise it is dropped, since a guard such as `Drain` leaves its owner in order only then.
    pub wants_result: bool,
    was_forbidden: bool,
}

/// A parameter, whose type the compiler may have yet to work out.
pub struct Slot<T>(PhantomData<T>);

impl<T> Copy for Slot<T> {}

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Slot<T> {
    pub const IT: Self = Self(PhantomData);
}

impl<T: Make> Slot<T> {
    pub fn shape(self) -> String {
        T::shape()
    }

    pub fn take(self, args: &mut Args) -> Made<T> {
        let mut value = T::make(args.values.next().unwrap_or(Val::None))?;
        args.afters.push(value.after());
        Ok(value)
    }
}

impl Args {
    pub fn begin(&mut self) {
        system::take_error();
    }

    pub fn end(&mut self) {
        self.was_forbidden = FORBIDDEN.contains(&system::take_error());
    }
}

impl Registry {
    pub fn add(
        &mut self,
        path: &'static str,
        params: &[Param],
        function: impl Fn(&mut Args) -> Made<Val> + 'static,
    ) {
        self.functions.insert(path, (params.into(), Box::new(function)));
    }

    /// JSON that gives the shapes of each function's parameters.
    pub(crate) fn describe(&self) -> String {
        list(
            self.functions
                .iter()
                .map(|(path, (params, _))| list([quoted(path), list(params.iter().map(|(_, shape)| shape))])),
        )
    }

    /// `call` is `[kind, name, arguments, keywords, wanted]`.
    pub(crate) fn call(&self, call: &Json, wants_text: bool) -> Made<Val> {
        let (kind, name, wanted) = (call.at(0).text(), call.at(1).text(), call.at(4));
        let build =
            || call.at(2).items().iter().map(|value| wire::decode(value, self)).collect::<Made<Vec<Val>>>();
        let mut values = build()?;
        let receiver = if let Some(Val::Object(object)) = values.first() { Some(*object) } else { None };
        let path = match (kind, receiver) {
            ("f" | "c", _) => name.to_owned(),
            ("e", _) => return values.pop().map_or_else(misfit::<Val, _>, Ok),
            ("a", Some(object)) => return wire::field(object, name),
            ("m" | "o", Some(object)) => format!("{}.{name}", object.class.path),
            // A product with a number in front is written the other way round.
            ("o", None) if name == "mul" && matches!(values[..], [_, Val::Object(_)]) => {
                let operands = Json::List(call.at(2).items().iter().rev().cloned().collect());
                return self
                    .call(&Json::List(vec![call.at(0).clone(), call.at(1).clone(), operands]), wants_text);
            }
            _ => return Err(Fault::Unbuildable(format!("failed: `{name}` needs an object that has it"))),
        };
        let operator =
            receiver.filter(|_| kind == "o").map(|object| format!("{}.#{name}", object.class.path));
        let Some((params, function)) =
            operator.iter().chain([&path]).find_map(|key| self.functions.get(&**key))
        else {
            let derived =
                receiver.filter(|_| kind == "o").and_then(|object| operate(name, object, values.get(1)));
            return derived
                .ok_or_else(|| Fault::Unavailable(format!("there is no `{path}` that Covary can call")));
        };
        let place = |name: &Json| params.iter().position(|(own, _)| *own == name.text());
        for (place, value) in
            call.at(3).items().iter().filter_map(|pair| Some((place(pair.at(0))?, pair.at(1))))
        {
            values.resize(params.len(), Val::None);
            values[place] = wire::decode(value, self)?;
        }
        let wanted = wanted.count().or(place(wanted));
        let mut args = Args {
            values: values.into_iter(),
            afters: vec![],
            wants_text: wants_text && wanted.is_none(),
            wants_result: wanted.is_none(),
            was_forbidden: false,
        };
        let result = function(&mut args);
        if args.was_forbidden && self.is_confined {
            return Err(Fault::Effect);
        }
        match (result?, wanted) {
            (Val::None, None) if kind == "o" && path.starts_with("std.") => {
                Err(Fault::Raised(vec!["Overflow"], String::new()))
            }
            (result, None) => Ok(result),
            (_, Some(place)) => match args.afters.into_iter().nth(place).flatten() {
                Some(after) => Ok(after()),
                // The function had its own, so the caller's is as it was.
                None => build()?.into_iter().nth(place).map_or_else(misfit::<Val, _>, Ok),
            },
        }
    }
}

/// What a type's traits give it, derived or not.
fn operate(name: &str, Object { place, class }: Object, other: Option<&Val>) -> Option<Val> {
    let other = match other {
        Some(Val::Object(other)) if std::ptr::eq(other.class, class) => Some(other.place),
        _ => None,
    };
    let is = |test: fn(Ordering) -> bool| Some(Val::Bool(class.order?(place, other?).is_some_and(test)));
    match name {
        "eq" | "ne" => Some(Val::Bool(
            other.zip(class.equal).is_some_and(|(other, equal)| equal(place, other)) == (name == "eq"),
        )),
        "lt" => is(Ordering::is_lt),
        "le" => is(Ordering::is_le),
        "gt" => is(Ordering::is_gt),
        "ge" => is(Ordering::is_ge),
        "str" => Some(Val::Text(class.display?(place))),
        "repr" => Some(Val::Text(class.debug?(place))),
        "hash" => Some(class.hash?(place).view()),
        "iter" => Some(class.items?(place)),
        "bool" => Some(Val::Bool(true)),
        _ => None,
    }
}
