//! Splits a file into its outermost functions and the rest, so that a result can depend on only what it ran.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::names::short_id;
use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Stmt, StmtClassDef, StmtFunctionDef};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::expressions::Source;
use crate::files::Files;

pub struct Function<'a> {
    pub node: &'a StmtFunctionDef,
    /// Its dotted name within the module.
    pub path: String,
}

/// A statement outside any function, and the names that it gives a value or changes.
pub struct Setup {
    pub range: TextRange,
    pub defines: BTreeSet<String>,
    pub is_class: bool,
    /// Whether it defines something that is only ever read by its name.
    pub is_named: bool,
}

#[derive(Default)]
pub struct Parts<'a> {
    pub functions: Vec<Function<'a>>,
    pub setups: Vec<Setup>,
    classes: Vec<&'a StmtClassDef>,
}

impl<'a> Parts<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut parts = Self::default();
        parts.visit_body(body);
        parts
    }
}

impl<'a> StatementVisitor<'a> for Parts<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let targets = match statement {
            Stmt::FunctionDef(node) => {
                let path = self
                    .classes
                    .iter()
                    .map(|class| class.name.as_str())
                    .chain([node.name.as_str()])
                    .collect::<Vec<_>>()
                    .join(".");
                return self.functions.push(Function { node, path });
            }
            Stmt::ClassDef(class) => {
                self.setups.push(Setup {
                    range: class.range,
                    defines: [class.name.to_string()].into(),
                    is_class: true,
                    is_named: false,
                });
                self.classes.push(class);
                self.visit_body(&class.body);
                self.classes.pop();
                return;
            }
            Stmt::Assign(assign) => assign.targets.iter().collect(),
            Stmt::AnnAssign(assign) => vec![&*assign.target],
            Stmt::AugAssign(assign) => vec![&*assign.target],
            _ => vec![],
        };
        let parts = targets
            .into_iter()
            .flat_map(|target| target.as_tuple_expr().map_or(vec![target], |tuple| tuple.iter().collect()));
        let defines: BTreeSet<String> =
            parts.filter_map(|target| Some(target.as_name_expr()?.id.to_string())).collect();
        // A base class or a decorator may make anything of what a class's body defines.
        let is_plain = self
            .classes
            .last()
            .is_none_or(|class| class.decorator_list.is_empty() && class.arguments.is_none());
        let is_named = is_plain && !defines.is_empty() && !defines.iter().any(|name| name.ends_with("__"));
        self.setups.push(Setup { range: statement.range(), defines, is_class: false, is_named });
        walk_stmt(self, statement);
    }
}

pub fn mentions(source: Source, range: TextRange) -> BTreeSet<String> {
    source
        .code(range)
        .filter(|token| token.kind() == TokenKind::Name)
        .map(|token| source.text[token.range()].to_owned())
        .collect()
}

/// The file's code without `holes`, which are in order.
pub fn skeleton(source: Source, holes: impl Iterator<Item = TextRange>) -> String {
    let mut parts = Vec::new();
    let mut at = TextSize::new(0);
    for hole in holes.chain([TextRange::empty(TextSize::of(source.text))]) {
        parts.push(source.normal(TextRange::new(at, hole.start())));
        at = hole.end();
    }
    // What ends a function's block goes with the function.
    let parts: Vec<&str> =
        parts.iter().map(|part| part.trim_matches([' ', ';', '}'])).filter(|part| !part.is_empty()).collect();
    short_id(&[&parts.join(" ")])
}

/// The part of a function that only runs when it is called.
pub fn inert_part(function: &StmtFunctionDef) -> TextRange {
    let has_plain_defaults = function
        .parameters
        .iter_non_variadic_params()
        .all(|param| param.default().is_none_or(|default| default.is_literal_expr()));
    match function.body.first() {
        Some(first) if !function.decorator_list.is_empty() || !has_plain_defaults => {
            TextRange::new(first.start(), function.end())
        }
        _ => function.range,
    }
}

/// For each test function, something that changes when it does, or anything in its file but the other tests.
pub struct TestDigests<'a> {
    files: &'a Files,
    known: BTreeMap<String, (String, BTreeMap<String, String>)>,
}

impl<'a> TestDigests<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, known: BTreeMap::new() }
    }

    /// A test that is no function of its file, such as a doctest, depends on all of the file.
    pub fn of(&mut self, file: &str, function: &str) -> &str {
        let files = self.files;
        let (whole, functions) = self.known.entry(file.into()).or_insert_with(|| {
            let text = files.read(file).unwrap_or_default();
            (short_id(&[&text]), if file.ends_with(".py") { by_function(&text) } else { BTreeMap::new() })
        });
        functions.get(function).unwrap_or(whole)
    }
}

fn by_function(text: &str) -> BTreeMap<String, String> {
    let Ok(parsed) = ruff_python_parser::parse_module(text) else { return BTreeMap::new() };
    let source = Source { text, tokens: parsed.tokens() };
    let parts = Parts::of(parsed.suite());
    // How often each name is used, less how often a function is given it.
    let mut uses: BTreeMap<&str, i32> = BTreeMap::new();
    for token in source.tokens.iter().filter(|token| token.kind() == TokenKind::Name) {
        *uses.entry(&text[token.range()]).or_default() += 1;
    }
    parts.functions.iter().for_each(|function| *uses.entry(&function.node.name).or_default() -= 1);
    let tests = || {
        parts
            .functions
            .iter()
            .map(|function| function.node)
            .filter(|node| node.name.starts_with("test") && uses[node.name.as_str()] == 0)
    };
    let rest = skeleton(source, tests().map(Ranged::range));
    let mut digests: BTreeMap<String, String> = BTreeMap::new();
    for node in tests() {
        let digest = digests.entry(node.name.to_string()).or_insert(rest.clone());
        *digest = short_id(&[digest, &source.normal(node.range)]);
    }
    digests
}
