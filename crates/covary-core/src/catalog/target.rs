//! What a language tells the core about one piece of callable code.

use std::sync::Arc;

use super::{Tolerance, TrialPolicy};
use crate::catalog::Type;
use crate::names::{is_name, last_part, words};
use crate::random::Pattern;
use crate::value::print::spell_call;
use crate::value::{Call, Callee, Op, SPREAD, Text, Value, Want};

/// Shorter inputs are drawn anyway, and longer ones cost too much.
const LIKELY_LENGTHS: std::ops::RangeInclusive<usize> = 8..=2000;

/// A place in [`crate::catalog::Catalog::targets`].
pub type TargetId = usize;

/// One value for each parameter of a target, or `None` where it is left out.
pub type Input = Vec<Option<Value>>;

#[derive(Clone, Debug, Default)]
pub struct Target {
    /// The dotted path that reports use.
    pub id: String,
    /// The dotted path that calls use. It is the class's for a constructor.
    pub path: Text,
    pub module: String,
    pub class: Option<Text>,
    pub file: String,
    pub line: u32,
    pub end_line: u32,
    pub kind: Kind,
    pub public: bool,
    pub audience: Audience,
    /// Supplied by the language rather than written in the project, and so never reported.
    pub implicit: bool,
    /// The receiver comes first.
    pub params: Vec<Param>,
    /// Whether it takes keyword arguments of any name.
    pub open_keywords: bool,
    /// Whether something, such as a decorator, may have changed which arguments it takes.
    pub loose_signature: bool,
    /// Its declaration on one line, as the source has it.
    pub signature: String,
    pub doc: String,
    pub literals: Literals,
    /// The last part of each name that the body calls.
    pub callees: Vec<String>,
    /// The dotted names that it mentions, which [`crate::catalog::Catalog::resolve`] may know.
    pub mentions: Vec<String>,
    /// The class that it is a way to get an object of, other than a constructor.
    pub makes: Option<Text>,
    /// The class of its results, where the source shows one.
    pub gives: Option<Text>,
    /// What its hint says of its result, where the language does not enforce that.
    pub returns: Type,
    /// What a call of it runs, for a constructor that stands for some other function.
    pub stands_for: Option<Callee>,
    /// Inputs that come with the language, for a constructor of the language's own.
    pub examples: Vec<Input>,
    /// The dotted path of a context that the relation files put round each of its calls.
    pub within: Option<Text>,
    pub pledge: Pledge,
    /// Whether the source suggests that it changes its receiver.
    pub mutates: bool,
    /// The first line of each statement in the body.
    pub statements: Vec<u32>,
    /// Whether it computes in single precision.
    pub single: bool,
    /// For one that does, whether there is any arithmetic or geometry in it, as opposed to mere copying.
    pub computes: bool,
    /// The names of the last parts of a result that is a tuple.
    pub outputs: Vec<String>,
    /// The last line of a guard that inputs must get past, for the target to count as called.
    pub guard: Option<u32>,
    /// Whether it builds an object that is nothing but its arguments.
    pub plain: bool,
    /// For a method whose receiver is a scene, the parts that it uses. For a scene's constructor, those that all have.
    pub scene: Option<Vec<Part>>,
    pub policy: TrialPolicy,
    /// For its relations that state none.
    pub tolerance: Option<Tolerance>,
    /// The paths of the fields of a record that reach it, unless all do.
    pub sent: Option<Vec<String>>,
    /// Why it cannot be called, where the source alone shows that.
    pub obstacle: Option<String>,
}

/// What a signature and its docs say of aborting, in a language where errors are returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pledge {
    #[default]
    MayAbort,
    /// Its docs name no abort.
    Returns,
    /// Nor does it need one, since its result can say that it failed.
    ReturnsErrors,
}

/// Who calls a public target. The project's own code may see to conditions that the target does not check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    #[default]
    Users,
    /// The project uses it, and its package offers other names but not this one.
    Mixed,
    /// The project uses it, and neither docs nor tests speak of it.
    Project,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Function,
    Constructor,
    Method,
    Property,
    Operator(Op),
    /// An operator whose receiver is the right operand.
    Reflected(Op),
}

