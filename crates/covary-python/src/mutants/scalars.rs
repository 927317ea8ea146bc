//! Which of a function's variables hold numbers, as far as its source shows.

use std::collections::BTreeSet;

use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{CmpOp, Expr, Operator, Stmt, StmtFunctionDef, UnaryOp};

use crate::scan::dotted;

const NUMERIC_CALLS: [&str; 6] = ["len", "int", "float", "round", "abs", "ord"];

#[derive(Default)]
pub struct Scalars {
    names: BTreeSet<String>,
    /// Names that are also given something that is plainly no number.
    others: BTreeSet<String>,
}

impl Scalars {
    pub fn of(function: &StmtFunctionDef) -> Self {
        let mut scalars = Self::default();
        for param in function.parameters.iter_non_variadic_params() {
            let declared = param
                .annotation()
                .map(|annotation| dotted(annotation).is_some_and(|name| name == "int" || name == "float"));
            match declared {
                Some(false) => scalars.others.insert(param.name().to_string()),
                _ if declared.is_some() || param.default().is_some_and(is_number) => {
                    scalars.names.insert(param.name().to_string())
                }
                _ => false,
            };
        }
        // A second pass follows assignments from names that the first found later on.
        (0..2).for_each(|_| scalars.visit_body(&function.body));
        scalars
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name) && !self.others.contains(name)
    }

    fn is_numeric(&self, node: &Expr) -> bool {
        match node {
            Expr::Name(name) => self.has(&name.id),
            Expr::UnaryOp(unary) => unary.op == UnaryOp::USub,
            Expr::BinOp(binary) => self.is_numeric(&binary.left) && self.is_numeric(&binary.right),
            Expr::Call(call) => dotted(&call.func).is_some_and(|name| NUMERIC_CALLS.contains(&&*name)),
            _ => is_number(node),
        }
    }

    fn note(&mut self, node: &Expr) {
        self.names.extend(node.as_name_expr().map(|name| name.id.to_string()));
    }
}

pub fn is_number(node: &Expr) -> bool {
    match node {
        Expr::UnaryOp(unary) => unary.op == UnaryOp::USub && unary.operand.is_number_literal_expr(),
        _ => node.is_number_literal_expr(),
    }
}

impl<'a> Visitor<'a> for Scalars {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => return,
            Stmt::Assign(assign) if self.is_numeric(&assign.value) => {
                assign.targets.iter().for_each(|target| self.note(target))
            }
            Stmt::Assign(assign)
                if assign.value.is_literal_expr()
                    || matches!(*assign.value, Expr::List(_) | Expr::Dict(_) | Expr::FString(_)) =>
            {
                self.others.extend(
                    assign.targets.iter().filter_map(|target| Some(target.as_name_expr()?.id.to_string())),
                )
            }
            Stmt::For(each)
                if each
                    .iter
                    .as_call_expr()
                    .is_some_and(|call| dotted(&call.func).is_some_and(|name| name == "range")) =>
            {
                self.note(&each.target)
            }
            _ => {}
        }
        walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, node: &'a Expr) {
        let pair = match node {
            // A list or a text can be multiplied by a number, and a text takes `%`.
            Expr::BinOp(binary)
                if matches!(
                    binary.op,
                    Operator::Add | Operator::Sub | Operator::Div | Operator::FloorDiv | Operator::Pow
                ) =>
            {
                Some((&*binary.left, &*binary.right))
            }
            Expr::Compare(compare)
                if matches!(compare.ops[..], [CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE]) =>
            {
                Some((&*compare.left, &compare.comparators[0]))
            }
            _ => None,
        };
        if let Some((left, right)) =
            pair.filter(|(left, right)| self.is_numeric(left) || self.is_numeric(right))
        {
            self.note(left);
            self.note(right);
        }
        walk_expr(self, node);
    }
}
