//! What a function's body mentions: constants, names, and how it treats its parameters.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::names::last_part;
use covary_core::value::Value;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, walk_expr, walk_stmt};
use ruff_python_ast::{Expr, ExprContext, Operator, Stmt};
use ruff_text_size::{Ranged, TextSize};

use super::hints::Hint;
use super::literals::{constant, dotted};

/// Code nested deeper than this is not looked at.
const MAX_DEPTH: usize = 150;
const MAX_CONSTANTS: usize = 300;
const MUTATING_METHODS: [&str; 18] = [
    "append",
    "appendleft",
    "extend",
    "insert",
    "pop",
    "popleft",
    "popitem",
    "remove",
    "discard",
    "add",
    "clear",
    "update",
    "setdefault",
    "sort",
    "reverse",
    "rotate",
    "move_to_end",
    "write",
];

/// A number as a length that inputs can be made to have.
pub fn as_length(value: &Value) -> Option<usize> {
    value.as_i64().and_then(|len| usize::try_from(len.unsigned_abs()).ok()).filter(|len| *len <= 5000)
}

pub struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        Self(
            (0..bytes.len())
                .filter(|at| {
                    bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
                })
                .collect(),
        )
    }

    /// Where the line that holds `offset` starts.
    pub fn start_of(&self, offset: TextSize) -> usize {
        (self.of(offset) as usize).checked_sub(2).map_or(0, |previous| self.0[previous] + 1)
    }

    pub fn of(&self, offset: TextSize) -> u32 {
        1 + self.0.partition_point(|end| *end < usize::from(offset)) as u32
    }
}

/// Something that a body does with a parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Member(String),
    Key(String),
    Index(i64),
    Unpacked(usize),
    Iterated,
    /// An argument of the function with this dotted name.
    PassedTo(String),
    Whole,
    Arithmetic,
    ComparedWithText,
    Called,
}

/// A parameter, or what a function makes of it, set against a literal or a dotted name.
#[derive(Clone)]
pub struct Comparison {
    pub param: String,
    /// Such as `len`, or nothing.
    pub through: String,
    pub other: Result<Value, String>,
}

#[derive(Clone, Default)]
pub struct Facts {
    /// Numbers that something is compared with, or taken modulo.
    pub thresholds: Vec<Value>,
    pub constants: Vec<Value>,
    pub lengths: Vec<usize>,
    /// Names that `isinstance` is asked about, each with a class.
    pub tested: Vec<(String, Hint)>,
    /// Names that a length is compared with, or cut at.
    pub length_names: BTreeSet<String>,
    /// Global names and attributes that it reads.
    pub mentions: BTreeSet<String>,
    /// The same as they are written, dots and all.
    pub paths: BTreeSet<String>,
    pub callees: BTreeSet<String>,
    /// Literal arguments, by the name of the function that gets them.
    pub call_sites: Vec<(String, Value)>,
    pub uses: BTreeMap<String, BTreeSet<Use>>,
    pub comparisons: Vec<Comparison>,
    /// Attributes of the first parameter that it assigns, and its methods that it calls for their effect.
    pub stores: Vec<String>,
    pub own_calls: Vec<String>,
    pub mutates_first: bool,
    pub statements: Vec<u32>,
    /// For each `return` of a value, the dotted name that it is or calls, with brackets for a call; or else nothing.
    pub returns: Vec<String>,
    /// The texts that it has in square brackets, on whatever value, and whether it first assigns to each.
    pub keys: Vec<(String, bool)>,
    /// Whether it indexes or measures something along a second axis.
    pub has_second_axis: bool,
}

impl Facts {
    pub fn of_body(body: &[Stmt], params: Vec<String>, lines: &Lines) -> Self {
        let mut facts = Self::default();
        Reader { facts: &mut facts, params, lines, depth: 0, in_raise: false }.visit_body(body);
        facts.statements.sort_unstable();
        facts.statements.dedup();
        facts
    }

    pub fn absorb(&mut self, node: &Expr, lines: &Lines) {
        Reader { facts: self, params: vec![], lines, depth: 0, in_raise: false }.visit_expr(node);
    }
}

struct Reader<'a> {
    facts: &'a mut Facts,
    params: Vec<String>,
    lines: &'a Lines,
    depth: usize,
    in_raise: bool,
}