#[derive(Clone, Debug, Default)]
pub struct Param {
    pub name: String,
    /// What a call names it, where that is not what its object does.
    pub alias: Option<String>,
    pub ty: Type,
    /// The part of its type that inputs are drawn from, if not all of it.
    pub usual: Option<Type>,
    pub passing: Passing,
    pub optional: bool,
    /// Whether the body never mentions it.
    pub unused: bool,
    /// The default, where it is a literal.
    pub default: Option<Value>,
    /// Types that its name and its use in the body suggest, likeliest first.
    pub guesses: Vec<Type>,
    /// Those that its docs name, or the body tests it for.
    pub described: Vec<Type>,
    /// The constants that the body compares it with, and its length with.
    pub compared: Vec<Value>,
    pub compared_lengths: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Passing {
    #[default]
    Positional,
    Keyword,
    /// Takes the remaining positional arguments. Its type is a list.
    Variadic,
    /// Takes the remaining keyword arguments. Its type is a dictionary.
    Keywords,
}

/// Something in a scene that a method reads or writes.
#[derive(Clone, Debug)]
pub struct Part {
    pub path: Text,
    /// `None` for a part that is only observed.
    pub ty: Option<Type>,
    pub read: bool,
    /// The values that the project gives it.
    pub seeds: Vec<Value>,
}

/// Constants in and around a target's source, nearest first.
#[derive(Clone, Debug, Default)]
pub struct Literals {
    pub numbers: Vec<Value>,
    /// Numbers that a length is compared with.
    pub lengths: Vec<usize>,
    pub texts: Vec<Text>,
    pub patterns: Vec<Arc<Pattern>>,
}

impl Literals {
    /// These, and then those of `other`.
    pub fn and(mut self, other: &Self) -> Self {
        fn add<T: Clone + PartialEq>(all: &mut Vec<T>, more: &[T]) {
            let new = Vec::from_iter(more.iter().filter(|own| !all.contains(own)).cloned());
            all.extend(new);
        }
        add(&mut self.numbers, &other.numbers);
        add(&mut self.lengths, &other.lengths);
        add(&mut self.texts, &other.texts);
        self.patterns.extend(other.patterns.iter().cloned());
        self
    }

    /// These with the constants of some laws or conditions first.
    pub fn after(&self, constants: impl IntoIterator<Item = Value>) -> Self {
        let mut all = self.clone();
        for constant in constants {
            match constant {
                Value::Str(text) if !all.texts.contains(&text) => all.texts.insert(0, text),
                Value::Int(_) | Value::Float(_) if !all.numbers.contains(&constant) => {
                    let len = constant.as_i64().and_then(|len| usize::try_from(len).ok());
                    all.lengths.extend(len.filter(|len| LIKELY_LENGTHS.contains(len)));
                    all.numbers.insert(0, constant);
                }
                _ => {}
            }
        }
        all
    }
}

impl Param {
    pub fn new(name: &str, ty: Type) -> Self {
        Self { name: name.into(), ty, ..Self::default() }
    }
}

impl Target {
    /// Whether this place, a file and a line with a colon between them, is in its body.
    pub fn holds(&self, place: &str) -> bool {
        place.rsplit_once(':').is_some_and(|(file, line)| {
            file == self.file
                && line.parse().is_ok_and(|line: u32| (self.line..=self.end_line).contains(&line))
        })
    }

    pub fn name(&self) -> &str {
        last_part(&self.path)
    }

    /// The class whose objects are generated by calling it.
    pub fn builds(&self) -> Option<&Text> {
        self.makes.as_ref().or((self.kind == Kind::Constructor).then_some(&self.path))
    }

    /// Whether it makes an object from another of the same class.
    pub fn derives(&self) -> bool {
        self.has_receiver() && self.makes.is_some() && self.makes == self.class
    }

    /// Whether generating an object may call it.
    pub fn is_builder(&self) -> bool {
        self.builds().is_some() || self.mutates
    }

    pub fn has_receiver(&self) -> bool {
        !matches!(self.kind, Kind::Function | Kind::Constructor)
    }

    /// Whether a change to this part of a record can reach it.
    pub fn is_sent(&self, path: &str) -> bool {
        let is_alike = |own: &String| own.split('.').zip(path.split('.')).all(|(a, b)| a == b || b == "*");
        path.is_empty() || self.sent.as_ref().is_none_or(|sent| sent.iter().any(is_alike))
    }

    /// Apart from its receiver.
    pub fn takes_arguments(&self) -> bool {
        self.params.len() > usize::from(self.has_receiver())
    }

    /// What a law calls the receiver.
    pub fn receiver_name(&self) -> String {
        if self.scene.is_some() {
            return if self.param("s").is_none() { "s" } else { "scene" }.to_owned();
        }
        let word = self.class.as_deref().and_then(|class| words(last_part(class)).pop()).unwrap_or_default();
        if self.param(&word).is_none() && is_name(&word) { word } else { "this".to_owned() }
    }

    pub fn param(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    /// The parameter that takes the argument with this keyword as it is.
    pub fn keyword(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| match param.passing {
            Passing::Keywords => name == SPREAD,
            _ => param.alias.as_ref().unwrap_or(&param.name) == name,
        })
    }

