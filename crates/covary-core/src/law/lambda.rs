//! A `lambda` is passed to the target's language as text, so it may name nothing but its parameters and a few pure functions.

use ruff_python_ast as ast;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, walk_expr};

const PURE: [&str; 22] = [
    "abs",
    "all",
    "any",
    "bool",
    "dict",
    "divmod",
    "float",
    "int",
    "isinstance",
    "len",
    "list",
    "max",
    "min",
    "ord",
    "range",
    "repr",
    "reversed",
    "round",
    "set",
    "sorted",
    "str",
    "sum",
];
const MAX_NESTING: usize = 40;

#[derive(Default)]
struct Names<'a> {
    bound: Vec<&'a str>,
    read: Vec<&'a str>,
    forbidden: Option<&'a str>,
    depth: usize,
}

/// A name in it that it may not use.
pub fn stray_name(lambda: &ast::Expr) -> Option<&str> {
    let mut names = Names::default();
    names.visit_expr(lambda);
    names.forbidden.or(names
        .read
        .iter()
        .copied()
        .find(|name| !names.bound.contains(name) && !PURE.contains(name)))
}

impl<'a> SourceOrderVisitor<'a> for Names<'a> {
    fn visit_expr(&mut self, node: &'a ast::Expr) {
        match node {
            _ if self.depth > MAX_NESTING => return self.forbidden = Some("such deep nesting"),
            ast::Expr::Lambda(own) => self
                .bound
                .extend(own.parameters.iter().flat_map(|all| all.iter()).map(|param| param.name().as_str())),
            ast::Expr::Name(name) if name.ctx.is_store() => self.bound.push(&name.id),
            ast::Expr::Name(name) => self.read.push(&name.id),
            ast::Expr::Attribute(access) if access.attr.starts_with('_') => {
                self.forbidden = Some(&access.attr)
            }
            _ => {}
        }
        self.depth += 1;
        walk_expr(self, node);
        self.depth -= 1;
    }
}