impl Reader<'_> {
    fn note(&mut self, node: &Expr, what: Use) {
        if let Some(name) = node
            .as_name_expr()
            .map(|name| name.id.as_str())
            .filter(|name| self.params.iter().any(|param| param == name))
        {
            self.facts.uses.entry(name.to_owned()).or_default().insert(what);
        }
    }

    /// Whether `node` is the first parameter, or something reached through it.
    fn is_within_first(&self, mut node: &Expr) -> bool {
        loop {
            node = match node {
                Expr::Attribute(access) => &access.value,
                Expr::Subscript(access) => &access.value,
                _ => {
                    return node.as_name_expr().is_some_and(|name| {
                        self.params.first().is_some_and(|first| first == name.id.as_str())
                    });
                }
            };
        }
    }

    fn length(&mut self, node: &Expr) {
        self.facts.lengths.extend(constant(node).as_ref().and_then(as_length));
        self.facts.length_names.extend(dotted(node).map(|name| last_part(&name).to_owned()));
    }

    fn compared(&mut self, subject: &Expr, other: &Expr) {
        let (through, inner) =
            match subject.as_call_expr().map(|call| (dotted(&call.func), &call.arguments.args[..])) {
                Some((Some(function), [only])) => (function, only),
                _ => (String::new(), subject),
            };
        let param = dotted(inner).filter(|name| self.params.contains(name));
        let other = constant(other).map(Ok).or(dotted(other).map(Err));
        self.facts.comparisons.extend(param.zip(other).map(|(param, other)| Comparison {
            param,
            through,
            other,
        }));
    }

    fn comparison(&mut self, operands: &[&Expr]) {
        for pair in operands.windows(2) {
            self.compared(pair[0], pair[1]);
            self.compared(pair[1], pair[0]);
        }
        let values: Vec<Value> = operands.iter().filter_map(|operand| constant(operand)).collect();
        let measures = operands.iter().any(|operand| {
            operand.as_call_expr().and_then(|call| dotted(&call.func)).as_deref() == Some("len")
        });
        operands.iter().filter(|_| measures).for_each(|operand| self.length(operand));
        for value in &values {
            value.walk(&mut |part| match part {
                Value::Int(_) if measures => {}
                Value::Int(_) | Value::Float(_) | Value::Str(_) => self.facts.thresholds.push(part.clone()),
                _ => {}
            });
            let what = if value.as_f64().is_some() {
                Some(Use::Arithmetic)
            } else {
                value.contains(|part| part.as_str().is_some()).then_some(Use::ComparedWithText)
            };
            what.filter(|_| !matches!(value, Value::Bool(_)))
                .inspect(|what| operands.iter().for_each(|operand| self.note(operand, what.clone())));
        }
    }

    fn call(&mut self, call: &ruff_python_ast::ExprCall) {
        let path = dotted(&call.func).unwrap_or_default();
        let name = call.func.as_attribute_expr().map_or(path.as_str(), |access| access.attr.as_str());
        self.facts.callees.insert(name.to_owned());
        self.note(&call.func, Use::Called);
        if let ("isinstance", [Expr::Name(subject), classes]) = (name, &call.arguments.args[..]) {
            let classes = classes.as_tuple_expr().map_or(std::slice::from_ref(classes), |own| &own.elts);
            self.facts.tested.extend(classes.iter().map(|class| (subject.id.to_string(), Hint::read(class))));
        }
        self.facts.has_second_axis |= call.arguments.find_keyword("axis").is_some();
        let by_name = ["by", "on", "subset", "columns", "index", "values"]
            .iter()
            .filter_map(|key| call.arguments.find_keyword(key));
        self.facts
            .call_sites
            .extend(by_name.filter_map(|own| Some((name.to_owned(), constant(&own.value)?))));
        for argument in &call.arguments.args {
            self.note(argument, Use::PassedTo(path.clone()));
            self.facts.call_sites.extend(constant(argument).map(|value| (name.to_owned(), value)));
        }
        if let Some(access) =
            call.func.as_attribute_expr().filter(|access| self.is_within_first(&access.value))
        {
            self.facts.mutates_first |= MUTATING_METHODS.contains(&name) && !access.value.is_name_expr();
            self.facts.own_calls.extend(access.value.is_name_expr().then(|| name.to_owned()));
        }
        let changes_argument = ["heappush", "heappop", "insort", "setattr", "shuffle"].contains(&name);
        self.facts.mutates_first |=
            changes_argument && call.arguments.args.first().is_some_and(|first| self.is_within_first(first));
    }
}

fn returned(value: &Expr) -> Option<String> {
    match value.as_call_expr().map(|call| &*call.func) {
        Some(Expr::Call(inner)) if dotted(&inner.func).as_deref() == Some("type") => Some("cls()".into()),
        Some(function) => Some(dotted(function).map(|name| name + "()").unwrap_or_default()),
        None => Some(dotted(value).unwrap_or_default())
            .filter(|name| name != "NotImplemented" && !value.is_none_literal_expr()),
    }
}

