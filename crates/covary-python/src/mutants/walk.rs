//! Walks one file, and offers each operator the places where it applies.

use std::collections::{BTreeSet, HashMap};

use covary_core::mutation::{Diagnosis, Operator};
use covary_core::names::short_id;
use covary_core::value::Value;
use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, walk_comprehension, walk_expr, walk_stmt};
use ruff_python_ast::{self as ast, CmpOp, Expr, ExprCall, Stmt, StmtFunctionDef, StmtIf};
use ruff_text_size::{Ranged, TextRange};

use super::edit::{Edit, Site};
use super::expressions::{Source, number};
use super::noise::{self, Pragmas};
use super::scalars::Scalars;
use crate::scan::{Lines, constant, dotted};

/// A mutant's branch holds a copy of its whole site, so sites that nest deeper than this are left out.
const MAX_DEPTH: usize = 60;
const PATTERN_TAKERS: [&str; 9] =
    ["compile", "match", "fullmatch", "search", "sub", "subn", "split", "findall", "finditer"];
const SAME_BRANCHES: Option<&str> = Some("both branches are the same");
const NOTHING_FOLLOWS: Option<&str> = Some("nothing follows the statement that was removed");

pub struct Found {
    pub edit: Edit,
    /// The dotted name, within the module, of the outermost function that it lies in.
    pub function: Option<String>,
    /// Stands for its statement, and survives edits to others.
    pub anchor: String,
    /// Why it is not made.
    pub muted: Option<&'static str>,
}

/// What the walk is inside of.
#[derive(Clone, Default)]
struct Within {
    /// The dotted name of the class or function.
    scope: String,
    function: Option<String>,
    anchor: String,
    muted: Option<&'static str>,
    gap: Option<Diagnosis>,
    proof: Option<&'static str>,
    /// The outermost f-string, whose parts cannot be sites of their own.
    text: Option<TextRange>,
    depth: usize,
    is_operand: bool,
    /// Set for a regular expression, to whether it is verbose.
    pattern: Option<bool>,
}

#[derive(Default)]
struct Variables {
    scalars: Scalars,
    /// Those that are sure to have a value here, in order, and all that have been given one so far.
    sure: Vec<String>,
    assigned: BTreeSet<String>,
}

pub struct Walker<'a> {
    source: Source<'a>,
    lines: &'a Lines,
    pragmas: Pragmas,
    uses_patterns: bool,
    within: Within,
    variables: Variables,
    /// The statements after which the innermost function ends, and those after which its loop goes round.
    last: [Vec<TextRange>; 2],
    occurrences: HashMap<String, usize>,
    pub found: Vec<Found>,
    /// The numbers and texts on each line.
    pub constants: HashMap<u32, Vec<Value>>,
}

impl<'a> Walker<'a> {
    pub fn new(source: Source<'a>, lines: &'a Lines) -> Self {
        let is_import = |line: &str| {
            ["import re", "import regex", "from re "].iter().any(|start| line.trim_start().starts_with(start))
        };
        Self {
            source,
            lines,
            pragmas: Pragmas::find(source.text, source.tokens, lines),
            uses_patterns: source.text.lines().any(is_import),
            within: Within::default(),
            variables: Variables::default(),
            last: Default::default(),
            occurrences: HashMap::new(),
            found: vec![],
            constants: HashMap::new(),
        }
    }

    fn inside(&mut self, change: impl FnOnce(&mut Within), work: impl FnOnce(&mut Self)) {
        let outer = self.within.clone();
        change(&mut self.within);
        self.within.muted = outer.muted.or(self.within.muted);
        work(self);
        self.within = outer;
    }

    fn muting(&mut self, reason: Option<&'static str>, work: impl FnOnce(&mut Self)) {
        self.inside(|within| within.muted = reason, work);
    }

    fn span(&self, range: TextRange) -> std::ops::RangeInclusive<u32> {
        self.lines.of(range.start())..=self.lines.of(range.end())
    }

    fn offer(&mut self, edits: impl IntoIterator<Item = Edit>) {
        for mut edit in edits {
            if let Some(range) = self.within.text {
                edit.site = Site { range, is_statement: false };
            }
            edit.gap = self.within.gap.filter(|_| edit.gap != Diagnosis::Boundary).unwrap_or(edit.gap);
            let marked = self.pragmas.marks(self.span(edit.range)).then_some(noise::PRAGMA);
            self.found.push(Found {
                edit: edit.proven(self.within.proof).spaced(self.source.text),
                function: self.within.function.clone(),
                anchor: self.within.anchor.clone(),
                muted: self.within.muted.or(marked),
            });
        }
    }

