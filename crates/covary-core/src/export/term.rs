//! What is left of a law once its inputs are fixed: the calls, and whatever is done with their results.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::value::{Call, Op, SeqKind, Text, Value};

#[derive(Clone, Debug)]
pub struct Term {
    /// What it came to on the code as it is. Only a [`Form::Known`] may be written as this.
    pub value: Value,
    pub form: Form,
    pub parts: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// It rests on the inputs alone.
    Known,
    /// The parts are its [`Call::values`].
    Call(Arc<Call>),
    Operator(Op),
    /// A built-in. The one part of `accepts` is a call that may raise.
    Function(&'static str),
    /// A field, or a path in a scene.
    Field(Text),
    Seq(SeqKind),
    Not,
    And,
    Or,
    /// Test, then, else.
    If,
    /// Value, start, stop, step.
    Slice,
    /// A list of the second part, for each item of the first that passes the others. The number names the item.
    Each(usize),
    Item(usize),
}

/// Two floats are equal if they differ by no more than either bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margin {
    pub relative: f64,
    pub absolute: f64,
    /// Takes the place of `absolute` where one of them is zero.
    pub at_zero: f64,
}

/// One group of one relation.
#[derive(Clone, Debug)]
pub struct Case {
    /// Unless this is true, nothing is claimed.
    pub guard: Option<Term>,
    pub claim: Term,
    /// The dotted paths of the contexts that its calls need.
    pub within: BTreeSet<Text>,
    pub margin: Margin,
}

impl Term {
    pub fn known(value: Value) -> Self {
        Self { value, form: Form::Known, parts: vec![] }
    }

    pub fn is_known(&self) -> bool {
        self.form == Form::Known
    }

    pub fn is_object(&self) -> bool {
        matches!(self.value, Value::Object(_))
    }

    pub fn holds_objects(&self) -> bool {
        self.value.contains(|part| matches!(part, Value::Object(_)))
    }

    pub fn holds_floats(&self) -> bool {
        self.value.content().contains(|part| matches!(part, Value::Float(_)))
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts.iter().any(|part| part.any(test))
    }
}

impl Margin {
    /// To three digits, in the order of the fields.
    pub fn bounds(self) -> [String; 3] {
        let text = |bound: f64| crate::value::print::float(format!("{bound:.2e}").parse().unwrap_or(bound));
        [self.relative, self.absolute, self.at_zero].map(text)
    }

    /// The last is left out where it adds nothing.
    pub fn arguments(self) -> String {
        let mut texts = self.bounds().to_vec();
        texts.truncate(if texts[1] == texts[2] { 2 } else { 3 });
        texts.join(", ")
    }
}
