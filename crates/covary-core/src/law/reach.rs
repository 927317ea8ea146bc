//! The targets that a law may call, beyond those that its text names: overrides, and a class's own operators.

use std::collections::BTreeSet;

use super::compile::{Law, Shape};
use super::expr::Expr;
use super::typer::Typer;
use crate::catalog::{Catalog, Symbol, Target, TargetId, Type};
use crate::value::{Callee, Op, Text};

impl Law {
    /// Whether it applies the operator that `target` defines to what some call gives, whatever class that turns out to have.
    pub fn may_apply(&self, target: &crate::catalog::Target) -> bool {
        use crate::catalog::Kind;
        let (Kind::Operator(op) | Kind::Reflected(op)) = target.kind else { return false };
        let is_built = |node: &Expr| node.any(&|part| matches!(part, Expr::Call(..)));
        let applies = |node: &Expr| matches!(node, Expr::Operator(own, parts) if *own == op && parts.iter().any(is_built));
        matches!(&self.shape, super::compile::Shape::Compare(own, ..) if *own == op)
            || self.shape.parts().into_iter().any(|part| part.any(&applies))
    }

    /// Where the text leaves an object's class open, it errs on the side of more targets.
    pub fn reach(&self, catalog: &Catalog) -> BTreeSet<TargetId> {
        let typer = Typer { catalog, module: &self.module, variables: self.variables.clone() };
        let mut found = self.callees.clone();
        if let Shape::Compare(op, left, right) = &self.shape {
            found.extend(operators(*op, &[left, right], &typer));
        }
        for part in self.shape.parts().into_iter().chain(&self.when) {
            part.walk(&mut |node| found.extend(dispatched(node, &typer)));
        }
        found
    }
}

/// The targets that `node` runs, depending on the classes of its operands.
fn dispatched(node: &Expr, typer: &Typer) -> Vec<TargetId> {
    let operands = node.children();
    match node {
        Expr::Call(Callee::Method(name), _) | Expr::Attribute(_, name, _) => {
            let receivers = classes(operands[0], typer);
            receivers.iter().filter_map(|class| typer.catalog.member(class, name)).collect()
        }
        Expr::Operator(op, _) => operators(*op, &operands, typer),
        Expr::Builtin(builtin, _) => {
            let op = match builtin.name {
                "sum" | "mean" => Some(Op::Add),
                "prod" => Some(Op::Mul),
                "sorted" | "min" | "max" => Some(Op::Lt),
                name => Op::written_as(name),
            };
            op.map(|op| operators(op, &operands, typer)).unwrap_or_default()
        }
        _ => vec![],
    }
}

fn operators(op: Op, operands: &[&Expr], typer: &Typer) -> Vec<TargetId> {
    let owners = operands.iter().flat_map(|operand| classes(operand, typer));
    owners
        .flat_map(|class| {
            [typer.catalog.operator(op, Some(&class), None), typer.catalog.operator(op, None, Some(&class))]
        })
        .flatten()
        .collect()
}

/// The classes of the objects that `node` may give or hold.
fn classes(node: &Expr, typer: &Typer) -> BTreeSet<Text> {
    let catalog = typer.catalog;
    let mut found = BTreeSet::new();
    match (typer.class_of(node), node) {
        (Some(class), _) => _ = found.insert(class.into()),
        (None, Expr::Variable(place)) => {
            let variable = &typer.variables[*place];
            let declared = variable.param.map(|(id, param)| &catalog.targets[id].params[param].ty);
            found.extend(variable.given.as_ref().or(declared).into_iter().flat_map(classes_in));
        }
        (None, Expr::Call(..)) => {
            let called = typer.may_call(node).into_iter().map(|id| &catalog.targets[id]);
            found.extend(called.flat_map(|target| classes_named(target, catalog)));
        }
        (None, _) => found.extend(node.children().into_iter().flat_map(|child| classes(child, typer))),
    }
    let descendants: Vec<Text> = found.iter().flat_map(|class| catalog.descendants(class)).collect();
    found.extend(descendants);
    found
}

fn classes_in(ty: &Type) -> Vec<Text> {
    match ty {
        Type::Object(class) => vec![class.clone()],
        _ => ty.parts().into_iter().flat_map(classes_in).collect(),
    }
}

/// The classes that it is likely to return: its own, and those that its source mentions.
fn classes_named(target: &Target, catalog: &Catalog) -> Vec<Text> {
    let mentioned = target.mentions.iter().filter_map(|name| match catalog.resolve(&target.module, name) {
        Some(Symbol::Class(class)) => Some(class),
        _ => None,
    });
    mentioned.chain(target.class.clone()).collect()
}