    fn anchor_at(&mut self, range: TextRange) {
        let text = short_id(&[&self.within.scope, &self.source.normal(range)]);
        let occurrence = self.occurrences.entry(text.clone()).or_default();
        *occurrence += 1;
        self.within.anchor = format!("{text}.{occurrence}");
    }

    /// `guarded` is what runs if the condition holds.
    fn condition(&mut self, test: &'a Expr, guarded: &[Stmt], proof: Option<&'static str>) {
        let refuses = matches!(guarded, [.., Stmt::Raise(_)]).then_some(Diagnosis::ErrorPath);
        // Even with equal branches, a changed operand may raise or have an effect.
        let is_harmless = matches!(test, Expr::Name(_) | Expr::Compare(_) | Expr::UnaryOp(_));
        let first = self.found.len();
        self.inside(
            |within| within.gap = within.gap.or(refuses),
            |this| {
                this.offer(this.source.negated_condition(test));
                this.visit_expr(test);
            },
        );
        let is_single = test.as_compare_expr().is_none_or(|compare| compare.ops.len() == 1);
        for found in self.found[first..]
            .iter_mut()
            .filter(|found| is_harmless && is_single && found.edit.site.range == test.range())
        {
            found.edit.proof = found.edit.proof.or(proof);
        }
    }

    fn branches(&mut self, choice: &'a StmtIf) {
        let text = |body: &[Stmt]| {
            body.iter().map(|statement| self.source.normal(statement.range())).collect::<Vec<_>>()
        };
        let is_same = matches!(&choice.elif_else_clauses[..], [other] if other.test.is_none() && text(&other.body) == text(&choice.body));
        let for_types = noise::is_type_checking(&choice.test).then_some(noise::ANNOTATIONS);
        let guard = noise::is_main_guard(&choice.test).then_some(noise::METADATA);
        self.muting(for_types.or(guard), |this| {
            this.condition(&choice.test, &choice.body, SAME_BRANCHES.filter(|_| is_same))
        });
        self.muting(for_types, |this| this.visit_body(&choice.body));
        for clause in &choice.elif_else_clauses {
            if let Some(test) = &clause.test {
                self.anchor_at(test.range());
                self.condition(test, &clause.body, None);
            }
            self.visit_body(&clause.body);
        }
    }

    fn function(&mut self, function: &'a StmtFunctionDef) {
        self.enter_scope(&function.name);
        self.within.function.get_or_insert(self.within.scope.clone());
        function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        self.visit_parameters(&function.parameters);
        function.returns.iter().for_each(|annotation| self.visit_annotation(annotation));
        let sure: Vec<String> = function.parameters.iter().map(|param| param.name().to_string()).collect();
        let variables =
            Variables { scalars: Scalars::of(function), assigned: sure.iter().cloned().collect(), sure };
        let outer = (
            std::mem::replace(&mut self.variables, variables),
            std::mem::replace(&mut self.last, [tails(&function.body), vec![]]),
        );
        self.visit_body(&function.body);
        (self.variables, self.last) = outer;
    }

    fn enter_scope(&mut self, name: &str) {
        let scope = &mut self.within.scope;
        *scope = if scope.is_empty() { name.into() } else { format!("{scope}.{name}") };
    }

    /// Removing the only assignment of a name could only raise.
    fn can_go(&self, target: &Expr) -> bool {
        match target {
            Expr::Name(name) => self.variables.assigned.contains(name.id.as_str()),
            Expr::Tuple(parts) => parts.iter().all(|part| self.can_go(part)),
            _ => matches!(target, Expr::Attribute(_) | Expr::Subscript(_)),
        }
    }