    pub fn callee(&self) -> Callee {
        match self.kind {
            _ if let Some(callee) = &self.stands_for => callee.clone(),
            Kind::Function | Kind::Constructor if self.plain => Callee::Data(self.path.clone()),
            Kind::Constructor if self.scene.is_some() => Callee::Scene(self.path.clone()),
            Kind::Function | Kind::Constructor => Callee::Function(self.path.clone()),
            Kind::Method => Callee::Method(self.name().into()),
            Kind::Property => Callee::Attribute(self.name().into()),
            Kind::Operator(op) | Kind::Reflected(op) => Callee::Operator(op),
        }
    }

    /// The parameter that the positional argument at `place` goes to.
    pub fn param_at(&self, place: usize) -> Option<usize> {
        if matches!(self.kind, Kind::Reflected(_)) {
            return 1usize.checked_sub(place);
        }
        let variadic = self.params.iter().position(|param| param.passing == Passing::Variadic);
        match variadic.filter(|first| place >= *first) {
            None => {
                self.params.get(place).filter(|param| param.passing == Passing::Positional).map(|_| place)
            }
            rest => rest,
        }
    }

    /// Sorts arguments into positional and keyword ones. `spread` unpacks the variadic argument.
    fn arrange<T>(&self, input: Vec<Option<T>>, spread: impl Fn(T) -> Vec<T>) -> (Vec<T>, Vec<(&str, T)>) {
        let mut args = Vec::new();
        let mut keywords = Vec::new();
        let mut gap = false;
        for (param, value) in self.params.iter().zip(input) {
            match (value, param.passing) {
                (None, _) => gap = true,
                (Some(_), Passing::Variadic) if gap => {}
                (Some(value), Passing::Variadic) => args.extend(spread(value)),
                (Some(value), Passing::Positional) if !gap => args.push(value),
                (Some(value), Passing::Keywords) => keywords.push((SPREAD, value)),
                (Some(value), _) => keywords.push((param.alias.as_deref().unwrap_or(&param.name), value)),
            }
        }
        if matches!(self.kind, Kind::Reflected(_)) {
            args.reverse();
        }
        (args, keywords)
    }

    pub fn call(&self, input: &[Option<Value>]) -> Call {
        let (args, keywords) =
            self.arrange(input.to_vec(), |rest| rest.members().unwrap_or_default().to_vec());
        let mut named: Vec<(Text, Value)> = Vec::new();
        for (name, value) in keywords {
            match value {
                Value::Dict(entries) if name == SPREAD => {
                    named.extend(entries.iter().filter_map(|(key, value)| {
                        Some((key.as_str().filter(|key| self.keyword(key).is_none())?.into(), value.clone()))
                    }))
                }
                _ => named.push((name.into(), value)),
            }
        }
        Call::with(self.callee(), args, named, Want::Result)
    }

    /// Law text that calls this target.
    pub fn spell(&self, input: Vec<Option<String>>, name: &dyn Fn(&str) -> String) -> String {
        let (args, keywords) =
            self.arrange(input, |rest| vec![format!("*{}", crate::value::print::atom(&rest))]);
        let keywords: Vec<_> = keywords.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        spell_call(&self.callee(), &args, &keywords, name)
    }

    /// The reverse of [`Target::call`].
    pub fn input_of(&self, call: &Call) -> Input {
        let mut input: Input = vec![None; self.params.len()];
        for (place, arg) in call.args.iter().enumerate() {
            let Some(param) = self.param_at(place).filter(|param| *param < input.len()) else { break };
            if self.params[param].passing == Passing::Variadic {
                input[param] = Some(Value::list(call.args[place..].iter().cloned()));
                break;
            }
            input[param] = Some(arg.clone());
        }
        let mut others = Vec::new();
        for (name, value) in &call.keywords {
            match self.keyword(name) {
                Some(param) => input[param] = Some(value.clone()),
                None => others.push((Value::Str(name.clone()), value.clone())),
            }
        }
        if let Some(param) = self.keyword(SPREAD).filter(|_| !others.is_empty()) {
            input[param] = Some(Value::dict(others));
        }
        input
    }

    /// How many of its statements ran, given the lines that did. A statement may span several.
    pub fn reached(&self, ran: impl Fn(u32) -> bool) -> usize {
        let ends = self.statements.iter().skip(1).copied().chain([self.end_line + 1]);
        self.statements.iter().zip(ends).filter(|(start, end)| (**start..*end).any(&ran)).count()
    }

    /// `input` with literal defaults written out.
    pub fn with_defaults(&self, input: &[Option<Value>]) -> Input {
        input
            .iter()
            .zip(&self.params)
            .map(|(value, param)| value.clone().or_else(|| param.default.clone()))
            .collect()
    }

    /// `input` without the arguments that only repeat a default.
    pub fn without_defaults(&self, input: &[Option<Value>]) -> Input {
        if self.params.iter().any(|param| param.passing == Passing::Variadic) {
            return input.to_vec();
        }
        input
            .iter()
            .zip(&self.params)
            .map(|(value, param)| value.clone().filter(|_| *value != param.default))
            .collect()
    }
}
