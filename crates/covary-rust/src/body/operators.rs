//! The mutants of unary and binary operators.

use std::ops::Range;

use covary_core::mutation::{IDENTITY, Operator};
use syn::spanned::Spanned;
use syn::{Expr, ExprBinary, ExprUnary, Lit, UnOp};

use super::Shape;
use super::syntax::{
    COMPARISON, PREFIX, bare, binding, callee, has_let, last_word, range, strength, symbol, whole,
};
use super::walk::{At, Care, Role, Walker};

impl Walker<'_> {
    pub fn unary(&mut self, own: &ExprUnary, bytes: Range<usize>, at: At) {
        let sign = own.op.span().byte_range();
        let is_free = matches!(at.care, Care::None) && !at.is_folded;
        match (&own.op, &*own.expr) {
            (UnOp::Deref(_), _) => return self.expr(&own.expr, At::role(Role::Receiver, PREFIX)),
            (UnOp::Neg(_), Expr::Lit(number)) => {
                // The least number of a type has no opposite.
                let is_least = whole(&own.expr).is_some_and(|size| size >= 128 && size.is_power_of_two());
                if is_free && !is_least && whole(&own.expr) != Some(1) {
                    self.offer(Operator::ArithmeticReplacement, sign, "", None);
                }
                return self.constant(&number.lit, bytes, at);
            }
            (UnOp::Neg(_), _) if is_free => self.offer(Operator::ArithmeticReplacement, sign, "", None),
            (UnOp::Not(_), _) if is_free => self.offer(Operator::Negation, sign, "", None),
            _ => {}
        }
        let role = if at.role == Role::Cast { Role::Cast } else { Role::Value };
        let care = if is_free { Care::None } else { Care::Fixed };
        self.expr(&own.expr, At { care, is_folded: at.is_folded, ..At::role(role, PREFIX) });
    }

    pub fn binary(&mut self, own: &ExprBinary, at: At) {
        let op = symbol(self.text, &own.op);
        let binds = strength(op);
        let is_signed = [&own.left, &own.right]
            .into_iter()
            .any(|side| self.number(side).is_some_and(|ty| !ty.starts_with('u')));
        let mut left = At { binds, is_signed, ..At::default() };
        let mut right = At { binds: binds + 1, is_signed, ..At::default() };
        match op {
            "&&" | "||" => return self.lazy(own, op, at),
            _ if binds == COMPARISON => {
                self.comparison(own, op, at);
                left.role = Role::Read;
                right.role = Role::Read;
            }
            _ => {
                let plain = if binds == 0 { op.trim_end_matches('=') } else { op };
                let is_folded = self.is_known(&own.right) && self.is_known(&own.left) && !self.has_float(own);
                self.arithmetic(own, plain, is_folded, at);
                if is_folded {
                    let is_fixed =
                        matches!(at.care, Care::Fixed | Care::NotZero) || matches!(plain, "-" | "/" | "%");
                    left.care = if is_fixed { Care::Fixed } else { Care::NotMore };
                    right.care = left.care;
                    left.is_folded = true;
                    right.is_folded = true;
                } else if matches!(plain, "/" | "%") {
                    right.care = Care::NotZero;
                } else if matches!(plain, "<<" | ">>") {
                    left.is_signed = false;
                    right.is_signed = false;
                }
                if binds == 0 {
                    left.role = Role::Assigned;
                }
            }
        }
        self.expr(&own.left, left);
        self.expr(&own.right, right);
    }

    fn has_float(&self, own: &ExprBinary) -> bool {
        [&own.right, &own.left].into_iter().any(|side| match bare(side) {
            Expr::Binary(inner) => self.has_float(inner),
            Expr::Lit(syn::ExprLit { lit: Lit::Float(_), .. }) => true,
            other => self.number(other).is_some_and(|ty| ty.starts_with('f')),
        })
    }

    fn lazy(&mut self, own: &ExprBinary, op: &str, at: At) {
        let is_chain = has_let(&own.left) || has_let(&own.right);
        if !is_chain {
            self.swap(Operator::Negation, own, if op == "&&" { "||" } else { "&&" }, at, None);
        }
        for (side, binds) in [(&own.left, strength(op)), (&own.right, strength(op) + 1)] {
            self.nested(|this| {
                if is_chain {
                    return this.test(side, binds, None);
                }
                this.mark(range(side), Some(Shape::Expression));
                this.expr(side, At { binds, ..At::scope() });
            });
        }
    }

    fn comparison(&mut self, own: &ExprBinary, op: &str, at: At) {
        let (boundary, opposite) = match op {
            "<" => (Some("<="), ">="),
            "<=" => (Some("<"), ">"),
            ">" => (Some(">="), "<="),
            ">=" => (Some(">"), "<"),
            "==" => (None, "!="),
            _ => (None, "=="),
        };
        if let Some(other) = boundary {
            self.swap(Operator::ConditionalBoundary, own, other, at, None);
        }
        self.swap(Operator::Negation, own, opposite, at, None);
    }

    /// `op` has no `=`, even in an assignment.
    fn arithmetic(&mut self, own: &ExprBinary, op: &str, is_folded: bool, at: At) {
        let right = whole(&own.right);
        if op == "+" && (is_text(&own.left) || is_text(&own.right))
            || is_folded && (at.is_folded || at.care != Care::None)
        {
            return;
        }
        let (other, neutral) = match op {
            // Neither can overflow, which in a constant is an error.
            "+" | "-" | ">>" if is_folded => (if op == "+" { "&" } else { "|" }, None),
            "/" if is_folded => ("%", None),
            "*" if right == Some(0) => ("+", None),
            "+" => ("-", Some(0)),
            "-" => ("+", Some(0)),
            "*" => ("/", Some(1)),
            "/" => ("*", Some(1)),
            "%" => ("/", None),
            "<<" => (">>", Some(0)),
            ">>" => ("<<", Some(0)),
            "&" => ("|", None),
            _ => ("&", None),
        };
        let proof = (neutral.is_some() && neutral == right).then_some(IDENTITY);
        let assigns = if symbol(self.text, &own.op) == op { "" } else { "=" };
        self.swap(Operator::ArithmeticReplacement, own, &[other, assigns].concat(), at, proof);
    }

    /// Changes the operator, with whatever parentheses keep the operands as they are.
    fn swap(
        &mut self,
        operator: Operator,
        own: &ExprBinary,
        other: &str,
        at: At,
        proof: Option<&'static str>,
    ) {
        let text = self.text;
        let binds = strength(other);
        let sign = own.op.span().byte_range();
        let is_changed = binds != strength(&text[sign.clone()]);
        // After a type, `<` would open its arguments.
        let groups_left = is_changed && binding(text, &own.left) < binds
            || matches!(other, "<" | "<<") && ends_in_type(&own.left);
        let groups_right = is_changed && binding(text, &own.right) <= binds;
        let groups_all = is_changed && binds < at.binds;
        if !(groups_left || groups_right || groups_all) {
            return self.offer(operator, sign, other, proof);
        }
        let group =
            |code: &str, is_needed: bool| if is_needed { format!("({code})") } else { code.to_owned() };
        let left = range(&own.left);
        let right = range(&own.right);
        let after = Some(&text[sign.end..right.start]).filter(|gap| !gap.is_empty()).unwrap_or(" ");
        let first = group(&text[left.clone()], groups_left);
        let second = group(&text[right.clone()], groups_right);
        let all = [&first, &text[left.end..sign.start], other, after, &second].concat();
        self.offer(operator, left.start..right.end, &group(&all, groups_all), proof);
    }
}

fn ends_in_type(expr: &Expr) -> bool {
    if let Expr::Binary(own) = expr { ends_in_type(&own.right) } else { matches!(expr, Expr::Cast(_)) }
}

fn is_text(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(own) => matches!(own.lit, Lit::Str(_)),
        Expr::Reference(_) => true,
        Expr::Macro(own) => last_word(&own.mac.path) == "format",
        Expr::Binary(own) => {
            matches!(own.op, syn::BinOp::Add(_)) && (is_text(&own.right) || is_text(&own.left))
        }
        other => {
            callee(other).is_some_and(|name| matches!(name.as_str(), "to_string" | "to_owned" | "as_str"))
        }
    }
}
