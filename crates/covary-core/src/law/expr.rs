//! The tree of a law.

use std::ops::Range;

use super::builtins::Builtin;
use crate::value::{Callee, Op, SeqKind, Text, Value};

pub type Span = Range<usize>;

/// The parser makes `Name` and `Apply`; resolution replaces them with the variants after them.
#[derive(Clone, Debug)]
pub enum Expr {
    Literal(Value),
    Seq(SeqKind, Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    Starred(Box<Expr>),
    Operator(Op, Vec<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// Test, then, else.
    If(Box<[Expr; 3]>),
    /// Value, start, stop, step.
    Slice(Box<[Expr; 4]>),
    Attribute(Box<Expr>, Text, Span),
    Comprehension(Box<Comprehension>),
    Name(String, Span),
    Apply(Box<Expr>, Arguments),
    Variable(usize),
    /// A variable that a comprehension binds.
    Local(usize),
    /// A function, a constructor, a constant, or a method of the first argument.
    Call(Callee, Arguments),
    Builtin(&'static Builtin, Vec<Expr>),
    /// `after(call)`, or `after(call, 'name')`.
    After(Box<Expr>, Option<Text>),
    /// `accepts(call)`.
    Accepts(Box<Expr>),
}

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub positional: Vec<Expr>,
    pub keywords: Vec<(Text, Expr)>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Comprehension {
    /// `None` builds a dictionary, from elements that are pairs.
    pub kind: Option<SeqKind>,
    pub element: Expr,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    /// A name, or a tuple of patterns.
    pub pattern: Expr,
    pub source: Expr,
    pub tests: Vec<Expr>,
}

impl Expr {
    /// The direct parts, in the order they are written.
    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Self::Literal(_) | Self::Name(..) | Self::Variable(_) | Self::Local(_) => vec![],
            Self::Seq(_, parts)
            | Self::Operator(_, parts)
            | Self::And(parts)
            | Self::Or(parts)
            | Self::Builtin(_, parts) => parts.iter().collect(),
            Self::Dict(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            Self::Starred(inner)
            | Self::Not(inner)
            | Self::Attribute(inner, ..)
            | Self::After(inner, _)
            | Self::Accepts(inner) => vec![inner],
            Self::If(parts) => vec![&parts[1], &parts[0], &parts[2]],
            Self::Slice(parts) => parts.iter().collect(),
            Self::Comprehension(inner) => {
                let clauses =
                    inner.clauses.iter().flat_map(|clause| [&clause.source].into_iter().chain(&clause.tests));
                [&inner.element].into_iter().chain(clauses).collect()
            }
            Self::Apply(function, arguments) => [&**function].into_iter().chain(arguments.all()).collect(),
            Self::Call(_, arguments) => arguments.all().collect(),
        }
    }

    /// Visits every node, a parent before its parts.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }

    pub fn literals(&self) -> Vec<Value> {
        let mut found = Vec::new();
        self.walk(&mut |node| {
            found.extend(if let Self::Literal(value) = node { Some(value.clone()) } else { None })
        });
        found
    }

    /// `b.c`, if this is `a.b.c` and `a` is a variable.
    pub fn path_in_variable(&self) -> Option<String> {
        let Self::Attribute(owner, name, _) = self else { return None };
        match **owner {
            Self::Variable(_) => Some(name.to_string()),
            _ => owner.path_in_variable().map(|path| format!("{path}.{name}")),
        }
    }

    /// `a.b.c`, if that is all this is.
    pub fn dotted(&self) -> Option<(String, Span)> {
        match self {
            Self::Name(name, span) => Some((name.clone(), span.clone())),
            Self::Attribute(owner, name, span) => {
                owner.dotted().map(|(path, start)| (format!("{path}.{name}"), start.start..span.end))
            }
            _ => None,
        }
    }
}

impl Arguments {
    pub fn all(&self) -> impl Iterator<Item = &Expr> {
        self.positional.iter().chain(self.keywords.iter().map(|(_, value)| value))
    }
}