impl<'a> SourceOrderVisitor<'a> for Reader<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Expr(bare) if bare.value.is_literal_expr() => return,
            Stmt::Global(_) | Stmt::Nonlocal(_) => return,
            Stmt::AnnAssign(declaration) if declaration.value.is_none() => return,
            _ if self.depth > MAX_DEPTH => return,
            Stmt::Return(end) => self.facts.returns.extend(end.value.as_deref().and_then(returned)),
            Stmt::For(walk) => self.note(&walk.iter, Use::Iterated),
            Stmt::Assign(assign) => assign
                .targets
                .iter()
                .filter_map(Expr::as_tuple_expr)
                .for_each(|names| self.note(&assign.value, Use::Unpacked(names.len()))),
            Stmt::AugAssign(assign) => self.note(
                &assign.target,
                if assign.op == Operator::FloorDiv { Use::Whole } else { Use::Arithmetic },
            ),
            Stmt::If(choice) => self.facts.statements.extend(
                choice
                    .elif_else_clauses
                    .iter()
                    .filter(|clause| clause.test.is_some())
                    .map(|clause| self.lines.of(clause.start())),
            ),
            _ => {}
        }
        self.facts.statements.push(self.lines.of(statement.start()));
        self.depth += 1;
        self.in_raise = statement.is_raise_stmt();
        walk_stmt(self, statement);
        self.depth -= 1;
        self.in_raise = false;
    }

    fn visit_annotation(&mut self, _: &'a Expr) {}

    fn visit_expr(&mut self, node: &'a Expr) {
        if self.depth > MAX_DEPTH {
            return;
        }
        match node {
            Expr::NumberLiteral(_) | Expr::StringLiteral(_) | Expr::BinOp(_) | Expr::UnaryOp(_)
                if let Some(value) = constant(node) =>
            {
                // The wording of an error is no hint about inputs.
                if !self.in_raise && self.facts.constants.len() < MAX_CONSTANTS && value.size() < 2000 {
                    self.facts.constants.push(value);
                }
                return;
            }
            Expr::Name(name) => {
                self.facts.mentions.insert(name.id.to_string());
                self.facts.paths.insert(name.id.to_string());
            }
            Expr::Compare(compare) => {
                self.comparison(&[&*compare.left].into_iter().chain(&compare.comparators).collect::<Vec<_>>())
            }
            Expr::Call(call) => self.call(call),
            Expr::Slice(slice) => slice.lower.iter().chain(&slice.upper).for_each(|bound| self.length(bound)),
            Expr::Attribute(access) => {
                self.facts.mentions.insert(access.attr.to_string());
                self.facts.paths.extend(dotted(node));
                self.note(&access.value, Use::Member(access.attr.to_string()));
                if access.ctx != ExprContext::Load && self.is_within_first(node) {
                    self.facts.mutates_first = true;
                    self.facts.stores.extend(access.value.is_name_expr().then(|| access.attr.to_string()));
                }
            }
            Expr::Subscript(access) => {
                self.facts.mutates_first |= access.ctx != ExprContext::Load && self.is_within_first(node);
                let index = constant(&access.slice);
                let is_of_shape = access.value.as_attribute_expr().is_some_and(|own| &own.attr == "shape");
                self.facts.has_second_axis |=
                    access.slice.is_tuple_expr() || (is_of_shape && index == Some(Value::int(1)));
                let keys = index.iter().flat_map(|own| own.members().unwrap_or(std::slice::from_ref(own)));
                for key in keys.filter_map(Value::as_str) {
                    if self.facts.keys.iter().all(|(other, _)| other != key) {
                        self.facts.keys.push((key.into(), access.ctx == ExprContext::Store));
                    }
                }
                let what = match index {
                    Some(Value::Str(key)) => Use::Key(key.to_string()),
                    index => index.and_then(|index| index.as_i64()).map_or(Use::Iterated, Use::Index),
                };
                self.note(&access.value, what);
                self.note(&access.slice, Use::Whole);
            }
            Expr::BinOp(binary) if !binary.left.is_string_literal_expr() => {
                let modulus = constant(&binary.right).filter(|_| binary.op == Operator::Mod);
                let is_whole = !matches!(
                    binary.op,
                    Operator::Add
                        | Operator::Sub
                        | Operator::Mult
                        | Operator::Div
                        | Operator::Pow
                        | Operator::MatMult
                ) && !matches!(modulus, Some(Value::Float(_)));
                self.facts.thresholds.extend(modulus);
                if binary.op != Operator::Add {
                    [&binary.left, &binary.right].into_iter().for_each(|operand| {
                        self.note(operand, if is_whole { Use::Whole } else { Use::Arithmetic })
                    });
                }
            }
            Expr::ListComp(list) => {
                list.generators.iter().for_each(|clause| self.note(&clause.iter, Use::Iterated))
            }
            Expr::Generator(list) => {
                list.generators.iter().for_each(|clause| self.note(&clause.iter, Use::Iterated))
            }
            _ => {}
        }
        self.depth += 1;
        walk_expr(self, node);
        self.depth -= 1;
    }
}