    fn removal(&self, statement: &Stmt) -> Option<Edit> {
        let ends = |place: usize| NOTHING_FOLLOWS.filter(|_| self.last[place].contains(&statement.range()));
        let (operator, value, proof) = match statement {
            Stmt::Expr(alone) => {
                let call = alone.value.as_await_expr().map_or(&alone.value, |waited| &waited.value);
                (Some(Operator::VoidCallRemoval).filter(|_| call.is_call_expr())?, Some(&*alone.value), None)
            }
            Stmt::Assign(assign) if assign.targets.iter().all(|target| self.can_go(target)) => {
                (Operator::StatementDeletion, Some(&*assign.value), None)
            }
            Stmt::AnnAssign(assign) if self.within.function.is_some() && self.can_go(&assign.target) => {
                (Operator::StatementDeletion, Some(assign.value.as_deref()?), None)
            }
            Stmt::AugAssign(assign) => (Operator::StatementDeletion, Some(&*assign.value), None),
            Stmt::Return(back) if back.value.as_deref().is_none_or(Expr::is_none_literal_expr) => {
                (Operator::StatementDeletion, None, ends(0))
            }
            Stmt::Continue(_) => (Operator::StatementDeletion, None, ends(1)),
            Stmt::Raise(_) | Stmt::Break(_) | Stmt::Delete(_) => (Operator::StatementDeletion, None, None),
            _ => return None,
        };
        (!value.is_some_and(shapes_its_scope))
            .then(|| Edit::removal(operator, statement.range()).proven(proof))
    }

