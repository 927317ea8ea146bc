//! Code whose mutants could only be noise, and code that the user has marked.

use std::collections::BTreeSet;

use covary_core::names::{last_part, words};
use ruff_python_ast::token::{TokenKind, Tokens};
use ruff_python_ast::{Decorator, Expr, ExprCall, Stmt};
use ruff_text_size::Ranged;

use crate::scan::{Lines, dotted};

pub const ANNOTATIONS: &str = "annotations";
pub const DOCSTRINGS: &str = "docstrings";
pub const LOGGING: &str = "logging";
pub const METADATA: &str = "metadata";
pub const PRAGMA: &str = "pragma";
pub const COMPILED: &str = "jit_compiled";
pub const TOO_DEEP: &str = "too_deep";

const LOG_METHODS: [&str; 10] =
    ["debug", "info", "warning", "warn", "error", "exception", "critical", "fatal", "log", "trace"];
const TYPE_MAKERS: [&str; 6] =
    ["TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "TypeAliasType", "TypedDict"];
const GENERICS: [&str; 14] = [
    "Union",
    "Optional",
    "Literal",
    "Callable",
    "Annotated",
    "List",
    "Dict",
    "Tuple",
    "Set",
    "Type",
    "list",
    "dict",
    "tuple",
    "type",
];
/// Special names whose values change how code runs.
const BEHAVING: [&str; 4] = ["__slots__", "__match_args__", "__hash__", "__tablename__"];

fn last_name(node: &Expr) -> Option<&str> {
    match node {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(access) => Some(&access.attr),
        Expr::Call(call) => last_name(&call.func),
        _ => None,
    }
}

pub fn of_call(call: &ExprCall) -> Option<&'static str> {
    let name = last_name(&call.func)?;
    let is_logger = |node: &Expr| {
        last_name(node)
            .and_then(|name| words(name).pop())
            .is_some_and(|word| ["log", "logger", "logging"].contains(&&*word))
    };
    let logs = call
        .func
        .as_attribute_expr()
        .is_some_and(|access| LOG_METHODS.contains(&name) && is_logger(&access.value));
    if logs || ["getLogger", "get_logger", "basicConfig", "NullHandler"].contains(&name) {
        Some(LOGGING)
    } else {
        TYPE_MAKERS.contains(&name).then_some(ANNOTATIONS)
    }
}

/// Whether the first argument is a type.
pub fn is_cast(call: &ExprCall) -> bool {
    dotted(&call.func).is_some_and(|name| ["cast", "typing.cast", "t.cast"].contains(&&*name))
}

fn is_type(node: &Expr) -> bool {
    match node {
        Expr::Subscript(generic) => last_name(&generic.value).is_some_and(|name| GENERICS.contains(&name)),
        Expr::BinOp(union) if union.op.is_bit_or() => [&union.left, &union.right].iter().any(|side| {
            let is_built_in =
                last_name(side).is_some_and(|name| ["int", "str", "float", "bytes", "bool"].contains(&name));
            side.is_none_literal_expr() || (is_built_in && side.is_name_expr()) || is_type(side)
        }),
        _ => false,
    }
}

pub fn of_decorators(decorators: &[Decorator]) -> Option<&'static str> {
    decorators.iter().find_map(|decorator| match last_name(&decorator.expression)? {
        "overload" => Some(ANNOTATIONS),
        "jit" | "njit" | "guvectorize" | "cfunc" => Some(COMPILED),
        _ => None,
    })
}

pub fn is_type_checking(test: &Expr) -> bool {
    dotted(test).is_some_and(|name| last_part(&name) == "TYPE_CHECKING")
}

pub fn is_main_guard(test: &Expr) -> bool {
    test.as_compare_expr().is_some_and(|compare| last_name(&compare.left) == Some("__name__"))
}

pub fn of_statement(statement: &Stmt, in_function: bool) -> Option<&'static str> {
    let (target, value) = match statement {
        Stmt::TypeAlias(_) => return Some(ANNOTATIONS),
        Stmt::Expr(alone) if alone.value.is_string_literal_expr() => return Some(DOCSTRINGS),
        Stmt::Expr(alone) => return alone.value.as_call_expr().and_then(of_call),
        Stmt::AnnAssign(assign) if last_name(&assign.annotation) == Some("TypeAlias") => {
            return Some(ANNOTATIONS);
        }
        Stmt::AnnAssign(assign) => (&*assign.target, assign.value.as_deref()?),
        Stmt::AugAssign(assign) => (&*assign.target, &*assign.value),
        Stmt::Assign(assign) => (assign.targets.first()?, &*assign.value),
        _ => return None,
    };
    match last_name(target)? {
        "__doc__" => Some(DOCSTRINGS),
        _ if in_function => None,
        name if name.starts_with("__") && name.ends_with("__") && !BEHAVING.contains(&name) => Some(METADATA),
        name => (name == "TYPE_CHECKING" || is_type(value)).then_some(ANNOTATIONS),
    }
}

/// The lines that `# pragma: no mutate` marks.
#[derive(Default)]
pub struct Pragmas {
    lines: BTreeSet<u32>,
    /// The lines whose mark covers the whole block that they open.
    blocks: BTreeSet<u32>,
}

impl Pragmas {
    pub fn find(text: &str, tokens: &Tokens, lines: &Lines) -> Self {
        let mut pragmas = Self::default();
        let mut started = None;
        for token in tokens.iter().filter(|token| token.kind() == TokenKind::Comment) {
            let words = words(&text[token.range()].to_lowercase()).join(" ");
            let Some((_, rest)) =
                words.split_once("pragma").and_then(|(_, rest)| rest.split_once("no mutate"))
            else {
                continue;
            };
            let line = lines.of(token.start());
            pragmas.lines.insert(line);
            match rest.split_whitespace().next() {
                Some("block") => _ = pragmas.blocks.insert(line),
                Some("start") => _ = started.get_or_insert(line),
                Some("end") => pragmas.lines.extend(started.take().unwrap_or(line)..line),
                _ => {}
            }
        }
        pragmas
            .lines
            .extend(started.into_iter().flat_map(|line| line..=lines.of(ruff_text_size::TextSize::of(text))));
        pragmas
    }

    pub fn marks(&self, lines: std::ops::RangeInclusive<u32>) -> bool {
        self.lines.range(lines).next().is_some()
    }

    pub fn marks_block(&self, lines: std::ops::RangeInclusive<u32>) -> bool {
        self.blocks.range(lines).next().is_some()
    }
}
