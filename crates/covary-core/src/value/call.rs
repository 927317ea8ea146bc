//! A request to run user code, and what can come of it.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::value::{Grid, Op, Text, Value, fingerprint};

/// In the place of a keyword, for an argument that holds further ones.
pub const SPREAD: &str = "**";

/// In the place of a method's name, for calling a function that a call has returned.
pub const CALL: &str = "__call__";

/// Recipes nest no deeper than this, so that replaying one stays cheap.
pub const MAX_RECIPE_DEPTH: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Callee {
    /// A function, or a class to construct, by dotted path.
    Function(Text),
    /// Like a function, where the arguments are all there is to the object that it builds.
    Data(Text),
    /// A scene around an instance of this class. Its one argument, if any, describes some parts.
    Scene(Text),
    /// A method of the first argument.
    Method(Text),
    /// A property or field of the first argument.
    Attribute(Text),
    Operator(Op),
    /// A constant or an enum member, by dotted path.
    Constant(Text),
    /// A copy of the first argument with this field set to the second.
    Put(Text),
    /// A grid of the rows in the first argument.
    Grid(Grid),
    /// A function that a relation file imports, by dotted path. It is no target, even if the project defines it.
    Helper(Text),
    /// A function without a name, by its text.
    Lambda(Text),
    /// An instance of this class that no constructor has seen. The arguments are its fields, and any that its class is
    /// allocated with.
    Restore(Text),
    /// The first argument itself, which shows it as a worker sees it.
    Echo,
}

/// The part of an observation that is wanted.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Want {
    Result,
    /// A positional argument as the call left it, and the parameter's name unless it is the first.
    Argument(usize, Option<Text>),
    Keyword(Text),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    // First, so that unequal calls are told apart at once.
    hash: u64,
    pub callee: Callee,
    pub args: Vec<Value>,
    pub keywords: Vec<(Text, Value)>,
    pub want: Want,
}

impl Call {
    pub fn new(callee: Callee, args: Vec<Value>) -> Self {
        Self::with(callee, args, vec![], Want::Result)
    }

    pub fn with(callee: Callee, args: Vec<Value>, keywords: Vec<(Text, Value)>, want: Want) -> Self {
        Self { hash: fingerprint(&(&callee, &args, &keywords, &want)), callee, args, keywords, want }
    }

    pub fn wanting(&self, want: Want) -> Self {
        Self::with(self.callee.clone(), self.args.clone(), self.keywords.clone(), want)
    }

    /// Positional arguments, then keyword arguments.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.args.iter().chain(self.keywords.iter().map(|(_, value)| value))
    }

    /// This call with the argument at `place` of [`Call::values`] replaced.
    pub fn replacing(&self, place: usize, value: Value) -> Self {
        let mut args = self.args.clone();
        let mut keywords = self.keywords.clone();
        match args.get_mut(place) {
            Some(arg) => *arg = value,
            None => keywords[place - self.args.len()].1 = value,
        }
        Self::with(self.callee.clone(), args, keywords, self.want.clone())
    }

    /// The same call as people write it, which for a frame is by columns.
    pub fn as_written(&self) -> Cow<'_, Self> {
        let rows = self.args.first().filter(|_| self.callee == Callee::Grid(Grid::Frame));
        rows.and_then(super::grid::columns_of)
            .map_or(Cow::Borrowed(self), |own| Cow::Owned(self.replacing(0, own)))
    }

    pub fn depth(&self) -> usize {
        let nested = self.values().filter_map(|value| match value {
            Value::Object(object) => Some(object.recipe.depth()),
            _ => None,
        });
        1 + nested.max().unwrap_or(0)
    }
}

impl Hash for Call {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// An error that a call raised.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Raised {
    /// The error's class, then its ancestors.
    pub classes: Vec<Text>,
    pub message: Text,
    /// Where the language can tell. It has no part in equality, since an edit elsewhere moves it.
    pub site: Option<Arc<Site>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    /// The file and the line of the project's that ran last, or nothing if none did.
    pub place: Text,
    pub raiser: Raiser,
    /// Whether it came about while another error was being dealt with.
    pub in_handler: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Raiser {
    /// A statement that is there to raise it.
    Project,
    Library,
    /// An operation that failed, such as indexing or a conversion.
    Operation,
}

impl PartialEq for Raised {
    fn eq(&self, other: &Self) -> bool {
        self.classes == other.classes && self.message == other.message
    }
}

impl Raised {
    pub fn new(classes: Vec<Text>, message: impl Into<Text>) -> Self {
        Self { classes, message: message.into(), site: None }
    }

    pub fn class(&self) -> &str {
        self.classes.first().map_or("an error", |class| class)
    }

    pub fn is_one_of(&self, names: &[String]) -> bool {
        names.iter().any(|name| self.classes.iter().any(|class| &**class == crate::names::last_part(name)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Returned(Value),
    Raised(Raised),
    /// The clock stopped the call.
    Hung,
    /// The call ran past its budget of statements.
    OverBudget,
    /// The process ended, or ran out of memory.
    Died(Text),
    /// The call tried something that confinement forbids.
    Effect(Text),
    /// An argument could not be built, so the call was not made.
    Unbuildable(Text),
    /// The call could not be made as asked: its module does not load, or an argument came out differently.
    Unavailable(Text),
    /// The call reached code that cannot run here. The text names what it needs.
    Unsupported(Text),
    /// Not tried, because too many calls before it hung or died.
    Skipped,
}

impl Outcome {
    /// What happened, as the end of a sentence that starts with the call, and what it wrote to stderr.
    pub fn summary(&self) -> (String, Option<String>) {
        let whole = match self {
            Self::Unavailable(why) => why.to_string(),
            other => other.describe(),
        };
        match whole.split_once("; its stderr: ") {
            Some((what, stderr)) => (what.into(), Some(stderr.into())),
            None => (whole, None),
        }
    }

    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Returned(value) => Some(value),
            _ => None,
        }
    }

    /// Whether meeting this outcome again would cost real time.
    pub fn is_costly(&self) -> bool {
        matches!(self, Self::Hung | Self::Died(_))
    }

    /// What happened, as the end of a sentence that starts with the call.
    pub fn describe(&self) -> String {
        match self {
            Self::Returned(_) => "returned".into(),
            Self::Raised(error) if error.message.is_empty() => format!("raised {}", error.class()),
            Self::Raised(error) => format!("raised {}: {}", error.class(), error.message),
            Self::Hung => "did not return within the time limit".into(),
            Self::OverBudget => "ran too many statements".into(),
            Self::Died(how) => how.to_string(),
            Self::Effect(what) => format!("tried to {what}"),
            Self::Unbuildable(why) => format!("was not made: building an argument {why}"),
            Self::Unavailable(why) => format!("could not be made: {why}"),
            Self::Unsupported(lack) => format!("needs {lack}"),
            Self::Skipped => "was not made".into(),
        }
    }
}
