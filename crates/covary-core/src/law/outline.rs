//! What a law says about its outputs, whatever it does to its inputs.

use std::collections::BTreeSet;

use super::compile::{Law, Shape};
use super::expr::Expr;
use super::typer::Typer;
use crate::catalog::{Catalog, Kind};
use crate::value::Op;

impl Law {
    /// The same for laws that relate their outputs alike, such as all that say "equal" or "no less".
    pub fn output_relation(&self, catalog: &Catalog) -> String {
        let typer = Typer { catalog, module: &self.module, variables: self.variables.clone() };
        let is_output = |node: &Expr| {
            typer.target_of(node).is_some_and(|id| {
                id == self.owner || matches!(catalog.targets[id].kind, Kind::Function | Kind::Method)
            })
        };
        let source = self.source_call.as_ref().map(|call| format!("{call:?}"));
        let has_source =
            |node: &Expr| node.any(&|part| is_output(part) && Some(format!("{part:?}")) == source);
        let text = |node: &Expr| outline(node, &is_output);
        match &self.shape {
            Shape::Compare(op, left, right) if has_source(left) && !has_source(right) => {
                let mirrors = [(Op::Lt, Op::Gt), (Op::Gt, Op::Lt), (Op::Le, Op::Ge), (Op::Ge, Op::Le)];
                let op = mirrors.iter().find(|(own, _)| own == op).map_or(op, |(_, mirror)| mirror);
                format!("{} {op:?} {}", text(right), text(left))
            }
            Shape::Compare(op, left, right) => format!("{} {op:?} {}", text(left), text(right)),
            Shape::Subset(left, right) => {
                format!("{} within {} {}", text(left), text(right), has_source(left))
            }
            Shape::Witness { adds, follow_up, source, .. } => {
                format!("{} {adds} {}", text(follow_up), text(source))
            }
            Shape::Predicate(whole) => text(whole),
        }
    }
}

impl Shape {
    pub(super) fn is_property(&self, typer: &Typer) -> bool {
        let calls = |side: &Expr| {
            let mut all = BTreeSet::new();
            side.walk(&mut |node| all.extend((!typer.may_call(node).is_empty()).then(|| spelling(node))));
            all
        };
        match self.parts()[..] {
            [whole] => calls(whole).len() == 1,
            [left, right] => calls(left) == calls(right) && spelling(left) != spelling(right),
            _ => false,
        }
    }
}

/// The same for two parts that are written alike.
fn spelling(node: &Expr) -> String {
    let parts = Vec::from_iter(node.children().into_iter().map(spelling));
    format!("{}({})", head(node), parts.join(", "))
}

fn head(node: &Expr) -> String {
    match node {
        Expr::Literal(_) | Expr::Variable(_) | Expr::Local(_) => format!("{node:?}"),
        Expr::Operator(op, _) => format!("{op:?}"),
        Expr::Builtin(builtin, _) => builtin.name.into(),
        Expr::Attribute(_, name, _) => name.to_string(),
        Expr::Call(callee, arguments) => {
            arguments.keywords.iter().fold(format!("{callee:?}"), |text, (name, _)| format!("{text} {name}"))
        }
        other => format!("{:?}", std::mem::discriminant(other)),
    }
}

/// The tree with `_` for each output, and `$` for whatever is made of inputs and constants alone.
fn outline(node: &Expr, is_output: &impl Fn(&Expr) -> bool) -> String {
    if is_output(node) || !node.any(is_output) {
        return if is_output(node) { "_" } else { "$" }.into();
    }
    let mut parts: Vec<String> = node.children().into_iter().map(|child| outline(child, is_output)).collect();
    if matches!(node, Expr::Operator(Op::Add | Op::Mul | Op::Eq | Op::Ne, _)) {
        parts.sort();
    }
    format!("{}({})", head(node), parts.join(", "))
}