    fn bind(&mut self, target: &Expr) {
        match target {
            Expr::Name(name) => {
                self.variables.sure.push(name.id.to_string());
                self.variables.assigned.insert(name.id.to_string());
            }
            Expr::Tuple(parts) => parts.iter().for_each(|part| self.bind(part)),
            _ => {}
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        self.offer(self.removal(statement));
        match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => {
                self.enter_scope(&class.name);
                let outer = std::mem::take(&mut self.variables);
                walk_stmt(self, statement);
                self.variables = outer;
            }
            Stmt::If(choice) => self.branches(choice),
            Stmt::While(ast::StmtWhile { body, orelse, .. })
            | Stmt::For(ast::StmtFor { body, orelse, .. }) => {
                let sure = self.variables.sure.len();
                match statement {
                    Stmt::For(each) => {
                        self.visit_expr(&each.iter);
                        self.bind(&each.target);
                    }
                    _ => statement
                        .as_while_stmt()
                        .into_iter()
                        .for_each(|it| self.condition(&it.test, &[], None)),
                }
                let outer = std::mem::replace(&mut self.last[1], tails(body));
                self.visit_body(body);
                self.last[1] = outer;
                self.variables.sure.truncate(sure);
                self.visit_body(orelse);
            }
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => {
                // A constant's own mutants say as much.
                let says_more = !value.is_none_literal_expr()
                    && !value.is_boolean_literal_expr()
                    && !shapes_its_scope(value);
                self.offer(says_more.then(|| Edit::whole(Operator::ReturnValue, value.range(), "None")));
                self.operand(value, true);
                self.visit_expr(value);
            }
            Stmt::AugAssign(assign) => {
                self.offer(self.source.augmented(assign));
                self.operand(&assign.value, true);
                walk_stmt(self, statement);
            }
            Stmt::Global(ast::StmtGlobal { names, .. }) | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.variables.assigned.extend(names.iter().map(ToString::to_string))
            }
            _ => walk_stmt(self, statement),
        }
        match statement {
            Stmt::Assign(assign) => assign.targets.iter().for_each(|target| self.bind(target)),
            Stmt::AnnAssign(assign) if assign.value.is_some() => self.bind(&assign.target),
            _ => {}
        }
    }

    /// The mutants of a variable that is used as a number. Its sign makes no difference unless it `has_sign`.
    fn operand(&mut self, node: &Expr, has_sign: bool) {
        let Variables { scalars, sure, .. } = &self.variables;
        let Some(name) = node.as_name_expr().map(|name| name.id.as_str()).filter(|name| scalars.has(name))
        else {
            return;
        };
        let after = self.source.text[node.end().into()..].trim_start_matches([' ', ')']);
        let negated = if after.starts_with("**") { format!("(-{name})") } else { format!("-{name}") };
        let own = sure.iter().position(|other| other == name).unwrap_or(0);
        let other = sure[own..].iter().chain(&sure[..own]).find(|other| *other != name && scalars.has(other));
        let swapped =
            other.map(|other| Edit::whole(Operator::ScalarVariableReplacement, node.range(), other));
        self.offer(
            has_sign
                .then(|| Edit::whole(Operator::UnaryInsertion, node.range(), negated))
                .into_iter()
                .chain(swapped),
        );
    }

    fn call(&mut self, call: &'a ExprCall) {
        let name = dotted(&call.func).unwrap_or_default();
        let takes_pattern = name.split_once('.').is_some_and(|(module, name)| {
            ["re", "regex"].contains(&module) && PATTERN_TAKERS.contains(&name)
        });
        let is_verbose =
            || ["VERBOSE", "re.X"].iter().any(|flag| self.source.text[call.range()].contains(flag));
        let pattern = takes_pattern.then(is_verbose);
        let is_cast = noise::is_cast(call);
        self.visit_expr(&call.func);
        let keywords = call.arguments.keywords.iter().map(|keyword| &keyword.value);
        for (place, argument) in call.arguments.args.iter().chain(keywords).enumerate() {
            self.inside(
                |within| {
                    within.pattern = pattern.filter(|_| place == 0);
                    within.muted = (is_cast && place == 0).then_some(noise::ANNOTATIONS);
                },
                |this| this.visit_expr(argument),
            );
        }
    }

    fn expression(&mut self, node: &'a Expr, is_operand: bool) {
        let source = self.source;
        if node.is_number_literal_expr() || node.is_string_literal_expr() {
            self.constants.entry(self.lines.of(node.start())).or_default().extend(constant(node));
        }
        match node {
            Expr::Compare(compare) => {
                self.offer(source.comparison(compare));
                let is_zero = |side: &Expr| number(side) == Some(0.0) || side.is_none_literal_expr();
                let has_sign = !matches!(compare.ops[..], [CmpOp::Eq | CmpOp::NotEq | CmpOp::Is | CmpOp::IsNot] if is_zero(&compare.comparators[0]));
                [&*compare.left]
                    .into_iter()
                    .chain(&compare.comparators)
                    .for_each(|side| self.operand(side, has_sign));
                let is_order = compare
                    .ops
                    .iter()
                    .all(|op| matches!(op, CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE));
                self.within.gap = self.within.gap.or(is_order.then_some(Diagnosis::Boundary));
            }
            Expr::BoolOp(both) => self.offer(source.connective(both)),
            Expr::BinOp(binary) => {
                self.offer(source.arithmetic(binary, is_operand));
                [&binary.left, &binary.right].into_iter().for_each(|side| self.operand(side, true));
            }
            Expr::UnaryOp(unary) if number(node).is_none() => self.offer(source.without_sign(unary)),
            Expr::If(choice) => {
                let is_same = source.normal(choice.body.range()) == source.normal(choice.orelse.range());
                self.visit_expr(&choice.body);
                self.condition(&choice.test, &[], SAME_BRANCHES.filter(|_| is_same));
                return self.visit_expr(&choice.orelse);
            }
            Expr::Call(call) => return self.muting(noise::of_call(call), |this| this.call(call)),
            Expr::Lambda(_) => {
                let outer = std::mem::take(&mut self.variables);
                walk_expr(self, node);
                return self.variables = outer;
            }
            Expr::TString(_) => return,
            // Before Python 3.12, an f-string cannot hold its own kind of quotes.
            Expr::StringLiteral(_) | Expr::BytesLiteral(_) | Expr::FString(_)
                if self.within.text.is_some() => {}
            Expr::StringLiteral(literal) => {
                self.offer(source.constants(node));
                let is_raw = literal.value.iter().all(|part| part.flags.prefix().is_raw());
                let text = literal.value.to_str();
                let likely = (self.uses_patterns && is_raw && super::regex::is_likely(text))
                    .then(|| text.contains('\n'));
                self.offer(
                    self.within
                        .pattern
                        .or(likely)
                        .map(|is_verbose| source.patterns(literal, is_verbose))
                        .unwrap_or_default(),
                );
            }
            Expr::FString(_) => {
                self.offer(source.constants(node).into_iter().filter(|_| !shapes_its_scope(node)));
                self.within.text = Some(node.range());
            }
            _ if node.is_literal_expr() || number(node).is_some() => {
                return self.offer(source.constants(node));
            }
            _ => {}
        }
        self.within.pattern = self.within.pattern.filter(|_| node.is_bin_op_expr());
        walk_expr(self, node);
    }
}

/// Whether removing it would change more than a value: whether its function is a generator, or a name local.
fn shapes_its_scope(node: &Expr) -> bool {
    any_over_expr(node, |part| matches!(part, Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Named(_)))
}

