//! The inputs that a law makes of a record, worked out without calling the target on them.

use super::compile::Law;
use super::eval::{Eval, Evaluator, Stop, gather};
use super::expr::Expr;
use super::typer::is_plain;
use super::verdict::{Discard, Owner};
use crate::runner::Memo;
use crate::value::{Callee, Value};

pub enum Derived {
    /// The memo now wants more calls.
    Pending,
    Discarded(Discard),
    Failed(String),
    Inputs(Vec<Value>),
}

impl Law {
    /// The arguments of its target's calls, other than records as they are.
    fn transformations(&self, path: &str) -> Vec<&Expr> {
        let mut found = Vec::new();
        for part in self.shape.parts() {
            part.walk(&mut |node| {
                if let Expr::Call(Callee::Function(name), arguments) = node
                    && **name == *path
                {
                    found.extend(arguments.all().filter(|argument| !is_plain(argument)));
                }
            });
        }
        found
    }

    /// Whether it passes its target something made of the record, outside any comprehension.
    pub fn transforms(&self, path: &str) -> bool {
        let mut own = Vec::new();
        let is_closed = |argument: &&Expr| {
            argument.walk(&mut |node| {
                if let Expr::Comprehension(inner) = node {
                    inner
                        .clauses
                        .iter()
                        .for_each(|clause| clause.pattern.walk(&mut |name| own.extend(slot(name))));
                }
            });
            !argument.any(&|node| slot(node).is_some_and(|slot| !own.contains(&slot)))
        };
        let all = self.transformations(path);
        !all.is_empty() && all.iter().all(is_closed) && self.variables.iter().any(|variable| variable.pooled)
    }

    /// The paths that it names in its record: those that it reads, and those that it puts, drops or renames.
    pub fn fields(&self) -> Vec<String> {
        fn is_record(node: &Expr, law: &Law) -> bool {
            match node {
                Expr::Variable(place) => law.variables[*place].param == Some((law.owner, 0)),
                Expr::Builtin(builtin, args) => builtin.name == "put" && is_record(&args[0], law),
                _ => false,
            }
        }
        let mut found = Vec::new();
        for part in self.shape.parts().into_iter().chain(&self.when) {
            part.walk(&mut |node| match (node, &node.children()[..]) {
                (Expr::Attribute(owner, name, _), _) if is_record(owner, self) => {
                    found.push(name.to_string())
                }
                (Expr::Builtin(builtin, _), _)
                    if !["put", "drop", "rename", "get"].contains(&builtin.name) => {}
                (
                    Expr::Builtin(..) | Expr::Operator(crate::value::Op::Index, _),
                    [record, Expr::Literal(Value::Str(path)), ..],
                ) if is_record(record, self) => found.push(path.to_string()),
                _ => {}
            });
        }
        found
    }

    /// Whether every call of its owner is on the record itself, with at most some named fields set or dropped.
    pub fn changes_only_fields(&self) -> bool {
        fn is_edit(node: &Expr) -> bool {
            match node {
                Expr::Builtin(builtin, args) if ["put", "drop"].contains(&builtin.name) => {
                    is_edit(&args[0]) && matches!(args[1], Expr::Literal(_))
                }
                other => matches!(other, Expr::Variable(_)),
            }
        }
        let (mut edits, mut others) = (0, 0);
        for part in self.shape.parts() {
            part.walk(&mut |node| match (node, &node.children()[..]) {
                (Expr::Call(..), [Expr::Variable(at)]) if self.variables[*at].pooled => {}
                (Expr::Call(..), [input @ Expr::Builtin(..)]) if is_edit(input) => edits += 1,
                (Expr::Call(..), _) if self.callees.len() == 1 => others += 1,
                _ => {}
            });
        }
        edits > 0 && others == 0
    }
}

fn slot(node: &Expr) -> Option<usize> {
    if let Expr::Local(slot) = node { Some(*slot) } else { None }
}

pub fn derive(law: &Law, inputs: &[Value], owner: Owner, memo: &mut Memo) -> Derived {
    let mut evaluator = Evaluator::new(owner, memo, inputs, law.local_count);
    evaluator.tolerance = law.tolerance(owner.catalog);
    let mut evaluate = || -> Eval<Vec<Value>> {
        if !law.when.as_ref().map_or(Ok(true), |when| evaluator.test(when))? {
            return Err(Stop::Discard(Discard::When));
        }
        let arguments = law.transformations(&owner.catalog.targets[owner.id].path);
        let mut values = gather(arguments.into_iter().map(|argument| evaluator.eval(argument)))?;
        // A law may make one call in several places.
        let mut earlier = Vec::new();
        values.retain(|value| {
            !earlier.contains(value) && {
                earlier.push(value.clone());
                true
            }
        });
        Ok(values)
    };
    match evaluate() {
        Ok(values) => Derived::Inputs(values),
        Err(Stop::Pending) => Derived::Pending,
        Err(Stop::Discard(why)) => Derived::Discarded(why),
        Err(Stop::Undetermined(why)) => Derived::Failed(why),
        Err(Stop::Crashed(seen)) => Derived::Failed(format!("a call in it {}", seen.outcome.describe())),
    }
}
