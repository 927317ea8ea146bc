//! Walks choices and loops, negating their tests and probing their outcomes.

use std::ops::Range;

use covary_core::mutation::Operator;
use syn::spanned::Spanned;
use syn::{Arm, Block, Expr, ExprForLoop, ExprIf, ExprMatch, ExprWhile, UnOp};

use super::Shape;
use super::shortened;
use super::syntax::{COMPARISON, PREFIX, bare, binding, block_fails, fails, has_let, inside, range};
use super::walk::{At, Role, Walker};
use crate::splice::Insert;

const SAME_BRANCHES: &str = "both branches are the same";
const PROBE: &str = "__covary::probe(#); ";
const TRUTH: [&str; 2] = ["is true", "is false"];

impl Walker<'_> {
    /// The number of the first of these outcomes' probes.
    fn outcomes(
        &mut self,
        about: &Range<usize>,
        outcomes: impl IntoIterator<Item = impl Into<String>>,
    ) -> usize {
        let first = self.body.probes.len();
        if !self.within.is_silent {
            self.body
                .probes
                .extend(outcomes.into_iter().map(|outcome| (about.clone(), Some(outcome.into()))));
        }
        first
    }

    fn put(&mut self, probe: usize, insert: Insert) {
        if !self.within.is_silent {
            self.body.probing.push((probe, insert));
        }
    }

    fn probe_around(&mut self, probe: usize, range: Range<usize>) {
        self.put(probe, Insert::around(range, format!("{{ {PROBE}"), " }"));
    }

    pub fn probe_statement(&mut self, bytes: &Range<usize>) {
        self.put(self.body.probes.len(), Insert::at(bytes.start, PROBE));
        self.body.probes.extend((!self.within.is_silent).then(|| (bytes.clone(), None)));
    }

    /// Gives the first probe of a test with a `let`, whose branches have to hold them.
    fn condition(&mut self, test: &Expr, refuses: bool, proof: Option<&'static str>) -> Option<usize> {
        let first = self.outcomes(&range(test), TRUTH);
        if !has_let(test) {
            self.put(first, Insert::around(range(test), " __covary::branch(#, ", ")"));
        }
        self.nested(|this| {
            this.within.is_error_path |= refuses;
            this.test(test, 0, proof);
        });
        has_let(test).then_some(first)
    }

    pub fn test(&mut self, test: &Expr, binds: u8, proof: Option<&'static str>) {
        if has_let(test) {
            return self.expr(test, At::default());
        }
        let bytes = range(test);
        let node = self.body.nodes.len();
        let first = self.body.changes.len();
        self.mark(bytes.clone(), Some(Shape::Expression));
        self.expr(test, At { binds, ..At::scope() });
        let is_compared = binding(self.text, bare(test)) == COMPARISON;
        if !is_compared
            && !matches!(bare(test), Expr::Lit(_) | Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), .. }))
        {
            let code = &self.text[bytes.clone()];
            let negated =
                if binding(self.text, test) < PREFIX { format!("!({code})") } else { format!("!{code}") };
            self.nested(|this| {
                this.within.node = Some(node);
                this.offer(Operator::Negation, bytes, &negated, proof);
            });
        }
        // Even with equal branches, a changed operand may panic or have an effect.
        if is_compared || matches!(test, Expr::Unary(_)) {
            self.body.changes[first..]
                .iter_mut()
                .filter(|change| change.node == node)
                .for_each(|change| change.proof = proof);
        }
    }

    pub fn choice(&mut self, own: &ExprIf, bytes: Range<usize>, at: At) {
        let other = own.else_branch.as_ref().map(|(_, other)| &**other);
        let then = own.then_branch.brace_token.span.join().byte_range();
        let is_same = !has_let(&own.cond)
            && other.is_some_and(|other| self.words_in(&range(other)).eq(self.words_in(&then)));
        if at.is_else {
            self.anchor(&bytes);
        }
        let at = At { is_unit: at.is_unit || other.is_none(), ..at.branch() };
        self.scoped(|this| {
            if let Some(first) =
                this.condition(&own.cond, block_fails(&own.then_branch), is_same.then_some(SAME_BRANCHES))
            {
                this.put(first, Insert::at(inside(&own.then_branch).start, PROBE));
                match other {
                    Some(Expr::Block(other)) => {
                        this.put(first + 1, Insert::at(inside(&other.block).start, PROBE))
                    }
                    Some(other) => this.probe_around(first + 1, range(other)),
                    None => this.put(first + 1, Insert::around(bytes, "", format!(" else {{ {PROBE}}}"))),
                }
            }
            this.block(&own.then_branch, at, false);
        });
        if let Some(other) = other {
            self.expr(other, At { is_else: true, is_scope: matches!(other, Expr::Block(_)), ..at });
        }
    }

    pub fn let_else(&mut self, other: &Expr, statement: Range<usize>) {
        let first = self.outcomes(&statement, TRUTH);
        self.put(first, Insert::at(statement.end, PROBE));
        if let Expr::Block(own) = other {
            self.put(first + 1, Insert::at(inside(&own.block).start, PROBE));
            self.block(&own.block, At::scope(), false);
        }
    }

    pub fn arms(&mut self, own: &ExprMatch, at: At) {
        let text = self.text;
        let arms: Vec<&Arm> = own.arms.iter().filter(|arm| self.cfg.allows(&arm.attrs)).collect();
        let outcomes =
            arms.iter().map(|arm| format!("takes `{}`", shortened(&text[arm.pat.span().byte_range()])));
        let first = self.outcomes(&(own.match_token.span.byte_range().start..range(&own.expr).end), outcomes);
        self.expr(&own.expr, At::role(Role::Matched, 0));
        for (place, arm) in arms.into_iter().enumerate() {
            self.scoped(|this| {
                let pattern = arm.pat.span().byte_range();
                let bytes = range(&arm.body);
                this.anchor(&(pattern.start..bytes.end));
                this.declare(&arm.pat, None, None);
                this.within.is_error_path |= text[pattern].starts_with("Err(");
                match &arm.guard {
                    Some((_, guard)) if has_let(guard) => this.test(guard, 0, None),
                    Some((_, guard)) => drop(this.condition(guard, fails(&arm.body), None)),
                    None => {}
                }
                this.probe_around(first + place, bytes.clone());
                this.mark(bytes.clone(), Some(Shape::Statements));
                this.open(bytes.clone(), Some(Shape::Statements), true);
                this.removal(&arm.body, bytes, "{}", at, true);
                this.expr(&arm.body, at.branch());
            });
        }
    }

    pub fn repeat(&mut self, block: &Block) {
        let start = inside(block).start;
        self.body.turns.extend((!self.within.is_silent).then_some(start));
        let probes = self.body.probes.len();
        self.block(block, At { is_unit: true, ends_loop: true, ..At::scope() }, false);
        if self.body.probes.len() == probes {
            self.put(0, Insert::at(start, "__covary::turn(); "));
        }
    }

    pub fn repeat_while(&mut self, own: &ExprWhile, bytes: Range<usize>) {
        self.scoped(|this| {
            if let Some(first) = this.condition(&own.cond, false, None) {
                this.put(first, Insert::instead(own.while_token.span.byte_range(), "loop { if"));
                this.put(first, Insert::at(inside(&own.body).start, PROBE));
                this.put(first + 1, Insert::around(bytes, "", format!(" else {{ {PROBE}break; }} }}")));
            }
            this.repeat(&own.body);
        });
    }

    pub fn repeat_for(&mut self, own: &ExprForLoop, bytes: Range<usize>) {
        let first = self.outcomes(
            &(own.for_token.span.byte_range().start..range(&own.expr).end),
            ["runs its body", "ends"],
        );
        self.put(first, Insert::at(inside(&own.body).start, PROBE));
        self.put(first + 1, Insert::around(bytes, "{ ", format!(" {PROBE}}}")));
        self.scoped(|this| {
            this.expr(&own.expr, At::default());
            this.declare(&own.pat, None, None);
            this.repeat(&own.body);
        });
    }
}