/// The statements after which nothing more of the block runs.
fn tails(body: &[Stmt]) -> Vec<TextRange> {
    let blocks: Vec<&[Stmt]> = match body.last() {
        Some(Stmt::If(choice)) => {
            choice.elif_else_clauses.iter().map(|clause| &clause.body[..]).chain([&choice.body[..]]).collect()
        }
        Some(Stmt::With(with)) => vec![&with.body],
        Some(Stmt::Match(choice)) => choice.cases.iter().map(|case| &case.body[..]).collect(),
        Some(Stmt::Try(attempt)) => {
            let handlers =
                attempt.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(handler)| &handler.body[..]);
            handlers
                .chain([if attempt.orelse.is_empty() { &attempt.body[..] } else { &attempt.orelse[..] }])
                .collect()
        }
        last => return last.map(Ranged::range).into_iter().collect(),
    };
    blocks.into_iter().flat_map(tails).collect()
}

/// The part of a statement before its block.
fn header(statement: &Stmt) -> Option<TextRange> {
    Some(match statement {
        Stmt::FunctionDef(function) => function
            .name
            .range()
            .cover(function.returns.as_ref().map_or(function.parameters.range, |it| it.range())),
        Stmt::ClassDef(class) => {
            class.name.range().cover(class.arguments.as_ref().map_or(class.name.range, |it| it.range))
        }
        Stmt::If(choice) => choice.test.range(),
        Stmt::While(repeat) => repeat.test.range(),
        Stmt::For(each) => each.target.range().cover(each.iter.range()),
        Stmt::With(with) => with.items.iter().map(Ranged::range).reduce(TextRange::cover)?,
        Stmt::Match(choice) => choice.subject.range(),
        Stmt::Try(_) => TextRange::empty(statement.start()),
        _ => return None,
    })
}

impl<'a> SourceOrderVisitor<'a> for Walker<'a> {
    fn visit_body(&mut self, body: &'a [Stmt]) {
        let sure = self.variables.sure.len();
        body.iter().for_each(|statement| self.visit_stmt(statement));
        self.variables.sure.truncate(sure);
    }

    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let header = header(statement);
        let lines = self.span(header.unwrap_or(statement.range()));
        let is_marked = match statement {
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => self.pragmas.marks(lines),
            _ if header.is_some() => self.pragmas.marks_block(lines),
            // On its first or last line, a mark covers a statement of several lines. Elsewhere it covers its line.
            _ => [*lines.start(), *lines.end()].into_iter().any(|line| self.pragmas.marks(line..=line)),
        };
        let decorated = statement
            .as_function_def_stmt()
            .and_then(|function| noise::of_decorators(&function.decorator_list));
        let reason = is_marked
            .then_some(noise::PRAGMA)
            .or(decorated)
            .or(noise::of_statement(statement, self.within.function.is_some()));
        self.muting(reason, |this| {
            this.anchor_at(header.unwrap_or(statement.range()));
            if matches!(statement, Stmt::Raise(_) | Stmt::Assert(_)) {
                this.within.gap = Some(Diagnosis::ErrorPath);
            }
            this.statement(statement);
        });
    }

    fn visit_expr(&mut self, node: &'a Expr) {
        let is_operand = self.within.is_operand;
        self.inside(
            |within| {
                within.depth += 1;
                within.muted = (within.depth > MAX_DEPTH).then_some(noise::TOO_DEEP);
                within.is_operand = matches!(node, Expr::BinOp(_) | Expr::UnaryOp(_));
            },
            |this| this.expression(node, is_operand),
        );
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        self.muting(Some(noise::ANNOTATIONS), |this| this.visit_expr(annotation));
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(handler) = handler;
        self.inside(|within| within.gap = Some(Diagnosis::ErrorPath), |this| this.visit_body(&handler.body));
    }

    fn visit_comprehension(&mut self, each: &'a ast::Comprehension) {
        each.ifs.iter().for_each(|test| self.offer(self.source.negated_condition(test)));
        walk_comprehension(self, each);
    }

    /// A pattern of `match` takes only literals, so it cannot hold a switch.
    fn visit_pattern(&mut self, _pattern: &'a ast::Pattern) {}

    fn visit_type_params(&mut self, _params: &'a ast::TypeParams) {}
}
